// SPDX-License-Identifier: MIT
/* A node's memory: as its own engines see it, and as the fabric does. */
#include "sim/model/internal.h"

/* The host's memory is out of reach before the start and after a removal. */
static bool on_bus(const struct model_node *node)
{
	return node->mport->started && !node->mport->stopped;
}

static bool missing(struct model_node *node, u64 bus)
{
	const struct model_ops *ops = node->model->ops;

	if (!ops->bus_gone || !ops->bus_gone(node->mport->handle, bus))
		model_violate(node, MODEL_FREED_MEMORY, bus);
	return false;
}

bool model_bus_read(struct model_node *node, u64 bus, void *data, u32 length)
{
	const struct model_ops *ops = node->model->ops;

	if (node->mport)
		return on_bus(node) &&
		       (ops->read_bus(node->mport->handle, bus, data, length) ||
			missing(node, bus));

	if (node->device->type->generate) {
		node->device->type->generate(node->device, bus, data, length);
		return true;
	}
	return model_ram_read(node->device, bus, data, length);
}

bool model_bus_write(struct model_node *node, u64 bus, const void *data,
		     u32 length)
{
	const struct model_ops *ops = node->model->ops;

	if (node->mport)
		return on_bus(node) && (ops->write_bus(node->mport->handle, bus,
						       data, length) ||
					missing(node, bus));
	return model_ram_write(node->device, bus, data, length);
}

/* Between mports. Returns how much it copied; a failure is not judged here. */
u32 model_bus_copy(struct model_node *from, u64 source, struct model_node *to,
		   u64 destination, u32 length)
{
	struct model *model = from->model;
	const struct model_ops *ops = model->ops;
	void *reader = from->mport->handle, *writer = to->mport->handle;

	if (!on_bus(from) || !on_bus(to))
		return 0;
	if (ops->copy_bus &&
	    ops->copy_bus(reader, source, writer, destination, length))
		return length;

	length = min_t(u32, length, sizeof(model->scratch));
	if (!ops->read_bus(reader, source, model->scratch, length) ||
	    !ops->write_bus(writer, destination, model->scratch, length))
		return 0;
	return length;
}

/* Registers take whole big-endian words. */
static bool in_registers(const struct model_device *device, u64 address,
			 u32 length)
{
	return device && !((address | length) & 3) &&
	       model_within(address, length, device->type->register_address,
			    device->type->register_size);
}

static bool read_target(struct model_port *entry, u64 address, u8 *data,
			u32 length)
{
	struct model_node *node = entry->node;
	struct model_device *device = node->device;
	u64 bus;
	u32 i;

	if (!device)
		return node->mport &&
		       model_translate(node, address, &bus) >= length &&
		       model_bus_read(node, bus, data, length);
	if (!in_registers(device, address, length))
		return model_bus_read(node, address, data, length);

	address -= device->type->register_address;
	for (i = 0; i < length; i += sizeof(__be32)) {
		const __be32 word = cpu_to_be32(
			device->type->read(device, entry, address + i));

		memcpy(data + i, &word, sizeof(word));
	}
	return true;
}

static bool write_target(struct model_node *node, u64 address, const u8 *data,
			 u32 length, u64 now)
{
	struct model_device *device = node->device;
	__be32 word;
	u64 bus;
	u32 i;

	if (!device)
		return node->mport &&
		       model_translate(node, address, &bus) >= length &&
		       model_bus_write(node, bus, data, length);
	if (device->type->claim &&
	    device->type->claim(device, address, data, length, now))
		return true;
	if (!in_registers(device, address, length))
		return model_bus_write(node, address, data, length);

	address -= device->type->register_address;
	for (i = 0; i < length; i += sizeof(word)) {
		memcpy(&word, data + i, sizeof(word));
		device->type->write(device, address + i, be32_to_cpu(word),
				    now);
	}
	return true;
}

static enum model_outcome refuse(struct model_node *node,
				 enum model_outcome outcome)
{
	node->counters.refused++;
	return outcome;
}

/* A packet has come in by @entry. */
enum model_outcome model_serve_read(struct model_port *entry, u64 address,
				    u8 *data, u32 length)
{
	struct model_node *node = entry->node;

	if (node->device && !node->device->type->read)
		return refuse(node, OUTCOME_SILENCE);
	if (!read_target(entry, address, data, length))
		return refuse(node, OUTCOME_ERROR);
	node->counters.read_bytes += length;
	return OUTCOME_DONE;
}

enum model_outcome model_serve_write(struct model_node *node, u64 address,
				     const u8 *data, u32 length, u64 now)
{
	if (!write_target(node, address, data, length, now))
		return refuse(node, OUTCOME_ERROR);
	node->counters.written_bytes += length;
	return OUTCOME_DONE;
}
