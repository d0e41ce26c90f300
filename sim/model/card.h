/* SPDX-License-Identifier: MIT */
#ifndef RIOVC_MODEL_CARD_H
#define RIOVC_MODEL_CARD_H

#include <common/fpga.h>

#include "sim/model/internal.h"

/* All zero after a reset. */
struct card_state {
	u32 reports[CARD_REPORTS];
	u32 position;
	u32 limit;
	u32 claimed; /* bytes of the queue that are sent, or being sent */
	u32 burst; /* bytes of it that are yet to be */
	u32 untold; /* frames, since the last position */
	u32 quiet; /* periods since an update or a request */
	bool placed;
	bool started; /* it has sent a frame */
	bool must_tell;
	bool must_ask;
	bool must_ring;
};

struct model_card {
	struct model_mover mover;
	struct model_timer tick;
	struct model_extent extent;
	struct card_state state;
	u32 registers[CARD_REGISTERS];
	u8 requests[2 * CARD_REQUEST_SIZE];
	__be32 mark[2];
};

void model_card_init(struct model_card *card, struct model_node *node);
void model_card_reset(struct model_card *card);

/* Each returns false for an address that is not the card's. */
bool model_card_write(struct model_card *card, u64 address, const u8 *data,
		      u32 length, u64 now);
bool model_card_report(const struct model_card *card, u32 offset, u32 *value);
bool model_card_fetch(const struct model_card *card, u64 bus, u8 *data,
		      u32 length);

#endif
