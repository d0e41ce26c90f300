// SPDX-License-Identifier: MIT
/* Whether each multicast reaches every member once, and means the same to all. */
#include <inttypes.h>
#include <stdlib.h>

#include "lib/layout/audit.h"

struct spread {
	struct audit *audit;
	const struct layout_port **queue;
	u32 *reached; /* by node: one more than the last multicast to get there */
	u32 *unmasked; /* by switch: the multicasts that it has no mask for */
	u32 count;
};

static bool check_id(struct audit *audit, u32 number)
{
	const struct layout_multicast *multicasts = audit->layout->multicasts;
	const struct layout_multicast *multicast = &multicasts[number];
	const u32 first = audit->tables->multicast_of[multicast->id];
	const u32 owner = audit->layout->by_id[multicast->id];

	if (first == number + 1)
		return true;
	audit_say(audit, "the multicast %s has the id 0x%02x, and so has %s%s",
		  multicast->name, multicast->id, first ? "the multicast " : "",
		  first ? multicasts[first - 1].name :
			  audit_name(audit, owner));
	audit_report(audit, "multicast-id-clash", 0,
		     first ? multicast->from : owner, NO_PORT,
		     "give %s an id of its own", multicast->name);
	return false;
}

static void check_maps(struct audit *audit,
		       const struct layout_multicast *multicast)
{
	const struct layout_member *odd = NULL;
	u32 count = 0;

	for (u32 i = 0; i < multicast->member_count; i++) {
		const struct layout_member *member = &multicast->members[i];

		if ((member->address != multicast->address ||
		     member->size != multicast->size) &&
		    !count++)
			odd = member;
	}
	if (!odd)
		return;
	audit_say(audit,
		  "%s carries one address to all members, of 0x%" PRIx64
		  " bytes at 0x%" PRIx64,
		  multicast->name, multicast->size, multicast->address);
	audit_say(audit, ", but %s maps 0x%" PRIx64 " bytes at 0x%" PRIx64,
		  audit_name(audit, odd->node), odd->size, odd->address);
	if (count > 1)
		audit_say(audit, "; %u members differ in all", count);
	audit_report(audit, "multicast-map", 0, odd->node, NO_PORT,
		     "map the same range on every member of %s",
		     multicast->name);
}

static void check_sender(struct audit *audit,
			 const struct layout_multicast *multicast)
{
	if (multicast->id <= UINT8_MAX ||
	    audit->layout->nodes[multicast->from].part->kind != PART_TSI721)
		return;
	audit_say(audit, "%s has id %#x, and a Tsi721 sends 8-bit ids only",
		  multicast->name, multicast->id);
	audit_report(audit, "multicast-id-size", 0, multicast->from, NO_PORT,
		     "give %s an id below 0xff", multicast->name);
}

/* Whether every node that must copy the packet can. */
static bool check_forks(struct spread *spread, u32 number)
{
	struct audit *audit = spread->audit;
	const struct tree *tree = &audit->tables->trees[number];
	bool sound = true, told = false;

	for (u32 i = 0; i < tree->count; i++) {
		const struct branch *branch = &tree->branches[i];
		const struct layout_node *node =
			&audit->layout->nodes[branch->node];

		if (audit->blamed[branch->node])
			sound = false;
		if (branch->port_count < 2 || branch->mask != NO_MASK)
			continue;
		sound = false;
		if (layout_is_switch(node)) {
			spread->unmasked[branch->node]++;
		} else if (!told) {
			told = true;
			audit_say(
				audit,
				"%s has members beyond %u ports of %s, which sends a packet by only one",
				audit->layout->multicasts[number].name,
				branch->port_count, node->name);
			audit_report(
				audit, "multicast-fork", 0, branch->node,
				NO_PORT,
				"split the multicast in two, or let its ways part at a switch");
		}
	}
	return sound;
}

