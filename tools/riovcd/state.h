/* SPDX-License-Identifier: MIT */
/* The state file: how each channel differs from the plan. See docs/control.md. */
#ifndef RIOVCD_STATE_H
#define RIOVCD_STATE_H

#include "tools/riovcd/controller.h"

#define STATE_VERSION 1
#define STATE_FILE "channels.state"
#define STATE_BYTES_MAX (256U << 20)

struct state {
	const struct controller *controller;
	char *path;
	int directory;
	int file; /* or -1, until it is next written whole */
	u32 length; /* of the records */
	u32 check;
	u32 compact_at; /* a length */
};

/*
 * Apply the file in @directory, if there is one, to a new @controller. Returns an
 * enum status, and has said what is wrong. It is to be closed either way.
 */
int state_open(struct state *state, const char *directory,
	       struct controller *controller);
void state_close(struct state *state);

/* Returns 0 once it is on the disk, or a negative errno. */
int state_save(struct state *state, const struct vc *vc);

#endif
