// SPDX-License-Identifier: MIT
/* Sessions: how they begin, what they bring, how they end. */
#include <stdio.h>

#include "lib/group/group.h"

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

int session_open(struct session *session)
{
	struct member *member = session->member;

	return open_channel(member,
			    session == member->lanes ? GROUP_STREAM_PREFIX :
						       GROUP_DOWNSTREAM_PREFIX,
			    &member->group->config, &session->stream);
}

/* Only after its greeting, which proves that its last side is closed. */
static int open_side(struct session *session)
{
	static const struct channel_config config = { .window = 64 };

	return open_channel(session->member, GROUP_SIDE_PREFIX, &config,
			    &session->side);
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

static bool reads_from(const struct session *session)
{
	return session->multicast && !session->member->group->writer.mem;
}

void session_close(struct session *session)
{
	struct member *member = session->member;

	if (reads_from(session))
		fetch_reset(&member->group->fetch);
	if (session->takes) {
		member->group->writer.owing &= ~member->bit;
		member->sessions++;
	}
	close_channel(member, session->side);
	close_channel(member, session->stream);
	*session = (struct session){ .member = member };
}

/* Of two halves, it is the one that we have a use for. */
static bool stands_for_member(const struct session *session)
{
	return session->member->group->flags & RIOVC_GROUP_RECV_ONLY ?
		       session->brings :
		       session->takes;
}

/* @state is one of the group's four sets of those. */
static void set_state(struct session *session, u64 *state)
{
	struct member *member = session->member;
	struct riovc_group *group = member->group;

	if (session->multicast)
		group->by_multicast &= ~member->bit;
	if (!stands_for_member(session))
		return;
	group->present &= ~member->bit;
	group->left &= ~member->bit;
	group->dead &= ~member->bit;
	group->mismatched &= ~member->bit;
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

static void greet(struct session *session)
{
	const struct riovc_group *group = session->member->group;

	session->greeted = true;
	note_send(session, session->stream,
		  (struct note){ .type = NOTE_HELLO,
				 .flags = group->flags | ring_role(group),
				 .hello = { group->digest, group->ring.digest,
					    group->ring.epoch } });
	if (group->finished && !(group->flags & RIOVC_GROUP_RECV_ONLY))
		note_send(session, session->stream,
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

static bool hear_hello(struct session *session, const struct note *note)
{
	struct member *member = session->member;
	struct riovc_group *group = member->group;

	if (note->type != NOTE_HELLO || note->version < GROUP_VERSION ||
	    note->hello.members != group->digest)
		return false;
	session->heard = true;
	session->streaming = session->brings;
	set_state(session, &group->present);
	if (stands_for_member(session))
		assign(&group->send_only, member->bit,
		       note->flags & RIOVC_GROUP_SEND_ONLY);
	if (session->brings)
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

static void hear_finish(struct session *session)
{
	if (session->streaming)
		inbox_end(session->member, ENDING_FINISHED);
	session->streaming = false;
}

static bool hear_note(struct session *session, const struct note *note)
{
	struct member *member = session->member;

	if (!session->heard)
		return hear_hello(session, note);

	switch (note->type) {
	case NOTE_LITERAL:
		session->literal = true;
		return true;
	case NOTE_FINISH:
		hear_finish(session);
		return true;
	case NOTE_RUN:
		return reads_from(session) && session->streaming &&
		       fetch_begin(member, note);
	case NOTE_ACK:
		return session->multicast && !reads_from(session) &&
		       writer_acked(member, note);
	default:
		return true;
	}
}

static bool hear(struct session *session, struct riovc_buf *message)
{
	struct note note;

	if (!session->literal && note_read(message, &note)) {
		message_release(message);
		return hear_note(session, &note);
	}
	if (!session->streaming) {
		message_release(message);
		return false;
	}
	session->literal = false;
	inbox_add(session->member, message);
	return true;
}

static bool hear_side(struct session *session, struct riovc_buf *message)
{
	struct member *member = session->member;
	struct note note;
	bool is_note;

	if (reads_from(session))
		return fetch_repaired(member, message);
	is_note = note_read(message, &note);
	message_release(message);
	return is_note &&
	       (note.type != NOTE_ACK || writer_acked(member, &note));
}

/* Of what it has not acknowledged. */
static void give_up(struct session *session, bool died)
{
	struct member *member = session->member;
	struct riovc_group *group = member->group;

	if (!session->takes || !member_owes(member))
		return;
	group->losses_untold |= member->bit;
	group->loss_by_death |= died;
	group->writer.owing &= ~member->bit;
	session->messages_end = 0;
}

/* The stream stays open, so that it hears our greeting and can tell why. */
static void refuse(struct session *session)
{
	struct member *member = session->member;

	session->refused = true;
	session->streaming = false;
	give_up(session, false);
	set_state(session, &member->group->mismatched);
	if (session->brings)
		inbox_end(member, ENDING_MISMATCHED);
}

static struct riovc_buf *take(struct riovc_channel *channel)
{
	return channel && !list_empty(&channel->receiver.ready) ?
		       message_take(channel) :
		       NULL;
}

static void read_side(struct session *session)
{
	struct riovc_buf *message;

	while ((message = take(session->side))) {
		if (session->refused)
			message_release(message);
		else if (!hear_side(session, message))
			refuse(session);
	}
}

/* Returns false if it has stopped at a record that it cannot take yet. */
static bool read_stream(struct session *session)
{
	for (;;) {
		struct riovc_buf *message;

		if (reads_from(session) && !session->refused &&
		    !fetch_continue(session->member))
			return false;
		message = take(session->stream);
		if (!message)
			return true;
		if (session->refused)
			message_release(message);
		else if (!hear(session, message))
			refuse(session);
	}
}

static void end_session(struct session *session, bool died)
{
	struct member *member = session->member;
	struct riovc_group *group = member->group;

	give_up(session, died);
	if (session->heard && !session->refused && !group->endpoint->gone) {
		if (died) {
			set_state(session, &group->dead);
			if (session->takes)
				group->deaths_untold |= member->bit;
			group->stats[RIOVC_GROUP_STAT_DEATHS]++;
			if (session->brings)
				inbox_end(member, ENDING_DIED);
		} else {
			set_state(session, &group->left);
			hear_finish(session);
		}
	}
	/* Its successor would take the rest of a stream for the whole. */
	if (session->takes && is_sending_half(group->flags))
		group->sought &= ~member->bit;
	session_close(session);
}

static void leave(struct session *session)
{
	struct riovc_channel *stream = session->stream;

	/* The side closes abruptly, so the last word goes by the stream. */
	if (reads_from(session))
		fetch_acknowledge(session->member, stream);
	connection_shut_down(stream);
}

/* The rest of its messages may be long in coming, as they wait for our reader. */
static void see_off(struct session *session)
{
	struct member *member = session->member;
	const struct riovc_channel *stream = session->stream;
	struct riovc_group *group = member->group;

	if (group->present & member->bit)
		set_state(session, &group->left);
	/* Its last NOTE_ACK follows them, and is worth waiting for if it can come. */
	if (!(group->writer.owing & member->bit) ||
	    stream->receiver.used - session->withheld >=
		    stream->receiver.window)
		give_up(session, false);
}

/*
 * The first message says whether a half is there, and which. Returns false
 * while its predecessor on the other lane is still in the way.
 */
static bool take_roles(struct session *session)
{
	const struct list_head *ready = &session->stream->receiver.ready;
	struct member *member = session->member;
	bool brings = true, takes = true;
	struct note note;

	if (session->brings || session->takes || list_empty(ready))
		return true;
	if (note_read(list_first_entry(ready, struct riovc_buf, node), &note) &&
	    note.flags & RIOVC_GROUP_HALF) {
		brings = is_sending_half(note.flags);
		takes = !brings;
	}
	if (takes && member->out->takes)
		return false;
	if (brings &&
	    (member->in->brings || !list_empty(&member->inbox.messages)))
		return false;

	session->brings = brings;
	session->takes = takes;
	if (brings)
		member->in = session;
	if (takes)
		member->out = session;
	return true;
}

/* Two whole members keep quiet on the downstream, and so never use it. */
static bool may_greet(const struct session *session)
{
	return session == session->member->lanes || session->brings ||
	       session->takes ||
	       session->member->group->flags & RIOVC_GROUP_HALF;
}

void session_run(struct session *session)
{
	struct member *member = session->member;
	struct riovc_group *group = member->group;
	struct riovc_channel *stream = session->stream;
	bool complete;

	if (!take_roles(session)) {
		member_defer(member, REOPEN_DELAY);
		return;
	}
	if (stream->connected && !session->greeted && may_greet(session))
		greet(session);
	read_side(session);
	complete = read_stream(session);
	if (session->multicast && !session->side && open_side(session))
		member_defer(member, REOPEN_DELAY);
	if (stream->peer_closed)
		see_off(session);

	if (stream->reset_untold || session->broken ||
	    (connection_drained(stream) && !complete)) {
		end_session(session, true);
		return;
	}
	if (!stream->closing &&
	    (connection_drained(stream) ||
	     (group->closing && !(group->writer.owing & member->bit))))
		leave(session);
	if (stream->ended)
		end_session(session, stream->verdict == -ECONNRESET);
}
