// SPDX-License-Identifier: MIT
/* The fabric, its boards, and the clock. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/virtual/internal.h"

/* Not 0, which code may take for "never". */
#define START_TIME NSEC_PER_SEC
#define STEPS_AT_ONCE_MAX 10000000

void virtual_fail(const struct virtual_rig *rig, const char *format, ...)
{
	va_list arguments;

	fprintf(stderr, "# virtual time %.6f s, seed %u: ",
		(double)rig->now / NSEC_PER_SEC, rig->seed);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
	abort();
}

u32 virtual_seed(void)
{
	const char *seed = getenv("RIOVC_SEED");

	return seed ? strtoul(seed, NULL, 0) : 1;
}

u64 virtual_now(const struct virtual_rig *rig)
{
	return rig->now;
}

/* Also brings *@next forward to @when. */
static bool is_due(const struct virtual_rig *rig, u64 when, u64 *next)
{
	*next = min_t(u64, *next, when);
	return when <= rig->now;
}

static bool step_fabric(struct virtual_rig *rig, u64 *next)
{
	struct virtual_node *node = list_first_entry_or_null(
		&rig->runnable, struct virtual_node, runnable);
	u32 i;

	if (node) {
		list_del_init(&node->runnable);
		board_run(node->board);
		return true;
	}
	if (is_due(rig, rig->model_deadline, next)) {
		model_run_timers(rig->model);
		return true;
	}
	for (i = 0; i < rig->node_count; i++) {
		node = &rig->nodes[i];
		if (is_due(rig, node->tick_at, next)) {
			node->tick_at = MODEL_NEVER;
			board_tick(node->board);
			return true;
		}
		if (is_due(rig, node->alarm_at, next)) {
			node->alarm_at = MODEL_NEVER;
			board_alarm(node->board);
			return true;
		}
	}
	return false;
}

bool virtual_step(struct virtual_rig *rig, u64 deadline)
{
	struct virtual_port *port;
	u64 next = deadline;

	if (rig->in_turn)
		virtual_fail(rig, "an application waited within its turn");
	if (++rig->steps_at_now > STEPS_AT_ONCE_MAX)
		virtual_fail(rig,
			     "there is always more to do, and time stands");
	if (step_fabric(rig, &next))
		return false;

	list_for_each_entry(port, &rig->ports, entry) {
		if (is_due(rig, virtual_turn_due(port), &next)) {
			list_move_tail(&port->entry, &rig->ports);
			virtual_turn(port);
			return true;
		}
	}
	if (next > rig->now) {
		rig->now = next;
		rig->steps_at_now = 0;
	}
	return false;
}

bool virtual_run_turn(struct virtual_rig *rig, u64 deadline)
{
	while (rig->now < deadline)
		if (virtual_step(rig, deadline))
			return true;
	return false;
}

void virtual_run(struct virtual_rig *rig, u64 duration)
{
	const u64 deadline = rig->now + duration;

	while (rig->now < deadline)
		virtual_step(rig, deadline);
}

static void request_run(void *host)
{
	struct virtual_node *node = host;

	list_move_tail(&node->runnable, &node->rig->runnable);
}

static void request_tick(void *host, u32 ms)
{
	struct virtual_node *node = host;

	node->tick_at = node->rig->now + ms * NSEC_PER_MSEC;
}

static void request_alarm(void *host, u64 deadline)
{
	struct virtual_node *node = host;

	node->alarm_at = deadline;
}

static u64 node_clock(void *host)
{
	const struct virtual_node *node = host;

	return node->rig->now;
}

static void sleep_ms(void *host, u32 ms)
{
	struct virtual_node *node = host;

	virtual_run(node->rig, ms * NSEC_PER_MSEC);
}

static const struct board_ops board_ops = {
	.request_run = request_run,
	.request_tick = request_tick,
	.request_alarm = request_alarm,
	.now = node_clock,
	.sleep = sleep_ms,
	.allocate = virtual_allocate,
	.copy_user = virtual_copy_user,
	.share = virtual_share,
	.unshare = virtual_unshare,
	.notify = virtual_notify,
	.retire = virtual_retire,
	.expose = virtual_expose,
	.conceal = virtual_conceal,
};

static u64 read_clock(void *host)
{
	return virtual_now(host);
}

static void request_timer(void *host, u64 deadline)
{
	struct virtual_rig *rig = host;

	rig->model_deadline = deadline;
}

static void fail_on_violation(void *host, const char *text)
{
	virtual_fail(host, "contract violation: %s", text);
}

static bool call_tap(void *host, const struct model_message *message)
{
	struct virtual_rig *rig = host;

	return !rig->tap || rig->tap(rig->tap_user, message);
}

static const struct model_ops model_ops = {
	.raise = board_raise,
	.now = read_clock,
	.request_timer = request_timer,
	.read_bus = board_read_bus,
	.write_bus = board_write_bus,
	.copy_bus = board_copy_bus,
	.violation = fail_on_violation,
	.tap = call_tap,
};

