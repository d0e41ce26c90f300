// SPDX-License-Identifier: MIT
/* XXH3 of short inputs, built in, where a library call would double the cost. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lib/channel/direct/hash.h"

/* Up to here XXH3 has no loop. */
#define SHORT_MAX 128

__flatten u64 hash_payload(const void *data, size_t length)
{
	return length <= SHORT_MAX ? XXH3_64bits(data, length) :
				     hash_long(data, length);
}
