// SPDX-License-Identifier: MIT
/*
 * Storing whole lines, past the caches. A write-combining window then sends no
 * partial write. In ordinary memory it spares the writer fetching each line
 * from the reader's cache, only to overwrite it.
 */
#include "lib/channel/direct/slot.h"

#if defined(__x86_64__) && !defined(__CHECKER__)
#include <immintrin.h>

static inline void stream_lines(u8 *to, const u8 *from, u32 length)
{
	u32 at;

#pragma GCC unroll 8
	for (at = 0; at < length; at += sizeof(__m128i))
		_mm_stream_si128((void *)(to + at),
				 _mm_loadu_si128((const void *)(from + at)));
}

/* More of a payload fits the store queue, and drains behind the next hash. */
__attribute__((target("avx512f"))) static void stream_wide(u8 *to,
							   const u8 *from,
							   u32 length)
{
	u32 at;

	for (at = 0; at < length; at += sizeof(__m512i))
		_mm512_stream_si512((void *)(to + at),
				    _mm512_loadu_si512(from + at));
}

static void stream_many_lines(u8 *to, const u8 *from, u32 length)
{
	if (__builtin_cpu_supports("avx512f"))
		stream_wide(to, from, length);
	else
		stream_lines(to, from, length);
}
#else
#define stream_lines memcpy
#define stream_many_lines memcpy
#endif

void stream_payload(u8 *to, const u8 *from, u32 length)
{
	const u32 whole = length - length % SLOT_LINE;
	u8 last[SLOT_LINE] = {};

	memcpy(last, from + whole, length - whole);
	stream_many_lines(to, from, whole);
	if (whole != length)
		stream_lines(to + whole, last, SLOT_LINE);
}

void stream_slots(u8 *base, const struct port_span *spans,
		  const struct short_slot *slots, u32 count)
{
	for (; count; count--, spans++, slots++) {
		const u8 *from = (const u8 *)slots;
		u8 *to = base + spans->offset;

		if (spans->length > SLOT_LINE)
			stream_lines(to + SLOT_LINE, from + SLOT_LINE,
				     SLOT_LINE);
		stream_lines(to, from, SLOT_LINE);
	}
}
