/* SPDX-License-Identifier: MIT */
/* Raw access through a bare port, with no library to catch a mistake first. */
#ifndef RIOVC_SELFTESTS_CORE_PORT_H
#define RIOVC_SELFTESTS_CORE_PORT_H

#include "lib/port/port.h"
#include "selftests/support/check.h"
#include "selftests/support/virtual_test.h"

#define KIB 1024ULL
#define US(n) (NSEC_PER_USEC * (n))

#define CALL(port, command, type, ...)    \
	((port)->ops->call(port, command, \
			   &(struct riovc_##type){ __VA_ARGS__ }))

static inline bool reason_says(struct port *port, const char *text)
{
	struct riovc_reason reason;

	REQUIRE(!port->ops->call(port, RIOVC_IOC_REASON, &reason));
	if (strstr(reason.text, text))
		return true;
	fprintf(stderr, "# the reason is: %s\n", reason.text);
	return false;
}

#define EXPECT_REFUSED(error, text, port, ...)             \
	do {                                               \
		EXPECT_EQ(error, CALL(port, __VA_ARGS__)); \
		EXPECT_TRUE(reason_says(port, text));      \
	} while (0)

/* A port's record of a mapping must not move, and outlives a test's body. */
static struct mapping {
	struct port *port;
	struct port_region region;
} mappings[32];

/* Gives a copy of the record that it returns. */
static inline struct port_region *map(struct port *port,
				      const struct riovc_region *region,
				      struct port_region *mapped)
{
	struct mapping *mapping = mappings;

	while (mapping->port)
		REQUIRE(++mapping < mappings + ARRAY_SIZE(mappings));
	REQUIRE(!port->ops->map_region(port, region, &mapping->region));
	mapping->port = port;
	*mapped = mapping->region;
	return &mapping->region;
}

/* All of the port's, if @handle is 0. */
static inline void unmap(struct port *port, u32 handle)
{
	for (u32 i = 0; i < ARRAY_SIZE(mappings); i++) {
		if (mappings[i].port != port ||
		    (handle && mappings[i].region.handle != handle))
			continue;
		port->ops->unmap_region(port, &mappings[i].region);
		mappings[i].port = NULL;
	}
}

static inline void release(struct port *port, const struct port_region *mapped)
{
	unmap(port, mapped->handle);
	REQUIRE(!CALL(port, RIOVC_IOC_RELEASE, region,
		      .handle = mapped->handle));
}

static inline void port_end(struct port *port)
{
	unmap(port, 0);
	port->ops->close(port);
}

static inline void buffer_open(struct port *port, u32 size,
			       struct port_region *mapped)
{
	struct riovc_buffer buffer = { .region.size = size };

	REQUIRE(!port_call(port, RIOVC_IOC_BUFFER, &buffer));
	map(port, &buffer.region, mapped);
}

static inline void window_open(struct port *port, u64 address, u32 size,
			       struct port_region *mapped)
{
	struct riovc_window window = { .region.size = size,
				       .address = address };

	REQUIRE(!port_call(port, RIOVC_IOC_WINDOW, &window));
	map(port, &window.region, mapped);
}

struct rings {
	struct port *port;
	struct riovc_queue layout;
	struct port_region mapped;
	struct riovc_queue_head *head;
};

static inline void rings_open(struct rings *rings, struct port *port, u32 kind,
			      u32 entries, u32 mailbox)
{
	rings->port = port;
	rings->layout = (struct riovc_queue){ .kind = kind,
					      .entries = entries,
					      .mailbox = mailbox };
	REQUIRE(!port_call(port, RIOVC_IOC_QUEUE, &rings->layout));
	map(port, &rings->layout.region, &rings->mapped);
	rings->head = (void *)rings->mapped.base;
}

static inline void rings_close(struct rings *rings)
{
	release(rings->port, &rings->mapped);
}

static inline u32 held(const struct riovc_ring *ring)
{
	return ring->producer - ring->consumer;
}

static inline void *rings_entry(const struct rings *rings, u32 offset,
				u32 index, size_t size)
{
	return rings->mapped.base + offset +
	       index % rings->layout.entries * size;
}

static inline void *rings_push(struct rings *rings, size_t size)
{
	REQUIRE(held(&rings->head->submit) < rings->layout.entries);
	return rings_entry(rings, rings->layout.submit_offset,
			   rings->head->submit.producer++, size);
}

/* NULL if there is none. */
static inline const void *rings_pop(struct rings *rings, size_t size)
{
	if (!held(&rings->head->done))
		return NULL;
	return rings_entry(rings, rings->layout.done_offset,
			   rings->head->done.consumer++, size);
}

static inline int rings_submit(struct rings *rings)
{
	return rings->port->ops->submit(rings->port);
}

static inline void push_request(struct rings *rings,
				struct riovc_dma_request request)
{
	memcpy(rings_push(rings, sizeof(request)), &request, sizeof(request));
}

#define PUSH(rings, ...) \
	push_request(rings, (struct riovc_dma_request){ __VA_ARGS__ })

static inline struct riovc_dma_result pop_done(struct rings *rings)
{
	const struct riovc_dma_result *result = rings_pop(rings,
							  sizeof(*result));

	REQUIRE(result && !result->status && !result->fault);
	return *result;
}

static inline struct riovc_dma_result pop_failed(struct rings *rings)
{
	const struct riovc_dma_result *result;

	REQUIRE(held(&rings->head->failed));
	result = rings_entry(rings, rings->layout.failed_offset,
			     rings->head->failed.consumer++, sizeof(*result));
	REQUIRE(result->status < 0);
	return *result;
}

#endif
