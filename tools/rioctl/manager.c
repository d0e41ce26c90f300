// SPDX-License-Identifier: MIT
#include <strings.h>

#include <common/parts.h>

#include "tools/common/message.h"
#include "tools/common/signals.h"
#include "tools/common/target.h"
#include "tools/rioctl/command.h"
#include "tools/rioctl/fabric_offline.h"
#include "tools/rioctl/manager.h"

static const char *as_node;
static u64 scratch_id = UNSET, patience_ms = UNSET;
static bool break_locks, write_dsps;

const struct setting manager_settings[] = {
	{ "as", "NODE", "the mport's place in the plan", VALUE_TEXT,
	  .value = &as_node },
	{ "patience", "SECONDS",
	  "to wait for another host's locks (default: 2)", VALUE_SECONDS,
	  .value = &patience_ms, .max = 3600000 },
	{ "break-locks", NULL, "then take them, as that host has died",
	  VALUE_FLAG, .value = &break_locks },
	{ "scratch-id", "ID", "an id that nothing uses (default: the highest)",
	  VALUE_NUMBER, .value = &scratch_id, .max = TARGET_ID_MAX },
	{}
};

const struct setting fabric_dsp_settings[] = {
	{ "write-dsps", NULL, "also write the DSPs' forwarding registers",
	  VALUE_FLAG, .value = &write_dsps },
	{}
};

static int proceed(uint64_t transactions, void *findings)
{
	return !interrupted();
}

static int open_fabric(struct manager *manager, u32 local)
{
	const int status = manager_status(riovc_fabric_open(
		manager->mport, manager->layout, local, &manager->fabric));
	struct riovc_fabric *fabric = manager->fabric;

	if (status)
		return status;
	if (scratch_id != UNSET)
		riovc_fabric_set(fabric, RIOVC_FABRIC_SCRATCH_ID, scratch_id);
	if (patience_ms != UNSET)
		riovc_fabric_set(fabric, RIOVC_FABRIC_PATIENCE_MS, patience_ms);
	riovc_fabric_set(fabric, RIOVC_FABRIC_BREAK_LOCKS, break_locks);
	riovc_fabric_set(fabric, RIOVC_FABRIC_WRITE_DSPS, write_dsps);
	riovc_fabric_observe(fabric, NULL, proceed, NULL);
	return STATUS_DONE;
}

/* Whether @node is the same part as the mport, and plugged in as it is. */
static bool fits(const struct riovc_fabric *fabric,
		 const struct plan_node *node)
{
	const struct riovc_device_port *port = riovc_fabric_port(fabric, 0, 0);
	const struct plan_port *planned = plan_far_end(node, 0);
	const bool tsi721 = riovc_fabric_device(fabric, 0)->identity ==
			    REG_IDENTITY_TSI721;
	const struct part *part;

	if (tsi721 != (node->part->kind == PART_TSI721) || !planned ||
	    port->far_device < 0 || planned->number != port->far_port)
		return false;
	part = planned->node->part;
	return part->kind != PART_SWITCH || !part->identity ||
	       part->identity ==
		       riovc_fabric_device(fabric, port->far_device)->identity;
}

/* Its id may be the very thing that the plan changes, so that only breaks a tie. */
static const struct plan_node *node_by_position(
	const struct riovc_fabric *fabric)
{
	const struct plan_node *by_id = target_local_node(), *only = NULL;
	u32 count = 0;

	if (by_id && !part_is_mport(by_id->part))
		by_id = NULL;
	for (u32 i = 0; i < target.plan->node_count; i++) {
		const struct plan_node *node = &target.plan->nodes[i];

		if (!part_is_mport(node->part) || !fits(fabric, node))
			continue;
		if (node == by_id)
			return node;
		only = count++ ? NULL : node;
	}
	return count ? only : by_id;
}

