// SPDX-License-Identifier: MIT
/* Reading the places of a survey, from the inside out. */
#include <stdlib.h>
#include <unistd.h>

#include <common/parts.h>
#include <common/snapshot.h>
#include <riovc/riovc.h>

#include "tools/common/message.h"
#include "tools/common/survey_map.h"

/* Hardware passes through the stopped states whenever it repeats a packet. */
#define LOOKS_MAX 3
#define LOOK_US 200
/* A hop count has 8 bits, and each device on the way is entered and left. */
#define WAY_MAX (2 * 256 + 2)

const char *sight_name(enum sight sight)
{
	static const char *const names[] = {
		[SIGHT_UNTRIED] = "untried",	   [SIGHT_READ] = "read",
		[SIGHT_UNASKED] = "unasked",	   [SIGHT_BLOCKED] = "blocked",
		[SIGHT_NO_ROUTE] = "no-route",	   [SIGHT_SILENT] = "silent",
		[SIGHT_WRONG_PART] = "wrong-part",
	};

	return names[sight];
}

static void give_up(struct place *place, enum sight sight, char *why)
{
	place->sight = sight;
	free(place->why);
	place->why = why;
}

/* The place that must be read before this one, or NULL. */
static struct place *predecessor(const struct place *place)
{
	struct place *entry = place->via ? place->via->partner : NULL;

	/* One time-out is enough for a device with many ports. */
	if (entry && entry != place && entry->via == place->via &&
	    entry->site.hops == place->site.hops)
		return entry;
	return place->via;
}

static bool is_blocked(struct place *place)
{
	const struct place *before = predecessor(place);

	if (!before ||
	    (before->sight == SIGHT_READ &&
	     (before != place->via || riovc_link_passes(&before->snapshot))))
		return false;

	place->obstacle = before->obstacle ?: before;
	if (before->obstacle) {
		give_up(place, SIGHT_BLOCKED, must(strdup(before->why)));
		return true;
	}
	give_up(place, SIGHT_BLOCKED,
		before->sight == SIGHT_READ ?
			format_text("the way there is through %s, which is %s",
				    before->name,
				    riovc_link_state_name(riovc_link_state(
					    &before->snapshot))) :
			format_text("the way there is through %s: %s",
				    before->name, before->why));
	return true;
}

/* A link-request is safe where a read is not. */
static bool is_unsafe(const struct survey *survey, struct place *place)
{
	const struct place *own = place->via;
	struct riovc_link_answer answer;

	if (!own || own->via || predecessor(place) != own ||
	    !snapshot_is_unproved(&own->snapshot))
		return false;
	if (!survey->never_probes &&
	    !riovc_link_probe(survey->mport, &own->site, &answer) &&
	    answer.aligned)
		return false;
	place->obstacle = own;
	give_up(place, SIGHT_BLOCKED,
		format_text(
			"the way there is through %s, whose ackIDs may disagree with its partner's",
			own->name));
	return true;
}

static bool may_be_passing(const struct riovc_snapshot *snapshot)
{
	return riovc_link_state(snapshot) == RIOVC_LINK_STOPPED &&
	       !(snapshot->regs[RIOVC_SNAP_STATUS] &
		 REG_PORT_STATUS_PORT_ERROR);
}

static int take(struct survey *survey, struct place *place)
{
	for (unsigned int looks = 1;; looks++) {
		const int error = riovc_snapshot_take(
			survey->mport, &place->site, &place->snapshot);

		if (error || looks == LOOKS_MAX ||
		    !may_be_passing(&place->snapshot))
			return error;
		usleep(LOOK_US);
	}
}

/* Firmware may rewrite a device's identity, so only the vendor of one counts. */
static bool is_wrong_part(const struct place *place)
{
	const struct part *part = place->node ? place->node->part : NULL;
	const u32 *regs = place->snapshot.regs;
	u32 mask;

	if (!part || !place->via)
		return false;
	if ((part->kind == PART_SWITCH) !=
	    !!(regs[RIOVC_SNAP_FEATURES] & REG_FEATURES_SWITCH))
		return true;
	mask = part->kind == PART_SWITCH ? U32_MAX : REG_IDENTITY_VENDOR;
	return part->identity &&
	       (part->identity ^ regs[RIOVC_SNAP_IDENTITY]) & mask;
}

