// SPDX-License-Identifier: MIT
/*
 * Each fault of a plan makes one finding, which names the place.
 *
 * riovc-test: unit
 */
#include <stdarg.h>

#include "selftests/support/check.h"
#include "tools/plan/plan.h"

#define START                  \
	"version: 1\nnodes:\n" \
	"- {name: host, part: tsi721, id: 0, role: host}\n"
#define DSP(n, more) "- {name: d" #n ", part: c6472, id: 0x1" #n more "}\n"
#define ROUTES(list) ", routes: [" list "]"
#define RANGE(first, last, port) \
	"{first: " #first ", last: " #last ", port: " #port "},"
#define LINKS                                            \
	"- ends: [host/0, sw/0]\n- ends: [sw/1, d0/0]\n" \
	"- ends: [d0/1, d1/0]\n- ends: [d1/1, d2/0]\n"
#define RING "- ends: [d2/1, sw/2]\n"
#define CHAIN(sw, d0, d1, d2)                                            \
	START "- {name: sw, part: tsi578" sw "}\n" DSP(0, d0) DSP(1, d1) \
		DSP(2, d2) "links:\n" LINKS
#define MULTICAST(name, id, from, members)                                     \
	"- {name: " #name ", id: " #id ", from: " #from ", members: [" members \
	"], address: 0x1000, size: 256}\n"

static char found[4096], text[16384];

static void note(const struct riovc_finding *finding, void *unused)
{
	const size_t used = strlen(found);

	REQUIRE(*finding->evidence && *finding->next);
	snprintf(found + used, sizeof(found) - used, "%s %s: %s: %s\n",
		 finding->id, finding->where, finding->evidence, finding->next);
}

/* Whether the plan has @count faults, and its findings hold @expected. */
static bool gives(int count, const char *expected, const char *source)
{
	struct riovc_layout *layout;
	struct riovc_tables *tables;
	struct plan_error error;
	FILE *file = tmpfile();
	struct plan *plan;
	char path[32];
	int faults;

	REQUIRE(file && fputs(source, file) >= 0 && !fflush(file));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(file));
	if (plan_load_draft(path, &plan, &error) ||
	    plan_layout(plan, &layout, &error)) {
		fprintf(stderr, "# %s\n", error.text);
		abort();
	}
	REQUIRE(!riovc_tables_compute(layout, NULL, &tables));
	found[0] = '\0';
	faults = riovc_tables_audit(tables, note, NULL);
	riovc_tables_free(tables);
	riovc_layout_free(layout);
	plan_free(plan);
	fclose(file);
	if (faults == count && strstr(found, expected))
		return true;
	fprintf(stderr, "# %d faults: %s\n", faults, found);
	return false;
}

static __printf(1, 2) void add(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(text + strlen(text), sizeof(text) - strlen(text), format,
		  args);
	va_end(args);
}

TEST(sound_plans)
{
	EXPECT_TRUE(gives(0, "", CHAIN("", "", "", ", accept-all: yes")));
	EXPECT_TRUE(
		gives(0, "", CHAIN(ROUTES(RANGE(0, 0, 0)), "", "", "") RING));
	EXPECT_TRUE(gives(
		0, "",
		CHAIN("", ROUTES(RANGE(0x11, 0x1f, 1) RANGE(0, 15, 0)),
		      ROUTES(RANGE(0x12, 0x1f, 1) RANGE(0, 0x10, 0)), "")));
	EXPECT_STREQ("", found);
	EXPECT_FALSE(leaked());
}

TEST(ids_that_clash)
{
	EXPECT_TRUE(gives(
		1, "duplicate-id b: host and b both have the id 0x00",
		START
		"- {name: b, part: fpga, id: 0}\nlinks: [ends: [host/0, b/0]]"));
	EXPECT_TRUE(gives(1, "multicast-id-clash d1:",
			  CHAIN("", "", "", "") "multicast:\n" MULTICAST(
				  m, 0x11, host, "d2")));
	EXPECT_TRUE(gives(1, "and so has the multicast m",
			  CHAIN("", "", "", "") "multicast:\n" MULTICAST(
				  m, 0x80, host, "d2")
				  MULTICAST(n, 0x80, host, "d1")));
}

