// SPDX-License-Identifier: MIT
/* Whether a group of a plan can be opened. */
#include <common/parts.h>
#include <riovc/group.h>

#include "tools/plan/sections.h"

static bool lists(const struct plan_members *members,
		  const struct plan_node *node)
{
	for (u32 i = 0; i < members->count; i++)
		if (members->nodes[i] == node)
			return true;
	return false;
}

static int check_members(const struct blame *blame,
			 const struct plan_group *group)
{
	if (group->members.count < 2)
		return plan_refuse(blame, group->line,
				   "a group needs a second member");
	if (group->members.count > RIOVC_GROUP_MEMBERS_MAX)
		return plan_refuse(blame, group->line,
				   "a group has at most %d members, not %u",
				   RIOVC_GROUP_MEMBERS_MAX,
				   group->members.count);
	for (u32 i = 0; i < group->members.count; i++) {
		const struct plan_node *node = group->members.nodes[i];

		if (node->mport < 0)
			return plan_refuse(
				blame, group->line,
				"%s is a %s, and only nodes that run Linux join groups",
				node->name, node->part->name);
	}
	return 0;
}

/* The group writes all over the range, in the memory of whoever is listed. */
static int check_reach(const struct blame *blame,
		       const struct plan_group *group)
{
	const struct plan_multicast *multicast = group->multicast;

	if (!lists(&group->members, multicast->from))
		return plan_refuse(
			blame, group->line,
			"the multicast '%s' is sent from %s, which is not in the group",
			multicast->name, multicast->from->name);
	for (u32 i = 0; i < multicast->members.count; i++) {
		const struct plan_node *node = multicast->members.nodes[i];

		if (!lists(&group->members, node))
			return plan_refuse(
				blame, group->line,
				"the multicast '%s' also reaches %s, which is not in the group",
				multicast->name, node->name);
		if (multicast->maps[i].address != multicast->address ||
		    multicast->maps[i].size != multicast->size)
			return plan_refuse(
				blame, group->line,
				"%s maps another range than the multicast '%s'",
				node->name, multicast->name);
	}
	for (u32 i = 0; i < group->members.count; i++) {
		const struct plan_node *node = group->members.nodes[i];

		if (node != multicast->from &&
		    !lists(&multicast->members, node))
			return plan_refuse(
				blame, group->line,
				"the multicast '%s' does not reach %s",
				multicast->name, node->name);
	}
	return 0;
}

static int check_sharing(const struct blame *blame, const struct plan *plan,
			 const struct plan_group *group)
{
	for (const struct plan_group *other = plan->groups; other < group;
	     other++)
		if (other->multicast == group->multicast)
			return plan_refuse(
				blame, group->line,
				"the multicast '%s' already carries the group '%s'",
				group->multicast->name, other->name);
	return 0;
}

int plan_check_group(const struct plan *plan, const struct plan_group *group,
		     struct plan_error *error)
{
	const struct blame blame = { plan->source, error };
	int result;

	if (strlen(group->name) > RIOVC_GROUP_NAME_MAX)
		return plan_refuse(&blame, group->line,
				   "a group's name has at most %d bytes",
				   RIOVC_GROUP_NAME_MAX);
	if (!strncmp(group->name, RIOVC_NAME_RESERVED,
		     strlen(RIOVC_NAME_RESERVED)))
		return plan_refuse(&blame, group->line,
				   "names that start with '%s' are reserved",
				   RIOVC_NAME_RESERVED);
	result = check_members(&blame, group);
	if (result || !group->multicast)
		return result;
	return check_reach(&blame, group) ?: check_sharing(&blame, plan, group);
}
