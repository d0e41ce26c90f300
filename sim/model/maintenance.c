// SPDX-License-Identifier: MIT
/* An mport's access to its own registers, and to those across the fabric. */
#include "sim/model/internal.h"

/* Real hardware takes up to seconds, which no test could afford. */
#define DEAD_TARGET_US 2000

struct access {
	u32 offset;
	u32 width;
	u32 value;
	bool write;
};

static int access_local(struct model_node *node, struct access *access)
{
	struct model *model = node->model;
	const u32 offset = access->offset & ~3U;
	unsigned long flags;

	/* Freescale's driver ignores the width. */
	if (model_is_tsi721(node) && access->width != sizeof(u32))
		return -EINVAL;

	env_lock(&model->lock, flags);
	if (offset >= node->mport->personality->local_size)
		model_violate(node, MODEL_LOCAL_OFFSET, access->offset);
	else if (access->write)
		model_register_write(node, offset, access->value);
	else
		access->value = model_register_read(node->ports, offset);
	env_unlock(&model->lock, flags);
	return 0;
}

/* Registers are big-endian words, of which an access may cover part. */
static void perform(struct model_port *entry, struct access *access)
{
	const u32 offset = access->offset & ~3U;
	const u32 shift = 8 * (4 - access->width - access->offset % 4);
	const u32 mask = U32_MAX >> 8 * (4 - access->width) << shift;
	const u32 word = model_register_read(entry, offset);

	if (access->write)
		model_register_write(entry->node, offset,
				     (word & ~mask) |
					     (access->value << shift & mask));
	else
		access->value = (word & mask) >> shift;
}

static bool valid_remote(const struct model_node *node,
			 const struct access *access)
{
	const u32 width = access->width;

	if (width != 4 && (model_is_tsi721(node) || (width != 1 && width != 2)))
		return false;
	return access->offset < REG_SPACE_SIZE && access->offset % width == 0;
}

static int access_remote(struct model_node *node, u16 destid, u8 hops,
			 struct access *access)
{
	const struct model_personality *personality = node->mport->personality;
	struct model *model = node->model;
	struct model_port *entry;
	unsigned long flags;
	bool answered;

	if (!valid_remote(node, access))
		return -EINVAL;

	env_lock(&model->lock, flags);
	entry = model_reach(node, destid & model_id_mask(node), hops);
	/* A write takes effect even if its response is lost. */
	if (entry)
		perform(entry, access);
	answered = entry && model_answer(node, entry);
	env_unlock(&model->lock, flags);
	if (answered)
		return 0;

	if (model->ops->spin)
		model->ops->spin(model->host, DEAD_TARGET_US);
	access->value = U32_MAX;
	return access->write ? personality->write_error :
			       personality->read_error;
}

int model_local_read(struct model_node *node, u32 offset, u32 width, u32 *value)
{
	struct access access = { offset, width, U32_MAX, false };
	const int error = access_local(node, &access);

	*value = access.value;
	return error;
}

int model_local_write(struct model_node *node, u32 offset, u32 width, u32 value)
{
	struct access access = { offset, width, value, true };

	return access_local(node, &access);
}

int model_remote_read(struct model_node *node, u16 destid, u8 hops, u32 offset,
		      u32 width, u32 *value)
{
	struct access access = { offset, width, U32_MAX, false };
	const int error = access_remote(node, destid, hops, &access);

	*value = access.value;
	return error;
}

int model_remote_write(struct model_node *node, u16 destid, u8 hops, u32 offset,
		       u32 width, u32 value)
{
	struct access access = { offset, width, value, true };

	return access_remote(node, destid, hops, &access);
}
