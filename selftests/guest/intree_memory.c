// SPDX-License-Identifier: MIT
/*
 * The unchanged rio_mport_cdev moves checked data by DMA and through windows.
 * A node's mport number is its id.
 *
 * riovc-test: stock,ppc selftests/plans/devices.yaml --gentle --no-driver
 * riovc-not-tsi721: aliased_memory_is_not_reused
 */
#include <linux/rio_mport_cdev.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "selftests/guest/intree_modules.h"
#include "selftests/support/harness.h"
#include "sim/model/control.h"

enum {
	HOST,
	PE1,
	FREESCALE,
	NO_BAR,
	MPORTS
};

#define DSP 0x10
#define DSP_RAM 0x10800000
#define ADDRESS 0x40000000
#define SIZE 0x80000
#define WAIT_MS 60000

/* For what arrives in its own time. */
#define EVENTUALLY(condition)                                        \
	({                                                           \
		for (int ms = 0; ms < WAIT_MS && !(condition); ms++) \
			usleep(1000);                                \
		(condition);                                         \
	})

static u8 pattern[SIZE], back[SIZE];

struct window {
	struct rio_mmap request;
	u8 *memory;
};

static int map(int fd, unsigned long command, u16 id, u64 address, u32 size,
	       struct window *window)
{
	window->request = (struct rio_mmap){ .rioid = id,
					     .rio_addr = address,
					     .length = size };
	if (ioctl(fd, command, &window->request))
		return -errno;
	window->memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED,
			      fd, window->request.handle);
	return window->memory == MAP_FAILED ? -errno : 0;
}

static int transfer(int fd, u16 direction, u16 method, u16 id, u64 address,
		    void *data, u32 length)
{
	struct rio_transfer_io io = { .rio_addr = address,
				      .loc_addr = (uintptr_t)data,
				      .length = length,
				      .rioid = id,
				      .method = method };
	struct rio_transaction transaction = {
		.block = (uintptr_t)&io,
		.count = 1,
		.transfer_mode = RIO_TRANSFER_MODE_TRANSFER,
		.sync = RIO_TRANSFER_SYNC,
		.dir = direction,
	};

	return ioctl(fd, RIO_TRANSFER, &transaction) ? -errno : 0;
}

static int control(struct model_request *request)
{
	const int fd = open("/dev/riovc_sim", O_RDWR);
	const int error = ioctl(fd, MODEL_IOC_CONTROL, request) ? -errno : 0;

	close(fd);
	return error;
}

static int set_fault(u32 drop, u32 dup)
{
	return control(&(struct model_request){
		.command = MODEL_FAULT,
		.index = HOST,
		.fault = { MODEL_FAULT_DROP | MODEL_FAULT_DUP, drop, dup },
	});
}

static u64 dropped(void)
{
	struct model_request request = { .command = MODEL_SHOW_PORT };

	control(&request);
	return request.port.counters.dropped;
}

FIXTURE(cdev)
{
	int fd[MPORTS];
};

FIXTURE_SETUP(cdev)
{
	const int error = module_load("rio_mport_cdev", "dma_timeout=1500");
	char path[32];

	ASSERT_TRUE(!error || error == -EEXIST);
	for (int i = 0; i < MPORTS; i++) {
		snprintf(path, sizeof(path), "/dev/rio_mport%d", i);
		self->fd[i] = open(path, O_RDWR);
		ASSERT_LE(0, self->fd[i]);
	}
	for (u32 i = 0; i < SIZE; i++)
		pattern[i] = i * 7 + (i >> 8) + (i >> 16) + getpid();
	ASSERT_EQ(0, set_fault(0, 0));
}

FIXTURE_TEARDOWN(cdev)
{
}

TEST_F(cdev, dma_writes_and_reads_both_kinds_of_mport)
{
	static const u16 methods[] = { RIO_EXCHANGE_NWRITE,
				       RIO_EXCHANGE_NWRITE_R,
				       RIO_EXCHANGE_NWRITE_R_ALL };
	const u32 length = SIZE - 100;
	struct window in;

	for (int to = PE1; to <= FREESCALE; to++) {
		ASSERT_EQ(0, map(self->fd[to], RIO_MAP_INBOUND, 0, ADDRESS,
				 SIZE, &in));
		for (u32 i = 0; i < ARRAY_SIZE(methods); i++) {
			ASSERT_EQ(0, transfer(self->fd[HOST],
					      RIO_TRANSFER_DIR_WRITE,
					      methods[i], to, ADDRESS + 3,
					      pattern + i, length));
			ASSERT_EQ(0, transfer(self->fd[HOST],
					      RIO_TRANSFER_DIR_READ, 0, to,
					      ADDRESS + 3, back + 5, length));
			EXPECT_EQ(0,
				  memcmp(in.memory + 3, pattern + i, length));
			EXPECT_EQ(0, memcmp(back + 5, pattern + i, length));
		}
	}
}

