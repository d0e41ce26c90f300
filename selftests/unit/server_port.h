/* SPDX-License-Identifier: MIT */
/* A port used without the library, for tests of the in-memory fabric. */
#ifndef RIOVC_SELFTESTS_SERVER_PORT_H
#define RIOVC_SELFTESTS_SERVER_PORT_H

#include <stdio.h>

#include "lib/port/port.h"

#define RAW_ENTRIES 64
#define RAW_PATIENCE (20 * NSEC_PER_SEC)
#define RAW_RETRY (20 * NSEC_PER_MSEC)
#define RAW_CLUSTER_CLASS (RIOVC_CLUSTER_CLASSES - 1)

struct raw {
	struct port *port;
	struct riovc_setup setup;
	struct riovc_shared *shared;
	u8 *pool;
	u32 binding;
};

static inline void *raw_at(const struct raw *raw, u32 offset)
{
	return (u8 *)raw->shared + offset;
}

/* With a pool of one segment, which may grow to two. */
static inline int raw_open(struct raw *raw, const char *mport)
{
	struct riovc_grow grow = { .size = RIOVC_SEGMENT_SIZE };
	void *mapping;
	int error;

	*raw = (struct raw){ .setup = { .tx_entries = RAW_ENTRIES,
					.rx_entries = RAW_ENTRIES,
					.fill_entries = RAW_ENTRIES,
					.pool_limit = 2 *
						      RIOVC_SEGMENT_SIZE } };
	error = port_open(mport, &raw->port);
	if (!error)
		error = port_call(raw->port, RIOVC_IOC_SETUP, &raw->setup);
	if (!error)
		error = raw->port->ops->map(raw->port, raw->setup.map_size,
					    &mapping);
	if (error)
		return error;
	raw->shared = mapping;
	raw->pool = raw_at(raw, raw->setup.pool_offset);
	return port_call(raw->port, RIOVC_IOC_GROW, &grow);
}

static inline void raw_close(struct raw *raw)
{
	if (raw->port)
		raw->port->ops->close(raw->port);
	raw->port = NULL;
}

static inline int raw_bind(struct raw *raw, const char *name, u32 peer)
{
	struct riovc_bind bind = { .peer = peer };
	int error;

	snprintf(bind.name, sizeof(bind.name), "%s", name);
	error = port_call(raw->port, RIOVC_IOC_BIND, &bind);
	raw->binding = bind.binding;
	return error;
}

static inline void raw_send(struct raw *raw, struct riovc_desc desc)
{
	struct riovc_desc *ring = raw_at(raw, raw->setup.tx_offset);
	struct riovc_ring *tx = &raw->shared->tx;

	if (!desc.binding)
		desc.binding = raw->binding;
	ring[tx->producer % RAW_ENTRIES] = desc;
	/* Publishes the entry. */
	smp_store_release(&tx->producer, tx->producer + 1);
	/* Pairs with the core's, after it stores tx_idle. */
	smp_mb();
	if (READ_ONCE(raw->shared->tx_idle))
		raw->port->ops->kick(raw->port);
}

static inline void raw_fill(struct raw *raw, u32 offset)
{
	struct riovc_ring *fill = &raw->shared->fill[RAW_CLUSTER_CLASS];
	u32 *rings = raw_at(raw, raw->setup.fill_offset);

	rings[RAW_CLUSTER_CLASS * RAW_ENTRIES + fill->producer % RAW_ENTRIES] =
		offset;
	/* Publishes the entry. */
	smp_store_release(&fill->producer, fill->producer + 1);
}

/* The next frame of @type, skipping others. False at the time-out. */
static inline bool raw_receive(struct raw *raw, u8 type, u64 timeout,
			       struct riovc_desc *desc)
{
	const struct riovc_desc *ring = raw_at(raw, raw->setup.rx_offset);
	const u64 end = port_monotonic_now(raw->port) + timeout;
	struct riovc_ring *rx = &raw->shared->rx;

	for (;;) {
		u64 now;

		/* Pairs with the core's release, after it wrote the entry. */
		while (smp_load_acquire(&rx->producer) != rx->consumer) {
			*desc = ring[rx->consumer % RAW_ENTRIES];
			/* We have read the entry. */
			smp_store_release(&rx->consumer, rx->consumer + 1);
			if (desc->type == type)
				return true;
		}
		now = port_monotonic_now(raw->port);
		if (now >= end || raw->port->ops->wait(raw->port, end - now))
			return false;
	}
}

/* The first requests are dropped, until the driver has found the peer. */
static inline bool raw_introduce(struct raw *from, struct raw *to)
{
	struct riovc_desc desc;
	u64 waited;

	for (waited = 0; waited < RAW_PATIENCE; waited += RAW_RETRY) {
		raw_send(from,
			 (struct riovc_desc){ .type = RIOVC_FRAME_REQUEST });
		if (!raw_receive(to, RIOVC_FRAME_REQUEST, RAW_RETRY, &desc))
			continue;
		raw_send(to, (struct riovc_desc){ .type = RIOVC_FRAME_REPLY,
						  .token = desc.token });
		return raw_receive(from, RIOVC_FRAME_REPLY, RAW_PATIENCE,
				   &desc);
	}
	return false;
}

static inline bool raw_connect(struct raw *a, struct raw *b, const char *name)
{
	return !raw_bind(a, name, b->setup.id) &&
	       !raw_bind(b, name, a->setup.id) && raw_introduce(a, b) &&
	       raw_introduce(b, a);
}

#endif
