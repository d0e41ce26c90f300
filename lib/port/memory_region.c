// SPDX-License-Identifier: MIT
/*
 * Regions on the in-memory fabric. A peer's memory is a staging area, whose
 * bytes a flush queues for the model. While the model would only copy them, we
 * map the memory at the far end and store there ourselves.
 */
#include <sys/mman.h>

#include "lib/port/memory.h"

struct peer_memory {
	const u32 *published; /* its place in memory_control.ways */
	u8 *open; /* @alias while we may use it, else NULL */
	u32 way; /* that @open is good for */
	bool begun; /* the stores that are not yet flushed went to @open */
	u8 *alias;
	u32 alias_way;
};

static int ask(struct memory_port *memory, u32 type, u32 handle,
	       struct memory_region *region, int *fd)
{
	struct memory_message message = { .type = type, .code = handle };
	int fds[MEMORY_FDS] = { -1 };
	const int error = memory_port_exchange(memory, &message, fds);

	memcpy(region, message.data, sizeof(*region));
	*fd = fds[0];
	return error;
}

static int map_staging(struct memory_port *memory, struct port_region *mapped)
{
	struct peer_memory *peer = calloc(1, sizeof(*peer));
	void *base;

	if (!peer)
		return -ENOMEM;
	base = mmap(NULL, mapped->size, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (base == MAP_FAILED) {
		free(peer);
		return -ENOMEM;
	}
	peer->published =
		&memory->control->ways[mapped->handle % RIOVC_REGIONS_MAX];
	mapped->base = base;
	mapped->private = peer;
	return 0;
}

int memory_map_region(struct port *port, const struct riovc_region *region,
		      struct port_region *mapped)
{
	struct memory_port *memory = to_memory(port);
	struct memory_region found;
	void *base = NULL;
	int fd, error = memory_attach(memory);

	if (!error)
		error = ask(memory, MEMORY_REGION, region->handle, &found, &fd);
	if (error)
		return error;
	if (!region->size || region->size > found.size) {
		if (fd >= 0)
			close(fd);
		return -EINVAL;
	}

	*mapped = (struct port_region){ .size = region->size,
					.handle = region->handle };
	if (found.is_peer)
		return map_staging(memory, mapped);
	error = memory_map_fd(fd, found.offset, mapped->size, &base);
	mapped->base = base;
	return error;
}

void memory_unmap_region(struct port *port, struct port_region *mapped)
{
	struct peer_memory *peer = mapped->private;

	if (peer && peer->alias)
		munmap(peer->alias, mapped->size);
	free(peer);
	munmap(mapped->base, mapped->size);
	*mapped = (struct port_region){};
}

/* Without an alias, for whatever reason, stores are only slower. */
static void replace_alias(struct peer_memory *peer, size_t size, int fd,
			  const struct memory_region *found)
{
	void *alias = NULL;

	if (peer->alias)
		munmap(peer->alias, size);
	memory_map_fd(fd, found->offset, size, &alias);
	peer->alias = alias;
	peer->alias_way = alias ? found->way : 0;
}

/* Asking also makes the fabric take the queued stores, so none is overtaken. */
static noinline void follow_way(struct port *port,
				const struct port_region *mapped)
{
	struct peer_memory *peer = mapped->private;
	struct memory_region found;
	int fd;

	peer->open = NULL;
	peer->way = READ_ONCE(*peer->published);
	if (!peer->way ||
	    ask(to_memory(port), MEMORY_ALIAS, mapped->handle, &found, &fd))
		return;
	peer->way = found.way;
	if (!found.way)
		return;
	if (found.way != peer->alias_way)
		replace_alias(peer, mapped->size, fd, &found);
	else if (fd >= 0)
		close(fd);
	peer->open = peer->alias;
}

static u8 *open_alias(struct port *port, const struct port_region *mapped)
{
	const struct peer_memory *peer = mapped->private;

	if (unlikely(READ_ONCE(*peer->published) != peer->way))
		follow_way(port, mapped);
	return peer->open;
}

u8 *memory_begin_stores(struct port *port, struct port_region *mapped)
{
	struct peer_memory *peer = mapped->private;

	if (unlikely(!peer))
		return mapped->base;
	peer->begun = open_alias(port, mapped);
	return peer->begun ? peer->open : mapped->base;
}

static bool make_room(struct memory_port *memory, u32 size)
{
	const struct riovc_ring *ring = &memory->control->stored;

	/* Pairs with the fabric's release, after it has read the bytes. */
	if (ring->producer + size - smp_load_acquire(&ring->consumer) >
	    MEMORY_STORES_SIZE) {
		struct memory_message message = { .type = MEMORY_READY };

		memory_port_exchange(memory, &message, NULL);
	}
	return !READ_ONCE(memory->gone);
}

static void queue_span(struct memory_port *memory,
		       const struct port_region *mapped,
		       const struct port_span *span)
{
	struct riovc_ring *ring = &memory->control->stored;
	struct memory_store store = { mapped->handle, span->offset, 0, 0 };
	const u32 end = span->offset + span->length;

	for (; store.offset < end; store.offset += store.length) {
		u8 *place = memory->control->stores +
			    ring->producer % MEMORY_STORES_SIZE;

		store.length = min_t(u32, end - store.offset,
				     MEMORY_STORE_MAX -
					     store.offset % MEMORY_STORE_MAX);
		if (!make_room(memory, memory_store_size(store.length)))
			return;
		memcpy(place, &store, sizeof(store));
		memcpy(place + sizeof(store), mapped->base + store.offset,
		       store.length);
		/* Publishes the store. */
		smp_store_release(&ring->producer,
				  ring->producer +
					  memory_store_size(store.length));
	}
}

static noinline void flush_staged(struct port *port,
				  const struct port_region *mapped,
				  const struct port_span *spans,
				  unsigned int count)
{
	u8 *alias = open_alias(port, mapped);

	for (; count; count--, spans++) {
		if (!alias) {
			queue_span(to_memory(port), mapped, spans);
			continue;
		}
		memcpy(alias + spans->offset, mapped->base + spans->offset,
		       spans->length);
		__atomic_thread_fence(__ATOMIC_RELEASE);
	}
	if (!alias)
		memory_want(to_memory(port), MEMORY_WANTS_LOOK);
}

void memory_flush(struct port *port, struct port_region *mapped,
		  const struct port_span *spans, unsigned int count)
{
	struct peer_memory *peer = mapped->private;

	__atomic_thread_fence(__ATOMIC_RELEASE);
	if (unlikely(!peer))
		return;
	if (likely(peer->begun))
		peer->begun = false;
	else
		flush_staged(port, mapped, spans, count);
}

/* Always through the model: a way that is clear for stores may fail a load. */
void memory_refresh(struct port *port, struct port_region *mapped,
		    const struct port_span *span)
{
	struct memory_region part = { .offset = span->offset };
	const u32 end = span->offset + span->length;

	/* As on a board, for regions that are not a peer's too. */
	smp_mb();
	for (; mapped->private && part.offset < end; part.offset += part.size) {
		struct memory_message message = { .type = MEMORY_FETCH,
						  .code = mapped->handle };

		part.size = min_t(u32, end - part.offset,
				  MEMORY_DATA_SIZE -
					  part.offset % MEMORY_DATA_SIZE);
		memcpy(message.data, &part, sizeof(part));
		if (memory_port_exchange(to_memory(port), &message, NULL))
			memset(message.data, 0xff, part.size);
		memcpy(mapped->base + part.offset, message.data, part.size);
	}
}
