// SPDX-License-Identifier: MIT
/* A channel's life, and the calls from its flow and its timer. */
#include <stdlib.h>

#include "lib/channel/claim.h"
#include "lib/error.h"

static struct riovc_channel *to_channel(struct flow *flow)
{
	return container_of(flow, struct riovc_channel, flow);
}

inline enum riovc_state channel_state(const struct riovc_channel *channel)
{
	if (channel->sealed && !channel->close_wanted)
		return RIOVC_DEL;
	if (channel->suspended || channel->cut.begun)
		return RIOVC_HG;
	if (channel->connected)
		return sender_allowed(&channel->sender) ? RIOVC_NM : RIOVC_CGST;
	if (channel->reply_token)
		return RIOVC_UBB;
	return channel->request_token ? RIOVC_URP : RIOVC_UC;
}

inline void channel_publish(const struct riovc_channel *channel)
{
	struct riovc_status *status = flow_status(&channel->flow);

	status->state = channel_state(channel);
	status->credit = channel->connected ? sender_allowed(&channel->sender) :
					      0;
	status->retransmits = channel->stats[RIOVC_STAT_RETRANSMITS];
}

void channel_update_suspension(struct riovc_channel *channel)
{
	channel->suspended = (channel->paused || claim_suspends(channel)) &&
			     !channel->closing && !channel->cut.begun;
	sender_resume(channel);
	channel_publish(channel);
	claim_changed(channel);
}

void channel_publish_path(const struct riovc_channel *channel)
{
	struct riovc_status *status = flow_status(&channel->flow);
	const struct direct *direct = &channel->direct;
	/* An end that only receives shows the path that is in use. */
	const bool listens = direct->reason == RIOVC_REASON_IDLE &&
			     direct->receive_path == RIOVC_PATH_DIRECT;

	status->path = listens ? RIOVC_PATH_DIRECT : direct->path;
	status->path_reason = listens ? RIOVC_REASON_BEST : direct->reason;
	status->receive_path = direct->receive_path;
}

/* Returns false if @frame needs no descriptor after all. */
static bool write_control(struct riovc_channel *channel, u8 frame,
			  struct riovc_desc *desc)
{
	switch (frame) {
	case OWE_REPLY:
		connection_write_offer(channel, RIOVC_FRAME_REPLY, desc);
		break;
	case OWE_REQUEST:
		connection_write_offer(channel, RIOVC_FRAME_REQUEST, desc);
		break;
	case OWE_ACK:
		if (outlet_store_ack(channel))
			return false;
		acker_write(channel, desc);
		break;
	case OWE_CLOSE:
		connection_write_close(channel, desc);
		break;
	case OWE_POLL:
		sender_write_poll(channel, desc);
		break;
	case OWE_CUT:
		cut_write(channel, desc);
		break;
	case OWE_BOND:
		channel->lane->write(channel, desc);
		break;
	case OWE_DIRECT:
		return direct_write_control(channel, desc);
	}
	return true;
}

static bool next_control(struct flow *flow, struct riovc_desc *desc)
{
	struct riovc_channel *channel = to_channel(flow);

	while (channel->owed) {
		const u8 frame = channel->owed & -channel->owed;

		channel->owed &= ~frame;
		if (write_control(channel, frame, desc))
			return true;
	}
	return false;
}

static void add_rider(struct riovc_channel *channel, struct riovc_desc *desc)
{
	struct ack_head head;

	if (desc->length > RIOVC_PAYLOAD_MAX - RIOVC_ACK_SIZE ||
	    desc->flags & RIOVC_DESC_PLACE || !acker_has_rider(channel))
		return;
	head = acker_rider(channel);
	memcpy(desc->body, &head, sizeof(head));
	desc->flags |= RIOVC_DESC_ACK;
}

static __flatten struct cluster *next_data(struct flow *flow,
					   struct riovc_desc *desc)
{
	struct riovc_channel *channel = to_channel(flow);
	struct cluster *cluster = sender_next(channel, desc);

	if (cluster) {
		add_rider(channel, desc);
		if (!sender_spent(&channel->sender))
			return cluster;
		flow_has_no_data(flow);
	}
	channel_publish(channel);
	return cluster;
}

static bool receive_ack(struct riovc_channel *channel,
			const struct riovc_desc *desc)
{
	struct ack_body ack = {};

	if (desc->length < offsetof(struct ack_body, map))
		return false;
	memcpy(&ack, desc->body, min_t(size_t, desc->length, sizeof(ack)));

	if (channel->closing && be16_to_cpu(ack.head.flags) & ACK_CLOSE_SEEN)
		channel->close_seen = true;
	/* Its CLOSE was the last word on what it received. */
	return channel->peer_closed || sender_acked(channel, &ack);
}

