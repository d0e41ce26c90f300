// SPDX-License-Identifier: MIT
/* Sessions with one member: how they begin, what they bring, how they end. */
#include <stdio.h>

#include "lib/group/group.h"

#define REOPEN_DELAY (100 * NSEC_PER_MSEC)

static int open_channel(struct member *member, const char *prefix,
			const struct channel_config *config,
			struct riovc_channel **channel)
{
	struct riovc_group *group = member->group;
	char name[RIOVC_NAME_SIZE];
	int error;

	snprintf(name, sizeof(name), "%s%s", prefix, group->name);
	error = channel_open(&group->context->channels, group->endpoint, name,
			     member->id, config, channel);
	if (!error)
		(*channel)->listener = &member->timer;
	return error;
}

static int open_stream(struct member *member)
{
	return open_channel(member, GROUP_STREAM_PREFIX, &member->group->config,
			    &member->session.stream);
}

/* Only after its greeting, which proves that its last side is closed. */
static int open_side(struct member *member)
{
	static const struct channel_config config = { .window = 64 };

	return open_channel(member, GROUP_SIDE_PREFIX, &config,
			    &member->session.side);
}

static void close_channel(struct member *member, struct riovc_channel *channel)
{
	if (!channel)
		return;
	member->group->stats[RIOVC_GROUP_STAT_RETRANSMITS] +=
		channel->stats[RIOVC_STAT_RETRANSMITS];
	channel->listener = NULL;
	channel_close(channel);
}

static bool reads_from(const struct member *member)
{
	return member->session.multicast && !member->group->writer.mem;
}

static void close_session(struct member *member)
{
	if (reads_from(member))
		fetch_reset(&member->group->fetch);
	member->group->writer.owing &= ~member->bit;
	close_channel(member, member->session.side);
	close_channel(member, member->session.stream);
	member->session = (struct session){};
	member->sessions++;
}

/* @state is one of the group's four sets of those. */
static void set_state(struct member *member, u64 *state)
{
	struct riovc_group *group = member->group;

	group->present &= ~member->bit;
	group->left &= ~member->bit;
	group->dead &= ~member->bit;
	group->mismatched &= ~member->bit;
	group->by_multicast &= ~member->bit;
	*state |= member->bit;
}

static void assign(u64 *set, u64 bit, bool value)
{
	*set = value ? *set | bit : *set & ~bit;
}

static u16 ring_role(const struct riovc_group *group)
{
	if (!group->ring.raw)
		return 0;
	return group->writer.mem ? HELLO_WRITES_RING : HELLO_READS_RING;
}

static void greet(struct member *member)
{
	const struct riovc_group *group = member->group;
	struct session *session = &member->session;

	session->greeted = true;
	note_send(member, session->stream,
		  (struct note){ .type = NOTE_HELLO,
				 .flags = group->flags | ring_role(group),
				 .hello = { group->digest, group->ring.digest,
					    group->ring.epoch } });
	if (group->finished && !(group->flags & RIOVC_GROUP_RECV_ONLY))
		note_send(member, session->stream,
			  (struct note){ .type = NOTE_FINISH });
}

static bool shares_ring(const struct member *member, const struct note *note)
{
	const struct riovc_group *group = member->group;

	if (!group->ring.raw || note->hello.multicast != group->ring.digest)
		return false;
	if (group->writer.mem)
		return note->flags & HELLO_READS_RING;
	return note->flags & HELLO_WRITES_RING &&
	       member->id == group->ring.from;
}

static bool hear_hello(struct member *member, const struct note *note)
{
	struct riovc_group *group = member->group;
	struct session *session = &member->session;

	if (note->type != NOTE_HELLO || note->version < GROUP_VERSION ||
	    note->hello.members != group->digest)
		return false;
	session->heard = true;
	session->streaming = true;
	set_state(member, &group->present);
	assign(&group->send_only, member->bit,
	       note->flags & RIOVC_GROUP_SEND_ONLY);
	assign(&group->recv_only, member->bit,
	       note->flags & RIOVC_GROUP_RECV_ONLY);

	session->multicast = shares_ring(member, note);
	if (!session->multicast)
		return true;
	group->by_multicast |= member->bit;
	if (group->writer.mem)
		writer_admit(member);
	else
		group->ring.epoch = note->hello.epoch;
	return true;
}

static void hear_finish(struct member *member)
{
	if (member->session.streaming)
		inbox_end(member, ENDING_FINISHED);
	member->session.streaming = false;
}

static bool hear_note(struct member *member, const struct note *note)
{
	struct session *session = &member->session;

	if (!session->heard)
		return hear_hello(member, note);

	switch (note->type) {
	case NOTE_LITERAL:
		session->literal = true;
		return true;
	case NOTE_FINISH:
		hear_finish(member);
		return true;
	case NOTE_RUN:
		return reads_from(member) && session->streaming &&
		       fetch_begin(member, note);
	case NOTE_ACK:
		return session->multicast && !reads_from(member) &&
		       writer_acked(member, note);
	default:
		return true;
	}
}

static bool hear(struct member *member, struct riovc_buf *message)
{
	struct session *session = &member->session;
	struct note note;

	if (!session->literal && note_read(message, &note)) {
		message_release(message);
		return hear_note(member, &note);
	}
	if (!session->streaming) {
		message_release(message);
		return false;
	}
	session->literal = false;
	inbox_add(member, message);
	return true;
}

