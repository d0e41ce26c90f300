/* SPDX-License-Identifier: MIT */
/* Signals that ask a command to end, so that it can finish in order. */
#ifndef RIOCTL_SIGNALS_H
#define RIOCTL_SIGNALS_H

#include <signal.h>

#include <common/base.h>

/* Lists of signals end with 0. This one has SIGHUP, SIGINT and SIGTERM. */
extern const int usual_endings[];

/* One that the caller ignores, as nohup does, stays ignored. */
void signals_handle(const int *signals, const struct sigaction *action);

/* The same, with a handler that only makes interrupted() true. */
void signals_note(const int *signals, int flags);
bool interrupted(void);

#endif
