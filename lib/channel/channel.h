/* SPDX-License-Identifier: MIT */
/*
 * Channels: the protocol that makes a lossy flow lose nothing. Frames and the
 * engine's time go in; frames and deadlines come out. Nothing here waits.
 *
 * A channel has one timer, for the earliest of these:
 *
 *   retry_at	the handshake, the close or the cut has not been answered
 *   poll_at	frames are unacknowledged or lack credit, and all is quiet
 *   ack_at	the peer has not been told what we have, and all is quiet
 *
 * and those of the direct path.
 */
#ifndef RIOVC_LIB_CHANNEL_H
#define RIOVC_LIB_CHANNEL_H

#include <pthread.h>

#include <riovc/riovc.h>

#include "lib/channel/direct/direct.h"
#include "lib/channel/frames.h"
#include "lib/link/link.h"

/* Control frames that are to be sent, most urgent first. */
#define OWE_REPLY 0x01
#define OWE_REQUEST 0x02
#define OWE_ACK 0x04
#define OWE_CLOSE 0x08
#define OWE_POLL 0x10
#define OWE_DIRECT 0x20 /* see struct direct */
#define OWE_CUT 0x40
#define OWE_BOND 0x80

#define CHANNEL_EVENTS (RIOVC_READABLE | RIOVC_WRITABLE | RIOVC_FLUSHED)

struct claims;

/* The channels of one context, and what they have to tell it. */
struct channel_set {
	struct list_head all;
	struct list_head signalled; /* watched, and perhaps ready */
	struct list_head refused; /* by a pool that has freed nothing since */
	unsigned int pollers; /* callers that wait for a watched channel */
	bool wake; /* something happened that a caller waits for */
	bool reports_due; /* from claims */
};

struct sender {
	struct list_head unsent;
	struct list_head flight; /* sent and not acknowledged */
	struct list_head *repair; /* in flight: no earlier frame is lost */
	u32 queued; /* the sequence of the next frame to be accepted */
	u32 sent; /* TotalSendPacks */
	u32 acked; /* the peer's TotalRcvPacks */
	u32 limit; /* that, plus its AllowRcvPacks */
	u32 order; /* counts transmissions, repeated ones too */
	u32 polled; /* the order that the last POLL carried */
	u32 wary; /* new frames until the last loss is forgotten */
	u32 mailbox_losses; /* frames; a direct one may only have been late */
	u32 fruitless; /* polls since anything moved */
	u32 window;
	u32 message_max;
	bool asking; /* a caller waits for the last ACK */
	u64 poll_at;
	u64 patience;
	u64 settled; /* messages that were acknowledged or given up */
};

struct receiver {
	struct list_head ready; /* whole messages */
	struct list_head early; /* frames past a gap, in order */
	struct riovc_buf *partial; /* message, which has its frames as weight */
	struct riovc_buf *partial_last;
	u32 total; /* TotalRcvPacks */
	u32 highest; /* one past the last frame that has come */
	u32 used; /* of the window, by messages that are ready or held */
	u32 window;
	u32 message_max;
	u32 in_place_max; /* frames: a longer message moves out of its landing */
};

/* What the peer has been told, and when to tell it more. */
struct acker {
	enum riovc_ack_policy policy;
	u32 total;
	u32 limit;
	u32 echo;
	bool polled;
	u64 ack_at;

	/* For the adaptive policy. */
	u32 lead; /* credit that the peer has left when it gets more */
	u32 boundary; /* the first frame that needed the last ACK */
	u32 boundary_lead;
	u64 acked_at;
	u64 arrived_at;
};

struct cut {
	struct list_head parked; /* whole messages, for the next peer */
	u32 peer_final;
	bool begun;
	bool heard; /* the peer's, with @peer_final */
	bool done; /* and the peer has been told */
};

/*
 * A bond is made of channels. The trunk, which the application holds, has no
 * binding: the bond moves its frames through the others, which are its lanes.
 */
struct trunk_ops {
	/* In place of flow_rebind() and flow_unbind(). */
	void (*rebind)(struct riovc_channel *trunk);
	void (*unbind)(struct riovc_channel *trunk);
	/* Some figures are its lanes'. Returns false for the others. */
	bool (*stat)(const struct riovc_channel *trunk, enum riovc_stat stat,
		     s64 *value);
};

struct lane_ops {
	void (*write)(struct riovc_channel *lane, struct riovc_desc *desc);
	/* Returns false for a frame that makes no sense. */
	bool (*read)(struct riovc_channel *lane, const struct riovc_desc *desc);
	/* The other end has replied, and is no lane. */
	void (*mismatch)(struct riovc_channel *lane);
	void (*port_gone)(struct riovc_channel *lane);
};

