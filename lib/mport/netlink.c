// SPDX-License-Identifier: MIT
/* Management through the kernel's generic netlink family. */
#include <fcntl.h>
#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <stdio.h>

#include <common/netlink.h>

#include "lib/error.h"
#include "lib/mport/manage.h"

/* The kernel sizes a dump's messages by the buffer that it is offered. */
#define BUFFER_SIZE 8192
#define SEQUENCE 1

/* One request and its replies, on a socket of their own. */
struct exchange {
	char buffer[BUFFER_SIZE] __aligned(8);
	char why[256];
	struct mnl_socket *socket;
	const struct riovc_layout *layout;
	int (*visit)(const void *report, void *user);
	void *user;
	int visited; /* the result with which a visit ended the listing */
	u32 group; /* of events; 0 if the driver is too old */
	u16 family;
};

static struct nlmsghdr *start_request(struct exchange *exchange, u16 family,
				      u8 command, u16 flags)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(exchange->buffer);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(request,
							       sizeof(*header));

	request->nlmsg_type = family;
	request->nlmsg_flags = NLM_F_REQUEST | flags;
	request->nlmsg_seq = SEQUENCE;
	header->cmd = command;
	header->version = RIOVC_FAMILY_VERSION;
	return request;
}

static int read_explanation(const struct nlattr *attr, void *context)
{
	struct exchange *exchange = context;

	if (mnl_attr_get_type(attr) == NLMSGERR_ATTR_MSG &&
	    !mnl_attr_validate(attr, MNL_TYPE_NUL_STRING))
		snprintf(exchange->why, sizeof(exchange->why), "%s",
			 mnl_attr_get_str(attr));
	return MNL_CB_OK;
}

/* An acknowledgement, or a dump's end: a status, and maybe a text. */
static int read_end(const struct nlmsghdr *reply, void *context)
{
	const size_t size = reply->nlmsg_type == NLMSG_ERROR ?
				    sizeof(struct nlmsgerr) :
				    sizeof(int);
	const int *status = mnl_nlmsg_get_payload(reply);

	if (mnl_nlmsg_get_payload_len(reply) < size) {
		errno = EBADMSG;
		return MNL_CB_ERROR;
	}
	if (*status >= 0)
		return MNL_CB_STOP;
	if (reply->nlmsg_flags & NLM_F_ACK_TLVS)
		mnl_attr_parse(reply, size, read_explanation, context);
	errno = -*status;
	return MNL_CB_ERROR;
}

/* Send the request in the buffer, and pass each reply to @read_reply. */
static int transact(struct exchange *exchange, mnl_cb_t read_reply)
{
	mnl_cb_t control[] = {
		[NLMSG_ERROR] = read_end, [NLMSG_DONE] = read_end
	};
	const struct nlmsghdr *request = (const void *)exchange->buffer;
	struct mnl_socket *socket = exchange->socket;
	int result = MNL_CB_OK;

	if (mnl_socket_sendto(socket, request, request->nlmsg_len) < 0)
		return -errno;

	while (result == MNL_CB_OK) {
		const ssize_t length = TEMP_FAILURE_RETRY(mnl_socket_recvfrom(
			socket, exchange->buffer, sizeof(exchange->buffer)));

		if (length < 0)
			return -errno;
		result = mnl_cb_run2(exchange->buffer, length, SEQUENCE,
				     mnl_socket_get_portid(socket), read_reply,
				     exchange, control, ARRAY_SIZE(control));
	}
	return result == MNL_CB_ERROR ? -errno : 0;
}

/* Later groups may follow, and that of the events is the first. */
static int read_group(const struct nlattr *group, void *context)
{
	struct exchange *exchange = context;
	const struct nlattr *attr;

	mnl_attr_for_each_nested(attr, group)
		if (mnl_attr_get_type(attr) == CTRL_ATTR_MCAST_GRP_ID &&
		    !exchange->group)
			exchange->group = mnl_attr_get_u32(attr);
	return MNL_CB_OK;
}

