// SPDX-License-Identifier: MIT
#include <signal.h>
#include <stdlib.h>

#include <common/parts.h>
#include <riovc/riovc.h>

#include "tools/common/message.h"
#include "tools/rioctl/link.h"
#include "tools/rioctl/repair.h"

static const char *const remedy_names[] = { "realign", "retrain", "reset" };

static const char *repaired_name(u32 bit)
{
	static const char *const names[] = { "lockout", "drain",
					     "ackids",	"partner-ackids",
					     "input",	"failed" };

	return names[__builtin_ctz(bit)];
}

/* The end through which the other is reached, or else one that can be read. */
static struct place *near_end(struct survey *survey, struct place *place)
{
	struct place *partner = place->partner;

	if (!partner || partner->via == place)
		return place;
	return place->via == partner || !survey_read(survey, place) ? partner :
								      place;
}

static const char *trouble_at(const struct place *place)
{
	const enum riovc_link_state state = riovc_link_state(&place->snapshot);

	return state <= RIOVC_LINK_FAILED ? riovc_link_state_name(state) : NULL;
}

const char *repair_reason(struct survey *survey, struct place *place,
			  bool probe)
{
	struct place *near = near_end(survey, place), *far = near->partner;
	struct riovc_link_answer answer;

	if (!survey_read(survey, near) ||
	    riovc_link_state(&near->snapshot) == RIOVC_LINK_DISABLED)
		return NULL;
	if (trouble_at(near))
		return trouble_at(near);
	/* Before any packet can trip on it. */
	if (probe && !riovc_link_probe(survey->mport, &near->site, &answer) &&
	    !answer.aligned)
		return "misaligned";
	if (far && survey_read(survey, far))
		return trouble_at(far);
	return far && far->via == near && far->sight == SIGHT_SILENT ?
		       "silent" :
		       NULL;
}

static struct riovc_recovery describe(const struct place *near,
				      const struct repair_order *order)
{
	const struct place *far = near->partner;
	struct riovc_recovery recovery = {
		.near = near->site,
		.partner = far->site,
		.flags = far->via == near ? 0 : RIOVC_RECOVER_DETOUR,
	};
	const u32 block = far->snapshot.regs[RIOVC_SNAP_SERIAL_BLOCK];

	if (order->partner_port != UNSET)
		recovery.partner.port = order->partner_port;
	if (order->partner_pcr != UNSET || far->has_pcr)
		recovery.flags |= RIOVC_RECOVER_PCR;
	recovery.partner_pcr = order->partner_pcr != UNSET ?
				       order->partner_pcr :
				       far->pcr;
	recovery.partner_block = REG_GET(REG_BLOCK_NEXT, block);
	if (block ? block & REG_BLOCK_MAP2 :
		    far->node && !strncmp(far->node->part->name, "rxs",
					  strlen("rxs")))
		recovery.flags |= RIOVC_RECOVER_MAP2;
	return recovery;
}

/* Ended half way, a repair would leave the port's output disabled. */
static int recover_undisturbed(struct riovc_mport *mport,
			       struct riovc_recovery *recovery)
{
	sigset_t all, saved;
	int error;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &saved);
	error = riovc_link_recover(mport, recovery);
	sigprocmask(SIG_SETMASK, &saved, NULL);
	return error;
}

/* A reset takes a switch's routes with it, and so every other link's traffic. */
static enum riovc_remedy last_remedy(const struct repair_order *order,
				     const struct place *far)
{
	const bool endpoint = far->node && far->node->part->kind != PART_SWITCH;

	return order->named || endpoint ?
		       order->last :
		       min_t(u32, order->last, RIOVC_REMEDY_RETRAIN);
}

