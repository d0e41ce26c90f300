// SPDX-License-Identifier: GPL-2.0-only
/* One node of the model as a struct rio_mport, from probe to removal. */
#include "kernel/sim/sim.h"

#include <linux/bitfield.h>
#include <linux/dma-mapping.h>
#include <linux/rio_drv.h>
#include <linux/slab.h>

#include "kernel/sim/account.h"

/* The real drivers too have one for all of their ports. */
static DEFINE_SPINLOCK(maintenance_lock);

static struct model_node *node_of(struct rio_mport *mport)
{
	return to_sim_port(mport)->node;
}

static int local_read(struct rio_mport *mport, int index, u32 offset, int width,
		      u32 *value)
{
	return model_local_read(node_of(mport), offset, width, value);
}

static int local_write(struct rio_mport *mport, int index, u32 offset,
		       int width, u32 value)
{
	return model_local_write(node_of(mport), offset, width, value);
}

static int remote_read(struct rio_mport *mport, int index, u16 destid, u8 hops,
		       u32 offset, int width, u32 *value)
{
	unsigned long flags;
	int error;

	spin_lock_irqsave(&maintenance_lock, flags);
	error = model_remote_read(node_of(mport), destid, hops, offset, width,
				  value);
	spin_unlock_irqrestore(&maintenance_lock, flags);
	return error;
}

static int remote_write(struct rio_mport *mport, int index, u16 destid, u8 hops,
			u32 offset, int width, u32 value)
{
	unsigned long flags;
	int error;

	spin_lock_irqsave(&maintenance_lock, flags);
	error = model_remote_write(node_of(mport), destid, hops, offset, width,
				   value);
	spin_unlock_irqrestore(&maintenance_lock, flags);
	return error;
}

static int ring(struct rio_mport *mport, int index, u16 destid, u16 info)
{
	sim_shadows_sweep(to_sim_port(mport));
	model_ring(node_of(mport), destid, info);
	return 0;
}

static int enable_port_writes(struct rio_mport *mport, int enable)
{
	model_enable_port_writes(node_of(mport), enable);
	return 0;
}

/* An open waits for its interrupt: that callback precedes its return. */
static int open_inbound(struct rio_mport *mport, void *id, int mailbox,
			int entries)
{
	struct sim_port *port = to_sim_port(mport);
	int error;

	port->mailboxes[mailbox].inbound_id = id;
	error = model_open_inbound(port->node, mailbox, entries,
				   mport->host_deviceid);
	sim_interrupts_sync(port);
	return error;
}

static int open_outbound(struct rio_mport *mport, void *id, int mailbox,
			 int entries)
{
	struct sim_port *port = to_sim_port(mport);
	int error;

	port->mailboxes[mailbox].outbound_id = id;
	error = model_open_outbound(port->node, mailbox, entries);
	sim_interrupts_sync(port);
	return error;
}

/* A close waits as free_irq() does, since the core then clears the callback. */
static void close_inbound(struct rio_mport *mport, int mailbox)
{
	model_close_inbound(node_of(mport), mailbox);
	sim_interrupts_sync(to_sim_port(mport));
}

static void close_outbound(struct rio_mport *mport, int mailbox)
{
	model_close_outbound(node_of(mport), mailbox);
	sim_interrupts_sync(to_sim_port(mport));
}

static int send(struct rio_mport *mport, struct rio_dev *peer, int mailbox,
		void *message, size_t length)
{
	sim_shadows_sweep(to_sim_port(mport));
	return sim_accounted(model_send(node_of(mport), peer->destid, mailbox,
					message, length));
}

static int post(struct rio_mport *mport, int mailbox, void *buffer)
{
	return sim_accounted(model_post(node_of(mport), mailbox, buffer));
}

static void *get(struct rio_mport *mport, int mailbox)
{
	return sim_accounted(model_get(node_of(mport), mailbox));
}

static u32 read_serial(struct rio_mport *mport, u32 offset)
{
	u32 value;

	model_local_read(node_of(mport), MODEL_SERIAL_BLOCK + offset,
			 sizeof(value), &value);
	return value;
}

/* The width stays unset while the link is down, as in the Tsi721's driver. */
static int query(struct rio_mport *mport, struct rio_mport_attr *attributes)
{
	attributes->flags = RIO_MPORT_DMA | RIO_MPORT_DMA_SG;
	attributes->dma_max_sge = 0;
	attributes->dma_max_size = SIM_DMA_ENTRY_MAX;
	attributes->dma_align = 0;
	attributes->link_speed = RIO_LINK_DOWN;
	if (!(read_serial(mport, RIO_PORT_N_ERR_STS_CSR(0, 1)) &
	      RIO_PORT_N_ERR_STS_PORT_OK))
		return 0;

	attributes->link_speed =
		FIELD_GET(RIO_PORT_N_CTL2_SEL_BAUD,
			  read_serial(mport, RIO_PORT_N_CTL2_CSR(0, 1)));
	attributes->link_width =
		FIELD_GET(RIO_PORT_N_CTL_IPW,
			  read_serial(mport, RIO_PORT_N_CTL_CSR(0, 1)));
	return 0;
}

