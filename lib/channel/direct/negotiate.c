// SPDX-License-Identifier: MIT
/*
 * Getting the direct path, a direction at a time. A writer asks for a landing
 * when it first has a use for one, and uses the mailbox meanwhile. The reader
 * offers one, or says why not.
 */
#include "lib/channel/channel.h"
#include "lib/channel/direct/slot.h"

#define ASK_FIRST (16 * NSEC_PER_MSEC)
#define ASK_MAX (256 * NSEC_PER_MSEC)
#define RETRY_FIRST NSEC_PER_SEC
#define RETRY_MAX (64 * NSEC_PER_SEC)

/* Why nothing at this end could take the direct path, or RIOVC_REASON_IDLE. */
static enum riovc_path_reason own_obstacle(const struct riovc_channel *channel,
					   u32 services)
{
	const u32 features = channel->flow.endpoint->features;

	if (!channel->direct.enabled)
		return RIOVC_REASON_CHOSEN;
	/* An mport with DMA lacks windows only for want of a BAR. */
	if (!(features & services))
		return features & RIOVC_FEATURE_DMA ? RIOVC_REASON_NO_WINDOW :
						      RIOVC_REASON_NO_SERVICE;
	return features & RIOVC_FEATURE_DIRECT ? RIOVC_REASON_IDLE :
						 RIOVC_REASON_NO_GRANT;
}

static void review(struct riovc_channel *channel)
{
	struct direct *direct = &channel->direct;
	const struct outlet *frames = &direct->outlets[RIOVC_LANDING_FRAMES];
	const struct outlet *bulk = &direct->outlets[RIOVC_LANDING_BULK];
	const bool ready = frames->state == OUTLET_READY ||
			   bulk->state == OUTLET_READY;

	direct->path = ready && !direct->paused ? RIOVC_PATH_DIRECT :
						  RIOVC_PATH_MAILBOX;
	if (direct->paused)
		direct->reason = RIOVC_REASON_FAILING;
	else if (frames->refusal || bulk->refusal)
		direct->reason = frames->refusal ?: bulk->refusal;
	else
		direct->reason = ready ? RIOVC_REASON_BEST : RIOVC_REASON_IDLE;
	channel_publish_path(channel);
}

/* What the last connection did stays on show. */
static void reset(struct direct *direct)
{
	*direct = (struct direct){
		.enabled = direct->enabled,
		.path = direct->path,
		.reason = direct->reason,
		.receive_path = direct->receive_path,
		.acks_stored = SEQUENCE_FIRST,
		.acks_seen = SEQUENCE_FIRST,
		.ask_at = PORT_NEVER,
		.retry_at = PORT_NEVER,
		.retry_delay = RETRY_FIRST,
		.look_at = PORT_NEVER,
	};
}

void direct_init(struct riovc_channel *channel, bool enabled)
{
	channel->direct.enabled = enabled;
	channel->direct.reason = own_obstacle(
		channel, RIOVC_FEATURE_DMA | RIOVC_FEATURE_OUTBOUND);
	reset(&channel->direct);
	channel_publish_path(channel);
}

void direct_start(struct riovc_channel *channel, bool peer_willing)
{
	struct riovc_status *status = flow_status(&channel->flow);
	struct direct *direct = &channel->direct;
	unsigned int kind;

	for (kind = 0; kind < RIOVC_LANDING_KINDS; kind++) {
		struct outlet *outlet = &direct->outlets[kind];

		outlet->refusal = own_obstacle(channel,
					       kind == RIOVC_LANDING_BULK ?
						       RIOVC_FEATURE_DMA :
						       RIOVC_FEATURE_OUTBOUND);
		if (!outlet->refusal && !peer_willing)
			outlet->refusal = RIOVC_REASON_PEER_DECLINES;
		if (outlet->refusal)
			outlet->state = OUTLET_REFUSED;
		outlet->wake_until = SEQUENCE_FIRST;
	}
	for (kind = 0; kind < RIOVC_MAPPED_KINDS; kind++) {
		WRITE_ONCE(status->stored[kind], SEQUENCE_FIRST);
		WRITE_ONCE(status->wake_until[kind], SEQUENCE_FIRST);
	}
	WRITE_ONCE(status->placed, direct->placed_end);
	direct->receive_path = RIOVC_PATH_MAILBOX;
	review(channel);
}

