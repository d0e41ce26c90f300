// SPDX-License-Identifier: MIT
/*
 * DMA and windows through the library.
 *
 * riovc-test: memory,stock,i386,ppc,debug selftests/plans/devices.yaml
 * riovc-share: debug devices
 */
#include "selftests/fabric/raw_rig.h"

#define PIECE 4096
#define LONG_LENGTH (300 * 1024 + 3)

FIXTURE(dma)
{
	struct riovc_raw *near, *far;
	struct riovc_mem *window;
	int descriptors;
};

FIXTURE_SETUP(dma)
{
	self->descriptors = count_descriptors();
	self->near = raw_on(HOST);
	self->far = raw_on(PE1);
	self->window = window_of(self->far);
}

FIXTURE_TEARDOWN(dma)
{
	riovc_raw_close(self->near);
	riovc_raw_close(self->far);
	EXPECT_EQ(self->descriptors, count_descriptors());
	EXPECT_FALSE(leaked());
}

static u8 image[LONG_LENGTH], copy[LONG_LENGTH];

static struct riovc_raw_completion run(struct riovc_raw *raw,
				       struct riovc_raw_transfer transfer)
{
	struct riovc_raw_completion completion;

	REQUIRE(riovc_raw_submit(raw, &transfer, 1) == 1);
	REQUIRE(riovc_raw_reap(raw, &completion, 1, PATIENCE) == 1);
	return completion;
}

CASE(dma, blocking_calls_move_any_length_at_any_address)
{
	const size_t lengths[] = { 1, 7, 255, 257, 4096, LONG_LENGTH };
	const u32 flags[] = { 0, RIOVC_RAW_ACK_ALL, RIOVC_RAW_SPLIT };
	const u8 *there = riovc_mem_data(self->window);

	for (u32 i = 0; i < ARRAY_SIZE(lengths); i++) {
		const u32 how = flags[i % ARRAY_SIZE(flags)];

		pattern_fill(image, lengths[i], i);
		ASSERT_EQ(0, riovc_raw_write(self->near, PE1, WINDOW + 3, image,
					     lengths[i], how, PATIENCE));
		EXPECT_TRUE(mem_holds(self->window, 3, lengths[i], i));
		EXPECT_EQ(0, there[2] | there[3 + lengths[i]]);
		ASSERT_EQ(0, riovc_raw_read(self->near, PE1, WINDOW + 3, copy,
					    lengths[i], how & RIOVC_RAW_SPLIT,
					    PATIENCE));
		EXPECT_TRUE(pattern_holds(copy, lengths[i], i));
	}
}

CASE(dma, a_full_batch_completes_once_and_in_order)
{
	static struct riovc_raw_transfer transfers[RIOVC_RAW_DEPTH + 1];
	struct riovc_mem *mem = buffer_of(self->near, WINDOW_SIZE / 4);
	const size_t length = WINDOW_SIZE / 4 / RIOVC_RAW_DEPTH;
	struct riovc_raw_completion done[7];

	pattern_fill(riovc_mem_data(mem), riovc_mem_size(mem), 5);
	for (u32 i = 0; i < ARRAY_SIZE(transfers); i++)
		transfers[i] = (struct riovc_raw_transfer){
			WINDOW + i * length,
			mem,
			i % RIOVC_RAW_DEPTH * length,
			length,
			&transfers[i],
			.peer = PE1
		};
	ASSERT_EQ(RIOVC_RAW_DEPTH, riovc_raw_submit(self->near, transfers,
						    ARRAY_SIZE(transfers)));
	EXPECT_EQ(-EAGAIN, riovc_raw_submit(self->near, transfers, 1));

	for (int next = 0, count; next < RIOVC_RAW_DEPTH; next += count) {
		count = riovc_raw_reap(self->near, done, 7, PATIENCE);
		ASSERT_GT(count, 0);
		for (int i = 0; i < count; i++) {
			ASSERT_EQ(0, done[i].status);
			ASSERT_TRUE(done[i].user == &transfers[next + i]);
		}
	}
	EXPECT_EQ(-EAGAIN, riovc_raw_reap(self->near, done, 1, RIOVC_NOWAIT));
	EXPECT_EQ(-ETIMEDOUT, riovc_raw_reap(self->near, done, 1, 10));
	EXPECT_TRUE(mem_holds(self->window, 0, riovc_mem_size(mem), 5));
	EXPECT_EQ(0, run(self->near, transfers[0]).status);
}

