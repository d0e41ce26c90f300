// SPDX-License-Identifier: MIT
/* rioctl err set and apply. Both print what the port reads back. */
#include <stdlib.h>

#include <common/regs.h>
#include <riovc/errors.h>
#include <riovc/riovc.h>

#include "tools/common/explain.h"
#include "tools/common/message.h"
#include "tools/common/survey.h"
#include "tools/rioctl/link.h"

/* How far the standard lets each of a port's timers be off. */
#define TOLERANCE_PERCENT 34
#define TOLERANCE (TOLERANCE_PERCENT / 100.0)

#define TEXT_SETTING(index, name, placeholder, help)     \
	[index] = { name, placeholder, help, VALUE_TEXT, \
		    .value = &texts[index] }

enum {
	PRESET,
	ERRORS,
	TOLERATE,
	DEGRADED,
	FAILED,
	CAP,
	ON_FAILED,
	LINK_TIMEOUT,
	RESPONSE_TIMEOUT,
	TTL,
	RETRY_LIMIT,
	LOGICAL_RETRY_LIMIT,
	PORT_WRITES,
	POLL,
	TEXTS,
};

static const char *texts[TEXTS];
static bool unconfirmed;

/* Their names are the library's keys. */
static const struct setting settings[] = {
	TEXT_SETTING(PRESET, "preset", "bringup|production|off",
		     "what to start from"),
	TEXT_SETTING(ERRORS, "errors", "NAME,...",
		     "what to count; +NAME and -NAME change the set"),
	TEXT_SETTING(TOLERATE, "tolerate", "RATE",
		     "errors a second that do no harm, or 0"),
	TEXT_SETTING(DEGRADED, "degraded", "N",
		     "the burst beyond that until degraded, or off"),
	TEXT_SETTING(FAILED, "failed", "N", "the burst until failed, or off"),
	TEXT_SETTING(CAP, "cap", "2|4|16|off",
		     "how far the counter may pass that"),
	TEXT_SETTING(ON_FAILED, "on-failed", "retry|stop|drop|drop-refused",
		     "what a failed port does with its output"),
	TEXT_SETTING(LINK_TIMEOUT, "link-timeout", "TIME",
		     "for an acknowledgement, such as 200us"),
	TEXT_SETTING(RESPONSE_TIMEOUT, "response-timeout", "TIME",
		     "for a response, such as 10ms"),
	TEXT_SETTING(TTL, "ttl", "TIME", "how long a packet may wait, or off"),
	TEXT_SETTING(RETRY_LIMIT, "retry-limit", "N",
		     "Freescale: link retries in a row, or off"),
	TEXT_SETTING(LOGICAL_RETRY_LIMIT, "logical-retry-limit", "N",
		     "Freescale: retries of a message, or off"),
	TEXT_SETTING(PORT_WRITES, "port-writes", "here|keep|ID",
		     "where the device reports to"),
	TEXT_SETTING(POLL, "poll", "TIME",
		     "have the driver poll the port, or off"),
	{ "unconfirmed", NULL, "write fields that no primary source confirms",
	  VALUE_FLAG, .value = &unconfirmed },
	{}
};

static const char *link_error_name(u32 bit)
{
	const struct riovc_error_type *type = riovc_port_error(bit);

	return type ? type->name : NULL;
}

static const char *logical_error_name(u32 bit)
{
	const struct riovc_error_type *type = riovc_logical_error(0, bit);

	return type && !(type->mask & (bit - 1)) ? type->name : NULL;
}

static void put_scaled(struct json_object *record, const char *key,
		       double value, double factor)
{
	if (value > 0)
		put_real(record, key, value * factor);
	else
		put_known(record, key, value);
}

static void put_counting(struct json_object *record,
			 const struct riovc_snapshot *snapshot)
{
	static const char *const reactions[] = { "retry", "drop-refused",
						 "stop", "drop" };
	const double tolerated = riovc_link_value(snapshot,
						  RIOVC_LINK_TOLERATED);
	const u32 reaction = REG_GET(REG_PORT_CONTROL_STOP_ON_FAILED |
					     REG_PORT_CONTROL_DROP_ON_FAILED,
				     snapshot->regs[RIOVC_SNAP_CONTROL]);

	put_known(record, "tolerate", tolerated);
	put_scaled(record, "tolerate_min", tolerated, 1 / (1 + TOLERANCE));
	put_scaled(record, "tolerate_max", tolerated, 1 / (1 - TOLERANCE));
	put_known(record, "degraded",
		  riovc_link_value(snapshot, RIOVC_LINK_DEGRADED_AT));
	put_known(record, "failed",
		  riovc_link_value(snapshot, RIOVC_LINK_FAILED_AT));
	put_known(record, "cap", riovc_link_value(snapshot, RIOVC_LINK_CAP));
	put_text(record, "on_failed", reactions[reaction]);
}

