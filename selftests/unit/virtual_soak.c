// SPDX-License-Identifier: MIT
/*
 * Random fabrics, options, traffic and faults. Round n has the seed RIOVC_SEED
 * plus n and depends on nothing else. RIOVC_ROUNDS asks for more of them.
 *
 * riovc-test: unit -
 */
#include "kernel/core/internal.h"
#include "selftests/support/virtual_test.h"
#include "selftests/support/virtual_written.h"

#define ROUNDS 40
#define EVENTS 40
#define NODES 5
#define PIPES 8
#define PEER_TIMEOUT_MS 10000

struct end {
	struct talker talker;
	struct talker settings;
	u32 node;
	int peer;
	bool restarted;
};

struct soak {
	struct virtual_rig *rig;
	struct virtual_process *processes[NODES];
	struct end ends[2 * PIPES]; /* n and n ^ 1 are one channel's */
	u32 end_count;
	u32 nodes;
	u32 last_key;
	u64 random;
	bool deadly; /* processes may die, and outages outlast the time-out */
};

static u32 below(struct soak *soak, u32 limit)
{
	return talker_random(&soak->random) % limit;
}

#define ONE_OF(soak, ...)                                    \
	({                                                   \
		static const u32 values[] = { __VA_ARGS__ }; \
		values[below(soak, ARRAY_SIZE(values))];     \
	})

static u64 some_time(struct soak *soak)
{
	return 10 * NSEC_PER_USEC << below(soak, 17);
}

static void open_end(struct soak *soak, struct end *end)
{
	char name[32];

	snprintf(name, sizeof(name), "soak%td", (end - soak->ends) / 2);
	end->talker = end->settings;
	end->talker.key = ++soak->last_key;
	talker_open(&end->talker, soak->rig, soak->processes[end->node], name,
		    end->peer);
}

static void start_process(struct soak *soak, u32 id)
{
	const u32 pool_limit = ONE_OF(soak, MIB, 2 * MIB, 128 * MIB);

	soak->processes[id] = talker_process(soak->rig, node(id), pool_limit,
					     PEER_TIMEOUT_MS);
	soak->processes[id]->wake_delay = ONE_OF(soak, 0, 0, 5000, 200000,
						 3000000);
	for (u32 i = 0; i < soak->end_count; i++)
		if (soak->ends[i].node == id)
			open_end(soak, &soak->ends[i]);
}

static void plan_end(struct soak *soak, u32 id, int peer)
{
	struct end *end = &soak->ends[soak->end_count++];
	struct talker *settings = &end->settings;

	end->node = id;
	end->peer = peer;
	settings->longest = ONE_OF(soak, 0, 64, 600, 4088, MIXED, MIB / 4);
	settings->shortest = below(soak, 3) ?
				     0 :
				     min_t(u32, settings->longest, MIXED);
	settings->window = ONE_OF(soak, 1, 2, 3, 8, 64, 64, 300, 4096);
	settings->policy = below(soak, 2);
	settings->zero_copy = below(soak, 2);
}

static void plan_pipe(struct soak *soak)
{
	const u32 from = below(soak, soak->nodes);
	const u32 to = (from + 1 + below(soak, soak->nodes - 1)) % soak->nodes;

	plan_end(soak, from, to);
	plan_end(soak, to, below(soak, 3) ? (int)from : RIOVC_PEER_ANY);
}

static void set_quirks(struct soak *soak, u32 id)
{
	struct model_request request = { .command = MODEL_QUIRKS };

	request.quirks.withhold_completion = ONE_OF(soak, 0, 2, 50) * PERCENT;
	request.quirks.stale_completion = ONE_OF(soak, 0, 2, 50) * PERCENT;
	request.quirks.lose_receive_interrupt = ONE_OF(soak, 0, 1, 20) *
						PERCENT;
	request.quirks.lose_doorbell = ONE_OF(soak, 50, 100) * PERCENT;
	request.quirks.false_failure = ONE_OF(soak, 0, 0, PERCENT / 10);
	request.quirks.replay = ONE_OF(soak, 50, 100) * PERCENT;
	virtual_control(soak->rig, node(id), &request);
}

