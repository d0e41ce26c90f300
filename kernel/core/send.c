// SPDX-License-Identifier: MIT
/*
 * From the send rings to the mailbox. Each message is put together in
 * core->tx_message, where no process can change it.
 */
#include "kernel/core/internal.h"

/*
 * Frames up to this size share a message with the next for the same peer. A
 * message costs a descriptor, an interrupt and a response whatever its size.
 */
#define PACK_MAX 512
/* Descriptors per call, which bounds the time spent with interrupts off. */
#define SEND_BUDGET 1024
/* Of that budget, since the host waits some microseconds between doorbells. */
#define BELL_COST 64
/* What one turn may spend on descriptors that put nothing in its message. */
#define IDLE_COST_MAX 64
/* How many of a user's endpoints take turns at a time. The others stand. */
#define USER_SEATS 4
#define DATA_FLAGS (RIOVC_DESC_MORE | RIOVC_DESC_ACK | RIOVC_DESC_PLACE)

struct message {
	struct riovc_peer *peer;
	struct wire_header *last;
	u32 length;
	bool control;
};

/* Append a header, and return where the @size bytes after it go. */
static inline u8 *start_frame(struct riovc_core *core, struct message *message,
			      u16 flags_length, u16 sequence, u32 token,
			      u32 size)
{
	struct wire_header *header =
		(void *)(core->tx_message + message->length);

	if (message->last)
		message->last->flags_length |= cpu_to_be16(WIRE_CHAIN);
	message->last = header;
	message->length += sizeof(*header) + ALIGN(size, WIRE_ALIGN);

	/* The padding, or else it would be left over from another's frame. */
	memset(core->tx_message + message->length - WIRE_ALIGN, 0, WIRE_ALIGN);
	header->flags_length = cpu_to_be16(flags_length);
	header->sequence = cpu_to_be16(sequence);
	header->token = cpu_to_be32(token);
	core->counters.tx_frames++;
	return (u8 *)(header + 1);
}

/* Likewise, for the @size bytes after a control frame's origin. */
static u8 *start_control(struct riovc_core *core, struct message *message,
			 u8 type, u32 token, u32 source_token, u32 size)
{
	const u32 length = sizeof(struct wire_origin) + size;
	struct wire_origin *origin =
		(void *)start_frame(core, message, WIRE_CONTROL | length,
				    type << 8 | WIRE_VERSION, token, length);

	origin->id = cpu_to_be16(core->id);
	origin->reserved = 0;
	origin->token = cpu_to_be32(source_token);
	return (u8 *)(origin + 1);
}

/* Make a message of one notice, and return its length. */
u32 riovc_write_notice(struct riovc_core *core,
		       const struct riovc_notice *notice)
{
	const __be32 generation = cpu_to_be32(notice->generation);
	const u32 size = notice->type == RIOVC_FRAME_ALIVE ?
				 sizeof(generation) :
				 0;
	struct message message = {};

	memcpy(start_control(core, &message, notice->type, notice->token,
			     notice->source_token, size),
	       &generation, size);
	trace_riovc_send(core->config.index, notice->peer->id, notice->type, 0,
			 size);
	return message.length;
}

void riovc_send_placed(const struct riovc_binding *binding,
		       const struct riovc_placed *runs, u32 count)
{
	struct riovc_core *core = binding->endpoint->core;
	struct message message = {};
	u32 i;

	for (i = 0; i < count; i++) {
		memcpy(start_control(core, &message, RIOVC_FRAME_PLACED,
				     binding->peer_token, binding->token,
				     sizeof(*runs)),
		       &runs[i], sizeof(*runs));
		trace_riovc_send(core->config.index, binding->peer->id,
				 RIOVC_FRAME_PLACED,
				 be16_to_cpu(runs[i].sequence), sizeof(*runs));
	}
	riovc_slots_submit(core, binding->peer, message.length);
	riovc_peer_sent(core, binding->peer);
}

