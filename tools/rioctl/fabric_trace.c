// SPDX-License-Identifier: MIT
/* rioctl fabric trace: where a packet goes, and which register ends it. */
#include <stdlib.h>

#include "tools/common/message.h"
#include "tools/rioctl/command.h"
#include "tools/rioctl/manager.h"

static void add_hop(const struct riovc_hop *hop, void *hops)
{
	struct json_object *record = add_record(hops);

	put_text(record, "way",
		 hop->flags & RIOVC_HOP_RESPONSE ? "back" : "there");
	put_number(record, "depth", hop->depth);
	put_text(record, "device", hop->device);
	put_optional(record, "in", hop->in);
	put_optional(record, "out", hop->out);
	put_text(record, "verdict", riovc_verdict_name(hop->verdict));
	put_text(record, "register", hop->reg);
	if (hop->reg) {
		put_hex(record, "offset", hop->offset);
		put_hex(record, "value", hop->value);
	} else {
		put_text(record, "offset", NULL);
		put_text(record, "value", NULL);
	}
	put_text(record, "source",
		 hop->flags & RIOVC_HOP_ASSUMED ? "plan" : "live");
	put_text(record, "why", hop->why);
}

/* The library knows a sender by its name alone. */
static int name_sender(struct manager *manager, const char **name)
{
	const struct riovc_device *device;
	int result;
	u64 id;

	if (!value_is_number(*name, &id))
		return STATUS_DONE;
	result = riovc_fabric_scan(manager->fabric);
	if (result < 0)
		return manager_status(result);
	for (u32 i = 0; (device = riovc_fabric_device(manager->fabric, i));
	     i++) {
		if (device->id < 0 || (u64)device->id != id)
			continue;
		if (device->flags & RIOVC_DEVICE_DUPLICATE)
			return complain(
				STATUS_USAGE,
				"several devices have id %s; name one of them",
				*name);
		*name = device->name;
		return STATUS_DONE;
	}
	return complain(STATUS_FAILED, "the scan finds no device with id %s",
			*name);
}

static int follow(struct manager *manager, const char *sender, u32 id)
{
	struct json_object *hops = new_list();
	/* The scan that a trace begins with frees the names of the last. */
	char *name = format_text("%s", sender);
	const int result = riovc_fabric_trace(manager->fabric, name, id,
					      add_hop, hops);

	free(name);
	if (result >= 0)
		print_list("hops", hops);
	else
		json_object_put(hops);
	return manager_status(result);
}

static int trace(char **operands)
{
	const char *sender = operands[0];
	struct manager manager;
	int status = manager_open(&manager, NULL, false);
	u32 id = 0;

	status = status ?: manager_parse_id(&manager, operands[1], &id);
	status = status ?: name_sender(&manager, &sender);
	status = status ?: follow(&manager, sender, id);
	manager_close(&manager);
	return status;
}

const struct verb fabric_trace_verb = {
	.name = "trace",
	.operands = "FROM TO",
	.summary = "Follow a packet through the live tables, there and back",
	.details =
		"TO may be a multicast, which is followed to every member. The exit status is 2\n"
		"if a packet is dropped, loops, or arrives where it should not.",
	.settings = { manager_settings },
	.min_operands = 2,
	.max_operands = 2,
	.run = trace,
};
