// SPDX-License-Identifier: MIT
/*
 * Taps: copies of the messages that cross the channels' mailbox. A tap that is
 * full misses them, and traffic never waits for it.
 */
#include "kernel/core/internal.h"

int riovc_tap_check(struct riovc_endpoint *endpoint,
		    const struct riovc_queue *request)
{
	const char **why = &endpoint->why;
	const struct queue *tap;
	u32 count = 0;

	if (request->snap_length < RIOVC_TAP_SNAP_MIN ||
	    request->snap_length > RIOVC_MESSAGE_MAX)
		return riovc_refuse(why, -EINVAL,
				    "a tap keeps 8 to 4096 bytes of a message");
	if (request->entries >
	    RIOVC_TAP_BYTES_MAX / RIOVC_TAP_ENTRY_SIZE(request->snap_length))
		return riovc_refuse(
			why, -EINVAL,
			"a tap holds at most 64 MiB; choose a smaller depth or snap length");

	/* Each costs a copy with interrupts off. */
	for (tap = endpoint->core->raw.taps; tap; tap = tap->next_tap)
		count++;
	if (count == RIOVC_TAPS_MAX)
		return riovc_refuse(why, -EBUSY,
				    "the mport already has 4 taps");
	return 0;
}

void riovc_tap_start(struct queue *tap, u32 snap_length)
{
	struct riovc_core *core = tap->region.endpoint->core;
	unsigned long flags;

	env_lock(&core->lock, flags);
	tap->snap_length = snap_length;
	tap->next_tap = core->raw.taps;
	core->raw.taps = tap;
	env_unlock(&core->lock, flags);
}

void riovc_tap_stop(struct queue *tap)
{
	struct riovc_core *core = tap->region.endpoint->core;
	struct queue **link = &core->raw.taps;
	unsigned long flags;

	while (*link != tap)
		link = &(*link)->next_tap;
	env_lock(&core->lock, flags);
	*link = tap->next_tap;
	env_unlock(&core->lock, flags);
}

static void copy_to_taps(struct riovc_core *core, struct riovc_tap_entry *head,
			 const u8 *message)
{
	struct queue *tap;

	head->time = core->ops->now(core->host);
	head->id = core->id;
	head->mailbox = core->config.mailbox;
	for (tap = core->raw.taps; tap; tap = tap->next_tap) {
		struct riovc_tap_entry *entry = riovc_queue_reserve(
			tap, RIOVC_TAP_ENTRY_SIZE(tap->snap_length));

		if (!entry)
			continue;
		head->overruns = tap->overruns;
		*entry = *head;
		memcpy(entry->data, message,
		       min_t(u32, head->length, tap->snap_length));
		riovc_queue_publish(tap);
	}
}

void riovc_tap_sent(struct riovc_core *core, u16 peer, u32 length)
{
	struct riovc_tap_entry head = { .length = length,
					.peer = peer,
					.flags = RIOVC_TAP_ENTRY_SENT };

	copy_to_taps(core, &head, core->tx_message);
}

/* The mport does not say, but all frames of a message have one sender. */
static u16 sender_of(const struct riovc_core *core,
		     const struct wire_header *header)
{
	const struct wire_origin *origin = (const void *)(header + 1);
	const u16 flags = be16_to_cpu(header->flags_length);
	const u32 token = be32_to_cpu(header->token);
	const struct riovc_binding *binding;

	if (flags & WIRE_CONTROL)
		return (flags & WIRE_LENGTH) < sizeof(*origin) ?
			       RIOVC_ID_NONE :
			       be16_to_cpu(origin->id);

	binding = riovc_binding_by_key(core, token);
	if (!binding || !binding->peer_token ||
	    token != wire_data_token(binding->token, binding->peer_token))
		return RIOVC_ID_NONE;
	return binding->peer->id;
}

void riovc_tap_received(struct riovc_core *core, const u8 *message, u32 length)
{
	struct riovc_tap_entry head = {
		.length = length,
		.peer = sender_of(core, (const void *)message),
	};

	copy_to_taps(core, &head, message);
}
