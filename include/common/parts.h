/* SPDX-License-Identifier: MIT */
/* The parts that a plan may name. */
#ifndef RIOVC_COMMON_PARTS_H
#define RIOVC_COMMON_PARTS_H

#include <common/base.h>
#include <common/regs.h>

enum part_kind {
	PART_DEVICE, /* an endpoint that does not run Linux */
	PART_TSI721, /* an mport of tsi721_mport */
	PART_FREESCALE, /* an mport of fsl_rio */
	PART_SWITCH,
};

struct part {
	const char *name;
	u32 identity; /* register 0x00; 0 for a part that has no fixed one */
	enum part_kind kind;
	u32 ports; /* numbered from 0 */
};

#define PART_PORTS_MAX 128

/* NULL past the last. Fabric images hold @number, so add parts at the end. */
static inline const struct part *part_get(u32 number)
{
	static const struct part parts[] = {
		{ "tsi721", REG_IDENTITY_TSI721, PART_TSI721, 1 },
		{ "mpc8548", 0x00130002, PART_FREESCALE, 1 },
		{ "mpc8548e", 0x00120002, PART_FREESCALE, 1 },
		{ "tsi578", 0x0578000d, PART_SWITCH, 16 },
		{ "tsi577", 0x0577000d, PART_SWITCH, 16 },
		{ "tsi576", 0x0578000d, PART_SWITCH, 16 },
		{ "tsi574", 0x0574000d, PART_SWITCH, 8 },
		{ "tsi572", 0x0572000d, PART_SWITCH, 8 },
		{ "cps1848", 0x03740038, PART_SWITCH, 18 },
		{ "cps1432", 0x03750038, PART_SWITCH, 14 },
		{ "cps1616", 0x03790038, PART_SWITCH, 16 },
		{ "rxs2448", 0x80e60038, PART_SWITCH, 24 },
		{ "rxs1632", 0x80e50038, PART_SWITCH, 16 },
		{ "p4080", 0x04010002, PART_DEVICE, 2 },
		{ "p4080e", 0x04000002, PART_DEVICE, 2 },
		{ "p2020", 0x00710002, PART_DEVICE, 2 },
		{ "p2020e", 0x00700002, PART_DEVICE, 2 },
		{ "msc8251", 0x18100002, PART_DEVICE, 2 },
		{ "msc8151", 0x18100002, PART_DEVICE, 2 },
		{ "msc8152", 0x18100002, PART_DEVICE, 2 },
		{ "msc8154", 0x18100002, PART_DEVICE, 2 },
		{ "msc8252", 0x18100002, PART_DEVICE, 2 },
		{ "msc8254", 0x18100002, PART_DEVICE, 2 },
		{ "msc8156", 0x18180002, PART_DEVICE, 2 },
		{ "msc8256", 0x18180002, PART_DEVICE, 2 },
		{ "msc8156e", 0x181a0002, PART_DEVICE, 2 },
		{ "c6472", 0x00920030, PART_DEVICE, 2 },
		{ "c6474", 0x00920030, PART_DEVICE, 2 },
		{ "c6678", 0x009e0030, PART_DEVICE, 4 },
		{ "66ak2h12", 0xb9810030, PART_DEVICE, 4 },
		{ "66ak2h06", 0xb9810030, PART_DEVICE, 4 },
		{ "fpga", 0, PART_DEVICE, 1 },
		{ "generic-endpoint", 0, PART_DEVICE, 4 },
		{ "generic-switch", 0, PART_SWITCH, PART_PORTS_MAX },
	};

	return number < ARRAY_SIZE(parts) ? &parts[number] : NULL;
}

/* The number of the part with this lower-case name, or -ENOENT. */
static inline int part_find(const char *name)
{
	int number;

	for (number = 0; part_get(number); number++)
		if (!strcmp(part_get(number)->name, name))
			return number;
	return -ENOENT;
}

/*
 * How many multicast masks the standard registers reach, with one id counted
 * for each. Revision 3 switches keep theirs elsewhere.
 */
static inline u32 part_masks(const struct part *part)
{
	if (part->kind != PART_SWITCH || !strncmp(part->name, "rxs", 3))
		return 0;
	return (part->identity & REG_IDENTITY_VENDOR) ==
			       REG_IDENTITY_VENDOR_TUNDRA ?
		       8 :
		       40;
}

static inline bool part_is_mport(const struct part *part)
{
	return part->kind == PART_TSI721 || part->kind == PART_FREESCALE;
}

#endif
