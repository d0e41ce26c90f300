// SPDX-License-Identifier: MIT
/* Noise hits any packet, so captures that are alike accuse a device. */
#include <inttypes.h>
#include <stdlib.h>

#include <common/regs.h>
#include <riovc/decode.h>

#include "tools/common/message.h"
#include "tools/doctor/diagnosis.h"
#include "tools/doctor/words.h"

#define ALIKE_MIN 3
/* The newest are kept, if a port has more. */
#define CAPTURES_MAX 64
#define FTYPE_MAINTENANCE 8

struct capture {
	const u32 *words;
	u64 address;
	u32 source;
	bool has_address;
};

struct captures {
	struct capture items[CAPTURES_MAX];
	u32 total;
};

static u32 count_of(const struct captures *captures)
{
	return min_t(u32, captures->total, CAPTURES_MAX);
}

/* A packet that is hit again when it is retried counts once. */
static void add_capture(struct captures *captures,
			const struct riovc_snapshot *snapshot)
{
	const u32 *words = &snapshot->regs[RIOVC_SNAP_CAPTURE0];
	struct riovc_packet packet;

	if (riovc_capture_packet(snapshot, &packet) ||
	    !riovc_packet_has(&packet, RIOVC_PACKET_SRCID))
		return;
	for (u32 i = 0; i < count_of(captures); i++)
		if (!memcmp(captures->items[i].words, words,
			    REG_CAPTURE_WORDS * sizeof(*words)))
			return;
	captures->items[captures->total++ % CAPTURES_MAX] = (struct capture){
		.words = words,
		.address = packet.fields[RIOVC_PACKET_ADDRESS],
		.source = packet.fields[RIOVC_PACKET_SRCID],
		/* Whoever watches a port reads the same registers all day. */
		.has_address =
			riovc_packet_has(&packet, RIOVC_PACKET_ADDRESS) &&
			packet.fields[RIOVC_PACKET_FTYPE] != FTYPE_MAINTENANCE,
	};
}

/* Whether what @from sends to @to arrives at @port. */
static bool arrives_at(const struct seen_port *port,
		       const struct seen_port *from, const struct seen_port *to)
{
	const bool entry = port->partner && port->partner == port->via;
	const struct seen_port *exit = entry ? port->via : port;

	/* Without a plan, all that is known of a peer is that it is elsewhere. */
	if (!from)
		return to == port;
	return to && port_is_behind(to, exit) == entry &&
	       port_is_behind(from, exit) != entry;
}

/* Whether a channel between two ids brings @port packets that @source did not send. */
static bool brings_others(const struct evidence *evidence,
			  const struct seen_port *port, s32 a, s32 b,
			  u32 source)
{
	const struct seen_port *at_a = evidence_port_of(evidence, a);
	const struct seen_port *at_b = evidence_port_of(evidence, b);

	return (a != (s32)source && arrives_at(port, at_a, at_b)) ||
	       (b != (s32)source && arrives_at(port, at_b, at_a));
}

static bool is_here(const struct evidence *evidence,
		    const struct plan_node *node)
{
	const struct seen_port *port = evidence_port_of(evidence, node->id);

	return port && port->mport;
}

/* Channels here show their traffic. For those elsewhere the plan must do. */
static bool others_use(const struct evidence *evidence,
		       const struct seen_port *port, u32 source)
{
	const struct plan *plan = evidence->plan;

	for_each_in(channel, evidence->channels) {
		const struct seen_mport *mport =
			&evidence->mports.items[channel->mport_index];

		if (mport->port && channel->peer >= 0 &&
		    (channel->after.tx_frames || channel->after.rx_frames) &&
		    brings_others(evidence, port, mport->id, channel->peer,
				  source))
			return true;
	}
	for (u32 i = 0; plan && i < plan->channel_count; i++) {
		const struct plan_node *const *ends = plan->channels[i].ends;

		if (!is_here(evidence, ends[0]) &&
		    !is_here(evidence, ends[1]) &&
		    brings_others(evidence, port, ends[0]->id, ends[1]->id,
				  source))
			return true;
	}
	return false;
}

bool check_captures(struct diagnosis *diagnosis, const struct seen_port *port,
		    char **text)
{
	const struct evidence *evidence = diagnosis->evidence;
	bool same_source = true, same_address = true, accused = true;
	struct captures captures = {};
	const struct capture *first = captures.items;
	char *source;

	for (const struct seen_event *seen = port->events; seen;
	     seen = seen->next)
		add_capture(&captures, &seen->event.snapshot);
	if (port_is_read(port))
		add_capture(&captures, &port->snapshot);
	if (captures.total < ALIKE_MIN)
		return false;
	for (u32 i = 0; i < count_of(&captures); i++) {
		same_source &= captures.items[i].source == first->source;
		same_address &= captures.items[i].has_address &&
				captures.items[i].address == first->address;
	}

	source = peer_name(evidence, first->source);
	if (same_source && others_use(evidence, port, first->source)) {
		report(diagnosis, FINDING_SAME_SOURCE, source,
		       format_text(
			       "Stop the traffic from %s, and see whether the errors at %s end. If so, suspect that device, its data or its own link.",
			       source, port->name),
		       "All %u packets captured at %s come from %s, though others use that link too, and noise would hit theirs as well. At %s: %s",
		       count_of(&captures), port->name, source, port->name,
		       *text);
	} else if (same_address) {
		report(diagnosis, FINDING_SAME_ADDRESS, port->name,
		       format_text(
			       "Find what %s sends to 0x%" PRIx64
			       ", and move other data across the link to compare.",
			       same_source ? source : "each device",
			       first->address),
		       "All %u captured packets are for address 0x%" PRIx64
		       ". Unless nothing else crosses the link, suspect that data or its sender, and not the wire. %s",
		       count_of(&captures), first->address, *text);
	} else {
		accused = false;
		if (same_source)
			append(text,
			       " All %u captured packets come from %s, but nothing else is known to use this link.",
			       count_of(&captures), source);
	}
	free(source);
	return accused;
}
