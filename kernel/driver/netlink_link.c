// SPDX-License-Identifier: GPL-2.0-only
/* The netlink commands that reach a port's registers. */
#include "kernel/driver/device.h"
#include "kernel/driver/netlink.h"

static const struct nla_policy site_policy[] = {
	[RIOVC_A_SITE_DESTID] = { .type = NLA_U32 },
	[RIOVC_A_SITE_HOPS] = NLA_POLICY_MAX(NLA_U32, U8_MAX),
	[RIOVC_A_SITE_PORT] = NLA_POLICY_MAX(NLA_U32, RIOVC_PORT_ENTRY - 1),
};

#define SITE_POLICY                                                            \
	[RIOVC_A_LINK_MPORT] = { .type = NLA_U32 }, [RIOVC_A_LINK_SITE] =      \
							    NLA_POLICY_NESTED( \
								    site_policy)

const struct nla_policy riovc_site_policy[RIOVC_A_LINK_SITE + 1] = {
	SITE_POLICY,
};

const struct nla_policy riovc_rates_policy[RIOVC_A_LINK_THRESHOLDS + 1] = {
	SITE_POLICY,
	[RIOVC_A_LINK_RATE_ENABLE] = { .type = NLA_U32 },
	[RIOVC_A_LINK_RATE] = { .type = NLA_U32 },
	[RIOVC_A_LINK_THRESHOLDS] = { .type = NLA_U32 },
};

const struct nla_policy riovc_watch_policy[RIOVC_A_LINK_INTERVAL + 1] = {
	SITE_POLICY,
	[RIOVC_A_LINK_INTERVAL] = { .type = NLA_U32 },
};

static int read_site(const struct genl_info *info, struct riovc_site *site)
{
	const struct nlattr *nest = info->attrs[RIOVC_A_LINK_SITE];
	struct nlattr *attrs[ARRAY_SIZE(site_policy)] = {};
	u32 destid = 0, hops = U8_MAX, port = RIOVC_PORT_ENTRY;
	int error = 0;

	if (nest)
		error = nla_parse_nested(attrs, ARRAY_SIZE(attrs) - 1, nest,
					 site_policy, info->extack);
	if (error)
		return error;

	site->flags = riovc_netlink_take(attrs[RIOVC_A_SITE_DESTID],
					 RIOVC_SITE_REMOTE, &destid);
	if (riovc_netlink_take(attrs[RIOVC_A_SITE_HOPS], 1, &hops) &&
	    !site->flags)
		return riovc_netlink_refuse(info->extack, -EINVAL,
					    "a hop count needs a destid");
	if (destid > U16_MAX)
		return riovc_netlink_refuse(info->extack, -EINVAL,
					    "an id is at most 0xffff");
	riovc_netlink_take(attrs[RIOVC_A_SITE_PORT], 0, &port);
	site->destid = destid;
	site->hops = hops;
	site->port = port;
	return 0;
}

static void read_rates(struct nlattr *const *attrs, struct riovc_rates *rates)
{
	rates->mask = riovc_netlink_take(attrs[RIOVC_A_LINK_RATE_ENABLE],
					 RIOVC_RATES_ENABLE, &rates->enable) |
		      riovc_netlink_take(attrs[RIOVC_A_LINK_RATE],
					 RIOVC_RATES_RATE, &rates->rate) |
		      riovc_netlink_take(attrs[RIOVC_A_LINK_THRESHOLDS],
					 RIOVC_RATES_THRESHOLDS,
					 &rates->thresholds);
}

static int call_core(struct riovc_core *core, const struct genl_info *info,
		     const struct riovc_site *site, union riovc_report *reply,
		     const char **why)
{
	struct riovc_watch watch = { .site = *site };

	switch (info->genlhdr->cmd) {
	case RIOVC_CMD_SNAPSHOT_GET:
		reply->event.snapshot.site = *site;
		return riovc_core_snapshot(core, &reply->event.snapshot, why);
	case RIOVC_CMD_RATES_SET:
		reply->rates.site = *site;
		read_rates(info->attrs, &reply->rates);
		return riovc_core_rates(core, &reply->rates, why);
	case RIOVC_CMD_WATCH_SET:
		watch.interval_ms = RIOVC_POLL_MS_DEFAULT;
		riovc_netlink_take(info->attrs[RIOVC_A_LINK_INTERVAL], 0,
				   &watch.interval_ms);
		break;
	default:
		watch.flags = RIOVC_WATCH_END;
		break;
	}
	return riovc_core_set_watch(core, NULL, &watch, why);
}

int riovc_netlink_link(struct sk_buff *request, struct genl_info *info)
{
	union riovc_report reply = {};
	struct riovc_device *device;
	const char *why = NULL;
	struct riovc_site site;
	int error = riovc_netlink_check_rights(request, info->extack) ?:
			    read_site(info, &site);

	if (!error)
		error = riovc_netlink_lock(info, &device);
	if (error)
		return error;
	error = call_core(device->core, info, &site, &reply, &why);
	riovc_netlink_unlock(device);
	if (error)
		return riovc_netlink_refuse(info->extack, error, why);

	if (info->genlhdr->cmd == RIOVC_CMD_SNAPSHOT_GET)
		return riovc_netlink_reply(info, &riovc_snapshot_layout,
					   &reply);
	if (info->genlhdr->cmd == RIOVC_CMD_RATES_SET)
		return riovc_netlink_reply(info, &riovc_rates_layout, &reply);
	return 0;
}
