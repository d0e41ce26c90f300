/* SPDX-License-Identifier: MIT */
/* Which key of a bundle holds which field of the evidence. */
#ifndef RIOVC_DOCTOR_SCHEMA_H
#define RIOVC_DOCTOR_SCHEMA_H

#include <common/base.h>

enum member_kind {
	MEMBER_FLAG,
	MEMBER_NUMBER, /* unsigned, of @size bytes */
	MEMBER_OPTIONAL, /* s32; -1 is null */
	MEMBER_SIGHT,
	MEMBER_NAME, /* char *, which must be there */
	MEMBER_TEXT, /* char *, or NULL */
	MEMBER_DROPS,
	MEMBER_REGISTERS, /* those of a struct riovc_snapshot */
	MEMBER_RECORD,
	MEMBER_LIST, /* a struct any_list, of up to @max items of @size bytes */
};

/* Lists of these end with an entry that has no key. */
struct member {
	const char *key;
	enum member_kind kind;
	u32 max;
	size_t offset;
	size_t size;
	const struct member *members; /* of a record, or of a list's items */
};

/* How each list of the evidence is laid out. */
struct any_list {
	void *items;
	u32 count;
};

extern const struct member evidence_members[];

/* The key of an enum riovc_snap; NULL past the last. */
const char *register_key(unsigned int reg);

#endif
