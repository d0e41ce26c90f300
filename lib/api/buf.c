// SPDX-License-Identifier: MIT
/* The calls on a buffer that the application holds. */
#include "lib/api/context.h"
#include "lib/error.h"

static struct riovc_context *context_of_buf(const struct riovc_buf *buf)
{
	return container_of(buf->cache, struct riovc_context, engine.mblks);
}

void riovc_release_batch(struct riovc_buf *const *bufs, unsigned int count)
{
	struct riovc_context *context;

	if (!count)
		return;
	context = context_of_buf(bufs[0]);
	context_enter(context, RIOVC_NOWAIT);
	message_release_batch(bufs, count);
	context_leave(context);
}

void riovc_release(struct riovc_buf *buf)
{
	if (buf)
		riovc_release_batch(&buf, 1);
}

size_t riovc_buf_length(const struct riovc_buf *buf)
{
	return buf->length;
}

void *riovc_buf_data(const struct riovc_buf *segment)
{
	return segment->cluster->data;
}

size_t riovc_buf_size(const struct riovc_buf *segment)
{
	return segment->size;
}

struct riovc_buf *riovc_buf_next(const struct riovc_buf *segment)
{
	return segment->next;
}

static int check_held(const struct riovc_buf *buf)
{
	return buf->flags & MBLK_HELD ?
		       0 :
		       fail(-EINVAL,
			    "the buffer is sent, released, or a later segment");
}

int riovc_buf_trim(struct riovc_buf *buf, size_t length)
{
	struct riovc_context *context = context_of_buf(buf);
	const int error = check_held(buf);

	if (error)
		return error;
	if (length > buf->length)
		return fail(-EINVAL, "a buffer of %u bytes cannot grow to %zu",
			    buf->length, length);

	/* With no segment to free, nothing is touched that others share. */
	if (!buf->next) {
		mblk_trim(buf, length);
		return 0;
	}
	context_enter(context, RIOVC_NOWAIT);
	mblk_trim(buf, length);
	context_leave(context);
	return 0;
}

int riovc_buf_clone(const struct riovc_buf *buf, struct riovc_buf **clone)
{
	struct riovc_context *context = context_of_buf(buf);
	const int error = check_held(buf);

	if (error)
		return error;
	pthread_mutex_lock(&context->lock);
	*clone = mblk_clone(buf);
	if (*clone)
		(*clone)->flags = MBLK_HELD;
	pthread_mutex_unlock(&context->lock);
	return *clone ? 0 : fail_memory();
}
