// SPDX-License-Identifier: MIT
#include <stdio.h>

#include <common/clock.h>

#include "tools/common/signals.h"

const int usual_endings[] = { SIGHUP, SIGINT, SIGTERM, 0 };

static _Atomic int signalled;

void signals_handle(const int *signals, const struct sigaction *action)
{
	struct sigaction before;

	for (; *signals; signals++)
		if (!sigaction(*signals, NULL, &before) &&
		    before.sa_handler != SIG_IGN)
			sigaction(*signals, action, NULL);
}

static void note_signal(int number)
{
	signalled = true;
}

void signals_note(const int *signals, int flags)
{
	const struct sigaction action = { .sa_handler = note_signal,
					  .sa_flags = flags };

	signals_handle(signals, &action);
}

bool interrupted(void)
{
	return signalled;
}

void listener_ready(void)
{
	/* A second signal ends a listener whose output is blocked. */
	signals_note(usual_endings, SA_RESTART | SA_RESETHAND);
	fputs("ready\n", stderr);
}

int listener_patience(u64 since_ns, u64 limit_ms)
{
	const u64 waited_ms = (clock_ns() - since_ns) / NSEC_PER_MSEC;

	if (interrupted() || waited_ms >= limit_ms)
		return 0;
	return (int)min_t(u64, limit_ms - waited_ms, TICK_MS);
}
