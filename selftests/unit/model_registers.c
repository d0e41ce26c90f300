// SPDX-License-Identifier: MIT
/*
 * The model's configuration space and routing. Offsets and values are literal,
 * so that a mistake in common/regs.h cannot hide on both sides.
 *
 * riovc-test: unit -
 */
#include "model_bench.h"

#define ANY 0xff
#define NO_ANSWER 0xffffffff
#define PORT(n, offset) (0x100 + 0x20 * (n) + (offset))

static void start_cold(void)
{
	struct bench_image image = bench_image(1, 1250);

	image.header.flags = cpu_to_be16(IMAGE_COLD);
	bench_open(&image, (struct model_config){});
}

static void set_route(u8 hops, u16 id, u8 port)
{
	write_remote(ID(TSI_B), hops, 0x70, id);
	write_remote(ID(TSI_B), hops, 0x74, port);
}

TEST(identities_and_capabilities)
{
	BENCH_START();
	EXPECT_EQ(0x80ab0038, read_local(TSI_A, 0x00));
	EXPECT_EQ(0x00130002, read_local(FSL_A, 0x00));
	EXPECT_EQ(0x0578000d, read_remote(ID(DSP), 0, 0x00));
	EXPECT_EQ(0x03740038, read_remote(ID(DSP), 1, 0x00));
	EXPECT_EQ(0x00920030, read_remote(ID(DSP), 2, 0x00));

	EXPECT_EQ(0xc0000019, read_local(TSI_A, 0x10));
	EXPECT_EQ(0x18000519, read_remote(ID(DSP), 0, 0x10));
	EXPECT_EQ(0x18000719, read_remote(ID(DSP), 1, 0x10));
	EXPECT_EQ(0x00001000, read_remote(ID(DSP), 0, 0x14));
	EXPECT_EQ(0x00001204, read_remote(ID(DSP), 1, 0x14));
	EXPECT_EQ(0x0000fc00, read_local(FSL_A, 0x18));
	EXPECT_EQ(0x0000f400, read_remote(ID(DSP), 2, 0x1c));
	EXPECT_EQ(0, read_remote(ID(DSP), 0, 0x1c));

	EXPECT_EQ(0x100, read_local(TSI_A, 0x0c));
	EXPECT_EQ(0x10000002, read_local(TSI_A, 0x100));
	EXPECT_EQ(0x10000009, read_remote(ID(DSP), 0, 0x100));
	EXPECT_EQ(0x00ffffff, read_local(TSI_A, 0x124));
	EXPECT_EQ(0xffffff00, read_local(FSL_A, 0x124));
}

TEST(read_only_and_reserved_registers_ignore_writes)
{
	BENCH_START();
	write_local(TSI_A, 0x00, 1);
	write_local(TSI_A, 0x44, 1);
	write_local(TSI_A, 0x74, 1);
	write_local(TSI_A, PORT(1, 0x5c), 2);
	EXPECT_EQ(0x80ab0038, read_local(TSI_A, 0x00));
	EXPECT_EQ(0, read_local(TSI_A, 0x44));
	EXPECT_EQ(0, read_local(TSI_A, 0x74));
	EXPECT_EQ(0, read_local(TSI_A, PORT(1, 0x5c)));
}

TEST(a_configured_fabric_has_ids_and_routes)
{
	u32 from, to, value;

	BENCH_START();
	EXPECT_EQ(0xe0000000, read_local(TSI_A, 0x13c));
	EXPECT_EQ(0x60000000, read_local(FSL_B, 0x13c));
	for (from = 0; from < DSP; from++) {
		for (to = 0; to <= DSP; to++) {
			EXPECT_EQ(0, model_remote_read(node(from), ID(to), 0xff,
						       0x60, 4, &value));
			EXPECT_EQ(ID(to) * 0x00010001, value);
		}
	}
}

TEST(a_cold_fabric_passes_only_maintenance)
{
	start_cold();
	EXPECT_EQ(0x00ffffff, read_local(TSI_A, 0x60));
	EXPECT_EQ(MODEL_NONE, ASK(MODEL_SHOW_NODE, TSI_A).node.id);
	EXPECT_EQ(0, read_local(TSI_A, 0x13c));
	EXPECT_EQ(0x0578000d, read_remote(ANY, 0, 0));
	EXPECT_EQ(NO_ANSWER, read_remote(ANY, 1, 0));

	write_local(TSI_A, 0x60, ID(TSI_A) << 16);
	set_route(0, ID(FSL_A), 1);
	/* The request arrives, but its response has no route yet. */
	EXPECT_EQ(-EIO,
		  model_remote_write(node(TSI_A), ID(FSL_A), 1, 0x6c, 4, 77));
	set_route(0, ID(TSI_A), 0);
	EXPECT_EQ(77, read_remote(ID(FSL_A), 1, 0x6c));
}

