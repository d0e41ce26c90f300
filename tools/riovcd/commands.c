// SPDX-License-Identifier: MIT
/*
 * A command first waits until it may go ahead, and changes nothing if it never
 * may. It then commits a new intent, and waits for the agents to confirm it.
 *
 * A function here that returns bool says whether to go on. If not, the command
 * is either done or waiting.
 */
#include <stdio.h>

#include "tools/riovcd/commands.h"
#include "tools/riovcd/index.h"

#define ROUTE_TRUSTED_MS 10000
#define ROUTE_RETRY_MS 500
/* After this, a ping's silence may be for want of a route. */
#define PING_SLOW_MS 300
/* An agent that is being restarted is back by then. */
#define RESTART_MS 3000
/* Giving up on a move may lose messages, so wait as long as for a silent peer. */
#define ABANDON_MS 10000

static __printf(3, 0) void vfail(struct command *command, enum status status,
				 const char *format, va_list arguments)
{
	vsnprintf(command->reply.text, sizeof(command->reply.text), format,
		  arguments);
	command->reply.status = status;
	command->done = true;
}

static __printf(3, 4) bool fail(struct command *command, enum status status,
				const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vfail(command, status, format, arguments);
	va_end(arguments);
	return false;
}

static u64 deadline(const struct command *command)
{
	return command->began + command->request.timeout_ms;
}

static u64 patience(const struct command *command)
{
	return min_t(u64, deadline(command),
		     command->asked_at + command->request.patience_ms);
}

/* Wait, and at @limit give up for this reason. */
static __printf(3, 4) bool wait_until(struct command *command, u64 limit,
				      const char *format, ...)
{
	char *text = command->reply.text;
	va_list arguments;

	if (command->now < limit)
		return false;
	va_start(arguments, format);
	vfail(command, STATUS_FAILED, format, arguments);
	va_end(arguments);
	snprintf(
		text + strlen(text), sizeof(command->reply.text) - strlen(text),
		command->committed ?
			"; the change is recorded, and will still take effect" :
			"; nothing was changed");
	return false;
}

static const char *name_of(const struct node *node)
{
	return node->plan->name;
}

static bool await_unreachable(struct command *command, const struct node *node)
{
	return wait_until(
		command, patience(command),
		"%s is unreachable: its riovcd does not answer; see that it runs, or try 'rioctl doctor'",
		name_of(node));
}

static bool await_route(struct command *command, const struct node *a,
			const struct node *b)
{
	const struct controller *controller = command->controller;
	const u64 now = command->now;
	const char *why = NULL;
	enum route_state state = controller->ops->route(
		controller->user, a->plan, b->plan,
		command->began - min_t(u64, command->began, ROUTE_TRUSTED_MS),
		&why);

	if (state == ROUTE_USABLE)
		return true;
	if (state == ROUTE_PENDING)
		return wait_until(
			command, deadline(command),
			"the route from %s to %s is still being checked",
			name_of(a), name_of(b));
	wait_until(command, patience(command), "%s is unreachable from %s: %s",
		   name_of(b), name_of(a), why);
	controller->ops->route(controller->user, a->plan, b->plan,
			       now - min_t(u64, now, ROUTE_RETRY_MS), &why);
	return false;
}

/* A dead node's control channel lasts for seconds, so only a ping will tell. */
static bool answers(struct command *command, struct node *node)
{
	const struct controller *controller = command->controller;
	u32 *token = &command->tokens[node->plan->index];
	const char *why;

	command->asked_at = min_t(u64, command->asked_at, command->now);
	*token = *token ?: node_ping(node, false);
	if (node_has_answered(node, *token))
		return true;
	if (command->now - command->asked_at >= PING_SLOW_MS)
		controller->ops->route(controller->user, controller->plan->host,
				       node->plan, command->asked_at, &why);
	return false;
}

static bool await_pair(struct command *command, struct node *a, struct node *b)
{
	const bool first = answers(command, a), second = answers(command, b);

	if (!first || !second)
		return await_unreachable(command, second ? a : b);
	return await_route(command, a, b);
}

/* Answers that came before a long wait prove nothing now. */
static void ask_anew(struct command *command)
{
	if (!command->held_up)
		return;
	command->held_up = false;
	command->asked_at = NEVER;
	memset(command->tokens, 0,
	       command->controller->plan->node_count * sizeof(u32));
}

