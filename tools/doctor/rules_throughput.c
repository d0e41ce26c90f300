// SPDX-License-Identifier: MIT
/* Why data moves more slowly than it should. */
#include <math.h>
#include <stdlib.h>

#include <common/regs.h>

#include "tools/common/message.h"
#include "tools/doctor/diagnosis.h"
#include "tools/doctor/words.h"

#define RETRYING \
	(REG_PORT_STATUS_OUTPUT_RETRIED | REG_PORT_STATUS_OUTPUT_RETRY_STOPPED)

static bool is_forced(const struct seen_port *port)
{
	return port &&
	       port_reg(port, RIOVC_SNAP_CONTROL) & REG_PORT_CONTROL_OVERRIDE;
}

/*
 * A board may wire fewer lanes than its ports have, so with no plan only a fall
 * to the redundant lane proves a fault.
 */
static void check_width(struct diagnosis *diagnosis,
			const struct seen_port *port)
{
	const struct seen_port *partner = port->partner;
	const struct seen_port *forced = is_forced(port)    ? port :
					 is_forced(partner) ? partner :
							      NULL;
	const bool redundant = (port_reg(port, RIOVC_SNAP_CONTROL) &
				REG_PORT_CONTROL_TRAINED) ==
			       REG_PORT_CONTROL_TRAINED_1X_REDUNDANT;
	const double lanes = port_value(port, RIOVC_LINK_LANES);
	double wanted = port_value(port, RIOVC_LINK_LANES_SUPPORTED);
	struct finding *finding;
	char *options;

	if (port->link)
		wanted = port->link->lanes;
	else if (port_is_read(partner))
		wanted = fmin(wanted,
			      port_value(partner, RIOVC_LINK_LANES_SUPPORTED));
	if (lanes <= 0 || lanes >= wanted)
		return;

	options = forced ? format_text(" --lanes %.0f", wanted) :
			   format_text(" --retrain");
	finding = report(
		diagnosis, FINDING_LINK_NARROW, (forced ?: port)->name,
		port_command(diagnosis->evidence, forced ?: port, "link set",
			     options),
		"It runs %.0fx, and %s %.0fx. %s", lanes,
		port->link ? "the plan says" : "the port could run", wanted,
		forced ?
			"Its width is forced, in PnCCSR." :
		port->link || redundant ?
			"A lane is broken. If retraining does not bring it back, check the cable and the connectors." :
			"A lane is broken, or the board does not wire them all.");
	finding->advice = !port->link && (forced || !redundant);
	free(options);
}

/* The highest rate that all of @supported's bits in PnCCSR2 allow, or 0. */
static double best_rate(const struct seen_port *port, u32 supported)
{
	struct riovc_snapshot best = port->snapshot;
	u32 code = 0;

	for (u32 i = 0; REG_PORT_CONTROL2_1250 >> 2 * i; i++)
		if (supported & (REG_PORT_CONTROL2_1250 >> 2 * i))
			code = i + 1;
	best.regs[RIOVC_SNAP_CONTROL2] = REG_PUT(REG_PORT_CONTROL2_RATE, code);
	return riovc_link_value(&best, RIOVC_LINK_GBAUD);
}

static void check_rate(struct diagnosis *diagnosis,
		       const struct seen_port *port)
{
	const double gbaud = port_value(port, RIOVC_LINK_GBAUD);
	u32 supported = port_reg(port, RIOVC_SNAP_CONTROL2) &
			REG_PORT_CONTROL2_SUPPORTED;
	double wanted;
	char *options;

	/* One end's ability says nothing of what the link could do. */
	supported &= port->partner ?
			     port_reg(port->partner, RIOVC_SNAP_CONTROL2) :
			     0;
	wanted = port->link ? port->link->mbaud / 1e3 :
			      best_rate(port, supported);
	if (gbaud <= 0 || gbaud >= wanted * 0.99)
		return;

	options = format_text(" --gbaud %g", wanted);
	report(diagnosis, FINDING_LINK_SLOW, port->name,
	       port_command(diagnosis->evidence, port, "link set", options),
	       "It runs at %g Gbaud, and %s %g.", gbaud,
	       port->link ? "the plan says" : "both ends support", wanted)
		->advice = !port->link;
	free(options);
}

