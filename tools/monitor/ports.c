// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdlib.h>

#include <common/clock.h>

#include "tools/common/message.h"
#include "tools/monitor/ports.h"

static struct followed *find(const struct ports *ports,
			     const struct place *place)
{
	for (u32 i = 0; i < ports->count; i++)
		if (ports->list[i].place == place)
			return &ports->list[i];
	return NULL;
}

static void follow(struct ports *ports, struct place *place)
{
	if (find(ports, place))
		return;
	ports->list = must(reallocarray(ports->list, ports->count + 1,
					sizeof(*ports->list)));
	ports->list[ports->count++] = (struct followed){
		.place = place, .errors_per_second = -1, .counter = -1
	};
}

/* Without a plan, a switch's ports are known only once it has been read. */
static void start_round(struct ports *ports)
{
	struct survey *survey = &ports->survey;

	survey_forget(survey);
	if (ports->all && !survey->places[0]->node)
		survey_read(survey, survey->places[1]);
	for (; ports->all && ports->surveyed < survey->count; ports->surveyed++)
		if (!survey->places[ports->surveyed]->shy)
			follow(ports, survey->places[ports->surveyed]);
}

int ports_open(struct ports *ports, char **names, bool all)
{
	struct survey *survey = &ports->survey;
	struct place *place;
	int status;

	*ports = (struct ports){ .named = *names, .all = all };
	status = survey_open(survey, false);
	if (status)
		return status;

	for (; !status && *names; names++) {
		status = survey_find(survey, *names, &place);
		if (!status)
			follow(ports, place);
	}
	if (!ports->named)
		follow(ports, survey->places[0]);
	if (status)
		ports_close(ports);
	return status;
}

void ports_close(struct ports *ports)
{
	survey_close(&ports->survey);
	free(ports->list);
}

/*
 * The fewest errors that take a counter from @before to @after while it leaks
 * @leak. Those that leak away between two readings leave no trace.
 */
static double errors_at_least(double before, double after, double leak)
{
	return fmax(after - fmax(before - floor(leak), 0), 0);
}

static void measure(struct followed *port)
{
	const struct riovc_snapshot *snapshot = followed_snapshot(port);
	const u64 now = clock_ns();
	const double seconds = (double)(now - port->read_ns) / NSEC_PER_SEC;
	const double before = port->counter;

	port->read_ns = now;
	port->errors_per_second = -1;
	port->counter = -1;
	/* The counter of a port that is not armed stands still. */
	if (snapshot && survey_is_armed(snapshot))
		port->counter = riovc_link_value(snapshot, RIOVC_LINK_COUNTER);
	if (before >= 0 && port->counter >= 0) {
		const double tolerated = fmax(
			riovc_link_value(snapshot, RIOVC_LINK_TOLERATED), 0);

		port->errors_per_second = errors_at_least(before, port->counter,
							  tolerated * seconds) /
					  seconds;
	}
}

void ports_read(struct ports *ports)
{
	start_round(ports);
	for (u32 i = 0; i < ports->count; i++) {
		survey_read(&ports->survey, ports->list[i].place);
		measure(&ports->list[i]);
	}
}

static int poll_port(struct ports *ports, struct followed *port,
		     u32 interval_ms, bool first)
{
	struct survey *survey = &ports->survey;
	struct place *place = port->place;

	if (survey_read(survey, place)) {
		port->polled = true;
		return library_status(
			riovc_port_watch(survey->mport, &place->site,
					 interval_ms, RIOVC_WATCH_WHILE_OPEN));
	}
	if (first && ports->named)
		return survey_need(survey, place);
	if (first)
		message_print("%s is not polled until it can be read: %s",
			      place->name, place->why);
	return STATUS_DONE;
}

int ports_poll(struct ports *ports, u32 interval_ms, bool first)
{
	int status = STATUS_DONE;

	start_round(ports);
	for (u32 i = 0; !status && i < ports->count; i++) {
		struct followed *port = &ports->list[i];

		/* The driver polls its own port anyway, at a pace that is not ours. */
		if (!port->polled && port->place != ports->survey.places[0])
			status = poll_port(ports, port, interval_ms, first);
	}
	return status;
}

static const struct place *place_of(const struct ports *ports,
				    const struct riovc_link_event *event)
{
	if (event->flags & RIOVC_EVENT_NO_SITE)
		return NULL;
	return survey_place_at(&ports->survey, &event->snapshot);
}

bool ports_count(struct ports *ports, const struct riovc_link_event *event)
{
	struct followed *port = find(ports, place_of(ports, event));

	if (!port)
		return !ports->named;
	port->events++;
	for (u32 bit = 0; bit < CAUSES_MAX; bit++)
		port->by_cause[bit] += event->causes >> bit & 1;
	return true;
}

char *ports_name(const struct ports *ports,
		 const struct riovc_link_event *event)
{
	const struct riovc_site *site = &event->snapshot.site;
	const struct place *place = place_of(ports, event);

	if (place)
		return must(strdup(place->name));
	if (event->flags & RIOVC_EVENT_NO_SITE)
		return NULL;
	if (!(site->flags & RIOVC_SITE_REMOTE))
		return format_text("%s/%u", target.local->name, site->port);
	return format_text("id%u-hops%u/%u", site->destid, site->hops,
			   site->port);
}

const char *followed_state(const struct followed *port)
{
	const struct riovc_snapshot *snapshot = followed_snapshot(port);

	return snapshot ? riovc_link_state_name(riovc_link_state(snapshot)) :
			  sight_name(port->place->sight);
}
