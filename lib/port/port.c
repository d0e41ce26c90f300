// SPDX-License-Identifier: MIT
/* Choosing a port, and what its kinds share. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include <common/clock.h>

#include "lib/error.h"
#include "lib/port/port.h"

int port_open(const char *mport, struct port **port)
{
	char path[PATH_MAX];

	if (!mport)
		mport = secure_getenv("RIOVC_MPORT");
	if (mport && !*mport)
		mport = NULL;

	if (port_memory_socket(path, sizeof(path)))
		return port_memory_open(path, mport, port);
	return port_kernel_open(mport, port);
}

int port_call(struct port *port, u32 command, void *argument)
{
	const int error = port->ops->call(port, command, argument);
	struct riovc_reason reason;

	if (!error)
		return 0;
	if (!port->ops->call(port, RIOVC_IOC_REASON, &reason) && reason.text[0])
		return fail(error, "%.*s", (int)sizeof(reason.text),
			    reason.text);
	if (error == -ENODEV)
		return fail(error, "the mport is gone");
	return fail(error, "the driver refused: %s", strerror(-error));
}

int port_open_by_number(struct port *port, struct port **sibling)
{
	struct riovc_info info = {};
	const int error = port_call(port, RIOVC_IOC_INFO, &info);
	char number[16];

	if (error)
		return error;
	snprintf(number, sizeof(number), "%u", info.mport);
	return port_open(number, sibling);
}

u64 port_monotonic_now(struct port *port)
{
	return clock_ns();
}
