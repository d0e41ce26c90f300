/* SPDX-License-Identifier: MIT */
/* What the kernel has taken note of, and would not see change. */
#ifndef RIOVC_LIB_MPORT_CLAIMS_H
#define RIOVC_LIB_MPORT_CLAIMS_H

#include "lib/mport/handle.h"

/* A device that the RapidIO core has registered, through any mport. */
struct claim {
	u32 identity;
	u32 tag;
	u16 destid; /* a switch borrows an endpoint's */
	u8 hops;
	bool is_switch;
	bool ours; /* it was found through this mport */
};

struct claims {
	struct claim *devices; /* to be freed with free() */
	u32 count;
	bool enumerated; /* the core holds the mport's own id */
	bool mailbox_opened; /* by riovc or by another driver */
};

int mport_claims(struct riovc_mport *mport, struct claims *claims);

#endif
