// SPDX-License-Identifier: MIT
/*
 * A switch's routes and multicast masks. Steering uses the selector too, so each
 * access sets it anew.
 */
#include "lib/fabric/fabric.h"

u8 route_read(struct riovc_fabric *fabric, struct device *sw, u32 id)
{
	device_write(fabric, sw, REG_ROUTE_SELECT, id);
	return (u8)device_read(fabric, sw, REG_ROUTE_PORT);
}

void route_write(struct riovc_fabric *fabric, struct device *sw, u32 id,
		 u8 entry)
{
	device_write(fabric, sw, REG_ROUTE_SELECT, id);
	device_write(fabric, sw, REG_ROUTE_PORT, entry);
}

static struct loan *loan_of(const struct riovc_fabric *fabric,
			    struct device *sw, u32 id)
{
	if (id == fabric->scratch && sw->scratch.taken)
		return &sw->scratch;
	return id == fabric->own_id && sw->back.taken ? &sw->back : NULL;
}

u8 route_live(struct riovc_fabric *fabric, struct device *sw, u32 id)
{
	const struct loan *loan = loan_of(fabric, sw, id);

	return loan ? loan->was : route_read(fabric, sw, id);
}

void routes_read_four(struct riovc_fabric *fabric, struct device *sw, u32 id,
		      u8 entries[4])
{
	const bool at_once = sw->features & REG_FEATURES_EXTENDED_ROUTES;
	u32 word = 0;

	if (at_once) {
		device_write(fabric, sw, REG_ROUTE_SELECT,
			     REG_ROUTE_SELECT_FOUR | id);
		word = device_read(fabric, sw, REG_ROUTE_PORT);
	}
	for (u32 i = 0; i < 4; i++)
		entries[i] = at_once && !loan_of(fabric, sw, id + i) ?
				     (u8)(word >> 8 * i) :
				     route_live(fabric, sw, id + i);
}

static void refuse_unkept(struct riovc_fabric *fabric, const struct device *sw,
			  u32 id)
{
	fabric->error = fabric->error ?:
					fail(-EIO,
					     "%s does not keep the route for id %#x",
					     sw->info.name, id);
}

void routes_write_four(struct riovc_fabric *fabric, struct device *sw, u32 id,
		       const u8 entries[4])
{
	u32 word = 0, kept;

	for (u32 i = 0; i < 4; i++)
		word |= (u32)entries[i] << 8 * i;
	device_write(fabric, sw, REG_ROUTE_SELECT, REG_ROUTE_SELECT_FOUR | id);
	device_write(fabric, sw, REG_ROUTE_PORT, word);
	kept = device_read(fabric, sw, REG_ROUTE_PORT);
	for (u32 i = 0; i < 4; i++)
		if (route_named(sw, kept >> 8 * i) !=
		    route_named(sw, entries[i]))
			refuse_unkept(fabric, sw, id + i);
}

void route_set(struct riovc_fabric *fabric, struct device *sw, u32 id, int port)
{
	const u8 entry = route_entry(sw, port);
	struct loan *loan = loan_of(fabric, sw, id);

	/* The session still needs this one, and its end will write it. */
	if (loan == &sw->scratch) {
		loan->was = entry;
		return;
	}
	route_write(fabric, sw, id, entry);
	if (loan && !fabric->error)
		loan->taken = false;
	if (route_named(sw, device_read(fabric, sw, REG_ROUTE_PORT)) != port)
		refuse_unkept(fabric, sw, id);
}

void route_borrow(struct riovc_fabric *fabric, struct device *sw,
		  struct loan *loan, u32 id, u8 port)
{
	if (!loan->taken) {
		loan->was = route_read(fabric, sw, id);
		loan->taken = !fabric->error;
	} else {
		device_write(fabric, sw, REG_ROUTE_SELECT, id);
	}
	device_write(fabric, sw, REG_ROUTE_PORT, port);
	loan->now = fabric->error ? REG_ROUTE_UNSET : port;
}

int route_named(const struct device *sw, u8 entry)
{
	return entry < sw->info.port_count ? entry : NO_PORT;
}

int route_exit(const struct device *sw, u8 entry)
{
	if (entry == REG_ROUTE_UNSET ||
	    (entry == REG_ROUTE_IDT_USE_DEFAULT &&
	     device_vendor(sw) == REG_IDENTITY_VENDOR_IDT))
		entry = sw->default_port;
	return route_named(sw, entry);
}

u8 route_entry(const struct device *sw, int port)
{
	if (port != NO_PORT)
		return port;
	return device_vendor(sw) == REG_IDENTITY_VENDOR_IDT ?
		       REG_ROUTE_IDT_USE_DEFAULT :
		       REG_ROUTE_UNSET;
}

static void mask_command(struct riovc_fabric *fabric, struct device *sw,
			 u32 mask, u32 port, u32 command)
{
	device_write(fabric, sw, REG_MASK_PORT,
		     REG_PUT(REG_MASK_PORT_MASK, mask) |
			     REG_PUT(REG_MASK_PORT_PORT, port) | command);
}

void mask_change(struct riovc_fabric *fabric, struct device *sw, u32 mask,
		 u32 port, bool held)
{
	mask_command(fabric, sw, mask, port,
		     held ? REG_MASK_PORT_ADD : REG_MASK_PORT_REMOVE);
}

bool mask_holds(struct riovc_fabric *fabric, struct device *sw, u32 mask,
		u32 port)
{
	mask_command(fabric, sw, mask, port, REG_MASK_PORT_QUERY);
	return device_read(fabric, sw, REG_MASK_PORT) & REG_MASK_PORT_PRESENT;
}

u32 mask_count(struct riovc_fabric *fabric, struct device *sw)
{
	if (!(sw->features & REG_FEATURES_MULTICAST))
		return 0;
	return device_read(fabric, sw, REG_MULTICAST_INFO) &
	       REG_MULTICAST_INFO_MASKS;
}

static void associate(struct riovc_fabric *fabric, struct device *sw,
		      struct association which, u32 command)
{
	device_write(fabric, sw, REG_ASSOCIATE_SELECT,
		     REG_PUT(REG_ASSOCIATE_SELECT_ID, which.id) | which.mask);
	device_write(fabric, sw, REG_ASSOCIATE,
		     command | (which.wide ? REG_ASSOCIATE_DEV16 : 0));
}

bool mask_serves(struct riovc_fabric *fabric, struct device *sw,
		 struct association which)
{
	associate(fabric, sw, which, REG_ASSOCIATE_QUERY);
	return device_read(fabric, sw, REG_ASSOCIATE) & REG_ASSOCIATE_PRESENT;
}

void mask_associate(struct riovc_fabric *fabric, struct device *sw,
		    struct association which, bool served)
{
	associate(fabric, sw, which,
		  served ? REG_ASSOCIATE_ADD : REG_ASSOCIATE_REMOVE);
}
