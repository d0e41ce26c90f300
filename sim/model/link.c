// SPDX-License-Identifier: MIT
/* A link's training, and what it then lets through. */
#include "sim/model/internal.h"

#define SHORT_ACKID_MASK 31
#define LONG_ACKID_MASK 63

/* Both bits of a rate in control 2. */
static u32 rate_bits(u32 code)
{
	return REG_PORT_CONTROL2_1250 >> 2 * (code - 1);
}

/* Both bits of every rate up to the planned one. */
u32 model_link_rates(const struct model_port *port)
{
	u32 code = port->link ? image_rate_code(port->link->planned_mbaud) : 0;
	u32 bits = 0;

	for (; code; code--)
		bits |= rate_bits(code);
	return bits;
}

/* 0 if the ends enable no rate in common. */
static u32 agree_rate(const struct model_port *port)
{
	const u32 common = port->control2 & port->peer->control2;
	u32 code = image_rate_code(port->link->planned_mbaud);

	while (code && !(common & rate_bits(code)))
		code--;
	return image_rate(code);
}

static bool overrides(const struct model_port *port, u32 override)
{
	return (port->control & REG_PORT_CONTROL_OVERRIDE) == override ||
	       (port->peer->control & REG_PORT_CONTROL_OVERRIDE) == override;
}

static u32 working_lanes(const struct model_port *port)
{
	return port->link->planned_lanes -
	       max_t(u32, port->fault.lanes_lost, port->peer->fault.lanes_lost);
}

static u32 agree_width(const struct model_port *port)
{
	const u32 working = working_lanes(port);

	if (working < 2)
		return working;
	if (overrides(port, REG_PORT_CONTROL_OVERRIDE_1X) ||
	    overrides(port, REG_PORT_CONTROL_OVERRIDE_1X_REDUNDANT))
		return 1;
	if (working == 4 && !overrides(port, REG_PORT_CONTROL_OVERRIDE_2X))
		return 4;
	return overrides(port, REG_PORT_CONTROL_OVERRIDE_4X) ? 1 : 2;
}

static void set_speed(struct model_link *link, u32 lanes, u32 mbaud)
{
	/* A byte is 10 baud, and 4 characters in 5000 compensate the clock. */
	const u64 byte_time = (10ULL * 1000 * 5000) << BYTE_TIME_SHIFT;
	const bool long_symbols = mbaud >= LONG_SYMBOL_MBAUD;

	link->lanes = lanes;
	link->mbaud = mbaud;
	link->byte_time = div_u64(byte_time, lanes * mbaud * (5000 - 4));
	link->symbol_bytes = long_symbols ? 8 : 4;
	link->ackid_mask = long_symbols ? LONG_ACKID_MASK : SHORT_ACKID_MASK;
}

/* Bits that did not count must not begin to, if the symbols grow. */
static void trim_ackids(struct model_port *port)
{
	port->inbound &= port->link->ackid_mask;
	port->outstanding &= port->link->ackid_mask;
	port->unacknowledged &= port->link->ackid_mask;
}

static void show_lanes(struct model_port *port)
{
	const struct model_link *link = port->link;
	const u32 all = REG_FSL_SLCSR_LANE_SYNC;

	if (!model_is_freescale(port->node))
		return;
	port->freescale.lanes = 0;
	if (link->up)
		port->freescale.lanes =
			(all & ~(all >> working_lanes(port))) |
			(link->lanes > 1 ? REG_FSL_SLCSR_ALIGNED : 0);
}

static void announce(struct model_port *port)
{
	if (model_is_revision_3(port->node))
		model_detect(port,
			     port->link->up ? REG_DETECT_LINK_UP :
					      REG_DETECT_LINK_DOWN,
			     NULL);
}

/* After a change to anything that training depends on. It takes no time. */
void model_link_train(struct model_port *port)
{
	struct model_link *link = port->link;
	struct model_port *peer = port->peer;
	u32 lanes, mbaud;
	bool was_up;

	if (!link)
		return;
	lanes = agree_width(port);
	mbaud = agree_rate(port);
	was_up = link->up;
	link->up = link->plugged && lanes && mbaud &&
		   !((port->node->flags | peer->node->flags) &
		     MODEL_NODE_PULLED) &&
		   !((port->control | peer->control) &
		     REG_PORT_CONTROL_DISABLE);
	link->redundant = link->planned_lanes > 1 &&
			  overrides(port,
				    REG_PORT_CONTROL_OVERRIDE_1X_REDUNDANT);

	trim_ackids(port);
	trim_ackids(peer);
	if (link->up)
		set_speed(link, lanes, mbaud);
	show_lanes(port);
	show_lanes(peer);
	if (link->up != was_up) {
		announce(port);
		announce(peer);
	}
	model_link_review(port);
}

