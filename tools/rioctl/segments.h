/* SPDX-License-Identifier: MIT */
/* A batch of buffers seen as one run of bytes, for readv() and writev(). */
#ifndef RIOCTL_SEGMENTS_H
#define RIOCTL_SEGMENTS_H

#include <riovc/riovc.h>

#include "tools/rioctl/channel.h"

struct segments {
	struct riovc_buf *bufs[CHANNEL_BATCH_MAX];
	unsigned int count;
	/* The position: these buffers are behind it, and part of the next. */
	unsigned int done;
	size_t partial;
	const struct riovc_buf *segment; /* NULL at the start of a buffer */
	size_t offset; /* in that segment */
	bool copying; /* the output has refused the buffers themselves */
};

/* One system call from the position, which it moves. Returns as they do. */
ssize_t segments_read(struct segments *segments, int fd);
ssize_t segments_write(struct segments *segments, int fd);

/* Move the position, also over any empty buffers that follow. */
void segments_advance(struct segments *segments, size_t bytes);
/* End the current buffer at the position. */
void segments_cut(struct segments *segments);
/* Forget the first @count buffers, which are behind the position. */
void segments_shift(struct segments *segments, unsigned int count);

#endif
