// SPDX-License-Identifier: MIT
/*
 * riovc-test: fuzz -runs=2000 -max_len=1024
 * Gather's streams. A recipe makes one of good frames, damage and garbage, since
 * no mutation finds a CRC. It goes to the decoder of files, or to a host's rings.
 */
#include <stdlib.h>

#include "lib/gather/ring.h"
#include "selftests/fuzz/support/fuzz.h"
#include "tools/common/message.h"

#define TAPE_MAX 0x10000
#define CUTS 8
#define RINGS 3
#define RING_SIZE RIOVC_GATHER_RING_MIN
#define HELD_MAX 16
#define PERIOD 16

struct tape {
	u8 bytes[TAPE_MAX + GATHER_FRAME_MAX];
	size_t length;
	u32 sequence;
};

static struct tape tape;

/* Its payload repeats the start of the tape, which nests frames in frames. */
static void add_frame(struct recipe *recipe, bool usual)
{
	static const u16 lengths[] = { 64, 65, 68, 69, 250, 1000, 4095, 4096 };
	struct riovc_gather_frame frame = {
		.payload = tape.bytes,
		.type = RIOVC_GATHER_DATA,
		.length = lengths[recipe_choice(recipe, ARRAY_SIZE(lengths))],
		.sequence = ++tape.sequence,
	};
	int size;

	if (!usual) {
		frame.type += recipe_choice(recipe, 2);
		frame.source = recipe_choice(recipe, RIOVC_GATHER_CARDS);
		frame.destination = recipe_choice(recipe, 3) - 1;
		tape.sequence += (u32)recipe_step(recipe)
				 << recipe_choice(recipe, 25);
		frame.sequence = tape.sequence;
	}
	size = riovc_gather_encode(&frame, tape.bytes + tape.length,
				   GATHER_FRAME_MAX);
	INVARIANT(size == (int)RIOVC_GATHER_FRAME_SIZE(frame.length));
	tape.length += size;
}

static void add_piece(struct recipe *recipe)
{
	const u32 kind = recipe_choice(recipe, 8);
	const size_t start = tape.length;
	size_t at;

	if (kind == 0) {
		tape.length += recipe_choice(recipe, 32);
		recipe_bytes(recipe, tape.bytes + start, tape.length - start);
		return;
	}
	add_frame(recipe, kind != 1);
	if (kind < 2 || kind > 4)
		return;
	/* From the frame's start, or back from its end. */
	at = recipe_step(recipe) + 2 * (tape.length - start);
	at = start + at % (tape.length - start);
	if (kind == 2)
		tape.length = at;
	else
		tape.bytes[at] ^= recipe_number(recipe, 1);
}

/* But for the byte that no CRC covers, and the padding. */
static bool is_encoded_at(const struct riovc_gather_frame *frame,
			  const u8 *bytes)
{
	u8 encoded[GATHER_FRAME_MAX];

	return riovc_gather_encode(frame, encoded, sizeof(encoded)) > 0 &&
	       !memcmp(encoded, bytes, GATHER_AT_ZERO) &&
	       !memcmp(encoded + GATHER_AT_PAYLOAD, bytes + GATHER_AT_PAYLOAD,
		       frame->length + GATHER_CRC_SIZE);
}

struct outcome {
	struct riovc_gather_stats stats;
	u64 digest; /* of every call, in order */
};

static void on_frame(const struct riovc_gather_frame *frame, void *user)
{
	struct outcome *outcome = user;

	INVARIANT(frame->offset + frame->length < tape.length);
	INVARIANT(is_encoded_at(frame, tape.bytes + frame->offset));
	outcome->digest = outcome->digest * 31 + frame->offset + 1;
}

static void on_damage(const struct riovc_gather_damage *damage, void *user)
{
	const u64 start = damage->offset - damage->before;
	struct outcome *outcome = user;

	INVARIANT(damage->before <= damage->offset &&
		  start + damage->length <= tape.length);
	INVARIANT(!memcmp(damage->bytes, tape.bytes + start, damage->length));
	outcome->digest = outcome->digest * 37 + damage->offset +
			  damage->source;
}

