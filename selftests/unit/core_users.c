// SPDX-License-Identifier: MIT
/*
 * What a user may have of an mport, and what a crowd of them leaves to root.
 * selftests/guest/driver_abi.c has the limits on files, pools and channels.
 *
 * riovc-test: unit -
 */
#include "kernel/core/internal.h"
#include "selftests/unit/core_host.h"
#include "selftests/unit/core_tenant.h"

#define SLOTS 512

static int open_as(u32 uid, u32 owner)
{
	const struct riovc_caller caller = { .uid = uid,
					     .privileged = !uid,
					     .owner = owner };
	struct riovc_endpoint *endpoint;

	return riovc_endpoint_open(host.core, NULL, &caller, &endpoint);
}

static u32 open_all_as(u32 uid, u32 owner)
{
	u32 count = 0;

	while (!open_as(uid, owner))
		count++;
	return count;
}

TEST(a_crowd_leaves_files_for_root)
{
	host_create(1);
	for (u32 i = 0; i < 8; i++)
		EXPECT_EQ(512, open_all_as(GREEDY + i, 0));
	EXPECT_EQ(-ENFILE, open_as(GREEDY + 8, 0));
	EXPECT_EQ(256, open_all_as(0, 0));
}

TEST(the_users_of_a_namespace_share_its_owner_s_files)
{
	host_create(1);
	ASSERT_EQ(0, open_as(GREEDY, 0));
	EXPECT_EQ(511, open_all_as(100000, GREEDY));
	EXPECT_EQ(-ENFILE, open_as(100001, GREEDY));
	EXPECT_EQ(0, open_as(100001, MODEST));
}

static int bind_all(struct tenant *tenant)
{
	static u32 name;

	for (u32 i = 0; i < RIOVC_BINDINGS_MAX; i++) {
		const int error = tenant_bind(tenant, name++, B);

		if (error)
			return error;
	}
	return 0;
}

VIRTUAL_TEST(tenancy, a_crowd_leaves_channels_for_root)
{
	struct tenant *late = tenant_start(self, A, GREEDY + 4);

	for (u32 i = 0; i < 8; i++)
		ASSERT_EQ(0, bind_all(tenant_start(self, A, GREEDY + i / 2)));
	EXPECT_EQ(-ENFILE, bind_all(late));
	EXPECT_EQ(0, bind_all(tenant_start(self, A, 0)));
	EXPECT_EQ(-ENFILE, bind_all(tenant_start(self, A, 0)));

	tenant_end(&self->tenants[1]);
	tenant_end(&self->tenants[2]);
	EXPECT_EQ(0, bind_all(late));
}

static void forget(struct region *region)
{
}

/* As a view of a peer's memory, it costs none of the quota. */
static int add_region(struct riovc_endpoint *endpoint)
{
	static struct region regions[5 * RIOVC_REGIONS_MAX], *next = regions;
	struct riovc_region result;

	next->release = forget;
	return riovc_region_add(endpoint, next++, &result);
}

TEST(a_user_has_16384_regions_over_all_files)
{
	struct riovc_endpoint *files[5];

	host_create(1);
	for (u32 i = 0; i < ARRAY_SIZE(files); i++)
		files[i] = host_endpoint(host_port(GREEDY));
	for (u32 i = 0; i < 16384; i++)
		ASSERT_EQ(0, add_region(files[i % ARRAY_SIZE(files)]));
	EXPECT_EQ(-EDQUOT, add_region(files[0]));
	EXPECT_EQ(0, add_region(host_endpoint(host_port(MODEST))));
	riovc_endpoint_close(files[1]);
	EXPECT_EQ(0, add_region(files[0]));
}

/* A user with a grant, whose peer has offered a landing for DMA. */
static struct tenant *start_writer(FIXTURE_DATA(tenancy) * self)
{
	const struct riovc_mport_change grant = { .mask = RIOVC_CHANGE_GRANT,
						  .grant = GREEDY };
	struct tenant *writer = tenant_start(self, A, GREEDY);
	struct tenant *reader = tenant_start(self, B, 0);
	const char *why;

	REQUIRE(!riovc_core_change(virtual_core(self->rig, node(A)), &grant,
				   &why));
	tenant_connect(writer, reader, 0);
	REQUIRE(!CALL(reader->port, RIOVC_IOC_LANDING, landing,
		      .region.size = 1ULL * SLOTS * RIOVC_PAYLOAD_MAX,
		      .binding = reader->binding, .kind = RIOVC_LANDING_BULK));
	tenant_pass(reader, writer,
		    (struct riovc_desc){ .type = RIOVC_FRAME_LANDING,
					 .length = 1,
					 .body = { RIOVC_LANDING_BULK } });
	return writer;
}

static int attach(const struct tenant *writer, u32 *handle)
{
	struct riovc_landing landing = { .binding = writer->binding,
					 .kind = RIOVC_LANDING_BULK,
					 .slots = SLOTS };
	const int error = port_call(writer->port, RIOVC_IOC_ATTACH, &landing);

	*handle = landing.region.handle;
	return error;
}

VIRTUAL_TEST(tenancy, the_driver_s_queue_for_dma_counts_against_the_quota)
{
	const struct tenant *writer = start_writer(self);
	const u32 rest = RIOVC_QUOTA_DEFAULT - writer->setup.pool_offset;
	u32 handle;

	ASSERT_EQ(0, attach(writer, &handle));
	EXPECT_REFUSED(-EDQUOT, "quota", writer->port, RIOVC_IOC_GROW, grow,
		       .size = rest);
	ASSERT_EQ(0, CALL(writer->port, RIOVC_IOC_RELEASE, region,
			  .handle = handle));
	EXPECT_EQ(0, CALL(writer->port, RIOVC_IOC_GROW, grow, .size = rest));
	EXPECT_EQ(-EDQUOT, attach(writer, &handle));
}

/* Else attaching and releasing in a loop would queue transfers without end. */
VIRTUAL_TEST(tenancy, a_released_attachment_leaves_no_transfer_waiting)
{
	const struct riovc_desc frame = { .flags = RIOVC_DESC_PLACE,
					  .length = 8 };
	struct tenant *writer = start_writer(self);
	u32 handle;

	for (u32 i = 0; i < 100; i++) {
		ASSERT_EQ(0, attach(writer, &handle));
		tenant_send(writer, frame);
		ASSERT_EQ(0, CALL(writer->port, RIOVC_IOC_RELEASE, region,
				  .handle = handle));
	}
	ASSERT_EQ(0, attach(writer, &handle));
	tenant_send(writer, frame);
	virtual_run(self->rig, MS(100));
	EXPECT_LE(1, node_counters(self->rig, A).transfers);
	EXPECT_GE(RIOVC_TRANSFERS_PER_CHANNEL,
		  node_counters(self->rig, A).transfers);
}

TEST_HARNESS_MAIN
