/* SPDX-License-Identifier: MIT */
/*
 * YAML as a tree in which every value knows its line. libyaml's own loader
 * bounds neither nesting nor aliases, and finds anchors by linear search.
 */
#ifndef RIOVC_PLAN_DOCUMENT_H
#define RIOVC_PLAN_DOCUMENT_H

#include "tools/plan/store.h"

enum value_kind {
	VALUE_NOTHING,
	VALUE_SCALAR,
	VALUE_LIST,
	VALUE_MAPPING,
};

struct value {
	union {
		/* Trimmed, not empty, and free of control characters. */
		const char *text;
		/* In a mapping, keys and their values take turns. */
		const struct value *first;
	};
	const struct value *next;
	enum value_kind kind;
	u32 count; /* of a list's or mapping's values */
	u32 line;
};

/* The tree lives in @arena. *@root is NULL for an empty file. */
int document_parse(const struct blame *blame, struct arena *arena,
		   const u8 *text, size_t size, const struct value **root);

#endif
