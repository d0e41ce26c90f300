// SPDX-License-Identifier: MIT
/*
 * How a connection begins and ends.
 *
 * Each end sends a REQUEST, by name, and answers the other's with a REPLY, by
 * token. It is connected once it has both from one token. The driver ties the
 * binding to the first REPLY, which proves that its sender lives and has heard
 * from this very binding; a REQUEST proves neither.
 *
 * Each end closes with a CLOSE that has its final counts. It is done when the
 * peer has seen that and has acknowledged all its data. Its binding then ends,
 * and the driver's GONE stands in for any last frame that was lost.
 */
#include "lib/channel/claim.h"

#define RETRY_FIRST (16 * NSEC_PER_MSEC)
#define RETRY_MAX (256 * NSEC_PER_MSEC)

void connection_ask(struct riovc_channel *channel, u8 frame)
{
	channel->retry_delay = RETRY_FIRST;
	channel_defer(channel, &channel->retry_at, RETRY_FIRST);
	channel_owe(channel, frame);
}

/* With no peer, there is nothing to do until one asks. */
void connection_start(struct riovc_channel *channel)
{
	channel->retry_at = PORT_NEVER;
	channel->handshake_silence = 0;
	if (channel->flow.link && !channel->reset_untold &&
	    !claim_mutes(channel))
		connection_ask(channel, OWE_REQUEST);
	channel_publish(channel);
}

/* Forget the peer's binding, and have the driver tell it so. */
static void disconnect(struct riovc_channel *channel)
{
	if (channel->trunk)
		channel->trunk->rebind(channel);
	else
		flow_rebind(&channel->flow);
	direct_stop(channel);
	channel->connected = false;
	channel->request_token = 0;
	channel->reply_token = 0;
	channel->owed = 0;
	channel->retry_at = PORT_NEVER;
	channel->sender.poll_at = PORT_NEVER;
	channel->acker.ack_at = PORT_NEVER;
	channel->cut.begun = false;
	channel_update_suspension(channel);
}

void connection_restart(struct riovc_channel *channel)
{
	disconnect(channel);
	if (channel->any_peer) {
		flow_detach(&channel->flow);
		channel->peer = RIOVC_PEER_ANY;
	}
	if (claim_aim(channel))
		connection_start(channel);
}

void connection_end(struct riovc_channel *channel, int error)
{
	if (!sender_idle(&channel->sender) || !list_empty(&channel->cut.parked))
		sender_abandon(channel, error);
	receiver_purge(&channel->receiver, channel->close_wanted);
	disconnect(channel);
	channel->closing |= channel->close_wanted;
	channel->close_wanted = false;
	channel->sealed = true;
	channel->ended = true;
	channel_signal(channel, CHANNEL_EVENTS);
	channel_publish(channel);
}

/*
 * An asker that has our REPLY takes itself for connected, though it may be
 * stopped before it says so. Its driver knows whether it lives. Silence is
 * counted in retries, since we may have been stopped ourselves.
 */
static bool handshake_is_dead(struct riovc_channel *channel)
{
	struct flow *flow = &channel->flow;

	if (flow->answered)
		channel->handshake_silence = 0;
	flow->answered = false;
	if (channel->retry_at <= channel->engine->now)
		channel->handshake_silence += channel->retry_delay;
	if (channel->handshake_silence >= channel->engine->peer_timeout)
		return true;

	if (channel->request_token && channel->retry_delay == RETRY_MAX) {
		flow->asker = channel->request_token;
		flow_probe(flow);
	}
	return false;
}

void connection_retry(struct riovc_channel *channel)
{
	/* A peer that asked and then died must not keep others out. */
	if (!channel->connected &&
	    (channel->any_peer || claim_is_pending(channel)) &&
	    handshake_is_dead(channel)) {
		connection_restart(channel);
		return;
	}
	channel->retry_delay = min_t(u64, 2 * channel->retry_delay, RETRY_MAX);
	channel_defer(channel, &channel->retry_at, channel->retry_delay);
	if (channel->connected)
		channel_owe(channel, channel->cut.begun ? OWE_CUT : OWE_CLOSE);
	else
		channel_owe(channel, OWE_REQUEST);
}