static void put_limits(struct json_object *record,
		       const struct riovc_snapshot *snapshot)
{
	const u32 target_word = snapshot->regs[RIOVC_SNAP_PORT_WRITE_TARGET];

	put_scaled(record, "link_timeout_us",
		   riovc_link_value(snapshot, RIOVC_LINK_TIMEOUT), 1e6);
	put_scaled(record, "response_timeout_us",
		   riovc_link_value(snapshot, RIOVC_LINK_RESPONSE_TIMEOUT),
		   1e6);
	put_scaled(record, "ttl_us",
		   riovc_link_value(snapshot, RIOVC_LINK_TIME_TO_LIVE), 1e6);
	put_number(record, "tolerance_percent", TOLERANCE_PERCENT);
	put_known(record, "retry_limit",
		  riovc_link_value(snapshot, RIOVC_LINK_RETRY_LIMIT));
	put_known(record, "logical_retry_limit",
		  riovc_link_value(snapshot, RIOVC_LINK_LOGICAL_RETRY_LIMIT));
	put_optional(
		record, "port_writes_to",
		riovc_snapshot_has(snapshot, RIOVC_SNAP_PORT_WRITE_TARGET) ?
			(s64)REG_GET(REG_PORT_WRITE_TARGET_ID, target_word) :
			-1);
}

void err_put_settings(struct json_object *record,
		      const struct riovc_snapshot *snapshot)
{
	put_counting(put_record(record, "counting"), snapshot);
	put_limits(put_record(record, "limits"), snapshot);
	put_names(put_record(record, "link"), "link_errors",
		  snapshot->regs[RIOVC_SNAP_RATE_ENABLE], link_error_name);
	put_names(put_record(record, "logical"), "logical_errors",
		  snapshot->regs[RIOVC_SNAP_LOGICAL_ENABLE],
		  logical_error_name);
}

struct order {
	const struct riovc_err_settings *settings; /* or NULL for the plan's */
	struct json_object *ports;
	unsigned int flags;
};

/* Each may be a step towards something sensible, so none is refused. */
static void warn_of_result(const struct place *place)
{
	const struct riovc_snapshot *snapshot = &place->snapshot;
	const double response = riovc_link_value(snapshot,
						 RIOVC_LINK_RESPONSE_TIMEOUT);
	const double link = riovc_link_value(snapshot, RIOVC_LINK_TIMEOUT);

	if ((texts[DEGRADED] || texts[FAILED]) && !texts[ERRORS] &&
	    !texts[PRESET] &&
	    !(snapshot->regs[RIOVC_SNAP_RATE_ENABLE] & REG_DETECT_SERIAL))
		message_print(
			"%s counts no error yet; add --errors or --preset",
			place->name);
	if ((texts[LINK_TIMEOUT] || texts[RESPONSE_TIMEOUT]) && response >= 0 &&
	    response <= link)
		message_print(
			"%s now gives a request up before its link can recover; set link-timeout below response-timeout",
			place->name);
}

static int apply_to(struct survey *survey, struct place *place,
		    const struct riovc_err_settings *wanted,
		    const struct order *order)
{
	int error = riovc_err_apply(survey->mport, &place->site, wanted,
				    order->flags);
	struct json_object *record;

	if (!error && order->flags & RIOVC_ERR_DRY_RUN)
		return STATUS_DONE;
	error = error ?:
			riovc_snapshot_take(survey->mport, &place->site,
					    &place->snapshot);
	if (error)
		return complain(error == -EINVAL || error == -EOPNOTSUPP ?
					STATUS_USAGE :
					STATUS_FAILED,
				"%s: %s", place->name, riovc_last_error());

	warn_of_result(place);
	record = add_record(order->ports);
	put_text(record, "port", place->name);
	put_flag(record, "armed", survey_is_armed(&place->snapshot));
	err_put_settings(record, &place->snapshot);
	return STATUS_DONE;
}