TEST_F(cdev, a_failed_dma_never_calls_back_and_the_next_runs)
{
	EXPECT_EQ(-ETIMEDOUT, transfer(self->fd[HOST], RIO_TRANSFER_DIR_WRITE,
				       0, DSP, 0, pattern, 4096));
	ASSERT_EQ(0, transfer(self->fd[HOST], RIO_TRANSFER_DIR_WRITE, 0, DSP,
			      DSP_RAM, pattern, 4096));
	ASSERT_EQ(0, transfer(self->fd[HOST], RIO_TRANSFER_DIR_READ, 0, DSP,
			      DSP_RAM, back, 4096));
	EXPECT_EQ(0, memcmp(back, pattern, 4096));
}

TEST_F(cdev, not_every_mport_has_every_service)
{
	struct rio_mport_properties properties;
	struct window out;

	ASSERT_EQ(0,
		  ioctl(self->fd[HOST], RIO_MPORT_GET_PROPERTIES, &properties));
	EXPECT_EQ(64 << 20, properties.dma_max_size);
	EXPECT_EQ(-EBUSY, map(self->fd[NO_BAR], RIO_MAP_OUTBOUND, PE1, ADDRESS,
			      SIZE, &out));
	EXPECT_EQ(-ENODEV, map(self->fd[FREESCALE], RIO_MAP_OUTBOUND, PE1,
			       ADDRESS, SIZE, &out));
	EXPECT_EQ(-ENODEV, transfer(self->fd[FREESCALE], RIO_TRANSFER_DIR_WRITE,
				    0, DSP, DSP_RAM, pattern, 8));
}

/*
 * With a fault on the way, even a harmless one, the window is a shadow. So is
 * any in a BAR of the register-level Tsi721.
 */
TEST_F(cdev, stores_and_loads_cross_an_alias_and_a_shadow)
{
	struct window in, out;

	for (int shadow = 0; shadow < 2; shadow++) {
		const int to = shadow ? PE1 : FREESCALE;

		ASSERT_EQ(0, set_fault(0, shadow));
		ASSERT_EQ(0, map(self->fd[to], RIO_MAP_INBOUND, 0, ADDRESS,
				 SIZE, &in));
		ASSERT_EQ(0, map(self->fd[HOST], RIO_MAP_OUTBOUND, to, ADDRESS,
				 SIZE, &out));
		EXPECT_EQ(shadow || getenv("RIOVC_TSI721"),
			  in.request.handle != out.request.handle);
		memcpy(out.memory, pattern, SIZE);
		EXPECT_TRUE(EVENTUALLY(!memcmp(in.memory, pattern, SIZE)));
		memcpy(in.memory, "answer", 6);
		EXPECT_TRUE(EVENTUALLY(!memcmp(out.memory, "answer", 6)));
	}
}

TEST_F(cdev, a_shadow_loses_stores_and_takes_them_again)
{
	const u64 before = dropped();
	struct window in, out;

	ASSERT_EQ(0, set_fault(MODEL_CERTAIN, 0));
	ASSERT_EQ(0,
		  map(self->fd[PE1], RIO_MAP_INBOUND, 0, ADDRESS, SIZE, &in));
	ASSERT_EQ(0, map(self->fd[HOST], RIO_MAP_OUTBOUND, PE1, ADDRESS, SIZE,
			 &out));
	out.memory[100] = 1;
	ASSERT_TRUE(EVENTUALLY(dropped() > before && !out.memory[100]));
	EXPECT_EQ(0, in.memory[100]);

	ASSERT_EQ(0, set_fault(0, 0));
	out.memory[100] = 1;
	EXPECT_TRUE(EVENTUALLY(in.memory[100] == 1));
}

TEST_F(cdev, stores_reach_a_device)
{
	struct model_request request = { .command = MODEL_READ_MEMORY,
					 .name = "dsp0",
					 .memory = { DSP_RAM + 0x4000, 200 } };
	struct window out;

	ASSERT_EQ(0, map(self->fd[HOST], RIO_MAP_OUTBOUND, DSP, DSP_RAM, 0x8000,
			 &out));
	memcpy(out.memory + 0x4000, pattern, 200);
	EXPECT_TRUE(EVENTUALLY(!control(&request) &&
			       !memcmp(request.memory.data, pattern, 200)));
}

/* The allocator would else hand the same block to one of the next windows. */
TEST_F(cdev, aliased_memory_is_not_reused)
{
	struct window in, out, next;

	ASSERT_EQ(0,
		  map(self->fd[PE1], RIO_MAP_INBOUND, 0, ADDRESS, SIZE, &in));
	ASSERT_EQ(0, map(self->fd[HOST], RIO_MAP_OUTBOUND, PE1, ADDRESS, SIZE,
			 &out));
	memcpy(out.memory, pattern, SIZE);
	ASSERT_EQ(0, munmap(in.memory, SIZE));
	ASSERT_EQ(0,
		  ioctl(self->fd[PE1], RIO_UNMAP_INBOUND, &in.request.handle));

	for (int i = 0; i < 8; i++)
		ASSERT_EQ(0, map(self->fd[PE1], RIO_MAP_INBOUND, 0,
				 ADDRESS + i * SIZE, SIZE / 2, &next));
	EXPECT_EQ(0, memcmp(out.memory, pattern, SIZE));
}

TEST_HARNESS_MAIN
