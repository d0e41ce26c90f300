// SPDX-License-Identifier: MIT
/*
 * From the mailbox to the receive rings. The mailbox is always drained,
 * whether or not anyone reads, and nothing in a message is believed unchecked.
 */
#include "kernel/core/internal.h"

/* A lost BYE leaves the peer sending to a closed mailbox. */
#define BYE_COPIES 3

/* A control frame, taken apart. */
struct control {
	struct riovc_peer *peer;
	const char *name;
	const u8 *body;
	u32 length;
	u32 token;
	u32 source_token;
	u8 type;
};

/* The next entry of the receive ring, zeroed, or NULL after counting a drop. */
static struct riovc_desc *reserve(struct riovc_endpoint *endpoint)
{
	struct ring_cursor *rx = &endpoint->rx;
	struct riovc_desc *desc;

	if (rx->own - rx->other >= rx->entries) {
		/* Pairs with the process's release, after it read the entries. */
		rx->other = smp_load_acquire(&endpoint->shared->rx.consumer);
		if (rx->own - rx->other >= rx->entries) {
			riovc_drop(endpoint->core, endpoint,
				   RIOVC_DROP_RX_RING_FULL);
			return NULL;
		}
	}
	desc = &endpoint->rx_ring[rx->own & (rx->entries - 1)];
	*desc = (struct riovc_desc){};
	return desc;
}

static inline void submit(struct riovc_endpoint *endpoint, bool urgent)
{
	WRITE_ONCE(endpoint->rx.own, endpoint->rx.own + 1);
	/* Publishes the entry and its cluster. */
	smp_store_release(&endpoint->shared->rx.producer, endpoint->rx.own);
	riovc_pace_event(endpoint, RIOVC_QUEUE_FRAMES, urgent);
}

static bool fill_has(struct riovc_endpoint *endpoint, unsigned int size_class)
{
	struct riovc_ring *ring = &endpoint->shared->fill[size_class];
	struct ring_cursor *fill = &endpoint->fill[size_class];

	if (fill->own != fill->other)
		return true;

	/* Pairs with the process's release, after it wrote the offsets. */
	fill->other = smp_load_acquire(&ring->producer);
	if (fill->other - fill->own > fill->entries) {
		riovc_drop(endpoint->core, endpoint, RIOVC_DROP_RX_BAD_CLUSTER);
		fill->other = fill->own;
	}
	return fill->own != fill->other;
}

/* Take the smallest cluster that holds @length bytes, or count a drop. */
static bool take_cluster(struct riovc_endpoint *endpoint, u32 length,
			 u32 *offset)
{
	unsigned int size_class =
		length ? fls((length - 1) >> RIOVC_CLUSTER_SHIFT) : 0;
	struct riovc_shared *shared = endpoint->shared;
	struct ring_cursor *fill;

	while (!fill_has(endpoint, size_class)) {
		if (++size_class < RIOVC_CLUSTER_CLASSES)
			continue;
		riovc_drop(endpoint->core, endpoint, RIOVC_DROP_RX_NO_CLUSTER);
		WRITE_ONCE(shared->rx_starved,
			   (u32)endpoint->drops[RIOVC_DROP_RX_NO_CLUSTER]);
		return false;
	}

	fill = &endpoint->fill[size_class];
	*offset = READ_ONCE(
		endpoint->fill_rings[size_class * fill->entries +
				     (fill->own & (fill->entries - 1))]);
	/* We have read the entry, so the process may overwrite it. */
	smp_store_release(&shared->fill[size_class].consumer, ++fill->own);

	if (*offset >= endpoint->pool_size ||
	    *offset & ((1U << (size_class + RIOVC_CLUSTER_SHIFT)) - 1)) {
		riovc_drop(endpoint->core, endpoint, RIOVC_DROP_RX_BAD_CLUSTER);
		return false;
	}
	return true;
}

