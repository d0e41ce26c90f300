/* SPDX-License-Identifier: GPL-2.0-only */
/* riovc_sim.ko: the fabric model as ordinary mports of the RapidIO core. */
#ifndef RIOVC_SIM_H
#define RIOVC_SIM_H

#undef pr_fmt
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/irq_work.h>
#include <linux/rio.h>
#include <linux/smp.h>
#include <linux/workqueue.h>

#include "sim/model/model.h"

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
	struct work_struct doorbell_work;
};

static inline struct sim_port *to_sim_port(struct rio_mport *mport)
{
	return container_of(mport, struct sim_port, mport);
}

/* fabric.c. All of these sleep. */
int sim_fabric_create(const void *image, size_t size, struct device *parent);
int sim_fabric_control(struct model_request *request);
void sim_fabric_destroy(void);

/* mport.c. A port that was never announced is freed with kfree(). */
struct sim_port *sim_port_create(struct model_node *node, bool harsh,
				 struct device *parent);
int sim_port_announce(struct sim_port *port);
/* The model must have removed the node, so that it raises no more lines. */
void sim_port_remove(struct sim_port *port);

/* interrupt.c */
void sim_interrupts_init(struct sim_port *port);
void sim_interrupts_raise(void *port, enum model_line line);
void sim_interrupts_sync(struct sim_port *port);
void sim_interrupts_stop(struct sim_port *port);

#endif
