/* SPDX-License-Identifier: MIT */
/* Signals that ask a command to end, so that it can finish in order. */
#ifndef TOOLS_SIGNALS_H
#define TOOLS_SIGNALS_H

#include <signal.h>

#include <common/base.h>

/* How often a wait stops to look at the clock and at signals. */
#define TICK_MS 200

/* Lists of signals end with 0. This one has SIGHUP, SIGINT and SIGTERM. */
extern const int usual_endings[];

/* One that the caller ignores, as nohup does, stays ignored. */
void signals_handle(const int *signals, const struct sigaction *action);

/* The same, with a handler that only makes interrupted() true. */
void signals_note(const int *signals, int flags);
bool interrupted(void);

/* Catch the signals that end a listener, and say that it is ready. */
void listener_ready(void);
/*
 * How long to wait before asking again, in milliseconds: 0 once a signal has
 * come, or @limit_ms, unless it is UNSET, have passed since @since_ns.
 */
int listener_patience(u64 since_ns, u64 limit_ms);

#endif
