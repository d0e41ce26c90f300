/* SPDX-License-Identifier: MIT */
/*
 * libriovc: a fabric as it is meant to be, and the tables that make it so.
 * Nothing here touches a device. Errors are as in <riovc/riovc.h>. Once built, a
 * layout and its tables may be read by any number of threads.
 */
#ifndef RIOVC_LAYOUT_H
#define RIOVC_LAYOUT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct riovc_layout;
struct riovc_tables;

#define RIOVC_FINDING_FIXABLE 0x1U /* by riovc_fabric_apply() */
#define RIOVC_FINDING_FIXED 0x2U
#define RIOVC_FINDING_NOTE 0x4U /* worth knowing, and no fault */

/* Valid only during the callback. Later versions add to its end. */
struct riovc_finding {
	const char *id; /* such as "duplicate-id" */
	const char *where; /* NODE or NODE/PORT */
	const char *evidence;
	const char *next; /* what to do about it */
	uint32_t flags;
};

typedef void riovc_report_fn(const struct riovc_finding *finding, void *user);

/* Past these, the calls that add give -E2BIG. */
#define RIOVC_LAYOUT_NODES_MAX 8192U
#define RIOVC_LAYOUT_LINKS_MAX 16384U
#define RIOVC_LAYOUT_MULTICASTS_MAX 1024U
#define RIOVC_LAYOUT_ROUTES_MAX 4096U

/* @id_bits is 8 or 16. */
int riovc_layout_new(unsigned int id_bits, struct riovc_layout **layout);
/* Takes NULL. Its tables and fabrics must go first. */
void riovc_layout_free(struct riovc_layout *layout);

#define RIOVC_NODE_HOST 0x1U /* switches send their port-writes to it */
#define RIOVC_NODE_ACCEPT_ALL 0x2U /* a DSP that takes any id */

/*
 * Nodes, links and multicasts are each numbered from 0 as they are added, and
 * these three return that number. Names are copied. @part is as in a plan, and
 * a switch's @id is -1. Ids that clash are left for riovc_tables_audit().
 */
int riovc_layout_add_node(struct riovc_layout *layout, const char *name,
			  const char *part, int id, unsigned int flags);
/* @lanes and @mbaud may be 0 for any. */
int riovc_layout_add_link(struct riovc_layout *layout, unsigned int node_a,
			  unsigned int port_a, unsigned int node_b,
			  unsigned int port_b, unsigned int lanes,
			  unsigned int mbaud);
int riovc_layout_add_multicast(struct riovc_layout *layout, const char *name,
			       unsigned int id, unsigned int from,
			       uint64_t address, uint64_t size);

/* @address and @size are what this member maps; a @size of 0 is the multicast's. */
int riovc_layout_add_member(struct riovc_layout *layout, unsigned int multicast,
			    unsigned int node, uint64_t address, uint64_t size);

/*
 * Send the ids from @first to @last by @port, whatever would be computed. A DSP
 * that is given any such ranges has only those, with the earliest winning.
 */
int riovc_layout_add_route(struct riovc_layout *layout, unsigned int node,
			   unsigned int first, unsigned int last,
			   unsigned int port);

/*
 * Compute routes, multicast masks and DSP entries. @down is NULL, or has a byte
 * for each link, which is not 0 for one to go round. The same input always gives
 * the same tables. A layout with faults gets the best that there is.
 */
int riovc_tables_compute(const struct riovc_layout *layout, const uint8_t *down,
			 struct riovc_tables **tables);
/* Takes NULL. */
void riovc_tables_free(struct riovc_tables *tables);

/* Report what would not work, and return how many faults that is. */
int riovc_tables_audit(const struct riovc_tables *tables,
		       riovc_report_fn *report, void *user);

/*
 * The port by which a switch or a DSP sends @id on, or -ENOENT. A switch has a
 * route for a multicast id if it has no mask to spare and needs only one port.
 */
int riovc_tables_route(const struct riovc_tables *tables, unsigned int node,
		       unsigned int id);

/* The mask that a switch uses for a multicast, or -ENOENT. */
int riovc_tables_mask(const struct riovc_tables *tables, unsigned int node,
		      unsigned int multicast);
/* Whether that mask holds @port. */
int riovc_tables_mask_has(const struct riovc_tables *tables, unsigned int node,
			  unsigned int multicast, unsigned int port);

struct riovc_dsp_register {
	char name[24]; /* as in TI's manual */
	uint32_t address; /* in the DSP's memory map */
	uint32_t value;
	uint32_t mask; /* the other bits are to be kept */
	uint32_t unused; /* it has the value that leaves it out of use */
	uint32_t reserved[2];
};

/*
 * Register number @index of those that decide which ids a DSP takes and
 * forwards. -ENOENT past the last, and for any other node.
 */
int riovc_tables_dsp(const struct riovc_tables *tables, unsigned int node,
		     unsigned int index, struct riovc_dsp_register *reg);

#ifdef __cplusplus
}
#endif

#endif
