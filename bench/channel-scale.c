// SPDX-License-Identifier: MIT
/*
 * Processor time for a message with 1,000 busy channels, and with 100. Both
 * ends, their driver cores and the model run on one thread. With --icount it
 * is in a guest where a nanosecond is an instruction.
 */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "sim/virtual/virtual.h"

#define FEW 100
#define MANY 1000
#define BURST 4
#define MESSAGES 256000
#define REPEATS 5

static const char plan[] = "version: 1\n"
			   "nodes:\n"
			   "  - {name: writer, part: tsi721, id: 0}\n"
			   "  - {name: reader, part: tsi721, id: 1}\n"
			   "links:\n"
			   "  - {ends: [writer/0, reader/0]}\n";

struct message {
	u64 channel;
	u64 number;
	u8 rest[48];
};

struct channels {
	struct riovc_channel *writers[MANY];
	struct riovc_channel *readers[MANY];
	unsigned int count;
	u64 sent; /* on each */
};

static void must(long result)
{
	if (result < 0)
		errx(2, "%s: %s", strerror((int)-result), riovc_last_error());
}

static void connect_all(struct virtual_rig *rig, struct channels *channels)
{
	struct riovc_context *writer =
		virtual_spawn(rig, "writer", NULL)->context;
	struct riovc_context *reader =
		virtual_spawn(rig, "reader", NULL)->context;
	char name[16];

	for (unsigned int i = 0; i < channels->count; i++) {
		snprintf(name, sizeof(name), "c%u", i);
		must(riovc_open(writer, name, 1, NULL, &channels->writers[i]));
		must(riovc_open(reader, name, 0, NULL, &channels->readers[i]));
	}
}

/* Every channel has a burst under way before any is read. */
static void run_round(struct channels *channels)
{
	struct message message, expected;

	for (unsigned int i = 0; i < channels->count * BURST; i++) {
		message = (struct message){ i / BURST,
					    channels->sent + i % BURST,
					    {} };
		must(riovc_send(channels->writers[i / BURST], &message,
				sizeof(message), RIOVC_FOREVER));
	}
	for (unsigned int i = 0; i < channels->count * BURST; i++) {
		const ssize_t length = riovc_recv(channels->readers[i / BURST],
						  &message, sizeof(message),
						  RIOVC_FOREVER);

		must(length);
		expected = (struct message){ i / BURST,
					     channels->sent + i % BURST,
					     {} };
		if (length != sizeof(message) ||
		    memcmp(&message, &expected, sizeof(message)) != 0)
			errx(2, "channel %u gave a wrong message", i / BURST);
	}
	channels->sent += BURST;
}

static double processor_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
	return (double)time.tv_sec * NSEC_PER_SEC + (double)time.tv_nsec;
}

static double cost_per_message(unsigned int count)
{
	const struct model_config config = { .seed = virtual_seed(),
					     .timed = true };
	struct virtual_rig *rig = virtual_create(plan, &config);
	const unsigned int rounds = MESSAGES / (count * BURST);
	struct channels channels = { .count = count };
	double start, elapsed;

	connect_all(rig, &channels);
	/* The handshakes, and the pools' growth. */
	for (unsigned int i = 0; i < rounds / 4; i++)
		run_round(&channels);

	start = processor_ns();
	for (unsigned int i = 0; i < rounds; i++)
		run_round(&channels);
	elapsed = processor_ns() - start;
	virtual_destroy(rig);
	return elapsed / MESSAGES;
}

int main(int argc, char **argv)
{
	const bool icount = argc == 2 && !strcmp(argv[1], "--icount");
	double few = INFINITY, many = INFINITY;

	if (argc > 1 && !icount)
		errx(1, "usage: channel-scale [--icount]");

	/* Other work on the machine only adds, so the least is the best guess. */
	for (unsigned int i = 0; i < (icount ? 1 : REPEATS); i++) {
		few = fmin(few, cost_per_message(FEW));
		many = fmin(many, cost_per_message(MANY));
	}
	printf("{\"name\": \"%s\", \"ours\": %.1f, \"peer\": %.1f, \"ratio\": %.4f, \"unit\": \"%s/message\"}\n",
	       icount ? "channel-scale" : "channel-scale-time", many, few,
	       many / few, icount ? "instructions" : "ns");
	return 0;
}
