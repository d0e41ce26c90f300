// SPDX-License-Identifier: MIT
/*
 * The controller and four agents, joined by their own messages, in virtual time.
 * The tests play the applications.
 *
 * riovc-test: unit
 */
#include "selftests/support/check.h"
#include "tools/riovcd/agent.h"
#include "tools/riovcd/commands.h"

#define NODES 4

/* One handle, on a socket of its own. */
struct app {
	struct agent_client client;
	struct agent *agent;
	struct steer_report report;
	struct steer_order order; /* the last */
	bool stopped;
};

static struct plan *plan;
static struct controller controller;
static struct agent agents[NODES];
static struct app apps[8];
static const char *bindings[NODES]; /* what each driver lists */
static bool frozen[NODES];
static struct command command;
static enum route_state route_state;
static int save_error;
static u32 app_count, claims, saves;
static u64 now;

static int save(void *user, const struct vc *vc)
{
	saves++;
	return save_error;
}

static enum route_state route(void *user, const struct plan_node *a,
			      const struct plan_node *b, u64 since,
			      const char **why)
{
	*why = "a cable is out";
	return route_state;
}

static const struct controller_ops ops = { save, route };

static void report(struct app *app, u8 state, u16 flags)
{
	app->report.state = state;
	app->report.flags = flags;
	REQUIRE(!agent_client_report(app->agent, &app->client, &app->report,
				     now));
}

static void exchange(u32 id)
{
	struct node *node = &controller.nodes[id];
	struct agent *agent = &agents[id];
	struct control_message down = {}, up = {};

	agent_tick(agent, now);
	node_transmit(node, &down);
	REQUIRE(!down.size || !agent_receive(agent, &down, now));
	if (agent->listing_needed || agent->listing_wanted) {
		agent_listing_begin(agent);
		if (bindings[id])
			agent_listing_add(agent,
					  &(struct riovc_channel_info){
						  .name = bindings[id] });
		agent_listing_end(agent);
	}
	agent_transmit(agent, &up);
	REQUIRE(!up.size || !node_receive(&controller, node, &up));
}

static void obey(struct app *app)
{
	struct steer_order orders[STEER_BATCH];

	if (app->stopped || !agent_client_orders(&app->client, orders))
		return;
	app->order = orders[0];
	app->report.serial = app->order.serial;
	if (app->order.kind == STEER_JOIN)
		app->report.peer = app->order.peer;
	report(app, app->report.state, app->report.flags);
}

static void pass(u64 ms)
{
	for (const u64 end = now + ms; now < end; now += 10) {
		controller_tick(&controller, now);
		if (command.controller)
			command_step(&command, now);
		for (u32 i = 0; i < NODES; i++)
			if (!frozen[i])
				exchange(i);
		for (u32 i = 0; i < app_count; i++)
			obey(&apps[i]);
	}
}

static struct app *open_as(u32 id, const char *name, bool permitted)
{
	struct app *app = &apps[app_count++];

	*app = (struct app){
		.client = { .user_claims = &claims,
			    .user_claims_max = 100,
			    .permitted = permitted },
		.agent = &agents[id],
		.report = { .version = STEER_VERSION, .peer = RIOVC_ID_NONE },
	};
	strcpy(app->report.name, name);
	agent_client_join(&app->client);
	report(app, RIOVC_NM, 0);
	pass(50);
	return app;
}

static struct app *open_range(u32 id)
{
	return open_as(id, "Range", true);
}

static void begin(enum request_verb verb, const char *name, const char *a,
		  const char *b)
{
	struct request request = { .version = REQUEST_VERSION,
				   .verb = verb,
				   .timeout_ms = 30000,
				   .patience_ms = 3000 };

	strcpy(request.name, name);
	strcpy(request.nodes[0], a);
	strcpy(request.nodes[1], b);
	command_end(&command);
	command_begin(&command, &controller, &request, true, now);
	pass(200);
}

static bool succeeds(void)
{
	while (!command.done)
		pass(10);
	if (command.reply.status)
		printf("# %s\n", command.reply.text);
	return !command.reply.status;
}

static bool fails_with(const char *text)
{
	return !succeeds() && command.reply.status == 2 &&
	       strstr(command.reply.text, text);
}

