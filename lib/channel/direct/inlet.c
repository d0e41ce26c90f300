// SPDX-License-Identifier: MIT
/*
 * Finding what the peer has written. Any packet of a write may be lost or late,
 * so a slot counts only once its checksum holds. Nothing writes to it after
 * that until we have said that it is clear.
 */
#include "lib/channel/channel.h"
#include "lib/channel/direct/slot.h"

/* Slots. At the highest rate, about as far as memory is slow. */
#define READ_AHEAD 12
#define WIPE_INTERVAL (1U << 30)

enum slot_state {
	SLOT_EMPTY,
	SLOT_TAKEN,
	SLOT_DAMAGED, /* or not all there yet */
};

static inline void take(struct riovc_channel *channel,
			const struct riovc_desc *desc, struct cluster *cluster)
{
	if (unlikely(!channel->direct.receive_path)) {
		channel->direct.receive_path = RIOVC_PATH_DIRECT;
		channel_publish_path(channel);
	}
	channel_receive_data(channel, desc, cluster);
}

static inline struct ack_head ack_of(u64 word)
{
	const u64 bytes = htobe64(word);
	struct ack_head head;

	memcpy(&head, &bytes, sizeof(head));
	return head;
}

/* Each word of the header is read once, so only what was checked counts. */
static inline enum slot_state check_slot(struct cluster *cluster, u8 *slot,
					 u64 frame, u64 *ack)
{
	const struct slot_header *header = (const void *)slot;
	const u16 length = frame >> 16;
	u8 *payload = slot + slot_payload_offset(length);

	if (unlikely(cluster->references))
		return SLOT_EMPTY;
	/* Pairs with the writer's, where that is a processor's. */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	*ack = slot_word(&header->ack);
	if (unlikely(length > RIOVC_PAYLOAD_MAX ||
		     slot_word(&header->checksum) !=
			     slot_checksum(frame, *ack,
					   hash_payload(payload, length))))
		return SLOT_DAMAGED;
	cluster->data = payload;
	return SLOT_TAKEN;
}

static inline enum slot_state take_slot(struct riovc_channel *channel,
					struct cluster *cluster, u8 *slot,
					u64 frame)
{
	struct riovc_desc desc;
	struct ack_head head;
	u64 ack;
	const enum slot_state state = check_slot(cluster, slot, frame, &ack);

	if (state != SLOT_TAKEN)
		return state;
	desc.flags = (u8)frame;
	desc.length = frame >> 16;
	desc.sequence = frame >> 32;
	head = ack_of(ack);
	memcpy(desc.body, &head, sizeof(head));
	take(channel, &desc, cluster);
	return SLOT_TAKEN;
}

static inline u8 *slot_of(const struct landing *landing, u32 sequence)
{
	return landing->region.base + slot_offset(landing->slots, sequence);
}

static inline enum slot_state try_slot(struct riovc_channel *channel,
				       u32 sequence)
{
	struct landing *landing =
		channel->direct.inlets[RIOVC_LANDING_FRAMES].landing;
	u64 frame;
	u8 *slot;

	if (!landing || unlikely(channel->closing))
		return SLOT_EMPTY;
	slot = slot_of(landing, sequence);
	/* So that the two lines of a short message come together. */
	__builtin_prefetch(slot + SLOT_LINE);
	frame = slot_word((const u64 *)slot);
	if (frame >> 32 != sequence)
		return SLOT_EMPTY;
	return take_slot(channel, landing_cluster(landing, sequence), slot,
			 frame);
}

static inline void prefetch_slot(const struct landing *landing, u32 sequence)
{
	const u8 *slot = slot_of(landing, sequence);

	__builtin_prefetch(slot);
	__builtin_prefetch(slot + SLOT_LINE);
}

/* Whole messages in order, with no flag: all that a stream has, and in bulk. */
static noinline __flatten void take_run(struct riovc_channel *channel)
{
	struct inlet *inlet = &channel->direct.inlets[RIOVC_LANDING_FRAMES];
	struct landing *landing = inlet->landing;
	struct mblk_cache *mblks = &channel->engine->mblks;
	struct receiver *receiver = &channel->receiver;
	const u32 limit = channel->acker.limit;
	u32 sequence;

	if (!receiver_takes_runs(channel))
		return;
	for (sequence = 0; sequence < READ_AHEAD; sequence++)
		prefetch_slot(landing, receiver->total + sequence);
	for (sequence = receiver->total; sequence != limit; sequence++) {
		struct cluster *cluster = landing_cluster(landing, sequence);
		u8 *slot = slot_of(landing, sequence);
		const u64 frame = slot_word((const u64 *)slot);
		struct riovc_buf *message;
		u64 ack;

		if (frame >> 32 != sequence || (u16)frame)
			break;
		prefetch_slot(landing, sequence + READ_AHEAD);
		if (check_slot(cluster, slot, frame, &ack) != SLOT_TAKEN)
			break;
		message = mblk_get(mblks, cluster, frame >> 16);
		if (unlikely(!message))
			break;
		landing_take(cluster);
		receiver_add_to_run(receiver, message);
	}
	inlet->streaming = sequence != receiver->total;
	if (inlet->streaming)
		receiver_end_run(channel, sequence);
}

