// SPDX-License-Identifier: MIT
/*
 * Clusters and M_BLKs, over a port that only grants memory.
 *
 * riovc-test: unit
 */
#include "lib/buffer/mblk.h"
#include "selftests/support/check.h"

#define LIMIT (1U << 20)
#define HELD 300

static u8 memory[LIMIT] __aligned(4096);
static u32 granted, quota;

static int grow(struct port *port, u32 command, void *argument)
{
	const struct riovc_grow *wanted = argument;

	if (command != RIOVC_IOC_GROW || wanted->size > quota)
		return -EDQUOT;
	granted = wanted->size;
	return 0;
}

static const struct port_ops ops = { .call = grow };
static struct port port = { .ops = &ops };

FIXTURE(pool)
{
	struct pool pool;
	struct mblk_cache cache;
};

FIXTURE_SETUP(pool)
{
	quota = LIMIT;
	ASSERT_EQ(0, pool_init(&self->pool, &port, memory, LIMIT));
}

FIXTURE_TEARDOWN(pool)
{
	mblk_cache_destroy(&self->cache);
	pool_destroy(&self->pool);
	EXPECT_FALSE(leaked());
}

TEST_F(pool, a_cluster_is_the_smallest_that_fits)
{
	const u32 cases[][2] = { { 0, 32 },	{ 32, 32 },	{ 33, 64 },
				 { 129, 256 },	{ 2048, 2048 }, { 2049, 4096 },
				 { 4088, 4096 } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct cluster *cluster = pool_get(
			&self->pool, cluster_class(cases[i][0]), CLUSTER_SEND);
		const u32 offset = cluster_offset(cluster);

		EXPECT_EQ(cases[i][1], cluster_size(cluster->size_class));
		EXPECT_EQ(0U, offset % cases[i][1]);
		EXPECT_LT(offset, granted);
		EXPECT_EQ(cluster, pool_cluster_at(&self->pool, offset));
	}
}

static u32 exhaust(struct pool *pool, enum cluster_use use)
{
	u32 count = 0;

	while (pool_get(pool, CLUSTER_LARGEST, use))
		count++;
	return count;
}

TEST_F(pool, sending_cannot_starve_receiving)
{
	EXPECT_EQ(128U, exhaust(&self->pool, CLUSTER_SEND));
	/* One segment is kept for copies of what is outside the pool. */
	EXPECT_EQ(112U, exhaust(&self->pool, CLUSTER_RECEIVE));
	EXPECT_NE(NULL, pool_get_bounce(&self->pool));
}

TEST_F(pool, a_quota_ends_growth_and_a_failure_takes_nothing)
{
	quota = 3 * RIOVC_SEGMENT_SIZE;
	EXPECT_EQ(NULL, mblk_get_message(&self->cache, &self->pool, 200000));
	EXPECT_EQ(0U, self->pool.used[CLUSTER_SEND]);
	EXPECT_EQ(32U, exhaust(&self->pool, CLUSTER_SEND));
}

TEST_F(pool, a_clone_keeps_the_clusters)
{
	struct riovc_buf *message = mblk_get_message(&self->cache, &self->pool,
						     9000);
	struct riovc_buf *clone = mblk_clone(message);

	mblk_put(message);
	EXPECT_EQ(2 * 4096U + 1024, self->pool.used[CLUSTER_SEND]);
	mblk_trim(clone, 4088);
	EXPECT_EQ(4096U, self->pool.used[CLUSTER_SEND]);
	mblk_put(clone);
	EXPECT_EQ(0U, self->pool.used[CLUSTER_SEND]);
}

TEST_F(pool, messages_never_overlap)
{
	struct riovc_buf *held[HELD] = {};
	u32 state = test_seed(), made = 0;
	u8 data[10000];

	printf("# seed %u\n", test_seed());
	for (int round = 0; round < 10000; round++) {
		const u32 i = next_random(&state) % HELD;
		const u32 length = next_random(&state) % sizeof(data) >> i % 8;

		if (held[i]) {
			mblk_copy_out(held[i], data);
			ASSERT_TRUE(pattern_holds(data, held[i]->length, i));
			mblk_put(held[i]);
		}
		held[i] = mblk_get_message(&self->cache, &self->pool, length);
		if (!held[i])
			continue;
		pattern_fill(data, length, i);
		mblk_copy_in(held[i], data);
		made++;
	}
	EXPECT_GT(made, 5000U);
	for (int i = 0; i < HELD; i++)
		mblk_put(held[i]);
	EXPECT_EQ(0U, self->pool.used[CLUSTER_SEND]);
}

TEST_HARNESS_MAIN
