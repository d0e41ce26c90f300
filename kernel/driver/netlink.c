// SPDX-License-Identifier: GPL-2.0-only
/* Management: the generic netlink family of <uapi/riovc_netlink.h>. */
#include <linux/module.h>

#include "kernel/driver/compat_netlink.h"
#include "kernel/driver/device.h"
#include "kernel/driver/netlink.h"

/* Eight bytes for each register, and the rest. */
#define EVENT_SIZE_MAX (8 * RIOVC_SNAP_MAX + 256)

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

static const struct nla_policy event_get_policy[] = {
	[RIOVC_A_LINK_MPORT] = { .type = NLA_U32 },
	[RIOVC_A_LINK_SEQUENCE] = { .type = NLA_U64 },
};

/**
 * struct kind - mports, endpoints, channels or events
 * @layout: how a report becomes attributes
 * @next: gives one mport's next report, or -ENOENT
 * @matches: is this report the one that a request names, or among them?
 * @key: the attribute that, with the mport, a request for one object needs
 * @missing: the text for when there is no such object
 * @privileged: only CAP_SYS_RAWIO may see them
 */
struct kind {
	const struct riovc_layout *layout;
	int (*next)(struct riovc_core *core, u64 *cursor,
		    union riovc_report *report);
	bool (*matches)(const union riovc_report *report,
			struct nlattr *const *attrs);
	u16 key;
	const char *missing;
	bool privileged;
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

static int next_event(struct riovc_core *core, u64 *cursor,
		      union riovc_report *report)
{
	return riovc_core_next_event(core, cursor, &report->event) ? 0 :
								     -ENOENT;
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

static bool event_matches(const union riovc_report *report,
			  struct nlattr *const *attrs)
{
	const struct nlattr *sequence = attrs[RIOVC_A_LINK_SEQUENCE];

