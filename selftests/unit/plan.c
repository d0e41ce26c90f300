// SPDX-License-Identifier: MIT
/*
 * Good plans: what they load as, however they were saved, and their images.
 *
 * riovc-test: unit
 */
#include <common/parts.h>

#include "selftests/support/harness.h"
#include "tools/plan/plan.h"

FIXTURE(example)
{
	struct plan_error error;
	struct plan *plan;
};

FIXTURE_SETUP(example)
{
	ASSERT_EQ(0, plan_load("selftests/plans/example.yaml", &self->plan,
			       &self->error));
}

FIXTURE_TEARDOWN(example)
{
	plan_free(self->plan);
}

TEST_F(example, nodes_and_links)
{
	const struct plan *plan = self->plan;
	const struct plan_node *nodes = plan->nodes;

	ASSERT_EQ(5U, plan->node_count);
	EXPECT_EQ(3U, plan->mport_count);
	EXPECT_EQ(&nodes[0], plan->host);
	EXPECT_STREQ("c6472", nodes[3].part->name);
	EXPECT_EQ(0x10U, nodes[3].id);
	EXPECT_EQ(-1, nodes[3].mport);
	EXPECT_EQ(9U, nodes[3].line);
	EXPECT_EQ(RIOVC_ID_NONE, nodes[4].id);

	ASSERT_EQ(4U, plan->link_count);
	EXPECT_EQ(4U, plan->links[0].lanes);
	EXPECT_EQ(5000U, plan->links[0].mbaud);
	EXPECT_EQ(1U, plan->links[2].lanes);
	EXPECT_EQ(1250U, plan->links[2].mbaud);
	EXPECT_EQ(&plan->links[3], nodes[4].links[3]);
	EXPECT_EQ(NULL, nodes[4].links[17]);
}

TEST_F(example, channels_groups_and_multicast)
{
	const struct plan *plan = self->plan;
	const struct plan_channel *channel = plan_channel_by_name(plan,
								  "range-data");
	const struct plan_multicast *sync = plan->multicasts;
	const struct plan_node *nodes = plan->nodes;

	ASSERT_NE(NULL, channel);
	EXPECT_EQ(64U, channel->window);
	EXPECT_EQ(&nodes[2], plan_channel_peer(channel, &nodes[1]));
	EXPECT_EQ(&nodes[1], plan_channel_peer(channel, &nodes[2]));
	EXPECT_EQ(NULL, plan_channel_peer(channel, &nodes[0]));
	EXPECT_EQ(NULL, plan_channel_by_name(plan, "nav"));

	ASSERT_EQ(1U, plan->group_count);
	ASSERT_EQ(3U, plan->groups->members.count);
	EXPECT_EQ(&nodes[2], plan->groups->members.nodes[2]);
	EXPECT_EQ(NULL, plan->groups->multicast);

	ASSERT_EQ(1U, plan->multicast_count);
	EXPECT_EQ(0x80U, sync->id);
	EXPECT_EQ(&nodes[0], sync->from);
	EXPECT_EQ(&nodes[3], sync->members.nodes[1]);
	EXPECT_EQ(0x80000000U, sync->address);
	EXPECT_EQ(0x10000U, sync->size);
}

