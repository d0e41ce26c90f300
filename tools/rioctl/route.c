// SPDX-License-Identifier: MIT
/* rioctl route: the switches' tables, entry by entry. */
#include "tools/common/message.h"
#include "tools/common/target.h"
#include "tools/rioctl/command.h"
#include "tools/rioctl/manager.h"

static void add_route(const struct riovc_route *route, void *routes)
{
	struct json_object *record = add_record(routes);

	put_text(record, "switch", route->device);
	put_number(record, "first", route->first);
	put_number(record, "last", route->last);
	put_number(record, "port", route->port);
	put_text(record, "node",
		 route->first == route->last ?
			 target_peer_name((int)route->first) :
			 NULL);
}

static int list_routes(struct manager *manager, const char *name)
{
	struct json_object *routes = new_list();
	const int result = riovc_fabric_routes(manager->fabric, name, add_route,
					       routes);

	if (result >= 0)
		print_list("routes", routes);
	else
		json_object_put(routes);
	if (result > 0)
		message_print(
			"some switches could not be read; 'rioctl fabric scan' says why");
	return manager_status(result);
}

static int show(char **operands)
{
	struct manager manager;
	int status = manager_open(&manager, NULL, false);

	status = status ?: list_routes(&manager, operands[0]);
	manager_close(&manager);
	return status;
}

static int change(char **operands)
{
	struct manager manager;
	u64 port = 0;
	u32 id = 0;
	int status = operands[2] ? value_parse_number("a port", operands[2],
						      UINT8_MAX, &port) :
				   STATUS_DONE;

	if (status)
		return status;
	status = manager_open(&manager, NULL, false);
	status = status ?: manager_parse_id(&manager, operands[1], &id);
	status = status ?:
			  manager_status(riovc_fabric_set_route(
				  manager.fabric, operands[0], id,
				  operands[2] ? (int)port : -1));
	manager_close(&manager);
	return status;
}

static const struct verb show_verb = {
	.name = "show",
	.operands = "[SWITCH]",
	.summary = "List the routes of one switch, or of all",
	.details =
		"With 16-bit ids and no switch named, it reads only near the ids that are in use.",
	.settings = { manager_settings },
	.max_operands = 1,
	.run = show,
};

static const struct verb set_verb = {
	.name = "set",
	.operands = "SWITCH PEER PORT",
	.summary = "Send an id by a port",
	.details =
		"The next 'rioctl fabric apply' undoes it, unless the plan has it under 'routes'.",
	.settings = { manager_settings },
	.min_operands = 3,
	.max_operands = 3,
	.run = change,
};

static const struct verb del_verb = {
	.name = "del",
	.operands = "SWITCH PEER",
	.summary = "Remove the route for an id",
	.settings = { manager_settings },
	.min_operands = 2,
	.max_operands = 2,
	.run = change,
};

const struct object route_object = {
	.name = "route",
	.summary = "The switches' routes",
	.verbs = (const struct verb *const[]){ &show_verb, &set_verb, &del_verb,
					       NULL },
};
