/* SPDX-License-Identifier: MIT */
/* Search trees of structures that begin with their key, and a few list idioms. */
#ifndef RIOVCD_INDEX_H
#define RIOVCD_INDEX_H

#include <search.h>
#include <stdlib.h>

#include <common/list.h>

#include "tools/common/message.h"

/* Times are in milliseconds. */
#define NEVER U64_MAX

static inline int by_name(const void *a, const void *b)
{
	return strcmp(a, b);
}

static inline int by_number(const void *a, const void *b)
{
	return (*(const u32 *)a > *(const u32 *)b) -
	       (*(const u32 *)a < *(const u32 *)b);
}

static inline void *index_find(void *const *root, const void *key,
			       __compar_fn_t compare)
{
	void **slot = tfind(key, root, compare);

	return slot ? *slot : NULL;
}

static inline void index_add(void **root, void *entry, __compar_fn_t compare)
{
	must(tsearch(entry, root, compare));
}

static inline void enqueue_once(struct list_head *node, struct list_head *queue)
{
	if (list_empty(node))
		list_add_tail(node, queue);
}

#endif
