// SPDX-License-Identifier: MIT
/* An endpoint's life, its bindings, and its receive ring. */
#include <stdlib.h>

#include "lib/error.h"
#include "lib/link/link.h"

/* How often the driver is told that there is room in the ring again. */
#define RECEIVE_BATCH 256

static int map_rings(struct endpoint *endpoint, u32 pool_limit)
{
	struct riovc_setup setup = { .tx_entries = SEND_ENTRIES,
				     .rx_entries = RECEIVE_ENTRIES,
				     .fill_entries = FILL_ENTRIES,
				     .pool_limit = pool_limit };
	struct port *port = endpoint->port;
	unsigned int i;
	void *mapping;
	u8 *base;
	int error;

	error = port_call(port, RIOVC_IOC_SETUP, &setup);
	if (error)
		return error;
	error = port->ops->map(port, setup.map_size, &mapping);
	if (error)
		return fail(error, "cannot map a pool of %u bytes: %s",
			    pool_limit, strerror(-error));

	base = mapping;
	endpoint->id = setup.id;
	endpoint->shared = mapping;
	endpoint->send_ring = (void *)(base + setup.tx_offset);
	endpoint->receive_ring = (void *)(base + setup.rx_offset);
	endpoint->status = (void *)(base + setup.status_offset);
	for (i = 0; i < RIOVC_CLUSTER_CLASSES; i++)
		endpoint->fill[i].entries = (u32 *)(base + setup.fill_offset) +
					    (size_t)i * FILL_ENTRIES;
	return pool_init(&endpoint->pool, port, base + setup.pool_offset,
			 pool_limit);
}

static int meet_driver(struct endpoint *endpoint)
{
	struct riovc_pace pace = {
		.kind = RIOVC_QUEUE_FRAMES,
		.events = endpoint->engine->wake_frames,
		.microseconds = endpoint->engine->wake_delay_us,
	};
	struct riovc_info info = {};
	const int error = port_call(endpoint->port, RIOVC_IOC_INFO, &info);

	endpoint->features = info.features;
	if (error || pace.events <= 1)
		return error;
	return port_call(endpoint->port, RIOVC_IOC_PACE, &pace);
}

int endpoint_open(struct engine *engine, struct port *port,
		  const struct endpoint_config *config,
		  struct endpoint **result)
{
	struct endpoint *endpoint = calloc(1, sizeof(*endpoint));
	int error;

	if (!endpoint) {
		port->ops->close(port);
		return fail_memory();
	}
	endpoint->engine = engine;
	endpoint->port = port;
	INIT_LIST_HEAD(&endpoint->busy);
	INIT_LIST_HEAD(&endpoint->awake);

	endpoint->flows = calloc(RIOVC_BINDINGS_MAX, sizeof(struct flow *));
	error = endpoint->flows ? map_rings(endpoint, config->pool_limit) :
				  fail_memory();
	if (!error)
		error = meet_driver(endpoint);
	if (!error)
		error = fill_start(endpoint, config->clusters);
	if (error) {
		endpoint_close(endpoint);
		return error;
	}
	*result = endpoint;
	return 0;
}

void endpoint_close(struct endpoint *endpoint)
{
	endpoint->port->ops->close(endpoint->port);
	links_free(endpoint);
	pool_destroy(&endpoint->pool);
	free(endpoint->flows);
	free(endpoint);
}

static struct flow *flow_of(const struct endpoint *endpoint, u32 handle)
{
	struct flow *flow = endpoint->flows[RIOVC_BINDING_INDEX(handle)];

	return flow && flow->handle == handle ? flow : NULL;
}

static void receive_control(struct endpoint *endpoint, struct flow *flow,
			    const struct riovc_desc *desc)
{
	if (desc->type == RIOVC_FRAME_HELLO)
		link_hello(endpoint, desc->peer);
	else if (!flow)
		return;
	else if (desc->type == RIOVC_FRAME_ALIVE)
		link_alive(flow, desc);
	else if (desc->type == RIOVC_FRAME_GONE)
		link_gone(flow);
	else
		flow->ops->receive_control(flow, desc);
}

