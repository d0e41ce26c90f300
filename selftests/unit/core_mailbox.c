// SPDX-License-Identifier: MIT
/*
 * Mailboxes that are taken whole. The model fails a test that overruns a ring,
 * posts too few buffers, or lets a message into a closed Tsi721 mailbox.
 *
 * riovc-test: unit -
 */
#include "kernel/core/internal.h"
#include "kernel/core/tsi721.h"
#include "selftests/unit/core_fabric.h"

static struct riovc_message *push(struct rings *rings, u16 destid, u16 length,
				  u32 number)
{
	struct riovc_message *message = rings_push(rings, sizeof(*message));

	memset(message, 0, offsetof(struct riovc_message, data));
	message->destid = destid;
	message->length = length;
	message->mailbox = rings->layout.mailbox;
	pattern_fill(message->data, min_t(u32, length, RIOVC_MESSAGE_MAX),
		     number);
	return message;
}

static void take(struct rings *rings, FIXTURE_DATA(fabric) * self, u32 id,
		 u32 entries, u32 mailbox)
{
	rings_open(rings, self->ports[id], RIOVC_QUEUE_MESSAGES, entries,
		   mailbox);
}

static void set_quirks(FIXTURE_DATA(fabric) * self, u32 id,
		       struct model_quirks quirks)
{
	struct model_request request = { .command = MODEL_QUIRKS,
					 .quirks = quirks };

	virtual_control(self->rig, node(id), &request);
}

static u16 length_of(u32 number)
{
	return 8 + number * 808 % RIOVC_MESSAGE_MAX;
}

/* Returns how many arrived unharmed and in order. */
static u32 stream(struct virtual_rig *rig, struct rings *from, struct rings *to,
		  u16 destid, u32 count)
{
	const struct riovc_message *message;
	u32 sent = 0, received = 0;

	while (received < count) {
		for (; sent < count && sent - received < from->layout.entries;
		     sent++)
			push(from, destid, length_of(sent), sent);
		REQUIRE(!rings_submit(from));
		if (!await(rig, &to->head->done, 1, MS(500)))
			break;
		for (; (message = rings_pop(to, sizeof(*message))); received++)
			if (!pattern_holds(message->data, length_of(received),
					   received))
				return received;
	}
	virtual_run(rig, MS(500));
	return received;
}

VIRTUAL_TEST(fabric, the_wire_carries_the_messages_and_nothing_of_ours)
{
	struct rings rings[MPORTS];

	for (u32 id = HOST; id <= FREESCALE; id++)
		take(&rings[id], self, id, 128, 0);
	for (u32 id = HOST; id <= FREESCALE; id++) {
		const u32 to = (id + 1) % (FREESCALE + 1);

		EXPECT_EQ(3000,
			  stream(self->rig, &rings[id], &rings[to], to, 3000));
		EXPECT_EQ(3000, rings[id].head->sent);
		EXPECT_EQ(0, rings[id].head->refused);
		EXPECT_EQ(3000, node_counters(self->rig, id).tx_messages);
		EXPECT_EQ(0, node_counters(self->rig, id).tx_doorbells);
	}
}

VIRTUAL_TEST(fabric, lost_completions_and_interrupts_lose_no_message)
{
	struct rings from, to;

	take(&from, self, HOST, 64, 2);
	take(&to, self, PEER, 64, 2);
	set_quirks(self, PEER,
		   (struct model_quirks){
			   .lose_receive_interrupt = MODEL_CERTAIN });
	set_quirks(
		self, HOST,
		(struct model_quirks){ .withhold_completion = MODEL_CERTAIN });
	EXPECT_EQ(1, stream(self->rig, &from, &to, PEER, 1));
	EXPECT_EQ(1, from.head->sent);
	EXPECT_EQ(30, stream(self->rig, &from, &to, PEER, 30));
	/* No slot is left, so only a new ring helps. */
	virtual_run(self->rig, MS(3000));
	EXPECT_EQ(31, from.head->sent + from.head->refused);

	set_quirks(self, HOST,
		   (struct model_quirks){ .withhold_completion = 30 * PERCENT,
					  .stale_completion = 50 * PERCENT });
	EXPECT_EQ(500, stream(self->rig, &from, &to, PEER, 500));
}

