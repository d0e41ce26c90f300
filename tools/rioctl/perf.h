/* SPDX-License-Identifier: MIT */
/*
 * Between the two sides of a benchmark. The client sends a request and then
 * its messages. The server echoes or checks them, and ends with a verdict.
 */
#ifndef RIOCTL_PERF_H
#define RIOCTL_PERF_H

#include "tools/rioctl/channel.h"

#define PERF_MAGIC 0x70657231 /* "per1" */

enum perf_test {
	PERF_LATENCY = 1,
	PERF_BANDWIDTH,
};

struct perf_request {
	__be32 magic;
	__be32 test;
	__be32 size;
	__be32 count;
};

struct perf_verdict {
	__be32 wrong_messages;
};

/* Serve one client of channel @name, on the chosen mport. */
int perf_serve(const char *name, const char *peer);

#endif
