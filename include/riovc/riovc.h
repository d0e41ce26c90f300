/* SPDX-License-Identifier: MIT */
/*
 * libriovc: named, lossless channels between RapidIO nodes.
 *
 * The promise. While both ends live, each message arrives once, whole and in
 * order. When the peer dies or restarts, the handle says so once, with
 * -ECONNRESET, and then connects to whoever next opens the peer's end. What
 * was not yet acknowledged is never sent again: see riovc_in_doubt().
 *
 * Resets. The handle does not connect again while messages of the old peer are
 * unread, so that no answer to one reaches the new peer. If a send or a flush
 * reports the reset ahead of such messages, receiving gives them and then an
 * -ECONNRESET of its own, which marks their end. Until then sending fails with
 * -ENOTCONN: a program that otherwise only sends must receive them, or close.
 * Every call that was waiting at the reset fails, whichever thread reports it.
 * A send that begins after the report is for the new peer, so threads that
 * share a channel must tell each other.
 *
 * Errors. A call returns 0 or a count, or a negative errno. After any error
 * but -EAGAIN and -ETIMEDOUT, riovc_last_error() says more. -ENODEV means that
 * the mport is gone.
 *
 * Time-outs are in milliseconds. With RIOVC_NOWAIT a call that would have to
 * wait fails with -EAGAIN; with a positive value it fails with -ETIMEDOUT.
 * Either way nothing is lost, and the call can be repeated; but see
 * riovc_close(). A signal does not end a wait.
 *
 * Threads. Any thread may make any call at any time, also on the same channel,
 * with these exceptions: no other call may be using a channel during
 * riovc_close(), a context during riovc_context_free(), or a buffer or options
 * during a call that changes them. No call is safe in a signal handler, or may
 * be cancelled. A child of fork() must not use its parent's context, and keeps
 * its channels from ending with the parent until it execs or exits.
 */
#ifndef RIOVC_RIOVC_H
#define RIOVC_RIOVC_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct riovc_options;
struct riovc_context;
struct riovc_channel;
struct riovc_buf;

#define RIOVC_NOWAIT 0
#define RIOVC_FOREVER (-1)

/* The library's version, such as "0.1.0". */
const char *riovc_version(void);

/* Why this thread's last failed call failed, as one line for a person. */
const char *riovc_last_error(void);

/*
 * Options
 *
 * Wherever a call takes options, NULL means the defaults. They are copied.
 */

enum riovc_ack_policy {
	/* ACKs ride on data going back; the rest are fitted to the traffic. */
	RIOVC_ACK_ADAPTIVE,
	/* An ACK whenever the reader has freed another half window. */
	RIOVC_ACK_HALF_QUEUE,
};

enum riovc_option {
	/*
	 * Context. 1 (default): a thread acknowledges, retransmits and answers
	 * while the application is busy. 0: that happens only inside calls.
	 */
	RIOVC_OPT_THREAD,
	/*
	 * Context. Bytes to which each port's pool may grow: 1 MiB to 1 GiB,
	 * default 128 MiB. The longest message is a quarter of it.
	 */
	RIOVC_OPT_POOL_LIMIT,
	/*
	 * Context. A node that is silent for this many milliseconds counts as
	 * dead: 1000 to 86400000, default 10000.
	 */
	RIOVC_OPT_PEER_TIMEOUT,
	/*
	 * Channel. Frames this end has room for: 1 to 4096. The default is the
	 * HOST's for this channel, or else 64.
	 */
	RIOVC_OPT_WINDOW,
	/* Channel. How this end acknowledges: enum riovc_ack_policy. */
	RIOVC_OPT_ACK_POLICY,
	/* Channel. Which of the context's ports it uses; default 0. */
	RIOVC_OPT_PORT,
	/*
	 * Channel. 1: take the direct path where both ends can. 0: keep to the
	 * mailbox, both ways. The default is $RIOVC_DIRECT, or else 1.
	 */
	RIOVC_OPT_DIRECT,
	/*
	 * Context. Microseconds for which a call polls before it sleeps, up to
	 * UINT32_MAX; default 0. Nobody need wake a caller that polls.
	 */
	RIOVC_OPT_SPIN,
	/*
	 * Context. Wake a sleeping caller once this many frames wait, 1 to 2048,
	 * or RIOVC_OPT_WAKE_DELAY microseconds after the first, up to a million.
	 * The defaults are 1 and 100. Errors and control frames wake it at once.
	 */
	RIOVC_OPT_WAKE_FRAMES,
	RIOVC_OPT_WAKE_DELAY,
	/*
	 * Channel. With RIOVC_PEER_ANY: the id of the peer to connect to, for as
	 * long as the HOST has nothing to say of the name. By default none.
	 */
	RIOVC_OPT_DEFAULT_PEER,
};

