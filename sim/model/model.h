/* SPDX-License-Identifier: MIT */
/*
 * The fabric model, as its hosts see it: riovc_sim.ko, the in-memory fabric
 * and the rig for virtual time. Each mport behaves as its Linux driver does on
 * real hardware, at its worst. See docs/simulator.md.
 *
 * The model has one lock of its own. Calls marked "sleeps" need process
 * context; the rest are safe in any. It never calls an mport's client: it
 * raises a line, and the host later collects the events and calls back.
 */
#ifndef RIOVC_MODEL_H
#define RIOVC_MODEL_H

#include <common/parts.h>

#include "sim/model/control.h"

struct model;
struct model_node;

#define MODEL_MAILBOXES 4
#define MODEL_MESSAGE_MIN 8
#define MODEL_MESSAGE_MAX 4096
#define MODEL_PORT_WRITE_WORDS 16
/* Where every device has its LP-Serial block. An mport's has register map I. */
#define MODEL_SERIAL_BLOCK 0x100
#define MODEL_NEVER U64_MAX

/* The context in which the real driver would call back. */
enum model_line {
	MODEL_LINE_IRQ, /* hard interrupt */
	MODEL_LINE_WORK, /* workqueue: port-writes, and a Tsi721's doorbells */
	MODEL_LINE_TASKLET, /* DMA completions */
	MODEL_LINES,
};

struct model_message {
	const void *data;
	u32 length; /* on the wire */
	u32 from; /* node indexes */
	u32 to;
	u32 mailbox;
};

/* All but spin() run under the model's lock, and must not call the model. */
struct model_ops {
	/*
	 * Call model_next_event() soon, until it returns false. The line is
	 * not raised again before then. @mport is from model_start().
	 */
	void (*raise)(void *mport, enum model_line line);
	/* Monotonic, in nanoseconds. Seldom called unless links are timed. */
	u64 (*now)(void *host);
	/*
	 * Call model_run_timers() once now() reaches @deadline, which may be
	 * MODEL_NEVER. Replaces an earlier request. Early calls do no harm.
	 */
	void (*request_timer)(void *host, u64 deadline);
	/*
	 * An mport's memory, by the bus addresses that it gave for windows and
	 * transfers. False if there is none there.
	 */
	bool (*read_bus)(void *mport, u64 bus, void *data, u32 length);
	bool (*write_bus)(void *mport, u64 bus, const void *data, u32 length);
	/*
	 * Optional, after one of those has failed. True if the memory was a
	 * process's, and went with it: the access fails, and is no violation.
	 */
	bool (*bus_gone)(void *mport, u64 bus);
	/* Optional. Both in one copy; if it gives false, they are tried. */
	bool (*copy_bus)(void *from, u64 source, void *to, u64 destination,
			 u32 length);
	/* Optional. A client broke the contract; @text is one line. */
	void (*violation)(void *host, const char *text);
	/* Optional. Busy-wait, as maintenance does for a dead target. */
	void (*spin)(void *host, u32 microseconds);
	/* Optional. Sees each message as it arrives; false loses it. */
	bool (*tap)(void *host, const struct model_message *message);

	/*
	 * MODEL_REMOVE leaves the mport's link and engines running, as a real
	 * driver does while it tells its clients, until model_finish_removal().
	 */
	bool staged_removal;
};

struct model_config {
	u32 seed;
	/* Links take time. Else a message lands before its send returns. */
	bool timed;
	/*
	 * Mports also lose receive interrupts and doorbells, report stale
	 * slots, replay old messages, call back before an open returns, and
	 * let their engines overtake one another.
	 * riovc survives that; rio_cm and rionet do not.
	 */
	bool harsh;
};

/*
 * Sleeps. Checks and loads an image, which is not needed afterwards. Returns
 * -EINVAL or -ENOMEM, and then *@why is a static text.
 */
int model_create(const void *image, size_t size,
		 const struct model_config *config, const struct model_ops *ops,
		 void *host, struct model **model, const char **why);
/* Sleeps. Frees any mailbox that is still open. */
void model_destroy(struct model *model);
void model_run_timers(struct model *model);

/*
 * Returns 0, or a negative errno with request->why set: -ENOENT for a node,
 * port or violation that does not exist. After MODEL_REMOVE the mport at
 * request->index has no interrupts and, but for staged_removal, no link. The
 * host takes it from its clients, which may call it until then.
 */
int model_control(struct model *model, struct model_request *request);
/* With staged_removal. Nothing of the mport's touches memory after this. */
void model_finish_removal(struct model_node *node);
/* How many contract violations there have been. */
u32 model_violations(struct model *model);
/* Record one that only the host can see. @detail is the DMA channel. */
void model_accuse(struct model_node *node, enum model_violation_kind kind,
		  u32 detail);

/* In the image's order; NULL past the last. Nodes last as long as the model. */
struct model_node *model_node(struct model *model, u32 index);
struct model_node *model_mport(struct model *model, u32 number);
void model_describe(struct model_node *node, struct model_node_state *state);

/*
 * The rest is for mports, and mirrors the kernel's struct rio_ops.
 *
 * Interrupts are off until this call. As the real drivers do, announce the
 * mport first. Another call hands the mport to a new @mport, as a reboot does:
 * its windows close, and its transfers fail.
 */
void model_start(struct model_node *node, void *mport);

enum model_event_kind {
	MODEL_EVENT_SENT,
	MODEL_EVENT_RECEIVED,
	MODEL_EVENT_DOORBELL,
	MODEL_EVENT_DMA, /* a transfer has succeeded; a failure has no event */
	MODEL_EVENT_PORT_WRITE,
};

