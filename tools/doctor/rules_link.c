// SPDX-License-Identifier: MIT
/* Links that carry nothing, or that come and go. */
#include <stdlib.h>

#include <common/regs.h>

#include "tools/common/message.h"
#include "tools/doctor/diagnosis.h"
#include "tools/doctor/words.h"

#define FLAPS_MIN 3
#define FLAPS_MINUTES 10

/* Each returns whether it has reported the port. */
typedef bool port_rule(struct diagnosis *diagnosis,
		       const struct seen_port *port);

static const char *far_end(const struct seen_port *port)
{
	return port->partner ? port->partner->name : "the far end";
}

static bool is_disabled(struct diagnosis *diagnosis,
			const struct seen_port *port)
{
	if (!(port_reg(port, RIOVC_SNAP_CONTROL) & REG_PORT_CONTROL_DISABLE))
		return false;
	report(diagnosis, FINDING_PORT_DISABLED, port->name,
	       port_command(diagnosis->evidence, port, "link set", " --enable"),
	       "PnCCSR is 0x%08x: its drivers are off, so the link to %s is down.",
	       port_reg(port, RIOVC_SNAP_CONTROL), far_end(port));
	return true;
}

/* Two mports may each have seen the same fall, so the busier history counts. */
static u32 count_flaps(const struct evidence *evidence,
		       const struct seen_port *port)
{
	const u64 span = FLAPS_MINUTES * 60ULL * NSEC_PER_SEC;
	s32 mport = NOWHERE;
	u32 count = 0, most = 0;

	for (const struct seen_event *seen = port ? port->events : NULL; seen;
	     seen = seen->next) {
		if (seen->mport_index != mport)
			count = 0;
		mport = seen->mport_index;
		count += seen->event.causes & RIOVC_CAUSE_LINK_DOWN &&
			 seen->event.snapshot.time + span > evidence->time;
		most = max_t(u32, most, count);
	}
	return most;
}

static bool looks_down(const struct seen_port *port)
{
	if (port_is_read(port))
		return !(port_reg(port, RIOVC_SNAP_STATUS) &
			 REG_PORT_STATUS_OK);
	return port->mport && !port->mport->link_up;
}

static bool is_flapping(struct diagnosis *diagnosis,
			const struct seen_port *port)
{
	const u32 flaps = count_flaps(diagnosis->evidence, port);

	if (flaps < FLAPS_MIN)
		return false;
	report(diagnosis, FINDING_LINK_FLAPPING, port->name,
	       format_text(
		       "Reseat the cable or the card, and check that %s is not rebooting or losing its clock.",
		       far_end(port)),
	       "It has gone down %u times in %d minutes, and is %s now.", flaps,
	       FLAPS_MINUTES, looks_down(port) ? "down" : "up");
	return true;
}

static bool is_down(struct diagnosis *diagnosis, const struct seen_port *port)
{
	const u32 override = port_reg(port, RIOVC_SNAP_CONTROL) &
			     REG_PORT_CONTROL_OVERRIDE;
	struct finding *finding;

	/* A port that the plan leaves empty is rightly down. */
	if (!looks_down(port) || (port->node && !port->link))
		return false;
	finding = report(
		diagnosis, FINDING_LINK_DOWN, port->name,
		format_text(
			"Check the cable, that %s has power and is enabled, and that both ends use the same rate.",
			far_end(port)),
		"It has not trained with %s.", far_end(port));
	if (port_is_read(port))
		append(&finding->evidence, " PnESCSR is 0x%08x.",
		       port_reg(port, RIOVC_SNAP_STATUS));
	if (override)
		append(&finding->evidence,
		       " Its width is forced, and the far end may lack that width.");
	return true;
}

static bool is_locked_out(struct diagnosis *diagnosis,
			  const struct seen_port *port)
{
	if (!(port_reg(port, RIOVC_SNAP_CONTROL) & REG_PORT_CONTROL_LOCKOUT))
		return false;
	report(diagnosis, FINDING_LOCKED_OUT, port->name,
	       port_command(diagnosis->evidence, port, "link set", " --enable"),
	       "PnCCSR is 0x%08x: the link to %s trains, but passes no packet. Linux locks a switch's port out when its link goes down.",
	       port_reg(port, RIOVC_SNAP_CONTROL), far_end(port));
	return true;
}

/* A link stops for a moment at every error, and recovers by itself. */
static bool stays_stopped(const struct evidence *evidence,
			  const struct seen_port *port)
{
	const u32 status = port_reg(port, RIOVC_SNAP_STATUS);

	if (!(status & REG_PORT_STATUS_STOPPED))
		return false;
	return status & REG_PORT_STATUS_PORT_ERROR ||
	       port->status_before & REG_PORT_STATUS_STOPPED ||
	       !evidence->interval ||
	       (port->partner && port->partner->sight == SIGHT_SILENT);
}

/* Whether @expected is neither unacknowledged nor the next to be sent. */
static bool is_out_of_step(const struct seen_port *port, double expected)
{
	const double count = port_value(port, RIOVC_LINK_ACKID_COUNT);
	const double oldest = port_value(port, RIOVC_LINK_ACKID_OUTSTANDING);
	const double next = port_value(port, RIOVC_LINK_ACKID_OUTBOUND);

	if (count <= 0 || oldest < 0 || next < 0 || expected < 0)
		return false;
	return ((u32)expected - (u32)oldest) % (u32)count >
	       ((u32)next - (u32)oldest) % (u32)count;
}

