/* SPDX-License-Identifier: MIT */
/* Part of driver_direct.c: processes, the module and mports go during DMA. */

#define BUSY_PAGES 64
#define BUSY_SIZE (BUSY_PAGES * PAGE)

/* All that a process can hold on an mport. */
struct holdings {
	struct mover mover;
	struct area own, buffer, inbound, outbound;
};

static int hold(struct holdings *all, unsigned int mport)
{
	const struct raw *raw = &all->mover.raw;
	int error = mover_open(&all->mover, mport);

	if (!error)
		error = area_register(raw, &all->own, anonymous(BUSY_SIZE),
				      BUSY_SIZE, 0);
	if (!error)
		error = area_buffer(raw, &all->buffer, BUSY_SIZE);
	if (!error)
		error = area_inbound(raw, &all->inbound, ADDRESS, BUSY_SIZE);
	if (!error)
		error = area_outbound(raw, &all->outbound, FREESCALE, ADDRESS,
				      BUSY_SIZE);
	return error;
}

/* The FPGA never answers a read, so this lasts the longest time-out: 3 s. */
static int start_long_read(struct holdings *all)
{
	struct riovc_maint time_out = { .flags = RIOVC_MAINT_WRITE,
					.offset = 0x124,
					.value = 0xffffff };
	const int error = raw_call(&all->mover.raw, RIOVC_IOC_MAINT, &time_out);

	if (error)
		return error;
	return mover_submit(&all->mover,
			    request_for(&all->own, 0, PAGE, FPGA_ID, FPGA_RAM,
					RIOVC_DMA_READ));
}

/* Keep transfers in flight. Returns the first error but for @expected EIOs. */
static int keep_busy(struct holdings *all, int expected)
{
	int error = 0;

	for (u32 i = 0; !error; i++) {
		all->outbound.data[i % BUSY_PAGES * PAGE] = i;
		error = mover_submit(
			&all->mover,
			request_for(i % 3 ? &all->own : &all->buffer, 0,
				    BUSY_SIZE, FREESCALE, ADDRESS,
				    i % 2 ? RIOVC_DMA_READ : 0));
		if (!error && i >= DMA_ENTRIES / 2)
			error = mover_reap(&all->mover);
		if (error == -EIO && expected--)
			error = 0;
	}
	return error;
}

static u64 transfers_of(u32 mport)
{
	struct model_request request = { .command = MODEL_SHOW_NODE,
					 .index = mport };

	return ask_fabric(&request) ? 0 : request.node.counters.transfers;
}

static bool dma_flows(u32 mport)
{
	const u64 before = transfers_of(mport);

	return eventually(transfers_of(mport) > before + 8);
}

DIRECT_TEST(kill_9_during_dma_frees_everything)
{
	struct holdings all;
	struct area target;
	struct raw far;

	ASSERT_EQ(0, raw_open(&far, FREESCALE));
	ASSERT_EQ(0, area_inbound(&far, &target, ADDRESS, BUSY_SIZE));
	for (int round = 0; round < 3; round++) {
		const pid_t child = fork();

		if (!child)
			_exit(hold(&all, TSI721_B) || keep_busy(&all, 0));
		EXPECT_TRUE(dma_flows(TSI721_B));
		ASSERT_EQ(0, kill(child, SIGKILL));
		ASSERT_EQ(128 + SIGKILL, reap(child));
		ASSERT_TRUE(eventually(!pinned_pages() &&
				       !windows_in_use(TSI721_B)));
	}
}

DIRECT_TEST(a_dead_process_s_dma_keeps_its_memory_and_the_module)
{
	struct holdings all;
	const pid_t child = fork();

	if (!child)
		_exit(hold(&all, TSI721) || start_long_read(&all) ||
		      raise(SIGKILL));
	ASSERT_EQ(128 + SIGKILL, reap(child));
	EXPECT_EQ(-EWOULDBLOCK, module_unload("riovc"));
	EXPECT_EQ(BUSY_PAGES, pinned_pages());

	ASSERT_TRUE(eventually(module_unload("riovc") == 0));
	EXPECT_EQ(0, pinned_pages());
	EXPECT_EQ(0, windows_in_use(TSI721));
	ASSERT_EQ(0, module_load("riovc", ""));
}

