// SPDX-License-Identifier: MIT
/* A group's life, and the calls that wait for its members. */
#include <stdlib.h>

#include "lib/channel/direct/hash.h"
#include "lib/error.h"
#include "lib/group/group.h"

#define ROLES (RIOVC_GROUP_SEND_ONLY | RIOVC_GROUP_RECV_ONLY)
#define GROUP_FLAGS (ROLES | RIOVC_GROUP_HALF)

_Static_assert(sizeof(GROUP_STREAM_PREFIX) + RIOVC_GROUP_NAME_MAX ==
		       RIOVC_NAME_SIZE,
	       "a channel's name holds both");

static int check_ids(const int *ids, unsigned int count, int self)
{
	bool listed = false;

	if (!ids || count < 2 || count > RIOVC_GROUP_MEMBERS_MAX)
		return fail(-EINVAL, "a group has 2 to %d members, not %u",
			    RIOVC_GROUP_MEMBERS_MAX, ids ? count : 0);
	for (unsigned int i = 0; i < count; i++) {
		if (ids[i] < 0 || ids[i] >= (int)RIOVC_ID_NONE)
			return fail(-EINVAL,
				    "a member's id is 0 to 0xfffe, not %d",
				    ids[i]);
		for (unsigned int j = 0; j < i; j++)
			if (ids[j] == ids[i])
				return fail(-EINVAL, "node %d is listed twice",
					    ids[i]);
		listed |= ids[i] == self;
	}
	return listed ? 0 :
			fail(-EINVAL, "this node, %d, is not a member", self);
}

static int check_open(const struct riovc_context *context, const char *name,
		      unsigned int flags, u32 port)
{
	if (!name || !*name ||
	    strnlen(name, RIOVC_NAME_SIZE) > RIOVC_GROUP_NAME_MAX)
		return fail(-EINVAL, "a group's name has 1 to %d bytes",
			    RIOVC_GROUP_NAME_MAX);
	if (flags & ~GROUP_FLAGS)
		return fail(-EINVAL, "libriovc %s has no group flag %#x",
			    RIOVC_VERSION, flags & ~GROUP_FLAGS);
	if ((flags & ROLES) == ROLES)
		return fail(-EINVAL, "a member must send or receive");
	if (flags == RIOVC_GROUP_HALF)
		return fail(-EINVAL, "a half must only send, or only receive");
	if (port >= context->port_count)
		return fail(-EINVAL, "the context has no port %u", port);
	return 0;
}

static u64 digest_of(const int *ids, unsigned int count)
{
	__be16 list[RIOVC_GROUP_MEMBERS_MAX];

	for (unsigned int i = 0; i < count; i++)
		list[i] = cpu_to_be16(ids[i]);
	return hash_payload(list, count * sizeof(*list));
}

static void group_free(struct riovc_group *group)
{
	struct member *member;

	for_each_member(member, group, group->others)
		member_destroy(member);
	timer_remove(&group->context->engine.timers, &group->writer.timer);
	timer_remove(&group->context->engine.timers, &group->round.timer);
	ring_close(&group->ring);
	list_del(&group->proxy.signalled);
	list_del(&group->node);
	free(group);
}

static void free_groups(struct riovc_context *context)
{
	struct riovc_group *group, *next;

	list_for_each_entry_safe(group, next, &context->groups, node)
		group_free(group);
}

static int add_members(struct riovc_group *group, const int *ids)
{
	for (unsigned int i = 0; i < group->count; i++) {
		struct member *member = &group->members[i];
		int error;

		member->group = group;
		member->bit = RIOVC_GROUP_MEMBER(i);
		member->id = ids[i];
		if (ids[i] == group->endpoint->id) {
			group->self = member->bit;
			continue;
		}
		error = member_init(member);
		if (error)
			return error;
		group->others |= member->bit;
	}
	return is_sending_half(group->flags) ?
		       0 :
		       members_seek(group, group->others);
}

static int add_timers(struct riovc_group *group, struct timers *timers)
{
	int error = timer_add(timers, &group->writer.timer, writer_fire);

	if (error)
		return error;
	error = timer_add(timers, &group->round.timer, round_fire);
	if (error)
		timer_remove(timers, &group->writer.timer);
	return error;
}

static int group_new(struct riovc_context *context, const char *name,
		     unsigned int count, unsigned int flags, u32 port,
		     struct riovc_group **result)
{
	struct riovc_group *group =
		calloc(1, sizeof(*group) + count * sizeof(*group->members));

	if (!group || add_timers(group, &context->engine.timers)) {
		free(group);
		return fail_memory();
	}
	memcpy(group->name, name, strlen(name) + 1);
	group->context = context;
	group->endpoint = context->endpoints[port];
	group->count = count;
	group->flags = flags;
	group->finished = flags & RIOVC_GROUP_RECV_ONLY;
	group->proxy.set = &context->channels;
	INIT_LIST_HEAD(&group->proxy.signalled);
	list_add_tail(&group->node, &context->groups);
	context->free_groups = free_groups;
	*result = group;
	return 0;
}

int riovc_group_open(struct riovc_context *context, const char *name,
		     const int *ids, unsigned int count,
		     const struct riovc_group_multicast *multicast,
		     unsigned int flags, const struct riovc_options *options,
		     struct riovc_group **result)
{
	struct riovc_group *group = NULL;
	int error;

