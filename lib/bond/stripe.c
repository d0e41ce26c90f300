// SPDX-License-Identifier: MIT
/*
 * From the trunk to the lanes. Each run goes to the lane that would be done with
 * it first, by its backlog and its measured pace. So frames arrive nearly in
 * order, and a slow link carries what it can without holding up a fast one.
 *
 * A lane that pauses would hold up all the others, and a Tsi721's mailbox does so
 * whenever it withholds a completion. So once another lane has run dry, it takes
 * over the frames of one that is late.
 */
#include <endian.h>

#include "lib/bond/bond.h"

/* Frames, on the fastest lane. Its two markers then cost 0.2% of a link. */
#define RUN_MAX 16
#define PACE_WORK 1024
#define PACE_FIRST 512
#define PACE_MAX (16 * NSEC_PER_MSEC)
/* A measurement's weight falls by this part with each later one. */
#define FADE 8
/* A time-out is no measure of a link, so one sample may only say this much. */
#define OUTLIER 8
/* Windows, after which an idle lane gets a run, in case it has become faster. */
#define NEGLECT_MAX 4
/* A lane is late after this time, and so many times what a run should take. */
#define LATE_AFTER (200 * NSEC_PER_USEC)
#define LATE_RUNS 4

void stripe_start(struct bond *bond)
{
	struct lane *lane;

	bond->sent = SEQUENCE_FIRST;
	for_each_in(lane, bond) {
		lane->pace = lane->pace ?: PACE_FIRST;
		lane->chosen_at = SEQUENCE_FIRST;
	}
}

static void measure(struct lane *lane, u32 work, u64 ns)
{
	const u64 expected = (u64)work * lane->pace / PACE_WORK + 1;

	lane->busy_ns += min_t(u64, ns, OUTLIER * expected) -
			 lane->busy_ns / FADE;
	lane->busy_work += work - lane->busy_work / FADE;
	lane->pace = min_t(u64, lane->busy_ns * PACE_WORK / lane->busy_work + 1,
			   PACE_MAX);
}

bool stripe_receipt(struct lane *lane, u32 work)
{
	struct lane_session *session = &lane->session;
	const u64 now = bond_now(lane->bond);

	if (before(session->given, work))
		return false;
	if (!before(session->done, work))
		return true;
	/* Only the end of a run is answered at once. */
	if (before(session->done, session->awaited))
		measure(lane, work - session->done, now - session->timed_from);
	else
		session->awaited = work;
	session->timed_from = now;
	session->done = work;
	lane->bond->late &= ~lane->bit;
	if (!sender_idle(&lane->bond->trunk.sender))
		bond_kick(lane->bond);
	return true;
}

void stripe_forget(struct lane *lane)
{
	struct bond *bond = lane->bond;
	struct sender *sender = &bond->trunk.sender;
	struct riovc_buf *frame;

	list_for_each_entry(frame, &sender->flight, node)
		frame->order &= ~lane->bit;
	sender->repair = sender->flight.next;
	bond->late &= ~lane->bit;
	if (bond->current == lane)
		bond->current = NULL;
	bond_kick(bond);
}

static bool send_marker(struct lane *lane, u8 flags, u64 sequence)
{
	struct riovc_channel *channel = lane->channel;
	struct mblk_cache *mblks = &channel->engine->mblks;
	struct bond_marker marker = { .flags = flags };
	const u64 number = htobe64(sequence);
	struct riovc_buf *message = mblk_get_message(
		mblks, &channel->flow.endpoint->pool, sizeof(marker));

	if (!message)
		message = mblk_get_message(mblks, NULL, sizeof(marker));
	if (!message)
		return false;
	memcpy(marker.sequence, &number, sizeof(number));
	memcpy(message->cluster->data, &marker, sizeof(marker));
	sender_queue(channel, message);
	return true;
}

