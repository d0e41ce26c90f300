/* SPDX-License-Identifier: MIT */
/* From a document's values to keys, numbers, names and lists. */
#ifndef RIOVC_PLAN_FIELDS_H
#define RIOVC_PLAN_FIELDS_H

#include "tools/plan/document.h"

#define SCHEMA_KEYS_MAX 16

struct schema {
	const char *what; /* such as "a node" */
	const char *keys[SCHEMA_KEYS_MAX];
	u32 required; /* this many keys, from the first */
};

struct field {
	const char *key;
	const struct value *value; /* NULL if absent or empty */
};

/* Text that grows as "a, b, c", for messages that say what is allowed. */
struct choices {
	char text[400];
};

void choices_add(struct choices *choices, const char *word);

/* @fields gets one entry for each of the schema's keys, in their order. */
int fields_read(const struct blame *blame, const struct value *mapping,
		const struct schema *schema, struct field *fields);
int field_expect(const struct blame *blame, const struct field *field,
		 enum value_kind kind);

/* These leave *@number alone if the field is absent. */
int field_u64(const struct blame *blame, const struct field *field, u64 least,
	      u64 most, u64 *number);
int field_u32(const struct blame *blame, const struct field *field, u32 least,
	      u32 most, u32 *number);
/* Likewise. */
int field_flag(const struct blame *blame, const struct field *field,
	       bool *flag);

/* NULL if @text is a whole number, else what is wrong with it. */
const char *plan_number(const char *text, u64 *number);

#endif
