// SPDX-License-Identifier: MIT
#include "tools/rioctl/signals.h"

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
