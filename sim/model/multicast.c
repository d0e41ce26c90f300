// SPDX-License-Identifier: MIT
/* A switch's multicast masks, and the ids that are associated with them. */
#include "sim/model/internal.h"

#define IDS_PER_MASK 16

static u32 ids_per_mask(const struct model_node *node)
{
	return model_vendor(node) == REG_IDENTITY_VENDOR_TUNDRA ? 1 :
								  IDS_PER_MASK;
}

/* Sleeps, and needs no lock. */
int model_add_masks(struct model_node *node)
{
	struct model_multicast *multicast = &node->multicast;
	const u32 masks = part_masks(node->part);

	if (!masks)
		return 0;
	multicast->mask_count = masks;
	multicast->masks = env_zalloc(masks * sizeof(*multicast->masks));
	multicast->associations = env_zalloc((size_t)masks *
					     ids_per_mask(node) *
					     sizeof(*multicast->associations));
	return multicast->masks && multicast->associations ? 0 : -ENOMEM;
}

void model_multicast_reset(struct model_node *node)
{
	struct model_multicast *multicast = &node->multicast;
	u32 i;

	for (i = 0; i < multicast->mask_count; i++)
		multicast->masks[i] = (struct model_mask){};
	multicast->association_count = 0;
}

static struct model_association *find(const struct model_multicast *multicast,
				      u16 id, bool wide)
{
	u32 i;

	for (i = 0; i < multicast->association_count; i++)
		if (multicast->associations[i].id == id &&
		    multicast->associations[i].wide == wide)
			return &multicast->associations[i];
	return NULL;
}

/* NULL unless the switch multicasts @id. */
const struct model_mask *model_mask_for(const struct model_node *node, u16 id,
					bool wide)
{
	const struct model_association *found = find(&node->multicast, id,
						     wide);

	return found ? &node->multicast.masks[found->mask] : NULL;
}

static void set_port(struct model_mask *mask, u32 port, bool present)
{
	if (present)
		mask->ports[port / 32] |= 1U << port % 32;
	else
		mask->ports[port / 32] &= ~(1U << port % 32);
}

/* Returns whether a query finds the port. */
static bool command_mask(struct model_node *node, u32 value)
{
	const u32 number = REG_GET(REG_MASK_PORT_MASK, value);
	const u32 port = REG_GET(REG_MASK_PORT_PORT, value);
	const u32 command = value & REG_MASK_PORT_COMMAND;
	struct model_mask *mask;
	u32 i;

	if (number >= node->multicast.mask_count)
		return false;
	mask = &node->multicast.masks[number];

	if (command == REG_MASK_PORT_ADD_ALL ||
	    command == REG_MASK_PORT_REMOVE_ALL)
		for (i = 0; i < node->part->ports; i++)
			set_port(mask, i, command == REG_MASK_PORT_ADD_ALL);
	if (port >= node->part->ports)
		return false;
	if (command == REG_MASK_PORT_ADD || command == REG_MASK_PORT_REMOVE)
		set_port(mask, port, command == REG_MASK_PORT_ADD);
	return command == REG_MASK_PORT_QUERY && model_mask_has(mask, port);
}

static void dissociate(struct model_multicast *multicast,
		       struct model_association *gone)
{
	const struct model_association *end =
		&multicast->associations[--multicast->association_count];

	memmove(gone, gone + 1, (end - gone) * sizeof(*gone));
}

/* A mask that has all the ids that it can gives up its oldest. */
static void associate(struct model_node *node, struct model_association wanted)
{
	struct model_multicast *multicast = &node->multicast;
	struct model_association *oldest = NULL;
	u32 ids = 0, i;

	for (i = multicast->association_count; i--;) {
		if (multicast->associations[i].mask == wanted.mask) {
			oldest = &multicast->associations[i];
			ids++;
		}
	}
	if (oldest && ids == ids_per_mask(node))
		dissociate(multicast, oldest);
	multicast->associations[multicast->association_count++] = wanted;
}

/* Returns whether a query finds the association. */
static bool command_association(struct model_node *node, u32 value)
{
	struct model_multicast *multicast = &node->multicast;
	const u32 select = node->registers.associate_select;
	const u32 mask = REG_GET(REG_ASSOCIATE_SELECT_MASK, select);
	const u32 command = value & REG_ASSOCIATE_COMMAND;
	const bool wide = value & REG_ASSOCIATE_DEV16;
	const u16 id = REG_GET(REG_ASSOCIATE_SELECT_ID, select) &
		       (wide ? 0xffff : 0xff);
	struct model_association *found = find(multicast, id, wide);
	const bool present = found && found->mask == mask;

	if (mask >= multicast->mask_count)
		return false;
	if ((command == REG_ASSOCIATE_ADD && found) ||
	    (command == REG_ASSOCIATE_REMOVE && present))
		dissociate(multicast, found);
	if (command == REG_ASSOCIATE_ADD)
		associate(node, (struct model_association){ id, mask, wide });
	return command == REG_ASSOCIATE_QUERY && present;
}

/* With no block, per-port or simple association, register 0x30 reads 0. */
u32 model_multicast_info(const struct model_node *node)
{
	if (!node->multicast.mask_count)
		return 0;
	return REG_PUT(REG_MULTICAST_INFO_IDS, ids_per_mask(node) - 1) |
	       node->multicast.mask_count;
}

void model_multicast_write(struct model_node *node, u32 offset, u32 value)
{
	struct model_registers *registers = &node->registers;

	if (!node->multicast.mask_count)
		return;
	if (offset == REG_ASSOCIATE_SELECT) {
		registers->associate_select = value;
	} else if (offset == REG_MASK_PORT) {
		value &= REG_MASK_PORT_MASK | REG_MASK_PORT_PORT |
			 REG_MASK_PORT_COMMAND;
		if (command_mask(node, value))
			value |= REG_MASK_PORT_PRESENT;
		registers->mask_port = value;
	} else {
		value &= REG_ASSOCIATE_DEV16 | REG_ASSOCIATE_COMMAND;
		if (command_association(node, value))
			value |= REG_ASSOCIATE_PRESENT;
		registers->associate = value;
	}
}