void direct_stop(struct riovc_channel *channel)
{
	struct port *port = channel->flow.endpoint->port;
	struct direct *direct = &channel->direct;
	unsigned int kind;

	for (kind = 0; kind < RIOVC_LANDING_KINDS; kind++) {
		if (direct->outlets[kind].state == OUTLET_READY)
			region_release(port, &direct->outlets[kind].region);
		if (direct->inlets[kind].landing)
			landing_put(direct->inlets[kind].landing);
	}
	reset(direct);
	flow_rest(&channel->flow);
}

static void retry_later(struct riovc_channel *channel)
{
	struct direct *direct = &channel->direct;

	if (direct->retry_at != PORT_NEVER)
		return;
	channel_defer(channel, &direct->retry_at, direct->retry_delay);
	direct->retry_delay = min_t(u64, 2 * direct->retry_delay, RETRY_MAX);
}

static bool may_pass(enum riovc_path_reason refusal)
{
	return refusal == RIOVC_REASON_NO_WINDOW ||
	       refusal == RIOVC_REASON_NO_ROOM ||
	       refusal == RIOVC_REASON_PEER_NO_ROOM;
}

static void refuse(struct riovc_channel *channel, struct outlet *outlet,
		   enum riovc_path_reason refusal)
{
	outlet->state = OUTLET_REFUSED;
	outlet->refusal = refusal;
	if (may_pass(refusal))
		retry_later(channel);
	review(channel);
}

static void ask(struct riovc_channel *channel, enum riovc_landing_kind kind)
{
	struct direct *direct = &channel->direct;
	struct outlet *outlet = &direct->outlets[kind];

	if (outlet->state != OUTLET_UNASKED)
		return;
	/* A landing that we cannot reach would only take the peer's room. */
	if (kind != RIOVC_LANDING_BULK &&
	    channel->engine->now < channel->flow.endpoint->windowless_until) {
		refuse(channel, outlet, RIOVC_REASON_NO_WINDOW);
		return;
	}
	outlet->state = OUTLET_ASKING;
	direct->ask_delay = ASK_FIRST;
	channel_defer(channel, &direct->ask_at, ASK_FIRST);
	direct->asks |= BIT(kind);
	channel_owe(channel, OWE_DIRECT);
}

void direct_want(struct riovc_channel *channel, const struct riovc_buf *message)
{
	struct direct *direct = &channel->direct;
	const u8 bulk = direct->outlets[RIOVC_LANDING_BULK].state;

	if (!suits_dma(channel, message) || bulk == OUTLET_REFUSED) {
		ask(channel, RIOVC_LANDING_FRAMES);
	} else if (bulk == OUTLET_UNASKED) {
		direct->bulk_frames = DIV_ROUND_UP(message->length,
						   RIOVC_PAYLOAD_MAX);
		ask(channel, RIOVC_LANDING_BULK);
	}
}

void direct_pause(struct riovc_channel *channel)
{
	channel->direct.paused = true;
	retry_later(channel);
	review(channel);
}

static void ask_again(struct riovc_channel *channel)
{
	struct direct *direct = &channel->direct;
	unsigned int kind;

	direct->ask_at = PORT_NEVER;
	for (kind = 0; kind < RIOVC_LANDING_KINDS; kind++)
		if (direct->outlets[kind].state == OUTLET_ASKING)
			direct->asks |= BIT(kind);
	if (!direct->asks)
		return;
	direct->ask_delay = min_t(u64, 2 * direct->ask_delay, ASK_MAX);
	channel_defer(channel, &direct->ask_at, direct->ask_delay);
	channel_owe(channel, OWE_DIRECT);
}

/* The next message asks. So an idle channel stays silent. */
static void relent(struct riovc_channel *channel)
{
	struct direct *direct = &channel->direct;
	unsigned int kind;

	direct->retry_at = PORT_NEVER;
	direct->paused = false;
	direct->strikes = 0;
	for (kind = 0; kind < RIOVC_LANDING_KINDS; kind++)
		if (direct->outlets[kind].state == OUTLET_REFUSED &&
		    may_pass(direct->outlets[kind].refusal))
			direct->outlets[kind].state = OUTLET_UNASKED;
	review(channel);
}

static bool is_due(u64 deadline, u64 now)
{
	return deadline <= now && deadline != PORT_NEVER;
}

