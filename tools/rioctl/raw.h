/* SPDX-License-Identifier: MIT */
/* What `dma`, `window`, `db` and `mbox` share. */
#ifndef RIOCTL_RAW_H
#define RIOCTL_RAW_H

#include <riovc/raw.h>

#include "tools/rioctl/command.h"

/* A command holds all of its data in memory. */
#define RAW_DATA_MAX (256U << 20)
#define RAW_SECONDS_MAX_MS (10 * 86400000ULL)

/* A peer, and the chosen mport's handle for reaching it. */
struct raw_peer {
	struct riovc_raw *raw;
	const char *name; /* as it was typed */
	const char *part; /* by the plan, or "" */
	int id;
};

/* Choose the mport and find the peer. This opens nothing. */
int raw_find_peer(struct raw_peer *peer, const char *name);
/* The same for posted writes, whose peer may be a multicast of the plan. */
int raw_find_posted_peer(struct raw_peer *peer, const char *name);
int raw_open(struct raw_peer *peer);
/* Refuse a peer that would never answer a read. @advice ends the complaint. */
int raw_check_readable(const struct raw_peer *peer, const char *advice);

int raw_parse_address(const char *text, u64 *address);
int raw_parse_length(const char *label, const char *text, u64 max, u64 *length);
int raw_check_span(u64 address, u64 length);
/* A number, or ti:REGISTER.BIT. @peer, if not NULL, must be able to take it. */
int raw_parse_info(const struct raw_peer *peer, const char *text, u64 *info);

/* When a reader is woken: for riovc_db_pace() and its like. */
struct raw_pacing {
	u64 events;
	u64 microseconds;
};

extern struct raw_pacing raw_pacing;
extern const struct setting raw_pacing_settings[];

/* What ends the wait of a command that holds an inbound window open. */
struct raw_hold {
	struct riovc_db *db; /* for the caller to close */
	const u8 *marker; /* a byte that is to become other than 0, or NULL */
	u64 info;
};

extern const struct setting raw_hold_settings[];

int raw_hold_parse(struct raw_hold *hold);
/* On the chosen mport. Returns 0 or a negative errno. */
int raw_hold_open(struct raw_hold *hold);
/* Say that it is ready, and wait. It fails if what it waits for does not come. */
int raw_hold_wait(const struct raw_hold *hold);

#endif
