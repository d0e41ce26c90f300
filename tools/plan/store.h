/* SPDX-License-Identifier: MIT */
/* Memory that is freed all at once, tables of names, and error messages. */
#ifndef RIOVC_PLAN_STORE_H
#define RIOVC_PLAN_STORE_H

#include "tools/plan/plan.h"

struct arena {
	struct arena_block *blocks;
	size_t left;
};

/* Zeroed, or NULL. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
char *arena_text(struct arena *arena, const char *text, size_t length);
void arena_free(struct arena *arena);

/* A search tree of things whose first member is their name. */
struct names {
	void *root;
	bool exact; /* letter case matters */
};

/* Returns what has the name now: @item or an earlier one. NULL: no memory. */
void *names_add(struct names *names, void *item);
void *names_find(const struct names *names, const char *name);
void names_free(struct names *names);

struct plan_store {
	struct arena arena;
	struct names nodes;
	struct names channels;
	struct names groups;
	struct names multicasts;
	struct names sources;
	const struct plan_node **by_id;
	const struct plan_node **by_mport;
};

/* Where errors go. Without a source or a line, they name none. */
struct blame {
	const char *source;
	struct plan_error *error;
};

__printf(3, 4) void plan_explain(const struct blame *blame, u32 line,
				 const char *format, ...);

#define plan_refuse(blame, line, ...) \
	(plan_explain(blame, line, __VA_ARGS__), -EINVAL)

static inline int plan_no_memory(const struct blame *blame)
{
	plan_explain(blame, 0, "out of memory");
	return -ENOMEM;
}

/* The length of the control character that @text starts with, or 0. */
size_t plan_control_length(const char *text);

#endif
