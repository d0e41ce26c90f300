/* SPDX-License-Identifier: MIT */
/*
 * libriovc: one write that the fabric copies to many members. The rules of
 * <riovc/raw.h> hold. These calls set up no switch: riovc_fabric_apply() does.
 *
 * Only posted writes can be multicast, as each member would answer any other
 * request. So nothing tells the sender who has received one.
 */
#ifndef RIOVC_MCAST_H
#define RIOVC_MCAST_H

#include <riovc/raw.h>

#ifdef __cplusplus
extern "C" {
#endif

struct riovc_mcast;

/*
 * Receive what is written to @id at the @size bytes from @address. This opens
 * the smallest inbound window that covers them, and has the mport take the id.
 * -EADDRINUSE if that window overlaps another, such as that of another member.
 */
int riovc_mcast_join(struct riovc_raw *raw, int id, uint64_t address,
		     size_t size, struct riovc_mcast **mcast);

/* Takes NULL. Closing its handle leaves too, and so does the process's end. */
void riovc_mcast_leave(struct riovc_mcast *mcast);

/* Just those bytes, zeroed at first. The membership owns them. */
struct riovc_mem *riovc_mcast_mem(struct riovc_mcast *mcast);

/*
 * As riovc_raw_write(), but posted whatever the limits of @id say, and in order.
 * To write without copying, give riovc_raw_submit() RIOVC_RAW_POSTED.
 */
int riovc_mcast_write(struct riovc_raw *raw, int id, uint64_t address,
		      const void *data, size_t length, int timeout_ms);

#ifdef __cplusplus
}
#endif

#endif