struct riovc_channel {
	struct flow flow;
	struct engine *engine;
	struct channel_set *set;
	struct timer timer;
	struct timer *listener; /* if any, it fires after each signal */
	u8 owed;
	u8 awaited; /* events */
	u8 watched; /* events */

	bool any_peer;
	bool connected;
	bool suspended; /* by the application or the HOST */
	bool paused; /* by the application */
	bool sealed; /* it takes no more messages */
	bool close_wanted; /* once what the HOST holds back can go */
	bool reset_untold; /* the application has yet to get -ECONNRESET */
	bool reset_early; /* it has, but ahead of messages that it must read */
	bool closing; /* this end has shut down */
	bool close_seen; /* and the peer knows it */
	bool peer_closed;
	bool ended; /* no frame will ever pass again */
	bool loaned; /* it has a message outside the pool */
	bool orphaned; /* the handle is closed */
	bool incidental; /* what is being queued is not worth a direct path */

	struct sender sender;
	struct receiver receiver;
	struct acker acker;
	struct direct direct;
	struct cut cut;
	struct claim *claim; /* or NULL, if it was opened with a peer */

	u32 request_token; /* of the peer's request, or 0 */
	u32 reply_token; /* of the peer's reply, or 0 */
	u32 peer_final; /* the peer's TotalSendPacks once it has sent all */
	u32 held; /* messages that the application has */
	int peer; /* or RIOVC_PEER_ANY */
	int lost_peer; /* at the last reset */
	int verdict; /* why messages are in doubt, or 0 */
	int refusal; /* why it may not have its name, or 0 */
	bool loss_unflushed; /* only @loss_told has heard of messages in doubt */
	pthread_t loss_told;
	u64 doubt_first;
	u64 doubt_count;
	u64 retry_at;
	u64 retry_delay;
	u64 handshake_silence; /* the retries that had no answer, in ns */

	/* Makes it a mere place among the watched, for something else. */
	u32 (*proxy)(const struct riovc_channel *channel);
	const struct trunk_ops *trunk; /* or NULL */
	const struct lane_ops *lane; /* or NULL */
	struct list_head node; /* in set->all */
	struct list_head signalled;
	struct list_head refused;
	void *user;
	u64 stats[RIOVC_STAT_FATE + 1];
	char name[RIOVC_NAME_SIZE];
};

struct channel_config {
	struct claims *claims; /* if the HOST may steer it */
	u32 window;
	enum riovc_ack_policy policy;
	bool own_window; /* and not the HOST's */
	bool direct;
};

static inline void channel_owe(struct riovc_channel *channel, u8 frames)
{
	channel->owed |= frames;
	flow_has_control(&channel->flow);
}

/* Set one of the channel's deadlines to @delay from now. */
static inline void channel_defer(struct riovc_channel *channel, u64 *deadline,
				 u64 delay)
{
	*deadline = channel->engine->now + delay;
	timer_by(&channel->engine->timers, &channel->timer, *deadline);
}

/* @events may have become true. */
static inline void channel_signal(struct riovc_channel *channel, u8 events)
{
	struct channel_set *set = channel->set;

	if (unlikely(channel->listener))
		timer_by(&channel->engine->timers, channel->listener,
			 channel->engine->now);
	if (channel->awaited & events) {
		channel->awaited = 0;
		set->wake = true;
	}
	if (channel->watched & events && list_empty(&channel->signalled)) {
		list_add_tail(&channel->signalled, &set->signalled);
		set->wake |= set->pollers > 0;
	}
}

/* Can the peer write to this channel without a word? */
static inline bool channel_has_inlets(const struct riovc_channel *channel)
{
	return channel->direct.inlets[RIOVC_LANDING_FRAMES].landing ||
	       channel->direct.inlets[RIOVC_LANDING_ACKS].landing;
}

static inline bool channel_stores(const struct riovc_channel *channel)
{
	return channel->direct.outlets[RIOVC_LANDING_FRAMES].state ==
	       OUTLET_READY;
}

/* DMA can read only the pool, and not a landing or the heap. */
static inline bool suits_dma(const struct riovc_channel *channel,
			     const struct riovc_buf *frame)
{
	return frame_is_long(frame) &&
	       frame->cluster->pool == &channel->flow.endpoint->pool;
}

/* channel.c */
int channel_open(struct channel_set *set, struct endpoint *endpoint,
		 const char *name, int peer,
		 const struct channel_config *config,
		 struct riovc_channel **channel);
/* For a zeroed @channel from malloc(), whose flow and ops are set. */
int channel_open_trunk(struct riovc_channel *channel, struct channel_set *set,
		       const char *name, int peer,
		       const struct channel_config *config);
