// SPDX-License-Identifier: MIT
/* rioctl err show, clear and list. */
#include <stdlib.h>

#include <common/regs.h>
#include <riovc/riovc.h>

#include "tools/common/explain.h"
#include "tools/common/message.h"
#include "tools/common/survey.h"
#include "tools/rioctl/link.h"

/* The latest of them; `rioctl monitor --history` has all. */
#define SAVED_MAX 8

bool err_all;

const struct setting err_scope_settings[] = {
	{ "all", NULL, "every port that has a link", VALUE_FLAG,
	  .value = &err_all },
	{ "devices", NULL, "with --all, DSPs and FPGAs too", VALUE_FLAG,
	  .value = &link_devices },
	{}
};

int err_every_port(struct survey *survey,
		   int (*visit)(struct survey *survey, struct place *place,
				void *user),
		   void *user)
{
	int worst = STATUS_DONE;

	for (u32 i = 0; i < survey->count; i++) {
		struct place *place = survey->places[i];

		if (!place->shy)
			worst = max_t(int, worst,
				      survey_need(survey, place) ?:
					      visit(survey, place, user));
	}
	return worst;
}

int err_each_port(struct survey *survey, const char *text,
		  int (*visit)(struct survey *survey, struct place *place,
			       void *user),
		  void *user)
{
	struct place *place;
	int status;

	if (err_all && text)
		return complain(STATUS_USAGE, "give a port or --all, not both");
	if (err_all)
		return err_every_port(survey, visit, user);
	status = survey_find(survey, text, &place);
	status = status ?: survey_need(survey, place);
	return status ?: visit(survey, place, user);
}

struct saved {
	const struct survey *survey;
	const struct place *place;
	struct riovc_snapshot snapshots[SAVED_MAX];
	u64 count;
};

/* Another mport of this machine has the port as its own. */
static bool is_of_place(const struct saved *saved,
			const struct riovc_link_event *event)
{
	const struct local_mport *mport = target_mport_by_index(event->mport);
	const struct plan_node *node = saved->place->node;

	if (mport == target.local)
		return survey_place_at(saved->survey, &event->snapshot) ==
		       saved->place;
	return mport && node && !event->snapshot.site.flags &&
	       mport->id == (s32)node->id &&
	       event->snapshot.regs[RIOVC_SNAP_TAG] ==
		       saved->place->snapshot.regs[RIOVC_SNAP_TAG];
}

static int keep_capture(const struct riovc_link_event *event, void *user)
{
	struct saved *saved = user;

	if (!event->flags &&
	    event->causes & (RIOVC_CAUSE_CAPTURE | RIOVC_CAUSE_LOGICAL) &&
	    is_of_place(saved, event))
		saved->snapshots[saved->count++ % SAVED_MAX] = event->snapshot;
	return 0;
}

/* The driver's watcher takes captures out of the registers. */
static int put_captures(struct json_object *record, const struct survey *survey,
			const struct place *place)
{
	struct json_object *captures = put_list(record, "captures");
	struct saved saved = { .survey = survey, .place = place };
	const int error = riovc_list_events(RIOVC_ALL_MPORTS, keep_capture,
					    &saved);

	for (u64 i = saved.count - min_t(u64, saved.count, SAVED_MAX);
	     i < saved.count; i++)
		explain_captures(captures, &saved.snapshots[i % SAVED_MAX]);
	explain_captures(captures, &place->snapshot);
	return library_status(error);
}

static void put_registers(struct json_object *record,
			  const struct riovc_snapshot *snapshot)
{
	static const struct {
		const char *name;
		enum riovc_snap reg;
	} shown[] = {
		{ "escsr", RIOVC_SNAP_STATUS },
		{ "edcsr", RIOVC_SNAP_DETECT },
		{ "erecsr", RIOVC_SNAP_RATE_ENABLE },
		{ "ecacsr", RIOVC_SNAP_ATTRIBUTES },
		{ "ercsr", RIOVC_SNAP_RATE },
		{ "ertcsr", RIOVC_SNAP_THRESHOLDS },
		{ "ltledcsr", RIOVC_SNAP_LOGICAL_DETECT },
		{ "ltleecsr", RIOVC_SNAP_LOGICAL_ENABLE },
		{ "epwisr", RIOVC_SNAP_EPWISR },
		{ "iecsr", RIOVC_SNAP_IECSR },
		{ "slcsr", RIOVC_SNAP_SLCSR },
	};

	for (size_t i = 0; i < ARRAY_SIZE(shown); i++)
		if (riovc_snapshot_has(snapshot, shown[i].reg))
			put_hex(record, shown[i].name,
				snapshot->regs[shown[i].reg]);
		else
			put_text(record, shown[i].name, NULL);
}