TEST_F(example, look_ups)
{
	const struct plan *plan = self->plan;
	const struct plan_node *node;
	struct plan_port port;

	EXPECT_EQ(&plan->nodes[1], plan_node_by_name(plan, "PE1"));
	EXPECT_EQ(&plan->nodes[2], plan_node_by_mport(plan, 2));
	EXPECT_EQ(NULL, plan_node_by_mport(plan, 3));
	EXPECT_EQ(NULL, plan_node_by_id(plan, 0x80));
	EXPECT_EQ(NULL, plan_node_by_id(plan, RIOVC_ID_NONE));

	ASSERT_EQ(0, plan_parse_node(plan, "0X10", &node, &self->error));
	EXPECT_STREQ("dsp0", node->name);
	EXPECT_EQ(-EINVAL,
		  plan_parse_node(plan, "0x100000001", &node, &self->error));
	EXPECT_EQ(-EINVAL,
		  plan_parse_node(plan, "a\033[m", &node, &self->error));
	EXPECT_STREQ("the plan has no node named 'a?[m'", self->error.text);

	ASSERT_EQ(0, plan_parse_port(plan, "Sw0/0x11", &port, &self->error));
	EXPECT_EQ(&plan->nodes[4], port.node);
	EXPECT_EQ(17U, port.number);
	EXPECT_EQ(-EINVAL,
		  plan_parse_port(plan, "sw0/18", &port, &self->error));
	EXPECT_STREQ("sw0 has no port 18, only ports 0 to 17",
		     self->error.text);
}

static const char clean[] =
	"version: 1\n"
	"id-bits: 16\n"
	"nodes:\n"
	"  - {name: a, part: tsi721, id: 1, role: host, board: one}\n"
	"  - {name: b, part: mpc8548, id: 0x1a2, board: one}\n"
	"links:\n"
	"  - {ends: [b/0, a/0], lanes: 2, gbaud: 2.5}\n";

static const struct {
	u8 header[16];
	struct {
		char name[32];
		u8 part_id_board_flags[8];
	} nodes[2];
	u8 ends[8];
	u8 lanes_mbaud[4];
} clean_image = {
	.header = { 'R', 'I', 'O', 'F', 0, 1, 0, 1, 0, 16, 0, 2, 0, 1, 0, 0 },
	.nodes[0] = { "a", { 0, 0, 0x00, 0x01, 0, 1, 0, 1 } },
	.nodes[1] = { "b", { 0, 1, 0x01, 0xa2, 0, 1, 0, 0 } },
	.ends = { 0, 1, 0, 0, 0, 0, 0, 0 },
	.lanes_mbaud = { 0, 2, 0x09, 0xc4 },
};

static bool means_clean(const void *text, size_t size)
{
	struct plan_error error = { "another image" };
	struct plan *plan = NULL;
	void *image = NULL;
	const bool same = !plan_parse("p", text, size, &plan, &error) &&
			  !plan_compile(plan, true, &image, &size, &error) &&
			  size == sizeof(clean_image) &&
			  !memcmp(image, &clean_image, size);

	if (!same)
		printf("# %s\n", error.text);
	free(image);
	plan_free(plan);
	return same;
}

TEST(the_image_is_these_bytes)
{
	EXPECT_TRUE(means_clean(clean, strlen(clean)));
}

TEST(encodings_and_line_ends)
{
	static const char *const breaks[] = { "\r\n", "\r", " \t\n\n" };
	u8 text[4 * sizeof(clean)];
	size_t i, size;
	const char *at;

	for (i = 0; i < ARRAY_SIZE(breaks); i++) {
		char *end = stpcpy((char *)text, "\xef\xbb\xbf");

		for (at = clean; *at; at++)
			end = *at == '\n' ? stpcpy(end, breaks[i]) :
					    mempcpy(end, at, 1);
		EXPECT_TRUE(means_clean(text, (u8 *)end - text));
	}

	/* UTF-16, in each byte order. */
	for (i = 0; i < 2; i++) {
		memset(text, 0, sizeof(text));
		text[i] = 0xff;
		text[!i] = 0xfe;
		for (at = clean, size = 2; *at; at++, size += 2)
			text[size + i] = *at;
		EXPECT_TRUE(means_clean(text, size));
	}
}

