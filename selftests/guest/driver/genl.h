/* SPDX-License-Identifier: MIT */
/*
 * The netlink family over a bare socket: the cross compilers have no libmnl,
 * and the library's client shares its tables with the kernel.
 */
#ifndef SELFTESTS_GUEST_DRIVER_GENL_H
#define SELFTESTS_GUEST_DRIVER_GENL_H

#include <linux/genetlink.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include <common/base.h>
#include <uapi/riovc.h>
#include <uapi/riovc_netlink.h>

#define GENL_ABSENT U64_MAX

struct genl_message {
	struct nlmsghdr header;
	struct genlmsghdr genl;
	u8 attributes[1024];
};

struct genl_result {
	struct genl_message last; /* of the replies */
	unsigned int replies;
	char why[256];
};

static inline void genl_put(struct genl_message *message, u16 type,
			    const void *value, u16 size)
{
	const struct nlattr attr = { NLA_HDRLEN + size, type };
	u8 *end = (u8 *)message + message->header.nlmsg_len;

	memcpy(end, &attr, sizeof(attr));
	memcpy(end + NLA_HDRLEN, value, size);
	message->header.nlmsg_len += NLA_ALIGN(attr.nla_len);
}

static inline void genl_put_u32(struct genl_message *message, u16 type,
				u32 value)
{
	genl_put(message, type, &value, sizeof(value));
}

static inline const struct nlattr *genl_search(const void *start, long size,
					       u16 type)
{
	const u8 *at = start;

	while (at + NLA_HDRLEN <= (const u8 *)start + size) {
		const struct nlattr *attr = (const void *)at;

		if ((attr->nla_type & NLA_TYPE_MASK) == type)
			return attr;
		at += max_t(int, NLA_ALIGN(attr->nla_len), NLA_HDRLEN);
	}
	return NULL;
}

static inline const struct nlattr *genl_find(const struct genl_result *result,
					     u16 type)
{
	return genl_search(result->last.attributes,
			   (long)result->last.header.nlmsg_len -
				   (long)NLMSG_LENGTH(GENL_HDRLEN),
			   type);
}

/* A number of any size, 1 for a flag, or GENL_ABSENT. */
static inline u64 genl_number(const struct nlattr *attr)
{
	u64 wide;

	switch (attr ? attr->nla_len - NLA_HDRLEN : -1) {
	case 0:
		return 1;
	case sizeof(u16):
		return *(const u16 *)(attr + 1);
	case sizeof(u32):
		return *(const u32 *)(attr + 1);
	case sizeof(u64):
		memcpy(&wide, attr + 1, sizeof(wide));
		return wide;
	}
	return GENL_ABSENT;
}

static inline u64 genl_value(const struct genl_result *result, u16 type)
{
	return genl_number(genl_find(result, type));
}

static inline const char *genl_string(const struct genl_result *result,
				      u16 type)
{
	const struct nlattr *attr = genl_find(result, type);

	return attr ? (const char *)(attr + 1) : "";
}

static inline u64 genl_drops(const struct genl_result *result, u16 type,
			     enum riovc_drop reason)
{
	const struct nlattr *nest = genl_find(result, type);

	if (!nest)
		return GENL_ABSENT;
	return genl_number(genl_search(nest + 1, nest->nla_len - NLA_HDRLEN,
				       RIOVC_A_DROPS_FIRST + reason));
}

static inline int genl_status(const struct nlmsghdr *reply,
			      struct genl_result *result)
{
	const long size = reply->nlmsg_type == NLMSG_ERROR ?
				  sizeof(struct nlmsgerr) :
				  sizeof(int);
	const struct nlattr *text = genl_search(
		(const u8 *)NLMSG_DATA(reply) + size,
		(long)reply->nlmsg_len - NLMSG_LENGTH(size), NLMSGERR_ATTR_MSG);

	if (text)
		snprintf(result->why, sizeof(result->why), "%s",
			 (const char *)(text + 1));
	return *(const int *)NLMSG_DATA(reply);
}

static inline int genl_collect(int fd, struct genl_result *result)
{
	u32 buffer[2048];
	ssize_t left;

	while ((left = recv(fd, buffer, sizeof(buffer), 0)) > 0) {
		for (const u8 *at = (const u8 *)buffer; left > 0;) {
			const struct nlmsghdr *reply = (const void *)at;

			if (reply->nlmsg_type < NLMSG_MIN_TYPE)
				return genl_status(reply, result);
			if (reply->nlmsg_len > sizeof(result->last))
				return -EMSGSIZE;
			memcpy(&result->last, reply, reply->nlmsg_len);
			result->replies++;
			at += NLMSG_ALIGN(reply->nlmsg_len);
			left -= NLMSG_ALIGN(reply->nlmsg_len);
		}
	}
	return -errno;
}

