// SPDX-License-Identifier: MIT
/* Building a fabric from an image that has been checked. */
#include "sim/model/internal.h"

/*
 * An mport has the most: its mailboxes and channels, and one each for stores,
 * doorbells, port-writes and a storm of interrupts.
 */
#define TIMERS_PER_NODE (MODEL_MAILBOXES + MODEL_DMA_CHANNELS + 4)
#define TIMERS_PER_LINK 2

static const struct model_personality tsi721 = {
	.mailboxes = 4,
	.entries_min = 32,
	.entries_max = 512,
	.inbound_windows = 8,
	.doorbells = DOORBELL_QUEUE - 1,
	.local_size = 0x80000,
	.read_error = -EIO,
	.write_error = -EIO,
	.doorbell_line = MODEL_LINE_WORK,
};

static const struct model_personality freescale = {
	.mailboxes = 1,
	.entries_min = 2,
	.entries_max = 2048,
	.inbound_windows = 4,
	.doorbells = DOORBELL_QUEUE,
	.local_size = 0x20000,
	.read_error = -EFAULT,
	.write_error = 0,
	.doorbell_line = MODEL_LINE_IRQ,
};

static const struct model_quirks usual_quirks = {
	.withhold_completion = 2 * MODEL_PERCENT,
};

static const struct model_quirks harsh_quirks = {
	.withhold_completion = 2 * MODEL_PERCENT,
	.stale_completion = 2 * MODEL_PERCENT,
	.lose_receive_interrupt = MODEL_PERCENT / 10,
	.lose_doorbell = 50 * MODEL_PERCENT,
	.replay = 50 * MODEL_PERCENT,
	.linger = 2 * MODEL_PERCENT,
	.repeat_port_write = 10 * MODEL_PERCENT,
};

static int add_mport(struct model_node *node)
{
	struct model *model = node->model;
	struct model_mport *mport = env_zalloc(sizeof(*mport));
	u32 i;

	if (!mport)
		return -ENOMEM;
	node->mport = mport;
	mport->node = node;
	mport->number = model->fabric.mports++;
	mport->personality = model_is_tsi721(node) ? &tsi721 : &freescale;
	if (mport->personality == &freescale)
		node->logical.enable = REG_FSL_LINUX_LOGICAL;
	mport->quirks = model->config.harsh ? harsh_quirks : usual_quirks;
	for (i = 0; i < MODEL_MAILBOXES; i++) {
		model_outbound_init(&mport->outbound[i], node);
		INIT_LIST_HEAD(&mport->inbound[i].retrying);
	}
	model_mover_init(&mport->bells, node, NULL);
	model_mover_init(&mport->stores, node, NULL);
	model_dma_init(mport);
	return 0;
}

static int add_device(struct model_node *node,
		      const struct model_device_type *type)
{
	struct model_device *device = env_zalloc(type->size);

	if (!device)
		return -ENOMEM;
	node->device = device;
	device->type = type;
	device->node = node;
	type->init(device);
	type->reset(device);
	return model_ram_add(device);
}

static int add_routes(struct model_node *node)
{
	node->routes = env_zalloc(BIT(node->id_bits));
	return node->routes ? model_add_masks(node) : -ENOMEM;
}

static int load_node(struct model *model, const struct image_node *source,
		     u32 seed)
{
	static const struct model_device_type *const devices[] = {
		&model_c6472,
		&model_c6678,
		&model_fpga,
	};
	struct model_node *node = &model->nodes[model->fabric.nodes];
	const u16 id = be16_to_cpu(source->id);
	u32 i;

	node->model = model;
	node->index = model->fabric.nodes++;
	node->part_number = be16_to_cpu(source->part);
	node->part = part_get(node->part_number);
	node->planned_id = id == IMAGE_NO_ID ? MODEL_NONE : id;
	node->id_bits = model_is_tsi721(node) ? 8 : model->fabric.id_bits;
	node->board = be16_to_cpu(source->board);
	node->random = seed;
	if (be16_to_cpu(source->flags) & IMAGE_NODE_HOST)
		node->flags |= MODEL_NODE_HOST;
	if (be16_to_cpu(source->flags) & IMAGE_NODE_NO_BAR)
		node->flags |= MODEL_NODE_NO_BAR;
	memcpy(node->name, source->name, strlen(source->name));

	node->ports = env_zalloc(node->part->ports * sizeof(*node->ports));
	if (!node->ports)
		return -ENOMEM;
	for (i = 0; i < node->part->ports; i++) {
		node->ports[i].node = node;
		node->ports[i].fault.crc_source = MODEL_NONE;
	}

	model_registers_reset(node);
	if (!model->fabric.cold)
		model_registers_configure(node);

	if (node->part->kind == PART_SWITCH)
		return add_routes(node);
	for (i = 0; i < ARRAY_SIZE(devices); i++)
		if (!strcmp(node->part->name, devices[i]->part))
			return add_device(node, devices[i]);
	return part_is_mport(node->part) ? add_mport(node) : 0;
}

