/* SPDX-License-Identifier: MIT */
/*
 * Two boards and one cable in virtual time, with every frame in view. It needs
 * no plan, so the cross builds have it too.
 */
#ifndef RIOVC_SELFTESTS_CABLE_H
#define RIOVC_SELFTESTS_CABLE_H

#include <common/parts.h>

#include "kernel/core/core.h"
#include "selftests/support/check.h"
#include "sim/virtual/virtual.h"

#define ID_A 0x1a
#define ID_B 0x2b
#define MS NSEC_PER_MSEC

static inline struct virtual_rig *cable_create(void)
{
	const struct model_config config = { .seed = test_seed(),
					     .timed = true };
	const struct {
		struct image_header header;
		struct image_node nodes[2];
		struct image_link link;
	} image = {
		.header = { .magic = cpu_to_be32(IMAGE_MAGIC),
			    .version = cpu_to_be16(IMAGE_VERSION),
			    .id_bits = cpu_to_be16(8),
			    .nodes = cpu_to_be16(2),
			    .links = cpu_to_be16(1) },
		.nodes = { { .name = "a",
			     .part = cpu_to_be16(part_find("tsi721")),
			     .id = cpu_to_be16(ID_A) },
			   { .name = "b",
			     .part = cpu_to_be16(part_find("mpc8548")),
			     .id = cpu_to_be16(ID_B) } },
		.link = { .ends[1].node = cpu_to_be16(1),
			  .lanes = cpu_to_be16(4),
			  .mbaud = cpu_to_be16(3125) },
	};

	return virtual_load(&image, sizeof(image), &config);
}

static inline struct riovc_channel *cable_open(
	struct virtual_process *process, const char *name, int peer,
	const struct riovc_options *options)
{
	struct riovc_channel *channel;

	REQUIRE(!riovc_open(process->context, name, peer, options, &channel));
	return channel;
}

/* The frames of a message, by their bytes and not by the driver's structures. */
static inline u8 frame_type(const u8 *frame)
{
	return frame[0] & 0x80 ? frame[2] : RIOVC_FRAME_DATA;
}

static inline size_t frame_bytes(const u8 *frame)
{
	return 8 + ALIGN((frame[0] & 0x0f) << 8 | frame[1], 8) +
	       (frame[0] & 0x40 ? 8 : 0);
}

static inline const u8 *frame_after(const u8 *frame)
{
	return frame[0] & 0x10 ? frame + frame_bytes(frame) : NULL;
}

/* One frame of @message, as a message of its own. */
static inline void frame_copy(struct virtual_copy *copy,
			      const struct model_message *message,
			      const u8 *frame)
{
	struct model_message alone = *message;

	alone.data = frame;
	alone.length = frame_bytes(frame);
	memset(copy->bytes, 0, sizeof(copy->bytes));
	virtual_copy(copy, &alone);
	copy->bytes[0] &= ~0x10;
}

static inline u64 driver_drops(struct virtual_rig *rig, const char *node,
			       enum riovc_drop reason)
{
	struct riovc_mport_report report;

	REQUIRE(!riovc_core_report(virtual_core(rig, node), &report));
	return report.counters.drops[reason];
}

#endif
