// SPDX-License-Identifier: MIT
#include <signal.h>

#include "lib/error.h"
#include "lib/thread.h"

int thread_start(pthread_t *thread, const char *name,
		 void *(*run)(void *argument), void *argument)
{
	sigset_t all, saved;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &saved);
	error = pthread_create(thread, NULL, run, argument);
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	if (error)
		return fail(-error, "cannot start a thread: %s",
			    strerror(error));
	pthread_setname_np(*thread, name);
	return 0;
}
