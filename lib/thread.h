/* SPDX-License-Identifier: MIT */
#ifndef RIOVC_LIB_THREAD_H
#define RIOVC_LIB_THREAD_H

#include <pthread.h>

/* A thread of the library's own. It gets none of the application's signals. */
int thread_start(pthread_t *thread, const char *name,
		 void *(*run)(void *argument), void *argument);

#endif
