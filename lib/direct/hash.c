// SPDX-License-Identifier: MIT
/* XXH3 of short inputs, built in, where a library call would double the cost. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lib/direct/hash.h"

__attribute__((flatten)) u64 hash_payload(const void *data, size_t length)
{
	return length <= XXH3_MIDSIZE_MAX ? XXH3_64bits(data, length) :
					    hash_long(data, length);
}
