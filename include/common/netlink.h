/* SPDX-License-Identifier: MIT */
/*
 * Which netlink attribute carries which field of a report. The kernel writes
 * by these tables and the library reads by them.
 */
#ifndef RIOVC_COMMON_NETLINK_H
#define RIOVC_COMMON_NETLINK_H

#include <common/report.h>
#include <uapi/riovc_netlink.h>

#define RIOVC_PORT_WRITE_SIZE (4 * sizeof(u32))

union riovc_report {
	struct riovc_mport_report mport;
	struct riovc_endpoint_report endpoint;
	struct riovc_channel_report channel;
	struct riovc_link_event event;
	struct riovc_rates rates;
};

enum riovc_field_type {
	RIOVC_FIELD_NONE,
	RIOVC_FIELD_FLAG, /* a u32; no attribute for 0 */
	RIOVC_FIELD_ID, /* a u32; no attribute for RIOVC_ID_NONE */
	RIOVC_FIELD_U16, /* the attribute is a u32 */
	RIOVC_FIELD_U32,
	RIOVC_FIELD_U64,
	RIOVC_FIELD_NAME, /* RIOVC_NAME_SIZE bytes, terminated */
	RIOVC_FIELD_DROPS, /* RIOVC_DROP_COUNT times u64 */
	RIOVC_FIELD_GRANTS, /* a u32 count and then the users; an attribute each */
	RIOVC_FIELD_SITE, /* struct riovc_site */
	RIOVC_FIELD_REGISTERS, /* those of a struct riovc_snapshot */
	RIOVC_FIELD_PORT_WRITE, /* RIOVC_PORT_WRITE_SIZE bytes */
};

_Static_assert(RIOVC_MPORT_NAME_SIZE == RIOVC_NAME_SIZE, "one type of name");
_Static_assert(offsetof(struct riovc_mport_report, grants) ==
		       offsetof(struct riovc_mport_report, grant_count) +
			       sizeof(u32),
	       "the users follow their count");

struct riovc_field {
	enum riovc_field_type type;
	u32 offset; /* in union riovc_report */
};

struct riovc_layout {
	const struct riovc_field *fields; /* by attribute */
	u16 count;
	u8 command;
};

#define RIOVC_FIELD(attribute, type, member)          \
	[RIOVC_A_##attribute] = { RIOVC_FIELD_##type, \
				  offsetof(union riovc_report, member) }

static const struct riovc_field riovc_mport_fields[] = {
	RIOVC_FIELD(MPORT_INDEX, U32, mport.index),
	RIOVC_FIELD(MPORT_NAME, NAME, mport.name),
	RIOVC_FIELD(MPORT_IDENTITY, U32, mport.identity),
	RIOVC_FIELD(MPORT_ID, ID, mport.id),
	RIOVC_FIELD(MPORT_ID_BITS, U32, mport.id_bits),
	RIOVC_FIELD(MPORT_MAILBOX, U32, mport.mailbox),
	RIOVC_FIELD(MPORT_MAILBOX_OPEN, FLAG, mport.mailbox_open),
	RIOVC_FIELD(MPORT_LINK_UP, FLAG, mport.link_up),
	RIOVC_FIELD(MPORT_ENDPOINTS, U32, mport.endpoints),
	RIOVC_FIELD(MPORT_TX_MESSAGES, U64, mport.counters.tx_messages),
	RIOVC_FIELD(MPORT_TX_FRAMES, U64, mport.counters.tx_frames),
	RIOVC_FIELD(MPORT_RX_MESSAGES, U64, mport.counters.rx_messages),
	RIOVC_FIELD(MPORT_RX_FRAMES, U64, mport.counters.rx_frames),
	RIOVC_FIELD(MPORT_NUDGES, U64, mport.counters.nudges),
	RIOVC_FIELD(MPORT_REOPENS, U64, mport.counters.reopens),
	RIOVC_FIELD(MPORT_DROPS, DROPS, mport.counters.drops),
	RIOVC_FIELD(MPORT_FEATURES, U32, mport.features),
	RIOVC_FIELD(MPORT_GRANTS, GRANTS, mport.grant_count),
	RIOVC_FIELD(MPORT_RX_INTERRUPTS, U64, mport.counters.rx_interrupts),
	RIOVC_FIELD(MPORT_RX_IDLE_INTERRUPTS, U64,
		    mport.counters.rx_idle_interrupts),
	RIOVC_FIELD(MPORT_RX_POLLED, U64, mport.counters.rx_polled),
	RIOVC_FIELD(MPORT_PORT_WRITES, U64, mport.counters.port_writes),
	RIOVC_FIELD(MPORT_EVENTS, U64, mport.counters.events),
	RIOVC_FIELD(MPORT_EVENTS_DROPPED, U64, mport.counters.events_dropped),
	RIOVC_FIELD(MPORT_MAILBOX_TAKEN, FLAG, mport.mailbox_taken),
};

