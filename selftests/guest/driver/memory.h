/* SPDX-License-Identifier: MIT */
/* Part of driver_direct.c: each kind of memory, and its mappings. */

DIRECT_TEST(netlink_names_each_mport_s_services)
{
	const u32 windows = RIOVC_FEATURE_INBOUND | RIOVC_FEATURE_OUTBOUND;

	EXPECT_EQ(RIOVC_FEATURE_DMA | windows,
		  mport_value(TSI721, RIOVC_A_MPORT_FEATURES));
	EXPECT_EQ(RIOVC_FEATURE_INBOUND,
		  mport_value(FREESCALE, RIOVC_A_MPORT_FEATURES));
	EXPECT_EQ(RIOVC_FEATURE_DMA | RIOVC_FEATURE_INBOUND,
		  mport_value(TSI721_NO_BAR, RIOVC_A_MPORT_FEATURES));
	EXPECT_EQ(0, windows_in_use(TSI721));
}

DIRECT_TEST(a_buffer_is_written_and_read)
{
	struct area buffer, window;
	struct mover mover;
	struct raw far;

	ASSERT_EQ(0, mover_open(&mover, TSI721));
	ASSERT_EQ(0, area_buffer(&mover.raw, &buffer, 300 * KIB));
	EXPECT_TRUE(all_bytes_are(buffer.data, 300 * KIB, 0));
	ASSERT_EQ(0, raw_open(&far, FREESCALE));
	ASSERT_EQ(0, area_inbound(&far, &window, ADDRESS, 512 * KIB));
	EXPECT_TRUE(round_trip(&mover, &buffer, 300 * KIB, FREESCALE, &window));
}

/* Long lists and short ones take turns in the driver's slots. */
DIRECT_TEST(scattered_user_memory_moves_to_the_byte)
{
	const u32 size = 300 * KIB, skip = 123;
	u8 *pages = anonymous(size + PAGE), *decoy = anonymous(size + PAGE);
	struct area own, window;
	struct mover mover;
	struct raw far;

	for (u32 at = 0; at <= size; at += PAGE)
		pages[at] = decoy[at] = 0;
	ASSERT_EQ(0, mover_open(&mover, TSI721));
	ASSERT_EQ(0, area_register(&mover.raw, &own, pages + skip, size, 0));
	ASSERT_EQ(0, raw_open(&far, TSI721_B));
	ASSERT_EQ(0, area_inbound(&far, &window, ADDRESS, 512 * KIB));
	EXPECT_TRUE(round_trip(&mover, &own, size, TSI721_B, &window));

	pattern_write(window.data, size, 7);
	for (u32 i = 0; i < 27; i++) {
		const u32 offset = 2 * PAGE * i - (i ? skip + i % 3 - 1 : 0);
		const u32 length = 1 + i % 3 * (5 * PAGE + 1);

		memset(pages, 0, size + PAGE);
		ASSERT_EQ(0,
			  mover_move(&mover,
				     request_for(&own, offset, length, TSI721_B,
						 ADDRESS, RIOVC_DMA_READ)));
		ASSERT_TRUE(pattern_holds(own.data + offset, length, 7));
		memset(own.data + offset, 0, length);
		ASSERT_TRUE(all_bytes_are(pages, size + PAGE, 0));
	}
}

DIRECT_TEST(registered_memory_follows_its_owner_s_later_writes)
{
	struct area untouched, constant, window;
	struct mover mover;
	struct raw far;
	u8 *text = anonymous(PAGE);
	pid_t child;

	ASSERT_EQ(0, mover_open(&mover, TSI721));
	ASSERT_EQ(0, raw_open(&far, TSI721_B));
	ASSERT_EQ(0, area_inbound(&far, &window, ADDRESS, PAGE));
	ASSERT_EQ(0, area_register(&mover.raw, &untouched, anonymous(PAGE),
				   PAGE, RIOVC_REGISTER_READ_ONLY));
	child = fork();
	if (!child)
		_exit(pause());
	pattern_write(untouched.data, PAGE, 1);
	EXPECT_EQ(0, mover_move(&mover, request_for(&untouched, 0, PAGE,
						    TSI721_B, ADDRESS, 0)));
	EXPECT_TRUE(pattern_holds(window.data, PAGE, 1));
	kill(child, SIGKILL);
	reap(child);

	pattern_write(text, PAGE, 2);
	ASSERT_EQ(0, mprotect(text, PAGE, PROT_READ));
	EXPECT_EQ(-EFAULT, area_register(&mover.raw, &constant, text, PAGE, 0));
	EXPECT_TRUE(raw_blames(&mover.raw, "writable unless"));
	ASSERT_EQ(0, area_register(&mover.raw, &constant, text, PAGE,
				   RIOVC_REGISTER_READ_ONLY));
	EXPECT_EQ(0, mover_move(&mover, request_for(&constant, 0, PAGE,
						    TSI721_B, ADDRESS, 0)));
	EXPECT_TRUE(pattern_holds(window.data, PAGE, 2));
}