/* Each ACK overwrites the last, and says all that it did. */
static inline void look_for_ack(struct riovc_channel *channel)
{
	struct direct *direct = &channel->direct;
	const struct landing *landing =
		direct->inlets[RIOVC_LANDING_ACKS].landing;
	const struct slot_header *header;
	struct ack_head head;
	u64 frame, ack;

	if (!landing)
		return;
	header = (const void *)landing->region.base;
	frame = slot_word(&header->frame);
	if (!frame || frame >> 32 == direct->acks_seen - 1)
		return;
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	ack = slot_word(&header->ack);
	if (slot_word(&header->checksum) != slot_checksum(frame, ack, 0))
		return;

	direct->acks_seen = (frame >> 32) + 1;
	head = ack_of(ack);
	channel_take_credit(channel, &head);
	connection_finish(channel);
}

noinline void inlet_look(struct riovc_channel *channel)
{
	const u32 first = channel->receiver.highest;
	u32 next = first;

	while (try_slot(channel, next) == SLOT_TAKEN &&
	       channel->receiver.highest != next) {
		if (next != first ||
		    channel->direct.inlets[RIOVC_LANDING_FRAMES].streaming)
			take_run(channel);
		next = channel->receiver.highest;
	}
	look_for_ack(channel);
}

void inlet_search(struct riovc_channel *channel)
{
	const u32 limit = channel->acker.limit;
	u32 sequence;

	if (channel->direct.inlets[RIOVC_LANDING_FRAMES].landing)
		for (sequence = channel->receiver.total; sequence != limit;
		     sequence++)
			if (!before(sequence, channel->receiver.total) &&
			    try_slot(channel, sequence) == SLOT_DAMAGED)
				channel->stats[RIOVC_STAT_DROPS_CHECKSUM]++;
	look_for_ack(channel);
}

/* Returns false if the frame cannot have been placed. */
static bool take_placed(struct riovc_channel *channel,
			const struct riovc_desc *desc, u32 checksum)
{
	const struct inlet *inlet = &channel->direct.inlets[RIOVC_LANDING_BULK];
	const u32 total = channel->receiver.total;
	const u32 sequence = total + (s16)(desc->sequence - total);
	struct landing *landing = inlet->landing;
	struct cluster *cluster;

	if (!landing || !before(sequence, inlet->clear) ||
	    desc->length > RIOVC_PAYLOAD_MAX)
		return false;
	cluster = landing_cluster(landing, sequence);
	if (before(sequence, total) || cluster->references) {
		channel->stats[RIOVC_STAT_DROPS_DUPLICATE]++;
		return true;
	}

	cluster->data = landing->region.base +
			(cluster - landing->clusters) * RIOVC_PAYLOAD_MAX;
	if ((u32)hash_payload(cluster->data, desc->length) == checksum) {
		take(channel, desc, cluster);
	} else {
		channel->stats[RIOVC_STAT_DROPS_CHECKSUM]++;
		channel->direct.damaged = true;
	}
	return true;
}

bool inlet_placed(struct riovc_channel *channel, const struct riovc_desc *frame)
{
	struct riovc_placed run;
	u32 i;

	if (!frame_read(frame, &run, sizeof(run)) || !run.count ||
	    run.count > RIOVC_PLACED_MAX)
		return false;

	for (i = 0; i < run.count; i++) {
		const bool last = i + 1 == run.count;
		const struct riovc_desc desc = {
			.flags = last ? run.last_flags & RIOVC_DESC_MORE :
					RIOVC_DESC_MORE,
			.length = last ? be16_to_cpu(run.last_length) :
					 RIOVC_PAYLOAD_MAX,
			.sequence = be16_to_cpu(run.sequence) + i,
		};

		if (!take_placed(channel, &desc, be32_to_cpu(run.checksums[i])))
			return false;
	}
	/* A POLL overtakes a DMA, so a sender cannot ask for these. */
	if (channel->connected &&
	    (channel->direct.damaged || !(run.last_flags & RIOVC_DESC_MORE) ||
	     acker_gain(channel) >= channel->receiver.window / 4))
		channel_owe(channel, OWE_ACK);
	return true;
}

static inline bool is_clear(struct inlet *inlet, u32 total, u32 limit)
{
	if (!inlet->landing)
		return false;
	if (before(inlet->clear, total))
		inlet->clear = total;
	while (inlet->clear != limit &&
	       !landing_cluster(inlet->landing, inlet->clear)->references)
		inlet->clear++;
	return inlet->clear == limit;
}

/*
 * While frames come by DMA or mailbox, a slot keeps its last header, which would
 * be good again once sequences wrap. A wipe that crosses a store loses a frame,
 * and that is repaired like any other.
 */
static noinline void wipe_old_headers(struct inlet *inlet, u32 total)
{
	const struct landing *landing = inlet->landing;
	u32 i;

	inlet->wiped_at = total;
	for (i = 0; landing && i < landing->slots; i++) {
		struct slot_header *header = (void *)slot_of(landing, i);

		if (before(slot_word(&header->frame) >> 32, total))
			*header = (struct slot_header){};
	}
}

u16 inlet_promise(struct riovc_channel *channel)
{
	struct inlet *inlets = channel->direct.inlets;
	const u32 total = channel->receiver.total;
	const u32 limit = channel->acker.limit;
	u16 flags = 0;

	if (unlikely(total - inlets[RIOVC_LANDING_FRAMES].wiped_at >=
		     WIPE_INTERVAL))
		wipe_old_headers(&inlets[RIOVC_LANDING_FRAMES], total);
	if (is_clear(&inlets[RIOVC_LANDING_FRAMES], total, limit))
		flags |= ACK_FRAMES_CLEAR;
	if (is_clear(&inlets[RIOVC_LANDING_BULK], total, limit))
		flags |= ACK_BULK_CLEAR;
	return flags;
}
