// SPDX-License-Identifier: MIT
/*
 * riovc-test: fuzz -runs=3000 -max_len=512
 * riovcd: a HOST, its agents and their applications, with no socket between them.
 * A recipe mixes their own messages with forged ones, commands and restarts.
 *
 * An input that starts with "{" has the lines of a state file up to its first
 * NUL, and is given a good header. One that starts with "r" has the whole file.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include <riovc/riovc.h>

#include "selftests/fuzz/support/fuzz.h"
#include "tools/common/message.h"
#include "tools/riovcd/agent.h"
#include "tools/riovcd/commands.h"
#include "tools/riovcd/state.h"

#define AGENTS 3
#define CLIENTS 2
#define HANDLES 2
#define COMMANDS 2
#define ROUNDS_MAX 16

static const char plan_text[] =
	"version: 1\n"
	"nodes:\n"
	"- {name: host, part: tsi721, id: 0, role: host}\n"
	"- {name: a, part: tsi721, id: 1}\n"
	"- {name: b, part: mpc8548, id: 2}\n"
	"- {name: dsp, part: c6472, id: 3}\n"
	"- {name: sw, part: cps1848}\n"
	"channels:\n"
	"- {name: Range, ends: [a, b], window: 32}\n"
	"- {name: Echo, ends: [host, a]}\n";

struct application {
	struct agent_client client;
	struct steer_report reports[HANDLES];
	u32 claims;
};

struct site {
	struct agent agent;
	struct application applications[CLIENTS];
	struct node *node;
};

struct world {
	struct controller *controller;
	struct state state;
	struct site sites[AGENTS];
	struct command commands[COMMANDS]; /* idle if it has no controller */
	enum route_state route;
	u64 now;
};

static char directory[] = P_tmpdir "/riovc-fuzz-XXXXXX";
static char *state_path;
static struct plan *plan;

/* A run would spend its time waiting for the disk. */
int fsync(int fd)
{
	return 0;
}

int fdatasync(int fd)
{
	return 0;
}

static void remove_directory(void)
{
	unlink(state_path);
	rmdir(directory);
}

static void prepare(void)
{
	struct plan_error error;

	INVARIANT(!plan_parse("plan", plan_text, strlen(plan_text), &plan,
			      &error));
	state_path = format_text("%s/" STATE_FILE,
				 (char *)must(mkdtemp(directory)));
	atexit(remove_directory);
}

static int save(void *user, const struct vc *vc)
{
	return state_save(&((struct world *)user)->state, vc);
}

static enum route_state route(void *user, const struct plan_node *a,
			      const struct plan_node *b, u64 since,
			      const char **why)
{
	*why = "the way is cut";
	return ((struct world *)user)->route;
}

static int start_host(struct world *world)
{
	static const struct controller_ops ops = { save, route };
	int status;

	world->controller = must(malloc(sizeof(*world->controller)));
	controller_init(world->controller, plan, &ops, world, world->now,
			world->now);
	for (u32 i = 0; i < AGENTS; i++)
		world->sites[i].node = &world->controller->nodes[i];
	printing_begin(false);
	status = state_open(&world->state, directory, world->controller);
	printing_end(status);
	return status;
}

static void end_command(struct command *command)
{
	command_end(command);
	*command = (struct command){};
}

/* Returns its controller, for free_controller(). */
static struct controller *stop_host(struct world *world)
{
	for (u32 i = 0; i < COMMANDS; i++)
		end_command(&world->commands[i]);
	for (u32 i = 0; i < AGENTS; i++)
		agent_host_lost(&world->sites[i].agent);
	state_close(&world->state);
	return world->controller;
}

static void free_controller(struct controller *controller)
{
	controller_uninit(controller);
	free(controller);
}

static bool is_same_node(const struct node *a, const struct node *b)
{
	return a && b ? a->plan == b->plan : a == b;
}