static int state_of(const char *name)
{
	begin(REQUEST_SHOW, name, "", "");
	REQUIRE(succeeds());
	return command.reply.row_count ? (int)command.rows->state : -ENOENT;
}

static void cut_off(u32 id)
{
	frozen[id] = true;
	node_lost(&controller.nodes[id], now);
	agent_host_lost(&agents[id]);
}

static void reconnect(u32 id)
{
	frozen[id] = false;
	node_connected(&controller.nodes[id]);
	pass(100);
}

FIXTURE(fabric)
{
	char unused;
};

FIXTURE_SETUP(fabric)
{
	struct plan_error error;

	REQUIRE(!plan_load("selftests/plans/control.yaml", &plan, &error));
	/* The serials pass 0, which means none. */
	controller_init(&controller, plan, &ops, NULL, U32_MAX - 2, now);
	route_state = ROUTE_USABLE;
	for (u32 i = 0; i < NODES; i++) {
		agent_init(&agents[i]);
		node_connected(&controller.nodes[i]);
	}
	pass(100);
}

FIXTURE_TEARDOWN(fabric)
{
	for (u32 i = 0; i < app_count; i++)
		agent_client_leave(apps[i].agent, &apps[i].client, now);
	REQUIRE(!claims);
	for (u32 i = 0; i < NODES; i++)
		agent_uninit(&agents[i]);
	command_end(&command);
	controller_uninit(&controller);
	plan_free(plan);
	REQUIRE(!leaked());
}

TEST_F(fabric, the_old_end_goes_only_after_the_cut)
{
	struct app *stays = open_range(1), *old = open_range(2);
	struct app *spare = open_range(3);

	ASSERT_EQ(STEER_NONE, spare->order.kind);
	ASSERT_EQ(32, stays->order.window);
	ASSERT_EQ(RIOVC_NM, state_of("range"));
	report(stays, RIOVC_NM, STEER_CUTTING);
	begin(REQUEST_MOVE, "range", "pe2", "pe3");
	ASSERT_TRUE(fails_with("still waiting for pe2"));
	ASSERT_EQ(STEER_LEAVING, old->order.kind);
	ASSERT_EQ(3, stays->order.peer);
	ASSERT_EQ(STEER_JOIN, spare->order.kind);

	begin(REQUEST_MOVE, "range", "pe1", "host");
	ASSERT_TRUE(fails_with("still being moved from pe2"));
	begin(REQUEST_MOVE, "range", "pe2", "pe3");
	ASSERT_FALSE(command.done);
	report(stays, RIOVC_NM, 0);
	ASSERT_TRUE(succeeds());
	ASSERT_EQ(STEER_AWAY, old->order.kind);
}

TEST_F(fabric, a_binding_without_a_claim_is_an_application)
{
	struct app *old = open_range(2);

	bindings[1] = "Range";
	cut_off(1);
	agent_uninit(&agents[1]);
	agent_init(&agents[1]);
	reconnect(1);
	begin(REQUEST_MOVE, "Range", "pe2", "pe3");
	ASSERT_TRUE(fails_with("application on pe1 does not answer"));
	ASSERT_EQ(STEER_LEAVING, old->order.kind);
	bindings[1] = NULL;
	pass(100);
	ASSERT_EQ(STEER_AWAY, old->order.kind);
}

TEST_F(fabric, a_stranded_end_stays_and_its_peer_may_move)
{
	struct app *app = open_range(1);

	report(app, RIOVC_UC, STEER_STRANDED);
	begin(REQUEST_MOVE, "Range", "pe1", "pe3");
	ASSERT_TRUE(fails_with("moving it would lose them"));
	ASSERT_EQ(0, saves);
	begin(REQUEST_MOVE, "Range", "pe2", "host");
	ASSERT_TRUE(succeeds());
	begin(REQUEST_MOVE, "Range", "pe1", "pe3");
	report(app, RIOVC_NM, 0);
	ASSERT_TRUE(succeeds());
}

TEST_F(fabric, a_dead_node_can_be_left_but_not_joined)
{
	struct app *old = open_range(2);

	/* Its control channel has yet to time out. */
	frozen[2] = true;
	begin(REQUEST_CREATE, "x", "pe1", "pe2");
	ASSERT_TRUE(fails_with("pe2 is unreachable"));
	ASSERT_EQ(0, saves);
	begin(REQUEST_MOVE, "Range", "pe2", "pe3");
	ASSERT_TRUE(succeeds());
	cut_off(2);
	begin(REQUEST_MOVE, "Range", "pe3", "pe2");
	ASSERT_TRUE(fails_with("nothing was changed"));
	reconnect(2);
	ASSERT_EQ(STEER_AWAY, old->order.kind);
}

