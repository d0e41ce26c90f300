/* SPDX-License-Identifier: MIT */
/*
 * Virtual time: the model, a driver core on each mport and any number of
 * library contexts, all on one thread. Only links take time, and a run depends
 * on nothing but its seed.
 *
 * The clock moves within the virtual_run calls, and within any library call
 * that waits. Meanwhile the rig does for every other context what the library's
 * thread would.
 *
 * This is a rig for tests and benchmarks. On a contract violation, a hang or
 * its own misuse, it says so with the seed and aborts.
 */
#ifndef RIOVC_VIRTUAL_H
#define RIOVC_VIRTUAL_H

#include <riovc/riovc.h>

#include "sim/model/model.h"

struct port;
struct virtual_rig;

/* A wait that lasts longer than this is taken for a hang. */
#define VIRTUAL_WAIT_MAX (3600 * NSEC_PER_SEC)

/* $RIOVC_SEED, or else 1. */
u32 virtual_seed(void);

/* @plan is a plan's text. NULL for @config means timed, harsh, virtual_seed(). */
struct virtual_rig *virtual_create(const char *plan,
				   const struct model_config *config);
/* The same from an image, for builds that have no YAML library. */
struct virtual_rig *virtual_load(const void *image, size_t size,
				 const struct model_config *config);
/* Also kills the processes that are left. */
void virtual_destroy(struct virtual_rig *rig);

/* Print a line with the time and the seed, and abort. */
__printf(2, 3) _Noreturn void virtual_fail(const struct virtual_rig *rig,
					   const char *format, ...);

/* In nanoseconds. */
u64 virtual_now(const struct virtual_rig *rig);
void virtual_run(struct virtual_rig *rig, u64 duration);
/* Until some process has had a turn: true. False once @deadline has come. */
bool virtual_run_turn(struct virtual_rig *rig, u64 deadline);

/* A test may set all but @context and the counts, at any time. */
struct virtual_process {
	struct riovc_context *context;
	/* Called in each turn, after the library's own work. It must not wait. */
	void (*application)(struct virtual_process *process);
	void *user;
	u64 wake_delay; /* from a frame's arrival to the turn */
	bool stopped; /* has no turns, as after SIGSTOP */
	u64 turns;
	u64 system_calls;
};

/* Start a process on the mport @node. This turns RIOVC_OPT_THREAD off. */
struct virtual_process *virtual_spawn(struct virtual_rig *rig, const char *node,
				      struct riovc_options *options);
/* The same as the user @uid, who has CAP_SYS_RAWIO only if that is 0. */
struct virtual_process *virtual_spawn_as(struct virtual_rig *rig,
					 const char *node,
					 struct riovc_options *options,
					 u32 uid);
/* As kill -9: the driver sees the file close, and nothing else. */
void virtual_kill(struct virtual_process *process);
/* Give it a turn no later than @when. Any turn cancels the request. */
void virtual_wake_at(struct virtual_process *process, u64 when);

/* A bare port, whose user closes it before the rig ends. */
struct port *virtual_port(struct virtual_rig *rig, const char *node);
struct port *virtual_port_as(struct virtual_rig *rig, const char *node,
			     u32 uid);

/* These act on the link at port 0 of @node. Probabilities are in billionths. */
void virtual_fault(struct virtual_rig *rig, const char *node, u32 drop,
		   u32 dup);
void virtual_link(struct virtual_rig *rig, const char *node, bool up);

/* Replace the node's driver with a new one. Kill its processes first. */
void virtual_reboot(struct virtual_rig *rig, const char *node);
/* Any request; it must succeed. */
void virtual_control(struct virtual_rig *rig, const char *node,
		     struct model_request *request);
struct riovc_core *virtual_core(struct virtual_rig *rig, const char *node);

/*
 * @tap sees each message as it reaches a mailbox, and returns false to lose
 * it. It must not call the rig or the library, but for virtual_now(). To hold
 * a message, copy it and lose it; a copy can be delivered at any later time,
 * and more than once.
 */
void virtual_tap(struct virtual_rig *rig,
		 bool (*tap)(void *user, const struct model_message *message),
		 void *user);

struct virtual_copy {
	struct model_message message;
	u8 bytes[MODEL_MESSAGE_MAX];
};

void virtual_copy(struct virtual_copy *copy,
		  const struct model_message *message);
/* Returns as model_inject() does. */
int virtual_deliver(struct virtual_rig *rig, const struct virtual_copy *copy);

#endif
