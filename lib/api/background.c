// SPDX-License-Identifier: MIT
/*
 * The background thread. It must stay out of the way of an application that
 * makes calls, or each frame would wake two threads. So it only looks in now
 * and then, and leads once a whole interval has passed without a call.
 */

#include "lib/api/context.h"
#include "lib/thread.h"

#define LOOK_INTERVAL (4 * NSEC_PER_MSEC)

static void stand_by(struct riovc_context *context)
{
	struct port *clock = context->endpoints[0]->port;

	context_sleep(context, &context->background.resume,
		      clock->ops->now(clock) + LOOK_INTERVAL);
}

/* Until a call ends. */
static void park(struct riovc_context *context)
{
	context->background.parked = true;
	context_sleep(context, &context->background.resume, PORT_NEVER);
	context->background.parked = false;
}

static void take_a_turn(struct riovc_context *context)
{
	context_receive(context);
	context_settle(context);
	context_doze(context);
	context_settle(context);
	/* A caller that has come to wait does better to lead by itself. */
	if (context->followers) {
		pthread_cond_signal(&context->follow);
		park(context);
	} else if (context_has_ports(context)) {
		context_lead(context, PORT_NEVER);
		if (context->followers)
			pthread_cond_signal(&context->follow);
	}
}

static void *run(void *argument)
{
	struct riovc_context *context = argument;
	struct background *background = &context->background;
	u32 seen = 0;

	pthread_mutex_lock(&context->lock);
	while (!background->stop) {
		if (background->calls != seen) {
			seen = background->calls;
			stand_by(context);
		} else if (context->leader.present ||
			   !context_has_ports(context)) {
			park(context);
		} else {
			take_a_turn(context);
		}
	}
	pthread_mutex_unlock(&context->lock);
	return NULL;
}

int background_start(struct riovc_context *context)
{
	struct background *background = &context->background;
	const int error = thread_start(&background->thread, "riovc", run,
				       context);

	background->running = !error;
	return error;
}

void background_stop(struct riovc_context *context)
{
	struct background *background = &context->background;

	if (!background->running)
		return;
	pthread_mutex_lock(&context->lock);
	background->stop = true;
	context_wake_leader(context);
	pthread_cond_signal(&background->resume);
	pthread_mutex_unlock(&context->lock);
	pthread_join(background->thread, NULL);
}
