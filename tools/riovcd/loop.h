/* SPDX-License-Identifier: MIT */
/* The daemon's one epoll set, and its clock. */
#ifndef RIOVCD_LOOP_H
#define RIOVCD_LOOP_H

#include <sys/epoll.h>

#include <common/base.h>

/* Closing its descriptor removes it. @ready may free its own source, and no other. */
struct source {
	void (*ready)(struct source *source); /* or NULL, just to wake */
	int fd;
	u32 events;
};

/* Returns an enum status. */
int loop_init(void);
/* Returns 0 or a negative errno. */
int loop_add(struct source *source, u32 events);
void loop_change(struct source *source, u32 events);
/* Serve what is ready, waiting for that until @deadline at most. */
void loop_wait(u64 deadline);

/* Milliseconds. */
u64 clock_ms(void);

#endif
