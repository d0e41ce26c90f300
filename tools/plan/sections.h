/* SPDX-License-Identifier: MIT */
/* The lists that a plan is made of. Each may refer to those above it here. */
#ifndef RIOVC_PLAN_SECTIONS_H
#define RIOVC_PLAN_SECTIONS_H

#include "tools/plan/fields.h"

struct loader {
	struct blame blame;
	struct plan *plan;
	struct arena *scratch; /* freed once the plan is read */
	/* By node: the last list of members that it was seen in. */
	const struct plan_members **listed;
	/* By id: the line that gives it away. */
	u32 *id_lines;
	u32 range_count; /* of all nodes */
	bool draft; /* ids may clash */
};

/* Each adds one entry to the plan, which has room for it. */
int read_node(struct loader *loader, const struct value *entry);
int read_link(struct loader *loader, const struct value *entry);
int read_channel(struct loader *loader, const struct value *entry);
int read_multicast(struct loader *loader, const struct value *entry);
int read_group(struct loader *loader, const struct value *entry);
int read_source(struct loader *loader, const struct value *entry);

/* Whether the sources' rings, credits, doorbells and cards clash. */
int check_sources(struct loader *loader);

/* A node that is no switch. @what names the value in a complaint. */
int read_endpoint(const struct loader *loader, const char *what,
		  const struct value *value, const struct plan_node **node);

/* A node's `routes`, once it has its part. */
int read_routes(struct loader *loader, const struct field *field,
		struct plan_node *node);

/* A preset's name, or a mapping of error settings. */
int read_health(struct loader *loader, const struct field *field,
		const struct plan_setting **settings);

/* A copy that lasts as long as the plan. */
int read_name(struct loader *loader, const struct field *field,
	      const char **name);
/* Take an id that no node or multicast has yet. */
int read_id(struct loader *loader, const struct field *field, u32 *id);
/* The two single values of `ends`. */
int read_ends(const struct loader *loader, const struct field *field,
	      const struct value *ends[2]);

/* @earlier_line is that of the entry which already has the name. */
int refuse_name(const struct loader *loader, const struct field *field,
		u32 earlier_line);

/* As plan_parse_node() and plan_parse_port(), blaming @line. */
int find_node(const struct plan *plan, const struct blame *blame, u32 line,
	      const char *text, const struct plan_node **node);
int find_port(const struct plan *plan, const struct blame *blame, u32 line,
	      const char *text, struct plan_port *port);

#endif
