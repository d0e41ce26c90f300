// SPDX-License-Identifier: MIT
/* rioctl link recover. */
#include <stdlib.h>

#include "tools/common/message.h"
#include "tools/rioctl/link.h"
#include "tools/rioctl/raw.h"
#include "tools/rioctl/repair.h"

#define EVIDENCE_DIRECTORY "/var/log/riovc"
#define INTERVAL_MS 200

static bool unattended;
static u64 up_to = UNSET;
static struct repair_watch watch = {
	.order.partner_port = UNSET,
	.order.partner_pcr = UNSET,
	.interval_ms = UNSET,
	.count = UNSET,
	.seconds_ms = UNSET,
};

static const struct setting settings[] = {
	{ "up-to", "realign|retrain|reset",
	  "the last remedy (default realign; --auto: reset)", VALUE_CHOICE,
	  .value = &up_to },
	{ "partner-port", "PORT",
	  "the port at the other end, if there is no plan", VALUE_NUMBER,
	  .value = &watch.order.partner_port, .max = RIOVC_PORT_ENTRY - 1 },
	{ "partner-pcr", "VALUE", "the usual PnPCR of a partner that drains",
	  VALUE_NUMBER, .value = &watch.order.partner_pcr, .max = U32_MAX },
	{ "auto", NULL, "stay, and repair links whenever they break",
	  VALUE_FLAG, .value = &unattended },
	{ "evidence", "DIR",
	  "for --auto's bundles (default " EVIDENCE_DIRECTORY ")", VALUE_TEXT,
	  .value = &watch.directory },
	{ "interval", "SECONDS", "how often --auto looks (default 0.2)",
	  VALUE_SECONDS, .value = &watch.interval_ms, .min = 10,
	  .max = 3600000 },
	{ "count", "N", "stop --auto after so many repairs", VALUE_NUMBER,
	  .value = &watch.count, .min = 1, .max = U32_MAX },
	{ "seconds", "SECONDS", "stop --auto after so long", VALUE_SECONDS,
	  .value = &watch.seconds_ms, .min = 1, .max = RAW_SECONDS_MAX_MS },
	{}
};

/* Outward, since each repair may open the way to the next link. */
static bool repair_all(struct survey *survey, struct json_object *links)
{
	struct repair_order order = watch.order;
	bool ok = true;

	for (u32 i = 0; i < survey->count; i++) {
		order.place = survey->places[i];
		if (survey_leads(order.place) &&
		    repair_reason(survey, order.place, true))
			ok &= repair_link(survey, &order, add_record(links));
	}
	return ok;
}

static int repair_now(struct survey *survey)
{
	struct json_object *links = new_list();
	const bool ok = watch.order.place ? repair_link(survey, &watch.order,
							add_record(links)) :
					    repair_all(survey, links);

	if (!globals.json && !json_object_array_length(links))
		puts("No link needs repair.");
	print_list("links", links);
	return ok ? STATUS_DONE :
		    complain(STATUS_FAILED,
			     "a link is still broken; see 'rioctl doctor'");
}

static int recover(char **operands)
{
	struct survey survey;
	int status;

	if (!unattended && (watch.directory || watch.interval_ms != UNSET ||
			    watch.count != UNSET || watch.seconds_ms != UNSET))
		return complain(
			STATUS_USAGE,
			"--evidence, --interval, --count and --seconds need --auto");
	if (watch.order.partner_pcr != UNSET && !operands[0])
		return complain(STATUS_USAGE,
				"--partner-pcr needs the link's NODE/PORT");
	watch.order.insists = !unattended;
	if (up_to == UNSET)
		up_to = unattended ? RIOVC_REMEDY_RESET : RIOVC_REMEDY_REALIGN;
	watch.order.last = up_to;
	watch.order.named = operands[0];
	watch.directory = watch.directory		 ?:
				  getenv("RIOVC_RUNDIR") ?:
							   EVIDENCE_DIRECTORY;
	if (watch.interval_ms == UNSET)
		watch.interval_ms = INTERVAL_MS;

	status = survey_open(&survey, link_devices);
	if (!status && survey.approaches && watch.order.partner_port != UNSET)
		status = complain(
			STATUS_USAGE,
			"--partner-port contradicts the plan, which has every port");
	if (!status && operands[0])
		status = survey_find(&survey, operands[0], &watch.order.place);
	status = status ?: survey_need(&survey, survey.places[0]);
	if (!status)
		status = unattended ? repair_unattended(&survey, &watch) :
				      repair_now(&survey);
	survey_close(&survey);
	return status;
}

const struct verb link_recover_verb = {
	.name = "recover",
	.operands = "[NODE/PORT]",
	.summary = "Repair one link, or all that need it",
	.details =
		"It realigns ackIDs, ends the stopped states, a lockout and Freescale's drain,\nproves the link, and clears its errors. A reset restarts the partner's whole\ndevice, and is sent to a switch only if the link is named.",
	.settings = { settings, link_device_settings },
	.max_operands = 1,
	.run = recover,
};
