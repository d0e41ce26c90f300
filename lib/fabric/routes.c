// SPDX-License-Identifier: MIT
/*
 * Taking the switches' routes to the tables'. An entry that is right is never
 * changed. An id that is on the move is rerouted from its destination outward, so
 * that at each moment its packets follow old routes up to a point, and new ones
 * from there, and none loops.
 */
#include <stdlib.h>

#include "lib/fabric/fabric.h"

static const struct topic missing_route = { "missing-route", NEXT_APPLY };
static const struct topic wrong_route = { "wrong-route", NEXT_APPLY };
static const struct topic stale_route = { "stale-route", NEXT_APPLY };
static const struct topic default_route = { "default-route", NEXT_APPLY };
static const struct topic route_limit = {
	"route-limit",
	"use lower ids, or put the switch in a mode that has a larger table",
};

struct move {
	struct device *sw;
	u32 distance; /* from the destination */
	u32 id;
	int from;
	int to;
};

struct rerouting {
	struct riovc_fabric *fabric;
	u16 *ids; /* whole blocks, ascending */
	u8 **entries; /* by device, in the order of @ids; or NULL */
	bool *moving; /* by id */
	bool *claimed; /* likewise: the kernel reaches something by it */
	struct move *moves;
	u32 id_count;
	u32 move_count;
	bool strangers; /* something beyond the layout may need the rest */
};

void blocks_in_use(const struct riovc_fabric *fabric, bool used[ROUTE_BLOCKS])
{
	const struct riovc_layout *layout = fabric->layout;

	for (u32 i = 0; i < ROUTE_BLOCKS; i++)
		used[i] = i * ROUTE_BLOCK <= UINT8_MAX;
	for (u32 i = 0; i < fabric->device_count; i++)
		if (fabric->devices[i]->info.id >= 0)
			used[fabric->devices[i]->info.id / ROUTE_BLOCK] = true;
	for (u32 i = 0; layout && i < layout->node_count; i++)
		if (layout->nodes[i].id != LAYOUT_NONE)
			used[layout->nodes[i].id / ROUTE_BLOCK] = true;
	for (u32 i = 0; layout && i < layout->multicast_count; i++)
		used[layout->multicasts[i].id / ROUTE_BLOCK] = true;
}

static bool has_strangers(const struct riovc_fabric *fabric)
{
	struct device *device;

	for_each_device(fabric, device) {
		if (!is_managed(device))
			return true;
		for (u32 i = 0; i < device->info.port_count; i++)
			if (device->ports[i].status & REG_PORT_STATUS_OK &&
			    !planned_at(fabric, device, i) &&
			    !device_across(fabric, device, i))
				return true;
	}
	return false;
}

static int prepare(struct rerouting *work)
{
	const struct riovc_fabric *fabric = work->fabric;
	bool used[ROUTE_BLOCKS];

	work->ids = calloc(U16_MAX + 1, sizeof(*work->ids));
	work->moving = calloc(U16_MAX + 1, sizeof(*work->moving));
	work->claimed = calloc(U16_MAX + 1, sizeof(*work->claimed));
	work->entries = calloc(fabric->device_count, sizeof(*work->entries));
	if (!work->ids || !work->moving || !work->claimed || !work->entries)
		return fail_memory();
	blocks_in_use(fabric, used);
	for (u32 id = 0; id <= all_ones(fabric->layout->id_bits); id++)
		if (used[id / ROUTE_BLOCK])
			work->ids[work->id_count++] = id;
	for (u32 i = 0; i < fabric->claims.count; i++)
		work->claimed[fabric->claims.devices[i].destid] = true;
	work->strangers = has_strangers(fabric);
	return 0;
}

static int wanted_port(const struct riovc_fabric *fabric,
		       const struct device *sw, u32 id)
{
	const int port = riovc_tables_route(fabric->tables, sw->info.node, id);

	return port >= 0 && (u32)port < sw->info.port_count ? port : NO_PORT;
}

/* The mport's routes carry our own answers, and some of them are on loan. */
static bool is_own_move(const struct riovc_fabric *fabric, u32 id)
{
	return fabric->mending && id == fabric->own_id;
}

