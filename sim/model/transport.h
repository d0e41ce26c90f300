/* SPDX-License-Identifier: MIT */
/* Where a node sends each id: a part of internal.h. All of it needs the lock. */
#ifndef RIOVC_MODEL_TRANSPORT_H
#define RIOVC_MODEL_TRANSPORT_H

#include <common/dsp.h>

#include "sim/model/port.h"

/* What a node does with a packet. With none of these, it drops it. */
struct model_decision {
	struct model_port *exit; /* NULL where a mask gives the ports */
	bool taken;
	bool multicast;
};

struct model_mask {
	u32 ports[PART_PORTS_MAX / 32];
};

struct model_association {
	u16 id;
	u8 mask;
	bool wide; /* an 8-bit id is not the 16-bit one of the same value */
};

/* A switch's. */
struct model_multicast {
	struct model_mask *masks;
	struct model_association *associations; /* the oldest first */
	u32 mask_count;
	u32 association_count;
};

/* A DSP's registers, as in common/dsp.h. */
struct model_forwarding {
	const struct dsp_family *family;
	u32 control;
	u32 own_id;
	u32 multicast[DSP_MULTICAST_MAX];
	u32 ranges[DSP_RANGES_MAX][DSP_RANGE_STRIDE / sizeof(u32)];
};

static inline bool model_mask_has(const struct model_mask *mask, u32 port)
{
	return mask->ports[port / 32] >> port % 32 & 1;
}

/* Of a register that is laid out as REG_BASE_ID is. */
static inline u16 model_id_in(u32 ids, bool wide)
{
	return wide ? REG_GET(REG_BASE_ID_16, ids) :
		      REG_GET(REG_BASE_ID_8, ids);
}

/* forwarding.c */
void model_forwarding_reset(struct model_node *node);
u32 *model_forwarding_register(struct model_forwarding *forwarding, u32 offset,
			       u32 *bits);
u16 model_dsp_id(const struct model_node *node, bool wide);
struct model_decision model_dsp_decide(const struct model_node *node, u16 id,
				       bool wide);
struct model_decision model_dsp_decide_maintenance(
	const struct model_node *node, u16 id, bool wide);
bool model_dsp_takes_response(const struct model_node *node, u16 id, bool wide,
			      bool for_lsu);

/* multicast.c */
int model_add_masks(struct model_node *node);
void model_multicast_reset(struct model_node *node);
const struct model_mask *model_mask_for(const struct model_node *node, u16 id,
					bool wide);
u32 model_multicast_info(const struct model_node *node);
void model_multicast_write(struct model_node *node, u32 offset, u32 value);

#endif
