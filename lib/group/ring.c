// SPDX-License-Identifier: MIT
/*
 * The ring in the multicast's range. A record starts at its position modulo the
 * ring's size, and may wrap. Any device can write there at any time, so a
 * record is copied first, and the copy is what is checked.
 */
#include <stdio.h>
#include <sys/random.h>

#include "lib/channel/direct/hash.h"
#include "lib/error.h"
#include "lib/group/group.h"
#include "lib/raw/handle.h"

#define RING_MIN 1024U
#define RING_MAX (1U << 20)

int ring_check(const struct riovc_group_multicast *multicast)
{
	if (!raw_is_zero(multicast->reserved, ARRAY_SIZE(multicast->reserved)))
		return fail(-EINVAL, "reserved fields must be zero");
	if (multicast->id < 0 || multicast->id > U16_MAX ||
	    multicast->from < 0 || multicast->from >= (int)RIOVC_ID_NONE)
		return fail(-EINVAL, "a multicast cannot be to id %d from %d",
			    multicast->id, multicast->from);
	return raw_check_range(multicast->address, multicast->size);
}

static int start_writing(struct riovc_group *group)
{
	struct ring *ring = &group->ring;
	int error = raw_check_peer(&ring->raw->queue, ring->id);

	/* Nobody waits for a completion: the readers say what has arrived. */
	error = error ?: riovc_raw_pace(ring->raw, 0, 0);
	error = error ?:
			riovc_mem_alloc(ring->raw, ring->size,
					&group->writer.mem);
	if (error)
		return error;
	ring->base = riovc_mem_data(group->writer.mem);

	/* A predecessor's records are still there, at the same positions. */
	if (getrandom(&ring->epoch, sizeof(ring->epoch), GRND_NONBLOCK) < 0)
		ring->epoch = group->context->engine.now;
	/* Or zeroes would be a whole record. */
	ring->epoch |= 1;
	return 0;
}

static int start_reading(struct ring *ring)
{
	struct riovc_mcast *mcast;
	const int error = riovc_mcast_join(ring->raw, ring->id, ring->address,
					   ring->size, &mcast);

	if (!error)
		ring->base = riovc_mem_data(riovc_mcast_mem(mcast));
	return error;
}

static int start(struct riovc_group *group)
{
	struct port *port = group->endpoint->port, *sibling;
	struct ring *ring = &group->ring;
	const bool writes = ring->from == group->endpoint->id;
	const struct member *member;
	bool listed = writes;
	int error;

	for_each_member(member, group, group->others)
		listed |= member->id == ring->from;
	if (!listed)
		return fail(-EINVAL, "its sender, node %d, is not a member",
			    ring->from);
	if (ring->size < RING_MIN)
		return fail(-EINVAL, "its range has fewer than %u bytes",
			    RING_MIN);
	if (group->flags &
	    (writes ? RIOVC_GROUP_RECV_ONLY : RIOVC_GROUP_SEND_ONLY))
		return 0;

	error = port->ops->open_sibling(port, &sibling);
	error = error ?: raw_open_on(sibling, &ring->raw);
	if (error)
		return error;
	return writes ? start_writing(group) : start_reading(ring);
}

static u64 digest_of(const struct ring *ring)
{
	const u64 words[] = { htobe64(ring->id), htobe64(ring->from),
			      htobe64(ring->address), htobe64(ring->size) };

	return hash_payload(words, sizeof(words));
}

void ring_open(struct riovc_group *group,
	       const struct riovc_group_multicast *multicast)
{
	struct ring *ring = &group->ring;

	if (!multicast)
		return;
	ring->id = multicast->id;
	ring->from = multicast->from;
	ring->address = multicast->address;
	ring->size = min_t(u64, multicast->size, RING_MAX) / 8 * 8;
	ring->digest = digest_of(ring);
	if (!start(group))
		return;
	snprintf(ring->error, sizeof(ring->error), "%s", riovc_last_error());
	ring_close(ring);
}

void ring_close(struct ring *ring)
{
	riovc_raw_close(ring->raw);
	ring->raw = NULL;
}

/* A quarter, so that writing, reading and acknowledging overlap. */
u32 ring_message_max(const struct ring *ring)
{
	return ring->raw ? ring->size / 4 : 0;
}

static void copy_in(struct ring *ring, u64 position, const void *data, u32 size)
{
	const u32 offset = position % ring->size;
	const u32 part = min_t(u32, size, ring->size - offset);

	memcpy(ring->base + offset, data, part);
	memcpy(ring->base, (const u8 *)data + part, size - part);
}

static void copy_out(const struct ring *ring, u64 position, void *data,
		     u32 size)
{
	const u32 offset = position % ring->size;
	const u32 part = min_t(u32, size, ring->size - offset);

	memcpy(data, ring->base + offset, part);
	memcpy((u8 *)data + part, ring->base, size - part);
	/* From here on, only the copy counts. */
	barrier();
}

/* The factor is odd, so a change to one term always shows. */
static u64 mix(u64 sum, u64 term)
{
	return sum * 0x9e3779b185ebca87ULL + term;
}

static u64 checksum_of(const struct ring *ring, u64 position,
		       const struct riovc_buf *message)
{
	u64 sum = mix(mix(ring->epoch, position), message->length);

	for (; message; message = message->next)
		if (message->size)
			sum = mix(sum, hash_payload(message->cluster->data,
						    message->size));
	return sum;
}

void ring_put(struct ring *ring, u64 position, const struct riovc_buf *message)
{
	const struct record record = {
		.position = htobe64(position),
		.length = htobe64(message->length),
		.checksum = htobe64(checksum_of(ring, position, message)),
	};

	copy_in(ring, position, &record, sizeof(record));
	for (position += sizeof(record); message; message = message->next) {
		copy_in(ring, position, message->cluster->data, message->size);
		position += message->size;
	}
}

static bool read_record(const struct ring *ring, u64 position,
			struct record *record)
{
	copy_out(ring, position, record, sizeof(*record));
	record->length = be64toh(record->length);
	return be64toh(record->position) == position &&
	       record->length <= ring_message_max(ring);
}

bool ring_has(const struct ring *ring, u64 position)
{
	struct record record;

	return read_record(ring, position, &record);
}

struct riovc_buf *ring_get(struct riovc_group *group, u64 position, u64 end)
{
	const struct ring *ring = &group->ring;
	u64 from = position + sizeof(struct record);
	struct riovc_buf *message;
	struct record record;

	if (!read_record(ring, position, &record) ||
	    record_size(record.length) > end - position)
		return NULL;
	message = group_get_message(group, record.length);
	for (struct riovc_buf *part = message; part; part = part->next) {
		copy_out(ring, from, part->cluster->data, part->size);
		from += part->size;
	}
	if (!message ||
	    checksum_of(ring, position, message) == be64toh(record.checksum))
		return message;
	mblk_put(message);
	return NULL;
}