TEST(other_spellings)
{
	static const char *const texts[] = {
		"%YAML 1.1\n---\n"
		"Links:\n- Ends:\n  - B / 0\n  - 1/0\n  LANES: '2'\n  GBaud: 2.50\n"
		"Nodes:\n"
		"- Name: ' a '\n  Part: Tsi721\n  ID: 01\n  Role: HOST\n  Board: One\n"
		"- name:\tb\n  part: MPC8548\n  id: \"0X01_A2\"\n  role:\n  board: one\n"
		"channels:\ngroups: []\nmulticast: ~\n"
		"ID_BITS: 16.0\nVersion: 1.0\n---\n",

		"{\"version\":1,\"id-bits\":16,\"nodes\":[\n"
		"\t{\"name\":\"a\",\"part\":\"tsi721\",\"id\":1,\"role\":\"host\",\"board\":\"one\"},\n"
		"\t{\"name\":\"b\",\"part\":\"mpc8548\",\"id\":418,\"board\":\"one\"}],\n"
		"\"links\":[{\"ends\":[\"b\\/0\",\"a/0\"],\"lanes\":2,\"gbaud\":2.5}]}",

		"version: 1\nid-bits: 16\nnodes:\n"
		"- &a {name: a, part: tsi721, id: 1, role: host, board: one}\n"
		"- {<<: *a, name: b, part: mpc8548, id: 418, role: null}\n"
		"links: [{ends: [b/0, a/0], <<: [{lanes: 2}, {lanes: 1, gbaud: 2.5}]}]",
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(texts); i++)
		EXPECT_TRUE(means_clean(texts[i], strlen(texts[i])));
}

TEST(names_stay_as_they_were_written)
{
	static const char text[] =
		"version: 1\n"
		"nodes: [{name: '<\"%s\">', part: fpga, id: 1}, {name: No, part: fpga, id: 2}]\n"
		"groups: [{name: Größe, members: [2, 1], multicast: M}]\n"
		"multicast: [{name: m, id: 3, from: no, members: [1], address: 0, size: 8}]\n";
	struct plan_error error;
	struct plan *plan;

	ASSERT_EQ(0, plan_parse("p", text, strlen(text), &plan, &error));
	EXPECT_STREQ("<\"%s\">", plan->nodes[0].name);
	EXPECT_STREQ("No", plan->nodes[1].name);
	EXPECT_STREQ("Größe", plan->groups->name);
	EXPECT_EQ(plan->multicasts, plan->groups->multicast);
	EXPECT_EQ(NULL, plan->host);
	plan_free(plan);
}

/* Anything quadratic in it would run into the harness's time limit. */
TEST(the_largest_plan_loads_but_is_not_simulated)
{
	const u32 count = PLAN_NODES_MAX;
	struct plan_error error;
	struct plan *plan;
	size_t size;
	void *image;
	char *text;
	FILE *file = open_memstream(&text, &size);
	u32 i;

	ASSERT_NE(NULL, file);
	fputs("version: 1\nid-bits: 16\nnodes:\n", file);
	for (i = 0; i < count; i++)
		fprintf(file, "- {name: &n%u dsp%05u, part: c6472, id: %u}\n",
			i, i, i);
	fputs("links:\n", file);
	for (i = 1; i < count; i++)
		fprintf(file, "- ends: [dsp%05u/1, dsp%05u/0]\n", i - 1, i);
	fputs("groups:\n- name: all\n  members:\n", file);
	for (i = 0; i < count; i++)
		fprintf(file, "  - *n%u\n", i);
	ASSERT_EQ(0, fclose(file));

	ASSERT_EQ(0, plan_parse("p", text, size, &plan, &error));
	EXPECT_EQ(count - 1, plan->link_count);
	EXPECT_EQ(count, plan->groups->members.count);
	EXPECT_STREQ("dsp65534", plan_node_by_id(plan, 0xfffe)->name);
	EXPECT_EQ(-EINVAL, plan_compile(plan, false, &image, &size, &error));
	EXPECT_STREQ("p:8196: a simulated fabric has at most 8192 nodes",
		     error.text);
	plan_free(plan);
	free(text);
}

TEST_HARNESS_MAIN
