// SPDX-License-Identifier: MIT
/* Sixteen sources have more rings than an mport has windows, so they share. */
#include "lib/gather/cover.h"

/* A Freescale mport has no more. */
#define WINDOWS_MAX 4
/* Channels want windows too, so use fewer where memory is easy to find. */
#define WINDOWS_FEW 2
#define EASY_SIZE 0x400000

static struct gather_block around(struct gather_block a,
				  const struct gather_block *b)
{
	while (a.size < b->size || !gather_block_holds(&a, b->address)) {
		a.size *= 2;
		a.address &= ~(a.size - 1);
	}
	return a;
}

/* The smallest block that holds two of them, and whether it holds only those. */
static struct gather_block closest_pair(const struct gather_block *blocks,
					u32 count, bool *snug)
{
	struct gather_block best = { .size = U64_MAX };

	for (u32 i = 0; i < count; i++) {
		for (u32 j = 0; j < i; j++) {
			const struct gather_block both = around(blocks[i],
								&blocks[j]);

			*snug = both.size <= blocks[i].size + blocks[j].size;
			if (*snug)
				return both;
			if (both.size < best.size)
				best = both;
		}
	}
	return best;
}

u32 gather_cover(struct gather_block *blocks, u32 count)
{
	while (count > 1) {
		bool snug = false;
		const struct gather_block both = closest_pair(blocks, count,
							      &snug);
		u32 kept = 0;

		if (!snug && count <= (both.size > EASY_SIZE ? WINDOWS_MAX :
							       WINDOWS_FEW))
			break;
		for (u32 i = 0; i < count; i++)
			if (blocks[i].size > both.size ||
			    !gather_block_holds(&both, blocks[i].address))
				blocks[kept++] = blocks[i];
		blocks[kept] = both;
		count = kept + 1;
	}
	return count;
}
