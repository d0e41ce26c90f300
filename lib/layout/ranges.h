/* SPDX-License-Identifier: MIT */
/* The fewest ranges, with the earliest winning, that treat ids as wanted. */
#ifndef RIOVC_LIB_RANGES_H
#define RIOVC_LIB_RANGES_H

#include "lib/layout/tables.h"

/* An id's outcome is a DSP's port, or that no range holds it. */
#define OUTCOME_NONE 4
#define OUTCOMES 5
#define OUTCOMES_ANY (BIT(OUTCOMES) - 1)

/* Far more than the 17 that eight ranges can tell apart. */
#define SPANS_MAX 48

struct span {
	u32 first;
	u32 last;
	u32 outcomes; /* a bit for each that will do */
};

struct spans {
	struct span spans[SPANS_MAX];
	u32 count;
	bool overflowed;
	/* By first span, end and the outcome that later ranges give. */
	u8 fewest[SPANS_MAX + 1][SPANS_MAX + 1][OUTCOMES];
};

/* In rising order. Ids that are not added may have any outcome. */
void spans_add(struct spans *spans, u32 first, u32 last, u32 outcomes);
/* Returns how many it wrote to @ranges, which has room for SPANS_MAX. */
u32 spans_cover(struct spans *spans, struct layout_range *ranges);

#endif