static bool await_seat(struct command *command, const struct seat *seat)
{
	if (seat_is_confirmed(seat))
		return true;
	if (!answers(command, seat->node))
		return await_unreachable(command, seat->node);
	return wait_until(
		command, deadline(command),
		"the application on %s does not answer: it is stopped, or has named its peer itself",
		name_of(seat->node));
}

static bool await_ends(struct command *command, const struct vc *vc)
{
	const struct seat *a = vc_seat(vc, vc->intent.ends[0]);
	const struct seat *b = vc_seat(vc, vc->intent.ends[1]);

	/* An end that can be reached has its order before the other is missed. */
	if (!a->node->up)
		return await_seat(command, b) && await_seat(command, a);
	return await_seat(command, a) && await_seat(command, b);
}

static bool commit(struct command *command, struct vc *vc,
		   const struct intent *intent)
{
	const int error = vc_change(command->controller, vc, intent);

	if (error)
		return fail(
			command, STATUS_FAILED,
			"cannot write the state file: %s; nothing was changed",
			strerror(-error));
	command->committed = true;
	command->asked_at = NEVER;
	return true;
}

static bool is_usable(struct command *command, const struct vc *vc)
{
	if (!vc || vc->intent.gone)
		return fail(
			command, STATUS_FAILED,
			"no channel is named '%s'; 'rioctl vc show' lists them",
			command->request.name);
	if (vc->intent.deleted && command->request.verb != REQUEST_DELETE)
		return fail(command, STATUS_FAILED,
			    "channel '%s' is being deleted", vc->name);
	return true;
}

static bool has_agent(struct command *command, const struct node *node)
{
	return node_has_agent(node) ||
	       fail(command, STATUS_FAILED,
		    "%s is unreachable: it does not run Linux, so it has no agent",
		    name_of(node));
}

static bool is_lost(const struct command *command, const struct node *node,
		    u64 duration)
{
	return !node->up && command->now - node->lost_at >= duration;
}

static bool await_vacated(struct command *command, const struct seat *seat)
{
	if (seat->order.kind != STEER_DELETE || seat_is_vacated(seat))
		return true;
	return await_seat(command, seat) &&
	       wait_until(
		       command, deadline(command),
		       seat->status.flags & STEER_HOLDING ?
			       "'%s' is being deleted, but the application on %s still holds messages of it" :
			       "'%s' is being deleted, but %s is still delivering its messages",
		       seat->name, name_of(seat->node));
}

/* An end that died with the old channel must not keep its name for ever. */
static bool await_name(struct command *command, const struct vc *vc)
{
	const struct seat *seat;

	if (!vc)
		return command->controller->vc_count <
			       CONTROLLER_CHANNELS_MAX ||
		       fail(command, STATUS_FAILED,
			    "the HOST already has %u channels, which is its limit",
			    CONTROLLER_CHANNELS_MAX);
	if (!vc->intent.deleted)
		return fail(
			command, STATUS_FAILED,
			"the name '%s' is in use, by a channel between %s and %s",
			vc->name, name_of(vc->intent.ends[0]),
			name_of(vc->intent.ends[1]));
	list_for_each_entry(seat, &vc->seats, of_vc) {
		if (vc->intent.gone ||
		    is_lost(command, seat->node, RESTART_MS) ||
		    seat->order.kind != STEER_DELETE || seat_is_vacated(seat))
			continue;
		command->held_up = true;
		return wait_until(
			command, patience(command),
			"the name '%s' is in use, until %s has let go of the deleted channel",
			vc->name, name_of(seat->node));
	}
	return true;
}

static bool create(struct command *command, struct vc *vc)
{
	struct node *const *ends = command->nodes;
	const struct intent intent = { .ends = { ends[0], ends[1] },
				       .window = command->request.window,
				       .created = true };

	if (command->committed)
		return is_usable(command, vc) && await_ends(command, vc);
	command->asked_at = min_t(u64, command->asked_at, command->now);
	if (!await_name(command, vc))
		return false;
	ask_anew(command);
	if (!has_agent(command, ends[0]) || !has_agent(command, ends[1]) ||
	    !await_pair(command, ends[0], ends[1]))
		return false;
	vc = vc ?: vc_get(command->controller, command->request.name);
	return commit(command, vc, &intent) && await_ends(command, vc);
}

