/* SPDX-License-Identifier: MIT */
/*
 * What passes between the library and its node's agent, for each handle that
 * was opened without a peer. See docs/control.md.
 *
 * The agent listens on a SOCK_SEQPACKET socket. A packet is 1 to STEER_BATCH
 * reports, or as many orders, in the node's own byte order. Each states all that
 * is true of its handle, so only the last counts and a repeat does no harm.
 */
#ifndef RIOVC_COMMON_STEER_H
#define RIOVC_COMMON_STEER_H

#include <common/base.h>
#include <uapi/riovc.h>

#define STEER_VERSION 1
#define STEER_BATCH 64

/* Under $RIOVC_RUNDIR, or else this; by the node's id. */
#define STEER_RUNDIR "/run/riovc"
#define STEER_SOCKET "%s/riovcd-%u.agent"

enum steer_kind {
	/* The HOST has said nothing of this name: carry on. */
	STEER_NONE,
	/* Be connected to @peer. A connection to another is cut first. */
	STEER_JOIN,
	/*
	 * This end is being moved, and the other will cut the connection. Here
	 * and in the next two, a handle that never was the end only waits.
	 */
	STEER_LEAVING,
	/* This node is no end, and the other end has let go of it. */
	STEER_AWAY,
	/* Deliver what was accepted, and end. */
	STEER_DELETE,
	/* This handle may not have the channel, for @error. */
	STEER_REFUSED,
};

#define STEER_SUSPENDED 0x01

struct steer_order {
	u8 version;
	u8 kind;
	u8 flags;
	u8 error; /* EACCES or EADDRINUSE */
	u32 handle;
	u32 serial; /* the HOST's, for reports to echo */
	u16 peer;
	u16 window; /* unless 0, or the application has chosen one */
};

/* It is still cutting a connection, or finishing a handshake in order to. */
#define STEER_CUTTING 0x01
/* A move has left it messages for a peer that has yet to connect. */
#define STEER_STRANDED 0x02
/* The application has messages of this channel, unread or not released. */
#define STEER_HOLDING 0x04
#define STEER_ENDED 0x08 /* no frame will pass again */
/* The name is free. Without STEER_HOLDING, this is the handle's last report. */
#define STEER_CLOSED 0x10

/*
 * A handle's first report on a socket claims the name, and the agent answers it
 * at once, if only with STEER_NONE. Each order is answered by a report.
 */
struct steer_report {
	u8 version;
	u8 state; /* enum riovc_state, but never CGST */
	u16 flags;
	u32 handle; /* unique on this socket */
	u32 serial; /* of the last order, or 0 */
	u32 peer; /* or RIOVC_ID_NONE */
	char name[RIOVC_NAME_SIZE];
};

#endif
