/* SPDX-License-Identifier: MIT */
/*
 * What the driver core reports about itself. The kernel turns these into
 * netlink attributes and the library turns them back; the in-memory fabric
 * passes them as they are.
 */
#ifndef RIOVC_COMMON_REPORT_H
#define RIOVC_COMMON_REPORT_H

#include <common/base.h>
#include <uapi/riovc.h>
#include <uapi/riovc_link.h>

#define RIOVC_GRANTS_MAX 64

struct riovc_mport_counters {
	u64 tx_messages;
	u64 tx_frames;
	u64 rx_messages;
	u64 rx_frames;
	u64 nudges; /* messages sent to flush out a lost completion */
	u64 reopens; /* of an outbound mailbox that had halted */
	u64 rx_interrupts;
	u64 rx_idle_interrupts; /* that found no message */
	u64 rx_polled; /* messages that the tick found */
	u64 drops[RIOVC_DROP_COUNT];
	u64 port_writes;
	u64 events;
	u64 events_dropped;
};

struct riovc_mport_report {
	struct riovc_mport_counters counters;
	char name[RIOVC_MPORT_NAME_SIZE];
	u32 index;
	u32 identity; /* register 0x00 */
	u32 id; /* or RIOVC_ID_NONE */
	u32 id_bits;
	u32 mailbox;
	u32 mailbox_open;
	u32 mailbox_taken;
	u32 reserved;
	u32 link_up;
	u32 endpoints;
	u32 features; /* RIOVC_FEATURE_DMA, _INBOUND and _OUTBOUND */
	u32 grant_count;
	u32 grants[RIOVC_GRANTS_MAX]; /* users who may take the direct path */
};

struct riovc_endpoint_report {
	u64 drops[RIOVC_DROP_COUNT];
	u32 mport;
	u32 endpoint; /* counts up from 1 on each mport */
	u32 pid;
	u32 uid;
	u32 pool_size;
	u32 channels;
};

struct riovc_channel_report {
	u64 tx_frames;
	u64 tx_bytes;
	u64 rx_frames;
	u64 rx_bytes;
	char name[RIOVC_NAME_SIZE];
	u32 mport;
	u32 endpoint;
	u32 pid;
	u32 peer; /* or RIOVC_ID_NONE */
	u32 state;
	u32 path;
	u32 window;
	u32 credit;
	u32 retransmits;
	u16 path_reason;
	u16 receive_path;
	u32 stored;
	u32 reserved;
};

#define RIOVC_CHANGE_ID (1U << 0)
#define RIOVC_CHANGE_MAILBOX (1U << 1)
#define RIOVC_CHANGE_GRANT (1U << 2)
#define RIOVC_CHANGE_REVOKE (1U << 3)

struct riovc_mport_change {
	u32 mask;
	u32 id;
	u32 mailbox;
	u32 grant; /* user ids */
	u32 revoke;
};

/* The name of a drop reason in traces, JSON and the manual. */
static inline const char *riovc_drop_label(enum riovc_drop reason)
{
	static const char *const labels[RIOVC_DROP_COUNT] = {
		[RIOVC_DROP_TX_BAD_DESCRIPTOR] = "tx_bad_descriptor",
		[RIOVC_DROP_TX_UNBOUND] = "tx_unbound",
		[RIOVC_DROP_TX_PEER_ABSENT] = "tx_peer_absent",
		[RIOVC_DROP_TX_REFUSED] = "tx_refused",
		[RIOVC_DROP_TX_STALLED] = "tx_stalled",
		[RIOVC_DROP_TX_NOTICE_OVERFLOW] = "tx_notice_overflow",
		[RIOVC_DROP_RX_MALFORMED] = "rx_malformed",
		[RIOVC_DROP_RX_UNKNOWN_TOKEN] = "rx_unknown_token",
		[RIOVC_DROP_RX_UNKNOWN_NAME] = "rx_unknown_name",
		[RIOVC_DROP_RX_WRONG_PEER] = "rx_wrong_peer",
		[RIOVC_DROP_RX_RING_FULL] = "rx_ring_full",
		[RIOVC_DROP_RX_NO_CLUSTER] = "rx_no_cluster",
		[RIOVC_DROP_RX_BAD_CLUSTER] = "rx_bad_cluster",
		[RIOVC_DROP_NO_MEMORY] = "no_memory",
		[RIOVC_DROP_RX_WRONG_MAILBOX] = "rx_wrong_mailbox",
	};

	return labels[reason];
}

#endif
