// SPDX-License-Identifier: MIT
/* A bond between two of the plan's boards as the carrier of a transfer. */
#include <stdlib.h>

#include <common/clock.h>

#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/common/target.h"
#include "tools/plan/boards.h"
#include "tools/rioctl/command.h"
#include "tools/rioctl/vc_bond.h"

bool vc_bonded;
const char *vc_spares;

struct bond_link {
	const struct plan_node *near;
	const struct plan_node *far;
	const struct local_mport *mport; /* or NULL */
	int index; /* in the library's bond, or -1 if it could not be opened */
	bool spare;
	bool said_bad;
};

static struct bond_link links[RIOVC_BOND_LINKS_MAX];
static u32 link_count;

static int find_planned_peer(const char *name, const struct plan_node *near,
			     const struct plan_node **far)
{
	const struct plan_channel *entry = plan_channel_by_name(target.plan,
								name);

	if (!entry)
		return complain(
			STATUS_USAGE,
			"the plan has no channel '%s', and the HOST does not steer a bond; name the peer or its board",
			name);
	if (strcmp(entry->name, name) != 0)
		return channel_refuse_spelling(entry);
	for (u32 i = 0; i < ARRAY_SIZE(entry->ends); i++) {
		*far = entry->ends[!i];
		if (entry->ends[i] == near ||
		    plan_same_board(entry->ends[i], near))
			return STATUS_DONE;
	}
	return complain(
		STATUS_USAGE,
		"%s:%u puts '%s' between %s and %s, but %s is on the board of neither; choose an end with -n",
		target.plan->source, entry->line, name, entry->ends[0]->name,
		entry->ends[1]->name, near->name);
}

/* A node's name comes before a board's. */
static int find_peer(const char *text, const struct plan_node **far)
{
	struct plan_error error;

	if (!plan_parse_node(target.plan, text, far, &error))
		return STATUS_DONE;
	*far = plan_board_by_name(target.plan, text);
	return *far ? STATUS_DONE :
		      complain(STATUS_USAGE, "%s, and no such board",
			       error.text);
}

static int find_links(const char *name, const char *peer)
{
	const struct plan_node *near = target_local_node(), *far = NULL;
	struct plan_error error;
	struct plan_bond bond;
	int status;

	if (!target.plan)
		return complain(
			STATUS_USAGE,
			"--bond needs a plan that gives the mports of each computer the same 'board'; use --plan");
	if (!near)
		return complain(STATUS_USAGE, "%s has no node for the mport %s",
				target.plan->source, target.local->name);
	status = peer ? find_peer(peer, &far) :
			find_planned_peer(name, near, &far);
	if (status)
		return status;
	if (plan_bond(target.plan, near, far, &bond, &error))
		return complain(STATUS_USAGE, "%s", error.text);

	link_count = bond.count;
	for (u32 i = 0; i < link_count; i++)
		links[i] = (struct bond_link){
			.near = bond.near[i],
			.far = bond.far[i],
			.mport = target_mport_by_id(bond.near[i]->id),
			.index = -1,
		};
	return STATUS_DONE;
}

static int mark_spare(const char *text)
{
	const struct plan_node *node;
	struct plan_error error;

	if (plan_parse_node(target.plan, text, &node, &error))
		return complain(STATUS_USAGE, "--spare: %s", error.text);
	for (u32 i = 0; i < link_count; i++) {
		if (links[i].near == node || links[i].far == node) {
			links[i].spare = true;
			return STATUS_DONE;
		}
	}
	return complain(
		STATUS_USAGE,
		"--spare: %s is on no link between the boards '%s' and '%s'",
		node->name, links->near->board, links->far->board);
}

static int mark_spares(void)
{
	char *list = must(strdup(vc_spares ?: "")), *rest = list, *text;
	int status = STATUS_DONE;
	u32 spares = 0;

	while (!status && (text = strsep(&rest, ", \t")))
		if (*text)
			status = mark_spare(text);
	free(list);
	for (u32 i = 0; i < link_count; i++)
		spares += links[i].spare;
	if (!status && spares == link_count)
		return complain(STATUS_USAGE,
				"--spare leaves no link to carry the data");
	return status;
}

/* The local mport need not be on a link, if its board has more than the other. */
static int check_mports(void)
{
	for (u32 i = 0; i < link_count; i++)
		if (links[i].mport)
			return STATUS_DONE;
	return complain(
		STATUS_FAILED,
		"no mport here has the id that %s gives a link to the board '%s'",
		target.plan->source, links->far->board);
}

/* Its number in the context. A bond does without a link that it cannot have. */
static int open_port(const struct channel_end *end,
		     const struct bond_link *link)
{
	int port = -ENODEV;

	if (link->mport == target.local)
		return 0;
	if (link->mport)
		port = riovc_context_add_port(end->context,
					      link->mport->number);
	if (port < 0)
		message_print("'%s': going on without %s: %s", end->name,
			      link->near->name,
			      link->mport ? riovc_last_error() :
					    "no mport here has its id");
	return port;
}

static int attach(struct channel_end *end, struct riovc_options *options)
{
	struct riovc_bond_link opened[RIOVC_BOND_LINKS_MAX] = {};
	u32 count = 0, missing = 0;

	for (u32 i = 0; i < link_count; i++) {
		const int port = open_port(end, &links[i]);

		if (port < 0) {
			missing += !links[i].spare;
			continue;
		}
		opened[count].port = port;
		opened[count].peer = links[i].far->id;
		links[i].index = (int)count++;
	}
	/* The library's last error says why a port could not be opened. */
	if (!count)
		return -ENODEV;
	for (u32 i = 0; i < link_count; i++) {
		if (links[i].index < 0 || !links[i].spare)
			continue;
		if (missing)
			missing--;
		else
			opened[links[i].index].flags = RIOVC_BOND_LINK_SPARE;
	}
	end->peer = (int)opened->peer;
	return riovc_bond_open(end->context, end->name, opened, count, options,
			       &end->channel);
}

