// SPDX-License-Identifier: MIT
/*
 * The fill rings. A cluster that leaves with a frame is replaced at once, or
 * else it does not leave. So the driver never runs dry for good, however many
 * readers stall.
 */
#include "lib/error.h"
#include "lib/link/link.h"

static u32 bytes_of(const u32 *clusters)
{
	unsigned int size_class;
	u32 bytes = 0;

	for (size_class = 0; size_class < RIOVC_CLUSTER_CLASSES; size_class++)
		bytes += clusters[size_class] * cluster_size(size_class);
	return bytes;
}

/* Half of what receiving may use; the rest is for messages not yet read. */
static u32 bytes_max(const struct endpoint *endpoint)
{
	return endpoint->pool.limit / 4;
}

void fill_post(struct endpoint *endpoint, struct cluster *cluster)
{
	struct fill_ring *ring = &endpoint->fill[cluster->size_class];

	/* Only one that stood in for a smaller class can find its ring full. */
	if (unlikely(ring->count == FILL_ENTRIES)) {
		cluster_put(cluster);
		return;
	}
	ring->entries[ring->producer % FILL_ENTRIES] = cluster_offset(cluster);
	ring->count++;
	/* Publishes the entry, and ends our use of the cluster. */
	smp_store_release(&endpoint->shared->fill[cluster->size_class].producer,
			  ++ring->producer);
}

/* The largest first, since only they take every frame. */
static void top_up(struct endpoint *endpoint, const u32 *clusters)
{
	unsigned int size_class = RIOVC_CLUSTER_CLASSES;

	while (size_class--) {
		u32 count = endpoint->fill[size_class].count;

		for (; count < clusters[size_class]; count++) {
			struct cluster *cluster = pool_get(
				&endpoint->pool, size_class, CLUSTER_RECEIVE);

			if (!cluster)
				return;
			fill_post(endpoint, cluster);
		}
	}
}

/* Halve the mix until it fits. */
static void shrink(const struct endpoint *endpoint, u32 *clusters)
{
	unsigned int size_class;

	while (bytes_of(clusters) > bytes_max(endpoint))
		for (size_class = 0; size_class < RIOVC_CLUSTER_CLASSES;
		     size_class++)
			clusters[size_class] /= 2;
}

int fill_start(struct endpoint *endpoint, const u32 *clusters)
{
	const u32 largest_min = RIOVC_SEGMENT_SIZE /
				cluster_size(CLUSTER_LARGEST);
	u32 mix[RIOVC_CLUSTER_CLASSES];

	if (bytes_of(clusters) > bytes_max(endpoint))
		return fail(
			-EINVAL,
			"the clusters take %u bytes, which is more than a quarter of the pool's limit of %u",
			bytes_of(clusters), endpoint->pool.limit);

	memcpy(mix, clusters, sizeof(mix));
	if (!bytes_of(mix)) {
		mix[cluster_class(128)] = 1024;
		mix[cluster_class(1024)] = 256;
		mix[CLUSTER_LARGEST] = 256;
		shrink(endpoint, mix);
	}
	mix[CLUSTER_LARGEST] = max_t(u32, mix[CLUSTER_LARGEST], largest_min);
	top_up(endpoint, mix);

	/* The pool has said why it could not grow. */
	return endpoint->fill[CLUSTER_LARGEST].count ? 0 : endpoint->pool.error;
}

/* Frames came faster than we took them, and found no cluster. */
void fill_grow(struct endpoint *endpoint)
{
	u32 mix[RIOVC_CLUSTER_CLASSES];
	unsigned int size_class;

	endpoint->starved = READ_ONCE(endpoint->shared->rx_starved);
	for (size_class = 0; size_class < RIOVC_CLUSTER_CLASSES; size_class++)
		mix[size_class] = min_t(u32, FILL_ENTRIES,
					2 * endpoint->fill[size_class].count);
	if (bytes_of(mix) <= bytes_max(endpoint))
		top_up(endpoint, mix);
}

struct riovc_buf *flow_keep(struct flow *flow, const struct riovc_desc *desc,
			    bool needed)
{
	struct endpoint *endpoint = flow->endpoint;
	struct cluster *kept = endpoint->arrived, *fresh;
	struct riovc_buf *buf;

	fresh = pool_get(&endpoint->pool, kept->size_class, CLUSTER_RECEIVE);
	if (unlikely(!fresh)) {
		fresh = needed ? cluster_on_heap(desc->length) : NULL;
		if (!fresh)
			return NULL;
		memcpy(fresh->data, kept->data, desc->length);
		kept = fresh;
	}

	buf = mblk_get(&endpoint->engine->mblks, kept, desc->length);
	if (unlikely(!buf))
		cluster_put(fresh);
	else if (likely(kept != fresh))
		endpoint->arrived = fresh;
	return buf;
}
