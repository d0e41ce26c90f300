// SPDX-License-Identifier: MIT
/*
 * Only the entries that are at fault are written. Applying the whole plan would
 * also undo routes that were set by hand, and lock out each port whose link is
 * down just then, with nobody to lift that.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <riovc/fabric.h>
#include <riovc/riovc.h>

#include "tools/riovcd/index.h"
#include "tools/riovcd/loop.h"
#include "tools/riovcd/router.h"

#define WHY_SIZE 256
/* A hop count has 8 bits, and there are two ways. */
#define MENDS_MAX 512

struct pair {
	u32 key;
	const struct plan_node *nodes[2];
	struct list_head queued;
	u64 began; /* the check that gave the state */
	enum route_state state;
	char why[WHY_SIZE];
};

struct router {
	struct source source;
	const struct plan *plan;
	struct riovc_mport *mport;
	struct riovc_layout *layout;
	struct riovc_tables *tables;
	struct riovc_fabric *fabric;
	pthread_t thread;
	bool running;
	atomic_bool stopping;
	char why[WHY_SIZE]; /* the loop's copy */

	pthread_mutex_t lock; /* over the rest, and the pairs */
	pthread_cond_t wake;
	void *pairs;
	struct list_head queue;
};

struct table_entry {
	const struct plan_node *sw; /* or NULL */
	u32 id;
	int port;
};

/* What a trace showed, up to its first fault. */
struct walk {
	const struct router *router;
	const struct pair *pair;
	struct table_entry
		stray; /* the last switch that does not follow the plan */
	bool failed;
	bool last_strays; /* and no switch after it does */
	bool on_way_back;
	char why[WHY_SIZE];
};

static void note_switch(struct walk *walk, const struct plan_node *sw,
			const struct riovc_hop *hop)
{
	const u32 id = walk->pair->nodes[!walk->on_way_back]->id;
	const int port = riovc_tables_route(walk->router->tables, sw->index,
					    id);

	walk->last_strays = port >= 0 && hop->out != port;
	if (walk->last_strays)
		walk->stray = (struct table_entry){ sw, id, port };
}

static void visit(const struct riovc_hop *hop, void *user)
{
	struct walk *walk = user;
	const struct plan_node *node = plan_node_by_name(walk->router->plan,
							 hop->device);

	if (walk->failed)
		return;
	if (hop->flags & RIOVC_HOP_RESPONSE && !walk->on_way_back) {
		walk->on_way_back = true;
		walk->stray.sw = NULL;
	}
	if (node && node->id == RIOVC_ID_NONE &&
	    hop->verdict != RIOVC_HOP_LOOPED)
		note_switch(walk, node, hop);
	if (hop->verdict < RIOVC_HOP_DROPPED)
		return;
	walk->failed = true;
	/* A detour that leads to a dead node is not what is wrong. */
	if (!walk->last_strays && hop->verdict != RIOVC_HOP_LOOPED)
		walk->stray.sw = NULL;
	if (hop->verdict != RIOVC_HOP_UNKNOWN)
		snprintf(walk->why, sizeof(walk->why), "at %s, %s", hop->device,
			 hop->why);
}

/* If the tables cannot be read, the channel is left to try its luck. */
static enum route_state inspect_pair(struct router *router,
				     const struct pair *pair, char *why)
{
	struct table_entry last = {};

	for (u32 mends = 0;; mends++) {
		struct walk walk = { .router = router, .pair = pair };
		const struct table_entry *stray = &walk.stray;
		int result =
			riovc_fabric_trace(router->fabric, pair->nodes[0]->name,
					   pair->nodes[1]->id, visit, &walk);

		memcpy(why, walk.why, WHY_SIZE);
		if (result > 0 && stray->sw && mends < MENDS_MAX &&
		    (stray->sw != last.sw || stray->id != last.id))
			result = riovc_fabric_set_route(router->fabric,
							stray->sw->name,
							stray->id, stray->port);
		else if (result >= 0)
			return *why ? ROUTE_BROKEN : ROUTE_USABLE;
		if (result < 0) {
			if (!router->stopping)
				message_print(
					"cannot check the route from %s to %s: %s",
					pair->nodes[0]->name,
					pair->nodes[1]->name,
					riovc_last_error());
			return ROUTE_USABLE;
		}
		message_print("routed id %#x by port %d of %s", stray->id,
			      stray->port, stray->sw->name);
		last = *stray;
	}
}

