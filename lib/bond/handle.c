// SPDX-License-Identifier: MIT
/* The calls that open and inspect a bond. */
#include <stdlib.h>

#include "lib/bond/bond.h"
#include "lib/error.h"

static int check_link(const struct riovc_context *context, const char *name,
		      const struct riovc_bond_link *links, unsigned int index)
{
	const struct riovc_bond_link *link = &links[index];
	unsigned int i;

	if (link->flags & ~RIOVC_BOND_LINK_SPARE || link->reserved)
		return fail(-EINVAL,
			    "link %u has flags that libriovc %s does not know",
			    index, RIOVC_VERSION);
	if (link->peer >= RIOVC_ID_NONE)
		return fail(-EINVAL,
			    "link %u needs a peer's id, of 0 to 0xfffe", index);
	for (i = 0; i < index; i++)
		if (links[i].port == link->port || links[i].peer == link->peer)
			return fail(-EINVAL, "links %u and %u have the same %s",
				    i, index,
				    links[i].port == link->port ? "port" :
								  "peer");
	return channel_check_open(context, name, (int)link->peer, link->port);
}

/* Returns how many are no spares. */
static int check_links(const struct riovc_context *context, const char *name,
		       const struct riovc_bond_link *links, unsigned int count)
{
	unsigned int i;
	int wanted = 0;

	if (!links || !count || count > RIOVC_BOND_LINKS_MAX)
		return fail(-EINVAL, "a bond has 1 to %d links",
			    RIOVC_BOND_LINKS_MAX);
	for (i = 0; i < count; i++) {
		const int error = check_link(context, name, links, i);

		if (error)
			return error;
		wanted += !(links[i].flags & RIOVC_BOND_LINK_SPARE);
	}
	return wanted ?: fail(-EINVAL, "a bond needs a link that is no spare");
}

static int add_lane(struct bond *bond, const struct riovc_bond_link *link,
		    const struct channel_config *config)
{
	struct riovc_context *context = context_of(&bond->trunk);
	struct lane *lane = &bond->lanes[bond->count];
	int error;

	error = timer_add(&context->engine.timers, &lane->news, lane_has_news);
	if (error)
		return error;
	error = channel_open(&context->channels, context->endpoints[link->port],
			     bond->trunk.name, (int)link->peer, config,
			     &lane->channel);
	if (error) {
		timer_remove(&context->engine.timers, &lane->news);
		return error;
	}
	lane->channel->lane = &bond_lane_ops;
	lane->channel->listener = &lane->news;
	lane->bond = bond;
	lane->bit = BIT(bond->count++);
	lane->spare = link->flags & RIOVC_BOND_LINK_SPARE;
	lane->state = RIOVC_BOND_DOWN;
	return 0;
}

/* A bond that has no lanes yet. */
static int create(struct riovc_context *context, const char *name,
		  const struct riovc_bond_link *first, u32 window,
		  struct bond **result)
{
	const struct channel_config config = { .window = window };
	const u32 slots = 1U << fls(window - 1);
	struct bond *bond =
		calloc(1, sizeof(*bond) + slots * sizeof(struct riovc_buf *));
	int error;

	if (!bond)
		return fail_memory();
	error = timer_add(&context->engine.timers, &bond->round,
			  health_run_round);
	if (error)
		goto free_bond;
	error = timer_add(&context->engine.timers, &bond->overdue,
			  stripe_overdue);
	if (error)
		goto remove_round;

	context->wide = true;
	context->transmit_bonds = bonds_transmit;
	bond->early_mask = slots - 1;
	bond->trunk.trunk = &bond_trunk_ops;
	flow_attach_trunk(&bond->trunk.flow, context->endpoints[first->port],
			  &bond->link, &bond->status);
	error = channel_open_trunk(&bond->trunk, &context->channels, name,
				   (int)first->peer, &config);
	if (error)
		goto remove_overdue;
	bond_begin(bond);
	*result = bond;
	return 0;

remove_overdue:
	timer_remove(&context->engine.timers, &bond->overdue);
remove_round:
	timer_remove(&context->engine.timers, &bond->round);
free_bond:
	free(bond);
	return error;
}

static int open_bond(struct riovc_context *context, const char *name,
		     const struct riovc_bond_link *links, unsigned int count,
		     const struct riovc_options *options,
		     struct riovc_channel **channel)
{
	const int wanted = check_links(context, name, links, count);
	struct channel_config config;
	struct bond *bond = NULL;
	int error;

	if (wanted < 0)
		return wanted;
	error = options_for_channel(options, &config);
	if (!error)
		error = create(context, name, links,
			       min_t(u32, wanted * config.window, WINDOW_MAX),
			       &bond);
	if (error)
		return error;

