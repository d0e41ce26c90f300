// SPDX-License-Identifier: MIT
/* XXH3 of short inputs, built in, where a library call would double the cost. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lib/direct/hash.h"

#define HEADER_SIZE 16

inline u64 hash_payload(const void *data, size_t length)
{
	return length <= XXH3_MIDSIZE_MAX ? XXH3_64bits(data, length) :
					    hash_long(data, length);
}

u64 hash_slot(const void *header, const void *data, size_t length)
{
	return XXH3_64bits_withSeed(header, HEADER_SIZE,
				    hash_payload(data, length));
}
