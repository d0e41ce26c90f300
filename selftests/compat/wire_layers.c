// SPDX-License-Identifier: MIT
/*
 * What the layers above a channel put on the wire, byte by byte. Released nodes
 * send and expect just this, so a sample never changes. The channel's own frames
 * are in unit/wire.c.
 *
 * riovc-test: unit
 */
#include "lib/gather/ring.h"
#include "lib/group/group.h"
#include "selftests/support/virtual_bond.h"
#include "selftests/support/virtual_party.h"
#include "selftests/support/virtual_steered.h"
#include "selftests/support/wiretap.h"
#include "tools/riovcd/wire.h"

#define NOTE "00 8972696f67727000 "
#define STATUS(flags) "0a 01" flags "0080 02000000 ........"
#define ZERO "0000000000000000"
#define DIGESTS "1a82329f545e75dd 6b6f24870747a4df"
#define ONE_RECORD "0000000000000020"
#define RANDOM "................"

TEST_F(steered, a_deletion_cuts_the_connection)
{
	struct end *a = &self->ends[0], *b = &self->ends[1];

	virtual_tap(self->rig, wiretap_note, NULL);
	end_open(a, b->id);
	end_open(b, a->id);
	order(a, STEER_NONE);
	order(b, STEER_NONE);
	ASSERT_TRUE(
		comes_true(self, state(a) == RIOVC_NM && state(b) == RIOVC_NM));
	ASSERT_EQ(0, riovc_send(a->channel, "x", 1, 0));
	order(a, STEER_DELETE);
	pass(self, MS(2000));
	EXPECT_TRUE(wiretap_saw("09 fffff001 0002 0000"));
	EXPECT_TRUE(wiretap_saw("09 fffff000 0003 0000"));
}

TEST(a_bond_has_markers_and_statuses)
{
	static struct duplex duplex;
	char text[4];

	duplex_create(&duplex, (struct duplex_plan){ .links = 2,
						     .seed = 1,
						     .mailbox = true,
						     .gentle = true });
	virtual_tap(duplex.rig, wiretap_note, NULL);
	duplex_open(&duplex.a);
	duplex_open(&duplex.b);
	virtual_run(duplex.rig, MS(100));
	duplex.a.ports[0]->application = NULL;
	duplex.a.ports[1]->application = NULL;
	duplex.b.ports[0]->application = NULL;
	duplex.b.ports[1]->application = NULL;
	ASSERT_EQ(0, riovc_send(duplex.a.talker.channel, "9 bytes..", 9, 0));
	virtual_run(duplex.rig, MS(100));
	ASSERT_EQ(-EMSGSIZE,
		  riovc_recv(duplex.b.talker.channel, text, sizeof(text), 0));
	riovc_shutdown(duplex.a.talker.channel, RIOVC_NOWAIT);
	virtual_run(duplex.rig, MS(100));

	EXPECT_TRUE(wiretap_saw("00 01 00000000fffff000"));
	EXPECT_TRUE(wiretap_saw(STATUS("01") "00000000" ZERO ZERO));
	EXPECT_TRUE(wiretap_saw(
		STATUS("02") "........ fffff001 007f 0000 00000029 fffff000"));
	EXPECT_TRUE(wiretap_saw(
		STATUS("07") "........ fffff000 0080 0000 00000000 fffff001"));
	EXPECT_TRUE(wiretap_saw(
		STATUS("0a") "........ fffff001 007f 0000 00000029 fffff000"));
	virtual_destroy(duplex.rig);
}

TEST(a_group_has_notes)
{
	struct party *party =
		party_create((struct party_plan){ .count = 3,
						  .ring_size = 0x8000,
						  .unrouted = BIT(2),
						  .gentle = true });
	struct player *players = party->players;
	static const u8 mimic[40] = "\x89riogrp";

	virtual_tap(party->rig, wiretap_note, NULL);
	players[0].stalled = players[1].stalled = players[2].stalled = true;
	party_start(party);
	virtual_run(party->rig, MS(100));
	ASSERT_EQ(0, riovc_group_send(players[0].group, RIOVC_GROUP_ALL, "abc",
				      3, 0));
	ASSERT_EQ(0, riovc_group_send(players[1].group, RIOVC_GROUP_ALL, mimic,
				      sizeof(mimic), 0));
	riovc_group_finish(players[1].group);
	for (u32 round = 0; round < 100; round++) {
		u8 message[sizeof(mimic)];
		unsigned int source;

		virtual_run(party->rig, MS(10));
		for (u32 i = 0; i < 3; i++)
			riovc_group_recv(players[i].group, &source, message,
					 sizeof(message), 0);
	}
	EXPECT_TRUE(wiretap_saw(NOTE "01 01 0100 00000000" DIGESTS RANDOM));
	EXPECT_TRUE(wiretap_saw(NOTE "01 01 0200 00000000" DIGESTS ZERO));
	EXPECT_TRUE(wiretap_saw(NOTE "02 01 0000 00000000" ZERO ZERO ZERO));
	EXPECT_TRUE(wiretap_saw(NOTE "03 01 0000 00000000" ZERO ZERO ZERO));
	EXPECT_TRUE(
		wiretap_saw(NOTE "04 01 0000 00000000" ZERO ZERO ONE_RECORD));
	EXPECT_TRUE(
		wiretap_saw(NOTE "05 01 0000 00000000" ONE_RECORD ZERO ZERO));
	/* The third member, which the multicast does not reach, is repaired. */
	EXPECT_TRUE(wiretap_saw(NOTE "05 01 0001 00000000" ZERO ZERO ZERO));
	EXPECT_TRUE(wiretap_saw(NOTE "06 01 0000 00000000" ZERO ZERO ZERO));
	EXPECT_TRUE(wiretap_saw("00 616263"));
	party_destroy(party);
}

