/* SPDX-License-Identifier: MIT */
/* A transfer's data: from standard input into messages, and out of them. */
#ifndef RIOCTL_PUMP_H
#define RIOCTL_PUMP_H

#include "tools/rioctl/transfer.h"

extern u64 pump_exact_size;

#define PUMP_SIZE_SETTING                                                     \
	{                                                                     \
		"size", "BYTES", "make every message but the last this long", \
			VALUE_BYTES, .value = &pump_exact_size, .min = 1,     \
				     .max = CHANNEL_MESSAGE_MAX               \
	}

/* Where the input goes. */
struct outlet {
	/* These wait for one tick at most, and return as the library does. */
	int (*allocate)(struct transfer *transfer, size_t size,
			struct riovc_buf **bufs, unsigned int count);
	int (*send)(struct transfer *transfer, struct riovc_buf *const *bufs,
		    unsigned int count);
	/* Judge what they returned. */
	int (*after_wait)(struct transfer *transfer, int result);
	/* Called while there is no input. */
	int (*check_idle)(struct transfer *transfer);
};

/* Better said at the start than after a peer has come and been let down. */
int pump_check_input(void);
int pump_check_output(void);

size_t pump_message_size(void);
/* Until standard input ends. */
int pump_input(struct transfer *transfer, const struct outlet *outlet);

/* Write and release the transfer's segments. */
int pump_output(struct transfer *transfer, int fd);
/* After the last of them: fail if the file has not taken them all. */
int pump_sync_output(struct transfer *transfer, int fd);

#endif