static struct outcome decode(u32 card, const u32 *cuts, size_t cut_count)
{
	struct outcome outcome = {};
	const struct riovc_gather_decoding decoding = { on_frame, on_damage,
							&outcome, card };
	struct riovc_gather_decoder *decoder;

	INVARIANT(!riovc_gather_decoder_new(&decoding, &decoder));
	for (size_t at = 0, i = 0; at < tape.length; i++) {
		const size_t length = min_t(size_t, cuts[i % cut_count],
					    tape.length - at);
		u8 *piece = fuzz_copy(tape.bytes + at, length);

		riovc_gather_decode(decoder, piece, length);
		free(piece);
		at += length;
	}
	riovc_gather_decode_end(decoder);
	INVARIANT(!riovc_gather_decoder_stat(decoder, RIOVC_GATHER_TOTAL,
					     &outcome.stats));
	riovc_gather_decoder_free(decoder);
	return outcome;
}

/* By the rule alone: each good frame that does not start within another. */
static u64 count_good_frames(void)
{
	const u8 *at = tape.bytes, *end = at + tape.length;
	struct riovc_gather_frame frame;
	u64 count = 0;

	while ((at = memmem(at, end - at, GATHER_SYNC, GATHER_SYNC_SIZE))) {
		const bool good = end - at >= GATHER_AT_PAYLOAD &&
				  gather_read_header(at, &frame) &&
				  end - at >= GATHER_AT_PAYLOAD + frame.length +
						      GATHER_CRC_SIZE &&
				  gather_payload_holds(at + GATHER_AT_PAYLOAD,
						       frame.length);

		count += good;
		at += good ? GATHER_AT_PAYLOAD + frame.length : 1;
	}
	return count;
}

static void fuzz_decoder(struct recipe *recipe)
{
	const u32 card = recipe_choice(recipe, 2) ? RIOVC_GATHER_TO_ALL : 0;
	struct outcome whole, split;
	u32 cuts[CUTS];

	for (size_t i = 0; i < CUTS; i++) {
		const u32 cut = recipe_number(recipe, 1);

		cuts[i] = 1 + (i % 2 ? cut : cut * cut / 4);
	}
	while (recipe->left && tape.length < TAPE_MAX)
		add_piece(recipe);

	whole = decode(card, &(u32){ U32_MAX }, 1);
	split = decode(card, cuts, CUTS);
	INVARIANT(!memcmp(&whole, &split, sizeof(whole)));
	INVARIANT(whole.stats.frames + whole.stats.foreign +
			  whole.stats.repeats ==
		  count_good_frames());
	INVARIANT(whole.stats.skipped + whole.stats.bytes <= tape.length);
}

/* A card that keeps to no rule but the format of its positions. */
struct host {
	struct gather_stream stream;
	struct gather_status status[RINGS];
	u32 positions[RINGS];
	struct riovc_gather_frame held[HELD_MAX];
	u32 held_count;
	u64 now;
};

static void write_piece(struct recipe *recipe, struct gather_ring *ring,
			u32 *position)
{
	tape.length = 0;
	add_piece(recipe);
	for (size_t at = 0, some; at < tape.length; at += some) {
		const u32 offset = *position % RING_SIZE;

		some = min_t(size_t, tape.length - at, RING_SIZE - offset);
		memcpy(ring->bytes + offset, tape.bytes + at, some);
		*position += some;
	}
}

static void tell(struct gather_ring *ring, u32 position, u32 flags)
{
	const u32 word = (position & ~GATHER_FLAG_BITS) |
			 (flags & GATHER_POSITION_OPEN);

	ring->status->mark.position = cpu_to_be32(word);
	ring->status->mark.check = cpu_to_be32(~word ^ flags >> 1);
}

