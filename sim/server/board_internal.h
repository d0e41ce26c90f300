/* SPDX-License-Identifier: MIT */
/* What the files of a board share. */
#ifndef RIOVC_SERVER_BOARD_INTERNAL_H
#define RIOVC_SERVER_BOARD_INTERNAL_H

#include "sim/server/board.h"

/* Bus addresses that lead somewhere. None is ever given out twice. */
struct bus_range {
	u64 bus;
	u32 size;
	u8 *cpu;
	struct board_memory *memory; /* if it is the whole of one */
	/*
	 * For a piece of pinned memory. @cpu is then NULL for a read, and for a
	 * write a copy, which stands in for pages that the process has left.
	 */
	const struct board_file *owner;
	u64 user_address;
};

struct bus {
	struct bus_range *ranges; /* in rising order */
	u32 count;
	u32 room;
	u64 used;
};

struct board_transfer {
	struct model_extent extents[RIOVC_PIECES_MAX];
	u32 number;
};

struct board_doorbell {
	u16 destid;
	u16 info;
};

struct board_doorbells {
	struct list_head claims;
	struct board_doorbell *queue; /* waiting for their turn */
	u32 head;
	u32 count;
	u32 room;
	u64 gap;
	u64 next_at; /* none may leave before */
};

struct board {
	struct riovc_core_ops core_ops;
	struct riovc_memory_ops memory_ops;
	const struct board_ops *ops;
	void *host;
	struct model_node *node;
	struct riovc_core *core;
	u64 random;
	int host_id; /* Linux's host_deviceid */
	/* The RapidIO core calls back only for what a client holds. */
	u32 inbound; /* a bit for each mailbox */
	u32 outbound;
	u32 receiving;
	struct board_doorbells doorbells;
	struct list_head pacing; /* files that have a timer running */
	u64 alarm_at;
	u64 watch_at;
	struct bus bus;
	struct board_transfer transfers[RIOVC_DMA_CHANNELS_MAX]
				       [RIOVC_TRANSFERS_PER_CHANNEL];
	bool raised[MODEL_LINES];
	bool run_requested;
	bool pump_wanted;
	bool service_wanted;
	bool asleep; /* within a call that riovc.ko makes under its mutex */
	bool removed;
};

/* board.c */
void board_request_run(struct board *board);
/* Have board_alarm() called no later than @deadline. */
void board_alarm_by(struct board *board, u64 deadline);

static inline void board_send_stores(struct board *board)
{
	if (board->ops->send_stores)
		board->ops->send_stores(board->host);
}

/* board_bus.c: adding sets range->bus, or gives -ENOMEM. */
int bus_add(struct bus *bus, struct bus_range *range, u32 alignment);
/* The range that holds all of these bytes, or NULL. */
struct bus_range *bus_find(const struct bus *bus, u64 address, u32 length);
void bus_remove(struct bus *bus, struct bus_range *range);

/* board_doorbell.c */
int board_claim_doorbells(void *host, u16 first, u16 last);
void board_release_doorbells(void *host, u16 first, u16 last);
bool board_claims(const struct board *board, u16 info);
void board_ring(void *host, u16 destid, u16 info);
void board_ring_due(struct board *board, u64 now);

/* board_watch.c, for struct riovc_core_ops */
int board_hold_handler(void *host, bool held);
void board_announce(void *host, const struct riovc_link_event *event);
void board_request_watch(void *host, u64 deadline);
u64 board_uptime(void *host);
u64 board_date(void *host);
void board_watch_due(struct board *board, u64 now);

/* board_memory.c, which leaves expose() and conceal() out, and board_dma.c */
extern const struct riovc_memory_ops board_memory_ops;
extern const struct riovc_dma_ops board_dma_ops;

#endif
