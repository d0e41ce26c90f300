// SPDX-License-Identifier: MIT
/*
 * The blocking calls. They go through a buffer of the driver's, a piece at a
 * time, so that a transfer that outlives its call cannot reach the caller.
 */
#include <stdio.h>

#include <common/clock.h>

#include "lib/error.h"
#include "lib/raw/handle.h"
#include "lib/raw/image.h"

#define BOUNCE_SIZE (256U << 10)
#define COPY_FLAGS (RIOVC_RAW_WRITE_TYPE | RIOVC_RAW_SPLIT)
/* A packet ends at each multiple of this in the peer's addresses. */
#define PACKET_SIZE 256U
/* An FPGA core may hold no more responses than this, and stalls past them. */
#define ACKED_PACKETS_MAX 32

struct copy {
	struct riovc_raw *raw;
	int peer;
	u64 address;
	size_t length;
	u32 flags; /* as of a transfer */
	u32 info;
	const u8 *from; /* to write, or for a read to compare with */
	u8 *to;
	u64 deadline;
	u64 done; /* bytes */
	struct riovc_peer_limits limits;
	bool metered; /* keeps to the responses that the peer can hold */
};

static u64 deadline_after(int timeout_ms)
{
	if (timeout_ms < 0)
		return PORT_NEVER;
	return port_monotonic_now(NULL) + timeout_ms * NSEC_PER_MSEC;
}

static int milliseconds_left(const struct copy *copy)
{
	const u64 now = port_monotonic_now(NULL);

	if (copy->deadline == PORT_NEVER)
		return RIOVC_FOREVER;
	if (now >= copy->deadline)
		return RIOVC_NOWAIT;
	return (int)DIV_ROUND_UP(copy->deadline - now, NSEC_PER_MSEC);
}

/* By the call or else by the peer's limits; 0 if by neither. */
static u32 chosen_type(const struct copy *copy)
{
	return copy->flags & RIOVC_RAW_WRITE_TYPE ?: copy->limits.write_type;
}

/* For a write that must be acknowledged: @fallback, unless one was chosen. */
static void settle_type(struct copy *copy, u32 fallback)
{
	u32 type = chosen_type(copy);

	if (!type || type == RIOVC_RAW_POSTED)
		type = fallback;
	copy->flags |= type;
	copy->metered = type == RIOVC_RAW_ACK_ALL;
}

/* The rules that only a later piece would break are checked before the first. */
static int check(struct copy *copy, int timeout_ms)
{
	struct riovc_peer_limits *limits = &copy->limits;
	int error = raw_check_range(copy->address, copy->length);

	error = error ?: raw_check_info(copy->info);
	if (!error && timeout_ms == RIOVC_NOWAIT)
		error = fail(-EINVAL, "a blocking call cannot be RIOVC_NOWAIT");
	error = error ?: riovc_raw_get_limits(copy->raw, copy->peer, limits);
	if (error)
		return error;

	if (limits->alignment &&
	    (copy->address | copy->length) & (limits->alignment - 1))
		return fail(
			-EINVAL,
			"the peer's alignment is %u, so address and length must be multiples of it, not 0x%llx and %zu",
			limits->alignment, (unsigned long long)copy->address,
			copy->length);
	if (copy->flags & RIOVC_RAW_RING &&
	    chosen_type(copy) == RIOVC_RAW_POSTED)
		return fail(-EINVAL, "%s",
			    riovc_raw_cause_text(RIOVC_DMA_UNORDERED));
	return 0;
}

static int fail_piece(const struct copy *copy, size_t length, int error,
		      const char *why)
{
	return fail(error, "the %s of %zu bytes at 0x%llx of id %d failed: %s",
		    copy->flags & RIOVC_RAW_READ ? "read" : "write", length,
		    (unsigned long long)(copy->address + copy->done),
		    copy->peer, why);
}

static void drop_copier(struct riovc_raw *raw)
{
	riovc_raw_close(raw->copier);
	raw->copier = NULL;
}

