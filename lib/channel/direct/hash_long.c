// SPDX-License-Identifier: MIT
/* XXH3 of a long payload. On x86-64, libxxhash picks the widest vectors. */
#ifdef __x86_64__
#include <xxh_x86dispatch.h>
#else
#define XXH_INLINE_ALL
#include <xxhash.h>
#endif

#include "lib/channel/direct/hash.h"

noinline u64 hash_long(const void *data, size_t length)
{
	return XXH3_64bits(data, length);
}