TEST(nodes_out_of_reach)
{
	EXPECT_TRUE(gives(
		1,
		"unreachable d0: nothing leads from host to d0, or to 1 more",
		START DSP(0, "") DSP(1, "") "links: [ends: [d0/0, d1/0]]"));
	EXPECT_TRUE(gives(
		1, "p is a p4080, which forwards nothing",
		START DSP(
			0,
			"") "- {name: p, part: p4080, id: 1}\n"
			    "links: [ends: [host/0, p/0], ends: [p/1, d0/0]]"));
	EXPECT_TRUE(gives(
		1,
		"unreachable sw/9: sw sends id 0x11 (d1) by port 9, which has no link; so it is with 1 more",
		CHAIN(ROUTES(RANGE(0x11, 0x12, 9)), "", "", "")));
	EXPECT_TRUE(gives(1,
			  "unreachable d0: d0 has no route for id 0x00 (host)",
			  CHAIN("", ROUTES(RANGE(0x11, 0x12, 1)), "", "")));
}

TEST(accept_all_with_forwarding)
{
	EXPECT_TRUE(gives(1, "accept-all-forwarding d0:",
			  CHAIN("", ", accept-all: true", "", "")));
	EXPECT_TRUE(gives(1, "accept-all-forwarding d2:",
			  CHAIN("", "", "",
				", accept-all: true" ROUTES(RANGE(0, 0, 0)))));
	EXPECT_TRUE(gives(0, "", CHAIN("", "", ", accept-all: true", "") RING));
}

TEST(loops)
{
	EXPECT_TRUE(gives(
		1,
		"forwarding-loop d1: id 0x12 (d2) goes round for ever: d1/0 to d0/1 to d1",
		CHAIN("", "", ROUTES(RANGE(0, 0x12, 0)), "")));
	EXPECT_TRUE(gives(1, "id 0x13 (nobody's) goes round",
			  CHAIN("", ROUTES(RANGE(0x11, 0x1f, 1) RANGE(0, 0, 0)),
				ROUTES(RANGE(0x12, 0x12, 1) RANGE(0, 0x7f, 0)),
				"")));
	EXPECT_TRUE(gives(
		1, "m (id 0x80) comes to d1 a second time",
		CHAIN("", "", "",
		      ROUTES(RANGE(0x80, 0x80,
				   0))) "multicast:\n" MULTICAST(m, 0x80, host,
								 "d2")));
}

TEST(a_one_way_ring_returns_responses_by_another_path)
{
#define ONWARD ROUTES(RANGE(0, 0, 1) RANGE(0x10, 0x12, 1))
	EXPECT_TRUE(gives(2,
			  "response-path d0/1: a request from host reaches d1",
			  CHAIN(ROUTES(RANGE(0x10, 0x12, 1)), ONWARD, ONWARD,
				ONWARD) RING));
	EXPECT_NE(NULL, strstr(found, "deadlock "));
}

TEST(switches_that_all_send_clockwise_deadlock)
{
	add("version: 1\nnodes:\n");
	for (u32 i = 0; i < 4; i++)
		add("- {name: e%u, part: fpga, id: %u}\n"
		    "- {name: s%u, part: tsi578, routes: [{first: %u, port: 1}]}\n",
		    i, i, i, (i + 2) % 4);
	add("links:\n");
	for (u32 i = 0; i < 4; i++)
		add("- ends: [e%u/0, s%u/0]\n- ends: [s%u/1, s%u/2]\n", i, i, i,
		    (i + 1) % 4);
	EXPECT_TRUE(gives(1, "the first: s1/1, s2/1, s3/1, s0/1", text));
}

static void add_chain(u32 first, u32 step)
{
	text[0] = '\0';
	add(START "- {name: sw, part: cps1848}\n");
	for (u32 i = 0; i < 6; i++)
		add("- {name: d%u, part: c6472, id: %u}\n- {name: f%u, part: fpga, id: %u}\n",
		    i, first + step * i, i, 2 * i + 2);
	add("links:\n- ends: [host/0, sw/0]\n- ends: [sw/1, d0/0]\n");
	for (u32 i = 0; i < 6; i++)
		add("- ends: [f%u/0, sw/%u]\n", i, i + 2);
	for (u32 i = 1; i < 6; i++)
		add("- ends: [d%u/1, d%u/0]\n", i - 1, i);
}

TEST(the_suggested_ids_fit_four_ranges)
{
	add_chain(1, 2);
	EXPECT_TRUE(gives(
		1,
		"dsp-ranges d0: a c6472 has 4 forwarding ranges, and d0 needs 6",
		text));
	EXPECT_NE(NULL, strstr(found, "such as 0x0d to 0x12"));
	add_chain(0x0d, 1);
	EXPECT_TRUE(gives(0, "", text));
}

