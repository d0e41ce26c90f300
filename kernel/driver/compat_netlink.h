/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of compat.h that needs the networking headers, which are slow to read. */
#ifndef RIOVC_DRIVER_COMPAT_NETLINK_H
#define RIOVC_DRIVER_COMPAT_NETLINK_H

#include <net/genetlink.h>

#include "have_genl_info_dump.h"

#if HAVE_GENL_INFO_DUMP
#define genl_dump_attrs(cb) (genl_info_dump(cb)->attrs)
#else
#define genl_dump_attrs(cb) (genl_dumpit_info(cb)->attrs)
#endif

/* Groups once shared the flags of operations, whose values differ. */
#ifndef GENL_MCAST_CAP_NET_ADMIN
#define GENL_MCAST_CAP_NET_ADMIN GENL_UNS_ADMIN_PERM
#endif

#ifndef GENL_REQ_ATTR_CHECK
static inline bool riovc_attr_is_missing(struct genl_info *info, u32 type)
{
	if (info->attrs[type])
		return false;
	GENL_SET_ERR_MSG(info, "a required attribute is missing");
	return true;
}

#define GENL_REQ_ATTR_CHECK riovc_attr_is_missing
#endif

#endif
