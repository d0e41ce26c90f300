/* SPDX-License-Identifier: MIT */
/*
 * A live fabric. A session scans it, works on what the scan found, and puts back
 * what it borrowed. The first failure stays in fabric->error and makes every
 * later access do nothing, so a sequence is checked once.
 */
#ifndef RIOVC_LIB_FABRIC_H
#define RIOVC_LIB_FABRIC_H

#include <riovc/fabric.h>

#include "lib/error.h"
#include "lib/layout/layout.h"
#include "lib/mport/claims.h"

#define DEVICES_MAX 65536
/* A hop count of 0xff passes every switch. */
#define HOPS_ENDPOINT 0xff
/* A scan's tags lie above those of the kernel, and of a layout. */
#define TAG_OF_SCAN 0x10000
#define NO_PORT (-1)

#define NEXT_APPLY "run `rioctl fabric apply`"

struct device_port {
	struct riovc_device_port info;
	u32 status;
	u32 control;
	bool passes; /* maintenance */
};

/* A route that a session has changed, and must put back. */
struct loan {
	bool taken;
	u8 was;
	u8 now;
};

/* How its forwarding registers compare with the tables. */
enum dsp_state {
	DSP_UNASKED,
	DSP_UNREADABLE,
	DSP_AGREES,
	DSP_DIFFERS
};

struct device {
	struct riovc_device info;
	struct device *parent;
	struct device_port *ports;
	char *made_name;
	u32 index;
	u32 features;
	u32 base_id;
	u32 serial; /* offsets, or 0 for a block that it lacks */
	u32 errors;
	u32 stride;
	u32 first_port; /* an mport is one port of its device */
	u32 entry; /* the port that leads to its parent */
	u32 hops;
	s32 by_id; /* reached by this id and the live routes; or -1 */
	bool locked;
	bool gone;
	bool renumbered;
	enum dsp_state dsp_state;
	s32 old_id; /* that it had before this apply, or -1 */

	/* Of a switch. */
	struct loan scratch;
	struct loan back; /* to the mport */
	struct device *crossed_before; /* in the order of crossing */
	u32 route_limit;
	int back_port; /* as it was found */
	u8 default_port;
	bool crossed;
};

/* Of a multicast id with a mask. The two sizes of id are apart. */
struct association {
	u32 mask;
	u32 id;
	bool wide;
};

/* A register whose change calls for another apply. */
struct sentinel {
	s32 destid;
	u32 offset;
	u32 mask;
	u32 value;
	u8 hops;
};

struct riovc_fabric {
	struct riovc_mport *mport;
	const struct riovc_layout *layout;
	u32 local;

	riovc_report_fn *report;
	int (*proceed)(uint64_t transactions, void *user);
	void *user;
	u64 transactions;
	s32 chosen_scratch;
	u32 patience_ms;
	bool break_locks;
	bool write_dsps;

	struct device **devices;
	u32 device_count;
	struct device **by_node;
	struct device **by_id; /* the first that has each */
	struct device *last_crossed;
	struct riovc_tables *tables; /* for the links that work; or NULL */
	u8 *down; /* by planned link, as the tables have it */
	bool *tried; /* likewise: this apply has tried to repair it */
	struct claims claims;
	struct riovc_raw *raw;
	u32 mport_bits;
	u32 own_id; /* all ones if it is unset */
	u32 scratch;
	u32 scratch_limit;
	u32 waited_ms;
	u32 yields;
	u32 locks;
	u32 faults;
	int error;
	bool mending; /* else differences are only reported */
	bool routed; /* and the live routes are now those of the tables */
	bool restoring;
	bool held;
	bool wide_ids; /* some device has an id of more than 8 bits */

	struct sentinel *sentinels;
	u32 sentinel_count;
	u32 polls;
	bool applied; /* so what follows is upkeep */
	bool watching;
	bool blind; /* a change could escape the sentinels */
};

/* A kind of finding. */
struct topic {
	const char *id;
	const char *next;
};

#define for_each_device(fabric, device)                                     \
	for (u32 at = 0; at < (fabric)->device_count && !(fabric)->error && \
			 ((device) = (fabric)->devices[at]);                \
	     at++)

static inline bool device_is_switch(const struct device *device)
{
	return device->info.flags & RIOVC_DEVICE_SWITCH;
}

/* Whether the layout has a say in its registers. */
static inline bool is_managed(const struct device *device)
{
	return device->info.node >= 0 &&
	       (device->crossed || !device_is_switch(device));
}

static inline u32 device_vendor(const struct device *device)
{
	return device->info.identity & REG_IDENTITY_VENDOR;
}

static inline u32 device_port_register(const struct device *device, u32 port,
				       u32 reg)
{
	return device->serial + (device->first_port + port) * device->stride +
	       reg;
}

/* These three give NULL if there is none. */
static inline const struct layout_node *node_of(
	const struct riovc_fabric *fabric, const struct device *device)
{
	return device->info.node < 0 ?
		       NULL :
		       &fabric->layout->nodes[device->info.node];
}

