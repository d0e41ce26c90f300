/* SPDX-License-Identifier: MIT */
/*
 * The link layer. An endpoint is one port with its rings and its pool. It has
 * a link for each peer, and a link has a flow for each channel. The layer
 * decides whose frame goes next and whether a peer lives, and knows nothing of
 * sequences or credit. The caller serialises all that shares an engine.
 */
#ifndef RIOVC_LIB_LINK_H
#define RIOVC_LIB_LINK_H

#include "lib/buffer/mblk.h"
#include "lib/link/timer.h"

#define SEND_ENTRIES 256
#define RECEIVE_ENTRIES 4096
#define FILL_ENTRIES 4096
#define LINK_BUCKETS 64

struct flow;

/* What the endpoints of one context share. */
struct engine {
	u64 now; /* set by the caller; nothing from here up reads a clock */
	u64 peer_timeout;
	u32 wake_frames;
	u32 wake_delay_us;
	struct timers timers;
	struct mblk_cache mblks;
	struct list_head
		trunks; /* links without a port that have frames to send */
};

struct link {
	struct link *next; /* in its bucket */
	struct endpoint *endpoint;
	struct list_head flows;
	struct list_head control; /* flows with control frames to send */
	struct list_head data; /* and with data, served in turn */
	struct list_head turn;
	struct list_head *queue; /* for that: endpoint->busy, or engine->trunks */
	u32 ring_bytes; /* in the send ring */
	u64 silence; /* the length of the rounds that had no answer */
	u32 doubted; /* flows */
	u32 generation;
	struct timer timer;
	u16 peer;
	bool recheck; /* one of the peer's bindings has ended, so others may have */
};

enum flow_event {
	FLOW_PEER_BACK, /* frames to it were lost, but now get through */
	FLOW_PEER_LOST, /* its binding is gone, or its node is silent */
	FLOW_PORT_GONE,
};

struct flow_ops {
	/* Fill in a descriptor, or say that there is nothing more to send. */
	bool (*next_control)(struct flow *flow, struct riovc_desc *desc);
	struct cluster *(*next_data)(struct flow *flow,
				     struct riovc_desc *desc);
	void (*receive_control)(struct flow *flow,
				const struct riovc_desc *desc);
	/* The payload is lost unless this calls flow_keep(). */
	void (*receive_data)(struct flow *flow, const struct riovc_desc *desc);
	void (*event)(struct flow *flow, enum flow_event event);
	/* For what the peer writes into our memory: poll, or ask to be rung. */
	void (*look)(struct flow *flow);
	void (*doze)(struct flow *flow);
};

struct flow {
	const struct flow_ops *ops;
	struct endpoint *endpoint;
	struct link *link; /* NULL while it has no peer */
	struct riovc_status *status;
	struct list_head node; /* in link->flows */
	struct list_head control;
	struct list_head data;
	struct list_head awake;
	u32 handle;
	u32 asker; /* the token that a probe goes to before it is connected */
	bool watched; /* it is told if the peer falls silent */
	bool doubted; /* the peer's binding may have ended unnoticed */
	bool probe; /* is to be sent */
	bool answered; /* set by each answer to one */
};

/* What a frame in the send ring holds until the driver has copied it. */
struct send_slot {
	struct cluster *cluster;
	struct link *link;
	u32 bytes;
};

/* Empty clusters of one class, which the driver has been given. */
struct fill_ring {
	u32 *entries;
	u32 producer;
	u32 count;
};

struct endpoint {
	struct engine *engine;
	struct port *port;
	struct riovc_shared *shared;
	struct riovc_desc *send_ring;
	const struct riovc_desc *receive_ring;
	struct riovc_status *status;
	struct flow **flows; /* by binding index */
	struct cluster *arrived; /* holds the frame that is being received */
	struct list_head busy; /* links with frames to send, served in turn */
	struct list_head awake; /* flows to poll */
	u64 windowless_until; /* outbound windows had run out */
	u64 examined_until; /* for so long @degraded holds */
	u32 features; /* RIOVC_FEATURE_* */
	u32 send_producer;
	u32 send_reclaimed;
	u32 receive_consumer;
	u32 starved; /* shared->rx_starved, as last seen */
	u16 id;
	bool gone;
	bool degraded; /* by its port's registers; only bonds look */
	struct pool pool;
	struct fill_ring fill[RIOVC_CLUSTER_CLASSES];
	struct link *links[LINK_BUCKETS];
	struct send_slot slots[SEND_ENTRIES];
};

