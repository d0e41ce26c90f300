// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <yaml.h>

#include "tools/plan/document.h"

#define SCALAR_MAX 255
#define TAG_DIRECTIVES_MAX 16

/* A value, and what it would amount to with its aliases written out. */
struct measured {
	struct value *value;
	u32 weight;
	u32 height;
};

struct anchor {
	const char *name;
	struct measured target; /* no value while it is still being read */
};

/* A value that is being read. */
struct level {
	struct measured item;
	struct anchor *anchor; /* or NULL */
	const struct value **tail; /* of a list or mapping; else NULL */
};

struct reader {
	const struct blame *blame;
	struct arena *arena;
	yaml_parser_t parser;
	yaml_event_t event;
	struct names anchors;
	const u8 *text;
	size_t size;
	size_t offset;
	u32 weight;
};

static bool too_many_tags(const yaml_parser_t *parser)
{
	return parser->tag_directives.top - parser->tag_directives.start >
	       TAG_DIRECTIVES_MAX;
}

/* libyaml takes quadratic time over %TAG lines, all within one call. */
static int feed(void *data, unsigned char *buffer, size_t room, size_t *given)
{
	struct reader *reader = data;

	*given = min_t(size_t, room, reader->size - reader->offset);
	memcpy(buffer, reader->text + reader->offset, *given);
	reader->offset += *given;
	return !too_many_tags(&reader->parser);
}

static u32 line_at(const struct reader *reader, size_t offset)
{
	u32 line = 1;
	size_t i;

	for (i = 0; i < offset && i < reader->size; i++)
		line += reader->text[i] == '\n';
	return line;
}

static int refuse_syntax(const struct reader *reader)
{
	const yaml_parser_t *parser = &reader->parser;
	const u32 line = parser->problem_mark.line + 1;
	const struct blame *blame = reader->blame;

	if (parser->error == YAML_MEMORY_ERROR)
		return plan_no_memory(blame);
	if (too_many_tags(parser))
		return plan_refuse(blame, parser->mark.line + 1,
				   "more than %d %%TAG lines",
				   TAG_DIRECTIVES_MAX);
	if (parser->error == YAML_READER_ERROR)
		return plan_refuse(blame,
				   line_at(reader, parser->problem_offset),
				   "%s; save the plan as UTF-8 text",
				   parser->problem);
	if (parser->error == YAML_SCANNER_ERROR &&
	    *parser->buffer.pointer == '\t')
		return plan_refuse(blame, line,
				   "a tab, where YAML allows only spaces");
	if (!parser->context)
		return plan_refuse(blame, line, "%s", parser->problem);
	return plan_refuse(blame, line, "%s %s that starts on line %zu",
			   parser->problem, parser->context,
			   parser->context_mark.line + 1);
}

static int advance(struct reader *reader)
{
	yaml_event_delete(&reader->event);
	return yaml_parser_parse(&reader->parser, &reader->event) ?
		       0 :
		       refuse_syntax(reader);
}

static int charge(struct reader *reader, const struct measured *item, u32 depth)
{
	if (depth + item->height > PLAN_DEPTH_MAX)
		return plan_refuse(reader->blame, item->value->line,
				   "nested more than %d deep", PLAN_DEPTH_MAX);
	reader->weight += item->weight;
	if (reader->weight > PLAN_VALUES_MAX)
		return plan_refuse(
			reader->blame, item->value->line,
			"more than %u values, counting all that aliases stand for",
			PLAN_VALUES_MAX);
	return 0;
}

static int read_alias(struct reader *reader, struct measured *item, u32 depth)
{
	const char *name = (const char *)reader->event.data.alias.anchor;
	const struct anchor *anchor = names_find(&reader->anchors, name);
	const u32 line = item->value->line;

	if (!anchor || !anchor->target.value)
		return plan_refuse(reader->blame, line, "the alias *%.64s %s",
				   name,
				   anchor ? "is inside its own anchor" :
					    "has no anchor before it");

	*item->value = *anchor->target.value;
	item->value->next = NULL;
	item->value->line = line;
	item->weight = anchor->target.weight;
	item->height = anchor->target.height;
	return charge(reader, item, depth);
}

static int read_scalar(struct reader *reader, struct value *value)
{
	const char *text = (const char *)reader->event.data.scalar.value;
	size_t length = reader->event.data.scalar.length, i;

	if (reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
	    (!strcmp(text, "~") || !strcasecmp(text, "null")))
		return 0;
	for (; length && isspace((u8)*text); length--)
		text++;
	while (length && isspace((u8)text[length - 1]))
		length--;
	if (!length)
		return 0;

	if (length > SCALAR_MAX)
		return plan_refuse(reader->blame, value->line,
				   "a value of more than %d bytes", SCALAR_MAX);
	for (i = 0; i < length; i++)
		if (plan_control_length(text + i))
			return plan_refuse(
				reader->blame, value->line,
				"'%s' holds a tab, a line break or another control character",
				text);

	value->kind = VALUE_SCALAR;
	value->text = arena_text(reader->arena, text, length);
	return value->text ? 0 : plan_no_memory(reader->blame);
}