static const struct rio_ops common_ops = {
	.lcread = local_read,
	.lcwrite = local_write,
	.cread = remote_read,
	.cwrite = remote_write,
	.dsend = ring,
	.pwenable = enable_port_writes,
	.open_inb_mbox = open_inbound,
	.close_inb_mbox = close_inbound,
	.open_outb_mbox = open_outbound,
	.close_outb_mbox = close_outbound,
	.add_outb_message = send,
	.add_inb_buffer = post,
	.get_inb_message = get,
	.map_inb = sim_map_inbound,
	.unmap_inb = sim_unmap_inbound,
};

/* The memory goes in sim_port_remove(), whoever still holds a reference. */
static void release_nothing(struct device *device)
{
}

static bool is_tsi721(const struct model_node_state *state)
{
	return part_get(state->part)->kind == PART_TSI721;
}

static void describe_mport(struct sim_port *port,
			   const struct model_node_state *state)
{
	const u32 last_mailbox = model_mailboxes(port->node) - 1;
	struct rio_mport *mport = &port->mport;

	port->ops = common_ops;
	if (is_tsi721(state))
		port->ops.query_mport = query;
	if (model_services(port->node) & MODEL_HAS_OUTBOUND) {
		port->ops.map_outb = sim_map_outbound;
		port->ops.unmap_outb = sim_unmap_outbound;
	}
	mport->ops = &port->ops;
	mport->sys_size = state->id_bits == 16;
	mport->phys_efptr = MODEL_SERIAL_BLOCK;
	mport->phys_rmap = 1;
	mport->dev.release = release_nothing;
	strscpy(mport->name, state->name, sizeof(mport->name));

	INIT_LIST_HEAD(&mport->dbells);
	rio_init_dbell_res(&mport->riores[RIO_DOORBELL_RESOURCE], 0, U16_MAX);
	rio_init_mbox_res(&mport->riores[RIO_INB_MBOX_RESOURCE], 0,
			  last_mailbox);
	rio_init_mbox_res(&mport->riores[RIO_OUTB_MBOX_RESOURCE], 0,
			  last_mailbox);
}

/* An mport's parent maps its memory, and dmaengine wants it to have a driver. */
struct platform_driver sim_parent_driver = {
	.driver = { .name = KBUILD_MODNAME,
		    .probe_type = PROBE_FORCE_SYNCHRONOUS,
		    .suppress_bind_attrs = true },
};

static int add_parent(struct rio_mport *mport)
{
	const struct platform_device_info description = {
		.name = KBUILD_MODNAME,
		.id = mport->id,
		.dma_mask = U64_MAX,
	};
	struct platform_device *parent =
		platform_device_register_full(&description);

	if (IS_ERR(parent))
		return PTR_ERR(parent);
	if (!parent->dev.driver) {
		platform_device_unregister(parent);
		return -ENODEV;
	}
	dma_set_max_seg_size(&parent->dev, SIM_DMA_ENTRY_MAX);
	mport->dev.parent = &parent->dev;
	return 0;
}

static void destroy(struct sim_port *port)
{
	sim_dma_unregister(port);
	sim_windows_exit(port);
	if (port->mport.dev.parent)
		platform_device_unregister(
			to_platform_device(port->mport.dev.parent));
	kfree(port);
}

struct sim_port *sim_port_create(struct model_node *node, bool harsh)
{
	struct sim_port *port = kzalloc(sizeof(*port), GFP_KERNEL);
	struct model_node_state state;

	if (!port)
		return ERR_PTR(-ENOMEM);
	/* In some kernels the failure is a positive number. */
	if (rio_mport_initialize(&port->mport)) {
		kfree(port);
		return ERR_PTR(-ENOSPC);
	}

	model_describe(node, &state);
	port->node = node;
	port->two_vectors = harsh && is_tsi721(&state);
	describe_mport(port, &state);
	sim_interrupts_init(port);
	sim_windows_init(port);
	return port;
}

int sim_port_announce(struct sim_port *port)
{
	struct rio_mport *mport = &port->mport;
	int error;

	if (mport->host_deviceid >= 0)
		local_write(mport, 0, MODEL_SERIAL_BLOCK + RIO_PORT_GEN_CTL_CSR,
			    sizeof(u32),
			    RIO_PORT_GEN_HOST | RIO_PORT_GEN_MASTER |
				    RIO_PORT_GEN_DISCOVERED);

	error = add_parent(mport) ?: sim_dma_register(port);
	/* The clients hear of it while its interrupts are still off. */
	if (!error)
		error = rio_register_mport(mport);
	if (error)
		destroy(port);
	else
		model_start(port->node, port);
	return error;
}

/* In the order of tsi721_remove(), and under the lock that it is called with. */
void sim_port_remove(struct sim_port *port)
{
	struct device *parent = port->mport.dev.parent;

	device_lock(parent);
	sim_interrupts_stop(port);
	sim_dma_stop(port);
	rio_unregister_mport(&port->mport);
	model_finish_removal(port->node);
	device_unlock(parent);
	destroy(port);
}
