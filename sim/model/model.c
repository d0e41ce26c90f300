// SPDX-License-Identifier: MIT
/* A model's life, and its record of contract violations. */
#include "sim/model/internal.h"

int model_create(const void *image, size_t size,
		 const struct model_config *config, const struct model_ops *ops,
		 void *host, struct model **created, const char **why)
{
	struct model *model;
	int error;

	*why = model_check_image(image, size);
	if (*why)
		return -EINVAL;

	*why = "there is no memory for the fabric";
	model = env_zalloc(sizeof(*model));
	if (!model)
		return -ENOMEM;
	env_lock_init(&model->lock);
	model->ops = ops;
	model->host = host;
	model->config = *config;
	model->requested = MODEL_NEVER;
	INIT_LIST_HEAD(&model->spare_packets);

	error = model_load(model, image, why);
	if (error) {
		model_destroy(model);
		return error;
	}
	*why = NULL;
	*created = model;
	return 0;
}

static void destroy_node(struct model_node *node)
{
	u32 i;

	for (i = 0; node->mport && i < MODEL_MAILBOXES; i++) {
		model_free_ring(&node->mport->outbound[i].ring);
		model_free_ring(&node->mport->inbound[i].ring);
	}
	if (node->device)
		model_ram_free(node->device);
	env_free(node->device);
	env_free(node->mport);
	env_free(node->multicast.associations);
	env_free(node->multicast.masks);
	env_free(node->routes);
	env_free(node->ports);
}

void model_destroy(struct model *model)
{
	u32 i;

	model_free_packets(model);
	for (i = 0; i < model->fabric.nodes; i++)
		destroy_node(&model->nodes[i]);
	env_free(model->by_name);
	env_free(model->heap);
	env_free(model->links);
	env_free(model->nodes);
	env_free(model);
}

struct model_node *model_node(struct model *model, u32 index)
{
	return index < model->fabric.nodes ? &model->nodes[index] : NULL;
}

struct model_node *model_mport(struct model *model, u32 number)
{
	u32 i;

	for (i = 0; i < model->fabric.nodes; i++) {
		const struct model_mport *mport = model->nodes[i].mport;

		if (mport && mport->number == number)
			return &model->nodes[i];
	}
	return NULL;
}

u32 model_mailboxes(const struct model_node *node)
{
	return node->mport->personality->mailboxes;
}

u32 model_services(const struct model_node *node)
{
	return model_is_tsi721(node) ? MODEL_HAS_DMA | MODEL_HAS_OUTBOUND : 0;
}

u32 model_epoch(struct model *model)
{
	return READ_ONCE(model->epoch);
}

/* What a violation's detail is, ready for the number. */
static const char *subject(enum model_violation_kind kind)
{
	if (kind == MODEL_LOCAL_OFFSET)
		return "local offset 0x";
	if (kind == MODEL_STOPPED_MAINTENANCE)
		return "remote offset 0x";
	if (kind == MODEL_MULTICAST_RESPONSE)
		return "id 0x";
	if (kind == MODEL_FREED_MEMORY)
		return "bus address 0x";
	return kind < MODEL_DMA_CONTEXT ? "mailbox " : "DMA channel ";
}

void model_violate(struct model_node *node, enum model_violation_kind kind,
		   u64 detail)
{
	static const char *const texts[] = {
		[MODEL_RING_OVERRUN] = "a send overran the outbound ring",
		[MODEL_UNLOCKED_CALLS] =
			"two calls raced where the driver has no lock",
		[MODEL_NO_BUFFER] =
			"a get with no buffer posted would never return",
		[MODEL_CLOSED_MAILBOX_TRAFFIC] =
			"a message came after the close, into freed memory",
		[MODEL_CLOSED_MAILBOX_CALL] = "it was used while not open",
		[MODEL_LOCAL_OFFSET] = "it is beyond the mport's registers",
		[MODEL_FREED_MEMORY] = "memory was freed under a device",
		[MODEL_DMA_CONTEXT] = "it was called with interrupts off",
		[MODEL_DMA_END_MARKER] =
			"a scatterlist does not end at its last entry",
		[MODEL_DMA_OVERSIZED] = "a scatterlist entry is over 64 MiB",
		[MODEL_DMA_LIST_CHANGED] =
			"a scatterlist changed before its transfer was done",
		[MODEL_DMA_TERMINATED] =
			"it was terminated while busy, and is dead for good",
		[MODEL_DMA_DEADLOCK] =
			"a callback called it under its own lock",
		[MODEL_DMA_RELEASED] = "it was released while busy",
		[MODEL_STOPPED_MAINTENANCE] =
			"maintenance through a stopped port would hang",
		[MODEL_MULTICAST_RESPONSE] =
			"a request that needs a response went to a multicast id",
	};
	struct model *model = node->model;
	struct model_violation violation = { .kind = kind,
					     .node = node->index };

	snprintf(violation.text, sizeof(violation.text), "%s: %s%llx: %s",
		 node->name, subject(kind), (unsigned long long)detail,
		 texts[kind]);

	if (model->fabric.violations < MODEL_VIOLATIONS_KEPT)
		model->violations[model->fabric.violations] = violation;
	if (model->fabric.violations < U32_MAX)
		model->fabric.violations++;
	if (model->ops->violation)
		model->ops->violation(model->host, violation.text);
}

void model_accuse(struct model_node *node, enum model_violation_kind kind,
		  u32 detail)
{
	unsigned long flags;

	env_lock(&node->model->lock, flags);
	model_violate(node, kind, detail);
	env_unlock(&node->model->lock, flags);
}

u32 model_violations(struct model *model)
{
	unsigned long flags;
	u32 count;

	env_lock(&model->lock, flags);
	count = model->fabric.violations;
	env_unlock(&model->lock, flags);
	return count;
}