TEST_F(fabric, the_staying_end_may_die_in_a_move)
{
	open_range(1)->stopped = true;
	begin(REQUEST_MOVE, "Range", "pe2", "pe3");
	cut_off(1);
	begin(REQUEST_MOVE, "Range", "pe1", "host");
	ASSERT_TRUE(succeeds());
	ASSERT_EQ(0, open_range(3)->order.peer);
}

TEST_F(fabric, deleting_waits_for_buffers_and_for_both_agents)
{
	struct app *app;

	begin(REQUEST_CREATE, "x", "pe1", "pe2");
	app = open_as(1, "x", true);
	cut_off(2);
	begin(REQUEST_DELETE, "x", "", "");
	ASSERT_EQ(STEER_DELETE, app->order.kind);
	report(app, RIOVC_DEL, STEER_ENDED | STEER_CLOSED | STEER_HOLDING);
	ASSERT_TRUE(fails_with("pe1 still holds"));
	begin(REQUEST_CREATE, "x", "pe1", "pe3");
	ASSERT_TRUE(fails_with("in use"));
	report(app, RIOVC_DEL, STEER_ENDED | STEER_CLOSED);
	ASSERT_EQ(RIOVC_DEL, state_of("x"));
	reconnect(2);
	ASSERT_EQ(-ENOENT, state_of("x"));
	ASSERT_EQ(STEER_NONE, open_as(1, "x", true)->order.kind);
}

TEST_F(fabric, a_deleted_channel_of_the_plan_stays_deleted)
{
	begin(REQUEST_DELETE, "Range", "", "");
	ASSERT_TRUE(succeeds());
	ASSERT_EQ(-ENOENT, state_of("Range"));
	ASSERT_EQ(STEER_DELETE, open_range(1)->order.kind);
	begin(REQUEST_CREATE, "RANGE", "pe2", "pe3");
	ASSERT_TRUE(succeeds());
	pass(100);
	ASSERT_EQ(STEER_AWAY, apps[0].order.kind);
}

TEST_F(fabric, a_name_that_was_withdrawn_meanwhile_is_dropped)
{
	begin(REQUEST_CREATE, "x", "pe1", "pe2");
	cut_off(2);
	begin(REQUEST_MOVE, "x", "pe2", "pe3");
	ASSERT_TRUE(succeeds());
	begin(REQUEST_DELETE, "x", "", "");
	ASSERT_TRUE(succeeds());
	ASSERT_EQ(STEER_JOIN, open_as(2, "x", true)->order.kind);
	reconnect(2);
	ASSERT_EQ(STEER_NONE, apps[0].order.kind);
}

TEST_F(fabric, what_cannot_be_saved_or_routed_changes_nothing)
{
	struct app *app = open_range(1);

	save_error = -ENOSPC;
	begin(REQUEST_SUSPEND, "Range", "", "");
	ASSERT_TRUE(fails_with("No space left"));
	ASSERT_EQ(0, app->order.flags);
	begin(REQUEST_CREATE, "x", "pe1", "pe2");
	ASSERT_TRUE(fails_with("No space left"));
	save_error = 0;
	route_state = ROUTE_BROKEN;
	begin(REQUEST_CREATE, "x", "pe1", "pe2");
	ASSERT_TRUE(fails_with("a cable is out"));
	ASSERT_EQ(-ENOENT, state_of("x"));
}

TEST_F(fabric, one_permitted_claim_has_a_name)
{
	struct app *stranger = open_as(1, "x", false);
	struct app *first = open_as(1, "x", true), *second, *third;

	ASSERT_EQ(STEER_NONE, stranger->order.kind);
	begin(REQUEST_CREATE, "x", "pe1", "pe2");
	ASSERT_EQ(EACCES, stranger->order.error);
	ASSERT_EQ(STEER_JOIN, first->order.kind);

	second = open_as(1, "x", true);
	pass(AGENT_CONTEST_MS);
	ASSERT_EQ(EADDRINUSE, second->order.error);
	/* A successor may be heard before its predecessor's last report. */
	third = open_as(1, "x", true);
	report(first, RIOVC_DEL, STEER_CLOSED);
	pass(AGENT_CONTEST_MS);
	ASSERT_EQ(STEER_JOIN, third->order.kind);
}

