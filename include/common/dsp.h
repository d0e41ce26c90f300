/* SPDX-License-Identifier: MIT */
/*
 * The registers by which a TI DSP accepts and forwards ids. They lie below its
 * configuration space, so maintenance does not reach them.
 */
#ifndef RIOVC_COMMON_DSP_H
#define RIOVC_COMMON_DSP_H

#include <common/parts.h>

#define DSP_MULTICAST_MAX 8
#define DSP_RANGES_MAX 8

#define DSP_CONTROL_ACCEPT_ALL 0x08000000 /* LOG_TGT_ID_DIS */

/* Own and multicast ids are laid out as REG_BASE_ID is. */
#define DSP_ID_UNSET (REG_BASE_ID_8 | REG_BASE_ID_16)

/* A range is two words. Its bounds are inclusive, and all ones when it is off. */
#define DSP_RANGE_STRIDE 8
#define DSP_RANGE_16 0 /* PF_16B_CNTLn */
#define DSP_RANGE_16_UPPER 0xffff0000
#define DSP_RANGE_16_LOWER 0x0000ffff
#define DSP_RANGE_16_OFF 0xffffffff
#define DSP_RANGE_8 4 /* PF_8B_CNTLn */
#define DSP_RANGE_8_PORT 0x00030000 /* for ids of both sizes */
#define DSP_RANGE_8_UPPER 0x0000ff00
#define DSP_RANGE_8_LOWER 0x000000ff
#define DSP_RANGE_8_OFF 0x0003ffff

struct dsp_family {
	const char *part;
	u32 base; /* the peripheral's address, from which the next five count */
	u32 configuration;
	u32 control; /* PER_SET_CNTL */
	u32 own_id; /* DEVICEID_REG1; 0 where REG_BASE_ID serves */
	u32 multicast;
	u32 ranges;
	u32 multicast_count;
	u32 range_count;
};

/* NULL for a part that does not forward. */
static inline const struct dsp_family *dsp_family_of(const struct part *part)
{
	static const struct dsp_family families[] = {
		{ "c6472", 0x02d00000, 0x1000, 0x20, 0x80, 0x84, 0x90, 3, 4 },
		{ "c6678", 0x02900000, 0xb000, 0x14, 0, 0xc0, 0xe0, 8, 8 },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(families); i++)
		if (!strcmp(families[i].part, part->name))
			return &families[i];
	return NULL;
}

#endif