static int read_family_attribute(const struct nlattr *attr, void *context)
{
	struct exchange *exchange = context;

	if (mnl_attr_get_type(attr) == CTRL_ATTR_FAMILY_ID)
		exchange->family = mnl_attr_get_u16(attr);
	if (mnl_attr_get_type(attr) == CTRL_ATTR_MCAST_GROUPS)
		return mnl_attr_parse_nested(attr, read_group, context);
	return MNL_CB_OK;
}

static int read_family(const struct nlmsghdr *reply, void *context)
{
	return mnl_attr_parse(reply, GENL_HDRLEN, read_family_attribute,
			      context);
}

static int find_family(struct exchange *exchange)
{
	struct mnl_socket *socket = exchange->socket;
	struct nlmsghdr *request;
	int on = 1;

	/* Capped, so that an error's text is not behind a copy of the request. */
	if (mnl_socket_bind(socket, 0, MNL_SOCKET_AUTOPID) ||
	    mnl_socket_setsockopt(socket, NETLINK_CAP_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(socket, NETLINK_EXT_ACK, &on, sizeof(on)))
		return -errno;

	request = start_request(exchange, GENL_ID_CTRL, CTRL_CMD_GETFAMILY,
				NLM_F_ACK);
	mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, RIOVC_FAMILY_NAME);
	return transact(exchange, read_family);
}

static int open_exchange(struct exchange *exchange)
{
	int error;

	exchange->socket = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC);
	error = exchange->socket ? find_family(exchange) : -errno;
	if (!error)
		return 0;

	if (exchange->socket)
		mnl_socket_close(exchange->socket);
	if (error == -ENOENT)
		return fail(
			-ENODEV,
			"riovc.ko is not loaded, or this is not the first network namespace; load it, or try `rioctl sim run PLAN -- COMMAND`");
	return fail(error, "cannot reach riovc.ko over netlink: %s",
		    strerror(-error));
}

/* Finish the request in the buffer, and close the exchange. */
static int run_exchange(struct exchange *exchange, int mport,
			mnl_cb_t read_reply)
{
	const int error = transact(exchange, read_reply);
	const char *why;

	mnl_socket_close(exchange->socket);
	if (!error)
		return exchange->visited;

	why = exchange->why[0] ? exchange->why : strerror(-error);
	if (mport < 0)
		return fail(error, "%s", why);
	return fail(error, "mport %d: %s", mport, why);
}

static int read_drop(const struct nlattr *attr, void *context)
{
	const u32 reason = mnl_attr_get_type(attr) - RIOVC_A_DROPS_FIRST;
	u64 *drops = context;

	if (reason >= RIOVC_DROP_COUNT)
		return MNL_CB_OK;
	if (mnl_attr_validate(attr, MNL_TYPE_U64))
		return MNL_CB_ERROR;
	drops[reason] = mnl_attr_get_u64(attr);
	return MNL_CB_OK;
}

static int read_site(const struct nlattr *attr, void *context)
{
	const u16 type = mnl_attr_get_type(attr);
	struct riovc_site *site = context;

	if (type > RIOVC_A_SITE_PORT)
		return MNL_CB_OK;
	if (mnl_attr_validate(attr, MNL_TYPE_U32))
		return MNL_CB_ERROR;
	if (type == RIOVC_A_SITE_DESTID) {
		site->flags |= RIOVC_SITE_REMOTE;
		site->destid = mnl_attr_get_u32(attr);
	} else if (type == RIOVC_A_SITE_HOPS) {
		site->hops = mnl_attr_get_u32(attr);
	} else {
		site->port = mnl_attr_get_u32(attr);
	}
	return MNL_CB_OK;
}

static int read_register(const struct nlattr *attr, void *context)
{
	const u32 reg = mnl_attr_get_type(attr) - RIOVC_A_REGISTERS_FIRST;
	struct riovc_snapshot *snapshot = context;

	if (reg >= RIOVC_SNAP_MAX)
		return MNL_CB_OK;
	if (mnl_attr_validate(attr, MNL_TYPE_U32))
		return MNL_CB_ERROR;
	snapshot->regs[reg] = mnl_attr_get_u32(attr);
	snapshot->present |= 1ULL << reg;
	return MNL_CB_OK;
}

