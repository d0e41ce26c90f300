/* SPDX-License-Identifier: MIT */
#ifndef RIOVC_LIB_ATTACH_H
#define RIOVC_LIB_ATTACH_H

#include <riovc/riovc.h>

struct port;

/*
 * riovc_context_new() on a port of any kind, such as one in virtual time. The
 * context owns the port, also on failure, and takes its time from it.
 */
int context_new_on(struct riovc_context **context, struct port *port,
		   const struct riovc_options *options);

/* The same for riovc_context_add_port(). */
int context_add_port_on(struct riovc_context *context, struct port *port);

/* When riovc_poll() next has work even if no frame comes, or PORT_NEVER. */
uint64_t context_deadline(struct riovc_context *context);

/* Ask to be woken for what would otherwise be found only by polling. */
void context_prepare_sleep(struct riovc_context *context);

#endif
