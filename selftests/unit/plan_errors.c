// SPDX-License-Identifier: MIT
/*
 * Bad plans: each names its line and its cause.
 *
 * riovc-test: unit
 */
#include "selftests/support/harness.h"
#include "tools/plan/plan.h"

/* Five lines, so that what follows is on line 6. */
#define NODES                                            \
	"version: 1\nnodes:\n"                           \
	"- {name: a, part: tsi721, id: 1, role: host}\n" \
	"- {name: b, part: mpc8548, id: 2}\n"            \
	"- {name: sw, part: tsi578}\n"
#define NODE(keys) NODES "- {" keys "}"
#define LINK(keys) NODES "links: [{" keys "}]"
#define CHANNEL(keys) NODES "channels: [{" keys "}]"
#define GROUP(keys) NODES "groups: [{" keys "}]"
#define MULTICAST(keys) NODES "multicast: [{name: m, members: [b], " keys "}]"
#define SIXTEEN "0123456789abcdef"

struct bad_plan {
	const char *text;
	const char *message; /* its start */
};

static bool refused(const void *text, size_t size, const char *message)
{
	struct plan_error error = { "accepted" };
	struct plan *plan = NULL;
	void *image = NULL;
	int status = plan_parse("p", text, size, &plan, &error);

	if (!status)
		status = plan_compile(plan, false, &image, &size, &error);
	plan_free(plan);
	free(image);
	if (status == -EINVAL && !strncmp(error.text, message, strlen(message)))
		return true;
	printf("# wanted: %s\n#    got: %s\n", message, error.text);
	return false;
}

static int wrong_answers(const struct bad_plan *bad, size_t count)
{
	int wrong = 0;

	for (; count--; bad++)
		wrong += !refused(bad->text, strlen(bad->text), bad->message);
	return wrong;
}

TEST(yaml)
{
	static const struct bad_plan bad[] = {
		{ "# nothing\n", "p:1: the plan is empty" },
		{ "\n- a\n", "p:2: a plan is a YAML mapping" },
		{ NODES "\t- {name: c}",
		  "p:6: a tab, where YAML allows only spaces" },
		{ NODES "- {name: c\n- {name: d}",
		  "p:7: did not find expected ',' or '}' while parsing a flow mapping that starts on line 6" },
		{ NODES "# caf\xe9\n",
		  "p:6: incomplete UTF-8 octet sequence; save the plan as UTF-8" },
		{ "# \xc2\xa0```\nversion:\xc2\xa0 1\nnodes: []",
		  "p:2: a no-break space" },
		{ NODE("name: c\xe2\x80\x8b, part: fpga, id: 3"),
		  "p:6: a zero-width space" },
		{ "```yaml\n" NODES "```\n", "p:1: a Markdown fence" },
		{ NODES "---\nversion: 1", "p:7: a second YAML document" },
		{ NODES "- *c", "p:6: the alias *c has no anchor before it" },
		{ NODES "- &c [*c]",
		  "p:6: the alias *c is inside its own anchor" },
		{ NODE("name: \"c\\0d\""),
		  "p:6: 'c' holds a tab, a line break or another control" },
		{ NODE("name: \"c\\e[m\\x9b\""), "p:6: 'c?[m?\?' holds" },
		{ NODE("[a]: 1"),
		  "p:6: a key must be a single value, but is a list" },
		{ NODE("<<: 1"), "p:6: a node must be a mapping, not '1'" },
	};

	EXPECT_EQ(0, wrong_answers(bad, ARRAY_SIZE(bad)));
}

