// SPDX-License-Identifier: MIT
/* Sending to a set: to all of it, or to none. */
#include "lib/error.h"
#include "lib/group/group.h"

static u64 receivers_in(const struct riovc_group *group, u64 to)
{
	return to & group->present & ~group->send_only;
}

u32 group_message_max(const struct riovc_group *group, u64 to)
{
	u32 most = group->endpoint->pool.limit / 4;
	const struct member *member;

	for_each_member(member, group, receivers_in(group, to))
		most = min_t(u32, most,
			     member->out->stream->sender.message_max);
	return most;
}

bool group_has_room(const struct riovc_group *group, u64 to)
{
	const struct member *member;

	for_each_member(member, group, receivers_in(group, to))
		if (!sender_has_room(&member->out->stream->sender))
			return false;
	return true;
}

int group_can_send(const struct riovc_group *group, u64 to, size_t length)
{
	const u64 receivers = receivers_in(group, to);
	const u64 readers = writer_reach(group, to, length);
	const struct member *member;

	if (group->endpoint->gone)
		return -ENODEV;
	if (group->finished)
		return -EPIPE;
	if (to & group->mismatched)
		return -EPROTO;
	if (to & group->deaths_untold)
		return -ECONNRESET;
	if (length > group_message_max(group, to))
		return -EMSGSIZE;
	if (to & group_awaited(group))
		return -EAGAIN;
	if (!receivers)
		return -EPIPE;

	/* An error of a stream is for its member's timer, which is then due. */
	for_each_member(member, group, receivers)
		if (!channel_can_queue(member->out->stream) ||
		    member->out->broken)
			return -EAGAIN;
	if (readers && !writer_has_room(group, length))
		return -EAGAIN;
	return group_has_room(group, to & ~readers) ? 0 : -EAGAIN;
}

static int too_long(const struct riovc_group *group, size_t length, u32 most)
{
	return fail(
		-EMSGSIZE,
		"group \"%s\": a message of %zu bytes is longer than %u, a quarter of the smallest pool",
		group->name, length, most);
}

static int explain(struct riovc_group *group, u64 to, size_t length, int error)
{
	const u64 deaths = to & group->deaths_untold;

	switch (error) {
	case -EPROTO:
		return group_explain(group, to & group->mismatched, error);
	case -ECONNRESET:
		group->deaths_untold &= ~RIOVC_GROUP_MEMBER(first_of(deaths));
		return group_explain(group, deaths, error);
	case -EMSGSIZE:
		return too_long(group, length, group_message_max(group, to));
	case -EPIPE:
		return fail(
			error, "group \"%s\": %s", group->name,
			group->finished ?
				"this member only receives, or has finished" :
				"each destination has left, has died or only sends");
	default:
		return group_check_port(group);
	}
}

static int await_room(struct riovc_group *group, const struct wait *wait,
		      u64 *to, size_t length)
{
	int error = group_check_set(group, to);

	if (error)
		return error;
	if (!*to)
		return fail(-EINVAL,
			    "group \"%s\": the set has no other member",
			    group->name);
	error = members_seek(group, *to);
	if (error)
		return error;
	while ((error = group_can_send(group, *to, length)) == -EAGAIN) {
		error = group_wait(group, wait);
		if (error)
			return error;
	}
	return error ? explain(group, *to, length, error) : 0;
}

static void queue_for(struct member *member, struct riovc_buf *message)
{
	struct session *session = member->out;
	struct riovc_channel *stream = session->stream;

	if (session->reader.told != session->reader.end)
		writer_publish(member->group);
	if (unlikely(looks_like_note(message)))
		note_send(member->out, stream,
			  (struct note){ .type = NOTE_LITERAL });
	/* Without the notes that come before it, it would be misread. */
	if (unlikely(session->broken)) {
		mblk_put(message);
		session->messages_end = U64_MAX;
		return;
	}
	message_send(stream, message);
	session->messages_end = stream->stats[RIOVC_STAT_MESSAGES_SENT];
	sender_push(stream);
}

/* The caller keeps @message; the queues get clones. */
static int distribute(struct riovc_group *group, u64 to,
		      const struct riovc_buf *message)
{
	const u64 readers = writer_reach(group, to, message->length);
	const u64 rest = receivers_in(group, to) & ~readers;
	struct riovc_buf *clones[RIOVC_GROUP_MEMBERS_MAX];
	struct member *member;
	unsigned int count = 0;

	for_each_member(member, group, rest) {
		clones[count] = mblk_clone(message);
		if (!clones[count]) {
			while (count)
				mblk_put(clones[--count]);
			return fail_memory();
		}
		count++;
	}
	if (readers)
		writer_add(group, readers, message);
	for_each_member(member, group, rest)
		queue_for(member, clones[--count]);
	group->stats[RIOVC_GROUP_STAT_MESSAGES_SENT]++;
	group->stats[RIOVC_GROUP_STAT_BYTES_SENT] += message->length;
	return 0;
}

static int send_copy(struct riovc_group *group, u64 to, const void *data,
		     u32 length)
{
	struct riovc_buf *message = group_get_message(group, length);
	int error;

	if (!message)
		return fail_memory();
	mblk_copy_in(message, data);
	error = distribute(group, to, message);
	mblk_put(message);
	return error;
}

int riovc_group_send(struct riovc_group *group, uint64_t to, const void *data,
		     size_t length, int timeout_ms)
{
	const struct wait wait = context_enter(group->context, timeout_ms);
	int error = await_room(group, &wait, &to, length);

	if (!error)
		error = send_copy(group, to, data, length);
	context_leave(wait.context);
	return error;
}

static int allocate(struct riovc_group *group, size_t length,
		    struct riovc_buf **buf)
{
	const u32 most = group_message_max(group, 0);

	if (length > most)
		return too_long(group, length, most);
	*buf = group_get_message(group, length);
	if (!*buf)
		return fail_memory();
	(*buf)->flags = MBLK_HELD;
	return 0;
}

int riovc_group_alloc(struct riovc_group *group, size_t length,
		      struct riovc_buf **buf, int timeout_ms)
{
	const struct wait wait = context_enter(group->context, timeout_ms);
	const int error = group_check_port(group) ?:
						    allocate(group, length, buf);

	context_leave(wait.context);
	return error;
}

static int check_buf(const struct riovc_group *group,
		     const struct riovc_buf *buf)
{
	if (buf && buf->cache == &group->context->engine.mblks &&
	    buf->flags & MBLK_HELD)
		return 0;
	return fail(
		-EINVAL,
		"group \"%s\": the buffer is sent, released, a later segment, or another context's",
		group->name);
}

int riovc_group_send_buf(struct riovc_group *group, uint64_t to,
			 struct riovc_buf *buf, int timeout_ms)
{
	const struct wait wait = context_enter(group->context, timeout_ms);
	int error = check_buf(group, buf);

	error = error ?: await_room(group, &wait, &to, buf->length);
	error = error ?: distribute(group, to, buf);
	if (!error)
		message_release(buf);
	context_leave(wait.context);
	return error;
}