static void offer_all_rates(struct model_port *port)
{
	port->control2 = model_link_rates(port) & REG_PORT_CONTROL2_ENABLED;
	if (port->link && port->link->planned_mbaud >= LONG_SYMBOL_MBAUD)
		port->status = REG_PORT_STATUS_IDLE2_ENABLED;
}

/* The settings that a reset leaves. Its link is down. */
void model_port_power_on(struct model_port *port)
{
	port->control = 0;
	port->status = 0;
	port->freescale = (struct model_port_freescale){};
	offer_all_rates(port);
}

static void attach(struct model_port *port, u32 *seeds)
{
	port->random = model_random(seeds);
	port->lifetime.expire = model_lifetime_expire;
	offer_all_rates(port);
	/* Enumeration has sent some packets. */
	if (!port->node->model->fabric.cold)
		model_port_carry(port,
				 1 + model_random(seeds) % SHORT_ACKID_MASK);
}

/* Of @near, which has its peer and its link. */
void model_link_init(struct model_port *near, u32 lanes, u32 mbaud, u32 seed)
{
	struct model_link *link = near->link;

	link->fault.seed = seed;
	link->random = seed;
	link->planned_lanes = lanes;
	link->planned_mbaud = mbaud;
	link->plugged = true;
	link->up = true;
	set_speed(link, lanes, mbaud);
	seed = ~seed;
	attach(near, &seed);
	attach(near->peer, &seed);
	model_link_train(near);
}

/* Whether @port would put a packet on the wire, and its partner look at it. */
bool model_port_passes(const struct model_port *port, bool maintenance)
{
	if (!model_port_ok(port) ||
	    (port->control | port->peer->control) & REG_PORT_CONTROL_LOCKOUT ||
	    port->status & REG_PORT_STATUS_OUTPUT_ERROR_STOPPED ||
	    port->freescale.configuration & REG_FSL_PCR_DRAIN)
		return false;
	if (port->status & REG_PORT_STATUS_FAILED &&
	    port->control & REG_PORT_CONTROL_STOP_ON_FAILED)
		return false;
	return maintenance ||
	       (port->control & REG_PORT_CONTROL_OUTPUT_ENABLE &&
		port->peer->control & REG_PORT_CONTROL_INPUT_ENABLE);
}

static bool is_troubled(const struct model_port *port)
{
	const struct model_port *peer = port->peer;

	return peer->fault.crc_errors || peer->fault.crc_rate ||
	       peer->fault.answers == MODEL_ANSWERS_NONE ||
	       peer->fault.retries || model_injecting_lanes(port) ||
	       peer->status & REG_PORT_STATUS_INPUT_ERROR_STOPPED ||
	       port->unacknowledged ||
	       model_next_ackid(port) != model_expected_ackid(peer);
}

static void review(struct model_port *port)
{
	struct model *model = port->node->model;
	const bool passes = model_port_passes(port, false);
	const bool clear = passes && !is_troubled(port);

	if (port->peer->fault.retries != MODEL_CERTAIN) {
		port->status &= ~(REG_PORT_STATUS_OUTPUT_RETRIED |
				  REG_PORT_STATUS_OUTPUT_RETRY_STOPPED);
		if (passes)
			model_timer_cancel(model, &port->lifetime);
	}
	if (clear != port->clear)
		model_changed(model);
	port->clear = clear;
}

/*
 * The data path tests only a port's flag. Call this, for either end, after a
 * change to anything that the flag stands for.
 */
void model_link_review(struct model_port *port)
{
	if (!port->link)
		return;
	review(port);
	review(port->peer);
}

/* Both ends of a link notice when it fails. */
void model_port_disturb(struct model_port *port)
{
	const u32 seen = REG_PORT_STATUS_OUTPUT_ERROR_SEEN |
			 REG_PORT_STATUS_INPUT_ERROR_SEEN;

	if (!model_port_ok(port))
		return;
	port->status |= seen;
	port->peer->status |= seen;
}
