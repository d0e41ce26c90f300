// SPDX-License-Identifier: MIT
/*
 * Each kind of handle opens whole or not at all, whichever allocation or
 * descriptor it cannot get, and the error says which ran out.
 *
 * riovc-test: memory selftests/plans/mixed.yaml
 */
#include <sys/resource.h>

#include <riovc/gather.h>
#include <riovc/mcast.h>
#include <riovc/watch.h>

#include "selftests/fabric/pair.h"
#include "selftests/support/shortage.h"

static int use_context(void)
{
	struct riovc_context *context;
	struct riovc_channel *channel;
	int result = riovc_context_new(&context, "host", NULL);

	if (result)
		return result;
	result = riovc_context_add_port(context, "pe1");
	if (result >= 0)
		result = riovc_open(context, "c", 2, NULL, &channel);
	if (result >= 0)
		result = riovc_fd(context);
	riovc_context_free(context);
	return min_t(int, result, 0);
}

static int use_raw(void)
{
	struct riovc_mcast *mcast;
	struct riovc_mem *mem;
	struct riovc_raw *raw;
	u64 word = 0;
	int error = riovc_raw_open("host", &raw);

	if (error)
		return error;
	error = riovc_mem_alloc(raw, 0x1000, &mem);
	error = error ?: riovc_mem_inbound(raw, 0x10000000, 0x1000, &mem);
	error = error ?: riovc_mem_outbound(raw, 1, 0x20000000, 0x8000, &mem);
	error = error ?: riovc_mcast_join(raw, 0x80, 0x30000000, 64, &mcast);
	error = error ?:
			riovc_raw_write(raw, 1, 0x20000000, &word, sizeof(word),
					RIOVC_RAW_POSTED, PATIENCE);
	riovc_raw_close(raw);
	return error;
}

static int use_queues(void)
{
	struct riovc_mbox *mbox;
	struct riovc_tap *tap;
	struct riovc_db *db;
	int error = riovc_db_open("host", 2, &db);

	if (!error)
		riovc_db_close(db);
	error = error ?: riovc_mbox_open("host", 3, 2, &mbox);
	if (!error)
		riovc_mbox_close(mbox);
	error = error ?: riovc_tap_open("host", 2, 8, &tap);
	if (!error)
		riovc_tap_close(tap);
	return error;
}

static int use_mport(void)
{
	struct riovc_monitor *monitor;
	struct riovc_mport *mport;
	int error = riovc_mport_open("host", &mport);

	if (error)
		return error;
	error = riovc_monitor_open(0, &monitor);
	if (!error)
		riovc_monitor_close(monitor);
	riovc_mport_close(mport);
	return error;
}

static int use_gather(void)
{
	const struct riovc_gather_ring ring = { .mport = "host",
						.peer = 1,
						.address = 0x20000000,
						.size = RIOVC_GATHER_RING_MIN,
						.status = 0x10000000,
						.credit = 0x4000 };
	const struct riovc_gather_source source = { .rings = &ring,
						    .ring_count = 1 };
	const struct riovc_gather_config config = { .sources = &source,
						    .source_count = 1 };
	const struct riovc_gather_sending sending = { .source = &source };
	const struct riovc_gather_decoding decoding = {};
	struct riovc_gather_decoder *decoder = NULL;
	struct riovc_gather_sender *sender = NULL;
	struct riovc_gather *gather = NULL;
	int error = riovc_gather_open(&config, &gather);

	error = error ?: riovc_gather_sender_open(&sending, &sender);
	error = error ?: riovc_gather_decoder_new(&decoding, &decoder);
	if (!error)
		riovc_gather_decoder_free(decoder);
	riovc_gather_sender_close(sender);
	riovc_gather_close(gather);
	return error;
}

FIXTURE(handle)
{
	int descriptors;
};

FIXTURE_VARIANT(handle)
{
	int (*use)(void);
};

/* clang-format off */
FIXTURE_VARIANT_ADD(handle, context) { use_context };
FIXTURE_VARIANT_ADD(handle, raw) { use_raw };
FIXTURE_VARIANT_ADD(handle, queues) { use_queues };
FIXTURE_VARIANT_ADD(handle, mport) { use_mport };
FIXTURE_VARIANT_ADD(handle, gather) { use_gather };
/* clang-format on */

FIXTURE_SETUP(handle)
{
	self->descriptors = count_descriptors();
}

FIXTURE_TEARDOWN(handle)
{
	EXPECT_EQ(self->descriptors, count_descriptors());
	EXPECT_FALSE(leaked());
}

static int (*use)(void);

static void scene(void)
{
	int error;

	shortage_begin();
	error = use();
	shortage_end();
	REQUIRE(!error || (error == -ENOMEM && error_says("memory")) ||
		(error == -EAGAIN && error_says("cannot start a thread")));
}

CASE(handle, survives_a_lack_of_memory)
{
	use = variant->use;
	EXPECT_GT(shortage_sweep(scene, 1), 1);
}

CASE(handle, survives_a_lack_of_descriptors)
{
	struct rlimit usual, low;
	int error;

	ASSERT_EQ(0, getrlimit(RLIMIT_NOFILE, &usual));
	low = (struct rlimit){ 0, usual.rlim_max };
	do {
		ASSERT_LT(++low.rlim_cur, 100);
		ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &low));
		error = variant->use();
		ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &usual));
		ASSERT_EQ(self->descriptors, count_descriptors());
		ASSERT_TRUE(!error || error_says("Too many open files"));
	} while (error == -EMFILE);
	EXPECT_EQ(0, error);
}

TEST_HARNESS_MAIN
