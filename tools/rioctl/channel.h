/* SPDX-License-Identifier: MIT */
/* One end of a channel, as `vc` and `perf` set it up, or of a group. */
#ifndef RIOCTL_CHANNEL_H
#define RIOCTL_CHANNEL_H

#include <riovc/riovc.h>

#include "tools/rioctl/command.h"

/* The library carries messages of up to a quarter of its pool. */
#define CHANNEL_POOL_LIMIT (1U << 30)
#define CHANNEL_MESSAGE_MAX (CHANNEL_POOL_LIMIT / 4)

#define CHANNEL_BATCH_MAX 64

struct json_object;
struct plan_channel;

struct channel_end {
	struct riovc_context *context;
	struct riovc_channel *channel;
	const char *name;
	const char *counterpart; /* the command that the peer is to run */
	u64 opened_ns;
	u64 alone_ns; /* since when a move has left it without a peer, or 0 */
	u64 moves; /* of the other end, when the peer was last learnt */
	u64 strays; /* the mport's rx_wrong_mailbox drops before that */
	int peer; /* its id, or RIOVC_PEER_ANY until it is known */
	bool steered; /* the HOST may choose another peer */
	/* The plan's entry, if that leaves this node out. */
	const struct plan_channel *spare_for;
	bool had_agent; /* looked for only by a spare */
	bool connected; /* now or earlier */
	bool say_waiting; /* if the peer is slow to come */
	char peer_label[256];
};

extern const struct setting channel_settings[];

int channel_check_name(const char *name);
/* On the chosen mport. With no @peer, the plan's entry for @name decides. */
int channel_end_open(struct channel_end *end, const char *name,
		     const char *peer, const char *counterpart);
/* The same, but with no @peer the HOST decides, and the plan until it does. */
int channel_end_open_steered(struct channel_end *end, const char *name,
			     const char *peer, const char *counterpart);
/*
 * For an end that is no single channel: channel_end_init(), and then have @attach
 * open something in the new context. That returns 0 or a negative errno.
 */
void channel_end_init(struct channel_end *end, const char *name,
		      const char *counterpart);
/* Between the two: take the window of the plan's entry, unless one was given. */
void channel_take_planned_window(struct channel_end *end);
int channel_end_start(struct channel_end *end,
		      int (*attach)(struct channel_end *end,
				    struct riovc_options *options));
/* Unless the channel was shut down, the peer takes this for a crash. */
void channel_end_free(struct channel_end *end);

/* For a name that differs from @entry's only in letter case. */
int channel_refuse_spelling(const struct plan_channel *entry);

/* Learn who the peer is. Fails if --timeout has passed without one. */
int channel_check_peer(struct channel_end *end);
/* The second half of that, for a peer that is known to be missing. */
int channel_check_wait(struct channel_end *end);
/* Learn who the peer is now, as a move changes it. */
void channel_learn_peer(struct channel_end *end);
bool channel_has_peer(const struct channel_end *end);
/* For how many milliseconds a move has left it without a peer, or -1. */
s64 channel_alone_ms(struct channel_end *end);
/* As channel_check_peer(), but it waits for one. */
int channel_wait(struct channel_end *end);
/* --timeout, in milliseconds, or UNSET. */
u64 channel_timeout(void);
/* How long a silent peer still counts as alive, in milliseconds. */
int channel_peer_timeout(void);

/* How many messages of @size bytes to handle at once. */
unsigned int channel_batch(u64 size);
u64 channel_stat(const struct channel_end *end, enum riovc_stat stat);
/* Add to a report which paths the channel takes, and why. */
void channel_put_path(const struct channel_end *end,
		      struct json_object *record);

#endif
