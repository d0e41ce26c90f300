// SPDX-License-Identifier: MIT
/* Processes: library contexts, for which the rig stands in as the thread. */
#include "lib/api/attach.h"
#include "sim/virtual/internal.h"

static struct virtual_port *port_of(struct virtual_process *process)
{
	return container_of(process, struct virtual_port, process);
}

struct virtual_process *virtual_spawn_as(struct virtual_rig *rig,
					 const char *node,
					 struct riovc_options *options, u32 uid)
{
	struct port *base = virtual_port_as(rig, node, uid);
	struct virtual_port *port = virtual_port_of(base);
	struct riovc_options *defaults = NULL;
	struct riovc_context *context;

	if ((!options && riovc_options_new(&defaults)) ||
	    riovc_options_set(options ?: defaults, RIOVC_OPT_THREAD, 0) ||
	    context_new_on(&context, base, options ?: defaults))
		virtual_fail(rig, "no context on %s: %s", node,
			     riovc_last_error());
	if (defaults)
		riovc_options_free(defaults);

	port->process.context = context;
	port->deadline_stale = true;
	return &port->process;
}

struct virtual_process *virtual_spawn(struct virtual_rig *rig, const char *node,
				      struct riovc_options *options)
{
	return virtual_spawn_as(rig, node, options, 0);
}

void virtual_kill(struct virtual_process *process)
{
	struct virtual_port *port = port_of(process);

	board_close(&port->file);
	riovc_context_free(process->context);
}

void virtual_wake_at(struct virtual_process *process, u64 when)
{
	struct virtual_port *port = port_of(process);

	port->turn_at = min_t(u64, port->turn_at, when);
}

u64 virtual_turn_due(struct virtual_port *port)
{
	/* One that waits in the library does its own work when it wakes. */
	if (!port->process.context || port->process.stopped || port->waiting ||
	    port->file.closed)
		return PORT_NEVER;

	if (port->deadline_stale) {
		port->deadline = context_deadline(port->process.context);
		port->deadline_stale = false;
		/* A sleeper looks before it sleeps, and so misses no frame. */
		if (riovc_endpoint_ready(port->file.endpoint) > 0)
			virtual_notify(&port->file);
	}
	return min_t(u64, port->turn_at, port->deadline);
}

void virtual_turn(struct virtual_port *port)
{
	struct virtual_process *process = &port->process;
	struct riovc_event event;

	port->rig->in_turn = true;
	port->turn_at = PORT_NEVER;
	process->turns++;
	riovc_poll(process->context, &event, 0, RIOVC_NOWAIT);
	if (process->application)
		process->application(process);
	context_prepare_sleep(process->context);
	port->deadline_stale = true;
	port->rig->in_turn = false;
}