CASE(dma, registered_memory_is_read_and_written_in_place)
{
	struct riovc_raw_transfer transfer = { WINDOW, .offset = 9,
					       .length = 70000, .peer = PE1 };
	struct riovc_mem *from, *to;

	ASSERT_EQ(0, riovc_mem_register(self->near, image + 1, 80000,
					RIOVC_MEM_READ_ONLY, &from));
	ASSERT_EQ(0, riovc_mem_register(self->near, copy + 2, 80000, 0, &to));
	pattern_fill(image + 10, transfer.length, 8);

	transfer.mem = from;
	EXPECT_EQ(0, run(self->near, transfer).status);
	EXPECT_TRUE(mem_holds(self->window, 0, transfer.length, 8));
	transfer.flags = RIOVC_RAW_READ;
	EXPECT_REFUSED(-EINVAL, "read-only",
		       riovc_raw_submit(self->near, &transfer, 1));
	transfer.mem = to;
	EXPECT_EQ(0, run(self->near, transfer).status);
	EXPECT_TRUE(pattern_holds(copy + 11, transfer.length, 8));
	EXPECT_EQ(0, copy[10] | copy[11 + transfer.length]);
}

/* A Tsi721 gives a failed transfer no callback, and calls it complete. */
CASE(dma, one_failure_is_reported_first_and_spares_the_rest)
{
	struct riovc_mem *mem = buffer_of(self->near, PIECE);
	struct riovc_raw_transfer transfers[] = {
		{ WINDOW, mem, 0, PIECE, .peer = PE1 },
		{ WINDOW - PIECE, mem, 0, PIECE, self, .peer = PE1 },
		{ DSP_RAM, mem, 0, PIECE, .peer = DSP },
		{ WINDOW + PIECE, mem, 0, PIECE, .peer = PE1 },
	};
	struct riovc_raw_completion done[ARRAY_SIZE(transfers)];

	pattern_fill(riovc_mem_data(mem), PIECE, 3);
	ASSERT_EQ(4, riovc_raw_submit(self->near, transfers, 4));
	/* These queue behind the batch, and leave its completions alone. */
	ASSERT_EQ(0, riovc_raw_read(self->near, DSP, DSP_RAM, copy, PIECE, 0,
				    PATIENCE));
	EXPECT_TRUE(pattern_holds(copy, PIECE, 3));
	ASSERT_EQ(0, riovc_raw_read(self->near, PE1, WINDOW + PIECE, copy,
				    PIECE, 0, PATIENCE));
	EXPECT_TRUE(pattern_holds(copy, PIECE, 3));

	ASSERT_EQ(4, riovc_raw_reap(self->near, done, 4, RIOVC_NOWAIT));
	EXPECT_TRUE(done[0].user == self);
	EXPECT_EQ(-EIO, done[0].status);
	EXPECT_TRUE(!!strstr(riovc_raw_cause_text(done[0].cause),
			     "error response"));
	EXPECT_EQ(0, done[1].status | done[2].status | done[3].status);
}

CASE(dma, a_last_transfer_that_fails_is_noticed)
{
	EXPECT_REFUSED(-EIO, "write of 8 bytes at 0x0 of id 119 failed",
		       riovc_raw_write(self->near, NOBODY, 0, image, 8, 0,
				       PATIENCE));
	EXPECT_EQ(0, riovc_raw_write(self->near, PE1, WINDOW, image, 8, 0,
				     PATIENCE));
}

CASE(dma, a_doorbell_follows_its_data_and_never_a_failure)
{
	struct riovc_db *db = db_on(PE1, 0, 0x100, 0x101);
	struct riovc_db_event event;

	EXPECT_EQ(-EIO, riovc_raw_write_ring(self->near, PE1, WINDOW - 8, image,
					     8, 0, 0x100, PATIENCE));
	EXPECT_REFUSED(-EINVAL, "overtake",
		       riovc_raw_write_ring(self->near, PE1, WINDOW, image, 8,
					    RIOVC_RAW_POSTED, 0x100, PATIENCE));
	pattern_fill(image, LONG_LENGTH, 4);
	ASSERT_EQ(0, riovc_raw_write_ring(self->near, PE1, WINDOW, image,
					  LONG_LENGTH, 0, 0x101, PATIENCE));
	ASSERT_EQ(1, riovc_db_recv(db, &event, 1, PATIENCE));
	EXPECT_EQ(0x101, event.info);
	EXPECT_TRUE(mem_holds(self->window, 0, LONG_LENGTH, 4));
	EXPECT_EQ(-ETIMEDOUT, riovc_db_recv(db, &event, 1, 50));
	riovc_db_close(db);
}

