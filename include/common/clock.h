/* SPDX-License-Identifier: MIT */
/* Time as nanoseconds, in user space. Protocol logic is given the time. */
#ifndef RIOVC_COMMON_CLOCK_H
#define RIOVC_COMMON_CLOCK_H

#include <time.h>

#include <common/base.h>

static inline u64 ns_of_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static inline u64 clock_ns(void)
{
	return ns_of_clock(CLOCK_MONOTONIC);
}

/* Since the epoch. */
static inline u64 wall_ns(void)
{
	return ns_of_clock(CLOCK_REALTIME);
}

static inline struct timespec to_timespec(u64 ns)
{
	return (struct timespec){ .tv_sec = (time_t)(ns / NSEC_PER_SEC),
				  .tv_nsec = (long)(ns % NSEC_PER_SEC) };
}

#endif
