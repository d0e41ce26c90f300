/* SPDX-License-Identifier: MIT */
/* A fabric of numbered nodes in virtual time, and their counters. */
#ifndef RIOVC_VIRTUAL_NODES_H
#define RIOVC_VIRTUAL_NODES_H

#include <stdio.h>

#include "kernel/core/core.h"
#include "sim/virtual/virtual.h"

#define MS(n) (NSEC_PER_MSEC * (n))
#define MIB (1U << 20)
#define PERCENT MODEL_PERCENT
/* Of a few frames, and of every size below. */
#define MIXED (3 * RIOVC_PAYLOAD_MAX + 8)

#define NODES_MAX 64
#define NODES_PER_SWITCH 8

/* A node's id is its number. */
static inline const char *node(u32 id)
{
	static char names[NODES_MAX][4];

	snprintf(names[id], sizeof(names[id]), "n%u", id % NODES_MAX);
	return names[id];
}

/*
 * A harsh fabric of @count nodes, on a tree of switches. Node n is an mpc8548
 * if bit n of @freescale is set, and else a tsi721.
 */
static inline struct virtual_rig *fabric(u32 count, u64 freescale, u32 seed)
{
	const struct model_config config = { seed, true, true };
	const u32 switches = DIV_ROUND_UP(count, NODES_PER_SWITCH);
	static char plan[16384];
	FILE *text = fmemopen(plan, sizeof(plan), "w");

	fputs("version: 1\nnodes:\n- {name: root, part: cps1848}\n", text);
	for (u32 i = 0; i < switches; i++)
		fprintf(text, "- {name: sw%u, part: cps1848}\n", i);
	for (u32 i = 0; i < count; i++)
		fprintf(text, "- {name: n%u, id: %u, part: %s}\n", i, i,
			freescale >> i & 1 ? "mpc8548" : "tsi721");
	fputs("links:\n", text);
	for (u32 i = 0; i < switches; i++)
		fprintf(text, "- {ends: [root/%u, sw%u/%u]}\n", i, i,
			NODES_PER_SWITCH);
	for (u32 i = 0; i < count; i++)
		fprintf(text, "- {ends: [n%u/0, sw%u/%u], gbaud: 3.125}\n", i,
			i / NODES_PER_SWITCH, i % NODES_PER_SWITCH);
	fclose(text);
	return virtual_create(plan, &config);
}

static inline struct model_node_counters node_counters(struct virtual_rig *rig,
						       u32 id)
{
	struct model_request request = { .command = MODEL_SHOW_NODE };

	virtual_control(rig, node(id), &request);
	return request.node.counters;
}

static inline struct model_port_counters port_counters(struct virtual_rig *rig,
						       u32 id)
{
	struct model_request request = { .command = MODEL_SHOW_PORT };

	virtual_control(rig, node(id), &request);
	return request.port.counters;
}

static inline struct riovc_mport_counters core_counters(struct virtual_rig *rig,
							u32 id)
{
	struct riovc_mport_report report = {};

	riovc_core_report(virtual_core(rig, node(id)), &report);
	return report.counters;
}

#endif