static int subscribe(struct raw *raw, unsigned int mport, u16 first, u16 last)
{
	struct riovc_queue queue = { .kind = RIOVC_QUEUE_DOORBELLS,
				     .entries = 2 };
	struct riovc_subscribe range = { .first = first, .last = last };
	int error = raw_open(raw, mport);

	if (!error)
		error = raw_call(raw, RIOVC_IOC_QUEUE, &queue);
	return error ? error : raw_call(raw, RIOVC_IOC_SUBSCRIBE, &range);
}

static bool is_readable(const struct raw *raw)
{
	struct pollfd ready = { .fd = raw->fd, .events = POLLIN };

	return poll(&ready, 1, 0) == 1 && ready.revents == POLLIN;
}

static int ring_for_ever(u16 destid, u16 info)
{
	struct riovc_doorbell doorbell = { .destid = destid, .info = info };
	struct raw raw;
	int error = raw_open(&raw, TSI721);

	while (!error)
		error = raw_call(&raw, RIOVC_IOC_DOORBELL, &doorbell);
	return 1;
}

/* The mport's driver walks past the passing ranges to reach the last one. */
DIRECT_TEST(ranges_of_doorbells_come_and_go_under_a_flood)
{
	const pid_t child = fork();

	if (!child)
		_exit(ring_for_ever(TSI721_B, 0x200));
	for (int round = 0; round < 20; round++) {
		struct raw passing, last;

		ASSERT_EQ(0, subscribe(&passing, TSI721_B, 0x100, 0x1ff));
		ASSERT_EQ(0, subscribe(&last, TSI721_B, 0x200, 0x200));
		EXPECT_TRUE(eventually(is_readable(&last)));
		EXPECT_FALSE(is_readable(&passing));
		raw_close(&passing);
		raw_close(&last);
	}
	kill(child, SIGKILL);
	EXPECT_EQ(128 + SIGKILL, reap(child));
}

/* Leaves the mport gone, and gives 0 if all was then as it should be. */
static int outlive_mport(unsigned int mport)
{
	struct holdings all;

	if (hold(&all, mport) || start_long_read(&all))
		return 1;
	pattern_write(all.inbound.data, BUSY_SIZE, 9);
	/* In a slow guest, that read times out before the removal. */
	if (keep_busy(&all, 1) != -ENODEV)
		return 2;
	if (!eventually(READ_ONCE(all.mover.head->removed)))
		return 3;
	/* The peer's memory is gone, and ours stays. */
	if (!eventually(all.outbound.data[1] == 0))
		return 4;
	pattern_write(all.outbound.data, BUSY_SIZE, 10);
	pattern_write(all.buffer.data, BUSY_SIZE, 11);
	return pattern_holds(all.inbound.data, BUSY_SIZE, 9) ? 0 : 5;
}

DIRECT_TEST(memory_outlives_an_mport_removed_during_dma)
{
	struct area target;
	struct raw far;
	pid_t child;

	ASSERT_EQ(0, raw_open(&far, FREESCALE));
	ASSERT_EQ(0, area_inbound(&far, &target, ADDRESS, BUSY_SIZE));
	child = fork();
	if (!child)
		_exit(outlive_mport(TSI721_B));
	EXPECT_TRUE(dma_flows(TSI721_B));
	EXPECT_EQ(0, control_fabric(MODEL_REMOVE, TSI721_B));
	EXPECT_EQ(0, reap(child));
	EXPECT_TRUE(eventually(pinned_pages() == 0));
}

DIRECT_TEST(removal_ends_a_dead_process_s_dma)
{
	struct holdings all;
	const pid_t child = fork();

	if (!child)
		_exit(hold(&all, TSI721) || start_long_read(&all));
	ASSERT_EQ(0, reap(child));
	ASSERT_EQ(0, control_fabric(MODEL_REMOVE, TSI721));
	ASSERT_EQ(0, module_unload("riovc"));
	EXPECT_EQ(0, pinned_pages());

	ASSERT_EQ(0, module_load("riovc", ""));
	EXPECT_TRUE(channel_works(FREESCALE, TSI721_NO_BAR));
}