TEST(a_dsp_that_is_given_too_many_ranges)
{
	EXPECT_TRUE(gives(
		1, "a c6472 has 4 forwarding ranges, and d0 is given 5",
		CHAIN("",
		      ROUTES(RANGE(0x11, 0x12, 1) RANGE(0, 0, 0)
				     RANGE(0x20, 0x20, 1) RANGE(0x22, 0x22, 1)
					     RANGE(0x24, 0x24, 1)),
		      "", "")));
}

TEST(multicasts_that_cannot_work)
{
	EXPECT_TRUE(gives(
		1, "multicast-map d1:",
		CHAIN("", "", "", "") "multicast:\n" MULTICAST(
			m, 0x80, host,
			"{node: d0, size: 256}, {node: d1, address: 0}, {node: d2, size: 8}")));
	EXPECT_TRUE(gives(1, "multicast-fork d1:",
			  CHAIN("", "", "", "") "multicast:\n" MULTICAST(
				  m, 0x80, d1, "d0, d2")));
	EXPECT_TRUE(gives(
		1,
		"multicast-missed d1: m (id 0x80) does not get from host to d1, or to 1 more",
		CHAIN("", ROUTES(RANGE(0, 0, 0) RANGE(0x11, 0x12, 1)), "",
		      "") "multicast:\n" MULTICAST(m, 0x80, host,
						   "d0, d1, d2")));

	add(CHAIN("", "", "", "") RING "multicast:\n");
	for (u32 i = 0; i < 9; i++)
		add("- {name: m%u, id: %u, from: host, members: [d0, d2], address: 0, size: 8}\n",
		    i, 0x80 + i);
	EXPECT_TRUE(gives(3, "multicast-masks sw: sw must copy 9 multicasts",
			  text));
	EXPECT_NE(NULL, strstr(found, "dsp-multicast-ids d2:"));
}

TEST(bad_calls_are_refused)
{
	struct riovc_layout *layout;

	EXPECT_EQ(-EINVAL, riovc_layout_new(12, &layout));
	ASSERT_EQ(0, riovc_layout_new(8, &layout));
	EXPECT_EQ(-EINVAL, riovc_layout_add_node(layout, "a", "z80", 1, 0));
	EXPECT_EQ(-EINVAL, riovc_layout_add_node(layout, "a", "fpga", -1, 0));
	EXPECT_EQ(-EINVAL, riovc_layout_add_node(layout, "a", "fpga", 0xff, 0));
	EXPECT_EQ(-EINVAL, riovc_layout_add_node(layout, "a", "tsi578", 1, 0));
	EXPECT_EQ(-EINVAL, riovc_layout_add_node(layout, "a", "fpga", 1,
						 RIOVC_NODE_ACCEPT_ALL));
	ASSERT_EQ(0, riovc_layout_add_node(layout, "a", "fpga", 1, 0));
	ASSERT_EQ(1, riovc_layout_add_node(layout, "s", "tsi578", -1, 0));
	EXPECT_EQ(-EINVAL, riovc_layout_add_link(layout, 0, 1, 1, 0, 0, 0));
	EXPECT_EQ(-EINVAL, riovc_layout_add_link(layout, 0, 0, 2, 0, 0, 0));
	ASSERT_EQ(0, riovc_layout_add_link(layout, 0, 0, 1, 0, 0, 0));
	EXPECT_EQ(-EINVAL, riovc_layout_add_link(layout, 1, 1, 1, 0, 0, 0));
	EXPECT_TRUE(error_says("s/0 already has a link"));
	EXPECT_EQ(-EINVAL, riovc_layout_add_route(layout, 0, 1, 1, 0));
	EXPECT_EQ(-EINVAL, riovc_layout_add_route(layout, 1, 2, 1, 0));
	EXPECT_EQ(-EINVAL, riovc_layout_add_multicast(layout, "m", 9, 1, 0, 8));
	ASSERT_EQ(0, riovc_layout_add_multicast(layout, "m", 9, 0, 0, 8));
	ASSERT_EQ(0, riovc_layout_add_member(layout, 0, 0, 0, 0));
	EXPECT_EQ(-EINVAL, riovc_layout_add_member(layout, 0, 0, 0, 0));
	for (int i = 2; i < (int)RIOVC_LAYOUT_NODES_MAX; i++)
		ASSERT_EQ(i, riovc_layout_add_node(layout, "a", "fpga", 1, 0));
	EXPECT_EQ(-E2BIG, riovc_layout_add_node(layout, "a", "fpga", 1, 0));
	riovc_layout_free(layout);
	EXPECT_FALSE(leaked());
}

TEST_HARNESS_MAIN