void direct_run_deadlines(struct riovc_channel *channel, u64 now)
{
	struct direct *direct = &channel->direct;

	if (is_due(direct->ask_at, now))
		ask_again(channel);
	if (is_due(direct->retry_at, now))
		relent(channel);
	if (is_due(direct->look_at, now)) {
		direct->look_at = PORT_NEVER;
		inlet_search(channel);
	}
}

static u32 power_of_two_from(u32 count)
{
	return 1U << fls(count - 1);
}

static int make_landing(struct riovc_channel *channel, u8 kind, u32 slots)
{
	const u32 stride = kind == RIOVC_LANDING_BULK ? RIOVC_PAYLOAD_MAX :
							SLOT_SIZE;
	struct riovc_landing request = {
		.region.size = kind == RIOVC_LANDING_ACKS ?
				       sizeof(struct slot_header) :
				       (u64)slots * stride,
		.binding = channel->flow.handle,
		.kind = kind,
	};

	if (slots > RIOVC_BULK_SLOTS_MAX)
		return -ENOSPC;
	return landing_create(channel->flow.endpoint->port, &request, slots,
			      &channel->direct.inlets[kind].landing);
}

/*
 * A window of slots serves a reader that releases in order. One that passes
 * buffers on needs more, and a lane, whose frames wait for those of others, more
 * still. Long messages stay in place if there is room for the two that a window
 * admits.
 */
static int make_best_landing(struct riovc_channel *channel, u8 kind, u32 frames)
{
	const u32 window = power_of_two_from(channel->receiver.window);
	const u32 whole = power_of_two_from(
		2 * min_t(u32, frames, RIOVC_BULK_SLOTS_MAX) + window);
	const u32 ample =
		(kind == RIOVC_LANDING_BULK || channel->lane ? 4 : 2) * window;
	int error = -ENOSPC;

	if (kind == RIOVC_LANDING_ACKS)
		return make_landing(channel, kind, 1);
	if (kind == RIOVC_LANDING_BULK && whole > ample)
		error = make_landing(channel, kind, whole);
	if (error == -ENOSPC)
		error = make_landing(channel, kind, ample);
	if (error == -ENOSPC)
		error = make_landing(channel, kind, ample / 2);
	return error;
}

static enum riovc_path_reason open_inlet(struct riovc_channel *channel, u8 kind,
					 u32 frames)
{
	struct receiver *receiver = &channel->receiver;
	struct direct *direct = &channel->direct;
	struct inlet *inlet = &direct->inlets[kind];
	const int error = make_best_landing(channel, kind, frames);

	if (error == -EPERM)
		return RIOVC_REASON_PEER_NO_GRANT;
	if (error == -EOPNOTSUPP)
		return RIOVC_REASON_PEER_NO_SERVICE;
	if (error)
		return RIOVC_REASON_PEER_NO_ROOM;

	inlet->clear = channel->acker.limit;
	inlet->wiped_at = receiver->total;
	direct->has_slots |= kind != RIOVC_LANDING_ACKS;
	flow_rouse(&channel->flow);
	if (kind == RIOVC_LANDING_FRAMES)
		ask(channel, RIOVC_LANDING_ACKS);
	if (kind == RIOVC_LANDING_BULK ||
	    (kind == RIOVC_LANDING_FRAMES &&
	     !direct->inlets[RIOVC_LANDING_BULK].landing))
		receiver->in_place_max = max_t(
			u32, 1, (inlet->landing->slots - receiver->window) / 2);
	return RIOVC_REASON_IDLE;
}

bool direct_asked(struct riovc_channel *channel, const struct riovc_desc *desc)
{
	struct direct *direct = &channel->direct;
	struct ask_body body;
	struct inlet *inlet;

	if (!frame_read(desc, &body, sizeof(body)) ||
	    body.kind >= RIOVC_LANDING_KINDS)
		return false;

	inlet = &direct->inlets[body.kind];
	if (!direct->enabled)
		inlet->refusal = RIOVC_REASON_PEER_DECLINES;
	else if (!inlet->landing)
		inlet->refusal = open_inlet(channel, body.kind,
					    be32_to_cpu(body.frames));
	direct->offers |= BIT(body.kind);
	channel_owe(channel, OWE_DIRECT);
	return true;
}

