// SPDX-License-Identifier: MIT
/* rioctl mcast: the plan's multicasts, as their sender and as a member. */
#include <inttypes.h>
#include <stdlib.h>

#include <common/parts.h>
#include <riovc/mcast.h>
#include <uapi/riovc_raw.h>

#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/common/target.h"
#include "tools/rioctl/data.h"
#include "tools/rioctl/raw.h"

#define OFFSET_MAX (1ULL << RIOVC_ADDRESS_BITS)

static u64 offset;
static u64 length = UNSET;
static u64 marker = UNSET;
static u64 timeout_ms = UNSET;

static const struct setting write_settings[] = {
	{ "offset", "BYTES", "start this far into the multicast's range",
	  VALUE_BYTES, .value = &offset, .max = OFFSET_MAX },
	{ "timeout", "SECONDS", "give up after this long", VALUE_SECONDS,
	  .value = &timeout_ms, .min = 1, .max = RAW_SECONDS_MAX_MS },
	{}
};

static const struct setting read_settings[] = {
	{ "offset", "BYTES", "start this far into the multicast's range",
	  VALUE_BYTES, .value = &offset, .max = OFFSET_MAX },
	{ "length", "BYTES", "print this much, and not all the rest",
	  VALUE_BYTES, .value = &length, .min = 1, .max = OFFSET_MAX },
	{ "until-set", "OFFSET", "end when this byte of the range is not 0",
	  VALUE_BYTES, .value = &marker, .max = OFFSET_MAX },
	{}
};

static int need_plan(void)
{
	if (target.plan)
		return STATUS_DONE;
	return complain(STATUS_USAGE,
			"multicasts are named in a plan; use --plan");
}

static int find(const char *text, const struct plan_multicast **multicast)
{
	*multicast = target_multicast(text);
	if (*multicast)
		return STATUS_DONE;
	return complain(
		STATUS_USAGE,
		"%s has no multicast '%s'; 'rioctl mcast show' lists them",
		target.plan->source, text);
}

static void describe(const struct plan_multicast *multicast,
		     struct json_object *record)
{
	struct json_object *members;

	put_text(record, "name", multicast->name);
	put_number(record, "id", multicast->id);
	put_text(record, "from", multicast->from->name);
	put_hex(record, "address", multicast->address);
	put_number(record, "size", multicast->size);
	members = put_list(record, "members");
	for (u32 i = 0; i < multicast->members.count; i++) {
		const struct plan_node *node = multicast->members.nodes[i];
		struct json_object *member = add_record(members);

		put_text(member, "member", node->name);
		put_number(member, "id", node->id);
		put_text(member, "part", node->part->name);
	}
}

static int show(char **operands)
{
	const struct plan_multicast *only = NULL;
	int status = target_load_plan(NULL) ?: need_plan();
	struct json_object *list;

	if (!status && operands[0])
		status = find(operands[0], &only);
	if (status)
		return status;
	list = new_list();
	for (u32 i = 0; i < target.plan->multicast_count; i++)
		if (!only || only == &target.plan->multicasts[i])
			describe(&target.plan->multicasts[i], add_record(list));
	print_list("multicasts", list);
	return STATUS_DONE;
}

/* Choose the mport too, and find it in the plan. */
static int find_with_node(const char *text,
			  const struct plan_multicast **multicast,
			  const struct plan_node **local)
{
	int status = target_choose_mport() ?: need_plan();

	status = status ?: find(text, multicast);
	if (status)
		return status;
	*local = target_local_node();
	if (*local)
		return STATUS_DONE;
	return complain(STATUS_USAGE,
			"no node of %s has the name or the id of the mport %s",
			target.plan->source, target.local->name);
}

static int check_span(const struct plan_multicast *multicast, u64 start,
		      u64 bytes)
{
	if (start < multicast->size && bytes <= multicast->size - start)
		return STATUS_DONE;
	return complain(STATUS_USAGE,
			"%s has %" PRIu64 " bytes, and %" PRIu64
			" at offset %" PRIu64 " would pass its end",
			multicast->name, multicast->size, bytes, start);
}

/* A plan may give a member a map of its own. */
static int check_map(const struct plan_multicast *multicast, u32 member,
		     u64 start, u64 bytes)
{
	const struct plan_map *map = &multicast->maps[member];
	const u64 address = multicast->address + start;

	if (address >= map->address &&
	    address + bytes <= map->address + map->size)
		return STATUS_DONE;
	return complain(STATUS_USAGE,
			"%s does not map all %" PRIu64 " bytes at 0x%" PRIx64
			"; every member of %s must map its range alike",
			multicast->members.nodes[member]->name, bytes, address,
			multicast->name);
}

static int send_data(const struct plan_multicast *multicast,
		     const struct data *data)
{
	const u64 address = multicast->address + offset;
	struct raw_peer peer = {};
	struct json_object *record;
	int status = raw_open(&peer);

	status = status ?:
			  rule_status(riovc_mcast_write(
				  peer.raw, (int)multicast->id, address,
				  data->bytes, data->length,
				  timeout_ms == UNSET ? RIOVC_FOREVER :
							(int)timeout_ms));
	riovc_raw_close(peer.raw);
	if (status || !globals.json)
		return status;

	record = new_record();
	put_text(record, "name", multicast->name);
	put_number(record, "id", multicast->id);
	put_hex(record, "address", address);
	put_number(record, "length", data->length);
	print_record(record);
	return STATUS_DONE;
}

