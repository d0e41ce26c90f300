// SPDX-License-Identifier: MIT
/* Bonds in virtual time, beside ordinary channels. Every byte is checked. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "selftests/support/virtual_bond.h"

/* Longer than a Tsi721's mailbox may pause before the direct path is up. */
#define WARM_UP (30 * NSEC_PER_MSEC)
#define BYTES (1U << 30)

/* In Mbit/s. With one link the channel is an ordinary one. */
static double goodput(struct duplex_plan plan, u32 length)
{
	struct duplex duplex;
	struct talker *writer = &duplex.a.talker, *reader = &duplex.b.talker;
	u64 began, before;
	double megabits;

	plan.gentle = true;
	duplex_create(&duplex, plan);
	*writer = (struct talker){ .quota = TALKER_ENDLESS,
				   .shortest = length,
				   .longest = length,
				   .zero_copy = true };
	reader->zero_copy = true;
	if (plan.links > 1) {
		duplex_open(&duplex.a);
		duplex_open(&duplex.b);
	} else {
		setenv("RIOVC_DIRECT", plan.mailbox ? "0" : "1", 1);
		talker_open(writer, duplex.rig, duplex.a.ports[0], "bench",
			    (int)duplex_id(&duplex.b, 0));
		talker_open(reader, duplex.rig, duplex.b.ports[0], "bench",
			    (int)duplex_id(&duplex.a, 0));
	}
	virtual_run(duplex.rig, WARM_UP);
	began = virtual_now(duplex.rig);
	before = reader->received_bytes;
	if (!talker_reach(reader, reader->received + BYTES / length,
			  NSEC_PER_SEC))
		errx(2, "the channel has stopped");
	megabits = (double)(reader->received_bytes - before) * 8 * 1000 /
		   (double)(virtual_now(duplex.rig) - began);
	virtual_destroy(duplex.rig);
	return megabits;
}

static void print_row(const char *name, double ours, double peer)
{
	printf("{\"name\": \"%s\", \"ours\": %.4f, \"peer\": %.4f, \"ratio\": %.4f, \"unit\": \"Mbit/s\"}\n",
	       name, ours, peer, ours / peer);
}

static void print_scale(const char *name, struct duplex_plan one, u32 length)
{
	struct duplex_plan four = one;

	one.links = 1;
	four.links = 4;
	print_row(name, goodput(four, length), goodput(one, length));
}

static void print_uneven(const char *name)
{
	const struct duplex_plan plan = { .links = 3, .lanes = { 4, 2, 1 } };
	double sum = 0;

	for (u32 i = 0; i < plan.links; i++)
		sum += goodput(
			(struct duplex_plan){ .links = 1,
					      .lanes = { plan.lanes[i] } },
			RIOVC_SEGMENT_MIN);
	print_row(name, goodput(plan, RIOVC_SEGMENT_MIN), sum);
}

int main(int argc, char **argv)
{
	const struct duplex_plan direct = {};
	const struct duplex_plan freescale = { .freescale = 0x0f };
	const struct duplex_plan mailbox = { .mailbox = true };

	if (argc > 1)
		errx(1, "usage: bond");
	print_scale("bond-scale", direct, RIOVC_SEGMENT_MIN);
	print_scale("bond-scale-long", direct, 1U << 20);
	print_scale("bond-scale-freescale", freescale, RIOVC_SEGMENT_MIN);
	print_scale("bond-scale-mailbox", mailbox, RIOVC_SEGMENT_MIN);
	print_uneven("bond-uneven");
	return 0;
}
