// SPDX-License-Identifier: MIT
/* The places of a survey, their names, and the way to each. */
#include <stdlib.h>
#include <strings.h>

#include <common/parts.h>

#include "tools/common/message.h"
#include "tools/common/survey_map.h"
#include "tools/common/value.h"

#define HOPS_ENDPOINT 0xff
#define PARTNER "partner"

/* How maintenance gets to a node of the plan. */
struct approach {
	const struct plan_node *node;
	const struct plan_port
		*entry; /* NULL if local, or if nothing leads there */
	struct place **places; /* by port */
	u32 depth; /* in links */
	u8 hops; /* the switches before it */
	u16 destid;
};

static struct place *add_place(struct survey *survey, char *name,
			       struct riovc_site site)
{
	struct place *place = must(calloc(1, sizeof(*place)));

	survey->places = must(reallocarray(survey->places, survey->count + 1,
					   sizeof(struct place *)));
	place->index = survey->count++;
	survey->places[place->index] = place;
	place->name = name;
	place->site = site;
	return place;
}

static struct riovc_site remote_site(u16 destid, u8 hops, u8 port)
{
	return (struct riovc_site){ RIOVC_SITE_REMOTE, destid, hops, port };
}

static bool is_switch(const struct plan_node *node)
{
	return node->part->kind == PART_SWITCH;
}

/* A switch has no id, so it borrows that of an endpoint whose route crosses it. */
static void follow_route(struct approach *approaches,
			 const struct plan_node *local,
			 const struct plan_node *endpoint,
			 const struct riovc_tables *tables)
{
	const struct plan_port *entry = plan_far_end(local, 0);
	u8 hops = 0;

	for (u32 depth = 1; entry && depth <= HOPS_ENDPOINT; depth++) {
		const struct plan_node *node = entry->node;
		struct approach *approach = &approaches[node->index];
		const int port = riovc_tables_route(tables, node->index,
						    endpoint->id);

		if (!approach->entry && node != local &&
		    (is_switch(node) || node == endpoint)) {
			approach->entry = entry;
			approach->depth = depth;
			approach->hops = hops;
			approach->destid = endpoint->id;
		}
		if (port < 0 || node == local)
			return;
		hops += is_switch(node);
		entry = plan_far_end(node, port);
	}
}

static struct approach *find_approaches(const struct plan *plan,
					const struct plan_node *local,
					const struct riovc_tables *tables)
{
	const u32 count = plan->node_count;
	struct approach *approaches = must(calloc(count, sizeof(*approaches)));

	for (u32 i = 0; i < count; i++) {
		approaches[i].node = &plan->nodes[i];
		approaches[i].depth = &plan->nodes[i] == local ? 0 : U32_MAX;
		approaches[i].places =
			must(calloc(plan->nodes[i].ports, sizeof(void *)));
	}
	for (u32 i = 0; i < count; i++)
		if (!is_switch(&plan->nodes[i]))
			follow_route(approaches, local, &plan->nodes[i],
				     tables);
	return approaches;
}

static int route_plan(struct survey *survey, const struct plan_node *local)
{
	struct riovc_layout *layout;
	struct riovc_tables *tables;
	struct plan_error error;
	int status;

	if (plan_layout(target.plan, &layout, &error))
		return complain(STATUS_USAGE, "%s", error.text);
	status = library_status(riovc_tables_compute(layout, NULL, &tables));
	if (!status) {
		survey->approaches = find_approaches(target.plan, local,
						     tables);
		riovc_tables_free(tables);
	}
	riovc_layout_free(layout);
	return status;
}

static struct place *planned_place(struct survey *survey,
				   const struct plan_node *node, u32 port)
{
	const struct approach *approach = &survey->approaches[node->index];
	struct riovc_site site = { .port = RIOVC_PORT_ENTRY };
	struct place *place = approach->places[port];

	if (place)
		return place;
	if (approach->depth)
		site = remote_site(
			approach->destid,
			is_switch(node) ? approach->hops : HOPS_ENDPOINT, port);
	place = add_place(survey, format_text("%s/%u", node->name, port), site);
	place->node = node;
	place->link = node->links[port];
	approach->places[port] = place;
	return place;
}

