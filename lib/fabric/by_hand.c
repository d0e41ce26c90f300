// SPDX-License-Identifier: MIT
/* Listing a switch's routes, and changing one. */
#include "lib/fabric/fabric.h"

struct listing {
	void (*visit)(const struct riovc_route *route, void *user);
	void *user;
	struct riovc_route run; /* its device is NULL while there is none */
};

static struct device *begin_at_switch(struct riovc_fabric *fabric,
				      const char *name)
{
	struct device *sw = session_begin_at(fabric, name);

	if (sw && !device_is_switch(sw))
		fabric->error = fail(-ENOENT, "%s is not a switch",
				     sw->info.name);
	else if (sw && sw->info.lock >= 0)
		fabric->error = fail(-EAGAIN, "host %#x holds the lock of %s",
				     sw->info.lock, sw->info.name);
	else if (sw && !sw->crossed)
		fabric->error = fail(-EOPNOTSUPP,
				     "the routes of %s cannot be reached",
				     sw->info.name);
	return fabric->error ? NULL : sw;
}

static void end_run(struct listing *listing)
{
	if (listing->run.device)
		listing->visit(&listing->run, listing->user);
	listing->run.device = NULL;
}

static void list_entry(struct listing *listing, const struct device *sw, u32 id,
		       int port)
{
	struct riovc_route *run = &listing->run;

	if (run->device && run->last + 1 == id && (int)run->port == port) {
		run->last = id;
		return;
	}
	end_run(listing);
	if (port != NO_PORT)
		*run = (struct riovc_route){ sw->info.name, id, id, port };
}

/* @used is NULL for the whole table. */
static void list_switch(struct riovc_fabric *fabric, struct device *sw,
			const bool *used, struct listing *listing)
{
	const u32 last = min_t(u32, sw->route_limit,
			       all_ones(riovc_fabric_id_bits(fabric)));
	u8 entries[4];

	for (u32 id = 0; id <= last; id++) {
		if (used && !used[id / ROUTE_BLOCK])
			continue;
		if (id % 4 == 0)
			routes_read_four(fabric, sw, id, entries);
		if (fabric->error)
			return;
		list_entry(listing, sw, id, route_named(sw, entries[id % 4]));
	}
	end_run(listing);
}

int riovc_fabric_routes(struct riovc_fabric *fabric, const char *device,
			void (*visit)(const struct riovc_route *route,
				      void *user),
			void *user)
{
	struct listing listing = { .visit = visit, .user = user };
	bool used[ROUTE_BLOCKS];
	struct device *sw;

	if (device) {
		sw = begin_at_switch(fabric, device);
		if (sw)
			list_switch(fabric, sw, NULL, &listing);
		return session_end(fabric);
	}
	session_begin(fabric);
	blocks_in_use(fabric, used);
	for_each_device(fabric, sw) {
		if (sw->crossed)
			list_switch(fabric, sw, used, &listing);
		else if (device_is_switch(sw))
			report_unexplored(fabric, sw);
	}
	return session_end(fabric);
}

static int check_entry(const struct riovc_fabric *fabric,
		       const struct device *sw, u32 id, int port)
{
	const u32 last = min_t(u32, sw->route_limit,
			       all_ones(riovc_fabric_id_bits(fabric)));

	if (id > last)
		return fail(-EINVAL, "%s routes ids up to %#x, not %#x",
			    sw->info.name, last, id);
	if (port < NO_PORT || port >= (int)sw->info.port_count)
		return fail(-EINVAL, "%s has ports 0 to %u, not %d",
			    sw->info.name, sw->info.port_count - 1, port);
	return 0;
}

/* Locks behind the switch are given back by its route to us, so that goes last. */
static void change_way_back(struct riovc_fabric *fabric, struct device *sw,
			    int port)
{
	const int now = sw->back.taken ? sw->back.now : sw->back_port;

	route_borrow(fabric, sw, &sw->back, fabric->own_id, now);
	sw->back.was = route_entry(sw, port);
}

int riovc_fabric_set_route(struct riovc_fabric *fabric, const char *device,
			   unsigned int id, int port)
{
	struct device *sw = begin_at_switch(fabric, device);

	if (sw)
		fabric->error = check_entry(fabric, sw, id, port);
	if (sw && !fabric->error && id == fabric->own_id)
		change_way_back(fabric, sw, port);
	else if (sw && !fabric->error)
		route_set(fabric, sw, id, port);
	return session_end(fabric);
}
