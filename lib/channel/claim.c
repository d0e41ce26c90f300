// SPDX-License-Identifier: MIT
/*
 * Following the HOST's orders. The handle stays what it is, and only its binding
 * turns to another peer, so a sender has nothing to look up.
 *
 * An end that has replied to a request may have a peer that is connected and
 * sending. So it finishes that handshake, and cuts, rather than turn away.
 */
#include <stdlib.h>

#include "lib/channel/claim.h"
#include "lib/error.h"

void claims_init(struct claims *claims, struct channel_set *set,
		 struct endpoint *endpoint)
{
	*claims = (struct claims){ .set = set, .endpoint = endpoint };
	INIT_LIST_HEAD(&claims->all);
	INIT_LIST_HEAD(&claims->changed);
}

static void claim_free(struct claim *claim)
{
	list_del(&claim->node);
	list_del(&claim->changed);
	free(claim);
}

void claims_destroy(struct claims *claims)
{
	struct claim *claim, *next;

	list_for_each_entry_safe(claim, next, &claims->all, node)
		claim_free(claim);
}

static void mark(struct claim *claim)
{
	if (list_empty(&claim->changed))
		list_add_tail(&claim->changed, &claim->claims->changed);
	claim->claims->set->reports_due = true;
}

void claim_changed(const struct riovc_channel *channel)
{
	if (channel->claim)
		mark(channel->claim);
}

void claim_forget(const struct riovc_channel *channel)
{
	claim_changed(channel);
	if (channel->claim)
		channel->claim->channel = NULL;
}

int claim_open(struct claims *claims, struct riovc_channel *channel,
	       bool own_window)
{
	struct claim *claim = malloc(sizeof(*claim));

	if (!claim)
		return fail_memory();
	claims->opened++;
	*claim = (struct claim){
		.channel = channel,
		.claims = claims,
		.handle = (u32)claims->opened << 16 |
			  RIOVC_BINDING_INDEX(channel->flow.handle),
		.target = channel->peer,
		.answered = !claims->heeded,
		.own_window = own_window,
	};
	memcpy(claim->name, channel->name, sizeof(claim->name));
	list_add_tail(&claim->node, &claims->all);
	INIT_LIST_HEAD(&claim->changed);
	channel->claim = claim;
	mark(claim);
	return 0;
}

/* A default peer is only for a name of which the HOST has nothing to say. */
bool claim_mutes(const struct riovc_channel *channel)
{
	const struct claim *claim = channel->claim;

	return claim && !claim->joined && claim->target != RIOVC_PEER_ANY &&
	       (!claim->answered || claim->kind != STEER_NONE);
}

static enum riovc_fate fate_due(const struct riovc_channel *channel)
{
	const struct claim *claim = channel->claim;

	if (claim->kind == STEER_DELETE &&
	    (claim->joined || channel->connected))
		return RIOVC_FATE_DELETED;
	return claim->kind == STEER_AWAY && claim->joined ? RIOVC_FATE_MOVED :
							    RIOVC_FATE_NONE;
}

static bool has_wrong_peer(const struct riovc_channel *channel)
{
	const int target = channel->claim->target;

	return target != RIOVC_PEER_ANY && channel->peer != target;
}

static bool is_over(const struct riovc_channel *channel)
{
	return channel->ended || channel->closing || channel->peer_closed;
}

bool claim_is_pending(const struct riovc_channel *channel)
{
	return channel->claim && !is_over(channel) &&
	       (has_wrong_peer(channel) || fate_due(channel) ||
		claim_mutes(channel));
}

static bool window_differs(const struct riovc_channel *channel)
{
	const u16 window = channel->claim->window;

	return window && window != channel->receiver.window;
}

static void take_window(struct riovc_channel *channel)
{
	if (!window_differs(channel))
		return;
	channel->receiver.window = channel->claim->window;
	channel->receiver.in_place_max = channel->claim->window;
	flow_status(&channel->flow)->window = channel->claim->window;
}

static void refuse(struct riovc_channel *channel, int error)
{
	channel->refusal = error;
	connection_end(channel, error);
}

bool claim_aim(struct riovc_channel *channel)
{
	const struct claim *claim = channel->claim;
	int error;

	if (!claim)
		return true;
	if (fate_due(channel)) {
		channel->stats[RIOVC_STAT_FATE] = fate_due(channel);
		connection_end(channel, -EPIPE);
		return false;
	}
	take_window(channel);
	if (!has_wrong_peer(channel))
		return true;

	error = flow_redirect(&channel->flow, claim->target);
	if (error) {
		refuse(channel, error);
		return false;
	}
	channel->peer = claim->target;
	channel->any_peer = false;
	return true;
}