static void read_table(struct rerouting *work, struct device *sw)
{
	struct riovc_fabric *fabric = work->fabric;
	u8 *entries = malloc(work->id_count + 1);

	work->entries[sw->index] = entries;
	if (!entries) {
		fabric->error = fail_memory();
		return;
	}
	memset(entries, REG_ROUTE_UNSET, work->id_count);
	for (u32 i = 0; i < work->id_count && work->ids[i] <= sw->route_limit;
	     i += 4)
		routes_read_four(fabric, sw, work->ids[i], &entries[i]);
	for (u32 i = 0; i < work->id_count; i++) {
		const int now = route_exit(sw, entries[i]);
		const int wanted = wanted_port(fabric, sw, work->ids[i]);

		if (is_own_move(fabric, work->ids[i]) ||
		    (now != NO_PORT && wanted != NO_PORT && now != wanted))
			work->moving[work->ids[i]] = true;
	}
}

static u32 distance_to(const struct riovc_fabric *fabric, u32 node, u32 id)
{
	const struct riovc_layout *layout = fabric->layout;
	u32 distance = 0;

	while (node != LAYOUT_NONE && layout_is_switch(&layout->nodes[node]) &&
	       distance < layout->node_count) {
		const int port = riovc_tables_route(fabric->tables, node, id);

		if (port < 0 ||
		    layout->nodes[node].ports[port].link == LAYOUT_NONE)
			break;
		node = layout->nodes[node].ports[port].far_node;
		distance++;
	}
	return distance;
}

static void add_move(struct rerouting *work, struct device *sw, u32 id,
		     int from, int to)
{
	const u32 count = work->move_count;
	struct move *moves = work->moves;

	if (!count || is_power_of_2(count))
		moves = reallocarray(moves, count ? 2 * count : 1,
				     sizeof(*moves));
	if (!moves) {
		work->fabric->error = fail_memory();
		return;
	}
	work->moves = moves;
	/* A route is taken away only when no other leads to it. */
	moves[work->move_count++] = (struct move){
		.sw = sw,
		.distance = to == NO_PORT ? U32_MAX :
					    distance_to(work->fabric,
							sw->info.node, id),
		.id = id,
		.from = from,
		.to = to,
	};
}

/* A board in the wrong slot keeps the routes by which it runs. */
static bool is_misplaced(const struct riovc_fabric *fabric, u32 id)
{
	const u32 node = fabric->layout->by_id[id];

	return node != LAYOUT_NONE && !fabric->by_node[node] &&
	       is_strangers_id(fabric, id);
}

static bool may_remove(const struct rerouting *work, u32 id)
{
	const struct riovc_fabric *fabric = work->fabric;

	if (is_own_move(fabric, id))
		return false;
	if (fabric->layout->by_id[id] != LAYOUT_NONE)
		return true;
	return !work->strangers && !work->claimed[id] &&
	       id != fabric->scratch && id != all_ones(fabric->layout->id_bits);
}

/* The entries of one switch that are missing make one finding. */
struct gaps {
	u32 count;
	u32 first;
};

static void note_gap(struct gaps *gaps, u32 id)
{
	if (!gaps->count++)
		gaps->first = id;
}

/* Returns whether the entry can be written at once, as it carries nothing. */
static bool sort_entry(struct rerouting *work, struct device *sw, u32 id,
		       u8 entry, struct gaps *gaps)
{
	struct riovc_fabric *fabric = work->fabric;
	const int wanted = wanted_port(fabric, sw, id);
	const int now = route_named(sw, entry);

	if (now == wanted &&
	    !(is_own_move(fabric, id) && sw->back.taken && now != NO_PORT))
		return false;
	if (is_misplaced(fabric, id) ||
	    (wanted == NO_PORT && !may_remove(work, id)))
		return false;
	if (now != NO_PORT && leads_to_stale_dsp(fabric, sw, wanted, id))
		return false;
	if (now == NO_PORT)
		note_gap(gaps, id);
	if (now == NO_PORT && !work->moving[id])
		return true;
	add_move(work, sw, id, now, wanted);
	return false;
}

static bool may_write_four(const struct riovc_fabric *fabric,
			   const struct device *sw, u32 id)
{
	return sw->features & REG_FEATURES_EXTENDED_ROUTES &&
	       id / 4 != fabric->own_id / 4 && id / 4 != fabric->scratch / 4;
}