/* Returns false for a frame that makes no sense. */
static bool dispatch(struct riovc_channel *channel,
		     const struct riovc_desc *desc)
{
	if (desc->type == RIOVC_FRAME_REQUEST ||
	    desc->type == RIOVC_FRAME_REPLY)
		return connection_offered(channel, desc);

	if (!channel->connected) {
		channel->stats[RIOVC_STAT_DROPS_STATE]++;
		return true;
	}
	switch (desc->type) {
	case RIOVC_FRAME_ACK:
		return receive_ack(channel, desc);
	case RIOVC_FRAME_POLL:
		return acker_polled(channel, desc);
	case RIOVC_FRAME_CLOSE:
		return connection_closed(channel, desc);
	case RIOVC_FRAME_CUT:
		return cut_received(channel, desc);
	case RIOVC_FRAME_ASK:
		return direct_asked(channel, desc);
	case RIOVC_FRAME_LANDING:
		return direct_offered(channel, desc);
	case RIOVC_FRAME_PLACED:
		return inlet_placed(channel, desc);
	case RIOVC_FRAME_BELL:
		inlet_rung(channel);
		return true;
	case RIOVC_FRAME_BOND:
		return channel->lane && channel->lane->read(channel, desc);
	}
	return false;
}

/* What was stored before a frame was sent comes before it. */
static inline void catch_up(struct riovc_channel *channel)
{
	if (!channel_has_inlets(channel))
		return;
	flow_rouse(&channel->flow);
	inlet_look(channel);
}

static void receive_control(struct flow *flow, const struct riovc_desc *desc)
{
	struct riovc_channel *channel = to_channel(flow);

	catch_up(channel);
	if (!dispatch(channel, desc))
		channel->stats[RIOVC_STAT_DROPS_INVALID]++;
	connection_finish(channel);
	channel_publish(channel);
}

inline void channel_take_credit(struct riovc_channel *channel,
				const struct ack_head *ack)
{
	/* Its CLOSE was the last word on what it received. */
	if (unlikely(channel->peer_closed))
		return;
	if (!sender_credit(channel, be32_to_cpu(ack->total),
			   be16_to_cpu(ack->allow)))
		channel->stats[RIOVC_STAT_DROPS_INVALID]++;
	else if (channel->direct.has_outlets)
		outlet_credit(channel, ack);
	channel_publish(channel);
}

inline void channel_receive_data(struct riovc_channel *channel,
				 const struct riovc_desc *desc,
				 struct cluster *landed)
{
	struct ack_head ack;

	if (unlikely(!channel->connected)) {
		channel->stats[RIOVC_STAT_DROPS_STATE]++;
		return;
	}
	if (desc->flags & RIOVC_DESC_ACK) {
		memcpy(&ack, desc->body, sizeof(ack));
		channel_take_credit(channel, &ack);
	}
	if (unlikely(channel->closing)) {
		channel->stats[RIOVC_STAT_DROPS_STATE]++;
		connection_finish(channel);
		return;
	}
	receiver_frame(channel, desc, landed);
}

static __flatten void receive_data(struct flow *flow,
				   const struct riovc_desc *desc)
{
	catch_up(to_channel(flow));
	channel_receive_data(to_channel(flow), desc, NULL);
}

static void look(struct flow *flow)
{
	inlet_look(to_channel(flow));
}

static void doze(struct flow *flow)
{
	inlet_doze(to_channel(flow));
}

static void run_deadlines(struct riovc_channel *channel, u64 now)
{
	direct_run_deadlines(channel, now);
	if (channel->retry_at <= now && channel->retry_at != PORT_NEVER)
		connection_retry(channel);
	if (channel->sender.poll_at <= now &&
	    channel->sender.poll_at != PORT_NEVER)
		sender_timeout(channel);
	if (channel->acker.ack_at <= now &&
	    channel->acker.ack_at != PORT_NEVER) {
		channel->acker.ack_at = PORT_NEVER;
		channel_owe(channel, OWE_ACK);
	}
}

static void fire(struct timer *timer)
{
	struct riovc_channel *channel =
		container_of(timer, struct riovc_channel, timer);
	u64 quiet_at;

	run_deadlines(channel, channel->engine->now);
	quiet_at = min_t(u64, channel->sender.poll_at, channel->acker.ack_at);
	quiet_at = min_t(u64, quiet_at, direct_deadline(&channel->direct));
	timer_by(&channel->engine->timers, timer,
		 min_t(u64, channel->retry_at, quiet_at));
}