static void set_fault(struct soak *soak, u32 id)
{
	const u32 drop = ONE_OF(soak, 0, 1, 2, 10) * PERCENT;

	virtual_fault(soak->rig, node(id), drop,
		      ONE_OF(soak, 0, 1, 20) * PERCENT);
}

/* The link sends again what these hit, so they cost only time. */
static void set_errors(struct soak *soak, u32 id)
{
	struct model_request request = { .command = MODEL_FAULT };

	request.fault.mask = MODEL_FAULT_CRC_ERRORS | MODEL_FAULT_CRC_RATE |
			     MODEL_FAULT_RETRIES;
	request.fault.crc_errors = ONE_OF(soak, 0, 1, 1000);
	request.fault.crc_rate = ONE_OF(soak, 0, 0, 5000);
	request.fault.retries = ONE_OF(soak, 0, 0, 20) * PERCENT;
	virtual_control(soak->rig, node(id), &request);
}

/* Its link stays stopped until it has reset the switch's port too. */
static void reset_link(struct soak *soak, u32 id)
{
	const struct riovc_core *core = virtual_core(soak->rig, node(id));
	struct model_request reset = { .command = MODEL_RESET };

	virtual_control(soak->rig, node(id), &reset);
	virtual_run(soak->rig, some_time(soak));
	/* One direction may have been aligned by luck, and gone on. */
	core->ops->local_write(core->host, MODEL_SERIAL_BLOCK + REG_ACKIDS,
			       REG_ACKIDS_DISCARD);
	for (u32 i = 0; i < REG_LINK_REQUEST_RESETS; i++)
		core->ops->local_write(core->host,
				       MODEL_SERIAL_BLOCK + REG_LINK_REQUEST,
				       REG_LINK_REQUEST_RESET_DEVICE);
}

static void restart(struct soak *soak, u32 id)
{
	virtual_kill(soak->processes[id]);
	if (below(soak, 2))
		virtual_reboot(soak->rig, node(id));
	else
		virtual_run(soak->rig, some_time(soak));
	for (u32 i = 0; i < soak->end_count; i++)
		soak->ends[i].restarted |= soak->ends[i].node == id;
	start_process(soak, id);
}

static void stop_for_a_while(struct soak *soak, u32 id)
{
	soak->processes[id]->stopped = true;
	virtual_run(soak->rig, 32 * some_time(soak));
	soak->processes[id]->stopped = false;
}

static void add_traffic(struct soak *soak)
{
	for (u32 i = 0; i < soak->end_count; i++) {
		struct talker *talker = &soak->ends[i].talker;

		if (below(soak, 2))
			continue;
		talker->quota += ONE_OF(soak, 1, 1, 10, 100) /
				 (1 + talker->longest / MIXED / 2);
		talker_poke(talker);
	}
	virtual_run(soak->rig, some_time(soak) / 1000);
}

static void disturb(struct soak *soak)
{
	struct talker *talker =
		&soak->ends[below(soak, soak->end_count)].talker;
	const u32 id = below(soak, soak->nodes);

	switch (below(soak, soak->deadly ? 11 : 8)) {
	case 0:
		set_fault(soak, id);
		set_errors(soak, id);
		break;
	case 1:
		set_quirks(soak, id);
		break;
	case 2:
		outage(soak->rig, id, some_time(soak));
		break;
	case 3:
		reset_link(soak, id);
		break;
	case 4:
		talker->stalled = !talker->stalled;
		talker_poke(talker);
		break;
	case 5:
		stop_for_a_while(soak, id);
		break;
	case 6:
		riovc_suspend(talker->channel);
		virtual_run(soak->rig, some_time(soak));
		riovc_resume(talker->channel);
		break;
	case 7:
		talker_flush(talker);
		break;
	case 8:
		outage(soak->rig, id,
		       MS(PEER_TIMEOUT_MS - 1000 + below(soak, 3000)));
		break;
	default:
		restart(soak, id);
	}
}

