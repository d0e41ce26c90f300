// SPDX-License-Identifier: MIT
/* Inboxes, and the token that goes round them. */
#include "lib/error.h"
#include "lib/group/group.h"

static const int ending_errors[ENDING_KINDS] = {
	[ENDING_DIED] = -ECONNRESET,
	[ENDING_MISMATCHED] = -EPROTO,
	[ENDING_FINISHED] = -EPIPE,
};

static bool discards(const struct riovc_group *group)
{
	return group->closing || group->flags & RIOVC_GROUP_SEND_ONLY;
}

void inbox_add(struct member *member, struct riovc_buf *message)
{
	if (discards(member->group)) {
		message_release(message);
		return;
	}
	if (!message->owner)
		member->inbox.fetched += frames_in(message);
	list_add_tail(&message->node, &member->inbox.messages);
	member->group->ready |= member->bit;
}

void inbox_end(struct member *member, enum ending ending)
{
	const struct riovc_group *group = member->group;
	struct inbox *inbox = &member->inbox;

	if (discards(group))
		return;
	/* Those that only receive are the other half's concern. */
	if (group->flags & RIOVC_GROUP_HALF && group->recv_only & member->bit)
		return;
	if (list_empty(&inbox->messages))
		inbox->before[ending]++;
	else
		inbox->after[ending]++;
	member->group->ready |= member->bit;
}

void inbox_purge(struct member *member)
{
	struct inbox *inbox = &member->inbox;
	struct riovc_buf *message, *next;

	list_for_each_entry_safe(message, next, &inbox->messages, node)
		message_release(message);
	*inbox = (struct inbox){};
	INIT_LIST_HEAD(&inbox->messages);
	member->group->ready &= ~member->bit;
}

/* A member finishes before it dies, if it does both. */
static enum ending next_ending(const struct inbox *inbox)
{
	for (unsigned int ending = ENDING_KINDS; ending--;)
		if (inbox->before[ending])
			return ending;
	return NO_ENDING;
}

/* The next that has anything, which keeps the token until that is taken. */
static struct member *token_holder(struct riovc_group *group)
{
	const u64 onward = group->ready & U64_MAX << group->token;

	group->token = first_of(onward ?: group->ready);
	return &group->members[group->token];
}

static void pass_token(struct member *member)
{
	struct riovc_group *group = member->group;

	group->token = (group->token + 1) % group->count;
	if (list_empty(&member->inbox.messages) &&
	    next_ending(&member->inbox) == NO_ENDING)
		group->ready &= ~member->bit;
}

static struct riovc_buf *first_message(const struct member *member)
{
	return list_first_entry(&member->inbox.messages, struct riovc_buf,
				node);
}

static void emptied(struct member *member)
{
	struct inbox *inbox = &member->inbox;

	for (unsigned int ending = 0; ending < ENDING_KINDS; ending++) {
		inbox->before[ending] += inbox->after[ending];
		inbox->after[ending] = 0;
	}
	if (member->in->stream)
		acker_starved(member->in->stream);
	else
		member_serve(member);
}

static struct riovc_buf *take_message(struct member *member)
{
	struct riovc_buf *message = first_message(member);
	struct riovc_group *group = member->group;
	struct inbox *inbox = &member->inbox;

	list_del(&message->node);
	round_count(member, message);
	if (!message->owner) {
		inbox->fetched -= frames_in(message);
		if (inbox->fetched <= group->config.window / 2 &&
		    group->fetch.position != group->fetch.end)
			member_serve(member);
	}
	if (list_empty(&inbox->messages))
		emptied(member);
	pass_token(member);
	group->stats[RIOVC_GROUP_STAT_MESSAGES_RECEIVED]++;
	group->stats[RIOVC_GROUP_STAT_BYTES_RECEIVED] += message->length;
	return message;
}

int group_can_receive(const struct riovc_group *group)
{
	if (group->ready)
		return 0;
	if (discards(group))
		return -ESHUTDOWN;
	return group->endpoint->gone ? -ENODEV : -EAGAIN;
}

s64 group_next_length(struct riovc_group *group)
{
	const struct member *member = group->ready ? token_holder(group) : NULL;

	if (!member || next_ending(&member->inbox) != NO_ENDING)
		return -EAGAIN;
	return first_message(member)->length;
}

static int await_any(struct riovc_group *group, const struct wait *wait)
{
	struct member *member;
	int error;

	while ((error = group_can_receive(group)) == -EAGAIN) {
		for_each_member(member, group, group->others)
			if (member->in->stream)
				acker_starved(member->in->stream);
		error = group_wait(group, wait);
		if (error)
			return error;
	}
	if (error == -ESHUTDOWN)
		return fail(error, "group \"%s\": this member %s", group->name,
			    group->closing ? "has left" : "only sends");
	return error ? group_check_port(group) : 0;
}

/* On success the message is the first of member *@source. */
static int await_message(struct riovc_group *group, const struct wait *wait,
			 unsigned int *source)
{
	const int error = await_any(group, wait);
	struct member *member;
	enum ending ending;

	if (error)
		return error;
	member = token_holder(group);
	*source = group->token;
	ending = next_ending(&member->inbox);
	if (likely(ending == NO_ENDING))
		return 0;

	member->inbox.before[ending]--;
	pass_token(member);
	if (ending == ENDING_DIED)
		group->deaths_untold &= ~member->bit;
	return group_explain(group, member->bit, ending_errors[ending]);
}

static ssize_t receive_copy(struct member *member, void *data, size_t size)
{
	const struct riovc_buf *message = first_message(member);
	const u32 length = message->length;

	if (length > size)
		return fail(
			-EMSGSIZE,
			"group \"%s\": the next message has %u bytes, and the buffer room for %zu",
			member->group->name, length, size);
	mblk_copy_out(message, data);
	message_release(take_message(member));
	return length;
}

ssize_t riovc_group_recv(struct riovc_group *group, unsigned int *source,
			 void *data, size_t size, int timeout_ms)
{
	const struct wait wait = context_enter(group->context, timeout_ms);
	ssize_t result = await_message(group, &wait, source);

	if (!result)
		result = receive_copy(&group->members[*source], data, size);
	context_leave(wait.context);
	return result;
}

int riovc_group_recv_buf(struct riovc_group *group, unsigned int *source,
			 struct riovc_buf **buf, int timeout_ms)
{
	const struct wait wait = context_enter(group->context, timeout_ms);
	const int error = await_message(group, &wait, source);

	if (!error)
		*buf = take_message(&group->members[*source]);
	context_leave(wait.context);
	return error;
}
