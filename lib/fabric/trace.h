/* SPDX-License-Identifier: MIT */
/* What a trace asks of each device that a packet comes to. */
#ifndef RIOVC_LIB_FABRIC_TRACE_H
#define RIOVC_LIB_FABRIC_TRACE_H

#include "lib/fabric/fabric.h"

#define HOP_WHY_SIZE 256

/* A hop, with room for its texts. */
struct step {
	struct riovc_hop hop;
	char reg[32];
	char why[HOP_WHY_SIZE];
};

/* What an endpoint does with a packet. It may both take it and send it on. */
struct decision {
	struct step taking; /* or dropping, if it does neither */
	struct step forwarding;
	bool wide; /* given: the packet has 16-bit ids */
	bool takes;
	bool forwards;
	bool as_multicast;
};

__printf(5, 6) void step_explain(struct step *step, const char *reg, u32 offset,
				 u32 value, const char *format, ...);

/* accept.c. @device is NULL for a DSP that the scan did not reach. */
void endpoint_decide(struct riovc_fabric *fabric, struct device *device,
		     s32 node, u32 in, u32 id, struct decision *decision);

#endif
