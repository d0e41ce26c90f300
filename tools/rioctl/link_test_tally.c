// SPDX-License-Identifier: MIT
/* Borrowing ports' error counters for a while. */
#include <stdlib.h>

#include <riovc/decode.h>

#include "tools/common/message.h"
#include "tools/rioctl/link_test.h"

/* No leak and no cap. */
#define RATE_EMPTY REG_RATE_CAP
/* An error between reading and emptying is lost, so that is put off. */
#define EMPTY_FROM 64

void interruption_catch(void)
{
	static const int endings[] = { SIGHUP,	SIGINT,	 SIGQUIT, SIGPIPE,
				       SIGTERM, SIGALRM, SIGUSR1, SIGUSR2,
				       SIGXCPU, 0 };

	signals_note(endings, SA_RESTART);
}

void tally_add(struct tally *tally, struct place *place)
{
	tally->ports = must(reallocarray(tally->ports, tally->count + 1,
					 sizeof(*tally->ports)));
	tally->ports[tally->count++] = (struct tally_port){ .place = place };
}

static int write_rates(const struct tally *tally, struct riovc_rates rates,
		       u32 mask)
{
	rates.mask = mask;
	return riovc_rates_set(tally->survey->mport, &rates);
}

int tally_arm(struct tally *tally, struct tally_port *port)
{
	const struct riovc_snapshot *snapshot = &port->place->snapshot;
	const struct riovc_rates counting = {
		.site = port->place->site,
		.enable = REG_DETECT_SERIAL |
			  snapshot->regs[RIOVC_SNAP_RATE_ENABLE],
		.rate = RATE_EMPTY,
	};

	if (port->place->sight != SIGHT_READ ||
	    !riovc_snapshot_has(snapshot, RIOVC_SNAP_RATE))
		return STATUS_DONE;
	port->saved = (struct riovc_rates){
		.site = port->place->site,
		.enable = snapshot->regs[RIOVC_SNAP_RATE_ENABLE],
		.rate = snapshot->regs[RIOVC_SNAP_RATE],
		.thresholds = snapshot->regs[RIOVC_SNAP_THRESHOLDS],
	};
	port->armed = true;
	/* The thresholds go first, or a counter that no longer leaks meets one. */
	if (write_rates(tally, counting, RIOVC_RATES_THRESHOLDS) ||
	    write_rates(tally, counting, RIOVC_RATES_ENABLE | RIOVC_RATES_RATE))
		return complain(STATUS_FAILED, "cannot arm %s: %s",
				port->place->name, riovc_last_error());
	return STATUS_DONE;
}

static void collect(struct tally *tally, struct tally_port *port)
{
	const struct riovc_rates empty = { .site = port->saved.site,
					   .rate = RATE_EMPTY };
	const u32 counter = port->place->snapshot.regs[RIOVC_SNAP_RATE] &
			    REG_RATE_COUNTER;
	/* If it fell, somebody has cleared the port. */
	const bool fell = counter < port->counter;
	const u32 rise = fell ? counter : counter - port->counter;

	port->errors += rise;
	port->at_least |= fell || counter == REG_RATE_COUNTER;
	port->counter = counter;
	tally->steepest = max_t(u32, tally->steepest, rise);
	if (counter >= EMPTY_FROM &&
	    !write_rates(tally, empty, RIOVC_RATES_RATE))
		port->counter = 0;
}

const struct place *tally_collect(struct tally *tally)
{
	const struct place *lost = NULL;

	tally->steepest = 0;
	survey_forget(tally->survey);
	for (u32 i = 0; i < tally->count; i++) {
		struct tally_port *port = &tally->ports[i];

		if (!port->armed)
			continue;
		if (survey_read(tally->survey, port->place)) {
			collect(tally, port);
		} else {
			port->at_least = true;
			lost = lost ?: port->place;
		}
	}
	return lost;
}

/* For the caller to free, or NULL. */
static char *error_names(u32 detect)
{
	char *names = NULL;

	for (u32 mask = BIT(31); mask; mask >>= 1) {
		const struct riovc_error_type *type = riovc_port_error(mask);

		if (detect & mask && type)
			append(&names, "%s%s", names ? "," : "", type->name);
	}
	return names;
}

void tally_put_port(const struct tally_port *port, struct json_object *record)
{
	const struct place *place = port->place;
	char *names = NULL;

	/* The bits may be older than this count, so they say nothing of a 0. */
	if (place->sight == SIGHT_READ && (port->errors || !port->armed))
		names = error_names(place->snapshot.regs[RIOVC_SNAP_DETECT]);
	put_optional(record, "errors", port->armed ? (s64)port->errors : -1);
	put_flag(record, "at_least", port->at_least);
	put_text(record, "detected", names);
	free(names);
}

u64 tally_report(struct tally *tally, struct json_object *record)
{
	struct json_object *list;
	bool counted = false;
	u64 total = 0;

	for (u32 i = 0; i < tally->count; i++) {
		total += tally->ports[i].errors;
		counted |= tally->ports[i].armed;
	}
	put_optional(record, "errors", counted ? (s64)total : -1);
	list = put_list(record, "ports");
	for (u32 i = 0; i < tally->count; i++) {
		struct tally_port *port = &tally->ports[i];
		struct json_object *entry = add_record(list);

		put_text(entry, "port", port->place->name);
		tally_put_port(port, entry);
		port->errors = 0;
		port->at_least = false;
	}
	return total;
}

static int restore(struct tally *tally, const struct tally_port *port)
{
	const struct riovc_rates *saved = &port->saved;
	const bool reached = survey_read(tally->survey, port->place);

	if (reached &&
	    !write_rates(tally, *saved,
			 RIOVC_RATES_ENABLE | RIOVC_RATES_RATE) &&
	    !write_rates(tally, *saved, RIOVC_RATES_THRESHOLDS))
		return STATUS_DONE;
	return complain(
		STATUS_FAILED,
		"%s is left with no thresholds: %s. It had PnERECSR 0x%08x, PnERCSR 0x%08x and PnERTCSR 0x%08x; use 'rioctl err set' or 'err apply' once it can be reached",
		port->place->name,
		reached ? riovc_last_error() : port->place->why, saved->enable,
		saved->rate, saved->thresholds);
}

int tally_end(struct tally *tally)
{
	int status = STATUS_DONE;

	survey_forget(tally->survey);
	/* Farthest first: a threshold that is back could close the way there. */
	for (u32 i = tally->count; i--;)
		if (tally->ports[i].armed)
			status = restore(tally, &tally->ports[i]) ?: status;
	free(tally->ports);
	tally->ports = NULL;
	tally->count = 0;
	return status;
}
