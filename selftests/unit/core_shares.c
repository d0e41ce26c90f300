// SPDX-License-Identifier: MIT
/*
 * A process that floods or stalls leaves others their share of the slots, the
 * receive rings, the driver's answers, the doorbells and the DMA engines.
 *
 * riovc-test: unit -
 */
#include "kernel/core/dma.h"
#include "kernel/core/internal.h"
#include "selftests/unit/core_host.h"
#include "selftests/unit/core_tenant.h"

#define FILES 64
#define STEP US(100)

/* From now on its send ring is full of @desc. */
static void flood_with(struct tenant *tenant, struct riovc_desc desc)
{
	desc.binding = tenant->binding;
	for (u32 i = 0; i < TENANT_ENTRIES; i++)
		tenant->tx[i] = desc;
	tenant->flooding = true;
}

static void run_floods(FIXTURE_DATA(tenancy) * self, u64 duration)
{
	for (u64 spent = 0; spent < duration; spent += STEP) {
		for (u32 i = 0; i < self->count; i++) {
			const struct tenant *tenant = &self->tenants[i];
			struct riovc_shared *shared = tenant->shared;

			if (!tenant->flooding)
				continue;
			shared->tx.producer = shared->tx.consumer +
					      TENANT_ENTRIES;
			if (shared->tx_idle)
				REQUIRE(!tenant->port->ops->kick(tenant->port));
		}
		virtual_run(self->rig, STEP);
	}
}

/* A program that keeps to the rules, and sends full frames as fast as it may. */
static struct pipe *start_stream(struct virtual_rig *rig, u32 from, u32 to)
{
	static struct pipe pipe;

	pipe = (struct pipe){ .writer = { .quota = TALKER_ENDLESS,
					  .shortest = RIOVC_PAYLOAD_MAX,
					  .longest = RIOVC_PAYLOAD_MAX } };
	pipe_open(&pipe, rig, talker_process(rig, node(from), 0, 0),
		  talker_process(rig, node(to), 0, 0), "stream");
	REQUIRE(receive_more(&pipe.reader, 100));
	return &pipe;
}

/* The percentage of node @from's messages that carry the stream and arrive. */
static u32 share_of(FIXTURE_DATA(tenancy) * self, const struct pipe *pipe,
		    u32 from)
{
	u64 messages, received;

	run_floods(self, MS(2));
	messages = core_counters(self->rig, from).tx_messages;
	received = pipe->reader.received;
	for (u32 ms = 0; ms < 100 && pipe->reader.received < received + 300;
	     ms++)
		run_floods(self, MS(1));
	messages = core_counters(self->rig, from).tx_messages - messages;
	received = pipe->reader.received - received;
	ksft_print_msg("%llu of %llu messages\n", (unsigned long long)received,
		       (unsigned long long)messages);
	return messages ? received * 100 / messages : 0;
}

/* Each of the flood's readers is stalled, with a full ring and no cluster. */
static u32 share_beside_many_files(FIXTURE_DATA(tenancy) * self, u32 to)
{
	struct tenant *reader = tenant_start(self, B, GREEDY);
	const struct pipe *pipe;

	for (u32 i = 0; i < FILES; i++)
		tenant_connect(tenant_start(self, A, GREEDY), reader, i);
	for (u32 i = 1; i <= FILES; i++)
		flood_with(&self->tenants[i],
			   (struct riovc_desc){ .length = RIOVC_PAYLOAD_MAX });
	pipe = start_stream(self->rig, A, to);
	return share_of(self, pipe, A);
}

/* Four of a user's files take turns at a time, so a fifth is the stream's. */
VIRTUAL_TEST(tenancy, many_files_leave_a_share_of_one_peer)
{
	EXPECT_LE(17, share_beside_many_files(self, B));
	for (u32 i = 1; i <= FILES; i++)
		EXPECT_LT(10, self->tenants[i].shared->tx.consumer);
}

VIRTUAL_TEST(tenancy, many_files_leave_a_share_of_the_mailbox)
{
	EXPECT_LE(17, share_beside_many_files(self, C));
}

VIRTUAL_TEST(tenancy, descriptors_that_send_nothing_slow_nobody)
{
	const struct pipe *pipe = start_stream(self->rig, A, B);
	u64 alone = pipe->reader.received, beside;

	run_floods(self, MS(20));
	alone = pipe->reader.received - alone;

	for (u32 i = 0; i < FILES; i++)
		flood_with(tenant_start(self, A, GREEDY),
			   (struct riovc_desc){ .type = RIOVC_FRAME_BELL });
	beside = pipe->reader.received;
	run_floods(self, MS(20));
	beside = pipe->reader.received - beside;
	TH_LOG("%llu frames alone, %llu beside", (unsigned long long)alone,
	       (unsigned long long)beside);
	EXPECT_LE(alone / 2, beside);
}

