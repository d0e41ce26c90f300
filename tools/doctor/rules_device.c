// SPDX-License-Identifier: MIT
/* How each device is set up, and whether it answers. */
#include <stdlib.h>

#include <common/parts.h>

#include "tools/common/message.h"
#include "tools/doctor/diagnosis.h"
#include "tools/doctor/words.h"

#define BOTH_ENABLES \
	(REG_PORT_CONTROL_INPUT_ENABLE | REG_PORT_CONTROL_OUTPUT_ENABLE)

static char *set_id_command(const struct evidence *evidence,
			    const struct seen_port *port)
{
	const struct seen_mport *mport = port->mport;
	u32 id;

	if (!port->node)
		return format_text(
			"Run 'rioctl mport set --id N' on that node, or enumerate the fabric.");
	id = port->node->id;
	/* The driver refuses a new id to a mailbox that has been opened. */
	if (mport && !mport->mailbox_open)
		return command_on(evidence, mport, "mport set", NULL,
				  " --id %u", id);
	return write_command(evidence, port, REG_BASE_ID,
			     REG_PUT(REG_BASE_ID_8, id) | id);
}

static bool has_wrong_id(struct diagnosis *diagnosis,
			 const struct seen_port *port)
{
	const struct evidence *evidence = diagnosis->evidence;
	const u32 id = port_id(evidence, port);

	if (!port->mport && !port_has(port, RIOVC_SNAP_BASE_ID))
		return false;
	if (id == RIOVC_ID_NONE)
		report(diagnosis, FINDING_ID_UNSET, port->device,
		       set_id_command(evidence, port),
		       "Its base id is all ones, as at power-on, so nothing can be addressed to it.");
	else if (port->node && id != port->node->id)
		report(diagnosis, FINDING_ID_DIFFERS, port->device,
		       set_id_command(evidence, port),
		       "Its id is 0x%02x, and the plan says 0x%02x. Routes and peers that go by the plan miss it.",
		       id, port->node->id);
	else if (evidence->plan && !port->node && port->mport)
		report(diagnosis, FINDING_ID_DIFFERS, port->device,
		       set_id_command(evidence, port),
		       "Its id is 0x%02x, and the plan has no such mport.", id);
	else
		return false;
	return true;
}

/* Before the mailbox opens the latch means nothing, and riovc then sets it. */
static void check_latch(struct diagnosis *diagnosis,
			const struct seen_port *port)
{
	const u32 latched = port_reg(port, RIOVC_SNAP_INBOUND_ID);
	const struct seen_mport *mport = port->mport;

	if (!mport || !mport->mailbox_open ||
	    !port_has(port, RIOVC_SNAP_INBOUND_ID) || latched == (u32)mport->id)
		return;
	report(diagnosis, FINDING_ID_STALE, port->device,
	       write_command(diagnosis->evidence, port, REG_TSI721_INBOUND_ID,
			     mport->id),
	       "Its id is 0x%02x, but register 0x%x steers messages for 0x%02x. A Tsi721 latches that once, when a mailbox is first opened. Maintenance and doorbells work, and no message arrives.",
	       mport->id, REG_TSI721_INBOUND_ID, latched);
	explain(diagnosis, port, EXPLAINS_LOSS);
}

/* A DSP or an FPGA that only ever answers has no need of it. */
static void check_master(struct diagnosis *diagnosis,
			 const struct seen_port *port)
{
	const u32 control = port_reg(port, RIOVC_SNAP_GENERAL_CONTROL);
	const bool runs_linux = port->mport ||
				(port->node && part_is_mport(port->node->part));

	if (!port_has(port, RIOVC_SNAP_GENERAL_CONTROL) ||
	    control & REG_GENERAL_CONTROL_MASTER)
		return;
	report(diagnosis, FINDING_MASTER_OFF, port->device,
	       serial_write_command(diagnosis->evidence, port,
				    REG_GENERAL_CONTROL,
				    control | REG_GENERAL_CONTROL_MASTER),
	       "GCCSR is 0x%08x: master enable is clear, so it answers requests and sends none.",
	       control)
		->advice = !runs_linux;
	if (runs_linux)
		explain(diagnosis, port,
			port->via ? EXPLAINS_LOSS :
				    EXPLAINS_LOSS | EXPLAINS_SILENCE);
}

static void check_enables(struct diagnosis *diagnosis,
			  const struct seen_port *port)
{
	const u32 control = port_reg(port, RIOVC_SNAP_CONTROL);
	const u32 off = ~control & BOTH_ENABLES;

	if (!port_has(port, RIOVC_SNAP_CONTROL) || !off ||
	    (port->node && !port->link) ||
	    control & (REG_PORT_CONTROL_DISABLE | REG_PORT_CONTROL_LOCKOUT))
		return;
	report(diagnosis, FINDING_NOT_ENABLED, port->name,
	       port_command(diagnosis->evidence, port, "link set", " --enable"),
	       "PnCCSR is 0x%08x: its %s not enabled. Registers can be read, and no data passes.",
	       control,
	       off == BOTH_ENABLES		    ? "input and output are" :
	       off == REG_PORT_CONTROL_INPUT_ENABLE ? "input is" :
						      "output is");
	explain(diagnosis, port, EXPLAINS_ERRORS | EXPLAINS_LOSS);
}