static void pursue_connected(struct riovc_channel *channel)
{
	/* Its landings are as large as the window was. */
	if (!channel->direct.has_slots)
		take_window(channel);

	/* For STEER_AWAY, the other end's CUT or GONE is on its way. */
	if (fate_due(channel) == RIOVC_FATE_DELETED)
		cut_begin(channel, RIOVC_FATE_DELETED);
	else if (has_wrong_peer(channel))
		cut_begin(channel, RIOVC_FATE_NONE);
}

static void pursue_unconnected(struct riovc_channel *channel)
{
	const bool asks = channel->retry_at != PORT_NEVER;

	if (channel->request_token && fate_due(channel) != RIOVC_FATE_MOVED)
		return;
	if (has_wrong_peer(channel) || fate_due(channel) ||
	    window_differs(channel) || (asks && claim_mutes(channel)))
		connection_restart(channel);
	else if (!asks)
		connection_start(channel);
}

void claim_pursue(struct riovc_channel *channel)
{
	if (!channel->claim)
		return;
	mark(channel->claim);
	if (is_over(channel) || channel->cut.begun)
		return;
	if (channel->connected)
		pursue_connected(channel);
	else
		pursue_unconnected(channel);
}

static void obey(struct claim *claim, const struct steer_order *order)
{
	struct riovc_channel *channel = claim->channel;

	claim->answered = true;
	claim->serial = order->serial;
	switch (order->kind) {
	case STEER_JOIN:
		claim->joined = true;
		claim->target = order->peer;
		claim->suspended = order->flags & STEER_SUSPENDED;
		if (!claim->own_window)
			claim->window = min_t(u16, order->window, WINDOW_MAX);
		fallthrough;
	case STEER_LEAVING:
	case STEER_AWAY:
	case STEER_DELETE:
		claim->kind = order->kind;
		break;
	case STEER_REFUSED:
		if (!channel->ended)
			refuse(channel, order->error ? -order->error : -EACCES);
		break;
	}
	claim_pursue(channel);
	channel_update_suspension(channel);
	connection_finish(channel);
}

void claims_obey(struct claims *claims, const struct steer_order *order)
{
	const struct riovc_channel *channel = channel_at(
		claims->endpoint, RIOVC_BINDING_INDEX(order->handle));

	if (channel && channel->claim &&
	    channel->claim->handle == order->handle)
		obey(channel->claim, order);
}

void claims_heed(struct claims *claims, bool heeded)
{
	struct claim *claim;

	claims->heeded = heeded;
	list_for_each_entry(claim, &claims->all, node) {
		if (heeded) {
			mark(claim);
		} else if (!claim->answered && claim->channel) {
			claim->answered = true;
			claim_pursue(claim->channel);
		}
	}
}

static u16 flags_of(const struct riovc_channel *channel)
{
	u16 flags = 0;

	if (channel->cut.begun ||
	    (!is_over(channel) && has_wrong_peer(channel)))
		flags |= STEER_CUTTING;
	if (!list_empty(&channel->cut.parked))
		flags |= STEER_STRANDED;
	if (channel->held || !list_empty(&channel->receiver.ready))
		flags |= STEER_HOLDING;
	if (channel->ended)
		flags |= STEER_ENDED;
	return channel->orphaned ? flags | STEER_CLOSED : flags;
}

static void describe(const struct claim *claim, struct steer_report *report)
{
	const struct riovc_channel *channel = claim->channel;

	*report = (struct steer_report){ .version = STEER_VERSION,
					 .state = RIOVC_DEL,
					 .flags = STEER_ENDED | STEER_CLOSED,
					 .handle = claim->handle,
					 .serial = claim->serial,
					 .peer = RIOVC_ID_NONE };
	memcpy(report->name, claim->name, sizeof(report->name));
	if (!channel)
		return;
	report->flags = flags_of(channel);
	if (!channel->orphaned)
		report->state = channel_state(channel);
	if (report->state == RIOVC_CGST)
		report->state = RIOVC_NM;
	if (channel->peer != RIOVC_PEER_ANY)
		report->peer = channel->peer;
}

u32 claims_report(const struct claims *claims, struct steer_report *reports,
		  u32 count)
{
	const struct claim *claim;
	u32 done = 0;

	list_for_each_entry(claim, &claims->changed, changed) {
		if (done == count)
			break;
		describe(claim, &reports[done++]);
	}
	return done;
}

void claims_reported(struct claims *claims, u32 count)
{
	struct claim *claim, *next;

	list_for_each_entry_safe(claim, next, &claims->changed, changed) {
		if (!count--)
			break;
		list_del_init(&claim->changed);
		if (!claim->channel)
			claim_free(claim);
	}
}
