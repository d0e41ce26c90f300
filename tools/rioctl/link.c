// SPDX-License-Identifier: MIT
/* rioctl link show: both ends of each link. */
#include <stdlib.h>

#include "tools/common/explain.h"
#include "tools/common/survey.h"
#include "tools/rioctl/link.h"

bool link_devices;

const struct setting link_device_settings[] = {
	{ "devices", NULL, "include DSPs and FPGAs that are not named",
	  VALUE_FLAG, .value = &link_devices },
	{}
};

static void add_end(struct json_object *ends, struct survey *survey,
		    struct place *place)
{
	static const struct riovc_snapshot nothing;
	struct json_object *end = add_record(ends), *unread;
	const bool read = place && survey_read(survey, place);
	const struct riovc_snapshot *snapshot = read ? &place->snapshot :
						       &nothing;
	/* A counter that is not armed stays 0, whatever befalls the link. */
	const struct riovc_snapshot *counted = survey_is_armed(snapshot) ?
						       snapshot :
						       &nothing;
	const char *state = place ? sight_name(place->sight) : NULL;

	put_text(end, "port", place ? place->name : NULL);
	put_text(end, "state",
		 read ? riovc_link_state_name(riovc_link_state(snapshot)) :
			state);
	put_known(end, "lanes", riovc_link_value(snapshot, RIOVC_LINK_LANES));
	put_known(end, "gbaud", riovc_link_value(snapshot, RIOVC_LINK_GBAUD));
	put_known(end, "errors", riovc_link_value(counted, RIOVC_LINK_COUNTER));
	put_known(end, "peak", riovc_link_value(counted, RIOVC_LINK_PEAK));
	explain_errors(put_list(end, "detected"), snapshot);
	unread = put_list(end, "unread");
	if (place && !read)
		put_text(add_record(unread), "why", place->why);
}

static void add_link(struct json_object *links, struct survey *survey,
		     struct place *place)
{
	struct json_object *ends = put_list(add_record(links), "ends");

	add_end(ends, survey, place);
	add_end(ends, survey, place->partner);
}

void link_show_one(struct survey *survey, struct place *place)
{
	struct json_object *links = new_list();

	survey_forget(survey);
	add_link(links, survey, place);
	print_side_by_side("links", links, "ends");
}

static void show_all(struct survey *survey)
{
	struct json_object *links = new_list();

	for (u32 i = 0; i < survey->count; i++)
		if (survey_leads(survey->places[i]))
			add_link(links, survey, survey->places[i]);
	print_side_by_side("links", links, "ends");
}

static int show(char **operands)
{
	struct survey survey;
	struct place *place;
	int status = survey_open(&survey, link_devices);

	status = status ?: survey_find(&survey, operands[0], &place);
	status = status ?: survey_need(&survey, survey.places[0]);
	if (!status && operands[0])
		link_show_one(&survey, place);
	else if (!status)
		show_all(&survey);
	survey_close(&survey);
	return status;
}

static const struct verb show_verb = {
	.name = "show",
	.operands = "[NODE/PORT]",
	.summary = "Show both ends of one link, or of all",
	.details =
		"Errors and peak are absent until 'rioctl err set' has armed the port.",
	.settings = { link_device_settings },
	.max_operands = 1,
	.run = show,
};

const struct object link_object = {
	.name = "link",
	.summary = "Both ends of each link",
	.verbs = (const struct verb *const[]){ &show_verb, &link_set_verb,
					       &link_recover_verb,
					       &link_test_verb, NULL },
};