static void receive_data(struct riovc_core *core,
			 const struct wire_header *header, u16 flags,
			 u32 length)
{
	const u32 token = be32_to_cpu(header->token);
	struct riovc_binding *binding = riovc_binding_by_key(core, token);
	const u8 *payload = (const u8 *)(header + 1);
	struct riovc_endpoint *endpoint;
	struct riovc_desc *desc;
	u32 offset;

	if (!binding || !binding->peer_token ||
	    token != wire_data_token(binding->token, binding->peer_token)) {
		riovc_drop(core, NULL, RIOVC_DROP_RX_UNKNOWN_TOKEN);
		return;
	}
	trace_riovc_receive(core->config.index, binding->peer->id,
			    RIOVC_FRAME_DATA, be16_to_cpu(header->sequence),
			    length);
	if (core->state == MAILBOX_OPEN)
		riovc_peer_heard(core, binding->peer);

	endpoint = binding->endpoint;
	desc = reserve(endpoint);
	if (!desc || !take_cluster(endpoint, length, &offset))
		return;

	if (flags & WIRE_ACK) {
		memcpy(desc->body, payload, RIOVC_ACK_SIZE);
		payload += RIOVC_ACK_SIZE;
	}
	memcpy(riovc_pool_at(endpoint, offset), payload, length);
	desc->binding = binding->handle;
	desc->flags = (flags & (WIRE_ACK | WIRE_MORE)) >> WIRE_FLAGS_SHIFT;
	desc->length = length;
	desc->offset = offset;
	desc->sequence = be16_to_cpu(header->sequence);
	desc->peer = binding->peer->id;
	submit(endpoint, false);
	binding->rx_frames++;
	binding->rx_bytes += length;
}

static bool deliver(const struct riovc_binding *binding,
		    const struct control *control)
{
	struct riovc_desc *desc = reserve(binding->endpoint);
	/* Bodies grow at the end, so what does not fit is not understood. */
	const u32 length = min_t(u32, control->length, RIOVC_BODY_MAX);

	if (!desc)
		return false;
	desc->binding = binding->handle;
	desc->type = control->type;
	desc->length = length;
	desc->peer = control->peer->id;
	desc->token = control->source_token;
	memcpy(desc->body, control->body, length);
	submit(binding->endpoint, control->type != RIOVC_FRAME_PLACED);
	return true;
}

/*
 * A stranger can cause a REQUEST or a BELL, and a second says no more than one
 * that is still unread. So repeats leave half of the ring to other frames.
 */
static bool may_prompt(struct riovc_binding *binding)
{
	const struct riovc_endpoint *endpoint = binding->endpoint;
	const struct ring_cursor *rx = &endpoint->rx;
	const u32 held = rx->own - READ_ONCE(endpoint->shared->rx.consumer);

	if (held >= rx->entries / 2 && rx->own - binding->prompt < held)
		return false;
	binding->prompt = rx->own + 1;
	return true;
}

void riovc_deliver_bell(struct riovc_binding *binding, bool urgent)
{
	struct riovc_desc *desc = may_prompt(binding) ?
					  reserve(binding->endpoint) :
					  NULL;

	if (!desc)
		return;
	desc->binding = binding->handle;
	desc->type = RIOVC_FRAME_BELL;
	desc->peer = binding->peer->id;
	submit(binding->endpoint, urgent);
}

void riovc_announce_peer(struct riovc_core *core, const struct riovc_peer *peer)
{
	struct riovc_endpoint *endpoint;

	list_for_each_entry(endpoint, &core->endpoints, node) {
		struct riovc_desc *desc = endpoint->missed ? reserve(endpoint) :
							     NULL;

		if (!desc)
			continue;
		desc->type = RIOVC_FRAME_HELLO;
		desc->peer = peer->id;
		submit(endpoint, true);
	}
}

static void receive_request(struct riovc_core *core,
			    const struct control *control)
{
	struct riovc_binding *binding =
		riovc_binding_by_name(core, control->name, control->peer);

	if (!binding)
		riovc_drop(core, NULL, RIOVC_DROP_RX_UNKNOWN_NAME);
	else if (!may_prompt(binding))
		riovc_drop(core, binding->endpoint, RIOVC_DROP_RX_RING_FULL);
	else if (deliver(binding, control))
		binding->peer = control->peer;
}

static bool is_for(const struct riovc_binding *binding,
		   const struct control *control)
{
	return binding->peer == control->peer &&
	       (!binding->peer_token ||
		binding->peer_token == control->source_token) &&
	       (!control->name ||
		!memcmp(binding->name, control->name, RIOVC_NAME_SIZE));
}

static void answer(struct riovc_core *core, const struct control *control,
		   u8 type, u16 *charge)
{
	riovc_notify_peer(core, control->peer, type, control->source_token,
			  control->token, charge);
}

static void count_placed(struct riovc_binding *binding,
			 const struct control *control)
{
	const struct riovc_placed *run = (const void *)control->body;

	if (control->length < sizeof(*run) || !run->count)
		return;
	binding->rx_frames += run->count;
	binding->rx_bytes += (run->count - 1) * RIOVC_PAYLOAD_MAX +
			     be16_to_cpu(run->last_length);
}

