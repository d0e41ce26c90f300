// SPDX-License-Identifier: MIT
/* Too few interrupts, and too many. */
#include <inttypes.h>
#include <stdlib.h>

#include <common/regs.h>

#include "tools/common/message.h"
#include "tools/doctor/diagnosis.h"
#include "tools/doctor/words.h"

#define POLLED_MIN 4
/* The tick may get there first, but an interrupt then follows it. */
#define POLLED_PER_INTERRUPT 64

#define STORM_PER_SECOND 200
#define STORM_MIN 100
#define IDLE_PER_MESSAGE 10
/* The driver's rate limit keeps most of a flood out of its history. */
#define BURST_MIN 6
#define BURST_SPAN 64

/* A bundle's counters may run backwards. */
#define GROWTH(mport, counter)                                      \
	((mport)->after.counter > (mport)->before.counter ?         \
		 (mport)->after.counter - (mport)->before.counter : \
		 0)

static double per_second(const struct evidence *evidence, u64 count)
{
	return (double)count * NSEC_PER_SEC / (double)evidence->interval;
}

static bool is_storm(const struct evidence *evidence, u64 count)
{
	return evidence->interval && count >= STORM_MIN &&
	       per_second(evidence, count) >= STORM_PER_SECOND;
}

static void check_silence(struct diagnosis *diagnosis,
			  const struct seen_mport *mport)
{
	u64 polled = GROWTH(mport, rx_polled);
	u64 interrupts = GROWTH(mport, rx_interrupts);

	if (polled < POLLED_MIN || interrupts) {
		polled = mport->after.rx_polled;
		interrupts = mport->after.rx_interrupts;
		if (polled < POLLED_MIN ||
		    polled < mport->after.rx_messages / 10 * 9 ||
		    interrupts > 1 + polled / POLLED_PER_INTERRUPT)
			return;
	}
	report(diagnosis, FINDING_INTERRUPTS_SILENT, mport->port->device,
	       format_text("grep -iE 'tsi721|rio|msg_rx' /proc/interrupts"),
	       "The driver's timer found %" PRIu64 " messages, while %" PRIu64
	       " interrupts came. Channels work, but each message waits up to 100 ms. Suspect the interrupt's routing, MSI-X or the device tree.",
	       polled, interrupts);
}

static void check_storm(struct diagnosis *diagnosis,
			const struct seen_mport *mport)
{
	const struct evidence *evidence = diagnosis->evidence;
	const u64 idle = GROWTH(mport, rx_idle_interrupts);
	const u64 messages = GROWTH(mport, rx_messages);

	if (!is_storm(evidence, idle) || idle / IDLE_PER_MESSAGE < messages)
		return;
	report(diagnosis, FINDING_INTERRUPT_STORM, mport->port->device,
	       format_text("grep -iE 'tsi721|rio|msg_rx' /proc/interrupts"),
	       "%.0f interrupts a second find no message, and %.0f messages a second arrive. Suspect a shared line, or a cause that the mport's driver does not clear.",
	       per_second(evidence, idle), per_second(evidence, messages));
}

static bool repeats(const struct seen_event *seen,
		    const struct seen_event *earlier)
{
	const struct riovc_link_event *a = &seen->event, *b = &earlier->event;

	return seen->mport_index == earlier->mport_index &&
	       a->causes & b->causes & RIOVC_CAUSE_PORT_WRITE &&
	       a->port_write[REG_PORT_WRITE_TAG] ==
		       b->port_write[REG_PORT_WRITE_TAG] &&
	       a->port_write[REG_PORT_WRITE_PORT] ==
		       b->port_write[REG_PORT_WRITE_PORT] &&
	       a->snapshot.time - b->snapshot.time < NSEC_PER_SEC;
}

/* The last of many port-writes from one port within a second, or NULL. */
static const struct seen_event *find_burst(const struct evidence *evidence,
					   s32 mport)
{
	const struct seen_event *events = evidence->events.items;

	for (u32 i = evidence->events.count; i--;) {
		u32 count = 0;

		if (events[i].mport_index != mport)
			continue;
		for (u32 back = 0; back <= i && back < BURST_SPAN; back++)
			count += repeats(&events[i], &events[i - back]);
		if (count >= BURST_MIN)
			return &events[i];
	}
	return NULL;
}

static void check_port_writes(struct diagnosis *diagnosis,
			      const struct seen_mport *mport)
{
	const struct evidence *evidence = diagnosis->evidence;
	const u64 lately = GROWTH(mport, port_writes);
	const struct seen_event *burst =
		find_burst(evidence, mport - evidence->mports.items);
	const struct seen_port *sender = NULL;
	struct finding *finding;

	if (!is_storm(evidence, lately) &&
	    (!burst || mport->after.port_writes < STORM_MIN))
		return;
	if (burst && burst->port_index != NOWHERE)
		sender = &evidence->ports.items[burst->port_index];

	finding = report(
		diagnosis, FINDING_PORT_WRITE_STORM,
		sender ? sender->name : mport->port->device,
		sender ? port_command(evidence, sender, "err clear", "") :
			 command_on(evidence, mport, "monitor", NULL, "%s", ""),
		"%s has had %" PRIu64 " port-writes, %" PRIu64
		" of them between the two samples.",
		mport->port->device, mport->after.port_writes, lately);
	if (burst)
		append(&finding->evidence,
		       " They come from component tag 0x%08x.",
		       burst->event.port_write[REG_PORT_WRITE_TAG]);
	append(&finding->evidence,
	       " Linux answers each with maintenance reads. Suspect an error that is never cleared, or a threshold that is too low.");
}

void check_interrupts(struct diagnosis *diagnosis)
{
	for_each_in(mport, diagnosis->evidence->mports) {
		if (!mport->port)
			continue;
		check_silence(diagnosis, mport);
		check_storm(diagnosis, mport);
		check_port_writes(diagnosis, mport);
	}
}