VIRTUAL_TEST(fabric, a_halted_unit_is_reopened_and_its_losses_counted)
{
	struct rings from, to;

	take(&from, self, FREESCALE, 64, 0);
	take(&to, self, HOST, 64, 0);
	virtual_link(self->rig, node(OTHER), false);
	push(&from, OTHER, 8, 0);
	for (u32 i = 1; i < 50; i++)
		push(&from, HOST, 8, i);
	ASSERT_EQ(0, rings_submit(&from));
	virtual_run(self->rig, MS(10000));

	EXPECT_GT(from.head->sent, 0);
	EXPECT_EQ(from.head->sent, held(&to.head->done));
	EXPECT_EQ(50, from.head->sent + from.head->refused);
}

VIRTUAL_TEST(fabric, a_derailed_tsi721_is_reopened_at_once)
{
	struct rings from, to;

	take(&from, self, HOST, 64, 2);
	take(&to, self, PEER, 64, 2);
	set_quirks(self, HOST, (struct model_quirks){});
	ASSERT_EQ(1, stream(self->rig, &from, &to, PEER, 1));
	/* The status of the first is unread when the second fails. */
	push(&from, PEER, 8, 0);
	push(&from, DSP, 8, 0);
	ASSERT_EQ(0, rings_submit(&from));
	virtual_run(self->rig, MS(10));
	ASSERT_TRUE(!!rings_pop(&to, sizeof(struct riovc_message)));

	for (u32 i = 0; i < 10; i++) {
		push(&from, PEER, 8, i);
		ASSERT_EQ(0, rings_submit(&from));
		virtual_run(self->rig, MS(20));
	}
	EXPECT_EQ(9, held(&to.head->done));
	EXPECT_EQ(1, from.head->refused);
}

static struct {
	const struct riovc_core_ops *ops;
	struct riovc_core *core;
	struct virtual_rig *rig;
	struct rings *from;
} meddler;

/* Once: a send fails, which rewinds the FIFO, just after a register is read. */
static int read_and_fail_a_send(void *host, u32 offset, u32 *value)
{
	const int error = meddler.ops->local_read(host, offset, value);

	meddler.core->ops = meddler.ops;
	push(meddler.from, DSP, 8, 0);
	REQUIRE(!rings_submit(meddler.from));
	virtual_run(meddler.rig, MS(1));
	return error;
}

VIRTUAL_TEST(fabric, a_tsi721_that_moves_between_two_reads_is_not_derailed)
{
	struct riovc_core *core = virtual_core(self->rig, node(HOST));
	struct riovc_core_ops ops = *core->ops;
	struct rings from, to;

	take(&from, self, HOST, 64, 2);
	take(&to, self, PEER, 64, 2);
	set_quirks(self, HOST, (struct model_quirks){});
	ASSERT_EQ(1, stream(self->rig, &from, &to, PEER, 1));

	meddler = (typeof(meddler)){ core->ops, core, self->rig, &from };
	ops.local_read = read_and_fail_a_send;
	core->ops = &ops;
	EXPECT_FALSE(riovc_ring_is_derailed(core, 2));
	EXPECT_EQ(2, from.head->sent);
}

VIRTUAL_TEST(fabric, a_full_queue_counts_overruns_and_never_pushes_back)
{
	struct rings from, to;

	take(&from, self, HOST, 1024, 3);
	take(&to, self, PEER, 4, 3);
	for (u32 i = 0; i < 1000; i++)
		push(&from, PEER, 64, i);
	ASSERT_EQ(0, rings_submit(&from));
	virtual_run(self->rig, MS(2000));
	EXPECT_EQ(4, held(&to.head->done));
	EXPECT_EQ(996, to.head->overruns);
}

