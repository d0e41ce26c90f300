// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>

#include <common/fpga.h>

#include "selftests/support/virtual_star.h"

#define RING_BASE 0x20000000
#define STATUS_BASE 0x10000000
#define CREDIT_ADDRESS 0x4000
#define CARD_ID 0x10
#define FEEDER_ID 0x30
#define BATCH 32
#define FINISH_MAX (5 * NSEC_PER_SEC)

static const char *const host_names[] = { "h0", "h1", "h2", "h3" };
static const char *const card_names[] = { "c0", "c1", "c2", "c3",
					  "c4", "c5", "c6", "c7" };

/* The virtual port's, but that it notes where a source takes credit. */
static struct port_ops spying_ops;
static const struct port_ops *usual_ops;
static void *last_window;

static int spy_on_map(struct port *port, const struct riovc_region *region,
		      struct port_region *mapped)
{
	const int error = usual_ops->map_region(port, region, mapped);

	if (!error && mapped->size == GATHER_WINDOW_MIN)
		last_window = mapped->base;
	return error;
}

static int open_port(void *rig, const char *mport, struct port **port)
{
	*port = virtual_port(rig, mport);
	usual_ops = (*port)->ops;
	spying_ops = *usual_ops;
	spying_ops.map_region = spy_on_map;
	(*port)->ops = &spying_ops;
	return 0;
}

static int must(const struct star *star, int result)
{
	if (result < 0 && result != -EAGAIN)
		virtual_fail(star->rig, "%s", riovc_last_error());
	return result;
}

static struct virtual_rig *create_rig(const struct star_plan *plan)
{
	const struct model_config config = { .seed = virtual_seed(),
					     .timed = true,
					     .harsh = !plan->gentle };
	const u32 hosts = plan->bonded ?: 1,
		  cards = plan->bonded ?: plan->cards;
	struct virtual_rig *rig;
	char *text = NULL;
	size_t size;
	FILE *file = open_memstream(&text, &size);

	fprintf(file,
		"version: 1\nnodes:\n- {name: sw, part: cps1848}\n- {name: feeder, part: tsi721, id: %u}\n",
		FEEDER_ID);
	for (u32 i = 0; i < hosts; i++)
		fprintf(file, "- {name: h%u, part: tsi721, id: %u}\n", i, i);
	for (u32 i = 0; i < cards; i++)
		fprintf(file, "- {name: c%u, part: %s, id: %u}\n", i,
			plan->fpgas & BIT(i) ? "fpga" : "tsi721", CARD_ID + i);
	fputs("links:\n- {ends: [feeder/0, sw/17]}\n", file);
	for (u32 i = 0; i < hosts; i++)
		fprintf(file, "- {ends: [h%u/0, sw/%u]}\n", i, i);
	for (u32 i = 0; i < cards; i++)
		fprintf(file, "- {ends: [c%u/0, sw/%u]}\n", i, STAR_HOSTS + i);
	fclose(file);
	rig = virtual_create(text, &config);
	free(text);
	return rig;
}

static void lay_out(struct star *star, u32 number)
{
	const struct star_plan *plan = &star->plan;
	struct star_card *card = &star->cards[number];
	const u32 size = plan->ring_size ?: 0x10000;

	for (u32 i = 0; i < (plan->bonded ?: 1); i++) {
		card->far[i] = (struct riovc_gather_ring){
			.mport = host_names[i],
			.peer = (s32)(CARD_ID + number + i),
			.address = RING_BASE + (u64)number * size,
			.size = size,
			.status = STATUS_BASE +
				  number * RIOVC_GATHER_STATUS_SIZE,
			.credit = plan->no_credit & BIT(number) ?
					  RIOVC_GATHER_NO_CREDIT :
					  CREDIT_ADDRESS,
			.doorbell = 0x100 + number,
			.spare = plan->bonded &&
				 i >= plan->bonded - plan->spares,
		};
		card->near[i] = card->far[i];
		card->near[i].peer = (s32)i;
		card->near[i].mport = plan->fpgas & BIT(number) ?
					      "feeder" :
					      card_names[number + i];
	}
}