CASE(dma, the_descriptor_follows_the_completions)
{
	const struct riovc_raw_transfer transfer = {
		WINDOW, buffer_of(self->near, PIECE), 0, PIECE, .peer = PE1
	};
	const int fd = riovc_raw_fd(self->near);
	struct riovc_raw_completion done;

	for (int round = 0; round < 3; round++) {
		EXPECT_FALSE(readable(fd, 0));
		ASSERT_EQ(1, riovc_raw_submit(self->near, &transfer, 1));
		ASSERT_TRUE(readable(fd, PATIENCE));
		ASSERT_EQ(1,
			  riovc_raw_reap(self->near, &done, 1, RIOVC_NOWAIT));
	}

	/* For a reader that polls, only a failure makes it readable. */
	ASSERT_EQ(0, riovc_raw_pace(self->near, 0, 0));
	ASSERT_EQ(1, riovc_raw_submit(self->near, &transfer, 1));
	EXPECT_FALSE(readable(fd, 100));
	EXPECT_EQ(1, riovc_raw_reap(self->near, &done, 1, PATIENCE));
	ASSERT_EQ(1,
		  riovc_raw_submit(self->near,
				   &(struct riovc_raw_transfer){
					   0, transfer.mem, 0, 8, .peer = DSP },
				   1));
	EXPECT_TRUE(readable(fd, PATIENCE));
}

struct worker {
	struct riovc_raw *raw;
	struct riovc_mem *mem;
	u64 address;
};

static void *work(void *argument)
{
	const struct worker *worker = argument;
	u8 out[512], in[512];

	for (u32 i = 0; i < load_of(40); i++) {
		pattern_fill(out, sizeof(out), worker->address + i);
		REQUIRE(!riovc_raw_write(worker->raw, PE1, worker->address, out,
					 sizeof(out), 0, PATIENCE));
		REQUIRE(!run(worker->raw,
			     (struct riovc_raw_transfer){ WINDOW, worker->mem,
							  0, 64, .peer = PE1 })
				 .status);
		REQUIRE(!riovc_raw_read(worker->raw, PE1, worker->address, in,
					sizeof(in), 0, PATIENCE));
		REQUIRE(!memcmp(in, out, sizeof(in)));
	}
	return NULL;
}

CASE(dma, threads_share_a_handle)
{
	struct riovc_raw_completion done;
	struct worker workers[3];
	pthread_t threads[3];

	for (int i = 0; i < 3; i++) {
		workers[i] = (struct worker){ self->near,
					      buffer_of(self->near, PIECE),
					      WINDOW + (i + 1ULL) * PIECE };
		threads[i] = start_thread(work, &workers[i]);
	}
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	EXPECT_EQ(-EAGAIN, riovc_raw_reap(self->near, &done, 1, RIOVC_NOWAIT));
}

CASE(dma, an_outbound_window_stores_and_loads)
{
	struct riovc_mem *mem;
	u8 *through;

	ASSERT_EQ(0, riovc_mem_outbound(self->near, PE1, WINDOW + 0x8000,
					0x8000, &mem));
	through = riovc_mem_data(mem);
	pattern_fill(through + 100, 5000, 6);
	ASSERT_EQ(0, riovc_mem_flush(mem, 100, 5000));
	EXPECT_TRUE(EVENTUALLY(mem_holds(self->window, 0x8000 + 100, 5000, 6)));

	pattern_fill((u8 *)riovc_mem_data(self->window) + 0xf000, 0x1000, 7);
	ASSERT_EQ(0, riovc_mem_flush(self->window, 0xf000, 0x1000));
	/* A guest's simulator cannot see a load, so its shadow lags. */
	EXPECT_TRUE(EVENTUALLY(mem_holds(mem, 0x7000, 0x1000, 7)));

	EXPECT_REFUSED(-EINVAL, "pass the memory's end",
		       riovc_mem_flush(mem, 0x7000, 0x1001));
	EXPECT_REFUSED(-EINVAL, "pass the memory's end",
		       riovc_mem_refresh(mem, 1, SIZE_MAX));
	EXPECT_REFUSED(
		-EINVAL, "the local end must be",
		riovc_raw_submit(self->near,
				 &(struct riovc_raw_transfer){ WINDOW, mem, 0,
							       8, .peer = PE1 },
				 1));
}