static int attach(struct riovc_channel *channel, u8 kind, u32 slots)
{
	struct port_region *region = &channel->direct.outlets[kind].region;
	struct port *port = channel->flow.endpoint->port;
	struct riovc_landing request = { .binding = channel->flow.handle,
					 .kind = kind,
					 .slots = slots };
	const u64 needed = kind == RIOVC_LANDING_ACKS ?
				   sizeof(struct slot_header) :
				   (u64)slots * SLOT_SIZE;
	int error = port->ops->call(port, RIOVC_IOC_ATTACH, &request);

	if (error)
		return error;
	if (kind == RIOVC_LANDING_BULK) {
		region->handle = request.region.handle;
		return 0;
	}
	error = request.region.size < needed ?
			-EINVAL :
			port->ops->map_region(port, &request.region, region);
	if (error) {
		*region =
			(struct port_region){ .handle = request.region.handle };
		region_release(port, region);
	}
	return error;
}

static enum riovc_path_reason open_outlet(struct riovc_channel *channel,
					  u8 kind, u32 slots)
{
	const int error = attach(channel, kind, slots);

	if (!error)
		return RIOVC_REASON_IDLE;
	if (error == -EPERM)
		return RIOVC_REASON_NO_GRANT;
	if (error == -EOPNOTSUPP)
		return RIOVC_REASON_NO_SERVICE;
	if (error != -ENOSPC || kind == RIOVC_LANDING_BULK)
		return RIOVC_REASON_NO_ROOM;
	channel->flow.endpoint->windowless_until = channel->engine->now +
						   RETRY_MAX / 8;
	return RIOVC_REASON_NO_WINDOW;
}

bool direct_offered(struct riovc_channel *channel,
		    const struct riovc_desc *desc)
{
	enum riovc_path_reason refusal;
	struct landing_body body;
	struct outlet *outlet;
	u32 slots;

	if (!frame_read(desc, &body, sizeof(body)) ||
	    body.kind >= RIOVC_LANDING_KINDS)
		return false;
	outlet = &channel->direct.outlets[body.kind];
	slots = be32_to_cpu(body.slots);
	if (outlet->state != OUTLET_ASKING)
		return true;
	if (!body.refusal && !is_power_of_2(slots))
		return false;

	refusal = body.refusal ?: open_outlet(channel, body.kind, slots);
	if (refusal) {
		refuse(channel, outlet, refusal);
		return true;
	}
	outlet->state = OUTLET_READY;
	outlet->refusal = RIOVC_REASON_IDLE;
	channel->direct.has_outlets = true;
	outlet->slots = slots;
	outlet->limit = be32_to_cpu(body.clear);
	review(channel);
	return true;
}

/* Takes the lowest kind out of @kinds, which is not empty. */
static u8 next_kind(u8 *kinds)
{
	const u8 kind = __builtin_ctz(*kinds);

	*kinds &= ~BIT(kind);
	return kind;
}

static void write_offer(const struct direct *direct, u8 kind,
			struct riovc_desc *desc)
{
	const struct inlet *inlet = &direct->inlets[kind];
	const struct landing_body body = {
		.kind = kind,
		.refusal = inlet->refusal,
		.slots = cpu_to_be32(inlet->landing ? inlet->landing->slots :
						      0),
		.clear = cpu_to_be32(inlet->clear),
	};

	frame_write(desc, RIOVC_FRAME_LANDING, &body, sizeof(body));
}

static void write_ask(const struct direct *direct, u8 kind,
		      struct riovc_desc *desc)
{
	const struct ask_body body = {
		.kind = kind,
		.frames = cpu_to_be32(
			kind == RIOVC_LANDING_BULK ? direct->bulk_frames : 0),
	};

	frame_write(desc, RIOVC_FRAME_ASK, &body, sizeof(body));
}

bool direct_write_control(struct riovc_channel *channel,
			  struct riovc_desc *desc)
{
	struct direct *direct = &channel->direct;

	if (direct->bells) {
		const u8 kind = next_kind(&direct->bells);

		/* The peer looks at all of the channel's landings. */
		direct->bells = 0;
		frame_write(desc, RIOVC_FRAME_BELL, &kind, sizeof(kind));
		channel->stats[RIOVC_STAT_DOORBELLS]++;
	} else if (direct->offers) {
		write_offer(direct, next_kind(&direct->offers), desc);
	} else if (direct->arms) {
		inlet_write_arm(channel, next_kind(&direct->arms), desc);
	} else if (direct->asks) {
		write_ask(direct, next_kind(&direct->asks), desc);
	} else {
		return false;
	}
	if (direct->offers | direct->arms | direct->asks)
		channel->owed |= OWE_DIRECT;
	return true;
}
