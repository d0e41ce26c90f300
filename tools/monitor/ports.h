/* SPDX-License-Identifier: MIT */
/* The ports that a monitor follows, and what it has seen of each. */
#ifndef RIOVC_MONITOR_PORTS_H
#define RIOVC_MONITOR_PORTS_H

#include "tools/common/survey.h"

#define CAUSES_MAX 32

struct followed {
	struct place *place;
	u64 events;
	u64 by_cause[CAUSES_MAX]; /* by the number of a RIOVC_CAUSE_* bit */
	/* The least that explains the last two readings; negative if unknown. */
	double errors_per_second;
	double counter; /* at the last reading; likewise */
	u64 read_ns;
	bool polled;
};

struct ports {
	struct survey survey;
	struct followed *list;
	u32 count;
	u32 surveyed; /* with @all: the places that have been looked at */
	bool named;
	bool all;
};

/* Those of @names, which ends with NULL; or @all; or else the mport's own. */
int ports_open(struct ports *ports, char **names, bool all);
void ports_close(struct ports *ports);

/* Read each port afresh. One that cannot be read is no failure. */
void ports_read(struct ports *ports);
/*
 * Have the driver poll the remote ones until ports_close(). One that cannot be
 * reached waits for a later call; at the @first it is reported, and fails if named.
 */
int ports_poll(struct ports *ports, u32 interval_ms, bool first);

/* Count an event. Returns false if ports were named, and it is about another. */
bool ports_count(struct ports *ports, const struct riovc_link_event *event);
/* For the caller to free; NULL if nothing tells where the event came from. */
char *ports_name(const struct ports *ports,
		 const struct riovc_link_event *event);

/* The port's last reading, or NULL. */
static inline const struct riovc_snapshot *followed_snapshot(
	const struct followed *port)
{
	return port->place->sight == SIGHT_READ ? &port->place->snapshot : NULL;
}

/* Its link's state, or else why it could not be read. */
const char *followed_state(const struct followed *port);

#endif
