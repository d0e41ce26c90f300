// SPDX-License-Identifier: MIT
/*
 * The model loads a good image, and says what is wrong with any other.
 *
 * riovc-test: unit -
 */
#include "model_bench.h"

static const char *verdict(const void *image, size_t size)
{
	/* Of the exact size, so that the sanitizer sees a read past it. */
	void *copy = malloc(size + !size);
	const struct model_config config = {};
	struct model *model;
	const char *why;

	MUST(!copy);
	memcpy(copy, image, size);
	if (!model_create(copy, size, &config, &bench_ops, NULL, &model,
			  &why)) {
		model_destroy(model);
		why = "good";
	}
	free(copy);
	return why;
}

static const char *verdict_with(size_t offset, u16 value)
{
	struct bench_image image = bench_image(1, 1250);
	const __be16 field = cpu_to_be16(value);

	memcpy((u8 *)&image + offset, &field, sizeof(field));
	return verdict(&image, sizeof(image));
}

#define WITH(field, value) \
	verdict_with(offsetof(struct bench_image, field), value)

TEST(the_bytes_are_fixed)
{
	static const u8 image[] = {
		'R',
		'I',
		'O',
		'F',
		0,
		1,
		0,
		0,
		0,
		16,
		0,
		1,
		0,
		0,
		0,
		0,
		'p',
		'e',
		/* part, id, board, flags */
		[48] = 0,
		1,
		0x12,
		0x34,
		0,
		7,
		0,
		1,
	};
	const struct model_config config = {};
	struct model_node_state state;
	const char *why;

	ASSERT_EQ(0, model_create(image, sizeof(image), &config, &bench_ops,
				  NULL, &bench.model, &why));
	model_describe(model_mport(bench.model, 0), &state);
	EXPECT_STREQ("pe", state.name);
	EXPECT_STREQ("mpc8548", part_get(state.part)->name);
	EXPECT_EQ(0x1234, state.id);
	EXPECT_EQ(7, state.board);
	EXPECT_EQ(MODEL_NODE_HOST, state.flags);
	EXPECT_TRUE(!model_mport(bench.model, 1));
}

TEST(bad_headers)
{
	EXPECT_STREQ("good", WITH(header.flags, IMAGE_COLD));
	EXPECT_STREQ("this is not a fabric image", WITH(header.magic, 0));
	EXPECT_STREQ("the image is of another version",
		     WITH(header.version, 2));
	EXPECT_STREQ("the image sets an unknown flag or a reserved field",
		     WITH(header.flags, 4));
	EXPECT_STREQ("ids have 8 or 16 bits", WITH(header.id_bits, 32));
	EXPECT_STREQ("a fabric has 1 to 8192 nodes", WITH(header.nodes, 0));
	EXPECT_STREQ("a fabric has 1 to 8192 nodes", WITH(header.nodes, 8193));
	EXPECT_STREQ("a fabric has at most 16384 links",
		     WITH(header.links, 16385));
	EXPECT_STREQ("the image is not as long as its header says",
		     WITH(header.links, LINKS - 1));
}

TEST(bad_nodes)
{
	struct bench_image image = bench_image(1, 1250);

	EXPECT_STREQ("a node is of an unknown part", WITH(nodes[1].part, 999));
	EXPECT_STREQ("a node sets an unknown flag", WITH(nodes[1].flags, 4));
	EXPECT_STREQ("only a Tsi721 has an outbound BAR to go without",
		     WITH(nodes[FSL_A].flags, IMAGE_NODE_NO_BAR));
	EXPECT_STREQ("a switch has no id", WITH(nodes[NEAR].id, 9));
	EXPECT_STREQ("an 8-bit id is at most 0xfe", WITH(nodes[1].id, 0xff));
	EXPECT_STREQ("two nodes have the same id", WITH(nodes[1].id, ID(0)));
	EXPECT_STREQ("a node's name has 1 to 31 bytes", WITH(nodes[1].name, 0));
	EXPECT_STREQ("a node's name holds a control character",
		     WITH(nodes[1].name, 'a' << 8 | '\n'));

	memcpy(image.nodes[1].name, "TSI_A", 5);
	EXPECT_STREQ("two nodes have the same name",
		     verdict(&image, sizeof(image)));
	memset(image.nodes[1].name, 'x', IMAGE_NAME_SIZE);
	EXPECT_STREQ("a node's name has 1 to 31 bytes",
		     verdict(&image, sizeof(image)));
	image.header.id_bits = cpu_to_be16(16);
	image.nodes[TSI_A].id = cpu_to_be16(0x100);
	EXPECT_STREQ("a Tsi721 has 8-bit ids, so its own is at most 0xfe",
		     verdict(&image, sizeof(image)));
}

