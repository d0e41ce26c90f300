// SPDX-License-Identifier: MIT
/*
 * The cache of M_BLKs, and messages as chains of them. Loops over a chain are
 * kept out of line, so that a message of one segment needs no stack frame.
 */
#include <stdlib.h>

#include "lib/buffer/mblk.h"

#define SLAB_MBLKS 255

struct mblk_slab {
	struct mblk_slab *next;
	struct riovc_buf mblks[SLAB_MBLKS];
};

static noinline bool add_slab(struct mblk_cache *cache)
{
	struct mblk_slab *slab = aligned_alloc(MBLK_SIZE, sizeof(*slab));
	unsigned int i;

	if (!slab)
		return false;
	slab->next = cache->slabs;
	cache->slabs = slab;
	for (i = SLAB_MBLKS; i--;) {
		slab->mblks[i] = (struct riovc_buf){ .next = cache->free,
						     .cache = cache };
		cache->free = &slab->mblks[i];
	}
	return true;
}

void mblk_cache_destroy(struct mblk_cache *cache)
{
	while (cache->slabs) {
		struct mblk_slab *slab = cache->slabs;
		unsigned int i;

		for (i = 0; i < SLAB_MBLKS; i++)
			if (slab->mblks[i].cluster)
				cluster_put(slab->mblks[i].cluster);
		cache->slabs = slab->next;
		free(slab);
	}
}

inline struct riovc_buf *mblk_get(struct mblk_cache *cache,
				  struct cluster *cluster, u16 size)
{
	struct riovc_buf *buf;

	if (unlikely(!cache->free) && !add_slab(cache))
		return NULL;
	buf = cache->free;
	cache->free = buf->next;
	buf->next = NULL;
	buf->cluster = cluster;
	buf->size = size;
	return buf;
}

inline void mblk_put_segment(struct riovc_buf *buf)
{
	struct cluster *cluster = buf->cluster;

	buf->cluster = NULL;
	buf->owner = NULL;
	buf->flags = 0;
	buf->next = buf->cache->free;
	buf->cache->free = buf;
	cluster_put(cluster);
}

static noinline void put_chain(struct riovc_buf *buf)
{
	while (buf) {
		struct riovc_buf *next = buf->next;

		mblk_put_segment(buf);
		buf = next;
	}
}

inline void mblk_put(struct riovc_buf *buf)
{
	if (buf && !buf->next)
		mblk_put_segment(buf);
	else
		put_chain(buf);
}

void mblk_put_queue(struct list_head *queue)
{
	struct riovc_buf *buf, *next;

	list_for_each_entry_safe(buf, next, queue, node)
		mblk_put(buf);
	INIT_LIST_HEAD(queue);
}

static inline struct riovc_buf *get_segment(struct mblk_cache *cache,
					    struct pool *pool, u16 size)
{
	struct cluster *cluster = pool ? pool_get(pool, cluster_class(size),
						  CLUSTER_SEND) :
					 cluster_on_heap(size);
	struct riovc_buf *segment;

	if (!cluster)
		return NULL;
	segment = mblk_get(cache, cluster, size);
	if (!segment)
		cluster_put(cluster);
	return segment;
}

static noinline struct riovc_buf *get_chain(struct mblk_cache *cache,
					    struct pool *pool, u32 length)
{
	struct riovc_buf *message = NULL, **link = &message;
	u32 left = length;

	/* Spare a long message the work of finding out cluster by cluster. */
	if (pool && pool->used[CLUSTER_SEND] + length > pool->limit / 2)
		return NULL;

	do {
		*link = get_segment(cache, pool,
				    min_t(u32, left, RIOVC_PAYLOAD_MAX));
		if (!*link) {
			mblk_put(message);
			return NULL;
		}
		left -= (*link)->size;
		link = &(*link)->next;
	} while (left);

	message->length = length;
	return message;
}

struct riovc_buf *mblk_get_message(struct mblk_cache *cache, struct pool *pool,
				   u32 length)
{
	struct riovc_buf *message;

	if (length > RIOVC_PAYLOAD_MAX)
		return get_chain(cache, pool, length);
	message = get_segment(cache, pool, length);
	if (likely(message))
		message->length = length;
	return message;
}

u32 mblk_get_ready(struct mblk_cache *cache, struct pool *pool, u16 length,
		   struct riovc_buf **messages, u32 count)
{
	const unsigned int size_class = cluster_class(length);
	struct cluster *cluster = pool->free[size_class];
	struct riovc_buf *buf = cache->free;
	u32 done;

	count = min_t(u32, count, pool_room(pool, size_class, CLUSTER_SEND));
	for (done = 0; done < count && buf && cluster; done++) {
		struct riovc_buf *message = buf;

		buf = buf->next;
		message->next = NULL;
		message->cluster = cluster;
		message->size = length;
		message->length = length;
		message->flags = MBLK_HELD;
		messages[done] = message;
		cluster_take(&cluster, CLUSTER_SEND);
	}
	cache->free = buf;
	pool->free[size_class] = cluster;
	pool->used[CLUSTER_SEND] += done * cluster_size(size_class);
	return done;
}

struct riovc_buf *mblk_clone(const struct riovc_buf *message)
{
	struct riovc_buf *clone = NULL, **link = &clone;
	const struct riovc_buf *segment = message;

	do {
		*link = mblk_get(segment->cache, segment->cluster,
				 segment->size);
		if (!*link) {
			mblk_put(clone);
			return NULL;
		}
		segment->cluster->references++;
		link = &(*link)->next;
		segment = segment->next;
	} while (segment);

	clone->length = message->length;
	return clone;
}

void mblk_trim(struct riovc_buf *message, u32 length)
{
	struct riovc_buf *last = message;

	message->length = length;
	for (; length > last->size; last = last->next)
		length -= last->size;
	last->size = length;
	mblk_put(last->next);
	last->next = NULL;
}

static noinline void copy_chain_in(struct riovc_buf *message, const u8 *data)
{
	for (; message && message->size; message = message->next) {
		memcpy(message->cluster->data, data, message->size);
		data += message->size;
	}
}

void mblk_copy_in(struct riovc_buf *message, const u8 *data)
{
	if (message->next)
		copy_chain_in(message, data);
	else if (message->size)
		memcpy(message->cluster->data, data, message->size);
}

static noinline void copy_chain_out(const struct riovc_buf *message, u8 *data)
{
	for (; message && message->size; message = message->next) {
		memcpy(data, message->cluster->data, message->size);
		data += message->size;
	}
}

void mblk_copy_out(const struct riovc_buf *message, u8 *data)
{
	if (message->next)
		copy_chain_out(message, data);
	else if (message->size)
		memcpy(data, message->cluster->data, message->size);
}
