/* SPDX-License-Identifier: MIT */
/* What members say to each other. See docs/groups.md. */
#ifndef RIOVC_LIB_GROUP_WIRE_H
#define RIOVC_LIB_GROUP_WIRE_H

#include <common/base.h>

#define GROUP_VERSION 1
#define GROUP_STREAM_PREFIX "group:"
#define GROUP_DOWNSTREAM_PREFIX "group-"
#define GROUP_SIDE_PREFIX "group+"

/*
 * The application's messages have no header, so that one cluster serves every
 * destination. A note is known by its length and its magic, and a message that
 * looks like one is announced by NOTE_LITERAL.
 */
#define NOTE_MAGIC 0x8972696f67727000ULL

enum note_type {
	NOTE_HELLO = 1,
	NOTE_LITERAL,
	NOTE_FINISH,
	NOTE_RUN, /* these records of the ring come here in the stream */
	NOTE_ACK, /* the reader has every record before a position */
	NOTE_REPAIR, /* the next message is the record at a position */
};

/* With the flags of riovc_group_open(). */
#define HELLO_WRITES_RING 0x0100
#define HELLO_READS_RING 0x0200

#define ACK_MISSING 0x0001 /* repair the record at this position */
#define ACK_DEAF 0x0002 /* the multicast does not get here */

/* Big-endian on the wire. */
struct note {
	u64 magic;
	u8 type;
	u8 version;
	u16 flags;
	u32 reserved;
	union {
		struct {
			u64 members; /* digests */
			u64 multicast;
			u64 epoch;
		} hello;
		struct {
			u64 start;
			u64 last; /* record's position */
			u64 end;
		} run;
		u64 position;
		u64 words[3];
	};
};

/* Big-endian in the ring, and followed by its message, padded to 8 bytes. */
struct record {
	u64 position; /* bytes that were written before it, ever */
	u64 length;
	u64 checksum;
};

_Static_assert(sizeof(struct note) == 40, "as documented");

static inline u32 record_size(u32 length)
{
	return sizeof(struct record) + ALIGN(length, 8);
}

#endif
