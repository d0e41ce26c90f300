// SPDX-License-Identifier: MIT
/*
 * The watcher on the model, in virtual time: when the leaky bucket overflows,
 * and what the counters say of interrupts.
 *
 * riovc-test: unit
 */
#include <riovc/decode.h>
#include <riovc/watch.h>

#include "lib/mport/handle.h"
#include "selftests/support/virtual_test.h"

/* A leak each 10 ms, degraded at 20 and failed at 40. */
#define BIAS 0x02000000
#define THRESHOLDS 0x28140000
/*
 * With an error at 3 ms and each 5 ms after, the counter stands at n / 2 + 1
 * after an even number n of them.
 */
#define ERRORS 78
#define DEGRADED_AT MS(3 + 5 * 37)
#define FAILED_AT MS(3 + 5 * 77)

FIXTURE(events)
{
	struct virtual_rig *rig;
	struct riovc_mport watcher, sender;
};

FIXTURE_VARIANT(events)
{
	u64 freescale;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(events, tsi721) { 0 };
FIXTURE_VARIANT_ADD(events, freescale) { 3 };
/* clang-format on */

FIXTURE_SETUP(events)
{
	allow_direct(false);
	self->rig = fabric(2, variant->freescale, virtual_seed());
	self->watcher.port = virtual_port(self->rig, "n0");
	self->sender.port = virtual_port(self->rig, "n1");
}

FIXTURE_TEARDOWN(events)
{
	self->watcher.port->ops->close(self->watcher.port);
	self->sender.port->ops->close(self->sender.port);
	virtual_destroy(self->rig);
}

static void fault(struct virtual_rig *rig, const char *name, u32 port,
		  struct model_fault fault)
{
	virtual_control(rig, name,
			&(struct model_request){ .command = MODEL_FAULT,
						 .port_number = port,
						 .fault = fault });
}

/* Each error hits a read of a register that no other does. Gives the start. */
static u64 overflow(struct __test_metadata *_metadata,
		    FIXTURE_DATA(events) * self, const struct riovc_site *site,
		    const char *name)
{
	struct riovc_rates rates = { *site, 7, 0x00040000, BIAS, THRESHOLDS };
	const u64 start = virtual_now(self->rig);
	u32 value;

	ASSERT_EQ(0, riovc_rates_set(&self->watcher, &rates));
	for (u32 n = 1; n <= ERRORS; n++) {
		virtual_run(self->rig, MS(n == 1 ? 3 : 5));
		fault(self->rig, name, site->port,
		      (struct model_fault){ .mask = MODEL_FAULT_CRC_ERRORS,
					    .crc_errors = 1 });
		ASSERT_EQ(0, riovc_reg_read(&self->sender, 0, 0xff,
					    0x8000 + 4 * n, &value));
	}
	virtual_run(self->rig, MS(100));
	return start;
}

static void expect_event(struct __test_metadata *_metadata,
			 struct riovc_mport *mport, u32 cause, u64 time,
			 u32 peak, u32 hit)
{
	struct riovc_link_event event = {};
	struct riovc_packet packet;

	while (!(event.causes & cause))
		ASSERT_EQ(0, riovc_event_next(mport, event.sequence, &event));
	EXPECT_EQ(time, event.snapshot.time);
	EXPECT_EQ(peak, event.snapshot.regs[RIOVC_SNAP_RATE] >> 8 & 0xff);
	ASSERT_EQ(0, riovc_capture_packet(&event.snapshot, &packet));
	EXPECT_EQ(8, packet.fields[RIOVC_PACKET_FTYPE]);
	EXPECT_EQ(1, packet.fields[RIOVC_PACKET_SRCID]);
	EXPECT_EQ(0x8000 + 4 * hit, packet.fields[RIOVC_PACKET_ADDRESS]);
}

/* Each poll frees the capture, so it holds the first error since the last. */
TEST_F(events, the_next_poll_finds_each_threshold)
{
	const struct riovc_site own = {};
	u64 start;

	ASSERT_EQ(0, riovc_port_watch(&self->watcher, &own, 10, 0));
	start = overflow(_metadata, self, &own, "n0");
	expect_event(_metadata, &self->watcher, RIOVC_CAUSE_DEGRADED,
		     start + DEGRADED_AT + MS(2), 20, 37);
	expect_event(_metadata, &self->watcher, RIOVC_CAUSE_FAILED,
		     start + FAILED_AT + MS(2), 40, 77);
}

TEST_F(events, a_switch_tells_of_each_threshold_at_once)
{
	const struct riovc_site site = { RIOVC_SITE_REMOTE, 1, 0, 1 };
	u64 start;

	ASSERT_EQ(0, riovc_port_watch(&self->watcher, &site, 0, 0));
	start = overflow(_metadata, self, &site, "sw0");
	expect_event(_metadata, &self->watcher, RIOVC_CAUSE_DEGRADED,
		     start + DEGRADED_AT, 20, 1);
	/* After a leak, error 39 reached degraded again and was unlocked. */
	expect_event(_metadata, &self->watcher, RIOVC_CAUSE_FAILED,
		     start + FAILED_AT, 40, 40);
}

/* What n0's counters gain while it gets 200 messages. */
static struct riovc_mport_counters with_interrupts(struct pipe *pipe,
						   enum model_interrupts kind)
{
	struct virtual_rig *rig = pipe->reader.rig;
	struct riovc_mport_counters before, after;

	fault(rig, "n0", 0,
	      (struct model_fault){ .mask = MODEL_FAULT_INTERRUPTS,
				    .interrupts = kind });
	receive_more(&pipe->reader, 100);
	before = core_counters(rig, 0);
	receive_more(&pipe->reader, 200);
	after = core_counters(rig, 0);
	after.rx_messages -= before.rx_messages;
	after.rx_interrupts -= before.rx_interrupts;
	after.rx_idle_interrupts -= before.rx_idle_interrupts;
	after.rx_polled -= before.rx_polled;
	return after;
}

TEST_F(events, the_counters_tell_silent_interrupts_from_storming_ones)
{
	struct pipe pipe = { .writer = { .quota = TALKER_ENDLESS,
					 .shortest = 4000,
					 .longest = 4000 } };
	struct virtual_process *from = talker_process(self->rig, "n1", 0, 0);
	struct virtual_process *to = talker_process(self->rig, "n0", 0, 0);
	struct riovc_mport_counters seen;

	pipe_open(&pipe, self->rig, from, to, "counted");
	seen = with_interrupts(&pipe, MODEL_INTERRUPTS_NORMAL);
	EXPECT_LT(seen.rx_messages / 2, seen.rx_interrupts);
	EXPECT_GT(seen.rx_messages / 4,
		  seen.rx_polled + seen.rx_idle_interrupts);

	seen = with_interrupts(&pipe, MODEL_INTERRUPTS_SILENT);
	EXPECT_EQ(0, seen.rx_interrupts);
	EXPECT_LE(200, seen.rx_messages);
	EXPECT_EQ(seen.rx_messages, seen.rx_polled);

	/* The model's storm is of 10,000 a second. */
	with_interrupts(&pipe, MODEL_INTERRUPTS_STORM);
	virtual_kill(from);
	virtual_run(self->rig, MS(100));
	EXPECT_LT(900, core_counters(self->rig, 0).rx_idle_interrupts);
	virtual_kill(to);
}

TEST_F(events, a_mailbox_that_a_program_has_whole_is_taken)
{
	struct riovc_queue queue = { .kind = RIOVC_QUEUE_MESSAGES,
				     .entries = 16 };
	struct riovc_core *core = virtual_core(self->rig, "n0");
	struct riovc_mport_report report;

	ASSERT_EQ(0, port_call(self->watcher.port, RIOVC_IOC_QUEUE, &queue));
	ASSERT_EQ(0, riovc_core_report(core, &report));
	EXPECT_TRUE(report.mailbox_taken);
	ASSERT_EQ(0, port_call(self->watcher.port, RIOVC_IOC_RELEASE,
			       &queue.region));
	ASSERT_EQ(0, riovc_core_report(core, &report));
	EXPECT_FALSE(report.mailbox_taken || report.mailbox_open);
}

TEST_HARNESS_MAIN
