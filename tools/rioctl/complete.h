/* SPDX-License-Identifier: MIT */
/* Answers for the shell's completion, from the command table and the plan. */
#ifndef RIOCTL_COMPLETE_H
#define RIOCTL_COMPLETE_H

#include "tools/rioctl/command.h"

/* As the first argument, it makes the rest a line to be completed. */
#define COMPLETE_OPTION "--complete"

/*
 * Print what the last of @words, which end with NULL, can become. The first line
 * is "files", "directories", "users", "command INDEX" for a command that starts
 * at that word, or "words", which then follow one to a line. It opens no mport.
 */
int complete_print(const struct object *const *objects, char **words);

#endif