static struct place *place_opposite(struct survey *survey,
				    const struct plan_node *node, u32 port)
{
	const struct plan_port *far = plan_far_end(node, port);

	return far ? planned_place(survey, far->node, far->number) : NULL;
}

static void connect_place(struct survey *survey, struct place *place)
{
	const struct plan_port *entry =
		survey->approaches[place->node->index].entry;

	place->partner = place_opposite(
		survey, place->node,
		place == survey->places[0] ? 0 : place->site.port);
	if (entry)
		place->via = place_opposite(survey, entry->node, entry->number);
}

static int by_depth(const void *one, const void *other)
{
	const struct approach *a = one, *b = other;

	if (a->depth != b->depth)
		return a->depth < b->depth ? -1 : 1;
	return a->node->index < b->node->index ? -1 : 1;
}

static void map_plan(struct survey *survey, const struct plan_node *local,
		     bool devices)
{
	const u32 count = target.plan->node_count;
	struct approach *sorted = must(calloc(count, sizeof(*sorted)));

	memcpy(sorted, survey->approaches, count * sizeof(*sorted));
	qsort(sorted, count, sizeof(*sorted), by_depth);

	planned_place(survey, local, 0);
	for (u32 i = 0; i < count; i++) {
		const struct plan_node *node = sorted[i].node;

		if (sorted[i].entry)
			planned_place(survey, node, sorted[i].entry->number);
		for (u32 port = 0; port < node->ports; port++)
			if (node->links[port])
				planned_place(survey, node, port);
	}
	for (u32 i = 0; i < survey->count; i++) {
		struct place *place = survey->places[i];

		connect_place(survey, place);
		place->shy = !devices && !place->node->health &&
			     place->node->part->kind == PART_DEVICE;
	}
	free(sorted);
}

static void map_cable(struct survey *survey)
{
	const u16 anyone = BIT(target.local->id_bits) - 1;
	struct place *own =
		add_place(survey, format_text("%s/0", target.local->name),
			  (struct riovc_site){ .port = RIOVC_PORT_ENTRY });

	own->partner = add_place(survey, format_text(PARTNER),
				 remote_site(anyone, 0, RIOVC_PORT_ENTRY));
	own->partner->partner = own;
	own->partner->via = own;
}

static struct place *unplanned_place(struct survey *survey, const char *node,
				     struct riovc_site site)
{
	struct place *place;

	for (u32 i = 0; i < survey->count; i++)
		if (!memcmp(&survey->places[i]->site, &site, sizeof(site)))
			return survey->places[i];
	place = add_place(survey,
			  site.port == RIOVC_PORT_ENTRY ?
				  format_text("%s", node) :
				  format_text("%s/%u", node, site.port),
			  site);
	place->via = survey->places[0];
	return place;
}

void survey_meet_partner(struct survey *survey)
{
	struct place *partner = survey->places[1];
	const u32 *regs = partner->snapshot.regs;
	struct riovc_site site = partner->snapshot.site;

	if (partner->site.port != RIOVC_PORT_ENTRY)
		return;
	partner->site = site;
	free(partner->name);
	partner->name = format_text(PARTNER "/%u", site.port);
	if (!(regs[RIOVC_SNAP_FEATURES] & REG_FEATURES_SWITCH))
		return;

	for (site.port = 0; site.port < REG_GET(REG_PORT_INFO_COUNT,
						regs[RIOVC_SNAP_PORT_INFO]);
	     site.port++) {
		struct riovc_snapshot snapshot;

		if (riovc_snapshot_take(survey->mport, &site, &snapshot))
			return;
		if (snapshot.regs[RIOVC_SNAP_STATUS] &
		    (REG_PORT_STATUS_OK | REG_PORT_STATUS_STICKY))
			unplanned_place(survey, PARTNER, site);
	}
}