TEST(top_level)
{
	static const struct bad_plan bad[] = {
		{ "nodes: []", "p:1: a plan needs 'version'" },
		{ "new-key: 1\nversion: 2",
		  "p:2: the plan is of version 2, and this riovc reads version 1" },
		{ "version: one", "p:1: version 'one' is not a whole number" },
		{ "version: 1.5", "p:1: version '1.5' is not a whole number" },
		{ "version: 1", "p:1: a plan needs 'nodes'" },
		{ "version: 1\nnodes: []",
		  "p:2: a plan has from 1 to 65535 nodes, not 0" },
		{ "version: 1\nnodes: {a: b}",
		  "p:2: nodes must be a list, but is a mapping" },
		{ NODES "link: []",
		  "p:6: unknown key 'link'; a plan takes version, nodes, links, channels, multicast, groups, id-bits" },
		{ NODES "Nodes: []",
		  "p:6: the key 'Nodes' is given twice, first on line 2" },
		{ NODES "id-bits: 12", "p:6: id-bits is 8 or 16, not 12" },
	};

	EXPECT_EQ(0, wrong_answers(bad, ARRAY_SIZE(bad)));
}

TEST(nodes)
{
	static const struct bad_plan bad[] = {
		{ NODES "-", "p:6: a node must be a mapping, but is empty" },
		{ NODE("part: fpga"), "p:6: a node needs 'name'" },
		{ NODE("name: c, part: fpga, id:3"),
		  "p:6: unknown key 'id:3' (a colon needs a space after it)" },
		{ NODES "- name: c\n  part: fpga\n  port: 3",
		  "p:8: unknown key 'port'; a node takes name, part, id, role, board, outbound-windows" },
		{ NODE("name: c, part: fpga, id: 3, outbound-windows: false"),
		  "p:6: c is no tsi721, so it cannot take 'outbound-windows'" },
		{ NODE("name: c, part: tsi721, id: 3, outbound-windows: 0"),
		  "p:6: outbound-windows is true or false, not '0'" },
		{ NODE("name: c, part: fpga, id: 3, accept-all: true"),
		  "p:6: c is no c6472 or c6678, so it cannot take 'accept-all'" },
		{ NODE("name: c, part: c6472, id: 3, accept-all: all"),
		  "p:6: accept-all is true or false, not 'all'" },
		{ NODE("name: c, part: fpga, id: 3, routes: []"),
		  "p:6: c is no switch, c6472 or c6678" },
		{ NODE("name: c, part: tsi578, routes: [{first: 1}]"),
		  "p:6: a route needs 'port'" },
		{ NODE("name: c, part: tsi578, routes: [{first: 1, port: 16}]"),
		  "p:6: port 16 is not from 0 to 15" },
		{ NODE("name: c, part: tsi578, routes: [{first: 5, last: 4, port: 1}]"),
		  "p:6: last 4 is not from 5 to 255" },
		{ NODE("name: A, part: fpga"),
		  "p:6: the name 'A' is already used on line 3" },
		{ NODE("name: c/d, part: fpga"),
		  "p:6: the name 'c/d' has a /" },
		{ NODE("name: 0x10, part: fpga"),
		  "p:6: the name '0x10' would be taken for an id" },
		{ NODE("part: fpga, name: " SIXTEEN SIXTEEN SIXTEEN SIXTEEN),
		  "p:6: name '" SIXTEEN },
		{ NODE("part: fpga, id: 3, name: " SIXTEEN SIXTEEN),
		  "p:6: a simulated node's name is at most 31 bytes" },
		{ NODE("name: c, part: tsi722"),
		  "p:6: unknown part 'tsi722'; the parts are tsi721, mpc8548," },
		{ NODE("name: c, part: fpga"),
		  "p:6: c is an endpoint, and needs 'id'" },
		{ NODE("name: c, part: tsi578, id: 3"),
		  "p:6: c is a switch, which has no id" },
		{ NODE("name: c, part: fpga, id: 0x2"),
		  "p:6: the id 0x2 is already used on line 4" },
		{ NODE("name: c, part: fpga, id: 255"),
		  "p:6: id 255 is above 0xfe, and needs id-bits: 16" },
		{ NODE("name: c, part: fpga, id: 0xffff"),
		  "p:6: id 0xffff is not from 0 to 65534" },
		{ NODE("name: c, part: tsi721, id: 255") "\nid-bits: 16",
		  "p:6: a tsi721's id is at most 0xfe" },
		{ NODE("name: c, part: fpga, id: -1"),
		  "p:6: id '-1' is not a whole number" },
		{ NODE("name: c, part: fpga, id: 1f"),
		  "p:6: id '1f' is not a whole number, in decimal or with 0x" },
		{ NODE("name: c, part: fpga, id: 010"),
		  "p:6: id '010' could be octal, decimal or hex" },
		{ NODE("name: c, part: fpga, id: 0x10000000000000003"),
		  "p:6: id '0x10000000000000003' is too large" },
		{ NODE("name: c, part: fpga, id: 3, role: boss"),
		  "p:6: unknown role 'boss'" },
		{ NODE("name: c, part: fpga, id: 3, role: host"),
		  "p:6: a second host; the first is a, on line 3" },
		{ NODE("name: c, part: tsi578, role: host"),
		  "p:6: c is a switch, and cannot be the host" },
	};

	EXPECT_EQ(0, wrong_answers(bad, ARRAY_SIZE(bad)));
}

