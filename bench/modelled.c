// SPDX-License-Identifier: MIT
/*
 * The modelled figures: the real library and driver core in virtual time, where
 * only links take any. Every byte that arrives is checked.
 */
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "selftests/support/virtual_talker.h"
#include "tools/plan/plan.h"

#define WINDOW 64
#define WARM_UP 1000
#define MESSAGES 100000
#define MESSAGES_BY_SIZE 20000
#define ROUND_TRIPS_BY_SIZE 200
#define BYTES_BY_SIZE (64U << 20)
#define SIZE_BITS_MIN 4
#define SIZE_BITS_MAX 20
#define RAW_ENTRIES 64
#define BULK_LENGTH (1U << 20)
#define BULK_MESSAGES 200
#define PATIENCE (10 * NSEC_PER_SEC)

#define ID_A 1
#define ID_B 2

static const char route[] =
	"version: 1\n"
	"nodes:\n"
	"  - {name: a, part: mpc8548, id: 1}\n"
	"  - {name: b, part: mpc8548, id: 2}\n"
	"  - {name: sw0, part: tsi578}\n"
	"  - {name: sw1, part: tsi578}\n"
	"links:\n"
	"  - {ends: [a/0, sw0/0], lanes: 1, gbaud: 1.25}\n"
	"  - {ends: [sw0/2, sw1/2], lanes: 1, gbaud: 1.25}\n"
	"  - {ends: [b/0, sw1/0], lanes: 1, gbaud: 1.25}\n";

/* Four lanes at 5 Gbaud. */
static const char fast_route[] = "version: 1\n"
				 "nodes:\n"
				 "  - {name: a, part: tsi721, id: 1}\n"
				 "  - {name: b, part: tsi721, id: 2}\n"
				 "  - {name: sw0, part: cps1848}\n"
				 "links:\n"
				 "  - {ends: [a/0, sw0/0]}\n"
				 "  - {ends: [b/0, sw0/1]}\n";

static struct model_config config = { .timed = true };
static u64 wake_delay;

struct workload {
	u32 length;
	u32 warm_up;
	u32 messages;
	u32 drop;
	enum riovc_ack_policy policy;
	bool replies;
	bool direct;
};

/* What has happened up to some moment, or between two. */
struct tally {
	double ns;
	double messages;
	double bytes;
	double acks;
};

static double megabits(struct tally tally)
{
	return tally.bytes * 8 * 1000 / tally.ns;
}

static double acks_per_thousand(struct tally tally)
{
	return tally.acks * 1000 / tally.messages;
}

static struct tally tally_at(const struct talker *a, const struct talker *b,
			     u64 messages)
{
	if (!talker_reach(b, messages, PATIENCE))
		virtual_fail(b->rig, "the channel has stopped");

	return (struct tally){
		.ns = (double)b->received_at,
		.messages = (double)(a->received + b->received),
		.bytes = (double)b->received_bytes,
		.acks = (double)(talker_count(a, RIOVC_STAT_ACKS) +
				 talker_count(b, RIOVC_STAT_ACKS)),
	};
}

static void start(struct talker *talker, struct virtual_rig *rig,
		  const char *node, int peer, const struct workload *load)
{
	struct virtual_process *process = talker_process(rig, node, 0, 0);

	process->wake_delay = wake_delay;
	talker->shortest = load->length;
	talker->longest = load->length;
	talker->window = WINDOW;
	talker->policy = load->policy;
	talker->zero_copy = true;
	talker_open(talker, rig, process, "bench", peer);
}

static struct tally run_channel(struct workload load)
{
	struct virtual_rig *rig =
		virtual_create(load.direct ? fast_route : route, &config);
	struct talker a = { .quota = TALKER_ENDLESS }, b = {};
	struct tally from, to;

	if (load.replies) {
		a.pace = PACE_REQUEST;
		b.pace = PACE_REPLY;
		b.quota = TALKER_ENDLESS;
	}
	virtual_fault(rig, "a", load.drop, 0);
	start(&a, rig, "a", ID_B, &load);
	start(&b, rig, "b", ID_A, &load);
	from = tally_at(&a, &b, load.warm_up);
	to = tally_at(&a, &b, b.received + load.messages);
	virtual_destroy(rig);
	return (struct tally){ to.ns - from.ns, to.messages - from.messages,
			       to.bytes - from.bytes, to.acks - from.acks };
}

/* The bare model, with no driver core: a client that polls, and never waits. */
struct raw {
	struct model *model;
	struct model_node *nodes[2];
	u64 now;
	u64 deadline;
	u64 written;
	u8 message[MODEL_MESSAGE_MAX];
};

