// SPDX-License-Identifier: GPL-2.0-only
/* From the fields of a report to netlink attributes. */
#include "kernel/driver/netlink.h"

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

static int put_site(struct sk_buff *skb, u16 attribute,
		    const struct riovc_site *site)
{
	struct nlattr *nest = nla_nest_start(skb, attribute);

	if (!nest)
		return -EMSGSIZE;
	if (site->flags & RIOVC_SITE_REMOTE &&
	    (nla_put_u32(skb, RIOVC_A_SITE_DESTID, site->destid) ||
	     nla_put_u32(skb, RIOVC_A_SITE_HOPS, site->hops)))
		return -EMSGSIZE;
	if (nla_put_u32(skb, RIOVC_A_SITE_PORT, site->port))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_registers(struct sk_buff *skb, u16 attribute,
			 const struct riovc_snapshot *snapshot)
{
	struct nlattr *nest = nla_nest_start(skb, attribute);
	unsigned int reg;

	if (!nest)
		return -EMSGSIZE;
	for (reg = 0; reg < RIOVC_SNAP_MAX; reg++)
		if (snapshot->present >> reg & 1 &&
		    nla_put_u32(skb, RIOVC_A_REGISTERS_FIRST + reg,
				snapshot->regs[reg]))
			return -EMSGSIZE;
	nla_nest_end(skb, nest);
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
	case RIOVC_FIELD_SITE:
		return put_site(skb, attribute, value);
	case RIOVC_FIELD_REGISTERS:
		return put_registers(skb, attribute, value);
	case RIOVC_FIELD_PORT_WRITE:
		return nla_put(skb, attribute, RIOVC_PORT_WRITE_SIZE, value);
	}
	return -EINVAL;
}

int riovc_netlink_put_fields(struct sk_buff *skb,
			     const struct riovc_layout *layout,
			     const void *report)
{
	u16 attribute;

	for (attribute = 0; attribute < layout->count; attribute++) {
		const struct riovc_field *field = &layout->fields[attribute];

		if (put_field(skb, attribute, field->type,
			      (const u8 *)report + field->offset))
			return -EMSGSIZE;
	}
	return 0;
}
