// SPDX-License-Identifier: MIT
/*
 * The wire format, byte by byte, from the library's calls to the mailbox. Every
 * build must produce these bytes, and every later release must accept them.
 *
 * riovc-test: unit,i386,ppc
 */
#include "selftests/support/cable.h"

/* Several items of an initializer, which parentheses would make one. */
#define LIST(...) __VA_ARGS__

#define SEEN_MAX 64
#define BYTES(...) \
	LIST((const u8[]){ __VA_ARGS__ }, sizeof((const u8[]){ __VA_ARGS__ }))
#define ZERO8 LIST(0, 0, 0, 0, 0, 0, 0, 0)
#define NAME                                                             \
	LIST('w', 'i', 'r', 'e', 0, 0, 0, 0, ZERO8, ZERO8, ZERO8, ZERO8, \
	     ZERO8, ZERO8, ZERO8)

/* Tokens are random, so each is read from the first frame that has it. */
#define TOKEN(t) LIST((t)[0], (t)[1], (t)[2], (t)[3])
#define FROM_A LIST(0x00, 0x1a, 0, 0, TOKEN(token_a))
#define FROM_B LIST(0x00, 0x2b, 0, 0, TOKEN(token_b))
#define DATA_TOKEN(to, from) \
	LIST((to)[0] ^ (from)[0], (to)[1] ^ (from)[1], (to)[2], (to)[3])
#define DATA_TO_A DATA_TOKEN(token_a, token_b)
#define DATA_TO_B DATA_TOKEN(token_b, token_a)

enum {
	A,
	B
};

static struct virtual_rig *rig;
static struct riovc_channel *end_a, *end_b;
static struct virtual_copy seen[SEEN_MAX];
static int seen_count, data_to_lose;
static u8 token_a[4], token_b[4];

static bool record(void *user, const struct model_message *message)
{
	if (seen_count < SEEN_MAX)
		virtual_copy(&seen[seen_count++], message);
	return frame_type(message->data) != RIOVC_FRAME_DATA ||
	       data_to_lose-- <= 0;
}

static const u8 *find(u32 from, u8 type)
{
	for (int i = 0; i < seen_count; i++)
		for (const u8 *frame = seen[i].bytes; frame;
		     frame = frame_after(frame))
			if (seen[i].message.from == from &&
			    frame_type(frame) == type)
				return frame;
	return NULL;
}

static bool is(const u8 *frame, const u8 *bytes, size_t length)
{
	if (frame && !memcmp(frame, bytes, length))
		return true;
	fputs("# the frame has", stderr);
	for (size_t i = 0; frame && i < length; i++)
		fprintf(stderr, " %02x", frame[i]);
	fputc('\n', stderr);
	return false;
}

/* Hand node b a message that claims to be from a. */
static void inject(const u8 *bytes, size_t length)
{
	struct virtual_copy copy = {
		.message = { .length = ALIGN(length, 8), .from = A, .to = B }
	};

	memcpy(copy.bytes, bytes, length);
	REQUIRE(!virtual_deliver(rig, &copy));
	virtual_run(rig, MS / 10);
}

/* clang-format off */
FIXTURE(wire) {};
/* clang-format on */

FIXTURE_SETUP(wire)
{
	struct virtual_process *a, *b;
	bool direct;

	rig = cable_create();
	virtual_tap(rig, record, NULL);
	a = virtual_spawn(rig, "a", NULL);
	b = virtual_spawn(rig, "b", OPTIONS({ RIOVC_OPT_POOL_LIMIT, 1 << 20 }));
	direct = !strncmp(_metadata->name, "direct", strlen("direct"));
	end_a = cable_open(a, "wire", ID_B,
			   OPTIONS({ RIOVC_OPT_DIRECT, direct }));
	end_b = cable_open(b, "wire", RIOVC_PEER_ANY,
			   OPTIONS({ RIOVC_OPT_WINDOW, 0x123 },
				   { RIOVC_OPT_DIRECT, direct }));
	virtual_run(rig, 10 * MS);
	ASSERT_EQ(RIOVC_NM, riovc_stat(end_b, RIOVC_STAT_STATE));
	memcpy(token_a, find(A, RIOVC_FRAME_REQUEST) + 12, 4);
	memcpy(token_b, find(B, RIOVC_FRAME_REQUEST) + 12, 4);
}

