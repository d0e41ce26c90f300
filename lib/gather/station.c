// SPDX-License-Identifier: MIT
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <common/clock.h>
#include <riovc/link.h>

#include "lib/error.h"
#include "lib/gather/station.h"
#include "lib/thread.h"

/* A look at a port reads dozens of registers. */
#define EXAMINE_MIN_NS NSEC_PER_MSEC

static int open_usual(void *user, const char *mport, struct port **port)
{
	return port_open(mport, port);
}

const struct gather_opener gather_usual_opener = { open_usual, NULL };

static int check_ring(const struct riovc_gather_ring *ring)
{
	int error;

	if (!is_power_of_2(ring->size) || ring->size < RIOVC_GATHER_RING_MIN ||
	    ring->size > RIOVC_GATHER_RING_MAX)
		return fail(
			-EINVAL,
			"a ring's size is a power of two from 32 KiB to 256 MiB, not %u",
			ring->size);
	if (ring->address & (ring->size - 1))
		return fail(-EINVAL,
			    "a ring's address is a multiple of its size");
	if (ring->status % RIOVC_GATHER_STATUS_SIZE)
		return fail(-EINVAL, "a status address is a multiple of %d",
			    RIOVC_GATHER_STATUS_SIZE);
	if (!raw_is_zero(ring->reserved, ARRAY_SIZE(ring->reserved)))
		return fail(-EINVAL, "reserved fields must be zero");
	error = raw_check_range(ring->address, ring->size);
	error = error ?:
			raw_check_range(ring->status, RIOVC_GATHER_STATUS_SIZE);
	error = error ?: raw_check_info(ring->doorbell);
	if (error || ring->credit == RIOVC_GATHER_NO_CREDIT)
		return error;
	if (ring->credit % sizeof(struct gather_update))
		return fail(-EINVAL, "a credit address is a multiple of 8");
	return raw_check_range(ring->credit, sizeof(struct gather_update));
}

int gather_check_source(const struct riovc_gather_source *source)
{
	int error = 0;

	if (source->card >= RIOVC_GATHER_CARDS)
		return fail(-EINVAL, "a source card is 0 to 15, not %u",
			    source->card);
	if (source->host_card >= RIOVC_GATHER_CARDS &&
	    source->host_card != RIOVC_GATHER_TO_ALL)
		return fail(-EINVAL,
			    "the host's card is 0 to 15, or 0xff for all");
	if (source->period_us &&
	    (source->period_us < RIOVC_GATHER_PERIOD_MIN_US ||
	     source->period_us > RIOVC_GATHER_PERIOD_MAX_US))
		return fail(-EINVAL, "a period is %d to %d microseconds",
			    RIOVC_GATHER_PERIOD_MIN_US,
			    RIOVC_GATHER_PERIOD_MAX_US);
	if (!source->rings || !source->ring_count ||
	    source->ring_count > RIOVC_GATHER_RINGS_MAX)
		return fail(-EINVAL, "a source has 1 to %d rings",
			    RIOVC_GATHER_RINGS_MAX);
	if (source->rings->spare)
		return fail(-EINVAL, "a source's first ring cannot be a spare");
	if (!raw_is_zero(source->reserved, ARRAY_SIZE(source->reserved)))
		return fail(-EINVAL, "reserved fields must be zero");

	for (u32 i = 0; !error && i < source->ring_count; i++) {
		if ((source->rings[i].credit == RIOVC_GATHER_NO_CREDIT) !=
		    (source->rings->credit == RIOVC_GATHER_NO_CREDIT))
			return fail(
				-EINVAL,
				"either all rings of a source take credit, or none");
		error = check_ring(&source->rings[i]);
	}
	return error;
}

void gather_station_init(struct gather_station *station,
			 int (*tend)(struct gather_station *station))
{
	station->period = U64_MAX;
	station->tend = tend;
	station->stop_fd = -1;
	pthread_mutex_init(&station->lock, NULL);
	pthread_cond_init(&station->tended, NULL);
}

int gather_station_attach(struct gather_station *station,
			  const struct gather_opener *opener,
			  const struct riovc_gather_ring *ring,
			  struct gather_mport **result)
{
	struct gather_mport *mport = station->mports;
	const struct gather_mport *end = mport + station->mport_count;
	struct riovc_raw *raw;
	struct port *port;
	const int error = opener->open(opener->user, ring->mport, &port) ?:
				  raw_open_on(port, &raw);

	if (error)
		return error;
	/* An mport has several names, and only one number. */
	while (mport < end &&
	       mport->raw->queue.info.mport != raw->queue.info.mport)
		mport++;
	if (mport < end) {
		riovc_raw_close(raw);
	} else if (station->mport_count < GATHER_MPORTS_MAX) {
		*mport = (struct gather_mport){ .raw = raw, .fd = -1 };
		station->mport_count++;
	} else {
		riovc_raw_close(raw);
		return fail(-EINVAL, "the rings may be on at most %d mports",
			    GATHER_MPORTS_MAX);
	}
	*result = mport;
	return raw_check_peer(&mport->raw->queue, ring->peer);
}

u64 gather_station_now(const struct gather_station *station)
{
	struct port *port = station->mports->raw->queue.port;

	return port->ops->now(port);
}

static enum gather_health examine(struct gather_mport *mport)
{
	struct riovc_snapshot snapshot = { .site.port = RIOVC_PORT_ENTRY };
	enum riovc_link_state state;
	double lanes;

