// SPDX-License-Identifier: MIT
/* rioctl err inject: a Freescale port damages what it sends, for a while. */
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include <common/clock.h>

#include "tools/common/message.h"
#include "tools/rioctl/link.h"
#include "tools/rioctl/link_test.h"

#define LANES 4
#define COLLECT_MS 20
/* The driver ends it if this program stalls, and must not do so first. */
#define GRACE_MS 1000
/* A character has 10 bits. */
#define CHARACTERS_PER_GBAUD 1e8

static const char *lanes = "0";
static bool unconfirmed;
static u64 spacing = 1U << 20;
static u64 duration_ms = 5000;

const struct setting inject_settings[] = {
	{ "unconfirmed", NULL,
	  "write PnSLEICR, though its fields are unconfirmed", VALUE_FLAG,
	  .value = &unconfirmed },
	{ "lanes", "LIST", "such as 0,2; or all, or together (default 0)",
	  VALUE_TEXT, .value = &lanes },
	{}
};

/* The lane bits of PnSLEICR for a link of @width, or 0. */
static u32 lane_bits(u32 width)
{
	u32 bits = 0;

	if (!strcasecmp(lanes, "together"))
		return REG_FSL_SLEICR_TOGETHER;
	if (!strcasecmp(lanes, "all"))
		return ~(U32_MAX >> width);
	for (const char *at = lanes; *(at += strspn(at, ", ")); at++) {
		if ((u32)(*at - '0') >= width || !strchr(", ", at[1]))
			return 0;
		bits |= REG_FSL_SLEICR_LANE0 >> (*at - '0');
	}
	return bits;
}

int inject_check_options(void)
{
	if (!lane_bits(LANES))
		return complain(
			STATUS_USAGE,
			"--lanes lists lanes from 0 to 3, such as 0,2, or is all or together, not '%s'",
			lanes);
	if (!unconfirmed)
		return complain(
			STATUS_USAGE,
			"injection damages a live link, and no manual confirms the fields of PnSLEICR; add --unconfirmed to write it all the same");
	return STATUS_DONE;
}

bool inject_is_possible(const struct place *place)
{
	return place->sight == SIGHT_READ &&
	       riovc_snapshot_has(&place->snapshot, RIOVC_SNAP_SLEICR);
}

static u32 width_of(const struct place *place)
{
	const double width = riovc_link_value(&place->snapshot,
					      RIOVC_LINK_LANES);

	return width >= 1 && width < LANES ? (u32)width : LANES;
}

int inject_value(const struct place *place, u64 characters, u32 *value)
{
	const u32 width = width_of(place);

	if (!inject_is_possible(place))
		return complain(
			STATUS_USAGE,
			"%s cannot inject errors: only Freescale ports do",
			place->name);
	if (!lane_bits(width))
		return complain(
			STATUS_USAGE,
			"%s runs on %u lane%s, counted from 0, so --lanes cannot be '%s'",
			place->name, width, width == 1 ? "" : "s", lanes);
	*value = lane_bits(width) |
		 (u32)((characters + REG_FSL_SLEICR_CHARACTERS / 2) /
		       REG_FSL_SLEICR_CHARACTERS);
	return STATUS_DONE;
}

u32 inject_spacing(u32 value)
{
	return (value & REG_FSL_SLEICR_RANGE) * REG_FSL_SLEICR_CHARACTERS;
}

struct injection {
	struct survey survey;
	struct tally tally; /* of the partner, if that is known */
	struct place *place;
	struct json_object *record;
	u32 value;
};

static void put_programmed(const struct injection *injection)
{
	const struct place *place = injection->place;
	const double gbaud = riovc_link_value(&place->snapshot,
					      RIOVC_LINK_GBAUD);
	const int streams = __builtin_popcount(injection->value &
					       REG_FSL_SLEICR_LANES);
	struct json_object *record = injection->record;

	put_text(record, "port", place->name);
	put_hex(record, "sleicr", injection->value);
	put_text(record, "lanes", lanes);
	put_number(record, "spacing", inject_spacing(injection->value));
	/* The gaps are even from none to the spacing. */
	if (gbaud > 0)
		put_real(record, "nominal_per_s",
			 2 * streams * gbaud * CHARACTERS_PER_GBAUD /
				 inject_spacing(injection->value));
	else
		put_text(record, "nominal_per_s", NULL);
}

