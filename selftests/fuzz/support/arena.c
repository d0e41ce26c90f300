// SPDX-License-Identifier: MIT
/* A plan's arena is one block to ASan, so the link puts a red zone after each part. */
#include <sanitizer/asan_interface.h>

#include "tools/plan/store.h"

#define RED_ZONE 32

void *__real_arena_alloc(struct arena *arena, size_t count, size_t size);
void *__wrap_arena_alloc(struct arena *arena, size_t count, size_t size);

void *__wrap_arena_alloc(struct arena *arena, size_t count, size_t size)
{
	u8 *part = __real_arena_alloc(arena, count * size + RED_ZONE, 1);

	if (part)
		__asan_poison_memory_region(part + count * size, RED_ZONE);
	return part;
}