	bond->wanted = wanted;
	while (!error && bond->count < count)
		error = add_lane(bond, &links[bond->count], &config);
	if (error)
		channel_close(&bond->trunk);
	else
		*channel = &bond->trunk;
	return error;
}

int riovc_bond_open(struct riovc_context *context, const char *name,
		    const struct riovc_bond_link *links, unsigned int count,
		    const struct riovc_options *options,
		    struct riovc_channel **channel)
{
	int error;

	context_enter(context, RIOVC_NOWAIT);
	error = open_bond(context, name, links, count,
			  options_or_defaults(options), channel);
	context_leave(context);
	return error;
}

unsigned int riovc_bond_links(const struct riovc_channel *channel)
{
	return channel->trunk ? bond_of(channel)->count : 0;
}

const char *riovc_bond_state_name(enum riovc_bond_state state)
{
	static const char *const names[] = {
		[RIOVC_BOND_ACTIVE] = "active",
		[RIOVC_BOND_SPARE] = "spare",
		[RIOVC_BOND_RECOVERING] = "recovering",
		[RIOVC_BOND_LOSSY] = "lossy",
		[RIOVC_BOND_DEGRADED] = "degraded",
		[RIOVC_BOND_STALLED] = "stalled",
		[RIOVC_BOND_DOWN] = "down",
	};

	return (unsigned int)state < ARRAY_SIZE(names) ? names[state] :
							 "unknown";
}

static s64 lane_stat(const struct lane *lane, enum riovc_bond_stat stat)
{
	switch (stat) {
	case RIOVC_BOND_STAT_STATE:
		return lane->state;
	case RIOVC_BOND_STAT_CARRYING:
		return !!(lane->bond->carrying & lane->bit);
	case RIOVC_BOND_STAT_BYTES_SENT:
		return lane->bytes_sent;
	case RIOVC_BOND_STAT_BYTES_RECEIVED:
		return lane->bytes_received;
	case RIOVC_BOND_STAT_FAILURES:
		return lane->failures;
	case RIOVC_BOND_STAT_TAKEN_OVER:
		return lane->taken_over;
	case RIOVC_BOND_STAT_RETRANSMITS:
		return lane->channel->stats[RIOVC_STAT_RETRANSMITS];
	case RIOVC_BOND_STAT_PATH:
		return lane->channel->direct.path;
	case RIOVC_BOND_STAT_RECEIVE_PATH:
		return lane->channel->direct.receive_path;
	}
	return fail(-EINVAL, "libriovc %s has no statistic %u for a link",
		    RIOVC_VERSION, stat);
}

int64_t riovc_bond_stat(struct riovc_channel *channel, unsigned int link,
			enum riovc_bond_stat stat)
{
	s64 value;

	if (link >= riovc_bond_links(channel))
		return fail(-EINVAL, "channel \"%s\" has no bonded link %u",
			    channel->name, link);
	context_enter(context_of(channel), RIOVC_NOWAIT);
	value = lane_stat(&bond_of(channel)->lanes[link], stat);
	context_leave(context_of(channel));
	return value;
}

bool bond_lanes_stat(const struct riovc_channel *trunk, enum riovc_stat stat,
		     s64 *value)
{
	const struct bond *bond = bond_of(trunk);
	const struct lane *lane = bond->lanes;

	switch (stat) {
	case RIOVC_STAT_PATH:
	case RIOVC_STAT_PATH_REASON:
	case RIOVC_STAT_RECEIVE_PATH:
		if (bond->carrying)
			lane += __builtin_ctz(bond->carrying);
		*value = channel_stat_of(lane->channel, stat);
		return true;
	case RIOVC_STAT_RETRANSMITS:
	case RIOVC_STAT_ACKS:
	case RIOVC_STAT_ACKS_RIDING:
	case RIOVC_STAT_POLLS:
	case RIOVC_STAT_DROPS_DUPLICATE:
	case RIOVC_STAT_DROPS_INVALID:
	case RIOVC_STAT_DROPS_STATE:
	case RIOVC_STAT_DROPS_POOL:
	case RIOVC_STAT_DROPS_CHECKSUM:
	case RIOVC_STAT_SPILLS:
	case RIOVC_STAT_FRAMES_STORED:
	case RIOVC_STAT_FRAMES_PLACED:
	case RIOVC_STAT_FRAMES_MOVED:
	case RIOVC_STAT_DOORBELLS:
		*value = trunk->stats[stat];
		for_each_in(lane, bond)
			*value += lane->channel->stats[stat];
		return true;
	default:
		return false;
	}
}
