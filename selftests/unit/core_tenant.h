/* SPDX-License-Identifier: MIT */
/* A user's process in virtual time that keeps to no protocol: rings and no library. */
#ifndef RIOVC_SELFTESTS_CORE_TENANT_H
#define RIOVC_SELFTESTS_CORE_TENANT_H

#include "selftests/unit/core_port.h"

#define TENANTS_MAX 80
#define TENANT_ENTRIES 4096
#define TENANT_RX_ENTRIES 64
#define GREEDY 1000
#define MODEST 1001

enum {
	A,
	B,
	C,
	TENANCY_NODES
};

struct tenant {
	struct virtual_rig *rig;
	struct port *port;
	struct riovc_setup setup;
	struct riovc_shared *shared;
	struct riovc_desc *tx;
	const struct riovc_desc *rx;
	u32 binding; /* the latest */
	bool flooding;
};

FIXTURE(tenancy)
{
	struct virtual_rig *rig;
	struct tenant tenants[TENANTS_MAX];
	u32 count;
	size_t heap;
};

FIXTURE_SETUP(tenancy)
{
	print_seed();
	allow_direct(false);
	self->heap = heap_bytes();
	self->rig = fabric(TENANCY_NODES, 0, virtual_seed());
	/* With no quirks, a frame that is missing or late is the driver's doing. */
	for (u32 id = 0; id < TENANCY_NODES; id++)
		virtual_control(
			self->rig, node(id),
			&(struct model_request){ .command = MODEL_QUIRKS });
}

static inline void tenant_end(struct tenant *tenant)
{
	if (tenant->port)
		port_end(tenant->port);
	tenant->port = NULL;
	tenant->flooding = false;
}

FIXTURE_TEARDOWN(tenancy)
{
	for (u32 i = 0; i < self->count; i++)
		tenant_end(&self->tenants[i]);
	destroy(_metadata, self->rig, self->heap);
}

static inline struct tenant *tenant_start(FIXTURE_DATA(tenancy) * self, u32 id,
					  u32 uid)
{
	struct tenant *tenant = &self->tenants[self->count++];
	struct port *port = virtual_port_as(self->rig, node(id), uid);
	void *map;

	*tenant = (struct tenant){ .rig = self->rig,
				   .port = port,
				   .setup = { .tx_entries = TENANT_ENTRIES,
					      .rx_entries = TENANT_RX_ENTRIES,
					      .fill_entries = 2,
					      .pool_limit = RIOVC_POOL_MAX } };
	REQUIRE(!port_call(port, RIOVC_IOC_SETUP, &tenant->setup));
	REQUIRE(!port->ops->map(port, tenant->setup.map_size, &map));
	REQUIRE(!CALL(port, RIOVC_IOC_GROW, grow, .size = RIOVC_SEGMENT_SIZE));
	tenant->shared = map;
	tenant->tx = (void *)((u8 *)map + tenant->setup.tx_offset);
	tenant->rx = (void *)((u8 *)map + tenant->setup.rx_offset);
	return tenant;
}

/* The channel's name is @number. */
static inline int tenant_bind(struct tenant *tenant, u32 number, u32 peer)
{
	struct riovc_bind bind = { .peer = peer };
	int error;

	snprintf(bind.name, sizeof(bind.name), "%u", number);
	error = tenant->port->ops->call(tenant->port, RIOVC_IOC_BIND, &bind);
	if (!error)
		tenant->binding = bind.binding;
	return error;
}

static inline void tenant_send(struct tenant *tenant, struct riovc_desc desc)
{
	desc.binding = tenant->binding;
	tenant->tx[tenant->shared->tx.producer++ % TENANT_ENTRIES] = desc;
	REQUIRE(!tenant->port->ops->kick(tenant->port));
}

/* Empty the receive ring. Gives its last frame of @type, or NULL. */
static inline const struct riovc_desc *tenant_take(struct tenant *tenant,
						   u8 type)
{
	struct riovc_ring *ring = &tenant->shared->rx;
	const struct riovc_desc *found = NULL;

	for (; held(ring); ring->consumer++)
		if (tenant->rx[ring->consumer % TENANT_RX_ENTRIES].type == type)
			found = &tenant->rx[ring->consumer % TENANT_RX_ENTRIES];
	return found;
}

/* Send @desc until it arrives. Gives its sender's token. */
static inline u32 tenant_pass(struct tenant *from, struct tenant *to,
			      struct riovc_desc desc)
{
	const u64 deadline = virtual_now(from->rig) + PATIENCE;
	const struct riovc_desc *arrived;

	do {
		REQUIRE(virtual_now(from->rig) < deadline);
		tenant_send(from, desc);
		virtual_run(from->rig, MS(1));
	} while (!(arrived = tenant_take(to, desc.type)));
	return arrived->token;
}

static inline void tenant_connect(struct tenant *a, struct tenant *b,
				  u32 number)
{
	struct riovc_desc desc = { .type = RIOVC_FRAME_REQUEST };

	REQUIRE(!tenant_bind(a, number, b->setup.id));
	REQUIRE(!tenant_bind(b, number, a->setup.id));
	desc.token = tenant_pass(a, b, desc);
	desc.type = RIOVC_FRAME_REPLY;
	desc.token = tenant_pass(b, a, desc);
	tenant_pass(a, b, desc);
}

#endif