static struct riovc_gather_source source_of(
	const struct star *star, u32 card,
	const struct riovc_gather_ring *rings)
{
	return (struct riovc_gather_source){
		.rings = rings,
		.ring_count = star->plan.bonded ?: 1,
		.card = card,
		.host_card = RIOVC_GATHER_CARDS - 1,
		.period_us = STAR_PERIOD_US,
	};
}

void star_restart_host(struct star *star)
{
	struct riovc_gather_source sources[STAR_CARDS];
	const struct riovc_gather_config config = {
		.sources = sources,
		.source_count = star->plan.cards,
		.flags = RIOVC_GATHER_POLLED,
	};

	riovc_gather_close(star->gather);
	for (u32 i = 0; i < star->plan.cards; i++)
		sources[i] = source_of(star, i, star->cards[i].far);
	must(star, gather_open_on(&star->opener, &config, &star->gather));
}

struct star *star_create(struct star_plan plan)
{
	struct star *star = calloc(1, sizeof(*star));

	if (!star)
		abort();
	plan.cards = plan.cards ?: 1;
	star->plan = plan;
	star->rig = create_rig(&plan);
	star->opener = (struct gather_opener){ open_port, star->rig };
	star->appetite = U32_MAX;
	star->random = virtual_seed();
	star->step = 10 * NSEC_PER_USEC;
	for (u32 i = 0; i < plan.cards; i++)
		lay_out(star, i);
	star_restart_host(star);
	return star;
}

void star_destroy(struct star *star)
{
	for (u32 i = 0; i < star->plan.cards; i++)
		riovc_gather_sender_close(star->cards[i].sender);
	riovc_gather_close(star->gather);
	virtual_destroy(star->rig);
	free(star);
}

static void make_deaf(struct star *star, u32 number)
{
	const __be32 percent = cpu_to_be32(star->plan.lose_percent);
	struct riovc_raw *raw = NULL;

	must(star, raw_open_on(virtual_port(star->rig, "feeder"), &raw));
	must(star,
	     riovc_raw_write(raw, (int)(CARD_ID + number),
			     CARD_REGISTER_ADDRESS +
				     CARD_LOSE_PERCENT * sizeof(percent),
			     &percent, sizeof(percent), 0, RIOVC_FOREVER));
	riovc_raw_close(raw);
}

struct star_card *star_start(struct star *star, u32 number, u32 sequence,
			     u32 quota)
{
	struct star_card *card = &star->cards[number];
	const struct riovc_gather_source source = source_of(star, number,
							    card->near);
	const bool fpga = star->plan.fpgas & BIT(number);
	const struct riovc_gather_sending sending = {
		.source = &source,
		.sequence = sequence,
		.flags = RIOVC_GATHER_POLLED | (fpga ? RIOVC_GATHER_FPGA : 0),
		.fpga = (s32)(CARD_ID + number),
	};

	riovc_gather_sender_close(card->sender);
	if (fpga)
		make_deaf(star, number);
	last_window = NULL;
	must(star,
	     gather_sender_open_on(&star->opener, &sending, &card->sender));
	card->update = fpga ? NULL : last_window;
	card->destination = source.host_card;
	card->quota = quota;
	card->sequence = sequence;
	card->sent = 0;
	card->received = 0;
	return card;
}

static u32 length_of(const struct star_card *card, u32 sequence)
{
	const u32 hash = sequence * 0x9e3779b1 >> 8;

	if (card->length)
		return card->length;
	if (sequence % 8 < 2)
		return sequence % 8 ? RIOVC_GATHER_PAYLOAD_MAX :
				      RIOVC_GATHER_PAYLOAD_MIN;
	return RIOVC_GATHER_PAYLOAD_MIN +
	       hash % (RIOVC_GATHER_PAYLOAD_MAX - RIOVC_GATHER_PAYLOAD_MIN);
}

/* Each frame's payload is another stretch of the same noise. */
static const u8 *payload_of(u32 card, u32 sequence)
{
	static u8 noise[0x10000 + RIOVC_GATHER_PAYLOAD_MAX];
	static u32 state;

	for (u32 i = state ? sizeof(noise) : 0; i < sizeof(noise); i++) {
		state = state * 1664525 + 1013904223;
		noise[i] = state >> 24;
	}
	return noise + (u16)(sequence * 251 + card * 7919);
}

