// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <inttypes.h>
#include <libsmartcols.h>
#include <math.h>
#include <stdlib.h>

#include "tools/common/globals.h"
#include "tools/common/message.h"
#include "tools/common/output.h"

static struct json_object *put(struct json_object *record, const char *key,
			       struct json_object *value)
{
	if (json_object_object_add(record, key, value))
		must(NULL);
	return value;
}

/* A value's user data is its text form. Only records and lists have none. */
static void put_cell(struct json_object *record, const char *key,
		     struct json_object *value, char *text)
{
	json_object_set_userdata(must(value), text, json_object_free_userdata);
	put(record, key, value);
}

static const char *cell_text(struct json_object *value)
{
	return value ? json_object_get_userdata(value) : "-";
}

struct json_object *new_record(void)
{
	return must(json_object_new_object());
}

struct json_object *new_list(void)
{
	return must(json_object_new_array());
}

struct json_object *add_record(struct json_object *list)
{
	struct json_object *record = new_record();

	if (json_object_array_add(list, record))
		must(NULL);
	return record;
}

struct json_object *put_record(struct json_object *record, const char *key)
{
	return put(record, key, new_record());
}

struct json_object *put_list(struct json_object *record, const char *key)
{
	return put(record, key, new_list());
}

void put_text(struct json_object *record, const char *key, const char *text)
{
	char *valid;

	if (!text) {
		put(record, key, NULL);
		return;
	}
	valid = escape_text(text, false);
	put_cell(record, key, json_object_new_string(valid),
		 must(strdup(text)));
	free(valid);
}

void put_number(struct json_object *record, const char *key, u64 value)
{
	put_cell(record, key, json_object_new_uint64(value),
		 format_text("%" PRIu64, value));
}

void put_optional(struct json_object *record, const char *key, s64 value)
{
	if (value < 0)
		put(record, key, NULL);
	else
		put_number(record, key, value);
}

void put_hex(struct json_object *record, const char *key, u64 value)
{
	put_cell(record, key, json_object_new_uint64(value),
		 format_text("0x%08" PRIx64, value));
}

static void put_digits(struct json_object *record, const char *key, char *text)
{
	/* json-c keeps these digits as the user data, and prints them too. */
	put(record, key,
	    must(json_object_new_double_s(strtod(text, NULL), text)));
	free(text);
}

void put_real(struct json_object *record, const char *key, double value)
{
	/* At least three digits that count, and never an exponent. */
	const int zeros = value > 0 && value < 1 ? (int)ceil(-log10(value)) : 0;

	put_digits(record, key, format_text("%.*f", zeros + 2, value));
}

void put_exact(struct json_object *record, const char *key, double value)
{
	put_digits(record, key, format_text("%.9g", value));
}

void put_known(struct json_object *record, const char *key, double value)
{
	if (value < 0)
		put(record, key, NULL);
	else
		put_exact(record, key, value);
}

void put_names(struct json_object *record, const char *key, u32 bits,
	       const char *(*name)(u32 bit))
{
	struct json_object *names = new_list();
	char *text = NULL;

	for (u32 bit = 1U << 31; bit; bit >>= 1) {
		const char *word = bits & bit ? name(bit) : NULL;

		if (!word)
			continue;
		if (json_object_array_add(names,
					  must(json_object_new_string(word))))
			must(NULL);
		append(&text, "%s%s", text ? "," : "", word);
	}
	put_cell(record, key, names, text ?: must(strdup("-")));
}

void put_flag(struct json_object *record, const char *key, bool value)
{
	put_cell(record, key, json_object_new_boolean(value),
		 must(strdup(value ? "yes" : "no")));
}

void put_counters(struct json_object *record, const char *key,
		  const char *(*name)(unsigned int index), const u64 *values)
{
	struct json_object *counters = new_record();
	char *text = NULL;

	for (unsigned int i = 0; name(i); i++) {
		put_number(counters, name(i), values[i]);
		if (values[i])
			append(&text, "%s%s=%" PRIu64, text ? "," : "", name(i),
			       values[i]);
	}
	put_cell(record, key, counters, text ?: must(strdup("-")));
}

static void print_json(FILE *stream, struct json_object *document)
{
	const char *text = json_object_to_json_string_ext(
		document, JSON_C_TO_STRING_NOSLASHESCAPE);

	fprintf(stream, "%s\n", (char *)must((char *)text));
}

/* The first line of a table brings its columns into being. */
static void set_cell(struct libscols_table *table, struct libscols_line *line,
		     size_t column, const char *key, struct json_object *value)
{
	if (column == scols_table_get_ncols(table)) {
		const bool number = json_object_is_type(value, json_type_int) ||
				    json_object_is_type(value,
							json_type_double);
		char *heading = must(strdup(key));

		for (char *letter = heading; *letter; letter++)
			*letter = (char)toupper((unsigned char)*letter);
		must(scols_table_new_column(table, heading, 0,
					    number ? SCOLS_FL_RIGHT : 0));
		free(heading);
	}
	if (scols_line_set_data(line, column, cell_text(value)))
		must(NULL);
}

