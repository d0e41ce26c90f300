// SPDX-License-Identifier: MIT
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include <common/clock.h>

#include "tools/common/globals.h"
#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/common/signals.h"
#include "tools/monitor/capture.h"
#include "tools/monitor/follow.h"
#include "tools/monitor/metrics.h"
#include "tools/monitor/show.h"

/* Events in one turn, so that a storm starves neither the tap nor the clock. */
#define EVENT_BATCH 256
/* After the end, what is queued is taken, but not an endless flood. */
#define EVENTS_LEFT_MAX 65536
/* A wake-up for each message would slow the traffic that is being watched. */
#define WAKE_MESSAGES 64
#define WAKE_MICROSECONDS 10000

/* The driver's own counts of events. */
struct tally {
	u64 sequence;
	u64 dropped;
	bool found;
};

struct follower {
	const struct follow_options *options;
	struct ports *ports;
	struct riovc_monitor *monitor;
	struct riovc_tap *tap;
	struct capture *capture;
	struct tally known; /* up to here, all is taken or reported as lost */
	u64 history_end; /* the sequence of the last event taken from there */
	struct losses losses;
	u64 events;
	u64 messages;
	u64 active_ns;
	u64 reading_ns; /* when the next is due */
};

static int note_tally(const struct riovc_mport_info *info, void *user)
{
	*(struct tally *)user = (struct tally){ info->events,
						info->events_dropped, true };
	return 0;
}

static int read_tally(struct tally *tally)
{
	int status;

	*tally = (struct tally){};
	status = library_status(
		riovc_list_mports((int)target.local->index, note_tally, tally));
	if (!status && !tally->found)
		return complain(STATUS_FAILED, "the mport is gone");
	return status;
}

static u64 advance(u64 *known, u64 count)
{
	const u64 step = count > *known ? count - *known : 0;

	*known += step;
	return step;
}

/* No event up to @sequence is still to come, and so many have been @dropped. */
static void settle(struct follower *follower, u64 sequence, u64 dropped)
{
	const u64 missed = advance(&follower->known.sequence, sequence);

	dropped = advance(&follower->known.dropped, dropped);
	follower->losses.missed += missed;
	follower->losses.dropped += dropped;
	if (follower->capture)
		capture_lose_events(follower->capture, missed + dropped);
	if ((missed || dropped) && !follower->options->quiet)
		show_loss(missed, dropped);
}

static bool has_enough(const struct follower *follower)
{
	return follower->events + follower->messages >=
	       follower->options->count;
}

static void pass_on(struct follower *follower,
		    const struct riovc_link_event *event, bool history)
{
	char *port;

	if (!ports_count(follower->ports, event))
		return;
	port = ports_name(follower->ports, event);
	if (!follower->options->quiet)
		show_event(event, port, history);
	if (follower->capture)
		capture_event(follower->capture, event, port);
	free(port);
	follower->events++;
	follower->active_ns = clock_ns();
}

static int take_old_event(const struct riovc_link_event *event, void *user)
{
	struct follower *follower = user;

	pass_on(follower, event, true);
	follower->history_end = event->sequence;
	advance(&follower->known.sequence, event->sequence);
	return has_enough(follower);
}

static int take_events(struct follower *follower, u32 most)
{
	struct riovc_link_event event;

	while (most-- && !has_enough(follower)) {
		const int error = riovc_monitor_next(follower->monitor, &event,
						     RIOVC_NOWAIT);

		if (error)
			return error == -EAGAIN ? STATUS_DONE :
						  library_status(error);
		if (event.sequence <= follower->history_end)
			continue;
		settle(follower, event.sequence - 1, event.dropped);
		advance(&follower->known.sequence, event.sequence);
		pass_on(follower, &event, false);
	}
	return STATUS_DONE;
}

static int take_messages(struct follower *follower)
{
	const u64 before = follower->messages;
	u8 data[RIOVC_MBOX_MESSAGE_MAX];
	struct riovc_tap_record message;
	int kept = 0;

	while (follower->messages - before < follower->options->depth &&
	       !has_enough(follower)) {
		kept = riovc_tap_recv(follower->tap, &message, data,
				      sizeof(data), RIOVC_NOWAIT);
		if (kept < 0)
			break;
		capture_message(follower->capture, &message, data, kept);
		follower->messages++;
	}
	if (follower->messages != before)
		follower->active_ns = clock_ns();
	follower->losses.overruns = riovc_tap_overruns(follower->tap);
	return kept == -EAGAIN ? STATUS_DONE : library_status(kept);
}

static int flush(const struct follower *follower)
{
	return print_flush()		 ?:
		       follower->capture ? capture_flush(follower->capture) :
					   STATUS_DONE;
}

