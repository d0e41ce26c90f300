// SPDX-License-Identifier: MIT
/*
 * A plan of the fabric as it stands. Where a plan could not say that, it says
 * the nearest thing that loads, and a message tells the difference.
 */
#include <stdlib.h>
#include <strings.h>
#include <yaml.h>

#include <common/parts.h>

#include "sim/model/image.h"
#include "tools/common/message.h"
#include "tools/plan/plan.h"
#include "tools/rioctl/fabric_draw_formats.h"

#define PLAIN_CHARACTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./"

struct draft_node {
	const struct riovc_device *device;
	const struct part *part;
	s32 id; /* or -1 */
	u32 ports_used;
};

struct draft {
	const struct drawing *drawing;
	struct draft_node *nodes;
	yaml_emitter_t emitter;
	u32 id_bits;
};

static void choose_part(struct draft_node *node)
{
	const bool is_switch = node->device->flags & RIOVC_DEVICE_SWITCH;

	node->part = part_get(part_find(node->device->part));
	if (node->part && node->part->ports >= node->ports_used &&
	    (node->part->kind == PART_SWITCH) == is_switch)
		return;
	node->part = part_get(
		part_find(is_switch ? "generic-switch" : "generic-endpoint"));
	if (strcmp(node->part->name, node->device->part) != 0)
		message_print("%s is not wired as a %s can be; planned as a %s",
			      node->device->name, node->device->part,
			      node->part->name);
}

static void use_port(struct draft_node *node, u32 port)
{
	node->ports_used = max_t(u32, node->ports_used, port + 1);
}

static void choose_parts(struct draft *draft)
{
	const struct drawing *drawing = draft->drawing;
	u32 endpoints = 0;

	for (u32 i = 0; i < drawing->link_count; i++) {
		const struct drawn_link *link = &drawing->links[i];

		if (!link->far)
			continue;
		use_port(&draft->nodes[link->near_index], link->near_port);
		use_port(&draft->nodes[link->far_index], link->far_port);
	}
	for (u32 i = 0; i < drawing->device_count; i++) {
		struct draft_node *node = &draft->nodes[i];

		node->device = riovc_fabric_device(drawing->fabric, i);
		node->id = -1;
		choose_part(node);
		endpoints += node->part->kind != PART_SWITCH;
	}
	draft->id_bits = endpoints > UINT8_MAX ? 16 : drawing->id_bits;
}

/* All ones means unset, and a Tsi721's driver has only 8-bit ids. */
static u32 id_limit(const struct draft *draft, const struct draft_node *node)
{
	return node->part->kind == PART_TSI721 ? UINT8_MAX :
						 BIT(draft->id_bits) - 1;
}

/* To each node without an id, of the Tsi721s or of the rest. */
static int give_free_ids(struct draft *draft, const bool *taken, u32 *next,
			 bool tsi721)
{
	for (u32 i = 0; i < draft->drawing->device_count; i++) {
		struct draft_node *node = &draft->nodes[i];

		if (node->id >= 0 || node->part->kind == PART_SWITCH ||
		    (node->part->kind == PART_TSI721) != tsi721)
			continue;
		while (taken[*next])
			++*next;
		if (*next >= id_limit(draft, node))
			return complain(
				STATUS_FAILED,
				"no id that a %s can have is left for %s",
				node->part->name, node->device->name);
		node->id = (s32)(*next)++;
		if (node->device->id < 0)
			message_print("%s has no id; planned as 0x%02x",
				      node->device->name, node->id);
		else
			message_print(
				"%s cannot keep the id 0x%02x; planned as 0x%02x",
				node->device->name, node->device->id, node->id);
	}
	return STATUS_DONE;
}

static int choose_ids(struct draft *draft)
{
	bool *taken = must(calloc(U16_MAX + 1, sizeof(*taken)));
	u32 next = 0;
	int status;

	for (u32 i = 0; i < draft->drawing->device_count; i++) {
		struct draft_node *node = &draft->nodes[i];
		const u32 id = node->device->id;

		if (id < id_limit(draft, node) && !taken[id]) {
			taken[id] = true;
			node->id = (s32)id;
		}
	}
	status = give_free_ids(draft, taken, &next, true) ?:
			 give_free_ids(draft, taken, &next, false);
	free(taken);
	return status;
}

/*
 * The loader refuses these as the marks of pasted text, unless they are escaped.
 * They come only within double quotes, and libyaml never splits a character.
 */
static int write_out(void *unused, unsigned char *bytes, size_t size)
{
	static const char *const escapes[][2] = {
		{ "`", "\\x60" },
		{ "\xc2\xa0", "\\xa0" },
		{ "\xe2\x80\x8b", "\\u200b" },
	};

	for (size_t at = 0, length; at < size; at += length) {
		size_t i;

		for (i = 0; i < ARRAY_SIZE(escapes); i++) {
			length = strlen(escapes[i][0]);
			if (length <= size - at &&
			    !memcmp(bytes + at, escapes[i][0], length))
				break;
		}
		if (i < ARRAY_SIZE(escapes)) {
			fputs(escapes[i][1], stdout);
		} else {
			putchar(bytes[at]);
			length = 1;
		}
	}
	return 1;
}

