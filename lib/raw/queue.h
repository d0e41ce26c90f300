/* SPDX-License-Identifier: MIT */
/*
 * A port with one of the driver's raw queues. A port is ready for all of its
 * queues at once, so each kind gets a port of its own: then no wait is ended by
 * entries that are for another.
 */
#ifndef RIOVC_LIB_RAW_QUEUE_H
#define RIOVC_LIB_RAW_QUEUE_H

#include <pthread.h>

#include <riovc/raw.h>

#include "lib/port/port.h"

struct raw_queue {
	pthread_mutex_t lock; /* of the port, and of all that follows */
	pthread_cond_t follow;
	struct port *port;
	struct riovc_info info;
	struct port_region region;
	struct riovc_queue layout;
	struct riovc_queue_head *head; /* NULL until raw_queue_start() */
	u64 overruns;
	bool sleeping; /* a thread is in the port's wait() */
	bool polled; /* the driver wakes nobody */
	bool watched; /* the application has the descriptor */
};

struct raw_wait {
	int timeout_ms;
	u64 deadline;
};

int raw_queue_open(struct raw_queue *queue, const char *mport);
/* Takes over @port, also on failure. */
int raw_queue_open_on(struct raw_queue *queue, struct port *port);
void raw_queue_close(struct raw_queue *queue);

/* These take the lock themselves. */
struct raw_wait raw_queue_enter(struct raw_queue *queue, int timeout_ms);
int raw_queue_call(struct raw_queue *queue, u32 command, void *argument);
int raw_queue_pace(struct raw_queue *queue, u32 events, u32 microseconds);
int raw_queue_fd(struct raw_queue *queue);
u64 raw_queue_overruns(struct raw_queue *queue);

/* The rest are for whoever has entered. */
void raw_queue_leave(struct raw_queue *queue);
/* @parameter is a mailbox's number, or a tap's snap length. */
int raw_queue_start(struct raw_queue *queue, enum riovc_queue_kind kind,
		    u32 entries, u32 parameter);
int raw_queue_submit(struct raw_queue *queue);
/* Until the port may be ready. Fails at the time-out, or if the mport is gone. */
int raw_queue_sleep(struct raw_queue *queue, const struct raw_wait *wait);
/* The same for what the driver wakes nobody for: it returns shortly. */
int raw_queue_nap(struct raw_queue *queue, const struct raw_wait *wait);

/* Map @region, or else release it. */
int raw_map(struct port *port, struct riovc_region *region,
	    struct port_region *mapped);

/* Each of these sets the last error. */
int raw_check_peer(const struct raw_queue *queue, int peer);
int raw_check_info(unsigned int info);
int raw_check_flags(unsigned int flags, unsigned int allowed);

/* How many entries wait in one of the rings that the driver fills. */
static inline u32 raw_ring_count(const struct raw_queue *queue,
				 const struct riovc_ring *ring)
{
	/* Pairs with the driver's release of the entries that it has filled. */
	return min_t(u32, smp_load_acquire(&ring->producer) - ring->consumer,
		     queue->layout.entries);
}

static inline void *raw_ring_entry(const struct raw_queue *queue, u32 offset,
				   u32 index, size_t size)
{
	return queue->region.base + offset +
	       (index & (queue->layout.entries - 1)) * size;
}

#endif