/* Returns false if the packet has been there before. */
static bool arrive(struct spread *spread, u32 number,
		   const struct layout_port *far)
{
	struct audit *audit = spread->audit;
	const struct layout_multicast *multicast =
		&audit->layout->multicasts[number];

	if (!far)
		return true;
	if (spread->reached[far->far_node] != number + 1) {
		spread->reached[far->far_node] = number + 1;
		spread->queue[spread->count++] = far;
		return true;
	}
	audit_say(audit, "%s (id 0x%02x) comes to %s a second time, by port %u",
		  multicast->name, multicast->id,
		  audit_name(audit, far->far_node), far->far_port);
	audit_report(audit, "forwarding-loop", 0, far->far_node, far->far_port,
		     "leave id 0x%02x out of the routes at that link's far end",
		     multicast->id);
	return false;
}

static bool pass_on(struct spread *spread, u32 number,
		    const struct layout_port *entry)
{
	const struct riovc_tables *tables = spread->audit->tables;
	const u32 node = entry->far_node;
	const struct branch *branch = tree_branch(&tables->trees[number], node);

	if (!branch || branch->mask == NO_MASK)
		return arrive(
			spread, number,
			audit_next(tables, node,
				   tables->layout->multicasts[number].id));
	for (u32 port = 0; port < tables->layout->nodes[node].part->ports;
	     port++)
		if (port != entry->far_port && branch_has(branch, port) &&
		    !arrive(spread, number, live_port(tables, node, port)))
			return false;
	return true;
}

static void check_delivery(struct spread *spread, u32 number)
{
	struct audit *audit = spread->audit;
	const struct layout_multicast *multicast =
		&audit->layout->multicasts[number];
	const u32 port = branch_port(
		tree_branch(&audit->tables->trees[number], multicast->from));
	u32 missed = 0, first = 0;

	spread->count = 0;
	spread->reached[multicast->from] = number + 1;
	if (!arrive(spread, number,
		    live_port(audit->tables, multicast->from, port)))
		return;
	for (u32 i = 0; i < spread->count; i++)
		if (!pass_on(spread, number, spread->queue[i]))
			return;
	for (u32 i = 0; i < multicast->member_count; i++) {
		const u32 node = multicast->members[i].node;

		if (spread->reached[node] != number + 1 &&
		    !audit->cut_off[node] &&
		    audit->tables->column_of[node] != LAYOUT_NONE && !missed++)
			first = node;
	}
	if (!missed)
		return;
	audit_say(audit, "%s (id 0x%02x) does not get from %s to %s",
		  multicast->name, multicast->id,
		  audit_name(audit, multicast->from), audit_name(audit, first));
	if (missed > 1)
		audit_say(audit, ", or to %u more", missed - 1);
	audit_report(
		audit, "multicast-missed", 0, first, NO_PORT,
		"let each DSP on the way forward id 0x%02x, or leave routes to be computed",
		multicast->id);
}

static void report_masks(struct audit *audit, u32 number, u32 lacking)
{
	const struct layout_node *node = &audit->layout->nodes[number];
	const u32 masks = part_masks(node->part);

	audit_say(
		audit,
		"%s must copy %u multicast%s, and the standard registers of a %s have %u masks",
		node->name, masks + lacking, masks + lacking == 1 ? "" : "s",
		node->part->name, masks);
	audit_report(
		audit, "multicast-masks", 0, number, NO_PORT,
		"merge multicasts, or let their ways part at another switch");
}

static void check_all(struct spread *spread)
{
	struct audit *audit = spread->audit;
	const struct riovc_layout *layout = audit->layout;

	for (u32 i = 0; i < layout->multicast_count; i++) {
		check_maps(audit, &layout->multicasts[i]);
		check_sender(audit, &layout->multicasts[i]);
		if (check_id(audit, i) && check_forks(spread, i) &&
		    !audit->cut_off[layout->multicasts[i].from])
			check_delivery(spread, i);
	}
	for (u32 node = 0; node < layout->node_count; node++)
		if (spread->unmasked[node])
			report_masks(audit, node, spread->unmasked[node]);
}

int audit_multicasts(struct audit *audit)
{
	const u32 count = audit->layout->node_count;
	struct spread spread = {
		.audit = audit,
		.queue = calloc(count, sizeof(void *)),
		.reached = calloc(count, sizeof(u32)),
		.unmasked = calloc(count, sizeof(u32)),
	};
	const bool ready = spread.queue && spread.reached && spread.unmasked;

	if (ready)
		check_all(&spread);
	free(spread.queue);
	free(spread.reached);
	free(spread.unmasked);
	return ready ? 0 : -ENOMEM;
}
