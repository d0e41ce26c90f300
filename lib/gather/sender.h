/* SPDX-License-Identifier: MIT */
/* A software source, whose frames leave by DMA or by way of a simulated FPGA. */
#ifndef RIOVC_LIB_GATHER_SENDER_H
#define RIOVC_LIB_GATHER_SENDER_H

#include "lib/gather/station.h"

/* All but open() are called under the sender's lock, and never wait for credit. */
struct gather_outlet {
	size_t size; /* of the structure that starts with the sender */
	int (*open)(struct riovc_gather_sender *sender,
		    const struct gather_opener *opener,
		    const struct riovc_gather_sending *sending);
	/* Take a checked frame, or give -EAGAIN. */
	int (*offer)(struct riovc_gather_sender *sender,
		     const struct riovc_gather_frame *frame, bool more);
	/* Send what waits, and do what is due. */
	int (*tend)(struct riovc_gather_sender *sender);
	/* After tend(): 0 once a flush is over, else -EAGAIN. */
	int (*settled)(struct riovc_gather_sender *sender);
	/* Optional; also after open() has failed. */
	void (*close)(struct riovc_gather_sender *sender);
};

struct riovc_gather_sender {
	struct gather_station station;
	const struct gather_outlet *outlet;
	pthread_mutex_t lock;
	struct riovc_gather_source source; /* without its rings */
	struct riovc_gather_sender_stats stats;
	u32 sequence;
};

extern const struct gather_outlet gather_dma_outlet;
extern const struct gather_outlet gather_fpga_outlet;

#endif
