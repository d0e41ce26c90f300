/* SPDX-License-Identifier: MIT */
/* Clusters: the memory that holds payloads, which the driver maps too. */
#ifndef RIOVC_LIB_POOL_H
#define RIOVC_LIB_POOL_H

#include "lib/port/port.h"

#define CLUSTER_LARGEST (RIOVC_CLUSTER_CLASSES - 1)

/* Sending and receiving get half the pool each, so neither starves the other. */
enum cluster_use {
	CLUSTER_SEND,
	CLUSTER_RECEIVE,
	CLUSTER_BOUNCE, /* carries a copy of a cluster that is not mapped */
	CLUSTER_HEAP, /* not in the pool, which was exhausted */
	CLUSTER_LANDED, /* a slot of a landing */
};

struct cluster {
	union {
		struct cluster *next; /* while it is free */
		struct landing *landing;
	};
	struct pool *pool; /* or NULL */
	u8 *data;
	u32 references;
	u8 size_class;
	u8 use;
};

/* A segment is cut into clusters of one class, and stays so. */
struct pool {
	struct cluster *free[RIOVC_CLUSTER_CLASSES];
	struct cluster *bounce;
	struct cluster **segments;
	struct port *port;
	u8 *base;
	u32 used[CLUSTER_BOUNCE]; /* bytes */
	u32 limit;
	u32 backed;
	u32 carved;
	u32 carved_small;
	int error; /* of the last attempt to grow */
};

static inline u32 cluster_size(unsigned int size_class)
{
	return 1U << (size_class + RIOVC_CLUSTER_SHIFT);
}

/* The smallest class that holds @length bytes. */
static inline unsigned int cluster_class(u32 length)
{
	return length ? fls((length - 1) >> RIOVC_CLUSTER_SHIFT) : 0;
}

static inline u32 cluster_offset(const struct cluster *cluster)
{
	return cluster->data - cluster->pool->base;
}

static inline struct cluster *pool_cluster_at(const struct pool *pool,
					      u32 offset)
{
	struct cluster *first = pool->segments[offset / RIOVC_SEGMENT_SIZE];

	return first + (offset % RIOVC_SEGMENT_SIZE >>
			(first->size_class + RIOVC_CLUSTER_SHIFT));
}

static inline struct cluster *cluster_take(struct cluster **list,
					   enum cluster_use use)
{
	struct cluster *cluster = *list;

	*list = cluster->next;
	cluster->references = 1;
	cluster->use = use;
	return cluster;
}

/* How many more clusters of a class this use may have. */
static inline u32 pool_room(const struct pool *pool, unsigned int size_class,
			    enum cluster_use use)
{
	return (pool->limit / 2 - pool->used[use]) >>
	       (size_class + RIOVC_CLUSTER_SHIFT);
}

/* After a failure, too, the pool needs pool_destroy(). */
int pool_init(struct pool *pool, struct port *port, u8 *base, u32 limit);
void pool_destroy(struct pool *pool);

/* Each gives one reference, or NULL. The class may be larger than asked. */
struct cluster *pool_get(struct pool *pool, unsigned int size_class,
			 enum cluster_use use);
struct cluster *pool_get_bounce(struct pool *pool);
struct cluster *cluster_on_heap(u32 length);

void cluster_put(struct cluster *cluster);

#endif
