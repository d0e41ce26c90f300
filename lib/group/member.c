// SPDX-License-Identifier: MIT
/* Which streams are open to one member. */
#include "lib/error.h"
#include "lib/group/group.h"

bool member_owes(const struct member *member)
{
	const struct session *session = member->out;

	return member->group->writer.owing & member->bit ||
	       (session->stream &&
		session->stream->stats[RIOVC_STAT_MESSAGES_ACKED] <
			session->messages_end);
}

static bool is_wanted(const struct session *session)
{
	const struct member *member = session->member;
	const struct session *first = &member->lanes[LANE_STREAM];
	const struct riovc_group *group = member->group;
	const bool downward = is_sending_half(group->flags) ==
			      (group->endpoint->id > member->id);

	if (group->closing || group->endpoint->gone ||
	    !(group->sought & member->bit))
		return false;
	if (group->flags & RIOVC_GROUP_HALF)
		return downward == (session != first);
	return session == first || !(first->brings && first->takes);
}

static int open_lanes(struct member *member)
{
	struct session *session;
	int error = 0;

	for (session = member->lanes; session != member->lanes + LANES;
	     session++) {
		/* So a member that keeps restarting cannot fill the memory. */
		if (session == member->in &&
		    !list_empty(&member->inbox.messages))
			continue;
		if (!error && !session->stream && is_wanted(session))
			error = session_open(session);
	}
	return error;
}

void member_serve(struct member *member)
{
	struct session *downstream = &member->lanes[LANE_DOWNSTREAM];
	struct session *session;

	for (session = member->lanes; session != member->lanes + LANES;
	     session++)
		if (session->stream)
			session_run(session);
	if (downstream->stream && !downstream->greeted &&
	    !is_wanted(downstream))
		session_close(downstream);
	if (open_lanes(member))
		member_defer(member, REOPEN_DELAY);
	group_signal(member->group);
}

int members_seek(struct riovc_group *group, u64 set)
{
	struct member *member;

	for_each_member(member, group,
			set & group_awaited(group) & ~group->sought) {
		int error;

		group->sought |= member->bit;
		error = open_lanes(member);
		if (!error)
			continue;
		group->sought &= ~member->bit;
		if (error != -EADDRINUSE)
			return error;
		return fail(error,
			    "group \"%s\" is already open on this node%s",
			    group->name,
			    is_sending_half(group->flags) ?
				    ", to send to the same member" :
				    "");
	}
	return 0;
}

static void fire(struct timer *timer)
{
	member_serve(container_of(timer, struct member, timer));
}

int member_init(struct member *member)
{
	struct session *session;

	for (session = member->lanes; session != member->lanes + LANES;
	     session++)
		session->member = member;
	member->in = member->lanes;
	member->out = member->lanes;
	INIT_LIST_HEAD(&member->inbox.messages);
	return timer_add(&member->group->context->engine.timers, &member->timer,
			 fire);
}

void member_destroy(struct member *member)
{
	struct session *session;

	inbox_purge(member);
	for (session = member->lanes; session != member->lanes + LANES;
	     session++)
		session_close(session);
	timer_remove(&member->group->context->engine.timers, &member->timer);
}
