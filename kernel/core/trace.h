/* SPDX-License-Identifier: MIT */
/* The core's tracepoints, which exist only in the kernel. */
#ifndef RIOVC_CORE_TRACE_H
#define RIOVC_CORE_TRACE_H

#include <common/report.h>

#ifdef __KERNEL__
#include <trace/events/riovc.h>
#else

static inline void trace_riovc_send(u32 mport, u16 peer, u8 type, u16 sequence,
				    u16 length)
{
}

static inline void trace_riovc_receive(u32 mport, u16 peer, u8 type,
				       u16 sequence, u16 length)
{
}

static inline void trace_riovc_drop(u32 mport, enum riovc_drop reason)
{
}

static inline void trace_riovc_doorbell(u32 mport, u16 peer, bool sent)
{
}

static inline void trace_riovc_peer(u32 mport, u16 peer, bool present)
{
}

static inline void trace_riovc_link(const struct riovc_link_event *event)
{
}

#endif
#endif
