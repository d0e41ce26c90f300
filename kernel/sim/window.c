// SPDX-License-Identifier: GPL-2.0-only
/*
 * Windows. An outbound one is a physical address that processes map and store
 * to unseen. That is a shadow, or on request the target's own memory, which no
 * later fault can keep them from.
 * The RapidIO core makes all four calls under one lock, with interrupts off.
 */
#include "kernel/sim/sim.h"

#include <linux/io.h>
#include <linux/moduleparam.h>

static bool alias;
module_param(alias, bool, 0444);
MODULE_PARM_DESC(alias,
		 "Let stores bypass the model where a window's way is perfect");

int sim_map_inbound(struct rio_mport *mport, dma_addr_t bus, u64 address,
		    u64 size, u32 flags)
{
	return model_map_inbound(to_sim_port(mport)->node, bus, address, size);
}

void sim_unmap_inbound(struct rio_mport *mport, dma_addr_t bus)
{
	model_unmap_inbound(to_sim_port(mport)->node, bus);
	sim_hold_orphan(bus);
}

/* Holds the memory behind a window, if one mport has it all. */
static struct sim_hold *hold_target(struct sim_port *port, u32 number, u64 *bus,
				    bool *clear)
{
	const u32 length = port->windows.outbound[number].size;
	u64 start, size;
	void *target;

	if (!model_resolve(port->node, number, 0, length, &target, bus,
			   clear) ||
	    !model_exposed(((struct sim_port *)target)->node, *bus, &start,
			   &size))
		return NULL;
	return sim_hold_get(start, size);
}

static int back(struct sim_port *port, u32 number, dma_addr_t *physical)
{
	struct sim_window *window = &port->windows.outbound[number];
	bool clear;
	u64 bus;
	struct sim_hold *hold = hold_target(port, number, &bus, &clear);

	clear &= alias;
	if ((!hold || !clear || sim_hold_is_noisy(hold)) &&
	    sim_shadow_open(port, number)) {
		if (hold)
			sim_hold_put(hold);
		*physical = virt_to_phys(window->shadow);
		return 0;
	}
	if (!hold)
		return -ENOMEM;

	if (!clear)
		pr_notice(
			"%s: no memory for a shadow of %u bytes, so faults will miss that window\n",
			port->mport.name, window->size);
	window->hold = hold;
	*physical = bus;
	return 0;
}

static void release_window(struct sim_port *port, u32 number)
{
	struct sim_window *window = &port->windows.outbound[number];

	if (window->shadow)
		sim_shadow_close(port, number);
	if (window->hold)
		sim_hold_put(window->hold);
	*window = (struct sim_window){};
}

/* Of two that are alike the first goes, as it does in the model. */
static void close_window(struct sim_port *port, u8 destid, u64 address)
{
	u32 number;

	for (number = 0; number < MODEL_OUTBOUND_WINDOWS; number++) {
		struct sim_window *window = &port->windows.outbound[number];

		if (!window->size || window->destid != destid ||
		    window->address != address)
			continue;
		release_window(port, number);
		model_unmap_outbound(port->node, destid, address);
		return;
	}
}

int sim_map_outbound(struct rio_mport *mport, u16 destid, u64 address, u32 size,
		     u32 flags, dma_addr_t *physical)
{
	struct sim_port *port = to_sim_port(mport);
	u32 number;
	int error;

	spin_lock(&port->windows.lock);
	error = model_map_outbound(port->node, destid, address, size, &number);
	if (!error) {
		port->windows.outbound[number] = (struct sim_window){
			.address = address, .size = size, .destid = destid
		};
		error = back(port, number, physical);
		if (error) {
			port->windows.outbound[number].size = 0;
			model_cancel_outbound(port->node, number);
		}
	}
	spin_unlock(&port->windows.lock);
	return error;
}

void sim_unmap_outbound(struct rio_mport *mport, u16 destid, u64 address)
{
	struct sim_port *port = to_sim_port(mport);

	spin_lock(&port->windows.lock);
	close_window(port, destid, address);
	spin_unlock(&port->windows.lock);
}

int sim_window_open(struct sim_port *port, u16 destid, u64 address, u32 size,
		    void *shadow)
{
	u32 number;
	int error;

	spin_lock(&port->windows.lock);
	error = model_map_outbound(port->node, destid, address, size, &number);
	if (!error) {
		port->windows.outbound[number] =
			(struct sim_window){ .address = address,
					     .size = size,
					     .destid = destid,
					     .shadow = shadow,
					     .borrowed = true };
		if (!sim_shadow_open(port, number)) {
			release_window(port, number);
			model_cancel_outbound(port->node, number);
			error = -ENOMEM;
		}
	}
	spin_unlock(&port->windows.lock);
	return error ? error : (int)number;
}

void sim_window_close(struct sim_port *port, u32 number)
{
	spin_lock(&port->windows.lock);
	release_window(port, number);
	model_cancel_outbound(port->node, number);
	spin_unlock(&port->windows.lock);
}

void sim_windows_init(struct sim_port *port)
{
	spin_lock_init(&port->windows.lock);
	INIT_DELAYED_WORK(&port->windows.sweeper, sim_shadows_tend);
}

/* Close what the clients have left open. */
void sim_windows_exit(struct sim_port *port)
{
	const struct sim_window *window = port->windows.outbound;

	spin_lock_irq(&port->windows.lock);
	for (; window < port->windows.outbound + MODEL_OUTBOUND_WINDOWS;
	     window++)
		close_window(port, window->destid, window->address);
	spin_unlock_irq(&port->windows.lock);
	cancel_delayed_work_sync(&port->windows.sweeper);
}