static void check_restored(const struct vc *vc, const struct vc *restored)
{
	const struct intent *was = &vc->intent, *is;

	INVARIANT(restored);
	is = &restored->intent;
	INVARIANT(was->gone == is->gone && was->deleted == is->deleted);
	if (was->gone)
		return;
	INVARIANT(is_same_node(was->ends[0], is->ends[0]) &&
		  is_same_node(was->ends[1], is->ends[1]) &&
		  is_same_node(was->leaving, is->leaving));
	INVARIANT(!was->leaving || was->staying == is->staying);
	INVARIANT(was->window == is->window && was->suspended == is->suspended);
}

/* What a HOST has saved, its successor reads, and it is the same. */
static void restart_host(struct world *world)
{
	struct controller *old = stop_host(world);
	const struct vc *vc;

	INVARIANT(!start_host(world));
	INVARIANT(world->controller->vc_count == old->vc_count);
	list_for_each_entry(vc, &old->vcs, node)
		check_restored(vc, vc_find(world->controller, vc->name));
	free_controller(old);
}

/* Each record that is read can be written, and then reads the same. */
static int check_records(const struct control_message *message)
{
	struct control_record record, again;
	struct control_message copy;
	size_t offset = 0;
	int result;

	while ((result = control_get(message, &offset, &record)) > 0) {
		copy.size = 0;
		INVARIANT(control_put(&copy, &record));
		INVARIANT(control_get(&copy, &(size_t){ 0 }, &again) == 1);
		INVARIANT(!memcmp((u8 *)&record, (u8 *)&again, sizeof(record)));
	}
	return result;
}

static void list_nothing(struct agent *agent)
{
	agent_listing_begin(agent);
	agent_listing_end(agent);
}

/* Returns whether either had anything to say. Neither says what is malformed. */
static bool exchange(struct world *world, struct site *site)
{
	struct control_message down, up;

	if (!site->node->up)
		node_connected(site->node);
	down.size = 0;
	up.size = 0;
	node_transmit(site->node, &down);
	if (down.size)
		INVARIANT(!agent_receive(&site->agent, &down, world->now));
	if (site->agent.listing_needed)
		list_nothing(&site->agent);
	agent_transmit(&site->agent, &up);
	if (up.size)
		INVARIANT(!node_receive(world->controller, site->node, &up));
	return down.size || up.size;
}

static void settle(struct world *world)
{
	for (u32 round = 0, busy = 1; busy; round++) {
		INVARIANT(round < ROUNDS_MAX);
		busy = 0;
		for (u32 i = 0; i < AGENTS; i++)
			busy |= exchange(world, &world->sites[i]);
	}
}

static void disconnect(struct world *world, struct site *site)
{
	node_lost(site->node, world->now);
	agent_host_lost(&site->agent);
}

/* For a zeroed field. It is one of @usual, or else any bytes, perhaps unended. */
static void read_text(struct recipe *recipe, const char *const usual[7],
		      char *field, size_t size)
{
	const u32 choice = recipe_choice(recipe, 8);

	if (choice < 7)
		snprintf(field, size, "%s", usual[choice]);
	else
		recipe_bytes(recipe, field, recipe_choice(recipe, size + 1));
}

static void read_name(struct recipe *recipe, char *name)
{
	static const char *const usual[] = { "Range", "Range", "Echo", "new",
					     "new",   "RANGE", "" };

	read_text(recipe, usual, name, RIOVC_NAME_SIZE);
}

/* A record with a good head, and a serial that its receiver may be waiting for. */
static void forge_record(struct world *world, struct recipe *recipe,
			 struct control_message *message)
{
	struct control_record record = {};

	record.type = CONTROL_ORDER + recipe_choice(recipe, CONTROL_PONG);
	if (record.type == CONTROL_ORDER || record.type == CONTROL_STATUS)
		read_name(recipe, record.name);
	record.name[RIOVC_NAME_SIZE - 1] = '\0';
	if (record.type == CONTROL_ORDER) {
		recipe_bytes(recipe, &record.order, sizeof(record.order));
	} else if (record.type == CONTROL_STATUS) {
		record.status.serial = world->controller->serial -
				       recipe_choice(recipe, 8);
		record.status.peer = recipe_choice(recipe, 4);
		record.status.flags = recipe_number(recipe, 1);
		record.status.presence = recipe_choice(recipe, 4);
		record.status.state = recipe_choice(recipe, 8);
	} else {
		record.ping.token = recipe_number(recipe, 1);
		record.ping.details = recipe_choice(recipe, 2);
	}
	control_put(message, &record);
}