/* One that is armed is left so, since it may be its thresholds that are tried. */
static int prepare_partner(struct injection *injection)
{
	struct place *partner = injection->place->partner;

	if (!partner)
		return STATUS_DONE;
	tally_add(&injection->tally, partner);
	if (!survey_read(&injection->survey, partner) ||
	    partner->snapshot.regs[RIOVC_SNAP_RATE_ENABLE] & REG_DETECT_SERIAL)
		return STATUS_DONE;
	return tally_arm(&injection->tally, injection->tally.ports);
}

static void put_partner(struct injection *injection)
{
	struct place *partner = injection->place->partner;
	struct json_object *record = injection->record;
	const struct riovc_snapshot *snapshot;

	put_text(record, "partner", partner ? partner->name : NULL);
	if (!partner)
		return;
	tally_collect(&injection->tally);
	survey_read(&injection->survey, partner);
	tally_put_port(injection->tally.ports, record);
	if (partner->sight != SIGHT_READ) {
		put_text(record, "why", partner->why);
		return;
	}
	snapshot = &partner->snapshot;
	put_text(record, "state",
		 riovc_link_state_name(riovc_link_state(snapshot)));
	if (injection->tally.ports->armed)
		return;
	put_optional(record, "counter",
		     (s64)riovc_link_value(snapshot, RIOVC_LINK_COUNTER));
	put_optional(record, "peak",
		     (s64)riovc_link_value(snapshot, RIOVC_LINK_PEAK));
}

static int damage_link(struct injection *injection)
{
	const struct place *place = injection->place;
	struct riovc_mport *mport = injection->survey.mport;
	const u64 start_ns = clock_ns();
	int status = STATUS_DONE;

	if (riovc_port_inject(mport, &place->site, injection->value,
			      duration_ms + GRACE_MS))
		return complain(STATUS_FAILED, "cannot inject at %s: %s",
				place->name, riovc_last_error());
	message_print("injecting at %s for %g s", place->name,
		      (double)duration_ms / 1000);
	while (!interrupted() &&
	       clock_ns() - start_ns < duration_ms * NSEC_PER_MSEC) {
		usleep(1000 * min_t(u64, COLLECT_MS, duration_ms));
		tally_collect(&injection->tally);
	}
	if (riovc_port_inject(mport, &place->site, 0, 0))
		status = complain(STATUS_FAILED,
				  "%s may still be injecting: %s", place->name,
				  riovc_last_error());

	injection->record = new_record();
	put_programmed(injection);
	put_real(injection->record, "seconds",
		 (double)(clock_ns() - start_ns) / NSEC_PER_SEC);
	put_partner(injection);
	return status;
}

static int run(char **operands)
{
	struct injection injection = { .tally.survey = &injection.survey };
	struct survey *survey = &injection.survey;
	int status = inject_check_options() ?:
					      survey_open(survey, link_devices);

	if (status)
		return status;
	interruption_catch();
	status = survey_find(survey, operands[0], &injection.place);
	status = status ?: survey_need(survey, injection.place);
	status = status ?:
			  inject_value(injection.place, spacing,
				       &injection.value);
	status = status ?: prepare_partner(&injection);
	status = status ?: damage_link(&injection);
	status = tally_end(&injection.tally) ?: status;
	if (injection.record)
		print_record(injection.record);
	survey_close(survey);
	return status;
}

static const struct setting own_settings[] = {
	{ "spacing", "CHARACTERS",
	  "the longest gap between errors (default 1M)", VALUE_BYTES,
	  .value = &spacing, .min = REG_FSL_SLEICR_CHARACTERS,
	  .max = INJECT_SPACING_MAX },
	{ "seconds", "SECONDS", "turn it off after this long (default 5)",
	  VALUE_SECONDS, .value = &duration_ms, .min = 1,
	  .max = RIOVC_INJECT_MS_MAX - GRACE_MS },
	{}
};

const struct verb err_inject_verb = {
	.name = "inject",
	.operands = "[NODE/PORT]",
	.summary = "Have a Freescale port damage what it sends, for a while",
	.details =
		"It ends after --seconds or on a signal, and then shows what the partner saw.\n"
		"If this program is killed, the driver turns it off.",
	.settings = { inject_settings, own_settings, link_device_settings },
	.max_operands = 1,
	.run = run,
};
