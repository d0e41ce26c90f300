/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RIOVC_DRIVER_NETLINK_H
#define RIOVC_DRIVER_NETLINK_H

#include <net/genetlink.h>

#include <common/netlink.h>

/* Later releases of 6.1 have it. */
#ifndef GENL_MCAST_CAP_NET_ADMIN
#define GENL_MCAST_CAP_NET_ADMIN GENL_UNS_ADMIN_PERM
#endif

struct riovc_device;

static inline int riovc_netlink_refuse(struct netlink_ext_ack *extack,
				       int error, const char *text)
{
	/* NL_SET_ERR_MSG() takes only a literal. */
	if (extack)
		extack->_msg = text;
	return error;
}

/* If there is such a u32, store it and give @bit. */
static inline u32 riovc_netlink_take(const struct nlattr *attr, u32 bit,
				     u32 *value)
{
	if (!attr)
		return 0;
	*value = nla_get_u32(attr);
	return bit;
}

/* netlink.c */
int riovc_netlink_init(void);
void riovc_netlink_exit(void);
int riovc_netlink_check_rights(const struct sk_buff *request,
			       struct netlink_ext_ack *extack);
/* Get the request's mport, and take its mutex. */
int riovc_netlink_lock(struct genl_info *info, struct riovc_device **device);
void riovc_netlink_unlock(struct riovc_device *device);
int riovc_netlink_reply(struct genl_info *info,
			const struct riovc_layout *layout,
			const union riovc_report *report);

/* netlink_fields.c. @report is a member of union riovc_report. */
int riovc_netlink_put_fields(struct sk_buff *skb,
			     const struct riovc_layout *layout,
			     const void *report);

/* netlink_link.c */
extern const struct nla_policy riovc_site_policy[RIOVC_A_LINK_SITE + 1];
extern const struct nla_policy riovc_rates_policy[RIOVC_A_LINK_THRESHOLDS + 1];
extern const struct nla_policy riovc_watch_policy[RIOVC_A_LINK_INTERVAL + 1];
int riovc_netlink_link(struct sk_buff *request, struct genl_info *info);

#endif