static void forge(struct world *world, struct site *site, struct recipe *recipe)
{
	struct control_message message = {};
	const u32 way = recipe_choice(recipe, 8);
	int result;

	if (way & 1)
		forge_record(world, recipe, &message);
	if (way % 4 != 1) {
		const u32 size = recipe_number(recipe, 1);

		recipe_bytes(recipe, message.bytes + message.size, size);
		message.size += size;
	}
	result = check_records(&message);
	INVARIANT(!result || result == -EBADMSG || result == -EPROTONOSUPPORT);
	if (way & 4)
		INVARIANT(agent_receive(&site->agent, &message, world->now) ==
			  result);
	else if (site->node->up)
		INVARIANT(node_receive(world->controller, site->node,
				       &message) == result);
}

static void join(struct site *site, struct application *application)
{
	*application = (struct application){};
	application->client.user_claims = &application->claims;
	application->client.permitted = application == site->applications;
	application->client.user_claims_max = application->client.permitted ?
						      HANDLES :
						      1;
	agent_client_join(&application->client);
}

static void hang_up(struct world *world, struct site *site,
		    struct application *application)
{
	agent_client_leave(&site->agent, &application->client, world->now);
	INVARIANT(!application->claims);
	join(site, application);
}

static void report(struct world *world, struct site *site,
		   struct recipe *recipe)
{
	struct application *application =
		&site->applications[recipe_choice(recipe, CLIENTS)];
	const u32 handle = recipe_choice(recipe, HANDLES);
	struct steer_report *report = &application->reports[handle];
	struct steer_order orders[STEER_BATCH];
	u32 count = agent_client_orders(&application->client, orders);

	while (count--) {
		const struct steer_order *order = &orders[count];

		INVARIANT(order->kind <= STEER_REFUSED &&
			  (order->kind == STEER_REFUSED) == !!order->error);
		/* A stranger learns nothing of the HOST's channels. */
		INVARIANT(application->client.permitted || !order->serial);
		application->reports[order->handle % HANDLES].serial =
			order->serial;
		application->reports[order->handle % HANDLES].peer =
			order->peer;
	}
	if (!report->version)
		read_name(recipe, report->name);
	report->version = STEER_VERSION;
	report->handle = handle;
	report->state = recipe_choice(recipe, 8);
	report->flags = recipe_number(recipe, 1);
	if (report->flags & 0x80)
		recipe_bytes(recipe, report, 24);
	if (agent_client_report(&site->agent, &application->client, report,
				world->now))
		hang_up(world, site, application);
}

static void list_bindings(struct site *site, struct recipe *recipe)
{
	agent_listing_begin(&site->agent);
	for (u32 count = recipe_choice(recipe, 3); count; count--) {
		char name[RIOVC_NAME_SIZE] = "";
		struct riovc_channel_info info = { .name = name };

		read_name(recipe, name);
		name[RIOVC_NAME_SIZE - 1] = '\0';
		info.peer = (int)recipe_choice(recipe, 4) - 1;
		info.state = recipe_choice(recipe, 8);
		agent_listing_add(&site->agent, &info);
	}
	agent_listing_end(&site->agent);
}

static void request(struct world *world, struct command *command,
		    struct recipe *recipe)
{
	static const char *const usual[] = { "host", "a",   "b", "dsp",
					     "sw",   "0x1", "2" };
	const u32 oddity = recipe_choice(recipe, 32);
	struct request request = { .version = REQUEST_VERSION };

	request.verb = recipe_choice(recipe, REQUEST_MOVE + 1);
	request.timeout_ms = 100 * recipe_number(recipe, 1);
	request.patience_ms = request.timeout_ms / 2;
	read_name(recipe, request.name);
	for (int i = 0; i < 2; i++)
		read_text(recipe, usual, request.nodes[i],
			  sizeof(request.nodes[i]));
	if (oddity == 1)
		recipe_bytes(recipe, &request, offsetof(struct request, name));
	end_command(command);
	command_begin(command, world->controller, &request, oddity != 2,
		      world->now);
}