static void check_damage(const struct riovc_gather_damage *damage, void *user)
{
	INVARIANT(damage->before <= damage->length &&
		  damage->length <= GATHER_FRAME_MAX + 2 * GATHER_CONTEXT);
}

static void receive(struct host *host)
{
	struct riovc_gather_frame *frame = &host->held[host->held_count];

	if (host->held_count == HELD_MAX ||
	    !gather_stream_next(&host->stream, host->now, frame))
		return;
	host->held_count++;
	INVARIANT(!gather_check_frame(frame));
	INVARIANT(frame->source == host->stream.card &&
		  frame->ring < host->stream.ring_count);
	/* Its payload is in bounds, though the card may have spoilt it. */
	free(fuzz_copy(frame->payload, frame->length));
}

static void release(struct host *host, u32 index)
{
	struct riovc_gather_frame *frame = &host->held[index];
	struct gather_ring *ring = &host->stream.rings[frame->ring];

	INVARIANT(gather_ring_release(ring, frame) != -EINVAL);
	INVARIANT(gather_ring_release(ring, frame) == -EINVAL);
	*frame = host->held[--host->held_count];
}

static void tend(struct host *host, struct gather_ring *ring)
{
	const u64 limit = ring->limit;
	struct gather_update update;

	gather_ring_look(ring);
	gather_ring_listen(&host->stream, ring);
	if (gather_ring_update(&host->stream, ring, host->now, &update))
		INVARIANT(ring->limit >= limit &&
			  ring->limit <= ring->received + RING_SIZE / 2);
}

static void step(struct host *host, struct recipe *recipe)
{
	const u32 code = recipe_number(recipe, 1);
	const u32 index = code / 16 % host->stream.ring_count;
	struct gather_ring *ring = &host->stream.rings[index];
	u32 *position = &host->positions[index];

	switch (code % 16) {
	case 0:
		*position += (u32)recipe_step(recipe)
			     << recipe_choice(recipe, 25);
		break;
	case 1:
		tell(ring, *position, recipe_number(recipe, 1));
		break;
	case 2:
		gather_write_request(&(struct riovc_gather_source){},
				     recipe_choice(recipe, 2),
				     ring->status->request);
		break;
	case 3:
		recipe_bytes(recipe,
			     (u8 *)ring->status +
				     recipe_choice(recipe,
						   sizeof(*ring->status)),
			     1);
		break;
	case 4:
		host->now += recipe_number(recipe, 1);
		tend(host, ring);
		break;
	case 5 ... 6:
		if (host->held_count)
			release(host, recipe_choice(recipe, host->held_count));
		break;
	case 7 ... 10:
		receive(host);
		break;
	case 11:
		write_piece(recipe, ring, position);
		break;
	default:
		write_piece(recipe, ring, position);
		tell(ring, *position, 0);
	}
	INVARIANT(!ring->heard || (ring->freed <= ring->scanner.at &&
				   ring->scanner.at <= ring->received));
}

static void fuzz_rings(struct recipe *recipe)
{
	const u32 count = 1 + recipe_choice(recipe, RINGS);
	const bool credited = count > 1 || recipe_choice(recipe, 2);
	struct gather_ring *rings = must(calloc(count, sizeof(*rings)));
	struct host host = { .stream = { .rings = rings,
					 .ring_count = count,
					 .damage = check_damage,
					 .period = PERIOD } };

	for (u32 i = 0; i < count; i++) {
		rings[i].bytes = must(calloc(RING_SIZE, 1));
		rings[i].status = &host.status[i];
		rings[i].size = RING_SIZE;
		rings[i].credited = credited;
	}
	while (recipe->left)
		step(&host, recipe);
	for (u32 i = 0; i < count; i++)
		free(rings[i].bytes);
	free(rings);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct recipe recipe = { data, size };

	memset(tape.bytes, 0, GATHER_FRAME_MAX);
	tape.length = 0;
	tape.sequence = 0;
	if (recipe_choice(&recipe, 2))
		fuzz_rings(&recipe);
	else
		fuzz_decoder(&recipe);
	return 0;
}