TEST(a_multicast_ring_has_records)
{
	static u8 memory[64];
	u8 text[] = "abc";
	struct cluster cluster = { .data = text };
	const struct riovc_buf message = { .cluster = &cluster,
					   .size = 3,
					   .length = 3 };
	struct ring ring = { .base = memory,
			     .size = sizeof(memory),
			     .epoch = 0x0102030405060708 };

	ring_put(&ring, 0x140, &message);
	EXPECT_TRUE(bytes_are(
		memory, 32,
		"0000000000000140 0000000000000003 21689c6a6566bddd 6162630000000000"));
}

TEST(a_card_gives_its_position_and_gets_credit)
{
	static struct gather_status status;
	static u8 memory[0x8000];
	static struct gather_ring ring = { memory, &status, sizeof(memory),
					   .credited = true };
	struct gather_stream stream = { .rings = &ring,
					.ring_count = 1,
					.period = 1000 };
	struct gather_update update;

	memcpy(&status, "\x00\x00\x00\x00\xff\xff\xff\xff", 8);
	gather_ring_look(&ring);
	ASSERT_TRUE(gather_ring_update(&stream, &ring, 0, &update));
	EXPECT_TRUE(bytes_are(&update, sizeof(update), "00000000 00004000"));

	memcpy(&status, "\x00\x00\x10\x60\xff\xff\xef\x9f", 8);
	EXPECT_TRUE(gather_ring_look(&ring));
	ASSERT_TRUE(gather_ring_update(&stream, &ring, 2000, &update));
	EXPECT_TRUE(bytes_are(&update, sizeof(update), "00001060 00005060"));
}

static bool record_is(struct control_record record, const char *sample)
{
	struct control_message written = {}, again = {};
	size_t offset = 0;

	return control_put(&written, &record) &&
	       bytes_are(written.bytes, written.size, sample) &&
	       control_get(&written, &offset, &record) == 1 &&
	       control_put(&again, &record) &&
	       bytes_are(again.bytes, again.size, sample);
}

#define RECORD(...) ((struct control_record){ .type = __VA_ARGS__ })

TEST(the_host_and_its_agents_have_records)
{
	const struct end_status status = {
		.serial = 0x01020304,
		.peer = 5,
		.flags = STEER_HOLDING,
		.presence = APPLICATION_ANSWERED,
		.state = RIOVC_NM,
		.details = { .path = 1,
			     .receive_path = 2,
			     .pid = 6,
			     .window = 7,
			     .credit = 8,
			     .retransmits = 9,
			     .tx_frames = 10,
			     .tx_bytes = 11,
			     .rx_frames = 12,
			     .rx_bytes = 13 },
	};

	EXPECT_STREQ("riovc.control", CONTROL_CHANNEL);
	EXPECT_TRUE(record_is(RECORD(CONTROL_ORDER, "ab",
				     .order = { 0x01020304, 5, 6, STEER_JOIN,
						STEER_SUSPENDED }),
			      "01 01 0a 02 01020304 0005 0006 01 01 6162"));
	EXPECT_TRUE(record_is(RECORD(CONTROL_SYNCED), "01 02 00 00"));
	EXPECT_TRUE(record_is(RECORD(CONTROL_PING, .ping = { 7, true }),
			      "01 03 05 00 00000007 01"));
	EXPECT_TRUE(record_is(RECORD(CONTROL_PONG, .ping = { 7 }),
			      "01 05 05 00 00000007 00"));
	EXPECT_TRUE(record_is(
		RECORD(CONTROL_STATUS, "ab", .status = status),
		"01 04 3c 02 01020304 0005 0004 02 03 01 02 00000006 00000007 00000008 00000009 000000000000000a 000000000000000b 000000000000000c 000000000000000d 6162"));
}

TEST_HARNESS_MAIN
