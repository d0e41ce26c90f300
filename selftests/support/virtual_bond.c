// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "lib/api/attach.h"
#include "selftests/support/virtual_bond.h"
#include "sim/virtual/internal.h"

const char *duplex_node(const struct duplex_end *end, u32 link)
{
	static char names[2][RIOVC_BOND_LINKS_MAX][4];
	char *name = names[end->board == 'b'][link];

	snprintf(name, sizeof(names[0][0]), "%c%c", end->board, '0' + link);
	return name;
}

u32 duplex_id(const struct duplex_end *end, u32 link)
{
	return (end->board == 'a' ? 0x10 : 0x20) + link;
}

struct duplex_end *duplex_other(const struct duplex_end *end)
{
	return end->board == 'a' ? &end->duplex->b : &end->duplex->a;
}

static void write_nodes(FILE *text, const struct duplex_end *end)
{
	const struct duplex_plan *plan = &end->duplex->plan;

	for (u32 i = 0; i < plan->links; i++)
		fprintf(text, "- {name: %s, id: %u, part: %s, board: %c}\n",
			duplex_node(end, i), duplex_id(end, i),
			plan->freescale & BIT(i) ? "mpc8548" : "tsi721",
			end->board);
}

static struct virtual_rig *create_rig(const struct duplex *duplex)
{
	const struct duplex_plan *plan = &duplex->plan;
	const struct model_config config = { plan->seed ?: virtual_seed(), true,
					     !plan->gentle };
	char plan_text[4096];
	FILE *text = fmemopen(plan_text, sizeof(plan_text), "w");

	fputs("version: 1\nnodes:\n", text);
	write_nodes(text, &duplex->a);
	write_nodes(text, &duplex->b);
	for (u32 i = 0; i < plan->links; i++)
		fprintf(text, "- {name: s%u, part: cps1848}\n", i);
	fputs("links:\n", text);
	for (u32 i = 0; i < 2 * plan->links; i++)
		fprintf(text,
			"- {ends: [%c%u/0, s%u/%u], lanes: %u, gbaud: %s}\n",
			"ab"[i % 2], i / 2, i / 2, i % 2,
			plan->lanes[i / 2] ?: 4,
			plan->freescale ? "3.125" : "5");
	fclose(text);
	return virtual_create(plan_text, &config);
}

static void check(const struct duplex_end *end, int result)
{
	if (result < 0)
		virtual_fail(end->duplex->rig, "%s", riovc_last_error());
}

static struct virtual_process *spawn_first(const struct duplex_end *end)
{
	const struct duplex_plan *plan = &end->duplex->plan;
	struct virtual_rig *rig = end->duplex->rig;
	struct virtual_process *process =
		talker_process(rig, duplex_node(end, 0), plan->pool_limit,
			       plan->peer_timeout_ms);
	void (*application)(struct virtual_process *) = process->application;

	if (!plan->uid)
		return process;
	virtual_kill(process);
	process = virtual_spawn_as(rig, duplex_node(end, 0), NULL, plan->uid);
	process->application = application;
	return process;
}

static void spawn(struct duplex_end *end)
{
	const struct duplex *duplex = end->duplex;
	struct virtual_process *first = spawn_first(end);

	end->ports[0] = first;
	for (u32 i = 1; i < duplex->plan.links; i++) {
		struct port *port = virtual_port_as(
			duplex->rig, duplex_node(end, i), duplex->plan.uid);

		check(end, context_add_port_on(first->context, port));
		end->ports[i] = &virtual_port_of(port)->process;
		end->ports[i]->context = first->context;
		end->ports[i]->application = first->application;
		virtual_port_of(port)->deadline_stale = true;
	}
}

void duplex_create(struct duplex *duplex, struct duplex_plan plan)
{
	*duplex = (struct duplex){ .plan = plan,
				   .a = { .duplex = duplex, .board = 'a' },
				   .b = { .duplex = duplex, .board = 'b' } };
	duplex->rig = create_rig(duplex);
	spawn(&duplex->a);
	spawn(&duplex->b);
}

void duplex_open(struct duplex_end *end)
{
	const struct duplex_plan *plan = &end->duplex->plan;
	struct riovc_bond_link links[RIOVC_BOND_LINKS_MAX] = {};
	struct talker *talker = &end->talker;
	struct riovc_options *options;

	for (u32 i = 0; i < plan->links; i++) {
		links[i].port = i;
		links[i].peer = duplex_id(duplex_other(end), i);
		if (i >= plan->links - plan->spares)
			links[i].flags = RIOVC_BOND_LINK_SPARE;
	}
	/* A talker opens its own channel, which the bond then replaces. */
	talker_open(talker, end->duplex->rig, end->ports[0], "none",
		    RIOVC_PEER_ANY);
	riovc_close(talker->channel, RIOVC_NOWAIT);

	check(end, riovc_options_new(&options));
	check(end,
	      riovc_options_set(options, RIOVC_OPT_DIRECT, !plan->mailbox));
	if (talker->window)
		check(end, riovc_options_set(options, RIOVC_OPT_WINDOW,
					     talker->window));
	check(end, riovc_bond_open(end->ports[0]->context, "bond", links,
				   plan->links, options, &talker->channel));
	riovc_options_free(options);
	talker_poke(talker);
}

void duplex_restart(struct duplex_end *end)
{
	virtual_kill(end->ports[0]);
	end->talker = (struct talker){};
	spawn(end);
}

void duplex_stop(struct duplex_end *end, bool stopped)
{
	for (u32 i = 0; i < end->duplex->plan.links; i++)
		end->ports[i]->stopped = stopped;
}
