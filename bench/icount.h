/* SPDX-License-Identifier: MIT */
/* Counting in a guest with --icount, where a nanosecond is an instruction. */
#ifndef RIOVC_BENCH_ICOUNT_H
#define RIOVC_BENCH_ICOUNT_H

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include <common/base.h>

#define ICOUNT_SIMULATOR "/sys/module/riovc_sim/parameters/"

/* The number after the first line of @path that starts with @label. */
static inline u64 icount_read(const char *path, const char *label)
{
	FILE *file = fopen(path, "re");
	char line[256];

	if (!file)
		err(2, "%s", path);
	while (fgets(line, sizeof(line), file)) {
		if (strncmp(line, label, strlen(label)) != 0)
			continue;
		fclose(file);
		return strtoull(line + strlen(label), NULL, 10);
	}
	errx(2, "%s has no '%s'", path, label);
}

static inline u64 icount_idle(void)
{
	return icount_read("/proc/timer_list", "  .idle_sleeptime :");
}

static inline u64 icount_now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static inline void icount_account(bool on)
{
	FILE *file = fopen(ICOUNT_SIMULATOR "account", "we");

	if (!file || fprintf(file, "%d\n", on) < 0 || fclose(file))
		err(2, ICOUNT_SIMULATOR "account");
}

/* The clock jumps ahead while the guest is idle, and that is taken out. */
static inline u64 icount_run(void (*run)(void *context), void *context)
{
	const u64 idle = icount_idle();
	const u64 start = icount_now();
	u64 elapsed;

	run(context);
	elapsed = icount_now() - start;
	return elapsed - (icount_idle() - idle);
}

/*
 * Print the cost of each of @run's @count operations, and the simulator's share
 * of it. Accounting costs instructions too, so it has a pass of its own.
 */
static inline void icount_report(const char *name, void (*run)(void *context),
				 void *context, unsigned int count)
{
	u64 total, simulator, accounted;

	if (sysconf(_SC_NPROCESSORS_ONLN) != 1)
		errx(1, "instructions can be counted on one CPU only");
	total = icount_run(run, context);

	simulator = icount_read(ICOUNT_SIMULATOR "cycles", "");
	icount_account(true);
	accounted = icount_run(run, context);
	icount_account(false);
	simulator = icount_read(ICOUNT_SIMULATOR "cycles", "") - simulator;

	printf("{\"name\": \"%s\", \"instructions\": %.1f, \"simulator\": %.3f}\n",
	       name, (double)total / count,
	       (double)simulator / (double)accounted);
}

#endif
