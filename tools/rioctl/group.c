// SPDX-License-Identifier: MIT
/* rioctl group: the plan's groups, and joining one. */
#include <stdlib.h>

#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/common/target.h"
#include "tools/rioctl/group.h"

static int need_plan(void)
{
	if (target.plan)
		return STATUS_DONE;
	return complain(STATUS_USAGE, "groups are named in a plan; use --plan");
}

static int find(const char *name, const struct plan_group **entry)
{
	*entry = plan_group_by_name(target.plan, name);
	if (*entry)
		return STATUS_DONE;
	return complain(STATUS_USAGE,
			"%s has no group '%s'; 'rioctl group show' lists them",
			target.plan->source, name);
}

/* The set of just that node, or an empty one. */
static u64 member_with_id(const struct plan_group *entry, int id)
{
	for (u32 i = 0; i < entry->members.count; i++)
		if (entry->members.nodes[i]->id == (u32)id)
			return RIOVC_GROUP_MEMBER(i);
	return 0;
}

static int add_named(struct membership *membership, const char *word)
{
	u64 member;
	int id;
	const int status = target_parse_peer(word, &id);

	if (status)
		return status;
	member = member_with_id(membership->entry, id);
	if (!member)
		return complain(STATUS_USAGE, "%s is no member of '%s'", word,
				membership->entry->name);
	if (!(member & membership->others))
		return complain(
			STATUS_USAGE,
			"%s is this node, which does not hear itself; choose the local one with -n",
			word);
	membership->named |= member;
	return STATUS_DONE;
}

static char *trim(char *word)
{
	size_t length = strlen(word);

	while (length && word[length - 1] == ' ')
		word[--length] = '\0';
	return word + strspn(word, " ");
}

static int parse_named(struct membership *membership, const char *text)
{
	char *copy = must(strdup(text)), *rest = copy;
	int status = STATUS_DONE;

	while (rest && !status) {
		const char *word = trim(strsep(&rest, ","));

		status =
			*word ? add_named(membership, word) :
				complain(
					STATUS_USAGE,
					"'%s' is not a list of members, such as pe1,pe2",
					text);
	}
	free(copy);
	return status;
}

static int find_place(struct membership *membership)
{
	const struct plan_group *entry = membership->entry;
	const u64 self = member_with_id(entry, target.local->id);
	struct plan_error error;

	if (plan_check_group(target.plan, entry, &error))
		return complain(STATUS_USAGE, "%s", error.text);
	if (!self)
		return complain(
			STATUS_USAGE,
			"%s:%u does not put %s in '%s'; choose a member with -n",
			target.plan->source, entry->line, target.local->name,
			entry->name);
	membership->others = RIOVC_GROUP_ALL >>
			     (RIOVC_GROUP_MEMBERS_MAX - entry->members.count);
	membership->others &= ~self;
	return STATUS_DONE;
}

static int attach(struct channel_end *end, struct riovc_options *options)
{
	struct membership *membership = container_of(end, struct membership,
						     transfer.end);
	const struct plan_group *entry = membership->entry;
	struct riovc_group_multicast multicast = {};
	const bool sending = membership->transfer.sending;
	const unsigned int role = sending ? RIOVC_GROUP_SEND_ONLY :
					    RIOVC_GROUP_RECV_ONLY;
	int ids[RIOVC_GROUP_MEMBERS_MAX];
	int error;

	for (u32 i = 0; i < entry->members.count; i++)
		ids[i] = (int)entry->members.nodes[i]->id;
	if (entry->multicast) {
		multicast.address = entry->multicast->address;
		multicast.size = entry->multicast->size;
		multicast.id = (int)entry->multicast->id;
		multicast.from = (int)entry->multicast->from->id;
	}
	error = riovc_group_open(end->context, entry->name, ids,
				 entry->members.count,
				 entry->multicast ? &multicast : NULL,
				 RIOVC_GROUP_HALF | role, options,
				 &membership->group);
	if (error || !sending)
		return error;
	return riovc_group_watch(membership->group, 0,
				 group_addressed(membership), NULL);
}

int group_open(struct transfer *transfer, const char *name, const char *named)
{
	struct membership *membership = membership_of(transfer);
	int status = need_plan() ?: find(name, &membership->entry);

	if (!status)
		status = find_place(membership);
	if (!status && named)
		status = parse_named(membership, named);
	if (status)
		return status;
	channel_end_init(&transfer->end, membership->entry->name,
			 transfer->sending ? "group recv" : "group send");
	return channel_end_start(&transfer->end, attach);
}