	options = options_or_defaults(options);
	context_enter(context, RIOVC_NOWAIT);
	error = check_open(context, name, flags, options->port);
	if (!error)
		error = check_ids(ids, count,
				  context->endpoints[options->port]->id);
	if (!error && multicast)
		error = ring_check(multicast);
	if (!error)
		error = group_new(context, name, count, flags, options->port,
				  &group);
	error = error ?: options_for_channel(options, &group->config);
	error = error ?: group_check_port(group);
	error = error ?: add_members(group, ids);
	if (!error) {
		group->digest = digest_of(ids, count);
		ring_open(group, multicast);
		*result = group;
	} else if (group) {
		group_free(group);
	}
	context_leave(context);
	return error;
}

static int meet(struct riovc_group *group, const struct wait *wait, u64 members)
{
	int error = group_check_set(group, &members) ?:
			    members_seek(group, members);

	while (!error && !(members & group->mismatched) &&
	       members & group_awaited(group)) {
		if (group->closing)
			return fail(-ESHUTDOWN,
				    "group \"%s\": this member has left",
				    group->name);
		error = group_check_port(group) ?: group_wait(group, wait);
	}
	if (!error && members & group->mismatched)
		return group_explain(group, members & group->mismatched,
				     -EPROTO);
	return error;
}

int riovc_group_wait(struct riovc_group *group, uint64_t members,
		     int timeout_ms)
{
	const struct wait wait = context_enter(group->context, timeout_ms);
	const int error = meet(group, &wait, members);

	context_leave(wait.context);
	return error;
}

static int report_loss(struct riovc_group *group)
{
	const u64 lost = group->losses_untold;
	const bool died = group->loss_by_death;

	if (!lost)
		return 0;
	group->losses_untold = 0;
	group->loss_by_death = false;
	group->deaths_untold &= ~lost;
	if (group->endpoint->gone)
		return group_check_port(group);
	return fail(
		died ? -ECONNRESET : -EPIPE,
		"group \"%s\": node %d%s %s, and may not have had all its messages",
		group->name, group->members[first_of(lost)].id,
		lost & (lost - 1) ? ", among others," : "",
		died ? "has died" : "has left");
}

/* How far one member must get, whatever other threads send meanwhile. */
struct goal {
	u64 messages;
	u64 position;
	u32 session;
};

static bool has_reached(struct member *member, const struct goal *goal)
{
	struct session *session = member->out;

	if (member->sessions != goal->session || !member_owes(member))
		return true;
	if (session->stream->stats[RIOVC_STAT_MESSAGES_ACKED] >= goal->messages)
		return session->reader.acked >= goal->position;
	session->stream->awaited |= RIOVC_FLUSHED;
	sender_ask(session->stream);
	return false;
}

static int flush(struct riovc_group *group, const struct wait *wait)
{
	struct goal goals[RIOVC_GROUP_MEMBERS_MAX];
	u64 behind = group->others;
	struct member *member;

	writer_publish(group);
	for_each_member(member, group, behind)
		goals[member - group->members] = (struct goal){
			.messages = member->out->messages_end,
			.position = member->out->reader.end,
			.session = member->sessions,
		};
	for (;;) {
		int error;

		for_each_member(member, group, behind)
			if (has_reached(member,
					&goals[member - group->members]))
				behind &= ~member->bit;
		if (!behind)
			return report_loss(group);
		error = group_wait(group, wait);
		if (error)
			return error;
	}
}

int riovc_group_flush(struct riovc_group *group, int timeout_ms)
{
	const struct wait wait = context_enter(group->context, timeout_ms);
	const int error = flush(group, &wait);

	context_leave(wait.context);
	return error;
}

static void finish(struct riovc_group *group)
{
	struct session *session;
	struct member *member;

	group->finished = true;
	writer_publish(group);
	for_each_member(member, group, group->others)
		for (session = member->lanes; session != member->lanes + LANES;
		     session++)
			if (session->greeted)
				note_send(session, session->stream,
					  (struct note){ .type = NOTE_FINISH });
	group_signal(group);
}

void riovc_group_finish(struct riovc_group *group)
{
	context_enter(group->context, RIOVC_NOWAIT);
	if (!group->finished)
		finish(group);
	context_leave(group->context);
}

static int shut_down(struct riovc_group *group, const struct wait *wait)
{
	struct member *member;
	int error = 0;

	if (!group->closing) {
		group->closing = true;
		group->finished = true;
		writer_publish(group);
		for_each_member(member, group, group->others) {
			inbox_purge(member);
			member_serve(member);
		}
	}
	while (!error && group_unsettled(group))
		error = group_wait(group, wait);
	return error ?: report_loss(group);
}

int riovc_group_shutdown(struct riovc_group *group, int timeout_ms)
{
	const struct wait wait = context_enter(group->context, timeout_ms);
	const int error = shut_down(group, &wait);

	context_leave(wait.context);
	return error;
}

int riovc_group_close(struct riovc_group *group, int timeout_ms)
{
	struct wait wait;
	int error;

	if (!group)
		return 0;
	wait = context_enter(group->context, timeout_ms);
	error = shut_down(group, &wait);
	if (error == -ETIMEDOUT || error == -EAGAIN)
		error_set("group \"%s\": closed before node %d had answered",
			  group->name,
			  group->members[first_of(group_unsettled(group))].id);
	group_free(group);
	context_leave(wait.context);
	return error;
}