TEST(messages_need_master_enable_and_every_port_enabled)
{
	static const u32 needed[][4] = {
		/* id, hops, offset, value without it */
		{ ID(TSI_A), 0xff, 0x13c, 0xa0000000 },
		{ ID(TSI_A), 0xff, PORT(0, 0x5c), 0x00200000 },
		{ ID(TSI_B), 0, PORT(0, 0x5c), 0x00400000 },
		{ ID(TSI_B), 1, PORT(0, 0x5c), 0x00200000 },
		{ ID(TSI_B), 0xff, PORT(0, 0x5c), 0x00400000 },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(needed); i++) {
		BENCH_OPEN();
		write_remote(needed[i][0], needed[i][1], needed[i][2],
			     needed[i][3]);
		send_mark(TSI_A, TSI_B, 1);
		EXPECT_EQ(-1, receive_mark(TSI_B));
		EXPECT_EQ(0x80ab0038, read_remote(ID(TSI_B), 0xff, 0));
	}
}

TEST(lockout_blocks_maintenance_and_disable_drops_the_link)
{
	BENCH_START();
	write_remote(ANY, 0, PORT(TRUNK, 0x5c), 0x00600002);
	EXPECT_EQ(NO_ANSWER, read_remote(ID(TSI_B), 1, 0));
	EXPECT_EQ(2, read_remote(ANY, 0, PORT(TRUNK, 0x58)));
	write_remote(ANY, 0, PORT(1, 0x5c), 0x00e00000);
	EXPECT_EQ(1, read_local(FSL_A, PORT(0, 0x58)));
}

TEST(port_status_has_sticky_bits)
{
	BENCH_START();
	EXPECT_EQ(0x00000002, read_local(TSI_B, PORT(0, 0x58)));
	EXPECT_EQ(0x00000001, read_remote(ANY, 0, PORT(9, 0x58)));
	ASK(MODEL_LINK_DOWN, FAR);
	EXPECT_EQ(0x00020201, read_local(TSI_B, PORT(0, 0x58)));
	/* The mport's own link raises nothing. */
	EXPECT_EQ(0, bench.raised[TSI_B][MODEL_LINE_IRQ]);
	ASK(MODEL_LINK_UP, TSI_B);
	write_local(TSI_B, PORT(0, 0x58), 0x00000203);
	EXPECT_EQ(0x00020002, read_local(TSI_B, PORT(0, 0x58)));
}

TEST(ports_show_their_width_and_rate)
{
	struct bench_image image = bench_image(4, 5000);

	image.links[FSL_A].lanes = cpu_to_be16(2);
	image.links[FSL_A].mbaud = cpu_to_be16(3125);
	bench_start(&image, (struct model_config){});
	EXPECT_EQ(0xd0600001, read_local(TSI_A, PORT(0, 0x5c)));
	EXPECT_EQ(0x43fc0000, read_local(TSI_A, PORT(0, 0x54)));
	EXPECT_EQ(0xd8600001, read_local(FSL_A, PORT(0, 0x5c)));
	EXPECT_EQ(0x33f00000, read_local(FSL_A, PORT(0, 0x54)));
}

TEST(the_host_lock_sticks)
{
	BENCH_START();
	EXPECT_EQ(0xffff, read_remote(ANY, 0, 0x68));
	write_remote(ANY, 0, 0x68, 5);
	write_remote(ANY, 0, 0x68, 6);
	EXPECT_EQ(5, read_remote(ANY, 0, 0x68));
	write_remote(ANY, 0, 0x68, 5);
	EXPECT_EQ(0xffff, read_remote(ANY, 0, 0x68));
}

