/* SPDX-License-Identifier: MIT */
/*
 * What passes between rioctl and the HOST's riovcd, on a SOCK_SEQPACKET socket and
 * in the node's own byte order: one request, one reply, and then the reply's rows.
 */
#ifndef RIOVCD_REQUEST_H
#define RIOVCD_REQUEST_H

#include <stdlib.h>

#include "tools/riovcd/wire.h"

#define REQUEST_VERSION 1
/* Beside STEER_SOCKET. */
#define REQUEST_SOCKET "%s/riovcd-%u.host"
#define REQUEST_WINDOW_MAX 4096
#define ROWS_PER_PACKET 32

static inline const char *run_directory(void)
{
	const char *directory = secure_getenv("RIOVC_RUNDIR");

	return directory && *directory ? directory : STEER_RUNDIR;
}

enum request_verb {
	REQUEST_SHOW,
	REQUEST_CREATE,
	REQUEST_DELETE,
	REQUEST_SUSPEND,
	REQUEST_RESUME,
	REQUEST_MOVE,
};

struct request {
	u32 version;
	u32 verb;
	u32 timeout_ms;
	u32 patience_ms; /* the part of it for which a node may be unreachable */
	u32 window;
	char name[RIOVC_NAME_SIZE]; /* empty, to show all */
	/* The two ends, or from and to; as typed. */
	char nodes[2][RIOVC_MPORT_NAME_SIZE];
};

struct reply {
	u32 version;
	u32 status; /* enum status */
	u32 row_count;
	char text[500]; /* why it failed */
};

struct end_row {
	struct end_status status;
	char node[RIOVC_MPORT_NAME_SIZE];
	u32 id;
	u32 reachable;
};

struct channel_row {
	struct end_row ends[2];
	char name[RIOVC_NAME_SIZE];
	char moving_from[RIOVC_MPORT_NAME_SIZE]; /* or empty */
	u32 state; /* enum riovc_state */
	u32 window; /* or 0 */
};

#endif