/* On the socket @fd. These two return 0 or a negative errno. */
static inline int genl_exchange(int fd, const struct genl_message *request,
				struct genl_result *result)
{
	*result = (struct genl_result){};
	if (send(fd, request, request->header.nlmsg_len, 0) < 0)
		return -errno;
	return genl_collect(fd, result);
}

static inline int genl_run(const struct genl_message *request,
			   struct genl_result *result)
{
	const int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC), on = 1;
	int error;

	*result = (struct genl_result){};
	if (fd < 0)
		return -errno;
	if (setsockopt(fd, SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on)) ||
	    setsockopt(fd, SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on)))
		error = -errno;
	else
		error = genl_exchange(fd, request, result);
	close(fd);
	return error;
}

static inline int genl_describe(struct genl_result *family)
{
	struct genl_message request = {
		.header = { .nlmsg_len = NLMSG_LENGTH(GENL_HDRLEN),
			    .nlmsg_type = GENL_ID_CTRL,
			    .nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK },
		.genl = { .cmd = CTRL_CMD_GETFAMILY, .version = 1 },
	};

	genl_put(&request, CTRL_ATTR_FAMILY_NAME, RIOVC_FAMILY_NAME,
		 sizeof(RIOVC_FAMILY_NAME));
	return genl_run(&request, family);
}

/* Start a request to the family. @flags is NLM_F_DUMP or NLM_F_ACK. */
static inline void genl_start(struct genl_message *request, u8 command,
			      u16 flags)
{
	struct genl_result family;

	genl_describe(&family);
	*request = (struct genl_message){
		.header = { .nlmsg_len = NLMSG_LENGTH(GENL_HDRLEN),
			    .nlmsg_type = genl_value(&family,
						     CTRL_ATTR_FAMILY_ID),
			    .nlmsg_flags = NLM_F_REQUEST | flags },
		.genl = { .cmd = command, .version = 1 },
	};
}

/* Have the socket @fd join the family's first multicast group. */
static inline int genl_join(int fd)
{
	struct genl_result family;
	const struct nlattr *group;
	const int error = genl_describe(&family);
	int id;

	if (error)
		return error;
	group = genl_find(&family, CTRL_ATTR_MCAST_GROUPS) + 1;
	id = genl_number(genl_search(group + 1, group->nla_len - NLA_HDRLEN,
				     CTRL_ATTR_MCAST_GRP_ID));
	if (setsockopt(fd, SOL_NETLINK, NETLINK_ADD_MEMBERSHIP, &id,
		       sizeof(id)))
		return -errno;
	return 0;
}

/* Join it, and leave again. */
static inline int genl_join_events(void)
{
	const int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC);
	const int error = genl_join(fd);

	close(fd);
	return error;
}

/* Dump the objects of one mport, or with -1 of all. */
static inline int genl_dump(u8 command, int mport, struct genl_result *result)
{
	struct genl_message request;

	genl_start(&request, command, NLM_F_DUMP);
	if (mport >= 0)
		genl_put_u32(&request, RIOVC_A_MPORT, mport);
	return genl_run(&request, result);
}

/* How many objects such a dump gives, or a negative errno. */
static inline int genl_count(u8 command, int mport)
{
	struct genl_result result;
	const int error = genl_dump(command, mport, &result);

	return error ? error : (int)result.replies;
}

static inline int genl_set(u32 mport, u16 attribute, u32 value,
			   struct genl_result *result)
{
	struct genl_message request;

	genl_start(&request, RIOVC_CMD_MPORT_SET, NLM_F_ACK);
	genl_put_u32(&request, RIOVC_A_MPORT_INDEX, mport);
	genl_put_u32(&request, attribute, value);
	return genl_run(&request, result);
}

static inline u64 mport_value(int mport, u16 attribute)
{
	struct genl_result result;

	genl_dump(RIOVC_CMD_MPORT_GET, mport, &result);
	return genl_value(&result, attribute);
}

static inline u64 mport_drops(int mport, enum riovc_drop reason)
{
	struct genl_result result;

	genl_dump(RIOVC_CMD_MPORT_GET, mport, &result);
	return genl_drops(&result, RIOVC_A_MPORT_DROPS, reason);
}

/* Of the mport's newest endpoint. */
static inline u64 endpoint_drops(int mport, enum riovc_drop reason)
{
	struct genl_result result;

	genl_dump(RIOVC_CMD_ENDPOINT_GET, mport, &result);
	return genl_drops(&result, RIOVC_A_ENDPOINT_DROPS, reason);
}

#endif
