// SPDX-License-Identifier: MIT
/* The campaign's applications: event loops that tell the oracle all they see. */
#include "selftests/support/virtual_campaign.h"

#define BATCH 16

static u8 scratch[CAMPAIGN_LONGEST];

static struct virtual_process *process_of(const struct seat *seat)
{
	return seat->campaign->processes[seat->node];
}

static bool wants_to_write(const struct seat *seat)
{
	return seat->backlog && !seat->mark_due && !seat->refused;
}

static void update_watch(struct seat *seat)
{
	u32 events = seat->stalled ? 0 : RIOVC_READABLE;

	if (wants_to_write(seat))
		events |= seat->pool_dry ? RIOVC_FLUSHED : RIOVC_WRITABLE;
	if (seat->shutting)
		events = RIOVC_FLUSHED;
	if (seat->channel->watched != events)
		riovc_watch(seat->channel, events, seat);
}

void seat_poke(struct seat *seat)
{
	if (process_of(seat))
		virtual_wake_at(process_of(seat), 0);
}

void seat_open(struct seat *seat)
{
	struct riovc_options *options;

	if (riovc_options_new(&options) ||
	    riovc_options_set(options, RIOVC_OPT_WINDOW, seat->window) ||
	    riovc_options_set(options, RIOVC_OPT_ACK_POLICY, seat->policy) ||
	    riovc_options_set(options, RIOVC_OPT_DIRECT, seat->direct) ||
	    riovc_open(process_of(seat)->context, seat->circuit->name,
		       seat->peer, options, &seat->channel))
		oracle_fail(seat, "%s", riovc_last_error());
	riovc_options_free(options);

	seat->pool_dry = false;
	seat->mark_due = false;
	seat->refused = false;
	seat->closes = false;
	seat->shutting = false;
	oracle_opened(seat);
	seat_poke(seat);
}

void seat_release(struct seat *seat)
{
	while (seat->kept_count) {
		const struct kept_buf *kept = &seat->kept[--seat->kept_count];

		oracle_check_buf(seat, kept);
		riovc_release(kept->buf);
	}
}

void seat_die(struct seat *seat)
{
	if (seat->channel)
		oracle_killed(seat);
	seat->channel = NULL;
	seat->kept_count = 0;
}

static void read_failed(struct seat *seat, int error)
{
	if (error == -ECONNRESET) {
		if (!seat->mark_due)
			oracle_reset(seat);
		seat->mark_due = false;
		seat->refused = false;
		oracle_reset_mark(seat);
	} else if (error == -EPIPE) {
		oracle_drained(seat);
		seat->closes = true;
	} else if (error != -EAGAIN) {
		oracle_fail(seat, "%s", riovc_last_error());
	}
}

static int read_copy(struct seat *seat)
{
	const ssize_t length = riovc_recv(seat->channel, scratch,
					  sizeof(scratch), RIOVC_NOWAIT);

	if (length >= 0)
		oracle_read(seat, scratch, length, length);
	return length;
}

static bool hoards(const struct seat *seat)
{
	return seat->style == STYLE_HOARD && !seat->campaign->calm &&
	       seat->kept_count < min_t(u32, KEPT_BUFS_MAX, seat->window / 4);
}

static int read_buffers(struct seat *seat)
{
	struct riovc_buf *bufs[BATCH];
	const int count = riovc_recv_batch(seat->channel, bufs, BATCH,
					   RIOVC_NOWAIT);
	u32 done = 0;

	for (int i = 0; i < count; i++) {
		struct kept_buf kept = { .buf = bufs[i] };

		oracle_read(seat, riovc_buf_data(kept.buf),
			    riovc_buf_size(kept.buf),
			    riovc_buf_length(kept.buf));
		kept.writer = seat->ledger->writer;
		kept.number = seat->ledger->next - 1;
		if (riovc_buf_next(kept.buf))
			oracle_check_buf(seat, &kept);
		if (hoards(seat))
			seat->kept[seat->kept_count++] = kept;
		else
			bufs[done++] = kept.buf;
	}
	riovc_release_batch(bufs, done);
	return count;
}

static void read_all(struct seat *seat)
{
	int result;

	do
		result = seat->style == STYLE_COPY ? read_copy(seat) :
						     read_buffers(seat);
	while (result >= 0);
	read_failed(seat, result);
}

