// SPDX-License-Identifier: MIT
/*
 * Storing a long payload in whole lines, past the caches. A write-combining
 * window then sends no partial write. In ordinary memory it spares the writer
 * fetching each line from the reader's cache, only to overwrite it.
 */
#include "lib/direct/slot.h"

#if defined(__x86_64__) && !defined(__CHECKER__)
#include <immintrin.h>

__attribute__((target("avx512f"))) static void stream_avx512(u8 *to,
							     const u8 *from,
							     u32 length)
{
	u32 at;

	for (at = 0; at < length; at += sizeof(__m512i))
		_mm512_stream_si512((void *)(to + at),
				    _mm512_loadu_si512(from + at));
}

static void stream_sse2(u8 *to, const u8 *from, u32 length)
{
	u32 at;

	for (at = 0; at < length; at += sizeof(__m128i))
		_mm_stream_si128((void *)(to + at),
				 _mm_loadu_si128((const void *)(from + at)));
}

static void stream_lines(u8 *to, const u8 *from, u32 length)
{
	if (__builtin_cpu_supports("avx512f"))
		stream_avx512(to, from, length);
	else
		stream_sse2(to, from, length);
}
#else
static void stream_lines(u8 *to, const u8 *from, u32 length)
{
	memcpy(to, from, length);
}
#endif

void slot_stream(u8 *to, const u8 *from, u32 length)
{
	const u32 whole = length - length % SLOT_LINE;
	u8 last[SLOT_LINE] = {};

	memcpy(last, from + whole, length - whole);
	stream_lines(to, from, whole);
	if (whole != length)
		stream_lines(to + whole, last, SLOT_LINE);
}