static bool hold(struct command *command, struct vc *vc, bool suspended)
{
	const struct seat *leaving;
	struct intent intent;

	if (!is_usable(command, vc))
		return false;
	intent = vc->intent;
	intent.suspended = suspended;
	command->committed |= vc->intent.suspended == suspended;
	if ((!command->committed && !commit(command, vc, &intent)) ||
	    !await_ends(command, vc))
		return false;
	leaving = vc_seat(vc, intent.leaving);
	return !leaving || !leaving->node->up || await_seat(command, leaving);
}

static struct node *staying_end(const struct vc *vc)
{
	return vc->intent.ends[vc->intent.staying];
}

static bool await_earlier_move(struct command *command, const struct vc *vc)
{
	command->held_up = true;
	return wait_until(command, deadline(command),
			  "'%s' is still being moved from %s, and waits for %s",
			  vc->name, name_of(vc->intent.leaving),
			  name_of(staying_end(vc)));
}

static bool destroy(struct command *command, struct vc *vc)
{
	const struct seat *seat;
	struct intent intent;

	if (command->committed &&
	    (!vc || vc->intent.gone || !vc->intent.deleted))
		return true;
	if (!is_usable(command, vc))
		return false;
	intent = vc->intent;
	if (!intent.deleted && intent.leaving &&
	    !is_lost(command, staying_end(vc), RESTART_MS))
		return await_earlier_move(command, vc);
	command->committed = intent.deleted;
	intent.deleted = true;
	if (!command->committed && !commit(command, vc, &intent))
		return false;

	list_for_each_entry(seat, &vc->seats, of_vc)
		if (seat->node->up && !await_vacated(command, seat))
			return false;
	list_for_each_entry(seat, &vc->seats, of_vc)
		if (!await_vacated(command, seat))
			return false;
	return wait_until(command, deadline(command),
			  "the end of '%s' could not be saved", vc->name);
}

/* Whether to go ahead without a word from the node that is to be left. */
static bool is_given_up(struct command *command, struct node *node)
{
	return !node_has_agent(node) || is_lost(command, node, RESTART_MS) ||
	       (!answers(command, node) &&
		command->now - command->asked_at >=
			min_t(u64, RESTART_MS,
			      command->request.timeout_ms / 2));
}

static bool await_movable(struct command *command, const struct vc *vc)
{
	const struct seat *old = vc_seat(vc, command->nodes[0]);
	const struct seat *new = vc_seat(vc, command->nodes[1]);
	const bool stranded = old->status.flags & STEER_STRANDED;

	/* A handle there may have yet to learn that it was moved away. */
	if (new && !await_seat(command, new))
		return false;
	if (is_given_up(command, old->node) && !stranded)
		return true;
	if (!answers(command, old->node))
		return wait_until(command, deadline(command),
				  "%s has yet to answer", name_of(old->node));
	if (!await_seat(command, old))
		return false;
	if (!stranded)
		return true;
	command->held_up = true;
	return wait_until(
		command, deadline(command),
		"%s has messages of '%s' for a peer that has yet to connect, and moving it would lose them; start the other end's application",
		name_of(old->node), vc->name);
}

static bool begin_move(struct command *command, struct vc *vc)
{
	struct node *from = command->nodes[0], *to = command->nodes[1];
	struct intent intent = vc->intent;
	const bool staying = intent.ends[0] == from;
	struct node *stays = intent.ends[staying];

	if (intent.leaving &&
	    !(from == staying_end(vc) && is_lost(command, from, ABANDON_MS)))
		return await_earlier_move(command, vc);
	if (intent.ends[!staying] != from)
		return fail(command, STATUS_FAILED,
			    "%s is not an end of '%s', which joins %s and %s",
			    name_of(from), vc->name, name_of(intent.ends[0]),
			    name_of(intent.ends[1]));
	if (stays == to)
		return fail(command, STATUS_FAILED,
			    "%s is already the other end of '%s'", name_of(to),
			    vc->name);
	if (!has_agent(command, to) || !has_agent(command, stays))
		return false;
	if (!(vc_seat(vc, from)->status.flags & STEER_STRANDED))
		ask_anew(command);
	/* Ask all three at once. */
	is_given_up(command, from);
	if (!await_pair(command, stays, to) || !await_movable(command, vc))
		return false;

	intent.ends[!staying] = to;
	intent.leaving = from;
	intent.staying = staying;
	return commit(command, vc, &intent);
}

