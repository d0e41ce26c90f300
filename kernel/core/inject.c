// SPDX-License-Identifier: MIT
/* Freescale's error injection, which must end whatever becomes of its user. */
#include "kernel/core/internal.h"

/* While our own link is in the way, a try sends nothing. */
#define BLOCKED_RETRY_MS 100

static void discard(struct watcher *watcher, struct injection *injection)
{
	*injection = watcher->injections[--watcher->injection_count];
}

/* It reads back, since a Freescale mport takes a lost write for a success. */
static int turn_off(struct riovc_core *core, const struct riovc_site *site)
{
	const u32 offset = REG_FSL_SLEICR + site->port * REG_FSL_STRIDE;
	const char *why;
	u32 value = 0;
	int error = riovc_site_write(core, site, offset, 0, &why);

	if (!error)
		error = riovc_site_read(core, site, offset, &value, &why);
	return value ? -EIO : error;
}

void riovc_injections_end(struct riovc_core *core, u64 now, bool remote_too)
{
	struct watcher *watcher = &core->watcher;
	u32 i = watcher->injection_count;

	while (i--) {
		struct injection *injection = &watcher->injections[i];
		u32 wait_ms = BLOCKED_RETRY_MS;
		int error;

		if (injection->off_at > now ||
		    (site_is_remote(&injection->site) && !remote_too))
			continue;
		error = turn_off(core, &injection->site);
		if (!error) {
			discard(watcher, injection);
			continue;
		}
		if (error == -EIO) {
			wait_ms = longer_backoff(injection->backoff_ms);
			injection->backoff_ms = wait_ms;
		}
		injection->off_at = ms_after(core->ops->uptime(core->host),
					     wait_ms);
	}
}

void riovc_injections_leave(const struct riovc_endpoint *endpoint)
{
	struct riovc_core *core = endpoint->core;
	struct watcher *watcher = &core->watcher;
	u32 i;

	for (i = 0; i < watcher->injection_count; i++) {
		struct injection *injection = &watcher->injections[i];

		if (injection->owner == endpoint) {
			injection->owner = NULL;
			injection->off_at = 0;
		}
	}
	if (!watcher->holder)
		riovc_injections_end(core, 0, true);
}

static struct injection *injection_at(struct watcher *watcher,
				      const struct riovc_site *site)
{
	u32 i;

	for (i = 0; i < watcher->injection_count; i++)
		if (same_site(&watcher->injections[i].site, site))
			return &watcher->injections[i];
	return NULL;
}

/* Before the write, which may act although it seems to fail. */
static int note(struct riovc_endpoint *endpoint, const struct riovc_site *site,
		u32 ms)
{
	struct riovc_core *core = endpoint->core;
	struct watcher *watcher = &core->watcher;
	struct injection *injection = injection_at(watcher, site);
	u32 i;

	for (i = 0; i < watcher->injection_count; i++)
		if (watcher->injections[i].owner == endpoint &&
		    &watcher->injections[i] != injection)
			return riovc_refuse(
				&endpoint->why, -EBUSY,
				"this handle still injects at another port");
	if (injection && injection->owner && injection->owner != endpoint)
		return riovc_refuse(&endpoint->why, -EBUSY,
				    "another program injects at that port");
	if (!injection && watcher->injection_count == INJECTIONS_MAX)
		return riovc_refuse(&endpoint->why, -ENOSPC,
				    "an mport injects at 16 ports at most");

	if (!injection)
		injection = &watcher->injections[watcher->injection_count++];
	*injection = (struct injection){
		.owner = endpoint,
		.site = *site,
		.off_at = ms_after(core->ops->uptime(core->host), ms),
	};
	return 0;
}

static int set_injection(struct riovc_endpoint *endpoint,
			 const struct riovc_inject *request)
{
	struct riovc_core *core = endpoint->core;
	const char **why = &endpoint->why;
	struct riovc_snapshot port;
	struct injection *injection;
	int error = riovc_snapshot_locate(core, request->site, &port, why);

	if (!error)
		error = riovc_snapshot_read(core, &port, SNAP(SLEICR), why);
	if (error)
		return error;
	if (!(port.present & SNAP(SLEICR)))
		return riovc_refuse(why, -EOPNOTSUPP,
				    "only a Freescale port can inject errors");

	if (request->value)
		return note(endpoint, &port.site, request->ms) ?:
			       riovc_snapshot_write(core, &port,
						    RIOVC_SNAP_SLEICR,
						    request->value, why);
	error = turn_off(core, &port.site);
	if (error)
		return riovc_refuse(why, error,
				    "the port's injection could not be ended");
	injection = injection_at(&core->watcher, &port.site);
	if (injection)
		discard(&core->watcher, injection);
	return 0;
}

int riovc_inject(struct riovc_endpoint *endpoint,
		 const struct riovc_inject *request)
{
	struct riovc_core *core = endpoint->core;
	int error;

	if (request->value &&
	    (!request->ms || request->ms > RIOVC_INJECT_MS_MAX))
		return riovc_refuse(&endpoint->why, -EINVAL,
				    "an injection lasts from 1 ms to an hour");

	env_mutex_lock(&core->watcher.mutex);
	error = set_injection(endpoint, request);
	riovc_watcher_schedule(core);
	env_mutex_unlock(&core->watcher.mutex);
	return riovc_pause_if_silent(core, error);
}
