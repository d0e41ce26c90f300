// SPDX-License-Identifier: MIT
/*
 * Each region is a memfd of its own, which we map in place of those pages of
 * the board's memory. So a process gets no descriptor for another's pages, and
 * what it still has of an old region is cut off when the pages are next used.
 */
#include <sys/mman.h>
#include <sys/uio.h>

#include "sim/server/region.h"

struct exposure {
	struct list_head node; /* in its memory's, or for a peer's the fabric's */
	struct client *client;
	struct riovc_memory *memory;
	u32 handle;
	u32 offset;
	u32 size;
	int fd; /* -1 for a peer's memory, which has the rest */
	const struct exposure *target; /* that its stores last went straight to */
	u32 target_offset;
	u32 way; /* stands for those two */
	bool clear;
};

void *memfd_map(size_t size, size_t map_size, int *fd)
{
	void *mapping = MAP_FAILED;
	int cause;

	*fd = memfd_create("riovc", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (*fd < 0)
		return NULL;
	/* A client that shrank it would kill us with SIGBUS. */
	if (!ftruncate(*fd, (off_t)size) &&
	    !fcntl(*fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL))
		mapping = mmap(NULL, map_size, PROT_READ | PROT_WRITE,
			       MAP_SHARED, *fd, 0);
	if (mapping != MAP_FAILED)
		return mapping;
	cause = errno;
	close(*fd);
	*fd = -1;
	errno = cause;
	return NULL;
}

void *regions_allocate(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

bool regions_copy_user(const struct board_file *file, u64 address, void *data,
		       u32 length, bool store)
{
	const struct iovec ours = { data, length };
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const struct iovec theirs = { (void *)(uintptr_t)address, length };

	return (store ? process_vm_writev : process_vm_readv)(
		       file->pid, &ours, 1, &theirs, 1, 0) == (ssize_t)length;
}

/* Put a memfd behind the exposure's pages, and keep what they hold. */
static int make_shared(struct exposure *exposure)
{
	const size_t page = getpagesize(), size = ALIGN(exposure->size, page);
	u8 *pages = (u8 *)exposure->memory->cpu + exposure->offset;
	u8 *shared = memfd_map(size, size, &exposure->fd);
	size_t at;

	if (shared) {
		/* Pages of zeroes stay holes, which cost nothing. */
		for (at = 0; at < size; at += page)
			if (pages[at] ||
			    memcmp(pages + at, pages + at + 1, page - 1) != 0)
				memcpy(shared + at, pages + at, page);
		if (mremap(shared, size, size, MREMAP_MAYMOVE | MREMAP_FIXED,
			   pages) != MAP_FAILED)
			return 0;
		munmap(shared, size);
		close(exposure->fd);
	}
	riovc_endpoint_explain(exposure->client->file.endpoint,
			       client_shortage());
	return -ENOMEM;
}

/* One of @memory's that has any of these bytes. */
static struct exposure *overlap(const struct board_memory *memory, u32 offset,
				u32 size)
{
	struct exposure *exposure;

	list_for_each_entry(exposure, &memory->exposures, node)
		if (exposure->offset < offset + size &&
		    offset < exposure->offset + exposure->size)
			return exposure;
	return NULL;
}

static int link_exposure(struct exposure *exposure)
{
	struct board_memory *memory = exposure->memory->host_data;
	struct client *client = exposure->client;
	int error;

	switch (exposure->memory->kind) {
	case RIOVC_MEMORY_OUTBOUND:
		list_add_tail(&exposure->node, &client->fabric->peer_regions);
		list_move_tail(&client->storing, &client->mport->storing);
		return 0;
	case RIOVC_MEMORY_PINNED:
		return 0;
	default:
		error = overlap(memory, exposure->offset, exposure->size) ?
				-EBUSY :
				make_shared(exposure);
		if (!error)
			list_add_tail(&exposure->node, &memory->exposures);
		return error;
	}
}

int regions_expose(void *file, u32 handle, struct riovc_memory *memory,
		   u32 offset, u32 size)
{
	struct client *client = client_of(file);
	struct exposure *exposure;
	int error;

	if (!client->exposures)
		client->exposures = calloc(RIOVC_REGIONS_MAX, sizeof(void *));
	exposure = client->exposures ? malloc(sizeof(*exposure)) : NULL;
	if (!exposure)
		return -ENOMEM;
	*exposure = (struct exposure){ .client = client,
				       .memory = memory,
				       .handle = handle,
				       .offset = offset,
				       .size = size,
				       .fd = -1 };
	INIT_LIST_HEAD(&exposure->node);
	error = link_exposure(exposure);
	if (error) {
		free(exposure);
		return error;
	}
	client->exposures[riovc_region_index(handle)] = exposure;
	client->fabric->ways_stale = true;
	return 0;
}

static struct exposure *find(const struct client *client, u32 handle)
{
	struct exposure *exposure =
		client->exposures ?
			client->exposures[riovc_region_index(handle)] :
			NULL;

	return exposure && exposure->handle == handle ? exposure : NULL;
}

static void publish(struct exposure *peer, bool clear)
{
	struct memory_control *control = peer->client->control;

	peer->clear = clear && control;
	if (control)
		WRITE_ONCE(control->ways[riovc_region_index(peer->handle)],
			   clear ? peer->way : 0);
}

void regions_conceal(void *file, u32 handle)
{
	struct client *client = client_of(file);
	struct exposure *exposure = find(client, handle), *peer;

	if (!exposure)
		return;
	publish(exposure, false);
	list_del(&exposure->node);
	if (exposure->memory->kind == RIOVC_MEMORY_WINDOW) {
		list_for_each_entry(peer, &client->fabric->peer_regions, node) {
			if (peer->target != exposure)
				continue;
			peer->target = NULL;
			publish(peer, false);
		}
	}
	if (exposure->fd >= 0)
		close(exposure->fd);
	client->exposures[riovc_region_index(handle)] = NULL;
	free(exposure);
}

static bool find_way(struct fabric *fabric, struct exposure *peer)
{
	const struct exposure *target;
	u32 offset;
	const struct board_memory *memory =
		board_resolve(peer->memory, peer->offset, peer->size, &offset);

	target = memory ? overlap(memory, offset, peer->size) : NULL;
	if (!target || offset < target->offset ||
	    offset + peer->size > target->offset + target->size)
		return false;

	offset -= target->offset;
	if (peer->target != target || peer->target_offset != offset) {
		peer->target = target;
		peer->target_offset = offset;
		peer->way = ++fabric->last_way ?: ++fabric->last_way;
	}
	return true;
}

void regions_publish(struct fabric *fabric)
{
	struct exposure *peer;
	u32 epoch;

	if (list_empty(&fabric->peer_regions))
		return;
	epoch = model_epoch(fabric->model);
	if (epoch == fabric->epoch && !fabric->ways_stale)
		return;
	list_for_each_entry(peer, &fabric->peer_regions, node)
		if (epoch != fabric->epoch || !peer->clear)
			publish(peer, find_way(fabric, peer));
	fabric->epoch = epoch;
	fabric->ways_stale = false;
}

static bool is_in_peer(const struct exposure *exposure, u32 offset, u32 length)
{
	return exposure && exposure->memory->kind == RIOVC_MEMORY_OUTBOUND &&
	       (u64)offset + length <= exposure->size;
}

/* Returns its size in the ring, or 0 if it makes no sense. */
static u32 send_store(const struct client *client, u32 available)
{
	const u8 *place = client->control->stores +
			  client->stores_taken % MEMORY_STORES_SIZE;
	const struct exposure *peer;
	struct memory_store store;

	memcpy(&store, place, sizeof(store));
	/* Check this copy, and never the client's again. */
	barrier();
	if (store.length > MEMORY_STORE_MAX ||
	    memory_store_size(store.length) > available)
		return 0;
	peer = find(client, store.handle);
	if (is_in_peer(peer, store.offset, store.length))
		board_store(peer->memory, peer->offset + store.offset,
			    place + sizeof(store), store.length);
	return memory_store_size(store.length);
}

void regions_send_stores(struct client *client)
{
	struct riovc_ring *ring;
	u32 end, size;

	if (!client->control)
		return;
	ring = &client->control->stored;
	/* Pairs with the client's release, after it wrote the store. */
	end = smp_load_acquire(&ring->producer);
	end -= end % sizeof(struct memory_store);
	if (end == client->stores_taken)
		return;

	size = end - client->stores_taken <= MEMORY_STORES_SIZE;
	while (size && client->stores_taken != end) {
		size = send_store(client, end - client->stores_taken);
		client->stores_taken += size;
	}
	client->stores_taken = end;
	/* The model has copied them. */
	smp_store_release(&ring->consumer, end);
}

void regions_send_mport_stores(void *host)
{
	const struct fabric_mport *mport = host;
	struct client *client;

	list_for_each_entry(client, &mport->storing, storing)
		regions_send_stores(client);
}

void regions_send_all_stores(struct fabric *fabric)
{
	u32 i;

	for (i = 0; i < fabric->plan->mport_count; i++)
		regions_send_mport_stores(&fabric->mports[i]);
}

int regions_answer(struct client *client, struct memory_message *message,
		   const char **why)
{
	struct exposure *exposure = find(client, message->code);
	struct memory_region region;

	memcpy(&region, message->data, sizeof(region));
	*why = "this file has no such region that can be mapped";
	if (!exposure || exposure->memory->kind == RIOVC_MEMORY_PINNED)
		return -EINVAL;

	if (message->type == MEMORY_FETCH) {
		*why = "a fetch is of up to 4096 bytes within a peer's memory";
		if (region.size > sizeof(message->data) ||
		    !is_in_peer(exposure, region.offset, region.size))
			return -EINVAL;
		board_fetch(exposure->memory, exposure->offset + region.offset,
			    message->data, region.size);
		return 0;
	}

	region = (struct memory_region){ .size = exposure->size,
					 .is_peer = exposure->fd < 0 };
	/* The client's last queued stores may still be on their way. */
	if (region.is_peer)
		publish(exposure, find_way(client->fabric, exposure));
	if (message->type == MEMORY_REGION) {
		client->answer_fd = exposure->fd;
	} else if (exposure->clear) {
		client->answer_fd = exposure->target->fd;
		region.offset = exposure->target_offset;
		region.way = exposure->way;
	}
	memcpy(message->data, &region, sizeof(region));
	return 0;
}
