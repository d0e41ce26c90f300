/* SPDX-License-Identifier: MIT */
/*
 * The bench's registers of link health. Offsets and values are literal, so that
 * a mistake in common/regs.h cannot hide on both sides.
 */
#ifndef RIOVC_SELFTESTS_MODEL_HEALTH_H
#define RIOVC_SELFTESTS_MODEL_HEALTH_H

#include "model_memory.h"

#define ANY 0xff
#define NO_ANSWER 0xffffffff

#define SERIAL(port, offset) (0x100 + 0x20 * (port) + (offset))
#define REQUEST(port) SERIAL(port, 0x40)
#define RESPONSE(port) SERIAL(port, 0x44)
#define ACKIDS(port) SERIAL(port, 0x48)
#define CONTROL2(port) SERIAL(port, 0x54)
#define STATUS(port) SERIAL(port, 0x58)
#define CONTROL(port) SERIAL(port, 0x5c)

/* On all but Freescale's parts, whose offsets are FSL() of these. */
#define ERRORS(port, offset) (0x1000 + 0x40 * (port) + (offset))
#define FSL(offset) ((offset)-0x1000 + 0x600)
#define LT_DETECT 0x1008
#define LT_ENABLE 0x100c
#define LT_ADDRESS 0x1014
#define LT_IDS 0x1018
#define LT_CONTROL 0x101c
#define PW_TARGET 0x1028
#define DETECT(port) ERRORS(port, 0x40)
#define ENABLE(port) ERRORS(port, 0x44)
#define ATTRIBUTES(port) ERRORS(port, 0x48)
#define CAPTURE(port, word) ERRORS(port, 0x4c + 4 * (word))
#define RATE(port) ERRORS(port, 0x68)
#define THRESHOLDS(port) ERRORS(port, 0x6c)

#define SERIAL_ERRORS 0x007e0037

#define PLANT(index, port, what, ...)                \
	ASK(MODEL_FAULT, index, .port_number = port, \
	    .fault = { .mask = what, __VA_ARGS__ })
#define CRC_ERRORS(index, port, count) \
	PLANT(index, port, MODEL_FAULT_CRC_ERRORS, .crc_errors = count)
#define PORT_COUNTER(index, number, name) \
	(ASK(MODEL_SHOW_PORT, index, .port_number = number).port.counters.name)

/* The switch next to tsi_a. */
static inline u32 read_near(u32 offset)
{
	return read_remote(ANY, 0, offset);
}

static inline void write_near(u32 offset, u32 value)
{
	write_remote(ANY, 0, offset, value);
}

/* The other, from tsi_b, so that nothing crosses the trunk. */
static inline u32 read_far(u32 offset)
{
	u32 value;

	model_remote_read(node(TSI_B), ANY, 0, offset, 4, &value);
	return value;
}

static inline void write_far(u32 offset, u32 value)
{
	MUST(model_remote_write(node(TSI_B), ANY, 0, offset, 4, value));
}

/* It lands even if its response cannot come back. */
static inline void write_blind(u16 destid, u8 hops, u32 offset, u32 value)
{
	model_remote_write(node(TSI_A), destid, hops, offset, 4, value);
}

static inline bool crosses(u32 from, u32 to)
{
	send_mark(from, to, 1);
	return receive_mark(to) == 1;
}

/* The usual fabric, with one node of another part. */
static inline void bench_with(u32 index, const char *part, u16 lanes, u16 mbaud)
{
	struct bench_image image = bench_image(lanes, mbaud);

	image.nodes[index].part = cpu_to_be16(part_find(part));
	bench_open(&image, (struct model_config){});
}

#endif
