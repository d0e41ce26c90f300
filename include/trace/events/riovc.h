/* SPDX-License-Identifier: GPL-2.0-only */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM riovc

#if !defined(RIOVC_TRACE_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define RIOVC_TRACE_EVENTS_H

#include <linux/tracepoint.h>

#include <common/report.h>

/* clang-format off */

DECLARE_EVENT_CLASS(riovc_frame,
	TP_PROTO(u32 mport, u16 peer, u8 type, u16 sequence, u16 length),
	TP_ARGS(mport, peer, type, sequence, length),
	TP_STRUCT__entry(
		__field(u32, mport)
		__field(u16, peer)
		__field(u16, sequence)
		__field(u16, length)
		__field(u8, type)
	),
	TP_fast_assign(
		__entry->mport = mport;
		__entry->peer = peer;
		__entry->sequence = sequence;
		__entry->length = length;
		__entry->type = type;
	),
	TP_printk("mport=%u peer=%u type=%s sequence=%u length=%u",
		  __entry->mport, __entry->peer,
		  __print_symbolic(__entry->type,
				   { RIOVC_FRAME_DATA, "DATA" },
				   { RIOVC_FRAME_REQUEST, "REQUEST" },
				   { RIOVC_FRAME_REPLY, "REPLY" },
				   { RIOVC_FRAME_PROBE, "PROBE" },
				   { RIOVC_FRAME_ACK, "ACK" },
				   { RIOVC_FRAME_POLL, "POLL" },
				   { RIOVC_FRAME_CLOSE, "CLOSE" },
				   { RIOVC_FRAME_ASK, "ASK" },
				   { RIOVC_FRAME_ARM, "ARM" },
				   { RIOVC_FRAME_CUT, "CUT" },
				   { RIOVC_FRAME_BOND, "BOND" },
				   { RIOVC_FRAME_ALIVE, "ALIVE" },
				   { RIOVC_FRAME_GONE, "GONE" },
				   { RIOVC_FRAME_HELLO, "HELLO" },
				   { RIOVC_FRAME_BYE, "BYE" },
				   { RIOVC_FRAME_NUDGE, "NUDGE" },
				   { RIOVC_FRAME_LANDING, "LANDING" },
				   { RIOVC_FRAME_PLACED, "PLACED" },
				   { RIOVC_FRAME_RECALL, "RECALL" },
				   { RIOVC_FRAME_RECALLED, "RECALLED" },
				   { RIOVC_FRAME_BELL, "BELL" }),
		  __entry->sequence, __entry->length)
);

DEFINE_EVENT(riovc_frame, riovc_send,
	TP_PROTO(u32 mport, u16 peer, u8 type, u16 sequence, u16 length),
	TP_ARGS(mport, peer, type, sequence, length)
);

DEFINE_EVENT(riovc_frame, riovc_receive,
	TP_PROTO(u32 mport, u16 peer, u8 type, u16 sequence, u16 length),
	TP_ARGS(mport, peer, type, sequence, length)
);

/* The reason is text, so that a filter can name it as the manual does. */
TRACE_EVENT(riovc_drop,
	TP_PROTO(u32 mport, enum riovc_drop reason),
	TP_ARGS(mport, reason),
	TP_STRUCT__entry(
		__field(u32, mport)
		__array(char, reason, 32)
	),
	TP_fast_assign(
		__entry->mport = mport;
		strscpy_pad(__entry->reason, riovc_drop_label(reason),
			    sizeof(__entry->reason));
	),
	TP_printk("mport=%u reason=%s", __entry->mport, __entry->reason)
);

DECLARE_EVENT_CLASS(riovc_peer_state,
	TP_PROTO(u32 mport, u16 peer, bool state),
	TP_ARGS(mport, peer, state),
	TP_STRUCT__entry(
		__field(u32, mport)
		__field(u16, peer)
		__field(bool, state)
	),
	TP_fast_assign(
		__entry->mport = mport;
		__entry->peer = peer;
		__entry->state = state;
	),
	TP_printk("mport=%u peer=%u %s", __entry->mport, __entry->peer,
		  __entry->state ? "present" : "absent")
);

DEFINE_EVENT(riovc_peer_state, riovc_peer,
	TP_PROTO(u32 mport, u16 peer, bool present),
	TP_ARGS(mport, peer, present)
);

DEFINE_EVENT_PRINT(riovc_peer_state, riovc_doorbell,
	TP_PROTO(u32 mport, u16 peer, bool sent),
	TP_ARGS(mport, peer, sent),
	TP_printk("mport=%u peer=%u %s", __entry->mport, __entry->peer,
		  __entry->state ? "sent" : "received")
);

/* Before the rate limit. The destid is -1 for the mport's own device. */
TRACE_EVENT(riovc_link,
	TP_PROTO(const struct riovc_link_event *event),
	TP_ARGS(event),
	TP_STRUCT__entry(
		__field(u32, mport)
		__field(int, destid)
		__field(u32, causes)
		__field(u32, status)
		__field(u32, detect)
		__field(u8, hops)
		__field(u8, port)
	),
	TP_fast_assign(
		__entry->mport = event->mport;
		__entry->destid = event->snapshot.site.flags & RIOVC_SITE_REMOTE ?
				  event->snapshot.site.destid : -1;
		__entry->causes = event->causes;
		__entry->status = event->snapshot.regs[RIOVC_SNAP_STATUS];
		__entry->detect = event->snapshot.regs[RIOVC_SNAP_DETECT];
		__entry->hops = event->snapshot.site.hops;
		__entry->port = event->snapshot.site.port;
	),
	TP_printk("mport=%u destid=%d hops=%u port=%u causes=%#x status=0x%08x detect=0x%08x",
		  __entry->mport, __entry->destid, __entry->hops,
		  __entry->port, __entry->causes, __entry->status,
		  __entry->detect)
);

#endif

/* clang-format on */
#include <trace/define_trace.h>
