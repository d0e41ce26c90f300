/* SPDX-License-Identifier: MIT */
/* The model and its boards, in real time. */
#ifndef RIOVC_SERVER_FABRIC_H
#define RIOVC_SERVER_FABRIC_H

#include <common/list.h>

#include "sim/server/board.h"
#include "sim/server/server.h"

struct fabric_mport {
	struct fabric *fabric;
	struct board *board;
	struct list_head runnable;
	struct list_head storing; /* clients that have had a peer's memory */
	u64 tick_at;
	u64 alarm_at;
};

struct fabric {
	const struct plan *plan;
	struct model *model;
	struct fabric_mport *mports; /* plan->mport_count of them */
	struct list_head runnable;
	struct list_head clients;
	struct list_head waking; /* clients that may have become ready */
	struct list_head peer_regions;
	u64 boards_at; /* no tick or alarm is due before this */
	u64 model_at;
	u32 epoch; /* the model's, as of the published ways */
	u32 last_way;
	bool ways_stale; /* a way that was not clear may be so now */
};

int fabric_start(struct fabric *fabric, const struct server_options *options,
		 struct plan_error *error);
/* Closes the clients too. Also after a start that failed. */
void fabric_stop(struct fabric *fabric);

/* When fabric_run_timers() next has work, or MODEL_NEVER. */
u64 fabric_deadline(const struct fabric *fabric);
void fabric_run_timers(struct fabric *fabric);
/* Does a bounded batch of work. Returns whether more is left. */
bool fabric_run(struct fabric *fabric);

/* NULL if there is no such mport, or it was removed. */
struct riovc_core *fabric_core(const struct fabric *fabric, u32 mport);
int fabric_control(struct fabric *fabric, struct model_request *request);

#endif
