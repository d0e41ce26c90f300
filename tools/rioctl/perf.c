// SPDX-License-Identifier: MIT
/* rioctl perf: the latency and bandwidth of a channel. */
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <common/clock.h>

#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/common/target.h"
#include "tools/rioctl/pattern.h"
#include "tools/rioctl/perf.h"

#define COUNT_MAX 100000000
/* A run of the default length moves no more than this. */
#define DEFAULT_BYTES (256U << 20)
#define WARM_UP_MAX 100
#define SLICE_NS (10 * NSEC_PER_MSEC)

struct run {
	struct channel_end end;
	double *samples;
	size_t sample_count;
	size_t sample_room;
	u64 elapsed_ns;
	u32 wrong_messages;
};

struct test {
	enum perf_test kind;
	const char *name;
	u64 default_size;
	u64 default_count;
	/* Returns 0 or a negative errno. */
	int (*measure)(struct run *run);
	void (*report)(const struct run *run, struct json_object *record);
};

static const char *channel_name = "perf";
static const char *peer;
static u64 size = UNSET;
static u64 count = UNSET;
static u64 warm_up;
static bool serve_locally;

static void add_sample(struct run *run, double sample)
{
	if (run->sample_count == run->sample_room) {
		run->sample_room = run->sample_room * 2 ?: 1024;
		run->samples = must(reallocarray(run->samples, run->sample_room,
						 sizeof(sample)));
	}
	run->samples[run->sample_count++] = sample;
}

