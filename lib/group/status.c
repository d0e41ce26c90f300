// SPDX-License-Identifier: MIT
/* What state a group is in, and telling those who wait or watch. */
#include "lib/error.h"
#include "lib/group/group.h"

void group_signal(struct riovc_group *group)
{
	channel_signal(&group->proxy, CHANNEL_EVENTS);
}

int group_wait(struct riovc_group *group, const struct wait *wait)
{
	group->proxy.awaited = CHANNEL_EVENTS;
	return context_wait(wait);
}

int group_check_set(const struct riovc_group *group, u64 *set)
{
	const u64 strangers = *set & ~(group->others | group->self);

	if (strangers && *set != RIOVC_GROUP_ALL)
		return fail(
			-EINVAL,
			"group \"%s\" has members 0 to %u, and no member %u",
			group->name, group->count - 1, first_of(strangers));
	*set &= group->others;
	return 0;
}

int group_check_port(const struct riovc_group *group)
{
	if (!group->endpoint->gone)
		return 0;
	return fail(-ENODEV, "group \"%s\": the mport is gone", group->name);
}

int group_explain(const struct riovc_group *group, u64 set, int error)
{
	const char *what = "has finished or left";

	if (error == -ECONNRESET)
		what = "has died or restarted";
	else if (error == -EPROTO)
		what = "has another list of members, or another order of them, or breaks the protocol";
	return fail(error, "group \"%s\": node %d %s", group->name,
		    group->members[first_of(set)].id, what);
}

static bool has_stream(const struct member *member)
{
	return member->lanes[LANE_STREAM].stream ||
	       member->lanes[LANE_DOWNSTREAM].stream;
}

u64 group_unsettled(const struct riovc_group *group)
{
	const struct member *member;
	u64 set = 0;

	for_each_member(member, group, group->others)
		if (group->closing ? has_stream(member) : member_owes(member))
			set |= member->bit;
	return set;
}

/* The length of the next message is unknown, and it may take either path. */
static bool writable(const struct riovc_group *group)
{
	const u64 to = group->watched_to;
	const size_t longest = ring_message_max(&group->ring);

	if (group_can_send(group, to, longest) == -EAGAIN)
		return false;
	return !writer_reach(group, to, longest) || group_has_room(group, to);
}

static u32 ready_events(const struct riovc_channel *proxy)
{
	const struct riovc_group *group =
		container_of(proxy, struct riovc_group, proxy);
	u32 events = 0;

	if (proxy->watched & RIOVC_READABLE &&
	    group_can_receive(group) != -EAGAIN)
		events |= RIOVC_READABLE;
	if (proxy->watched & RIOVC_WRITABLE && writable(group))
		events |= RIOVC_WRITABLE;
	if (proxy->watched & RIOVC_FLUSHED && !group_unsettled(group))
		events |= RIOVC_FLUSHED;
	return events;
}

int riovc_group_watch(struct riovc_group *group, uint32_t events, uint64_t to,
		      void *user)
{
	int error;

	if (events & ~CHANNEL_EVENTS)
		return fail(-EINVAL, "libriovc %s has no event %#x",
			    RIOVC_VERSION, events & ~CHANNEL_EVENTS);

	context_enter(group->context, RIOVC_NOWAIT);
	error = group_check_set(group, &to) ?: members_seek(group, to);
	if (!error) {
		group->proxy.proxy = ready_events;
		group->proxy.watched = events;
		group->proxy.user = user;
		group->watched_to = to;
		group_signal(group);
	}
	context_leave(group->context);
	return error;
}

static u64 sending(const struct riovc_group *group)
{
	const struct member *member;
	u64 set = group->ready;

	for_each_member(member, group, group->others)
		if (member->in->streaming)
			set |= member->bit;
	return set & ~group->recv_only;
}

static u64 members_in(const struct riovc_group *group, enum riovc_group_set set)
{
	switch (set) {
	case RIOVC_GROUP_SELF:
		return group->self;
	case RIOVC_GROUP_AWAITED:
		return group_awaited(group);
	case RIOVC_GROUP_PRESENT:
		return group->present;
	case RIOVC_GROUP_LEFT:
		return group->left;
	case RIOVC_GROUP_DEAD:
		return group->dead;
	case RIOVC_GROUP_MISMATCHED:
		return group->mismatched;
	case RIOVC_GROUP_SENDING:
		return sending(group);
	case RIOVC_GROUP_RECEIVING:
		return group->present & ~group->send_only;
	case RIOVC_GROUP_BY_MULTICAST:
		return group->by_multicast;
	}
	return 0;
}

uint64_t riovc_group_members(struct riovc_group *group,
			     enum riovc_group_set set)
{
	u64 members;

	context_enter(group->context, RIOVC_NOWAIT);
	members = members_in(group, set);
	context_leave(group->context);
	return members;
}

static u64 retransmits_on(const struct riovc_channel *channel)
{
	return channel ? channel->stats[RIOVC_STAT_RETRANSMITS] : 0;
}

static u64 retransmits(const struct riovc_group *group)
{
	u64 frames = group->stats[RIOVC_GROUP_STAT_RETRANSMITS];
	const struct session *session;
	const struct member *member;

	for_each_member(member, group, group->others)
		for (session = member->lanes; session != member->lanes + LANES;
		     session++)
			frames += retransmits_on(session->stream) +
				  retransmits_on(session->side);
	return frames;
}

static s64 stat_of(struct riovc_group *group, enum riovc_group_stat stat)
{
	switch (stat) {
	case RIOVC_GROUP_STAT_MESSAGE_MAX:
		return group_message_max(group, group->others);
	case RIOVC_GROUP_STAT_NEXT_LENGTH:
		return group_next_length(group);
	case RIOVC_GROUP_STAT_RETRANSMITS:
		return retransmits(group);
	case RIOVC_GROUP_STAT_MULTICAST_MAX:
		return ring_message_max(&group->ring);
	default:
		if ((unsigned int)stat < ARRAY_SIZE(group->stats))
			return group->stats[stat];
		return fail(-EINVAL, "libriovc %s has no group statistic %u",
			    RIOVC_VERSION, stat);
	}
}

int64_t riovc_group_stat(struct riovc_group *group, enum riovc_group_stat stat)
{
	s64 value;

	context_enter(group->context, RIOVC_NOWAIT);
	value = stat_of(group, stat);
	context_leave(group->context);
	return value;
}

const char *riovc_group_multicast_error(struct riovc_group *group)
{
	return group->ring.error[0] ? group->ring.error : NULL;
}
