// SPDX-License-Identifier: MIT
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "sim/server/leftovers.h"

/* A receiver is still writing when its sender ends the script. */
#define WARN_AFTER (1 * NSEC_PER_SEC)
#define KILL_AFTER (3 * NSEC_PER_SEC)
/* A process of another user, as under sudo, takes no signal from us. */
#define GIVE_UP_AFTER (5 * NSEC_PER_SEC)

static bool contains(const struct pid_list *list, pid_t pid)
{
	size_t i;

	for (i = 0; i < list->count; i++)
		if (list->pids[i] == pid)
			return true;
	return false;
}

static void append(struct pid_list *list, pid_t pid)
{
	pid_t *pids = reallocarray(list->pids, list->count + 1, sizeof(pid));

	if (!pids)
		return;
	pids[list->count++] = pid;
	list->pids = pids;
}

static void append_children(struct pid_list *list, pid_t parent,
			    const struct pid_list *except)
{
	char path[64], *word = NULL;
	size_t room = 0;
	FILE *children;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/children", parent,
		 parent);
	children = fopen(path, "re");
	if (!children)
		return;
	while (getdelim(&word, &room, ' ', children) > 0) {
		const pid_t pid = (pid_t)strtol(word, NULL, 10);

		if (pid > 0 && !contains(except, pid))
			append(list, pid);
	}
	free(word);
	fclose(children);
}

void leftovers_adopt(struct leftovers *leftovers)
{
	static const struct pid_list none;

	*leftovers = (struct leftovers){};
	append_children(&leftovers->spared, getpid(), &none);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* The list grows to hold all their descendants. */
static void signal_trees(struct pid_list *roots, int number)
{
	size_t i;

	for (i = 0; i < roots->count; i++) {
		append_children(roots, roots->pids[i], roots);
		kill(roots->pids[i], number);
	}
}

bool leftovers_remain(struct leftovers *leftovers, u64 now)
{
	struct pid_list running = {};
	u64 waited;

	if (!leftovers->since)
		leftovers->since = now;
	waited = now - leftovers->since;
	append_children(&running, getpid(), &leftovers->spared);

	if (waited >= KILL_AFTER) {
		signal_trees(&running, SIGKILL);
	} else if (waited >= WARN_AFTER && !leftovers->warned) {
		signal_trees(&running, SIGTERM);
		leftovers->warned = true;
	}
	free(running.pids);
	return running.count && waited < GIVE_UP_AFTER;
}

void leftovers_release(struct leftovers *leftovers)
{
	prctl(PR_SET_CHILD_SUBREAPER, 0);
	free(leftovers->spared.pids);
}