/* Nothing is in doubt, so there is nothing to tell the application. */
static void part(struct riovc_channel *channel)
{
	if (channel->stats[RIOVC_STAT_FATE]) {
		connection_end(channel, -EPIPE);
		return;
	}
	channel->stats[RIOVC_STAT_MOVES]++;
	connection_restart(channel);
	connection_finish(channel);
}

noinline void connection_lost(struct riovc_channel *channel, int error)
{
	const bool was_connected = channel->connected;

	if (channel->ended)
		return;
	if (error != -ENODEV && cut_is_complete(channel)) {
		part(channel);
		return;
	}
	if (was_connected && !channel->peer_closed)
		sender_abandon(channel, error);
	receiver_purge(&channel->receiver, false);
	channel->lost_peer = was_connected ? channel->peer : channel->lost_peer;

	if (error == -ENODEV || channel->closing ||
	    (was_connected && channel->close_wanted) ||
	    connection_drained(channel)) {
		connection_end(channel, error);
		return;
	}
	if (was_connected) {
		channel->stats[RIOVC_STAT_RESETS]++;
		channel->peer_closed = false;
		channel->sealed = false;
		/* No successor's message may come before the news of this. */
		channel->reset_untold = true;
		channel_signal(channel, CHANNEL_EVENTS);
	}
	if (channel->stats[RIOVC_STAT_FATE])
		connection_end(channel, error);
	else
		connection_restart(channel);
}

void connection_told(struct riovc_channel *channel)
{
	channel->reset_untold = false;
	channel->reset_early = false;
	channel->verdict = 0;
	if (!channel->ended)
		connection_start(channel);
}

void connection_write_offer(const struct riovc_channel *channel, u8 type,
			    struct riovc_desc *desc)
{
	const struct offer_body offer = {
		.flags = cpu_to_be16(
			channel->request_token ? 0 : OFFER_WANT_REQUEST),
		.window = cpu_to_be16(channel->receiver.window),
		.message_max = cpu_to_be32(channel->receiver.message_max),
		.features = cpu_to_be32(
			(channel->direct.enabled ? FEATURE_DIRECT : 0) |
			(channel->lane ? FEATURE_BOND : 0)),
	};

	frame_write(desc, type, &offer, sizeof(offer));
	desc->token = channel->request_token;
}

void connection_establish(struct riovc_channel *channel, u32 window,
			  u32 message_max)
{
	channel->connected = true;
	channel->retry_at = PORT_NEVER;
	sender_start(&channel->sender, window,
		     min_t(u32, message_max, channel->receiver.message_max));
	receiver_start(&channel->receiver);
	acker_start(channel);
	channel_signal(channel, RIOVC_WRITABLE);
}

static void establish(struct riovc_channel *channel,
		      const struct offer_body *offer)
{
	connection_establish(channel, be16_to_cpu(offer->window),
			     be32_to_cpu(offer->message_max));
	direct_start(channel, be32_to_cpu(offer->features) & FEATURE_DIRECT);
	flow_watch(&channel->flow, true);
	cut_unpark(channel);
	claim_pursue(channel);
}

static void requested(struct riovc_channel *channel, u32 token, u16 flags)
{
	/* From a successor, or stale. The peer's driver knows which. */
	if (channel->reply_token && token != channel->reply_token) {
		flow_probe(&channel->flow);
		return;
	}
	if (channel->reset_untold ||
	    (!channel->request_token && claim_mutes(channel)))
		return;

	if (!channel->request_token)
		channel->handshake_silence = 0;
	channel->request_token = token;
	channel_owe(channel, flags & OFFER_WANT_REQUEST ?
				     OWE_REPLY | OWE_REQUEST :
				     OWE_REPLY);
}

static void replied(struct riovc_channel *channel, u32 token)
{
	channel->reply_token = token;
	if (channel->request_token == token)
		return;
	/* The request that we had, if any, was its predecessor's. */
	channel->request_token = 0;
	channel->owed &= ~OWE_REPLY;
}

/* The driver has given a binding without a peer to the first that asked. */
static void adopt(struct riovc_channel *channel, u16 peer)
{
	if (flow_attach(&channel->flow, peer)) {
		connection_restart(channel);
		return;
	}
	channel->peer = peer;
	connection_start(channel);
}