static void receive_connected(struct riovc_binding *binding,
			      const struct control *control)
{
	const struct wire_landing *offer = (const void *)control->body;
	struct control rest = *control;

	switch (control->type) {
	case RIOVC_FRAME_ARM:
		if (control->length < sizeof(struct riovc_arm))
			break;
		riovc_arm_writer(binding, (const void *)control->body);
		return;
	case RIOVC_FRAME_LANDING:
		if (control->length <= sizeof(*offer))
			break;
		rest.body += sizeof(*offer);
		rest.length -= sizeof(*offer);
		riovc_take_offer(binding, rest.body[0], offer);
		deliver(binding, &rest);
		return;
	case RIOVC_FRAME_PLACED:
		count_placed(binding, control);
		fallthrough;
	default:
		deliver(binding, control);
		return;
	}
	riovc_drop(binding->endpoint->core, binding->endpoint,
		   RIOVC_DROP_RX_MALFORMED);
}

static void receive_by_token(struct riovc_core *core,
			     const struct control *control)
{
	struct riovc_binding *binding = riovc_binding_by_key(core,
							     control->token);
	const bool known = binding && binding->token == control->token;

	if (!known || !is_for(binding, control)) {
		riovc_drop(core, NULL,
			   known ? RIOVC_DROP_RX_WRONG_PEER :
				   RIOVC_DROP_RX_UNKNOWN_TOKEN);
		if (control->type < RIOVC_FRAME_DRIVER && !control->name)
			answer(core, control, RIOVC_FRAME_GONE,
			       &control->peer->notices);
		return;
	}

	/* A process that is busy or stopped is not dead, so we answer. */
	if (control->type == RIOVC_FRAME_PROBE) {
		answer(core, control, RIOVC_FRAME_ALIVE,
		       &binding->endpoint->user->notices);
	} else if (control->type == RIOVC_FRAME_REPLY) {
		/* Connect only if the process learns of it. */
		if (deliver(binding, control))
			binding->peer_token = control->source_token;
	} else if (binding->peer_token) {
		receive_connected(binding, control);
	} else if (control->type == RIOVC_FRAME_ALIVE) {
		deliver(binding, control);
	} else {
		riovc_drop(core, binding->endpoint, RIOVC_DROP_RX_WRONG_PEER);
	}
}

static void dispatch(struct riovc_core *core, const struct control *control)
{
	unsigned int i;

	if (control->type == RIOVC_FRAME_BYE) {
		riovc_peer_lost(core, control->peer);
		return;
	}
	if (core->state == MAILBOX_LEAVING) {
		if (control->type != RIOVC_FRAME_HELLO)
			return;
		riovc_peer_heard(core, control->peer);
		for (i = 0; i < BYE_COPIES; i++)
			answer(core, control, RIOVC_FRAME_BYE, NULL);
		return;
	}

	riovc_peer_heard(core, control->peer);
	switch (control->type) {
	case RIOVC_FRAME_REQUEST:
		receive_request(core, control);
		break;
	case RIOVC_FRAME_RECALL:
		if (!riovc_token_may_write(core, control->token))
			answer(core, control, RIOVC_FRAME_RECALLED, NULL);
		break;
	case RIOVC_FRAME_RECALLED:
		riovc_landings_recalled(core, control->peer, control->token,
					control->source_token);
		break;
	case RIOVC_FRAME_HELLO:
	case RIOVC_FRAME_NUDGE:
		break;
	default:
		receive_by_token(core, control);
	}
}

static bool parse_control(const struct wire_header *header, u32 length,
			  struct control *control)
{
	const struct wire_origin *origin = (const void *)(header + 1);
	const u16 type_version = be16_to_cpu(header->sequence);

	/* A later version only adds, so it is read as this one. */
	if (length < sizeof(*origin) || (u8)type_version < WIRE_VERSION)
		return false;

	*control = (struct control){
		.type = type_version >> 8,
		.token = be32_to_cpu(header->token),
		.source_token = be32_to_cpu(origin->token),
		.body = (const u8 *)(origin + 1),
		.length = length - sizeof(*origin),
	};
	if (!wire_is_handshake(control->type))
		return control->type != RIOVC_FRAME_DATA;

	if (control->length < RIOVC_NAME_SIZE || !control->source_token)
		return false;
	control->name = (const char *)control->body;
	control->body += RIOVC_NAME_SIZE;
	control->length -= RIOVC_NAME_SIZE;
	return true;
}

