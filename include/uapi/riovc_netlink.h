/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * The generic netlink family that manages riovc.ko. docs/netlink/riovc.yaml
 * describes each attribute. Values are only ever added.
 *
 * A GET gives one object, and needs the attributes marked "key". With
 * NLM_F_DUMP it gives one message for each object that matches the attributes
 * marked "key" or "filter", all of which are then optional.
 */
#ifndef _UAPI_RIOVC_NETLINK_H
#define _UAPI_RIOVC_NETLINK_H

#define RIOVC_FAMILY_NAME "riovc"
#define RIOVC_FAMILY_VERSION 1
/* The multicast group of RIOVC_CMD_EVENT_NTF. Joining needs CAP_NET_ADMIN. */
#define RIOVC_GROUP_EVENTS "events"

enum {
	RIOVC_CMD_MPORT_GET = 1,
	/* Takes INDEX, and any of ID, MAILBOX, GRANT and REVOKE. CAP_SYS_RAWIO. */
	RIOVC_CMD_MPORT_SET,
	RIOVC_CMD_ENDPOINT_GET,
	RIOVC_CMD_CHANNEL_GET,
	/* The rest have the LINK attributes, and need CAP_SYS_RAWIO. */
	RIOVC_CMD_SNAPSHOT_GET,
	RIOVC_CMD_RATES_SET,
	RIOVC_CMD_WATCH_SET,
	RIOVC_CMD_WATCH_DEL,
	RIOVC_CMD_EVENT_GET,
	RIOVC_CMD_EVENT_NTF,
};

/* These are the same in every set that has them. */
enum {
	RIOVC_A_PAD = 1,
	RIOVC_A_MPORT,
};

/* In a DROPS nest, each enum riovc_drop has a u64 at this plus its value. */
#define RIOVC_A_DROPS_FIRST 2

enum {
	RIOVC_A_MPORT_INDEX = RIOVC_A_MPORT, /* u32, key */
	RIOVC_A_MPORT_NAME, /* string */
	RIOVC_A_MPORT_IDENTITY, /* u32 */
	RIOVC_A_MPORT_ID, /* u32; absent until it has one */
	RIOVC_A_MPORT_ID_BITS, /* u32 */
	RIOVC_A_MPORT_MAILBOX, /* u32 */
	RIOVC_A_MPORT_MAILBOX_OPEN, /* flag */
	RIOVC_A_MPORT_LINK_UP, /* flag */
	RIOVC_A_MPORT_ENDPOINTS, /* u32 */
	RIOVC_A_MPORT_TX_MESSAGES, /* u64 */
	RIOVC_A_MPORT_TX_FRAMES, /* u64 */
	RIOVC_A_MPORT_RX_MESSAGES, /* u64 */
	RIOVC_A_MPORT_RX_FRAMES, /* u64 */
	RIOVC_A_MPORT_NUDGES, /* u64 */
	RIOVC_A_MPORT_REOPENS, /* u64 */
	RIOVC_A_MPORT_DROPS, /* nest */
	RIOVC_A_MPORT_FEATURES, /* u32: RIOVC_FEATURE_* */
	RIOVC_A_MPORT_GRANTS, /* u32, once for each user */
	RIOVC_A_MPORT_GRANT, /* u32, only to set */
	RIOVC_A_MPORT_REVOKE, /* u32, only to set */
	RIOVC_A_MPORT_RX_INTERRUPTS, /* u64 */
	RIOVC_A_MPORT_RX_IDLE_INTERRUPTS, /* u64 */
	RIOVC_A_MPORT_RX_POLLED, /* u64 */
	RIOVC_A_MPORT_PORT_WRITES, /* u64 */
	RIOVC_A_MPORT_EVENTS, /* u64 */
	RIOVC_A_MPORT_EVENTS_DROPPED, /* u64 */
	RIOVC_A_MPORT_MAILBOX_TAKEN, /* flag */
};

enum {
	RIOVC_A_ENDPOINT_MPORT = RIOVC_A_MPORT, /* u32, key */
	RIOVC_A_ENDPOINT_NUMBER, /* u32, key */
	RIOVC_A_ENDPOINT_PID, /* u32 */
	RIOVC_A_ENDPOINT_UID, /* u32 */
	RIOVC_A_ENDPOINT_POOL_SIZE, /* u32 */
	RIOVC_A_ENDPOINT_CHANNELS, /* u32 */
	RIOVC_A_ENDPOINT_DROPS, /* nest */
};

enum {
	RIOVC_A_CHANNEL_MPORT = RIOVC_A_MPORT, /* u32, key */
	RIOVC_A_CHANNEL_NAME, /* string, key */
	RIOVC_A_CHANNEL_PEER, /* u32, filter; absent until it has one */
	RIOVC_A_CHANNEL_ENDPOINT, /* u32 */
	RIOVC_A_CHANNEL_PID, /* u32 */
	RIOVC_A_CHANNEL_STATE, /* u32 */
	RIOVC_A_CHANNEL_PATH, /* u32 */
	RIOVC_A_CHANNEL_WINDOW, /* u32 */
	RIOVC_A_CHANNEL_CREDIT, /* u32 */
	RIOVC_A_CHANNEL_RETRANSMITS, /* u32 */
	RIOVC_A_CHANNEL_TX_FRAMES, /* u64 */
	RIOVC_A_CHANNEL_TX_BYTES, /* u64 */
	RIOVC_A_CHANNEL_RX_FRAMES, /* u64 */
	RIOVC_A_CHANNEL_RX_BYTES, /* u64 */
	RIOVC_A_CHANNEL_PATH_REASON, /* u32 */
	RIOVC_A_CHANNEL_RECEIVE_PATH, /* u32 */
	RIOVC_A_CHANNEL_STORED, /* u32 */
};

enum {
	RIOVC_A_SITE_DESTID = 1, /* u32; absent for the mport's own device */
	RIOVC_A_SITE_HOPS, /* u32 */
	RIOVC_A_SITE_PORT, /* u32 */
};

/* In a REGISTERS nest, each enum riovc_snap has a u32 at this plus its value. */
#define RIOVC_A_REGISTERS_FIRST 1

enum {
	RIOVC_A_LINK_MPORT = RIOVC_A_MPORT, /* u32, key */
	RIOVC_A_LINK_SITE, /* nest */
	RIOVC_A_LINK_RATE_ENABLE, /* u32 */
	RIOVC_A_LINK_RATE, /* u32 */
	RIOVC_A_LINK_THRESHOLDS, /* u32 */
	RIOVC_A_LINK_INTERVAL, /* u32, only to set */
	RIOVC_A_LINK_SEQUENCE, /* u64, key */
	RIOVC_A_LINK_DROPPED, /* u64 */
	RIOVC_A_LINK_CAUSES, /* u32: RIOVC_CAUSE_* */
	RIOVC_A_LINK_FLAGS, /* u32: RIOVC_EVENT_* */
	RIOVC_A_LINK_PORT_WRITE, /* four u32 */
	RIOVC_A_LINK_TIME, /* u64 */
	RIOVC_A_LINK_REGISTERS, /* nest */
};

#endif