/* Retry is how a link pushes back, so the odd one is normal. */
static void check_port_retries(struct diagnosis *diagnosis,
			       const struct seen_port *port)
{
	const u32 status = port_reg(port, RIOVC_SNAP_STATUS);
	const bool silent = port->partner &&
			    (port->partner->sight == SIGHT_SILENT ||
			     port->sight == SIGHT_SILENT);
	const bool stuck = status & RETRYING &&
			   (port->status_before & RETRYING || silent);
	const char *far = port->partner ? port->partner->device : "the far end";

	if ((!stuck && !(status & REG_PORT_STATUS_OUTPUT_RETRY_SEEN)) ||
	    is_explained(diagnosis, port, EXPLAINS_LOSS))
		return;
	report(diagnosis, FINDING_LINK_RETRIES, port->name,
	       format_text(
		       "Find what holds %s up: a slower link behind it, slow memory, or too much in flight.",
		       far),
	       "PnESCSR is 0x%08x: %s, for want of buffers. Each retry sends packets again.",
	       status,
	       stuck ? "its packets keep being sent back" :
		       "a packet has been sent back since the errors were cleared")
		->advice = !stuck;
	if (stuck)
		explain(diagnosis, port, EXPLAINS_SILENCE | EXPLAINS_LOSS);
}

void check_retries(struct diagnosis *diagnosis)
{
	for_each_in(port, diagnosis->evidence->ports)
		check_port_retries(diagnosis, port);
}

static const struct seen_channel *other_end(const struct evidence *evidence,
					    const struct seen_channel *channel,
					    const struct seen_port *peer)
{
	const s32 id = evidence->mports.items[channel->mport_index].id;

	if (!peer || !peer->mport)
		return NULL;
	for_each_in(other, evidence->channels)
		if (&evidence->mports.items[other->mport_index] ==
			    peer->mport &&
		    other->peer == id && !strcmp(other->name, channel->name))
			return other;
	return NULL;
}

static void check_credit(struct diagnosis *diagnosis,
			 const struct seen_channel *channel)
{
	const struct evidence *evidence = diagnosis->evidence;
	const struct seen_mport *mport =
		&evidence->mports.items[channel->mport_index];
	const struct seen_port *peer = evidence_port_of(evidence,
							channel->peer);
	const struct seen_channel *reader;
	char *where, *name;

	if (evidence->interval < STUCK_NS || !channel_is_stuck(channel) ||
	    !mport->port ||
	    is_explained_between(diagnosis, mport->port, peer, EXPLAINS_LOSS))
		return;

	reader = other_end(evidence, channel, peer);
	where = channel_where(evidence, channel);
	name = peer_name(evidence, channel->peer);
	report(diagnosis, FINDING_CREDIT_STARVED, where,
	       reader ? format_text("ps -o pid,stat,wchan,args -p %u",
				    reader->pid) :
			format_text(
				"Find out why the program on %s does not read.",
				name),
	       "Process %u has had no credit for %.1f s, and has sent nothing. The reader on %s has stopped taking messages.",
	       channel->pid, (double)evidence->interval / NSEC_PER_SEC, name);
	free(name);
	free(where);
}

void check_throughput(struct diagnosis *diagnosis)
{
	const struct evidence *evidence = diagnosis->evidence;

	for_each_in(port, evidence->ports) {
		const struct seen_port *read = port_is_read(port) ?
						       port :
						       port->partner;

		if (leads_link(port) && port_is_read(read) &&
		    port_reg(read, RIOVC_SNAP_STATUS) & REG_PORT_STATUS_OK) {
			check_width(diagnosis, read);
			check_rate(diagnosis, read);
		}
	}
	for_each_in(channel, evidence->channels)
		check_credit(diagnosis, channel);
}