FIXTURE_TEARDOWN(wire)
{
	virtual_destroy(rig);
	EXPECT_FALSE(leaked());
}

/* clang-format off */
TEST_F(wire, handshake)
{
	EXPECT_TRUE(is(find(B, RIOVC_FRAME_HELLO), BYTES(
		0x80, 0x08, 0x82, 0x01, 0, 0, 0, 0,
		0x00, 0x2b, 0, 0, 0, 0, 0, 0)));
	EXPECT_TRUE(is(find(A, RIOVC_FRAME_REQUEST), BYTES(
		0x80, 0x54, 0x01, 0x01, 0, 0, 0, 0, FROM_A, NAME,
		0x00, 0x01, 0x00, 0x40, 0x02, 0x00, 0x00, 0x00, ZERO8)));
	/* Two frames in one message. */
	EXPECT_TRUE(is(find(B, RIOVC_FRAME_REPLY), BYTES(
		0x90, 0x54, 0x02, 0x01, TOKEN(token_a), FROM_B, NAME,
		0x00, 0x00, 0x01, 0x23, 0x00, 0x04, 0x00, 0x00, ZERO8,
		0x80, 0x54, 0x01, 0x01, 0, 0, 0, 0, FROM_B, NAME,
		0x00, 0x00, 0x01, 0x23, 0x00, 0x04, 0x00, 0x00, ZERO8)));
}

TEST_F(wire, data_and_its_acks)
{
	char text[8];

	ASSERT_EQ(0, riovc_send(end_a, "abc", 3, 0));
	ASSERT_EQ(3, riovc_recv(end_b, text, sizeof(text), 100));
	ASSERT_EQ(0, riovc_send(end_b, "de", 2, 0));
	virtual_run(rig, 10 * MS);

	EXPECT_TRUE(is(find(A, RIOVC_FRAME_DATA), BYTES(
		0x00, 0x03, 0xf0, 0x00, DATA_TO_B, 'a', 'b', 'c', 0, 0, 0, 0, 0)));
	EXPECT_TRUE(is(find(B, RIOVC_FRAME_DATA), BYTES(
		0x40, 0x02, 0xf0, 0x00, DATA_TO_A,
		0xff, 0xff, 0xf0, 0x01, 0x01, 0x23, 0, 0,
		'd', 'e', 0, 0, 0, 0, 0, 0)));
	/* The unread message takes one frame of the window. */
	EXPECT_TRUE(is(find(A, RIOVC_FRAME_ACK), BYTES(
		0x80, 0x14, 0x04, 0x01, TOKEN(token_b), FROM_A,
		0xff, 0xff, 0xf0, 0x01, 0x00, 0x3f, 0, 0, ZERO8)));
}

TEST_F(wire, a_long_message_and_a_gap)
{
	static u8 data[4088 + 5] = { 0x11, [4088] = 0x22 };

	seen_count = 0;
	data_to_lose = 1;
	ASSERT_EQ(0, riovc_send(end_a, data, sizeof(data), 0));
	virtual_run(rig, MS);

	EXPECT_EQ(4096U, seen[0].message.length);
	EXPECT_TRUE(is(seen[0].bytes, BYTES(0x2f, 0xf8, 0xf0, 0x00, DATA_TO_B, 0x11)));
	EXPECT_TRUE(is(seen[1].bytes, BYTES(0x00, 0x05, 0xf0, 0x01, DATA_TO_B, 0x22)));
	EXPECT_TRUE(is(find(B, RIOVC_FRAME_ACK), BYTES(
		0x80, 0x15, 0x04, 0x01, TOKEN(token_a), FROM_B,
		0xff, 0xff, 0xf0, 0x00, 0x01, 0x23, 0, 0, 0, 0, 0, 0, 0x02, 0, 0, 0)));
	EXPECT_TRUE(is(find(A, RIOVC_FRAME_POLL), BYTES(
		0x80, 0x0c, 0x05, 0x01, TOKEN(token_b), FROM_A)));
	EXPECT_EQ(1, riovc_stat(end_a, RIOVC_STAT_RETRANSMITS));
}

