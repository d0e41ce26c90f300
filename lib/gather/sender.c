// SPDX-License-Identifier: MIT
/* The calls on a software source: checking, locking and waiting. */
#include <stdlib.h>

#include "lib/error.h"
#include "lib/gather/sender.h"

/* Credit comes with no doorbell, so a sender that waits for it looks. */
#define NAP_MIN_NS (20 * NSEC_PER_USEC)
#define NAP_MAX_NS (4 * NSEC_PER_MSEC)

int riovc_gather_sender_tend(struct riovc_gather_sender *sender)
{
	int error;

	pthread_mutex_lock(&sender->lock);
	error = sender->outlet->tend(sender);
	pthread_mutex_unlock(&sender->lock);
	return error;
}

/* Other errors are for the next call to meet, in the thread that can report them. */
static int tend(struct gather_station *station)
{
	const int error = riovc_gather_sender_tend(
		container_of(station, struct riovc_gather_sender, station));

	return error == -ENODEV ? error : 0;
}

static int check_sending(const struct riovc_gather_sending *sending)
{
	if (!sending->source)
		return fail(-EINVAL, "a sender needs a source");
	if (!raw_is_zero(sending->reserved, ARRAY_SIZE(sending->reserved)))
		return fail(-EINVAL, "reserved fields must be zero");
	return raw_check_flags(sending->flags, RIOVC_GATHER_POLLED | RIOVC_GATHER_FPGA) ?:
		       gather_check_source(sending->source);
}

int gather_sender_open_on(const struct gather_opener *opener,
			  const struct riovc_gather_sending *sending,
			  struct riovc_gather_sender **result)
{
	const struct gather_outlet *outlet =
		sending->flags & RIOVC_GATHER_FPGA ? &gather_fpga_outlet :
						     &gather_dma_outlet;
	struct riovc_gather_sender *sender;
	int error = check_sending(sending);

	if (error)
		return error;
	sender = calloc(1, outlet->size);
	if (!sender)
		return fail_memory();
	gather_station_init(&sender->station, tend);
	pthread_mutex_init(&sender->lock, NULL);
	sender->station.period = gather_period(sending->source);
	sender->outlet = outlet;
	sender->source = *sending->source;
	sender->source.rings = NULL;
	sender->sequence = sending->sequence;

	error = outlet->open(sender, opener, sending);
	if (!error && !(sending->flags & RIOVC_GATHER_POLLED))
		error = gather_station_start(&sender->station);
	if (error)
		riovc_gather_sender_close(sender);
	else
		*result = sender;
	return error;
}

int riovc_gather_sender_open(const struct riovc_gather_sending *sending,
			     struct riovc_gather_sender **sender)
{
	return gather_sender_open_on(&gather_usual_opener, sending, sender);
}

void riovc_gather_sender_close(struct riovc_gather_sender *sender)
{
	if (!sender)
		return;
	gather_station_stop(&sender->station);
	if (sender->outlet->close)
		sender->outlet->close(sender);
	gather_station_close(&sender->station);
	pthread_mutex_destroy(&sender->lock);
	free(sender);
}

static int try_send(struct riovc_gather_sender *sender,
		    struct riovc_gather_frame *frame, bool more)
{
	int error;

	frame->sequence = sender->sequence;
	error = sender->outlet->offer(sender, frame, more);
	if (error == -EAGAIN)
		error = sender->outlet->tend(sender) ?:
				sender->outlet->offer(sender, frame, more);
	if (error)
		return error;
	sender->sequence++;
	sender->stats.frames++;
	sender->stats.bytes += frame->length;
	return 0;
}

/* Send @frame, or with none flush. */
static int persist(struct riovc_gather_sender *sender,
		   struct riovc_gather_frame *frame, bool more, int timeout_ms)
{
	struct gather_wait wait;
	int error = gather_wait_begin(&sender->station, timeout_ms, &wait);

	for (u64 nap = NAP_MIN_NS; !error;
	     nap = min_t(u64, 2 * nap, NAP_MAX_NS)) {
		pthread_mutex_lock(&sender->lock);
		if (frame)
			error = try_send(sender, frame, more);
		else
			error = sender->outlet->tend(sender) ?:
					sender->outlet->settled(sender);
		pthread_mutex_unlock(&sender->lock);
		if (error != -EAGAIN)
			break;
		error = gather_wait(&sender->station, &wait, nap);
	}
	return error;
}

int riovc_gather_send(struct riovc_gather_sender *sender,
		      const struct riovc_gather_frame *frame,
		      unsigned int flags, int timeout_ms)
{
	struct riovc_gather_frame ours = *frame;
	int error;

	ours.source = sender->source.card;
	error = raw_check_flags(flags, RIOVC_GATHER_MORE) ?:
			gather_check_frame(&ours);
	return error ?: persist(sender, &ours, flags, timeout_ms);
}

int riovc_gather_flush(struct riovc_gather_sender *sender, int timeout_ms)
{
	return persist(sender, NULL, false, timeout_ms);
}

void riovc_gather_sender_stat(struct riovc_gather_sender *sender,
			      struct riovc_gather_sender_stats *stats)
{
	pthread_mutex_lock(&sender->lock);
	*stats = sender->stats;
	pthread_mutex_unlock(&sender->lock);
}
