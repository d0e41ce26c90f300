// SPDX-License-Identifier: MIT
/*
 * The multicast's sender. It keeps a copy of the ring, from which it both
 * writes and repairs, and reuses no byte that a reader has yet to acknowledge.
 *
 * Each write costs a note to every reader. So only the first few of a burst go
 * at once, and the rest in batches.
 */
#include "lib/group/group.h"

#define EAGER_WRITES 8
#define BATCHES_PER_RING 4
#define BATCH_DELAY (100 * NSEC_PER_USEC)

void writer_admit(struct member *member)
{
	const u64 head = member->group->writer.head;

	member->out->reader = (struct reader){ head, head, head, head };
}

u64 writer_reach(const struct riovc_group *group, u64 to, size_t length)
{
	if (!group->writer.mem || to != group->others ||
	    length > ring_message_max(&group->ring))
		return 0;
	return group->by_multicast;
}

bool writer_has_room(const struct riovc_group *group, u32 length)
{
	const u64 end = group->writer.head + record_size(length);
	const struct member *member;

	for_each_member(member, group, group->writer.owing)
		if (end - member->out->reader.acked > group->ring.size)
			return false;
	return true;
}

/* Fails only if the queue is full. Any other failure is a loss, and repaired. */
static bool write_out(struct riovc_group *group)
{
	struct riovc_raw_completion completions[16];
	const struct ring *ring = &group->ring;
	struct writer *writer = &group->writer;

	while (riovc_raw_reap(ring->raw, completions, ARRAY_SIZE(completions),
			      RIOVC_NOWAIT) == ARRAY_SIZE(completions))
		;
	while (writer->written != writer->head) {
		const u32 offset = writer->written % ring->size;
		const struct riovc_raw_transfer transfer = {
			.address = ring->address + offset,
			.mem = writer->mem,
			.offset = offset,
			.length = min_t(u64, writer->head - writer->written,
					ring->size - offset),
			.peer = ring->id,
			.flags = RIOVC_RAW_POSTED,
		};

		if (riovc_raw_submit(ring->raw, &transfer, 1) == -EAGAIN)
			return false;
		writer->written += transfer.length;
	}
	return true;
}

static void publish_later(struct riovc_group *group)
{
	struct engine *engine = &group->context->engine;

	timer_by(&engine->timers, &group->writer.timer,
		 engine->now + BATCH_DELAY);
}

void writer_publish(struct riovc_group *group)
{
	struct writer *writer = &group->writer;
	struct member *member;

	if (writer->written == writer->head)
		return;
	timer_move(&group->context->engine.timers, &writer->timer, PORT_NEVER);
	/* What all its readers have had repaired is not worth writing. */
	if (writer->head - writer->written > group->ring.size)
		writer->written = writer->head - group->ring.size;
	if (!write_out(group))
		publish_later(group);

	for_each_member(member, group, writer->owing) {
		struct reader *reader = &member->out->reader;

		if (reader->told == reader->end)
			continue;
		note_send(member->out, member->out->stream,
			  (struct note){ .type = NOTE_RUN,
					 .run = { reader->told, writer->last,
						  reader->end } });
		reader->told = reader->end;
	}
}

void writer_fire(struct timer *timer)
{
	writer_publish(container_of(timer, struct riovc_group, writer.timer));
}

void writer_add(struct riovc_group *group, u64 readers,
		const struct riovc_buf *message)
{
	struct writer *writer = &group->writer;
	struct member *member;

	if (!writer->owing)
		writer->eager = EAGER_WRITES;
	ring_put(&group->ring, writer->head, message);
	writer->last = writer->head;
	writer->head += record_size(message->length);
	writer->owing |= readers;
	for_each_member(member, group, readers)
		member->out->reader.end = writer->head;
	group->stats[RIOVC_GROUP_STAT_MULTICAST_SENT]++;

	if (writer->eager) {
		writer->eager--;
	} else if (writer->head - writer->written <
		   group->ring.size / BATCHES_PER_RING) {
		publish_later(group);
		return;
	}
	writer_publish(group);
}

static bool repair(struct member *member, u64 position)
{
	struct riovc_group *group = member->group;
	struct session *session = member->out;
	struct riovc_buf *message;

	/* One that is leaving has lost its hold on the ring. */
	if (!(group->writer.owing & member->bit))
		return true;
	if (position < session->reader.repaired ||
	    position == session->reader.told ||
	    !ring_has(&group->ring, position))
		return false;
	if (!channel_can_queue(session->side))
		return true;

	message = ring_get(group, position, session->reader.told);
	note_send(member->out, session->side,
		  (struct note){ .type = NOTE_REPAIR, .position = position });
	if (!message || session->broken) {
		mblk_put(message);
		session->broken = true;
		return true;
	}
	session->reader.repaired = position + record_size(message->length);
	message_send(session->side, message);
	sender_push(session->side);
	group->stats[RIOVC_GROUP_STAT_REPAIRS_SENT]++;
	return true;
}

bool writer_acked(struct member *member, const struct note *note)
{
	struct reader *reader = &member->out->reader;
	struct riovc_group *group = member->group;

	if (note->position > reader->told)
		return false;
	/* The one on the stream can overtake those on the side. */
	if (note->position < reader->acked)
		return true;
	reader->acked = note->position;
	if (reader->acked == reader->end)
		group->writer.owing &= ~member->bit;
	if (note->flags & ACK_DEAF && group->by_multicast & member->bit) {
		writer_publish(group);
		group->by_multicast &= ~member->bit;
	}
	return !(note->flags & ACK_MISSING) || repair(member, note->position);
}
