/* SPDX-License-Identifier: MIT */
/*
 * A host whose devices are plain arrays, and which notes every access. Offsets
 * here are literal, so that a mistake in the table of registers shows.
 */
#ifndef RIOVC_SELFTESTS_CORE_REGISTERS_H
#define RIOVC_SELFTESTS_CORE_REGISTERS_H

#include <riovc/watch.h>

#include "kernel/core/core.h"
#include "lib/mport/handle.h"
#include "selftests/support/check.h"

#define SPACE 0x10200
#define DEVICES 4 /* by id; 0 is the mport's own */
#define TSI721 0x80ab0038
#define MPC8548 0x00130002
#define CPS1848 0x03740038

#define OWN (&(struct riovc_site){ .port = RIOVC_PORT_ENTRY })
#define AT(id, number) \
	(&(struct riovc_site){ RIOVC_SITE_REMOTE, id, 0, number })
#define REG(id, offset) (world.devices[id].regs[(offset) / 4])
#define READS(id, offset) (world.devices[id].reads[(offset) / 4])
/* Of a port in register map I, with the blocks where plant() puts them. */
#define STATUS(id, port) REG(id, 0x158 + 0x20 * (port))
#define ERRORS(id, port, offset) REG(id, 0x1000 + 0x40 * (port) + (offset))

struct device {
	u32 regs[SPACE / 4];
	u16 reads[SPACE / 4];
	u32 accesses;
	u32 writes;
	u32 last_written;
	u32 answers; /* before it falls silent */
};

static struct {
	struct device devices[DEVICES];
	struct riovc_core *core;
	void (*before_read)(u16 id, u32 offset);
	struct riovc_link_event announced;
	u32 announcements;
	u32 writes_when_announced; /* to the event's device */
	u64 now;
	u64 watch_at;
	bool handler_held;
	int hold_error;
} world;

struct handle {
	struct riovc_mport mport;
	struct port port;
	struct riovc_endpoint *endpoint;
};

static int world_read(void *unused, u16 id, u8 hops, u32 offset, u32 *value)
{
	struct device *device = &world.devices[id];

	REQUIRE(id < DEVICES);
	if (device->accesses++ >= device->answers)
		return -EFAULT;
	if (world.before_read)
		world.before_read(id, offset);
	*value = offset < SPACE ? REG(id, offset) : 0;
	if (offset < SPACE)
		READS(id, offset)++;
	return 0;
}

/* As on Freescale, one that is lost succeeds. */
static int world_write(void *unused, u16 id, u8 hops, u32 offset, u32 value)
{
	struct device *device = &world.devices[id];

	REQUIRE(id < DEVICES && offset < SPACE);
	if (device->accesses++ >= device->answers)
		return 0;
	device->writes++;
	device->last_written = offset;
	if (offset > 0x140 && offset < 0x1000 && offset % 0x20 == 0x18)
		value = (REG(id, offset) & ~(value & 0x07120214) &
			 ~0x40000020) |
			(value & 0x40000020);
	REG(id, offset) = value;
	return 0;
}

static int world_local_read(void *unused, u32 offset, u32 *value)
{
	return world_read(NULL, 0, 0, offset, value);
}

static int world_local_write(void *unused, u32 offset, u32 value)
{
	return world_write(NULL, 0, 0, offset, value);
}

static void world_sleep(void *unused, u32 ms)
{
}

static bool world_mailbox_claimed(void *unused, u32 mailbox)
{
	return false;
}

static int world_hold(void *unused, bool held)
{
	REQUIRE(held != world.handler_held);
	world.handler_held = held && !world.hold_error;
	return world.hold_error;
}

static void world_announce(void *unused, const struct riovc_link_event *event)
{
	world.announced = *event;
	world.announcements++;
	world.writes_when_announced =
		world.devices[event->snapshot.site.destid].writes;
}

static void world_request_watch(void *unused, u64 deadline)
{
	world.watch_at = deadline;
}