/* Node B's driver answers each with GONE or, for a connected binding, ALIVE. */
static void flood_with_probes(FIXTURE_DATA(tenancy) * self, bool connected)
{
	struct tenant *prober = tenant_start(self, A, GREEDY);

	tenant_connect(prober, tenant_start(self, B, GREEDY), 0);
	if (!connected)
		REQUIRE(!tenant_bind(prober, 1, B));
	flood_with(prober, (struct riovc_desc){ .type = RIOVC_FRAME_PROBE,
						.token = 1 });
}

VIRTUAL_TEST(tenancy, answers_to_a_flood_leave_the_answering_node_its_slots)
{
	const struct pipe *pipe = start_stream(self->rig, B, C);

	flood_with_probes(self, false);
	EXPECT_LE(50, share_of(self, pipe, B));
	EXPECT_LT(0, core_counters(self->rig, B)
			     .drops[RIOVC_DROP_TX_NOTICE_OVERFLOW]);
}

/* A channel whose probes go unanswered would be given up for dead. */
static u32 answers_of_ten(FIXTURE_DATA(tenancy) * self, bool connected)
{
	struct tenant *asker = tenant_start(self, A, MODEST);
	u32 answers = 0;

	tenant_connect(asker, tenant_start(self, B, MODEST), 2);
	flood_with_probes(self, connected);
	run_floods(self, MS(1));
	for (u32 i = 0; i < 10; i++) {
		tenant_send(asker,
			    (struct riovc_desc){ .type = RIOVC_FRAME_PROBE });
		for (u32 ms = 0; ms < 20 && !held(&asker->shared->rx); ms++)
			run_floods(self, MS(1));
		answers += !!tenant_take(asker, RIOVC_FRAME_ALIVE);
	}
	return answers;
}

VIRTUAL_TEST(tenancy, a_probe_is_answered_in_a_flood_for_no_binding)
{
	EXPECT_EQ(10, answers_of_ten(self, false));
}

VIRTUAL_TEST(tenancy, a_probe_is_answered_in_a_flood_for_another_user)
{
	EXPECT_EQ(10, answers_of_ten(self, true));
	/* The answers that wait outlive the user who is charged for them. */
	for (u32 i = 0; i < self->count; i++)
		tenant_end(&self->tenants[i]);
	virtual_run(self->rig, MS(100));
}

VIRTUAL_TEST(tenancy, ids_that_never_answer_hold_up_no_first_contact)
{
	struct tenant *caller = tenant_start(self, A, GREEDY);
	struct tenant *a = tenant_start(self, A, MODEST);
	struct tenant *b = tenant_start(self, B, MODEST);
	u64 rung;

	/* The last that it asks for is the node that the other wants. */
	for (u32 id = 0xfe; id >= B; id--) {
		REQUIRE(!tenant_bind(caller, 0, id));
		tenant_send(caller,
			    (struct riovc_desc){ .type = RIOVC_FRAME_REQUEST });
	}
	tenant_connect(a, b, 1);
	rung = node_counters(self->rig, A).tx_doorbells;
	EXPECT_GE(16, rung);

	/* The rest are rung for nobody once their user has gone. */
	tenant_end(caller);
	virtual_run(self->rig, MS(500));
	EXPECT_GE(rung + 4, node_counters(self->rig, A).tx_doorbells);
}

VIRTUAL_TEST(tenancy, a_stranger_s_requests_leave_half_of_a_ring)
{
	struct tenant *stranger = tenant_start(self, A, GREEDY);
	struct tenant *friend = tenant_start(self, C, MODEST);
	struct tenant *server = tenant_start(self, B, MODEST);

	tenant_connect(friend, server, 1);
	ASSERT_EQ(0, tenant_bind(server, 0, RIOVC_ID_NONE));
	ASSERT_EQ(0, tenant_bind(stranger, 0, B));
	flood_with(stranger,
		   (struct riovc_desc){ .type = RIOVC_FRAME_REQUEST });
	for (u32 ms = 0; ms < 100 && held(&server->shared->rx) < 8; ms++)
		run_floods(self, MS(1));
	run_floods(self, MS(1));
	EXPECT_EQ(TENANT_RX_ENTRIES / 2, held(&server->shared->rx));

	tenant_send(friend, (struct riovc_desc){ .type = RIOVC_FRAME_POLL });
	run_floods(self, MS(2));
	EXPECT_NE(NULL, tenant_take(server, RIOVC_FRAME_POLL));
}