int survey_open(struct survey *survey, bool devices)
{
	const struct plan_node *local;
	int status = target.local ? STATUS_DONE : target_choose_mport();

	*survey = (struct survey){};
	if (status)
		return status;
	local = target_local_node();
	if (local && target.plan->node_count > SURVEY_NODES_MAX)
		return complain(STATUS_USAGE,
				"this command takes a plan of at most %d nodes",
				SURVEY_NODES_MAX);
	status = library_status(
		riovc_mport_open(target.local->number, &survey->mport));
	if (!status && local)
		status = route_plan(survey, local);
	if (status)
		return status;

	if (local)
		map_plan(survey, local, devices);
	else
		map_cable(survey);
	return STATUS_DONE;
}

void survey_close(struct survey *survey)
{
	for (u32 i = 0; i < survey->count; i++) {
		free(survey->places[i]->name);
		free(survey->places[i]->why);
		free(survey->places[i]);
	}
	for (u32 i = 0; survey->approaches && i < target.plan->node_count; i++)
		free(survey->approaches[i].places);
	free(survey->approaches);
	free(survey->places);
	riovc_mport_close(survey->mport);
	*survey = (struct survey){};
}

static int parse_only_port(const char *text, struct plan_port *port)
{
	struct plan_error error;
	u32 links = 0;

	if (plan_parse_node(target.plan, text, &port->node, &error))
		return complain(STATUS_USAGE, "%s", error.text);
	port->number = 0;
	for (u32 i = 0; i < port->node->ports; i++)
		if (port->node->links[i] && !links++)
			port->number = i;
	if (links > 1)
		return complain(STATUS_USAGE,
				"%s has %u links; name one, as in %s/%u",
				port->node->name, links, port->node->name,
				port->number);
	return STATUS_DONE;
}

static int find_planned(struct survey *survey, const char *text,
			struct place **place)
{
	struct plan_error error;
	struct plan_port port;

	if (!strchr(text, '/')) {
		const int status = parse_only_port(text, &port);

		if (status)
			return status;
	} else if (plan_parse_port(target.plan, text, &port, &error)) {
		return complain(STATUS_USAGE, "%s", error.text);
	}
	*place = planned_place(survey, port.node, port.number);
	connect_place(survey, *place);
	/* Whoever names a port has asked for its device. */
	for (u32 i = 0; i < survey->count; i++)
		if (survey->places[i]->node == port.node)
			survey->places[i]->shy = false;
	return STATUS_DONE;
}

static int find_on_node(struct survey *survey, const char *node, u8 port,
			struct place **place)
{
	struct place *partner = survey->places[1];
	int status, id = 0;

	if (!strcasecmp(node, PARTNER)) {
		/* Which tells by what port we enter it. */
		survey_read(survey, partner);
		*place = port == RIOVC_PORT_ENTRY ?
				 partner :
				 unplanned_place(
					 survey, PARTNER,
					 remote_site(partner->site.destid, 0,
						     port));
		return STATUS_DONE;
	}
	if (!strcasecmp(node, target.local->name)) {
		id = target.local->id;
	} else {
		status = target_parse_peer(node, &id);
		if (status)
			return status;
	}

	if (id != target.local->id)
		*place = unplanned_place(survey, node,
					 remote_site(id, HOPS_ENDPOINT, port));
	else if (!port || port == RIOVC_PORT_ENTRY)
		*place = survey->places[0];
	else
		return complain(STATUS_USAGE, "%s has no port %u, only port 0",
				node, port);
	return STATUS_DONE;
}

static int find_unplanned(struct survey *survey, const char *text,
			  struct place **place)
{
	const char *slash = strrchr(text, '/');
	char *node = must(
		strndup(text, slash ? (size_t)(slash - text) : strlen(text)));
	u64 port = RIOVC_PORT_ENTRY;
	int status = STATUS_DONE;

	if (slash)
		status = value_parse_number("a port", slash + 1,
					    RIOVC_PORT_ENTRY - 1, &port);
	if (!status)
		status = find_on_node(survey, node, port, place);
	free(node);
	return status;
}

int survey_find(struct survey *survey, const char *text, struct place **place)
{
	*place = survey->places[0];
	if (!text)
		return STATUS_DONE;
	return survey->approaches ? find_planned(survey, text, place) :
				    find_unplanned(survey, text, place);
}