TEST_F(wire, probe_and_close)
{
	virtual_run(rig, 1500 * MS);
	EXPECT_TRUE(is(find(A, RIOVC_FRAME_PROBE), BYTES(
		0x80, 0x08, 0x03, 0x01, TOKEN(token_b), FROM_A)));
	EXPECT_TRUE(is(find(B, RIOVC_FRAME_ALIVE), BYTES(
		0x80, 0x0c, 0x80, 0x01, TOKEN(token_a), FROM_B)));

	ASSERT_EQ(0, riovc_send(end_a, "", 0, 0));
	ASSERT_EQ(0, riovc_flush(end_a, 100));
	seen_count = 0;
	ASSERT_EQ(0, riovc_close(end_a, 100));
	virtual_run(rig, MS);
	EXPECT_TRUE(is(find(A, RIOVC_FRAME_CLOSE), BYTES(
		0x80, 0x10, 0x06, 0x01, TOKEN(token_b), FROM_A,
		0xff, 0xff, 0xf0, 0x00, 0xff, 0xff, 0xf0, 0x01)));
	EXPECT_TRUE(is(find(B, RIOVC_FRAME_ACK), BYTES(
		0x80, 0x14, 0x04, 0x01, TOKEN(token_a), FROM_B,
		0xff, 0xff, 0xf0, 0x01, 0x01, 0x22, 0x00, 0x04, ZERO8)));
	EXPECT_TRUE(is(find(A, RIOVC_FRAME_GONE), BYTES(
		0x80, 0x08, 0x81, 0x01, TOKEN(token_b), FROM_A)));
}

/* The arena's address is random, and is not compared. */
#define AFTER_ADDRESS 24

TEST_F(wire, direct_stores)
{
	struct riovc_buf *buf;

	EXPECT_TRUE(is(find(A, RIOVC_FRAME_REQUEST) + 80, BYTES(
		0x00, 0x01, 0x00, 0x40, 0x02, 0x00, 0x00, 0x00, 0, 0, 0, 1)));
	ASSERT_EQ(0, riovc_send(end_a, "", 0, 0));
	ASSERT_EQ(0, riovc_recv(end_b, NULL, 0, 100));
	virtual_run(rig, 10 * MS);
	EXPECT_TRUE(is(find(A, RIOVC_FRAME_ASK), BYTES(
		0x80, 0x10, 0x07, 0x01, TOKEN(token_b), FROM_A, ZERO8)));
	EXPECT_TRUE(is(find(B, RIOVC_FRAME_LANDING) + 1, BYTES(
		0x2c, 0x85, 0x01, TOKEN(token_a), FROM_B)));
	EXPECT_TRUE(is(find(B, RIOVC_FRAME_LANDING) + AFTER_ADDRESS, BYTES(
		0x00, 0x40, 0, 0, 0, 0, 0, 0, 0x00, 0x21, 0, 0, 0xf7, 0xc4, 0, 0,
		0, 0, 0, 0, 0, 0, 0x02, 0x00, 0xff, 0xff, 0xf1, 0x23)));
	EXPECT_TRUE(is(find(B, RIOVC_FRAME_ARM), BYTES(
		0x80, 0x14, 0x08, 0x01, TOKEN(token_a), FROM_B,
		0xff, 0xff, 0xf0, 0x00, 0xff, 0xff, 0xf0, 0x01, ZERO8)));

	ASSERT_EQ(0, riovc_send(end_a, "abc", 3, 0));
	ASSERT_EQ(0, riovc_recv_buf(end_b, &buf, 100));
	EXPECT_TRUE(is((u8 *)riovc_buf_data(buf) - 24, BYTES(
		0xff, 0xff, 0xf0, 0x01, 0x00, 0x03, 0, 0, ZERO8,
		0xaf, 0x07, 0x4b, 0xde, 0xe8, 0xc4, 0x39, 0x50, 'a', 'b', 'c')));
	riovc_release(buf);

	seen_count = 0;
	ASSERT_EQ(0, riovc_close(end_a, 100));
	riovc_close(end_b, 100);
	virtual_run(rig, 200 * MS);
	EXPECT_TRUE(is(find(B, RIOVC_FRAME_RECALL), BYTES(
		0x80, 0x08, 0x87, 0x01, TOKEN(token_a), FROM_B)));
	EXPECT_TRUE(is(find(A, RIOVC_FRAME_RECALLED), BYTES(
		0x80, 0x08, 0x88, 0x01, TOKEN(token_b), FROM_A)));
}