static bool move(struct command *command, struct vc *vc)
{
	struct node *from = command->nodes[0], *to = command->nodes[1];
	const struct seat *old, *new;

	if (!is_usable(command, vc))
		return false;
	/* A command that is repeated waits for the same move. */
	command->committed |= vc->intent.leaving == from &&
			      vc->intent.ends[!vc->intent.staying] == to;
	if (!command->committed && !begin_move(command, vc))
		return false;

	if (vc->intent.leaving == from)
		return await_seat(command, vc_seat(vc, staying_end(vc))) &&
		       wait_until(
			       command, deadline(command),
			       "%s is still waiting for %s to take its last messages of '%s'",
			       name_of(staying_end(vc)), name_of(from),
			       vc->name);
	old = vc_seat(vc, from);
	new = vc_seat(vc, to);
	if (new && !await_seat(command, new))
		return false;
	return !old || !from->up ||
	       !node_has_answered(from, command->tokens[from->plan->index]) ||
	       await_seat(command, old);
}

static bool change(struct command *command)
{
	struct vc *vc = vc_find(command->controller, command->request.name);

	switch (command->request.verb) {
	case REQUEST_CREATE:
		return create(command, vc);
	case REQUEST_DELETE:
		return destroy(command, vc);
	case REQUEST_MOVE:
		return move(command, vc);
	default:
		return hold(command, vc,
			    command->request.verb == REQUEST_SUSPEND);
	}
}

bool command_step(struct command *command, u64 now)
{
	command->now = now;
	if (command->done)
		return true;
	if (command->request.verb == REQUEST_SHOW)
		show_step(command);
	else if (change(command))
		command->done = true;
	return command->done;
}

static bool find_nodes(struct command *command)
{
	const struct controller *controller = command->controller;
	const struct plan_node *node;
	struct plan_error error;

	for (unsigned int i = 0; i < 2; i++) {
		if (plan_parse_node(controller->plan, command->request.nodes[i],
				    &node, &error))
			return fail(command, STATUS_USAGE, "%s", error.text);
		if (node->id == RIOVC_ID_NONE)
			return fail(
				command, STATUS_USAGE,
				"%s is a switch, and a channel's ends are endpoints",
				node->name);
		command->nodes[i] = controller_node(controller, node);
	}
	return command->nodes[0] != command->nodes[1] ||
	       fail(command, STATUS_USAGE,
		    "%s is named twice, and two nodes are needed",
		    name_of(command->nodes[0]));
}

static bool is_text(const char *field, size_t size)
{
	return memchr(field, 0, size);
}

static bool check(struct command *command, bool privileged)
{
	const struct request *request = &command->request;

	if (request->version != REQUEST_VERSION)
		return fail(
			command, STATUS_FAILED,
			"rioctl and riovcd are of different versions; restart riovcd");
	if (request->verb > REQUEST_MOVE ||
	    request->window > REQUEST_WINDOW_MAX ||
	    !is_text(request->name, sizeof(request->name)) ||
	    !is_text(request->nodes[0], sizeof(request->nodes[0])) ||
	    !is_text(request->nodes[1], sizeof(request->nodes[1])) ||
	    (request->verb != REQUEST_SHOW && !*request->name))
		return fail(command, STATUS_USAGE, "the request is malformed");
	if (request->verb != REQUEST_SHOW && !privileged)
		return fail(
			command, STATUS_FAILED,
			"permission denied: only root and riovcd's own user may change channels");
	if (request->verb == REQUEST_CREATE &&
	    !strncmp(request->name, RIOVC_NAME_RESERVED,
		     strlen(RIOVC_NAME_RESERVED)))
		return fail(command, STATUS_USAGE,
			    "names that start with '%s' are reserved",
			    RIOVC_NAME_RESERVED);
	return (request->verb != REQUEST_CREATE &&
		request->verb != REQUEST_MOVE) ||
	       find_nodes(command);
}

void command_begin(struct command *command, struct controller *controller,
		   const struct request *request, bool privileged, u64 now)
{
	*command = (struct command){
		.request = *request,
		.reply.version = REQUEST_VERSION,
		.controller = controller,
		.tokens =
			must(calloc(controller->plan->node_count, sizeof(u32))),
		.began = now,
		.asked_at = NEVER,
	};
	check(command, privileged);
}

void command_end(struct command *command)
{
	free(command->tokens);
	free(command->rows);
}
