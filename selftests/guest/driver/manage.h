/* SPDX-License-Identifier: MIT */
/* Part of driver_abi.c: netlink. */

static int get_channel(int mport, const char *name, struct genl_result *result)
{
	struct genl_message request;

	genl_start(&request, RIOVC_CMD_CHANNEL_GET, NLM_F_ACK);
	genl_put_u32(&request, RIOVC_A_CHANNEL_MPORT, mport);
	genl_put(&request, RIOVC_A_CHANNEL_NAME, name, strlen(name) + 1);
	return genl_run(&request, result);
}

TEST(netlink_lists_the_mports)
{
	struct genl_result result;

	EXPECT_EQ(MPORTS, genl_count(RIOVC_CMD_MPORT_GET, -1));
	ASSERT_EQ(0, genl_dump(RIOVC_CMD_MPORT_GET, TSI721_B, &result));
	EXPECT_EQ(1, result.replies);
	EXPECT_STREQ("pe1", genl_string(&result, RIOVC_A_MPORT_NAME));
	EXPECT_EQ(0x80ab0038, genl_value(&result, RIOVC_A_MPORT_IDENTITY));
	EXPECT_EQ(1, genl_value(&result, RIOVC_A_MPORT_LINK_UP));

	EXPECT_EQ(-ENODEV, genl_dump(RIOVC_CMD_MPORT_GET, MPORTS, &result));
	EXPECT_STREQ("there is no mport of that number", result.why);
	EXPECT_EQ(-ENODEV, genl_count(RIOVC_CMD_CHANNEL_GET, INT_MAX));
}

TEST_F(pair, netlink_shows_endpoints_and_channels)
{
	struct riovc_status *status =
		(void *)((u8 *)self->b.shared + self->b.setup.status_offset);
	struct genl_result result;

	status[RIOVC_BINDING_INDEX(self->b.binding)] = (struct riovc_status){
		.state = 4,
		.window = 64,
		.credit = 5,
		.retransmits = 6,
		.path_reason = 7,
		.receive_path = 1,
	};
	ASSERT_TRUE(raw_works(&self->a, &self->b));

	ASSERT_EQ(0, genl_dump(RIOVC_CMD_ENDPOINT_GET, variant->to, &result));
	EXPECT_EQ(1, result.replies);
	EXPECT_EQ((u64)getpid(), genl_value(&result, RIOVC_A_ENDPOINT_PID));
	EXPECT_EQ(RAW_POOL, genl_value(&result, RIOVC_A_ENDPOINT_POOL_SIZE));
	EXPECT_EQ(1, genl_value(&result, RIOVC_A_ENDPOINT_CHANNELS));

	ASSERT_EQ(0, get_channel(variant->to, "pair", &result));
	EXPECT_EQ((u64)variant->from,
		  genl_value(&result, RIOVC_A_CHANNEL_PEER));
	EXPECT_EQ(4, genl_value(&result, RIOVC_A_CHANNEL_STATE));
	EXPECT_EQ(64, genl_value(&result, RIOVC_A_CHANNEL_WINDOW));
	EXPECT_EQ(5, genl_value(&result, RIOVC_A_CHANNEL_CREDIT));
	EXPECT_EQ(6, genl_value(&result, RIOVC_A_CHANNEL_RETRANSMITS));
	EXPECT_EQ(7, genl_value(&result, RIOVC_A_CHANNEL_PATH_REASON));
	EXPECT_EQ(1, genl_value(&result, RIOVC_A_CHANNEL_RECEIVE_PATH));
	EXPECT_EQ(1, genl_value(&result, RIOVC_A_CHANNEL_RX_FRAMES));
	EXPECT_EQ(RIOVC_PAYLOAD_MAX,
		  genl_value(&result, RIOVC_A_CHANNEL_RX_BYTES));
	EXPECT_EQ(-ENOENT, get_channel(variant->to, "pai", &result));
	EXPECT_STREQ("the mport has no such channel", result.why);
}

