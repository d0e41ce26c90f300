// SPDX-License-Identifier: MIT
/* Evidence from this machine and its fabric. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include <common/clock.h>
#include <common/parts.h>
#include <riovc/riovc.h>

#include "tools/common/globals.h"
#include "tools/common/message.h"
#include "tools/doctor/gather.h"

#define CORE_PATH "/sys/bus/rapidio"
#define MPORT_PATTERN "/sys/class/rapidio_port/*"
#define OUTAGES                                                              \
	(RIOVC_CAUSE_LINK_DOWN | RIOVC_CAUSE_LINK_UP | RIOVC_CAUSE_STOPPED | \
	 RIOVC_CAUSE_RESUMED)
#define NUMBER_SIZE sizeof("4294967295")

/* The evidence has a port for each place of the survey, in the same order. */
struct gathering {
	struct evidence *evidence;
	struct survey *survey; /* NULL without privilege */
	const struct gather_options *options;
	s32 mport_index; /* whose history is being listed */
};

static int open_mport(u32 index, struct riovc_mport **mport)
{
	char number[NUMBER_SIZE];

	snprintf(number, sizeof(number), "%u", index);
	return riovc_mport_open(number, mport);
}

/* It sends nothing. */
static int read_own_port(u32 index, struct riovc_snapshot *snapshot)
{
	const struct riovc_site own = { .port = RIOVC_PORT_ENTRY };
	struct riovc_mport *mport;
	int error = open_mport(index, &mport);

	if (error)
		return error;
	error = riovc_snapshot_take(mport, &own, snapshot);
	riovc_mport_close(mport);
	return error;
}

static int try_mport(const struct riovc_mport_info *info, void *user)
{
	struct evidence *evidence = user;
	struct riovc_snapshot snapshot;
	const int error = read_own_port(info->index, &snapshot);

	if (error == -EPERM || error == -EACCES)
		evidence->denied = escape_text(riovc_last_error(), false);
	return 1;
}

/* Whether there is an mport to ask, and whether we may read its registers. */
static int check_setup(struct evidence *evidence)
{
	const int found = riovc_list_mports(RIOVC_ALL_MPORTS, try_mport,
					    evidence);
	struct setup *setup = &evidence->setup;
	glob_t mports = {};

	if (found != -ENODEV) {
		setup->core = true;
		setup->mport = found > 0;
		setup->driver = true;
		return library_status(found);
	}
	setup->core = !access(CORE_PATH, F_OK);
	setup->mport = !glob(MPORT_PATTERN, GLOB_NOSORT, NULL, &mports);
	globfree(&mports);
	return STATUS_DONE;
}

static s32 index_of(const struct survey *survey, const struct place *place)
{
	for (u32 i = 0; place && i < survey->count; i++)
		if (survey->places[i] == place)
			return (s32)i;
	return NOWHERE;
}

static void copy_place(const struct gathering *gathering, u32 index)
{
	const struct survey *survey = gathering->survey;
	const struct place *place = survey->places[index];
	struct evidence *evidence = gathering->evidence;
	struct seen_port *port = index < evidence->ports.count ?
					 &evidence->ports.items[index] :
					 list_grow(evidence->ports);

	/* With no plan, a partner's port gets its number once it is read. */
	free(port->name);
	port->name = escape_text(place->name, false);
	port->partner_index = index_of(survey, place->partner);
	port->via_index = index_of(survey, place->via);
	port->sight = place->sight;
	port->status_before = port->snapshot.regs[RIOVC_SNAP_STATUS];
	port->snapshot = (struct riovc_snapshot){ .site = place->site };
	if (place->sight == SIGHT_READ || place->sight == SIGHT_WRONG_PART)
		port->snapshot = place->snapshot;
}

/*
 * A link-request reaches the partner, so it needs the same leave as a read. The
 * port by which we enter a device is left out: our own packets move its ackIDs.
 */