	if (raw_queue_call(&mport->raw->queue, RIOVC_IOC_SNAPSHOT, &snapshot))
		return mport->gone ? GATHER_DOWN : GATHER_HEALTHY;
	state = riovc_link_state(&snapshot);
	if (!riovc_link_passes(&snapshot) ||
	    state == RIOVC_LINK_MAINTENANCE_ONLY)
		return GATHER_DOWN;
	lanes = riovc_link_value(&snapshot, RIOVC_LINK_LANES);
	if (lanes > mport->widest)
		mport->widest = (u32)lanes;
	return state != RIOVC_LINK_OK || (lanes > 0 && lanes < mport->widest) ?
		       GATHER_DEGRADED :
		       GATHER_HEALTHY;
}

void gather_station_examine(struct gather_station *station, u64 now)
{
	if (now < station->health_due)
		return;
	station->health_due = now + max_t(u64, station->period, EXAMINE_MIN_NS);
	for (u32 i = 0; i < station->mport_count; i++)
		if (station->mports[i].bonded)
			WRITE_ONCE(station->mports[i].health,
				   examine(&station->mports[i]));
}

int gather_station_lose(struct gather_station *station,
			struct gather_mport *mport)
{
	WRITE_ONCE(mport->gone, true);
	WRITE_ONCE(mport->health, GATHER_DOWN);
	for (u32 i = 0; i < station->mport_count; i++)
		if (!READ_ONCE(station->mports[i].gone))
			return 0;
	return fail(-ENODEV, "the mport is gone");
}

/* False once the thread is to end. */
static bool doze(const struct gather_station *station, u64 until)
{
	struct pollfd fds[1 + GATHER_MPORTS_MAX] = { { station->stop_fd, POLLIN,
						       0 } };
	const u64 now = gather_station_now(station);
	const struct timespec left =
		to_timespec(until - min_t(u64, now, until));

	for (u32 i = 0; i < station->mport_count; i++) {
		const struct gather_mport *mport = &station->mports[i];

		fds[1 + i].fd = READ_ONCE(mport->gone) ? -1 : mport->fd;
		fds[1 + i].events = POLLIN;
	}
	ppoll(fds, 1 + station->mport_count, &left, NULL);
	return !fds[0].revents;
}

static void *run(void *argument)
{
	struct gather_station *station = argument;
	u64 now;
	int error;

	/* Twice a period, so that what falls due just after a round is not late. */
	do {
		now = gather_station_now(station);
		error = station->tend(station);
		pthread_mutex_lock(&station->lock);
		station->rounds++;
		station->error = error;
		pthread_cond_broadcast(&station->tended);
		pthread_mutex_unlock(&station->lock);
	} while (!error && doze(station, now + station->period / 2));
	return NULL;
}

int gather_station_start(struct gather_station *station)
{
	int error;

	station->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (station->stop_fd < 0)
		return fail_errno("cannot make an eventfd");
	error = thread_start(&station->thread, "riovc-gather", run, station);
	if (error) {
		close(station->stop_fd);
		station->stop_fd = -1;
	}
	return error;
}

void gather_station_stop(struct gather_station *station)
{
	if (station->stop_fd < 0)
		return;
	eventfd_write(station->stop_fd, 1);
	pthread_join(station->thread, NULL);
	close(station->stop_fd);
	station->stop_fd = -1;
}

void gather_station_close(struct gather_station *station)
{
	gather_station_stop(station);
	for (u32 i = 0; i < station->mport_count; i++) {
		riovc_db_close(station->mports[i].db);
		riovc_raw_close(station->mports[i].raw);
	}
	pthread_cond_destroy(&station->tended);
	pthread_mutex_destroy(&station->lock);
}

int gather_wait_begin(struct gather_station *station, int timeout_ms,
		      struct gather_wait *wait)
{
	*wait = (struct gather_wait){ .deadline = U64_MAX,
				      .timeout_ms = timeout_ms };
	if (timeout_ms == RIOVC_NOWAIT)
		return 0;
	if (station->stop_fd < 0)
		return fail(-EINVAL,
			    "a polled handle cannot wait; use RIOVC_NOWAIT");
	if (timeout_ms > 0)
		wait->deadline = gather_station_now(station) +
				 timeout_ms * NSEC_PER_MSEC;
	pthread_mutex_lock(&station->lock);
	wait->rounds = station->rounds;
	pthread_mutex_unlock(&station->lock);
	return 0;
}

int gather_wait(struct gather_station *station, struct gather_wait *wait,
		u64 most)
{
	const u64 now = gather_station_now(station);
	struct timespec until;
	int error = 0;

	pthread_mutex_lock(&station->lock);
	if (station->error)
		error = fail(station->error, "the mport is gone");
	else if (wait->timeout_ms == RIOVC_NOWAIT)
		error = -EAGAIN;
	else if (now >= wait->deadline)
		error = -ETIMEDOUT;
	if (!error && station->rounds == wait->rounds) {
		until = to_timespec(port_monotonic_now(NULL) +
				    min_t(u64, most, wait->deadline - now));
		pthread_cond_clockwait(&station->tended, &station->lock,
				       CLOCK_MONOTONIC, &until);
	}
	wait->rounds = station->rounds;
	pthread_mutex_unlock(&station->lock);
	return error;
}
