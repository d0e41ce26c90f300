/* SPDX-License-Identifier: MIT */
/*
 * Part of driver_abi.c: the test itself is a node, through riovc_tap.ko, and
 * spells out its frames byte by byte.
 */

/* Several items of an initializer, which parentheses would make one. */
#define LIST(...) __VA_ARGS__

#define TAP TSI721_B
#define TAP_TOKEN LIST(0x11, 0x22, 0x33, 0x44)
#define TAP_ORIGIN LIST(0x00, TAP, 0x00, 0x00, TAP_TOKEN)
#define TAP_UNTOUCHED 0xee
#define MESSAGE_MAX 4096
/* The simulated Tsi721 leaves this much junk after a message. */
#define JUNK_SIZE 8
#define JUNK 0xa5
#define BYTES_OF(word) LIST((word) >> 24, (word) >> 16, (word) >> 8, (word))

FIXTURE(wire)
{
	struct raw raw;
	u32 token; /* the driver's, for the channel "w" */
	u32 data_token; /* what our data frames carry */
	u8 message[MESSAGE_MAX];
	int tap;
};

FIXTURE_VARIANT(wire)
{
	int mport;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(wire, tsi721) { TSI721 };
FIXTURE_VARIANT_ADD(wire, freescale) { FREESCALE };
/* clang-format on */

static bool tap_send(int tap, int mport, const u8 *message, size_t length)
{
	struct {
		u64 destid;
		u8 message[MESSAGE_MAX];
	} request = { .destid = mport };

	memcpy(request.message, message, length);
	return write(tap, &request, sizeof(u64) + length) > 0;
}

/* The next message that is not the driver's own housekeeping. */
static bool tap_receive(int tap, u8 *message)
{
	return eventually(
		read(tap, message, MESSAGE_MAX) > 0 &&
		!(message[0] & 0x80 && message[2] >= RIOVC_FRAME_HELLO));
}

/*
 * The tap answers no doorbell, so it speaks up before it is sent to. Nobody else
 * sends a malformed frame, so one in the same message shows when it was heard.
 */
static bool tap_greet(int tap, int mport)
{
	/* clang-format off */
	static const u8 hello[24] = {
		0x90, 8, 0x82, 1, 0, 0, 0, 0,
		0, TAP, 0, 0, 0, 0, 0, 0,
		0xff, 0xff,
	};
	/* clang-format on */
	const u64 before = mport_drops(mport, RIOVC_DROP_RX_MALFORMED);

	return tap_send(tap, mport, hello, sizeof(hello)) &&
	       eventually(mport_drops(mport, RIOVC_DROP_RX_MALFORMED) > before);
}

static int tap_open(void)
{
	const int error = module_load("riovc_tap", "mport=1");

	if (error && error != -EEXIST)
		return error;
	return open("/dev/riovc_tap", O_RDWR);
}

FIXTURE_SETUP(wire)
{
	const u8 request[80] = {
		0x80, 72, 0x01, 1, 0, 0, 0, 0, 0, variant->mport,
	};
	u8 reply[80] = { 0x80, 72, 0x02, 1, 0, 0, 0, 0, TAP_ORIGIN, 'w' };
	u8 *message = self->message;
	struct riovc_desc desc;

	self->tap = tap_open();
	ASSERT_LE(0, self->tap);
	ASSERT_EQ(0, raw_start(&self->raw, variant->mport));
	ASSERT_EQ(0, raw_bind(&self->raw, "w", TAP));
	raw_fill_all(&self->raw);
	ASSERT_TRUE(tap_greet(self->tap, variant->mport));
	ASSERT_EQ(0,
		  raw_send(&self->raw,
			   (struct riovc_desc){ .type = RIOVC_FRAME_REQUEST }));
	/* What earlier tests left is ahead of it. */
	do {
		ASSERT_TRUE(tap_receive(self->tap, message));
	} while (memcmp(message, request, 12) != 0);
	ASSERT_EQ('w', message[16]);
	ASSERT_TRUE(all_bytes_are(message + 17, RIOVC_NAME_SIZE - 1, 0));

	self->token = (u32)message[12] << 24 | message[13] << 16 |
		      message[14] << 8 | message[15];
	self->data_token = self->token ^ 0x11220000;
	memcpy(reply + 4, message + 12, 4);
	ASSERT_TRUE(tap_send(self->tap, variant->mport, reply, sizeof(reply)));
	ASSERT_EQ(0, raw_take(&self->raw, &desc, PATIENCE_MS));
	ASSERT_EQ(RIOVC_FRAME_REPLY, desc.type);
	ASSERT_EQ(0x11223344, desc.token);
}

FIXTURE_TEARDOWN(wire)
{
	raw_close(&self->raw);
	close(self->tap);
}

TEST_F(wire, frames_go_out_as_these_bytes_with_zero_padding)
{
	const u32 token = 0x11223344 ^ (self->token & 0xffff0000);
	/* clang-format off */
	const u8 expected[32] = {
		0x70, 0x03, 0xab, 0xcd, BYTES_OF(token),
		1, 2, 3, 4, 5, 6, 7, 8,
		'a', 'b', 'c', 0, 0, 0, 0, 0,
		0x00, 0x00, 0xab, 0xce, BYTES_OF(token),
	};
	/* clang-format on */
	struct raw *raw = &self->raw;

	/* First dirty the place where the driver builds its messages. */
	memset(raw->pool, 0xc7, RAW_CLUSTER);
	memcpy(raw->pool + 64, "abc", 3);
	ASSERT_TRUE(tap_greet(self->tap, variant->mport));
	raw_queue(raw, (struct riovc_desc){ .length = RIOVC_PAYLOAD_MAX });
	raw_queue(raw, (struct riovc_desc){
			       .flags = RIOVC_DESC_ACK | RIOVC_DESC_MORE,
			       .offset = 64,
			       .length = 3,
			       .sequence = 0xabcd,
			       .body = { 1, 2, 3, 4, 5, 6, 7, 8, 9 } });
	ASSERT_EQ(0, raw_send(raw, (struct riovc_desc){ .sequence = 0xabce }));

	ASSERT_TRUE(tap_receive(self->tap, self->message));
	EXPECT_EQ(0, memcmp(self->message, "\x0f\xf8\0\0", 4));
	ASSERT_TRUE(tap_receive(self->tap, self->message));
	EXPECT_EQ(0, memcmp(self->message, expected, sizeof(expected)));
	EXPECT_TRUE(all_bytes_are(self->message + sizeof(expected) + JUNK_SIZE,
				  MESSAGE_MAX - sizeof(expected) - JUNK_SIZE,
				  TAP_UNTOUCHED));
}

TEST_F(wire, padding_and_what_follows_a_frame_reach_nobody)
{
	u8 message[64] = { 0x00, 3, 0x12, 0x34, BYTES_OF(self->data_token) };
	struct riovc_desc desc;

	memset(message + 8, 0xc7, sizeof(message) - 8);
	ASSERT_TRUE(
		tap_send(self->tap, variant->mport, message, sizeof(message)));
	ASSERT_EQ(0, raw_take(&self->raw, &desc, PATIENCE_MS));
	EXPECT_EQ(3, desc.length);
	EXPECT_EQ(0x1234, desc.sequence);
	EXPECT_TRUE(all_bytes_are(self->raw.pool + desc.offset, 3, 0xc7));
	memset(self->raw.pool + desc.offset, 0, 3);
	EXPECT_TRUE(all_bytes_are(self->raw.pool, RAW_POOL, 0));
	EXPECT_EQ(-ETIMEDOUT, raw_take(&self->raw, &desc, 0));
}

TEST_F(wire, bad_frames_are_counted_drops)
{
	const u32 data = self->data_token, token = self->token;
	/* clang-format off */
	const struct {
		enum riovc_drop reason;
		u8 message[80];
	} bad[] = {
		/* Longer than a message, alone or with an ACK. */
		{ RIOVC_DROP_RX_MALFORMED, { 0x0f, 0xf9, 0, 0, BYTES_OF(data) } },
		{ RIOVC_DROP_RX_MALFORMED, { 0x4f, 0xf1, 0, 0, BYTES_OF(data) } },
		/* An Ethernet broadcast, as from rionet. */
		{ RIOVC_DROP_RX_MALFORMED, { 0xff, 0xff, 0xff, 0xff, 0xff, 0xff } },
		/* Control: no origin, version 0, type 0, a data flag, no name. */
		{ RIOVC_DROP_RX_MALFORMED, { 0x80, 7, 4, 1, BYTES_OF(token), TAP_ORIGIN } },
		{ RIOVC_DROP_RX_MALFORMED, { 0x80, 8, 4, 0, BYTES_OF(token), TAP_ORIGIN } },
		{ RIOVC_DROP_RX_MALFORMED, { 0x80, 8, 0, 1, BYTES_OF(token), TAP_ORIGIN } },
		{ RIOVC_DROP_RX_MALFORMED, { 0xa0, 8, 4, 1, BYTES_OF(token), TAP_ORIGIN } },
		{ RIOVC_DROP_RX_MALFORMED, { 0x80, 71, 1, 1, 0, 0, 0, 0, TAP_ORIGIN, 'w' } },
		/* From an id that this fabric cannot have. */
		{ RIOVC_DROP_RX_MALFORMED, { 0x80, 8, 4, 1, BYTES_OF(token), 1, 1 } },
		{ RIOVC_DROP_RX_UNKNOWN_TOKEN, { 0, 8, 0, 0, BYTES_OF(data ^ 1) } },
		{ RIOVC_DROP_RX_UNKNOWN_TOKEN, { 0, 8, 0, 0, BYTES_OF(token) } },
		{ RIOVC_DROP_RX_UNKNOWN_TOKEN,
		  { 0x80, 8, 4, 1, BYTES_OF(token ^ 0x10000), TAP_ORIGIN } },
		{ RIOVC_DROP_RX_UNKNOWN_NAME, { 0x80, 72, 1, 1, 0, 0, 0, 0, TAP_ORIGIN, 'W' } },
		{ RIOVC_DROP_RX_WRONG_PEER, { 0x80, 8, 4, 1, BYTES_OF(token), 0, TAP, 0, 0, 9 } },
	};
	/* clang-format on */
	struct riovc_desc desc;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		const u64 before = mport_drops(variant->mport, bad[i].reason);

		ASSERT_TRUE(tap_send(self->tap, variant->mport, bad[i].message,
				     sizeof(bad[i].message)));
		EXPECT_TRUE(eventually(
			mport_drops(variant->mport, bad[i].reason) > before))
		TH_LOG("case %zu", i);
	}
	EXPECT_EQ(-ETIMEDOUT, raw_take(&self->raw, &desc, 0));
	EXPECT_TRUE(all_bytes_are(self->raw.pool, RAW_POOL, 0));
}