/* A command ends within its time-outs, and says why if it has failed. */
static void step_command(struct command *command, u64 now)
{
	const struct request *request = &command->request;

	if (!command->controller)
		return;
	if (!command_step(command, now)) {
		INVARIANT(now - command->began < max_t(u32, request->timeout_ms,
						       request->patience_ms));
		return;
	}
	INVARIANT(!command->reply.status == !*command->reply.text);
	end_command(command);
}

static void step(struct world *world, struct recipe *recipe)
{
	const u32 code = recipe_number(recipe, 1);
	struct site *site = &world->sites[code / 16 % AGENTS];

	switch (code % 16) {
	case 0 ... 2:
		settle(world);
		break;
	case 3:
		exchange(world, site);
		break;
	case 4 ... 5:
		forge(world, site, recipe);
		break;
	case 6 ... 7:
		report(world, site, recipe);
		break;
	case 8 ... 9:
		request(world, &world->commands[code / 16 % COMMANDS], recipe);
		break;
	case 10:
		world->now += 50 * recipe_number(recipe, 1);
		controller_tick(world->controller, world->now);
		agent_tick(&site->agent, world->now);
		break;
	case 11:
		disconnect(world, site);
		break;
	case 12:
		hang_up(world, site, &site->applications[code / 64 % CLIENTS]);
		break;
	case 13:
		list_bindings(site, recipe);
		break;
	case 14:
		world->route = (code / 16 + ROUTE_USABLE) % (ROUTE_BROKEN + 1);
		break;
	default:
		restart_host(world);
	}
	for (u32 i = 0; i < COMMANDS; i++)
		step_command(&world->commands[i], world->now);
}

/* Whatever was forged, a new connection leaves an agent just the HOST's orders. */
static void check_recovery(struct world *world)
{
	for (u32 i = 0; i < AGENTS; i++)
		disconnect(world, &world->sites[i]);
	settle(world);
	for (u32 i = 0; i < AGENTS; i++) {
		const struct site *site = &world->sites[i];
		const struct seat *seat;
		u32 seats = 0;

		list_for_each_entry(seat, &site->node->seats, of_node) {
			INVARIANT(seat->status.serial == seat->order.serial);
			seats++;
		}
		INVARIANT(site->agent.order_count == seats);
	}
}

static void write_state(struct recipe *recipe)
{
	const char *text = (const char *)recipe->at;
	const size_t size = strnlen(text, recipe->left);
	u32 check = 0;
	FILE *file;

	unlink(state_path);
	if (!size || !strchr("{r", *text))
		return;
	for (size_t start = 0, at = 0; at < size; at++) {
		if (text[at] != '\n' && at < size - 1)
			continue;
		check = XXH32(text + start, at + 1 - start, check);
		start = at + 1;
	}
	file = must(fopen(state_path, "we"));
	if (*text == '{')
		fprintf(file, "riovc-state 1 %08zx %08x\n", size, check);
	fwrite(text, 1, size, file);
	INVARIANT(!fclose(file));
	recipe->at += size;
	recipe->left -= size;
}

static void leave(struct world *world, struct site *site)
{
	for (u32 i = 0; i < CLIENTS; i++)
		hang_up(world, site, &site->applications[i]);
	INVARIANT(!site->agent.claim_count);
	agent_uninit(&site->agent);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct world world = { .route = ROUTE_USABLE, .now = 1 };
	struct recipe recipe = { data, size };

	if (!plan)
		prepare();
	write_state(&recipe);
	for (u32 i = 0; i < AGENTS; i++) {
		agent_init(&world.sites[i].agent);
		for (u32 j = 0; j < CLIENTS; j++)
			join(&world.sites[i], &world.sites[i].applications[j]);
	}
	if (!start_host(&world)) {
		while (recipe.left)
			step(&world, &recipe);
		check_recovery(&world);
		restart_host(&world);
	}
	free_controller(stop_host(&world));
	for (u32 i = 0; i < AGENTS; i++)
		leave(&world, &world.sites[i]);
	return 0;
}
