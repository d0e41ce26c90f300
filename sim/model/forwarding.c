// SPDX-License-Identifier: MIT
/* Which ids a TI DSP takes, and which it passes on to its neighbour. */
#include "sim/model/internal.h"

#define CONTROL_BOOT_COMPLETE 0x01000000

#define RANGE_WORDS (DSP_RANGE_STRIDE / sizeof(u32))
#define WORD_16 (DSP_RANGE_16 / sizeof(u32))
#define WORD_8 (DSP_RANGE_8 / sizeof(u32))

void model_forwarding_reset(struct model_node *node)
{
	struct model_forwarding *forwarding = node->forwarding;
	u32 i;

	forwarding->control = CONTROL_BOOT_COMPLETE;
	forwarding->own_id = node->registers.base_id;
	for (i = 0; i < DSP_MULTICAST_MAX; i++)
		forwarding->multicast[i] = DSP_ID_UNSET;
	for (i = 0; i < DSP_RANGES_MAX; i++) {
		forwarding->ranges[i][WORD_16] = DSP_RANGE_16_OFF;
		forwarding->ranges[i][WORD_8] = DSP_RANGE_8_OFF;
	}
}

/* The one at @offset in the peripheral, and the *@bits that it has; or NULL. */
u32 *model_forwarding_register(struct model_forwarding *forwarding, u32 offset,
			       u32 *bits)
{
	const struct dsp_family *family = forwarding->family;
	const u32 multicast = (offset - family->multicast) / sizeof(u32);
	const u32 word = (offset - family->ranges) / sizeof(u32);

	*bits = DSP_ID_UNSET;
	if (family->own_id && offset == family->own_id)
		return &forwarding->own_id;
	if (multicast < family->multicast_count)
		return &forwarding->multicast[multicast];

	*bits = U32_MAX;
	if (offset == family->control)
		return &forwarding->control;
	if (word / RANGE_WORDS >= family->range_count)
		return NULL;
	if (word % RANGE_WORDS == WORD_8)
		*bits = DSP_RANGE_8_OFF;
	return &forwarding->ranges[word / RANGE_WORDS][word % RANGE_WORDS];
}

static u32 own_ids(const struct model_node *node)
{
	const struct model_forwarding *forwarding = node->forwarding;

	return forwarding->family->own_id ? forwarding->own_id :
					    node->registers.base_id;
}

static bool is_unset(const struct model_node *node, u32 ids)
{
	return model_id_in(ids, model_is_wide(node)) == model_id_mask(node);
}

/* All ones stand for no id. */
static bool matches(u32 ids, u16 id, bool wide)
{
	return id == model_id_in(ids, wide) &&
	       id != model_id_in(DSP_ID_UNSET, wide);
}

static bool accepts_all(const struct model_node *node)
{
	return node->forwarding->control & DSP_CONTROL_ACCEPT_ALL;
}

/* What its requests give as their source. */
u16 model_dsp_id(const struct model_node *node, bool wide)
{
	const u32 ids = own_ids(node);

	return model_id_in(is_unset(node, ids) ? node->registers.base_id : ids,
			   wide);
}

static bool is_multicast(const struct model_node *node, u16 id, bool wide)
{
	const struct model_forwarding *forwarding = node->forwarding;
	u32 i;

	for (i = 0; i < forwarding->family->multicast_count; i++)
		if (matches(forwarding->multicast[i], id, wide))
			return true;
	return false;
}

static bool covers(const u32 *range, u16 id, bool wide)
{
	const u32 bounds_8 = DSP_RANGE_8_UPPER | DSP_RANGE_8_LOWER;

	if (wide)
		return range[WORD_16] != DSP_RANGE_16_OFF &&
		       id >= REG_GET(DSP_RANGE_16_LOWER, range[WORD_16]) &&
		       id <= REG_GET(DSP_RANGE_16_UPPER, range[WORD_16]);
	return (range[WORD_8] & bounds_8) != bounds_8 &&
	       id >= REG_GET(DSP_RANGE_8_LOWER, range[WORD_8]) &&
	       id <= REG_GET(DSP_RANGE_8_UPPER, range[WORD_8]);
}

/* Whether a range claims @id. *@exit stays as it is if its port is absent. */
static bool forwards(const struct model_node *node, u16 id, bool wide,
		     struct model_port **exit)
{
	const struct model_forwarding *forwarding = node->forwarding;
	u32 i;

	for (i = 0; i < forwarding->family->range_count; i++) {
		const u32 *range = forwarding->ranges[i];
		const u32 port = REG_GET(DSP_RANGE_8_PORT, range[WORD_8]);

		if (!covers(range, id, wide))
			continue;
		if (port < node->part->ports)
			*exit = &node->ports[port];
		return true;
	}
	return false;
}

struct model_decision model_dsp_decide(const struct model_node *node, u16 id,
				       bool wide)
{
	struct model_decision decision = { .taken = true };

	if (matches(own_ids(node), id, wide))
		return decision;
	decision.multicast = is_multicast(node, id, wide);
	if (accepts_all(node))
		return decision;

	if (forwards(node, id, wide, &decision.exit))
		decision.taken = decision.multicast;
	else
		decision.taken = decision.multicast ||
				 is_unset(node, own_ids(node));
	return decision;
}

/* It takes whatever maintenance it does not forward, and counts no hops. */
struct model_decision model_dsp_decide_maintenance(
	const struct model_node *node, u16 id, bool wide)
{
	struct model_decision decision = {};

	decision.taken = matches(own_ids(node), id, wide) ||
			 matches(node->registers.base_id, id, wide) ||
			 accepts_all(node) ||
			 !forwards(node, id, wide, &decision.exit);
	return decision;
}

/*
 * Of a response that has ended here. An LSU checks the id itself, so accepting
 * all ids does not widen what it takes.
 */
bool model_dsp_takes_response(const struct model_node *node, u16 id, bool wide,
			      bool for_lsu)
{
	if (for_lsu && accepts_all(node))
		return id == model_dsp_id(node, wide);
	return model_dsp_decide(node, id, wide).taken;
}