bool connection_offered(struct riovc_channel *channel,
			const struct riovc_desc *desc)
{
	struct offer_body offer;
	u16 window;

	if (!channel->ended && !channel->flow.link)
		adopt(channel, desc->peer);
	if (channel->ended || !channel->flow.link) {
		channel->stats[RIOVC_STAT_DROPS_STATE]++;
		return true;
	}
	if (!frame_read(desc, &offer, sizeof(offer)))
		return false;
	window = be16_to_cpu(offer.window);
	if (!window || window > WINDOW_MAX)
		return false;
	/* It gets no REPLY, so it never takes a lane's markers for messages. */
	if (channel->lane && !(be32_to_cpu(offer.features) & FEATURE_BOND)) {
		if (desc->type == RIOVC_FRAME_REPLY)
			channel->lane->mismatch(channel);
		return true;
	}

	if (desc->type == RIOVC_FRAME_REQUEST)
		requested(channel, desc->token, be16_to_cpu(offer.flags));
	else
		replied(channel, desc->token);

	if (!channel->connected && channel->reply_token == desc->token &&
	    channel->request_token == desc->token)
		establish(channel, &offer);
	return true;
}

/* A close overrides the application's own suspension, and not the HOST's. */
static bool close_must_wait(const struct riovc_channel *channel)
{
	return channel->cut.begun || !list_empty(&channel->cut.parked) ||
	       (claim_suspends(channel) &&
		!list_empty(&channel->sender.unsent));
}

void connection_shut_down(struct riovc_channel *channel)
{
	if (channel->closing)
		return;
	channel->sealed = true;
	channel->close_wanted = close_must_wait(channel);
	channel_signal(channel, RIOVC_READABLE | RIOVC_WRITABLE);
	if (channel->close_wanted)
		return;

	channel->closing = true;
	receiver_purge(&channel->receiver, true);
	if (!channel->connected) {
		connection_end(channel, -EPIPE);
		if (channel->reset_early)
			connection_told(channel);
		return;
	}
	/* At once, or two ends that close together would wait for each other. */
	connection_ask(channel, OWE_CLOSE);
	channel_update_suspension(channel);
	sender_ask(channel);
}

noinline void connection_finish(struct riovc_channel *channel)
{
	cut_review(channel);
	/* Nobody will read them, and the cut may need their clusters. */
	if (channel->close_wanted && channel->cut.begun)
		mblk_put_queue(&channel->receiver.ready);
	if (channel->close_wanted && !close_must_wait(channel))
		connection_shut_down(channel);
	if (!channel->close_seen || channel->ended)
		return;
	channel->retry_at = PORT_NEVER;
	if (sender_idle(&channel->sender))
		connection_end(channel, 0);
}

void connection_write_close(const struct riovc_channel *channel,
			    struct riovc_desc *desc)
{
	const struct close_body body = {
		.received = cpu_to_be32(channel->receiver.total),
		.sent = cpu_to_be32(channel->sender.queued),
	};

	frame_write(desc, RIOVC_FRAME_CLOSE, &body, sizeof(body));
}

/* The peer closed before it had heard of any cut. */
static void give_way(struct riovc_channel *channel)
{
	if (channel->cut.begun) {
		channel->cut.begun = false;
		channel->owed &= ~OWE_CUT;
		channel->retry_at = PORT_NEVER;
	}
	channel_update_suspension(channel);
}

bool connection_closed_at(struct riovc_channel *channel, u32 received, u32 sent)
{
	if (before(sent, channel->receiver.highest))
		return false;

	if (!channel->peer_closed) {
		if (!sender_credit(channel, received, 0))
			return false;
		sender_abandon(channel, -EPIPE);
		channel->peer_closed = true;
		channel->peer_final = sent;
		channel->sealed = true;
		give_way(channel);
		channel_signal(channel, CHANNEL_EVENTS);
	}
	channel_owe(channel, OWE_ACK);
	return true;
}

bool connection_closed(struct riovc_channel *channel,
		       const struct riovc_desc *desc)
{
	struct close_body body;

	return frame_read(desc, &body, sizeof(body)) &&
	       connection_closed_at(channel, be32_to_cpu(body.received),
				    be32_to_cpu(body.sent));
}