DIRECT_TEST(a_failed_registration_pins_nothing)
{
	u8 *holed = anonymous(4 * PAGE);
	struct area area, buffer;
	struct raw raw;

	ASSERT_EQ(0, raw_open(&raw, TSI721));
	ASSERT_EQ(0, area_buffer(&raw, &buffer, PAGE));
	ASSERT_EQ(0, munmap(holed + 2 * PAGE, PAGE));
	EXPECT_EQ(-EFAULT, area_register(&raw, &area, holed, 4 * PAGE, 0));
	EXPECT_TRUE(raw_blames(&raw, "must be mapped"));
	EXPECT_EQ(-EFAULT, area_register(&raw, &area, buffer.data, PAGE, 0));
	EXPECT_EQ(0, pinned_pages());
	EXPECT_EQ(0, read_number("/proc/self/status", "VmPin:"));
}

DIRECT_TEST(stores_cross_an_outbound_window)
{
	struct area inbound, outbound;
	struct raw near, far;

	ASSERT_EQ(0, raw_open(&near, TSI721));
	ASSERT_EQ(0, raw_open(&far, FREESCALE));
	ASSERT_EQ(0, area_inbound(&far, &inbound, ADDRESS, 128 * KIB));
	ASSERT_EQ(0, area_outbound(&near, &outbound, FREESCALE, ADDRESS,
				   128 * KIB));
	pattern_write(outbound.data, 128 * KIB, 3);
	ASSERT_TRUE(eventually(pattern_holds(inbound.data, 128 * KIB, 3)));

	ASSERT_EQ(0, area_release(&near, &outbound));
	EXPECT_EQ(0, windows_in_use(TSI721));
	EXPECT_TRUE(all_bytes_are(outbound.data, 128 * KIB, 0));
	pattern_write(outbound.data, 128 * KIB, 4);
	EXPECT_TRUE(pattern_holds(inbound.data, 128 * KIB, 3));
}

static int map_error(const struct raw *raw, u64 offset, size_t size, int flags)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, flags, raw->fd,
		    (off_t)offset) == MAP_FAILED ?
		       -errno :
		       0;
}

DIRECT_TEST(only_a_file_s_own_regions_can_be_mapped)
{
	struct area buffers[4], own;
	struct raw raw, other;
	u64 offset;

	ASSERT_EQ(0, raw_open(&raw, TSI721));
	ASSERT_EQ(0, raw_open(&other, TSI721));
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
		ASSERT_EQ(0, area_buffer(&raw, &buffers[i], 2 * PAGE));
	ASSERT_EQ(0, area_register(&raw, &own, anonymous(PAGE), PAGE, 0));
	offset = buffers[3].region.map_offset;
	EXPECT_LT(U32_MAX, offset);

	EXPECT_EQ(0, map_error(&raw, offset + PAGE, PAGE, MAP_SHARED));
	EXPECT_EQ(-EINVAL,
		  map_error(&raw, offset + PAGE, 2 * PAGE, MAP_SHARED));
	EXPECT_EQ(-EINVAL, map_error(&raw, offset - PAGE, PAGE, MAP_SHARED));
	EXPECT_EQ(-EINVAL, map_error(&raw, offset, PAGE, MAP_PRIVATE));
	EXPECT_EQ(-EINVAL, map_error(&other, offset, PAGE, MAP_SHARED));
	EXPECT_EQ(-EINVAL,
		  map_error(&raw, offset + (1ULL << 31), PAGE, MAP_SHARED));
	EXPECT_EQ(MAP_FAILED,
		  mremap(buffers[3].data, 2 * PAGE, 3 * PAGE, MREMAP_MAYMOVE));
}

DIRECT_TEST(a_released_region_s_mappings_reach_nothing)
{
	struct area old, new;
	struct raw raw;
	int go[2];
	pid_t child;
	char token;

	ASSERT_EQ(0, pipe(go));
	ASSERT_EQ(0, raw_open(&raw, TSI721));
	ASSERT_EQ(0, area_buffer(&raw, &old, 40 * PAGE));
	pattern_write(old.data, 40 * PAGE, 5);
	/* Splits the mapping in three. */
	ASSERT_EQ(0, mprotect(old.data + PAGE, PAGE, PROT_READ));
	child = fork();
	if (!child)
		_exit(read(go[0], &token, 1) != 1 ||
		      !all_bytes_are(old.data, 40 * PAGE, 0));

	ASSERT_EQ(0, area_release(&raw, &old));
	ASSERT_EQ(0, area_buffer(&raw, &new, 40 * PAGE));
	ASSERT_EQ(old.region.map_offset, new.region.map_offset);
	pattern_write(new.data, 40 * PAGE, 6);
	ASSERT_EQ(1, write(go[1], "", 1));
	EXPECT_EQ(0, reap(child));
	EXPECT_TRUE(all_bytes_are(old.data, 40 * PAGE, 0));
	memset(old.data + 2 * PAGE, 0xff, 38 * PAGE);
	EXPECT_TRUE(pattern_holds(new.data, 40 * PAGE, 6));
}