static u32 ack_size(const struct riovc_desc *desc)
{
	return desc->flags & RIOVC_DESC_ACK ? RIOVC_ACK_SIZE : 0;
}

/* What the driver puts ahead of a control frame's body. */
static u32 prefix_size(const struct riovc_desc *desc)
{
	if (desc->type == RIOVC_FRAME_LANDING)
		return sizeof(struct wire_landing);
	return wire_is_handshake(desc->type) ? RIOVC_NAME_SIZE : 0;
}

static u32 frame_size(const struct riovc_desc *desc)
{
	const u32 extra = desc->type == RIOVC_FRAME_DATA ?
				  ack_size(desc) :
				  sizeof(struct wire_origin) +
					  prefix_size(desc);

	return sizeof(struct wire_header) +
	       ALIGN(extra + desc->length, WIRE_ALIGN);
}

static bool well_formed(const struct riovc_endpoint *endpoint,
			const struct riovc_desc *desc)
{
	if (desc->type != RIOVC_FRAME_DATA)
		return (desc->type < RIOVC_FRAME_DRIVER ||
			desc->type == RIOVC_FRAME_LANDING ||
			desc->type == RIOVC_FRAME_BELL) &&
		       !desc->flags && desc->length <= RIOVC_BODY_MAX;

	return !(desc->flags & ~DATA_FLAGS) &&
	       desc->length + ack_size(desc) <= RIOVC_PAYLOAD_MAX &&
	       desc->offset < endpoint->pool_size &&
	       desc->offset % WIRE_MESSAGE_MAX + desc->length <=
		       WIRE_MESSAGE_MAX;
}

static noinline void go_direct(struct riovc_binding *binding,
			       const struct riovc_desc *desc)
{
	if (desc->type == RIOVC_FRAME_BELL)
		riovc_ring_reader(binding, desc->body[0]);
	else if (!riovc_place(binding, desc))
		riovc_drop(binding->endpoint->core, binding->endpoint,
			   RIOVC_DROP_TX_BAD_DESCRIPTOR);
}

/* Until a binding is connected, only its process knows who has asked for it. */
static u32 token_for(const struct riovc_binding *binding,
		     const struct riovc_desc *desc)
{
	if (desc->type == RIOVC_FRAME_REQUEST)
		return 0;
	if (desc->type == RIOVC_FRAME_REPLY ||
	    (desc->type == RIOVC_FRAME_PROBE && !binding->peer_token))
		return desc->token;
	return binding->peer_token;
}

/*
 * The binding that may send @desc through the mailbox now. NULL if it has been
 * counted as a drop, or has gone another way.
 */
static struct riovc_binding *admit(struct riovc_endpoint *endpoint,
				   const struct riovc_desc *desc)
{
	struct riovc_core *core = endpoint->core;
	struct riovc_binding *binding;

	if (!well_formed(endpoint, desc)) {
		riovc_drop(core, endpoint, RIOVC_DROP_TX_BAD_DESCRIPTOR);
		return NULL;
	}
	binding = riovc_binding_by_handle(endpoint, desc->binding);
	if (!binding || !binding->peer ||
	    (!binding->peer_token && !wire_is_handshake(desc->type) &&
	     !token_for(binding, desc))) {
		riovc_drop(core, endpoint, RIOVC_DROP_TX_UNBOUND);
		return NULL;
	}
	if (desc->flags & RIOVC_DESC_PLACE || desc->type == RIOVC_FRAME_BELL) {
		go_direct(binding, desc);
		return NULL;
	}
	if (!binding->peer->present) {
		riovc_drop(core, endpoint, RIOVC_DROP_TX_PEER_ABSENT);
		endpoint->missed = true;
		riovc_peer_wanted(core, binding->peer, &endpoint->user->bells);
		return NULL;
	}
	return binding;
}