static bool may_probe(const struct gathering *gathering,
		      const struct place *place)
{
	const struct place *partner = place->partner;

	if (place->sight != SIGHT_READ ||
	    !(place->snapshot.regs[RIOVC_SNAP_STATUS] & REG_PORT_STATUS_OK))
		return false;
	if (!partner)
		return !place->via || gathering->options->devices;
	return partner != place->via && !partner->shy;
}

static void send_probe(const struct survey *survey, const struct place *place,
		       struct probe *probe)
{
	struct riovc_link_answer answer = {};
	const int error = riovc_link_probe(survey->mport, &place->site,
					   &answer);

	*probe = (struct probe){
		.sent = !error || error == -ETIMEDOUT,
		.answered = !error,
		.aligned = answer.aligned,
		.ackid = answer.ackid,
	};
}

static const struct plan_node *node_of(const struct seen_mport *mport)
{
	const struct plan_node *node = target_node_of(mport->name, mport->id);

	return node && part_is_mport(node->part) ? node : NULL;
}

/* If the place is an mport's here, its own registers tell whether it can answer. */
static bool cannot_answer(const struct evidence *evidence,
			  const struct place *place)
{
	struct riovc_snapshot own;

	for_each_in(mport, evidence->mports)
		if (place->via && place->node && node_of(mport) == place->node)
			return !read_own_port(mport->index, &own) &&
			       !riovc_link_passes(&own);
	return false;
}

/* A port may look well until the first packet meets the disagreement. */
static const struct place *misaligned_before(const struct gathering *gathering,
					     const struct place *place)
{
	while ((place = place->via)) {
		const s32 index = index_of(gathering->survey, place);
		const struct probe *probe =
			&gathering->evidence->ports.items[index].probe;

		if (probe->answered && !probe->aligned)
			break;
	}
	return place;
}

static void block_if_futile(const struct gathering *gathering,
			    struct place *place)
{
	place->obstacle = misaligned_before(gathering, place);
	if (!place->obstacle && cannot_answer(gathering->evidence, place))
		place->obstacle = place;
	if (!place->obstacle)
		return;
	place->sight = SIGHT_BLOCKED;
	place->why = format_text("%s would pass no answer",
				 place->obstacle->name);
}

static void read_places(const struct gathering *gathering, bool probe)
{
	const struct survey *survey = gathering->survey;

	for (u32 i = 0; survey && i < survey->count; i++) {
		struct place *place = survey->places[i];

		if (place->sight == SIGHT_UNTRIED)
			block_if_futile(gathering, place);
		survey_read(gathering->survey, place);
		copy_place(gathering, i);
		if (probe && may_probe(gathering, place))
			send_probe(survey, place,
				   &gathering->evidence->ports.items[i].probe);
	}
}

static void forget_places(const struct gathering *gathering, bool keep_silent)
{
	const struct seen_port *ports = gathering->evidence->ports.items;
	struct survey *survey = gathering->survey;

	if (!survey)
		return;
	survey_forget(survey);
	for (u32 i = 0; i < gathering->evidence->ports.count; i++) {
		if (!keep_silent || ports[i].sight != SIGHT_SILENT)
			continue;
		survey->places[i]->sight = SIGHT_SILENT;
		survey->places[i]->why = format_text("it did not answer");
	}
}

static bool same_device(const struct riovc_snapshot *a,
			const struct riovc_snapshot *b)
{
	return a->regs[RIOVC_SNAP_IDENTITY] == b->regs[RIOVC_SNAP_IDENTITY] &&
	       a->regs[RIOVC_SNAP_BASE_ID] == b->regs[RIOVC_SNAP_BASE_ID] &&
	       a->regs[RIOVC_SNAP_TAG] == b->regs[RIOVC_SNAP_TAG];
}