/* A name that is used again means the later anchor from there on. */
static int open_anchor(struct reader *reader, struct anchor **result)
{
	const yaml_event_t *event = &reader->event;
	const yaml_char_t *name = event->data.mapping_start.anchor;
	struct anchor *anchor;

	if (event->type == YAML_SCALAR_EVENT)
		name = event->data.scalar.anchor;
	else if (event->type == YAML_SEQUENCE_START_EVENT)
		name = event->data.sequence_start.anchor;
	if (!name)
		return 0;

	anchor = arena_alloc(reader->arena, 1, sizeof(*anchor));
	if (!anchor)
		return plan_no_memory(reader->blame);
	anchor->name = arena_text(reader->arena, (const char *)name,
				  strlen((const char *)name));
	*result = anchor->name ? names_add(&reader->anchors, anchor) : NULL;
	if (!*result)
		return plan_no_memory(reader->blame);
	(*result)->target.value = NULL;
	return 0;
}

/* Start on the value of the present event. Only a list or mapping has more. */
static int begin_value(struct reader *reader, struct level *level, u32 depth)
{
	struct value *value = arena_alloc(reader->arena, 1, sizeof(*value));
	const yaml_event_type_t type = reader->event.type;
	int error;

	*level = (struct level){
		.item = { .value = value, .weight = 1, .height = 1 }
	};
	if (!value)
		return plan_no_memory(reader->blame);
	value->line = reader->event.start_mark.line + 1;
	if (type == YAML_ALIAS_EVENT)
		return read_alias(reader, &level->item, depth);

	error = charge(reader, &level->item, depth);
	if (!error)
		error = open_anchor(reader, &level->anchor);
	if (error)
		return error;
	if (type == YAML_SCALAR_EVENT)
		return read_scalar(reader, value);

	value->kind = type == YAML_SEQUENCE_START_EVENT ? VALUE_LIST :
							  VALUE_MAPPING;
	level->tail = &value->first;
	return 0;
}

static void append(struct level *level, const struct measured *item)
{
	struct measured *parent = &level->item;

	*level->tail = item->value;
	level->tail = &item->value->next;
	parent->value->count++;
	parent->weight += item->weight;
	parent->height = max_t(u32, parent->height, item->height + 1);
}

/* Read all of the value that starts with the present event. */
static int read_value(struct reader *reader, struct measured *item)
{
	/* One more, for the value that charge() refuses. */
	struct level levels[PLAN_DEPTH_MAX + 1];
	u32 depth = 0;
	int error = 0;

	for (; !error; error = advance(reader)) {
		if (depth && (reader->event.type == YAML_SEQUENCE_END_EVENT ||
			      reader->event.type == YAML_MAPPING_END_EVENT)) {
			depth--;
		} else {
			error = begin_value(reader, &levels[depth], depth);
			if (error)
				break;
			if (levels[depth].tail) {
				depth++;
				continue;
			}
		}

		*item = levels[depth].item;
		if (levels[depth].anchor)
			levels[depth].anchor->target = *item;
		if (!depth)
			break;
		append(&levels[depth - 1], item);
	}
	return error;
}

/* Empty documents are let pass: a stray `---` makes one. */
static int read_stream(struct reader *reader, const struct value **root)
{
	for (;;) {
		struct measured item;
		int error = advance(reader);

		if (error || reader->event.type == YAML_STREAM_END_EVENT)
			return error;
		if (reader->event.type != YAML_DOCUMENT_START_EVENT)
			continue;

		error = advance(reader);
		if (!error)
			error = read_value(reader, &item);
		if (error)
			return error;
		if (item.value->kind == VALUE_NOTHING)
			continue;
		if (*root)
			return plan_refuse(
				reader->blame, item.value->line,
				"a second YAML document; a plan is one");
		*root = item.value;
	}
}

/*
 * Web pages and chats add these. YAML takes the invisible ones for letters, and
 * would blame another line, or a name that looks right.
 */
static int check_pasted(const struct blame *blame, const u8 *text, size_t size)
{
	static const struct {
		const char *bytes;
		const char *cause;
	} strays[] = {
		{ "\xc2\xa0", "a no-break space (U+00A0); type a plain space" },
		{ "\xe2\x80\x8b", "a zero-width space (U+200B); delete it" },
		{ "```", "a Markdown fence (```); delete the line" },
	};
	bool in_comment = false;
	size_t at, i;
	u32 line = 1;

	for (at = 0; at < size; at++) {
		line += text[at] == '\n';
		if (text[at] == '#' || text[at] == '\n' || text[at] == '\r')
			in_comment = text[at] == '#';
		for (i = 0; !in_comment && i < ARRAY_SIZE(strays); i++) {
			const char *bytes = strays[i].bytes;

			if (text[at] == (u8)*bytes &&
			    strlen(bytes) <= size - at &&
			    !memcmp(text + at, bytes, strlen(bytes)))
				return plan_refuse(blame, line, "%s",
						   strays[i].cause);
		}
	}
	return 0;
}

int document_parse(const struct blame *blame, struct arena *arena,
		   const u8 *text, size_t size, const struct value **root)
{
	struct reader reader = {
		.blame = blame,
		.arena = arena,
		.anchors.exact = true,
		.text = text,
		.size = size,
	};
	int error = check_pasted(blame, text, size);

	if (error)
		return error;
	if (!yaml_parser_initialize(&reader.parser))
		return plan_no_memory(blame);
	yaml_parser_set_input(&reader.parser, feed, &reader);

	*root = NULL;
	error = read_stream(&reader, root);

	names_free(&reader.anchors);
	yaml_event_delete(&reader.event);
	yaml_parser_delete(&reader.parser);
	return error;
}