static void write_data(struct message *message, struct riovc_binding *binding,
		       const struct riovc_desc *desc)
{
	const struct riovc_endpoint *endpoint = binding->endpoint;
	u8 *at = start_frame(
		endpoint->core, message,
		desc->flags << WIRE_FLAGS_SHIFT | desc->length, desc->sequence,
		wire_data_token(binding->peer_token, binding->token),
		ack_size(desc) + desc->length);

	if (desc->flags & RIOVC_DESC_ACK)
		memcpy(at, desc->body, RIOVC_ACK_SIZE);
	memcpy(at + ack_size(desc), riovc_pool_at(endpoint, desc->offset),
	       desc->length);
	binding->tx_frames++;
	binding->tx_bytes += desc->length;
}

static void write_control(struct message *message,
			  const struct riovc_binding *binding,
			  const struct riovc_desc *desc)
{
	const u32 token = token_for(binding, desc);
	u8 *at;

	at = start_control(binding->endpoint->core, message, desc->type, token,
			   binding->token, prefix_size(desc) + desc->length);
	if (desc->type == RIOVC_FRAME_LANDING)
		riovc_landing_offer(binding, desc->body[0], (void *)at);
	else
		memcpy(at, binding->name, prefix_size(desc));
	memcpy(at + prefix_size(desc), desc->body, desc->length);
}

/*
 * Control frames do not share a message with data: a POLL asks after the data
 * before it, and must not be lost together with it.
 */
static bool fits(const struct message *message, const struct riovc_peer *peer,
		 const struct riovc_desc *desc)
{
	if (!message->length)
		return riovc_slots_free_for(peer);

	return message->peer == peer &&
	       message->control == (desc->type != RIOVC_FRAME_DATA) &&
	       frame_size(desc) <= PACK_MAX &&
	       message->length + frame_size(desc) <= WIRE_MESSAGE_MAX;
}

static inline bool has_frames(struct riovc_endpoint *endpoint)
{
	struct ring_cursor *tx = &endpoint->tx;

	if (tx->own != tx->other)
		return true;

	/* Pairs with the process's release, after it wrote the entries. */
	tx->other = smp_load_acquire(&endpoint->shared->tx.producer);
	if (unlikely(tx->other - tx->own > tx->entries)) {
		riovc_drop(endpoint->core, endpoint,
			   RIOVC_DROP_TX_BAD_DESCRIPTOR);
		WRITE_ONCE(tx->own, tx->other);
	}
	return tx->own != tx->other;
}

static int cost_of(const struct riovc_desc *desc)
{
	return desc->type == RIOVC_FRAME_BELL ? BELL_COST : 1;
}

/* Returns false if the next frame's peer has had its share of the slots. */
static bool send_message(struct riovc_endpoint *endpoint, int *budget)
{
	struct riovc_core *core = endpoint->core;
	struct ring_cursor *tx = &endpoint->tx;
	struct message message = {};
	int idle_cost = 0;

	while (*budget > 0 && idle_cost < IDLE_COST_MAX &&
	       has_frames(endpoint)) {
		struct riovc_desc desc =
			endpoint->tx_ring[tx->own & (tx->entries - 1)];
		struct riovc_binding *binding;

		/* From here on, only our copy counts. */
		barrier();
		binding = admit(endpoint, &desc);
		if (binding && !fits(&message, binding->peer, &desc)) {
			if (!message.length)
				return false;
			break;
		}
		WRITE_ONCE(tx->own, tx->own + 1);
		*budget -= cost_of(&desc);
		if (!binding) {
			idle_cost += cost_of(&desc);
			continue;
		}

		message.peer = binding->peer;
		message.control = desc.type != RIOVC_FRAME_DATA;
		if (message.control)
			write_control(&message, binding, &desc);
		else
			write_data(&message, binding, &desc);
		trace_riovc_send(core->config.index, message.peer->id,
				 desc.type, desc.sequence, desc.length);
		if (frame_size(&desc) > PACK_MAX)
			break;
	}

	if (message.length) {
		riovc_slots_submit(core, message.peer, message.length);
		riovc_peer_sent(core, message.peer);
	}
	return true;
}