TEST(links)
{
	static const struct bad_plan bad[] = {
		{ LINK("lanes: 1"), "p:6: a link needs 'ends'" },
		{ LINK("ends: [a/0]"), "p:6: ends must be a list of two" },
		{ LINK("ends: [a/0, [b/0]]"),
		  "p:6: ends must be a list of two" },
		{ LINK("ends: [a, b]"), "p:6: 'a' is not NODE/PORT" },
		{ LINK("ends: [a/0, c/0]"),
		  "p:6: the plan has no node named 'c'" },
		{ LINK("ends: [a/0, sw/]"),
		  "p:6: the port in 'sw/' is not a whole number" },
		{ LINK("ends: [a/1, b/0]"),
		  "p:6: a has no port 1, only port 0" },
		{ LINK("ends: [a/0, sw/16]"),
		  "p:6: sw has no port 16, only ports 0 to 15" },
		{ LINK("ends: [sw/1, sw/1]"),
		  "p:6: both ends of the link are sw/1" },
		{ NODES "links:\n- ends: [a/0, sw/1]\n- ends: [b/0, sw/1]",
		  "p:8: sw/1 already has the link on line 7" },
		{ LINK("ends: [a/0, b/0], lanes: 3"),
		  "p:6: lanes is 1, 2 or 4, not 3" },
		{ LINK("ends: [a/0, b/0], gbaud: 3.1251"),
		  "p:6: gbaud is 1.25, 2.5, 3.125, 5 or 6.25, not '3.1251'" },
		{ LINK("ends: [a/0, b/0], gbaud: nan"), "p:6: gbaud is 1.25" },
		{ LINK("ends: [a/0, b/0], gbaud: '5,5'"),
		  "p:6: gbaud is 1.25" },
	};

	EXPECT_EQ(0, wrong_answers(bad, ARRAY_SIZE(bad)));
}

TEST(traffic)
{
	static const struct bad_plan bad[] = {
		{ CHANNEL("name: c, ends: [a, 1]"),
		  "p:6: both ends of the channel are a" },
		{ CHANNEL("name: c, ends: [a, 9]"),
		  "p:6: the plan has no node with the id 9" },
		{ CHANNEL("name: c, ends: [a, sw]"),
		  "p:6: a channel's end must be an endpoint, and sw is a switch" },
		{ CHANNEL("name: c, ends: [a, b], window: 0"),
		  "p:6: window 0 is not from 1 to 4096" },
		{ CHANNEL("name: riovc.c, ends: [a, b]"),
		  "p:6: names that start with 'riovc.' are reserved" },
		{ CHANNEL("name: c, ends: [a, b]},\n{name: c, ends: [b, a]"),
		  "p:7: the name 'c' is already used on line 6" },
		{ GROUP("name: g, members: []"),
		  "p:6: members must name at least one node" },
		{ GROUP("name: g, members: a"),
		  "p:6: members must be a list, not 'a'" },
		{ GROUP("name: g, members: [a, b, A]"),
		  "p:6: a is a member twice" },
		{ GROUP("name: g, members: [a], multicast: m"),
		  "p:6: the plan has no multicast named 'm'" },
		{ GROUP("name: g, members: [a]},\n{name: g, members: [a]"),
		  "p:7: the name 'g' is already used on line 6" },
		{ MULTICAST("id: 9, from: a, address: 0"),
		  "p:6: a multicast needs 'size'" },
		{ MULTICAST("id: 2, from: a, address: 0, size: 1"),
		  "p:6: the id 2 is already used on line 4" },
		{ MULTICAST("id: 9, from: sw, address: 0, size: 1"),
		  "p:6: from must be an endpoint" },
		{ MULTICAST("id: 9, from: a, address: 0x3ffffffff, size: 2"),
		  "p:6: address and size reach past" },
	};

	EXPECT_EQ(0, wrong_answers(bad, ARRAY_SIZE(bad)));
}

