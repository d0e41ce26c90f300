// SPDX-License-Identifier: MIT
#include <riovc/riovc.h>

#include "tools/riovcd/controller.h"
#include "tools/riovcd/index.h"

#define SWEEP_MS 1000
/* A scan locks the switches, so one that did not help is not soon repeated. */
#define RECHECK_MS 5000

struct vc *vc_find(const struct controller *controller, const char *name)
{
	struct vc *vc = index_find(&controller->index, name, by_name);
	const struct plan_channel *planned =
		vc ? NULL : plan_channel_by_name(controller->plan, name);

	return planned ?
		       index_find(&controller->index, planned->name, by_name) :
		       vc;
}

struct vc *vc_get(struct controller *controller, const char *name)
{
	struct vc *vc = index_find(&controller->index, name, by_name);

	if (vc)
		return vc;
	vc = must(calloc(1, sizeof(*vc)));
	memcpy(vc->name, name, strnlen(name, RIOVC_NAME_SIZE - 1));
	vc->intent = vc_planned_intent(controller, vc);
	INIT_LIST_HEAD(&vc->seats);
	list_add_tail(&vc->node, &controller->vcs);
	index_add(&controller->index, vc, by_name);
	controller->vc_count++;
	return vc;
}

struct intent vc_planned_intent(const struct controller *controller,
				const struct vc *vc)
{
	const struct plan_channel *planned = vc->planned;

	if (!planned)
		return (struct intent){ .deleted = true, .gone = true };
	return (struct intent){
		.ends = { controller_node(controller, planned->ends[0]),
			  controller_node(controller, planned->ends[1]) },
		.window = planned->window,
	};
}

struct seat *vc_seat(const struct vc *vc, const struct node *node)
{
	struct seat *seat;

	list_for_each_entry(seat, &vc->seats, of_vc)
		if (seat->node == node)
			return seat;
	return NULL;
}

void vc_add_seat(struct vc *vc, struct node *node)
{
	struct seat *seat;

	if (!node || vc_seat(vc, node))
		return;
	seat = must(calloc(1, sizeof(*seat)));
	seat->vc = vc;
	seat->node = node;
	memcpy(seat->name, vc->name, sizeof(seat->name));
	INIT_LIST_HEAD(&seat->untold);
	list_add_tail(&seat->of_vc, &vc->seats);
	list_add_tail(&seat->of_node, &node->seats);
}

static void seat_free(struct seat *seat)
{
	list_del(&seat->of_node);
	list_del(&seat->untold);
	free(seat);
}

/* An agent that is not connected will drop the name when it next is. */
static void seat_withdraw(struct seat *seat)
{
	if (!seat->node->up) {
		seat_free(seat);
		return;
	}
	seat->vc = NULL;
	seat->order = (struct order){};
	list_move_tail(&seat->of_node, &seat->node->withdrawn);
	enqueue_once(&seat->untold, &seat->node->untold);
}

static void vc_free(struct controller *controller, struct vc *vc)
{
	struct seat *seat, *next;

	list_for_each_entry_safe(seat, next, &vc->seats, of_vc)
		seat_withdraw(seat);
	tdelete(vc, &controller->index, by_name);
	list_del(&vc->node);
	controller->vc_count--;
	free(vc);
}

bool seat_is_confirmed(const struct seat *seat)
{
	return !node_has_agent(seat->node) ||
	       (seat->status.serial == seat->order.serial &&
		seat->status.presence != APPLICATION_SILENT);
}

bool seat_is_vacated(const struct seat *seat)
{
	const struct end_status *status = &seat->status;

	if (!seat_is_confirmed(seat) || status->flags & STEER_HOLDING)
		return false;
	/* A handle that was opened too late to be the end only waits. */
	return status->presence == APPLICATION_NONE ||
	       status->flags & STEER_ENDED ||
	       (status->state == RIOVC_UC && !status->flags);
}

bool seat_is_connected(const struct seat *seat)
{
	const struct end_status *status = &seat->status;

	return status->serial && status->presence != APPLICATION_NONE &&
	       status->peer == seat->order.peer && status->state >= RIOVC_NM &&
	       status->state <= RIOVC_HG && !(status->flags & STEER_ENDED);
}