static void receive_frame(struct endpoint *endpoint,
			  const struct riovc_desc *desc)
{
	/* There is none for a frame from before a rebinding. */
	struct flow *flow = flow_of(endpoint, desc->binding);

	if (likely(flow && flow->link))
		flow->link->silence = 0;

	if (desc->type != RIOVC_FRAME_DATA) {
		receive_control(endpoint, flow, desc);
		return;
	}
	endpoint->arrived = pool_cluster_at(&endpoint->pool, desc->offset);
	endpoint->fill[endpoint->arrived->size_class].count--;
	if (likely(flow))
		flow->ops->receive_data(flow, desc);
	fill_post(endpoint, endpoint->arrived);
}

static void drain(struct endpoint *endpoint)
{
	struct riovc_ring *ring = &endpoint->shared->rx;
	/* Pairs with the driver's release, after it wrote entries and clusters. */
	const u32 producer = smp_load_acquire(&ring->producer);
	u32 consumer = endpoint->receive_consumer;

	while (consumer != producer) {
		receive_frame(
			endpoint,
			&endpoint->receive_ring[consumer % RECEIVE_ENTRIES]);
		if (++consumer == producer || !(consumer % RECEIVE_BATCH))
			/* We have read the entries, so they may be reused. */
			smp_store_release(&ring->consumer, consumer);
	}
	endpoint->receive_consumer = consumer;
}

noinline void endpoint_fail(struct endpoint *endpoint)
{
	unsigned int i;

	if (endpoint->gone)
		return;
	/* What arrived before the end still counts. */
	drain(endpoint);
	endpoint->gone = true;
	for (i = 0; i < RIOVC_BINDINGS_MAX; i++) {
		struct flow *flow = endpoint->flows[i];

		if (flow)
			flow->ops->event(flow, FLOW_PORT_GONE);
	}
	endpoint_stop(endpoint);
}

noinline __flatten void endpoint_receive(struct endpoint *endpoint)
{
	const struct riovc_shared *shared = endpoint->shared;

	if (unlikely(endpoint->gone || READ_ONCE(shared->removed))) {
		endpoint_fail(endpoint);
		return;
	}
	drain(endpoint);
	if (unlikely(READ_ONCE(shared->rx_starved) != endpoint->starved))
		fill_grow(endpoint);
}

bool endpoint_doze(struct endpoint *endpoint)
{
	const bool any = !list_empty(&endpoint->awake);
	struct flow *flow, *next;

	list_for_each_entry_safe(flow, next, &endpoint->awake, awake) {
		flow_rest(flow);
		flow->ops->doze(flow);
	}
	return any;
}

int flow_bind(struct flow *flow, struct endpoint *endpoint, const char *name,
	      u32 peer)
{
	struct riovc_bind bind = { .peer = peer };
	int error;

	memcpy(bind.name, name, strnlen(name, sizeof(bind.name)));
	error = port_call(endpoint->port, RIOVC_IOC_BIND, &bind);
	if (error)
		return error;

	flow->endpoint = endpoint;
	flow->handle = bind.binding;
	flow->status = &endpoint->status[RIOVC_BINDING_INDEX(flow->handle)];
	INIT_LIST_HEAD(&flow->control);
	INIT_LIST_HEAD(&flow->data);
	INIT_LIST_HEAD(&flow->awake);
	endpoint->flows[RIOVC_BINDING_INDEX(flow->handle)] = flow;

	error = peer == RIOVC_ID_NONE ? 0 : flow_attach(flow, peer);
	if (error)
		flow_unbind(flow);
	return error;
}

/* These fail only if the port is gone, which the next wait or kick reports. */
static void call_on_binding(struct flow *flow, u32 command)
{
	struct riovc_handle handle = { .binding = flow->handle };
	struct port *port = flow->endpoint->port;

	if (!port->ops->call(port, command, &handle))
		flow->handle = handle.binding;
}

void flow_rebind(struct flow *flow)
{
	flow_watch(flow, false);
	call_on_binding(flow, RIOVC_IOC_REBIND);
}

int flow_redirect(struct flow *flow, u16 peer)
{
	struct riovc_redirect redirect = { flow->handle, peer };
	struct port *port = flow->endpoint->port;
	const int error = port->ops->call(port, RIOVC_IOC_REDIRECT, &redirect);

	if (error)
		return error;
	flow->handle = redirect.binding;
	flow_detach(flow);
	return flow_attach(flow, peer);
}

void flow_unbind(struct flow *flow)
{
	flow_detach(flow);
	flow->endpoint->flows[RIOVC_BINDING_INDEX(flow->handle)] = NULL;
	call_on_binding(flow, RIOVC_IOC_UNBIND);
}
