/* SPDX-License-Identifier: MIT */
#ifndef RIOVC_VIRTUAL_INTERNAL_H
#define RIOVC_VIRTUAL_INTERNAL_H

#include <common/list.h>

#include "lib/port/port.h"
#include "sim/server/board.h"
#include "sim/virtual/virtual.h"

struct virtual_node {
	struct virtual_rig *rig;
	struct board *board;
	struct list_head runnable;
	u64 tick_at;
};

/* A port, and the process that has it if the rig started one. */
struct virtual_port {
	struct port port;
	struct virtual_process process;
	struct virtual_rig *rig;
	struct list_head entry;
	struct riovc_endpoint *endpoint; /* NULL once killed */
	u8 *memory; /* NULL until RIOVC_IOC_SETUP */
	size_t memory_size;
	u32 pool_limit; /* that the latest RIOVC_IOC_SETUP asked for */
	u64 turn_at; /* for a frame, or by request */
	u64 deadline; /* the library's, as last asked */
	bool deadline_stale;
	bool waiting;
	bool woken;
};

struct virtual_rig {
	struct model *model;
	struct virtual_node *nodes; /* by mport */
	u32 node_count;
	struct list_head runnable;
	struct list_head ports;
	bool (*tap)(void *user, const struct model_message *message);
	void *tap_user;
	u64 now;
	u64 model_deadline;
	u32 steps_at_now;
	u32 seed;
	u32 boots;
	bool in_turn;
};

/* Do one thing that is due, or else move the clock. True after a turn. */
bool virtual_step(struct virtual_rig *rig, u64 deadline);

/* When the port's process next needs a turn. */
u64 virtual_turn_due(struct virtual_port *port);
void virtual_turn(struct virtual_port *port);

/* For struct board_ops. */
void *virtual_share(void *file, u32 offset, u32 size);
void virtual_unshare(void *file, void *memory, u32 size);
void virtual_notify(void *file);

#endif