	return !sequence || nla_get_u64(sequence) == report->event.sequence;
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
	[RIOVC_CMD_EVENT_GET] = {
		.layout = &riovc_event_layout,
		.next = next_event,
		.matches = event_matches,
		.key = RIOVC_A_LINK_SEQUENCE,
		.missing = "the mport's history has no such event",
		.privileged = true,
	},
};

static const struct kind *kind_of(const struct nlmsghdr *request)
{
	const struct genlmsghdr *header = nlmsg_data(request);

	return &kinds[header->cmd];
}

static int refuse_mport(struct netlink_ext_ack *extack)
{
	return riovc_netlink_refuse(extack, -ENODEV,
				    "there is no mport of that number");
}

static int put_report(struct sk_buff *skb, u32 portid, u32 sequence, int flags,
		      u8 command, const struct riovc_layout *layout,
		      const void *report)
{
	void *header = genlmsg_put(skb, portid, sequence, &family, flags,
				   command);

	if (!header)
		return -EMSGSIZE;
	if (riovc_netlink_put_fields(skb, layout, report)) {
		genlmsg_cancel(skb, header);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return 0;
}

int riovc_netlink_reply(struct genl_info *info,
			const struct riovc_layout *layout,
			const union riovc_report *report)
{
	struct sk_buff *reply = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	int error;

	if (!reply)
		return -ENOMEM;
	error = put_report(reply, info->snd_portid, info->snd_seq, 0,
			   layout->command, layout, report);
	if (error) {
		nlmsg_free(reply);
		return error;
	}
	return genlmsg_reply(reply, info);
}

/* Whoever misses an event finds a gap in their sequence. */
void riovc_netlink_announce(void *host, const struct riovc_link_event *event)
{
	struct sk_buff *skb;

	if (!genl_has_listeners(&family, &init_net, 0))
		return;
	skb = genlmsg_new(EVENT_SIZE_MAX, GFP_KERNEL);
	if (!skb)
		return;
	if (put_report(skb, 0, 0, 0, RIOVC_CMD_EVENT_NTF, &riovc_event_layout,
		       event))
		nlmsg_free(skb);
	else
		genlmsg_multicast(&family, skb, 0, 0, GFP_KERNEL);
}

int riovc_netlink_check_rights(const struct sk_buff *request,
			       struct netlink_ext_ack *extack)
{
	if (netlink_capable(request, CAP_SYS_RAWIO))
		return 0;
	return riovc_netlink_refuse(
		extack, -EPERM,
		"a port's registers and events need CAP_SYS_RAWIO");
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
	u64 cursor = 0;
	int error;

	if (kind->privileged &&
	    riovc_netlink_check_rights(request, info->extack))
		return -EPERM;
	if (GENL_REQ_ATTR_CHECK(info, RIOVC_A_MPORT) ||
	    GENL_REQ_ATTR_CHECK(info, kind->key))
		return -EINVAL;

	error = find_next(kind, nla_get_u32(info->attrs[RIOVC_A_MPORT]),
			  info->attrs, &cursor, &report);
	if (error == -ENODEV)
		return refuse_mport(info->extack);
	if (error)
		return riovc_netlink_refuse(info->extack, error,
					    error == -ENOENT ? kind->missing :
							       NULL);

	return riovc_netlink_reply(info, kind->layout, &report);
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
					   kind->layout->command, kind->layout,
					   &report);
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
	if (kind_of(cb->nlh)->privileged &&
	    riovc_netlink_check_rights(cb->skb, cb->extack))
		return -EPERM;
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

int riovc_netlink_lock(struct genl_info *info, struct riovc_device **device)
{
	int error;

	if (GENL_REQ_ATTR_CHECK(info, RIOVC_A_MPORT))
		return -EINVAL;
	*device = riovc_device_get(nla_get_u32(info->attrs[RIOVC_A_MPORT]));
	if (!*device)
		return refuse_mport(info->extack);
	error = mutex_lock_killable(&(*device)->mutex);
	if (error)
		riovc_device_put(*device);
	return error;
}

void riovc_netlink_unlock(struct riovc_device *device)
{
	mutex_unlock(&device->mutex);
	riovc_device_put(device);
}

static int set_mport(struct sk_buff *request, struct genl_info *info)
{
	struct nlattr *const *attrs = info->attrs;
	struct riovc_mport_change change = {};
	struct riovc_device *device;
	const char *why = NULL;
	int error;

	if (!netlink_capable(request, CAP_SYS_RAWIO))
		return riovc_netlink_refuse(
			info->extack, -EPERM,
			"changing an mport needs CAP_SYS_RAWIO");
	error = riovc_netlink_lock(info, &device);
	if (error)
		return error;
	change.mask = riovc_netlink_take(attrs[RIOVC_A_MPORT_ID],
					 RIOVC_CHANGE_ID, &change.id) |
		      riovc_netlink_take(attrs[RIOVC_A_MPORT_MAILBOX],
					 RIOVC_CHANGE_MAILBOX,
					 &change.mailbox) |
		      riovc_netlink_take(attrs[RIOVC_A_MPORT_GRANT],
					 RIOVC_CHANGE_GRANT, &change.grant) |
		      riovc_netlink_take(attrs[RIOVC_A_MPORT_REVOKE],
					 RIOVC_CHANGE_REVOKE, &change.revoke);
	error = riovc_core_change(device->core, &change, &why);
	riovc_netlink_unlock(device);
	return error ? riovc_netlink_refuse(info->extack, error, why) : 0;
}

#define LINK_OPERATION(command, table)                              \
	{                                                           \
		.cmd = (command), .doit = riovc_netlink_link,       \
		.policy = (table), .maxattr = ARRAY_SIZE(table) - 1 \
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
	LINK_OPERATION(RIOVC_CMD_SNAPSHOT_GET, riovc_site_policy),
	LINK_OPERATION(RIOVC_CMD_RATES_SET, riovc_rates_policy),
	LINK_OPERATION(RIOVC_CMD_WATCH_SET, riovc_watch_policy),
	LINK_OPERATION(RIOVC_CMD_WATCH_DEL, riovc_site_policy),
	{
		.cmd = RIOVC_CMD_EVENT_GET,
		.doit = get_one,
		.dumpit = get_all,
		.policy = event_get_policy,
		.maxattr = ARRAY_SIZE(event_get_policy) - 1,
	},
};

/*
 * A captured packet holds the first bytes of somebody's payload. A group cannot
 * ask for CAP_SYS_RAWIO.
 */
static const struct genl_multicast_group groups[] = {
	{ .name = RIOVC_GROUP_EVENTS, .flags = GENL_MCAST_CAP_NET_ADMIN },
};

static struct genl_family family __ro_after_init = {
	.name = RIOVC_FAMILY_NAME,
	.version = RIOVC_FAMILY_VERSION,
	.module = THIS_MODULE,
	/* A change waits for the peers, and must not hold up other families. */
	.parallel_ops = true,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
};

int __init riovc_netlink_init(void)
{
	return genl_register_family(&family);
}

void riovc_netlink_exit(void)
{
	genl_unregister_family(&family);
}