/* The largest text of @before repeated, each with a number and @after if given. */
static bool flood_refused(const char *before, const char *after,
			  const char *message)
{
	char *text = malloc(PLAN_BYTES_MAX + 64);
	size_t size = 0;
	bool result;

	while (text && size < PLAN_BYTES_MAX - 64)
		size += after ? sprintf(text + size, "%s%zu%s", before, size,
					after) :
				sprintf(text + size, "%s", before);
	result = text && refused(text, size, message);
	free(text);
	return result;
}

TEST(limits)
{
	char bomb[1024] = "k0: &k0 [x, x]\n";
	struct plan_error error;
	struct plan *plan;
	int level, i;

	for (level = 1; level < 12; level++) {
		char *end = strchr(bomb, '\0');

		end += sprintf(end, "k%d: &k%d [", level, level);
		for (i = 0; i < 9; i++)
			end += sprintf(end, "*k%d,", level - 1);
		memcpy(end, "]\n", sizeof("]\n"));
	}
	EXPECT_TRUE(
		refused(bomb, strlen(bomb), "p:8: more than 2000000 values"));

	EXPECT_TRUE(flood_refused("[[[[[[[[", NULL,
				  "p:1: nested more than 16 deep"));
	EXPECT_TRUE(flood_refused("- - - - ", NULL,
				  "p:1: nested more than 16 deep"));
	EXPECT_TRUE(flood_refused(SIXTEEN, NULL,
				  "p:1: a value of more than 255 bytes"));
	EXPECT_TRUE(flood_refused("%TAG !t", "! x\n", "p:"));

	EXPECT_EQ(-EINVAL, plan_load("/dev/zero", &plan, &error));
	EXPECT_STREQ("/dev/zero: a plan is at most 16 MiB", error.text);
}

TEST(files)
{
	struct plan_error error;
	struct plan *plan;

	EXPECT_EQ(-ENOENT, plan_load("selftests/none", &plan, &error));
	EXPECT_STREQ("selftests/none: No such file or directory", error.text);
	EXPECT_EQ(-EISDIR, plan_load("selftests", &plan, &error));
}

/* Whatever becomes of a plan, it loads or a line is named. */
TEST(damaged_plans)
{
	static const char damage[] = "{}[],:-&*!#'\" \t\n019ax/<~\xff";
	const char *seed_text = getenv("RIOVC_SEED");
	unsigned int seed = seed_text ? strtoul(seed_text, NULL, 0) : 1;
	struct plan_error error;
	struct plan *good;
	char text[2048];
	int round, i;

	TH_LOG("seed %u", seed);
	ASSERT_EQ(0, plan_load("selftests/plans/example.yaml", &good, &error));
	ASSERT_GE(sizeof(text), good->text_size);
	for (round = 0; round < 3000; round++) {
		struct plan *plan = NULL;

		memcpy(text, good->text, good->text_size);
		for (i = 0; i <= round % 3; i++)
			text[rand_r(&seed) % good->text_size] =
				damage[rand_r(&seed) % sizeof(damage)];
		if (plan_parse("p", text, good->text_size, &plan, &error))
			ASSERT_LT(0U,
				  strtoul(error.text + strlen("p:"), NULL, 10));
		plan_free(plan);
	}
	plan_free(good);
}

TEST_HARNESS_MAIN