/* Let every death be noticed, and then use each channel once more. */
static void calm_down(struct soak *soak)
{
	for (u32 i = 0; i < soak->end_count; i++) {
		soak->ends[i].talker.stalled = false;
		talker_poke(&soak->ends[i].talker);
	}
	virtual_run(soak->rig, 2 * MS(PEER_TIMEOUT_MS));
	for (u32 i = 0; i < soak->end_count; i++) {
		soak->ends[i].talker.quota += 3;
		talker_poke(&soak->ends[i].talker);
	}
}

static void check_direction(struct soak *soak, u32 index)
{
	const struct end *from = &soak->ends[index],
			 *to = &soak->ends[index ^ 1];
	const struct talker *writer = &from->talker, *reader = &to->talker;
	const char *fault = NULL;

	if (!talker_await(reader, writer, MS(60000)))
		fault = "it has stopped";
	else if (!soak->deadly && writer->resets)
		fault = "it was reset, though nobody died";
	else if (!to->restarted &&
		 reader->received + writer->doubted < writer->quota)
		fault = "it lost a message that was never in doubt";
	else if (talker_count(reader, RIOVC_STAT_DROPS_INVALID))
		fault = "it took a frame for invalid";
	if (fault)
		virtual_fail(soak->rig, "channel %s from node %u: %s",
			     writer->channel->name, from->node, fault);
}

static void close_all(struct soak *soak)
{
	for (u32 i = 0; i < soak->end_count; i++) {
		soak->ends[i].talker.closes = true;
		talker_poke(&soak->ends[i].talker);
		virtual_run(soak->rig, some_time(soak) / 100);
	}
	virtual_run(soak->rig, MS(PEER_TIMEOUT_MS));
	for (u32 i = 0; i < soak->end_count; i++) {
		const struct talker *talker = &soak->ends[i].talker;

		if (!talker->shut || talker->shutdown_result ||
		    pool_sending(talker))
			virtual_fail(soak->rig,
				     "channel %s did not close cleanly",
				     talker->channel->name);
	}
}

static void start(struct soak *soak, u32 seed)
{
	*soak = (struct soak){ .random = seed };
	soak->nodes = 2 + below(soak, NODES - 1);
	soak->deadly = below(soak, 2);
	soak->rig = fabric(soak->nodes, below(soak, BIT(NODES)), seed);
	for (u32 count = 1 + below(soak, PIPES); count; count--)
		plan_pipe(soak);
	for (u32 id = 0; id < soak->nodes; id++) {
		set_fault(soak, id);
		start_process(soak, id);
	}
}

FIXTURE(soak)
{
	struct soak soak;
};

FIXTURE_SETUP(soak)
{
	print_seed();
	allow_direct(true);
}

FIXTURE_TEARDOWN(soak)
{
}

VIRTUAL_TEST(soak, the_promise_holds_whatever_happens)
{
	const char *asked = getenv("RIOVC_ROUNDS");
	const u32 rounds = asked ? strtoul(asked, NULL, 0) : ROUNDS;
	const size_t heap_before = heap_bytes();
	struct soak *soak = &self->soak;
	u64 messages = 0, resets = 0;
	struct written written = {};

	for (u32 round = 0; round < rounds; round++) {
		start(soak, virtual_seed() + round);
		for (u32 event = 0; event < EVENTS; event++) {
			add_traffic(soak);
			disturb(soak);
			virtual_run(soak->rig, some_time(soak));
		}
		calm_down(soak);
		for (u32 i = 0; i < soak->end_count; i++) {
			check_direction(soak, i);
			messages += soak->ends[i].talker.received;
			resets += soak->ends[i].talker.resets;
			written_add(&written, &soak->ends[i].talker);
		}
		close_all(soak);
		destroy(_metadata, soak->rig, heap_before);
	}
	TH_LOG("%u rounds, %" PRIu64 " messages, %" PRIu64 " resets", rounds,
	       messages, resets);
	/* A few rounds may have only Freescale nodes, or only short messages. */
	if (rounds >= ROUNDS)
		expect_written(_metadata, true, written);
}

TEST_HARNESS_MAIN
