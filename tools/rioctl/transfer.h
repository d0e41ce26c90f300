/* SPDX-License-Identifier: MIT */
/* What the verbs `send` and `recv` share: signals, progress and last words. */
#ifndef RIOCTL_TRANSFER_H
#define RIOCTL_TRANSFER_H

#include "tools/rioctl/segments.h"

struct transfer;

/* A channel or a group. */
struct carrier {
	int (*open)(struct transfer *transfer, const char *name,
		    const char *peer);
	/* Set end.connected, or fail if --timeout has passed. */
	int (*check_peers)(struct transfer *transfer);
	/* Bring the transfer's figures, and end.peer_label, up to date. */
	void (*update)(struct transfer *transfer);
	/* Add its own keys to a report. */
	void (*describe)(const struct transfer *transfer,
			 struct json_object *record);
};

struct transfer {
	const struct carrier *carrier;
	struct channel_end end;
	struct segments segments;
	bool sending;
	/* Written out by a receiver; acknowledged to a sender. */
	u64 bytes;
	u64 messages;
	u64 in_doubt; /* bytes; UNSET if the carrier counts them all as sent */
	/* For the progress report. */
	const char *state;
	u64 repeats; /* frames sent again or received twice, or UNSET */
	bool on_terminal;
	u64 started_ns;
	u64 reported_ns;
	u64 reported_bytes;
};

extern const struct setting transfer_settings[];
extern const struct verb vc_send_verb;
extern const struct verb vc_recv_verb;

/* Open the carrier, call @move, and free the carrier. */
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

extern const struct carrier vc_carrier;

/* As transfer_broken(), with the errors that are about a channel's peer. */
int vc_broken(struct transfer *transfer, int error);
/* Fails if a move has left this end without a peer for --timeout. */
int vc_check_successor(struct transfer *transfer);
/* What the HOST has done to this end, as a clause; else NULL. */
const char *vc_fate(const struct transfer *transfer);

#endif