struct model_event {
	enum model_event_kind kind;
	u32 mailbox; /* whose callback to call */
	int mailbox_argument; /* what to pass it: -1 on Freescale */
	int slot; /* likewise */
	u16 source; /* of a doorbell */
	u16 target;
	u16 info;
	void *argument; /* of a transfer */
	/* A port-write, in the machine's byte order. Its tail may be junk. */
	u32 words[MODEL_PORT_WRITE_WORDS];
};

/* Several processors may collect at once, and their callbacks then overlap. */
bool model_next_event(struct model_node *node, enum model_line line,
		      struct model_event *event);

/* @width is in bytes. A failed read gives all ones. */
int model_local_read(struct model_node *node, u32 offset, u32 width,
		     u32 *value);
int model_local_write(struct model_node *node, u32 offset, u32 width,
		      u32 value);
int model_remote_read(struct model_node *node, u16 destid, u8 hops, u32 offset,
		      u32 width, u32 *value);
int model_remote_write(struct model_node *node, u16 destid, u8 hops, u32 offset,
		       u32 width, u32 value);

/* 4 on a Tsi721, 1 on Freescale. */
u32 model_mailboxes(const struct model_node *node);

/*
 * These four sleep. A mailbox that is taken or absent gives -EBUSY. A Tsi721
 * latches @host_id, the kernel's host_deviceid or -1, at its first open. If
 * harsh, that raises the line, so a callback can come before the open returns.
 */
int model_open_inbound(struct model_node *node, u32 mailbox, u32 entries,
		       int host_id);
void model_close_inbound(struct model_node *node, u32 mailbox);
int model_open_outbound(struct model_node *node, u32 mailbox, u32 entries);
void model_close_outbound(struct model_node *node, u32 mailbox);

/* Take no lock around these three: the model looks for callers that race. */
int model_send(struct model_node *node, u16 destid, u32 mailbox,
	       const void *message, size_t length);
int model_post(struct model_node *node, u32 mailbox, void *buffer);
void *model_get(struct model_node *node, u32 mailbox);

/* Reception is off until this turns it on. */
void model_enable_port_writes(struct model_node *node, bool enable);

/* The drivers report success whatever becomes of a doorbell. */
void model_ring(struct model_node *node, u16 destid, u16 info);

#define MODEL_OUTBOUND_WINDOWS 8

#define MODEL_HAS_DMA (1U << 0)
#define MODEL_HAS_OUTBOUND (1U << 1) /* the operation; its BAR may be missing */

u32 model_services(const struct model_node *node);

/* These fail as the real drivers do. @window counts from 0. */
int model_map_inbound(struct model_node *node, u64 bus, u64 address, u64 size);
void model_unmap_inbound(struct model_node *node, u64 bus);
int model_map_outbound(struct model_node *node, u16 destid, u64 address,
		       u32 size, u32 *window);
void model_unmap_outbound(struct model_node *node, u16 destid, u64 address);
/* Take back a window for which the host has found no memory. */
void model_cancel_outbound(struct model_node *node, u32 window);

/* Through an outbound window. A store is copied; a failed load gives ones. */
void model_store(struct model_node *node, u32 window, u32 offset,
		 const void *data, u32 length);
void model_fetch(struct model_node *node, u32 window, u32 offset, void *data,
		 u32 length);

/*
 * Whose memory is behind @length bytes of an outbound window, so that a host
 * can map it outright: an mport's handle from model_start(), and the bus
 * address there. False unless one inbound window holds it all. *@clear says
 * whether a store would now get there at once and unharmed; ask again whenever
 * model_epoch() has changed.
 */
bool model_resolve(struct model_node *node, u32 window, u32 offset, u32 length,
		   void **mport, u64 *bus, bool *clear);
/*
 * What lies behind an outbound window, with no packet sent. -EAGAIN while
 * stores are on their way, and -ENXIO unless it is all memory.
 */
int model_peek(struct model_node *node, u32 window, u32 offset, void *data,
	       u32 length);
/* All the memory that is open to the fabric through the window over @bus. */
bool model_exposed(struct model_node *node, u64 bus, u64 *start, u64 *size);
/* Changes with any fault, link, route, id, port setting or window. */
u32 model_epoch(struct model *model);

#define MODEL_DMA_CHANNELS 7
#define MODEL_DMA_DEPTH 16

enum model_transfer_kind {
	MODEL_NREAD,
	MODEL_NWRITE,
	MODEL_NWRITE_LAST_R,
	MODEL_NWRITE_R,
};

struct model_extent {
	u64 bus;
	u32 length;
};

struct model_transfer {
	const struct model_extent *extents; /* kept by pointer until it is over */
	u32 count;
	enum model_transfer_kind kind;
	u64 address;
	u16 destid;
	void *argument;
};

/*
 * Starts it at once, behind the channel's others, and gives its number, which
 * counts from 1 and wraps. -EBUSY if the channel is full: one that succeeded
 * keeps its place until its event has been collected.
 */
int model_dma_submit(struct model_node *node, u32 channel,
		     const struct model_transfer *transfer, u32 *number);
/* The number of the last transfer that is over, whether it failed or not. */
u32 model_dma_completed(struct model_node *node, u32 channel);
/* Likewise, but short of the first whose event has yet to be collected. */
u32 model_dma_retired(struct model_node *node, u32 channel);
/* Forget the channel's transfers and their events, as no real driver can. */
void model_dma_abort(struct model_node *node, u32 channel);

/*
 * Put a message straight into the mailbox of node message->to, past the tap.
 * -ENOSPC if that is full, -ENXIO if it is not open, -EINVAL for a bad length.
 */
int model_inject(struct model *model, const struct model_message *message);

#endif
