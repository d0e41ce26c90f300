// SPDX-License-Identifier: GPL-2.0-only
/* Management: the generic netlink family of <uapi/riovc_netlink.h>. */
#include <linux/module.h>
#include <net/genetlink.h>

#include <common/netlink.h>

#include "kernel/driver/compat.h"
#include "kernel/driver/device.h"
#include "kernel/driver/netlink.h"

static const struct nla_policy mport_get_policy[] = {
	[RIOVC_A_MPORT_INDEX] = { .type = NLA_U32 },
};

static const struct nla_policy mport_set_policy[] = {
	[RIOVC_A_MPORT_INDEX] = { .type = NLA_U32 },
	[RIOVC_A_MPORT_ID] = { .type = NLA_U32 },
	[RIOVC_A_MPORT_MAILBOX] = { .type = NLA_U32 },
	[RIOVC_A_MPORT_GRANT] = { .type = NLA_U32 },
	[RIOVC_A_MPORT_REVOKE] = { .type = NLA_U32 },
};

static const struct nla_policy endpoint_get_policy[] = {
	[RIOVC_A_ENDPOINT_MPORT] = { .type = NLA_U32 },
	[RIOVC_A_ENDPOINT_NUMBER] = { .type = NLA_U32 },
};

static const struct nla_policy channel_get_policy[] = {
	[RIOVC_A_CHANNEL_MPORT] = { .type = NLA_U32 },
	[RIOVC_A_CHANNEL_NAME] = { .type = NLA_NUL_STRING,
				   .len = RIOVC_NAME_SIZE - 1 },
	[RIOVC_A_CHANNEL_PEER] = { .type = NLA_U32 },
};

/**
 * struct kind - mports, endpoints or channels
 * @layout: how a report becomes attributes
 * @next: gives one mport's next report, or -ENOENT
 * @matches: is this report the one that a request names, or among them?
 * @key: the attribute that, with the mport, a request for one object needs
 * @missing: the text for when there is no such object
 */
struct kind {
	const struct riovc_layout *layout;
	int (*next)(struct riovc_core *core, u64 *cursor,
		    union riovc_report *report);
	bool (*matches)(const union riovc_report *report,
			struct nlattr *const *attrs);
	u16 key;
	const char *missing;
};

struct dump {
	u64 cursor;
	u32 mport;
};

static struct genl_family family;

static bool allows(const struct nlattr *attr, u32 value)
{
	return !attr || nla_get_u32(attr) == value;
}

static int next_mport(struct riovc_core *core, u64 *cursor,
		      union riovc_report *report)
{
	return (*cursor)++ ? -ENOENT : riovc_core_report(core, &report->mport);
}

static int next_endpoint(struct riovc_core *core, u64 *cursor,
			 union riovc_report *report)
{
	if (!riovc_core_next_endpoint(core, cursor, &report->endpoint))
		return -ENOENT;
	return 0;
}

static int next_channel(struct riovc_core *core, u64 *cursor,
			union riovc_report *report)
{
	if (!riovc_core_next_channel(core, cursor, &report->channel))
		return -ENOENT;
	return 0;
}

static bool mport_matches(const union riovc_report *report,
			  struct nlattr *const *attrs)
{
	return allows(attrs[RIOVC_A_MPORT_INDEX], report->mport.index);
}

static bool endpoint_matches(const union riovc_report *report,
			     struct nlattr *const *attrs)
{
	return allows(attrs[RIOVC_A_ENDPOINT_NUMBER],
		      report->endpoint.endpoint);
}

static bool channel_matches(const union riovc_report *report,
			    struct nlattr *const *attrs)
{
	const struct nlattr *name = attrs[RIOVC_A_CHANNEL_NAME];

	return (!name || !nla_strcmp(name, report->channel.name)) &&
	       allows(attrs[RIOVC_A_CHANNEL_PEER], report->channel.peer);
}

/* By command. */
static const struct kind kinds[] = {
	[RIOVC_CMD_MPORT_GET] = {
		.layout = &riovc_mport_layout,
		.next = next_mport,
		.matches = mport_matches,
		.key = RIOVC_A_MPORT_INDEX,
	},
	[RIOVC_CMD_ENDPOINT_GET] = {
		.layout = &riovc_endpoint_layout,
		.next = next_endpoint,
		.matches = endpoint_matches,
		.key = RIOVC_A_ENDPOINT_NUMBER,
		.missing = "the mport has no such endpoint",
	},
	[RIOVC_CMD_CHANNEL_GET] = {
		.layout = &riovc_channel_layout,
		.next = next_channel,
		.matches = channel_matches,
		.key = RIOVC_A_CHANNEL_NAME,
		.missing = "the mport has no such channel",
	},
};

static const struct kind *kind_of(const struct nlmsghdr *request)
{
	const struct genlmsghdr *header = nlmsg_data(request);

	return &kinds[header->cmd];
}

