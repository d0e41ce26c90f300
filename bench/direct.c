// SPDX-License-Identifier: MIT
/*
 * The direct path's own cost, natively: two pinned processes on the in-memory
 * fabric. Each workload prints one JSON object. The receiver reads every byte.
 */
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <common/base.h>
#include <riovc/riovc.h>

#define SMALL 64
#define BATCH 64
#define WARM_UP 20000
#define PATIENCE_MS 20000

struct workload {
	const char *name;
	void (*run)(const struct workload *load, int side);
	u32 length;
	u32 count;
	u32 window;
	bool sleeps;
};

static struct riovc_context *context;
static struct riovc_channel *channel;
static int sockets[2];

static int must(ssize_t result)
{
	if (result < 0)
		errx(2, "%s: %s", strerror((int)-result), riovc_last_error());
	return (int)result;
}

static u64 now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static void pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(2, "cannot run on processor %d", cpu);
}

/* Until both directions have their landings. */
static void find_path(void)
{
	u8 ready = 0, theirs = 0;
	const u64 began = now_ns();

	while (!ready || !theirs) {
		if (now_ns() - began > PATIENCE_MS * NSEC_PER_MSEC)
			errx(2, "the channel has not taken the direct path");
		ready = riovc_stat(channel, RIOVC_STAT_PATH) ==
			RIOVC_PATH_DIRECT;
		must(riovc_send(channel, &ready, 1, PATIENCE_MS));
		must(riovc_recv(channel, &theirs, 1, PATIENCE_MS));
	}
}

static void open_channel(const struct workload *load, int side)
{
	struct riovc_options *options;

	must(riovc_options_new(&options));
	must(riovc_options_set(options, RIOVC_OPT_DIRECT, 1));
	must(riovc_options_set(options, RIOVC_OPT_SPIN,
			       load->sleeps ? 0 : U32_MAX));
	if (load->window)
		must(riovc_options_set(options, RIOVC_OPT_WINDOW,
				       load->window));
	must(riovc_context_new(&context, side ? "1" : "0", options));
	must(riovc_open(context, "bench", !side, options, &channel));
	riovc_options_free(options);
	find_path();
}

static void close_channel(void)
{
	must(riovc_close(channel, PATIENCE_MS));
	riovc_context_free(context);
}

static void channel_send(int side, const u64 *message)
{
	must(riovc_send(channel, message, SMALL, PATIENCE_MS));
}

static void channel_receive(int side, u64 *message)
{
	must(riovc_recv(channel, message, SMALL, PATIENCE_MS));
}

static void socket_send(int side, const u64 *message)
{
	if (write(sockets[side], message, SMALL) != SMALL)
		err(2, "write");
}

static void socket_receive(int side, u64 *message)
{
	if (read(sockets[side], message, SMALL) != SMALL)
		err(2, "read");
}

static int by_value(const void *a, const void *b)
{
	const u32 x = *(const u32 *)a, y = *(const u32 *)b;

	return (x > y) - (x < y);
}

/* Half of the round trip that so many in a thousand are shorter than. */
static double one_way(const u32 *trips, size_t count, size_t per_mille)
{
	const size_t rank = count * per_mille / 1000;

	return trips[rank] / 2.0;
}

static void print_latency(const struct workload *load, u32 *trips)
{
	const size_t count = load->count;
	double sum = 0;
	size_t i;

	for (i = 0; i < count; i++)
		sum += trips[i];
	qsort(trips, count, sizeof(*trips), by_value);
	printf("{\"name\": \"%s\", \"mean\": %.1f, \"p50\": %.1f, \"p99\": %.1f, \"p999\": %.1f}\n",
	       load->name, sum / (double)count / 2, one_way(trips, count, 500),
	       one_way(trips, count, 990), one_way(trips, count, 999));
}

/* The clock is read while the message is on its way, as in ucx_perftest. */
static inline void ping_pong(const struct workload *load, int side,
			     void (*send)(int side, const u64 *message),
			     void (*receive)(int side, u64 *message))
{
	u32 *trips = calloc(WARM_UP + load->count, sizeof(*trips));
	u64 message[SMALL / sizeof(u64)] = {}, last = 0;
	u32 i;

	if (!trips)
		err(2, "calloc");
	for (i = 0; i < WARM_UP + load->count; i++) {
		if (!side) {
			u64 now;

			message[0] = i;
			send(side, message);
			now = now_ns();
			trips[i] = now - last;
			last = now;
		}
		receive(side, message);
		if (message[0] != i)
			errx(2, "message %u is wrong", i);
		if (side)
			send(side, message);
	}
	if (!side)
		print_latency(load, trips + WARM_UP);
	free(trips);
}

