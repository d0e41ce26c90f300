// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>

#include <common/clock.h>

#include "sim/server/failure.h"
#include "sim/server/region.h"

/* Boards run between two looks at the sockets, and between two wake-ups. */
#define RUN_BUDGET 64
#define RUNS_PER_WAKE 8

static u64 read_date(void *host)
{
	return wall_ns();
}

static u64 read_clock(void *host)
{
	return clock_ns();
}

static void request_timer(void *host, u64 deadline)
{
	struct fabric *fabric = host;

	fabric->model_at = deadline;
}

static void print_violation(void *host, const char *text)
{
	fprintf(stderr, "%s: contract violation: %s\n",
		program_invocation_short_name, text);
}

static const struct model_ops model_ops = {
	.raise = board_raise,
	.now = read_clock,
	.request_timer = request_timer,
	.read_bus = board_read_bus,
	.write_bus = board_write_bus,
	.copy_bus = board_copy_bus,
	.violation = print_violation,
};

static void request_run(void *host)
{
	struct fabric_mport *mport = host;

	list_add_tail(&mport->runnable, &mport->fabric->runnable);
}

/* On the nearest multiple of @ms, so that one wake-up serves every board. */
static void request_tick(void *host, u32 ms)
{
	const u64 period = max_t(u32, ms, 1) * NSEC_PER_MSEC;
	struct fabric_mport *mport = host;
	struct fabric *fabric = mport->fabric;

	mport->tick_at = ALIGN(clock_ns() + period / 2, period);
	fabric->boards_at = min_t(u64, fabric->boards_at, mport->tick_at);
}

static void request_alarm(void *host, u64 deadline)
{
	struct fabric_mport *mport = host;
	struct fabric *fabric = mport->fabric;

	mport->alarm_at = deadline;
	fabric->boards_at = min_t(u64, fabric->boards_at, deadline);
}

/* Requests wait meanwhile, but frames must not, or peers would seem dead. */
static void sleep_running(void *host, u32 ms)
{
	static const struct timespec pause = { .tv_nsec = NSEC_PER_MSEC / 4 };
	const u64 end = clock_ns() + ms * NSEC_PER_MSEC;
	struct fabric *fabric = ((struct fabric_mport *)host)->fabric;

	while (clock_ns() < end) {
		clients_kick(fabric);
		fabric_run_timers(fabric);
		if (!fabric_run(fabric))
			nanosleep(&pause, NULL);
	}
}

static void announce(void *host, const struct riovc_link_event *event)
{
	clients_announce(((struct fabric_mport *)host)->fabric, event);
}

static const struct board_ops board_ops = {
	.request_run = request_run,
	.request_tick = request_tick,
	.request_alarm = request_alarm,
	.now = read_clock,
	.date = read_date,
	.sleep = sleep_running,
	.send_stores = regions_send_mport_stores,
	.announce = announce,
	.allocate = regions_allocate,
	.copy_user = regions_copy_user,
	.share = client_share,
	.unshare = client_unshare,
	.notify = client_notify,
	.retire = client_retire,
	.expose = regions_expose,
	.conceal = regions_conceal,
};

static int create_model(struct fabric *fabric,
			const struct server_options *options,
			struct plan_error *error)
{
	const char *why;
	void *image;
	size_t size;
	int status = plan_compile(options->plan, options->cold, &image, &size,
				  error);

	if (status)
		return status;
	status = model_create(image, size, &options->model, &model_ops, fabric,
			      &fabric->model, &why);
	free(image);
	if (status)
		snprintf(error->text, sizeof(error->text), "%s: %s",
			 options->plan->source, why);
	return status;
}

int fabric_start(struct fabric *fabric, const struct server_options *options,
		 struct plan_error *error)
{
	const u32 count = options->plan->mport_count;
	int status;
	u32 i;

	*fabric = (struct fabric){ .plan = options->plan,
				   .boards_at = MODEL_NEVER,
				   .model_at = MODEL_NEVER };
	INIT_LIST_HEAD(&fabric->runnable);
	INIT_LIST_HEAD(&fabric->clients);
	INIT_LIST_HEAD(&fabric->waking);
	INIT_LIST_HEAD(&fabric->peer_regions);

	status = create_model(fabric, options, error);
	if (status || !count)
		return status;
	fabric->mports = calloc(count, sizeof(*fabric->mports));
	for (i = 0; fabric->mports && i < count; i++) {
		struct fabric_mport *mport = &fabric->mports[i];

		mport->fabric = fabric;
		mport->tick_at = MODEL_NEVER;
		mport->alarm_at = MODEL_NEVER;
		INIT_LIST_HEAD(&mport->storing);
		mport->board = board_create(model_mport(fabric->model, i),
					    &options->model, &board_ops, mport);
		if (!mport->board)
			break;
	}
	return i == count ? 0 : server_failure(error, "start", "the boards");
}

void fabric_stop(struct fabric *fabric)
{
	const struct fabric_mport *mports = fabric->mports;
	const u32 count = mports ? fabric->plan->mport_count : 0;
	u32 i;

	/* First, so that no closing client sends into a closed mailbox. */
	for (i = 0; i < count && mports[i].board; i++)
		board_remove(mports[i].board);
	clients_close(fabric);
	for (i = 0; i < count && mports[i].board; i++)
		board_destroy(mports[i].board);
	if (fabric->model)
		model_destroy(fabric->model);
	free(fabric->mports);
}

u64 fabric_deadline(const struct fabric *fabric)
{
	return min_t(u64, fabric->boards_at, fabric->model_at);
}

void fabric_run_timers(struct fabric *fabric)
{
	const u64 now = clock_ns();
	u32 i;

	if (fabric->model_at <= now) {
		fabric->model_at = MODEL_NEVER;
		model_run_timers(fabric->model);
	}
	if (fabric->boards_at > now)
		return;

	fabric->boards_at = MODEL_NEVER;
	for (i = 0; i < fabric->plan->mport_count; i++) {
		struct fabric_mport *mport = &fabric->mports[i];

		if (mport->tick_at <= now) {
			mport->tick_at = MODEL_NEVER;
			board_tick(mport->board);
		}
		if (mport->alarm_at <= now) {
			mport->alarm_at = MODEL_NEVER;
			board_alarm(mport->board);
		}
		fabric->boards_at = min_t(u64, fabric->boards_at,
					  mport->tick_at);
		fabric->boards_at = min_t(u64, fabric->boards_at,
					  mport->alarm_at);
	}
}

bool fabric_run(struct fabric *fabric)
{
	int runs;

	for (runs = 1; runs <= RUN_BUDGET && !list_empty(&fabric->runnable);
	     runs++) {
		struct fabric_mport *mport = list_first_entry(
			&fabric->runnable, struct fabric_mport, runnable);

		list_del(&mport->runnable);
		board_run(mport->board);
		if (runs % RUNS_PER_WAKE == 0)
			clients_wake(fabric);
	}
	clients_wake(fabric);
	return !list_empty(&fabric->runnable);
}

struct riovc_core *fabric_core(const struct fabric *fabric, u32 mport)
{
	if (mport >= fabric->plan->mport_count ||
	    board_removed(fabric->mports[mport].board))
		return NULL;
	return board_core(fabric->mports[mport].board);
}

int fabric_control(struct fabric *fabric, struct model_request *request)
{
	const int error = model_control(fabric->model, request);

	if (!error && request->command == MODEL_REMOVE) {
		const int mport = fabric->plan->nodes[request->index].mport;

		board_remove(fabric->mports[mport].board);
	}
	return error;
}
