/* SPDX-License-Identifier: MIT */
/*
 * libriovc: one channel over several links. See docs/bonding.md.
 *
 * A bond is a channel, and every call and promise of <riovc/riovc.h> holds for
 * it. It lives for as long as one of its links does.
 */
#ifndef RIOVC_BOND_H
#define RIOVC_BOND_H

#include <riovc/riovc.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RIOVC_BOND_LINKS_MAX 8

/* This end sends on it only in place of another link. */
#define RIOVC_BOND_LINK_SPARE 0x1U

struct riovc_bond_link {
	uint32_t port; /* of the context */
	uint32_t peer; /* the id of the mport at the other end */
	uint32_t flags; /* RIOVC_BOND_LINK_* */
	uint32_t reserved; /* zero */
};

/*
 * As riovc_open(), over @count links that share no port and no peer. The other
 * end must be a bond too, and a link is used if both ends name it, in any order.
 * If the other end is an ordinary channel, calls fail with -EPROTO. The HOST
 * does not steer a bond.
 *
 * RIOVC_OPT_WINDOW is for each link that is no spare. RIOVC_OPT_PORT is ignored.
 */
int riovc_bond_open(struct riovc_context *context, const char *name,
		    const struct riovc_bond_link *links, unsigned int count,
		    const struct riovc_options *options,
		    struct riovc_channel **channel);

/* How many links it has; 0 for a channel that is no bond. */
unsigned int riovc_bond_links(const struct riovc_channel *channel);

/* From the best to the worst. */
enum riovc_bond_state {
	RIOVC_BOND_ACTIVE,
	RIOVC_BOND_SPARE, /* sound, and not needed */
	RIOVC_BOND_RECOVERING, /* sound again, but not for long enough */
	RIOVC_BOND_LOSSY, /* it has lately lost many frames */
	RIOVC_BOND_DEGRADED, /* by the error counter of either end's port */
	RIOVC_BOND_STALLED, /* it answers, but its data does not arrive */
	RIOVC_BOND_DOWN, /* it does not answer, or is not connected */
};

/* Such as "active"; "unknown" for any other value. */
const char *riovc_bond_state_name(enum riovc_bond_state state);

enum riovc_bond_stat {
	RIOVC_BOND_STAT_STATE, /* enum riovc_bond_state */
	RIOVC_BOND_STAT_CARRYING, /* 1 if this end sends on it now */
	RIOVC_BOND_STAT_BYTES_SENT, /* also those that another link had before */
	RIOVC_BOND_STAT_BYTES_RECEIVED, /* that came by it first */
	RIOVC_BOND_STAT_FAILURES, /* times that it has ceased to be sound */
	RIOVC_BOND_STAT_TAKEN_OVER, /* frames that another link had before */
	RIOVC_BOND_STAT_RETRANSMITS, /* frames that it lost and repaired */
	RIOVC_BOND_STAT_PATH, /* enum riovc_path, for sending */
	RIOVC_BOND_STAT_RECEIVE_PATH,
};

/* @link is an index into the array that the bond was opened with. */
int64_t riovc_bond_stat(struct riovc_channel *channel, unsigned int link,
			enum riovc_bond_stat stat);

#ifdef __cplusplus
}
#endif

#endif
