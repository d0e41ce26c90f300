// SPDX-License-Identifier: MIT
#include <sys/random.h>

#include <common/clock.h>

#include "tools/common/message.h"
#include "tools/riovcd/host.h"

static int save(void *user, const struct vc *vc)
{
	struct host *host = user;

	return state_save(&host->state, vc);
}

static enum route_state route(void *user, const struct plan_node *a,
			      const struct plan_node *b, u64 since,
			      const char **why)
{
	const struct host *host = user;

	return router_ask(host->router, a, b, since, why);
}

static const struct controller_ops ops = { save, route };

/* Early in a boot there may be no entropy, and this need only be different. */
static u32 first_serial(void)
{
	u32 serial;

	if (getrandom(&serial, sizeof(serial), GRND_NONBLOCK) == sizeof(serial))
		return serial;
	return (u32)wall_ns();
}

int host_open(struct host *host, const struct plan *plan, const char *mport,
	      bool cold, const char *state_directory)
{
	int status;

	if (plan->channel_count > CONTROLLER_CHANNELS_MAX)
		return complain(STATUS_USAGE,
				"%s has %u channels, and a HOST's limit is %u",
				plan->source, plan->channel_count,
				CONTROLLER_CHANNELS_MAX);
	if (plan->host->mport < 0)
		return complain(STATUS_USAGE,
				"by %s, the host %s does not run Linux",
				plan->source, plan->host->name);

	controller_init(&host->controller, plan, &ops, host, first_serial(),
			clock_ms());
	host->router = NULL;
	status = state_open(&host->state, state_directory, &host->controller);
	status = status ?: router_open(&host->router, plan, mport, cold);
	if (status)
		goto close_router;
	status = console_open(&host->console, &host->controller);
	if (!status)
		return STATUS_DONE;

	console_close(&host->console);
close_router:
	router_close(host->router);
	state_close(&host->state);
	controller_uninit(&host->controller);
	return status;
}

void host_close(struct host *host)
{
	console_close(&host->console);
	router_close(host->router);
	state_close(&host->state);
	controller_uninit(&host->controller);
}

u64 host_serve(struct host *host, u64 now)
{
	const u64 deadline = controller_tick(&host->controller, now);

	return min_t(u64, deadline, console_serve(&host->console, now));
}