static struct order order_for(const struct intent *intent,
			      const struct node *node)
{
	const bool is_end = node == intent->ends[0] || node == intent->ends[1];
	struct order order = { .kind = STEER_AWAY, .peer = RIOVC_ID_NONE };

	if (!is_end && node != intent->leaving)
		return order;
	order.peer =
		intent->ends[is_end ? node == intent->ends[0] : intent->staying]
			->plan->id;
	if (intent->deleted) {
		order.kind = STEER_DELETE;
		return order;
	}
	order.kind = is_end ? STEER_JOIN : STEER_LEAVING;
	order.flags = intent->suspended ? STEER_SUSPENDED : 0;
	order.window = intent->window;
	return order;
}

static void issue_orders(struct controller *controller, struct vc *vc)
{
	struct seat *seat;

	vc_add_seat(vc, vc->intent.ends[0]);
	vc_add_seat(vc, vc->intent.ends[1]);
	vc_add_seat(vc, vc->intent.leaving);
	list_for_each_entry(seat, &vc->seats, of_vc) {
		const struct order order = order_for(&vc->intent, seat->node);
		const struct order *last = &seat->order;

		if (order.kind == last->kind && order.flags == last->flags &&
		    order.peer == last->peer && order.window == last->window)
			continue;
		seat->order = order;
		seat->order.serial = ++controller->serial ?:
							    ++controller->serial;
		if (seat->node->up)
			enqueue_once(&seat->untold, &seat->node->untold);
	}
}

void vc_restore(struct controller *controller, struct vc *vc,
		const struct intent *intent)
{
	vc->intent = *intent;
	/* Without a word from us, the plan's ends would fall back on the plan. */
	if (intent->gone && !vc->planned)
		vc_free(controller, vc);
	else
		issue_orders(controller, vc);
}

int vc_change(struct controller *controller, struct vc *vc,
	      const struct intent *intent)
{
	const struct intent before = vc->intent;
	int error;

	vc->intent = *intent;
	error = controller->ops->save(controller->user, vc);
	vc_restore(controller, vc, error ? &before : intent);
	return error;
}

static bool is_cut(const struct vc *vc)
{
	const struct seat *seat = vc_seat(vc,
					  vc->intent.ends[vc->intent.staying]);

	return seat_is_confirmed(seat) && !(seat->status.flags & STEER_CUTTING);
}

/* A former end that is out of reach is cut off anyway, and holds nothing up. */
static bool is_vacated(const struct vc *vc)
{
	const struct seat *seat;

	list_for_each_entry(seat, &vc->seats, of_vc)
		if (seat->order.kind == STEER_DELETE && !seat_is_vacated(seat))
			return false;
	return true;
}

/* If it cannot be saved, the next sweep tries again. This may free @vc. */
static void advance(struct controller *controller, struct vc *vc)
{
	struct intent intent = vc->intent;

	if (intent.gone ||
	    !(intent.deleted ? is_vacated(vc) : intent.leaving && is_cut(vc)))
		return;
	intent.gone = intent.deleted;
	intent.leaving = NULL;
	vc_change(controller, vc, &intent);
}

void node_connected(struct node *node)
{
	struct seat *seat;

	node->up = true;
	node->sync_due = true;
	/* Whoever awaits a token will take this one's answer. */
	node_ping(node, true);
	list_for_each_entry(seat, &node->seats, of_node)
		enqueue_once(&seat->untold, &node->untold);
}

void node_lost(struct node *node, u64 now)
{
	struct seat *seat, *next;

	if (!node->up)
		return;
	node->up = false;
	node->lost_at = now;
	node->route_checked = false;
	node->answered = 0;
	list_for_each_entry_safe(seat, next, &node->withdrawn, of_node)
		seat_free(seat);
	list_for_each_entry(seat, &node->seats, of_node) {
		list_del_init(&seat->untold);
		seat->status = (struct end_status){};
	}
}

u32 node_ping(struct node *node, bool details)
{
	node->ping_due = true;
	node->details_due |= details;
	return ++node->asked ?: ++node->asked;
}

bool node_has_answered(const struct node *node, u32 token)
{
	return node->answered && (s32)(node->answered - token) >= 0;
}

static void take_status(struct controller *controller, struct node *node,
			const struct control_record *record)
{
	struct vc *vc = index_find(&controller->index, record->name, by_name);
	struct seat *seat = vc ? vc_seat(vc, node) : NULL;

	if (!seat)
		return;
	seat->status = record->status;
	advance(controller, vc);
}