TEST_F_TIMEOUT(file, a_full_endpoint_is_dumped_in_many_parts, TEST_SECONDS)
{
	struct genl_result result;
	char name[16];

	ASSERT_EQ(0, raw_set_up(&self->raw));
	for (int i = 0; i < RIOVC_BINDINGS_MAX; i++) {
		snprintf(name, sizeof(name), "c%d", i);
		ASSERT_EQ(0, raw_bind(&self->raw, name, RIOVC_ID_NONE));
	}
	EXPECT_EQ(-EMFILE, raw_bind(&self->raw, "more", RIOVC_ID_NONE));

	ASSERT_EQ(0, genl_dump(RIOVC_CMD_CHANNEL_GET, -1, &result));
	EXPECT_EQ(RIOVC_BINDINGS_MAX, result.replies);
	EXPECT_STREQ(name, genl_string(&result, RIOVC_A_CHANNEL_NAME));
	EXPECT_EQ(GENL_ABSENT, genl_value(&result, RIOVC_A_CHANNEL_PEER));
}

TEST(netlink_refuses_bad_requests)
{
	struct genl_message request;
	struct genl_result result;
	char name[RIOVC_NAME_SIZE + 1] = {};

	genl_start(&request, RIOVC_CMD_MPORT_SET, NLM_F_ACK);
	EXPECT_EQ(-EINVAL, genl_run(&request, &result));
	genl_put(&request, RIOVC_A_MPORT_INDEX, "", 1);
	EXPECT_EQ(-EINVAL, genl_run(&request, &result));
	genl_start(&request, RIOVC_CMD_ENDPOINT_GET, NLM_F_ACK);
	genl_put_u32(&request, RIOVC_A_ENDPOINT_MPORT, TSI721);
	EXPECT_EQ(-EINVAL, genl_run(&request, &result));
	genl_start(&request, 99, NLM_F_ACK);
	EXPECT_EQ(-EOPNOTSUPP, genl_run(&request, &result));
	EXPECT_EQ(-EINVAL,
		  genl_set(TSI721, RIOVC_A_MPORT_ID_BITS, 16, &result));
	memset(name, 'x', RIOVC_NAME_SIZE);
	EXPECT_EQ(-EINVAL, get_channel(TSI721, name, &result));
}

TEST(netlink_says_why_a_setting_cannot_change)
{
	static const struct {
		u32 mport, attribute, value;
		int error;
		const char *why;
	} cases[] = {
		{ MPORTS, RIOVC_A_MPORT_ID, 9, -ENODEV, "no mport" },
		{ FREESCALE, RIOVC_A_MPORT_ID, 0xff, -EINVAL, "at most 0xfe" },
		{ FREESCALE, RIOVC_A_MPORT_ID, 9, -EBUSY, "while programs" },
		{ FREESCALE, RIOVC_A_MPORT_MAILBOX, 2, -EINVAL,
		  "only mailbox 0" },
		{ TSI721, RIOVC_A_MPORT_ID, 9, -EBUSY, "a Tsi721 keeps" },
		{ TSI721, RIOVC_A_MPORT_MAILBOX, 4, -EINVAL, "0 to 3" },
		{ TSI721, RIOVC_A_MPORT_MAILBOX, 2, -EBUSY, "while programs" },
		{ TSI721, RIOVC_A_MPORT_ID, TSI721, 0, "" },
	};
	struct genl_result result;
	struct raw a, b;

	ASSERT_EQ(0, raw_start_pair(&a, TSI721, &b, FREESCALE, "busy"));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(cases[i].error,
			  genl_set(cases[i].mport, cases[i].attribute,
				   cases[i].value, &result));
		EXPECT_NE(NULL, strstr(result.why, cases[i].why))
		TH_LOG("case %zu: \"%s\"", i, result.why);
	}
	EXPECT_TRUE(raw_works(&a, &b));
}
