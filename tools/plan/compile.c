// SPDX-License-Identifier: MIT
/* From a plan to the image that the fabric model loads. */
#include <stdio.h>
#include <stdlib.h>

#include <common/dsp.h>

#include "sim/model/image.h"
#include "tools/plan/store.h"

#define ROWS_MAX ((U16_MAX + 1) / IMAGE_ROW_IDS)

struct compiler {
	const struct plan *plan;
	struct riovc_tables *tables; /* NULL for a cold fabric */
	FILE *out;
	u32 rows;
	u32 writes;
};

static int check_limits(const struct plan *plan, const struct blame *blame)
{
	u32 i;

	if (plan->node_count > IMAGE_NODES_MAX)
		return plan_refuse(blame, plan->nodes[IMAGE_NODES_MAX].line,
				   "a simulated fabric has at most %d nodes",
				   IMAGE_NODES_MAX);
	if (plan->link_count > IMAGE_LINKS_MAX)
		return plan_refuse(blame, plan->links[IMAGE_LINKS_MAX].line,
				   "a simulated fabric has at most %d links",
				   IMAGE_LINKS_MAX);
	for (i = 0; i < plan->node_count; i++)
		if (strlen(plan->nodes[i].name) >= IMAGE_NAME_SIZE)
			return plan_refuse(
				blame, plan->nodes[i].line,
				"a simulated node's name is at most %d bytes",
				IMAGE_NAME_SIZE - 1);
	return 0;
}

/* A board is known by its first node, counted from 1. */
static u16 board_number(const struct plan *plan, const struct plan_node *node)
{
	const struct plan_node *first = plan->nodes;

	if (!node->board)
		return 0;
	while (!first->board || strcasecmp(first->board, node->board) != 0)
		first++;
	return first->index + 1;
}

static void put_header(const struct compiler *compiler)
{
	const struct plan *plan = compiler->plan;
	const struct image_header header = {
		.magic = cpu_to_be32(IMAGE_MAGIC),
		.version = cpu_to_be16(IMAGE_VERSION),
		.flags = cpu_to_be16(compiler->tables ? IMAGE_TABLES :
							IMAGE_COLD),
		.id_bits = cpu_to_be16(plan->id_bits),
		.nodes = cpu_to_be16(plan->node_count),
		.links = cpu_to_be16(plan->link_count),
	};

	fwrite(&header, sizeof(header), 1, compiler->out);
}

static void put_node(const struct compiler *compiler,
		     const struct plan_node *node)
{
	const struct plan *plan = compiler->plan;
	struct image_node out = {
		.part = cpu_to_be16(part_find(node->part->name)),
		.id = cpu_to_be16(node->id == RIOVC_ID_NONE ? IMAGE_NO_ID :
							      node->id),
		.board = cpu_to_be16(board_number(plan, node)),
		.flags = cpu_to_be16(
			(node == plan->host ? IMAGE_NODE_HOST : 0) |
			(node->no_outbound_windows ? IMAGE_NODE_NO_BAR : 0)),
	};

	memcpy(out.name, node->name, strlen(node->name));
	fwrite(&out, sizeof(out), 1, compiler->out);
}

static void put_link(const struct compiler *compiler,
		     const struct plan_link *link)
{
	struct image_link out = { .lanes = cpu_to_be16(link->lanes),
				  .mbaud = cpu_to_be16(link->mbaud) };

	for (int i = 0; i < 2; i++) {
		out.ends[i].node = cpu_to_be16(link->ends[i].node->index);
		out.ends[i].port = cpu_to_be16(link->ends[i].number);
	}
	fwrite(&out, sizeof(out), 1, compiler->out);
}

/* A row with no route is left out. */
static void put_row(struct compiler *compiler, u32 node, u32 first)
{
	struct image_row row = { .node = cpu_to_be16(node),
				 .first = cpu_to_be16(first) };
	bool used = false;

	for (u32 i = 0; i < IMAGE_ROW_IDS; i++) {
		const int port = riovc_tables_route(compiler->tables, node,
						    first + i);

		row.ports[i] = port < 0 ? REG_ROUTE_UNSET : port;
		used |= port >= 0;
	}
	if (used)
		compiler->rows += fwrite(&row, sizeof(row), 1, compiler->out);
}

static bool is_too_large(const struct compiler *compiler)
{
	return ftello(compiler->out) > IMAGE_SIZE_MAX;
}

/* @planned marks the rows that hold an id of the plan. No other is asked for. */
static void put_routes(struct compiler *compiler, const struct plan_node *node,
		       const bool *planned)
{
	bool wanted[ROWS_MAX];

	memcpy(wanted, planned, sizeof(wanted));
	for (u32 i = 0; i < node->range_count; i++)
		for (u32 row = node->ranges[i].first / IMAGE_ROW_IDS;
		     row <= node->ranges[i].last / IMAGE_ROW_IDS; row++)
			wanted[row] = true;
	for (u32 row = 0; row < ROWS_MAX; row++)
		if (wanted[row])
			put_row(compiler, node->index, row * IMAGE_ROW_IDS);
}

