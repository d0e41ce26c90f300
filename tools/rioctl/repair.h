/* SPDX-License-Identifier: MIT */
/* Repairing one link of a survey, on request or unattended. */
#ifndef RIOCTL_REPAIR_H
#define RIOCTL_REPAIR_H

#include "tools/common/output.h"
#include "tools/common/survey.h"

struct repair_order {
	struct place *place; /* either end */
	enum riovc_remedy last; /* the harshest that may be tried */
	u64 partner_port; /* or UNSET */
	u64 partner_pcr; /* or UNSET */
	bool insists; /* on harsh remedies, even where the link looks sound */
	bool named; /* by the user, who so accepts what befalls the partner */
};

/* Why the link at @place needs repair, in a word; or NULL. */
const char *repair_reason(struct survey *survey, struct place *place,
			  bool probe);
/* Tries each remedy in turn, and says in @record what came of it. */
bool repair_link(struct survey *survey, const struct repair_order *order,
		 struct json_object *record);

struct repair_watch {
	struct repair_order order; /* with no place, every link */
	const char *directory; /* for the evidence */
	u64 interval_ms;
	u64 count; /* of repairs after which to stop, or UNSET */
	u64 seconds_ms; /* likewise */
};

int repair_unattended(struct survey *survey, const struct repair_watch *watch);

#endif
