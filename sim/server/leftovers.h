/* SPDX-License-Identifier: MIT */
/* The processes that a command leaves running when it ends. */
#ifndef RIOVC_SERVER_LEFTOVERS_H
#define RIOVC_SERVER_LEFTOVERS_H

#include <sys/types.h>

#include <common/base.h>

struct pid_list {
	pid_t *pids;
	size_t count;
};

struct leftovers {
	/* Ours from before the command, such as the tee of `> >(tee log)`. */
	struct pid_list spared;
	u64 since; /* the command's end */
	bool warned; /* by SIGTERM */
};

/* Before the command starts: become the parent of its orphans. */
void leftovers_adopt(struct leftovers *leftovers);
/*
 * Call it often after the command has ended, until it returns false. They get a
 * moment to finish, then SIGTERM, and then SIGKILL.
 */
bool leftovers_remain(struct leftovers *leftovers, u64 now);
void leftovers_release(struct leftovers *leftovers);

#endif
