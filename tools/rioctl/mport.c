// SPDX-License-Identifier: MIT
/* rioctl mport: this machine's RapidIO ports. */
#include <pwd.h>

#include <riovc/mport.h>

#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/common/target.h"
#include "tools/rioctl/command.h"

#define MAILBOX_MAX 3

static void put_services(struct json_object *services, u32 has)
{
	put_flag(services, "dma", has & RIOVC_SERVICE_DMA);
	put_flag(services, "inbound_windows", has & RIOVC_SERVICE_INBOUND);
	put_flag(services, "outbound_windows", has & RIOVC_SERVICE_OUTBOUND);
}

static void put_grants(struct json_object *grants,
		       const struct riovc_mport_info *info)
{
	for (u32 i = 0; i < info->grant_count; i++) {
		const struct passwd *user = getpwuid(info->grants[i]);
		struct json_object *grant = add_record(grants);

		put_number(grant, "uid", info->grants[i]);
		put_text(grant, "user", user ? user->pw_name : NULL);
	}
}

static int add_mport(const struct riovc_mport_info *info, void *list)
{
	struct json_object *mport = add_record(list);
	struct json_object *traffic, *interrupts, *watcher;

	put_text(mport, "name", info->name);
	put_number(mport, "index", info->index);
	put_hex(mport, "identity", info->identity);
	put_optional(mport, "id", info->id);
	put_number(mport, "id_bits", info->id_bits);
	put_text(mport, "link", info->link_up ? "up" : "down");
	put_number(mport, "mailbox", info->mailbox);
	put_flag(mport, "mailbox_open", info->mailbox_open);
	put_flag(mport, "mailbox_taken", info->mailbox_taken);
	put_counters(mport, "drops", riovc_drop_name, info->drops);
	put_services(put_record(mport, "services"), info->services);
	put_grants(put_list(mport, "grants"), info);

	traffic = put_record(mport, "traffic");
	put_number(traffic, "tx_messages", info->tx_messages);
	put_number(traffic, "tx_frames", info->tx_frames);
	put_number(traffic, "rx_messages", info->rx_messages);
	put_number(traffic, "rx_frames", info->rx_frames);
	put_number(traffic, "nudges", info->nudges);
	put_number(traffic, "reopens", info->reopens);

	interrupts = put_record(mport, "interrupts");
	put_number(interrupts, "rx_interrupts", info->rx_interrupts);
	put_number(interrupts, "rx_idle_interrupts", info->rx_idle_interrupts);
	put_number(interrupts, "rx_polled", info->rx_polled);

	watcher = put_record(mport, "watcher");
	put_number(watcher, "port_writes", info->port_writes);
	put_number(watcher, "events", info->events);
	put_number(watcher, "events_dropped", info->events_dropped);

	put_list(mport, "endpoints");
	return 0;
}

static void fill_endpoint(struct json_object *endpoint,
			  const struct riovc_endpoint_info *info)
{
	put_number(endpoint, "endpoint", info->endpoint);
	put_number(endpoint, "pid", info->pid);
	put_number(endpoint, "uid", info->uid);
	put_number(endpoint, "pool_size", info->pool_size);
	put_number(endpoint, "channels", info->channels);
	put_counters(endpoint, "drops", riovc_drop_name, info->drops);
}

static int add_endpoint(const struct riovc_endpoint_info *info, void *list)
{
	for (size_t i = 0; i < json_object_array_length(list); i++) {
		struct json_object *mport = json_object_array_get_idx(list, i);
		struct json_object *index = json_object_object_get(mport,
								   "index");
		struct json_object *endpoints =
			json_object_object_get(mport, "endpoints");

		if (json_object_get_uint64(index) == info->mport)
			fill_endpoint(add_record(endpoints), info);
	}
	return 0;
}

static int show(char **operands)
{
	struct json_object *list;
	int index;
	int status = target_choose_listing(&index);

	if (status)
		return status;
	list = new_list();
	status = library_status(riovc_list_mports(index, add_mport, list));
	if (!status)
		status = library_status(
			riovc_list_endpoints(index, add_endpoint, list));
	if (status)
		json_object_put(list);
	else
		print_list("mports", list);
	return status;
}

static u64 new_id = UNSET;
static u64 new_mailbox = UNSET;
static const char *grant_user, *revoke_user;

static const struct setting set_settings[] = {
	{ "id", "ID", "take this id, and enable the port", VALUE_NUMBER,
	  .value = &new_id, .max = TARGET_ID_MAX - 1 },
	{ "mailbox", "N", "carry channels in this mailbox", VALUE_NUMBER,
	  .value = &new_mailbox, .max = MAILBOX_MAX },
	{ "grant", "USER", "let this user's channels take the direct path",
	  VALUE_TEXT, .value = &grant_user },
	{ "revoke", "USER", "take that back", VALUE_TEXT,
	  .value = &revoke_user },
	{}
};

/* As for chown, a name wins over a number. NULL gives UNSET. */
static int parse_user(const char *text, u64 *uid)
{
	const struct passwd *user = text ? getpwnam(text) : NULL;

	*uid = user ? user->pw_uid : UNSET;
	if (!text || user || (value_is_number(text, uid) && *uid < U32_MAX))
		return STATUS_DONE;
	return complain(STATUS_USAGE,
			"'%s' is neither a user's name nor an id from 0 to %u",
			text, U32_MAX - 1);
}

static int set_mport(char **operands)
{
	struct riovc_mport *mport;
	u64 granted, revoked;
	int status = parse_user(grant_user, &granted) ?:
			     parse_user(revoke_user, &revoked);

	if (status)
		return status;
	if (new_id == UNSET && new_mailbox == UNSET && !grant_user &&
	    !revoke_user)
		return complain(
			STATUS_USAGE,
			"mport set needs --id, --mailbox, --grant or --revoke");
	if (grant_user && granted == revoked)
		return complain(STATUS_USAGE,
				"--grant and --revoke name the same user");
	status = target_choose_mport();
	if (status)
		return status;
	if (new_id != UNSET && new_id >= BIT(target.local->id_bits) - 1)
		return complain(STATUS_USAGE,
				"%s has %u-bit ids, so --id is from 0 to %lu",
				target.local->name, target.local->id_bits,
				BIT(target.local->id_bits) - 2);
	status = library_status(riovc_mport_open(target.local->number, &mport));
	if (status)
		return status;

	if (new_mailbox != UNSET)
		status = library_status(
			riovc_mport_set_mailbox(mport, new_mailbox));
	if (!status && new_id != UNSET)
		status = library_status(riovc_mport_set_id(mport, new_id));
	if (!status && revoke_user)
		status = library_status(riovc_mport_revoke(mport, revoked));
	if (!status && grant_user)
		status = library_status(riovc_mport_grant(mport, granted));
	riovc_mport_close(mport);
	return status;
}

static const struct verb show_verb = {
	.name = "show",
	.summary = "List mports, their services, grants, traffic and users",
	.details = "Without -n it lists every mport.",
	.run = show,
};

static const struct verb set_verb = {
	.name = "set",
	.summary =
		"Give an mport its id or its mailbox, or grant the direct path",
	.details =
		"Every node must use the same mailbox. It needs CAP_SYS_RAWIO.",
	.settings = { set_settings },
	.run = set_mport,
};

const struct object mport_object = {
	.name = "mport",
	.summary = "This machine's RapidIO ports",
	.verbs = (const struct verb *const[]){ &show_verb, &set_verb, NULL },
};