/* Why the ackIDs must disagree, or NULL. */
static char *find_disagreement(const struct evidence *evidence,
			       const struct seen_port *port)
{
	const double far = port_value(port->partner, RIOVC_LINK_ACKID_INBOUND);

	if (port->probe.answered && !port->probe.aligned)
		return format_text(
			"Asked by a link-request, %s expects ackID %u.",
			far_end(port), port->probe.ackid);
	if (!stays_stopped(evidence, port))
		return NULL;
	if (is_out_of_step(port, far))
		return format_text("It has stopped, and %s expects ackID %.0f.",
				   far_end(port), far);
	if (port->errors & REG_DETECT_NOT_OUTSTANDING)
		return format_text(
			"It has stopped, since %s asked for an ackID that is not outstanding.",
			far_end(port));
	if (port->errors & REG_DETECT_PACKET_ACKID)
		return format_text(
			"It has stopped, since %s sent a packet with an unexpected ackID.",
			far_end(port));
	return NULL;
}

/* The repair starts from the end that the local mport can still reach. */
static char *recover_command(const struct evidence *evidence,
			     const struct seen_port *port)
{
	if (port->partner && port->partner == port->via)
		port = port->partner;
	return port_command(evidence, port, "link recover", "");
}

static bool is_misaligned(struct diagnosis *diagnosis,
			  const struct seen_port *port)
{
	const double oldest = port_value(port, RIOVC_LINK_ACKID_OUTSTANDING);
	char *text = find_disagreement(diagnosis->evidence, port);

	if (!text)
		return false;
	if (oldest >= 0)
		append(&text, " Its own next ackID is %.0f.", oldest);
	report(diagnosis, FINDING_ACKID_MISMATCH, port->name,
	       recover_command(diagnosis->evidence, port),
	       "%s One end was probably reset. A read across this link gets no answer, and can hang a PowerPC host.",
	       text);
	free(text);
	return true;
}

static bool is_stopped(struct diagnosis *diagnosis,
		       const struct seen_port *port)
{
	const u32 status = port_reg(port, RIOVC_SNAP_STATUS);
	const u32 errors = port->errors & REG_DETECT_SERIAL;
	struct finding *finding;
	char *names;

	if (!stays_stopped(diagnosis->evidence, port))
		return false;
	names = port_error_names(errors);
	finding = report(
		diagnosis, FINDING_LINK_STOPPED, port->name,
		recover_command(diagnosis->evidence, port),
		"PnESCSR is 0x%08x: %s, and the link to %s has not recovered by itself. It has detected %s.",
		status,
		status & REG_PORT_STATUS_OUTPUT_ERROR_STOPPED ?
			"its output has stopped" :
		status & REG_PORT_STATUS_INPUT_ERROR_STOPPED ?
			"its input has stopped" :
			"it has met an error that it cannot mend",
		far_end(port), names);
	if (port->probe.sent && !port->probe.answered)
		append(&finding->evidence, " No link-request gets an answer.");
	else if (!port->probe.sent)
		append(&finding->evidence,
		       " --probe would tell whether the ackIDs disagree.");
	free(names);
	return true;
}

static bool is_draining(struct diagnosis *diagnosis,
			const struct seen_port *port)
{
	if (!(port_reg(port, RIOVC_SNAP_PCR) & REG_FSL_PCR_DRAIN))
		return false;
	report(diagnosis, FINDING_OUTPUT_DRAINING, port->name,
	       port_command(diagnosis->evidence, port, "link recover", ""),
	       "PnPCR has OBDEN set. A packet that outlives its time-to-live sets that, and only software clears it.");
	return true;
}

static bool at_either_end(struct diagnosis *diagnosis,
			  const struct seen_port *port, port_rule *rule)
{
	return rule(diagnosis, port) ||
	       (port->partner && rule(diagnosis, port->partner));
}

/* The first rule that holds is the cause of whatever else is wrong. */
static void check_link(struct diagnosis *diagnosis,
		       const struct seen_port *port)
{
	const bool down = looks_down(port) ||
			  (port->partner && looks_down(port->partner));
	const bool flapping = at_either_end(diagnosis, port, is_flapping);

	if (flapping)
		explain(diagnosis, port, EXPLAINS_ALL);
	if (at_either_end(diagnosis, port, is_disabled) ||
	    (down && (flapping || at_either_end(diagnosis, port, is_down))) ||
	    at_either_end(diagnosis, port, is_locked_out) ||
	    at_either_end(diagnosis, port, is_misaligned) ||
	    at_either_end(diagnosis, port, is_stopped) ||
	    at_either_end(diagnosis, port, is_draining))
		explain(diagnosis, port, EXPLAINS_ALL);
}

void check_links(struct diagnosis *diagnosis)
{
	for_each_in(port, diagnosis->evidence->ports)
		if (leads_link(port))
			check_link(diagnosis, port);
}
