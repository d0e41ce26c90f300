/* SPDX-License-Identifier: MIT */
/* Part of driver_abi.c: the rings, used well and badly. */

FIXTURE(pair)
{
	struct raw a, b;
};

FIXTURE_VARIANT(pair)
{
	int from, to;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(pair, tsi721_to_freescale) { TSI721, FREESCALE };
FIXTURE_VARIANT_ADD(pair, freescale_to_tsi721) { FREESCALE_B, TSI721 };
/* clang-format on */

FIXTURE_SETUP(pair)
{
	ASSERT_EQ(0, raw_start_pair(&self->a, variant->from, &self->b,
				    variant->to, "pair"));
}

FIXTURE_TEARDOWN(pair)
{
	raw_close(&self->a);
	raw_close(&self->b);
}

TEST_F(pair, data_takes_the_smallest_cluster_and_nothing_around_it)
{
	static const u16 lengths[] = { 0,   1,	 7,    8,    32,  33,
				       500, 513, 2048, 2049, 4088 };
	struct raw *a = &self->a, *b = &self->b;
	struct riovc_desc desc;

	for (u32 size_class = 0; size_class < RIOVC_CLUSTER_CLASSES;
	     size_class++)
		raw_fill(b, size_class, size_class * RAW_CLUSTER);

	for (u32 i = 0; i < ARRAY_SIZE(lengths); i++) {
		const u16 length = lengths[i];
		u32 size_class = 0;

		while (32U << size_class < length)
			size_class++;
		/* What follows the payload is not the sender's to give. */
		pattern_write(a->pool, RAW_CLUSTER, i);
		ASSERT_EQ(0, raw_send(a, (struct riovc_desc){ .length = length,
							      .sequence = i,
							      .peer = 9,
							      .token = 9,
							      .body = { 9 } }));
		ASSERT_EQ(0, raw_receive(b, &desc));
		ASSERT_EQ(0, memcmp(&desc,
				    &(struct riovc_desc){
					    .binding = b->binding,
					    .length = length,
					    .offset = size_class * RAW_CLUSTER,
					    .sequence = i,
					    .peer = variant->from },
				    sizeof(desc)));
		EXPECT_TRUE(pattern_holds(b->pool + desc.offset, length, i));
		memset(b->pool + desc.offset, 0, length);
		EXPECT_TRUE(all_bytes_are(b->pool, RIOVC_SEGMENT_SIZE, 0));
		raw_fill(b, size_class, desc.offset);
	}
}

TEST_F(pair, a_batch_takes_one_kick_and_wakes_a_poll)
{
	const u64 before = mport_value(variant->from,
				       RIOVC_A_MPORT_TX_MESSAGES);
	struct pollfd ready = { .fd = self->b.fd, .events = POLLIN };
	const struct riovc_ring *ring = &self->b.shared->rx;
	struct raw *a = &self->a, *b = &self->b;
	const u16 count = RAW_ENTRIES / 2;
	struct riovc_desc desc;

	raw_fill_all(b);
	for (u16 i = 0; i < count; i++) {
		pattern_write(a->pool + i * 64L, 64, i);
		raw_queue(a, (struct riovc_desc){ .offset = i * 64,
						  .length = 64,
						  .sequence = i });
	}
	ASSERT_EQ(0, raw_kick(a));
	ASSERT_EQ(1, poll(&ready, 1, PATIENCE_MS));
	EXPECT_EQ(POLLIN, ready.revents);
	ASSERT_TRUE(eventually(READ_ONCE(ring->producer) - ring->consumer >=
			       count));

	for (u16 i = 0; i < count; i++) {
		ASSERT_EQ(0, raw_receive(b, &desc));
		EXPECT_EQ(i, desc.sequence);
		EXPECT_TRUE(pattern_holds(b->pool + desc.offset, 64, i));
	}
	EXPECT_EQ(0, poll(&ready, 1, 0));
	EXPECT_EQ(1, a->shared->tx_idle);
	EXPECT_GT(before + count / 2,
		  mport_value(variant->from, RIOVC_A_MPORT_TX_MESSAGES));

	/* The send ring has the room that this asks for. */
	b->shared->tx_wanted = 1;
	EXPECT_EQ(1, poll(&ready, 1, 0));
}

/* With its descriptor closed, the reader has no call that it could make. */
TEST_F(pair, receiving_takes_no_system_call)
{
	const struct riovc_ring *ring = &self->b.shared->rx;
	struct raw *a = &self->a, *b = &self->b;
	struct riovc_desc desc;

	ASSERT_EQ(0, close(b->fd));
	b->fd = -1;
	raw_fill_all(b);
	/* Enough to go round the receive ring and the fill ring twice. */
	for (u16 i = 0; i < 2 * RAW_ENTRIES; i++) {
		pattern_write(a->pool, 100, i);
		ASSERT_EQ(0, raw_send(a, (struct riovc_desc){ .length = 100 }));
		do {
			ASSERT_TRUE(eventually(READ_ONCE(ring->producer) !=
					       ring->consumer));
		} while (raw_expect(b, RIOVC_FRAME_DATA, &desc, 0));
		ASSERT_TRUE(pattern_holds(b->pool + desc.offset, 100, i));
		raw_fill(b, RAW_LARGEST_CLASS, desc.offset);
	}
}

TEST_F(pair, bad_descriptors_are_counted_drops)
{
	static const struct riovc_desc bad[] = {
		{ .length = RIOVC_PAYLOAD_MAX + 1 },
		{ .length = 0xffff },
		{ .length = RIOVC_PAYLOAD_MAX - 7, .flags = RIOVC_DESC_ACK },
		{ .length = 8, .offset = RAW_CLUSTER - 7 },
		{ .length = 8, .offset = RAW_POOL },
		{ .length = 8, .offset = 0xfffffff8 },
		{ .length = 8, .flags = 0x01 },
		{ .length = 8, .flags = 0x08 },
		{ .type = RIOVC_FRAME_ACK, .length = RIOVC_BODY_MAX + 1 },
		{ .type = RIOVC_FRAME_ACK, .flags = RIOVC_DESC_MORE },
		{ .type = RIOVC_FRAME_GONE },
		{ .type = RIOVC_FRAME_BYE },
	};
	struct raw *a = &self->a, *b = &self->b;
	const u32 good = a->binding;
	struct riovc_desc desc;

	raw_fill_all(b);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		raw_queue(a, bad[i]);
	raw_queue(a, (struct riovc_desc){ .binding = good + 1 });
	raw_queue(a, (struct riovc_desc){ .binding = good + 0x10000 });
	raw_queue(a, (struct riovc_desc){ .binding = U32_MAX });
	ASSERT_EQ(0, raw_bind(a, "unconnected", variant->to));
	raw_queue(a, (struct riovc_desc){ .length = 8 });
	ASSERT_EQ(0, raw_send(a, (struct riovc_desc){ .binding = good,
						      .sequence = 77 }));

	ASSERT_EQ(0, raw_receive(b, &desc));
	EXPECT_EQ(77, desc.sequence);
	EXPECT_EQ(ARRAY_SIZE(bad),
		  endpoint_drops(variant->from, RIOVC_DROP_TX_BAD_DESCRIPTOR));
	EXPECT_EQ(4, endpoint_drops(variant->from, RIOVC_DROP_TX_UNBOUND));
}

#define DROPS_REACH(mport, reason, count) \
	eventually(endpoint_drops(mport, RIOVC_DROP_##reason) == (count))

TEST_F(pair, bad_ring_indices_are_counted_drops)
{
	const struct riovc_desc frame = { .length = RIOVC_PAYLOAD_MAX };
	struct riovc_ring *fill = &self->b.shared->fill[RAW_LARGEST_CLASS];
	struct riovc_ring *rx = &self->b.shared->rx;
	struct raw *a = &self->a, *b = &self->b;

	a->shared->tx.producer += RAW_ENTRIES + 1;
	ASSERT_EQ(0, raw_kick(a));
	EXPECT_TRUE(DROPS_REACH(variant->from, TX_BAD_DESCRIPTOR, 1));
	EXPECT_EQ(0, raw_queued(a));

	fill->producer = 0x80000000;
	ASSERT_EQ(0, raw_send(a, frame));
	EXPECT_TRUE(DROPS_REACH(variant->to, RX_BAD_CLUSTER, 1));
	fill->producer = 0;

	/* A consumer ahead of the producer frees nothing. */
	rx->consumer += 0x1000;
	for (int i = 0; i < RAW_ENTRIES; i++)
		raw_queue(a, (struct riovc_desc){ .type = RIOVC_FRAME_ACK });
	ASSERT_EQ(0, raw_kick(a));
	EXPECT_TRUE(eventually(
		endpoint_drops(variant->to, RIOVC_DROP_RX_RING_FULL) > 0));
	EXPECT_EQ(RAW_ENTRIES, rx->producer);
	rx->consumer = rx->producer;
	EXPECT_TRUE(raw_works(a, b));
}

TEST_F(pair, bad_clusters_and_an_empty_pool_are_counted_drops)
{
	const struct riovc_desc frame = { .length = 64 };
	struct raw *a = &self->a, *b = &self->b;

	memset(a->pool, 0xff, frame.length);
	/* Too small to serve. */
	raw_fill(b, 0, 0);
	ASSERT_EQ(0, raw_send(a, frame));
	EXPECT_TRUE(DROPS_REACH(variant->to, RX_NO_CLUSTER, 1));
	EXPECT_EQ(1, b->shared->rx_starved);

	raw_fill(b, 1, RAW_POOL);
	raw_fill(b, 1, RAW_POOL - 32);
	raw_fill(b, 1, 0xffffffc0);
	for (int i = 0; i < 3; i++)
		ASSERT_EQ(0, raw_send(a, frame));
	EXPECT_TRUE(DROPS_REACH(variant->to, RX_BAD_CLUSTER, 3));
	EXPECT_TRUE(all_bytes_are(b->pool, RAW_POOL, 0));
	EXPECT_TRUE(raw_works(a, b));
}

TEST_F(pair, a_full_ring_costs_only_its_owner)
{
	struct raw *a = &self->a, other_a, other_b;

	for (int i = 0; i < RAW_ENTRIES + 3; i++) {
		ASSERT_TRUE(eventually(!raw_queued(a)));
		ASSERT_EQ(0, raw_send(a, (struct riovc_desc){
						 .type = RIOVC_FRAME_ACK }));
	}
	EXPECT_TRUE(eventually(
		endpoint_drops(variant->to, RIOVC_DROP_RX_RING_FULL) >= 3));

	ASSERT_EQ(0, raw_start_pair(&other_a, variant->from, &other_b,
				    variant->to, "other"));
	EXPECT_TRUE(raw_works(&other_a, &other_b));
	EXPECT_EQ(0, endpoint_drops(variant->to, RIOVC_DROP_RX_RING_FULL));
}

TEST_F(pair, nothing_of_another_file_reaches_a_reader)
{
	struct raw *a = &self->a, *b = &self->b, secret_a, secret_b;
	const u8 *rings = (const u8 *)b->rx;
	struct riovc_desc desc;

	ASSERT_EQ(0, raw_start_pair(&secret_a, variant->from, &secret_b,
				    variant->to, "secret"));
	raw_fill_all(b);
	raw_fill_all(&secret_b);
	memset(secret_a.pool, 0xc7, RAW_CLUSTER);
	memset(a->pool, 0x01, RAW_CLUSTER);
	memset(b->rx, 0, RAW_ENTRIES * sizeof(*b->rx));

	for (u16 length = 1; length <= 16; length++) {
		ASSERT_EQ(0, raw_send(&secret_a,
				      (struct riovc_desc){
					      .length = RIOVC_PAYLOAD_MAX }));
		raw_queue(a, (struct riovc_desc){ .length = length });
		ASSERT_EQ(0, raw_send(a, (struct riovc_desc){
						 .type = RIOVC_FRAME_ACK,
						 .length = length }));
		ASSERT_EQ(0, raw_receive(&secret_b, &desc));
		ASSERT_EQ(0, raw_receive(b, &desc));
		ASSERT_EQ(length, desc.length);
		ASSERT_EQ(0,
			  raw_expect(b, RIOVC_FRAME_ACK, &desc, PATIENCE_MS));
		EXPECT_TRUE(all_bytes_are(desc.body, sizeof(desc.body), 0));
	}
	EXPECT_EQ(NULL, memchr(b->pool, 0xc7, RAW_POOL));
	/* A token can have such a byte, so look for a run. */
	EXPECT_EQ(NULL, memmem(rings, RAW_ENTRIES * sizeof(*b->rx),
			       secret_a.pool, 4));
}

TEST_F(pair, a_closed_file_is_gone_and_its_successor_gets_no_stale_frame)
{
	const u64 before = mport_drops(variant->to,
				       RIOVC_DROP_RX_UNKNOWN_TOKEN);
	struct raw *a = &self->a, *b = &self->b;
	struct riovc_desc desc;

	raw_close(b);
	EXPECT_EQ(0, raw_expect(a, RIOVC_FRAME_GONE, &desc, PATIENCE_MS));
	ASSERT_EQ(0, raw_start(b, variant->to));
	ASSERT_EQ(0, raw_bind(b, "pair", variant->from));
	raw_fill_all(b);

	ASSERT_EQ(0, raw_send(a, (struct riovc_desc){ .length = 8 }));
	EXPECT_TRUE(
		eventually(mport_drops(variant->to,
				       RIOVC_DROP_RX_UNKNOWN_TOKEN) > before));
	EXPECT_EQ(-ETIMEDOUT, raw_take(b, &desc, 0));
}

TEST_F(pair, no_message_goes_to_a_node_that_does_not_answer)
{
	struct raw *a = &self->a;
	struct genl_result result;
	u64 before;

	ASSERT_EQ(0, raw_bind(a, "void", NOBODY_ID));
	before = endpoint_drops(variant->from, RIOVC_DROP_TX_PEER_ABSENT);
	ASSERT_EQ(0, raw_send(a, (struct riovc_desc){
					 .type = RIOVC_FRAME_REQUEST }));
	EXPECT_TRUE(DROPS_REACH(variant->from, TX_PEER_ABSENT, before + 1));
	ASSERT_EQ(0, genl_dump(RIOVC_CMD_MPORT_GET, variant->from, &result));
	EXPECT_EQ(0, genl_value(&result, RIOVC_A_MPORT_REOPENS));
}

/* Whatever a process writes to its rings, the kernel and its neighbours live. */
TEST_F_TIMEOUT(pair, random_rings_harm_nobody_else, TEST_SECONDS)
{
	struct raw *a = &self->a, *b = &self->b, other_a, other_b;
	const char *text = getenv("RIOVC_SEED");
	const unsigned int seed = text ? strtoul(text, NULL, 0) : 1;
	u64 frames = mport_value(variant->to, RIOVC_A_MPORT_RX_FRAMES);

	TH_LOG("seed %u", seed);
	srandom(seed);
	for (int round = 0; round < 100; round++) {
		u32 *words = (u32 *)b->shared;

		for (u32 i = 0; i < sizeof(*b->shared) / sizeof(u32); i++)
			words[i] = random() % 4 ? random() % 256 : random();
		for (u32 i = 0; i < RIOVC_CLUSTER_CLASSES * RAW_ENTRIES; i++)
			b->fill[i] = random() % (2 * RAW_POOL) & ~0x1ff;
		for (u32 i = raw_queued(a); i < RAW_ENTRIES / 2; i++)
			raw_queue(a,
				  (struct riovc_desc){
					  .type = random() % 2 ? 0 : random(),
					  .flags = random() % 4 ? 0 : random(),
					  .length = random() % 5000 >>
						    random() % 12,
					  .offset = random() % RAW_POOL_LIMIT >>
						    random() % 12 });
		ASSERT_EQ(0, raw_kick(a));
		ASSERT_EQ(0, raw_kick(b));
	}
	ASSERT_TRUE(eventually(!raw_queued(a)));
	ASSERT_EQ(0, raw_start_pair(&other_a, variant->from, &other_b,
				    variant->to, "other"));
	EXPECT_TRUE(raw_works(&other_a, &other_b));
	EXPECT_LT(frames + 100,
		  mport_value(variant->to, RIOVC_A_MPORT_RX_FRAMES));
}