static int open_end(struct transfer *transfer, const char *name,
		    const char *peer)
{
	struct channel_end *end = &transfer->end;
	int status;

	if (!vc_bonded)
		return complain(STATUS_USAGE, "--spare needs --bond");
	channel_end_init(end, name,
			 transfer->sending ? "vc recv --bond" :
					     "vc send --bond");
	status = find_links(name, peer) ?: mark_spares() ?: check_mports();
	if (status)
		return status;
	channel_take_planned_window(end);
	status = channel_end_start(end, attach);
	snprintf(end->peer_label, sizeof(end->peer_label), "the board %s",
		 links->far->board);
	return status;
}

static int check_peer(struct transfer *transfer)
{
	return vc_carrier.check_peers(transfer);
}

static u64 link_stat(const struct transfer *transfer,
		     const struct bond_link *link, enum riovc_bond_stat stat)
{
	if (link->index >= 0)
		return riovc_bond_stat(transfer->end.channel, link->index,
				       stat);
	return stat == RIOVC_BOND_STAT_STATE ? RIOVC_BOND_DOWN : 0;
}

/* A link that never joins is news too, once the others have had their time. */
static void announce(const struct transfer *transfer, struct bond_link *link)
{
	const enum riovc_bond_state state = link_stat(transfer, link,
						      RIOVC_BOND_STAT_STATE);
	const bool bad = state > RIOVC_BOND_SPARE;

	if (bad == link->said_bad ||
	    (!link->said_bad &&
	     !link_stat(transfer, link, RIOVC_BOND_STAT_FAILURES) &&
	     clock_ns() - transfer->started_ns < NSEC_PER_SEC))
		return;
	link->said_bad = bad;
	message_print("'%s': the link from %s to %s is %s%s",
		      transfer->end.name, link->near->name, link->far->name,
		      riovc_bond_state_name(state), bad ? "" : " again");
}

static void update(struct transfer *transfer)
{
	vc_carrier.update(transfer);
	/* Once the peer is gone so are all links, which says nothing of them. */
	if (globals.json || !channel_has_peer(&transfer->end) ||
	    channel_stat(&transfer->end, RIOVC_STAT_STATE) == RIOVC_DEL)
		return;
	for (u32 i = 0; i < link_count; i++)
		if (links[i].index >= 0)
			announce(transfer, &links[i]);
}

static u64 link_bytes(const struct transfer *transfer,
		      const struct bond_link *link)
{
	return link_stat(transfer, link,
			 transfer->sending ? RIOVC_BOND_STAT_BYTES_SENT :
					     RIOVC_BOND_STAT_BYTES_RECEIVED);
}

static const char *state_name(const struct transfer *transfer,
			      const struct bond_link *link)
{
	return riovc_bond_state_name(
		link_stat(transfer, link, RIOVC_BOND_STAT_STATE));
}

static void describe_link(const struct transfer *transfer,
			  const struct bond_link *link, u64 bytes, double share,
			  struct json_object *record)
{
	const enum riovc_bond_stat path = transfer->sending ?
						  RIOVC_BOND_STAT_PATH :
						  RIOVC_BOND_STAT_RECEIVE_PATH;

	put_text(record, "node", link->near->name);
	put_text(record, "peer_name", link->far->name);
	put_text(record, "state", state_name(transfer, link));
	put_flag(record, "carrying",
		 link_stat(transfer, link, RIOVC_BOND_STAT_CARRYING));
	put_number(record, "bytes", bytes);
	put_real(record, "share", share);
	put_text(record, "path",
		 riovc_path_name(link_stat(transfer, link, path)));
	put_number(record, "failures",
		   link_stat(transfer, link, RIOVC_BOND_STAT_FAILURES));
	put_number(record, "taken_over",
		   link_stat(transfer, link, RIOVC_BOND_STAT_TAKEN_OVER));
	put_number(record, "retransmits",
		   link_stat(transfer, link, RIOVC_BOND_STAT_RETRANSMITS));
}

static void describe(const struct transfer *transfer,
		     struct json_object *record)
{
	u64 bytes[RIOVC_BOND_LINKS_MAX] = {}, all = 0;
	struct json_object *list;
	char *brief = NULL;

	vc_carrier.describe(transfer, record);
	for (u32 i = 0; i < link_count; i++) {
		bytes[i] = link_bytes(transfer, &links[i]);
		all += bytes[i];
	}
	list = put_list(record, "links");
	for (u32 i = 0; i < link_count; i++) {
		const double share = (double)bytes[i] / (double)(all ?: 1);

		describe_link(transfer, &links[i], bytes[i], share,
			      add_record(list));
		append(&brief, "%s%s %s %.0f%%", i ? ", " : "",
		       links[i].near->name, state_name(transfer, &links[i]),
		       100 * share);
	}
	/* A report is one line, which has no room for a table. */
	if (!globals.json)
		put_text(record, "links", brief);
	free(brief);
}

static const struct carrier bond_carrier = {
	.open = open_end,
	.check_peers = check_peer,
	.update = update,
	.describe = describe,
};

const struct carrier *vc_choose_carrier(void)
{
	return vc_bonded || vc_spares ? &bond_carrier : &vc_carrier;
}
