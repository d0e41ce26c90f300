// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <pcap/pcap.h>
#include <stdlib.h>
#include <unistd.h>

#include <common/regs.h>
#include <riovc/link.h>

#include "tools/common/message.h"
#include "tools/monitor/capture.h"

#define RECORD_VERSION 1
#define PORT_NAME_MAX 256
#define SHORT_ACKID_COUNT 32

#define RECORD_SENT 0x1
#define RECORD_WIDE_IDS 0x2
#define RECORD_WIDE_ACKIDS 0x4

enum record_kind {
	RECORD_MESSAGE = 1,
	RECORD_PACKET,
	RECORD_SYMBOL,
	RECORD_PORT_WRITE,
	RECORD_LOGICAL,
	RECORD_OTHER,
};

struct record_header {
	u8 version;
	u8 kind;
	__be16 length; /* of all that stands before the content */
	__be16 mport;
	__be16 flags;
	__be16 id;
	__be16 peer;
	__be32 missed;
};

/* Follows that in every kind but a message, and is followed by the name. */
struct event_header {
	__be32 sequence_high;
	__be32 sequence_low;
	__be32 attributes;
	u8 hops;
	u8 port;
	__be16 name_length;
};

struct record {
	struct record_header header;
	u8 rest[RIOVC_MBOX_MESSAGE_MAX];
};

struct capture {
	const struct local_mport *mport;
	const char *name;
	pcap_t *pcap;
	pcap_dumper_t *dumper;
	u64 events_lost;
};

/* Others' payloads are in it, so a new file is for its owner alone. */
static FILE *open_stream(const char *path)
{
	const int fd = strcmp(path, "-") ?
			       open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600) :
			       dup(STDOUT_FILENO);

	return fd < 0 ? NULL : must(fdopen(fd, "w"));
}

int capture_open(const char *path, const struct local_mport *mport,
		 struct capture **result)
{
	const char *name = strcmp(path, "-") ? path : "standard output";
	FILE *stream = open_stream(path);
	struct capture *capture;

	if (!stream)
		return complain(STATUS_FAILED, "cannot write to %s: %m", name);
	capture = must(calloc(1, sizeof(*capture)));
	*result = capture;
	capture->mport = mport;
	capture->name = name;
	capture->pcap = must(pcap_open_dead_with_tstamp_precision(
		DLT_USER0, sizeof(struct record), PCAP_TSTAMP_PRECISION_NANO));
	/* Its header goes to an empty buffer, so only memory can be lacking. */
	capture->dumper = must(pcap_dump_fopen(capture->pcap, stream));
	return capture_flush(capture);
}

void capture_close(struct capture *capture)
{
	if (!capture)
		return;
	pcap_dump_close(capture->dumper);
	pcap_close(capture->pcap);
	free(capture);
}

int capture_flush(struct capture *capture)
{
	if (pcap_dump_flush(capture->dumper) ||
	    ferror(pcap_dump_file(capture->dumper)))
		return complain(STATUS_FAILED, "cannot write to %s: %m",
				capture->name);
	return STATUS_DONE;
}

/* An id of -1 becomes RIOVC_ID_NONE. */
static struct record_header header_of(const struct capture *capture,
				      enum record_kind kind, u16 flags, s32 id,
				      s32 peer)
{
	if (capture->mport->id_bits > 8)
		flags |= RECORD_WIDE_IDS;
	return (struct record_header){
		.version = RECORD_VERSION,
		.kind = kind,
		.length = cpu_to_be16(sizeof(struct record_header)),
		.mport = cpu_to_be16(capture->mport->index),
		.flags = cpu_to_be16(flags),
		.id = cpu_to_be16((u16)id),
		.peer = cpu_to_be16((u16)peer),
	};
}

/* Of @length bytes after the record's header, @kept are there. */
static void dump(struct capture *capture, const struct record *record, u64 time,
		 u32 kept, u32 length)
{
	const struct pcap_pkthdr header = {
		.ts = { (time_t)(time / NSEC_PER_SEC),
			(suseconds_t)(time % NSEC_PER_SEC) },
		.caplen = sizeof(record->header) + kept,
		.len = sizeof(record->header) + length,
	};

	pcap_dump((u_char *)capture->dumper, &header, (const u_char *)record);
}

void capture_message(struct capture *capture,
		     const struct riovc_tap_record *message, const u8 *data,
		     u32 kept)
{
	struct record record;

	record.header =
		header_of(capture, RECORD_MESSAGE,
			  message->flags & RIOVC_TAP_SENT ? RECORD_SENT : 0,
			  message->id, message->peer);
	record.header.missed = cpu_to_be32(message->missed);
	memcpy(record.rest, data, kept);
	dump(capture, &record, message->time, kept, message->length);
}

