/* SPDX-License-Identifier: MIT */
/*
 * What a receiver and a sender both stand on: their mports, the health of
 * these, and a thread that does their periodic work.
 */
#ifndef RIOVC_LIB_GATHER_STATION_H
#define RIOVC_LIB_GATHER_STATION_H

#include "lib/gather/wire.h"
#include "lib/raw/handle.h"

#define GATHER_MPORTS_MAX 8
#define GATHER_WINDOW_MIN 0x1000U

/* As port_open(). */
struct gather_opener {
	int (*open)(void *user, const char *mport, struct port **port);
	void *user;
};

extern const struct gather_opener gather_usual_opener;

/* The public calls that open, on the ports of @opener. */
int gather_open_on(const struct gather_opener *opener,
		   const struct riovc_gather_config *config,
		   struct riovc_gather **gather);
int gather_sender_open_on(const struct gather_opener *opener,
			  const struct riovc_gather_sending *sending,
			  struct riovc_gather_sender **sender);

enum gather_health {
	GATHER_HEALTHY,
	GATHER_DEGRADED,
	GATHER_DOWN,
};

struct gather_mport {
	struct riovc_raw *raw;
	struct riovc_db *db; /* a receiver's */
	int fd; /* that wakes the thread, or -1 */
	bool bonded; /* its health matters */
	bool gone;
	u32 widest; /* lanes, so far */
	u32 health; /* enum gather_health; read without a lock */
};

struct gather_station {
	struct gather_mport mports[GATHER_MPORTS_MAX];
	u32 mport_count;
	u64 period; /* the shortest of its sources' */
	u64 health_due;

	int (*tend)(struct gather_station *station);
	pthread_t thread;
	int stop_fd; /* -1 without a thread */
	pthread_mutex_t lock; /* of what follows */
	pthread_cond_t tended;
	u32 rounds;
	int error;
};

/* It sets the last error, as do all below that return one. */
int gather_check_source(const struct riovc_gather_source *source);

static inline u64 gather_period(const struct riovc_gather_source *source)
{
	return (source->period_us ?: RIOVC_GATHER_PERIOD_US) * NSEC_PER_USEC;
}

void gather_station_init(struct gather_station *station,
			 int (*tend)(struct gather_station *station));
/* The mport that @ring names, opened if need be. */
int gather_station_attach(struct gather_station *station,
			  const struct gather_opener *opener,
			  const struct riovc_gather_ring *ring,
			  struct gather_mport **mport);
/* Have a thread call tend() each period, and when a descriptor is readable. */
int gather_station_start(struct gather_station *station);
void gather_station_stop(struct gather_station *station);
/* Also ends the thread. */
void gather_station_close(struct gather_station *station);

u64 gather_station_now(const struct gather_station *station);
/* For tend(): look at the ports of bonds, once a period. */
void gather_station_examine(struct gather_station *station, u64 now);
/* For tend(): -ENODEV once every mport is gone. */
int gather_station_lose(struct gather_station *station,
			struct gather_mport *mport);

struct gather_wait {
	u64 deadline;
	u32 rounds; /* that had been tended before the caller's latest try */
	int timeout_ms;
};

int gather_wait_begin(struct gather_station *station, int timeout_ms,
		      struct gather_wait *wait);
/* Until the thread has tended again, or for @most nanoseconds. */
int gather_wait(struct gather_station *station, struct gather_wait *wait,
		u64 most);

#endif