/* @taken has a byte for each id. Returns what is wrong, or NULL. */
static const char *claim(struct model_node *node, u8 *taken)
{
	struct model_node **slot = model_name_slot(node->model, node->name);

	if (*slot)
		return "two nodes have the same name";
	*slot = node;
	if (node->planned_id != MODEL_NONE && taken[node->planned_id]++)
		return "two nodes have the same id";
	return NULL;
}

static int index_nodes(struct model *model, const char **why)
{
	const char *clash = NULL;
	u8 *taken;
	u32 i;

	if (model_add_names(model, model->fabric.nodes))
		return -ENOMEM;
	taken = env_zalloc(BIT(model->fabric.id_bits));
	if (!taken)
		return -ENOMEM;
	for (i = 0; !clash && i < model->fabric.nodes; i++)
		clash = claim(&model->nodes[i], taken);
	env_free(taken);
	if (!clash)
		return 0;
	*why = clash;
	return -EINVAL;
}

static struct model_port *port_at(struct model *model,
				  const struct image_end *end)
{
	struct model_node *node = &model->nodes[be16_to_cpu(end->node)];

	return &node->ports[be16_to_cpu(end->port)];
}

static bool load_link(struct model *model, const struct image_link *source,
		      u32 seed)
{
	struct model_link *link = &model->links[model->fabric.links++];
	struct model_port *near = port_at(model, &source->ends[0]);
	struct model_port *far = port_at(model, &source->ends[1]);

	if (near->link || far->link || near == far)
		return false;

	near->link = link;
	near->peer = far;
	far->link = link;
	far->peer = near;
	model_link_init(near, be16_to_cpu(source->lanes),
			be16_to_cpu(source->mbaud), seed);
	return true;
}

/* An enumerating host has every switch send its port-writes to it. */
static void aim_switches(struct model *model)
{
	u32 target = 0, i;

	for (i = 0; i < model->fabric.nodes; i++) {
		const struct model_node *node = &model->nodes[i];

		if (node->flags & MODEL_NODE_HOST)
			target = REG_PUT(REG_PORT_WRITE_TARGET_ID,
					 model_own_id(node)) |
				 (node->id_bits == 16 ?
					  REG_PORT_WRITE_TARGET_DEV16 :
					  0);
	}
	for (i = 0; i < model->fabric.nodes; i++)
		if (model->nodes[i].routes)
			model->nodes[i].registers.port_write_target = target;
}

/* On failure the model is left for model_destroy(). */
int model_load(struct model *model, const void *image, const char **why)
{
	const struct image_header *header = image;
	const u32 nodes = be16_to_cpu(header->nodes);
	const u32 links = be16_to_cpu(header->links);
	u32 seeds = model->config.seed;
	int error;
	u32 i;

	model->fabric.id_bits = be16_to_cpu(header->id_bits);
	model->fabric.cold = !!(be16_to_cpu(header->flags) & IMAGE_COLD);
	model->nodes = env_zalloc(nodes * sizeof(*model->nodes));
	model->links = env_zalloc((links + 1) * sizeof(*model->links));
	model->heap = env_zalloc(
		(nodes * TIMERS_PER_NODE + links * TIMERS_PER_LINK + 1) *
		sizeof(struct model_timer *));
	if (!model->nodes || !model->links || !model->heap ||
	    model_stock_packets(model))
		return -ENOMEM;

	for (i = 0; i < nodes; i++)
		if (load_node(model, &image_nodes(header)[i],
			      model_random(&seeds)))
			return -ENOMEM;
	error = index_nodes(model, why);
	if (error)
		return error;
	for (i = 0; i < links; i++) {
		if (!load_link(model, &image_links(header)[i],
			       model_random(&seeds))) {
			*why = "a port is used twice";
			return -EINVAL;
		}
	}
	if (!model->fabric.cold)
		aim_switches(model);
	if (be16_to_cpu(header->flags) & IMAGE_TABLES)
		return model_load_tables(model, image_tables(header), why);
	return model->fabric.cold ? 0 : model_compute_routes(model);
}
