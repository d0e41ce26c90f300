// SPDX-License-Identifier: MIT
/* The ids that each DSP takes and forwards, and the registers that say so. */
#include <stdio.h>
#include <stdlib.h>

#include "lib/error.h"
#include "lib/layout/ranges.h"

#define ID_8_ALL_ONES 0xff

struct fitter {
	struct riovc_tables *tables;
	struct spans spans;
	u32 *ids; /* in rising order: all that are in use, and @scratch */
	u32 id_count;
	u32 scratch;
};

static void list_ids(struct fitter *fitter)
{
	const u32 all_ones = layout_all_ones(fitter->tables->layout);

	/* A scan borrows the highest id that is free. */
	fitter->scratch = all_ones - 1;
	while (fitter->scratch && id_is_in_use(fitter->tables, fitter->scratch))
		fitter->scratch--;
	for (u32 id = 0; id < all_ones; id++)
		if (id == fitter->scratch || id_is_in_use(fitter->tables, id))
			fitter->ids[fitter->id_count++] = id;
}

/* An id that is nobody's must not go back to a DSP that sends it here. */
static u32 stray_outcomes(const struct riovc_tables *tables, u32 node, u32 id)
{
	u32 outcomes = OUTCOMES_ANY;

	for (u32 port = 0; port < OUTCOME_NONE; port++) {
		const struct layout_port *far = live_port(tables, node, port);
		const struct dsp_entries *other;

		if (!far)
			continue;
		other = &tables->dsps[far->far_node];
		if (ranges_port(other->ranges, other->range_count, id) ==
		    far->far_port)
			outcomes &= ~BIT(port);
	}
	return outcomes;
}

/* The one outcome that @id must have, as a bit; or 0 if it never comes here. */
static u32 needed_outcome(const struct fitter *fitter, u32 node, u32 id)
{
	const struct riovc_tables *tables = fitter->tables;
	const u32 owner = tables->layout->by_id[id];
	const struct branch *branch;
	u32 port;

	if (owner == node)
		return OUTCOMES_ANY;
	if (owner != LAYOUT_NONE) {
		port = column_ports(
			tables,
			tables->column_of[owner])[tables->router_of[node]];
		return port == NO_PORT ? 0 : BIT(port);
	}
	if (!tables->multicast_of[id])
		return BIT(OUTCOME_NONE);
	branch = tree_branch(&tables->trees[tables->multicast_of[id] - 1],
			     node);
	if (!branch)
		return 0;
	return BIT(branch->port_count ? branch_port(branch) : OUTCOME_NONE);
}

static u32 cover(struct fitter *fitter, u32 node, bool mind_strays,
		 struct layout_range *ranges)
{
	struct spans *spans = &fitter->spans;
	u32 next = 0;

	spans->count = 0;
	spans->overflowed = false;
	for (u32 i = 0; i < fitter->id_count && !spans->overflowed; i++) {
		const u32 id = fitter->ids[i];
		const u32 outcomes = needed_outcome(fitter, node, id);

		if (mind_strays && next < id)
			spans_add(spans, next, id - 1,
				  stray_outcomes(fitter->tables, node, next));
		if (outcomes)
			spans_add(spans, id, id, outcomes);
		else if (mind_strays)
			spans_add(spans, id, id,
				  stray_outcomes(fitter->tables, node, id));
		next = id + 1;
	}
	return spans_cover(spans, ranges);
}

static void keep_ranges(struct dsp_entries *entries,
			const struct dsp_family *family,
			const struct layout_range *ranges, u32 count)
{
	entries->ranges_needed = count;
	entries->range_count = min_t(u32, count, family->range_count);
	memcpy(entries->ranges, ranges, entries->range_count * sizeof(*ranges));
}

static u32 count_behind(const struct riovc_tables *tables, u32 node)
{
	u32 counts[OUTCOME_NONE] = {}, all = 0, most = 0;

	for (u32 column = 0; column < tables->column_count; column++) {
		const u32 port = column_ports(tables,
					      column)[tables->router_of[node]];

		if (port == NO_PORT)
			continue;
		all++;
		most = max_t(u32, most, ++counts[port]);
	}
	return all - most;
}

static void fit(struct fitter *fitter, u32 node)
{
	const struct dsp_family *family =
		fitter->tables->layout->nodes[node].dsp;
	struct dsp_entries *entries = &fitter->tables->dsps[node];
	struct layout_range ranges[SPANS_MAX];
	u32 count = cover(fitter, node, true, ranges);

	if (count > family->range_count || fitter->spans.overflowed)
		count = cover(fitter, node, false, ranges);
	keep_ranges(entries, family, ranges, count);
	if (fitter->spans.overflowed)
		entries->ranges_needed = DSP_RANGES_MANY;
	if (entries->ranges_needed > family->range_count)
		entries->behind = count_behind(fitter->tables, node);
}

static void give_multicast_ids(struct riovc_tables *tables,
			       const struct layout_multicast *multicast)
{
	for (u32 i = 0; i < multicast->member_count; i++) {
		const u32 node = multicast->members[i].node;
		const struct dsp_family *family =
			tables->layout->nodes[node].dsp;
		struct dsp_entries *entries = &tables->dsps[node];

		if (!family || node == multicast->from)
			continue;
		if (entries->multicasts_needed < family->multicast_count)
			entries->multicast_ids[entries->multicasts_needed] =
				multicast->id;
		entries->multicasts_needed++;
	}
}