static int set_port(struct survey *survey, struct place *place, void *user)
{
	const struct order *order = user;
	const struct plan_setting *setting;
	struct riovc_err_settings *planned;
	int status;

	if (order->settings)
		return apply_to(survey, place, order->settings, order);

	setting = place->node->health ?: target.plan->health;
	if (!setting)
		return STATUS_DONE;
	status = library_status(riovc_err_new(&planned));
	for (; !status && setting->key; setting++)
		status = library_status(riovc_err_option(planned, setting->key,
							 setting->value));
	status = status ?: apply_to(survey, place, planned, order);
	riovc_err_free(planned);
	return status;
}

/* One port's refusal must not leave the others half set. */
static int check_every_port(struct survey *survey, struct order order)
{
	order.flags |= RIOVC_ERR_DRY_RUN;
	for (u32 i = 0; i < survey->count; i++) {
		struct place *place = survey->places[i];
		const int status = survey_read(survey, place) ?
					   set_port(survey, place, &order) :
					   STATUS_DONE;

		if (status)
			return status;
	}
	return STATUS_DONE;
}

static int set_every_port(struct survey *survey, struct order *order)
{
	order->flags = RIOVC_ERR_WHERE_POSSIBLE;
	return check_every_port(survey, *order) ?:
		       err_every_port(survey, set_port, order);
}

static int finish(struct survey *survey, const struct order *order, int status)
{
	if (json_object_array_length(order->ports) || !status)
		print_list("ports", order->ports);
	else
		json_object_put(order->ports);
	survey_close(survey);
	return status;
}

static int read_settings(struct riovc_err_settings *wanted)
{
	int error = unconfirmed ?
			    riovc_err_option(wanted, "unconfirmed", "true") :
			    0;
	bool any = false;

	for (size_t i = 0; !error && i < ARRAY_SIZE(texts); i++) {
		any |= !!texts[i];
		error = texts[i] ? riovc_err_option(wanted, settings[i].name,
						    texts[i]) :
				   0;
	}
	if (error || riovc_err_check(wanted))
		return complain(STATUS_USAGE, "%s", riovc_last_error());
	return any ? STATUS_DONE :
		     complain(STATUS_USAGE,
			      "give a setting, such as --preset production");
}

static int set(char **operands)
{
	struct order order = { .ports = new_list() };
	struct riovc_err_settings *wanted;
	struct survey survey = {};
	int status = library_status(riovc_err_new(&wanted));

	order.settings = wanted;
	status = status ?: read_settings(wanted);
	status = status ?: survey_open(&survey, link_devices);
	if (!status)
		status = err_all && !operands[0] ?
				 set_every_port(&survey, &order) :
				 err_each_port(&survey, operands[0], set_port,
					       &order);
	riovc_err_free(wanted);
	return finish(&survey, &order, status);
}

static bool plan_has_health(const struct plan *plan)
{
	for (u32 i = 0; i < plan->node_count; i++)
		if (plan->nodes[i].health)
			return true;
	return plan->health;
}

static int apply_plan(struct survey *survey, struct order *order)
{
	const struct plan_node *local = survey->places[0]->node;

	if (!target.plan)
		return complain(STATUS_USAGE, "there is no plan; use --plan");
	if (!local)
		return complain(
			STATUS_USAGE,
			"%s has no node for the mport %s; it goes by the id",
			target.plan->source, target.local->name);
	if (!plan_has_health(target.plan))
		return complain(
			STATUS_USAGE,
			"%s has no 'health' key; add 'health: production'",
			target.plan->source);
	/* Every node may run this at boot, and a switch has one master. */
	if (!target.plan->host || local == target.plan->host)
		return set_every_port(survey, order);
	order->flags = RIOVC_ERR_WHERE_POSSIBLE;
	return err_each_port(survey, NULL, set_port, order);
}

static int apply(char **operands)
{
	struct order order = { .ports = new_list() };
	struct survey survey;
	const int status = survey_open(&survey, false) ?:
				   apply_plan(&survey, &order);

	return finish(&survey, &order, status);
}

const struct verb err_set_verb = {
	.name = "set",
	.operands = "[NODE/PORT]",
	.summary = "Arm a port, and set its thresholds and time-outs",
	.details =
		"The default is the mport's own port. What is not given stays as it is. With\n--all, a port leaves out the settings that it lacks.",
	.settings = { settings, err_scope_settings },
	.max_operands = 1,
	.run = set,
};

const struct verb err_apply_verb = {
	.name = "apply",
	.summary = "Set what the plan's 'health' keys say",
	.details =
		"The plan's host sets every port, and any other node only its own.",
	.run = apply,
};
