/* SPDX-License-Identifier: MIT */
/* A harsh fabric in virtual time, with a bare port on each of its mports. */
#ifndef RIOVC_SELFTESTS_CORE_FABRIC_H
#define RIOVC_SELFTESTS_CORE_FABRIC_H

#include "selftests/unit/core_port.h"

/* The first four are mports, and each is named by node(). */
enum {
	HOST,
	PEER,
	FREESCALE,
	OTHER,
	MPORTS,
	DSP = MPORTS,
	FPGA
};

#define DSP_RAM 0x10800000
#define FPGA_RAM 0x100000
#define WINDOW 0x40000000
#define USER 1000

FIXTURE(fabric)
{
	struct virtual_rig *rig;
	struct port *ports[MPORTS];
	size_t heap;
};

FIXTURE_SETUP(fabric)
{
	static const char plan[] = "version: 1\n"
				   "nodes:\n"
				   "- {name: n0, id: 0, part: tsi721}\n"
				   "- {name: n1, id: 1, part: tsi721}\n"
				   "- {name: n2, id: 2, part: mpc8548}\n"
				   "- {name: n3, id: 3, part: tsi721}\n"
				   "- {name: n4, id: 4, part: c6472}\n"
				   "- {name: n5, id: 5, part: fpga}\n"
				   "- {name: sw, part: cps1848}\n"
				   "links:\n"
				   "- {ends: [n0/0, sw/0]}\n"
				   "- {ends: [n1/0, sw/1]}\n"
				   "- {ends: [n2/0, sw/2]}\n"
				   "- {ends: [n3/0, sw/3]}\n"
				   "- {ends: [n4/0, sw/4]}\n"
				   "- {ends: [n5/0, sw/5]}\n";

	print_seed();
	self->heap = heap_bytes();
	self->rig = virtual_create(plan, NULL);
	for (u32 i = 0; i < MPORTS; i++)
		self->ports[i] = virtual_port(self->rig, node(i));
}

static inline void close_port(FIXTURE_DATA(fabric) * self, u32 id)
{
	if (self->ports[id])
		port_end(self->ports[id]);
	self->ports[id] = NULL;
}

FIXTURE_TEARDOWN(fabric)
{
	for (u32 i = 0; i < MPORTS; i++)
		close_port(self, i);
	destroy(_metadata, self->rig, self->heap);
}

static inline void remove_mport(FIXTURE_DATA(fabric) * self, u32 id)
{
	struct model_request request = { .command = MODEL_REMOVE };

	virtual_control(self->rig, node(id), &request);
}

/* Run until @ring holds @count entries. False if that takes over @limit. */
static inline bool await(struct virtual_rig *rig, const struct riovc_ring *ring,
			 u32 count, u64 limit)
{
	const u64 deadline = virtual_now(rig) + limit;

	while (held(ring) < count && virtual_now(rig) < deadline)
		virtual_run(rig, US(200));
	return held(ring) >= count;
}

static inline void listen_to(struct rings *rings, struct port *port,
			     u32 entries, u16 first, u16 last)
{
	rings_open(rings, port, RIOVC_QUEUE_DOORBELLS, entries, 0);
	REQUIRE(!CALL(port, RIOVC_IOC_SUBSCRIBE, subscribe, .first = first,
		      .last = last));
}

static inline int set_up_channels(struct port *port)
{
	return CALL(port, RIOVC_IOC_SETUP, setup, .tx_entries = 2,
		    .rx_entries = 2, .fill_entries = 2,
		    .pool_limit = RIOVC_SEGMENT_SIZE);
}

#endif
