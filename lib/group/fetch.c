// SPDX-License-Identifier: MIT
/*
 * The multicast's readers. A NOTE_RUN stands in the stream for some records, and
 * nothing after it is read until they are in the inbox.
 *
 * The note may overtake them. So a record counts as lost only once the run's
 * last has come, or after the time that the slowest link would take. A repair
 * that was not needed does no harm.
 */
#include "lib/group/group.h"

#define LOOK_DELAY_MIN (5 * NSEC_PER_USEC)
#define GRACE (500 * NSEC_PER_USEC)
#define GRACE_PER_BYTE 10 /* nanoseconds */
#define MISSES_MAX 16

void fetch_reset(struct fetch *fetch)
{
	mblk_put(fetch->repair);
	*fetch = (struct fetch){};
}

bool fetch_begin(struct member *member, const struct note *note)
{
	struct riovc_group *group = member->group;
	struct fetch *fetch = &group->fetch;

	if (note->run.end <= note->run.start ||
	    note->run.end - note->run.start > group->ring.size ||
	    (fetch->end && note->run.start != fetch->end))
		return false;
	fetch->position = note->run.start;
	fetch->last = note->run.last;
	fetch->end = note->run.end;
	fetch->since = group->context->engine.now;
	return true;
}

static void tell(struct member *member, struct riovc_channel *channel,
		 u16 flags)
{
	struct fetch *fetch = &member->group->fetch;

	note_send(member->in, channel,
		  (struct note){ .type = NOTE_ACK,
				 .flags = flags | (fetch->deaf ? ACK_DEAF : 0),
				 .position = fetch->position });
	fetch->acked = fetch->position;
}

void fetch_acknowledge(struct member *member, struct riovc_channel *channel)
{
	if (member->group->fetch.end)
		tell(member, channel, 0);
}

bool fetch_repaired(struct member *member, struct riovc_buf *message)
{
	struct fetch *fetch = &member->group->fetch;
	struct note note;
	bool valid = true;

	if (!fetch->repair_next) {
		valid = note_read(message, &note);
		if (valid && note.type == NOTE_REPAIR) {
			fetch->repair_next = true;
			fetch->repair_for = note.position;
		}
	} else {
		fetch->repair_next = false;
		if (fetch->asked && !fetch->repair &&
		    fetch->repair_for == fetch->position) {
			valid = record_size(message->length) <=
				fetch->end - fetch->position;
			/* A clone holds none of the side's credit. */
			fetch->repair = valid ? mblk_clone(message) : NULL;
			member->in->broken |= valid && !fetch->repair;
		}
	}
	message_release(message);
	return valid;
}

/* An outage loses a ring's worth, and that is no reason to give up. */
static void count_miss(struct member *member)
{
	struct riovc_group *group = member->group;
	struct fetch *fetch = &group->fetch;

	group->stats[RIOVC_GROUP_STAT_REPAIRS_RECEIVED]++;
	if (++fetch->misses < MISSES_MAX ||
	    (fetch->heard &&
	     fetch->position - fetch->heard < 2ULL * group->ring.size))
		return;
	fetch->deaf = true;
	group->by_multicast &= ~member->bit;
}

static struct riovc_buf *next_message(struct member *member)
{
	struct riovc_group *group = member->group;
	struct fetch *fetch = &group->fetch;
	struct riovc_buf *message = fetch->repair;

	if (message) {
		fetch->repair = NULL;
		count_miss(member);
		return message;
	}
	message = ring_get(group, fetch->position, fetch->end);
	if (!message)
		return NULL;
	fetch->heard = fetch->position + record_size(message->length);
	fetch->since = group->context->engine.now;
	fetch->misses = 0;
	group->stats[RIOVC_GROUP_STAT_MULTICAST_RECEIVED]++;
	return message;
}

static void await_record(struct member *member)
{
	struct riovc_group *group = member->group;
	struct fetch *fetch = &group->fetch;
	const u64 waited = group->context->engine.now - fetch->since;

	if (fetch->asked)
		return;
	if (!fetch->overtaken && !fetch->deaf &&
	    waited < GRACE + GRACE_PER_BYTE * (fetch->end - fetch->position)) {
		member_defer(member, max_t(u64, waited / 2, LOOK_DELAY_MIN));
	} else if (channel_can_queue(member->in->side)) {
		fetch->asked = true;
		tell(member, member->in->side, ACK_MISSING);
	}
}

/* Once the writer has gone, all that can be had must be had now. */
static bool has_room(const struct member *member)
{
	return member->inbox.fetched < member->group->config.window ||
	       !channel_can_queue(member->in->stream);
}

bool fetch_continue(struct member *member)
{
	struct riovc_group *group = member->group;
	struct riovc_channel *side = member->in->side;
	struct fetch *fetch = &group->fetch;

	while (fetch->position != fetch->end && has_room(member)) {
		struct riovc_buf *message;

		/* Looked at first, or both might arrive between the looks. */
		fetch->overtaken = fetch->last > fetch->position &&
				   ring_has(&group->ring, fetch->last);
		/* Pairs with the order of the writes on the fabric. */
		smp_mb();
		message = next_message(member);
		if (!message) {
			await_record(member);
			return false;
		}
		fetch->position += record_size(message->length);
		fetch->asked = false;
		message->flags = MBLK_HELD;
		inbox_add(member, message);
	}
	if (fetch->acked != fetch->position && channel_can_queue(side))
		tell(member, side, 0);
	return fetch->position == fetch->end;
}