static bool read_nest(const struct nlattr *nest, mnl_attr_cb_t read_one,
		      void *value)
{
	return mnl_attr_parse_nested(nest, read_one, value) == MNL_CB_OK;
}

static void add_grant(u32 *list, u32 user)
{
	if (list[0] < RIOVC_GRANTS_MAX)
		list[++list[0]] = user;
}

/* Returns false, with errno set, if @attr does not hold a @type. */
static bool read_field(const struct nlattr *attr, enum riovc_field_type type,
		       void *value)
{
	switch (type) {
	case RIOVC_FIELD_NONE:
		break;
	case RIOVC_FIELD_FLAG:
		*(u32 *)value = 1;
		break;
	case RIOVC_FIELD_ID:
	case RIOVC_FIELD_U32:
		if (mnl_attr_validate(attr, MNL_TYPE_U32))
			return false;
		*(u32 *)value = mnl_attr_get_u32(attr);
		break;
	case RIOVC_FIELD_U16:
		if (mnl_attr_validate(attr, MNL_TYPE_U32))
			return false;
		*(u16 *)value = mnl_attr_get_u32(attr);
		break;
	case RIOVC_FIELD_GRANTS:
		if (mnl_attr_validate(attr, MNL_TYPE_U32))
			return false;
		add_grant(value, mnl_attr_get_u32(attr));
		break;
	case RIOVC_FIELD_U64:
		if (mnl_attr_validate(attr, MNL_TYPE_U64))
			return false;
		*(u64 *)value = mnl_attr_get_u64(attr);
		break;
	case RIOVC_FIELD_NAME:
		if (mnl_attr_validate(attr, MNL_TYPE_NUL_STRING))
			return false;
		snprintf(value, RIOVC_NAME_SIZE, "%s", mnl_attr_get_str(attr));
		break;
	case RIOVC_FIELD_DROPS:
		return read_nest(attr, read_drop, value);
	case RIOVC_FIELD_SITE:
		return read_nest(attr, read_site, value);
	case RIOVC_FIELD_REGISTERS:
		return read_nest(attr, read_register, value);
	case RIOVC_FIELD_PORT_WRITE:
		if (mnl_attr_validate2(attr, MNL_TYPE_UNSPEC,
				       RIOVC_PORT_WRITE_SIZE))
			return false;
		memcpy(value, mnl_attr_get_payload(attr),
		       RIOVC_PORT_WRITE_SIZE);
		break;
	}
	return true;
}

static int read_report(const struct nlmsghdr *reply, void *context)
{
	struct exchange *exchange = context;
	const struct riovc_layout *layout = exchange->layout;
	const struct riovc_field *fields = layout->fields;
	const struct nlattr *attr;
	union riovc_report report;
	u8 *bytes = memset(&report, 0, sizeof(report));

	for (u16 type = 0; type < layout->count; type++)
		if (fields[type].type == RIOVC_FIELD_ID)
			*(u32 *)(bytes + fields[type].offset) = RIOVC_ID_NONE;

	/* A newer driver has attributes that we do not know. */
	mnl_attr_for_each(attr, reply, GENL_HDRLEN) {
		const u16 type = mnl_attr_get_type(attr);

		if (type < layout->count &&
		    !read_field(attr, fields[type].type,
				bytes + fields[type].offset))
			return MNL_CB_ERROR;
	}
	exchange->visited = exchange->visit(&report, exchange->user);
	return exchange->visited ? MNL_CB_STOP : MNL_CB_OK;
}