static const struct riovc_field riovc_endpoint_fields[] = {
	RIOVC_FIELD(ENDPOINT_MPORT, U32, endpoint.mport),
	RIOVC_FIELD(ENDPOINT_NUMBER, U32, endpoint.endpoint),
	RIOVC_FIELD(ENDPOINT_PID, U32, endpoint.pid),
	RIOVC_FIELD(ENDPOINT_UID, U32, endpoint.uid),
	RIOVC_FIELD(ENDPOINT_POOL_SIZE, U32, endpoint.pool_size),
	RIOVC_FIELD(ENDPOINT_CHANNELS, U32, endpoint.channels),
	RIOVC_FIELD(ENDPOINT_DROPS, DROPS, endpoint.drops),
};

static const struct riovc_field riovc_channel_fields[] = {
	RIOVC_FIELD(CHANNEL_MPORT, U32, channel.mport),
	RIOVC_FIELD(CHANNEL_NAME, NAME, channel.name),
	RIOVC_FIELD(CHANNEL_PEER, ID, channel.peer),
	RIOVC_FIELD(CHANNEL_ENDPOINT, U32, channel.endpoint),
	RIOVC_FIELD(CHANNEL_PID, U32, channel.pid),
	RIOVC_FIELD(CHANNEL_STATE, U32, channel.state),
	RIOVC_FIELD(CHANNEL_PATH, U32, channel.path),
	RIOVC_FIELD(CHANNEL_WINDOW, U32, channel.window),
	RIOVC_FIELD(CHANNEL_CREDIT, U32, channel.credit),
	RIOVC_FIELD(CHANNEL_RETRANSMITS, U32, channel.retransmits),
	RIOVC_FIELD(CHANNEL_TX_FRAMES, U64, channel.tx_frames),
	RIOVC_FIELD(CHANNEL_TX_BYTES, U64, channel.tx_bytes),
	RIOVC_FIELD(CHANNEL_RX_FRAMES, U64, channel.rx_frames),
	RIOVC_FIELD(CHANNEL_RX_BYTES, U64, channel.rx_bytes),
	RIOVC_FIELD(CHANNEL_PATH_REASON, U16, channel.path_reason),
	RIOVC_FIELD(CHANNEL_RECEIVE_PATH, U16, channel.receive_path),
	RIOVC_FIELD(CHANNEL_STORED, U32, channel.stored),
};

static const struct riovc_field riovc_snapshot_fields[] = {
	RIOVC_FIELD(LINK_SITE, SITE, event.snapshot.site),
	RIOVC_FIELD(LINK_TIME, U64, event.snapshot.time),
	RIOVC_FIELD(LINK_REGISTERS, REGISTERS, event.snapshot),
};

static const struct riovc_field riovc_rates_fields[] = {
	RIOVC_FIELD(LINK_SITE, SITE, rates.site),
	RIOVC_FIELD(LINK_RATE_ENABLE, U32, rates.enable),
	RIOVC_FIELD(LINK_RATE, U32, rates.rate),
	RIOVC_FIELD(LINK_THRESHOLDS, U32, rates.thresholds),
};

static const struct riovc_field riovc_event_fields[] = {
	RIOVC_FIELD(LINK_MPORT, U32, event.mport),
	RIOVC_FIELD(LINK_SITE, SITE, event.snapshot.site),
	RIOVC_FIELD(LINK_SEQUENCE, U64, event.sequence),
	RIOVC_FIELD(LINK_DROPPED, U64, event.dropped),
	RIOVC_FIELD(LINK_CAUSES, U32, event.causes),
	RIOVC_FIELD(LINK_FLAGS, U32, event.flags),
	RIOVC_FIELD(LINK_PORT_WRITE, PORT_WRITE, event.port_write),
	RIOVC_FIELD(LINK_TIME, U64, event.snapshot.time),
	RIOVC_FIELD(LINK_REGISTERS, REGISTERS, event.snapshot),
};

#define RIOVC_LAYOUT(name, number)                                 \
	static const struct riovc_layout riovc_##name##_layout = { \
		.fields = riovc_##name##_fields,                   \
		.count = ARRAY_SIZE(riovc_##name##_fields),        \
		.command = RIOVC_CMD_##number,                     \
	}

RIOVC_LAYOUT(mport, MPORT_GET);
RIOVC_LAYOUT(endpoint, ENDPOINT_GET);
RIOVC_LAYOUT(channel, CHANNEL_GET);
RIOVC_LAYOUT(snapshot, SNAPSHOT_GET);
RIOVC_LAYOUT(rates, RATES_SET);
RIOVC_LAYOUT(event, EVENT_GET);

#endif
