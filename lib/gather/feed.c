// SPDX-License-Identifier: MIT
/*
 * A software source that feeds the simulator's FPGA, which then speaks to the
 * host as a card. Frames are written into its RAM. It answers no read, so its
 * progress comes by maintenance.
 */
#include <common/fpga.h>

#include "lib/error.h"
#include "lib/gather/sender.h"

#define BATCH_SIZE 0x10000U
/* It holds 32 responses. */
#define PIECE 0x2000U
#define TRIES 8
#define WRITE_TIMEOUT_MS 30000
#define HOPS_TO_ENDPOINT 0xff

struct feed {
	struct riovc_gather_sender sender;
	struct riovc_raw *raw;
	int fpga;
	bool running;
	u32 filled;
	u32 reports[CARD_REPORTS];
	u32 batched;
	u8 batch[BATCH_SIZE];
};

static struct feed *feed_of(struct riovc_gather_sender *sender)
{
	return container_of(sender, struct feed, sender);
}

/* All that it is sent may be sent twice. */
static int put(struct feed *feed, u64 address, const void *data, u32 length)
{
	int error, tries = TRIES;

	do {
		error = riovc_raw_write(feed->raw, feed->fpga, address, data,
					length, RIOVC_RAW_ACK_ALL,
					WRITE_TIMEOUT_MS);
	} while (error == -EIO && --tries);
	return error;
}

static int set(struct feed *feed, enum card_register which, u32 value)
{
	const __be32 word = cpu_to_be32(value);

	return put(feed, CARD_REGISTER_ADDRESS + which * sizeof(word), &word,
		   sizeof(word));
}

static int get(struct feed *feed, enum card_report which)
{
	struct riovc_maint maint = {
		.flags = RIOVC_MAINT_REMOTE,
		.destid = feed->fpga,
		.hops = HOPS_TO_ENDPOINT,
		.offset = CARD_REPORT_OFFSET + which * sizeof(u32),
	};
	const int error = raw_queue_call(&feed->raw->queue, RIOVC_IOC_MAINT,
					 &maint);

	if (!error)
		feed->reports[which] = maint.value;
	return error;
}

static int start_card(struct feed *feed, const struct riovc_gather_ring *ring)
{
	const struct riovc_gather_source *source = &feed->sender.source;
	const bool credited = ring->credit != RIOVC_GATHER_NO_CREDIT;
	const u32 values[] = {
		[CARD_DESTID] = ring->peer,
		[CARD_DOORBELL] = ring->doorbell,
		[CARD_RING_HIGH] = ring->address >> 32,
		[CARD_RING_LOW] = ring->address,
		[CARD_RING_SIZE] = ring->size,
		[CARD_STATUS_HIGH] = ring->status >> 32,
		[CARD_STATUS_LOW] = ring->status,
		[CARD_CREDIT_HIGH] = ring->credit >> 32,
		[CARD_CREDIT_LOW] = ring->credit,
		[CARD_PERIOD_US] = gather_period(source) / NSEC_PER_USEC,
		[CARD_CONTROL] = CARD_CONTROL_RUN |
				 (credited ? CARD_CONTROL_CREDIT : 0),
	};
	__be32 words[ARRAY_SIZE(values)];
	u8 requests[2][CARD_REQUEST_SIZE];

	for (u32 i = 0; i < ARRAY_SIZE(values); i++)
		words[i] = cpu_to_be32(values[i]);
	gather_write_request(source, true, requests[0]);
	gather_write_request(source, false, requests[1]);
	return put(feed, CARD_REQUEST_ADDRESS, requests, sizeof(requests)) ?:
		       put(feed, CARD_REGISTER_ADDRESS, words, sizeof(words));
}

static int open_feed(struct riovc_gather_sender *sender,
		     const struct gather_opener *opener,
		     const struct riovc_gather_sending *sending)
{
	const struct riovc_gather_ring *ring = sending->source->rings;
	struct feed *feed = feed_of(sender);
	struct gather_mport *mport;
	int error;

	if (sending->source->ring_count > 1)
		return fail(-EINVAL, "an fpga has one port, and so one ring");
	if (ring->credit - FPGA_RAM_ADDRESS < FPGA_RAM_SIZE ||
	    ring->credit - CARD_REGISTER_ADDRESS <
		    CARD_ADDRESS_END - CARD_REGISTER_ADDRESS)
		return fail(
			-EINVAL,
			"an fpga cannot take credit at 0x%llx, in its registers or RAM",
			(unsigned long long)ring->credit);
	error = gather_station_attach(&sender->station, opener, ring, &mport);
	if (error)
		return error;
	feed->raw = mport->raw;
	feed->fpga = sending->fpga;
	error = start_card(feed, ring);
	feed->running = !error;
	sender->stats.rings = 1;
	return error;
}

static int push(struct riovc_gather_sender *sender)
{
	struct feed *feed = feed_of(sender);
	int error = 0;
	u32 length;

	if (!feed->batched)
		return 0;
	for (u32 done = 0; !error && done < feed->batched; done += length) {
		const u32 at = (feed->filled + done) % FPGA_RAM_SIZE;

		length = min_t(u32, feed->batched - done, PIECE - at % PIECE);
		error = put(feed, FPGA_RAM_ADDRESS + at, feed->batch + done,
			    length);
	}
	error = error ?: set(feed, CARD_FILLED, feed->filled + feed->batched);
	if (error)
		return error;
	feed->filled += feed->batched;
	feed->batched = 0;
	return 0;
}

static bool has_room(const struct feed *feed, u32 size)
{
	return feed->filled + feed->batched + size -
		       feed->reports[CARD_TAKEN] <=
	       FPGA_RAM_SIZE;
}

static int offer(struct riovc_gather_sender *sender,
		 const struct riovc_gather_frame *frame, bool more)
{
	const u32 size = RIOVC_GATHER_FRAME_SIZE(frame->length);
	struct feed *feed = feed_of(sender);
	const int error = has_room(feed, size) ? 0 : get(feed, CARD_TAKEN);

	if (error)
		return error;
	if (!has_room(feed, size) || feed->batched + size > BATCH_SIZE)
		return -EAGAIN;
	gather_write_frame(frame, feed->batch + feed->batched);
	feed->batched += size;
	/* The frame is ours now, and a failure will come again. */
	if (!more)
		push(sender);
	return 0;
}

static int settled(struct riovc_gather_sender *sender)
{
	struct feed *feed = feed_of(sender);
	int error = get(feed, CARD_SETTLED);

	if (!error && feed->reports[CARD_SETTLED] != feed->filled)
		return -EAGAIN;
	error = error ?: get(feed, CARD_UPDATES);
	error = error ?: get(feed, CARD_REQUESTS);
	error = error ?: get(feed, CARD_IN_DOUBT);
	sender->stats.in_doubt = feed->reports[CARD_IN_DOUBT];
	sender->stats.updates = feed->reports[CARD_UPDATES];
	sender->stats.requests = feed->reports[CARD_REQUESTS];
	return error;
}

/* The host goes on giving credit, so the card goes on taking it. */
static void close_feed(struct riovc_gather_sender *sender)
{
	struct feed *feed = feed_of(sender);

	if (feed->running)
		set(feed, CARD_RING_SIZE, 0);
}

const struct gather_outlet gather_fpga_outlet = {
	.size = sizeof(struct feed),
	.open = open_feed,
	.offer = offer,
	.tend = push,
	.settled = settled,
	.close = close_feed,
};