static void raw_raise(void *mport, enum model_line line)
{
}

static u64 raw_now(void *host)
{
	return ((struct raw *)host)->now;
}

static void raw_request_timer(void *host, u64 deadline)
{
	((struct raw *)host)->deadline = deadline;
}

static void raw_violation(void *host, const char *text)
{
	errx(2, "contract violation: %s", text);
}

static bool raw_read(void *mport, u64 bus, void *data, u32 length)
{
	memset(data, 0, length);
	return true;
}

static bool raw_write(void *mport, u64 bus, const void *data, u32 length)
{
	((struct raw *)mport)->written += length;
	return true;
}

static void raw_open(struct raw *raw, const char *text)
{
	static const struct model_ops ops = {
		.raise = raw_raise,
		.now = raw_now,
		.request_timer = raw_request_timer,
		.read_bus = raw_read,
		.write_bus = raw_write,
		.violation = raw_violation,
	};
	struct plan_error error;
	struct plan *plan;
	const char *why;
	void *image;
	size_t size;

	if (plan_parse("route", text, strlen(text), &plan, &error) ||
	    plan_compile(plan, false, &image, &size, &error))
		errx(2, "%s", error.text);
	if (model_create(image, size, &config, &ops, raw, &raw->model, &why))
		errx(2, "%s", why);
	free(image);
	plan_free(plan);

	for (u32 i = 0; i < ARRAY_SIZE(raw->nodes); i++) {
		raw->nodes[i] = model_mport(raw->model, i);
		if (model_open_outbound(raw->nodes[i], 0, RAW_ENTRIES) ||
		    model_open_inbound(raw->nodes[i], 0, RAW_ENTRIES, -1))
			errx(2, "cannot open a raw mailbox");
		for (u32 entry = 0; entry < RAW_ENTRIES; entry++)
			model_post(raw->nodes[i], 0, raw->message);
	}
}

static void raw_send(struct raw *raw, u32 from, u32 length)
{
	if (model_send(raw->nodes[from], from ? ID_A : ID_B, 0, raw->message,
		       length))
		errx(2, "a raw send failed");
}

static void raw_step(struct raw *raw)
{
	if (raw->deadline == MODEL_NEVER)
		errx(2, "raw traffic was lost");
	raw->now = raw->deadline;
	model_run_timers(raw->model);
}

static void raw_receive(struct raw *raw, u32 at)
{
	while (!model_get(raw->nodes[at], 0))
		raw_step(raw);
	model_post(raw->nodes[at], 0, raw->message);
}

/* Every byte of a raw message counts as goodput. */
static struct tally run_raw(struct workload load)
{
	struct raw raw = { .deadline = MODEL_NEVER };
	u64 began = 0;

	raw_open(&raw, route);
	for (u32 i = 0; !load.replies && i < RAW_ENTRIES / 2; i++)
		raw_send(&raw, 0, load.length);
	for (u32 i = 0; i < load.warm_up + load.messages; i++) {
		if (i == load.warm_up)
			began = raw.now;
		raw_send(&raw, 0, load.length);
		raw_receive(&raw, 1);
		if (load.replies) {
			raw_send(&raw, 1, load.length);
			raw_receive(&raw, 0);
		}
	}
	model_destroy(raw.model);
	return (struct tally){
		.ns = (double)(raw.now - began),
		.messages = (double)load.messages * (load.replies ? 2 : 1),
		.bytes = (double)load.messages * load.length,
	};
}

/* A full DMA channel of unacknowledged writes. */
static struct tally run_raw_writes(void)
{
	const struct model_extent extent = { .length = BULK_LENGTH };
	const struct model_transfer transfer = { .extents = &extent,
						 .count = 1,
						 .kind = MODEL_NWRITE,
						 .destid = ID_B };
	struct raw raw = { .deadline = MODEL_NEVER };
	u32 number;

	raw_open(&raw, fast_route);
	model_start(raw.nodes[0], &raw);
	model_start(raw.nodes[1], &raw);
	if (model_map_inbound(raw.nodes[1], 1ULL << 32, 0, BULK_LENGTH))
		errx(2, "cannot map a raw window");
	for (u32 i = 0; i < MODEL_DMA_DEPTH; i++)
		if (model_dma_submit(raw.nodes[0], 0, &transfer, &number))
			errx(2, "a raw write was refused");
	while (raw.written < (u64)MODEL_DMA_DEPTH * BULK_LENGTH)
		raw_step(&raw);
	model_destroy(raw.model);
	return (struct tally){ .ns = (double)raw.now,
			       .bytes = (double)raw.written };
}

