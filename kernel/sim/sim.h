/* SPDX-License-Identifier: GPL-2.0-only */
/* riovc_sim.ko: the fabric model as ordinary mports of the RapidIO core. */
#ifndef RIOVC_SIM_H
#define RIOVC_SIM_H

#undef pr_fmt
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/irq_work.h>
#include <linux/platform_device.h>
#include <linux/rio.h>
#include <linux/sizes.h>
#include <linux/smp.h>
#include <linux/workqueue.h>

#include "sim/model/bridge.h"

#define SIM_DMA_ENTRY_MAX SZ_64M
/* No window is finer than this. */
#define SIM_PAGE 4096

struct sim_dma;
struct sim_hold;

/* An outbound window. It has a hold or a shadow. */
struct sim_window {
	u64 address;
	u32 size; /* 0 while it is closed */
	u8 destid;
	struct sim_hold *hold;
	void *shadow;
	void *known;
	bool borrowed; /* the shadow is part of a bridge's BAR */
};

struct sim_windows {
	spinlock_t lock; /* guards the rest, and comes before the model's */
	struct sim_window outbound[MODEL_OUTBOUND_WINDOWS]; /* as the model's */
	unsigned int shadows;
	struct delayed_work sweeper;
	u32 scratch[SIM_PAGE / sizeof(u32)] __aligned(sizeof(long));
};

struct sim_mailbox {
	void *inbound_id; /* the clients' arguments to their callbacks */
	void *outbound_id;
	spinlock_t receiving; /* held across the inbound callback */
};

struct sim_port {
	struct rio_mport mport;
	struct rio_ops ops;
	struct model_node *node;
	struct sim_mailbox mailboxes[MODEL_MAILBOXES];

	struct irq_work near_interrupt;
	call_single_data_t far_interrupt;
	unsigned long far_pending;
	bool two_vectors; /* as under MSI-X, where callbacks overlap */
	struct work_struct work;

	struct sim_dma *dma; /* NULL on Freescale */
	struct sim_windows windows;

	void *bridge; /* if set, only the node and the windows are in use */
};

/* A module that plays each Tsi721 for the kernel's own driver. */
struct sim_bridge_driver {
	struct module *owner;
	/* Sets port->bridge, and returns once the mport has been announced. */
	int (*add)(struct sim_port *port);
	/* Ends with model_finish_removal(). */
	void (*remove)(struct sim_port *port);
	/* A port-write waits. Called under the model's lock. */
	void (*raise)(struct sim_port *port);
};

static inline struct sim_port *to_sim_port(struct rio_mport *mport)
{
	return container_of(mport, struct sim_port, mport);
}

/* fabric.c. All of these sleep. */
int sim_fabric_create(const void *image, size_t size);
int sim_fabric_control(struct model_request *request);
void sim_fabric_destroy(void);

/* mport.c. A port that cannot be announced is freed. */
extern struct platform_driver sim_parent_driver;
struct sim_port *sim_port_create(struct model_node *node, bool harsh);
int sim_port_announce(struct sim_port *port);
/* The model must have removed the node, so that it raises no more lines. */
void sim_port_remove(struct sim_port *port);

/* bridge.c. Only a fabric that is created later uses a new driver. */
int sim_bridge_register(const struct sim_bridge_driver *driver);
void sim_bridge_unregister(void);
/* NULL if the node is not for a bridge. */
struct sim_port *sim_bridge_add(struct model_node *node);
void sim_bridge_remove(struct sim_port *port);
void sim_bridge_raise(struct sim_port *port);

/* interrupt.c */
void sim_interrupts_init(struct sim_port *port);
void sim_interrupts_raise(void *port, enum model_line line);
void sim_interrupts_sync(struct sim_port *port);
void sim_interrupts_stop(struct sim_port *port);

/* dma.c. All but the first sleep, and do nothing for an mport with no DMA. */
void sim_dma_raise(struct sim_port *port);
int sim_dma_register(struct sim_port *port);
void sim_dma_stop(struct sim_port *port);
void sim_dma_unregister(struct sim_port *port);

/* bus.c */
void sim_bus_init(void);
void sim_bus_exit(void);
void *sim_bus_reserved(u64 bus, u64 length);
bool sim_bus_read(void *port, u64 bus, void *data, u32 length);
bool sim_bus_write(void *port, u64 bus, const void *data, u32 length);
bool sim_bus_copy(void *from, u64 source, void *to, u64 destination,
		  u32 length);

/* window.c */
void sim_windows_init(struct sim_port *port);
void sim_windows_exit(struct sim_port *port);
int sim_map_inbound(struct rio_mport *mport, dma_addr_t bus, u64 address,
		    u64 size, u32 flags);
void sim_unmap_inbound(struct rio_mport *mport, dma_addr_t bus);
int sim_map_outbound(struct rio_mport *mport, u16 destid, u64 address, u32 size,
		     u32 flags, dma_addr_t *physical);
void sim_unmap_outbound(struct rio_mport *mport, u16 destid, u64 address);
/* For a bridge, with interrupts off. The first returns the window's number. */
int sim_window_open(struct sim_port *port, u16 destid, u64 address, u32 size,
		    void *shadow);
void sim_window_close(struct sim_port *port, u32 number);

/* hold.c */
struct sim_hold *sim_hold_get(u64 bus, u64 size);
void sim_hold_put(struct sim_hold *hold);
bool sim_hold_is_noisy(const struct sim_hold *hold);
void sim_hold_orphan(u64 bus);
void sim_holds_exit(void);

/* shadow.c. The first two need the windows' lock. */
bool sim_shadow_open(struct sim_port *port, u32 number);
void sim_shadow_close(struct sim_port *port, u32 number);
void sim_shadows_tend(struct work_struct *work);
void sim_shadows_sweep_now(struct sim_port *port);

/* Send what processes have stored, ahead of what the mport sends next. */
static inline void sim_shadows_sweep(struct sim_port *port)
{
	if (unlikely(READ_ONCE(port->windows.shadows)))
		sim_shadows_sweep_now(port);
}

#endif