static void boot(struct virtual_rig *rig, struct virtual_node *node)
{
	const struct model_config config = { .seed = rig->seed + rig->boots++,
					     .timed = rig->timed };

	node->rig = rig;
	node->tick_at = MODEL_NEVER;
	node->alarm_at = MODEL_NEVER;
	INIT_LIST_HEAD(&node->runnable);
	node->board = board_create(model_mport(rig->model, node - rig->nodes),
				   &config, &board_ops, node);
	if (!node->board)
		virtual_fail(rig, "no memory for a board");
}

static void load(struct virtual_rig *rig, const void *image, size_t size,
		 const struct model_config *config)
{
	struct model_request request = { .command = MODEL_SHOW_FABRIC };
	const char *why;

	if (model_create(image, size, config, &model_ops, rig, &rig->model,
			 &why))
		virtual_fail(rig, "%s", why);
	model_control(rig->model, &request);
	rig->node_count = request.fabric.mports;
}

struct virtual_rig *virtual_load(const void *image, size_t size,
				 const struct model_config *config)
{
	const struct model_config usual = { .seed = virtual_seed(),
					    .timed = true,
					    .harsh = true };
	struct virtual_rig *rig = calloc(1, sizeof(*rig));
	u32 i;

	if (!rig)
		abort();
	if (!config)
		config = &usual;
	rig->seed = config->seed;
	rig->timed = config->timed;
	rig->now = START_TIME;
	rig->model_deadline = MODEL_NEVER;
	INIT_LIST_HEAD(&rig->runnable);
	INIT_LIST_HEAD(&rig->ports);
	load(rig, image, size, config);

	rig->nodes = calloc(rig->node_count, sizeof(*rig->nodes));
	if (!rig->nodes)
		virtual_fail(rig, "no memory for the boards");
	for (i = 0; i < rig->node_count; i++)
		boot(rig, &rig->nodes[i]);
	return rig;
}

static struct virtual_process *any_process(struct virtual_rig *rig)
{
	struct virtual_port *port;

	list_for_each_entry(port, &rig->ports, entry)
		if (port->process.context)
			return &port->process;
	virtual_fail(rig, "a bare port is still open");
}

void virtual_destroy(struct virtual_rig *rig)
{
	u32 i;

	rig->tap = NULL;
	/* A process takes its other ports with it. */
	while (!list_empty(&rig->ports))
		virtual_kill(any_process(rig));
	/* So that no message meets a mailbox that has just closed. */
	for (i = 0; i < rig->node_count; i++) {
		struct model_request request = { .command = MODEL_REMOVE };
		struct model_node_state state;

		model_describe(model_mport(rig->model, i), &state);
		if (!(state.flags & MODEL_NODE_REMOVED))
			virtual_control(rig, state.name, &request);
	}
	for (i = 0; i < rig->node_count; i++)
		board_destroy(rig->nodes[i].board);
	model_destroy(rig->model);
	free(rig->nodes);
	free(rig);
}

static void ask(struct virtual_rig *rig, const char *name,
		struct model_request *request)
{
	snprintf(request->name, sizeof(request->name), "%s", name);
	if (model_control(rig->model, request))
		virtual_fail(rig, "%s", request->why);
}

static struct virtual_node *node_named(struct virtual_rig *rig,
				       const char *name)
{
	struct model_request request = { .command = MODEL_SHOW_NODE };

	ask(rig, name, &request);
	if (request.node.mport == MODEL_NONE)
		virtual_fail(rig, "%s is not an mport", name);
	return &rig->nodes[request.node.mport];
}

void virtual_control(struct virtual_rig *rig, const char *node,
		     struct model_request *request)
{
	ask(rig, node, request);
	if (request->command == MODEL_REMOVE)
		board_remove(node_named(rig, node)->board);
}

struct board *virtual_board(struct virtual_rig *rig, const char *node)
{
	return node_named(rig, node)->board;
}

struct riovc_core *virtual_core(struct virtual_rig *rig, const char *node)
{
	return board_core(virtual_board(rig, node));
}

void virtual_reboot(struct virtual_rig *rig, const char *name)
{
	struct virtual_node *node = node_named(rig, name);

	board_destroy(node->board);
	list_del(&node->runnable);
	boot(rig, node);
}

void virtual_fault(struct virtual_rig *rig, const char *node, u32 drop, u32 dup)
{
	struct model_request request = {
		.command = MODEL_FAULT,
		.fault = { MODEL_FAULT_DROP | MODEL_FAULT_DUP, drop, dup, 0 },
	};

	ask(rig, node, &request);
}

void virtual_link(struct virtual_rig *rig, const char *node, bool up)
{
	struct model_request request = { .command = up ? MODEL_LINK_UP :
							 MODEL_LINK_DOWN };

	ask(rig, node, &request);
}

void virtual_tap(struct virtual_rig *rig,
		 bool (*tap)(void *user, const struct model_message *message),
		 void *user)
{
	rig->tap = tap;
	rig->tap_user = user;
}

void virtual_copy(struct virtual_copy *copy,
		  const struct model_message *message)
{
	copy->message = *message;
	copy->message.data = NULL;
	memcpy(copy->bytes, message->data, message->length);
}

int virtual_deliver(struct virtual_rig *rig, const struct virtual_copy *copy)
{
	struct model_message message = copy->message;

	message.data = copy->bytes;
	return model_inject(rig->model, &message);
}
