// SPDX-License-Identifier: MIT
/* A scan's devices and links, gathered once for every format, and as JSON. */
#include <stdlib.h>

#include "tools/common/message.h"
#include "tools/rioctl/command.h"
#include "tools/rioctl/fabric_draw_formats.h"

char *draw_id(const struct drawing *drawing, const struct riovc_device *device)
{
	if (device->flags & RIOVC_DEVICE_SWITCH)
		return format_text("-");
	if (device->id < 0)
		return format_text("unset");
	return format_text("0x%0*x", (int)drawing->id_bits / 4, device->id);
}

char *draw_remarks(const struct riovc_device *device)
{
	char *text = NULL;

	if (device->flags & RIOVC_DEVICE_DUPLICATE)
		append(&text, "duplicate id");
	if (device->flags & RIOVC_DEVICE_FORWARDED)
		append(&text, "%sforwarded", text ? ", " : "");
	if (device->flags & RIOVC_DEVICE_UNEXPLORED)
		append(&text, "%sunexplored", text ? ", " : "");
	if (device->lock >= 0)
		append(&text, "%slocked by 0x%02x", text ? ", " : "",
		       device->lock);
	return text;
}

char *draw_speed(const struct drawn_link *link)
{
	char *text = NULL;

	if (link->lanes)
		append(&text, "%ux", link->lanes);
	if (link->mbaud)
		append(&text, "%s%g", text ? " " : "", link->mbaud / 1000.0);
	return text;
}

/* Returns false if nothing is there, or if the far end comes first. */
static bool find_link(const struct riovc_fabric *fabric, u32 index, u32 number,
		      struct drawn_link *link)
{
	const struct riovc_device_port *far,
		*near = riovc_fabric_port(fabric, index, number);

	*link = (struct drawn_link){
		.near = riovc_fabric_device(fabric, index),
		.near_index = index,
		.near_port = number,
		.state = near->state,
		.lanes = near->lanes,
		.mbaud = near->mbaud,
		.silent = near->flags & RIOVC_PORT_SILENT,
	};
	if (near->far_device < 0)
		return link->silent || near->state > RIOVC_LINK_DOWN;

	link->far_index = near->far_device;
	link->far_port = near->far_port;
	link->far = riovc_fabric_device(fabric, link->far_index);
	far = riovc_fabric_port(fabric, link->far_index, link->far_port);
	if (!far || far->far_device != (s32)index || far->far_port != number)
		return true;

	/* A link is down at both ends or neither: an end that differs is unread. */
	if (near->state == RIOVC_LINK_DOWN ||
	    (far->state != RIOVC_LINK_DOWN && far->state < near->state))
		link->state = far->state;
	link->lanes = near->lanes ?: far->lanes;
	link->mbaud = near->mbaud ?: far->mbaud;
	return link->far_index == index ? link->far_port > number :
					  link->far_index > index;
}

static void gather(struct drawing *drawing)
{
	const struct riovc_fabric *fabric = drawing->fabric;
	size_t room = 0;

	for (u32 i = 0; riovc_fabric_device(fabric, i); i++) {
		drawing->device_count++;
		for (u32 port = 0; riovc_fabric_port(fabric, i, port); port++) {
			if (drawing->link_count == room) {
				room = 2 * room + 16;
				drawing->links = must(
					reallocarray(drawing->links, room,
						     sizeof(*drawing->links)));
			}
			drawing->link_count +=
				find_link(fabric, i, port,
					  &drawing->links[drawing->link_count]);
		}
	}
}

static void put_device(const struct riovc_fabric *fabric,
		       const struct riovc_device *device,
		       struct json_object *record)
{
	const struct riovc_device *parent =
		device->parent < 0 ?
			NULL :
			riovc_fabric_device(fabric, device->parent);

	put_text(record, "name", device->name);
	put_text(record, "part", device->part);
	put_optional(record, "id", device->id);
	put_hex(record, "identity", device->identity);
	put_hex(record, "tag", device->tag);
	put_number(record, "ports", device->port_count);
	put_text(record, "parent", parent ? parent->name : NULL);
	put_optional(record, "parent_port",
		     parent ? (s64)device->parent_port : -1);
	put_optional(record, "locked_by", device->lock);
	put_flag(record, "switch", device->flags & RIOVC_DEVICE_SWITCH);
	put_flag(record, "planned", device->node >= 0);
	put_flag(record, "duplicate", device->flags & RIOVC_DEVICE_DUPLICATE);
	put_flag(record, "forwarded", device->flags & RIOVC_DEVICE_FORWARDED);
	put_flag(record, "unexplored", device->flags & RIOVC_DEVICE_UNEXPLORED);
}

static void put_link(const struct drawn_link *link, struct json_object *record)
{
	put_text(record, "from", link->near->name);
	put_number(record, "from_port", link->near_port);
	put_text(record, "to", link->far ? link->far->name : NULL);
	put_optional(record, "to_port", link->far ? (s64)link->far_port : -1);
	put_text(record, "state", riovc_link_state_name(link->state));
	put_optional(record, "lanes", link->lanes ? (s64)link->lanes : -1);
	put_known(record, "gbaud", link->mbaud ? link->mbaud / 1000.0 : -1);
	put_flag(record, "silent", link->silent);
}

static int draw_json(const struct drawing *drawing,
		     struct json_object *findings)
{
	struct json_object *list, *document = new_record();

	put_number(document, "id_bits", drawing->id_bits);
	list = put_list(document, "devices");
	for (u32 i = 0; i < drawing->device_count; i++)
		put_device(drawing->fabric,
			   riovc_fabric_device(drawing->fabric, i),
			   add_record(list));
	list = put_list(document, "links");
	for (u32 i = 0; i < drawing->link_count; i++)
		put_link(&drawing->links[i], add_record(list));
	if (json_object_object_add(document, "findings",
				   json_object_get(findings) ?: new_list()))
		must(NULL);
	print_record(document);
	return STATUS_DONE;
}

int fabric_draw(const struct riovc_fabric *fabric, enum fabric_format format,
		struct json_object *findings)
{
	struct drawing drawing = { .fabric = fabric,
				   .id_bits = riovc_fabric_id_bits(fabric) };
	int status;

	gather(&drawing);
	if (globals.json)
		status = draw_json(&drawing, findings);
	else if (format == FABRIC_DOT)
		status = draw_dot(&drawing);
	else if (format == FABRIC_PLAN)
		status = draw_plan(&drawing);
	else
		status = draw_table(&drawing, format == FABRIC_TREE);
	free(drawing.links);
	return status;
}
