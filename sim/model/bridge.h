/* SPDX-License-Identifier: MIT */
/*
 * A Tsi721 whose rings, queues and interrupts are modelled elsewhere, register
 * by register. The model keeps its port, its configuration space and its
 * windows, and carries its traffic. A bridge has one message under way for each
 * mailbox, by model_send(), and one transfer for each channel, by
 * model_dma_submit(). Only port-writes come to it as events.
 */
#ifndef RIOVC_MODEL_BRIDGE_H
#define RIOVC_MODEL_BRIDGE_H

#include "sim/model/model.h"

enum model_ending {
	MODEL_ENDED_WELL,
	MODEL_ENDED_QUIETLY, /* well, but its interrupt is to be lost */
	MODEL_ENDED_BADLY,
};

/* These run under the model's lock. @mport is from model_start(). */
struct model_bridge {
	/*
	 * -ENOSPC has the sender wait for model_bridge_has_room(). -EFAULT
	 * says that the message went into freed memory, and -ENXIO refuses it.
	 */
	int (*receive)(void *mport, const struct model_message *message,
		       u16 source);
	bool (*is_open)(void *mport, u32 mailbox);
	/* The receive interrupt, which faults withhold and repeat. */
	void (*announce)(void *mport, u32 mailbox);
	/* False if the queue is full. */
	bool (*ring)(void *mport, u16 source, u16 target, u16 info);
	void (*sent)(void *mport, u32 mailbox, enum model_ending ending);
	void (*transferred)(void *mport, u32 channel, enum model_ending ending);
};

/* Sleeps. It takes the place of model_start(). */
int model_bridge_start(struct model_node *node,
		       const struct model_bridge *bridge, void *mport);
void model_bridge_has_room(struct model_node *node, u32 mailbox);
/* Forget the message under way, with no call to sent(). */
void model_bridge_cancel(struct model_node *node, u32 mailbox);

#endif
