/* SPDX-License-Identifier: MIT */
/*
 * The HOST's controller: what each channel is meant to be, the order that this
 * makes for each node, and what the agents say is so. It does no I/O and reads
 * no clock.
 */
#ifndef RIOVCD_CONTROLLER_H
#define RIOVCD_CONTROLLER_H

#include <common/list.h>

#include "tools/plan/plan.h"
#include "tools/riovcd/wire.h"

#define CONTROLLER_CHANNELS_MAX 16384

/* An endpoint of the plan. Only those that run Linux ever come up. */
struct node {
	const struct plan_node *plan;
	struct list_head seats;
	struct list_head untold; /* seats whose order its agent lacks */
	struct list_head withdrawn; /* seats that belong to no channel now */
	u64 lost_at;
	u32 asked; /* the tokens of pings */
	u32 answered;
	bool up;
	bool sync_due;
	bool ping_due;
	bool details_due;
	bool route_checked; /* since it was lost */
};

/* A node's part in a channel: it is an end, or it has been. */
struct seat {
	struct vc *vc;
	struct node *node;
	struct list_head of_vc;
	struct list_head of_node;
	struct list_head untold;
	struct order order;
	struct end_status status; /* its serial is 0 while it is not known */
	char name[RIOVC_NAME_SIZE];
};

/* All that is kept of a channel across restarts, but for its former ends. */
struct intent {
	struct node *ends[2];
	struct node *leaving; /* during a move, which has replaced it in @ends */
	u8 staying; /* then, which of @ends was there before */
	u16 window;
	bool created; /* by a command, so that the plan has no say */
	bool suspended;
	bool deleted;
	bool gone; /* deleted, and both ends have confirmed it */
};

struct vc {
	char name[RIOVC_NAME_SIZE];
	struct list_head node;
	struct list_head seats;
	const struct plan_channel *planned; /* or NULL */
	struct intent intent;
	bool stuck; /* at the last sweep, two applications had not met */
};

enum route_state {
	ROUTE_PENDING,
	ROUTE_USABLE, /* or there is no way to tell */
	ROUTE_BROKEN,
};

struct controller_ops {
	/* Make @vc's intent and seats last. Returns 0 or a negative errno. */
	int (*save)(void *user, const struct vc *vc);
	/*
	 * Whether packets passed between two nodes at @since or later. If that is
	 * not known, begin to find out and to mend the route.
	 */
	enum route_state (*route)(void *user, const struct plan_node *a,
				  const struct plan_node *b, u64 since,
				  const char **why);
};

struct controller {
	const struct plan *plan;
	const struct controller_ops *ops;
	void *user;
	struct node *nodes; /* as the plan's */
	void *index;
	struct list_head vcs;
	u32 vc_count;
	u32 serial;
	u64 sweep_at;
};

/*
 * It begins with the plan's channels. @serial should be random, so that no report
 * to an earlier run passes for an answer to this one.
 */
void controller_init(struct controller *controller, const struct plan *plan,
		     const struct controller_ops *ops, void *user, u32 serial,
		     u64 now);
void controller_uninit(struct controller *controller);
/* Returns when it is next to be called. */
u64 controller_tick(struct controller *controller, u64 now);

static inline struct node *controller_node(const struct controller *controller,
					   const struct plan_node *node)
{
	return &controller->nodes[node->index];
}

void node_connected(struct node *node);
void node_lost(struct node *node, u64 now);
/* Returns 0, or an error of control_get(). */
int node_receive(struct controller *controller, struct node *node,
		 const struct control_message *message);
/* Add to @message what is due to the node's agent, and fits. */
void node_transmit(struct node *node, struct control_message *message);
/* Once the token is answered, each status is at least as new as this call. */
u32 node_ping(struct node *node, bool details);
bool node_has_answered(const struct node *node, u32 token);

static inline bool node_has_agent(const struct node *node)
{
	return node->plan->mport >= 0;
}

/* By its exact name, or else by the plan's in any letter case; or NULL. */
struct vc *vc_find(const struct controller *controller, const char *name);
/* By its exact name. A new one is gone, until it is given an intent. */
struct vc *vc_get(struct controller *controller, const char *name);
/* What the plan alone would make of it. */
struct intent vc_planned_intent(const struct controller *controller,
				const struct vc *vc);
/* NULL if the node never was an end. */
struct seat *vc_seat(const struct vc *vc, const struct node *node);
void vc_add_seat(struct vc *vc, struct node *node);

/* Each of these may free @vc. The first saves the intent, or changes nothing. */
int vc_change(struct controller *controller, struct vc *vc,
	      const struct intent *intent);
void vc_restore(struct controller *controller, struct vc *vc,
		const struct intent *intent);

/* The agent has the order, and so has the application, if there is one. */
bool seat_is_confirmed(const struct seat *seat);
/* Nothing of a deleted channel is left there. */
bool seat_is_vacated(const struct seat *seat);
bool seat_is_connected(const struct seat *seat);

#endif