const char *group_label(struct membership *membership, u64 set)
{
	struct channel_end *end = &membership->transfer.end;
	char *names = NULL;

	end->peer = RIOVC_PEER_ANY;
	for (; set; set &= set - 1) {
		const struct plan_node *node =
			membership->entry->members.nodes[__builtin_ctzll(set)];

		append(&names, "%s%s", names ? ", " : "", node->name);
		end->peer = (int)node->id;
	}
	if (snprintf(end->peer_label, sizeof(end->peer_label), "%s",
		     names ?: "a member") >= (int)sizeof(end->peer_label))
		memcpy(end->peer_label + sizeof(end->peer_label) -
			       sizeof("..."),
		       "...", sizeof("..."));
	free(names);
	return end->peer_label;
}

int group_check_wait(struct membership *membership, u64 missing)
{
	group_label(membership, missing);
	return channel_check_wait(&membership->transfer.end);
}

static u64 group_stat(const struct membership *membership,
		      enum riovc_group_stat stat)
{
	return max_t(s64, riovc_group_stat(membership->group, stat), 0);
}

void group_update(struct transfer *transfer)
{
	struct membership *membership = membership_of(transfer);

	transfer->state = riovc_state_name(transfer->end.connected ? RIOVC_NM :
								     RIOVC_UC);
	if (transfer->end.connected)
		group_label(membership, membership->peers);
	transfer->repeats = UNSET;
	if (!transfer->sending)
		return;
	transfer->repeats = group_stat(membership,
				       RIOVC_GROUP_STAT_RETRANSMITS);
	transfer->bytes = group_stat(membership, RIOVC_GROUP_STAT_BYTES_SENT);
	transfer->messages = group_stat(membership,
					RIOVC_GROUP_STAT_MESSAGES_SENT);
	transfer->in_doubt = UNSET;
}

void group_describe(const struct transfer *transfer, struct json_object *record)
{
	const struct membership *membership = membership_of(transfer);

	put_number(record, "retransmits",
		   group_stat(membership, RIOVC_GROUP_STAT_RETRANSMITS));
	put_number(record, "peers", __builtin_popcountll(membership->peers));
	put_number(record, "lost", __builtin_popcountll(membership->lost));
	put_number(record, "multicast",
		   group_stat(membership,
			      transfer->sending ?
				      RIOVC_GROUP_STAT_MULTICAST_SENT :
				      RIOVC_GROUP_STAT_MULTICAST_RECEIVED));
	put_number(record, "repairs",
		   group_stat(membership,
			      transfer->sending ?
				      RIOVC_GROUP_STAT_REPAIRS_SENT :
				      RIOVC_GROUP_STAT_REPAIRS_RECEIVED));
	put_text(record, "multicast_error",
		 riovc_group_multicast_error(membership->group));
}

/* Returns whether it can be opened. */
static bool list_group(const struct plan_group *entry,
		       struct json_object *record)
{
	struct json_object *members;
	struct plan_error error;
	const bool usable = !plan_check_group(target.plan, entry, &error);

	put_text(record, "name", entry->name);
	put_text(record, "multicast",
		 entry->multicast ? entry->multicast->name : NULL);
	put_text(record, "fault", usable ? NULL : error.text);
	members = put_list(record, "members");
	for (u32 i = 0; i < entry->members.count; i++) {
		struct json_object *member = add_record(members);

		put_text(member, "member", entry->members.nodes[i]->name);
		put_number(member, "number", i);
		put_number(member, "id", entry->members.nodes[i]->id);
	}
	return usable;
}

static int show(char **operands)
{
	const struct plan_group *only = NULL;
	int status = target_load_plan(NULL) ?: need_plan();
	struct json_object *list;

	if (!status && operands[0])
		status = find(operands[0], &only);
	if (status)
		return status;
	list = new_list();
	for (u32 i = 0; i < target.plan->group_count; i++) {
		const struct plan_group *entry = &target.plan->groups[i];

		if ((!only || only == entry) &&
		    !list_group(entry, add_record(list)))
			status = STATUS_FAILED;
	}
	print_list("groups", list);
	return status;
}

static const struct verb show_verb = {
	.name = "show",
	.operands = "[NAME]",
	.summary = "List the plan's groups",
	.details =
		"It reads only the plan, and exits 2 if a group there cannot be opened.",
	.max_operands = 1,
	.run = show,
};

const struct object group_object = {
	.name = "group",
	.summary = "Lossless broadcast among the members of a group",
	.verbs = (const struct verb *const[]){ &show_verb, &group_send_verb,
					       &group_recv_verb, NULL },
};