static s32 find_own_port(const struct survey *survey,
			 const struct seen_mport *mport,
			 const struct riovc_snapshot *own)
{
	const struct plan_node *node = node_of(mport);

	for (u32 i = 1; i < survey->count; i++) {
		const struct place *place = survey->places[i];

		if (place->node ? place->node == node :
				  place->sight == SIGHT_READ &&
					  same_device(&place->snapshot, own))
			return (s32)i;
	}
	return NOWHERE;
}

/* Another mport of this machine can be read whatever has befallen its link. */
static void place_mport(const struct gathering *gathering,
			struct seen_mport *mport)
{
	struct riovc_snapshot own;
	struct seen_port *port;

	if (read_own_port(mport->index, &own))
		return;
	mport->port_index = find_own_port(gathering->survey, mport, &own);
	if (mport->port_index == NOWHERE)
		return;

	port = &gathering->evidence->ports.items[mport->port_index];
	if (port->sight == SIGHT_READ && !same_device(&port->snapshot, &own))
		port->sight = SIGHT_WRONG_PART;
	if (port->sight != SIGHT_WRONG_PART)
		port->snapshot = own;
}

/* With no register to read, a port is only a name for its mport's findings. */
static void name_mport(struct evidence *evidence, struct seen_mport *mport,
		       bool local)
{
	const struct plan_node *node = node_of(mport);
	char *name;

	if ((!node && !local) || mport->port_index != NOWHERE)
		return;
	name = format_text("%s/0", node ? node->name : mport->name);
	mport->port_index = (s32)evidence->ports.count;
	*list_grow(evidence->ports) = (struct seen_port){
		.name = escape_text(name, false),
		.partner_index = NOWHERE,
		.via_index = NOWHERE,
	};
	free(name);
}

static void place_mports(const struct gathering *gathering)
{
	struct evidence *evidence = gathering->evidence;

	for (u32 i = 0; i < evidence->mports.count; i++) {
		struct seen_mport *mport = &evidence->mports.items[i];
		const bool local = (s32)i == evidence->local_index;

		if (!gathering->survey)
			name_mport(evidence, mport, local);
		else if (local)
			mport->port_index = 0;
		else
			place_mport(gathering, mport);
	}
}

static s32 find_tagged(const struct evidence *evidence, u32 tag, u32 number)
{
	for_each_in(port, evidence->ports)
		if (tag && port_reg(port, RIOVC_SNAP_TAG) == tag &&
		    port->snapshot.site.port == number)
			return port - evidence->ports.items;
	return NOWHERE;
}

/* Another mport reaches a port by another way, but finds the same tag. */
static s32 port_of_event(const struct gathering *gathering,
			 const struct riovc_link_event *event)
{
	const struct evidence *evidence = gathering->evidence;
	const struct riovc_snapshot *snapshot = &event->snapshot;
	const struct survey *survey = gathering->survey;

	if (event->flags & RIOVC_EVENT_NO_SITE)
		return find_tagged(evidence,
				   event->port_write[REG_PORT_WRITE_TAG],
				   event->port_write[REG_PORT_WRITE_PORT] &
					   REG_PORT_WRITE_PORT_NUMBER);
	if (gathering->mport_index == evidence->local_index)
		return index_of(survey, survey_place_at(survey, snapshot));
	if (!(snapshot->site.flags & RIOVC_SITE_REMOTE))
		return evidence->mports.items[gathering->mport_index].port_index;
	return find_tagged(evidence, snapshot->regs[RIOVC_SNAP_TAG],
			   snapshot->site.port);
}

static int add_event(const struct riovc_link_event *event, void *user)
{
	const struct gathering *gathering = user;
	struct evidence *evidence = gathering->evidence;

	if (event->causes & OUTAGES)
		evidence->outage = max_t(u64, evidence->outage,
					 event->snapshot.time);
	if (!(event->flags & RIOVC_EVENT_CLEARED))
		*list_grow(evidence->events) = (struct seen_event){
			.port_index = port_of_event(gathering, event),
			.mport_index = gathering->mport_index,
			.event = *event,
		};
	return 0;
}

