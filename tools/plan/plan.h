/* SPDX-License-Identifier: MIT */
/*
 * Plans: one YAML file that describes a fabric. A plan that loads has been
 * checked, and is read-only. Names are matched in any letter case.
 */
#ifndef RIOVC_PLAN_H
#define RIOVC_PLAN_H

#include <common/base.h>
#include <riovc/gather.h>
#include <riovc/layout.h>
#include <uapi/riovc.h>

#define PLAN_VERSION 1

#define PLAN_BYTES_MAX (16U << 20)
#define PLAN_DEPTH_MAX 16
/* Scalars, lists and mappings; an alias counts as all that it stands for. */
#define PLAN_VALUES_MAX 2000000U
#define PLAN_NODES_MAX 65535U
#define PLAN_SOURCES_MAX 1024U

struct part; /* see common/parts.h */
struct plan_link;

/* For riovc_err_option(), and already checked. */
struct plan_setting {
	const char *key;
	const char *value;
};

/* A route that is given by hand. */
struct plan_range {
	u32 first;
	u32 last;
	u32 port;
};

struct plan_node {
	const char *name;
	const char *board; /* or NULL */
	const struct part *part;
	const struct plan_link **links; /* by port; NULL where nothing is */
	const struct plan_setting *health; /* as the plan's, which it replaces */
	const struct plan_range *ranges;
	u32 range_count;
	u32 ports;
	u32 index; /* in plan->nodes, and in the model */
	u32 id; /* RIOVC_ID_NONE for a switch */
	int mport; /* the N of /dev/riovcN; -1 if it does not run Linux */
	u32 line;
	bool no_outbound_windows; /* a tsi721 that was given no BAR for them */
	bool accept_all;
};

struct plan_port {
	const struct plan_node *node;
	u32 number;
};

struct plan_link {
	struct plan_port ends[2];
	u32 lanes;
	u32 mbaud; /* of each lane */
	u32 line;
};

struct plan_channel {
	const char *name;
	const struct plan_node *ends[2];
	u32 window; /* 0: the library's default */
	u32 line;
};

struct plan_members {
	const struct plan_node **nodes;
	u32 count;
};

struct plan_map {
	u64 address;
	u64 size;
};

struct plan_multicast {
	const char *name;
	const struct plan_node *from;
	struct plan_members members;
	struct plan_map *maps; /* what each member maps */
	u64 address;
	u64 size;
	u32 id;
	u32 line;
};

struct plan_group {
	const char *name;
	const struct plan_multicast *multicast; /* or NULL */
	struct plan_members members;
	u32 line;
};

struct plan_ring {
	const struct plan_node *from;
	const struct plan_node *to;
	struct riovc_gather_ring ring; /* with no mport or peer */
	u32 line;
};

/* An entry of `gather`. */
struct plan_source {
	const char *name;
	struct plan_ring *rings; /* the entry's own, and those of its bond */
	u32 ring_count;
	u32 card;
	u32 host_card;
	u32 period_us; /* 0: the library's default */
	u32 line;
};

/* Everything is in the file's order. */
struct plan {
	const char *source; /* the FILE of messages */
	const char *text; /* the file's bytes, since a pipe gives them once */
	size_t text_size;
	const struct plan_node *host; /* or NULL */
	const struct plan_setting *health; /* ends with no key; or NULL */
	struct plan_node *nodes;
	struct plan_link *links;
	struct plan_channel *channels;
	struct plan_group *groups;
	struct plan_multicast *multicasts;
	struct plan_source *sources;
	u32 node_count;
	u32 link_count;
	u32 channel_count;
	u32 group_count;
	u32 multicast_count;
	u32 source_count;
	u32 mport_count;
	u32 id_bits;
	struct plan_store *store; /* private */
};

/* One line, safe to print: "FILE:LINE: cause" if a line is at fault. */
struct plan_error {
	char text[1024];
};

/* All that take a plan_error return 0 or a negative errno. */
int plan_load(const char *path, struct plan **plan, struct plan_error *error);
int plan_parse(const char *source, const void *text, size_t size,
	       struct plan **plan, struct plan_error *error);
/* As plan_load(), but ids may clash, for riovc_tables_audit() to report. */
int plan_load_draft(const char *path, struct plan **plan,
		    struct plan_error *error);
/* Takes NULL. */
void plan_free(struct plan *plan);

/* NULL if there is none. */
const struct plan_node *plan_node_by_name(const struct plan *plan,
					  const char *name);
const struct plan_node *plan_node_by_id(const struct plan *plan, u32 id);
const struct plan_node *plan_node_by_mport(const struct plan *plan, u32 mport);
const struct plan_channel *plan_channel_by_name(const struct plan *plan,
						const char *name);
const struct plan_multicast *plan_multicast_by_name(const struct plan *plan,
						    const char *name);
const struct plan_group *plan_group_by_name(const struct plan *plan,
					    const char *name);
const struct plan_source *plan_source_by_name(const struct plan *plan,
					      const char *name);
/* Whether they are one node, or mports of one `board`. */
bool plan_same_computer(const struct plan_node *a, const struct plan_node *b);
/* The end that is not @node, or NULL if @node is neither. */
const struct plan_node *plan_channel_peer(const struct plan_channel *channel,
					  const struct plan_node *node);

/* Whether programs can open @group. A plan loads even if they cannot. */
int plan_check_group(const struct plan *plan, const struct plan_group *group,
		     struct plan_error *error);

/* What the link on a port leads to, or NULL. */
const struct plan_port *plan_far_end(const struct plan_node *node, u32 port);

/* A node's name, or an endpoint's id in decimal or with 0x. */
int plan_parse_node(const struct plan *plan, const char *text,
		    const struct plan_node **node, struct plan_error *error);
/* NODE/PORT, where NODE is as above. */
int plan_parse_port(const struct plan *plan, const char *text,
		    struct plan_port *port, struct plan_error *error);

/* Nodes, links and multicasts keep their numbers. It may outlast the plan. */
int plan_layout(const struct plan *plan, struct riovc_layout **layout,
		struct plan_error *error);

/*
 * Make the image of sim/model/image.h, to be freed with free(). With @cold the
 * fabric starts as at power-on; else with its ids and routes set.
 */
int plan_compile(const struct plan *plan, bool cold, void **image, size_t *size,
		 struct plan_error *error);

#endif
