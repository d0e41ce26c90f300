/* SPDX-License-Identifier: MIT */
#ifndef RIOVC_LIB_AUDIT_H
#define RIOVC_LIB_AUDIT_H

#include "lib/layout/tables.h"

#define AUDIT_TEXT_SIZE 1024

struct audit {
	const struct riovc_tables *tables;
	const struct riovc_layout *layout;
	riovc_report_fn *report;
	void *user;
	/* By node: a finding names it, which covers what else goes wrong there. */
	bool *blamed;
	bool *cut_off; /* by node: no link leads there from the host */
	char evidence[AUDIT_TEXT_SIZE];
	int faults;
};

/* Add to the evidence of the finding to come. */
__printf(2, 3) void audit_say(struct audit *audit, const char *format, ...);
/* Report it. @port may be NO_PORT, and @format gives what to do next. */
__printf(6, 7) void audit_report(struct audit *audit, const char *id, u32 flags,
				 u32 node, u32 port, const char *format, ...);

static inline const char *audit_name(const struct audit *audit, u32 node)
{
	return audit->layout->nodes[node].name;
}

/* Where @node sends @id, or NULL. */
static inline const struct layout_port *audit_next(
	const struct riovc_tables *tables, u32 node, u32 id)
{
	const int port = riovc_tables_route(tables, node, id);

	return port < 0 ? NULL : live_port(tables, node, port);
}

/* Each gives 0 or -ENOMEM. */
int audit_paths(struct audit *audit);
int audit_responses(struct audit *audit);
int audit_multicasts(struct audit *audit);

#endif
