/* SPDX-License-Identifier: MIT */
/*
 * Collecting evidence. It opens no mailbox, and writes no register but for a
 * probe's link-request. @evidence starts empty, and is to be freed whatever the
 * status.
 */
#ifndef RIOVC_DOCTOR_GATHER_H
#define RIOVC_DOCTOR_GATHER_H

#include "tools/doctor/evidence.h"

struct gather_options {
	char **named; /* ports to read, whatever they belong to; ends with NULL */
	u64 interval_ms;
	bool devices;
	bool probe;
};

int gather(struct evidence *evidence, const struct gather_options *options);
/* One sample, with no wait, which keeps what @survey has read. */
int gather_survey(struct evidence *evidence, struct survey *survey);

/* The first call fills both samples of each counter, and later ones the second. */
int sample_counters(struct evidence *evidence);
/* Of the mport with this N of /dev/riovcN, or NOWHERE. */
s32 sample_mport_index(const struct evidence *evidence, u32 number);

#endif
