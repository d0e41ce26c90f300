/* SPDX-License-Identifier: MIT */
/*
 * All that the doctor goes by. It comes from the fabric or from a bundle, and
 * the rules cannot tell which. What changes is sampled twice, @before and @after.
 */
#ifndef RIOVC_DOCTOR_EVIDENCE_H
#define RIOVC_DOCTOR_EVIDENCE_H

#include "tools/common/survey.h"

/* As an index into one of the lists. */
#define NOWHERE (-1)

#define for_each_in(item, list)                                           \
	for (typeof(const typeof((list).items[0]) *) item = (list).items; \
	     item && item < (list).items + (list).count; item++)

/* Gives the new item, which is all zeroes. */
#define list_grow(list)                                                        \
	({                                                                     \
		(list).items = must(reallocarray((list).items, ++(list).count, \
						 sizeof(*(list).items)));      \
		(typeof((list).items))memset(&(list).items[(list).count - 1],  \
					     0, sizeof(*(list).items));        \
	})

/* What this machine has. Each needs those before it. */
struct setup {
	bool core; /* Linux's RapidIO core */
	bool mport; /* a driver has registered one with it */
	bool driver; /* riovc.ko answers, or the in-memory fabric */
};

struct mport_sample {
	u64 drops[RIOVC_DROP_COUNT];
	u64 rx_messages;
	u64 rx_interrupts;
	u64 rx_idle_interrupts;
	u64 rx_polled;
	u64 port_writes;
};

struct seen_mport {
	char *name;
	u32 index;
	s32 id; /* or -1 */
	s32 port_index; /* NOWHERE if nothing puts it on this fabric */
	u32 mailbox;
	bool mailbox_open;
	bool mailbox_taken;
	bool link_up;
	struct mport_sample before, after;

	const struct seen_port *port;
};

struct seen_endpoint {
	s32 mport_index;
	u32 number;
	u32 pid;
	u64 before[RIOVC_DROP_COUNT], after[RIOVC_DROP_COUNT];
};

struct channel_sample {
	u64 tx_frames;
	u64 rx_frames;
	u32 stored;
	u32 state;
	u32 retransmits;
};

struct seen_channel {
	char *name;
	s32 mport_index;
	s32 peer; /* or -1 */
	u32 endpoint;
	u32 pid;
	u32 path;
	u32 window;
	struct channel_sample before, after;
};

struct seen_event {
	s32 port_index; /* or NOWHERE */
	s32 mport_index; /* whose history has it */
	struct riovc_link_event event;

	const struct seen_event *next; /* of the same port */
};

/* A link-request, with --probe. */
struct probe {
	bool sent;
	bool answered;
	bool aligned;
	u32 ackid;
};

struct seen_port {
	char *name; /* NODE/PORT */
	s32 partner_index;
	s32 via_index; /* always of an earlier port */
	u32 sight; /* enum sight */
	u32 status_before;
	/* Also of a port that is out of reach, if it is an mport's here. */
	struct riovc_snapshot snapshot;
	struct probe probe;

	char *device; /* NODE */
	const struct seen_port *first; /* of its device */
	const struct seen_port *partner;
	const struct seen_port *via;
	const struct seen_mport *mport; /* whose own port it is */
	const struct plan_node *node;
	const struct plan_link *link;
	const struct seen_event *events;
	u32 depth; /* how many ports an access leaves by */
	/* What the registers and the history have, taken together. */
	u32 status;
	u32 errors;
	u32 logical_errors; /* of the device; only in @first */
};

/* In each structure, evidence_connect() works out what follows the gap. */
struct evidence {
	u64 time; /* of the second sample, in nanoseconds since the epoch */
	u64 interval; /* between the two, or 0 if there was only one */
	/* When a link last fell, stopped or came back, though it be cleared; or 0. */
	u64 outage;
	struct setup setup;
	char *denied; /* why no register could be read, or NULL */
	char *plan_option; /* the argument of --plan, or NULL */
	char *plan_text; /* or NULL */
	size_t plan_size;
	s32 local_index; /* the mport that the ports are seen from */
	struct {
		struct seen_mport *items;
		u32 count;
	} mports;
	struct {
		struct seen_port *items;
		u32 count;
	} ports;
	struct {
		struct seen_endpoint *items;
		u32 count;
	} endpoints;
	struct {
		struct seen_channel *items;
		u32 count;
	} channels;
	struct {
		struct seen_event *items;
		u32 count;
	} events;

	struct plan *plan; /* or NULL */
	const struct seen_mport *local; /* NULL if there is no mport */
	const struct seen_port **by_id;
};

/* Check the indices and follow them. @source names the evidence in a complaint. */
int evidence_connect(struct evidence *evidence, const char *source);
void evidence_free(struct evidence *evidence);

/* A port of the endpoint that has or should have @id, or NULL. */
const struct seen_port *evidence_port_of(const struct evidence *evidence,
					 s32 id);

/* Whether the snapshot is that port's. It takes NULL. */
bool port_is_read(const struct seen_port *port);
/* Whether it is read, and has that register. */
bool port_has(const struct seen_port *port, enum riovc_snap reg);
/* 0 unless it has. */
u32 port_reg(const struct seen_port *port, enum riovc_snap reg);
/* As riovc_link_value(), and negative unless it is read. */
double port_value(const struct seen_port *port, enum riovc_link_value which);
bool port_is_switch(const struct seen_port *port);
/* The endpoint's present id; RIOVC_ID_NONE if it is unset or unknown. */
u32 port_id(const struct evidence *evidence, const struct seen_port *port);
/* Whether an access to @port leaves by @exit on its way. */
bool port_is_behind(const struct seen_port *port, const struct seen_port *exit);

/* Whether it had no credit at either sample, and sent nothing between them. */
bool channel_is_stuck(const struct seen_channel *channel);
/* It is a finding only after this long. */
#define STUCK_NS (3 * NSEC_PER_SEC)

#endif
