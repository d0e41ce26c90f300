// SPDX-License-Identifier: MIT
/*
 * Sharing a full link. The token is fair among messages that have arrived, but
 * the fabric is not: DMA crowds out the mailbox, and near senders the far.
 *
 * So senders go in rounds of one window of messages each. One that is ahead gets
 * no more credit until the others have had their share too, which clears the
 * link for them. But a sender may simply have less to say, or a slower link. So
 * a round also ends once messages stop coming at the pace that they had while
 * nobody was held, and those who were behind then are not waited for a while.
 */
#include "lib/group/group.h"

/* A sender that has been silent for this many rounds has nothing waiting. */
#define QUIET_ROUNDS 4
#define EXCUSE_SHIFT_MAX 5
/* Waiting may cost this part of the pace. */
#define SLACK 16
/* Slower than any link. */
#define FRAME_TIME_MAX (50 * NSEC_PER_USEC)
#define PATIENCE_MAX (8 * NSEC_PER_MSEC)

static void return_credit(struct member *member)
{
	struct riovc_channel *stream = member->in->stream;

	if (!member->in->withheld)
		return;
	stream->receiver.used -= member->in->withheld;
	member->in->withheld = 0;
	acker_update(stream);
	acker_starved(stream);
}

/* Pauses only ever lengthen a sample, so a short one counts for more. */
static void take_pace(struct riovc_group *group)
{
	const u64 elapsed = group->context->engine.now - group->round.began;
	struct round *round = &group->round;
	/* The first batch crossed the link before the clock started. */
	const u64 timed = round->frames - round->first_frames;
	u64 sample;

	if (round->paced || round->frames < group->config.window || !timed)
		return;
	round->paced = true;
	sample = min_t(u64, elapsed / timed, FRAME_TIME_MAX);
	if (!round->frame_time)
		round->frame_time = sample;
	else if (sample < round->frame_time)
		round->frame_time = (round->frame_time + sample) / 2;
	else
		round->frame_time += min_t(u64, sample - round->frame_time,
					   round->frame_time / SLACK + 1);
}

static bool is_expected(const struct member *member)
{
	const struct share *share = &member->share;

	return share->interest && !share->excused &&
	       share->taken < member->group->config.window;
}

static void review(struct member *member)
{
	const u32 quota = member->group->config.window;
	struct share *share = &member->share;

	if (member->group->round.behind & member->bit) {
		share->excused = BIT(share->excuse_shift) - 1;
		share->excuse_shift = min_t(u32, share->excuse_shift + 2,
					    EXCUSE_SHIFT_MAX);
	} else if (share->taken >= quota) {
		share->excuse_shift = 0;
		share->excused = 0;
	} else if (share->excused) {
		share->excused--;
	}
	if (share->interest)
		share->interest--;
	share->taken = min_t(
		u32, share->taken - min_t(u32, share->taken, quota), quota);
}

static void next_round(struct riovc_group *group)
{
	struct round *round = &group->round;
	struct member *member;
	u64 behind = 0;

	take_pace(group);
	for_each_member(member, group, group->others) {
		review(member);
		return_credit(member);
		if (is_expected(member))
			behind |= member->bit;
	}
	round->behind = behind;
	round->frames = 0;
	round->paced = false;
	round->holding = false;
}

void round_fire(struct timer *timer)
{
	struct riovc_group *group = container_of(timer, struct riovc_group,
						 round.timer);
	struct engine *engine = &group->context->engine;

	if (!group->round.holding)
		return;
	if (engine->now >= group->round.due)
		next_round(group);
	else
		timer_by(&engine->timers, timer, group->round.due);
}

/*
 * Each frame buys the time that one takes, and a little more. What is saved up
 * outlasts one batch by DMA, and is lost whenever a round waits in vain.
 */
static void extend(struct riovc_group *group, u32 frames)
{
	const u64 now = group->context->engine.now;
	struct round *round = &group->round;
	const u64 bought = frames * round->frame_time * (SLACK + 1) / SLACK;
	const u64 most = min_t(u64,
			       round->frame_time * group->config.window * 5 / 4,
			       PATIENCE_MAX);

	round->due = min_t(u64, max_t(u64, round->due, now) + bought,
			   now + most);
	if (!round->frames)
		round->began = now;
	round->frames += frames;
	if (now == round->began)
		round->first_frames = round->frames;
}

static void withhold(struct member *member, struct riovc_buf *message)
{
	struct riovc_group *group = member->group;
	struct engine *engine = &group->context->engine;

	member->in->withheld += message->weight;
	message->weight = 0;
	/* From here on it may run dry, and the pace says nothing of the link. */
	if (member->in->withheld >= group->config.window / 2)
		take_pace(group);
	group->round.holding = true;
	timer_by(&engine->timers, &group->round.timer, group->round.due);
}

void round_count(struct member *member, struct riovc_buf *message)
{
	struct riovc_group *group = member->group;
	struct round *round = &group->round;
	struct share *share = &member->share;

	extend(group, frames_in(message));
	share->taken++;
	share->interest = QUIET_ROUNDS;
	if (is_expected(member))
		round->behind |= member->bit;
	else
		round->behind &= ~member->bit;

	if (share->taken < group->config.window)
		return;
	if (!round->behind)
		next_round(group);
	else if (share->taken > group->config.window && message->owner &&
		 message->owner == member->in->stream)
		withhold(member, message);
}
