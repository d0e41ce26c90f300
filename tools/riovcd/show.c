// SPDX-License-Identifier: MIT
/* The fabric-wide listing: ask every agent afresh, and make a row per channel. */
#include <stdio.h>

#include <riovc/riovc.h>

#include "tools/riovcd/commands.h"
#include "tools/riovcd/index.h"

/* When a daemon has just been restarted, its control channels are about to be. */
#define RECONNECT_MS 1000

static bool is_reachable(const struct command *command, const struct node *node)
{
	return node_has_answered(node, command->tokens[node->plan->index]);
}

/* An end that is out of reach may be running well, so its peer speaks for it. */
static enum riovc_state state_of(const struct command *command,
				 const struct vc *vc)
{
	enum riovc_state state = RIOVC_UC;

	if (vc->intent.deleted)
		return RIOVC_DEL;
	if (vc->intent.suspended)
		return RIOVC_HG;
	for (unsigned int i = 0; i < 2; i++) {
		const struct seat *seat = vc_seat(vc, vc->intent.ends[i]);
		const u8 own = seat->status.state;

		if (!is_reachable(command, seat->node))
			continue;
		if (!seat_is_connected(seat))
			return own < RIOVC_NM ? own : RIOVC_UC;
		state = max_t(u8, state, own);
	}
	return state;
}

static void fill_row(const struct command *command, const struct vc *vc,
		     struct channel_row *row)
{
	const struct intent *intent = &vc->intent;

	memcpy(row->name, vc->name, sizeof(row->name));
	row->state = state_of(command, vc);
	row->window = intent->window;
	if (intent->leaving)
		snprintf(row->moving_from, sizeof(row->moving_from), "%s",
			 intent->leaving->plan->name);
	for (unsigned int i = 0; i < 2; i++) {
		const struct node *node = intent->ends[i];
		struct end_row *end = &row->ends[i];

		snprintf(end->node, sizeof(end->node), "%s", node->plan->name);
		end->id = node->plan->id;
		end->reachable = is_reachable(command, node);
		if (end->reachable)
			end->status = vc_seat(vc, node)->status;
	}
}

/* Returns whether all have answered that are likely to. */
static bool ask_all(struct command *command)
{
	const struct controller *controller = command->controller;
	bool answered = true;

	for (u32 i = 0; i < controller->plan->node_count; i++) {
		struct node *node = &controller->nodes[i];

		if (!node_has_agent(node) || list_empty(&node->seats) ||
		    (!node->up && command->now - node->lost_at >= RECONNECT_MS))
			continue;
		command->tokens[i] = command->tokens[i] ?:
							  node_ping(node, true);
		answered &= is_reachable(command, node);
	}
	return answered;
}

void show_step(struct command *command)
{
	const struct controller *controller = command->controller;
	const char *name = command->request.name;
	const struct vc *vc, *only = *name ? vc_find(controller, name) : NULL;

	if (*name && !only) {
		command->done = true;
		return;
	}
	if (!ask_all(command) &&
	    command->now - command->began < command->request.patience_ms)
		return;

	command->rows = must(calloc(only ? 1 : controller->vc_count + 1,
				    sizeof(*command->rows)));
	list_for_each_entry(vc, &controller->vcs, node)
		if (!vc->intent.gone && (!only || vc == only))
			fill_row(command, vc,
				 &command->rows[command->reply.row_count++]);
	command->done = true;
}