static int get_copier(struct riovc_raw *raw)
{
	struct port *port = raw->queue.port, *sibling;
	int error;

	if (raw->copier)
		return 0;
	pthread_mutex_lock(&raw->queue.lock);
	error = port->ops->open_sibling(port, &sibling);
	pthread_mutex_unlock(&raw->queue.lock);
	error = error ?: raw_open_on(sibling, &raw->copier);
	/* The queue comes first, since its error names a missing service. */
	error = error ?: riovc_raw_submit(raw->copier, NULL, 0);
	error = error ?:
			riovc_mem_alloc(raw->copier, BOUNCE_SIZE, &raw->bounce);
	if (error)
		drop_copier(raw);
	return error;
}

static int transfer_piece(struct copy *copy, size_t length)
{
	const bool last = copy->done + length == copy->length;
	struct riovc_raw *raw = copy->raw;
	const struct riovc_raw_transfer transfer = {
		.address = copy->address + copy->done,
		.mem = raw->bounce,
		.length = length,
		.peer = copy->peer,
		.flags = copy->flags & ~(last ? 0 : RIOVC_RAW_RING),
		.info = copy->info,
	};
	struct riovc_raw_completion completion;
	int result = riovc_raw_submit(raw->copier, &transfer, 1);

	if (result < 0)
		return result;
	result = riovc_raw_reap(raw->copier, &completion, 1,
				milliseconds_left(copy));
	/* An engine may still have the buffer, which the driver then keeps. */
	if (result < 0 || completion.cause == RIOVC_DMA_STUCK)
		drop_copier(raw);
	if (result == -EAGAIN || result == -ETIMEDOUT)
		return fail_piece(copy, length, -ETIMEDOUT,
				  "it did not end within the time-out");
	if (result < 0)
		return result;
	if (completion.status)
		return fail_piece(copy, length, completion.status,
				  riovc_raw_cause_text(completion.cause));
	return 0;
}

static int compare(struct copy *copy, const u8 *read, size_t length)
{
	const u8 *image = copy->from + copy->done;
	size_t at = 0;

	if (!memcmp(read, image, length))
		return 0;
	while (at < length - 1 && read[at] == image[at])
		at++;
	copy->done += at;
	return fail(
		-EBADMSG,
		"byte %llu of the image is 0x%02x, but 0x%llx of id %d reads back as 0x%02x",
		(unsigned long long)copy->done, image[at],
		(unsigned long long)(copy->address + copy->done), copy->peer,
		read[at]);
}

static u32 piece_limit(const struct copy *copy)
{
	const u32 skew = (copy->address + copy->done) % PACKET_SIZE;

	if (!copy->metered)
		return BOUNCE_SIZE;
	if (!copy->limits.in_flight)
		return ACKED_PACKETS_MAX * PACKET_SIZE - skew;
	/* The driver cuts by bytes, which off a boundary is one packet more. */
	return skew ? PACKET_SIZE - skew : BOUNCE_SIZE;
}

static int move_piece(struct copy *copy)
{
	const size_t length = min_t(u64, copy->length - copy->done,
				    piece_limit(copy));
	u8 *bounce = riovc_mem_data(copy->raw->bounce);
	const bool read = copy->flags & RIOVC_RAW_READ;
	int error;

	if (!read)
		memcpy(bounce, copy->from + copy->done, length);
	error = transfer_piece(copy, length);
	if (!error && read && copy->from)
		error = compare(copy, bounce, length);
	else if (!error && read)
		memcpy(copy->to + copy->done, bounce, length);
	if (!error)
		copy->done += length;
	return error;
}

static int take_turn(const struct copy *copy)
{
	pthread_mutex_t *lock = &copy->raw->copy_lock;
	const struct timespec until = to_timespec(copy->deadline);

	if (copy->deadline == PORT_NEVER ?
		    pthread_mutex_lock(lock) :
		    pthread_mutex_clocklock(lock, CLOCK_MONOTONIC, &until))
		return fail_piece(
			copy, copy->length, -ETIMEDOUT,
			"other calls had the handle until the time-out");
	return 0;
}

static int move(struct copy *copy)
{
	int error = take_turn(copy);

	if (error)
		return error;
	error = get_copier(copy->raw);
	while (!error && copy->done < copy->length)
		error = move_piece(copy);
	pthread_mutex_unlock(&copy->raw->copy_lock);
	return error;
}

