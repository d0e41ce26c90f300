/* SPDX-License-Identifier: MIT */
/*
 * Raw access, as the rest of the core sees it. Functions here need the lock
 * unless they say so; those that sleep take it themselves.
 */
#ifndef RIOVC_CORE_RAW_H
#define RIOVC_CORE_RAW_H

#include "kernel/core/region.h"
#include "kernel/core/window.h"

#define MAILBOX_COUNT 4
/* Requests per turn of the lock, which bounds the time with interrupts off. */
#define REQUEST_BATCH 64

/*
 * The driver's own copy of a ring's indices. It never reads back one that it
 * owns, since the process can write to all of the shared memory.
 */
struct ring_cursor {
	u32 own;
	u32 other; /* as last read and checked */
	u32 entries;
};

/* Memory that a raw request can name, or a window. */
struct buffer {
	struct region region;
	struct riovc_memory memory;
	struct window window;
	struct list_head node; /* in raw->buffers, once it is released */
	u32 jobs;
	bool released;
};

struct request;

struct queue {
	struct region region;
	struct riovc_memory memory;
	enum riovc_queue_kind kind;
	struct riovc_queue_head *head;
	const void *submit_ring;
	void *done_ring;
	void *failed_ring;
	struct ring_cursor submit, done, failed;
	u32 overruns;

	/* For DMA. */
	struct request *requests;
	struct request *free_requests;
	struct list_head node; /* in raw->queues, once it is released */
	u32 jobs;
	u32 owed; /* results */
	bool released;

	/* For messages. */
	struct raw_mailbox *box;
	u32 sent;
	u32 refused;

	/* For a tap. */
	struct queue *next_tap;
	u32 snap_length;
};

/* A mailbox that was taken whole. It may stay open after its queue has gone. */
struct raw_mailbox {
	struct queue *queue;
	/* Messages, counted since the outbound ring was opened. */
	u32 queued;
	u32 reported; /* to the queue, as sent or lost */
	u32 completed;
	u32 stalled_ticks;
	u32 probes; /* messages sent into a ring that had stalled */
	u32 reopened_at;
	bool inbound;
	bool outbound;
	bool reopened;
	bool service_wanted;
};

struct raw_core {
	/* Released, and waiting for their DMA to end. */
	struct list_head buffers;
	struct list_head queues;

	struct list_head subscriptions;
	u32 subscription_count;
	u32 burst; /* doorbells that processes have sent since the last tick */
	struct raw_mailbox boxes[MAILBOX_COUNT];
	u32 open_boxes; /* a bit for each with a ring that is open */
	struct queue *taps;

	u32 members; /* windows for multicasts */
	bool filter_lifted; /* for their sake, and not by another */
};

/* region.c: these sleep, but for the last. */
int riovc_region_release(struct riovc_endpoint *endpoint,
			 const struct riovc_region *request);
void riovc_regions_release(struct riovc_endpoint *endpoint);
void riovc_regions_stop(struct riovc_endpoint *endpoint);
struct region *riovc_region_find(const struct riovc_endpoint *endpoint,
				 u32 handle);

/* buffer.c: these sleep, but for the last two. */
int riovc_buffer_create(struct riovc_endpoint *endpoint,
			struct riovc_buffer *request);
int riovc_buffer_register(struct riovc_endpoint *endpoint,
			  struct riovc_register *request);
int riovc_buffer_window(struct riovc_endpoint *endpoint,
			struct riovc_window *request);
void riovc_buffers_reap(struct riovc_core *core);
/* The buffer that DMA may use under @handle, or NULL. */
struct buffer *riovc_buffer_find(const struct riovc_endpoint *endpoint,
				 u32 handle);
void riovc_buffer_put(struct riovc_core *core, struct buffer *buffer);

/* queue.c: the first two sleep. */
int riovc_queue_create(struct riovc_endpoint *endpoint,
		       struct riovc_queue *request);
void riovc_queues_reap(struct riovc_core *core);
/* Entries that the process has submitted, or -EINVAL if it claims too many. */
int riovc_queue_pending(struct queue *queue);
/* After entries of the submit ring were taken. */
void riovc_queue_taken(struct queue *queue);
/* Where the next entry of the done ring goes, or NULL after an overrun. */
void *riovc_queue_reserve(struct queue *queue, size_t size);
void riovc_queue_publish(struct queue *queue);
/* Without the lock, in any context. Returns as riovc_endpoint_ready() does. */
int riovc_queues_ready(const struct riovc_endpoint *endpoint);

/* request.c: the first sleeps. */
int riovc_requests_create(struct queue *queue);
/* Returns how many it took, up to a batch, or an error as above. */
int riovc_requests_take(struct queue *queue);
void riovc_requests_cancel(struct queue *queue);

/* doorbell.c: these sleep. */
int riovc_doorbell_send(struct riovc_endpoint *endpoint,
			const struct riovc_doorbell *doorbell);
int riovc_subscribe(struct riovc_endpoint *endpoint,
		    const struct riovc_subscribe *request);
/* Ends those of @queue, or all if it is NULL. */
void riovc_unsubscribe(struct riovc_core *core, const struct queue *queue);

/* message.c: all but the last two sleep. */
int riovc_box_take(struct queue *queue, u32 mailbox);
void riovc_box_leave(struct queue *queue);
/* For channels: free the outbound ring, then pass on the inbound, if open. */
int riovc_box_yield(struct riovc_core *core, u32 mailbox, const char **why);
bool riovc_box_hand_over(struct riovc_core *core, u32 mailbox);
void riovc_boxes_service(struct riovc_core *core);
void riovc_boxes_stop(struct riovc_core *core);
int riovc_box_send(struct queue *queue);
/* Returns whether it is waiting for something. */
bool riovc_boxes_tick(struct riovc_core *core);

/* tap.c: the first three sleep. */
int riovc_tap_check(struct riovc_endpoint *endpoint,
		    const struct riovc_queue *request);
void riovc_tap_start(struct queue *tap, u32 snap_length);
void riovc_tap_stop(struct queue *tap);
/* For a message of the channels' mailbox. riovc_wake_all() follows. */
void riovc_tap_sent(struct riovc_core *core, u16 peer, u32 length);
void riovc_tap_received(struct riovc_core *core, const u8 *message, u32 length);

#endif
