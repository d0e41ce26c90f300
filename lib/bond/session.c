// SPDX-License-Identifier: MIT
/*
 * The trunk's connection. Its handshake, its ACKs and its close all travel in
 * one kind of control frame, the status, and on every lane.
 *
 * Each connection of a trunk has a session number. A lane joins once it has
 * heard the peer's with its own echoed, so a lane that connects again, or to
 * some other process, never mixes two connections.
 */
#include "lib/bond/bond.h"

/* In this time a lane whose other end only lost touch has joined again. */
#define ABANDON_DELAY NSEC_PER_SEC

static struct lane *lane_of(const struct riovc_channel *channel)
{
	return container_of(channel->listener, struct lane, news);
}

/* It need only differ from those of this end's predecessors. */
void bond_begin(struct bond *bond)
{
	const u32 session = bond_now(bond) ^ bond_now(bond) >> 32;

	bond->session = (session == bond->session ? session + 1 : session) ?: 1;
	bond->peer_session = 0;
	bond->abandon_at = PORT_NEVER;
}

void lane_ask(struct lane *lane)
{
	lane->session.asking = true;
	channel_owe(lane->channel, OWE_BOND);
}

/* Until the application has heard of a reset, no successor may connect. */
static bool is_mute(const struct bond *bond)
{
	return bond->trunk.reset_untold || bond->trunk.ended;
}

static void write_status(struct riovc_channel *channel, struct riovc_desc *desc)
{
	struct lane_session *session = &lane_of(channel)->session;
	struct bond *bond = lane_of(channel)->bond;
	struct riovc_channel *trunk = &bond->trunk;
	struct bond_status status = {
		.version = BOND_VERSION,
		.flags = (session->asking ? BOND_ASK : 0) |
			 (channel->flow.endpoint->degraded ? BOND_DEGRADED : 0),
		.window = cpu_to_be16(trunk->receiver.window),
		.message_max = cpu_to_be32(trunk->receiver.message_max),
		.session = cpu_to_be32(bond->session),
		.peer_session = cpu_to_be32(bond->peer_session ?:
								 session->heard),
	};

	session->asking = false;
	if (session->joined) {
		status.flags |= BOND_JOINED |
				(trunk->closing ? BOND_CLOSE : 0) |
				(trunk->peer_closed ? BOND_CLOSE_SEEN : 0);
		status.ack = acker_plain(trunk);
		status.work = cpu_to_be32(session->received);
		status.final = cpu_to_be32(trunk->sender.queued);
	}
	frame_write(desc, RIOVC_FRAME_BOND, &status, sizeof(status));
}

static void connect_trunk(struct lane *lane, const struct bond_status *status)
{
	struct bond *bond = lane->bond;
	struct riovc_channel *trunk = &bond->trunk;

	bond->peer_session = be32_to_cpu(status->session);
	bond->total = SEQUENCE_FIRST;
	connection_establish(trunk, be16_to_cpu(status->window),
			     be32_to_cpu(status->message_max));
	/* Lanes take turns, so a pause in arrivals says nothing of credit. */
	trunk->acker.lead = trunk->receiver.window;
	/* One lane may bring all of two messages, and its landing must hold them. */
	trunk->receiver.in_place_max = lane->channel->receiver.window;
	stripe_start(bond);
}

static void greet(struct lane *lane, const struct bond_status *status)
{
	const u32 session = be32_to_cpu(status->session);
	struct bond *bond = lane->bond;

	if (lane->session.heard != session)
		lane_ask(lane);
	lane->session.heard = session;
	if (be32_to_cpu(status->peer_session) != bond->session)
		return;
	if (!bond->trunk.connected)
		connect_trunk(lane, status);
	if (session != bond->peer_session)
		return;
	bond->abandon_at = PORT_NEVER;
	lane->session.joined = true;
	channel_owe(lane->channel, OWE_BOND);
	health_start(lane);
}

static bool take_counts(struct lane *lane, const struct bond_status *status)
{
	struct riovc_channel *trunk = &lane->bond->trunk;
	const u32 total = be32_to_cpu(status->ack.total);

	if (trunk->closing && status->flags & BOND_CLOSE_SEEN)
		trunk->close_seen = true;
	if (!stripe_receipt(lane, be32_to_cpu(status->work)))
		return false;
	/* Its close was the last word on what it received. */
	if (trunk->peer_closed)
		return true;
	if (status->flags & BOND_CLOSE)
		return connection_closed_at(trunk, total,
					    be32_to_cpu(status->final));
	return sender_credit(trunk, total, be16_to_cpu(status->ack.allow));
}

static bool read_joined(struct lane *lane, const struct bond_status *status)
{
	const bool degraded = status->flags & BOND_DEGRADED;
	struct bond *bond = lane->bond;
	bool sensible = true;

	bond->heard = true;
	if (bond->unheard) {
		bond->unheard = 0;
		health_hurry(bond);
	}
	if (lane->session.peer_degraded != degraded) {
		lane->session.peer_degraded = degraded;
		health_review(bond);
	}
	if (status->flags & BOND_ASK)
		health_examine(lane);
	if (status->flags & BOND_JOINED)
		sensible = take_counts(lane, status);
	merge_lane(lane);
	connection_finish(&bond->trunk);
	return sensible;
}

static bool read_status(struct riovc_channel *channel,
			const struct riovc_desc *desc)
{
	struct lane *lane = lane_of(channel);
	struct bond *bond = lane->bond;
	struct bond_status status;

	if (!frame_read(desc, &status, sizeof(status)) || !status.version ||
	    !status.session || !status.window ||
	    be16_to_cpu(status.window) > WINDOW_MAX)
		return false;
	if (is_mute(bond))
		return true;
	if (status.flags & BOND_ASK)
		channel_owe(channel, OWE_BOND);
	if (!lane->session.joined)
		greet(lane, &status);
	if (!lane->session.joined || !status.peer_session)
		return true;

	if (be32_to_cpu(status.peer_session) == bond->session &&
	    be32_to_cpu(status.session) == bond->peer_session)
		return read_joined(lane, &status);
	/* Two of us greeted it, and it has taken the other. */
	connection_lost(channel, -ECONNRESET);
	return true;
}

