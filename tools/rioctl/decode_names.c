// SPDX-License-Identifier: MIT
/* Finding a register by any of its names, however that is spelled. */
#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/rioctl/decode_reg.h"

#define NAME_SIZE 96
/* In a key, where a port's or unit's number may stand. */
#define ANY_NUMBER '#'
#define TYPOS_MAX 2

/* NULL past the last. */
static const struct reg *reg_get(size_t index)
{
	static const struct reg *const tables[] = { common_regs, serial_regs,
						    error_regs, vendor_regs };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct reg *reg = tables[i]; reg->title; reg++)
			if (!index--)
				return reg;
	return NULL;
}

char *reg_name(const struct reg *reg)
{
	const char *names = reg->names ?: reg->ti_names;

	return must(strndup(names, strcspn(names, " ")));
}

static bool is_lower(char letter)
{
	return islower((unsigned char)letter);
}

/* Only letters and digits count, in capitals. */
static void make_key(char *key, const char *name, size_t length, bool pattern)
{
	char *end = key;

	for (size_t i = 0; i < length && end < key + NAME_SIZE - 1; i++) {
		if (pattern && name[i] == 'n' && i && !is_lower(name[i - 1]) &&
		    !is_lower(name[i + 1]))
			*end++ = ANY_NUMBER;
		else if (isalnum((unsigned char)name[i]))
			*end++ = (char)toupper((unsigned char)name[i]);
	}
	*end = '\0';
}

static bool key_matches(const char *pattern, const char *key)
{
	for (; *pattern; pattern++) {
		if (*pattern != ANY_NUMBER) {
			if (*key++ != *pattern)
				return false;
		} else if (*key == 'N' || *key == 'X') {
			key++;
		} else {
			key += strspn(key, "0123456789");
		}
	}
	return !*key;
}

/* The letters to change, add or drop. A number costs nothing. */
static u32 distance(const char *pattern, const char *key)
{
	const size_t length = strlen(key);
	u32 row[NAME_SIZE];

	for (size_t i = 0; i <= length; i++)
		row[i] = i;
	for (; *pattern; pattern++) {
		const bool number = *pattern == ANY_NUMBER;
		u32 diagonal = row[0];

		row[0] += !number;
		for (size_t i = 1; i <= length; i++) {
			const bool same = number ? strchr("0123456789N",
							  key[i - 1]) != NULL :
						   key[i - 1] == *pattern;
			const u32 gap = min_t(u32, row[i] + !number,
					      row[i - 1] + 1);
			const u32 change = diagonal + !same;

			diagonal = row[i];
			row[i] = min_t(u32, gap, change);
		}
	}
	return row[length];
}

struct search {
	char key[NAME_SIZE];
	const char *nearest;
	size_t nearest_length;
	u32 typos;
};

/* As a word of its own, which people leave out. */
static bool ends_with_kind(const char *name, size_t length)
{
	const char *kind = name + length -
			   min_t(size_t, length, strlen(" CSR"));

	return strchr(" _", *kind) &&
	       (!strncmp(kind + 1, "CSR", 3) || !strncmp(kind + 1, "CAR", 3));
}

static bool try_name(struct search *search, const char *name, size_t length)
{
	char pattern[NAME_SIZE] = "";
	u32 typos;

	make_key(pattern, name, length, true);
	/* Freescale's parts of one port leave out the Pn. */
	if (key_matches(pattern, search->key) ||
	    (!strncmp(name, "Pn", 2) && key_matches(pattern + 2, search->key)))
		return true;
	if (ends_with_kind(name, length)) {
		make_key(pattern, name, length - strlen(" CSR"), true);
		if (key_matches(pattern, search->key))
			return true;
	}
	typos = distance(pattern, search->key);
	if (typos < search->typos && 2UL * typos < strlen(search->key)) {
		search->typos = typos;
		search->nearest = name;
		search->nearest_length = length;
	}
	return false;
}

static bool try_names(struct search *search, const char *names)
{
	while (names && *names) {
		const size_t length = strcspn(names, " ");

		if (try_name(search, names, length))
			return true;
		names += length + (names[length] == ' ');
	}
	return false;
}

static const char *without_prefix(const char *name)
{
	static const char *const prefixes[] = { "CSL_SRIO_", "SRIO_", "RIO_" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncasecmp(name, prefixes[i], strlen(prefixes[i])))
			return name + strlen(prefixes[i]);
	return name;
}

int reg_find(const char *name, u32 *identity, const struct reg **found)
{
	struct search search = { .typos = TYPOS_MAX + 1 };
	const char *bare = without_prefix(name);
	const struct reg *reg;

	make_key(search.key, bare, strlen(bare), false);
	for (size_t i = 0; (reg = reg_get(i)); i++) {
		bool by_ti_name;

		if (reg->identity && reg->identity != *identity)
			continue;
		by_ti_name = try_names(&search, reg->ti_names);
		if (by_ti_name && !*identity)
			*identity = REG_IDENTITY_VENDOR_TI;
		if (by_ti_name || try_names(&search, reg->names) ||
		    try_name(&search, reg->title, strlen(reg->title))) {
			*found = reg;
			return STATUS_DONE;
		}
	}
	if (search.nearest)
		return complain(
			STATUS_USAGE,
			"no register is named '%.*s'; did you mean %.*s?",
			NAME_SIZE, name, (int)search.nearest_length,
			search.nearest);
	return complain(
		STATUS_USAGE,
		"no register is named '%.*s'; 'rioctl decode reg --list' shows the names",
		NAME_SIZE, name);
}

void reg_print_names(void)
{
	struct json_object *list = new_list();
	const struct reg *reg;

	for (size_t i = 0; (reg = reg_get(i)); i++) {
		struct json_object *record;
		char *name;

		if (reg->identity)
			continue;
		record = add_record(list);
		name = reg_name(reg);
		put_text(record, "register", name);
		put_text(record, "title", reg->title);
		put_text(record, "ti_names", reg->ti_names);
		put_text(record, "names", reg->names);
		free(name);
	}
	print_list("registers", list);
}