static noinline void receive_control(struct riovc_core *core,
				     const struct wire_header *header,
				     u32 length)
{
	const struct wire_origin *origin = (const void *)(header + 1);
	struct control control;

	if (!parse_control(header, length, &control) ||
	    be16_to_cpu(origin->id) >= BIT(core->config.id_bits) - 1) {
		riovc_drop(core, NULL, RIOVC_DROP_RX_MALFORMED);
		return;
	}
	control.peer = riovc_peer_get(core, be16_to_cpu(origin->id));
	if (!control.peer) {
		riovc_drop(core, NULL, RIOVC_DROP_NO_MEMORY);
		return;
	}
	trace_riovc_receive(core->config.index, control.peer->id, control.type,
			    0, control.length);
	dispatch(core, &control);
}

/* Returns how much of the message its frames took up. */
static u32 receive_message(struct riovc_core *core, const u8 *message)
{
	u32 used = 0;
	u16 flags;

	do {
		const struct wire_header *header =
			(const void *)(message + used);
		u32 length, size;

		if (used == WIRE_MESSAGE_MAX)
			goto malformed;
		flags = be16_to_cpu(header->flags_length);
		length = flags & WIRE_LENGTH;
		size = sizeof(*header) + ALIGN(length, WIRE_ALIGN) +
		       (flags & WIRE_ACK ? RIOVC_ACK_SIZE : 0);
		if (size > WIRE_MESSAGE_MAX - used)
			goto malformed;

		if (!(flags & WIRE_CONTROL))
			receive_data(core, header, flags, length);
		else if (flags & (WIRE_ACK | WIRE_MORE))
			goto malformed;
		else
			receive_control(core, header, length);
		core->counters.rx_frames++;
		used += size;
	} while (flags & WIRE_CHAIN);
	return used;

malformed:
	riovc_drop(core, NULL, RIOVC_DROP_RX_MALFORMED);
	return WIRE_MESSAGE_MAX;
}

/* Returns how many messages it took. */
static u32 receive_batch(struct riovc_core *core)
{
	const u32 mailbox = core->config.mailbox;
	unsigned int count;

	for (count = 0; count < RECEIVE_BUDGET; count++) {
		u8 *message = core->ops->get(core->host, mailbox);
		u32 length;

		if (!message)
			break;
		core->counters.rx_messages++;
		if (unlikely(core->idle_ticks))
			riovc_tick_hurry(core);
		length = receive_message(core, message);
		if (unlikely(core->raw.taps))
			riovc_tap_received(core, message, length);
		/*
		 * The length on the wire is not reported. Wipe the frames, so
		 * that a later one which overstates its own cannot reach them.
		 */
		memset(message, 0, length);
		core->ops->post(core->host, mailbox, message);
	}
	return count;
}

/* The caller goes on to riovc_transmit(), for the answers and the wake-ups. */
bool riovc_receive_polling(struct riovc_core *core)
{
	const u32 count = receive_batch(core);

	if (core->backlog != BACKLOG_INTERRUPT) {
		core->counters.rx_polled += count;
		core->backlog = count == RECEIVE_BUDGET ? BACKLOG_TICK :
							  BACKLOG_NONE;
	}
	return count == RECEIVE_BUDGET;
}

/* After a full batch the host calls again, and that is no interrupt. */
static bool receive_for_host(struct riovc_core *core)
{
	const u32 count = receive_batch(core);

	if (likely(core->backlog == BACKLOG_NONE))
		core->counters.rx_interrupts++;
	if (likely(core->backlog == BACKLOG_NONE && count &&
		   count < RECEIVE_BUDGET))
		return false;

	if (core->backlog == BACKLOG_TICK)
		core->counters.rx_polled += count;
	else if (core->backlog == BACKLOG_NONE && count)
		core->backlog = BACKLOG_INTERRUPT;
	else if (core->backlog == BACKLOG_NONE)
		core->counters.rx_idle_interrupts++;
	if (count < RECEIVE_BUDGET)
		core->backlog = BACKLOG_NONE;
	return count == RECEIVE_BUDGET;
}

bool riovc_core_receive(struct riovc_core *core)
{
	unsigned long flags;
	bool more = false;

	env_lock(&core->lock, flags);
	if (core->state != MAILBOX_CLOSED) {
		more = receive_for_host(core);
		riovc_transmit(core);
	}
	env_unlock(&core->lock, flags);
	return more;
}
