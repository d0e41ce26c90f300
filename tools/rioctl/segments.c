// SPDX-License-Identifier: MIT
#include <sys/uio.h>
#include <unistd.h>

#include "tools/rioctl/segments.h"

/*
 * A pipe moves 64 KiB at most, so listing much more of a long message for each
 * call would be wasted.
 */
#define VECTOR_SIZE 128
#define COPY_SIZE (256U << 10)

static int fill_vector(const struct segments *segments, struct iovec *vector)
{
	const struct riovc_buf *segment = segments->segment;
	size_t offset = segments->offset;
	int count = 0;

	for (unsigned int i = segments->done; i < segments->count; i++) {
		for (segment = segment ?: segments->bufs[i]; segment;
		     segment = riovc_buf_next(segment)) {
			vector[count++] = (struct iovec){
				.iov_base = (u8 *)riovc_buf_data(segment) +
					    offset,
				.iov_len = riovc_buf_size(segment) - offset,
			};
			offset = 0;
			if (count == VECTOR_SIZE)
				return count;
		}
	}
	return count;
}

static void next_buffer(struct segments *segments)
{
	segments->done++;
	segments->partial = 0;
	segments->segment = NULL;
	segments->offset = 0;
}

void segments_advance(struct segments *segments, size_t bytes)
{
	while (segments->done < segments->count) {
		const struct riovc_buf *segment =
			segments->segment ?: segments->bufs[segments->done];
		const size_t left = riovc_buf_size(segment) - segments->offset;

		if (bytes < left) {
			segments->offset += bytes;
			segments->partial += bytes;
			return;
		}
		bytes -= left;
		segments->partial += left;
		segments->offset = 0;
		segments->segment = riovc_buf_next(segment);
		if (!segments->segment)
			next_buffer(segments);
	}
}

static ssize_t move(struct segments *segments, int fd,
		    ssize_t (*call)(int, const struct iovec *, int))
{
	struct iovec vector[VECTOR_SIZE];
	const ssize_t bytes = call(fd, vector, fill_vector(segments, vector));

	if (bytes > 0)
		segments_advance(segments, bytes);
	return bytes;
}

ssize_t segments_read(struct segments *segments, int fd)
{
	return move(segments, fd, readv);
}

static ssize_t write_copy(int fd, const struct iovec *vector, int count)
{
	static u8 copy[COPY_SIZE];
	size_t length = 0;

	for (int i = 0; i < count && length < COPY_SIZE; i++) {
		const size_t part = min_t(size_t, vector[i].iov_len,
					  COPY_SIZE - length);

		memcpy(copy + length, vector[i].iov_base, part);
		length += part;
	}
	return write(fd, copy, length);
}

/* Some file systems cannot write from a window, where direct messages lie. */
ssize_t segments_write(struct segments *segments, int fd)
{
	if (!segments->copying) {
		const ssize_t bytes = move(segments, fd, writev);

		if (bytes >= 0 || errno != EFAULT)
			return bytes;
		segments->copying = true;
	}
	return move(segments, fd, write_copy);
}

void segments_cut(struct segments *segments)
{
	if (!segments->partial)
		return;
	riovc_buf_trim(segments->bufs[segments->done], segments->partial);
	next_buffer(segments);
}

void segments_shift(struct segments *segments, unsigned int count)
{
	segments->count -= count;
	segments->done -= count;
	for (unsigned int i = 0; i < segments->count; i++)
		segments->bufs[i] = segments->bufs[i + count];
}