static void lose_updates(struct star *star, struct star_card *card)
{
	const __be32 taken = cpu_to_be32(1);

	if (!card->update || card->update->limit == taken)
		return;
	star->random = star->random * 1664525 + 1013904223;
	if ((star->random >> 8) % 100 < star->plan.lose_percent) {
		card->update->limit = taken;
		card->updates_lost++;
	}
}

static void drive(struct star *star, u32 number)
{
	struct star_card *card = &star->cards[number];

	lose_updates(star, card);
	must(star, riovc_gather_sender_tend(card->sender));
	while (card->sent < card->quota &&
	       virtual_now(star->rig) >= card->due) {
		const struct riovc_gather_frame frame = {
			.payload = payload_of(number, card->sequence),
			.length = length_of(card, card->sequence),
			.type = RIOVC_GATHER_DATA,
			.destination = card->destination,
		};

		if (must(star, riovc_gather_send(
				       card->sender, &frame,
				       card->interval ? 0 : RIOVC_GATHER_MORE,
				       RIOVC_NOWAIT)))
			break;
		card->due = virtual_now(star->rig) + card->interval;
		card->sequence++;
		card->sent++;
	}
}

void star_check(struct star *star, const struct riovc_gather_frame *frame)
{
	struct star_card *card = &star->cards[frame->source];
	const u64 now = virtual_now(star->rig);

	if (frame->length != length_of(card, frame->sequence) ||
	    memcmp(frame->payload, payload_of(frame->source, frame->sequence),
		   frame->length) != 0)
		virtual_fail(star->rig, "frame %u of card %u is damaged",
			     frame->sequence, frame->source);
	if (card->received && (s32)(frame->sequence - card->last) <= 0)
		virtual_fail(star->rig, "frame %u of card %u came after %u",
			     frame->sequence, frame->source, card->last);
	if (card->received)
		card->longest_pause = max_t(u64, card->longest_pause,
					    now - card->received_at);
	card->received_at = now;
	card->last = frame->sequence;
	card->received++;
	card->bytes += frame->length;
}

static void read_frames(struct star *star)
{
	struct riovc_gather_frame frames[BATCH];
	int count;

	for (u32 left = star->appetite; left; left -= count) {
		count = must(star,
			     riovc_gather_recv(star->gather, RIOVC_GATHER_ANY,
					       frames, min_t(u32, left, BATCH),
					       RIOVC_NOWAIT));
		if (count < 0)
			break;
		for (int i = 0; i < count; i++)
			star_check(star, &frames[i]);
		must(star, riovc_gather_release(star->gather, frames, count));
	}
}

void star_run(struct star *star, u64 duration)
{
	const u64 end = virtual_now(star->rig) + duration;

	do {
		for (u32 i = 0; i < star->plan.cards; i++)
			if (star->cards[i].sender)
				drive(star, i);
		virtual_run(star->rig, star->step);
		must(star, riovc_gather_tend(star->gather));
		read_frames(star);
	} while (virtual_now(star->rig) < end);
}

static bool has_finished(const struct star *star, const struct star_card *card)
{
	return !card->sender ||
	       (card->sent >= card->quota &&
		!must(star, riovc_gather_flush(card->sender, RIOVC_NOWAIT)));
}

void star_finish(struct star *star)
{
	const u64 limit = virtual_now(star->rig) + FINISH_MAX;

	for (u32 i = 0; i < star->plan.cards; i++) {
		while (!has_finished(star, &star->cards[i])) {
			if (virtual_now(star->rig) > limit)
				virtual_fail(star->rig,
					     "card %u hangs, having sent %u", i,
					     star->cards[i].sent);
			star_run(star, 10 * star->step);
		}
	}
	star_run(star, 3 * STAR_PERIOD);
}

struct riovc_gather_stats star_stats(struct star *star, int card)
{
	struct riovc_gather_stats stats = {};

	must(star, riovc_gather_stat(star->gather, card, &stats));
	return stats;
}

struct riovc_gather_sender_stats star_sender_stats(struct star *star, u32 card)
{
	struct riovc_gather_sender_stats stats;

	riovc_gather_sender_stat(star->cards[card].sender, &stats);
	return stats;
}
