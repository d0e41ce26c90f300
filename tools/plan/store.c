// SPDX-License-Identifier: MIT
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/plan/store.h"

#define BLOCK_SIZE 0x10000
#define GRAIN sizeof(u64)

struct arena_block {
	struct arena_block *next;
	u8 bytes[] __aligned(GRAIN);
};

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
	const size_t bytes = ALIGN(count * size, GRAIN);

	if (!arena->blocks || bytes > arena->left) {
		const size_t room = max_t(size_t, bytes, BLOCK_SIZE);
		struct arena_block *block = calloc(1, sizeof(*block) + room);

		if (!block)
			return NULL;
		block->next = arena->blocks;
		arena->blocks = block;
		arena->left = room;
	}
	arena->left -= bytes;
	return arena->blocks->bytes + arena->left;
}

char *arena_text(struct arena *arena, const char *text, size_t length)
{
	char *copy = arena_alloc(arena, length + 1, 1);

	return copy ? memcpy(copy, text, length) : NULL;
}

void arena_free(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *block = arena->blocks;

		arena->blocks = block->next;
		free(block);
	}
}

static int compare_exact(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int compare_folded(const void *a, const void *b)
{
	return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

void *names_add(struct names *names, void *item)
{
	void **slot = tsearch(item, &names->root,
			      names->exact ? compare_exact : compare_folded);

	return slot ? *slot : NULL;
}

void *names_find(const struct names *names, const char *name)
{
	void **slot = tfind(&name, &names->root,
			    names->exact ? compare_exact : compare_folded);

	return slot ? *slot : NULL;
}

static void leave_to_arena(void *item)
{
}

void names_free(struct names *names)
{
	tdestroy(names->root, leave_to_arena);
}

size_t plan_control_length(const char *text)
{
	const u8 *bytes = (const u8 *)text;

	if (bytes[0] < 0x20 || bytes[0] == 0x7f)
		return 1;
	/* U+0080 to U+009F, which terminals also obey. */
	return bytes[0] == 0xc2 && (bytes[1] & 0xe0) == 0x80 ? 2 : 0;
}

void plan_explain(const struct blame *blame, u32 line, const char *format, ...)
{
	const size_t size = sizeof(blame->error->text);
	char *text = blame->error->text;
	va_list arguments;
	int used = 0;

	/* However long the path is, the cause must fit. */
	if (blame->source && line)
		used = snprintf(text, size, "%.500s:%u: ", blame->source, line);
	else if (blame->source)
		used = snprintf(text, size, "%.500s: ", blame->source);

	va_start(arguments, format);
	vsnprintf(text + used, size - used, format, arguments);
	va_end(arguments);

	for (; *text; text++)
		memset(text, '?', plan_control_length(text));
}