static int write_members(char **operands)
{
	const struct plan_multicast *multicast;
	const struct plan_node *local;
	struct data data = {};
	int status = find_with_node(operands[0], &multicast, &local);

	if (status)
		return status;
	/* The switches' masks form a tree that has its root at the sender. */
	if (local != multicast->from)
		return complain(
			STATUS_USAGE,
			"%s is sent from %s, and this is %s; choose the mport with -n",
			multicast->name, multicast->from->name, local->name);
	status = data_load(&data, operands[1], RAW_DATA_MAX);
	status = status ?: check_span(multicast, offset, data.length);
	for (u32 i = 0; !status && i < multicast->members.count; i++)
		status = check_map(multicast, i, offset, data.length);
	status = status ?: send_data(multicast, &data);
	free(data.bytes);
	return status;
}

static int find_member(const struct plan_multicast *multicast,
		       const struct plan_node *local, u32 *member)
{
	for (*member = 0; *member < multicast->members.count; ++*member)
		if (multicast->members.nodes[*member] == local)
			return STATUS_DONE;
	return complain(
		STATUS_USAGE,
		"%s is no member of %s, so nothing would reach it; choose the mport with -n, or add it on line %u of the plan",
		local->name, multicast->name, multicast->line);
}

static int check_read(const struct plan_multicast *multicast, u32 member,
		      u64 start, u64 bytes)
{
	return check_span(multicast, start, bytes) ?:
		       check_map(multicast, member, start, bytes);
}

static int receive(const struct plan_multicast *multicast,
		   const struct plan_map *map, struct riovc_raw *raw,
		   struct raw_hold *hold)
{
	const u64 address = multicast->address + offset;
	struct riovc_mcast *member;
	struct riovc_mem *mem;
	const u8 *bytes;
	int status = rule_status(
		riovc_mcast_join(raw, (int)multicast->id, map->address,
				 min_t(u64, map->size, SIZE_MAX), &member));

	if (status)
		return status;
	mem = riovc_mcast_mem(member);
	bytes = riovc_mem_data(mem);
	if (marker != UNSET)
		hold->marker =
			&bytes[multicast->address + marker - map->address];
	status = raw_hold_wait(hold);
	/* What came is worth seeing even if the end did not. */
	riovc_mem_refresh(mem, address - map->address, length);
	return data_print(address, &bytes[address - map->address], length) ?:
		       status;
}

static int read_as_member(char **operands)
{
	const struct plan_multicast *multicast;
	const struct plan_node *local;
	struct raw_peer peer = {};
	struct raw_hold hold = {};
	u32 member;
	int status = raw_hold_parse(&hold) ?:
			     find_with_node(operands[0], &multicast, &local);

	status = status ?: find_member(multicast, local, &member);
	if (status)
		return status;
	if (length == UNSET)
		length = offset < multicast->size ? multicast->size - offset :
						    1;
	status = check_read(multicast, member, offset, length);
	if (!status && marker != UNSET)
		status = check_read(multicast, member, marker, 1);
	status = status ?: raw_open(&peer);
	status = status ?: rule_status(raw_hold_open(&hold));
	status = status ?:
			  receive(multicast, &multicast->maps[member], peer.raw,
				  &hold);
	riovc_db_close(hold.db);
	riovc_raw_close(peer.raw);
	return status;
}

static const struct verb show_verb = {
	.name = "show",
	.operands = "[NAME]",
	.summary = "List the plan's multicasts and their members",
	.details =
		"It reads only the plan. 'rioctl fabric check' compares the fabric with that.",
	.max_operands = 1,
	.run = show,
};

static const struct verb write_verb = {
	.name = "write",
	.operands = "NAME [FILE]",
	.summary = "Copy a file or standard input to every member",
	.details =
		"The writes are posted, so success proves no arrival. The mport must be the\n"
		"multicast's sender, and have a DMA engine. It needs CAP_SYS_RAWIO.",
	.settings = { write_settings },
	.min_operands = 1,
	.max_operands = 2,
	.run = write_members,
};

static const struct verb read_verb = {
	.name = "read",
	.operands = "NAME",
	.summary = "Be a member for a time, and then print what has come",
	.details =
		"It prints 'ready' on standard error, and takes the multicast's writes until a\n"
		"signal, --until-set, --until or --for ends it. What has not been written\n"
		"meanwhile is 0. It needs CAP_SYS_RAWIO.",
	.settings = { read_settings, raw_hold_settings, data_settings },
	.min_operands = 1,
	.max_operands = 1,
	.run = read_as_member,
};

const struct object mcast_object = {
	.name = "mcast",
	.summary = "One write to many nodes",
	.verbs = (const struct verb *const[]){ &show_verb, &write_verb,
					       &read_verb, NULL },
};