/* Then it is the partner that is silent, and it may only be starting. */
static bool is_sound(const struct survey *survey, const struct place *near)
{
	struct riovc_link_answer answer;
	struct riovc_snapshot snapshot;

	return !riovc_snapshot_take(survey->mport, &near->site, &snapshot) &&
	       riovc_link_passes(&snapshot) &&
	       !riovc_link_probe(survey->mport, &near->site, &answer) &&
	       answer.aligned;
}

static char *explain_silence(const struct place *far)
{
	const bool freescale = far->node && !far->has_pcr &&
			       (far->node->part->identity &
				REG_IDENTITY_VENDOR) ==
				       REG_IDENTITY_VENDOR_FREESCALE;

	return format_text(
		"the link is sound, but %s does not answer; check that it has started, and the routes back%s",
		far->name,
		freescale ? ". If it drains, give --partner-pcr" : "");
}

static char *explain_failure(int error)
{
	return format_text("%s%s", riovc_last_error(),
			   error == -EDESTADDRREQ ?
				   "; give --partner-port, or a plan" :
				   "");
}

static void add_up(struct riovc_recovery *total,
		   const struct riovc_recovery *recovery)
{
	total->remedy = recovery->remedy;
	total->repaired |= recovery->repaired;
	total->discarded += recovery->discarded;
	total->requests += recovery->requests;
	total->passes += recovery->passes;
}

/* Returns why it failed, or NULL. @total sums what the tries did. */
static char *escalate(struct survey *survey, const struct repair_order *order,
		      const struct place *near, struct riovc_recovery *total)
{
	struct riovc_recovery recovery = describe(near, order);

	for (;; recovery.remedy++) {
		const int error = recover_undisturbed(survey->mport, &recovery);
		bool last = recovery.remedy >=
				    last_remedy(order, near->partner) ||
			    (error != -EIO && error != -ETIMEDOUT &&
			     error != -ENETDOWN);
		char *why;

		add_up(total, &recovery);
		if (!error)
			return NULL;
		/* Now, since is_sound() may leave another error. */
		why = explain_failure(error);
		if (error == -EIO && !(recovery.flags & RIOVC_RECOVER_DETOUR) &&
		    is_sound(survey, near)) {
			free(why);
			why = explain_silence(near->partner);
			last |= !order->insists;
		}
		if (last)
			return why;
		free(why);
	}
}

static char *obstacle(struct survey *survey, const struct repair_order *order,
		      struct place *near)
{
	struct place *far = near->partner;

	if (!survey_read(survey, near))
		return format_text("neither end can be read: %s", near->why);
	if (!far)
		return format_text(
			"its partner is not known; a plan with that link would tell");
	if (far->shy && !order->named)
		return format_text(
			"this %s is written to only if it is named: rioctl link recover %s",
			far->node->part->name, far->name);
	if (far->site.flags & RIOVC_SITE_REMOTE && !far->via)
		return format_text(
			"by the plan, no route from here leads to %s",
			far->name);
	return NULL;
}

bool repair_link(struct survey *survey, const struct repair_order *order,
		 struct json_object *record)
{
	struct place *near = near_end(survey, order->place),
		     *far = near->partner;
	struct riovc_recovery total = {};
	char *why = obstacle(survey, order, near);
	const bool tried = !why;
	bool repaired;

	if (tried)
		why = escalate(survey, order, near, &total);
	repaired = !why;
	survey_forget(survey);
	if (repaired) {
		survey_read(survey, near);
		survey_read(survey, far);
		err_forget_elsewhere(near);
		err_forget_elsewhere(far);
	}

	put_text(record, "port", near->name);
	put_text(record, "partner", far ? far->name : NULL);
	put_flag(record, "ok", repaired);
	put_text(record, "remedy", tried ? remedy_names[total.remedy] : NULL);
	put_names(record, "repaired", total.repaired, repaired_name);
	put_number(record, "discarded", total.discarded);
	put_number(record, "link_requests", total.requests);
	put_number(record, "passes", total.passes);
	put_text(record, "why", why);
	free(why);
	return repaired;
}
