/* SPDX-License-Identifier: MIT */
/* The nodes of devices.yaml, where an mport's number is also its id. */
#ifndef RIOVC_SELFTESTS_RAW_RIG_H
#define RIOVC_SELFTESTS_RAW_RIG_H

#include <poll.h>

#include <riovc/raw.h>

#include "selftests/fabric/pair.h"

#define HOST 0
#define PE1 1
#define NO_DMA 2 /* a Freescale unit */
#define NO_OUTBOUND 3
#define DSP 0x10
#define FPGA 0x20
#define NOBODY 0x77

#define DSP_RAM 0x10800000
#define DSP_RAM_SIZE (608 << 10)
#define FPGA_RAM 0x100000
#define WINDOW 0x240000000ULL /* above 32 bits */
#define WINDOW_SIZE (1 << 20)

#define EXPECT_REFUSED(error, text, call)      \
	do {                                   \
		EXPECT_EQ(error, call);        \
		EXPECT_TRUE(error_says(text)); \
	} while (0)

static inline struct riovc_raw *raw_on(int node)
{
	const char name[] = { '0' + node, '\0' };
	struct riovc_raw *raw;

	REQUIRE(!riovc_raw_open(name, &raw));
	return raw;
}

static inline struct riovc_db *db_on(int node, u32 depth, u32 first, u32 last)
{
	const char name[] = { '0' + node, '\0' };
	struct riovc_db *db;

	REQUIRE(!riovc_db_open(name, depth, &db));
	REQUIRE(!riovc_db_subscribe(db, first, last, 0));
	return db;
}

static inline struct riovc_mem *buffer_of(struct riovc_raw *raw, size_t size)
{
	struct riovc_mem *mem;

	REQUIRE(!riovc_mem_alloc(raw, size, &mem));
	return mem;
}

/* An earlier case's window may take a moment to go. */
static inline struct riovc_mem *window_of(struct riovc_raw *raw)
{
	struct riovc_mem *mem;

	REQUIRE(EVENTUALLY(!riovc_mem_inbound(raw, WINDOW, WINDOW_SIZE, &mem)));
	return mem;
}

static inline bool mem_holds(struct riovc_mem *mem, size_t offset,
			     size_t length, u32 number)
{
	REQUIRE(!riovc_mem_refresh(mem, offset, length));
	return pattern_holds((u8 *)riovc_mem_data(mem) + offset, length,
			     number);
}

static inline bool readable(int fd, int timeout_ms)
{
	return poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, timeout_ms) == 1;
}

static inline struct model_node_counters counters_of(int node)
{
	struct model_request request = { .command = MODEL_SHOW_NODE };
	struct memory_message message = { .type = MEMORY_CONTROL };
	int fd;

	request.index = node;
	if (getenv("RIOVC_KERNEL")) {
		fd = open("/dev/riovc_sim", O_RDWR);
		REQUIRE(!ioctl(fd, MODEL_IOC_CONTROL, &request));
		close(fd);
	} else {
		memcpy(message.data, &request, sizeof(request));
		REQUIRE(!memory_ask(&message));
		memcpy(&request, message.data, sizeof(request));
	}
	return request.node.counters;
}

#endif