static inline const struct layout_port *planned_at(
	const struct riovc_fabric *fabric, const struct device *device,
	u32 port)
{
	const struct layout_node *node = node_of(fabric, device);

	if (!node || port >= node->part->ports ||
	    node->ports[port].link == LAYOUT_NONE)
		return NULL;
	return &node->ports[port];
}

static inline struct device *device_across(const struct riovc_fabric *fabric,
					   const struct device *device,
					   u32 port)
{
	const s32 far = device->ports[port].info.far_device;

	return far < 0 ? NULL : fabric->devices[far];
}

/* Whether it is a DSP that lies on a chain or a ring. */
static inline bool passes_on(const struct layout_node *node)
{
	u32 links = 0;

	for (u32 i = 0; node->dsp && i < node->part->ports; i++)
		links += node->ports[i].link != LAYOUT_NONE;
	return links > 1;
}

static inline u32 base_id_of(u32 id)
{
	return REG_PUT(REG_BASE_ID_8, id) | id;
}

static inline u32 all_ones(u32 bits)
{
	return (1U << bits) - 1;
}

/* reach.c */
u32 device_read(struct riovc_fabric *fabric, struct device *device, u32 offset);
void device_write(struct riovc_fabric *fabric, struct device *device,
		  u32 offset, u32 value);
/* Set the routes that lead maintenance to @device, and say how to address it. */
struct riovc_site device_site(struct riovc_fabric *fabric,
			      struct device *device, u32 port);
/* Forget the failure if it was for want of an answer, and say whether it was. */
bool went_unanswered(struct riovc_fabric *fabric);

/* table.c */
u8 route_read(struct riovc_fabric *fabric, struct device *sw, u32 id);
void route_write(struct riovc_fabric *fabric, struct device *sw, u32 id,
		 u8 entry);
/* @id is a multiple of 4. Reading gives the entries as they are when not on loan. */
void routes_read_four(struct riovc_fabric *fabric, struct device *sw, u32 id,
		      u8 entries[4]);
void routes_write_four(struct riovc_fabric *fabric, struct device *sw, u32 id,
		       const u8 entries[4]);
u8 route_live(struct riovc_fabric *fabric, struct device *sw, u32 id);
/* Write an entry for good, and read it back. */
void route_set(struct riovc_fabric *fabric, struct device *sw, u32 id,
	       int port);
void route_borrow(struct riovc_fabric *fabric, struct device *sw,
		  struct loan *loan, u32 id, u8 port);
/* The port that @entry names; and that by which packets leave, default and all. */
int route_named(const struct device *sw, u8 entry);
int route_exit(const struct device *sw, u8 entry);
/* The entry that names @port, which may be NO_PORT. */
u8 route_entry(const struct device *sw, int port);
bool mask_holds(struct riovc_fabric *fabric, struct device *sw, u32 mask,
		u32 port);
void mask_change(struct riovc_fabric *fabric, struct device *sw, u32 mask,
		 u32 port, bool held);
u32 mask_count(struct riovc_fabric *fabric, struct device *sw);
bool mask_serves(struct riovc_fabric *fabric, struct device *sw,
		 struct association which);
void mask_associate(struct riovc_fabric *fabric, struct device *sw,
		    struct association which, bool served);

/* session.c. A failure of the first is in fabric->error; the second must follow. */
void session_begin(struct riovc_fabric *fabric);
/* The same for one device; NULL, with the error set, if the scan finds none. */
struct device *session_begin_at(struct riovc_fabric *fabric, const char *name);
int session_end(struct riovc_fabric *fabric);
/* Put back what is borrowed; and the same, and scan anew. */
void session_restore(struct riovc_fabric *fabric);
void session_rescan(struct riovc_fabric *fabric);
u32 lock_value(const struct riovc_fabric *fabric);
/* Returns whether it is ours now; @holder is what the register held. */
bool lock_take(struct riovc_fabric *fabric, struct device *device, u32 holder);
/* By the mport, or by a node or a multicast of the layout. */
bool is_spoken_for(const struct riovc_fabric *fabric, u32 id);
/* Have the scan start over with a scratch id of at most @limit. */
void scratch_lower(struct riovc_fabric *fabric, u32 limit);

/* devices.c */
struct device *device_new(struct riovc_fabric *fabric, struct device *parent,
			  u32 port);
void device_free(struct device *device);
/* Keep it, or on failure free it. */
bool device_add(struct riovc_fabric *fabric, struct device *device);
void devices_link(struct device *near, u32 near_port, struct device *far,
		  u32 far_port);
void devices_forget(struct riovc_fabric *fabric);
void devices_forget_forwarded(struct riovc_fabric *fabric);
/* After a change of the devices or their ids. */
void devices_index(struct riovc_fabric *fabric);
s32 id_in_register(const struct riovc_fabric *fabric, u32 base_id);
/* Whether a device that is none of the layout's has this id. */
bool is_strangers_id(const struct riovc_fabric *fabric, u32 id);
/* NULL, with the error set, if there is none. */
struct device *device_by_name(struct riovc_fabric *fabric, const char *name);

