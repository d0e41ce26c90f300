// SPDX-License-Identifier: GPL-2.0-only
/* Handing the Tsi721 nodes to a module that models their registers. */
#include "kernel/sim/sim.h"

#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>

static DEFINE_MUTEX(driver_lock);
/* Each of its ports holds its module, so it stays while there are any. */
static const struct sim_bridge_driver *bridge_driver;

int sim_bridge_register(const struct sim_bridge_driver *driver)
{
	int error = 0;

	mutex_lock(&driver_lock);
	if (bridge_driver)
		error = -EBUSY;
	else
		bridge_driver = driver;
	mutex_unlock(&driver_lock);
	return error;
}

void sim_bridge_unregister(void)
{
	mutex_lock(&driver_lock);
	bridge_driver = NULL;
	mutex_unlock(&driver_lock);
}

static bool hold_driver(void)
{
	bool held;

	mutex_lock(&driver_lock);
	held = bridge_driver && try_module_get(bridge_driver->owner);
	mutex_unlock(&driver_lock);
	return held;
}

static void destroy(struct sim_port *port)
{
	sim_windows_exit(port);
	kfree(port);
	module_put(bridge_driver->owner);
}

struct sim_port *sim_bridge_add(struct model_node *node)
{
	struct model_node_state state;
	struct sim_port *port;
	int error;

	model_describe(node, &state);
	if (part_get(state.part)->kind != PART_TSI721 || !hold_driver())
		return NULL;
	port = kzalloc(sizeof(*port), GFP_KERNEL);
	if (!port) {
		module_put(bridge_driver->owner);
		return ERR_PTR(-ENOMEM);
	}

	port->node = node;
	sim_windows_init(port);
	error = bridge_driver->add(port);
	if (!error)
		return port;
	destroy(port);
	return ERR_PTR(error);
}

void sim_bridge_remove(struct sim_port *port)
{
	bridge_driver->remove(port);
	destroy(port);
}

void sim_bridge_raise(struct sim_port *port)
{
	bridge_driver->raise(port);
}

/* The model's sources are also a program's, and so export nothing themselves. */
#define FOR_BRIDGES EXPORT_SYMBOL_GPL

FOR_BRIDGES(model_accuse);
FOR_BRIDGES(model_bridge_cancel);
FOR_BRIDGES(model_bridge_has_room);
FOR_BRIDGES(model_bridge_start);
FOR_BRIDGES(model_describe);
FOR_BRIDGES(model_dma_abort);
FOR_BRIDGES(model_dma_submit);
FOR_BRIDGES(model_enable_port_writes);
FOR_BRIDGES(model_finish_removal);
FOR_BRIDGES(model_local_read);
FOR_BRIDGES(model_local_write);
FOR_BRIDGES(model_map_inbound);
FOR_BRIDGES(model_next_event);
FOR_BRIDGES(model_remote_read);
FOR_BRIDGES(model_remote_write);
FOR_BRIDGES(model_ring);
FOR_BRIDGES(model_send);
FOR_BRIDGES(model_unmap_inbound);
FOR_BRIDGES(sim_bridge_register);
FOR_BRIDGES(sim_bridge_unregister);
FOR_BRIDGES(sim_bus_read);
FOR_BRIDGES(sim_bus_write);
FOR_BRIDGES(sim_shadows_sweep_now);
FOR_BRIDGES(sim_window_close);
FOR_BRIDGES(sim_window_open);