static int netlink_list(enum manage_kind kind, int mport,
			int (*visit)(const void *report, void *user),
			void *user)
{
	static const struct riovc_layout *const layouts[] = {
		[MANAGE_MPORTS] = &riovc_mport_layout,
		[MANAGE_ENDPOINTS] = &riovc_endpoint_layout,
		[MANAGE_CHANNELS] = &riovc_channel_layout,
		[MANAGE_EVENTS] = &riovc_event_layout,
	};
	struct exchange exchange = { .layout = layouts[kind],
				     .visit = visit,
				     .user = user };
	const int error = open_exchange(&exchange);
	struct nlmsghdr *request;

	if (error)
		return error;
	request = start_request(&exchange, exchange.family,
				exchange.layout->command, NLM_F_DUMP);
	if (mport >= 0)
		mnl_attr_put_u32(request, RIOVC_A_MPORT, mport);
	return run_exchange(&exchange, mport, read_report);
}

static int netlink_change(u32 mport, const struct riovc_mport_change *change)
{
	struct exchange exchange = {};
	const int error = open_exchange(&exchange);
	struct nlmsghdr *request;

	if (error)
		return error;
	request = start_request(&exchange, exchange.family, RIOVC_CMD_MPORT_SET,
				NLM_F_ACK);
	mnl_attr_put_u32(request, RIOVC_A_MPORT_INDEX, mport);
	if (change->mask & RIOVC_CHANGE_ID)
		mnl_attr_put_u32(request, RIOVC_A_MPORT_ID, change->id);
	if (change->mask & RIOVC_CHANGE_MAILBOX)
		mnl_attr_put_u32(request, RIOVC_A_MPORT_MAILBOX,
				 change->mailbox);
	if (change->mask & RIOVC_CHANGE_GRANT)
		mnl_attr_put_u32(request, RIOVC_A_MPORT_GRANT, change->grant);
	if (change->mask & RIOVC_CHANGE_REVOKE)
		mnl_attr_put_u32(request, RIOVC_A_MPORT_REVOKE, change->revoke);
	return run_exchange(&exchange, (int)mport, NULL);
}

static int join_events(struct exchange *exchange)
{
	int fd;

	if (!exchange->group)
		return fail(-EOPNOTSUPP, "this riovc.ko has no events");
	if (mnl_socket_setsockopt(exchange->socket, NETLINK_ADD_MEMBERSHIP,
				  &exchange->group, sizeof(exchange->group)))
		return errno == EPERM ?
			       fail(-EPERM,
				    "listening for events needs CAP_NET_ADMIN") :
			       fail_errno("cannot listen for events");
	fd = fcntl(mnl_socket_get_fd(exchange->socket), F_DUPFD_CLOEXEC, 0);
	return fd < 0 ? fail_errno("cannot listen for events") : fd;
}

static int netlink_subscribe(void)
{
	struct exchange exchange = {};
	int result = open_exchange(&exchange);

	if (result)
		return result;
	result = join_events(&exchange);
	mnl_socket_close(exchange.socket);
	return result;
}

static int keep_event(const void *report, void *event)
{
	memcpy(event, report, sizeof(struct riovc_link_event));
	return 1;
}

/* Each event is a datagram of its own. */
static int netlink_take_event(int fd, struct riovc_link_event *event)
{
	struct exchange exchange = { .layout = &riovc_event_layout,
				     .visit = keep_event,
				     .user = event };

	while (!exchange.visited) {
		struct sockaddr_nl sender = {};
		socklen_t size = sizeof(sender);
		const ssize_t length = recvfrom(
			fd, exchange.buffer, sizeof(exchange.buffer),
			MSG_DONTWAIT, (struct sockaddr *)&sender, &size);

		if (length < 0 && errno == EAGAIN)
			return -EAGAIN;
		/* We fell behind, as the sequence will show; or it is forged. */
		if (length < 0 ? errno == ENOBUFS : sender.nl_pid)
			continue;
		if (length < 0 || mnl_cb_run(exchange.buffer, length, 0, 0,
					     read_report, &exchange) < 0)
			return fail_errno("cannot read an event");
	}
	return 0;
}

const struct manage_ops manage_netlink_ops = {
	.list = netlink_list,
	.change = netlink_change,
	.subscribe = netlink_subscribe,
	.take_event = netlink_take_event,
};