int riovc_options_new(struct riovc_options **options);
void riovc_options_free(struct riovc_options *options);
int riovc_options_set(struct riovc_options *options, enum riovc_option option,
		      uint64_t value);

/*
 * Context. Keep @count clusters of @size bytes ready to receive into. @size is
 * a power of two from 32 to 4096 and @count at most 4096. The first call
 * replaces the default mix. Some of 4096 bytes are always kept, and the counts
 * grow if frames find no cluster.
 */
int riovc_options_set_clusters(struct riovc_options *options, size_t size,
			       size_t count);

/*
 * Contexts
 */

/*
 * Make a context with one port. @mport is a number or a name; NULL means
 * $RIOVC_MPORT, or else the first. Under `rioctl sim run` the mports are the
 * plan's nodes.
 */
int riovc_context_new(struct riovc_context **context, const char *mport,
		      const struct riovc_options *options);

/* Add a port, of 8 at most. Returns its number for RIOVC_OPT_PORT. */
int riovc_context_add_port(struct riovc_context *context, const char *mport);

/* The RapidIO id of one of the context's ports. */
int riovc_context_id(struct riovc_context *context, unsigned int port);

/* Ends every channel at once, as a crash would, and frees every buffer. */
void riovc_context_free(struct riovc_context *context);

/*
 * Channels
 */

#define RIOVC_PEER_ANY (-1)

enum riovc_state {
	RIOVC_UC, /* unconnected; our request is out */
	RIOVC_URP, /* the peer's request came first; we wait for its reply */
	RIOVC_UBB, /* the peer's reply came first; we wait for its request */
	RIOVC_NM, /* normal */
	RIOVC_CGST, /* congested: no credit left */
	RIOVC_HG, /* suspended; queued data is kept */
	RIOVC_DEL, /* closed by either end */
};

/* What the HOST has done with this end. */
enum riovc_fate {
	RIOVC_FATE_NONE,
	RIOVC_FATE_MOVED, /* to another node */
	RIOVC_FATE_DELETED,
};

enum riovc_path {
	RIOVC_PATH_MAILBOX,
	RIOVC_PATH_DIRECT, /* into the peer's memory: by a window, DMA or both */
};

/* Why a channel sends by the path that it does. */
enum riovc_path_reason {
	RIOVC_REASON_IDLE, /* it has yet to send, and to be answered */
	RIOVC_REASON_BEST,
	RIOVC_REASON_CHOSEN, /* by RIOVC_OPT_DIRECT */
	RIOVC_REASON_NO_SERVICE, /* this mport has no DMA or outbound window */
	RIOVC_REASON_NO_GRANT,
	RIOVC_REASON_NO_WINDOW, /* for small messages; long ones go by DMA */
	RIOVC_REASON_NO_ROOM,
	RIOVC_REASON_PEER_DECLINES, /* by its option, or as it is too old */
	RIOVC_REASON_PEER_NO_SERVICE,
	RIOVC_REASON_PEER_NO_GRANT,
	RIOVC_REASON_PEER_NO_ROOM,
	RIOVC_REASON_FAILING, /* direct writes did not arrive; it will try again */
};

/* One line for a person. */
const char *riovc_path_reason_text(enum riovc_path_reason reason);

/* Such as "NM" and "mailbox"; "unknown" for any other value. */
const char *riovc_state_name(enum riovc_state state);
const char *riovc_path_name(enum riovc_path path);

/*
 * Open this node's end of the channel @name, of 1 to 63 bytes, to the node
 * whose id is @peer. It does not wait: either end may open first. A name that
 * this node has open to that peer gives -EADDRINUSE.
 *
 * With RIOVC_PEER_ANY the HOST decides, whenever it and this node's agent come
 * to run. Until then, the other end may name this one. If the other end is moved
 * the handle follows it, and nothing is lost. If this end is moved or deleted,
 * sending fails with -EPIPE, and so does receiving after the last message. Calls
 * fail with -EACCES or -EADDRINUSE if the agent refuses this process the name.
 */