static void end_run(struct bond *bond)
{
	struct lane *lane = bond->current;

	bond->current = NULL;
	if (!lane || !lane->channel->connected)
		return;
	if (send_marker(lane, MARKER_END, 0)) {
		struct lane_session *session = &lane->session;

		if (!before(session->done, session->awaited))
			session->timed_from = bond_now(bond);
		session->awaited = session->given;
	}
	sender_push(lane->channel);
}

/*
 * A lane that has lately been stuck may still hold frames that others have
 * delivered. A window, with two markers for each frame, is all that it can need.
 */
static bool can_take(const struct lane *lane)
{
	const struct sender *sender = &lane->channel->sender;
	const struct bond *bond = lane->bond;

	return bond->carrying & ~bond->late & lane->bit &&
	       lane->channel->connected &&
	       sender->queued - sender->sent < 3 * bond->trunk.sender.window;
}

/* Until it would have delivered one more frame; 0 to have it measured again. */
static u64 delay_of(const struct lane *lane)
{
	const struct sender *sender = &lane->bond->trunk.sender;
	const u32 backlog = lane->session.given - lane->session.done;

	if (!backlog &&
	    sender->sent - lane->chosen_at > NEGLECT_MAX * sender->window)
		return 0;
	return ((u64)backlog + RIOVC_PAYLOAD_MAX) * lane->pace;
}

static bool begin_run(struct bond *bond)
{
	const struct sender *sender = &bond->trunk.sender;
	const u32 longest = min_t(u32, RUN_MAX,
				  sender->window / (4 * bond->wanted));
	struct lane *lane, *best = NULL;
	u32 fastest = U32_MAX;

	for_each_in(lane, bond) {
		if (!can_take(lane))
			continue;
		fastest = min_t(u32, fastest, lane->pace);
		if (!best || delay_of(lane) < delay_of(best))
			best = lane;
	}
	if (!best)
		return false;
	best->chosen_at = sender->sent;
	bond->current = best;
	bond->run_left = (longest * fastest + best->pace / 2) / best->pace ?: 1;
	return true;
}

/* Frames in a row, of one message. */
struct piece {
	struct riovc_buf *message;
	u32 frames;
	bool more;
};

/* New references to @frame, and to as many after it as the limits allow. */
static bool cut_piece(struct piece *piece, const struct riovc_buf *frame,
		      u32 most)
{
	struct riovc_buf **link = &piece->message;
	u32 length = 0;

	*piece = (struct piece){};
	for (;;) {
		*link = mblk_get(frame->cache, frame->cluster, frame->size);
		if (!*link) {
			mblk_put(piece->message);
			return false;
		}
		frame->cluster->references++;
		length += frame->size;
		piece->more = frame->flags & MBLK_MORE;
		if (++piece->frames == most || !piece->more)
			break;
		link = &(*link)->next;
		frame = list_entry(frame->node.next, struct riovc_buf, node);
	}
	piece->message->length = length;
	return true;
}

/* Returns how many frames the current lane has taken; 0 for want of memory. */
static u32 send_piece(struct bond *bond, const struct riovc_buf *first,
		      u32 most)
{
	const u64 sequence = bond->sent +
			     (s32)(first->sequence - (u32)bond->sent);
	struct lane *lane = bond->current;
	struct piece piece;
	u32 length;

	if (!cut_piece(&piece, first, min_t(u32, most, bond->run_left)))
		return 0;
	length = piece.message->length;
	if ((sequence != lane->session.send_next || piece.more ||
	     length == sizeof(struct bond_marker)) &&
	    !send_marker(lane, MARKER_HEAD | (piece.more ? MARKER_MORE : 0),
			 sequence)) {
		mblk_put(piece.message);
		return 0;
	}
	sender_queue(lane->channel, piece.message);
	lane->session.send_next = sequence + piece.frames;
	lane->session.given += piece_work(length);
	lane->bytes_sent += length;
	bond->sent = sequence;
	bond->run_left -= piece.frames;
	return piece.frames;
}

/* The first frame in flight that no trusted lane has. */
static struct riovc_buf *next_stranded(struct bond *bond)
{
	struct sender *sender = &bond->trunk.sender;