static u64 world_clock(void *unused)
{
	return world.now;
}

static void world_ignore(void *file)
{
}

static inline void run(u64 ms)
{
	const u64 end = world.now + ms * NSEC_PER_MSEC;

	while (world.watch_at <= end) {
		world.now = max_t(u64, world.now, world.watch_at);
		world.watch_at = U64_MAX;
		riovc_core_watch(world.core);
	}
	world.now = end;
}

/* With more than one port it is a switch, entered by port 1. */
static inline void plant(u16 id, u32 identity, u32 ports)
{
	memset(&world.devices[id], 0, sizeof(world.devices[id]));
	world.devices[id].answers = U32_MAX;
	REG(id, 0x00) = identity;
	REG(id, 0x0c) = 0x100;
	REG(id, 0x10) = ports > 1 ? 0x10000008 : 0x20000008;
	REG(id, 0x14) = ports > 1 ? ports << 8 | 1 : 0;
	REG(id, 0x60) = id << 16;
	REG(id, 0x6c) = 0x100 + id;
	REG(id, 0x100) = ports > 1 ? 0x10000009 : 0x10000002;
	REG(id, 0x1000) = 0x0007;
	while (ports--)
		STATUS(id, ports) = 0x2;
}

/* Id 1 is a switch, and id 2 a Freescale endpoint. */
static inline void world_create(u32 own_identity)
{
	static const struct riovc_core_ops ops = {
		.local_read = world_local_read,
		.local_write = world_local_write,
		.remote_read = world_read,
		.remote_write = world_write,
		.sleep = world_sleep,
		.mailbox_claimed = world_mailbox_claimed,
		.hold_handler = world_hold,
		.announce = world_announce,
		.request_watch = world_request_watch,
		.uptime = world_clock,
		.now = world_clock,
		.notify = world_ignore,
		.retire = world_ignore,
	};
	const struct riovc_core_config config = { .name = "scripted",
						  .id_bits = 8,
						  .serial_block = 0x100 };

	world.now = 1000 * NSEC_PER_SEC;
	plant(0, own_identity, 1);
	plant(1, CPS1848, 18);
	plant(2, MPC8548, 1);
	world.core = riovc_core_create(&config, &ops, NULL);
	run(0);
}

static inline bool world_ends_cleanly(void)
{
	riovc_core_stop(world.core, false);
	riovc_core_destroy(world.core);
	return !leaked() && !world.handler_held;
}

static int handle_call(struct port *port, u32 command, void *argument)
{
	union riovc_call call;
	int error;

	memcpy(&call, argument, _IOC_SIZE(command));
	error = riovc_endpoint_call(
		container_of(port, struct handle, port)->endpoint, command,
		&call);
	if (!error && _IOC_DIR(command) & _IOC_READ)
		memcpy(argument, &call, _IOC_SIZE(command));
	return error;
}

static void handle_close(struct port *port)
{
	riovc_endpoint_close(container_of(port, struct handle, port)->endpoint);
}

static inline struct riovc_mport *open_as(u32 uid)
{
	static const struct port_ops ops = { .call = handle_call,
					     .close = handle_close };
	const struct riovc_caller caller = { .uid = uid, .privileged = !uid };
	struct handle *handle = calloc(1, sizeof(*handle));

	handle->port.ops = &ops;
	handle->mport.port = &handle->port;
	REQUIRE(!riovc_endpoint_open(world.core, handle, &caller,
				     &handle->endpoint));
	return &handle->mport;
}

/* A packet with a bad CRC, all of whose words are @word. */
static inline void capture(u16 id, u32 port, u32 word)
{
	ERRORS(id, port, 0x40) |= 0x00040000;
	if (ERRORS(id, port, 0x48) & 1)
		return;
	ERRORS(id, port, 0x48) = 0x0d000001;
	for (u32 offset = 0x4c; offset <= 0x58; offset += 4)
		ERRORS(id, port, offset) = word;
}

#endif