CASE(dma, a_missing_service_is_named)
{
	struct riovc_raw *freescale = raw_on(NO_DMA);
	struct riovc_raw *barless = raw_on(NO_OUTBOUND);
	struct riovc_mem *mem;

	EXPECT_EQ(RIOVC_SERVICE_INBOUND, riovc_raw_services(freescale));
	EXPECT_EQ(RIOVC_SERVICE_DMA | RIOVC_SERVICE_INBOUND,
		  riovc_raw_services(barless));
	EXPECT_REFUSED(-EOPNOTSUPP, "DMA",
		       riovc_raw_write(freescale, PE1, WINDOW, image, 8, 0,
				       PATIENCE));
	EXPECT_REFUSED(-EOPNOTSUPP, "DMA", riovc_raw_fd(freescale));
	EXPECT_REFUSED(-EOPNOTSUPP, "outbound",
		       riovc_mem_outbound(barless, PE1, WINDOW, 0x8000, &mem));

	/* It can still be a target. */
	mem = window_of(freescale);
	pattern_fill(image, PIECE, 2);
	EXPECT_EQ(0, riovc_raw_write(barless, NO_DMA, WINDOW, image, PIECE, 0,
				     PATIENCE));
	EXPECT_TRUE(mem_holds(mem, 0, PIECE, 2));
	riovc_raw_close(freescale);
	riovc_raw_close(barless);
}

CASE(dma, a_bad_transfer_names_its_rule_and_ends_the_batch)
{
	struct riovc_mem *mem = buffer_of(self->near, PIECE);
	const struct {
		struct riovc_raw_transfer transfer;
		const char *rule;
	} cases[] = {
		{ { WINDOW, mem, 0, 0, .peer = PE1 }, "at least one byte" },
		{ { WINDOW, mem, 1, PIECE, .peer = PE1 }, "memory's end" },
		{ { WINDOW, mem, SIZE_MAX, 2, .peer = PE1 }, "memory's end" },
		{ { (1ULL << 34) - 7, mem, 0, 8, .peer = PE1 }, "34 bits" },
		{ { U64_MAX, mem, 0, 8, .peer = PE1 }, "34 bits" },
		{ { WINDOW, mem, 0, 8, .peer = 0x101 }, "8-bit ids" },
		{ { WINDOW, mem, 0, 8, .peer = -1 }, "8-bit ids" },
		{ { WINDOW, NULL, 0, 8, .peer = PE1 }, "the local end" },
		{ { WINDOW, self->window, 0, 8, .peer = PE1 }, "same handle" },
		{ { WINDOW, mem, 0, 8, .flags = 0x20 }, "flags 0x20" },
		{ { WINDOW, mem, 0, 8, .info = 0x10000 }, "0 to 0xffff" },
		{ { WINDOW, mem, 0, 8, .reserved = { 0, 0, 1 } }, "reserved" },
	};
	struct riovc_raw_transfer pair[2] = { { WINDOW, mem, 0, 8,
						.peer = PE1 } };
	struct riovc_raw_completion done[2];

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		pair[1] = cases[i].transfer;
		EXPECT_EQ(1, riovc_raw_submit(self->near, pair, 2));
		EXPECT_REFUSED(-EINVAL, cases[i].rule,
			       riovc_raw_submit(self->near, pair + 1, 1));
		EXPECT_EQ(1, riovc_raw_reap(self->near, done, 2, PATIENCE));
	}
	EXPECT_REFUSED(-EINVAL, "RIOVC_NOWAIT",
		       riovc_raw_read(self->near, PE1, WINDOW, copy, 8, 0,
				      RIOVC_NOWAIT));
}

CASE(dma, a_bad_window_names_its_rule)
{
	struct riovc_mem *mem;

	EXPECT_REFUSED(-EINVAL, "power of two",
		       riovc_mem_inbound(self->near, 0, 0x3000, &mem));
	EXPECT_REFUSED(-EINVAL, "4 KiB",
		       riovc_mem_inbound(self->near, 0, 0x800, &mem));
	EXPECT_REFUSED(-EINVAL, "32 KiB",
		       riovc_mem_outbound(self->near, PE1, 0, 0x4000, &mem));
	EXPECT_REFUSED(-EINVAL, "its size",
		       riovc_mem_inbound(self->near, 0x1000, 0x2000, &mem));
	EXPECT_REFUSED(-EINVAL, "34 bits",
		       riovc_mem_inbound(self->near, 1ULL << 34, 0x1000, &mem));
	EXPECT_GT(0, riovc_mem_inbound(self->far, WINDOW, 0x1000, &mem));
	EXPECT_TRUE(error_says("overlap"));
}