/* The plan's other endpoint that has answered in this one's stead, or NULL. */
static const struct plan_node *impostor_at(const struct place *place)
{
	const u32 base = place->snapshot.regs[RIOVC_SNAP_BASE_ID];
	const struct plan_node *node;

	if (!place->node || !place->via ||
	    place->node->part->kind == PART_SWITCH)
		return NULL;
	node = plan_node_by_id(target.plan,
			       target.plan->id_bits == 16 ?
				       base & REG_BASE_ID_16 :
				       REG_GET(REG_BASE_ID_8, base));
	return node == place->node ? NULL : node;
}

static void read_place(struct survey *survey, struct place *place)
{
	if (place->site.flags & RIOVC_SITE_REMOTE && !place->via) {
		give_up(place, SIGHT_NO_ROUTE,
			format_text(
				"by the plan, no route from here leads there"));
	} else if (is_blocked(place) || is_unsafe(survey, place)) {
		return;
	} else if (take(survey, place)) {
		give_up(place, SIGHT_SILENT,
			format_text("%s", riovc_last_error()));
	} else if (is_wrong_part(place)) {
		give_up(place, SIGHT_WRONG_PART,
			format_text(
				"the plan has a %s there, but the identity 0x%08x answers",
				place->node->part->name,
				place->snapshot.regs[RIOVC_SNAP_IDENTITY]));
	} else if (impostor_at(place)) {
		give_up(place, SIGHT_WRONG_PART,
			format_text(
				"what answers has the id of %s; check the routes",
				impostor_at(place)->name));
	} else {
		give_up(place, SIGHT_READ, NULL);
		place->has_pcr = riovc_snapshot_has(&place->snapshot,
						    RIOVC_SNAP_PCR);
		place->pcr = place->snapshot.regs[RIOVC_SNAP_PCR];
		if (!survey->approaches && place == survey->places[1])
			survey_meet_partner(survey);
	}
}

static bool is_untried(const struct place *place)
{
	return place->sight == SIGHT_UNTRIED ||
	       (place->sight == SIGHT_UNASKED && !place->shy);
}

bool survey_read(struct survey *survey, struct place *place)
{
	struct place *way[WAY_MAX];
	unsigned int length = 0;

	if (place->shy && place->sight == SIGHT_UNTRIED)
		give_up(place, SIGHT_UNASKED,
			format_text("this %s is left alone unless it is named",
				    place->node->part->name));
	for (struct place *next = place;
	     next && is_untried(next) && length < WAY_MAX;
	     next = predecessor(next))
		way[length++] = next;
	while (length)
		read_place(survey, way[--length]);
	return place->sight == SIGHT_READ;
}

int survey_need(struct survey *survey, struct place *place)
{
	if (survey_read(survey, place))
		return STATUS_DONE;
	return complain(STATUS_FAILED, "cannot read %s: %s", place->name,
			place->why);
}

void survey_forget(struct survey *survey)
{
	for (u32 i = 0; i < survey->count; i++) {
		survey->places[i]->obstacle = NULL;
		give_up(survey->places[i], SIGHT_UNTRIED, NULL);
	}
}

static bool is_at(const struct place *place, const struct riovc_site *site)
{
	const struct riovc_site *own = &place->site;

	if (!(site->flags & own->flags & RIOVC_SITE_REMOTE))
		return site->flags == own->flags;
	return place->via && own->port == site->port &&
	       own->hops == site->hops &&
	       (!own->hops || own->destid == site->destid);
}

/* A switch is reached by many ids, and the kernel may have chosen another. */
static bool has_tag(const struct place *place,
		    const struct riovc_snapshot *snapshot)
{
	const u32 tag = snapshot->regs[RIOVC_SNAP_TAG];

	return tag && place->sight == SIGHT_READ &&
	       place->snapshot.regs[RIOVC_SNAP_TAG] == tag &&
	       place->snapshot.site.port == snapshot->site.port;
}

struct place *survey_place_at(const struct survey *survey,
			      const struct riovc_snapshot *snapshot)
{
	for (u32 i = 0; i < survey->count; i++)
		if (is_at(survey->places[i], &snapshot->site))
			return survey->places[i];
	for (u32 i = 0; i < survey->count; i++)
		if (has_tag(survey->places[i], snapshot))
			return survey->places[i];
	return NULL;
}
