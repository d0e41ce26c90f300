// SPDX-License-Identifier: MIT
/*
 * Doorbells, whole mailboxes and taps through the library.
 *
 * riovc-test: memory,stock,i386,ppc,debug selftests/plans/devices.yaml
 * riovc-share: debug devices
 */
#include "selftests/fabric/raw_rig.h"

#define LONG_PACE_US 1000000

FIXTURE(bell)
{
	struct riovc_raw *raw;
	struct riovc_db *db;
};

FIXTURE_VARIANT(bell)
{
	int from, to;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(bell, to_tsi721) { NO_DMA, PE1 };
FIXTURE_VARIANT_ADD(bell, to_freescale) { HOST, NO_DMA };
/* clang-format on */

FIXTURE_SETUP(bell)
{
	self->raw = raw_on(variant->from);
	self->db = db_on(variant->to, 16, 0x100, 0x1ff);
}

FIXTURE_TEARDOWN(bell)
{
	riovc_db_close(self->db);
	riovc_raw_close(self->raw);
	EXPECT_FALSE(leaked());
}

CASE(bell, a_range_has_one_owner)
{
	const char name[] = { '0' + variant->to, '\0' };
	struct riovc_db_event event;
	struct riovc_db *rest;

	ASSERT_EQ(0, riovc_db_open(name, 0, &rest));
	EXPECT_EQ(-EBUSY, riovc_db_subscribe(rest, 0x1ff, 0x200, 0));
	EXPECT_EQ(-EINVAL, riovc_db_subscribe(rest, 0x301, 0x300, 0));
	EXPECT_REFUSED(-EINVAL, "0 to 0xffff",
		       riovc_db_subscribe(rest, 0x300, 0x10300, 0));
	ASSERT_EQ(0, riovc_db_subscribe(rest, 0, 0xffff, RIOVC_DB_UNCLAIMED));

	ASSERT_EQ(0, riovc_raw_ring(self->raw, variant->to, 0x1ff));
	ASSERT_EQ(1, riovc_db_recv(self->db, &event, 1, PATIENCE));
	EXPECT_EQ(0x1ff, event.info);
	EXPECT_EQ(variant->from, event.source);
	EXPECT_EQ(variant->to, event.destid);
	ASSERT_EQ(0, riovc_raw_ring(self->raw, variant->to, 0x200));
	ASSERT_EQ(1, riovc_db_recv(rest, &event, 1, PATIENCE));
	EXPECT_EQ(0x200, event.info);
	EXPECT_EQ(-EAGAIN, riovc_db_recv(self->db, &event, 1, RIOVC_NOWAIT));
	riovc_db_close(rest);

	EXPECT_REFUSED(-EINVAL, "0 to 0xffff",
		       riovc_raw_ring(self->raw, variant->to, 0x10100));
}

CASE(bell, received_and_overruns_add_up)
{
	struct riovc_db_event events[5];
	u64 sent = 0, received = 0;

	/* Each round is less than the mport's own queue, and ends before the next. */
	for (u32 round = 0; round < load_of(16); round++) {
		for (u32 i = 0; i < 256; i++, sent++)
			ASSERT_EQ(0, riovc_raw_ring(self->raw, variant->to,
						    0x100 + i));
		ASSERT_TRUE(EVENTUALLY(riovc_db_overruns(self->db) ==
				       sent - received - 16));
		ASSERT_EQ(5, riovc_db_recv(self->db, events, 5, RIOVC_NOWAIT));
		received += 5;
		if (!round)
			EXPECT_EQ(0x104, events[4].info);
	}
}

CASE(bell, pacing_wakes_after_a_count_a_time_or_an_overrun)
{
	const int fd = riovc_db_fd(self->db);
	struct riovc_db_event events[16];

	ASSERT_EQ(0, riovc_db_pace(self->db, 4, 1000));
	ASSERT_EQ(0, riovc_raw_ring(self->raw, variant->to, 0x100));
	ASSERT_TRUE(readable(fd, PATIENCE));
	ASSERT_EQ(1, riovc_db_recv(self->db, events, 16, RIOVC_NOWAIT));
	EXPECT_FALSE(readable(fd, 0));

	ASSERT_EQ(0, riovc_db_pace(self->db, 0, 0));
	for (int i = 0; i < 16; i++)
		ASSERT_EQ(0, riovc_raw_ring(self->raw, variant->to, 0x100));
	EXPECT_FALSE(readable(fd, 100));
	ASSERT_EQ(0, riovc_raw_ring(self->raw, variant->to, 0x100));
	ASSERT_TRUE(readable(fd, PATIENCE));
	EXPECT_EQ(16, riovc_db_recv(self->db, events, 16, RIOVC_NOWAIT));
	EXPECT_EQ(1, riovc_db_overruns(self->db));

	EXPECT_EQ(-EINVAL, riovc_db_pace(self->db, 2, LONG_PACE_US + 1));
}

TEST(ti_doorbells_are_the_manuals)
{
	unsigned int reg, bit, valid = 0;

	EXPECT_EQ(0x0000, riovc_ti_doorbell(0, 0));
	EXPECT_EQ(0x0009, riovc_ti_doorbell(0, 9));
	EXPECT_EQ(0x0027, riovc_ti_doorbell(1, 7));
	EXPECT_EQ(0x004f, riovc_ti_doorbell(2, 15));
	EXPECT_REFUSED(-EINVAL, "registers 0 to 3", riovc_ti_doorbell(4, 0));
	EXPECT_REFUSED(-EINVAL, "bits 0 to 15", riovc_ti_doorbell(0, 16));
	EXPECT_REFUSED(-EINVAL, "reserves the bits 0xff90",
		       riovc_ti_doorbell_decode(0x10, &reg, &bit));
	for (int info = 0; info <= 0x10000; info++) {
		if (riovc_ti_doorbell_decode(info, &reg, &bit))
			continue;
		EXPECT_EQ(info, riovc_ti_doorbell(reg, bit));
		valid++;
	}
	EXPECT_EQ(64, valid);
}

FIXTURE(mbox)
{
	struct riovc_mbox *near, *far;
};

FIXTURE_VARIANT(mbox)
{
	int from, to;
	u32 mailbox;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(mbox, tsi721_to_tsi721) { HOST, PE1, 2 };
FIXTURE_VARIANT_ADD(mbox, freescale_to_tsi721) { NO_DMA, PE1, 3 };
/* clang-format on */

FIXTURE_SETUP(mbox)
{
	const char from[] = { '0' + variant->from, '\0' };
	const char to[] = { '0' + variant->to, '\0' };

	/* A Freescale unit has only mailbox 0, but can send to any. */
	REQUIRE(!riovc_mbox_open(from,
				 variant->from == NO_DMA ? 0 : variant->mailbox,
				 4, &self->near));
	REQUIRE(!riovc_mbox_open(to, variant->mailbox, 64, &self->far));
}

FIXTURE_TEARDOWN(mbox)
{
	riovc_mbox_close(self->near);
	riovc_mbox_close(self->far);
	EXPECT_FALSE(leaked());
}

CASE(mbox, messages_arrive_bare_until_the_queue_overruns)
{
	const int fd = riovc_mbox_fd(self->far);
	u8 data[RIOVC_MBOX_MESSAGE_MAX];

	EXPECT_FALSE(readable(fd, 0));
	for (size_t i = 0; i < 70; i++) {
		pattern_fill(data, sizeof(data), i);
		ASSERT_EQ(0, riovc_mbox_send(self->near, variant->to,
					     variant->mailbox, data,
					     4096 - i % 64 * 64, PATIENCE));
	}
	ASSERT_EQ(0, riovc_mbox_flush(self->near, PATIENCE));
	ASSERT_TRUE(EVENTUALLY(riovc_mbox_overruns(self->far) == 6));
	EXPECT_TRUE(readable(fd, PATIENCE));

	for (size_t i = 0; i < 64; i++) {
		ASSERT_EQ(0, riovc_mbox_recv(self->far, data, sizeof(data),
					     RIOVC_NOWAIT));
		ASSERT_TRUE(pattern_holds(data, 4096 - i * 64, i));
	}
	EXPECT_EQ(-ETIMEDOUT, riovc_mbox_recv(self->far, data, 8, 10));
	EXPECT_FALSE(readable(fd, 0));
}

CASE(mbox, a_bad_message_or_mailbox_names_its_rule)
{
	static const u8 data[RIOVC_MBOX_MESSAGE_MAX + 8];
	const u32 mailbox = variant->mailbox;
	struct riovc_mbox *other;

	EXPECT_REFUSED(-EINVAL, "multiple of 8",
		       riovc_mbox_send(self->near, PE1, mailbox, data, 12, 0));
	EXPECT_REFUSED(-EINVAL, "from 8",
		       riovc_mbox_send(self->near, PE1, mailbox, data, 0, 0));
	EXPECT_REFUSED(-EMSGSIZE, "to 4096",
		       riovc_mbox_send(self->near, PE1, mailbox, data,
				       sizeof(data), 0));
	EXPECT_REFUSED(-EINVAL, "0 to 3",
		       riovc_mbox_send(self->near, PE1, 4, data, 8, 0));
	EXPECT_REFUSED(-EINVAL, "its own number",
		       riovc_mbox_send(self->far, HOST, 0, data, 8, 0));
	EXPECT_REFUSED(-EBUSY, "mailbox",
		       riovc_mbox_open("1", mailbox, 0, &other));
	EXPECT_REFUSED(-EINVAL, "power of two",
		       riovc_mbox_open("1", 1, 3, &other));
}

FIXTURE(tap)
{
	struct riovc_options *options;
	struct pair pair;
};

FIXTURE_SETUP(tap)
{
	REQUIRE(!riovc_options_new(&self->options));
	REQUIRE(!riovc_options_set(self->options, RIOVC_OPT_DIRECT, 0));
	self->pair = pair_start(HOST, PE1, self->options);
}

FIXTURE_TEARDOWN(tap)
{
	riovc_options_free(self->options);
	EXPECT_TRUE(pair_end(&self->pair));
}

static u64 wall_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* Returns how much the tap kept of the next message that starts with data. */
static int next_data(struct riovc_tap *tap, struct riovc_tap_record *record,
		     u8 *data)
{
	int kept;

	do {
		kept = riovc_tap_recv(tap, record, data, RIOVC_MBOX_MESSAGE_MAX,
				      PATIENCE);
	} while (kept > 0 && data[0] & 0x80);
	return kept;
}

CASE(tap, each_end_sees_a_message_up_to_its_snap_length)
{
	u8 sent[RIOVC_MBOX_MESSAGE_MAX], received[RIOVC_MBOX_MESSAGE_MAX];
	struct riovc_tap_record out, in;
	struct riovc_tap *near, *far;
	const u64 start = wall_ns();

	ASSERT_EQ(0, riovc_tap_open("0", 256, 0, &near));
	ASSERT_EQ(0, riovc_tap_open("1", 256, 21, &far));
	ASSERT_EQ(0, send_numbered(self->pair.out, 7, 4088, PATIENCE));
	ASSERT_TRUE(receives_numbered(self->pair.in, 7, 4088));
	EXPECT_TRUE(readable(riovc_tap_fd(far), PATIENCE));

	ASSERT_EQ(4096, next_data(near, &out, sent));
	EXPECT_EQ(0, memcmp(sent, "\x0f\xf8\xf0\x00", 4));
	EXPECT_TRUE(pattern_holds(sent + 8, 4088, 7));
	EXPECT_EQ(RIOVC_TAP_SENT, out.flags);
	EXPECT_EQ(HOST, out.id);
	EXPECT_EQ(PE1, out.peer);

	ASSERT_EQ(21, next_data(far, &in, received));
	EXPECT_EQ(0, memcmp(sent, received, 21));
	EXPECT_EQ(4096, in.length);
	EXPECT_EQ(0, in.flags | in.missed);
	EXPECT_EQ(PE1, in.id);
	EXPECT_EQ(HOST, in.peer);
	/* A simulator's clock is set by the host's, and may be a little off. */
	EXPECT_LE(start, in.time + NSEC_PER_SEC);
	EXPECT_GE(wall_ns() + NSEC_PER_SEC, in.time);
	riovc_tap_close(near);
	riovc_tap_close(far);
}

CASE(tap, a_full_one_counts_what_it_misses_and_traffic_goes_on)
{
	struct riovc_tap_record record;
	struct riovc_tap *tap;

	ASSERT_EQ(0, riovc_tap_open("1", 2, 8, &tap));
	for (u32 i = 0; i < 21; i++) {
		ASSERT_EQ(0, send_numbered(self->pair.out, i, 1000, PATIENCE));
		ASSERT_TRUE(receives_numbered(self->pair.in, i, 1000));
		if (i != 19)
			continue;
		/* A message reaches its reader before it reaches a tap. */
		ASSERT_TRUE(EVENTUALLY(riovc_tap_overruns(tap) >= 18));
		ASSERT_EQ(0, riovc_tap_recv(tap, &record, NULL, 0, 0));
	}
	ASSERT_EQ(0, riovc_tap_recv(tap, &record, NULL, 0, RIOVC_NOWAIT));
	EXPECT_EQ(0, record.missed);
	ASSERT_EQ(0, riovc_tap_recv(tap, &record, NULL, 0, PATIENCE));
	EXPECT_LE(18, record.missed);
	EXPECT_LE(record.missed, riovc_tap_overruns(tap));
	riovc_tap_close(tap);
}

TEST(taps_are_bounded)
{
	struct riovc_tap *taps[4], *tap;

	EXPECT_REFUSED(-EINVAL, "8 to 4096", riovc_tap_open("3", 2, 7, &tap));
	EXPECT_REFUSED(-EINVAL, "8 to 4096", riovc_tap_open("3", 2, ~0U, &tap));
	EXPECT_REFUSED(-EINVAL, "power of two",
		       riovc_tap_open("3", 3, 0, &tap));
	EXPECT_REFUSED(-EINVAL, "64 MiB",
		       riovc_tap_open("3", 1 << 20, 4064, &tap));
	for (size_t i = 0; i < ARRAY_SIZE(taps); i++)
		ASSERT_EQ(0, riovc_tap_open("3", 2, 0, &taps[i]));
	EXPECT_REFUSED(-EBUSY, "4 taps", riovc_tap_open("3", 2, 0, &tap));
	riovc_tap_close(taps[1]);
	ASSERT_TRUE(EVENTUALLY(!riovc_tap_open("3", 2, 0, &taps[1])));
	for (size_t i = 0; i < ARRAY_SIZE(taps); i++)
		riovc_tap_close(taps[i]);
}

TEST_HARNESS_MAIN