static void fill_four(struct rerouting *work, struct device *sw, u32 id,
		      u8 *entries, struct gaps *gaps)
{
	struct riovc_fabric *fabric = work->fabric;
	const bool at_once = may_write_four(fabric, sw, id);
	bool changed = false;

	for (u32 i = 0; i < 4; i++) {
		if (!sort_entry(work, sw, id + i, entries[i], gaps) ||
		    !fabric->mending)
			continue;
		entries[i] = wanted_port(fabric, sw, id + i);
		changed = true;
		if (!at_once)
			route_set(fabric, sw, id + i, entries[i]);
	}
	if (changed && at_once)
		routes_write_four(fabric, sw, id, entries);
}

static void fill_table(struct rerouting *work, struct device *sw)
{
	struct riovc_fabric *fabric = work->fabric;
	struct gaps gaps = {}, beyond = {};

	for (u32 i = 0; i < work->id_count && !fabric->error; i++) {
		const u32 id = work->ids[i];

		if (id > sw->route_limit) {
			if (wanted_port(fabric, sw, id) != NO_PORT)
				note_gap(&beyond, id);
		} else if (i % 4 == 0) {
			fill_four(work, sw, id, &work->entries[sw->index][i],
				  &gaps);
		}
	}
	if (gaps.count == 1)
		tell(fabric, &missing_route, sw->info.name, NO_PORT,
		     mendable(fabric),
		     "id %#x has no route, and is planned to leave by port %d",
		     gaps.first, wanted_port(fabric, sw, gaps.first));
	else if (gaps.count)
		tell(fabric, &missing_route, sw->info.name, NO_PORT,
		     mendable(fabric), "%u ids have no route, from %#x on",
		     gaps.count, gaps.first);
	if (beyond.count)
		tell(fabric, &route_limit, sw->info.name, NO_PORT, 0,
		     "its table ends at %#x, and %u planned ids lie beyond",
		     sw->route_limit, beyond.count);
}

static int compare_moves(const void *left, const void *right)
{
	const struct move *a = left, *b = right;

	if (a->distance != b->distance)
		return a->distance < b->distance ? -1 : 1;
	if (a->sw != b->sw)
		return a->sw->index < b->sw->index ? -1 : 1;
	return (int)a->id - (int)b->id;
}

static void make_move(struct riovc_fabric *fabric, const struct move *move)
{
	const char *name = move->sw->info.name;

	if (fabric->mending)
		route_set(fabric, move->sw, move->id, move->to);
	if (move->to == NO_PORT)
		tell(fabric, &stale_route, name, NO_PORT, mendable(fabric),
		     "id %#x leaves by port %d, where nothing takes it",
		     move->id, move->from);
	else if (move->from != NO_PORT && move->from != move->to)
		tell(fabric, &wrong_route, name, NO_PORT, mendable(fabric),
		     "id %#x leaves by port %d, and is planned to leave by port %d",
		     move->id, move->from, move->to);
}

/* Two default ports that face each other keep a stray packet for ever. */
static void mend_default(struct riovc_fabric *fabric, struct device *sw)
{
	const u8 none = device_vendor(sw) == REG_IDENTITY_VENDOR_IDT ?
				REG_ROUTE_IDT_DROP :
				REG_ROUTE_UNSET;
	const int port = route_named(sw, sw->default_port);

	if (port == NO_PORT)
		return;
	if (fabric->mending)
		device_write(fabric, sw, REG_ROUTE_DEFAULT, none);
	tell(fabric, &default_route, sw->info.name, NO_PORT, mendable(fabric),
	     "ids that nobody has leave by port %d", port);
	if (fabric->mending)
		sw->default_port = none;
}

void mend_routes(struct riovc_fabric *fabric)
{
	struct rerouting work = { .fabric = fabric };
	struct device *sw;

	fabric->error = fabric->error ?: prepare(&work);
	for_each_device(fabric, sw)
		if (sw->crossed && is_managed(sw))
			read_table(&work, sw);
	for_each_device(fabric, sw)
		if (work.entries[sw->index])
			fill_table(&work, sw);
	if (work.move_count)
		qsort(work.moves, work.move_count, sizeof(*work.moves),
		      compare_moves);
	for (u32 i = 0; i < work.move_count && !fabric->error; i++)
		make_move(fabric, &work.moves[i]);
	for_each_device(fabric, sw)
		if (work.entries[sw->index] && !work.strangers)
			mend_default(fabric, sw);

	for (u32 i = 0; work.entries && i < fabric->device_count; i++)
		free(work.entries[i]);
	free(work.entries);
	free(work.ids);
	free(work.moving);
	free(work.claimed);
	free(work.moves);
}