/* After its channel has lost its connection. */
static void start_over(struct lane *lane)
{
	stripe_forget(lane);
	lane->session = (struct lane_session){};
	receiver_purge(&lane->channel->receiver, true);
	lane->channel->receiver.used = 0;
	if (lane->channel->reset_untold)
		connection_told(lane->channel);
}

void bond_check_life(struct bond *bond)
{
	struct riovc_channel *trunk = &bond->trunk;
	bool joined = false, answers = false;
	struct lane *lane;

	for_each_in(lane, bond) {
		joined |= lane->session.joined;
		answers |= lane_answers(lane);
	}
	if (trunk->flow.endpoint->gone)
		connection_lost(trunk, -ENODEV);
	else if (trunk->connected &&
		 (!joined || (!answers && bond_now(bond) >= bond->abandon_at)))
		connection_lost(trunk, -ECONNRESET);
	else if (bond_now(bond) >= bond->abandon_at)
		bond->abandon_at = PORT_NEVER;
}

static void lose(struct lane *lane)
{
	const struct riovc_channel *channel = lane->channel;
	const bool timed_out = channel->flow.link->silence >=
			       channel->engine->peer_timeout;
	const bool told = lane->session.joined && !timed_out && !channel->ended;
	struct bond *bond = lane->bond;

	if (lane->session.joined)
		health_shun(lane);
	start_over(lane);
	/* A lane that is down would hear of the peer's end only at its time-out. */
	if (told && connection_drained(&bond->trunk))
		connection_lost(&bond->trunk, -ECONNRESET);
	else if (told)
		bond->abandon_at = min_t(u64, bond->abandon_at,
					 bond_now(bond) + ABANDON_DELAY);
	bond_check_life(bond);
	health_review(bond);
}

void lane_has_news(struct timer *news)
{
	struct lane *lane = container_of(news, struct lane, news);
	const struct riovc_channel *channel = lane->channel;
	struct bond *bond = lane->bond;

	if (bond->trunk.ended)
		return;
	merge_lane(lane);
	if (channel->reset_untold || channel->ended) {
		lose(lane);
	} else if (channel->connected && !lane->session.greeted) {
		lane->session.greeted = true;
		bond->unheard = 0;
		health_hurry(bond);
		if (!is_mute(bond))
			lane_ask(lane);
	}
}

static void refuse_mismatch(struct riovc_channel *channel)
{
	struct bond *bond = lane_of(channel)->bond;
	struct riovc_channel *trunk = &bond->trunk;

	if (trunk->connected || is_mute(bond)) {
		lane_of(channel)->mismatched = true;
		health_hurry(bond);
		return;
	}
	trunk->refusal = -EPROTO;
	trunk->lost_peer = channel->peer;
	connection_end(trunk, -EPROTO);
}

/* At once, since calls take the trunk for dead if its endpoint is gone. */
static void leave_port(struct riovc_channel *channel)
{
	struct bond *bond = lane_of(channel)->bond;
	struct flow *flow = &bond->trunk.flow;
	struct lane *lane;

	for_each_in(lane, bond)
		if (flow->endpoint->gone)
			flow->endpoint = lane->channel->flow.endpoint;
	lane_has_news(channel->listener);
}

const struct lane_ops bond_lane_ops = {
	.write = write_status,
	.read = read_status,
	.mismatch = refuse_mismatch,
	.port_gone = leave_port,
};

static void rebind(struct riovc_channel *trunk)
{
	struct bond *bond = bond_of(trunk);
	struct lane *lane;

	for_each_in(lane, bond) {
		connection_lost(lane->channel, -ECONNRESET);
		start_over(lane);
		lane->shunned_until = 0;
	}
	merge_purge(bond);
	bond_begin(bond);
	bond_kick(bond);
}

static void unbind(struct riovc_channel *trunk)
{
	struct timers *timers = &trunk->engine->timers;
	struct bond *bond = bond_of(trunk);
	struct lane *lane;

	for_each_in(lane, bond) {
		lane->channel->listener = NULL;
		channel_close(lane->channel);
		timer_remove(timers, &lane->news);
	}
	bond->count = 0;
	merge_purge(bond);
	timer_remove(timers, &bond->overdue);
	timer_remove(timers, &bond->round);
	list_del_init(&bond->link.turn);
}

const struct trunk_ops bond_trunk_ops = {
	.rebind = rebind,
	.unbind = unbind,
	.stat = bond_lanes_stat,
};

static void serve(struct bond *bond)
{
	struct riovc_channel *trunk = &bond->trunk;
	struct lane *lane;

	if (trunk->connected)
		stripe_send(bond);
	else
		health_review(bond);

	for_each_in(lane, bond) {
		if (trunk->ended && !lane->channel->ended)
			connection_end(lane->channel, 0);
		if (!trunk->owed || !lane->channel->connected)
			continue;
		if (trunk->owed == OWE_ACK)
			channel_owe(lane->channel, OWE_BOND);
		else
			lane_ask(lane);
	}
	trunk->owed = 0;
}

void bonds_transmit(struct engine *engine)
{
	while (!list_empty(&engine->trunks)) {
		struct bond *bond = list_first_entry(&engine->trunks,
						     struct bond, link.turn);

		serve(bond);
		list_del_init(&bond->link.turn);
	}
}