struct endpoint_config {
	u32 pool_limit;
	u32 clusters[RIOVC_CLUSTER_CLASSES]; /* all 0 for the default mix */
};

/* endpoint.c. The endpoint owns the port, also on failure. */
int endpoint_open(struct engine *engine, struct port *port,
		  const struct endpoint_config *config,
		  struct endpoint **endpoint);
/* Before any endpoint of the engine is closed, since clusters cross them. */
void endpoint_stop(struct endpoint *endpoint);
void endpoint_close(struct endpoint *endpoint);
void endpoint_fail(struct endpoint *endpoint);
/* Hand the frames that have come to their flows. */
void endpoint_receive(struct endpoint *endpoint);

/* Would endpoint_receive() find anything to do? */
static inline bool endpoint_has_news(const struct endpoint *endpoint)
{
	const struct riovc_shared *shared = endpoint->shared;

	return READ_ONCE(shared->rx.producer) != endpoint->receive_consumer ||
	       READ_ONCE(shared->rx_starved) != endpoint->starved ||
	       READ_ONCE(shared->removed);
}

static inline void endpoint_look(struct endpoint *endpoint)
{
	struct flow *flow, *next;

	list_for_each_entry_safe(flow, next, &endpoint->awake, awake)
		flow->ops->look(flow);
}

/* Stop polling. Returns whether any flow was awake. */
bool endpoint_doze(struct endpoint *endpoint);

/* Have endpoint_look() poll it. Returns false if that was so already. */
static inline bool flow_rouse(struct flow *flow)
{
	if (!list_empty(&flow->awake))
		return false;
	list_add_tail(&flow->awake, &flow->endpoint->awake);
	return true;
}

static inline void flow_rest(struct flow *flow)
{
	list_del_init(&flow->awake);
}

/* @peer is an id or RIOVC_ID_NONE. */
int flow_bind(struct flow *flow, struct endpoint *endpoint, const char *name,
	      u32 peer);
/* Take a new token, so that no frame of the old connection matches. */
void flow_rebind(struct flow *flow);
/* The same, and turn to another peer. */
int flow_redirect(struct flow *flow, u16 peer);
void flow_unbind(struct flow *flow);

static inline struct riovc_status *flow_status(const struct flow *flow)
{
	return flow->status;
}

/* fill.c */
int fill_start(struct endpoint *endpoint, const u32 *clusters);
void fill_post(struct endpoint *endpoint, struct cluster *cluster);
void fill_grow(struct endpoint *endpoint);
/*
 * The payload of the frame that is being received, or NULL if the pool cannot
 * spare its cluster. If it is @needed, it is then copied to the heap.
 */
struct riovc_buf *flow_keep(struct flow *flow, const struct riovc_desc *desc,
			    bool needed);

/* link.c */
int flow_attach(struct flow *flow, u16 peer);
void flow_detach(struct flow *flow);
/* For a flow with no binding. Whoever owns @link takes its frames. */
void flow_attach_trunk(struct flow *flow, struct endpoint *endpoint,
		       struct link *link, struct riovc_status *status);
void flow_watch(struct flow *flow, bool watched);
/* Ask the peer's driver whether the other end still exists. */
void flow_probe(struct flow *flow);
void link_alive(struct flow *flow, const struct riovc_desc *desc);
void link_gone(struct flow *flow);
void link_hello(struct endpoint *endpoint, u16 peer);
void links_free(struct endpoint *endpoint);

/* transmit.c. The first two need a flow that is attached. */
void flow_has_control(struct flow *flow);
void flow_has_data(struct flow *flow);
void endpoint_reclaim(struct endpoint *endpoint);
void endpoint_transmit(struct endpoint *endpoint);

/* From next_data(), with the last frame: spares it a call that finds nothing. */
static inline void flow_has_no_data(struct flow *flow)
{
	list_del_init(&flow->data);
}

/* Would endpoint_transmit() find nothing to do? */
static inline bool endpoint_quiet(const struct endpoint *endpoint)
{
	return list_empty(&endpoint->busy) &&
	       !READ_ONCE(endpoint->shared->tx_wanted);
}

#endif
