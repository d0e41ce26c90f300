// SPDX-License-Identifier: MIT
/* Checking an image. Each check returns what is wrong, or NULL. */
#include "sim/model/internal.h"

static const char *check_header(const struct image_header *header, size_t size)
{
	if (size < sizeof(*header) || be32_to_cpu(header->magic) != IMAGE_MAGIC)
		return "this is not a fabric image";
	if (be16_to_cpu(header->version) != IMAGE_VERSION)
		return "the image is of another version";
	if (be16_to_cpu(header->flags) & ~(IMAGE_COLD | IMAGE_TABLES) ||
	    header->reserved)
		return "the image sets an unknown flag or a reserved field";
	if (be16_to_cpu(header->id_bits) != 8 &&
	    be16_to_cpu(header->id_bits) != 16)
		return "ids have 8 or 16 bits";
	if (!header->nodes || be16_to_cpu(header->nodes) > IMAGE_NODES_MAX)
		return "a fabric has 1 to 8192 nodes";
	if (be16_to_cpu(header->links) > IMAGE_LINKS_MAX)
		return "a fabric has at most 16384 links";
	if (image_size(header, size) > IMAGE_SIZE_MAX)
		return "an image has at most 64 MiB";
	if (size != image_size(header, size))
		return "the image is not as long as its header says";
	return NULL;
}

static const char *check_name(const char *name)
{
	const size_t length = strnlen(name, IMAGE_NAME_SIZE);
	size_t i;

	if (!length || length == IMAGE_NAME_SIZE)
		return "a node's name has 1 to 31 bytes";
	/* Names go into the kernel's log. */
	for (i = 0; i < length; i++)
		if ((u8)name[i] < ' ' || name[i] == 0x7f)
			return "a node's name holds a control character";
	return NULL;
}

static const char *check_node(const struct image_node *node, u32 id_bits)
{
	const struct part *part = part_get(be16_to_cpu(node->part));
	const u16 id = be16_to_cpu(node->id);

	if (!part)
		return "a node is of an unknown part";
	if (be16_to_cpu(node->flags) & ~(IMAGE_NODE_HOST | IMAGE_NODE_NO_BAR))
		return "a node sets an unknown flag";
	if (be16_to_cpu(node->flags) & IMAGE_NODE_NO_BAR &&
	    part->kind != PART_TSI721)
		return "only a Tsi721 has an outbound BAR to go without";
	if (id != IMAGE_NO_ID) {
		if (part->kind == PART_SWITCH)
			return "a switch has no id";
		if (id >= 0xff && id_bits == 8)
			return "an 8-bit id is at most 0xfe";
		if (id >= 0xff && part->kind == PART_TSI721)
			return "a Tsi721 has 8-bit ids, so its own is at most 0xfe";
	}
	return check_name(node->name);
}

static const char *check_link(const struct image_link *link,
			      const struct image_node *nodes, u32 node_count)
{
	const u16 lanes = be16_to_cpu(link->lanes);
	u32 i;

	for (i = 0; i < ARRAY_SIZE(link->ends); i++) {
		const u16 node = be16_to_cpu(link->ends[i].node);

		if (node >= node_count)
			return "a link names a node that does not exist";
		if (be16_to_cpu(link->ends[i].port) >=
		    part_get(be16_to_cpu(nodes[node].part))->ports)
			return "a link names a port that its part does not have";
	}
	if (lanes != 1 && lanes != 2 && lanes != 4)
		return "a link has 1, 2 or 4 lanes";
	if (!image_rate_code(be16_to_cpu(link->mbaud)))
		return "a lane runs at 1.25, 2.5, 3.125, 5 or 6.25 Gbaud";
	return NULL;
}

/* Loading checks the tables, and that no name, id or port is used twice. */
const char *model_check_image(const void *image, size_t size)
{
	const struct image_header *header = image;
	const char *why = check_header(header, size);
	const struct image_node *nodes;
	u32 i;

	if (why)
		return why;

	nodes = image_nodes(header);
	for (i = 0; !why && i < be16_to_cpu(header->nodes); i++)
		why = check_node(&nodes[i], be16_to_cpu(header->id_bits));
	for (i = 0; !why && i < be16_to_cpu(header->links); i++)
		why = check_link(&image_links(header)[i], nodes,
				 be16_to_cpu(header->nodes));
	return why;
}