static void *work(void *user)
{
	struct router *router = user;
	char why[WHY_SIZE];

	pthread_mutex_lock(&router->lock);
	while (!router->stopping) {
		struct pair *pair = list_first_entry_or_null(
			&router->queue, struct pair, queued);
		const u64 began = clock_ms();
		enum route_state state;

		if (!pair) {
			pthread_cond_wait(&router->wake, &router->lock);
			continue;
		}
		pthread_mutex_unlock(&router->lock);
		state = inspect_pair(router, pair, why);
		pthread_mutex_lock(&router->lock);
		pair->state = state;
		pair->began = began;
		memcpy(pair->why, why, WHY_SIZE);
		list_del_init(&pair->queued);
		eventfd_write(router->source.fd, 1);
	}
	pthread_mutex_unlock(&router->lock);
	return NULL;
}

/* A trace follows the response too, so one serves both ways. */
static struct pair *pair_get(struct router *router, const struct plan_node *a,
			     const struct plan_node *b)
{
	const u32 key = min_t(u32, a->id, b->id) << 16 |
			max_t(u32, a->id, b->id);
	struct pair *pair = index_find(&router->pairs, &key, by_number);

	if (pair)
		return pair;
	pair = must(calloc(1, sizeof(*pair)));
	*pair = (struct pair){ .key = key, .nodes = { a, b } };
	INIT_LIST_HEAD(&pair->queued);
	index_add(&router->pairs, pair, by_number);
	return pair;
}

enum route_state router_ask(struct router *router, const struct plan_node *a,
			    const struct plan_node *b, u64 since,
			    const char **why)
{
	enum route_state state;
	struct pair *pair;

	if (a == b)
		return ROUTE_USABLE;
	pthread_mutex_lock(&router->lock);
	pair = pair_get(router, a, b);
	state = pair->began >= since ? pair->state : ROUTE_PENDING;
	if (state == ROUTE_PENDING) {
		enqueue_once(&pair->queued, &router->queue);
		pthread_cond_signal(&router->wake);
	}
	*why = memcpy(router->why, pair->why, WHY_SIZE);
	pthread_mutex_unlock(&router->lock);
	return state;
}

static void woken(struct source *source)
{
	eventfd_t count;

	eventfd_read(source->fd, &count);
}

static int proceed(uint64_t transactions, void *user)
{
	const struct router *router = user;

	return !router->stopping;
}

static int open_fabric(struct router *router, const char *mport, bool cold)
{
	int result = riovc_tables_compute(router->layout, NULL,
					  &router->tables);

	result = result ?: riovc_mport_open(mport, &router->mport);
	result = result ?:
			  riovc_fabric_open(router->mport, router->layout,
					    router->plan->host->index,
					    &router->fabric);
	if (result)
		return result;
	riovc_fabric_observe(router->fabric, NULL, proceed, router);
	if (!cold)
		return 0;
	message_print("the mport has no id, so applying the plan");
	result = riovc_fabric_apply(router->fabric);
	if (result > 0)
		message_print(
			"%d faults remain; 'rioctl fabric check' lists them",
			result);
	return result;
}

int router_open(struct router **result, const struct plan *plan,
		const char *mport, bool cold)
{
	struct router *router = must(calloc(1, sizeof(*router)));
	struct plan_error error;
	int status;

	*result = router;
	*router = (struct router){
		.source = { woken, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), 0 },
		.plan = plan,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.wake = PTHREAD_COND_INITIALIZER,
	};
	INIT_LIST_HEAD(&router->queue);
	if (router->source.fd < 0 || loop_add(&router->source, EPOLLIN))
		return complain(STATUS_FAILED, "cannot make an eventfd: %m");
	if (plan_layout(plan, &router->layout, &error))
		return complain(STATUS_USAGE, "%s", error.text);
	status = library_status(open_fabric(router, mport, cold));
	if (status)
		return status;
	errno = pthread_create(&router->thread, NULL, work, router);
	router->running = !errno;
	return errno ? complain(STATUS_FAILED, "cannot start a thread: %m") :
		       STATUS_DONE;
}

void router_close(struct router *router)
{
	if (!router)
		return;
	if (router->running) {
		pthread_mutex_lock(&router->lock);
		router->stopping = true;
		pthread_cond_signal(&router->wake);
		pthread_mutex_unlock(&router->lock);
		pthread_join(router->thread, NULL);
	}
	riovc_fabric_close(router->fabric);
	riovc_tables_free(router->tables);
	riovc_layout_free(router->layout);
	riovc_mport_close(router->mport);
	tdestroy(router->pairs, free);
	if (router->source.fd >= 0)
		close(router->source.fd);
	free(router);
}
