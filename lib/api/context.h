/* SPDX-License-Identifier: MIT */
/*
 * A context: one lock over an engine, its ports and its channels.
 *
 * Every call enters, which does the work that is due, and leaves, which sends
 * what has been queued. A call that must wait leads, by sleeping in the ports,
 * or if another thread leads already it follows, by sleeping on a condition.
 */
#ifndef RIOVC_LIB_CONTEXT_H
#define RIOVC_LIB_CONTEXT_H

#include <pthread.h>

#include "lib/api/options.h"
#include "lib/channel/claim.h"

struct leader {
	struct port *port; /* in which it sleeps, or NULL if in several */
	u64 until;
	bool present;
	bool woken;
};

struct background {
	pthread_t thread;
	pthread_cond_t resume;
	u32 calls; /* counts the application's */
	bool running;
	bool parked;
	bool stop;
};

/* What riovc_fd() returns, and what that holds besides the ports. */
struct descriptor {
	int epoll_fd; /* -1 until it is asked for */
	int timer_fd;
	int ready_fd;
	u64 timer_due;
	bool ready;
	u8 ports; /* a bit for each in the set */
};

struct agent_line {
	struct claims claims;
	struct timer timer;
	u64 redial_delay;
	int fd; /* -1 while it is down */
	bool watched; /* by the descriptor */
};

struct agents {
	u64 look_at; /* or PORT_NEVER */
	unsigned int connected;
	bool wanted; /* the ports are this machine's own */
	struct agent_line lines[PORTS_MAX];
};

struct riovc_context {
	pthread_mutex_t lock; /* all of the context, its channels and buffers */
	struct engine engine;
	struct channel_set channels;
	struct list_head groups;
	unsigned int port_count;
	bool wide; /* it has several ports, or has had a bond */
	struct endpoint *endpoints[PORTS_MAX];
	/* What sending used of each pool when an allocation failed, or 0. */
	u32 refused_at[PORTS_MAX];
	struct endpoint_config config;
	u64 spin; /* how long a call polls before it sleeps */

	struct leader leader;
	int wake_fd; /* for a leader in several ports, or with an agent */
	unsigned int followers;
	pthread_cond_t follow;

	struct background background;
	struct descriptor descriptor;
	struct agents agents;

	/* From the layers above, once they are used. */
	void (*free_groups)(struct riovc_context *context);
	void (*transmit_bonds)(struct engine *engine);
};

static inline struct riovc_context *context_of(
	const struct riovc_channel *channel)
{
	return container_of(channel->engine, struct riovc_context, engine);
}

/* One call's patience. */
struct wait {
	struct riovc_context *context;
	int timeout_ms;
	u64 began;
};

/* context.c */
int context_make_wake_fd(struct riovc_context *context);

/* agent.c */
int agent_line_init(struct riovc_context *context, unsigned int port);
void agent_line_destroy(struct agent_line *line);
/* For a new claim. */
struct claims *agent_claims(struct riovc_context *context, unsigned int port);
void agents_look(struct riovc_context *context);
void agents_report(struct riovc_context *context);

/* progress.c */
struct wait context_enter(struct riovc_context *context, int timeout_ms);
void context_leave(struct riovc_context *context);
/* Returns 0 if the caller should look again, else -EAGAIN or -ETIMEDOUT. */
int context_wait(const struct wait *wait);
/* The steps of those, for a caller that has the lock. */
struct wait context_begin(struct riovc_context *context, int timeout_ms);
/* In place of that, after a message that did not wait for it. */
void context_catch_up(struct riovc_context *context,
		      struct riovc_channel *sent_on);
void context_receive(struct riovc_context *context);
void context_settle(struct riovc_context *context);
/* Before any sleep: have peers ring for what they store. */
void context_doze(struct riovc_context *context);
void context_lead(struct riovc_context *context, u64 until);
void context_wake_leader(struct riovc_context *context);
bool context_has_ports(const struct riovc_context *context);
void context_cond_init(pthread_cond_t *cond);
void context_sleep(struct riovc_context *context, pthread_cond_t *cond,
		   u64 until);

/* handle.c */
int channel_check_open(const struct riovc_context *context, const char *name,
		       int peer, u32 port);
/* As riovc_stat(), for a caller that has the lock. */
s64 channel_stat_of(const struct riovc_channel *channel, enum riovc_stat stat);

/* background.c */
int background_start(struct riovc_context *context);
void background_stop(struct riovc_context *context);

/* events.c */
bool descriptor_is_ready(struct riovc_context *context);
void descriptor_update(struct riovc_context *context);
void descriptor_drop_line(const struct descriptor *descriptor,
			  struct agent_line *line);
void descriptor_close(struct descriptor *descriptor);

/*
 * status.c. Each test gives 0 if the call of its name can be done now, -EAGAIN
 * if that would have to wait, or else its error.
 */
int can_connect(const struct riovc_channel *channel);
int can_send(const struct riovc_channel *channel);
int can_receive(const struct riovc_channel *channel);
int can_flush(const struct riovc_channel *channel);
int can_shut_down(const struct riovc_channel *channel);
/* As context_wait(), but fails if another call reports a reset meanwhile. */
int channel_wait_once(struct riovc_channel *channel, const struct wait *wait,
		      u8 events);
/* Wait until @can says other than -EAGAIN. It changes only with @events. */
int channel_await(struct riovc_channel *channel, const struct wait *wait,
		  int (*can)(const struct riovc_channel *channel), u8 events);
/* Fails, once, if messages were lost and only another thread was told. */
int channel_check_loss(struct riovc_channel *channel);
/* Wait until the messages sent so far are acknowledged, or one is given up. */
int channel_flush(struct riovc_channel *channel, const struct wait *wait);

#endif
