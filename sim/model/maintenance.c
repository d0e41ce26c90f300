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
	/* A read can clear a bit, so a whole word's write must not make one. */
	const u32 word = access->write && mask == U32_MAX ?
				 0 :
				 model_register_read(entry, offset);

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

static struct model_header request_for(const struct model_node *node,
				       u16 destid, u8 hops,
				       const struct access *access)
{
	return (struct model_header){
		.address = access->offset,
		.length = access->width,
		.packets = 1,
		.ftype = FTYPE_MAINTENANCE,
		.ttype = access->write ? TTYPE_MAINTENANCE_WRITE :
					 TTYPE_MAINTENANCE_READ,
		.destid = destid & model_id_mask(node),
		.source = model_own_id(node),
		.hops = hops,
		.wide = model_is_wide(node),
	};
}

static bool answers(const struct model_port *entry,
		    const struct model_header *header)
{
	return entry->fault.answers != MODEL_ANSWERS_OWN_ID ||
	       header->destid == model_id_in(entry->node->registers.base_id,
					     header->wide);
}

/* Returns whether the response came back. A write takes effect even if not. */
static bool transact(struct model_node *node, struct model_header header,
		     struct access *access)
{
	__be32 word = cpu_to_be32(access->value);
	const u8 *data = (const u8 *)(&word + 1) - access->width;
	struct model_port *entry;

	header.data = access->write ? data : NULL;
	entry = model_travel(node->ports, header);
	if (!entry || !answers(entry, &header))
		return false;
	entry->node->counters.rx_maintenance++;
	perform(entry, access);

	word = cpu_to_be32(access->value);
	model_turn_around(&header);
	header.ttype = access->write ? TTYPE_WRITE_RESPONSE :
				       TTYPE_READ_RESPONSE;
	header.data = access->write ? NULL : data;
	entry = model_travel(entry, header);
	if (entry && entry->node != node && !entry->node->routes)
		model_stray(entry, &header);
	return entry && entry->node == node;
}

static int access_remote(struct model_node *node, u16 destid, u8 hops,
			 struct access *access)
{
	const struct model_personality *personality = node->mport->personality;
	struct model *model = node->model;
	struct model_header header;
	unsigned long flags;
	bool answered;

	if (!valid_remote(node, access))
		return -EINVAL;

	env_lock(&model->lock, flags);
	if (!model_is_tsi721(node) && model_port_ok(node->ports) &&
	    node->ports->status & REG_PORT_STATUS_OUTPUT_ERROR_STOPPED)
		model_violate(node, MODEL_STOPPED_MAINTENANCE, access->offset);
	model->fabric.maintenance++;
	node->counters.tx_maintenance++;
	header = request_for(node, destid, hops, access);
	answered = transact(node, header, access);
	if (!answered)
		model_detect_logical(node->ports, REG_LOGICAL_RESPONSE_TIMEOUT,
				     &header);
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
