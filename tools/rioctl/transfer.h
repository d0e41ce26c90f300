/* SPDX-License-Identifier: MIT */
/* What `vc send` and `vc recv` share: signals, progress and the last words. */
#ifndef RIOCTL_TRANSFER_H
#define RIOCTL_TRANSFER_H

#include "tools/rioctl/segments.h"

struct transfer {
	struct channel_end end;
	struct segments segments;
	bool sending;
	/* Written out by a receiver; acknowledged to a sender. */
	u64 bytes;
	u64 messages;
	/* For the progress report. */
	bool on_terminal;
	u64 started_ns;
	u64 reported_ns;
	u64 reported_bytes;
};

extern const struct setting transfer_settings[];
extern const struct verb vc_send_verb;
extern const struct verb vc_recv_verb;

/* Open the channel, call @move, and free the channel. */
int transfer_run(struct transfer *transfer, const char *name, const char *peer,
		 int (*move)(struct transfer *transfer));

/* Call between waits. It fails after a signal, or if no peer came in time. */
int transfer_tick(struct transfer *transfer);

/*
 * After a read or write that set errno: whether to try it again. It waits a
 * while if the descriptor is a non-blocking one.
 */
bool transfer_may_retry(int fd, short events);

/* Say why the transfer ends early, and how much is known to have arrived. */
__printf(3, 4) int transfer_fail(struct transfer *transfer, int status,
				 const char *format, ...);
/* The same for an @error of the library. */
int transfer_broken(struct transfer *transfer, int error);

#endif
