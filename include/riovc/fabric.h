/* SPDX-License-Identifier: MIT */
/*
 * libriovc: scanning a live fabric, taking it to a layout, and tracing its
 * tables. Errors and threads are as in <riovc/mport.h>. All of this needs
 * CAP_SYS_RAWIO. The library owns the structures that it gives, and later
 * versions add to their ends.
 *
 * Each call that reads the fabric begins with a scan. That holds the mport as
 * riovc_mport_hold() does, and takes each switch's host lock. It writes nothing
 * else but route selectors, switches' tags that are unset, the routes of one
 * scratch id, and routes back to the mport where none works. It puts back the
 * locks and routes.
 */
#ifndef RIOVC_FABRIC_H
#define RIOVC_FABRIC_H

#include <riovc/layout.h>
#include <riovc/link.h>

#ifdef __cplusplus
extern "C" {
#endif

struct riovc_fabric;

/*
 * @layout may be NULL; else the mport is its node number @local. Both must
 * outlast the handle. This sends nothing.
 */
int riovc_fabric_open(struct riovc_mport *mport,
		      const struct riovc_layout *layout, unsigned int local,
		      struct riovc_fabric **fabric);
/* Takes NULL. */
void riovc_fabric_close(struct riovc_fabric *fabric);

enum riovc_fabric_option {
	RIOVC_FABRIC_SCRATCH_ID, /* by default the highest that is free */
	RIOVC_FABRIC_PATIENCE_MS, /* for others' locks, in all; 2000 */
	RIOVC_FABRIC_BREAK_LOCKS, /* 1: then take them */
	RIOVC_FABRIC_WRITE_DSPS, /* 1: apply writes forwarding registers too */
};

int riovc_fabric_set(struct riovc_fabric *fabric,
		     enum riovc_fabric_option option, uint32_t value);

/*
 * @report gets each finding. @proceed is asked before each maintenance
 * transaction, and told how many the handle has made. If it returns 0, the call
 * puts back what it borrowed, and gives -EINTR. Either may be NULL.
 */
void riovc_fabric_observe(struct riovc_fabric *fabric, riovc_report_fn *report,
			  int (*proceed)(uint64_t transactions, void *user),
			  void *user);

/* These three return the number of faults that remain. */
int riovc_fabric_scan(struct riovc_fabric *fabric);
/* Report each difference from the layout. */
int riovc_fabric_check(struct riovc_fabric *fabric);
/*
 * Mend them, going round links that are down and isolating their ports. It
 * changes no id or route, and gives -EINVAL for a layout that fails its audit,
 * -EAGAIN while another host holds a lock, and -EBUSY for an id that must not
 * change. Once a handle has applied its layout, such an id is only a fault.
 */
int riovc_fabric_apply(struct riovc_fabric *fabric);

/*
 * For hot swap: whether it is time to apply again, as when a board has come or
 * gone. It only reads, by the live routes, and takes no lock.
 */
int riovc_fabric_changed(struct riovc_fabric *fabric);

/*
 * What the last scan found
 */

#define RIOVC_DEVICE_SWITCH 0x1U
#define RIOVC_DEVICE_FORWARDED 0x2U /* behind a DSP, and found by planned id */
#define RIOVC_DEVICE_UNEXPLORED 0x4U /* a switch that could not be crossed */
#define RIOVC_DEVICE_DUPLICATE 0x8U /* another has its id */

struct riovc_device {
	const char *name; /* the layout's, or one made up; unique */
	const char *part; /* the layout's, or else told from the identity */
	uint32_t identity; /* register 0x00 */
	uint32_t tag;
	int32_t id; /* -1 for a switch, or if unset */
	int32_t node; /* in the layout, or -1 */
	int32_t lock; /* the other host that holds it, or -1 */
	int32_t parent; /* the device through which it was found, or -1 */
	uint32_t parent_port;
	uint32_t port_count;
	uint32_t flags;
};

#define RIOVC_PORT_SILENT 0x1U /* it is up, and nothing answered */

struct riovc_device_port {
	int32_t far_device; /* or -1 */
	uint32_t far_port;
	uint32_t state; /* enum riovc_link_state */
	uint32_t lanes; /* these two are 0 if not known */
	uint32_t mbaud;
	uint32_t flags;
};

/*
 * NULL past the last. Device 0 is the mport, and a parent comes before its
 * children. They are valid until the next call that scans.
 */
const struct riovc_device *riovc_fabric_device(
	const struct riovc_fabric *fabric, unsigned int device);
const struct riovc_device_port *riovc_fabric_port(
	const struct riovc_fabric *fabric, unsigned int device,
	unsigned int port);
/* 8 or 16: the layout's, or else what the mport and the ids found call for. */
unsigned int riovc_fabric_id_bits(const struct riovc_fabric *fabric);

/*
 * Tables
 *
 * A @device is a name as a scan gives it, in any letter case.
 */

enum riovc_verdict {
	RIOVC_HOP_SENT,
	RIOVC_HOP_FORWARDED,
	RIOVC_HOP_DELIVERED,
	RIOVC_HOP_DROPPED,
	RIOVC_HOP_LOOPED,
	RIOVC_HOP_UNKNOWN, /* what lies there could not be read */
};

const char *riovc_verdict_name(enum riovc_verdict verdict);

#define RIOVC_HOP_RESPONSE 0x1U
#define RIOVC_HOP_ASSUMED 0x2U /* by the layout, as a DSP could not be read */

struct riovc_hop {
	const char *device;
	const char *reg; /* the name of the register that decides, or NULL */
	const char *why;
	uint32_t offset; /* of that register; a DSP's own by its address */
	uint32_t value;
	int32_t in; /* ports, or -1 */
	int32_t out;
	uint32_t depth; /* in links from the sender */
	uint32_t verdict;
	uint32_t flags;
};

/*
 * Follow a packet from the endpoint @device to @id, and its response back, by
 * reading tables. A multicast is followed down each branch, and has no response.
 * Returns 0 if all arrive where they should, once each; else the number of faults.
 */
int riovc_fabric_trace(struct riovc_fabric *fabric, const char *device,
		       unsigned int id,
		       void (*visit)(const struct riovc_hop *hop, void *user),
		       void *user);

struct riovc_route {
	const char *device;
	uint32_t first; /* ids */
	uint32_t last;
	uint32_t port;
};

/* Of one switch, or with NULL of all. */
int riovc_fabric_routes(struct riovc_fabric *fabric, const char *device,
			void (*visit)(const struct riovc_route *route,
				      void *user),
			void *user);
/* A @port of -1 removes the route. */
int riovc_fabric_set_route(struct riovc_fabric *fabric, const char *device,
			   unsigned int id, int port);

#ifdef __cplusplus
}
#endif

#endif