/* Returns the column after the last. */
static size_t set_cells(struct libscols_table *table,
			struct libscols_line *line, size_t column,
			struct json_object *record)
{
	json_object_object_foreach(record, key, value) {
		if (cell_text(value))
			set_cell(table, line, column++, key, value);
	}
	return column;
}

static void add_line(struct libscols_table *table, struct json_object *parent,
		     struct json_object *record)
{
	struct libscols_line *line = must(scols_table_new_line(table, NULL));
	size_t column = 0;

	if (parent) {
		const struct json_object_iterator first =
			json_object_iter_begin(parent);

		set_cell(table, line, column++,
			 json_object_iter_peek_name(&first),
			 json_object_iter_peek_value(&first));
	}
	set_cells(table, line, column, record);
}

static void add_lines(struct libscols_table *table, struct json_object *parent,
		      struct json_object *records)
{
	if (!json_object_is_type(records, json_type_array)) {
		add_line(table, parent, records);
		return;
	}
	for (size_t i = 0; i < json_object_array_length(records); i++)
		add_line(table, parent, json_object_array_get_idx(records, i));
}

static struct libscols_table *new_table(void)
{
	struct libscols_table *table = must(scols_new_table());

	/* Fitting a table to a narrow terminal would cut its numbers. */
	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	scols_table_set_column_separator(table, "  ");
	return table;
}

static void finish_table(struct libscols_table *table, const char *before)
{
	if (scols_table_get_nlines(table)) {
		fputs(before, stdout);
		scols_print_table(table);
	}
	scols_unref_table(table);
}

static void print_inner_table(struct json_object *list, const char *key)
{
	struct libscols_table *table = new_table();

	for (size_t i = 0; i < json_object_array_length(list); i++) {
		struct json_object *record = json_object_array_get_idx(list, i);

		add_lines(table, record, json_object_object_get(record, key));
	}
	finish_table(table, "\n");
}

static void print_inner_tables(struct json_object *list)
{
	json_object_object_foreach(json_object_array_get_idx(list, 0), key,
				   value) {
		if (!cell_text(value))
			print_inner_table(list, key);
	}
}

static void print_tables(struct json_object *list)
{
	struct libscols_table *table = new_table();

	add_lines(table, NULL, list);
	finish_table(table, "");
	print_inner_tables(list);
}

static void print_each_list(struct json_object *document)
{
	struct json_object_iter member;
	const char *gap = "";

	json_object_object_foreachC(document, member)
	{
		if (!json_object_array_length(member.val))
			continue;
		fputs(gap, stdout);
		print_tables(member.val);
		gap = "\n";
	}
}

void print_lists(struct json_object *document)
{
	if (globals.json)
		print_json(stdout, document);
	else
		print_each_list(document);
	json_object_put(document);
}

void print_list(const char *key, struct json_object *list)
{
	struct json_object *document = new_record();

	put(document, key, list);
	print_lists(document);
}

void print_side_by_side(const char *key, struct json_object *list,
			const char *inner)
{
	struct libscols_table *table;
	struct json_object *all;

	if (globals.json || !json_object_array_length(list)) {
		print_list(key, list);
		return;
	}
	table = new_table();
	all = new_list();
	for (size_t i = 0; i < json_object_array_length(list); i++) {
		struct json_object *sides = json_object_object_get(
			json_object_array_get_idx(list, i), inner);
		struct libscols_line *line =
			must(scols_table_new_line(table, NULL));

		for (size_t j = 0, column = 0;
		     j < json_object_array_length(sides); j++) {
			struct json_object *side =
				json_object_array_get_idx(sides, j);

			column = set_cells(table, line, column, side);
			if (json_object_array_add(all, json_object_get(side)))
				must(NULL);
		}
	}
	finish_table(table, "");
	print_inner_tables(all);
	json_object_put(all);
	json_object_put(list);
}

/* Built whole, since another process may be writing to the same stream. */
static void print_fields(FILE *stream, struct json_object *record,
			 const char *separator, int key_width)
{
	char *line = NULL;

	json_object_object_foreach(record, key, value) {
		char *text = escape_text(cell_text(value), true);

		append(&line, "%s%-*s %s", line ? separator : "", key_width,
		       key, text);
		free(text);
	}
	fprintf(stream, "%s\n", line ?: "");
	free(line);
}

void print_record(struct json_object *record)
{
	if (globals.json)
		print_json(stdout, record);
	else
		print_fields(stdout, record, "\n", 16);
	json_object_put(record);
}

void print_line(FILE *stream, struct json_object *record)
{
	if (globals.json)
		print_json(stream, record);
	else
		print_fields(stream, record, "  ", 0);
	fflush(stream);
	json_object_put(record);
}

int print_flush(void)
{
	if (!fflush(stdout) && !ferror(stdout))
		return STATUS_DONE;
	return complain(STATUS_FAILED, "cannot write to standard output: %m");
}
