// SPDX-License-Identifier: MIT
/* The pool grows on demand, and keeps what it has until it is destroyed. */
#include <stdlib.h>

#include "lib/buffer/landing.h"
#include "lib/error.h"

static int back_up_to(struct pool *pool, u32 size)
{
	struct riovc_grow grow = { .size = size };
	const int error = port_call(pool->port, RIOVC_IOC_GROW, &grow);

	if (!error)
		pool->backed = size;
	return error;
}

/* A quarter more at a time, so that a long message takes few system calls. */
static int back_more(struct pool *pool)
{
	const u32 least = pool->backed + RIOVC_SEGMENT_SIZE;
	const u32 ample = min_t(u32, pool->limit,
				ALIGN(pool->backed + pool->backed / 4,
				      RIOVC_SEGMENT_SIZE));

	if (ample > least && !back_up_to(pool, ample))
		return 0;
	return back_up_to(pool, least);
}

/* Cut another segment into clusters, for the empty @list. */
static int carve(struct pool *pool, unsigned int size_class,
		 struct cluster **list)
{
	const u32 size = cluster_size(size_class);
	u32 count = RIOVC_SEGMENT_SIZE / size;
	struct cluster *clusters;

	if (pool->carved == pool->backed) {
		const int error = back_more(pool);

		if (error)
			return error;
	}
	clusters = calloc(count, sizeof(*clusters));
	if (!clusters)
		return fail_memory();

	pool->segments[pool->carved / RIOVC_SEGMENT_SIZE] = clusters;
	while (count--) {
		clusters[count] = (struct cluster){
			.next = *list,
			.pool = pool,
			.data = pool->base + pool->carved +
				(size_t)count * size,
			.size_class = size_class,
		};
		*list = &clusters[count];
	}
	pool->carved += RIOVC_SEGMENT_SIZE;
	if (size_class != CLUSTER_LARGEST)
		pool->carved_small += RIOVC_SEGMENT_SIZE;
	return 0;
}

int pool_init(struct pool *pool, struct port *port, u8 *base, u32 limit)
{
	*pool = (struct pool){ .port = port, .limit = limit };
	pool->base = base;
	pool->segments = calloc(limit / RIOVC_SEGMENT_SIZE,
				sizeof(struct cluster *));
	if (!pool->segments)
		return fail_memory();
	return carve(pool, CLUSTER_LARGEST, &pool->bounce);
}

void pool_destroy(struct pool *pool)
{
	u32 i;

	for (i = 0; i < pool->carved / RIOVC_SEGMENT_SIZE; i++)
		free(pool->segments[i]);
	free(pool->segments);
}

/* A large cluster can stand in for a small one, so most must be large. */
static bool may_carve(const struct pool *pool, unsigned int size_class)
{
	return pool->carved < pool->limit &&
	       (size_class == CLUSTER_LARGEST ||
		pool->carved_small < pool->limit / 4);
}

static noinline struct cluster *search(struct pool *pool,
				       unsigned int size_class,
				       enum cluster_use use)
{
	for (; size_class < RIOVC_CLUSTER_CLASSES; size_class++) {
		struct cluster **list = &pool->free[size_class];
		const u32 used = pool->used[use] + cluster_size(size_class);

		if (unlikely(used > pool->limit / 2))
			break;
		if (!*list && may_carve(pool, size_class))
			pool->error = carve(pool, size_class, list);
		if (likely(*list)) {
			pool->used[use] = used;
			return cluster_take(list, use);
		}
	}
	return NULL;
}

/* The usual case comes first, since it needs no stack frame. */
struct cluster *pool_get(struct pool *pool, unsigned int size_class,
			 enum cluster_use use)
{
	const u32 used = pool->used[use] + cluster_size(size_class);

	if (unlikely(!pool->free[size_class] || used > pool->limit / 2))
		return search(pool, size_class, use);
	pool->used[use] = used;
	return cluster_take(&pool->free[size_class], use);
}

struct cluster *pool_get_bounce(struct pool *pool)
{
	return pool->bounce ? cluster_take(&pool->bounce, CLUSTER_BOUNCE) :
			      NULL;
}

struct cluster *cluster_on_heap(u32 length)
{
	const size_t header = ALIGN(sizeof(struct cluster), sizeof(u64));
	struct cluster *cluster = malloc(header + length);

	if (cluster)
		*cluster = (struct cluster){ .data = (u8 *)cluster + header,
					     .references = 1,
					     .use = CLUSTER_HEAP };
	return cluster;
}

static noinline void release_unpooled(struct cluster *cluster)
{
	if (cluster->use == CLUSTER_BOUNCE) {
		cluster->next = cluster->pool->bounce;
		cluster->pool->bounce = cluster;
	} else {
		free(cluster);
	}
}

inline void cluster_put(struct cluster *cluster)
{
	struct pool *pool = cluster->pool;

	if (--cluster->references)
		return;

	if (likely(cluster->use < CLUSTER_BOUNCE)) {
		pool->used[cluster->use] -= cluster_size(cluster->size_class);
		cluster->next = pool->free[cluster->size_class];
		pool->free[cluster->size_class] = cluster;
	} else if (cluster->use == CLUSTER_LANDED) {
		landing_put(cluster->landing);
	} else {
		release_unpooled(cluster);
	}
}
