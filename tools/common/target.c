// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include <riovc/mport.h>

#include "tools/common/globals.h"
#include "tools/common/message.h"
#include "tools/common/target.h"
#include "tools/common/value.h"

struct target target;

int target_load_plan(const char *path)
{
	struct plan_error error;

	path = path ?: globals.plan ?: getenv("RIOVC_PLAN");
	if (!path || !*path || !plan_load(path, &target.plan, &error))
		return STATUS_DONE;
	return complain(STATUS_USAGE, "%s", error.text);
}

static int remember_mport(const struct riovc_mport_info *info, void *unused)
{
	struct local_mport *mport;

	target.mports = must(reallocarray(target.mports, target.mport_count + 1,
					  sizeof(*mport)));
	mport = &target.mports[target.mport_count++];
	snprintf(mport->name, sizeof(mport->name), "%s", info->name);
	snprintf(mport->number, sizeof(mport->number), "%u", info->index);
	mport->index = info->index;
	mport->id = info->id;
	mport->id_bits = info->id_bits;
	return 0;
}

static int survey(void)
{
	return target_load_plan(NULL) ?:
		       library_status(riovc_list_mports(RIOVC_ALL_MPORTS,
							remember_mport, NULL));
}

const struct local_mport *target_mport_by_index(u32 index)
{
	for (u32 i = 0; i < target.mport_count; i++)
		if (target.mports[i].index == index)
			return &target.mports[i];
	return NULL;
}

const struct local_mport *target_mport_by_id(u32 id)
{
	for (u32 i = 0; i < target.mport_count; i++)
		if (target.mports[i].id == (s32)id)
			return &target.mports[i];
	return NULL;
}

static const struct local_mport *find_mport(const char *text)
{
	const struct plan_node *node;
	u64 index;

	if (value_is_number(text, &index))
		return index <= U32_MAX ? target_mport_by_index(index) : NULL;
	for (u32 i = 0; i < target.mport_count; i++)
		if (!strcasecmp(target.mports[i].name, text))
			return &target.mports[i];

	/* A board's driver names its mports; only the id ties one to a plan. */
	node = target.plan ? plan_node_by_name(target.plan, text) : NULL;
	return node ? target_mport_by_id(node->id) : NULL;
}

static int choose_named(const char *text)
{
	target.local = find_mport(text);
	if (target.local)
		return STATUS_DONE;
	return complain(STATUS_USAGE,
			"no mport here is '%s'; 'rioctl mport show' lists them",
			text);
}

int target_choose_mport(void)
{
	const char *name = globals.node ?: getenv("RIOVC_MPORT");
	const int status = survey();

	if (status)
		return status;
	if (!target.mport_count)
		return complain(
			STATUS_FAILED,
			"there is no mport; is the board's driver loaded?");
	if (name && *name)
		return choose_named(name);

	if (target.mport_count == 1)
		target.local = target.mports;
	else if (target.plan && target.plan->host)
		target.local = find_mport(target.plan->host->name);
	if (target.local)
		return STATUS_DONE;
	return complain(
		STATUS_USAGE,
		"there are %u mports, and no plan makes one the host; choose one with -n",
		target.mport_count);
}

int target_choose_listing(int *index)
{
	int status = survey();

	if (!status && globals.node)
		status = choose_named(globals.node);
	*index = target.local ? (int)target.local->index : RIOVC_ALL_MPORTS;
	return status;
}

const struct plan_node *target_node_of(const char *name, s32 id)
{
	const struct plan_node *node;

	if (!target.plan)
		return NULL;
	node = plan_node_by_name(target.plan, name);
	if (!node && id >= 0)
		node = plan_node_by_id(target.plan, id);
	return node;
}

const struct plan_node *target_local_node(void)
{
	return target.plan ?
		       target_node_of(target.local->name, target.local->id) :
		       NULL;
}

const char *target_peer_name(int id)
{
	const struct plan_node *node =
		target.plan && id >= 0 ? plan_node_by_id(target.plan, id) :
					 NULL;

	return node ? node->name : NULL;
}

int target_parse_peer(const char *text, int *id)
{
	const struct plan_node *node;
	struct plan_error error;
	u64 number;

	if (value_is_number(text, &number)) {
		const int status = value_parse_number(
			"a peer's id", text, BIT(target.local->id_bits) - 1,
			&number);

		*id = (int)number;
		return status;
	}
	if (!target.plan)
		return complain(
			STATUS_USAGE,
			"'%s' is not an id, and there is no plan to look it up in; use --plan",
			text);
	if (plan_parse_node(target.plan, text, &node, &error))
		return complain(STATUS_USAGE, "%s", error.text);
	if (node->id == RIOVC_ID_NONE)
		return complain(STATUS_USAGE,
				"%s is a switch, and only endpoints have ids",
				node->name);
	*id = (int)node->id;
	return STATUS_DONE;
}

const struct plan_multicast *target_multicast(const char *text)
{
	const struct plan *plan = target.plan;
	u64 id;

	if (!plan)
		return NULL;
	if (!value_is_number(text, &id))
		return plan_multicast_by_name(plan, text);
	for (u32 i = 0; i < plan->multicast_count; i++)
		if (plan->multicasts[i].id == id)
			return &plan->multicasts[i];
	return NULL;
}

const struct plan_multicast *target_multicast_peer(const char *text)
{
	if (target.plan && plan_node_by_name(target.plan, text))
		return NULL;
	return target_multicast(text);
}

int target_refuse_multicast(const char *text)
{
	const struct plan_multicast *multicast = target_multicast_peer(text);

	if (!multicast)
		return STATUS_DONE;
	return complain(
		STATUS_USAGE,
		"0x%02x is the multicast %s, which takes only posted writes, since every member would answer anything else; use 'rioctl mcast write'",
		multicast->id, multicast->name);
}
