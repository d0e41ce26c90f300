/* SPDX-License-Identifier: MIT */
/* What `rioctl fabric` does with a plan alone, and how it prints findings. */
#ifndef RIOCTL_FABRIC_OFFLINE_H
#define RIOCTL_FABRIC_OFFLINE_H

#include "tools/common/output.h"
#include "tools/plan/plan.h"

/* A riovc_report_fn, whose @list is from new_list() or put_list(). */
void findings_add(const struct riovc_finding *finding, void *list);
/* A field of one of that list's records. */
const char *finding_text(struct json_object *record, const char *key);
bool finding_flag(struct json_object *record, const char *key);
/* As text, without a last line. Returns how many are neither fixed nor notes. */
u32 findings_print_text(struct json_object *list);
/*
 * As JSON, or as text with a count, and free the list. The status is
 * STATUS_FAILED if any is neither fixed nor a note.
 */
int findings_print(struct json_object *list);

/* A plan whose ids may clash, with its tables and what their audit found. */
struct audited_plan {
	struct plan *plan;
	struct riovc_layout *layout;
	struct riovc_tables *tables;
	struct json_object *findings;
	int faults;
};

/* A @path of NULL is the plan of --plan or $RIOVC_PLAN. Close it in any case. */
int audited_plan_open(struct audited_plan *audited, const char *path);
void audited_plan_close(struct audited_plan *audited);

/* These take @path in the same way. */
int fabric_check_offline(const char *path);
int fabric_print_header(const char *path);

#endif