static int compare_samples(const void *left, const void *right)
{
	const double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

/* By nearest rank, so the result is always a sample. They must be sorted. */
static double percentile(const struct run *run, u32 per_mille)
{
	const u64 rank = DIV_ROUND_UP((u64)run->sample_count * per_mille, 1000);

	return run->samples[rank ? rank - 1 : 0];
}

static int measure_latency(struct run *run)
{
	struct riovc_channel *channel = run->end.channel;

	for (u64 number = 0; number < warm_up + count; number++) {
		struct riovc_buf *buf;
		u64 start_ns, trip_ns;
		int error = riovc_alloc(channel, size, &buf, RIOVC_FOREVER);

		if (error)
			return error;
		pattern_fill(buf, number);
		start_ns = clock_ns();
		error = riovc_send_buf(channel, buf, RIOVC_FOREVER);
		if (!error)
			error = riovc_recv_buf(channel, &buf, RIOVC_FOREVER);
		trip_ns = clock_ns() - start_ns;
		if (error)
			return error;
		run->wrong_messages += !pattern_matches(buf, number, size);
		riovc_release(buf);

		if (number >= warm_up) {
			add_sample(run, (double)trip_ns / 2 / NSEC_PER_USEC);
			run->elapsed_ns += trip_ns;
		}
	}
	return 0;
}

static void report_latency(const struct run *run, struct json_object *record)
{
	put_real(record, "min_us", percentile(run, 0));
	put_real(record, "p50_us", percentile(run, 500));
	put_real(record, "p99_us", percentile(run, 990));
	put_real(record, "p999_us", percentile(run, 999));
	put_real(record, "max_us", percentile(run, 1000));
	put_real(record, "mean_us",
		 (double)run->elapsed_ns / 2 / NSEC_PER_USEC / (double)count);
}

/* In millions of bytes a second. */
static double rate(u64 bytes, u64 elapsed_ns)
{
	return (double)bytes * 1000 / (double)(elapsed_ns ?: 1);
}

/* Returns how many messages it sent, or a negative errno. */
static int send_some(struct riovc_channel *channel, u64 first)
{
	struct riovc_buf *bufs[CHANNEL_BATCH_MAX];
	const int filled = riovc_alloc_batch(
		channel, size, bufs,
		min_t(u64, channel_batch(size), count - first), RIOVC_FOREVER);

	for (int i = 0; i < filled; i++)
		pattern_fill(bufs[i], first + i);
	for (int done = 0, sent; done < filled; done += sent) {
		sent = riovc_send_batch(channel, bufs + done, filled - done,
					RIOVC_FOREVER);
		if (sent < 0)
			return sent;
	}
	return filled;
}

static int measure_bandwidth(struct run *run)
{
	const u64 start_ns = clock_ns();
	u64 slice_ns = start_ns;
	u64 slice_bytes = sizeof(struct perf_request);
	int result;

	for (u64 number = 0; number < count; number += result) {
		u64 now_ns, acked;

		result = send_some(run->end.channel, number);
		if (result < 0)
			return result;
		now_ns = clock_ns();
		if (now_ns - slice_ns < SLICE_NS)
			continue;
		acked = channel_stat(&run->end, RIOVC_STAT_BYTES_ACKED);
		if (acked <= slice_bytes)
			continue;
		add_sample(run, rate(acked - slice_bytes, now_ns - slice_ns));
		slice_ns = now_ns;
		slice_bytes = acked;
	}
	result = riovc_flush(run->end.channel, RIOVC_FOREVER);
	run->elapsed_ns = clock_ns() - start_ns;
	if (!run->sample_count)
		add_sample(run, rate(size * count, run->elapsed_ns));
	return result;
}

static void report_bandwidth(const struct run *run, struct json_object *record)
{
	put_real(record, "mb_per_s", rate(size * count, run->elapsed_ns));
	put_real(record, "p1_mb_per_s", percentile(run, 10));
	put_real(record, "p50_mb_per_s", percentile(run, 500));
	put_real(record, "p99_mb_per_s", percentile(run, 990));
	put_number(record, "messages_per_s",
		   llround(rate(count, run->elapsed_ns) * 1e6));
}

static void report(const struct test *test, struct run *run)
{
	const struct channel_end *end = &run->end;
	struct json_object *record = new_record();

	qsort(run->samples, run->sample_count, sizeof(*run->samples),
	      compare_samples);
	put_text(record, "test", test->name);
	put_text(record, "node", target.local->name);
	put_optional(record, "peer", end->peer);
	channel_put_path(end, record);
	put_number(record, "size", size);
	put_number(record, "count", count);
	put_real(record, "seconds", (double)run->elapsed_ns / NSEC_PER_SEC);
	test->report(run, record);
	put_number(record, "retransmits",
		   channel_stat(end, RIOVC_STAT_RETRANSMITS));
	put_number(record, "wrong_messages", run->wrong_messages);
	print_record(record);
}

static int converse(const struct test *test, struct run *run)
{
	struct riovc_channel *channel = run->end.channel;
	const struct perf_request request = {
		.magic = cpu_to_be32(PERF_MAGIC),
		.test = cpu_to_be32(test->kind),
		.size = cpu_to_be32(size),
		.count = cpu_to_be32(warm_up + count),
	};
	struct perf_verdict verdict = {};
	ssize_t result = riovc_send(channel, &request, sizeof(request),
				    RIOVC_FOREVER);

	if (!result)
		result = test->measure(run);
	if (!result)
		result = riovc_recv(channel, &verdict, sizeof(verdict),
				    RIOVC_FOREVER);
	if (result < 0)
		return library_status((int)result);
	if (result != sizeof(verdict))
		return complain(STATUS_FAILED,
				"'%s': %s is not running 'rioctl perf serve'",
				channel_name, run->end.peer_label);
	riovc_shutdown(channel, channel_peer_timeout());

	run->wrong_messages += be32_to_cpu(verdict.wrong_messages);
	report(test, run);
	if (run->wrong_messages)
		return complain(STATUS_FAILED, "%u messages had wrong data",
				run->wrong_messages);
	return STATUS_DONE;
}

static int run_client(const struct test *test)
{
	struct run run = {};
	int status = channel_end_open(&run.end, channel_name, peer,
				      "perf serve");

	if (status)
		return status;
	status = channel_wait(&run.end) ?: converse(test, &run);
	channel_end_free(&run.end);
	free(run.samples);
	return status;
}

static void stop_waiting(int number)
{
	int status;

	/* The server has said why it failed, and will never connect. */
	if (waitpid(-1, &status, WNOHANG) > 0 && status)
		_exit(STATUS_FAILED);
}

static int run_both_sides(const struct test *test)
{
	const struct local_mport *far;
	char client[sizeof("-2147483648")];
	pid_t server;
	int id;
	int status = target_parse_peer(peer, &id);

	if (status)
		return status;
	far = target_mport_by_id(id);
	if (!far || far == target.local)
		return complain(
			STATUS_USAGE,
			"--local needs a peer that is another mport of this machine");
	if (target.local->id < 0)
		return complain(STATUS_FAILED,
				"%s has no id; use 'rioctl mport set --id'",
				target.local->name);
	snprintf(client, sizeof(client), "%d", target.local->id);

	signal(SIGCHLD, stop_waiting);
	server = fork();
	if (server < 0)
		return complain(STATUS_FAILED, "cannot start the server: %m");
	if (!server) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		target.local = far;
		_exit(perf_serve(channel_name, client));
	}
	status = run_client(test);
	signal(SIGCHLD, SIG_DFL);
	if (status && !waitpid(server, NULL, WNOHANG))
		kill(server, SIGKILL);
	waitpid(server, NULL, 0);
	return status;
}