/* From here on, the columns say what the DSP does, not what it should. */
static void settle(struct riovc_tables *tables, u32 router)
{
	const u32 node = tables->routers[router].node;
	const struct dsp_entries *entries = &tables->dsps[node];

	for (u32 column = 0; column < tables->column_count; column++) {
		const u32 owner = tables->owners[column];

		if (owner != node)
			column_ports(tables, column)[router] = ranges_port(
				entries->ranges, entries->range_count,
				tables->layout->nodes[owner].id);
	}
}

int dsps_compute(struct riovc_tables *tables)
{
	const struct riovc_layout *layout = tables->layout;
	const u32 ids = layout->node_count + layout->multicast_count + 1;
	struct fitter *fitter = calloc(1, sizeof(*fitter) + ids * sizeof(u32));

	if (!fitter)
		return -ENOMEM;
	fitter->tables = tables;
	fitter->ids = (u32 *)(fitter + 1);
	list_ids(fitter);

	for (u32 i = 0; i < layout->multicast_count; i++)
		if (tables->multicast_of[layout->multicasts[i].id] == i + 1)
			give_multicast_ids(tables, &layout->multicasts[i]);
	for (u32 router = 0; router < tables->router_count; router++) {
		const struct layout_node *node = router_node(tables, router);

		if (node->dsp && node->range_count)
			keep_ranges(&tables->dsps[tables->routers[router].node],
				    node->dsp, node->ranges, node->range_count);
	}
	for (u32 router = 0; router < tables->router_count; router++) {
		const struct layout_node *node = router_node(tables, router);

		if (!node->dsp)
			continue;
		if (!node->range_count)
			fit(fitter, tables->routers[router].node);
		settle(tables, router);
	}
	free(fitter);
	return 0;
}

static void describe_multicast(const struct dsp_family *family,
			       const struct dsp_entries *entries, u32 index,
			       struct riovc_dsp_register *reg)
{
	const u32 id = entries->multicast_ids[index];

	if (family->own_id)
		snprintf(reg->name, sizeof(reg->name), "DEVICEID_REG%u",
			 index + 2);
	else
		snprintf(reg->name, sizeof(reg->name), "MULTIID_REG%u",
			 index + 1);
	reg->address = family->base + family->multicast + 4 * index;
	reg->mask = DSP_ID_UNSET;
	reg->unused = index >= entries->multicasts_needed;
	reg->value = reg->unused ? DSP_ID_UNSET :
				   min_t(u32, id, ID_8_ALL_ONES)
						   << REG_BASE_ID_8_SHIFT |
					   id;
}

/* Packets with 8-bit ids cross a 16-bit fabric too: a Tsi721 sends no others. */
static u32 narrow_bounds(const struct riovc_tables *tables,
			 const struct layout_range *range)
{
	const u32 highest = ID_8_ALL_ONES - 1;
	u32 last = range->last;

	if (tables->layout->id_bits > 8)
		last = min_t(u32, last,
			     highest - !id_is_in_use(tables, highest));
	if (range->first > last)
		return DSP_RANGE_8_UPPER | DSP_RANGE_8_LOWER;
	return last << 8 | range->first;
}

static void describe_range(const struct riovc_tables *tables, u32 node,
			   u32 index, struct riovc_dsp_register *reg)
{
	const struct dsp_family *family = tables->layout->nodes[node].dsp;
	const struct dsp_entries *entries = &tables->dsps[node];
	const struct layout_range *range = &entries->ranges[index / 2];
	const bool narrow = index % 2;

	snprintf(reg->name, sizeof(reg->name), "PF_%uB_CNTL%u", narrow ? 8 : 16,
		 index / 2);
	reg->address = family->base + family->ranges +
		       index / 2 * DSP_RANGE_STRIDE +
		       (narrow ? DSP_RANGE_8 : DSP_RANGE_16);
	reg->mask = narrow ? DSP_RANGE_8_OFF : DSP_RANGE_16_OFF;
	reg->unused = index / 2 >= entries->range_count;
	if (reg->unused)
		reg->value = reg->mask;
	else if (narrow)
		reg->value = range->port << 16 | narrow_bounds(tables, range);
	else
		reg->value = range->last << 16 | range->first;
}

int riovc_tables_dsp(const struct riovc_tables *tables, unsigned int node,
		     unsigned int index, struct riovc_dsp_register *reg)
{
	const struct riovc_layout *layout = tables->layout;
	const struct dsp_family *family = node < layout->node_count ?
						  layout->nodes[node].dsp :
						  NULL;

	if (!family)
		return fail(-ENOENT, "node %u is no DSP that forwards", node);
	if (index > family->multicast_count + 2 * family->range_count)
		return fail(-ENOENT, "a %s has no register %u", family->part,
			    index);

	*reg = (struct riovc_dsp_register){};
	if (index > family->multicast_count) {
		describe_range(tables, node,
			       index - family->multicast_count - 1, reg);
	} else if (index) {
		describe_multicast(family, &tables->dsps[node], index - 1, reg);
	} else {
		snprintf(reg->name, sizeof(reg->name), "PER_SET_CNTL");
		reg->address = family->base + family->control;
		reg->mask = DSP_CONTROL_ACCEPT_ALL;
		reg->unused = !(layout->nodes[node].flags &
				RIOVC_NODE_ACCEPT_ALL);
		reg->value = reg->unused ? 0 : reg->mask;
	}
	return 0;
}