static int find_place(struct manager *manager, const struct plan_node **node,
		      bool needed)
{
	struct plan_error error;
	int status;

	if (as_node && plan_parse_node(target.plan, as_node, node, &error))
		return complain(STATUS_USAGE, "%s", error.text);
	*node = *node ?: plan_node_by_name(target.plan, target.local->name);
	if (*node)
		return STATUS_DONE;

	status = open_fabric(manager, 0);
	/* Only the first link matters, and no lock hides that. */
	if (!status) {
		riovc_fabric_set(manager->fabric, RIOVC_FABRIC_PATIENCE_MS, 0);
		riovc_fabric_set(manager->fabric, RIOVC_FABRIC_BREAK_LOCKS, 0);
	}
	status = status ?:
			  manager_status(min_t(
				  int, 0, riovc_fabric_scan(manager->fabric)));
	if (!status)
		*node = node_by_position(manager->fabric);
	riovc_fabric_close(manager->fabric);
	manager->fabric = NULL;
	if (status || *node || !needed)
		return status;
	return complain(
		STATUS_USAGE,
		"the plan does not tell which node the mport %s is; say so with --as",
		target.local->name);
}

static int open_layout(struct manager *manager, u32 *local, bool needed)
{
	const struct plan_node *node = NULL;
	struct plan_error error;
	int status;

	if (!target.plan && (needed || as_node))
		return complain(STATUS_USAGE,
				"this needs a plan; name one, or use --plan");
	status = target.plan ? find_place(manager, &node, needed) : STATUS_DONE;
	if (status || !node)
		return status;
	*local = node->index;
	if (plan_layout(target.plan, &manager->layout, &error))
		return complain(STATUS_USAGE, "%s", error.text);
	return STATUS_DONE;
}

int manager_open(struct manager *manager, const char *path, bool needs_plan)
{
	u32 local = 0;
	int status;

	*manager = (struct manager){ .findings = new_list() };
	globals.plan = path ?: globals.plan;
	status = target_choose_mport();
	status = status ?:
			  library_status(riovc_mport_open(target.local->number,
							  &manager->mport));
	if (status)
		return status;
	/* The first signal lets it give back its locks, and a second does not. */
	signals_note(usual_endings, SA_RESTART | SA_RESETHAND);
	status = open_layout(manager, &local, needs_plan);
	status = status ?: open_fabric(manager, local);
	if (!status)
		riovc_fabric_observe(manager->fabric, findings_add, proceed,
				     manager->findings);
	return status;
}

void manager_close(struct manager *manager)
{
	riovc_fabric_close(manager->fabric);
	riovc_layout_free(manager->layout);
	riovc_mport_close(manager->mport);
	json_object_put(manager->findings);
}

int manager_status(int result)
{
	const int status = library_status(result);

	if (result == -EINVAL || result == -ENOENT)
		return STATUS_USAGE;
	return result > 0 ? STATUS_FAILED : status;
}

static int id_by_scan(struct manager *manager, const char *name, u32 *id)
{
	const int result = riovc_fabric_scan(manager->fabric);
	const struct riovc_device *device;

	if (result < 0)
		return manager_status(result);
	for (u32 i = 0; (device = riovc_fabric_device(manager->fabric, i));
	     i++) {
		if (strcasecmp(device->name, name) != 0)
			continue;
		*id = device->id;
		return device->id >= 0 ?
			       STATUS_DONE :
			       complain(STATUS_USAGE, "%s has no id", name);
	}
	return complain(STATUS_USAGE,
			"'%s' is not an id, and names no endpoint or multicast",
			name);
}

int manager_parse_id(struct manager *manager, const char *text, u32 *id)
{
	const struct plan_multicast *multicast = NULL;
	const struct plan_node *node = NULL;
	u64 number;

	if (value_is_number(text, &number)) {
		const int status = value_parse_number("an id", text,
						      TARGET_ID_MAX, &number);

		*id = number;
		return status;
	}
	if (target.plan) {
		node = plan_node_by_name(target.plan, text);
		multicast = plan_multicast_by_name(target.plan, text);
	}
	if (node && node->id == RIOVC_ID_NONE)
		return complain(STATUS_USAGE,
				"%s is a switch, and only endpoints have ids",
				node->name);
	if (!node && !multicast)
		return id_by_scan(manager, text, id);
	*id = node ? node->id : multicast->id;
	return STATUS_DONE;
}