/* identify.c */
void identify_local(struct riovc_fabric *fabric);
/* The first reads of a new device. False, with no error, if it is silent. */
bool identify(struct riovc_fabric *fabric, struct device *device);
/* The device that an earlier path has led to, if @found is that one; or NULL. */
struct device *recognise(struct riovc_fabric *fabric, struct device *found,
			 u32 holder);
void read_ports(struct riovc_fabric *fabric, struct device *device);
void read_port(struct riovc_fabric *fabric, struct device *device, u32 port);

/* match.c */
/* The node that @far is, going by this link; or -1. */
s32 node_across(const struct riovc_fabric *fabric, const struct device *near,
		u32 port, const struct device *far, u32 far_port);
void match(struct riovc_fabric *fabric, struct device *device, u32 node);
void match_rest(struct riovc_fabric *fabric);
bool part_fits(const struct part *part, const struct device *device);
/* Whether the link at this port leads where the layout says. */
bool link_as_planned(const struct riovc_fabric *fabric,
		     const struct device *device, u32 port);
/* Make fabric->tables. */
void plan_tables(struct riovc_fabric *fabric);
/* The same, going round a break in a ring of DSPs only if they will follow. */
void plan_workable_tables(struct riovc_fabric *fabric);
/* Whether a device found since then has shown a link to be down. */
bool tables_are_outdated(const struct riovc_fabric *fabric);

/* scan.c */
void scan_all(struct riovc_fabric *fabric);

/* by_id.c. Each returns whether it found a device. */
bool find_shy(struct riovc_fabric *fabric);
bool find_forwarded(struct riovc_fabric *fabric);

/* findings.c */
__printf(6, 7) void tell(struct riovc_fabric *fabric, const struct topic *topic,
			 const char *name, int port, u32 flags,
			 const char *format, ...);
/* The flags of a difference that is mended if anything is. */
u32 mendable(const struct riovc_fabric *fabric);
void report_unexplored(struct riovc_fabric *fabric, const struct device *sw);
void report_scan(struct riovc_fabric *fabric);
void report_wiring(struct riovc_fabric *fabric);

/* ids.c. The first gives a reason for an id to stay as it is, or NULL. */
const char *id_obstacle(struct riovc_fabric *fabric, struct device *device);
bool id_differs(const struct riovc_fabric *fabric, const struct device *device);
void mend_id(struct riovc_fabric *fabric, struct device *device);
/* Report each multicast whose id an unplanned device has, and give the first. */
const struct layout_multicast *report_taken_multicasts(
	struct riovc_fabric *fabric);
void confirm_id(struct riovc_fabric *fabric, struct device *device);

/* settings.c */
void mend_tags(struct riovc_fabric *fabric, u32 first);
void mend_ports(struct riovc_fabric *fabric, struct device *device);
void mend_port_writes(struct riovc_fabric *fabric, struct device *sw);
void mend_readiness(struct riovc_fabric *fabric, struct device *device);

/* masks.c */
void mend_masks(struct riovc_fabric *fabric, struct device *sw);

/* routes.c */
void mend_routes(struct riovc_fabric *fabric);
/* Whether the block of ROUTE_BLOCK ids with each number is worth reading. */
#define ROUTE_BLOCK 64
#define ROUTE_BLOCKS (65536 / ROUTE_BLOCK)
void blocks_in_use(const struct riovc_fabric *fabric, bool used[ROUTE_BLOCKS]);

/* dsp.c */
struct dsp_access {
	struct riovc_fabric *fabric;
	const struct dsp_family *family;
	int id;
	bool swapped;
	int error;
};

const struct dsp_family *dsp_family_at(const struct riovc_fabric *fabric,
				       const struct device *device);
/* Checks the byte order. Returns access->error, which is not the fabric's. */
int dsp_open(struct dsp_access *access, struct riovc_fabric *fabric,
	     const struct device *device, s32 id);
u32 dsp_read(struct dsp_access *access, u32 address);
/* Whether the DSPs next to the switches hold what fabric->tables has for them. */
bool dsps_agree(struct riovc_fabric *fabric);
/* Whether a DSP there might send @id straight back, and is not to be written. */
bool leads_to_stale_dsp(struct riovc_fabric *fabric, const struct device *sw,
			int port, u32 id);
void mend_dsp(struct riovc_fabric *fabric, struct device *device,
	      bool reachable);

/* swap.c */
void isolate_ports(struct riovc_fabric *fabric, struct device *sw);
/* Of the mport and the switches. Returns whether it has tried any. */
bool revive_links(struct riovc_fabric *fabric);
/* A link behind a DSP can be repaired only once that forwards across it. */
bool awaits_dsp_repair(const struct riovc_fabric *fabric,
		       const struct device *device, u32 port);
void revive_across(struct riovc_fabric *fabric, struct device *device, u32 port,
		   s32 id);
void revive_around(struct riovc_fabric *fabric, struct device *dsp, u32 port,
		   struct device *far);

/* sentinels.c */
void post_sentinels(struct riovc_fabric *fabric);

#endif