CASE(dma, a_peers_alignment_holds_for_every_handle)
{
	struct riovc_peer_limits limits = { .alignment = 8 }, seen;
	struct riovc_raw *other = raw_on(HOST);
	struct riovc_raw_completion done;

	ASSERT_EQ(0, riovc_raw_set_limits(other, PE1, &limits));
	riovc_raw_close(other);
	ASSERT_EQ(0, riovc_raw_get_limits(self->near, PE1, &seen));
	EXPECT_EQ(8, seen.alignment);

	/* Only its last piece would break the rule, yet none is written. */
	memset(image, 0xff, LONG_LENGTH);
	EXPECT_REFUSED(-EINVAL, "alignment is 8",
		       riovc_raw_write(self->near, PE1, WINDOW, image,
				       LONG_LENGTH, 0, PATIENCE));
	EXPECT_EQ(0, *(u8 *)riovc_mem_data(self->window));
	done = run(self->near, (struct riovc_raw_transfer){
				       WINDOW + 4, buffer_of(self->near, PIECE),
				       0, 8, .peer = PE1 });
	EXPECT_EQ(-EINVAL, done.status);
	EXPECT_TRUE(!!strstr(riovc_raw_cause_text(done.cause), "alignment"));

	limits.alignment = 3;
	EXPECT_REFUSED(-EINVAL, "power of two",
		       riovc_raw_set_limits(self->near, PE1, &limits));
	limits.alignment = 0;
	EXPECT_EQ(0, riovc_raw_set_limits(self->near, PE1, &limits));
}

static bool steps_are(const struct riovc_load_report *report, u32 written,
		      u32 verified, u32 doorbell_issued)
{
	return report->written == written && report->verified == verified &&
	       report->doorbell_issued == doorbell_issued;
}

CASE(dma, a_load_reports_each_step_and_stops_at_a_failure)
{
	const u64 rung = counters_of(HOST).tx_doorbells;
	struct riovc_load_report report;

	pattern_fill(image, LONG_LENGTH, 9);
	/* The second piece passes the end of the RAM. */
	EXPECT_EQ(-EIO,
		  riovc_raw_load(self->near, DSP,
				 DSP_RAM + DSP_RAM_SIZE - (256 << 10), image,
				 LONG_LENGTH, 0, 9, &report, PATIENCE));
	EXPECT_TRUE(steps_are(&report, RIOVC_STEP_FAILED,
			      RIOVC_STEP_NOT_REACHED, RIOVC_STEP_NOT_REACHED));
	EXPECT_EQ(256 << 10, report.bytes_written);

	EXPECT_REFUSED(-EIO, "the read of",
		       riovc_raw_load(self->near, FPGA, FPGA_RAM, image, PIECE,
				      0, 9, &report, PATIENCE));
	EXPECT_TRUE(steps_are(&report, RIOVC_STEP_DONE, RIOVC_STEP_FAILED,
			      RIOVC_STEP_NOT_REACHED));

	EXPECT_EQ(0, riovc_raw_load(self->near, FPGA, FPGA_RAM, image, PIECE,
				    RIOVC_LOAD_NO_VERIFY, RIOVC_NO_DOORBELL,
				    &report, PATIENCE));
	EXPECT_TRUE(steps_are(&report, RIOVC_STEP_DONE, RIOVC_STEP_SKIPPED,
			      RIOVC_STEP_SKIPPED));
	EXPECT_EQ(rung, counters_of(HOST).tx_doorbells);

	EXPECT_EQ(0, riovc_raw_load(self->near, DSP, DSP_RAM, image,
				    LONG_LENGTH, 0, 9, &report, PATIENCE));
	EXPECT_TRUE(steps_are(&report, RIOVC_STEP_DONE, RIOVC_STEP_DONE,
			      RIOVC_STEP_DONE));
	EXPECT_EQ(LONG_LENGTH, report.bytes_verified);
	EXPECT_EQ(rung + 1, counters_of(HOST).tx_doorbells);
}

/* The write is acknowledged, but a status register keeps nothing of it. */
CASE(dma, a_load_finds_the_first_byte_that_differs)
{
	const u8 words[] = { 0, 0, 0, 0, 0, 0, 0x80, 0 };
	struct riovc_load_report report;

	EXPECT_REFUSED(-EBADMSG, "byte 6 of the image is 0x80",
		       riovc_raw_load(self->near, DSP, 0x02d00234, words,
				      sizeof(words), 0, 9, &report, PATIENCE));
	EXPECT_TRUE(steps_are(&report, RIOVC_STEP_DONE, RIOVC_STEP_FAILED,
			      RIOVC_STEP_NOT_REACHED));
	EXPECT_EQ(6, report.bytes_verified);
}

TEST_HARNESS_MAIN