static void run_latency(const struct workload *load, int side)
{
	open_channel(load, side);
	ping_pong(load, side, channel_send, channel_receive);
	close_channel();
}

static void run_socket(const struct workload *load, int side)
{
	ping_pong(load, side, socket_send, socket_receive);
}

/* As in ucx_perftest, the payload is made once. Its number changes. */
static void send_stream(const struct workload *load, u64 from, u64 to)
{
	struct riovc_buf *bufs[BATCH];

	while (from < to) {
		const int count = must(riovc_alloc_batch(
			channel, load->length, bufs,
			min_t(u64, BATCH, to - from), PATIENCE_MS));
		int i;

		for (i = 0; i < count; i++)
			*(u64 *)riovc_buf_data(bufs[i]) = from++;
		for (i = 0; i < count;)
			i += must(riovc_send_batch(channel, bufs + i, count - i,
						   PATIENCE_MS));
	}
}

/*
 * A new pool holds zeroes, so this gives the message's number. The compiler
 * makes vectors of the inner loop.
 */
static inline u64 sum_of(const u64 *word, size_t length)
{
	const u64 *end = word + length / sizeof(*word);
	u64 sums[8] = {}, sum = 0;
	size_t i;

	for (; word + ARRAY_SIZE(sums) <= end; word += ARRAY_SIZE(sums))
#pragma GCC unroll 8
		for (i = 0; i < ARRAY_SIZE(sums); i++)
			sums[i] += word[i];
	for (; word < end; word++)
		sum += *word;
#pragma GCC unroll 8
	for (i = 0; i < ARRAY_SIZE(sums); i++)
		sum += sums[i];
	return sum;
}

/* As an application would, this knows the length of its short messages. */
static u64 number_in(const struct riovc_buf *buf)
{
	const size_t length = riovc_buf_size(buf);

	return length == SMALL ? sum_of(riovc_buf_data(buf), SMALL) :
				 sum_of(riovc_buf_data(buf), length);
}

static void receive_stream(u64 from, u64 to)
{
	struct riovc_buf *bufs[BATCH];

	while (from < to) {
		const int count = must(riovc_recv_batch(
			channel, bufs, min_t(u64, BATCH, to - from),
			PATIENCE_MS));
		int i;

		for (i = 0; i < count; i++)
			if (number_in(bufs[i]) != from++)
				errx(2, "a message is wrong");
		riovc_release_batch(bufs, count);
	}
}

static void run_stream(const struct workload *load, int side)
{
	const u64 end = WARM_UP + load->count;
	double seconds;
	u64 began;

	open_channel(load, side);
	if (!side) {
		send_stream(load, 0, end);
		if (riovc_stat(channel, RIOVC_STAT_FRAMES_STORED) < load->count)
			errx(2, "the stream has left the direct path");
		close_channel();
		return;
	}
	receive_stream(0, WARM_UP);
	began = now_ns();
	receive_stream(WARM_UP, end);
	seconds = (double)(now_ns() - began) / NSEC_PER_SEC;
	printf("{\"name\": \"%s\", \"rate\": %.0f}\n", load->name,
	       load->count / seconds);
	close_channel();
}

static const struct workload workloads[] = {
	{ "lat", run_latency, SMALL, 1000000, 0, false },
	{ "lat-sleeping", run_latency, SMALL, 10000, 0, true },
	{ "lat-socket", run_socket, SMALL, 10000, 0, true },
	{ "rate", run_stream, SMALL, 10000000, 512, false },
	{ "rate-window-64", run_stream, SMALL, 10000000, 0, false },
	{ "bw", run_stream, RIOVC_SEGMENT_MIN, 1000000, 0, false },
};

static int run(const struct workload *load)
{
	int status;
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets))
		err(2, "socketpair");
	child = fork();
	if (child < 0)
		err(2, "fork");
	pin(!child);
	load->run(load, !child);
	if (!child)
		return 0;
	return waitpid(child, &status, 0) < 0 || status ? 2 : 0;
}

int main(int argc, char **argv)
{
	size_t i;

	for (i = 0; argc == 2 && i < ARRAY_SIZE(workloads); i++)
		if (!strcmp(argv[1], workloads[i].name))
			return run(&workloads[i]);
	errx(1,
	     "usage: direct lat|lat-sleeping|lat-socket|rate|rate-window-64|bw");
}
