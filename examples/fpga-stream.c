// SPDX-License-Identifier: MIT
/*
 * `fpga-stream MPORT FPGA_ID BLOCKS`: have the simulator's FPGA write counting
 * words into a ring in an inbound window, and check every one.
 *
 * A doorbell only says when to look. The ring says what has come, so a lost
 * doorbell costs one time-out. The FPGA sends up to a limit that we raise as we
 * read, so it never overwrites an unread block.
 */
#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include <riovc/raw.h>

#define RING_ADDRESS 0x20000000
#define RING_BLOCKS 16
#define BLOCK_SIZE 4096
#define BLOCK_WORDS (BLOCK_SIZE / 4)
#define DOORBELL 0x2000
#define LOOK_MS 20
#define LOOKS_MAX 500

/* The FPGA's registers, in order from address 0. */
enum {
	DESTID,
	INFO,
	ADDRESS_HIGH,
	ADDRESS_LOW,
	SIZE,
	BLOCKS,
	LIMIT
};

static struct riovc_raw *raw;
static struct riovc_mem *ring;
static struct riovc_db *db;
static int fpga;

static int check(int result)
{
	if (result >= 0)
		return result;
	fprintf(stderr, "fpga-stream: %s\n", riovc_last_error());
	exit(2);
}

static void set(unsigned int reg, uint32_t value)
{
	value = htobe32(value);
	check(riovc_raw_write(raw, fpga, reg * sizeof(value), &value,
			      sizeof(value), RIOVC_RAW_ACK_LAST,
			      RIOVC_FOREVER));
}

/* Until it has all come, a slot holds words of the block before, or zeros. */
static int has_come(uint32_t block)
{
	const size_t offset = (size_t)(block % RING_BLOCKS) * BLOCK_SIZE;
	const uint32_t *words = (const uint32_t *)riovc_mem_data(ring) +
				offset / 4;

	check(riovc_mem_refresh(ring, offset, BLOCK_SIZE));
	for (uint32_t i = 0; i < BLOCK_WORDS; i++)
		if (be32toh(words[i]) != block * BLOCK_WORDS + i)
			return 0;
	return 1;
}

static int wait_for(uint32_t block)
{
	struct riovc_db_event events[RING_BLOCKS];
	int looks = 0;

	while (!has_come(block)) {
		const int result = riovc_db_recv(db, events, RING_BLOCKS,
						 LOOK_MS);

		if (result != -ETIMEDOUT)
			check(result);
		else if (++looks == LOOKS_MAX)
			return 0;
	}
	return 1;
}

static long number(const char *text, long max)
{
	char *rest;
	const long value = strtol(text, &rest, 0);

	return rest == text || *rest || value > max ? -1 : value;
}

int main(int argc, char **argv)
{
	const long total = argc == 4 ? number(argv[3], 1L << 30) : -1;
	long block;

	fpga = argc == 4 ? (int)number(argv[2], UINT16_MAX) : -1;
	if (total < 1 || fpga < 0)
		return fputs("usage: fpga-stream MPORT FPGA_ID BLOCKS\n",
			     stderr),
		       1;
	check(riovc_raw_open(argv[1], &raw));
	check(riovc_mem_inbound(raw, RING_ADDRESS,
				(size_t)RING_BLOCKS * BLOCK_SIZE, &ring));
	check(riovc_db_open(argv[1], 0, &db));
	check(riovc_db_subscribe(db, DOORBELL, DOORBELL, 0));

	set(LIMIT, 0);
	set(DESTID, check(riovc_raw_id(raw)));
	set(INFO, DOORBELL);
	set(ADDRESS_HIGH, 0);
	set(ADDRESS_LOW, RING_ADDRESS);
	set(SIZE, BLOCK_SIZE);
	set(BLOCKS, RING_BLOCKS);

	for (block = 0; block < total; block++) {
		if (block % (RING_BLOCKS / 2) == 0)
			set(LIMIT, total - block < RING_BLOCKS ?
					   total :
					   block + RING_BLOCKS);
		if (!wait_for(block))
			break;
	}
	if (block < total)
		fprintf(stderr, "fpga-stream: block %ld did not come whole\n",
			block);
	else
		printf("%ld blocks of %d bytes, all correct\n", total,
		       BLOCK_SIZE);
	riovc_db_close(db);
	riovc_raw_close(raw);
	return block < total ? 2 : 0;
}