static void event(struct flow *flow, enum flow_event what)
{
	struct riovc_channel *channel = to_channel(flow);

	inlet_search(channel);
	switch (what) {
	case FLOW_PEER_BACK:
		/* Whatever waits for a time-out need wait no longer. */
		run_deadlines(channel, PORT_NEVER);
		break;
	case FLOW_PEER_LOST:
		connection_lost(channel, -ECONNRESET);
		break;
	case FLOW_PORT_GONE:
		connection_lost(channel, -ENODEV);
		if (channel->lane)
			channel->lane->port_gone(channel);
		break;
	}
}

static const struct flow_ops channel_flow_ops = {
	.next_control = next_control,
	.next_data = next_data,
	.receive_control = receive_control,
	.receive_data = receive_data,
	.event = event,
	.look = look,
	.doze = doze,
};

static void start(struct riovc_channel *channel, struct channel_set *set,
		  const struct channel_config *config)
{
	const struct endpoint *endpoint = channel->flow.endpoint;

	channel->engine = endpoint->engine;
	channel->set = set;
	channel->any_peer = channel->peer == RIOVC_PEER_ANY;
	channel->acker.policy = config->policy;
	channel->acker.ack_at = PORT_NEVER;
	INIT_LIST_HEAD(&channel->signalled);
	INIT_LIST_HEAD(&channel->refused);
	INIT_LIST_HEAD(&channel->cut.parked);
	list_add_tail(&channel->node, &set->all);
	sender_init(&channel->sender);
	receiver_init(&channel->receiver, config->window,
		      endpoint->pool.limit / 4);
	*flow_status(&channel->flow) = (struct riovc_status){
		.window = config->window,
	};
	direct_init(channel, config->direct);
	connection_start(channel);
}

int channel_open(struct channel_set *set, struct endpoint *endpoint,
		 const char *name, int peer,
		 const struct channel_config *config,
		 struct riovc_channel **result)
{
	struct riovc_channel *channel = calloc(1, sizeof(*channel));
	struct timers *timers = &endpoint->engine->timers;
	int error;

	if (!channel)
		return fail_memory();
	error = timer_add(timers, &channel->timer, fire);
	if (error)
		goto free_channel;
	channel->flow.ops = &channel_flow_ops;
	error = flow_bind(&channel->flow, endpoint, name,
			  peer == RIOVC_PEER_ANY ? RIOVC_ID_NONE : (u32)peer);
	if (error)
		goto remove_timer;

	memcpy(channel->name, name, strlen(name) + 1);
	channel->peer = peer;
	if (config->claims)
		error = claim_open(config->claims, channel, config->own_window);
	if (error)
		goto unbind;

	start(channel, set, config);
	*result = channel;
	return 0;

unbind:
	flow_unbind(&channel->flow);
remove_timer:
	timer_remove(timers, &channel->timer);
free_channel:
	free(channel);
	return error;
}

int channel_open_trunk(struct riovc_channel *channel, struct channel_set *set,
		       const char *name, int peer,
		       const struct channel_config *config)
{
	const int error = timer_add(&channel->flow.endpoint->engine->timers,
				    &channel->timer, fire);

	if (error)
		return error;
	memcpy(channel->name, name, strlen(name) + 1);
	channel->peer = peer;
	/* Its lanes ask for the direct path. */
	channel->incidental = true;
	start(channel, set, config);
	return 0;
}

struct riovc_channel *channel_at(const struct endpoint *endpoint, u32 index)
{
	struct flow *flow = endpoint->flows[index % RIOVC_BINDINGS_MAX];

	return flow && flow->ops == &channel_flow_ops ? to_channel(flow) : NULL;
}

void channel_free(struct riovc_channel *channel)
{
	claim_forget(channel);
	list_del(&channel->node);
	free(channel);
}

noinline void channel_released(struct riovc_channel *channel)
{
	if (channel->orphaned)
		channel_free(channel);
	else if (list_empty(&channel->receiver.ready))
		claim_changed(channel);
}

void channel_close(struct riovc_channel *channel)
{
	if (channel->trunk)
		channel->trunk->unbind(channel);
	else
		flow_unbind(&channel->flow);
	direct_stop(channel);
	timer_remove(&channel->engine->timers, &channel->timer);
	list_del_init(&channel->signalled);
	list_del_init(&channel->refused);
	channel->watched = 0;
	channel->connected = false;
	channel->cut.begun = false;
	channel->ended = true;
	channel->orphaned = true;
	sender_abandon(channel, 0);
	receiver_purge(&channel->receiver, true);
	claim_changed(channel);
	if (!channel->held)
		channel_free(channel);
}