static void print_row(const char *name, double ours, double peer,
		      const char *unit)
{
	printf("{\"name\": \"%s\", \"ours\": %.4f, \"peer\": %.4f, \"ratio\": %.4f, \"unit\": \"%s\"}\n",
	       name, ours, peer, ours / peer, unit);
}

#define LOAD(...)           \
	((struct workload){ \
		.warm_up = WARM_UP, .messages = MESSAGES, __VA_ARGS__ })

static void print_mailbox_rows(void)
{
	const u32 full = RIOVC_SEGMENT_MIN;
	const struct tally raw = run_raw(LOAD(.length = MODEL_MESSAGE_MAX));
	const struct tally stream = run_channel(LOAD(.length = full));
	const struct tally lossy =
		run_channel(LOAD(.length = full, .drop = 2 * MODEL_PERCENT));
	const struct tally classic_stream = run_channel(
		LOAD(.length = full, .policy = RIOVC_ACK_HALF_QUEUE));
	const struct tally rpc =
		run_channel(LOAD(.length = 64, .replies = true));
	const struct tally classic_rpc =
		run_channel(LOAD(.length = 64, .replies = true,
				 .policy = RIOVC_ACK_HALF_QUEUE));

	print_row("wire-goodput", megabits(stream), megabits(raw), "Mbit/s");
	print_row("loss-goodput", megabits(lossy), megabits(stream), "Mbit/s");
	print_row("acks-rpc", acks_per_thousand(rpc),
		  acks_per_thousand(classic_rpc), "ACKs/1000 messages");
	print_row("acks-stream", acks_per_thousand(stream),
		  acks_per_thousand(classic_stream), "ACKs/1000 messages");
	print_row("acks-stream-goodput", megabits(stream),
		  megabits(classic_stream), "Mbit/s");
}

static void print_direct_row(void)
{
	const struct workload bulk = { .length = BULK_LENGTH,
				       .warm_up = BULK_MESSAGES / 10,
				       .messages = BULK_MESSAGES,
				       .direct = true };

	print_row("direct-goodput", megabits(run_channel(bulk)),
		  megabits(run_raw_writes()), "Mbit/s");
}

static void print_rows(void)
{
	print_mailbox_rows();
	print_direct_row();
}

/* Half of a round trip. */
static double latency_us(struct tally tally)
{
	return tally.ns / tally.messages / NSEC_PER_USEC;
}

static void print_size(u32 size)
{
	const u32 messages = min_t(u32, MESSAGES_BY_SIZE, BYTES_BY_SIZE / size);
	struct workload stream = { .length = size - 8,
				   .warm_up = messages / 8,
				   .messages = messages };
	struct workload rpc = {
		.length = size - 8,
		.warm_up = 2,
		.messages = min_t(u32, ROUND_TRIPS_BY_SIZE, messages / 4),
		.replies = true,
	};

	printf("%7u %9.2f %10.3f", stream.length, megabits(run_channel(stream)),
	       latency_us(run_channel(rpc)));
	if (size > MODEL_MESSAGE_MAX) {
		printf(" %9s %10s\n", "NaN", "NaN");
		return;
	}
	stream.length = size;
	rpc.length = size;
	printf(" %9.2f %10.3f\n", megabits(run_raw(stream)),
	       latency_us(run_raw(rpc)));
}

static void print_sizes(void)
{
	puts("# Modelled. Goodput in Mbit/s, and one-way latency in microseconds.");
	puts("# A raw mailbox message is 8 bytes longer, and at most 4096.");
	puts("# bytes   goodput    latency raw-goodput raw-latency");
	for (u32 bits = SIZE_BITS_MIN; bits <= SIZE_BITS_MAX; bits++)
		print_size(BIT(bits));
}

static u64 parse_delay(const char *text)
{
	char *end;
	const unsigned long microseconds = strtoul(text, &end, 10);

	if (end == text || *end || microseconds > 100000)
		errx(1, "--wake takes 0 to 100000 microseconds, not '%s'",
		     text);
	return microseconds * NSEC_PER_USEC;
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "sizes", no_argument, NULL, 's' },
		{ "harsh", no_argument, NULL, 'h' },
		{ "wake", required_argument, NULL, 'w' },
		{},
	};
	void (*print)(void) = print_rows;
	int option;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		if (option == 's')
			print = print_sizes;
		else if (option == 'h')
			config.harsh = true;
		else if (option == 'w')
			wake_delay = parse_delay(optarg);
		else
			break;
	}
	if (option != -1 || optind < argc)
		errx(1,
		     "usage: modelled [--sizes] [--harsh] [--wake MICROSECONDS]");
	config.seed = virtual_seed();
	print();
	return 0;
}
