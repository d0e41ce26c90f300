// SPDX-License-Identifier: MIT
/* This machine, its mailboxes, and what the doctor could not see. */
#include <inttypes.h>
#include <stdlib.h>

#include <common/regs.h>
#include <common/snapshot.h>

#include "tools/common/message.h"
#include "tools/doctor/diagnosis.h"
#include "tools/doctor/words.h"

#define MACHINE "this machine"
/* Neither rionet nor rio_cm takes it. */
#define SPARE_MAILBOX 2
#define MAILBOXES 4

void check_machine(struct diagnosis *diagnosis)
{
	const struct setup *setup = &diagnosis->evidence->setup;

	if (!setup->core)
		report(diagnosis, FINDING_NO_CORE, MACHINE,
		       format_text("sudo modprobe rapidio"),
		       "There is no /sys/bus/rapidio. If the kernel has no such module, as Debian's has none, build it from the kernel's source. With no board, 'rioctl sim run PLAN -- COMMAND' gives a fabric in memory.");
	else if (!setup->mport)
		report(diagnosis, FINDING_NO_MPORT, MACHINE,
		       format_text("sudo modprobe tsi721_mport"),
		       "The RapidIO core is there, but no driver has given it an mport. A Tsi721 must show in lspci. fsl_rio is built in, and needs a message unit in the device tree.");
	else if (!setup->driver)
		report(diagnosis, FINDING_NO_DRIVER, MACHINE,
		       format_text("sudo modprobe riovc"),
		       "There is an mport, but no netlink family riovc. The module is not loaded, or this is not the first network namespace.");
}

static void check_taken(struct diagnosis *diagnosis,
			const struct seen_mport *mport)
{
	const bool movable = port_reg(mport->port, RIOVC_SNAP_IDENTITY) ==
			     REG_IDENTITY_TSI721;
	const u32 spare = SPARE_MAILBOX + (mport->mailbox == SPARE_MAILBOX);
	struct finding *finding;

	if (!mport->mailbox_taken)
		return;
	finding = report(
		diagnosis, FINDING_MAILBOX_TAKEN, mport->port->device,
		mport->mailbox == 0 ? format_text("sudo modprobe -r rionet") :
		mport->mailbox == 1 ? format_text("sudo modprobe -r rio_cm") :
				      command_on(diagnosis->evidence, mport,
						 "mport set", NULL,
						 " --mailbox %u", spare),
		"No channel can open, since mailbox %u is taken. rionet holds mailbox 0 while its interface is up, and rio_cm holds mailbox 1 while it is loaded.",
		mport->mailbox);
	if (movable)
		append(&finding->evidence,
		       " A fabric of only Tsi721s can move to mailbox %u, on every node.",
		       spare);
}

/* What most of this machine's mports use, and in a tie the lowest. */
static u32 usual_mailbox(const struct evidence *evidence)
{
	u32 users[MAILBOXES] = {}, usual = 0;

	for_each_in(mport, evidence->mports)
		if (mport->port)
			users[mport->mailbox % MAILBOXES]++;
	for (u32 i = 1; i < MAILBOXES; i++)
		if (users[i] > users[usual])
			usual = i;
	return usual;
}

static void check_callers(struct diagnosis *diagnosis,
			  const struct seen_mport *mport)
{
	const u64 before = mport->before.drops[RIOVC_DROP_RX_WRONG_MAILBOX];
	const u64 after = mport->after.drops[RIOVC_DROP_RX_WRONG_MAILBOX];
	struct finding *finding;

	if (!after)
		return;
	finding = report(
		diagnosis, FINDING_MAILBOX_MISMATCH, mport->port->device,
		format_text(
			"Run 'rioctl mport show' on each node, and 'rioctl mport set --mailbox N' on those that differ."),
		"It uses mailbox %u, and has been called %" PRIu64
		" times by a node that uses another.",
		mport->mailbox, after);
	/* Nothing clears the counter, so it outlasts the repair. */
	finding->advice = after == before && mport->after.rx_messages;
	if (finding->advice)
		append(&finding->evidence, " That may be over.");
}