/* Frees it, at once or when its last buffer comes back. */
void channel_close(struct riovc_channel *channel);
void channel_free(struct riovc_channel *channel);
/* By its binding's index, or NULL. */
struct riovc_channel *channel_at(const struct endpoint *endpoint, u32 index);
/* It has ended, and the application has given back all that it held. */
void channel_released(struct riovc_channel *channel);
void channel_update_suspension(struct riovc_channel *channel);
enum riovc_state channel_state(const struct riovc_channel *channel);
/* Update what `rioctl vc show` sees. */
void channel_publish(const struct riovc_channel *channel);
void channel_publish_path(const struct riovc_channel *channel);
void channel_take_credit(struct riovc_channel *channel,
			 const struct ack_head *ack);
/* The payload is in @landed, or if that is NULL it came through the mailbox. */
void channel_receive_data(struct riovc_channel *channel,
			  const struct riovc_desc *desc,
			  struct cluster *landed);

/* connection.c */
void connection_start(struct riovc_channel *channel);
/* Send @frame, and repeat it until it is answered. */
void connection_ask(struct riovc_channel *channel, u8 frame);
/* With what the peer has offered. */
void connection_establish(struct riovc_channel *channel, u32 window,
			  u32 message_max);
void connection_restart(struct riovc_channel *channel);
/* For good. What it has yet to deliver is given up, for @error. */
void connection_end(struct riovc_channel *channel, int error);
void connection_retry(struct riovc_channel *channel);
void connection_lost(struct riovc_channel *channel, int error);
void connection_told(struct riovc_channel *channel);
void connection_shut_down(struct riovc_channel *channel);
void connection_finish(struct riovc_channel *channel);
void connection_write_offer(const struct riovc_channel *channel, u8 type,
			    struct riovc_desc *desc);
void connection_write_close(const struct riovc_channel *channel,
			    struct riovc_desc *desc);
bool connection_offered(struct riovc_channel *channel,
			const struct riovc_desc *desc);
bool connection_closed(struct riovc_channel *channel,
		       const struct riovc_desc *desc);
/* The same, from the counts in a CLOSE. */
bool connection_closed_at(struct riovc_channel *channel, u32 received,
			  u32 sent);

/* The peer has closed, and all that it sent is here. */
static inline bool connection_drained(const struct riovc_channel *channel)
{
	return channel->peer_closed &&
	       channel->receiver.total == channel->peer_final;
}

/* cut.c */
/* With RIOVC_FATE_NONE this end stays with the channel, and the peer leaves. */
void cut_begin(struct riovc_channel *channel, enum riovc_fate fate);
bool cut_is_complete(const struct riovc_channel *channel);
void cut_review(struct riovc_channel *channel);
/* Queue for the new peer what was kept from the old. */
void cut_unpark(struct riovc_channel *channel);
void cut_write(struct riovc_channel *channel, struct riovc_desc *desc);
bool cut_received(struct riovc_channel *channel, const struct riovc_desc *desc);

/* sender.c */
void sender_init(struct sender *sender);
void sender_start(struct sender *sender, u32 window, u32 message_max);
/* After the last of a batch comes sender_push(). */
void sender_queue(struct riovc_channel *channel, struct riovc_buf *message);
void sender_resume(struct riovc_channel *channel);
/* Have the peer acknowledge the last frame at once. */
void sender_ask(struct riovc_channel *channel);
/* Give up what is not acknowledged, and note it as in doubt. */
void sender_abandon(struct riovc_channel *channel, int error);
struct cluster *sender_next(struct riovc_channel *channel,
			    struct riovc_desc *desc);
void sender_write_poll(struct riovc_channel *channel, struct riovc_desc *desc);
void sender_timeout(struct riovc_channel *channel);
/* Both fail for an ACK of frames that were never sent. */
bool sender_credit(struct riovc_channel *channel, u32 total, u32 allow);
bool sender_acked(struct riovc_channel *channel, const struct ack_body *ack);

/* AllowSendPacks */
static inline u32 sender_allowed(const struct sender *sender)
{
	return sender->limit - sender->sent;
}

static inline bool sender_has_room(const struct sender *sender)
{
	return sender->queued - sender->sent < sender->window;
}

static inline bool sender_idle(const struct sender *sender)
{
	return list_empty(&sender->flight) && list_empty(&sender->unsent);
}

/* sender_next() would find no frame, and no reason to poll. */
static inline bool sender_spent(const struct sender *sender)
{
	return list_empty(&sender->unsent) &&
	       sender->repair == &sender->flight && !sender->wary &&
	       !sender->asking;
}

/* The next new frame, if there is credit for it. */
static inline struct riovc_buf *sender_peek(const struct sender *sender)
{
	return sender_allowed(sender) ?
		       list_first_entry_or_null(&sender->unsent,
						struct riovc_buf, node) :
		       NULL;
}