static int show_port(struct survey *survey, struct place *place, void *ports)
{
	const struct riovc_snapshot *snapshot = &place->snapshot;
	struct json_object *record = add_record(ports);

	put_text(record, "port", place->name);
	put_text(record, "state",
		 riovc_link_state_name(riovc_link_state(snapshot)));
	put_flag(record, "armed", survey_is_armed(snapshot));
	put_known(record, "errors",
		  riovc_link_value(snapshot, RIOVC_LINK_COUNTER));
	put_known(record, "peak", riovc_link_value(snapshot, RIOVC_LINK_PEAK));
	put_known(record, "ackid_in",
		  riovc_link_value(snapshot, RIOVC_LINK_ACKID_INBOUND));
	put_known(record, "ackid_outstanding",
		  riovc_link_value(snapshot, RIOVC_LINK_ACKID_OUTSTANDING));
	put_known(record, "ackid_out",
		  riovc_link_value(snapshot, RIOVC_LINK_ACKID_OUTBOUND));
	put_registers(put_record(record, "registers"), snapshot);
	err_put_settings(record, snapshot);
	explain_errors(put_list(record, "detected"), snapshot);
	return put_captures(record, survey, place);
}

static int show(char **operands)
{
	struct json_object *ports = new_list();
	struct survey survey;
	const int status = survey_open(&survey, link_devices) ?:
				   err_each_port(&survey, operands[0],
						 show_port, ports);

	if (json_object_array_length(ports))
		print_list("ports", ports);
	else
		json_object_put(ports);
	survey_close(&survey);
	return status;
}

void err_forget_elsewhere(const struct place *place)
{
	for (u32 i = 0; place->node && place->sight == SIGHT_READ &&
			i < target.mport_count;
	     i++) {
		const struct local_mport *other = &target.mports[i];
		struct riovc_mport *mport;

		if (other == target.local || !target_peer_name(other->id) ||
		    riovc_mport_open(other->number, &mport))
			continue;
		riovc_port_forget(mport, &place->snapshot);
		riovc_mport_close(mport);
	}
}

static int clear_port(struct survey *survey, struct place *place, void *unused)
{
	if (riovc_errors_clear(survey->mport, &place->site))
		return complain(STATUS_FAILED, "%s: %s", place->name,
				riovc_last_error());
	err_forget_elsewhere(place);
	/* A port that had stopped on its failed threshold now leads further. */
	if (!riovc_link_passes(&place->snapshot))
		survey_forget(survey);
	return STATUS_DONE;
}

static int clear(char **operands)
{
	struct survey survey;
	const int status = survey_open(&survey, link_devices) ?:
				   err_each_port(&survey, operands[0],
						 clear_port, NULL);

	survey_close(&survey);
	return status;
}

static void add_type(struct json_object *types, const char *layer, u32 bit,
		     const struct riovc_error_type *type)
{
	struct json_object *record;

	/* Once for all the bits that share a name. */
	if (!type || type->mask & (bit - 1))
		return;
	record = add_record(types);
	put_text(record, "error", type->name);
	put_text(record, "layer", layer);
	put_hex(record, "mask", type->mask);
	put_text(record, "text", type->text);
	put_text(record, "cause", type->cause);
}

static int list(char **operands)
{
	struct json_object *types = new_list();

	for (u32 bit = 1U << 31; bit; bit >>= 1)
		add_type(types, "link", bit, riovc_port_error(bit));
	for (u32 bit = 1U << 31; bit; bit >>= 1)
		add_type(types, "logical", bit, riovc_logical_error(0, bit));
	print_list("errors", types);
	return STATUS_DONE;
}

static const struct verb show_verb = {
	.name = "show",
	.operands = "[NODE/PORT]",
	.summary =
		"Show a port's errors, their causes, its captures and its settings",
	.details =
		"The default is the mport's own port. Reading changes and unlocks nothing.",
	.settings = { err_scope_settings },
	.max_operands = 1,
	.run = show,
};

static const struct verb clear_verb = {
	.name = "clear",
	.operands = "[NODE/PORT]",
	.summary =
		"Clear a port's errors, captures and counter, but no setting",
	.settings = { err_scope_settings },
	.max_operands = 1,
	.run = clear,
};

static const struct verb list_verb = {
	.name = "list",
	.summary = "List the errors by name, with their likely causes",
	.run = list,
};

const struct object err_object = {
	.name = "err",
	.summary = "Error counting and captures",
	.verbs = (const struct verb *const[]){ &show_verb, &err_set_verb,
					       &err_apply_verb, &clear_verb,
					       &err_inject_verb, &list_verb,
					       NULL },
};
