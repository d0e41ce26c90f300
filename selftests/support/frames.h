/* SPDX-License-Identifier: MIT */
/* Streams of gather's frames, made and damaged at will. */
#ifndef RIOVC_SELFTESTS_FRAMES_H
#define RIOVC_SELFTESTS_FRAMES_H

#include "lib/gather/wire.h"
#include "selftests/support/check.h"

#define TAPE_SIZE 0x400000
#define TAPE_FRAMES 0x4000

struct tape {
	u8 bytes[TAPE_SIZE];
	size_t length;
	u32 intact[TAPE_FRAMES]; /* the sequence numbers that must be delivered */
	u32 intact_count;
};

static inline u8 *tape_grow(struct tape *tape, size_t length)
{
	REQUIRE(length <= TAPE_SIZE - tape->length);
	tape->length += length;
	return tape->bytes + tape->length - length;
}

/* Every payload holds a sync word and what looks like the start of a header. */
static inline void payload_fill(u8 *payload, u32 length, u32 sequence)
{
	static const u8 decoy[10] = GATHER_SYNC "\xeb\x90";

	pattern_fill(payload, length, sequence);
	memcpy(payload + sequence % 50, decoy, sizeof(decoy));
}

static inline bool payload_is_right(const struct riovc_gather_frame *frame)
{
	u8 payload[RIOVC_GATHER_PAYLOAD_MAX];

	payload_fill(payload, frame->length, frame->sequence);
	return !memcmp(payload, frame->payload, frame->length);
}

static inline u8 *tape_add(struct tape *tape, struct riovc_gather_frame frame)
{
	const u32 size = RIOVC_GATHER_FRAME_SIZE(frame.length);
	u8 *bytes = tape_grow(tape, size);

	payload_fill(bytes + GATHER_AT_PAYLOAD, frame.length, frame.sequence);
	frame.payload = bytes + GATHER_AT_PAYLOAD;
	frame.type = frame.type ?: RIOVC_GATHER_DATA;
	REQUIRE(riovc_gather_encode(&frame, bytes, size) == (int)size);
	return bytes;
}

static inline u8 *tape_frame(struct tape *tape, u32 sequence, u32 length)
{
	return tape_add(tape, (struct riovc_gather_frame){ .sequence = sequence,
							   .length = length });
}

static inline void tape_intact(struct tape *tape, u32 sequence, u32 length)
{
	tape_frame(tape, sequence, length);
	tape->intact[tape->intact_count++] = sequence;
}

static inline void tape_harm(struct tape *tape, u32 sequence, u32 length,
			     u32 *random)
{
	const size_t start = tape->length;
	u8 *bytes = tape_frame(tape, sequence, length);
	u32 at = next_random(random) %
		 (next_random(random) % 2 ? GATHER_AT_ZERO : length + 27);

	/* No CRC covers the zero byte. */
	at += at >= GATHER_AT_ZERO;
	if (next_random(random) % 2)
		bytes[at] ^= BIT(next_random(random) % 8);
	else
		tape->length = start + min_t(u32, at, length + 24);
}

/* @count frames from @first, of which the first and the last are intact. */
static inline void tape_hostile(struct tape *tape, u32 first, u32 count,
				u32 *random)
{
	for (u32 i = 0; i < count; i++) {
		const u32 lengths[] = { 64, 4096,
					64 + next_random(random) % 200,
					64 + next_random(random) % 4033 };
		const u32 length = lengths[next_random(random) % 4];
		const u32 garbage = next_random(random) % 300;

		if (!(next_random(random) % 5))
			pattern_fill(tape_grow(tape, garbage), garbage,
				     *random);
		if (i && i < count - 1 && !(next_random(random) % 3))
			tape_harm(tape, first + i, length, random);
		else
			tape_intact(tape, first + i, length);
	}
}

#endif