/* Landings share doorbells, so another channel's writer rings this one too. */
VIRTUAL_TEST(tenancy, a_shared_doorbell_leaves_half_of_a_ring)
{
	struct tenant *ringer = tenant_start(self, A, 0);
	struct tenant *reader = tenant_start(self, B, 0);

	tenant_connect(tenant_start(self, A, MODEST), reader, 0);
	ASSERT_EQ(0, CALL(reader->port, RIOVC_IOC_LANDING, landing,
			  .region.size = 1, .binding = reader->binding));
	for (u32 round = 0; round < 2; round++) {
		for (u32 i = 0; i < 4 * TENANT_RX_ENTRIES; i++) {
			ASSERT_EQ(0, CALL(ringer->port, RIOVC_IOC_DOORBELL,
					  doorbell, .destid = B,
					  .info = RIOVC_DOORBELL_DEFAULT +
						  DIRECT_BELL_FIRST));
			virtual_run(self->rig, STEP);
		}
		EXPECT_EQ(TENANT_RX_ENTRIES / 2, held(&reader->shared->rx));
		EXPECT_NE(NULL, tenant_take(reader, RIOVC_FRAME_BELL));
	}
}

#define REQUESTS 16

/* Queue its transfers to peer 0. They write at @address and on. */
static void queue_transfers(struct rings *rings, u32 pid, u32 length,
			    u64 address)
{
	struct port *port = host_port(0);
	struct port_region buffer;

	host_endpoint(port)->caller.pid = pid;
	buffer_open(port, length, &buffer);
	rings_open(rings, port, RIOVC_QUEUE_DMA, REQUESTS, 0);
	for (u64 i = 0; i < REQUESTS; i++)
		PUSH(rings, .region = buffer.handle, .length = length,
		     .address = address + i * length);
	REQUIRE(!rings_submit(rings));
}

TEST(raw_transfers_keep_their_order_across_processes)
{
	const u32 length = 2 * RIOVC_TRANSFER_MAX;
	const struct riovc_transfer *transfer;
	struct rings first, second;
	u64 next = 0;

	host_create(1);
	queue_transfers(&first, 1, length, 0);
	queue_transfers(&second, 2, length, (u64)REQUESTS * length);
	for (; (transfer = host_running(0)); host_succeed(0)) {
		ASSERT_EQ(next, transfer->address);
		next += transfer->length;
	}
	EXPECT_EQ(REQUESTS, held(&first.head->done));
	EXPECT_EQ(REQUESTS, held(&second.head->done));
}

static u32 jobs_ended;

static void count_end(struct dma_job *job, enum riovc_dma_fault fault)
{
	REQUIRE(fault == RIOVC_DMA_OK);
	jobs_ended++;
}

/* As a process's channel on the direct path does, at @address and on. */
static void place_frames(struct dma_job *jobs, u32 pid, u64 address)
{
	static u8 frame[RIOVC_PAYLOAD_MAX];
	static const struct riovc_piece piece = { .cpu = frame,
						  .length = sizeof(frame) };
	struct riovc_endpoint *endpoint = host_endpoint(host_port(MODEST));

	endpoint->caller.pid = pid;
	for (u64 i = 0; i < REQUESTS; i++) {
		jobs[i] = (struct dma_job){
			.endpoint = endpoint,
			.pieces = &piece,
			.count = 1,
			.length = piece.length,
			.address = address + i * piece.length,
			.end = count_end,
		};
		riovc_dma_queue(host.core, riovc_lane_get(host.core, 0),
				&jobs[i]);
	}
}

TEST(channels_and_raw_transfers_take_turns_at_a_peer_s_dma)
{
	const u64 apart = 1ULL << 30;
	u64 next[3] = { 0, apart, 2 * apart };
	struct dma_job jobs[2][REQUESTS];
	const struct riovc_transfer *transfer;
	u32 transfers = 0, last = 0, repeats = 0;
	struct rings deep;

	host_create(1);
	queue_transfers(&deep, 1, 4 * RIOVC_TRANSFER_MAX, 0);
	place_frames(jobs[0], 2, apart);
	place_frames(jobs[1], 3, 2 * apart);
	for (host_settle(); (transfer = host_running(0)); host_succeed(0)) {
		const u32 line = transfer->address / apart;

		ASSERT_EQ(next[line], transfer->address);
		next[line] += transfer->length;
		transfers += jobs_ended < 2 * REQUESTS;
		repeats += line && line == last;
		last = line;
	}
	EXPECT_GE(3 * REQUESTS + RIOVC_TRANSFERS_PER_CHANNEL, transfers);
	EXPECT_EQ(0, repeats);
	EXPECT_EQ(2 * REQUESTS, jobs_ended);
	EXPECT_EQ(REQUESTS, held(&deep.head->done));
}

TEST_HARNESS_MAIN
