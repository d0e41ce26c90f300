// SPDX-License-Identifier: MIT
/*
 * Guest instructions for a 64 KiB DMA write from mport 0 into a window of mport
 * 1, through libriovc or through the kernel's rio_mport_cdev. Run in a guest
 * with --icount. Every write has its last packet acknowledged.
 */
#include <fcntl.h>
#include <linux/rio_mport_cdev.h>
#include <riovc/raw.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "bench/icount.h"

#define LENGTH 0x10000UL
/* As many as a Tsi721's channel takes. */
#define DEPTH 16
#define SIZE (DEPTH * LENGTH)
#define ADDRESS 0x40000000
/* rio-scan numbers the two nodes as their mports. */
#define PEER 1

/* Multiples of DEPTH. */
#define WRITES 1024
#define WARM_UP 64

struct writer {
	u8 *data;
	struct riovc_raw *raw;
	struct riovc_mem *mem;
	int cdev;
	u64 handle; /* of the cdev's buffer, or 0 for our own memory */
};

struct workload {
	const char *name;
	void (*prepare)(struct writer *writer);
	/* Writes the first @batch blocks, and returns when they are over. */
	void (*write)(struct writer *writer, unsigned int batch);
	unsigned int batch;
};

static long must(long result)
{
	if (result < 0)
		errx(2, "%s: %s", strerror(-result), riovc_last_error());
	return result;
}

static void *map(int flags, int fd, u64 offset)
{
	void *data = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, flags, fd,
			  (off_t)offset);

	if (data == MAP_FAILED)
		err(2, "mmap");
	return data;
}

static void ours_buffer(struct writer *writer)
{
	must(riovc_raw_open("0", &writer->raw));
	must(riovc_mem_alloc(writer->raw, SIZE, &writer->mem));
	writer->data = riovc_mem_data(writer->mem);
}

