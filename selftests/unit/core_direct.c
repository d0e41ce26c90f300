// SPDX-License-Identifier: MIT
/*
 * What the core does for the direct path: jobs of many pieces, and regions of
 * users without privilege.
 *
 * riovc-test: unit -
 */
#include "kernel/core/dma.h"
#include "kernel/core/region.h"
#include "selftests/unit/core_host.h"

#define USER 1000
#define PIECES 50
#define LIMIT 5000

FIXTURE(direct)
{
	struct riovc_endpoint *endpoint;
};

FIXTURE_SETUP(direct)
{
	host_create(1);
	self->endpoint = host_endpoint(host_port(USER));
}

FIXTURE_TEARDOWN(direct)
{
	riovc_endpoint_close(self->endpoint);
	host_stop(true);
	EXPECT_EQ(0, host.files);
	riovc_core_destroy(host.core);
}

static u32 ends;

static void count_end(struct dma_job *job, enum riovc_dma_fault fault)
{
	REQUIRE(fault == RIOVC_DMA_OK);
	ends++;
}

/* The pieces lie side by side, so each byte's address tells where it goes. */
static bool runs_whole(struct riovc_endpoint *endpoint, u32 limit)
{
	static u8 pool[PIECES * RIOVC_PAYLOAD_MAX];
	struct riovc_piece pieces[PIECES];
	struct dma_job job = { .endpoint = endpoint,
			       .pieces = pieces,
			       .count = PIECES,
			       .length = sizeof(pool),
			       .end = count_end };
	const struct riovc_transfer *transfer;
	u32 at = 0;

	for (size_t i = 0; i < PIECES; i++)
		pieces[i] = (struct riovc_piece){
			.cpu = pool + i * RIOVC_PAYLOAD_MAX,
			.length = RIOVC_PAYLOAD_MAX,
		};
	ends = 0;
	riovc_dma_queue(host.core, riovc_lane_get(host.core, 0), &job);
	for (host_settle(); (transfer = host_running(0)); host_succeed(0)) {
		REQUIRE(!ends && transfer->address == at);
		REQUIRE(transfer->length <= limit);
		REQUIRE(transfer->count <= RIOVC_PIECES_MAX);
		for (u32 i = 0; i < transfer->count; i++) {
			REQUIRE(transfer->pieces[i].cpu == pool + at);
			at += transfer->pieces[i].length;
		}
		REQUIRE(at == transfer->address + transfer->length);
	}
	return at == sizeof(pool) && ends == 1;
}

TEST_F(direct, a_job_is_cut_between_and_within_its_pieces)
{
	struct port *port = host_port(0);
	const char *why;

	ASSERT_EQ(0, riovc_dma_get(host.core, &why));
	EXPECT_TRUE(runs_whole(self->endpoint, RIOVC_TRANSFER_MAX));
	ASSERT_EQ(0, CALL(port, RIOVC_IOC_LIMITS, limits,
			  .flags = RIOVC_LIMITS_SET, .in_flight = LIMIT));
	EXPECT_TRUE(runs_whole(self->endpoint, LIMIT));
	riovc_dma_put(host.core);
	riovc_endpoint_close(host_endpoint(port));
}

static void forget(struct region *region)
{
}

static int add(struct riovc_endpoint *endpoint, struct region *region,
	       enum riovc_memory_kind kind, u32 size)
{
	static struct riovc_memory memories[RIOVC_MEMORY_OUTBOUND + 1];
	struct riovc_region result;

	memories[kind].kind = kind;
	*region = (struct region){ .memory = &memories[kind],
				   .size = size,
				   .release = forget };
	return riovc_region_add(endpoint, region, &result);
}

TEST_F(direct, a_users_regions_share_one_quota)
{
	struct riovc_endpoint *second = host_endpoint(host_port(USER));
	static struct region regions[3];

	EXPECT_EQ(0, add(second, &regions[0], RIOVC_MEMORY_WINDOW, MIB));
	EXPECT_EQ(-EDQUOT, add(self->endpoint, &regions[1], RIOVC_MEMORY_WINDOW,
			       4 * KIB));
	EXPECT_EQ(0,
		  add(self->endpoint, &regions[1], RIOVC_MEMORY_OUTBOUND, MIB));
	riovc_endpoint_close(second);
	EXPECT_EQ(0,
		  add(self->endpoint, &regions[2], RIOVC_MEMORY_WINDOW, MIB));
}

TEST_HARNESS_MAIN