static int add_histories(struct gathering *gathering)
{
	const struct evidence *evidence = gathering->evidence;
	int error = 0;

	for_each_in(mport, evidence->mports) {
		gathering->mport_index = mport - evidence->mports.items;
		if (!error && gathering->survey && mport->port_index != NOWHERE)
			error = riovc_list_events((int)mport->index, add_event,
						  gathering);
	}
	return library_status(error);
}

/* The registers come before the history, which gets what leaves them. */
static int finish(struct gathering *gathering)
{
	struct evidence *evidence = gathering->evidence;
	const struct plan *plan = target.plan;

	if (plan) {
		evidence->plan_size = plan->text_size;
		evidence->plan_text = must(calloc(plan->text_size + 1, 1));
		memcpy(evidence->plan_text, plan->text, plan->text_size);
	}
	if (plan && globals.plan)
		evidence->plan_option = escape_text(globals.plan, false);
	evidence->time = wall_ns();
	return add_histories(gathering) ?:
		       evidence_connect(evidence, "the evidence");
}

static int first_sample(const struct gathering *gathering)
{
	struct evidence *evidence = gathering->evidence;
	const int status = sample_counters(evidence);

	if (status)
		return status;
	evidence->local_index = sample_mport_index(evidence,
						   target.local->index);
	if (evidence->local_index == NOWHERE)
		return complain(STATUS_FAILED, "%s has gone",
				target.local->name);
	return STATUS_DONE;
}

static bool any_is_stuck(const struct evidence *evidence)
{
	for_each_in(channel, evidence->channels)
		if (channel_is_stuck(channel))
			return true;
	return false;
}

/* A reader that is only slow gets the time to prove it. */
static int take_samples(const struct gathering *gathering)
{
	const u64 pause = gathering->options->interval_ms * NSEC_PER_MSEC;
	const struct timespec wait = to_timespec(pause);
	struct evidence *evidence = gathering->evidence;
	int status = first_sample(gathering);
	const u64 start = clock_ns();
	bool slow;

	if (status)
		return status;
	read_places(gathering, gathering->options->probe);
	place_mports(gathering);
	/* A read that gets no answer can hold a processor for seconds. */
	slow = clock_ns() - start > NSEC_PER_SEC;
	do {
		nanosleep(&wait, NULL);
		evidence->interval = clock_ns() - start;
		status = sample_counters(evidence);
	} while (!status && evidence->interval < STUCK_NS &&
		 any_is_stuck(evidence));
	forget_places(gathering, slow);
	read_places(gathering, false);
	place_mports(gathering);
	return status;
}

static int examine(struct gathering *gathering)
{
	struct survey *survey = gathering->survey;
	int status = STATUS_DONE;
	struct place *place;

	for (char **name = gathering->options->named;
	     survey && !status && *name; name++)
		status = survey_find(survey, *name, &place);
	if (!status)
		status = take_samples(gathering);
	return status ?: finish(gathering);
}

int gather(struct evidence *evidence, const struct gather_options *options)
{
	struct gathering gathering = { .evidence = evidence,
				       .options = options };
	int status = check_setup(evidence);
	struct survey survey;

	evidence->local_index = NOWHERE;
	if (status)
		return status;
	if (!evidence->setup.driver || !evidence->setup.mport)
		return target_load_plan(NULL) ?: finish(&gathering);
	if (evidence->denied)
		return target_choose_mport() ?: examine(&gathering);

	status = survey_open(&survey, options->devices);
	if (status)
		return status;
	survey.never_probes = !options->probe;
	gathering.survey = &survey;
	status = examine(&gathering);
	survey_close(&survey);
	return status;
}

int gather_survey(struct evidence *evidence, struct survey *survey)
{
	struct gathering gathering = { .evidence = evidence, .survey = survey };
	const int status = first_sample(&gathering);

	if (status)
		return status;
	evidence->setup = (struct setup){ true, true, true };
	read_places(&gathering, false);
	place_mports(&gathering);
	return finish(&gathering);
}