void check_mailboxes(struct diagnosis *diagnosis)
{
	const struct evidence *evidence = diagnosis->evidence;
	const u32 usual = usual_mailbox(evidence);
	bool differ = false;

	for_each_in(mport, evidence->mports) {
		if (!mport->port)
			continue;
		check_taken(diagnosis, mport);
		if (mport->mailbox == usual)
			continue;
		differ = true;
		report(diagnosis, FINDING_MAILBOX_MISMATCH, mport->port->device,
		       command_on(evidence, mport, "mport set", NULL,
				  " --mailbox %u", usual),
		       "It uses mailbox %u, and other mports on this fabric use mailbox %u. No channel opens between them.",
		       mport->mailbox, usual);
	}
	for_each_in(mport, evidence->mports)
		if (mport->port && !differ)
			check_callers(diagnosis, mport);
}

/* It takes over @next, and ends @roll. */
static void advise(struct diagnosis *diagnosis, enum finding_kind kind,
		   struct roll *roll, char *next, const char *text)
{
	roll_close(roll);
	if (roll->text)
		report(diagnosis, kind, roll->text, next, "%s", text)->advice =
			true;
	else
		free(next);
	free(roll->text);
}

/* Whether only the want of a link-request has kept the doctor at home. */
static bool wants_probe(const struct diagnosis *diagnosis)
{
	const struct seen_port *own = diagnosis->evidence->local->port;

	return port_is_read(own) && snapshot_is_unproved(&own->snapshot) &&
	       !own->probe.sent &&
	       !is_explained(diagnosis, own, EXPLAINS_SILENCE);
}

static void check_unread(struct diagnosis *diagnosis)
{
	const struct evidence *evidence = diagnosis->evidence;
	struct roll unasked = {}, blocked = {}, unrouted = {};

	for_each_in(port, evidence->ports) {
		if (port_is_read(port))
			continue;
		if (port->sight == SIGHT_UNASKED)
			roll_add(&unasked, port->name);
		else if (port->sight == SIGHT_BLOCKED)
			roll_add(&blocked, port->name);
		else if (port->sight == SIGHT_NO_ROUTE)
			roll_add(&unrouted, port->name);
	}
	if (wants_probe(diagnosis))
		advise(diagnosis, FINDING_NOT_SEEN, &blocked,
		       command_on(evidence, evidence->local, "doctor", NULL,
				  " --probe"),
		       "The mport's ackIDs are all 0, as after a reset. If its partner's are not, the first remote read can hang this host. A link-request tells safely.");
	else
		advise(diagnosis, FINDING_NOT_SEEN, &blocked,
		       format_text(
			       "Mend what is in the way, and run the doctor again."),
		       "Nothing was sent there, since a port on the way would not pass it.");
	advise(diagnosis, FINDING_NOT_SEEN, &unasked,
	       command_on(evidence, evidence->local, "doctor", NULL,
			  " --devices"),
	       "A DSP or an FPGA is read only on request.");
	advise(diagnosis, FINDING_NOT_SEEN, &unrouted,
	       format_text("Run the doctor on a node that is nearer."),
	       "No id leads there from this mport.");
}

void check_coverage(struct diagnosis *diagnosis)
{
	const struct evidence *evidence = diagnosis->evidence;
	struct roll unarmed = {}, apart = {};

	if (evidence->denied)
		report(diagnosis, FINDING_NOT_SEEN, "every port",
		       format_text("Run the doctor as root."),
		       "Only the counters were checked, and no register or history: %s.",
		       evidence->denied)
			->advice = true;
	check_unread(diagnosis);

	for_each_in(mport, evidence->mports)
		if (!mport->port)
			roll_add(&apart, mport->name);
	advise(diagnosis, FINDING_NOT_SEEN, &apart,
	       format_text("Give a plan with --plan, or choose each with -n."),
	       "Nothing puts these mports of this machine on the same fabric.");

	for_each_in(port, evidence->ports)
		if (port_has(port, RIOVC_SNAP_THRESHOLDS) &&
		    !(port_reg(port, RIOVC_SNAP_RATE_ENABLE) &
		      REG_DETECT_SERIAL))
			roll_add(&unarmed, port->name);
	advise(diagnosis, FINDING_UNARMED, &unarmed,
	       command_on(evidence, evidence->local, "err set", NULL,
			  " --all --preset production"),
	       "Until it is armed, a port notes which errors it has had, but it counts none, captures none and raises no alarm.");
}