static int run_test(const struct test *test)
{
	int status = channel_check_name(channel_name);

	if (!status && serve_locally && !peer)
		return complain(STATUS_USAGE, "--local needs --to");
	status = status ?: target_choose_mport();
	if (status)
		return status;
	if (size == UNSET)
		size = test->default_size;
	if (count == UNSET)
		count = min_t(u64, test->default_count,
			      DIV_ROUND_UP(DEFAULT_BYTES, size ?: 1));
	if (test->kind == PERF_LATENCY)
		warm_up = min_t(u64, DIV_ROUND_UP(count, 10), WARM_UP_MAX);
	return serve_locally ? run_both_sides(test) : run_client(test);
}

static int latency(char **operands)
{
	static const struct test test = {
		.kind = PERF_LATENCY,
		.name = "lat",
		.default_size = 64,
		.default_count = 10000,
		.measure = measure_latency,
		.report = report_latency,
	};

	return run_test(&test);
}

static int bandwidth(char **operands)
{
	static const struct test test = {
		.kind = PERF_BANDWIDTH,
		.name = "bw",
		.default_size = RIOVC_SEGMENT_MIN,
		.default_count = 50000,
		.measure = measure_bandwidth,
		.report = report_bandwidth,
	};

	return run_test(&test);
}

static int serve(char **operands)
{
	const int status = channel_check_name(channel_name) ?:
				   target_choose_mport();

	return status ?: perf_serve(channel_name, peer);
}

static const struct setting name_settings[] = {
	{ "name", "NAME", "the channel to use (default perf)", VALUE_TEXT,
	  .value = &channel_name },
	{}
};

static const struct setting client_settings[] = {
	{ "to", "PEER", "the serving node, by name or id", VALUE_TEXT,
	  .value = &peer },
	{ "local", NULL, "start the server too, on another mport here",
	  VALUE_FLAG, .value = &serve_locally },
	{ "size", "BYTES", "of each message (default: lat 64, bw 4088)",
	  VALUE_BYTES, .value = &size, .max = CHANNEL_MESSAGE_MAX },
	{ "count", "N", "of messages (default: lat 10000, bw 50000)",
	  VALUE_NUMBER, .value = &count, .min = 1, .max = COUNT_MAX },
	{}
};

static const struct setting server_settings[] = {
	{ "from", "PEER", "the measuring node (default: any)", VALUE_TEXT,
	  .value = &peer },
	{}
};

static const char client_details[] =
	"Run 'rioctl perf serve' on the peer, before or after this. If the peer is an\n"
	"mport of this machine, as on a simulated fabric, --local does that for you.\n"
	"Every byte is checked.";

static const struct verb latency_verb = {
	.name = "lat",
	.summary = "Measure latency, as half a round trip",
	.details = client_details,
	.settings = { client_settings, name_settings, channel_settings },
	.run = latency,
};

static const struct verb bandwidth_verb = {
	.name = "bw",
	.summary = "Measure one-way bandwidth",
	.details = client_details,
	.settings = { client_settings, name_settings, channel_settings },
	.run = bandwidth,
};

static const struct verb serve_verb = {
	.name = "serve",
	.summary = "Be the other side of one lat or bw run",
	.settings = { server_settings, name_settings, channel_settings },
	.run = serve,
};

const struct object perf_object = {
	.name = "perf",
	.summary = "Benchmarks of a channel",
	.verbs = (const struct verb *const[]){ &latency_verb, &bandwidth_verb,
					       &serve_verb, NULL },
};