TEST_F(wire, a_chain_cannot_run_off_the_message)
{
	const u8 full[MESSAGE_MAX] = { 0x1f, 0xf8, 0, 0,
				       BYTES_OF(self->data_token) };
	const u64 before = mport_drops(variant->mport, RIOVC_DROP_RX_MALFORMED);
	struct riovc_desc desc;

	ASSERT_TRUE(tap_send(self->tap, variant->mport, full, sizeof(full)));
	ASSERT_EQ(0, raw_take(&self->raw, &desc, PATIENCE_MS));
	EXPECT_TRUE(
		eventually(mport_drops(variant->mport,
				       RIOVC_DROP_RX_MALFORMED) == before + 1));
	EXPECT_EQ(RIOVC_PAYLOAD_MAX, desc.length);
}

/*
 * A Tsi721 writes only as much as arrived, so the rest is the driver's to wipe.
 * A Freescale unit hands over its whole slot, and there only the sending driver
 * vouches for the length. The driver has one buffer, so the secret was in it.
 */
TEST_F(wire, an_overstated_length_stays_within_a_cluster)
{
	const u8 boast[8] = { 0x0f, 0xf8, 0, 0, BYTES_OF(self->data_token) };
	struct raw secret_a, secret_b;
	struct riovc_desc desc;
	u8 *payload;

	ASSERT_EQ(0, raw_start_pair(&secret_a, FREESCALE_B, &secret_b,
				    variant->mport, "secret"));
	ASSERT_TRUE(raw_works(&secret_a, &secret_b));
	ASSERT_TRUE(tap_send(self->tap, variant->mport, boast, sizeof(boast)));
	ASSERT_EQ(0, raw_take(&self->raw, &desc, PATIENCE_MS));
	ASSERT_EQ(RIOVC_PAYLOAD_MAX, desc.length);

	/* Junk follows this message, and any short one since the secret. */
	payload = self->raw.pool + desc.offset;
	for (u32 i = 0; i < desc.length; i++)
		if (variant->mport != TSI721 || payload[i] == JUNK)
			payload[i] = 0;
	EXPECT_TRUE(all_bytes_are(self->raw.pool, RAW_POOL, 0));
}