VIRTUAL_TEST(fabric, malformed_messages_never_leave)
{
	struct rings rings;

	take(&rings, self, HOST, 8, 2);
	push(&rings, PEER, 0, 0);
	push(&rings, PEER, 12, 0);
	push(&rings, PEER, RIOVC_MESSAGE_MAX + 8, 0);
	push(&rings, 256, 8, 0);
	push(&rings, PEER, 8, 0)->mailbox = 3;
	push(&rings, PEER, 8, 0)->reserved[58] = 1;
	ASSERT_EQ(0, rings_submit(&rings));
	EXPECT_EQ(6, rings.head->refused);

	rings.head->submit.producer += 9;
	EXPECT_EQ(-EINVAL, rings_submit(&rings));
	virtual_run(self->rig, MS(500));
	EXPECT_EQ(0, node_counters(self->rig, HOST).tx_messages);
}

#define EXPECT_NO_MAILBOX(error, text, port, number)               \
	EXPECT_REFUSED(error, text, port, RIOVC_IOC_QUEUE, queue,  \
		       .kind = RIOVC_QUEUE_MESSAGES, .entries = 2, \
		       .mailbox = (number))

VIRTUAL_TEST(fabric, a_mailbox_has_one_owner)
{
	struct port *other = virtual_port(self->rig, node(FREESCALE));
	struct rings rings;

	EXPECT_NO_MAILBOX(-EINVAL, "0 to 3", self->ports[HOST], 4);
	EXPECT_NO_MAILBOX(-EINVAL, "only mailbox 0", other, 1);
	take(&rings, self, FREESCALE, 2, 0);
	EXPECT_NO_MAILBOX(-EBUSY, "another program", other, 0);
	EXPECT_EQ(-EBUSY, set_up_channels(other));
	EXPECT_TRUE(reason_says(other, "raw peer"));

	rings_close(&rings);
	EXPECT_EQ(0, set_up_channels(other));
	EXPECT_NO_MAILBOX(-EBUSY, "channels are using", other, 0);
	port_end(other);
}

VIRTUAL_TEST(fabric, a_tsi721_mailbox_stays_safe_and_passes_to_channels)
{
	static struct pipe pipe = { .writer = { .quota = 500,
						.longest = MIXED } };
	struct rings from, to;

	take(&from, self, HOST, 256, 0);
	take(&to, self, PEER, 256, 0);
	rings_close(&to);
	for (u32 i = 0; i < 256; i++)
		push(&from, PEER, 64, i);
	ASSERT_EQ(0, rings_submit(&from));
	virtual_run(self->rig, MS(1000));
	EXPECT_EQ(256, node_counters(self->rig, PEER).rx_messages);

	take(&to, self, PEER, 256, 0);
	EXPECT_EQ(10, stream(self->rig, &from, &to, PEER, 10));
	close_port(self, HOST);
	close_port(self, PEER);

	pipe_open(&pipe, self->rig, talker_process(self->rig, node(HOST), 0, 0),
		  talker_process(self->rig, node(PEER), 0, 0), "after");
	EXPECT_TRUE(pipe_finish(&pipe));
}

VIRTUAL_TEST(fabric, messages_with_the_mport_leave_after_a_close)
{
	struct rings from, to;

	take(&from, self, FREESCALE, 16, 0);
	take(&to, self, HOST, 16, 0);
	for (u32 i = 0; i < 16; i++)
		push(&from, HOST, RIOVC_MESSAGE_MAX, i);
	ASSERT_EQ(0, rings_submit(&from));
	close_port(self, FREESCALE);
	EXPECT_TRUE(await(self->rig, &to.head->done, 16, MS(500)));
}

TEST_HARNESS_MAIN