/* Whether the mport reaches the window's last page where the process has it. */
static bool far_end_works(u16 peer, const struct area *window)
{
	const u32 last = window->region.size - PAGE;
	struct area buffer;
	struct mover mover;

	if (mover_open(&mover, TSI721) ||
	    area_buffer(&mover.raw, &buffer, PAGE))
		return false;
	pattern_write(buffer.data, PAGE, 8);
	return !mover_move(&mover, request_for(&buffer, 0, PAGE, peer,
					       ADDRESS + last, 0)) &&
	       pattern_holds(window->data + last, PAGE, 8);
}

DIRECT_TEST(a_window_too_large_names_the_boot_parameter)
{
	struct area area;
	struct raw raw;

	ASSERT_EQ(0, raw_open(&raw, TSI721_B));
	EXPECT_EQ(-ENOMEM, area_inbound(&raw, &area, ADDRESS, 64 * MIB));
	EXPECT_TRUE(raw_blames(&raw, "cma=") && raw_blames(&raw, "memmap="));
	EXPECT_EQ(-ENOMEM, area_buffer(&raw, &area, 64 * MIB));
	EXPECT_TRUE(raw_blames(&raw, "cma="));
}

/* With a buffer in the way, CMA's first fit is not aligned. */
DIRECT_TEST(a_large_window_comes_from_cma_aligned)
{
	struct area buffer, window;
	struct raw raw;

	ASSERT_EQ(0, raw_open(&raw, TSI721_B));
	ASSERT_EQ(0, area_buffer(&raw, &buffer, MIB));
	ASSERT_EQ(0, area_inbound(&raw, &window, ADDRESS, 8 * MIB));
	EXPECT_TRUE(far_end_works(TSI721_B, &window));
}

DIRECT_TEST(reserved_memory_is_never_linux_s)
{
	struct area window;
	struct raw raw;

	ASSERT_EQ(0, raw_open(&raw, TSI721_B));
	EXPECT_EQ(-EINVAL,
		  area_reserved(&raw, &window, ADDRESS, 64 * MIB, MIB));
	EXPECT_TRUE(raw_blames(&raw, "RAM that Linux uses"));
	EXPECT_EQ(-EINVAL,
		  area_reserved(&raw, &window, ADDRESS, RESERVED, 32 * MIB));
	EXPECT_TRUE(raw_blames(&raw, "memmap="));
	EXPECT_EQ(-EINVAL,
		  area_reserved(&raw, &window, ADDRESS, RESERVED + PAGE, MIB));
	EXPECT_TRUE(raw_blames(&raw, "aligned"));
	EXPECT_EQ(-ERANGE,
		  area_reserved(&raw, &window, ADDRESS, 1ULL << 62, MIB));
}

DIRECT_TEST(reserved_memory_backs_a_window)
{
	struct area window, second;
	struct raw raw, other;

	ASSERT_EQ(0, raw_open(&raw, TSI721_B));
	ASSERT_EQ(0, area_reserved(&raw, &window, ADDRESS, RESERVED, 16 * MIB));
	EXPECT_TRUE(far_end_works(TSI721_B, &window));
	ASSERT_EQ(0, raw_open(&other, FREESCALE));
	EXPECT_EQ(-EBUSY, area_reserved(&other, &second, 0, RESERVED, MIB));
	EXPECT_EQ(1, count_lines("/proc/iomem", "riovc\n"));

	/* At its own address too, and with what it held. */
	ASSERT_EQ(0, area_release(&raw, &window));
	ASSERT_EQ(0,
		  area_reserved(&raw, &window, RESERVED, RESERVED, 16 * MIB));
	EXPECT_TRUE(pattern_holds(window.data + 16 * MIB - PAGE, PAGE, 8));
}

static int make_region(struct raw *raw, int step)
{
	static u8 own[2 * PAGE];
	struct riovc_queue queue = { .kind = RIOVC_QUEUE_DMA, .entries = 2 };
	struct riovc_window window = { .region.size = PAGE };
	struct area area;

	if (step == 0)
		return raw_call(raw, RIOVC_IOC_QUEUE, &queue);
	if (step == 1)
		return raw_call(raw, RIOVC_IOC_WINDOW, &window);
	return area_register(raw, &area, own, sizeof(own), 0);
}

DIRECT_TEST(any_allocation_for_a_region_may_fail)
{
	ASSERT_TRUE(allow_starving());
	for (int step = 0; step < 3; step++) {
		bool struck = true;
		int failures = 0;

		for (int nth = 1; struck; nth++) {
			struct raw raw;
			int error;

			ASSERT_EQ(0, raw_open(&raw, TSI721));
			error = starve_step(make_region, &raw, step, nth,
					    &struck);
			EXPECT_TRUE(!error || struck);
			failures += error == -ENOMEM;
			raw_close(&raw);
		}
		EXPECT_LT(0, failures);
	}
	EXPECT_EQ(0, windows_in_use(TSI721));
	EXPECT_EQ(0, read_number("/proc/self/status", "VmPin:"));
}