static void put_rows(struct compiler *compiler)
{
	const struct plan *plan = compiler->plan;
	bool planned[ROWS_MAX] = {};

	for (u32 i = 0; i < plan->node_count; i++)
		if (plan->nodes[i].id != RIOVC_ID_NONE)
			planned[plan->nodes[i].id / IMAGE_ROW_IDS] = true;
	for (u32 i = 0; i < plan->multicast_count; i++)
		planned[plan->multicasts[i].id / IMAGE_ROW_IDS] = true;
	for (u32 i = 0; i < plan->node_count && !is_too_large(compiler); i++)
		if (plan->nodes[i].part->kind == PART_SWITCH)
			put_routes(compiler, &plan->nodes[i], planned);
}

static void put_write(struct compiler *compiler, u32 node, u32 address,
		      u32 mask, u32 value)
{
	const struct image_write write = {
		.node = cpu_to_be16(node),
		.address = cpu_to_be32(address),
		.mask = cpu_to_be32(mask),
		.value = cpu_to_be32(value),
	};

	compiler->writes += fwrite(&write, sizeof(write), 1, compiler->out);
}

/* An id is associated in the size in which its sender sends it. */
static void put_mask(struct compiler *compiler, const struct plan_node *node,
		     u32 number)
{
	const struct plan_multicast *multicast =
		&compiler->plan->multicasts[number];
	const int mask = riovc_tables_mask(compiler->tables, node->index,
					   number);
	const bool wide = compiler->plan->id_bits == 16 &&
			  multicast->from->part->kind != PART_TSI721;

	if (mask < 0)
		return;
	for (u32 port = 0; port < node->ports; port++)
		if (riovc_tables_mask_has(compiler->tables, node->index, number,
					  port))
			put_write(compiler, node->index, REG_MASK_PORT, U32_MAX,
				  REG_PUT(REG_MASK_PORT_MASK, mask) |
					  REG_PUT(REG_MASK_PORT_PORT, port) |
					  REG_MASK_PORT_ADD);
	if (!wide && multicast->id > UINT8_MAX)
		return;
	put_write(compiler, node->index, REG_ASSOCIATE_SELECT, U32_MAX,
		  REG_PUT(REG_ASSOCIATE_SELECT_ID, multicast->id) | mask);
	put_write(compiler, node->index, REG_ASSOCIATE, U32_MAX,
		  REG_ASSOCIATE_ADD | (wide ? REG_ASSOCIATE_DEV16 : 0));
}

static void put_writes(struct compiler *compiler, const struct plan_node *node)
{
	struct riovc_dsp_register reg;

	if (part_masks(node->part))
		for (u32 i = 0; i < compiler->plan->multicast_count; i++)
			put_mask(compiler, node, i);
	if (!dsp_family_of(node->part))
		return;
	for (u32 i = 0;
	     !riovc_tables_dsp(compiler->tables, node->index, i, &reg); i++)
		if (!reg.unused)
			put_write(compiler, node->index, reg.address, reg.mask,
				  reg.value);
}

/* It leaves the tables' counts as 0. */
static void put_image(struct compiler *compiler)
{
	const struct plan *plan = compiler->plan;
	const struct image_tables counts = {};

	put_header(compiler);
	for (u32 i = 0; i < plan->node_count; i++)
		put_node(compiler, &plan->nodes[i]);
	for (u32 i = 0; i < plan->link_count; i++)
		put_link(compiler, &plan->links[i]);
	if (!compiler->tables)
		return;
	fwrite(&counts, sizeof(counts), 1, compiler->out);
	put_rows(compiler);
	for (u32 i = 0; i < plan->node_count; i++)
		put_writes(compiler, &plan->nodes[i]);
}

static int make_image(struct compiler *compiler, const struct blame *blame,
		      void **image, size_t *size)
{
	char *bytes = NULL;
	bool failed;

	compiler->out = open_memstream(&bytes, size);
	if (!compiler->out)
		return plan_no_memory(blame);
	put_image(compiler);
	failed = ferror(compiler->out);
	if (fclose(compiler->out) || failed) {
		free(bytes);
		return plan_no_memory(blame);
	}
	if (*size > IMAGE_SIZE_MAX) {
		free(bytes);
		return plan_refuse(
			blame, 0,
			"a simulated fabric has at most %u MiB of tables; keep its ids closer together, or start it cold",
			IMAGE_SIZE_MAX >> 20);
	}
	if (compiler->tables)
		*(struct image_tables *)image_tables((void *)bytes) =
			(struct image_tables){ cpu_to_be32(compiler->rows),
					       cpu_to_be32(compiler->writes) };
	*image = bytes;
	return 0;
}

int plan_compile(const struct plan *plan, bool cold, void **image, size_t *size,
		 struct plan_error *error)
{
	const struct blame blame = { plan->source, error };
	struct compiler compiler = { .plan = plan };
	struct riovc_layout *layout = NULL;
	int status = check_limits(plan, &blame);

	if (!status && !cold)
		status = plan_layout(plan, &layout, error);
	if (layout && riovc_tables_compute(layout, NULL, &compiler.tables))
		status = plan_no_memory(&blame);
	if (!status)
		status = make_image(&compiler, &blame, image, size);
	riovc_tables_free(compiler.tables);
	riovc_layout_free(layout);
	return status;
}
