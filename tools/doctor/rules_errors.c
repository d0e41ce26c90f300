// SPDX-License-Identifier: MIT
/* Errors on links that still carry packets. */
#include <stdlib.h>

#include <common/regs.h>

#include "tools/common/explain.h"
#include "tools/common/message.h"
#include "tools/doctor/diagnosis.h"
#include "tools/doctor/words.h"

#define DAMAGED_PACKETS (REG_DETECT_PACKET_CRC | REG_DETECT_PACKET_TOO_LONG)
#define DAMAGED_SYMBOLS                                         \
	(REG_DETECT_CORRUPT_SYMBOL | REG_DETECT_BAD_CHARACTER | \
	 REG_DETECT_IDLE1_DATA | REG_DETECT_DESCRAMBLER |       \
	 REG_DETECT_ORDERED_SEQUENCE | REG_DETECT_DELINEATION)
#define DAMAGE (DAMAGED_PACKETS | DAMAGED_SYMBOLS)
#define THRESHOLDS (REG_PORT_STATUS_FAILED | REG_PORT_STATUS_DEGRADED)

static u32 errors_of(const struct seen_port *port)
{
	return port ? port->errors & REG_DETECT_SERIAL : 0;
}

static char *last_capture(const struct seen_port *port)
{
	const struct riovc_snapshot *last = NULL;
	char *live = port_is_read(port) ?
			     explain_link_capture(&port->snapshot) :
			     NULL;

	for (const struct seen_event *seen = port->events; seen;
	     seen = seen->next)
		if (seen->event.snapshot.regs[RIOVC_SNAP_ATTRIBUTES] &
		    REG_ATTRIBUTES_VALID)
			last = &seen->event.snapshot;
	return live ?: last ? explain_link_capture(last) : NULL;
}

static char *describe(const struct seen_port *port)
{
	const u32 rate = port_reg(port, RIOVC_SNAP_RATE);
	const struct seen_port *partner = port->partner;
	char *capture = last_capture(port);
	char *text = format_text("It has detected ");

	append_owned(&text, port_error_names(errors_of(port)));
	if (errors_of(partner)) {
		append(&text, ", and %s has detected ", partner->name);
		append_owned(&text, port_error_names(errors_of(partner)));
	}
	append(&text, ".");
	if (rate & REG_RATE_PEAK)
		append(&text, " Its counter is %u, and has been %u.",
		       REG_GET(REG_RATE_COUNTER, rate),
		       REG_GET(REG_RATE_PEAK, rate));
	if (capture)
		append(&text, " Last captured: %s.", capture);
	free(capture);
	return text;
}

/* Old errors look just like new ones, until they are cleared. */
static char *next_step(const struct evidence *evidence,
		       const struct seen_port *port, char **text)
{
	const struct seen_port *partner = port->partner;
	char *next = port_command(evidence, port, "err clear", "");

	if (errors_of(port) & DAMAGE)
		append(text,
		       " Suspect the cable, the connectors or the transmitter at %s.",
		       partner ? partner->name : "the far end");
	append(text, " Clear the errors to see whether more come.");
	if (errors_of(partner) && port_is_read(partner)) {
		append(&next, " && ");
		append_owned(&next,
			     port_command(evidence, partner, "err clear", ""));
	}
	return next;
}

static enum finding_kind kind_of(const struct seen_port *port, u32 status)
{
	const u32 errors = errors_of(port);

	if (status & REG_PORT_STATUS_FAILED)
		return FINDING_LINK_FAILED;
	if (status & REG_PORT_STATUS_DEGRADED)
		return FINDING_LINK_DEGRADED;
	if (errors & DAMAGED_PACKETS)
		return FINDING_CRC_ERRORS;
	if (errors & DAMAGED_SYMBOLS)
		return FINDING_SYMBOL_ERRORS;
	return errors == REG_DETECT_NOT_ACCEPTED ? FINDING_PACKETS_REFUSED :
						   FINDING_PROTOCOL_ERRORS;
}

/* Returns whether it now holds or drops what it should send. */
static bool add_failure(const struct seen_port *port, char **text)
{
	const u32 control = port_reg(port, RIOVC_SNAP_CONTROL);
	const bool drops = control & REG_PORT_CONTROL_DROP_ON_FAILED;

	if (!(port_reg(port, RIOVC_SNAP_STATUS) & REG_PORT_STATUS_FAILED) ||
	    (!drops && !(control & REG_PORT_CONTROL_STOP_ON_FAILED)))
		return false;
	append(text, " %s is set to %s once it has failed.", port->name,
	       drops ? "drop packets" : "stop sending");
	return true;
}

