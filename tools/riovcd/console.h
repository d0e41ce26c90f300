/* SPDX-License-Identifier: MIT */
/* The HOST's socket for rioctl. */
#ifndef RIOVCD_CONSOLE_H
#define RIOVCD_CONSOLE_H

#include "tools/riovcd/controller.h"
#include "tools/riovcd/listener.h"

struct console {
	struct listener listener;
	struct controller *controller;
	struct list_head callers; /* oldest first */
};

/* Returns an enum status. It is to be closed either way. */
int console_open(struct console *console, struct controller *controller);
void console_close(struct console *console);

/* Take each command as far as it goes. Returns when it is next to be called. */
u64 console_serve(struct console *console, u64 now);

#endif