/* Go to the end of the line. So a user gains little by opening more files. */
static void line_up(struct riovc_endpoint *endpoint)
{
	struct riovc_user *user = endpoint->user;

	endpoint->seated = user->seated < USER_SEATS;
	user->seated += endpoint->seated;
	list_move_tail(&endpoint->sending, endpoint->seated ?
						   &endpoint->core->senders :
						   &user->standing);
}

void riovc_stop_sending(struct riovc_endpoint *endpoint)
{
	struct riovc_user *user = endpoint->user;

	list_del_init(&endpoint->sending);
	if (!endpoint->seated)
		return;
	endpoint->seated = false;
	user->seated--;
	if (!list_empty(&user->standing))
		line_up(list_first_entry(&user->standing, struct riovc_endpoint,
					 sending));
}

static void serve(struct riovc_endpoint *endpoint, int *budget)
{
	struct riovc_shared *shared = endpoint->shared;
	struct riovc_core *core = endpoint->core;
	const bool blocked = !send_message(endpoint, budget);
	const bool drained = endpoint->tx.own == endpoint->tx.other;

	/* The payloads are copied, so the process may reuse them. */
	smp_store_release(&shared->tx.consumer, endpoint->tx.own);
	if (drained)
		WRITE_ONCE(shared->tx_idle, 1);
	/* Pairs with the barrier after its store of producer or tx_wanted. */
	smp_mb();
	if (riovc_endpoint_has_room(endpoint))
		riovc_wake_later(endpoint);

	if (drained && !has_frames(endpoint)) {
		if (!list_empty(&endpoint->sending))
			riovc_stop_sending(endpoint);
		return;
	}
	WRITE_ONCE(shared->tx_idle, 0);
	if (blocked && endpoint->seated) {
		list_move_tail(&endpoint->sending, &core->blocked);
		return;
	}
	riovc_stop_sending(endpoint);
	line_up(endpoint);
}

static bool has_backlog(const struct riovc_core *core)
{
	return core->notice_head != core->notice_tail ||
	       !list_empty(&core->senders) ||
	       !list_empty(&core->direct.placing);
}

static noinline void send_backlog(struct riovc_core *core)
{
	int budget = SEND_BUDGET;

	riovc_notices_send(core);
	/* Before the senders can take every slot, and after they have queued. */
	riovc_place_run(core);
	while (!list_empty(&core->senders) && !core->stopped &&
	       riovc_slots_free(core)) {
		if (budget-- <= 0) {
			riovc_tick_hurry(core);
			break;
		}
		serve(list_first_entry(&core->senders, struct riovc_endpoint,
				       sending),
		      &budget);
	}
	riovc_place_run(core);
}

/* Send what the slots allow, and wake whoever is due. */
void riovc_transmit(struct riovc_core *core)
{
	if (has_backlog(core))
		send_backlog(core);
	if (core->wakers)
		riovc_wake_all(core);
}

/* With nobody ahead of it, the first message needs no place in the queue. */
static void start_sending(struct riovc_endpoint *endpoint)
{
	struct riovc_core *core = endpoint->core;
	int budget = SEND_BUDGET;

	WRITE_ONCE(endpoint->shared->tx_idle, 0);
	if (!has_backlog(core) && riovc_slots_free(core))
		serve(endpoint, &budget);
	else
		line_up(endpoint);
}

int riovc_endpoint_kick(struct riovc_endpoint *endpoint)
{
	struct riovc_core *core = endpoint->core;
	unsigned long flags;
	int error = 0;

	env_lock(&core->lock, flags);
	if (core->stopped) {
		error = -ENODEV;
	} else if (!endpoint->shared) {
		error = -EINVAL;
	} else {
		if (list_empty(&endpoint->sending))
			start_sending(endpoint);
		riovc_transmit(core);
	}
	env_unlock(&core->lock, flags);
	return error;
}