static int check_and_move(struct copy *copy, u32 flags, int timeout_ms)
{
	int error = raw_check_flags(flags, COPY_FLAGS);

	copy->flags |= flags;
	copy->deadline = deadline_after(timeout_ms);
	error = error ?: check(copy, timeout_ms);
	if (error)
		return error;
	/* A doorbell tells the peer that the data is whole. */
	if (copy->flags & RIOVC_RAW_RING)
		settle_type(copy, RIOVC_RAW_ACK_ALL);
	return move(copy);
}

int riovc_raw_read(struct riovc_raw *raw, int peer, uint64_t address,
		   void *data, size_t length, unsigned int flags,
		   int timeout_ms)
{
	struct copy copy = { raw,    peer,	     address,
			     length, RIOVC_RAW_READ, .to = data };

	return check_and_move(&copy, flags, timeout_ms);
}

int riovc_raw_write(struct riovc_raw *raw, int peer, uint64_t address,
		    const void *data, size_t length, unsigned int flags,
		    int timeout_ms)
{
	struct copy copy = { raw, peer, address, length, .from = data };

	return check_and_move(&copy, flags, timeout_ms);
}

int riovc_raw_write_ring(struct riovc_raw *raw, int peer, uint64_t address,
			 const void *data, size_t length, unsigned int flags,
			 unsigned int info, int timeout_ms)
{
	struct copy copy = { raw,  peer,	address, length, RIOVC_RAW_RING,
			     info, .from = data };

	return check_and_move(&copy, flags, timeout_ms);
}

const char *riovc_step_name(enum riovc_step step)
{
	static const char *const names[] = {
		[RIOVC_STEP_NOT_REACHED] = "not reached",
		[RIOVC_STEP_SKIPPED] = "skipped",
		[RIOVC_STEP_DONE] = "done",
		[RIOVC_STEP_FAILED] = "failed",
	};

	return (size_t)step < ARRAY_SIZE(names) ? names[step] : "unknown";
}

static enum riovc_step outcome(int error)
{
	return error ? RIOVC_STEP_FAILED : RIOVC_STEP_DONE;
}

static int write_image(struct copy *copy, u32 flags, int timeout_ms)
{
	int error = raw_check_flags(flags, COPY_FLAGS | RIOVC_LOAD_NO_VERIFY);

	if (!error && (flags & RIOVC_RAW_WRITE_TYPE) == RIOVC_RAW_POSTED)
		error = fail(
			-EINVAL,
			"a load needs an acknowledged write type, not posted");
	error = error ?: check(copy, timeout_ms);
	error = error ?: raw_check_image(copy->from, copy->length);
	if (error)
		return error;
	/* With no reading back, only a response shows that a packet arrived. */
	settle_type(copy, flags & RIOVC_LOAD_NO_VERIFY ? RIOVC_RAW_ACK_ALL :
							 RIOVC_RAW_ACK_LAST);
	return move(copy);
}

int riovc_raw_load(struct riovc_raw *raw, int peer, uint64_t address,
		   const void *image, size_t length, unsigned int flags,
		   int info, struct riovc_load_report *report, int timeout_ms)
{
	struct copy copy = {
		.raw = raw,
		.peer = peer,
		.address = address,
		.length = length,
		.flags = flags & COPY_FLAGS,
		.info = info == RIOVC_NO_DOORBELL ? 0 : info,
		.from = image,
		.deadline = deadline_after(timeout_ms),
	};
	int error = write_image(&copy, flags, timeout_ms);

	*report = (struct riovc_load_report){ .written = outcome(error),
					      .bytes_written = copy.done };
	if (error)
		return error;

	report->verified = RIOVC_STEP_SKIPPED;
	if (!(flags & RIOVC_LOAD_NO_VERIFY)) {
		copy.flags = RIOVC_RAW_READ | (flags & RIOVC_RAW_SPLIT);
		copy.metered = false;
		copy.done = 0;
		error = move(&copy);
		report->verified = outcome(error);
		report->bytes_verified = copy.done;
		if (error)
			return error;
	}

	report->doorbell_issued = RIOVC_STEP_SKIPPED;
	if (info != RIOVC_NO_DOORBELL) {
		error = riovc_raw_ring(raw, peer, info);
		report->doorbell_issued = outcome(error);
	}
	return error;
}