static void check_test_settings(struct diagnosis *diagnosis,
				const struct seen_port *port)
{
	const struct evidence *evidence = diagnosis->evidence;
	const u32 control = port_reg(port, RIOVC_SNAP_CONTROL);
	const u32 injection = port_reg(port, RIOVC_SNAP_SLEICR);

	if (control & REG_PORT_CONTROL_CHECKING_OFF)
		report(diagnosis, FINDING_CHECKING_OFF, port->name,
		       serial_write_command(
			       evidence, port, REG_PORT_CONTROL,
			       control & ~REG_PORT_CONTROL_CHECKING_OFF),
		       "PnCCSR is 0x%08x: the port accepts damaged packets, and reports nothing.",
		       control);
	if (!(injection & REG_FSL_SLEICR_LANES))
		return;
	report(diagnosis, FINDING_INJECTION_ON, port->name,
	       write_command(evidence, port,
			     REG_FSL_SLEICR +
				     port->snapshot.site.port * REG_FSL_STRIDE,
			     0),
	       "PnSLEICR is 0x%08x: the port damages what it sends, on purpose. This link's errors say nothing of the wire.",
	       injection);
	explain(diagnosis, port, EXPLAINS_ERRORS | EXPLAINS_LOSS);
}

static void check_port(struct diagnosis *diagnosis,
		       const struct seen_port *port)
{
	const bool endpoint = port == port->first && !port_is_switch(port);

	check_test_settings(diagnosis, port);
	if (endpoint && has_wrong_id(diagnosis, port)) {
		explain(diagnosis, port, EXPLAINS_ALL);
		/* Giving it an id enables it too. */
		if (port_id(diagnosis->evidence, port) == RIOVC_ID_NONE)
			return;
	} else if (endpoint) {
		check_latch(diagnosis, port);
	}
	if (endpoint)
		check_master(diagnosis, port);
	check_enables(diagnosis, port);
}

static void report_stranger(struct diagnosis *diagnosis,
			    const struct seen_port *port)
{
	const u32 *regs = port->snapshot.regs;
	const struct part *part = NULL;
	struct finding *finding;

	for (u32 i = 0; !part && part_get(i); i++)
		if (regs[RIOVC_SNAP_IDENTITY] &&
		    part_get(i)->identity == regs[RIOVC_SNAP_IDENTITY])
			part = part_get(i);
	finding = report(
		diagnosis, FINDING_WRONG_PART, port->name,
		format_text(
			"Check the cabling and the routes against the plan, or correct the plan."),
		"What answers is %s%s, with identity 0x%08x and base id 0x%08x, by its port %u.",
		part ? "a " : "an unknown part", part ? part->name : "",
		regs[RIOVC_SNAP_IDENTITY], regs[RIOVC_SNAP_BASE_ID],
		regs[RIOVC_SNAP_PORT_INFO] & REG_PORT_INFO_ENTRY);
	if (port->node)
		append(&finding->evidence, " The plan has %s there, a %s.",
		       port->device, port->node->part->name);
}

static void report_no_route(struct diagnosis *diagnosis,
			    const struct seen_port *port, s32 id,
			    const char *why)
{
	const struct evidence *evidence = diagnosis->evidence;
	char *where = peer_name(evidence, id);

	report(diagnosis, FINDING_NO_ROUTE, where,
	       format_text(
		       "Check each switch's routes for ids 0x%02x and 0x%02x; %s must send the first by %s.",
		       id, evidence->local->id, port->via->device,
		       port->via->name),
	       "A read of %s by id 0x%02x gets no answer. Yet every link on the way is up, and it is %s.",
	       port->device, id, why);
	free(where);
}

/* The tables cannot tell, since it takes a write to select an entry. */
static void report_silence(struct diagnosis *diagnosis,
			   const struct seen_port *port)
{
	const struct seen_port *last = port->via;
	const bool routed = last && port_is_switch(last);

	if (routed && port->mport)
		report_no_route(
			diagnosis, port, port->mport->id,
			"an mport of this machine, alive and with that id");
	else if (routed && port_is_switch(port))
		report_no_route(diagnosis, port, port->snapshot.site.destid,
				"a switch, which needs no software to answer");
	else
		report(diagnosis, FINDING_DEVICE_SILENT, port->device,
		       format_text(
			       "Check that %s has booted and has its id%s.",
			       port->device,
			       routed ?
				       ", and the switches' routes there and back" :
				       ""),
		       "The link from %s is up%s, but a maintenance read gets no answer.",
		       last ? last->name : "its partner",
		       last && last->probe.answered ?
			       " and answers link-requests" :
			       "");
}

static void check_answer(struct diagnosis *diagnosis,
			 const struct seen_port *port)
{
	const struct evidence *evidence = diagnosis->evidence;

	if (port->sight != SIGHT_WRONG_PART && port->sight != SIGHT_SILENT)
		return;
	if (is_explained_between(diagnosis, evidence->local->port, port,
				 EXPLAINS_SILENCE) ||
	    is_explained(diagnosis, port->first, EXPLAINS_SILENCE))
		return;
	if (port->sight == SIGHT_WRONG_PART)
		report_stranger(diagnosis, port);
	else
		report_silence(diagnosis, port);
	explain(diagnosis, port, EXPLAINS_SILENCE | EXPLAINS_LOSS);
}

void check_settings(struct diagnosis *diagnosis)
{
	for_each_in(port, diagnosis->evidence->ports)
		check_port(diagnosis, port);
}

void check_answers(struct diagnosis *diagnosis)
{
	for_each_in(port, diagnosis->evidence->ports)
		check_answer(diagnosis, port);
}
