/* SPDX-License-Identifier: MIT */
/* rioctl's requests, carried out step by step. No I/O, and no clock. */
#ifndef RIOVCD_COMMANDS_H
#define RIOVCD_COMMANDS_H

#include "tools/riovcd/controller.h"
#include "tools/riovcd/request.h"

/* A command's time-outs are looked at this often. */
#define COMMAND_TICK_MS 50

struct command {
	struct request request;
	struct reply reply;
	struct channel_row *rows;
	struct controller *controller;
	struct node *nodes[2]; /* the request's */
	u32 *tokens; /* of its pings, by node; 0 for none */
	u64 began;
	u64 asked_at; /* when it began to wait for nodes, or NEVER */
	u64 now;
	bool committed;
	bool held_up; /* since it pinged */
	bool done;
};

/* @request need not be valid. Only a @privileged caller may change anything. */
void command_begin(struct command *command, struct controller *controller,
		   const struct request *request, bool privileged, u64 now);
/* Call it after any news, until it returns true: the reply and rows are ready. */
bool command_step(struct command *command, u64 now);
/* What it has committed still takes effect. */
void command_end(struct command *command);

/* show.c */
void show_step(struct command *command);

#endif
