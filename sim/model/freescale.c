// SPDX-License-Identifier: MIT
/* Freescale's own registers, and its error injection. */
#include "sim/model/internal.h"

static struct model_port *port_of(const struct model_node *node, u32 *offset)
{
	return model_port_at(node, offset, REG_FSL_ADIDCSR, REG_FSL_STRIDE);
}

/* How many streams of errors @port puts into what it sends. */
u32 model_injecting_lanes(const struct model_port *port)
{
	const u32 injection = port->freescale.injection;
	u32 lane, count = 0;

	if (!(injection & REG_FSL_SLEICR_RANGE))
		return 0;
	if (injection & REG_FSL_SLEICR_TOGETHER)
		return 1;
	for (lane = 0; lane < port->link->lanes; lane++)
		count += !!(injection & (REG_FSL_SLEICR_LANE0 >> lane));
	return count;
}

static void draw_gap(struct model_port *port)
{
	const u32 most = (port->freescale.injection & REG_FSL_SLEICR_RANGE) *
			 REG_FSL_SLEICR_CHARACTERS;

	port->freescale.gap = most ? 1 + model_random(&port->random) % most : 0;
}

/* Whether an error falls in the next @bytes. Idle characters do not count. */
bool model_injects(struct model_port *port, u32 bytes)
{
	const u32 characters = bytes / port->link->lanes *
			       model_injecting_lanes(port);

	if (!characters)
		return false;
	if (characters < port->freescale.gap) {
		port->freescale.gap -= characters;
		return false;
	}
	draw_gap(port);
	return true;
}

/*
 * A threshold, the retry limit or an enabled logical error has raised the port's
 * interrupt. Linux's handler erases the evidence, and tells nobody.
 */
void model_freescale_interrupt(struct model_port *port)
{
	struct model_node *node = port->node;

	if (!node->mport || !model_is_freescale(node))
		return;
	node->logical.detect = 0;
	port->errors.detect = 0;
	port->freescale.errors = 0;
	port->status &= ~REG_FSL_LINUX_CLEARS;
}

/* Each bit lasts as long as its cause. */
static u32 read_interrupts(const struct model_node *node)
{
	const u32 thresholds = REG_PORT_STATUS_DEGRADED |
			       REG_PORT_STATUS_FAILED;
	u32 value = 0, i;

	for (i = 0; i < node->part->ports; i++)
		if (node->ports[i].status & thresholds ||
		    node->ports[i].freescale.errors)
			value |= REG_FSL_EPWISR_PORT0 >> i;
	if (model_logical_locked(&node->logical))
		value |= REG_FSL_EPWISR_PORT0;
	if (node->mport &&
	    node->mport->port_writes.head != node->mport->port_writes.tail)
		value |= REG_FSL_EPWISR_PORT_WRITE;
	return value;
}

static u32 read_port(const struct model_port_freescale *port, u32 offset)
{
	switch (offset) {
	case REG_FSL_ADIDCSR:
		return port->second_id;
	case REG_FSL_AACR:
		return port->accept_all;
	case REG_FSL_LOPTTLCR:
		return port->lifetime;
	case REG_FSL_IECSR:
		return port->errors;
	case REG_FSL_PCR:
		return port->configuration;
	case REG_FSL_SLCSR:
		return port->lanes;
	case REG_FSL_SLEICR:
		return port->injection;
	default:
		return 0;
	}
}

u32 model_freescale_read(const struct model_node *node, u32 offset)
{
	const struct model_port *port;

	switch (offset) {
	case REG_FSL_EPWISR:
		return read_interrupts(node);
	case REG_FSL_LRETCR:
		return node->registers.logical_retry_limit;
	case REG_FSL_PRETCR:
		return node->registers.retry_limit;
	default:
		port = port_of(node, &offset);
		return port ? read_port(&port->freescale, offset) : 0;
	}
}

static void write_port(struct model_port *port, u32 offset, u32 value)
{
	struct model_port_freescale *own = &port->freescale;

	switch (offset) {
	case REG_FSL_ADIDCSR:
		own->second_id = value &
				 (REG_FSL_ADIDCSR_ENABLE | REG_FSL_ADIDCSR_ID);
		break;
	case REG_FSL_AACR:
		own->accept_all = value & REG_FSL_AACR_ACCEPT_ALL;
		break;
	case REG_FSL_LOPTTLCR:
		own->lifetime = value & REG_FSL_LOPTTLCR_VALUE;
		break;
	case REG_FSL_IECSR:
		own->errors &= ~value;
		break;
	case REG_FSL_PCR:
		own->configuration = value & REG_FSL_PCR_DRAIN;
		if (own->configuration)
			port->unacknowledged = 0;
		break;
	case REG_FSL_SLCSR:
		own->lanes &= ~value;
		break;
	case REG_FSL_SLEICR:
		own->injection = value &
				 (REG_FSL_SLEICR_LANES | REG_FSL_SLEICR_RANGE);
		draw_gap(port);
		break;
	default:
		return;
	}
	model_link_review(port);
}

void model_freescale_write(struct model_node *node, u32 offset, u32 value)
{
	struct model_port *port = port_of(node, &offset);

	if (port)
		write_port(port, offset, value);
	else if (offset == REG_FSL_LRETCR)
		node->registers.logical_retry_limit = value &
						      REG_FSL_LRETCR_LIMIT;
	else if (offset == REG_FSL_PRETCR)
		node->registers.retry_limit = value & REG_FSL_PRETCR_LIMIT;
}
