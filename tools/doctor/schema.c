// SPDX-License-Identifier: MIT
/* Version 1 of the bundle. Keys are only ever added. */
#include <common/regs.h>

#include "tools/doctor/evidence.h"
#include "tools/doctor/schema.h"

#define MPORTS_MAX 4096
#define PORTS_MAX 8192
#define ENDPOINTS_MAX 16384
#define CHANNELS_MAX 32768
#define EVENTS_MAX 32768

#define FIELD_SIZE(type, field) sizeof(((struct type *)0)->field)
#define KEYED(type, field, name, how, ...)                   \
	{                                                    \
		.key = name, .kind = MEMBER_##how,           \
		.offset = offsetof(struct type, field),      \
		.size = FIELD_SIZE(type, field), __VA_ARGS__ \
	}
#define MEMBER(type, field, how) KEYED(type, field, #field, how)
#define RECORD(type, field, inner) \
	KEYED(type, field, #field, RECORD, .members = inner)
#define LIST(field, inner, most)                                               \
	{                                                                      \
		.key = #field, .kind = MEMBER_LIST, .max = most,               \
		.offset = offsetof(struct evidence, field),                    \
		.size = FIELD_SIZE(evidence, field.items[0]), .members = inner \
	}

static const struct member setup_members[] = {
	MEMBER(setup, core, FLAG),
	MEMBER(setup, mport, FLAG),
	MEMBER(setup, driver, FLAG),
	{},
};

static const struct member mport_sample_members[] = {
	MEMBER(mport_sample, drops, DROPS),
	MEMBER(mport_sample, rx_messages, NUMBER),
	MEMBER(mport_sample, rx_interrupts, NUMBER),
	MEMBER(mport_sample, rx_idle_interrupts, NUMBER),
	MEMBER(mport_sample, rx_polled, NUMBER),
	MEMBER(mport_sample, port_writes, NUMBER),
	{},
};

static const struct member mport_members[] = {
	MEMBER(seen_mport, name, NAME),
	MEMBER(seen_mport, index, NUMBER),
	MEMBER(seen_mport, id, OPTIONAL),
	KEYED(seen_mport, port_index, "port", OPTIONAL),
	MEMBER(seen_mport, mailbox, NUMBER),
	MEMBER(seen_mport, mailbox_open, FLAG),
	MEMBER(seen_mport, mailbox_taken, FLAG),
	MEMBER(seen_mport, link_up, FLAG),
	RECORD(seen_mport, before, mport_sample_members),
	RECORD(seen_mport, after, mport_sample_members),
	{},
};

static const struct member snapshot_members[] = {
	MEMBER(riovc_snapshot, time, NUMBER),
	KEYED(riovc_snapshot, site.flags, "flags", NUMBER),
	KEYED(riovc_snapshot, site.destid, "destid", NUMBER),
	KEYED(riovc_snapshot, site.hops, "hops", NUMBER),
	KEYED(riovc_snapshot, site.port, "port", NUMBER),
	{ .key = "registers", .kind = MEMBER_REGISTERS },
	{},
};

static const struct member probe_members[] = {
	MEMBER(probe, sent, FLAG),
	MEMBER(probe, answered, FLAG),
	MEMBER(probe, aligned, FLAG),
	MEMBER(probe, ackid, NUMBER),
	{},
};

static const struct member port_members[] = {
	MEMBER(seen_port, name, NAME),
	KEYED(seen_port, partner_index, "partner", OPTIONAL),
	KEYED(seen_port, via_index, "via", OPTIONAL),
	MEMBER(seen_port, sight, SIGHT),
	MEMBER(seen_port, status_before, NUMBER),
	RECORD(seen_port, snapshot, snapshot_members),
	RECORD(seen_port, probe, probe_members),
	{},
};

static const struct member endpoint_members[] = {
	KEYED(seen_endpoint, mport_index, "mport", OPTIONAL),
	MEMBER(seen_endpoint, number, NUMBER),
	MEMBER(seen_endpoint, pid, NUMBER),
	MEMBER(seen_endpoint, before, DROPS),
	MEMBER(seen_endpoint, after, DROPS),
	{},
};

static const struct member channel_sample_members[] = {
	MEMBER(channel_sample, tx_frames, NUMBER),
	MEMBER(channel_sample, rx_frames, NUMBER),
	MEMBER(channel_sample, stored, NUMBER),
	MEMBER(channel_sample, state, NUMBER),
	MEMBER(channel_sample, retransmits, NUMBER),
	{},
};

static const struct member channel_members[] = {
	MEMBER(seen_channel, name, NAME),
	KEYED(seen_channel, mport_index, "mport", OPTIONAL),
	MEMBER(seen_channel, peer, OPTIONAL),
	MEMBER(seen_channel, endpoint, NUMBER),
	MEMBER(seen_channel, pid, NUMBER),
	MEMBER(seen_channel, path, NUMBER),
	MEMBER(seen_channel, window, NUMBER),
	RECORD(seen_channel, before, channel_sample_members),
	RECORD(seen_channel, after, channel_sample_members),
	{},
};

static const struct member port_write_members[] = {
	KEYED(riovc_link_event, port_write[REG_PORT_WRITE_TAG], "tag", NUMBER),
	KEYED(riovc_link_event, port_write[REG_PORT_WRITE_DETECT], "detect",
	      NUMBER),
	KEYED(riovc_link_event, port_write[REG_PORT_WRITE_PORT], "port",
	      NUMBER),
	KEYED(riovc_link_event, port_write[REG_PORT_WRITE_LOGICAL], "logical",
	      NUMBER),
	{},
};

static const struct member event_members[] = {
	KEYED(seen_event, mport_index, "mport", OPTIONAL),
	KEYED(seen_event, port_index, "port", OPTIONAL),
	KEYED(seen_event, event.sequence, "sequence", NUMBER),
	KEYED(seen_event, event.dropped, "dropped", NUMBER),
	KEYED(seen_event, event.causes, "causes", NUMBER),
	KEYED(seen_event, event.flags, "flags", NUMBER),
	KEYED(seen_event, event, "port_write", RECORD,
	      .members = port_write_members),
	KEYED(seen_event, event.snapshot, "snapshot", RECORD,
	      .members = snapshot_members),
	{},
};

const struct member evidence_members[] = {
	MEMBER(evidence, time, NUMBER),
	MEMBER(evidence, interval, NUMBER),
	MEMBER(evidence, outage, NUMBER),
	RECORD(evidence, setup, setup_members),
	MEMBER(evidence, denied, TEXT),
	MEMBER(evidence, plan_option, TEXT),
	KEYED(evidence, local_index, "local", OPTIONAL),
	LIST(mports, mport_members, MPORTS_MAX),
	LIST(ports, port_members, PORTS_MAX),
	LIST(endpoints, endpoint_members, ENDPOINTS_MAX),
	LIST(channels, channel_members, CHANNELS_MAX),
	LIST(events, event_members, EVENTS_MAX),
	{},
};

const char *register_key(unsigned int reg)
{
	static const char *const keys[] = {
		[RIOVC_SNAP_IDENTITY] = "identity",
		[RIOVC_SNAP_FEATURES] = "features",
		[RIOVC_SNAP_PORT_INFO] = "port_info",
		[RIOVC_SNAP_BASE_ID] = "base_id",
		[RIOVC_SNAP_TAG] = "tag",
		[RIOVC_SNAP_SERIAL_BLOCK] = "serial_block",
		[RIOVC_SNAP_ERROR_BLOCK] = "error_block",
		[RIOVC_SNAP_LINK_TIMEOUT] = "link_timeout",
		[RIOVC_SNAP_RESPONSE_TIMEOUT] = "response_timeout",
		[RIOVC_SNAP_GENERAL_CONTROL] = "general_control",
		[RIOVC_SNAP_ACKIDS] = "ackids",
		[RIOVC_SNAP_ACKIDS_OUT] = "ackids_out",
		[RIOVC_SNAP_ACKIDS_IN] = "ackids_in",
		[RIOVC_SNAP_CONTROL2] = "control2",
		[RIOVC_SNAP_STATUS] = "status",
		[RIOVC_SNAP_CONTROL] = "control",
		[RIOVC_SNAP_DETECT] = "detect",
		[RIOVC_SNAP_RATE_ENABLE] = "rate_enable",
		[RIOVC_SNAP_ATTRIBUTES] = "attributes",
		[RIOVC_SNAP_CAPTURE0] = "capture0",
		[RIOVC_SNAP_CAPTURE1] = "capture1",
		[RIOVC_SNAP_CAPTURE2] = "capture2",
		[RIOVC_SNAP_CAPTURE3] = "capture3",
		[RIOVC_SNAP_RATE] = "rate",
		[RIOVC_SNAP_THRESHOLDS] = "thresholds",
		[RIOVC_SNAP_LOGICAL_DETECT] = "logical_detect",
		[RIOVC_SNAP_LOGICAL_ENABLE] = "logical_enable",
		[RIOVC_SNAP_LOGICAL_ADDRESS_HIGH] = "logical_address_high",
		[RIOVC_SNAP_LOGICAL_ADDRESS] = "logical_address",
		[RIOVC_SNAP_LOGICAL_IDS] = "logical_ids",
		[RIOVC_SNAP_LOGICAL_HEADER] = "logical_header",
		[RIOVC_SNAP_PORT_WRITE_TARGET] = "port_write_target",
		[RIOVC_SNAP_TIME_TO_LIVE] = "time_to_live",
		[RIOVC_SNAP_EPWISR] = "epwisr",
		[RIOVC_SNAP_LRETCR] = "lretcr",
		[RIOVC_SNAP_PRETCR] = "pretcr",
		[RIOVC_SNAP_AACR] = "aacr",
		[RIOVC_SNAP_LOPTTLCR] = "lopttlcr",
		[RIOVC_SNAP_IECSR] = "iecsr",
		[RIOVC_SNAP_PCR] = "pcr",
		[RIOVC_SNAP_SLCSR] = "slcsr",
		[RIOVC_SNAP_SLEICR] = "sleicr",
		[RIOVC_SNAP_INBOUND_ID] = "inbound_id",
	};

	return reg < ARRAY_SIZE(keys) ? keys[reg] : NULL;
}