static void ours_user(struct writer *writer)
{
	writer->data = map(MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	must(riovc_raw_open("0", &writer->raw));
	must(riovc_mem_register(writer->raw, writer->data, SIZE, 0,
				&writer->mem));
}

static void ours_write(struct writer *writer, unsigned int batch)
{
	struct riovc_raw_completion completions[DEPTH];
	struct riovc_raw_transfer transfers[DEPTH];

	for (unsigned int i = 0; i < batch; i++)
		transfers[i] = (struct riovc_raw_transfer){
			.address = ADDRESS + i * LENGTH,
			.mem = writer->mem,
			.offset = i * LENGTH,
			.length = LENGTH,
			.peer = PEER,
			.flags = RIOVC_RAW_ACK_LAST,
		};
	if (must(riovc_raw_submit(writer->raw, transfers, batch)) != batch)
		errx(2, "a write was not taken");

	while (batch) {
		const int count = must(riovc_raw_reap(writer->raw, completions,
						      batch, RIOVC_FOREVER));

		for (int i = 0; i < count; i++)
			must(completions[i].status);
		batch -= count;
	}
}

static int call(const struct writer *writer, unsigned long command,
		void *argument)
{
	const int result = ioctl(writer->cdev, command, argument);

	if (result < 0)
		err(2, "rio_mport_cdev");
	return result;
}

static void peer_open(struct writer *writer)
{
	writer->cdev = open("/dev/rio_mport0", O_RDWR | O_CLOEXEC);
	if (writer->cdev < 0)
		err(2, "/dev/rio_mport0");
}

static void peer_buffer(struct writer *writer)
{
	struct rio_dma_mem buffer = { .length = SIZE,
				      .address = RIO_MAP_ANY_ADDR };

	peer_open(writer);
	call(writer, RIO_ALLOC_DMA, &buffer);
	writer->handle = buffer.dma_handle;
	writer->data = map(MAP_SHARED, writer->cdev, writer->handle);
}

static void peer_user(struct writer *writer)
{
	peer_open(writer);
	writer->data = map(MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* It takes one write a call. */
static int peer_transfer(const struct writer *writer, unsigned int block,
			 enum rio_transfer_sync sync)
{
	const u64 offset = block * LENGTH;
	struct rio_transfer_io transfer = {
		.rio_addr = ADDRESS + offset,
		.loc_addr = writer->handle ? 0 :
					     (uintptr_t)writer->data + offset,
		.handle = writer->handle,
		.offset = offset,
		.length = LENGTH,
		.rioid = PEER,
		.method = RIO_EXCHANGE_NWRITE_R,
	};
	struct rio_transaction transaction = {
		.block = (uintptr_t)&transfer,
		.count = 1,
		.transfer_mode = RIO_TRANSFER_MODE_TRANSFER,
		.sync = sync,
		.dir = RIO_TRANSFER_DIR_WRITE,
	};

	return call(writer, RIO_TRANSFER, &transaction);
}

static void peer_write(struct writer *writer, unsigned int batch)
{
	for (unsigned int i = 0; i < batch; i++)
		peer_transfer(writer, i, RIO_TRANSFER_SYNC);
}

/* Waiting for the last first saves sleeps. */
static void peer_write_async(struct writer *writer, unsigned int batch)
{
	struct rio_async_tx_wait waits[DEPTH] = {};

	for (unsigned int i = 0; i < batch; i++)
		waits[i].token = peer_transfer(writer, i, RIO_TRANSFER_ASYNC);
	while (batch--)
		call(writer, RIO_WAIT_FOR_ASYNC, &waits[batch]);
}

/* Less work than the rest: the caller learns only how the last one ended. */
static void peer_write_blind(struct writer *writer, unsigned int batch)
{
	for (unsigned int i = 0; i < batch; i++)
		peer_transfer(writer, i,
			      i + 1 < batch ? RIO_TRANSFER_FAF :
					      RIO_TRANSFER_SYNC);
}

static const struct workload workloads[] = {
	{ "riovc-dma", ours_buffer, ours_write, DEPTH },
	{ "riovc-dma-single", ours_buffer, ours_write, 1 },
	{ "riovc-dma-user", ours_user, ours_write, DEPTH },
	{ "cdev-dma", peer_buffer, peer_write, DEPTH },
	{ "cdev-dma-async", peer_buffer, peer_write_async, DEPTH },
	{ "cdev-dma-blind", peer_buffer, peer_write_blind, DEPTH },
	{ "cdev-dma-user", peer_user, peer_write, DEPTH },
};

struct pass {
	const struct workload *workload;
	struct writer writer;
	unsigned int count;
};

static void run(void *context)
{
	struct pass *pass = context;
	const struct workload *workload = pass->workload;

	for (unsigned int done = 0; done < pass->count; done += workload->batch)
		workload->write(&pass->writer, workload->batch);
}

static void measure(const struct workload *workload, const u8 *window)
{
	struct pass pass = { .workload = workload, .count = WARM_UP };
	u32 *words;

	workload->prepare(&pass.writer);
	run(&pass);

	words = (u32 *)pass.writer.data;
	for (u32 i = 0; i < SIZE / sizeof(*words); i++)
		words[i] = ~i;
	pass.count = WRITES;
	icount_report(workload->name, run, &pass, WRITES);
	if (memcmp(window, words, workload->batch * LENGTH) != 0)
		errx(2, "the window does not hold what was written");
}

int main(int argc, char **argv)
{
	struct riovc_mem *window;
	struct riovc_raw *far;

	if (argc != 2)
		errx(1, "usage: dma WORKLOAD");
	for (size_t i = 0; i < ARRAY_SIZE(workloads); i++) {
		if (strcmp(argv[1], workloads[i].name) != 0)
			continue;
		must(riovc_raw_open("1", &far));
		must(riovc_mem_inbound(far, ADDRESS, SIZE, &window));
		measure(&workloads[i], riovc_mem_data(window));
		return 0;
	}
	errx(1, "there is no workload '%s'", argv[1]);
}
