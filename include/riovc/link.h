/* SPDX-License-Identifier: MIT */
/*
 * libriovc: reading, setting and repairing links. Errors and threads are as in
 * <riovc/mport.h>. What takes an mport needs CAP_SYS_RAWIO.
 */
#ifndef RIOVC_LINK_H
#define RIOVC_LINK_H

#include <riovc/watch.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The first of these that is true of a port. */
enum riovc_link_state {
	RIOVC_LINK_DISABLED,
	RIOVC_LINK_DOWN,
	RIOVC_LINK_LOCKED_OUT,
	RIOVC_LINK_STOPPED, /* by an error; see riovc_link_recover() */
	RIOVC_LINK_DRAINING, /* a Freescale port discards its output */
	RIOVC_LINK_FAILED,
	RIOVC_LINK_MAINTENANCE_ONLY,
	RIOVC_LINK_DEGRADED,
	RIOVC_LINK_OK,
};

enum riovc_link_state riovc_link_state(const struct riovc_snapshot *snapshot);
const char *riovc_link_state_name(enum riovc_link_state state);
/* Whether maintenance that leaves by the port can be answered. */
int riovc_link_passes(const struct riovc_snapshot *snapshot);

/* Times are in seconds and nominal: silicon may be a third off either way. */
enum riovc_link_value {
	RIOVC_LINK_LANES,
	RIOVC_LINK_LANES_SUPPORTED,
	RIOVC_LINK_GBAUD,
	RIOVC_LINK_ACKID_COUNT,
	RIOVC_LINK_ACKID_INBOUND,
	RIOVC_LINK_ACKID_OUTSTANDING,
	RIOVC_LINK_ACKID_OUTBOUND,
	RIOVC_LINK_COUNTER,
	RIOVC_LINK_PEAK,
	RIOVC_LINK_TOLERATED, /* errors a second */
	RIOVC_LINK_DEGRADED_AT, /* these three are 0 for never */
	RIOVC_LINK_FAILED_AT,
	RIOVC_LINK_CAP, /* above the failed threshold */
	RIOVC_LINK_TIMEOUT,
	RIOVC_LINK_RESPONSE_TIMEOUT,
	RIOVC_LINK_TIME_TO_LIVE, /* these three are 0 for no limit */
	RIOVC_LINK_RETRY_LIMIT,
	RIOVC_LINK_LOGICAL_RETRY_LIMIT,
};

/* Negative if the snapshot does not tell. */
double riovc_link_value(const struct riovc_snapshot *snapshot,
			enum riovc_link_value which);

/* What the partner of a port says to a link-request. */
struct riovc_link_answer {
	uint32_t ackid; /* of the packet that it expects */
	uint32_t status; /* of its input: 16 is OK */
	uint32_t requests; /* that it took */
	uint32_t aligned; /* the port has sent that packet, or sends it next */
};

/* Sends no packet across the link. -ETIMEDOUT after a few tries. */
int riovc_link_probe(struct riovc_mport *mport, const struct riovc_site *site,
		     struct riovc_link_answer *answer);

/* Clear the port's errors, captures and counter, and no setting. */
int riovc_errors_clear(struct riovc_mport *mport,
		       const struct riovc_site *site);

#ifdef __cplusplus
}
#endif

#endif