static int refuse(struct netlink_ext_ack *extack, int error, const char *text)
{
	/* NL_SET_ERR_MSG() takes only a literal. */
	if (extack)
		extack->_msg = text;
	return error;
}

static int refuse_mport(struct netlink_ext_ack *extack)
{
	return refuse(extack, -ENODEV, "there is no mport of that number");
}

static int put_drops(struct sk_buff *skb, u16 attribute, const u64 *drops)
{
	struct nlattr *nest = nla_nest_start(skb, attribute);
	unsigned int reason;

	if (!nest)
		return -EMSGSIZE;
	for (reason = 0; reason < RIOVC_DROP_COUNT; reason++)
		if (nla_put_u64_64bit(skb, RIOVC_A_DROPS_FIRST + reason,
				      drops[reason], RIOVC_A_PAD))
			return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_grants(struct sk_buff *skb, u16 attribute, const u32 *list)
{
	u32 i;

	for (i = 1; i <= list[0]; i++)
		if (nla_put_u32(skb, attribute, list[i]))
			return -EMSGSIZE;
	return 0;
}

static int put_field(struct sk_buff *skb, u16 attribute,
		     enum riovc_field_type type, const void *value)
{
	const u32 *word = value;

	switch (type) {
	case RIOVC_FIELD_NONE:
		return 0;
	case RIOVC_FIELD_FLAG:
		return *word ? nla_put_flag(skb, attribute) : 0;
	case RIOVC_FIELD_ID:
		if (*word == RIOVC_ID_NONE)
			return 0;
		fallthrough;
	case RIOVC_FIELD_U32:
		return nla_put_u32(skb, attribute, *word);
	case RIOVC_FIELD_U16:
		return nla_put_u32(skb, attribute, *(const u16 *)value);
	case RIOVC_FIELD_U64:
		return nla_put_u64_64bit(skb, attribute, *(const u64 *)value,
					 RIOVC_A_PAD);
	case RIOVC_FIELD_NAME:
		return nla_put_string(skb, attribute, value);
	case RIOVC_FIELD_DROPS:
		return put_drops(skb, attribute, value);
	case RIOVC_FIELD_GRANTS:
		return put_grants(skb, attribute, value);
	}
	return -EINVAL;
}

static int put_report(struct sk_buff *skb, u32 portid, u32 sequence, int flags,
		      const struct riovc_layout *layout,
		      const union riovc_report *report)
{
	void *header = genlmsg_put(skb, portid, sequence, &family, flags,
				   layout->command);
	u16 attribute;

	if (!header)
		return -EMSGSIZE;
	for (attribute = 0; attribute < layout->count; attribute++) {
		const struct riovc_field *field = &layout->fields[attribute];

		if (put_field(skb, attribute, field->type,
			      (const u8 *)report + field->offset)) {
			genlmsg_cancel(skb, header);
			return -EMSGSIZE;
		}
	}
	genlmsg_end(skb, header);
	return 0;
}

/* The next match on mport @index. -ENOENT at the end, -ENODEV if it is gone. */
static int find_next(const struct kind *kind, u32 index,
		     struct nlattr *const *attrs, u64 *cursor,
		     union riovc_report *report)
{
	struct riovc_device *device = riovc_device_get(index);
	int error;

	if (!device)
		return -ENODEV;
	error = mutex_lock_killable(&device->mutex);
	if (error)
		goto put;
	do {
		error = kind->next(device->core, cursor, report);
		cond_resched();
	} while (!error && attrs && !kind->matches(report, attrs));
	mutex_unlock(&device->mutex);
put:
	riovc_device_put(device);
	return error;
}

static int get_one(struct sk_buff *request, struct genl_info *info)
{
	const struct kind *kind = kind_of(info->nlhdr);
	union riovc_report report;
	struct sk_buff *reply;
	u64 cursor = 0;
	int error;

	if (GENL_REQ_ATTR_CHECK(info, RIOVC_A_MPORT) ||
	    GENL_REQ_ATTR_CHECK(info, kind->key))
		return -EINVAL;

	error = find_next(kind, nla_get_u32(info->attrs[RIOVC_A_MPORT]),
			  info->attrs, &cursor, &report);
	if (error == -ENODEV)
		return refuse_mport(info->extack);
	if (error)
		return refuse(info->extack, error,
			      error == -ENOENT ? kind->missing : NULL);

	reply = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	if (!reply)
		return -ENOMEM;
	error = put_report(reply, info->snd_portid, info->snd_seq, 0,
			   kind->layout, &report);
	if (error) {
		nlmsg_free(reply);
		return error;
	}
	return genlmsg_reply(reply, info);
}

/* Returns as find_next() does, or -EMSGSIZE to be called again. */
static int dump_mport(struct sk_buff *skb, struct netlink_callback *cb,
		      struct dump *dump)
{
	const struct kind *kind = kind_of(cb->nlh);
	union riovc_report report;
	u64 cursor = dump->cursor;
	int error;

	for (;;) {
		error = find_next(kind, dump->mport, genl_dump_attrs(cb),
				  &cursor, &report);
		if (!error)
			error = put_report(skb, NETLINK_CB(cb->skb).portid,
					   cb->nlh->nlmsg_seq, NLM_F_MULTI,
					   kind->layout, &report);
		if (error)
			return error;
		dump->cursor = cursor;
	}
}

static bool mport_exists(u32 index)
{
	bool exists;

	rcu_read_lock();
	exists = riovc_device_find(index);
	rcu_read_unlock();
	return exists;
}

static int get_all(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct nlattr *const *attrs = genl_dump_attrs(cb);
	const struct nlattr *only = attrs ? attrs[RIOVC_A_MPORT] : NULL;
	struct dump *dump = (void *)cb->ctx;

	BUILD_BUG_ON(sizeof(*dump) > sizeof(cb->ctx));
	if (only && !mport_exists(nla_get_u32(only)))
		return refuse_mport(cb->extack);

	for (; dump->mport < RIO_MAX_MPORTS; dump->mport++) {
		int error;

		if (!allows(only, dump->mport))
			continue;
		error = dump_mport(skb, cb, dump);
		if (error == -EMSGSIZE && skb->len)
			return skb->len;
		if (error != -ENOENT && error != -ENODEV)
			return error;
		dump->cursor = 0;
	}
	return 0;
}

/* Gives @bit if the request has the attribute. */
static u32 read_change(const struct genl_info *info, u16 attribute, u32 bit,
		       u32 *value)
{
	if (!info->attrs[attribute])
		return 0;
	*value = nla_get_u32(info->attrs[attribute]);
	return bit;
}

static int set_mport(struct sk_buff *request, struct genl_info *info)
{
	struct riovc_mport_change change = {};
	struct riovc_device *device;
	const char *why = NULL;
	int error;

	if (!netlink_capable(request, CAP_SYS_RAWIO))
		return refuse(info->extack, -EPERM,
			      "changing an mport needs CAP_SYS_RAWIO");
	if (GENL_REQ_ATTR_CHECK(info, RIOVC_A_MPORT_INDEX))
		return -EINVAL;
	change.mask = read_change(info, RIOVC_A_MPORT_ID, RIOVC_CHANGE_ID,
				  &change.id) |
		      read_change(info, RIOVC_A_MPORT_MAILBOX,
				  RIOVC_CHANGE_MAILBOX, &change.mailbox) |
		      read_change(info, RIOVC_A_MPORT_GRANT, RIOVC_CHANGE_GRANT,
				  &change.grant) |
		      read_change(info, RIOVC_A_MPORT_REVOKE,
				  RIOVC_CHANGE_REVOKE, &change.revoke);

	device =
		riovc_device_get(nla_get_u32(info->attrs[RIOVC_A_MPORT_INDEX]));
	if (!device)
		return refuse_mport(info->extack);
	error = mutex_lock_killable(&device->mutex);
	if (!error) {
		error = riovc_core_change(device->core, &change, &why);
		mutex_unlock(&device->mutex);
	}
	riovc_device_put(device);
	return error ? refuse(info->extack, error, why) : 0;
}

static const struct genl_ops operations[] = {
	{
		.cmd = RIOVC_CMD_MPORT_GET,
		.doit = get_one,
		.dumpit = get_all,
		.policy = mport_get_policy,
		.maxattr = ARRAY_SIZE(mport_get_policy) - 1,
	},
	{
		.cmd = RIOVC_CMD_MPORT_SET,
		.doit = set_mport,
		.policy = mport_set_policy,
		.maxattr = ARRAY_SIZE(mport_set_policy) - 1,
	},
	{
		.cmd = RIOVC_CMD_ENDPOINT_GET,
		.doit = get_one,
		.dumpit = get_all,
		.policy = endpoint_get_policy,
		.maxattr = ARRAY_SIZE(endpoint_get_policy) - 1,
	},
	{
		.cmd = RIOVC_CMD_CHANNEL_GET,
		.doit = get_one,
		.dumpit = get_all,
		.policy = channel_get_policy,
		.maxattr = ARRAY_SIZE(channel_get_policy) - 1,
	},
};

static struct genl_family family __ro_after_init = {
	.name = RIOVC_FAMILY_NAME,
	.version = RIOVC_FAMILY_VERSION,
	.module = THIS_MODULE,
	/* A change waits for the peers, and must not hold up other families. */
	.parallel_ops = true,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
};

int __init riovc_netlink_init(void)
{
	return genl_register_family(&family);
}

void riovc_netlink_exit(void)
{
	genl_unregister_family(&family);
}
