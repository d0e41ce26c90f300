/* SPDX-License-Identifier: MIT */
/*
 * Results. A command puts each field into a JSON object once, and the text
 * form is drawn from that object, so the two cannot drift apart.
 */
#ifndef TOOLS_OUTPUT_H
#define TOOLS_OUTPUT_H

#include <json.h>
#include <stdio.h>

#include <common/base.h>

struct json_object *new_record(void);
struct json_object *new_list(void);
/* Each returns the empty record or list that it added. */
struct json_object *add_record(struct json_object *list);
struct json_object *put_record(struct json_object *record, const char *key);
struct json_object *put_list(struct json_object *record, const char *key);

/* NULL is null, or "-" in text. */
void put_text(struct json_object *record, const char *key, const char *text);
void put_number(struct json_object *record, const char *key, u64 value);
/* A negative value is null. */
void put_optional(struct json_object *record, const char *key, s64 value);
/* A number in JSON, and at least eight hex digits in text. */
void put_hex(struct json_object *record, const char *key, u64 value);
/* A measurement, which is rounded; and a setting, which is not. */
void put_real(struct json_object *record, const char *key, double value);
void put_exact(struct json_object *record, const char *key, double value);
void put_flag(struct json_object *record, const char *key, bool value);
/* A negative value is null; else as put_exact(). */
void put_known(struct json_object *record, const char *key, double value);
/* The name of each bit of @bits that has one, from the top: a list of texts. */
void put_names(struct json_object *record, const char *key, u32 bits,
	       const char *(*name)(u32 bit));
/* Counters up to the first with no name. Text leaves out those that are 0. */
void put_counters(struct json_object *record, const char *key,
		  const char *(*name)(unsigned int index), const u64 *values);

/*
 * Each of these frees its argument.
 *
 * A list is {"@key": [...]} in JSON. In text it is a table, followed by one for
 * each record or list inside its records, led by their first column.
 */
void print_list(const char *key, struct json_object *list);
/* The same for a record of several lists. */
void print_lists(struct json_object *document);
/* For records that hold only a list @inner: its records stand side by side. */
void print_side_by_side(const char *key, struct json_object *list,
			const char *inner);
/* In text, a line for each field. */
void print_record(struct json_object *record);
/* One line of a stream. */
void print_line(FILE *stream, struct json_object *record);

/* Fail unless all that was printed has been written. */
int print_flush(void);

#endif
