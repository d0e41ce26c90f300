// SPDX-License-Identifier: MIT
/* Gather: parsing beside a bare CRC-32, and eight modelled sources beside raw writes. */
#include <err.h>
#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>

#include "selftests/support/virtual_star.h"

#define LENGTH RIOVC_GATHER_PAYLOAD_MAX
#define FRAME_SIZE RIOVC_GATHER_FRAME_SIZE(LENGTH)

/* A megabyte: a ring that a processor's cache holds. The CRC is fastest there. */
#define FRAMES 256
#define PAIRS 2001

#define RING_SIZE 0x40000
#define WARM_UP (3 * NSEC_PER_MSEC)
#define DURATION (100 * NSEC_PER_MSEC)
#define RAW_ADDRESS 0x40000000
#define RAW_SIZE 0x100000
#define RAW_WRITES 32

struct pair {
	double ours, peer;
};

static int must(int result)
{
	if (result < 0)
		errx(2, "%s", riovc_last_error());
	return result;
}

static void print_row(const char *name, struct pair pair, const char *unit)
{
	printf("{\"name\": \"%s\", \"ours\": %.4f, \"peer\": %.4f, \"ratio\": %.4f, \"unit\": \"%s\"}\n",
	       name, pair.ours, pair.peer, pair.ours / pair.peer, unit);
}

static void count_payload(const struct riovc_gather_frame *frame, void *bytes)
{
	*(u64 *)bytes += frame->length;
}

static double megabytes(u64 bytes, u64 began)
{
	return (double)bytes * 1000 /
	       (double)(port_monotonic_now(NULL) - began);
}

static struct pair parse_once(const u8 *buffer, size_t size)
{
	u64 bytes = 0, began;
	const struct riovc_gather_decoding decoding = { .frame = count_payload,
							.user = &bytes };
	struct riovc_gather_decoder *decoder;
	struct pair pair;

	must(riovc_gather_decoder_new(&decoding, &decoder));
	began = port_monotonic_now(NULL);
	riovc_gather_decode(decoder, buffer, size);
	riovc_gather_decode_end(decoder);
	pair.ours = megabytes(bytes, began);
	riovc_gather_decoder_free(decoder);
	if (bytes != (u64)FRAMES * LENGTH)
		errx(2, "frames were dropped");

	began = port_monotonic_now(NULL);
	libdeflate_crc32(0, buffer, size);
	pair.peer = megabytes(size, began);
	return pair;
}

static int by_ratio(const void *a, const void *b)
{
	const struct pair *first = a, *second = b;
	const double difference = first->ours / first->peer -
				  second->ours / second->peer;

	return (difference > 0) - (difference < 0);
}

/* The median of pairs that are each measured back to back. */
static struct pair parse(void)
{
	static u8 buffer[FRAMES][FRAME_SIZE] __aligned(4096);
	static struct pair pairs[PAIRS];

	for (u32 i = 0; i < FRAMES; i++) {
		u8 *payload = buffer[i] + RIOVC_GATHER_HEADER_SIZE;
		const struct riovc_gather_frame frame = {
			.payload = payload,
			.length = LENGTH,
			.type = RIOVC_GATHER_DATA,
			.source = i % STAR_CARDS,
			.sequence = i / STAR_CARDS,
		};

		for (u32 at = 0; at < LENGTH; at++)
			payload[at] = (i * LENGTH + at) * 0x9e3779b1 >> 24;
		must(riovc_gather_encode(&frame, buffer[i], FRAME_SIZE));
	}
	for (u32 i = 0; i < PAIRS; i++)
		pairs[i] = parse_once((const u8 *)buffer, sizeof(buffer));
	qsort(pairs, PAIRS, sizeof(*pairs), by_ratio);
	return pairs[PAIRS / 2];
}

static double megabits(u64 bytes, u64 ns)
{
	return (double)bytes * 8 * 1000 / (double)ns;
}

/* Long posted writes from one card, back to back, over the same links. */
static double raw_goodput(struct virtual_rig *rig)
{
	struct riovc_raw_transfer transfer = { .address = RAW_ADDRESS,
					       .length = RAW_SIZE,
					       .flags = RIOVC_RAW_POSTED };
	struct riovc_raw_completion done;
	struct riovc_raw *card, *host;
	struct riovc_mem *window;
	u64 began;

	must(raw_open_on(virtual_port(rig, "h0"), &host));
	must(raw_open_on(virtual_port(rig, "c0"), &card));
	must(riovc_mem_inbound(host, RAW_ADDRESS, RAW_SIZE, &window));
	must(riovc_mem_alloc(card, RAW_SIZE, &transfer.mem));
	began = virtual_now(rig);
	for (u32 i = 0; i < RAW_WRITES; i++)
		must(riovc_raw_submit(card, &transfer, 1));
	for (u32 i = 0; i < RAW_WRITES; i++)
		if (must(riovc_raw_reap(card, &done, 1, RIOVC_FOREVER)) != 1 ||
		    done.status)
			errx(2, "a raw write failed");
	began = virtual_now(rig) - began;
	riovc_raw_close(card);
	riovc_raw_close(host);
	return megabits((u64)RAW_WRITES * RAW_SIZE, began);
}

static struct pair goodput(void)
{
	struct star *star = star_create((struct star_plan){
		.cards = STAR_CARDS, .ring_size = RING_SIZE, .gentle = true });
	struct pair pair = { .peer = raw_goodput(star->rig) };
	struct riovc_gather_stats before, after;
	u64 began;

	for (u32 i = 0; i < STAR_CARDS; i++)
		star_start(star, i, 0, STAR_ENDLESS)->length = LENGTH;
	star_run(star, WARM_UP);
	before = star_stats(star, RIOVC_GATHER_TOTAL);
	began = virtual_now(star->rig);
	star_run(star, DURATION);
	after = star_stats(star, RIOVC_GATHER_TOTAL);
	if (after.lost)
		errx(2, "frames were lost");
	pair.ours = megabits(after.bytes - before.bytes,
			     virtual_now(star->rig) - began);
	star_destroy(star);
	return pair;
}

int main(int argc, char **argv)
{
	if (argc > 1)
		errx(1, "usage: gather");
	print_row("gather-parse", parse(), "MB/s");
	print_row("gather-goodput", goodput(), "Mbit/s");
	return 0;
}