	for (; sender->repair != &sender->flight;
	     sender->repair = sender->repair->next) {
		struct riovc_buf *frame = list_entry(sender->repair,
						     struct riovc_buf, node);

		if (!(frame->order & bond->trusted & ~bond->late))
			return frame;
	}
	return NULL;
}

static bool send_again(struct bond *bond, struct riovc_buf *frame)
{
	struct riovc_channel *trunk = &bond->trunk;
	const u32 frames = send_piece(bond, frame,
				      trunk->sender.sent - frame->sequence);
	u32 i;

	for (i = 0; i < frames; i++) {
		frame->order |= bond->current->bit;
		frame = list_entry(frame->node.next, struct riovc_buf, node);
	}
	bond->current->taken_over += frames;
	trunk->stats[RIOVC_STAT_RETRANSMITS] += frames;
	return frames;
}

static bool send_new(struct bond *bond, struct riovc_buf *frame)
{
	struct riovc_channel *trunk = &bond->trunk;
	const u32 frames = send_piece(bond, frame,
				      sender_allowed(&trunk->sender));
	u32 i;

	for (i = 0; i < frames; i++) {
		frame = sender_peek(&trunk->sender);
		sender_launch(trunk, frame);
		frame->order = bond->current->bit;
	}
	return frames;
}

static bool send_next(struct bond *bond)
{
	struct riovc_buf *stranded = next_stranded(bond);
	struct riovc_buf *frame = stranded ?: sender_peek(&bond->trunk.sender);

	if (!frame || (!bond->current && !begin_run(bond)) ||
	    !(stranded ? send_again(bond, frame) : send_new(bond, frame)))
		return false;
	if (!bond->run_left)
		end_run(bond);
	return true;
}

/* Returns whether it sent anything. */
static bool send_all(struct bond *bond)
{
	const struct sender *sender = &bond->trunk.sender;
	bool any = false;

	if (bond->current && !can_take(bond->current))
		end_run(bond);
	while (send_next(bond))
		any = true;
	/* The end of a run is answered at once, and now we wait for answers. */
	if (sender->asking || !sender_allowed(sender))
		end_run(bond);
	else if (any && bond->current)
		sender_push(bond->current->channel);
	return any;
}

static u64 late_at(const struct lane *lane)
{
	const u32 run = min_t(u32, lane->session.awaited - lane->session.done,
			      RUN_MAX * RIOVC_PAYLOAD_MAX);

	return lane->session.timed_from + LATE_AFTER +
	       LATE_RUNS * (u64)run * lane->pace / PACE_WORK;
}

/* Returns whether it has found another. If the peer is busy, none runs dry. */
static bool find_late(struct bond *bond)
{
	const u8 known = bond->late;
	struct lane *lane;
	u64 dry_at = 0;

	for_each_in(lane, bond)
		if (can_take(lane) && lane->session.done == lane->session.given)
			dry_at = max_t(u64, dry_at, lane->session.timed_from);

	for_each_in(lane, bond) {
		const struct lane_session *session = &lane->session;

		if (known & lane->bit || session->timed_from >= dry_at ||
		    !before(session->done, session->awaited))
			continue;
		if (bond_now(bond) >= late_at(lane))
			bond->late |= lane->bit;
		else
			timer_by(&bond->trunk.engine->timers, &bond->overdue,
				 late_at(lane));
	}
	return bond->late != known;
}

void stripe_overdue(struct timer *overdue)
{
	bond_kick(container_of(overdue, struct bond, overdue));
}

void stripe_send(struct bond *bond)
{
	struct riovc_channel *trunk = &bond->trunk;
	struct sender *sender = &trunk->sender;
	bool any;

	if (trunk->suspended || sender_idle(sender))
		return;
	any = send_all(bond);
	if (find_late(bond)) {
		sender->repair = sender->flight.next;
		any |= send_all(bond);
	}
	if (any || sender->poll_at == PORT_NEVER)
		sender_await_ack(trunk);
	health_hurry(bond);
}