static int take_all(struct follower *follower, u32 most_events)
{
	int status = take_events(follower, most_events);

	if (!status && follower->tap)
		status = take_messages(follower);
	return status ?: flush(follower);
}

static int report_ports(struct follower *follower, bool with_table)
{
	const struct follow_options *options = follower->options;
	int status = STATUS_DONE;

	if (with_table || options->prometheus)
		ports_read(follower->ports);
	if (options->prometheus)
		status = metrics_write(options->prometheus, follower->ports,
				       !options->once);
	if (!status && with_table)
		show_rates(follower->ports, &follower->losses,
			   !options->once && !globals.json &&
				   isatty(STDOUT_FILENO));
	follower->reading_ns = clock_ns() +
			       options->interval_ms * NSEC_PER_MSEC;
	return status ?: flush(follower);
}

static int end_interval(struct follower *follower)
{
	const struct follow_options *options = follower->options;
	struct tally tally;
	int status = read_tally(&tally);

	if (status)
		return status;
	/* No later event need come to tell of the last drops. */
	settle(follower, 0, tally.dropped);
	if (options->poll)
		status = ports_poll(follower->ports, options->interval_ms,
				    false);
	return status ?: report_ports(follower, options->live);
}

static void wait_for_work(const struct follower *follower, int patience_ms)
{
	const u64 now = clock_ns();
	const u64 left_ns = max_t(u64, follower->reading_ns, now) - now;
	struct pollfd fds[] = {
		{ riovc_monitor_fd(follower->monitor), POLLIN, 0 },
		{ follower->tap ? riovc_tap_fd(follower->tap) : -1, POLLIN, 0 },
	};

	poll(fds, ARRAY_SIZE(fds),
	     (int)min_t(u64, patience_ms,
			DIV_ROUND_UP(left_ns, NSEC_PER_MSEC)));
}

static int finish(struct follower *follower)
{
	struct tally tally;
	int status = read_tally(&tally);

	status = status ?: take_all(follower, EVENTS_LEFT_MAX);
	if (!status && !has_enough(follower))
		settle(follower, tally.sequence, tally.dropped);
	/* What is left of an interval is too short to give a rate. */
	return status ?: report_ports(follower, false);
}

static void print_summary(const struct follower *follower)
{
	struct json_object *record = new_record();

	put_number(record, "events", follower->events);
	put_number(record, "missed", follower->losses.missed);
	put_number(record, "dropped", follower->losses.dropped);
	if (follower->tap) {
		put_number(record, "messages", follower->messages);
		put_number(record, "overruns", follower->losses.overruns);
	}
	print_line(stderr, record);
}

static int keep_following(struct follower *follower)
{
	int status = STATUS_DONE;

	listener_ready();
	follower->active_ns = clock_ns();
	while (!status && !has_enough(follower)) {
		const int patience_ms = listener_patience(
			follower->active_ns, follower->options->idle_ms);

		if (!patience_ms)
			break;
		wait_for_work(follower, patience_ms);
		status = take_all(follower, EVENT_BATCH);
		if (!status && clock_ns() >= follower->reading_ns)
			status = end_interval(follower);
	}
	status = status ?: finish(follower);
	print_summary(follower);
	return status;
}

static int subscribe(struct follower *follower)
{
	const struct follow_options *options = follower->options;
	int status = library_status(riovc_monitor_open((int)target.local->index,
						       &follower->monitor));

	status = status ?: read_tally(&follower->known);
	if (!status && options->poll)
		status = ports_poll(follower->ports, options->interval_ms,
				    true);
	if (status || !options->capture)
		return status;

	status = rule_status(
		riovc_tap_open(target.local->number, options->depth,
			       options->snap_length, &follower->tap));
	return status ?:
			library_status(riovc_tap_pace(follower->tap,
						      WAKE_MESSAGES,
						      WAKE_MICROSECONDS));
}

/* A port that cannot be read is a result, but the want of a right is not. */
static int check_rights(struct ports *ports)
{
	return survey_need(&ports->survey, ports->survey.places[0]);
}

int follow_run(struct ports *ports, const struct follow_options *options)
{
	struct follower follower = { .options = options, .ports = ports };
	int status = check_rights(ports);

	if (!status && !options->once)
		status = subscribe(&follower);
	if (!status && options->capture)
		status = capture_open(options->capture, target.local,
				      &follower.capture);
	if (!status && options->history)
		status = library_status(riovc_list_events(
			(int)target.local->index, take_old_event, &follower));
	status = status ?: report_ports(&follower, options->live);
	if (!status && !options->once)
		status = keep_following(&follower);

	capture_close(follower.capture);
	riovc_tap_close(follower.tap);
	riovc_monitor_close(follower.monitor);
	return status;
}
