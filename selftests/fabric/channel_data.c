// SPDX-License-Identifier: MIT
/*
 * Data crosses a channel whole, for each pair of mport kinds.
 *
 * riovc-test: memory,stock,i386,ppc,debug selftests/plans/mixed.yaml --alias
 * riovc-share: debug aliased
 *
 * The mixed pairs take both kinds of mport through the slow debug guest.
 * riovc-only: memory,stock,i386,ppc tsi721_to_tsi721
 * riovc-only: memory,stock,i386,ppc freescale_to_freescale
 */
#include <sys/stat.h>

#include "selftests/fabric/pair.h"

#define BATCH 32

FIXTURE(data)
{
	struct pair pair;
};

FIXTURE_VARIANT(data)
{
	int from, to;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(data, tsi721_to_tsi721) { TSI721_A, TSI721_B };
FIXTURE_VARIANT_ADD(data, tsi721_to_freescale) { TSI721_B, FREESCALE_A };
FIXTURE_VARIANT_ADD(data, freescale_to_tsi721) { FREESCALE_B, TSI721_A };
FIXTURE_VARIANT_ADD(data, freescale_to_freescale) { FREESCALE_A, FREESCALE_B };
/* clang-format on */

FIXTURE_SETUP(data)
{
	self->pair = pair_start(variant->from, variant->to, NULL);
}

FIXTURE_TEARDOWN(data)
{
	EXPECT_TRUE(pair_end(&self->pair));
}

CASE(data, every_boundary_of_size)
{
	const size_t sizes[] = {
		0,    1,    7,	  8,	9,    0,    31,	   32,
		33,   496,  504,  505,	4080, 4081, 4087,  4088,
		4089, 4096, 8175, 8176, 8177, 0,    65536, load_of(16 << 20)
	};
	const struct pair *pair = &self->pair;

	/* Both ways, so that ACKs ride wherever they fit. */
	for (u32 i = 0; i < ARRAY_SIZE(sizes); i++) {
		ASSERT_EQ(0, send_numbered(pair->out, i, sizes[i], PATIENCE));
		ASSERT_TRUE(receives_numbered(pair->in, i, sizes[i]));
		ASSERT_EQ(0, send_numbered(pair->in, ~i, sizes[i] % 5000,
					   PATIENCE));
		ASSERT_TRUE(receives_numbered(pair->out, ~i, sizes[i] % 5000));
	}
	EXPECT_LT(0, riovc_stat(pair->in, RIOVC_STAT_ACKS_RIDING));
}

static void *read_a_thousand(void *channel)
{
	char byte;

	for (u32 i = 0; i < 1000; i++)
		REQUIRE(receives_numbered(channel, i, 64));
	REQUIRE(riovc_recv(channel, &byte, 1, PATIENCE) == -EPIPE);
	return NULL;
}

/* Here rio_cm reports 1000 messages as sent, and delivers 128. */
CASE(data, a_paused_reader_loses_nothing)
{
	const struct pair *pair = &self->pair;
	pthread_t reader;
	u32 sent;

	/* One window reaches the reader's library, and another is queued. */
	for (sent = 0; sent < 128; sent++)
		ASSERT_EQ(0, send_numbered(pair->out, sent, 64, PATIENCE));
	ASSERT_TRUE(EVENTUALLY(
		riovc_stat(pair->out, RIOVC_STAT_MESSAGES_ACKED) == 64));
	EXPECT_EQ(RIOVC_CGST, riovc_stat(pair->out, RIOVC_STAT_STATE));
	EXPECT_EQ(-EAGAIN, send_numbered(pair->out, sent, 64, RIOVC_NOWAIT));
	EXPECT_EQ(-ETIMEDOUT, send_numbered(pair->out, sent, 64, 50));

	reader = start_thread(read_a_thousand, pair->in);
	for (; sent < 1000; sent++)
		ASSERT_EQ(0, send_numbered(pair->out, sent, 64, PATIENCE));
	EXPECT_EQ(0, riovc_close(pair->out, PATIENCE));
	pthread_join(reader, NULL);
}

static size_t flood_size(u32 number)
{
	return number % 16 ? number * 37 % 600 : number * 37 % 9000;
}

static void *flood(void *channel)
{
	for (u32 i = 0; i < load_of(4000); i++)
		REQUIRE(!send_numbered(channel, i, flood_size(i), PATIENCE));
	REQUIRE(!riovc_flush(channel, PATIENCE));
	return NULL;
}

static void *soak_up(void *channel)
{
	for (u32 i = 0; i < load_of(4000); i++)
		REQUIRE(receives_numbered(channel, i, flood_size(i)));
	return NULL;
}

/* Sending and receiving at once has deadlocked RapidIO drivers on SMP. */
CASE(data, a_flood_both_ways)
{
	const struct pair *pair = &self->pair;
	const pthread_t threads[] = {
		start_thread(flood, pair->out),
		start_thread(flood, pair->in),
		start_thread(soak_up, pair->out),
		start_thread(soak_up, pair->in),
	};

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
	EXPECT_EQ(load_of(4000),
		  (size_t)riovc_stat(pair->in, RIOVC_STAT_MESSAGES_ACKED));
}

CASE(data, a_stalled_channel_stops_no_other)
{
	const struct pair other = pair_add(
		&self->pair, "other",
		OPTIONS({ RIOVC_OPT_ACK_POLICY, RIOVC_ACK_HALF_QUEUE }));
	pthread_t sender;

	for (u32 i = 0; i < 128; i++)
		ASSERT_EQ(0, send_numbered(self->pair.out, i, 4088, PATIENCE));

	sender = start_thread(flood, other.out);
	soak_up(other.in);
	pthread_join(sender, NULL);

	EXPECT_EQ(RIOVC_CGST, riovc_stat(self->pair.out, RIOVC_STAT_STATE));
	for (u32 i = 0; i < 128; i++)
		ASSERT_TRUE(receives_numbered(self->pair.in, i, 4088));
}

/* Returns how many of the buffers now hold a part of the file. */
static int read_into(int fd, struct riovc_buf **bufs, int count)
{
	for (int i = 0; i < count; i++) {
		const ssize_t length = read(fd, riovc_buf_data(bufs[i]),
					    riovc_buf_size(bufs[i]));

		REQUIRE(length >= 0);
		if (!length)
			return i;
		REQUIRE(!riovc_buf_trim(bufs[i], length));
	}
	return count;
}

static void *send_file(void *channel)
{
	const int fd = open("/proc/self/exe", O_RDONLY);
	struct riovc_buf *bufs[BATCH];
	int count, filled;

	do {
		count = riovc_alloc_batch(channel, RIOVC_SEGMENT_MIN, bufs,
					  BATCH, PATIENCE);
		REQUIRE(count > 0);
		filled = read_into(fd, bufs, count);
		riovc_release_batch(bufs + filled, count - filled);
		for (int sent = 0, more; sent < filled; sent += more) {
			more = riovc_send_batch(channel, bufs + sent,
						filled - sent, PATIENCE);
			REQUIRE(more > 0);
		}
	} while (filled == count);
	REQUIRE(!riovc_shutdown(channel, PATIENCE));
	close(fd);
	return NULL;
}

CASE(data, a_file_in_batches_over_a_lossy_link)
{
	const int fd = open("/proc/self/exe", O_RDONLY);
	const struct pair *pair = &self->pair;
	struct riovc_buf *bufs[BATCH];
	u8 expected[RIOVC_SEGMENT_MIN];
	pthread_t sender;
	int count;

	set_faults(pair->to, 15, 5);
	sender = start_thread(send_file, pair->out);
	while ((count = riovc_recv_batch(pair->in, bufs, BATCH, PATIENCE)) >
	       0) {
		for (int i = 0; i < count; i++) {
			const ssize_t length = riovc_buf_length(bufs[i]);

			ASSERT_EQ(length, read(fd, expected, sizeof(expected)));
			ASSERT_EQ(0, memcmp(expected, riovc_buf_data(bufs[i]),
					    length));
		}
		riovc_release_batch(bufs, count);
	}
	pthread_join(sender, NULL);

	EXPECT_EQ(-EPIPE, count);
	EXPECT_EQ(0, read(fd, expected, 1));
	EXPECT_LT(0, riovc_stat(pair->out, RIOVC_STAT_RETRANSMITS));
	/* The library copied none of it. */
	EXPECT_EQ(0, riovc_stat(pair->out, RIOVC_STAT_SPILLS));
	EXPECT_EQ(0, riovc_stat(pair->in, RIOVC_STAT_SPILLS));
	close(fd);
}

TEST_HARNESS_MAIN
