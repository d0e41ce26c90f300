// SPDX-License-Identifier: MIT
/* rioctl link set, which takes care not to cut off its own way to the port. */
#include <stdlib.h>

#include <riovc/riovc.h>

#include "tools/common/message.h"
#include "tools/common/survey.h"
#include "tools/rioctl/link.h"

static bool enable, disable, retrain, force;
static u64 lanes = UNSET, rate = UNSET;

static const int lane_choices[] = { RIOVC_LANES_ANY, 1, 2, 4,
				    RIOVC_LANES_REDUNDANT };
static const double rate_choices[] = { 0, 1.25, 2.5,	 3.125,
				       5, 6.25, 10.3125, 12.5 };

static const struct setting settings[] = {
	{ "enable", NULL, "turn the port on, and let all packets pass",
	  VALUE_FLAG, .value = &enable },
	{ "disable", NULL, "turn its drivers off", VALUE_FLAG,
	  .value = &disable },
	{ "retrain", NULL, "take the link down and up again", VALUE_FLAG,
	  .value = &retrain },
	{ "lanes", "any|1|2|4|redundant",
	  "force a width; redundant is one spare lane", VALUE_CHOICE,
	  .value = &lanes },
	{ "gbaud", "any|1.25|2.5|3.125|5|6.25|10.3125|12.5", "force a rate",
	  VALUE_CHOICE, .value = &rate },
	{ "force", NULL, "even if the port can then no longer be reached",
	  VALUE_FLAG, .value = &force },
	{}
};

/* Maintenance enters the device by this very port. */
static bool is_entry(const struct place *place)
{
	return place->via &&
	       (place->via == place->partner ||
		(!place->partner &&
		 place->snapshot.site.port ==
			 (u8)place->snapshot.regs[RIOVC_SNAP_PORT_INFO]));
}

static int check_reach(const struct place *place)
{
	const struct place *partner = place->partner;

	if (force || !is_entry(place))
		return STATUS_DONE;
	if (disable)
		return complain(
			STATUS_USAGE,
			"%s is the way in to its device, so it could not be enabled again from here; disable %s instead, or add --force",
			place->name, partner ? partner->name : "its partner");
	if (rate != UNSET && rate &&
	    (!partner ||
	     !riovc_link_allows_gbaud(&partner->snapshot, rate_choices[rate])))
		return complain(
			STATUS_USAGE,
			"%s is the way in to its device, and its partner is not known to allow %g Gbaud, so the link could stay down for good; add --force to do it even so",
			place->name, rate_choices[rate]);
	return STATUS_DONE;
}

static int change(struct riovc_mport *mport, const struct place *place)
{
	const struct riovc_site *site = &place->site;
	/* An entry port would never hear that it is to come up again. */
	const struct place *trainer = is_entry(place) ? place->partner : place;
	int error = 0;

	if (retrain && !trainer)
		return complain(
			STATUS_USAGE,
			"%s is the way in to its device; retrain its partner instead",
			place->name);
	if (disable)
		error = riovc_link_enable(mport, site, false);
	if (!error && lanes != UNSET)
		error = riovc_link_force_lanes(mport, site,
					       lane_choices[lanes]);
	/* The next change may be the one that brings it up. */
	if ((!error || error == -ENETDOWN) && rate != UNSET)
		error = riovc_link_force_gbaud(mport, site, rate_choices[rate]);
	if ((!error || error == -ENETDOWN) && enable)
		error = riovc_link_enable(mport, site, true);
	if (!error && retrain)
		error = riovc_link_retrain(mport, &trainer->site);

	/* Its last write cannot be answered. */
	if (!error || (disable && is_entry(place) && error == -EIO))
		return STATUS_DONE;
	return complain(STATUS_FAILED, "%s: %s", place->name,
			riovc_last_error());
}

static int set(char **operands)
{
	struct survey survey;
	struct place *place;
	int status;

	if (!enable && !disable && !retrain && lanes == UNSET && rate == UNSET)
		return complain(
			STATUS_USAGE,
			"give --enable, --disable, --retrain, --lanes or --gbaud");
	if (disable && (enable || retrain))
		return complain(STATUS_USAGE, "--disable contradicts --%s",
				enable ? "enable" : "retrain");

	status = survey_open(&survey, false);
	status = status ?: survey_find(&survey, operands[0], &place);
	status = status ?: survey_need(&survey, place);
	status = status ?: check_reach(place);
	status = status ?: change(survey.mport, place);
	if (!status)
		link_show_one(&survey, place);
	survey_close(&survey);
	return status;
}

const struct verb link_set_verb = {
	.name = "set",
	.operands = "[NODE/PORT]",
	.summary =
		"Enable, disable or retrain a port, or force its width or rate",
	.details =
		"The default is the mport's own port. Packets on the link may be lost meanwhile;\nchannels send theirs again.",
	.settings = { settings },
	.max_operands = 1,
	.run = set,
};
