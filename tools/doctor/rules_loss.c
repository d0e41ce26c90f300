// SPDX-License-Identifier: MIT
/* Packets that cross their links, and are lost all the same. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include <common/parts.h>
#include <riovc/riovc.h>

#include "tools/common/explain.h"
#include "tools/common/message.h"
#include "tools/doctor/diagnosis.h"
#include "tools/doctor/words.h"

#define TIMEOUTS (REG_LOGICAL_RESPONSE_TIMEOUT | REG_LOGICAL_SEGMENT_TIMEOUT)
#define LONG_SECONDS 1.0
/* The longest that a time-out can be. */
#define TIMEOUT_MAX_NS (6 * NSEC_PER_SEC)

/* A busy machine causes the odd retransmission, so it takes both of these. */
#define RETRANSMITS_MIN 16
#define RETRANSMITS_ONE_IN 100

static const struct riovc_snapshot *with_capture(
	const struct riovc_snapshot *snapshot, u32 errors)
{
	return snapshot->regs[RIOVC_SNAP_LOGICAL_DETECT] &
			       snapshot->regs[RIOVC_SNAP_LOGICAL_ENABLE] &
			       errors ?
		       snapshot :
		       NULL;
}

static const struct riovc_snapshot *last_capture(const struct seen_port *port,
						 u32 errors)
{
	const struct riovc_snapshot *last = NULL;

	for (const struct seen_event *seen = port->events; seen;
	     seen = seen->next)
		last = with_capture(&seen->event.snapshot, errors) ?: last;
	if (port_is_read(port))
		last = with_capture(&port->snapshot, errors) ?: last;
	return last;
}

/* @port is its device's first. NULL if it has none of @errors. */
static struct finding *report_logical(struct diagnosis *diagnosis,
				      enum finding_kind kind,
				      const struct seen_port *port, u32 errors,
				      const char *meaning)
{
	const struct riovc_snapshot *last = last_capture(port, errors);
	struct finding *finding;
	char *names, *capture;

	errors &= port->logical_errors;
	if (!errors)
		return NULL;
	capture = last ? explain_logical_capture(last) : NULL;
	names = logical_error_names(port, errors);

	finding = report(
		diagnosis, kind, port->device,
		port_command(diagnosis->evidence, port, "err clear", ""),
		"It has detected %s. %s%s%s%s Clear the error to see whether more come.",
		names, meaning, capture ? " Last captured: " : "",
		capture ?: "", capture ? "." : "");
	free(names);
	free(capture);
	return finding;
}

/* Mending a link leaves the time-outs of all who used it. */
static bool outage_explains(const struct evidence *evidence,
			    const struct seen_port *port)
{
	const struct seen_event *first = port->events;

	while (first &&
	       !(first->event.snapshot.regs[RIOVC_SNAP_LOGICAL_DETECT] &
		 TIMEOUTS))
		first = first->next;
	return evidence->outage &&
	       (!first ||
		first->event.snapshot.time < evidence->outage + TIMEOUT_MAX_NS);
}

/* Without a capture to name the target, any fault that loses packets may be why. */
static bool fault_explains(const struct diagnosis *diagnosis,
			   const struct seen_port *port)
{
	const struct riovc_snapshot *last = last_capture(port, TIMEOUTS);
	const struct seen_port *target_port;

	if (!last)
		return diagnosis->explains_anywhere & EXPLAINS_LOSS;
	target_port =
		evidence_port_of(diagnosis->evidence,
				 REG_GET(REG_LOGICAL_IDS_DESTINATION,
					 last->regs[RIOVC_SNAP_LOGICAL_IDS]));
	return is_explained_between(diagnosis, port, target_port ?: port,
				    EXPLAINS_LOSS);
}

/* Why its time-outs are no finding of their own, or NULL. */
static const char *excuse(const struct diagnosis *diagnosis,
			  const struct seen_port *port)
{
	if (fault_explains(diagnosis, port))
		return "Another finding may be the cause; mend that first.";
	if (outage_explains(diagnosis->evidence, port))
		return "A link was out at the time, and that is over.";
	return NULL;
}