int node_receive(struct controller *controller, struct node *node,
		 const struct control_message *message)
{
	struct control_record record;
	size_t offset = 0;
	int result;

	while ((result = control_get(message, &offset, &record)) > 0) {
		if (record.type == CONTROL_STATUS)
			take_status(controller, node, &record);
		else if (record.type == CONTROL_PONG)
			node->answered = record.ping.token;
	}
	return result;
}

void node_transmit(struct node *node, struct control_message *message)
{
	const struct control_record synced = { .type = CONTROL_SYNCED };
	const struct control_record ping = {
		.type = CONTROL_PING,
		.ping = { node->asked, node->details_due },
	};
	struct seat *seat, *next;

	if (!node->up)
		return;
	list_for_each_entry_safe(seat, next, &node->untold, untold) {
		struct control_record record = { .type = CONTROL_ORDER,
						 .order = seat->order };

		memcpy(record.name, seat->name, sizeof(record.name));
		if (!control_put(message, &record))
			return;
		list_del_init(&seat->untold);
		if (!seat->vc)
			seat_free(seat);
	}
	if (node->sync_due && !control_put(message, &synced))
		return;
	node->sync_due = false;
	if (node->ping_due && control_put(message, &ping))
		node->ping_due = node->details_due = false;
}

static bool is_calling(const struct seat *seat)
{
	return seat->order.kind == STEER_JOIN &&
	       seat->status.presence == APPLICATION_ANSWERED &&
	       seat->status.state < RIOVC_NM;
}

/* Two applications that do not meet may lack a route. */
static void sweep_vc(struct controller *controller, struct vc *vc, u64 now)
{
	struct node *const *ends = vc->intent.ends;
	const bool was_stuck = vc->stuck;
	const char *why;

	vc->stuck = is_calling(vc_seat(vc, ends[0])) &&
		    is_calling(vc_seat(vc, ends[1]));
	if (vc->stuck && was_stuck)
		controller->ops->route(controller->user, ends[0]->plan,
				       ends[1]->plan,
				       now - min_t(u64, now, RECHECK_MS), &why);
	advance(controller, vc);
}

/* So may an agent. Most that are missing are simply off, so look only once. */
static void sweep_node(struct controller *controller, struct node *node,
		       u64 now)
{
	const char *why;

	if (node->up || node->route_checked || !node_has_agent(node) ||
	    now - node->lost_at < SWEEP_MS)
		return;
	node->route_checked = true;
	controller->ops->route(controller->user, controller->plan->host,
			       node->plan, node->lost_at, &why);
}

u64 controller_tick(struct controller *controller, u64 now)
{
	struct vc *vc, *next;

	if (now < controller->sweep_at)
		return controller->sweep_at;
	list_for_each_entry_safe(vc, next, &controller->vcs, node)
		sweep_vc(controller, vc, now);
	for (u32 i = 0; i < controller->plan->node_count; i++)
		sweep_node(controller, &controller->nodes[i], now);
	controller->sweep_at = now + SWEEP_MS;
	return controller->sweep_at;
}

void controller_init(struct controller *controller, const struct plan *plan,
		     const struct controller_ops *ops, void *user, u32 serial,
		     u64 now)
{
	*controller = (struct controller){
		.plan = plan,
		.ops = ops,
		.user = user,
		.nodes = must(calloc(plan->node_count, sizeof(struct node))),
		.serial = serial,
	};
	INIT_LIST_HEAD(&controller->vcs);
	for (u32 i = 0; i < plan->node_count; i++) {
		struct node *node = &controller->nodes[i];

		node->plan = &plan->nodes[i];
		node->lost_at = now;
		INIT_LIST_HEAD(&node->seats);
		INIT_LIST_HEAD(&node->untold);
		INIT_LIST_HEAD(&node->withdrawn);
	}
	for (u32 i = 0; i < plan->channel_count; i++) {
		struct vc *vc = vc_get(controller, plan->channels[i].name);

		vc->planned = &plan->channels[i];
		vc->intent = vc_planned_intent(controller, vc);
		issue_orders(controller, vc);
	}
}

void controller_uninit(struct controller *controller)
{
	struct vc *vc, *next;

	for (u32 i = 0; i < controller->plan->node_count; i++)
		node_lost(&controller->nodes[i], 0);
	list_for_each_entry_safe(vc, next, &controller->vcs, node)
		vc_free(controller, vc);
	free(controller->nodes);
}