TEST_F(fabric, bad_reports_and_too_many_claims_are_refused)
{
	struct app *app = open_range(1);
	struct steer_report next = app->report;

	next.version++;
	ASSERT_EQ(-EPROTONOSUPPORT,
		  agent_client_report(app->agent, &app->client, &next, now));
	next.version--;
	memset(next.name, 'x', sizeof(next.name));
	next.handle = 1;
	ASSERT_EQ(-EBADMSG,
		  agent_client_report(app->agent, &app->client, &next, now));
	for (next.name[9] = '\0'; next.handle < 100; next.handle++)
		ASSERT_EQ(0, agent_client_report(app->agent, &app->client,
						 &next, now));
	ASSERT_EQ(-EDQUOT,
		  agent_client_report(app->agent, &app->client, &next, now));
}

TEST_F(fabric, channels_up_to_the_limit_reach_a_rebooted_node)
{
	const struct intent intent = { .ends = { &controller.nodes[1],
						 &controller.nodes[2] },
				       .created = true };
	char name[16];

	while (controller.vc_count < CONTROLLER_CHANNELS_MAX) {
		sprintf(name, "c%u", controller.vc_count);
		vc_restore(&controller, vc_get(&controller, name), &intent);
	}
	pass(5000);
	cut_off(1);
	agent_uninit(&agents[1]);
	agent_init(&agents[1]);
	reconnect(1);
	pass(5000);
	ASSERT_EQ(CONTROLLER_CHANNELS_MAX, agents[1].order_count);
	begin(REQUEST_CREATE, "x", "pe1", "pe2");
	ASSERT_TRUE(fails_with("limit"));
}

TEST(the_wire_is_big_endian_and_may_grow)
{
	static const u8 order[] = { 1, 1, 10, 2, 1, 2, 3,   4,
				    0, 5, 0,  6, 1, 1, 'a', 'b' };
	/* An unknown record, and a ping with a byte more. */
	struct control_message later = {
		14, { 1, 99, 1, 0, 7, 3, 6, 0, 0, 0, 1, 2, 1, 9 }
	};
	struct control_record record = {
		.type = CONTROL_ORDER,
		.name = "ab",
		.order = { 0x01020304, 5, 6, STEER_JOIN, STEER_SUSPENDED },
	};
	struct control_message message = {};
	size_t offset = 0;

	ASSERT_TRUE(control_put(&message, &record));
	ASSERT_EQ(sizeof(order), message.size);
	ASSERT_EQ(0, memcmp(order, message.bytes, sizeof(order)));
	ASSERT_EQ(1, control_get(&later, &offset, &record));
	ASSERT_EQ(0x102, record.ping.token);
	ASSERT_EQ(0, control_get(&later, &offset, &record));

	while (--message.size > 1) {
		offset = 0;
		ASSERT_EQ(-EBADMSG, control_get(&message, &offset, &record));
	}
	message.bytes[0]++;
	ASSERT_EQ(-EPROTONOSUPPORT, control_get(&message, &offset, &record));
}

TEST_F(fabric, garbled_messages_do_no_lasting_harm)
{
	struct app *app = open_range(1);
	u32 state = test_seed();

	printf("# seed %u\n", test_seed());
	for (u32 i = 0; i < 20000; i++) {
		struct control_message message = {};

		for (u32 type = CONTROL_ORDER; type <= CONTROL_PONG; type++) {
			struct control_record record = { .type = type };

			if (type == CONTROL_ORDER || type == CONTROL_STATUS)
				strcpy(record.name, "Range");
			control_put(&message, &record);
		}
		for (u32 j = 0; j < 3; j++)
			message.bytes[next_random(&state) % message.size] =
				next_random(&state) % 12;
		agent_receive(&agents[1], &message, now);
		node_receive(&controller, &controller.nodes[1], &message);
	}
	cut_off(1);
	reconnect(1);
	ASSERT_EQ(STEER_JOIN, app->order.kind);
	ASSERT_EQ(1, agents[1].order_count);
}

TEST_HARNESS_MAIN
