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

/*
 * A change to a link that maintenance to @site itself crosses may cut that off
 * for good. Those that retrain wait a moment for the link, and give -ENETDOWN if
 * it stays down.
 */

/* Enabling also lifts a lockout, and lets more than maintenance pass. */
int riovc_link_enable(struct riovc_mport *mport, const struct riovc_site *site,
		      int enabled);
int riovc_link_retrain(struct riovc_mport *mport,
		       const struct riovc_site *site);

#define RIOVC_LANES_ANY 0
#define RIOVC_LANES_REDUNDANT (-1) /* one lane, and not the first */
/* Allow no more than 1, 2 or 4 lanes. */
int riovc_link_force_lanes(struct riovc_mport *mport,
			   const struct riovc_site *site, int lanes);
/* Allow one rate, or with 0 all that the port supports. */
int riovc_link_force_gbaud(struct riovc_mport *mport,
			   const struct riovc_site *site, double gbaud);
/* Whether the port may train at this rate, as it is set now. */
int riovc_link_allows_gbaud(const struct riovc_snapshot *snapshot,
			    double gbaud);

/* Each remedy ends with those before it. */
enum riovc_remedy {
	RIOVC_REMEDY_REALIGN,
	RIOVC_REMEDY_RETRAIN,
	RIOVC_REMEDY_RESET, /* the partner, which may be its whole device */
};

/* Maintenance to the partner comes by another link than this one. */
#define RIOVC_RECOVER_DETOUR 0x1U
/* The partner has register map II. */
#define RIOVC_RECOVER_MAP2 0x2U
/* @partner_pcr is known, so a Freescale partner's drain can be ended unread. */
#define RIOVC_RECOVER_PCR 0x4U

#define RIOVC_REPAIRED_LOCKOUT 0x01U
#define RIOVC_REPAIRED_DRAIN 0x02U
#define RIOVC_REPAIRED_ACKIDS 0x04U
#define RIOVC_REPAIRED_PARTNER_ACKIDS 0x08U
#define RIOVC_REPAIRED_INPUT 0x10U
#define RIOVC_REPAIRED_FAILED 0x20U

/* Zero it, and fill in the first part. */
struct riovc_recovery {
	struct riovc_site near; /* the end that can be reached */
	/*
	 * A partner that has stopped cannot be read, so its port must be known
	 * by then, or that gives -EDESTADDRREQ.
	 */
	struct riovc_site partner;
	uint32_t partner_block; /* its LP-Serial block; 0 for the usual 0x100 */
	uint32_t partner_pcr; /* its PnPCR, whose other bits must be kept */
	uint32_t flags;
	uint32_t remedy;

	uint32_t repaired; /* RIOVC_REPAIRED_* */
	uint32_t discarded; /* packets that the near end had not got across */
	uint32_t requests; /* link-requests */
	uint32_t passes;
	uint32_t reserved[4];
};

/*
 * Bring both ends' ackIDs into step, have them leave the stopped states, prove
 * the link, and clear both ends' errors. It holds the mport meanwhile, and stops
 * data at the near end. -EIO if the link is no better after a few passes, and
 * -EHOSTUNREACH if the near end is a switch that routes the partner's id elsewhere.
 */
int riovc_link_recover(struct riovc_mport *mport,
		       struct riovc_recovery *recovery);

#ifdef __cplusplus
}
#endif

#endif
