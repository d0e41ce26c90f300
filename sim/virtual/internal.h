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
	u64 alarm_at;
};

/* A port, and the process that has it if the rig started one. */
struct virtual_port {
	struct port port;
	struct virtual_process process;
	struct virtual_rig *rig;
	struct list_head entry;
	struct board_file file; /* closed once killed */
	struct riovc_caller caller;
	struct virtual_region **regions; /* by index, once there is one */
	u8 *memory; /* NULL until RIOVC_IOC_SETUP */
	size_t memory_size;
	u32 pool_limit; /* that the latest RIOVC_IOC_SETUP asked for */
	u64 turn_at; /* for a frame, or by request */
	u64 deadline; /* the library's, as last asked */
	bool deadline_stale;
	bool waiting;
	bool woken;
	bool closed; /* only the driver still has it */
};

static inline struct virtual_port *virtual_port_of(struct port *port)
{
	return container_of(port, struct virtual_port, port);
}

static inline struct virtual_port *virtual_owner(void *file)
{
	return container_of(file, struct virtual_port, file);
}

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
	bool timed;
	bool in_turn;
};

/* Do one thing that is due, or else move the clock. True after a turn. */
bool virtual_step(struct virtual_rig *rig, u64 deadline);

/* When the port's process next needs a turn. */
u64 virtual_turn_due(struct virtual_port *port);
void virtual_turn(struct virtual_port *port);

struct board *virtual_board(struct virtual_rig *rig, const char *node);

/* For struct port_ops. */
int virtual_map_region(struct port *base, const struct riovc_region *region,
		       struct port_region *mapped);
void virtual_unmap_region(struct port *base, struct port_region *mapped);
u8 *virtual_begin_stores(struct port *base, struct port_region *mapped);
void virtual_flush(struct port *base, struct port_region *mapped,
		   const struct port_span *spans, unsigned int count);
void virtual_refresh(struct port *base, struct port_region *mapped,
		     const struct port_span *span);

/* For struct board_ops. */
void *virtual_allocate(size_t size);
bool virtual_copy_user(const struct board_file *file, u64 address, void *data,
		       u32 length, bool store);
int virtual_expose(void *file, u32 handle, struct riovc_memory *memory,
		   u32 offset, u32 size);
void virtual_conceal(void *file, u32 handle);
void virtual_retire(void *file);
void *virtual_share(void *file, u32 offset, u32 size);
void virtual_unshare(void *file, void *memory, u32 size);
void virtual_notify(void *file);

#endif