TEST(routes_by_fours_and_by_default)
{
	BENCH_START();
	EXPECT_EQ(0xff, read_remote(ANY, 0, 0x34));
	write_remote(ID(DSP), 1, 0x70, 0x80000001);
	EXPECT_EQ(0x01000404, read_remote(ID(DSP), 1, 0x74));
	write_remote(ID(DSP), 1, 0x70, 0x800000fe);
	write_remote(ID(DSP), 1, 0x74, 0x03020401);
	EXPECT_EQ(0x00000401, read_remote(ID(DSP), 1, 0x74));
	set_route(0, 0xff, TRUNK);
	EXPECT_EQ(0x03740038, read_remote(0xff, 1, 0));

	EXPECT_EQ(NO_ANSWER, read_remote(0x40, 1, 0));
	write_remote(ANY, 0, 0x78, TRUNK);
	write_remote(ANY, 1, 0x78, 2);
	EXPECT_EQ(0x00920030, read_remote(0x40, 2, 0));
	set_route(1, 0x40, 0xde);
	EXPECT_EQ(0x00920030, read_remote(0x40, 2, 0));
	set_route(1, 0x40, 0xdf);
	EXPECT_EQ(NO_ANSWER, read_remote(0x40, 2, 0));
}

TEST(a_routing_loop_fails_the_send)
{
	BENCH_OPEN();
	set_route(1, ID(FSL_B), TRUNK);
	send_mark(TSI_A, FSL_B, 1);
	EXPECT_EQ(1, COUNTER(TSI_A, tx_failed));
	EXPECT_EQ(-1, receive_mark(FSL_B));
}

TEST(a_tsi721_has_8_bit_ids_on_any_fabric)
{
	struct bench_image image = bench_image(1, 1250);

	image.header.id_bits = cpu_to_be16(16);
	image.nodes[FSL_B].id = cpu_to_be16(0x1200 | ID(TSI_B));
	bench_open(&image, (struct model_config){});
	EXPECT_EQ(8, ASK(MODEL_SHOW_NODE, TSI_A).node.id_bits);
	ASSERT_EQ(0, send_marked(FSL_A, 0x1200 | ID(TSI_B), 1, 8));
	EXPECT_EQ(1, receive_mark(FSL_B));
	ASSERT_EQ(0, send_marked(TSI_A, 0x1200 | ID(TSI_B), 2, 8));
	EXPECT_EQ(2, receive_mark(TSI_B));
}

TEST(a_dead_target_is_slow_and_freescale_writes_fail_silently)
{
	u32 value = 0;

	BENCH_START();
	read_remote(ID(DSP), 0xff, 0);
	EXPECT_EQ(0, bench.spun_us);
	ASK(MODEL_LINK_DOWN, DSP);
	EXPECT_EQ(-EIO,
		  model_remote_read(node(TSI_A), ID(DSP), 0xff, 0, 4, &value));
	EXPECT_EQ(NO_ANSWER, value);
	EXPECT_GT(bench.spun_us, 0);
	EXPECT_EQ(-EFAULT,
		  model_remote_read(node(FSL_A), ID(DSP), 0xff, 0, 4, &value));
	EXPECT_EQ(-EIO,
		  model_remote_write(node(TSI_A), ID(DSP), 0xff, 0, 4, 0));
	EXPECT_EQ(0, model_remote_write(node(FSL_A), ID(DSP), 0xff, 0, 4, 0));
}

TEST(only_freescale_has_narrow_accesses)
{
	struct model_node *fsl;
	u32 value;

	BENCH_START();
	fsl = node(FSL_A);
	EXPECT_EQ(-EINVAL,
		  model_remote_read(node(TSI_A), ANY, 0, 0, 2, &value));
	EXPECT_EQ(-EINVAL, model_local_read(node(TSI_A), 0, 1, &value));
	EXPECT_EQ(-EINVAL, model_remote_read(fsl, ANY, 0, 1, 2, &value));
	EXPECT_EQ(-EINVAL, model_remote_read(fsl, ANY, 0, 1 << 24, 4, &value));

	EXPECT_EQ(0, model_remote_read(fsl, ANY, 0, 0, 2, &value));
	EXPECT_EQ(0x0578, value);
	write_remote(ANY, 0, 0x6c, 0x11223344);
	EXPECT_EQ(0, model_remote_write(fsl, ANY, 0, 0x6d, 1, 0xaa));
	EXPECT_EQ(0x11aa3344, read_remote(ANY, 0, 0x6c));
	EXPECT_EQ(0, model_local_read(fsl, 0, 1, &value));
	EXPECT_EQ(0x00130002, value);
}

TEST(a_wild_local_offset_is_a_violation)
{
	BENCH_START();
	read_local(TSI_A, 0x7fffc);
	EXPECT_EQ(0, violation());
	read_local(TSI_A, 0x80000);
	EXPECT_EQ(MODEL_LOCAL_OFFSET, violation());

	BENCH_START();
	write_local(FSL_A, 0x20000, 0);
	EXPECT_EQ(MODEL_LOCAL_OFFSET, violation());
}

TEST_HARNESS_MAIN
