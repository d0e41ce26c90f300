// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include <common/clock.h>

#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/common/signals.h"
#include "tools/common/target.h"
#include "tools/rioctl/transfer.h"

#define LOG_INTERVAL_MS 1000

static bool progress, summary, quiet;

const struct setting transfer_settings[] = {
	{ "progress", NULL, "report each second, also into a pipe or file",
	  VALUE_FLAG, .value = &progress },
	{ "stats", NULL, "report once, at the end", VALUE_FLAG,
	  .value = &summary },
	{ "quiet", NULL, "draw no progress line on a terminal", VALUE_FLAG,
	  .value = &quiet, .letter = 'q' },
	{}
};

static _Atomic int ticked, fatal_signal;

static void note_signal(int number)
{
	if (number == SIGALRM)
		ticked = true;
	else
		fatal_signal = number;
}

static void set_timer(long interval_ms)
{
	const struct timeval interval = { .tv_usec = interval_ms * 1000 };

	setitimer(ITIMER_REAL, &(struct itimerval){ interval, interval }, NULL);
}

/*
 * The timer interrupts a read or write that blocks. Making the descriptor
 * non-blocking instead would change it for every process that shares it.
 */
static void catch_signals(void)
{
	const struct sigaction action = { .sa_handler = note_signal };
	sigset_t timer;

	signals_handle(usual_endings, &action);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);

	sigaction(SIGALRM, &action, NULL);
	sigemptyset(&timer);
	sigaddset(&timer, SIGALRM);
	pthread_sigmask(SIG_UNBLOCK, &timer, NULL);
	set_timer(TICK_MS);
}

static void log_report(const struct transfer *transfer, const char *event)
{
	const struct channel_end *end = &transfer->end;
	const u64 elapsed_ns = clock_ns() - transfer->started_ns;
	struct json_object *record = new_record();

	put_text(record, "event", event);
	put_text(record, "name", end->name);
	put_text(record, "state", transfer->state);
	put_real(record, "seconds", (double)elapsed_ns / NSEC_PER_SEC);
	put_number(record, "bytes", transfer->bytes);
	put_number(record, "messages", transfer->messages);
	transfer->carrier->describe(transfer, record);
	message_set_transient(NULL);
	print_line(stderr, record);
}

static void draw_progress(const struct transfer *transfer, u64 interval_ns)
{
	const struct channel_end *end = &transfer->end;
	const u64 moved = transfer->bytes - transfer->reported_bytes;
	const double mebibyte = 1 << 20;
	char *line, *escaped;

	if (end->connected)
		line = format_text("%s %s: %-4s %9.1f MiB %7.1f MiB/s",
				   transfer->sending ? "to" : "from",
				   end->peer_label, transfer->state,
				   (double)transfer->bytes / mebibyte,
				   (double)moved / mebibyte * NSEC_PER_SEC /
					   (double)interval_ns);
	else
		line = format_text("waiting for %s to open '%s'",
				   end->peer_label, end->name);
	if (end->connected && transfer->repeats != UNSET)
		append(&line, "  %" PRIu64 " %s", transfer->repeats,
		       transfer->sending ? "retransmitted" : "duplicates");
	escaped = escape_text(line, true);
	message_set_transient(escaped);
	free(escaped);
	free(line);
}

static void report_progress(struct transfer *transfer)
{
	const u64 now_ns = clock_ns();
	const u64 interval_ns = now_ns - transfer->reported_ns;

	transfer->carrier->update(transfer);
	if (transfer->on_terminal) {
		/* A job in the background leaves the prompt alone. */
		if (progress || tcgetpgrp(STDERR_FILENO) == getpgrp())
			draw_progress(transfer, interval_ns);
	} else if (progress &&
		   (now_ns + TICK_MS * NSEC_PER_MSEC / 2 -
		    transfer->reported_ns) >= LOG_INTERVAL_MS * NSEC_PER_MSEC) {
		log_report(transfer, "progress");
	} else {
		return;
	}
	transfer->reported_ns = now_ns;
	transfer->reported_bytes = transfer->bytes;
}

int transfer_tick(struct transfer *transfer)
{
	if (fatal_signal)
		return transfer_fail(transfer, STATUS_FAILED,
				     "stopped by SIG%s",
				     sigabbrev_np(fatal_signal));
	if (!transfer->end.connected) {
		const int status = transfer->carrier->check_peers(transfer);

		if (status)
			return status;
		if (transfer->end.connected)
			transfer->started_ns = clock_ns();
	}
	if (ticked) {
		ticked = false;
		report_progress(transfer);
	}
	return STATUS_DONE;
}

bool transfer_may_retry(int fd, short events)
{
	if (errno != EAGAIN)
		return errno == EINTR;
	poll(&(struct pollfd){ .fd = fd, .events = events }, 1, TICK_MS);
	return true;
}

int transfer_fail(struct transfer *transfer, int status, const char *format,
		  ...)
{
	const struct channel_end *end = &transfer->end;
	va_list arguments;
	char cause[512];

	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);

	transfer->carrier->update(transfer);
	if (!transfer->sending)
		return complain(
			status,
			"'%s': %s; the output is incomplete, at %" PRIu64
			" bytes",
			end->name, cause, transfer->bytes);
	if (transfer->in_doubt == UNSET)
		return complain(
			status,
			"'%s': %s; %" PRIu64
			" bytes were sent, which may not all have arrived",
			end->name, cause, transfer->bytes);
	return complain(status,
			"'%s': %s; %" PRIu64
			" bytes are known to have arrived, and %" PRIu64
			" more are in doubt",
			end->name, cause, transfer->bytes, transfer->in_doubt);
}

int transfer_broken(struct transfer *transfer, int error)
{
	if (error == -ENODEV)
		return transfer_fail(transfer, STATUS_FAILED,
				     "the mport %s is gone",
				     target.local->name);
	return transfer_fail(transfer, STATUS_FAILED, "%s", riovc_last_error());
}

int transfer_run(struct transfer *transfer, const char *name, const char *peer,
		 int (*move)(struct transfer *transfer))
{
	const int data_fd = transfer->sending ? STDIN_FILENO : STDOUT_FILENO;
	int status = target_choose_mport() ?:
			     transfer->carrier->open(transfer, name, peer);

	if (status)
		return status;
	transfer->started_ns = clock_ns();
	transfer->reported_ns = transfer->started_ns;
	transfer->on_terminal = isatty(STDERR_FILENO) && !isatty(data_fd) &&
				!quiet && !globals.json;
	if (quiet || transfer->on_terminal)
		transfer->end.say_waiting = false;

	catch_signals();
	status = move(transfer);
	set_timer(0);

	message_set_transient(NULL);
	transfer->carrier->update(transfer);
	if (summary || progress)
		log_report(transfer, status ? "failed" : "done");
	channel_end_free(&transfer->end);

	/* A shell stops its script only if the signal is what ended us. */
	if (fatal_signal && status) {
		signal(fatal_signal, SIG_DFL);
		raise(fatal_signal);
	}
	return status;
}