static bool hear_side(struct member *member, struct riovc_buf *message)
{
	struct note note;
	bool is_note;

	if (reads_from(member))
		return fetch_repaired(member, message);
	is_note = note_read(message, &note);
	message_release(message);
	return is_note &&
	       (note.type != NOTE_ACK || writer_acked(member, &note));
}

/* Of what it has not acknowledged. */
static void give_up(struct member *member, bool died)
{
	struct riovc_group *group = member->group;

	if (!member_owes(member))
		return;
	group->losses_untold |= member->bit;
	group->loss_by_death |= died;
	group->writer.owing &= ~member->bit;
	member->session.messages_end = 0;
}

/* The stream stays open, so that it hears our greeting and can tell why. */
static void refuse(struct member *member)
{
	member->session.refused = true;
	member->session.streaming = false;
	give_up(member, false);
	set_state(member, &member->group->mismatched);
	inbox_end(member, ENDING_MISMATCHED);
}

static struct riovc_buf *take(struct riovc_channel *channel)
{
	return channel && !list_empty(&channel->receiver.ready) ?
		       message_take(channel) :
		       NULL;
}

static void read_side(struct member *member)
{
	struct riovc_buf *message;

	while ((message = take(member->session.side))) {
		if (member->session.refused)
			message_release(message);
		else if (!hear_side(member, message))
			refuse(member);
	}
}

/* Returns false if it has stopped at a record that it cannot take yet. */
static bool read_stream(struct member *member)
{
	struct session *session = &member->session;

	for (;;) {
		struct riovc_buf *message;

		if (reads_from(member) && !session->refused &&
		    !fetch_continue(member))
			return false;
		message = take(session->stream);
		if (!message)
			return true;
		if (session->refused)
			message_release(message);
		else if (!hear(member, message))
			refuse(member);
	}
}

bool member_owes(const struct member *member)
{
	const struct session *session = &member->session;

	return member->group->writer.owing & member->bit ||
	       (session->stream &&
		session->stream->stats[RIOVC_STAT_MESSAGES_ACKED] <
			session->messages_end);
}

static void end_session(struct member *member, bool died)
{
	struct riovc_group *group = member->group;

	give_up(member, died);
	if (member->session.heard && !member->session.refused &&
	    !group->endpoint->gone) {
		if (died) {
			set_state(member, &group->dead);
			group->deaths_untold |= member->bit;
			group->stats[RIOVC_GROUP_STAT_DEATHS]++;
			inbox_end(member, ENDING_DIED);
		} else {
			set_state(member, &group->left);
			hear_finish(member);
		}
	}
	close_session(member);
}

static void leave(struct member *member)
{
	struct riovc_channel *stream = member->session.stream;

	/* The side closes abruptly, so the last word goes by the stream. */
	if (reads_from(member))
		fetch_acknowledge(member, stream);
	connection_shut_down(stream);
}

/* The rest of its messages may be long in coming, as they wait for our reader. */
static void see_off(struct member *member)
{
	const struct riovc_channel *stream = member->session.stream;
	struct riovc_group *group = member->group;

	if (group->present & member->bit)
		set_state(member, &group->left);
	/* Its last NOTE_ACK follows them, and is worth waiting for if it can come. */
	if (!(group->writer.owing & member->bit) ||
	    stream->receiver.used - member->session.withheld >=
		    stream->receiver.window)
		give_up(member, false);
}

static void run_session(struct member *member)
{
	struct riovc_group *group = member->group;
	struct session *session = &member->session;
	struct riovc_channel *stream = session->stream;
	bool complete;

	if (stream->connected && !session->greeted)
		greet(member);
	read_side(member);
	complete = read_stream(member);
	if (session->multicast && !session->side && open_side(member))
		member_defer(member, REOPEN_DELAY);
	if (stream->peer_closed)
		see_off(member);

	if (stream->reset_untold || session->broken ||
	    (connection_drained(stream) && !complete)) {
		end_session(member, true);
		return;
	}
	if (!stream->closing &&
	    (connection_drained(stream) ||
	     (group->closing && !(group->writer.owing & member->bit))))
		leave(member);
	if (stream->ended)
		end_session(member, stream->verdict == -ECONNRESET);
}

void member_serve(struct member *member)
{
	struct riovc_group *group = member->group;

	if (member->session.stream)
		run_session(member);
	/* So a member that keeps restarting cannot fill the memory. */
	if (!member->session.stream && list_empty(&member->inbox.messages) &&
	    !group->closing && !group->endpoint->gone && open_stream(member))
		member_defer(member, REOPEN_DELAY);
	group_signal(group);
}

static void fire(struct timer *timer)
{
	member_serve(container_of(timer, struct member, timer));
}

int member_init(struct member *member)
{
	struct timers *timers = &member->group->context->engine.timers;
	int error = timer_add(timers, &member->timer, fire);

	if (error)
		return error;
	INIT_LIST_HEAD(&member->inbox.messages);
	error = open_stream(member);
	if (error)
		timer_remove(timers, &member->timer);
	return error;
}

void member_destroy(struct member *member)
{
	inbox_purge(member);
	close_session(member);
	timer_remove(&member->group->context->engine.timers, &member->timer);
}
