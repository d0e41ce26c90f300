// SPDX-License-Identifier: MIT
/*
 * Finding what the peer has written. Any packet of a write may be lost or late,
 * so a slot counts only once its checksum holds. Nothing writes to it after
 * that until we have said that it is clear.
 */
#include "lib/channel/channel.h"
#include "lib/direct/slot.h"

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

static inline __be32 sequence_in(const u8 *slot)
{
	/* Pairs with the writer's release, where that is a processor's. */
	return smp_load_acquire((const __be32 *)slot);
}

/* From here on only our copy counts. */
static inline struct slot_header header_of(const u8 *slot, __be32 sequence)
{
	struct slot_header header;

	memcpy(&header, slot, sizeof(header));
	barrier();
	header.sequence = sequence;
	return header;
}

static enum slot_state take_slot(struct riovc_channel *channel,
				 struct landing *landing, u8 *slot, u32 sequence)
{
	const struct slot_header header = header_of(slot,
						    cpu_to_be32(sequence));
	struct cluster *cluster = landing_cluster(landing, sequence);
	const u16 length = be16_to_cpu(header.length);
	u8 *payload = slot + slot_payload_offset(length);
	struct riovc_desc desc;

	if (unlikely(cluster->references))
		return SLOT_EMPTY;
	if (unlikely(length > RIOVC_PAYLOAD_MAX ||
		     header.checksum !=
			     slot_checksum(&header, payload, length)))
		return SLOT_DAMAGED;

	cluster->data = payload;
	desc.flags = be16_to_cpu(header.flags);
	desc.length = length;
	desc.sequence = sequence;
	memcpy(desc.body, &header.ack, sizeof(header.ack));
	take(channel, &desc, cluster);
	return SLOT_TAKEN;
}

static inline enum slot_state try_slot(struct riovc_channel *channel,
				       u32 sequence)
{
	struct landing *landing =
		channel->direct.inlets[RIOVC_LANDING_FRAMES].landing;
	u8 *slot;

	if (!landing || unlikely(channel->closing))
		return SLOT_EMPTY;
	slot = landing->region.base + slot_offset(landing->slots, sequence);
	if (sequence_in(slot) != cpu_to_be32(sequence))
		return SLOT_EMPTY;
	return take_slot(channel, landing, slot, sequence);
}

/* Each ACK overwrites the last, and says all that it did. */
static inline void look_for_ack(struct riovc_channel *channel)
{
	struct direct *direct = &channel->direct;
	const struct landing *landing =
		direct->inlets[RIOVC_LANDING_ACKS].landing;
	struct slot_header header;
	__be32 sequence;

	if (!landing)
		return;
	sequence = sequence_in(landing->region.base);
	if (be32_to_cpu(sequence) == direct->acks_seen - 1)
		return;
	header = header_of(landing->region.base, sequence);
	if (!header.flags || header.checksum != slot_checksum(&header, NULL, 0))
		return;
	direct->acks_seen = be32_to_cpu(sequence) + 1;
	channel_take_credit(channel, &header.ack);
	connection_finish(channel);
}

void inlet_look(struct riovc_channel *channel)
{
	u32 next;

	do
		next = channel->receiver.highest;
	while (try_slot(channel, next) == SLOT_TAKEN &&
	       channel->receiver.highest != next);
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

u16 inlet_promise(struct riovc_channel *channel)
{
	struct inlet *inlets = channel->direct.inlets;
	const u32 total = channel->receiver.total;
	const u32 limit = channel->acker.limit;
	u16 flags = 0;

	if (is_clear(&inlets[RIOVC_LANDING_FRAMES], total, limit))
		flags |= ACK_FRAMES_CLEAR;
	if (is_clear(&inlets[RIOVC_LANDING_BULK], total, limit))
		flags |= ACK_BULK_CLEAR;
	return flags;
}