/* The next @count frames have their order, and have moved to the flight. */
static inline void sender_launched(struct riovc_channel *channel, u32 count)
{
	struct sender *sender = &channel->sender;

	sender->order += count;
	sender->sent += count;
	if (sender->wary)
		sender->wary -= min_t(u32, sender->wary, count);
	if (!sender_allowed(sender))
		channel->stats[RIOVC_STAT_CONGESTIONS]++;
	if (sender->window - 1 - (sender->queued - sender->sent) < count)
		channel_signal(channel, RIOVC_WRITABLE);
}

/* The frame that sender_peek() gave is on its way. */
static inline void sender_launch(struct riovc_channel *channel,
				 struct riovc_buf *frame)
{
	list_move_tail(&frame->node, &channel->sender.flight);
	frame->order = channel->sender.order + 1;
	sender_launched(channel, 1);
}

static inline void sender_await_ack(struct riovc_channel *channel)
{
	channel_defer(channel, &channel->sender.poll_at,
		      channel->sender.patience);
	if (channel->direct.inlets[RIOVC_LANDING_ACKS].landing)
		flow_rouse(&channel->flow);
}

/* What can be stored need not wait for its turn at the send ring. */
static inline void sender_push(struct riovc_channel *channel)
{
	if (channel_stores(channel)) {
		outlet_store(channel);
		if (sender_spent(&channel->sender)) {
			channel_publish(channel);
			return;
		}
	}
	flow_has_data(&channel->flow);
}

/* receiver.c */
void receiver_init(struct receiver *receiver, u32 window, u32 message_max);
void receiver_start(struct receiver *receiver);
void receiver_frame(struct riovc_channel *channel,
		    const struct riovc_desc *desc, struct cluster *landed);
/* The next frame in order, from a lane. Fails if its message is too long. */
bool receiver_adopt(struct riovc_channel *channel, struct riovc_buf *frame);
/* Drop what can never become a message, and with @all the messages too. */
void receiver_purge(struct receiver *receiver, bool all);

/* A run is messages of one frame each, from receiver.total up to @end. */
void receiver_end_run(struct riovc_channel *channel, u32 end);

static inline bool receiver_takes_runs(const struct riovc_channel *channel)
{
	const struct receiver *receiver = &channel->receiver;

	return channel->connected && !channel->closing &&
	       !channel->peer_closed && !receiver->partial &&
	       receiver->total == receiver->highest;
}

static inline void receiver_add_to_run(struct receiver *receiver,
				       struct riovc_buf *message)
{
	message->length = message->size;
	message->weight = 1;
	list_add_tail(&message->node, &receiver->ready);
}

/* acker.c */
void acker_start(struct riovc_channel *channel);
void acker_arrival(struct riovc_channel *channel, u32 sequence);
/* The receiver has taken a frame in, or has more room. */
void acker_update(struct riovc_channel *channel);
/* The reader has nothing to read. */
void acker_starved(struct riovc_channel *channel);
/* An ACK to ride on data, if acker_has_rider(). */
struct ack_head acker_rider(struct riovc_channel *channel);
/* An ACK by itself, if acker_is_plain(). */
struct ack_head acker_plain(struct riovc_channel *channel);
void acker_write(struct riovc_channel *channel, struct riovc_desc *desc);
bool acker_polled(struct riovc_channel *channel, const struct riovc_desc *desc);

/* The credit that an ACK would add. The limit never retreats. */
static inline u32 acker_gain(const struct riovc_channel *channel)
{
	const struct receiver *receiver = &channel->receiver;
	/* A cut waits for no reader, and the peer has a window queued at most. */
	const u32 used = unlikely(channel->cut.begun) ? 0 : receiver->used;
	const u32 limit = receiver->total + receiver->window - used;

	return max_t(s32, limit - channel->acker.limit, 0);
}

static inline bool acker_has_rider(const struct riovc_channel *channel)
{
	return channel->acker.policy == RIOVC_ACK_ADAPTIVE &&
	       (channel->acker.total != channel->receiver.total ||
		acker_gain(channel));
}

/* Would its head say all that there is to say? */
static inline bool acker_is_plain(const struct riovc_channel *channel)
{
	return !channel->acker.polled && !channel->peer_closed &&
	       !channel->direct.damaged && list_empty(&channel->receiver.early);
}

/* message.c: messages as they pass to and from the application. */
struct riovc_buf *message_alloc(struct riovc_channel *channel, u32 length);
struct riovc_buf *message_take(struct riovc_channel *channel);
u32 message_take_batch(struct riovc_channel *channel,
		       struct riovc_buf **messages, u32 count);
/* Take one that will keep no share of the window. There must be one. */
struct riovc_buf *message_detach(struct riovc_channel *channel);
void message_send(struct riovc_channel *channel, struct riovc_buf *message);
void message_release(struct riovc_buf *message);
/* Skips those that are not held. */
void message_release_batch(struct riovc_buf *const *messages, u32 count);

#endif