static void report_timeouts(struct diagnosis *diagnosis,
			    const struct seen_port *port)
{
	const char *excused = excuse(diagnosis, port);
	const char *meaning =
		port->logical_errors & REG_LOGICAL_UNSOLICITED_RESPONSE ?
			"The responses come, but late: the response time-out is too short for the load." :
			"The target is absent or overrun, or a route there or back is missing. A read of a silent device does this too, even the doctor's.";

	report_logical(diagnosis, FINDING_RESPONSE_TIMEOUT, port,
		       TIMEOUTS | REG_LOGICAL_UNSOLICITED_RESPONSE,
		       excused ?: meaning)
		->advice = excused;
}

static void check_logical(struct diagnosis *diagnosis,
			  const struct seen_port *port)
{
	if (port->logical_errors & TIMEOUTS)
		report_timeouts(diagnosis, port);
	else
		report_logical(
			diagnosis, FINDING_UNSOLICITED, port,
			REG_LOGICAL_UNSOLICITED_RESPONSE,
			"Two devices may share its id, a route may lead astray, or a peer answers twice.");
	report_logical(
		diagnosis, FINDING_LOGICAL_ERRORS, port,
		~(TIMEOUTS | REG_LOGICAL_UNSOLICITED_RESPONSE |
		  REG_LOGICAL_WRONG_ID),
		"The packets arrive intact, so suspect the program that sends them: its address, its size or its type of request.");
}

static void check_wrong_id(struct diagnosis *diagnosis,
			   const struct seen_port *port)
{
	if (!(port->logical_errors & REG_LOGICAL_WRONG_ID) ||
	    is_explained(diagnosis, port, EXPLAINS_SILENCE))
		return;
	report_logical(
		diagnosis, FINDING_WRONG_ID, port, REG_LOGICAL_WRONG_ID,
		"It drops them. A switch's route or default port leads here by mistake, or the sender has the wrong id.");
	explain(diagnosis, port, EXPLAINS_LOSS);
}

static const struct plan_node *find_fpga(const struct plan *plan)
{
	for (u32 i = 0; plan && i < plan->node_count; i++)
		if (!strcmp(plan->nodes[i].part->name, "fpga"))
			return &plan->nodes[i];
	return NULL;
}

/* Returns whether the device has had to wait for a long time-out. */
static bool check_stalls(struct diagnosis *diagnosis,
			 const struct seen_port *port)
{
	const double response = port_value(port, RIOVC_LINK_RESPONSE_TIMEOUT);
	const double link = port_value(port, RIOVC_LINK_TIMEOUT);
	const struct evidence *evidence = diagnosis->evidence;
	const struct plan_node *fpga = find_fpga(evidence->plan);
	struct finding *finding;

	if (link >= LONG_SECONDS && port->errors & REG_DETECT_LINK_TIMEOUT &&
	    !is_explained(diagnosis, port, EXPLAINS_SILENCE)) {
		report(diagnosis, FINDING_LONG_TIMEOUT, port->name,
		       port_command(evidence, port, "err set",
				    " --link-timeout 1ms"),
		       "An acknowledgement has been lost, and each such loss stalls the link for its time-out of %.2g s.",
		       link);
		return true;
	}
	if (response < LONG_SECONDS || !(port->logical_errors & TIMEOUTS) ||
	    excuse(diagnosis, port))
		return false;
	finding = report(
		diagnosis, FINDING_LONG_TIMEOUT, port->device,
		port_command(evidence, port, "err set",
			     " --link-timeout 1ms --response-timeout 5ms"),
		"A response has been lost, and each such loss stalls a transfer for the response time-out of %.2g s.",
		response);
	if (fpga)
		append(&finding->evidence,
		       " An FPGA such as %s may hold only 32 responses; 'rioctl dma limits' with --in-flight 8K keeps within that.",
		       fpga->name);
	return true;
}