TEST_F(wire, direct_placing)
{
	static u8 data[4088 + 5] = { 0x11, [4088] = 0x22 };

	ASSERT_EQ(0, riovc_send(end_a, data, sizeof(data), 0));
	virtual_run(rig, 10 * MS);
	EXPECT_TRUE(is(find(A, RIOVC_FRAME_ASK), BYTES(
		0x80, 0x10, 0x07, 0x01, TOKEN(token_b), FROM_A,
		2, 0, 0, 0, 0, 0, 0, 2)));

	seen_count = 0;
	ASSERT_EQ(0, riovc_send(end_a, data, sizeof(data), 0));
	virtual_run(rig, MS);
	EXPECT_TRUE(is(find(A, RIOVC_FRAME_PLACED), BYTES(
		0x80, 0x34, 0x86, 0x01, TOKEN(token_b), FROM_A,
		0xf0, 0x02, 0x00, 0x05, 2, 0, 0, 0,
		0x79, 0xcf, 0x54, 0x91, 0x81, 0x8d, 0xe0, 0xa0, ZERO8)));
	EXPECT_TRUE(is(find(B, RIOVC_FRAME_ACK), BYTES(
		0x80, 0x14, 0x04, 0x01, TOKEN(token_a), FROM_B,
		0xff, 0xff, 0xf0, 0x04, 0x01, 0x1f, 0x00, 0x10)));
}

/* A higher version, a longer body and unknown flags. */
TEST_F(wire, a_later_release_is_understood)
{
	seen_count = 0;
	inject(BYTES(0x80, 0x48, 0x05, 0x07, TOKEN(token_b), FROM_A,
		     0, 0, 0x12, 0x34, 9, 9, 9, 9,
		     ZERO8, ZERO8, ZERO8, ZERO8, ZERO8, ZERO8, ZERO8));
	EXPECT_TRUE(is(find(B, RIOVC_FRAME_ACK), BYTES(
		0x80, 0x14, 0x04, 0x01, TOKEN(token_a), FROM_B,
		0xff, 0xff, 0xf0, 0x00, 0x01, 0x23, 0x00, 0x01, 0, 0, 0x12, 0x34)));
	inject(BYTES(0x80, 0x14, 0x04, 0x07, TOKEN(token_b), FROM_A,
		     0xff, 0xff, 0xf0, 0x00, 0x00, 0x50, 0xff, 0x00, 0, 0, 0, 0));
	EXPECT_EQ(0x50, riovc_stat(end_b, RIOVC_STAT_CREDIT));
	EXPECT_EQ(0, riovc_stat(end_b, RIOVC_STAT_DROPS_INVALID));
}