int riovc_open(struct riovc_context *context, const char *name, int peer,
	       const struct riovc_options *options,
	       struct riovc_channel **channel);

/* Wait until the channel is connected. Sending and receiving also do. */
int riovc_wait_connected(struct riovc_channel *channel, int timeout_ms);

/*
 * Wait until the peer has acknowledged every message sent before this call, and
 * fail if one is given up. If a reset lost messages and was reported to another
 * thread, the next flush or shutdown fails with -ECONNRESET too.
 */
int riovc_flush(struct riovc_channel *channel, int timeout_ms);

/*
 * Stop receiving, deliver what was sent, and tell the peer. Returns 0 once it
 * has acknowledged everything and the close, and -EPIPE if it closed first and
 * left messages unacknowledged. It undoes riovc_suspend(), for good, but waits
 * while the HOST holds messages back.
 */
int riovc_shutdown(struct riovc_channel *channel, int timeout_ms);

/*
 * riovc_shutdown(), and then free the handle whatever that returned. Buffers
 * that the application holds stay valid until it releases them.
 *
 * So here -ETIMEDOUT and -EAGAIN discard what is not yet acknowledged, and
 * riovc_last_error() gives the numbers of those messages.
 */
int riovc_close(struct riovc_channel *channel, int timeout_ms);

/* Hold back this end's data, or let it go again. Nothing is discarded. */
void riovc_suspend(struct riovc_channel *channel);
void riovc_resume(struct riovc_channel *channel);

/*
 * The messages that may not have arrived, as of the last -ECONNRESET or
 * -EPIPE. A handle numbers the messages that it accepts from 0. Those of that
 * connection before *@first reached the peer's library.
 */
void riovc_in_doubt(struct riovc_channel *channel, uint64_t *first,
		    uint64_t *count);

enum riovc_stat {
	RIOVC_STAT_STATE, /* enum riovc_state */
	RIOVC_STAT_PATH, /* enum riovc_path, for sending */
	RIOVC_STAT_PEER, /* its id, or -ENOTCONN */
	RIOVC_STAT_CREDIT, /* frames that the peer has room for */
	RIOVC_STAT_MESSAGE_MAX, /* the longest that can be sent, or -ENOTCONN */
	RIOVC_STAT_NEXT_LENGTH, /* of the next message to read, or -EAGAIN */
	RIOVC_STAT_MESSAGES_SENT, /* accepted from the application */
	RIOVC_STAT_MESSAGES_ACKED,
	RIOVC_STAT_MESSAGES_RECEIVED,
	RIOVC_STAT_BYTES_SENT,
	RIOVC_STAT_BYTES_ACKED, /* in whole messages */
	RIOVC_STAT_BYTES_RECEIVED,
	RIOVC_STAT_RETRANSMITS, /* frames */
	RIOVC_STAT_ACKS, /* sent as frames of their own */
	RIOVC_STAT_ACKS_RIDING, /* sent with data */
	RIOVC_STAT_POLLS, /* requests for an ACK */
	RIOVC_STAT_CONGESTIONS, /* times the credit ran out */
	RIOVC_STAT_RESETS,
	RIOVC_STAT_DROPS_DUPLICATE,
	RIOVC_STAT_DROPS_INVALID, /* malformed, or beyond the window */
	RIOVC_STAT_DROPS_STATE, /* before the handshake's end, or after close */
	RIOVC_STAT_DROPS_POOL, /* for want of a cluster */
	RIOVC_STAT_SPILLS, /* frames on the heap, as the pool was exhausted */
	RIOVC_STAT_PATH_REASON, /* enum riovc_path_reason */
	RIOVC_STAT_RECEIVE_PATH, /* enum riovc_path */
	RIOVC_STAT_FRAMES_STORED, /* sent through a mapped window */
	RIOVC_STAT_FRAMES_PLACED, /* sent by DMA */
	RIOVC_STAT_FRAMES_MOVED, /* came directly, but could not stay in place */
	RIOVC_STAT_DROPS_CHECKSUM,
	RIOVC_STAT_DOORBELLS, /* rung by the library */
	RIOVC_STAT_MOVES, /* of the other end, with nothing in doubt */
	RIOVC_STAT_FATE, /* enum riovc_fate */
};

int64_t riovc_stat(struct riovc_channel *channel, enum riovc_stat stat);

