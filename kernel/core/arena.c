// SPDX-License-Identifier: MIT
/*
 * Arenas. Inbound windows are few, so channels share them, and leave half to
 * raw users. Peers keep windows on an arena, so it lasts as long as the core.
 */
#include <common/regs.h>

#include "kernel/core/landing.h"

#define ARENAS_TSI721 4
#define ARENAS_OTHER 2

/*
 * The upper half of 34 bits, which devices seldom use. The place in it is
 * random, so that a writer who has not heard of our reboot misses.
 */
#define ARENA_SPACE (1ULL << (RIOVC_ADDRESS_BITS - 1))
#define PLACES_TRIED 8

static int map_somewhere(struct riovc_core *core, struct arena *arena,
			 const char **why)
{
	int error = -EADDRINUSE;
	unsigned int tries;

	for (tries = 0; error == -EADDRINUSE && tries < PLACES_TRIED; tries++) {
		const u64 place = (u64)core->ops->random(core->host) *
				  arena->memory.size;

		error = riovc_window_map(
			core, &arena->window, &arena->memory,
			ARENA_SPACE | (place & (ARENA_SPACE - 1)), why);
	}
	return error;
}

static struct arena *add_arena(struct riovc_core *core, const char **why)
{
	const struct riovc_memory_ops *ops = core->ops->memory;
	struct arena *arena = env_zalloc(sizeof(*arena));

	if (!arena)
		return NULL;
	arena->memory.kind = RIOVC_MEMORY_WINDOW;
	arena->memory.size = core->config.arena_size;
	if (ops->acquire(core->host, NULL, &arena->memory, why))
		goto free_arena;
	if (map_somewhere(core, arena, why))
		goto release_memory;

	INIT_LIST_HEAD(&arena->extents);
	list_add_tail(&arena->node, &core->direct.arenas);
	return arena;

release_memory:
	ops->release(core->host, &arena->memory);
free_arena:
	env_free(arena);
	return NULL;
}

/* Take the first gap that is large enough. */
static bool carve(struct arena *arena, struct extent *extent, u32 size)
{
	struct list_head *after = &arena->extents;
	struct extent *other;
	u32 offset = 0;

	list_for_each_entry(other, &arena->extents, node) {
		if (other->offset - offset >= size)
			break;
		offset = other->offset + other->size;
		after = &other->node;
	}
	if (arena->memory.size - offset < size)
		return false;

	extent->arena = arena;
	extent->offset = offset;
	extent->size = size;
	list_add(&extent->node, after);
	/* It held another process's messages. */
	memset((u8 *)arena->memory.cpu + offset, 0, size);
	return true;
}

int riovc_extent_get(struct riovc_core *core, struct extent *extent, u32 size,
		     const char **why)
{
	int spare = core->identity == REG_IDENTITY_TSI721 ? ARENAS_TSI721 :
							    ARENAS_OTHER;
	struct arena *arena;

	list_for_each_entry(arena, &core->direct.arenas, node) {
		if (carve(arena, extent, size))
			return 0;
		spare--;
	}
	*why = "the inbound windows for channels are full; see the module's arena parameter";
	arena = spare > 0 ? add_arena(core, why) : NULL;
	if (!arena || !carve(arena, extent, size))
		return -ENOSPC;
	*why = NULL;
	return 0;
}

void riovc_extent_put(struct extent *extent)
{
	list_del(&extent->node);
}

/* Not at stop, since applications may hold messages in them. */
void riovc_arenas_free(struct riovc_core *core)
{
	struct arena *arena, *next;

	list_for_each_entry_safe(arena, next, &core->direct.arenas, node) {
		core->ops->memory->release(core->host, &arena->memory);
		env_free(arena);
	}
}