TEST(bad_links)
{
	EXPECT_STREQ("a link names a node that does not exist",
		     WITH(links[0].ends[1].node, NODES));
	EXPECT_STREQ("a link names a port that its part does not have",
		     WITH(links[0].ends[0].port, 1));
	EXPECT_STREQ("a port is used twice", WITH(links[1].ends[1].port, 0));
	EXPECT_STREQ("a port is used twice", WITH(links[5].ends[1].node, NEAR));
	EXPECT_STREQ("a link has 1, 2 or 4 lanes", WITH(links[0].lanes, 3));
	EXPECT_STREQ("a lane runs at 1.25, 2.5, 3.125, 5 or 6.25 Gbaud",
		     WITH(links[0].mbaud, 0));
}

struct image_with_tables {
	struct bench_image fabric;
	struct image_tables tables;
	struct image_row row;
	struct image_write write;
};

static const char *tables_verdict(u16 switch_node, u16 first, u16 node,
				  u32 address, u32 writes)
{
	struct image_with_tables image = {
		bench_image(1, 1250),
		{ cpu_to_be32(1), cpu_to_be32(writes) },
		{ .node = cpu_to_be16(switch_node),
		  .first = cpu_to_be16(first) },
		{ .node = cpu_to_be16(node), .address = cpu_to_be32(address) },
	};

	image.fabric.header.flags = cpu_to_be16(IMAGE_TABLES);
	return verdict(&image, sizeof(image));
}

TEST(bad_tables)
{
	const char *route =
		"a route is for a switch or an id that the fabric does not have";
	const char *write =
		"a write is not to a multicast or forwarding register";

	EXPECT_STREQ("good", tables_verdict(FAR, 192, FAR, 0x88, 1));
	EXPECT_STREQ("good", tables_verdict(FAR, 0, DSP, 0x02d000ac, 1));
	EXPECT_STREQ(route, tables_verdict(FAR, 193, FAR, 0x88, 1));
	EXPECT_STREQ(route, tables_verdict(DSP, 0, FAR, 0x88, 1));
	EXPECT_STREQ(route, tables_verdict(NODES, 0, FAR, 0x88, 1));
	EXPECT_STREQ(write, tables_verdict(FAR, 0, FAR, 0x8c, 1));
	EXPECT_STREQ(write, tables_verdict(FAR, 0, DSP, 0x02d000b0, 1));
	EXPECT_STREQ(write, tables_verdict(FAR, 0, TSI_A, 0x88, 1));
	EXPECT_STREQ(write, tables_verdict(FAR, 0, NODES, 0x88, 1));
	EXPECT_STREQ("the image is not as long as its header says",
		     tables_verdict(FAR, 0, FAR, 0x88, 2));
	EXPECT_STREQ("the image is not as long as its header says",
		     WITH(header.flags, IMAGE_TABLES));
	EXPECT_STREQ("an image has at most 64 MiB",
		     tables_verdict(FAR, 0, FAR, 0x88, 0x10000001));
}

TEST(every_cut_and_every_flipped_bit_gets_a_verdict)
{
	struct bench_image image = bench_image(1, 1250);
	u8 *bytes = (u8 *)&image;
	size_t i;

	for (i = 0; i < sizeof(image); i++)
		EXPECT_STRNE("good", verdict(&image, i));
	for (i = 0; i < 8 * sizeof(image); i++) {
		bytes[i / 8] ^= 1 << i % 8;
		EXPECT_TRUE(verdict(&image, sizeof(image)) != NULL);
		bytes[i / 8] ^= 1 << i % 8;
	}
}

TEST_HARNESS_MAIN
