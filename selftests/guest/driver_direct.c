// SPDX-License-Identifier: MIT
/*
 * What riovc.ko does with Linux's memory for DMA and windows, with no library
 * in between. The tests run in order, and the last ones remove mports.
 *
 * riovc-test: stock,debug,ppc,i386 selftests/plans/devices.yaml --append memmap=16M$256M --append cma=32M
 * riovc-share: debug devices
 * riovc-only: stock,debug,i386 reserved_memory_backs_a_window
 * riovc-only: debug a_large_window_comes_from_cma_aligned
 * riovc-only: debug any_allocation_for_a_region_may_fail
 */
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "selftests/guest/driver/genl.h"
#include "selftests/guest/driver/regions.h"
#include "selftests/guest/driver/system.h"
#include "selftests/support/harness.h"

/* Where this plan differs from the one that raw.h describes. */
#define TSI721_NO_BAR 3
#define FPGA_ID 0x20
#define FPGA_RAM 0x100000

#define KIB 1024UL
#define MIB (1024 * KIB)
#define PAGE (4 * KIB)
#define RESERVED (256 * MIB)
#define ADDRESS 0x340000000ULL

static u8 *anonymous(size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Each test is a process, whose exit closes what it opened. */
FIXTURE(direct)
{
	int unused;
};

FIXTURE_SETUP(direct)
{
	ASSERT_TRUE(eventually(nothing_is_held()));
}

FIXTURE_TEARDOWN(direct)
{
}

#define DIRECT_TEST(name) TEST_F_TIMEOUT(direct, name, TEST_SECONDS)

/* Whether a write and then a read move the first @size bytes of @local. */
static bool round_trip(struct mover *mover, const struct area *local, u32 size,
		       u16 peer, const struct area *window)
{
	static u32 seed;

	pattern_write(local->data, size, ++seed);
	if (mover_move(mover, request_for(local, 0, size, peer, ADDRESS, 0)) ||
	    !pattern_holds(window->data, size, seed))
		return false;
	pattern_write(window->data, size, ++seed);
	return !mover_move(mover, request_for(local, 0, size, peer, ADDRESS,
					      RIOVC_DMA_READ)) &&
	       pattern_holds(local->data, size, seed);
}

#include "selftests/guest/driver/memory.h"
#include "selftests/guest/driver/rights.h"
#include "selftests/guest/driver/leaving.h"

TEST_HARNESS_MAIN