static void write_failed(struct seat *seat, int error)
{
	if (error == -ECONNRESET) {
		if (seat->mark_due)
			oracle_fail(seat, "a send reported one reset twice");
		oracle_reset(seat);
		seat->refused = false;
		seat->mark_due = !list_empty(&seat->channel->receiver.ready);
		if (!seat->mark_due)
			oracle_reset_mark(seat);
	} else if (error == -EPIPE) {
		seat->refused = true;
	} else if (error != -EAGAIN) {
		oracle_fail(seat, "%s", riovc_last_error());
	}
}

static int write_copy(struct seat *seat)
{
	const u32 length = oracle_length(seat, 0);

	oracle_compose(seat, 0, 0, scratch, length);
	return riovc_send(seat->channel, scratch, length, RIOVC_NOWAIT) ?: 1;
}

static int make_buffer(struct seat *seat, u32 ahead, struct riovc_buf **buf)
{
	const int error = riovc_alloc(seat->channel, oracle_length(seat, ahead),
				      buf, RIOVC_NOWAIT);
	u32 offset = 0;

	for (struct riovc_buf *segment = error ? NULL : *buf; segment;
	     segment = riovc_buf_next(segment)) {
		oracle_compose(seat, ahead, offset, riovc_buf_data(segment),
			       riovc_buf_size(segment));
		offset += riovc_buf_size(segment);
	}
	return error;
}

static int write_buffers(struct seat *seat)
{
	const u32 most = min_t(u32, seat->backlog,
			       seat->longest > MIXED ? 2 : BATCH);
	struct riovc_buf *bufs[BATCH];
	int result = 0;
	u32 made = 0, sent;

	while (made < most && !(result = make_buffer(seat, made, &bufs[made])))
		made++;
	if (made)
		result = riovc_send_batch(seat->channel, bufs, made,
					  RIOVC_NOWAIT);
	sent = max_t(int, result, 0);
	riovc_release_batch(bufs + sent, made - sent);
	return result;
}

/* The channel is writable, so only the pool can make this wait. */
static void write_some(struct seat *seat)
{
	int result = seat->style == STYLE_COPY ? write_copy(seat) :
						 write_buffers(seat);

	seat->pool_dry = result == -EAGAIN;
	if (result < 0)
		write_failed(seat, result);
	for (; result > 0; result--, seat->backlog--)
		oracle_sent(seat);
}

void seat_flush(struct seat *seat)
{
	const int error = riovc_flush(seat->channel, RIOVC_NOWAIT);

	if (error)
		write_failed(seat, error);
	seat_poke(seat);
}

static void try_to_close(struct seat *seat)
{
	const int result = riovc_shutdown(seat->channel, RIOVC_NOWAIT);

	seat->ledger->blind |= seat->channel->close_wanted;
	if (result == -EAGAIN)
		return;
	oracle_closed(seat, result);
	riovc_close(seat->channel, RIOVC_NOWAIT);
	seat->channel = NULL;
	if (!seat->campaign->ending)
		seat_open(seat);
}

static void serve(struct seat *seat, u32 events)
{
	const u32 resets = seat->ledger->resets;

	if (seat->shutting) {
		try_to_close(seat);
		return;
	}
	if (events & RIOVC_READABLE)
		read_all(seat);
	if (events & RIOVC_FLUSHED)
		seat->pool_dry = false;
	if (events & RIOVC_WRITABLE && seat->ledger->resets == resets)
		write_some(seat);
}

static void attend(struct seat *seat)
{
	if (seat->channel && seat->closes && !seat->shutting) {
		oracle_shutting(seat);
		seat->shutting = true;
		try_to_close(seat);
	}
	if (seat->channel)
		update_watch(seat);
}

void seats_turn(struct virtual_process *process)
{
	struct campaign *campaign = process->user;
	struct riovc_event events[CAMPAIGN_CIRCUITS];
	int count;

	for_each_seat(seat, campaign) {
		if (process_of(seat) != process)
			continue;
		attend(seat);
		if (seat->circuit->steered)
			host_visit(seat);
	}
	while ((count = riovc_poll(process->context, events, ARRAY_SIZE(events),
				   RIOVC_NOWAIT)) > 0) {
		for (int i = 0; i < count; i++) {
			serve(events[i].user, events[i].events);
			attend(events[i].user);
		}
	}
}
