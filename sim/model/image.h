/* SPDX-License-Identifier: MIT */
/*
 * A fabric as the model loads it: a header, the nodes, the links and perhaps
 * tables, with no gaps. It is big-endian, since one machine makes it for another.
 * Reserved fields are zero.
 *
 * If an image is not cold and has no tables, the model gives each switch a
 * shortest route to every id that switches alone lead to.
 */
#ifndef RIOVC_MODEL_IMAGE_H
#define RIOVC_MODEL_IMAGE_H

#include <common/base.h>

#define IMAGE_MAGIC 0x52494f46 /* "RIOF" */
#define IMAGE_VERSION 1

#define IMAGE_NODES_MAX 8192
#define IMAGE_LINKS_MAX 16384
#define IMAGE_SIZE_MAX (64U << 20)
#define IMAGE_NAME_SIZE 32
#define IMAGE_NO_ID 0xffff

/* As at power-on: no ids, no routes, and ports that pass only maintenance. */
#define IMAGE_COLD (1U << 0)
#define IMAGE_TABLES (1U << 1)

struct image_header {
	__be32 magic;
	__be16 version;
	__be16 flags;
	__be16 id_bits; /* 8 or 16 */
	__be16 nodes; /* at least 1 */
	__be16 links;
	__be16 reserved;
};

#define IMAGE_NODE_HOST (1U << 0)
#define IMAGE_NODE_NO_BAR (1U << 1) /* a Tsi721 with no outbound windows */

struct image_node {
	char name[IMAGE_NAME_SIZE]; /* terminated; unique in any letter case */
	__be16 part; /* see common/parts.h */
	/* Unique. None for a switch, and below 0xff for a Tsi721. */
	__be16 id;
	__be16 board; /* mports of one computer share a number other than 0 */
	__be16 flags;
};

struct image_end {
	__be16 node; /* counts from 0, in the image's order */
	__be16 port;
};

struct image_link {
	struct image_end ends[2];
	__be16 lanes; /* 1, 2 or 4 */
	__be16 mbaud; /* one that image_rate_code() knows */
};

/* Its rows follow, and then its writes. */
struct image_tables {
	__be32 rows;
	__be32 writes;
};

#define IMAGE_ROW_IDS 64

/* Part of a switch's route table. */
struct image_row {
	__be16 node;
	__be16 first; /* id */
	u8 ports[IMAGE_ROW_IDS];
};

/* To a switch's multicast register, or a DSP's forwarding register. */
struct image_write {
	__be16 node;
	__be16 reserved;
	__be32 address; /* in configuration space, or the DSP's memory map */
	__be32 mask; /* the other bits are kept */
	__be32 value;
};

/* Without tables. */
#define IMAGE_SIZE(nodes, links)                                             \
	(sizeof(struct image_header) + (nodes) * sizeof(struct image_node) + \
	 (links) * sizeof(struct image_link))

static inline const struct image_node *image_nodes(
	const struct image_header *header)
{
	return (const void *)(header + 1);
}

static inline const struct image_link *image_links(
	const struct image_header *header)
{
	return (const void *)(image_nodes(header) + be16_to_cpu(header->nodes));
}

static inline const struct image_tables *image_tables(
	const struct image_header *header)
{
	return (const void *)(image_links(header) + be16_to_cpu(header->links));
}

/*
 * How long the image says that it is, for a reader that gets it in pieces and
 * has @length bytes, the header among them. With more, it may say more.
 */
static inline u64 image_size(const struct image_header *header, size_t length)
{
	u64 size = IMAGE_SIZE(be16_to_cpu(header->nodes),
			      be16_to_cpu(header->links));
	const struct image_tables *tables;

	if (!(be16_to_cpu(header->flags) & IMAGE_TABLES))
		return size;
	size += sizeof(*tables);
	if (length < size)
		return size;
	tables = image_tables(header);
	return size +
	       (u64)be32_to_cpu(tables->rows) * sizeof(struct image_row) +
	       (u64)be32_to_cpu(tables->writes) * sizeof(struct image_write);
}

/* In Mbaud, by its code in a port's control 2 register; or 0. */
static inline u32 image_rate(u32 code)
{
	static const u16 rates[] = { 0, 1250, 2500, 3125, 5000, 6250 };

	return code < ARRAY_SIZE(rates) ? rates[code] : 0;
}

/* The standard's code for a lane rate, or 0 if the model has no such rate. */
static inline u32 image_rate_code(u32 mbaud)
{
	u32 code;

	for (code = 1; image_rate(code); code++)
		if (image_rate(code) == mbaud)
			return code;
	return 0;
}

#endif
