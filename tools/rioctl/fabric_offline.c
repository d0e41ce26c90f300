// SPDX-License-Identifier: MIT
/* rioctl fabric check --offline: what is wrong with a plan, before power-on. */
#include <stdlib.h>

#include "tools/common/message.h"
#include "tools/doctor/diagnosis.h"
#include "tools/rioctl/command.h"
#include "tools/rioctl/fabric_offline.h"

void findings_add(const struct riovc_finding *finding, void *list)
{
	struct json_object *record = add_record(list);

	put_text(record, "id", finding->id);
	put_text(record, "where", finding->where);
	put_text(record, "evidence", finding->evidence);
	put_text(record, "next", finding->next);
	put_flag(record, "fixable", finding->flags & RIOVC_FINDING_FIXABLE);
	put_flag(record, "fixed", finding->flags & RIOVC_FINDING_FIXED);
	put_flag(record, "note", finding->flags & RIOVC_FINDING_NOTE);
}

const char *finding_text(struct json_object *record, const char *key)
{
	return json_object_get_string(json_object_object_get(record, key)) ?:
									     "";
}

bool finding_flag(struct json_object *record, const char *key)
{
	return json_object_get_boolean(json_object_object_get(record, key));
}

static u32 count_faults(struct json_object *list)
{
	u32 faults = 0;

	for (size_t i = 0; i < json_object_array_length(list); i++) {
		struct json_object *record = json_object_array_get_idx(list, i);

		faults += !finding_flag(record, "fixed") &&
			  !finding_flag(record, "note");
	}
	return faults;
}

u32 findings_print_text(struct json_object *list)
{
	for (size_t i = 0; i < json_object_array_length(list); i++) {
		struct json_object *record = json_object_array_get_idx(list, i);
		const bool fixed = finding_flag(record, "fixed");
		const char *lead = finding_flag(record, "note") ? "Note on " :
								  "";
		char *heading = format_text("%s%s [%s]",
					    fixed ? "Fixed " : lead,
					    finding_text(record, "where"),
					    finding_text(record, "id"));

		finding_print(heading, finding_text(record, "evidence"),
			      fixed ? "" : finding_text(record, "next"));
		free(heading);
	}
	return count_faults(list);
}

int findings_print(struct json_object *list)
{
	const u32 faults = count_faults(list);

	if (globals.json) {
		print_list("findings", list);
	} else {
		finding_print_count(findings_print_text(list));
		json_object_put(list);
	}
	return faults ? STATUS_FAILED : STATUS_DONE;
}

int audited_plan_open(struct audited_plan *audited, const char *path)
{
	struct plan_error error;
	int status;

	*audited = (struct audited_plan){ .findings = new_list() };
	path = path ?: globals.plan ?: getenv("RIOVC_PLAN");
	if (!path || !*path)
		return complain(
			STATUS_USAGE,
			"this needs a plan: name one, or set RIOVC_PLAN");
	if (plan_load_draft(path, &audited->plan, &error) ||
	    plan_layout(audited->plan, &audited->layout, &error))
		return complain(STATUS_USAGE, "%s", error.text);
	status = library_status(
		riovc_tables_compute(audited->layout, NULL, &audited->tables));
	if (status)
		return status;
	audited->faults = riovc_tables_audit(audited->tables, findings_add,
					     audited->findings);
	return library_status(min_t(int, audited->faults, 0));
}

void audited_plan_close(struct audited_plan *audited)
{
	json_object_put(audited->findings);
	riovc_tables_free(audited->tables);
	riovc_layout_free(audited->layout);
	plan_free(audited->plan);
}

/* They do not bear on the tables, so they stop no apply. */
static void audit_groups(const struct plan *plan, struct json_object *findings)
{
	for (u32 i = 0; i < plan->group_count; i++) {
		struct plan_error error;
		const struct riovc_finding finding = {
			.id = "unusable-group",
			.where = plan->groups[i].name,
			.evidence = error.text,
			.next = "Change the group or its multicast in the plan.",
		};

		if (plan_check_group(plan, &plan->groups[i], &error))
			findings_add(&finding, findings);
	}
}

int fabric_check_offline(const char *path)
{
	struct audited_plan audited;
	int status = audited_plan_open(&audited, path);

	if (!status) {
		audit_groups(audited.plan, audited.findings);
		status = findings_print(json_object_get(audited.findings));
	}
	audited_plan_close(&audited);
	return status;
}