/* Every link has errors. These were counted, stayed below the alarm, and are gone. */
static bool is_tolerated(const struct seen_port *port, u32 status)
{
	const double peak = port_value(port, RIOVC_LINK_PEAK);

	return !(status & THRESHOLDS) && peak > 0 &&
	       peak < port_value(port, RIOVC_LINK_DEGRADED_AT) &&
	       port_value(port, RIOVC_LINK_COUNTER) == 0 &&
	       errors_of(port) & port_reg(port, RIOVC_SNAP_RATE_ENABLE);
}

/* With @echo, the partner's alarm only repeats this port's errors. */
static void report_errors(struct diagnosis *diagnosis,
			  const struct seen_port *port, bool echo)
{
	const u32 status = port->status | (echo ? port->partner->status : 0);
	const enum finding_kind kind = kind_of(port, status);
	const bool tolerated = is_tolerated(port, status);
	char *text = describe(port);
	bool cut = add_failure(port, &text);
	char *next;

	if (echo)
		cut |= add_failure(port->partner, &text);
	explain(diagnosis, port,
		EXPLAINS_ERRORS | (cut ? EXPLAINS_SILENCE | EXPLAINS_LOSS : 0));
	if (!check_captures(diagnosis, port, &text) ||
	    kind == FINDING_LINK_FAILED) {
		next = next_step(diagnosis->evidence, port, &text);
		report(diagnosis, kind, port->name, next, "%s%s", text,
		       tolerated ?
			       " They are within what the port is set to tolerate." :
			       "")
			->advice = tolerated;
	}
	free(text);
}

/* The end that receives damage says most; the other only hears of it. */
static u32 weight(const struct seen_port *port)
{
	if (!port)
		return 0;
	if (errors_of(port) & DAMAGE)
		return 3;
	if (errors_of(port) & ~REG_DETECT_NOT_ACCEPTED)
		return 2;
	return errors_of(port) || port->status & THRESHOLDS;
}

static void check_link(struct diagnosis *diagnosis,
		       const struct seen_port *port)
{
	const struct seen_port *partner = port->partner;

	if (errors_of(port) & DAMAGE && errors_of(partner) & DAMAGE) {
		report_errors(diagnosis, port, false);
		report_errors(diagnosis, partner, false);
	} else if (weight(partner) > weight(port)) {
		report_errors(diagnosis, partner, partner->partner);
	} else if (weight(port)) {
		report_errors(diagnosis, port, partner);
	}
}

static void check_output(struct diagnosis *diagnosis,
			 const struct seen_port *port)
{
	const struct evidence *evidence = diagnosis->evidence;
	const double lifetime = port_value(port, RIOVC_LINK_TIME_TO_LIVE);
	struct finding *finding;

	if (is_explained(diagnosis, port, EXPLAINS_LOSS))
		return;
	if (port_reg(port, RIOVC_SNAP_IECSR) & REG_FSL_IECSR_RETRY_LIMIT) {
		report(diagnosis, FINDING_RETRY_LIMIT, port->name,
		       port_command(evidence, port, "err clear", ""),
		       "The far end answered retry to one packet %u times in a row, which is the limit in PRETCR. Its buffers are full: find what holds it up, and then clear the error.",
		       port_reg(port, RIOVC_SNAP_PRETCR) &
			       REG_FSL_PRETCR_LIMIT);
		explain(diagnosis, port, EXPLAINS_LOSS);
		return;
	}
	if (!(port->status & REG_PORT_STATUS_OUTPUT_DROPPED))
		return;
	finding = report(
		diagnosis, FINDING_OUTPUT_DROPPED, port->name,
		port_command(evidence, port, "err clear", ""),
		"A port drops its output while its link is down or has failed, or when a packet outlives its time-to-live.");
	if (lifetime > 0)
		append(&finding->evidence, " That is %.3g ms here.",
		       lifetime * 1e3);
	append(&finding->evidence,
	       " Clear the error to see whether it goes on.");
	explain(diagnosis, port, EXPLAINS_LOSS);
}

void check_errors(struct diagnosis *diagnosis)
{
	for_each_in(port, diagnosis->evidence->ports)
		if (leads_link(port) &&
		    !is_explained(diagnosis, port, EXPLAINS_ERRORS))
			check_link(diagnosis, port);
	for_each_in(port, diagnosis->evidence->ports)
		check_output(diagnosis, port);
}
