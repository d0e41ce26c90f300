// SPDX-License-Identifier: MIT
/*
 * Each message is a stretch of one repeating random sequence, so filling and
 * checking cost a copy and a comparison, on either byte order.
 */
#include "tools/rioctl/pattern.h"

/* Both are prime, so no window or frame size brings the same bytes back. */
#define PERIOD 65521
#define MESSAGE_STRIDE 8191

#define SEGMENT_MAX 4096

static const u8 *sequence_at(u64 number, size_t offset)
{
	static u8 sequence[PERIOD + SEGMENT_MAX];
	static bool ready;

	if (!ready) {
		u32 state = 1;

		for (size_t i = 0; i < PERIOD; i++) {
			state = state * 1664525 + 1013904223;
			sequence[i] = state >> 24;
		}
		memcpy(sequence + PERIOD, sequence, SEGMENT_MAX);
		ready = true;
	}
	return sequence + (number * MESSAGE_STRIDE + offset) % PERIOD;
}

void pattern_fill(struct riovc_buf *buf, u64 number)
{
	for (size_t offset = 0; buf; buf = riovc_buf_next(buf)) {
		const size_t size = riovc_buf_size(buf);

		if (size)
			memcpy(riovc_buf_data(buf), sequence_at(number, offset),
			       size);
		offset += size;
	}
}

bool pattern_matches(const struct riovc_buf *buf, u64 number, size_t length)
{
	size_t offset = 0;

	for (; buf; buf = riovc_buf_next(buf)) {
		const size_t size = riovc_buf_size(buf);

		if (size && memcmp(riovc_buf_data(buf),
				   sequence_at(number, offset), size) != 0)
			return false;
		offset += size;
	}
	return offset == length;
}
