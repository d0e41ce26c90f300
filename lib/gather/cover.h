/* SPDX-License-Identifier: MIT */
#ifndef RIOVC_LIB_GATHER_COVER_H
#define RIOVC_LIB_GATHER_COVER_H

#include <common/base.h>

/* Its size is a power of two, and its address a multiple of that. */
struct gather_block {
	u64 address;
	u64 size;
};

static inline bool gather_block_holds(const struct gather_block *block,
				      u64 address)
{
	return address - block->address < block->size;
}

/* Replace @blocks by the few windows that cover them, and return how many. */
u32 gather_cover(struct gather_block *blocks, u32 count);

#endif
