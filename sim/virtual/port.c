// SPDX-License-Identifier: MIT
/* The port of virtual time: the library calls the driver core directly. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/error.h"
#include "sim/virtual/internal.h"

static struct virtual_port *enter_kernel(struct port *base)
{
	struct virtual_port *port = virtual_port_of(base);

	port->process.system_calls++;
	return port;
}

/* Only what was asked for: a 32-bit process has room for few 1 GiB pools. */
static bool reserve(struct virtual_port *port, size_t size)
{
	void *memory = mmap(NULL, size, PROT_NONE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory == MAP_FAILED)
		return false;
	port->memory = memory;
	port->memory_size = size;
	return true;
}

/* The rings come first. What is not shared faults, as it would in a process. */
void *virtual_share(void *file, u32 offset, u32 size)
{
	struct virtual_port *port = virtual_owner(file);
	u8 *memory;

	if (!port->memory && !reserve(port, (size_t)size + port->pool_limit))
		return NULL;
	memory = port->memory + offset;
	return mprotect(memory, size, PROT_READ | PROT_WRITE) ? NULL : memory;
}

/* The process keeps its mapping until the port closes. */
void virtual_unshare(void *file, void *memory, u32 size)
{
}

void virtual_notify(void *file)
{
	struct virtual_port *port = virtual_owner(file);

	virtual_wake_at(&port->process,
			port->rig->now + port->process.wake_delay);
}

static int virtual_call(struct port *base, u32 command, void *argument)
{
	struct virtual_port *port = enter_kernel(base);
	union riovc_call call = {};
	int error;

	if (port->file.closed)
		return -ENODEV;
	if (riovc_call_command(_IOC_NR(command)) != command)
		return -ENOTTY;

	if (_IOC_DIR(command) & _IOC_WRITE)
		memcpy(&call, argument, _IOC_SIZE(command));
	if (command == RIOVC_IOC_SETUP)
		port->pool_limit = call.setup.pool_limit;
	error = riovc_endpoint_call(port->file.endpoint, command, &call);
	if (!error && _IOC_DIR(command) & _IOC_READ)
		memcpy(argument, &call, _IOC_SIZE(command));
	return error;
}

static int virtual_map(struct port *base, size_t size, void **mapping)
{
	*mapping = virtual_port_of(base)->memory;
	return 0;
}

static int virtual_kick(struct port *base)
{
	struct virtual_port *port = enter_kernel(base);

	return port->file.closed ? -ENODEV :
				   riovc_endpoint_kick(port->file.endpoint);
}

static int virtual_submit(struct port *base)
{
	struct virtual_port *port = enter_kernel(base);

	return port->file.closed ? -ENODEV :
				   riovc_endpoint_submit(port->file.endpoint);
}

static int readiness(const struct virtual_port *port)
{
	return port->file.closed ? -ENODEV :
				   riovc_endpoint_ready(port->file.endpoint);
}

static int virtual_wait(struct port *base, u64 timeout)
{
	struct virtual_port *port = enter_kernel(base);
	struct virtual_rig *rig = port->rig;
	const u64 deadline = rig->now + min_t(u64, timeout, VIRTUAL_WAIT_MAX);
	int ready;

	port->waiting = true;
	while (!(ready = readiness(port)) && !port->woken &&
	       rig->now < deadline)
		virtual_step(rig, deadline);
	if (!ready && !port->woken && timeout > VIRTUAL_WAIT_MAX)
		virtual_fail(rig, "a wait will never end");
	port->waiting = false;
	port->woken = false;
	return ready < 0 ? ready : 0;
}

static void virtual_wake(struct port *base)
{
	virtual_port_of(base)->woken = true;
}

/* There is no descriptor. */
static int virtual_arm(struct port *base)
{
	return 0;
}

/* The library cannot have set a timer without asking the time. */
static u64 virtual_clock(struct port *base)
{
	struct virtual_port *port = virtual_port_of(base);

	port->deadline_stale = true;
	return port->rig->now;
}

/* Once both the process and the driver have done with it. */
static void free_if_unused(struct virtual_port *port)
{
	if (!port->closed || port->file.endpoint)
		return;
	if (port->memory)
		munmap(port->memory, port->memory_size);
	free(port->regions);
	free(port);
}

void virtual_retire(void *file)
{
	free_if_unused(virtual_owner(file));
}

static void virtual_close(struct port *base)
{
	struct virtual_port *port = virtual_port_of(base);

	if (!port->file.closed)
		board_close(&port->file);
	list_del(&port->entry);
	port->closed = true;
	free_if_unused(port);
}

static struct port *open_port(struct virtual_rig *rig, struct board *board,
			      const struct riovc_caller *caller);

static int virtual_open_sibling(struct port *base, struct port **sibling)
{
	struct virtual_port *port = enter_kernel(base);

	*sibling = open_port(port->rig, port->file.board, &port->caller);
	return *sibling ? 0 : fail(-ENODEV, "the mport is gone");
}

static const struct port_ops virtual_port_ops = {
	.call = virtual_call,
	.map = virtual_map,
	.map_region = virtual_map_region,
	.unmap_region = virtual_unmap_region,
	.begin_stores = virtual_begin_stores,
	.flush = virtual_flush,
	.refresh = virtual_refresh,
	.kick = virtual_kick,
	.submit = virtual_submit,
	.wait = virtual_wait,
	.wake = virtual_wake,
	.arm = virtual_arm,
	.now = virtual_clock,
	.open_sibling = virtual_open_sibling,
	.close = virtual_close,
};

static struct port *open_port(struct virtual_rig *rig, struct board *board,
			      const struct riovc_caller *caller)
{
	struct virtual_port *port = calloc(1, sizeof(*port));

	if (!port || board_open(board, &port->file, caller)) {
		free(port);
		return NULL;
	}
	port->caller = *caller;
	port->port = (struct port){ .ops = &virtual_port_ops, .fd = -1 };
	port->file.pid = getpid();
	port->rig = rig;
	port->turn_at = PORT_NEVER;
	list_add_tail(&port->entry, &rig->ports);
	return &port->port;
}

struct port *virtual_port_as(struct virtual_rig *rig, const char *node, u32 uid)
{
	const struct riovc_caller caller = { .uid = uid, .privileged = !uid };
	struct port *port = open_port(rig, virtual_board(rig, node), &caller);

	if (!port)
		virtual_fail(rig, "cannot open a port on %s", node);
	return port;
}

struct port *virtual_port(struct virtual_rig *rig, const char *node)
{
	return virtual_port_as(rig, node, 0);
}
