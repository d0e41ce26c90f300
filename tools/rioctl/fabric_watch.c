// SPDX-License-Identifier: MIT
/* rioctl fabric watch: applying the plan again whenever a board comes or goes. */
#include <poll.h>
#include <stdlib.h>

#include <riovc/riovc.h>

#include "tools/common/message.h"
#include "tools/common/signals.h"
#include "tools/rioctl/command.h"
#include "tools/rioctl/fabric_offline.h"
#include "tools/rioctl/manager.h"

/* After a refusal, which is unlikely to end by itself at once. */
#define RETRY_MS 2000

static u64 interval_ms = 250;

static const struct setting settings[] = {
	{ "interval", "SECONDS", "between looks (default: 0.25)", VALUE_SECONDS,
	  .value = &interval_ms, .min = 10, .max = 3600000 },
	{}
};

struct watch {
	struct manager manager;
	struct json_object *standing; /* the last findings, as keys */
	char *failure; /* the last, or NULL */
};

/* A fault that stands is told once, and a repair each time. */
static void print_news(struct watch *watch)
{
	struct json_object *findings = watch->manager.findings;
	const size_t count = json_object_array_length(findings);
	struct json_object *standing = new_record();

	for (size_t i = 0; i < count; i++) {
		struct json_object *one = json_object_array_get_idx(findings,
								    i);
		const char *key = json_object_to_json_string(one);
		const bool told = json_object_object_get_ex(watch->standing,
							    key, NULL);

		if (!finding_flag(one, "fixed"))
			put_flag(standing, key, true);
		if (!told)
			print_line(stdout, json_object_get(one));
	}
	json_object_put(watch->standing);
	watch->standing = standing;
	if (count)
		json_object_array_del_idx(findings, 0, count);
}

static bool may_pass(int result)
{
	return result == -EAGAIN || result == -EBUSY || result == -EIO ||
	       result == -ENETDOWN || result == -ENOLINK;
}

static void note_failure(struct watch *watch, const char *why)
{
	if (why && (!watch->failure || strcmp(watch->failure, why) != 0))
		message_print("%s; trying again", why);
	free(watch->failure);
	watch->failure = why ? format_text("%s", why) : NULL;
}

static int keep(struct watch *watch)
{
	struct riovc_fabric *fabric = watch->manager.fabric;
	bool ready = false;

	while (!interrupted() && !ferror(stdout)) {
		int result = riovc_fabric_changed(fabric);

		if (result > 0) {
			result = riovc_fabric_apply(fabric);
			print_news(watch);
		}
		if (result == -EINTR)
			break;
		if (result < 0 && !may_pass(result))
			return library_status(result);
		note_failure(watch, result < 0 ? riovc_last_error() : NULL);
		if (!ready && result >= 0)
			fputs("ready\n", stderr);
		ready |= result >= 0;
		poll(NULL, 0,
		     (int)max_t(u64, interval_ms, result < 0 ? RETRY_MS : 0));
	}
	return STATUS_DONE;
}

static int run(char **operands)
{
	struct watch watch = { .standing = new_record() };
	int status = manager_open(&watch.manager, operands[0], true);

	status = status ?: keep(&watch);
	manager_close(&watch.manager);
	json_object_put(watch.standing);
	free(watch.failure);
	return status;
}

const struct verb fabric_watch_verb = {
	.name = "watch",
	.operands = "[PLAN]",
	.summary = "Apply the plan whenever a board is pulled or returns",
	.details =
		"It prints \"ready\" on standard error after the first apply, and a line for each\n"
		"repair and each new fault.",
	.settings = { settings, fabric_dsp_settings, manager_settings },
	.max_operands = 1,
	.run = run,
};