/* With valid text and events in order, only memory can fail. */
#define EMIT(draft, kind, ...)                                                \
	do {                                                                  \
		yaml_event_t event;                                           \
		if (!yaml_##kind##_event_initialize(&event, ##__VA_ARGS__) || \
		    !yaml_emitter_emit(&(draft)->emitter, &event))            \
			must(NULL);                                           \
	} while (0)

static __printf(2, 3) void emit_text(struct draft *draft, const char *format,
				     ...)
{
	va_list arguments;
	char *raw, *text;
	bool plain;

	va_start(arguments, format);
	raw = format_list(format, arguments);
	va_end(arguments);
	text = escape_text(raw, false);
	plain = !text[strspn(text, PLAIN_CHARACTERS)] &&
		strcasecmp(text, "null") != 0;
	EMIT(draft, scalar, NULL, NULL, (yaml_char_t *)text, -1, 1, 1,
	     plain ? YAML_PLAIN_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
	free(text);
	free(raw);
}

#define EMIT_PAIR(draft, key, ...) \
	(emit_text(draft, key), emit_text(draft, __VA_ARGS__))

static void emit_nodes(struct draft *draft)
{
	emit_text(draft, "nodes");
	EMIT(draft, sequence_start, NULL, NULL, 1, YAML_BLOCK_SEQUENCE_STYLE);
	for (u32 i = 0; i < draft->drawing->device_count; i++) {
		const struct draft_node *node = &draft->nodes[i];

		EMIT(draft, mapping_start, NULL, NULL, 1,
		     YAML_FLOW_MAPPING_STYLE);
		EMIT_PAIR(draft, "name", "%s", node->device->name);
		EMIT_PAIR(draft, "part", "%s", node->part->name);
		if (node->id >= 0)
			EMIT_PAIR(draft, "id", "0x%02x", node->id);
		if (!i)
			EMIT_PAIR(draft, "role", "host");
		EMIT(draft, mapping_end);
	}
	EMIT(draft, sequence_end);
}

static void emit_link(struct draft *draft, const struct drawn_link *link)
{
	EMIT(draft, mapping_start, NULL, NULL, 1, YAML_FLOW_MAPPING_STYLE);
	emit_text(draft, "ends");
	EMIT(draft, sequence_start, NULL, NULL, 1, YAML_FLOW_SEQUENCE_STYLE);
	emit_text(draft, "%s/%u", link->near->name, link->near_port);
	emit_text(draft, "%s/%u", link->far->name, link->far_port);
	EMIT(draft, sequence_end);
	if (is_power_of_2(link->lanes) && link->lanes <= 4)
		EMIT_PAIR(draft, "lanes", "%u", link->lanes);
	if (image_rate_code(link->mbaud))
		EMIT_PAIR(draft, "gbaud", "%g", link->mbaud / 1000.0);
	EMIT(draft, mapping_end);
}

static void emit_links(struct draft *draft)
{
	emit_text(draft, "links");
	EMIT(draft, sequence_start, NULL, NULL, 1, YAML_BLOCK_SEQUENCE_STYLE);
	for (u32 i = 0; i < draft->drawing->link_count; i++) {
		const struct drawn_link *link = &draft->drawing->links[i];

		if (link->far &&
		    link->near_port <
			    draft->nodes[link->near_index].part->ports &&
		    link->far_port < draft->nodes[link->far_index].part->ports)
			emit_link(draft, link);
		else
			message_print("the plan leaves out the link at %s/%u",
				      link->near->name, link->near_port);
	}
	EMIT(draft, sequence_end);
}

static void emit_plan(struct draft *draft)
{
	if (!yaml_emitter_initialize(&draft->emitter))
		must(NULL);
	yaml_emitter_set_output(&draft->emitter, write_out, NULL);
	yaml_emitter_set_unicode(&draft->emitter, 1);
	yaml_emitter_set_width(&draft->emitter, -1);

	EMIT(draft, stream_start, YAML_UTF8_ENCODING);
	EMIT(draft, document_start, NULL, NULL, NULL, 1);
	EMIT(draft, mapping_start, NULL, NULL, 1, YAML_BLOCK_MAPPING_STYLE);
	EMIT_PAIR(draft, "version", "%d", PLAN_VERSION);
	EMIT_PAIR(draft, "id-bits", "%u", draft->id_bits);
	emit_nodes(draft);
	emit_links(draft);
	EMIT(draft, mapping_end);
	EMIT(draft, document_end, 1);
	EMIT(draft, stream_end);
	yaml_emitter_delete(&draft->emitter);
}

int draw_plan(const struct drawing *drawing)
{
	struct draft draft = {
		.drawing = drawing,
		.nodes = must(calloc(drawing->device_count + 1,
				     sizeof(*draft.nodes))),
	};
	int status;

	choose_parts(&draft);
	status = choose_ids(&draft);
	if (!status)
		emit_plan(&draft);
	free(draft.nodes);
	return status;
}
