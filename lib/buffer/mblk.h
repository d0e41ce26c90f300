/* SPDX-License-Identifier: MIT */
/* M_BLKs: the private descriptors by which a cluster moves between queues. */
#ifndef RIOVC_LIB_MBLK_H
#define RIOVC_LIB_MBLK_H

#include <common/list.h>

#include "lib/buffer/pool.h"

#define MBLK_SIZE 64

#define MBLK_STORED 0x01 /* last went through a window */
#define MBLK_MORE RIOVC_DESC_MORE
#define MBLK_PLACED 0x08 /* last went by DMA */
#define MBLK_DIRECT (MBLK_STORED | MBLK_PLACED)
#define MBLK_LOST 0x10 /* is to be sent again */
#define MBLK_HELD 0x20 /* starts a message that the application has */
#define MBLK_LOAN 0x40 /* is its owner's one message outside the pool */
#define MBLK_RESENT 0x80

/* One frame's payload. The public API calls it a buffer, or a segment. */
struct riovc_buf {
	struct list_head node;
	struct riovc_buf *next; /* segment of the message */
	struct cluster *cluster; /* NULL while it is free */
	struct mblk_cache *cache;
	struct riovc_channel *owner; /* whose credit or loan it holds */
	u32 length; /* of the message */
	u32 sequence;
	union {
		u32 order; /* sent: which transmission last carried it */
		u32 weight; /* received: the message's share of the window */
	};
	u16 size;
	u8 flags;
} __aligned(MBLK_SIZE);

_Static_assert(sizeof(struct riovc_buf) == MBLK_SIZE, "one cache line");

struct mblk_cache {
	struct riovc_buf *free;
	struct mblk_slab *slabs;
};

/* Also puts the clusters of M_BLKs that are still in use. */
void mblk_cache_destroy(struct mblk_cache *cache);

/* Takes over a reference to @cluster, unless it returns NULL. */
struct riovc_buf *mblk_get(struct mblk_cache *cache, struct cluster *cluster,
			   u16 size);
/* Frees @buf, if any, and the segments after it. */
void mblk_put(struct riovc_buf *buf);
/* The same for one that is known to be alone. */
void mblk_put_segment(struct riovc_buf *buf);
/* The same for all that @queue holds. */
void mblk_put_queue(struct list_head *queue);

/* A message of @length bytes from @pool, or if that is NULL from the heap. */
struct riovc_buf *mblk_get_message(struct mblk_cache *cache, struct pool *pool,
				   u32 length);
/* Up to @count of one segment, for the application, without growing anything. */
u32 mblk_get_ready(struct mblk_cache *cache, struct pool *pool, u16 length,
		   struct riovc_buf **messages, u32 count);
struct riovc_buf *mblk_clone(const struct riovc_buf *message);
void mblk_trim(struct riovc_buf *message, u32 length);

void mblk_copy_in(struct riovc_buf *message, const u8 *data);
void mblk_copy_out(const struct riovc_buf *message, u8 *data);

#endif