static void check_timeouts(struct diagnosis *diagnosis)
{
	const struct evidence *evidence = diagnosis->evidence;
	struct roll idle = {};
	double longest = 0;

	for_each_in(port, evidence->ports) {
		const double seconds =
			fmax(port_value(port, RIOVC_LINK_TIMEOUT),
			     port_value(port, RIOVC_LINK_RESPONSE_TIMEOUT));

		if (check_stalls(diagnosis, port) || port != port->first ||
		    seconds < LONG_SECONDS)
			continue;
		roll_add(&idle, port->device);
		longest = fmax(longest, seconds);
	}
	roll_close(&idle);
	if (idle.text)
		report(diagnosis, FINDING_LONG_TIMEOUT, idle.text,
		       command_on(
			       evidence, evidence->local, "err set", NULL,
			       " --all --link-timeout 1ms --response-timeout 5ms"),
		       "Time-outs are up to %.2g s; ports start with seconds. One lost response stalls its sender for that long.",
		       longest)
			->advice = true;
	free(idle.text);
}

static u64 overruns(const u64 *drops)
{
	return drops[RIOVC_DROP_RX_RING_FULL] + drops[RIOVC_DROP_RX_NO_CLUSTER];
}

static bool are_many(u64 retransmits, u64 frames)
{
	return retransmits >= RETRANSMITS_MIN &&
	       retransmits >= frames / RETRANSMITS_ONE_IN;
}

static void check_retransmits(struct diagnosis *diagnosis,
			      const struct seen_channel *channel)
{
	const struct evidence *evidence = diagnosis->evidence;
	const struct seen_mport *mport =
		&evidence->mports.items[channel->mport_index];
	const struct seen_port *peer = evidence_port_of(evidence,
							channel->peer);
	const struct channel_sample *before = &channel->before;
	const struct channel_sample *after = &channel->after;
	u64 again = after->retransmits, frames = after->tx_frames;
	char *where, *name;

	/* Stores through a window have no total, and an outage spoils the total. */
	if (channel->path != RIOVC_PATH_MAILBOX || evidence->outage ||
	    !are_many(again, frames)) {
		again = after->retransmits - before->retransmits;
		frames = after->tx_frames - before->tx_frames +
			 (after->stored - before->stored);
	}
	if (!are_many(again, frames) || !mport->port ||
	    is_explained_between(diagnosis, mport->port, peer, EXPLAINS_LOSS) ||
	    (peer && peer->mport &&
	     overruns(peer->mport->after.drops) >= again / 2))
		return;

	where = channel_where(evidence, channel);
	name = peer_name(evidence, channel->peer);
	report(diagnosis, FINDING_RETRANSMISSIONS, where,
	       format_text(
		       "Look at the drops in 'rioctl mport show' on %s. If it has none, suspect a switch or an mport on the way.",
		       name),
	       "Of %" PRIu64 " frames to %s, %" PRIu64
	       " were sent again, and no port that was read explains the loss. It costs time, and no data.",
	       frames, name, again);
	free(name);
	free(where);
}

/* Credit may overcommit a pool, so this is no fault. */
static void check_overruns(struct diagnosis *diagnosis,
			   const struct seen_endpoint *endpoint)
{
	const struct seen_mport *mport =
		&diagnosis->evidence->mports.items[endpoint->mport_index];

	if (!mport->port ||
	    overruns(endpoint->after) <= overruns(endpoint->before))
		return;
	report(diagnosis, FINDING_OVERRUN, mport->port->device,
	       format_text(
		       "Give process %u a larger pool, or its channels smaller windows.",
		       endpoint->pid),
	       "Process %u has dropped %" PRIu64
	       " frames for want of room, which were then sent again, and it goes on.",
	       endpoint->pid, overruns(endpoint->after))
		->advice = true;
}

void check_losses(struct diagnosis *diagnosis)
{
	const struct evidence *evidence = diagnosis->evidence;

	for_each_in(port, evidence->ports)
		check_wrong_id(diagnosis, port);
	for_each_in(port, evidence->ports)
		check_logical(diagnosis, port);
	check_timeouts(diagnosis);
	for_each_in(channel, evidence->channels)
		check_retransmits(diagnosis, channel);
	for_each_in(endpoint, evidence->endpoints)
		check_overruns(diagnosis, endpoint);
}