void capture_lose_events(struct capture *capture, u64 count)
{
	capture->events_lost += count;
}

/* Registers' values, which go into a record. */
struct content {
	enum record_kind kind;
	u32 attributes;
	const u32 *words;
	u32 count;
};

static struct record_header event_header_of(struct capture *capture,
					    const struct riovc_link_event *event,
					    enum record_kind kind)
{
	const struct riovc_site *site = &event->snapshot.site;
	const bool wide = riovc_link_value(&event->snapshot,
					   RIOVC_LINK_ACKID_COUNT) >
			  SHORT_ACKID_COUNT;
	const bool remote = site->flags & RIOVC_SITE_REMOTE &&
			    !(event->flags & RIOVC_EVENT_NO_SITE);
	struct record_header header =
		header_of(capture, kind, wide ? RECORD_WIDE_ACKIDS : 0,
			  capture->mport->id, remote ? site->destid : -1);

	header.missed = cpu_to_be32(min_t(u64, capture->events_lost, U32_MAX));
	capture->events_lost = 0;
	return header;
}

static void dump_event(struct capture *capture,
		       const struct riovc_link_event *event, const char *port,
		       struct content content)
{
	const size_t name_length = strnlen(port, PORT_NAME_MAX);
	const struct event_header header = {
		.sequence_high = cpu_to_be32(event->sequence >> 32),
		.sequence_low = cpu_to_be32((u32)event->sequence),
		.attributes = cpu_to_be32(content.attributes),
		.hops = event->snapshot.site.hops,
		.port = event->snapshot.site.port,
		.name_length = cpu_to_be16(name_length),
	};
	struct record record = { .header = event_header_of(capture, event,
							   content.kind) };
	u8 *end = mempcpy(record.rest, &header, sizeof(header));

	end = mempcpy(end, port, name_length);
	record.header.length = cpu_to_be16(end - (u8 *)&record);
	for (u32 i = 0; i < content.count; i++) {
		const __be32 word = cpu_to_be32(content.words[i]);

		end = mempcpy(end, &word, sizeof(word));
	}
	dump(capture, &record, event->snapshot.time, end - record.rest,
	     end - record.rest);
}

static struct content link_capture(const struct riovc_snapshot *snapshot)
{
	struct content content = { RECORD_OTHER,
				   snapshot->regs[RIOVC_SNAP_ATTRIBUTES],
				   &snapshot->regs[RIOVC_SNAP_CAPTURE0],
				   REG_CAPTURE_WORDS };

	switch (REG_GET(REG_ATTRIBUTES_INFO, content.attributes)) {
	case REG_ATTRIBUTES_INFO_PACKET:
		content.kind = RECORD_PACKET;
		break;
	case REG_ATTRIBUTES_INFO_SHORT_SYMBOL:
		content.kind = RECORD_SYMBOL;
		content.count = 1;
		break;
	case REG_ATTRIBUTES_INFO_LONG_SYMBOL:
		content.kind = RECORD_SYMBOL;
		content.count = 2;
		break;
	}
	return content;
}

void capture_event(struct capture *capture,
		   const struct riovc_link_event *event, const char *port)
{
	const struct riovc_snapshot *snapshot = &event->snapshot;
	const u32 logical[] = { snapshot->regs[RIOVC_SNAP_LOGICAL_DETECT],
				snapshot->regs[RIOVC_SNAP_LOGICAL_ADDRESS_HIGH],
				snapshot->regs[RIOVC_SNAP_LOGICAL_ADDRESS],
				snapshot->regs[RIOVC_SNAP_LOGICAL_IDS],
				snapshot->regs[RIOVC_SNAP_LOGICAL_HEADER] };

	port = port ?: "";
	if (event->causes & RIOVC_CAUSE_PORT_WRITE)
		dump_event(capture, event, port,
			   (struct content){ RECORD_PORT_WRITE, 0,
					     event->port_write,
					     REG_PORT_WRITE_WORDS });
	if (event->causes & RIOVC_CAUSE_CAPTURE &&
	    riovc_snapshot_has(snapshot, RIOVC_SNAP_CAPTURE0))
		dump_event(capture, event, port, link_capture(snapshot));
	if (event->causes & RIOVC_CAUSE_LOGICAL &&
	    riovc_snapshot_has(snapshot, RIOVC_SNAP_LOGICAL_HEADER))
		dump_event(capture, event, port,
			   (struct content){ RECORD_LOGICAL, 0, logical,
					     ARRAY_SIZE(logical) });
}