/*
 * Copying calls
 *
 * Sending, here and below, waits for the connection and for room in a queue
 * of one window, but not for the peer's ACK. It fails with -EPIPE once either
 * end has closed, and with -EMSGSIZE past RIOVC_STAT_MESSAGE_MAX.
 *
 * Receiving first gives every message that arrived whole, and only then
 * -ECONNRESET, or -EPIPE if the peer closed.
 */

int riovc_send(struct riovc_channel *channel, const void *data, size_t length,
	       int timeout_ms);

/*
 * Returns the message's length, which may be 0. One longer than @size stays
 * queued, and the call fails with -EMSGSIZE.
 */
ssize_t riovc_recv(struct riovc_channel *channel, void *data, size_t size,
		   int timeout_ms);

/*
 * Zero-copy calls
 *
 * A buffer is one message, as a chain of segments in memory that the driver
 * maps. A message of up to RIOVC_SEGMENT_MIN bytes is always one segment.
 * Segments are aligned to 8 bytes.
 */

#define RIOVC_SEGMENT_MIN 4088

/*
 * Get a buffer of @length bytes to fill. While the pool is exhausted, a channel
 * gets one at a time from the heap, and waits for more.
 */
int riovc_alloc(struct riovc_channel *channel, size_t length,
		struct riovc_buf **buf, int timeout_ms);

/*
 * On success the library owns the buffer; on failure the caller still does.
 * Any buffer of the context will do, also a received one. One from another
 * port is copied.
 */
int riovc_send_buf(struct riovc_channel *channel, struct riovc_buf *buf,
		   int timeout_ms);

/*
 * The buffer keeps its share of the window until it is released or sent on:
 * its frames, but half the window at most. A reader that holds a whole window
 * gets nothing more.
 */
int riovc_recv_buf(struct riovc_channel *channel, struct riovc_buf **buf,
		   int timeout_ms);

void riovc_release(struct riovc_buf *buf);

/*
 * The same for up to @count buffers, at the cost of one lock and at most one
 * system call. Each waits only for the first, and returns how many it did.
 */
int riovc_alloc_batch(struct riovc_channel *channel, size_t length,
		      struct riovc_buf **bufs, unsigned int count,
		      int timeout_ms);
int riovc_send_batch(struct riovc_channel *channel,
		     struct riovc_buf *const *bufs, unsigned int count,
		     int timeout_ms);
int riovc_recv_batch(struct riovc_channel *channel, struct riovc_buf **bufs,
		     unsigned int count, int timeout_ms);
/* The buffers must be of one context. */
void riovc_release_batch(struct riovc_buf *const *bufs, unsigned int count);

/* The whole message's length. */
size_t riovc_buf_length(const struct riovc_buf *buf);

/* Walk the segments: a buffer is its own first, and NULL follows the last. */
void *riovc_buf_data(const struct riovc_buf *segment);
size_t riovc_buf_size(const struct riovc_buf *segment);
struct riovc_buf *riovc_buf_next(const struct riovc_buf *segment);

/* Shorten the message to @length bytes. */
int riovc_buf_trim(struct riovc_buf *buf, size_t length);

/*
 * A second buffer with the same memory, to send one message on several
 * channels. Neither may be written to afterwards.
 */
int riovc_buf_clone(const struct riovc_buf *buf, struct riovc_buf **clone);

/*
 * Event loops
 */

#define RIOVC_READABLE 0x1U /* receiving would not wait */
/*
 * Sending would not wait for the channel. Once the pool has refused it a buffer,
 * this is off until the pool frees one or all that it sent is acknowledged.
 */
#define RIOVC_WRITABLE 0x2U
#define RIOVC_FLUSHED 0x4U /* flushing, or a shutdown once begun, would not */

struct riovc_event {
	struct riovc_channel *channel;
	void *user;
	uint32_t events;
	uint32_t reserved;
};

/* Have riovc_poll() report @events of this channel; 0 for none. */
int riovc_watch(struct riovc_channel *channel, uint32_t events, void *user);

/*
 * Do the work that is due, and report up to @count watched channels that are
 * ready, in turn and for as long as they are. Returns how many: 0 at the
 * time-out.
 */
int riovc_poll(struct riovc_context *context, struct riovc_event *events,
	       unsigned int count, int timeout_ms);

/*
 * A descriptor for poll() or epoll, which the context owns. Whenever it is
 * readable, call riovc_poll() with RIOVC_NOWAIT.
 */
int riovc_fd(struct riovc_context *context);

#ifdef __cplusplus
}
#endif

#endif
