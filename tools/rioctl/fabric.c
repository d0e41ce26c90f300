// SPDX-License-Identifier: MIT
/* rioctl fabric: what is there, how it differs from the plan, and making it so. */
#include <stdlib.h>

#include "tools/common/message.h"
#include "tools/rioctl/command.h"
#include "tools/rioctl/fabric_draw.h"
#include "tools/rioctl/fabric_offline.h"
#include "tools/rioctl/manager.h"

static u64 format = FABRIC_TREE;
static bool offline, dry_run;

static const struct setting scan_settings[] = {
	{ "format", FABRIC_FORMATS, "how to print it (default: tree)",
	  VALUE_CHOICE, .value = &format },
	{}
};

static const struct setting check_settings[] = {
	{ "offline", NULL, "check the plan alone, with no fabric", VALUE_FLAG,
	  .value = &offline },
	{}
};

static const struct setting apply_settings[] = {
	{ "dry-run", NULL, "list the changes, and make none", VALUE_FLAG,
	  .value = &dry_run },
	{}
};

/* A picture or a plan is for another program, which must get nothing else. */
static void print_beside(struct json_object *findings)
{
	const size_t count = json_object_array_length(findings);

	if (count && (format == FABRIC_TREE || format == FABRIC_TABLE)) {
		putchar('\n');
		findings_print_text(findings);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		struct json_object *one = json_object_array_get_idx(findings,
								    i);

		message_print("%s: %s", finding_text(one, "where"),
			      finding_text(one, "evidence"));
	}
}

static int scan_and_draw(struct manager *manager)
{
	const int result = riovc_fabric_scan(manager->fabric);
	int status;

	if (result < 0)
		return manager_status(result);
	status = fabric_draw(manager->fabric, format, manager->findings);
	if (!globals.json)
		print_beside(manager->findings);
	return status ?: manager_status(result);
}

static int scan(char **operands)
{
	struct manager manager;
	int status = manager_open(&manager, NULL, false);

	status = status ?: scan_and_draw(&manager);
	manager_close(&manager);
	return status;
}

static int compare(struct manager *manager)
{
	const int result = riovc_fabric_check(manager->fabric);

	if (result < 0)
		return manager_status(result);
	return findings_print(json_object_get(manager->findings));
}

static int check(char **operands)
{
	struct manager manager;
	int status;

	if (offline)
		return fabric_check_offline(operands[0]);
	status = manager_open(&manager, operands[0], true);
	status = status ?: compare(&manager);
	manager_close(&manager);
	return status;
}

static void print_change(struct json_object *finding)
{
	char *line = format_text("%s %s [%s]: %s",
				 dry_run ? "Would fix" : "Fixed",
				 finding_text(finding, "where"),
				 finding_text(finding, "id"),
				 finding_text(finding, "evidence"));
	char *safe = escape_text(line, true);

	puts(safe);
	free(safe);
	free(line);
}

/* A change takes one line, as a cold fabric has many. Returns the faults left. */
static u32 print_changes(struct json_object *findings)
{
	struct json_object *rest = new_list();
	u32 changes = 0, left = 0;

	for (size_t i = 0; i < json_object_array_length(findings); i++) {
		struct json_object *one = json_object_array_get_idx(findings,
								    i);

		if (!finding_flag(one, dry_run ? "fixable" : "fixed")) {
			left += !finding_flag(one, "note");
			json_object_array_add(rest, json_object_get(one));
			continue;
		}
		changes++;
		if (!globals.json)
			print_change(one);
	}
	if (globals.json) {
		print_list("findings", json_object_get(findings));
	} else {
		if (changes && json_object_array_length(rest))
			putchar('\n');
		findings_print_text(rest);
		printf("%u change%s%s, %u fault%s left.\n", changes,
		       changes == 1 ? "" : "s", dry_run ? " to make" : "", left,
		       left == 1 ? "" : "s");
	}
	json_object_put(rest);
	return left;
}

static bool fails_audit(const struct riovc_layout *layout)
{
	struct riovc_tables *tables = NULL;
	const bool fails = !riovc_tables_compute(layout, NULL, &tables) &&
			   riovc_tables_audit(tables, NULL, NULL) > 0;

	riovc_tables_free(tables);
	return fails;
}

static void warn_of_refusal(const struct manager *manager)
{
	struct json_object *findings = manager->findings;

	if (fails_audit(manager->layout)) {
		message_print("an apply would refuse, as the plan cannot work");
		return;
	}
	for (size_t i = 0; i < json_object_array_length(findings); i++) {
		struct json_object *one = json_object_array_get_idx(findings,
								    i);
		const char *id = finding_text(one, "id");

		if (strcmp(id, "id-in-use") != 0 && strcmp(id, "locked") != 0)
			continue;
		message_print("an apply would refuse, because of %s",
			      finding_text(one, "where"));
		return;
	}
}

/* What was changed before a failure is worth knowing too. */
static int make_so(struct manager *manager)
{
	const int result = dry_run ? riovc_fabric_check(manager->fabric) :
				     riovc_fabric_apply(manager->fabric);
	u32 left = 0;

	if (result >= 0 || json_object_array_length(manager->findings))
		left = print_changes(manager->findings);
	fflush(stdout);
	if (dry_run && left)
		warn_of_refusal(manager);
	if (result < 0)
		return library_status(result);
	return left ? STATUS_FAILED : STATUS_DONE;
}

static int apply(char **operands)
{
	struct manager manager;
	int status = manager_open(&manager, operands[0], true);

	status = status ?: make_so(&manager);
	manager_close(&manager);
	return status;
}

static int header(char **operands)
{
	return fabric_print_header(operands[0]);
}

static const struct verb scan_verb = {
	.name = "scan",
	.summary = "Find every device, link and id",
	.details =
		"It changes no id and no live route. A plan lends its names, and the ids by which\n"
		"DSPs behind DSPs are found. The exit status is 2 if there are findings.",
	.settings = { scan_settings, manager_settings },
	.run = scan,
};

static const struct verb show_verb = {
	.name = "show",
	.summary = "The same as scan",
	.settings = { scan_settings, manager_settings },
	.run = scan,
};

static const struct verb check_verb = {
	.name = "check",
	.operands = "[PLAN]",
	.summary = "List each difference from a plan",
	.details = "The exit status is 2 if there is any.",
	.settings = { check_settings, manager_settings },
	.max_operands = 1,
	.run = check,
};

static const struct verb apply_verb = {
	.name = "apply",
	.operands = "[PLAN]",
	.summary = "Take a cold or running fabric to a plan",
	.details =
		"It sets ids by position, routes, multicast masks, port enables and port-write\n"
		"targets, and goes round links that are down. Run it again to finish one that\n"
		"was cut short. The exit status is 2 if a difference remains.",
	.settings = { apply_settings, fabric_dsp_settings, manager_settings },
	.max_operands = 1,
	.run = apply,
};

static const struct verb header_verb = {
	.name = "header",
	.operands = "[PLAN]",
	.summary = "Print the DSPs' forwarding registers as a C header",
	.max_operands = 1,
	.run = header,
};

const struct object fabric_object = {
	.name = "fabric",
	.summary = "Scan the fabric, and take it to a plan",
	.verbs = (const struct verb *const[]){ &show_verb, &scan_verb,
					       &check_verb, &apply_verb,
					       &fabric_watch_verb,
					       &fabric_trace_verb, &header_verb,
					       NULL },
};