TEST_F(wire, frames_that_make_no_sense_are_counted)
{
	char text[8];

	/* Past the window; a short frame that claims more follows. */
	inject(BYTES(0x00, 0x01, 0xf1, 0x23, DATA_TO_B, 'x'));
	inject(BYTES(0x20, 0x01, 0xf0, 0x00, DATA_TO_B, 'x'));
	/* ACKs: of a frame never sent; with absurd credit; cut short. */
	inject(BYTES(0x80, 0x14, 0x04, 0x01, TOKEN(token_b), FROM_A,
		     0xff, 0xff, 0xf0, 0x01, 0x00, 0x40, 0, 0, 0, 0, 0, 0));
	inject(BYTES(0x80, 0x14, 0x04, 0x01, TOKEN(token_b), FROM_A,
		     0xff, 0xff, 0xf0, 0x00, 0xff, 0xff, 0, 0, 0, 0, 0, 0));
	inject(BYTES(0x80, 0x0a, 0x04, 0x01, TOKEN(token_b), FROM_A, 0xff, 0xff));
	/* A CLOSE that takes frames back; a window of 0; an unknown type. */
	inject(BYTES(0x80, 0x10, 0x06, 0x01, TOKEN(token_b), FROM_A,
		     0xff, 0xff, 0xf0, 0x00, 0xff, 0xff, 0xe0, 0x00));
	inject(BYTES(0x80, 0x54, 0x01, 0x01, 0, 0, 0, 0, FROM_A, NAME, ZERO8, ZERO8));
	inject(BYTES(0x80, 0x08, 0x55, 0x01, TOKEN(token_b), FROM_A));
	EXPECT_EQ(8, riovc_stat(end_b, RIOVC_STAT_DROPS_INVALID));

	inject(BYTES(0x00, 0x01, 0xef, 0xff, DATA_TO_B, 'x'));
	EXPECT_EQ(1, riovc_stat(end_b, RIOVC_STAT_DROPS_DUPLICATE));

	/* Longer than a message can be; version 0; a token that is nobody's. */
	inject(BYTES(0x4f, 0xf8, 0xf0, 0x00, DATA_TO_B));
	inject(BYTES(0x80, 0x08, 0x03, 0x00, TOKEN(token_b), FROM_A));
	inject(BYTES(0x00, 0x01, 0xf0, 0x00, 0, 0, 0, 0, 'x'));
	EXPECT_EQ(2U, driver_drops(rig, "b", RIOVC_DROP_RX_MALFORMED));
	EXPECT_EQ(1U, driver_drops(rig, "b", RIOVC_DROP_RX_UNKNOWN_TOKEN));

	ASSERT_EQ(0, riovc_send(end_a, "good", 4, 0));
	ASSERT_EQ(4, riovc_recv(end_b, text, sizeof(text), 100));
	EXPECT_EQ(0, memcmp(text, "good", 4));
}
/* clang-format on */

/* Its sender was told the limit, so it is broken, and memory must not grow. */
TEST_F(wire, a_message_without_end_resets_the_channel)
{
	u8 frame[4096] = { 0x2f, 0xf8, 0xf0, 0x00, DATA_TO_B };

	for (; frame[3] <= (1 << 18) / 4088; frame[3]++)
		inject(frame, sizeof(frame));
	EXPECT_EQ(-ECONNRESET, riovc_recv(end_b, frame, sizeof(frame), 0));
}

static void damage(struct virtual_copy *copy, u32 *state)
{
	for (u32 flips = 1 + next_random(state) % 3; flips--;)
		copy->bytes[next_random(state) %
			    min_t(u32, copy->message.length, 96)] ^=
			BIT(next_random(state) % 8);
}

/* The sanitizers watch. Damaged frames may hurt their channel, but no other. */
TEST_F_TIMEOUT(wire, damaged_frames_harm_nothing_else, 300)
{
	u32 state = test_seed();
	struct riovc_channel *ends[2];
	static u8 data[8192];

	printf("# seed %u\n", test_seed());
	for (int i = 0; i < 5000; i++) {
		struct virtual_copy copy;

		if (!(i % 100))
			seen_count = 1;
		riovc_send(i % 2 ? end_a : end_b, data, i % 5000, 0);
		riovc_recv(i % 2 ? end_a : end_b, data, sizeof(data), 0);
		virtual_run(rig, MS / 10);
		copy = seen[next_random(&state) % seen_count];
		damage(&copy, &state);
		virtual_deliver(rig, &copy);
	}
	EXPECT_LT(0U, driver_drops(rig, "a", RIOVC_DROP_RX_UNKNOWN_TOKEN));

	ends[A] = cable_open(virtual_spawn(rig, "a", NULL), "new", ID_B, NULL);
	ends[B] = cable_open(virtual_spawn(rig, "b", NULL), "new", ID_A, NULL);
	ASSERT_EQ(0, riovc_send(ends[A], "good", 4, 5000));
	EXPECT_EQ(4, riovc_recv(ends[B], data, sizeof(data), 5000));
}

TEST_HARNESS_MAIN
