/* SPDX-License-Identifier: MIT */
/* Regions and queues on a bare port, for tests of the driver core's hosts. */
#ifndef RIOVC_SELFTESTS_SERVER_DIRECT_H
#define RIOVC_SELFTESTS_SERVER_DIRECT_H

#include <dirent.h>

#include "lib/port/memory.h"
#include "selftests/support/check.h"
#include "selftests/unit/server_port.h"

#define WINDOW_ADDRESS 0x40000000U
#define WINDOW_SIZE 0x200000U

static inline struct port *bare_open(const char *mport)
{
	struct port *port;

	REQUIRE(!port_open(mport, &port));
	return port;
}

static inline void bare_map(struct port *port, u32 command, void *request,
			    struct port_region *mapped)
{
	REQUIRE(!port_call(port, command, request));
	REQUIRE(!port->ops->map_region(port, request, mapped));
}

static inline void bare_release(struct port *port, struct port_region *mapped)
{
	struct riovc_region region = { .handle = mapped->handle };

	port->ops->unmap_region(port, mapped);
	REQUIRE(!port_call(port, RIOVC_IOC_RELEASE, &region));
}

static inline void bare_inbound(struct port *port, struct port_region *mapped)
{
	struct riovc_window window = { .region.size = WINDOW_SIZE,
				       .address = WINDOW_ADDRESS };

	bare_map(port, RIOVC_IOC_WINDOW, &window, mapped);
}

/* Onto the upper half of that window, so that an offset is in play. */
static inline void bare_outbound(struct port *port, u16 destid,
				 struct port_region *mapped)
{
	struct riovc_window window = {
		.region.size = WINDOW_SIZE / 2,
		.address = WINDOW_ADDRESS + WINDOW_SIZE / 2,
		.flags = RIOVC_WINDOW_OUTBOUND,
		.destid = destid,
	};

	bare_map(port, RIOVC_IOC_WINDOW, &window, mapped);
}

/* Returns whether it went straight to the peer. */
static inline bool bare_store(struct port *port, struct port_region *mapped,
			      u32 offset, u32 value)
{
	const struct port_span span = { offset, sizeof(value) };
	u8 *start = port->ops->begin_stores(port, mapped);

	memcpy(start + offset, &value, sizeof(value));
	port->ops->flush(port, mapped, &span, 1);
	return start != mapped->base;
}

/* What a store at @offset of the outbound window would have changed. */
static inline u32 bare_landed(const struct port_region *inbound, u32 offset)
{
	return READ_ONCE(*(u32 *)(inbound->base + WINDOW_SIZE / 2 + offset));
}

struct bare_queue {
	struct port *port;
	struct riovc_queue layout;
	struct port_region mapped;
	struct riovc_queue_head *head;
};

static inline void bare_queue(struct bare_queue *queue, struct port *port,
			      enum riovc_queue_kind kind, u32 entries)
{
	queue->port = port;
	queue->layout = (struct riovc_queue){ .kind = kind,
					      .entries = entries };
	bare_map(port, RIOVC_IOC_QUEUE, &queue->layout, &queue->mapped);
	queue->head = (void *)queue->mapped.base;
}

static inline void bare_subscribe(struct bare_queue *queue, struct port *port,
				  u32 entries)
{
	struct riovc_subscribe range = { .first = 0, .last = 0xfff };

	bare_queue(queue, port, RIOVC_QUEUE_DOORBELLS, entries);
	REQUIRE(!port_call(port, RIOVC_IOC_SUBSCRIBE, &range));
}

static inline void bare_ring(struct port *port, u16 destid, u16 info)
{
	struct riovc_doorbell doorbell = { .destid = destid, .info = info };

	REQUIRE(!port_call(port, RIOVC_IOC_DOORBELL, &doorbell));
}

static inline void bare_submit(struct bare_queue *queue,
			       const struct riovc_dma_request *request)
{
	struct riovc_dma_request *ring =
		(void *)(queue->mapped.base + queue->layout.submit_offset);
	struct riovc_ring *submit = &queue->head->submit;

	ring[submit->producer % queue->layout.entries] = *request;
	/* Publishes the entry. */
	smp_store_release(&submit->producer, submit->producer + 1);
	REQUIRE(!queue->port->ops->submit(queue->port));
}

static inline u32 bare_waiting(const struct bare_queue *queue)
{
	/* Pairs with the core's release, after it wrote the entry. */
	return smp_load_acquire(&queue->head->done.producer) -
	       queue->head->done.consumer;
}

/* Wait for one entry of @size bytes in the done ring, and take it. */
static inline void bare_take(struct bare_queue *queue, void *entry, size_t size)
{
	struct riovc_ring *done = &queue->head->done;
	struct port *port = queue->port;
	const u64 end = port->ops->now(port) + RAW_PATIENCE;

	while (!bare_waiting(queue)) {
		REQUIRE(!port->ops->wait(port, RAW_PATIENCE));
		REQUIRE(port->ops->now(port) < end);
	}
	memcpy(entry,
	       queue->mapped.base + queue->layout.done_offset +
		       done->consumer % queue->layout.entries * size,
	       size);
	/* We have read the entry. */
	smp_store_release(&done->consumer, done->consumer + 1);
}

static inline u32 bare_register(struct port *port, void *memory, size_t size)
{
	struct riovc_register request = { .region.size = size,
					  .address = (uintptr_t)memory };

	REQUIRE(!port_call(port, RIOVC_IOC_REGISTER, &request));
	return request.region.handle;
}

/* A process's descriptors, and its mappings of the fabric's memory. */
static inline int resources_of(pid_t pid)
{
	char path[64], line[PATH_MAX];
	DIR *directory;
	int count = 0;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	directory = opendir(path);
	REQUIRE(directory);
	while (readdir(directory))
		count++;
	closedir(directory);

	snprintf(path, sizeof(path), "/proc/%d/maps", pid);
	maps = fopen(path, "re");
	REQUIRE(maps);
	while (fgets(line, sizeof(line), maps))
		count += !!strstr(line, "memfd:riovc");
	fclose(maps);
	return count;
}

/* The in-memory fabric's, once it has caught up. */
static inline int fabric_resources(void)
{
	struct memory_message message = { .type = MEMORY_LIST,
					  .mport = MEMORY_ALL_MPORTS };
	const int fd = memory_connect(getenv("RIOVC_FABRIC") ?: "", &message);
	socklen_t size = sizeof(struct ucred);
	struct ucred peer;
	int count;

	REQUIRE(fd >= 0 && !memory_exchange(fd, &message, NULL));
	REQUIRE(!getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size));
	count = resources_of(peer.pid);
	close(fd);
	return count;
}

#endif
