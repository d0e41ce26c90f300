// SPDX-License-Identifier: MIT
/* The calls that only a register-level Tsi721 makes. */
#include "sim/model/internal.h"

int model_bridge_start(struct model_node *node,
		       const struct model_bridge *bridge, void *handle)
{
	struct model_mport *mport = node->mport;
	unsigned long flags;
	u32 mailbox;
	int error = 0;

	/* These rings keep the message under way, and old ones to replay. */
	for (mailbox = 0; !error && mailbox < MODEL_MAILBOXES; mailbox++)
		error = model_open_outbound(node, mailbox,
					    mport->personality->entries_min);
	if (error)
		return error;

	model_start(node, handle);
	env_lock(&node->model->lock, flags);
	mport->bridge = bridge;
	env_unlock(&node->model->lock, flags);
	return 0;
}

/* Each sender has one try, since one that is refused joins the list again. */
void model_bridge_has_room(struct model_node *node, u32 mailbox)
{
	struct list_head *waiting = &node->mport->inbound[mailbox].retrying;
	const struct list_head *last, *next;
	unsigned long flags;

	env_lock(&node->model->lock, flags);
	last = waiting->prev;
	for (next = NULL; next != last && !list_empty(waiting);) {
		next = waiting->next;
		model_outbound_retry(list_first_entry(
			waiting, struct model_outbound, retrying));
	}
	env_unlock(&node->model->lock, flags);
}

void model_bridge_cancel(struct model_node *node, u32 mailbox)
{
	unsigned long flags;

	env_lock(&node->model->lock, flags);
	model_outbound_forget(&node->mport->outbound[mailbox]);
	env_unlock(&node->model->lock, flags);
}
