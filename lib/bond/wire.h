/* SPDX-License-Identifier: MIT */
/* What the lanes of a bond say to each other. See docs/bonding.md. */
#ifndef RIOVC_LIB_BOND_WIRE_H
#define RIOVC_LIB_BOND_WIRE_H

#include "lib/channel/frames.h"

#define BOND_VERSION 1

#define BOND_ASK 0x01 /* answer on this lane */
#define BOND_JOINED 0x02 /* the fields from @ack on are valid */
#define BOND_CLOSE 0x04
#define BOND_CLOSE_SEEN 0x08
#define BOND_DEGRADED 0x10 /* our port on this link is */

/* The body of RIOVC_FRAME_BOND. Each says all, so any may be lost, late or repeated. */
struct bond_status {
	u8 version;
	u8 flags;
	__be16 window;
	__be32 message_max;
	__be32 session;
	__be32 peer_session; /* or 0 */
	struct ack_head ack; /* for the trunk */
	__be32 work; /* that has come by this lane */
	__be32 final; /* with BOND_CLOSE: frames sent or still to be sent */
};

_Static_assert(sizeof(struct bond_status) <= RIOVC_BODY_MAX, "one descriptor");

/* A frame may fill a RapidIO message, so its number travels in one of its own. */
#define MARKER_HEAD \
	0x01 /* a piece follows, whose first frame has this number */
#define MARKER_MORE 0x02 /* that piece does not end its message */
#define MARKER_END 0x04 /* of a run: send a status */

/* A message of this length is a marker, unless it follows a MARKER_HEAD. */
struct bond_marker {
	u8 flags;
	u8 sequence[sizeof(u64)];
};

/* What a piece costs a link, in bytes. */
static inline u32 piece_work(u32 length)
{
	return length + 32;
}

#endif
