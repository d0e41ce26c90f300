/* SPDX-License-Identifier: MIT */
#ifndef RIOVC_LIB_GATHER_RECEIVER_H
#define RIOVC_LIB_GATHER_RECEIVER_H

#include "lib/gather/ring.h"
#include "lib/gather/station.h"

/* How a ring's card is reached. */
struct gather_way {
	struct gather_mport *mport;
	struct riovc_mem *update; /* a struct gather_update, for DMA */
	u64 credit;
	int peer;
	u32 in_flight; /* updates; whoever reaps counts them down */
};

struct gather_input {
	pthread_mutex_t lock; /* of the stream and its rings */
	struct gather_stream stream;
	struct gather_way ways[RIOVC_GATHER_RINGS_MAX];
	u32 served; /* bytes, wrapping; read and levelled without the lock */
} __aligned(64);

struct riovc_gather {
	struct gather_input inputs[RIOVC_GATHER_CARDS]; /* by card */
	struct gather_station station;
	pthread_mutex_t tend_lock;
	u32 cards; /* a bit for each that is a source */
	u32 flags;
};

int gather_tend(struct gather_station *station);

#endif
