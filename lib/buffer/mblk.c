// SPDX-License-Identifier: MIT
/* The cache of M_BLKs, and messages as chains of them. */
#include <stdlib.h>

#include "lib/buffer/mblk.h"

#define SLAB_MBLKS 255

struct mblk_slab {
	struct mblk_slab *next;
	struct riovc_buf mblks[SLAB_MBLKS];
};

static bool add_slab(struct mblk_cache *cache)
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

struct riovc_buf *mblk_get(struct mblk_cache *cache, struct cluster *cluster,
			   u16 size)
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

void mblk_put(struct riovc_buf *buf)
{
	while (buf) {
		struct riovc_buf *next = buf->next;

		cluster_put(buf->cluster);
		buf->cluster = NULL;
		buf->owner = NULL;
		buf->flags = 0;
		buf->next = buf->cache->free;
		buf->cache->free = buf;
		buf = next;
	}
}

void mblk_put_queue(struct list_head *queue)
{
	struct riovc_buf *buf, *next;

	list_for_each_entry_safe(buf, next, queue, node)
		mblk_put(buf);
	INIT_LIST_HEAD(queue);
}

static struct riovc_buf *get_segment(struct mblk_cache *cache,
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

struct riovc_buf *mblk_get_message(struct mblk_cache *cache, struct pool *pool,
				   u32 length)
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

void mblk_copy_in(struct riovc_buf *message, const u8 *data)
{
	for (; message && message->size; message = message->next) {
		memcpy(message->cluster->data, data, message->size);
		data += message->size;
	}
}

void mblk_copy_out(const struct riovc_buf *message, u8 *data)
{
	for (; message && message->size; message = message->next) {
		memcpy(data, message->cluster->data, message->size);
		data += message->size;
	}
}
