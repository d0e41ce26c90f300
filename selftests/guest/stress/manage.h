/* SPDX-License-Identifier: MIT */
/* Part of driver_stress.c: registers, link health and netlink. */

/* The family's number, which changes when the driver is loaded again. */
static atomic_ushort family;

static struct riovc_site any_site(const struct file *file)
{
	return (struct riovc_site){ .flags = one_in(2) ? RIOVC_SITE_REMOTE : 0,
				    .destid = another_node(file),
				    .hops = one_in(2) ? 0 : UINT8_MAX,
				    .port = RIOVC_PORT_ENTRY };
}

static void ask_about_mport(struct file *file)
{
	const struct riovc_site site = any_site(file);

	switch (below(4)) {
	case 0:
		CALL(file, INFO, info);
		break;
	case 1:
		CALL(file, REASON, reason);
		break;
	case 2:
		CALL(file, CLAIMS, claims);
		break;
	default:
		CALL(file, MAINT, maint, .flags = below(4),
		     .destid = site.destid, .hops = site.hops,
		     .offset = 4 * below(0x100), .value = awkward_number());
	}
}

static void tend_link(struct file *file)
{
	const struct riovc_site site = any_site(file);

	switch (below(7)) {
	case 0:
		CALL(file, SNAPSHOT, snapshot, .site = site);
		break;
	case 1:
		CALL(file, RATES, rates, .site = site, .mask = below(8),
		     .enable = awkward_number());
		break;
	case 2:
		CALL(file, WATCH, watch, .site = site, .flags = below(4),
		     .interval_ms = below(4) * RIOVC_POLL_MS_DEFAULT);
		break;
	case 3:
		CALL(file, EVENT, link_event, .sequence = below(2));
		break;
	case 4:
		CALL(file, FORGET, snapshot, .site = site);
		break;
	case 5:
		CALL(file, HOLD, hold, .held = one_in(3));
		break;
	default:
		CALL(file, INJECT, inject, .site = site, .value = below(2),
		     .ms = 1 + below(50));
	}
}

/* Sometimes it is left out, has an awkward value, or is of the wrong size. */
static void put_number(struct genl_message *request, u16 type, u32 value)
{
	const u64 wide = value;

	if (one_in(16))
		return;
	if (one_in(32))
		genl_put(request, type, &wide, below(sizeof(wide) + 1));
	else
		genl_put_u32(request, type,
			     one_in(8) ? awkward_number() : value);
}

static void put_site(struct genl_message *request, const struct file *file)
{
	const struct riovc_site site = any_site(file);
	struct genl_message nest = { .header.nlmsg_len =
					     NLMSG_LENGTH(GENL_HDRLEN) };

	if (site.flags) {
		put_number(&nest, RIOVC_A_SITE_DESTID, site.destid);
		put_number(&nest, RIOVC_A_SITE_HOPS, site.hops);
	}
	if (one_in(4))
		put_number(&nest, RIOVC_A_SITE_PORT, below(4));
	genl_put(request, RIOVC_A_LINK_SITE | NLA_F_NESTED, nest.attributes,
		 nest.header.nlmsg_len - NLMSG_LENGTH(GENL_HDRLEN));
}

/* An id or a mailbox stays as it is, or is one that cannot be. */
static void put_change(struct genl_message *request, const struct file *file)
{
	if (one_in(4))
		genl_put_u32(request, RIOVC_A_MPORT_ID,
			     one_in(2) ? file->node : awkward_number() | 0xff);
	if (one_in(4))
		genl_put_u32(request, RIOVC_A_MPORT_MAILBOX,
			     one_in(2) ? 0 : awkward_number() | 4);
	put_number(request,
		   one_in(4) ? RIOVC_A_MPORT_REVOKE : RIOVC_A_MPORT_GRANT,
		   NOBODY_UID);
}

static void put_attributes(struct genl_message *request,
			   const struct file *file)
{
	const u64 sequence = 1 + below(2);
	char name[2 * RIOVC_NAME_SIZE] = "a";

	switch (request->genl.cmd) {
	case RIOVC_CMD_MPORT_GET:
		break;
	case RIOVC_CMD_MPORT_SET:
		put_change(request, file);
		break;
	case RIOVC_CMD_ENDPOINT_GET:
		if (one_in(2))
			put_number(request, RIOVC_A_ENDPOINT_NUMBER, below(8));
		break;
	case RIOVC_CMD_CHANNEL_GET:
		if (one_in(4))
			memset(name, 'a', below(sizeof(name)));
		genl_put(request, RIOVC_A_CHANNEL_NAME, name,
			 strlen(name) + !one_in(8));
		break;
	case RIOVC_CMD_EVENT_GET:
		genl_put(request, RIOVC_A_LINK_SEQUENCE, &sequence,
			 sizeof(sequence));
		break;
	case RIOVC_CMD_RATES_SET:
		put_number(request, RIOVC_A_LINK_RATE_ENABLE + below(3), 0);
		put_site(request, file);
		break;
	case RIOVC_CMD_WATCH_SET:
		put_number(request, RIOVC_A_LINK_INTERVAL,
			   RIOVC_POLL_MS_DEFAULT);
		fallthrough;
	default:
		put_site(request, file);
	}
}

static void use_netlink(struct file *file)
{
	const u8 command = one_in(32) ?
				   awkward_number() :
				   commands[below(ARRAY_SIZE(commands))].number;
	struct genl_message request = {
		.header = { .nlmsg_len = NLMSG_LENGTH(GENL_HDRLEN),
			    .nlmsg_type = family,
			    .nlmsg_flags = NLM_F_REQUEST |
					   (one_in(3) ? NLM_F_DUMP :
							NLM_F_ACK) },
		.genl = { .cmd = command, .version = RIOVC_FAMILY_VERSION },
	};
	const u32 mport = first_mport + file->node;
	struct genl_result result;
	bool armed;
	int fd;

	/* Another mport's number with this node's id would renumber it. */
	if (command == RIOVC_CMD_MPORT_SET)
		genl_put_u32(&request, RIOVC_A_MPORT, mport);
	else
		put_number(&request, RIOVC_A_MPORT, mport);
	put_attributes(&request, file);
	if (one_in(32))
		put_number(&request, RIOVC_A_MPORT_MAILBOX_OPEN + below(32), 0);

	fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC);
	armed = arm_fault(12);
	note(&command_scores[command],
	     disarm_fault(armed, genl_exchange(fd, &request, &result)));
	close(fd);
}

/* For the watcher to report, to the history and to the multicast group. */
static void cause_event(struct file *file)
{
	ask_fabric(&(struct model_request){
		.command = MODEL_FAULT,
		.index = file->node,
		.fault = { .mask = MODEL_FAULT_CRC_ERRORS, .crc_errors = 1 } });
}
