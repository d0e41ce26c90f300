/* SPDX-License-Identifier: MIT */
/*
 * libriovc: framed streams from acquisition cards, merged at one host.
 *
 * Errors and time-outs are as in <riovc/riovc.h>. Receivers and senders need
 * CAP_SYS_RAWIO; encoding and decoding need no mport. Fields named "reserved"
 * must be zero, and so zero a structure before filling it in.
 */
#ifndef RIOVC_GATHER_H
#define RIOVC_GATHER_H

#include <riovc/riovc.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RIOVC_GATHER_CARDS 16
#define RIOVC_GATHER_TO_ALL 0xff

#define RIOVC_GATHER_DATA 1
#define RIOVC_GATHER_CONTROL 2

#define RIOVC_GATHER_PAYLOAD_MIN 64
#define RIOVC_GATHER_PAYLOAD_MAX 4096
#define RIOVC_GATHER_HEADER_SIZE 24
/* Of a frame with a payload of @length bytes, padding included. */
#define RIOVC_GATHER_FRAME_SIZE(length) (((length) + 35) & ~7U)

struct riovc_gather_frame {
	const void *payload;
	uint64_t offset; /* of its sync word, in the file or the ring's stream */
	uint32_t sequence;
	uint16_t length;
	uint8_t type;
	uint8_t source;
	uint8_t destination;
	uint8_t foreign; /* it is for another card; see RIOVC_GATHER_FOREIGN */
	uint16_t ring; /* these two are for riovc_gather_release() */
	uint32_t ticket;
	uint32_t reserved[2];
};

/*
 * Write the frame that has this type, source, destination, sequence, length and
 * payload. Returns its size. The payload may already be in its place.
 */
int riovc_gather_encode(const struct riovc_gather_frame *frame, void *buffer,
			size_t size);

/* The bytes around a frame that failed a CRC. They last only for the call. */
struct riovc_gather_damage {
	const void *bytes;
	size_t length;
	size_t before; /* how many of them precede its sync word */
	uint64_t offset; /* as a frame's */
	int source; /* or -1, if a file's damaged header hides it */
};

struct riovc_gather_stats {
	uint64_t frames; /* delivered */
	uint64_t bytes; /* of their payloads */
	uint64_t crc_errors;
	uint64_t lost; /* sequence numbers that good frames have passed over */
	uint64_t repeats;
	uint64_t restarts;
	uint64_t foreign; /* for another card */
	uint64_t misplaced; /* in the ring of another source */
	uint64_t skipped; /* bytes that belong to no good frame */
	uint64_t sync_losses;
	uint64_t overruns;
	uint64_t updates; /* of credit */
	uint64_t requests; /* for credit */
	uint32_t locked; /* else searching */
	uint32_t reserved[9];
};

/* As a @card: the sum of all. */
#define RIOVC_GATHER_TOTAL (-1)

/* Also hand over the frames for other cards, marked, so as to record them. */
#define RIOVC_GATHER_FOREIGN 0x1U
/* Start no thread. The caller tends the handle, and no call waits. */
#define RIOVC_GATHER_POLLED 0x2U

/*
 * Decoding
 *
 * Bytes go in, in pieces of any size, and frames come out. A decoder takes
 * constant memory, and is for one thread at a time.
 */
struct riovc_gather_decoder;

struct riovc_gather_decoding {
	/* Either may be NULL. A frame lasts only for the call. */
	void (*frame)(const struct riovc_gather_frame *frame, void *user);
	void (*damage)(const struct riovc_gather_damage *damage, void *user);
	void *user;
	uint32_t card; /* ours, or RIOVC_GATHER_TO_ALL to take every frame */
	uint32_t reserved[5];
};

int riovc_gather_decoder_new(const struct riovc_gather_decoding *decoding,
			     struct riovc_gather_decoder **decoder);
void riovc_gather_decoder_free(struct riovc_gather_decoder *decoder);

void riovc_gather_decode(struct riovc_gather_decoder *decoder, const void *data,
			 size_t length);
/* The input has ended, so judge what was waiting for more. */
void riovc_gather_decode_end(struct riovc_gather_decoder *decoder);

/* Only the total has what cannot be laid to one card, and the sync state. */
int riovc_gather_decoder_stat(const struct riovc_gather_decoder *decoder,
			      int card, struct riovc_gather_stats *stats);

/*
 * Sources
 *
 * The host and a software source are given the same description.
 */

#define RIOVC_GATHER_RINGS_MAX 8
#define RIOVC_GATHER_RING_MIN 0x8000U
#define RIOVC_GATHER_RING_MAX 0x10000000U
#define RIOVC_GATHER_STATUS_SIZE 128
#define RIOVC_GATHER_NO_CREDIT UINT64_MAX

#define RIOVC_GATHER_PERIOD_US 10000
#define RIOVC_GATHER_PERIOD_MIN_US 10
#define RIOVC_GATHER_PERIOD_MAX_US 10000000

struct riovc_gather_ring {
	const char *mport; /* the local end, as for riovc_context_new() */
	uint64_t address; /* at the host; a multiple of @size */
	uint64_t status; /* at the host; a multiple of its size */
	uint64_t credit; /* at the card; a multiple of 8, or ..._NO_CREDIT */
	uint32_t size; /* a power of two */
	int32_t peer; /* the id of the other end */
	uint32_t doorbell;
	uint32_t spare; /* it is used only in place of one that has failed */
	uint32_t reserved[4];
};

struct riovc_gather_source {
	const struct riovc_gather_ring *rings; /* several make a bond */
	uint32_t ring_count;
	uint32_t card;
	uint32_t host_card; /* or RIOVC_GATHER_TO_ALL to take every frame */
	uint32_t period_us; /* of credit updates; 0 for the default */
	uint32_t reserved[4];
};

/*
 * Receiving
 *
 * Any number of threads may receive and release at once.
 */
struct riovc_gather;

struct riovc_gather_config {
	const struct riovc_gather_source *sources;
	/* Or NULL. It runs within a receive, and must not use the handle. */
	void (*damage)(const struct riovc_gather_damage *damage, void *user);
	void *user;
	uint32_t source_count;
	uint32_t flags;
	uint32_t reserved[4];
};

/* Open the rings. A card is sent nothing until it has written to its own. */
int riovc_gather_open(const struct riovc_gather_config *config,
		      struct riovc_gather **gather);
void riovc_gather_close(struct riovc_gather *gather);

#define RIOVC_GATHER_ANY 0xffffU

/*
 * Wait for a frame from one of the @cards, a bit for each, and return how many
 * it gave. Each source's come in order, and busy sources get equal bytes. A
 * payload stays in the ring, and takes room there, until it is released.
 */
int riovc_gather_recv(struct riovc_gather *gather, unsigned int cards,
		      struct riovc_gather_frame *frames, unsigned int count,
		      int timeout_ms);

/*
 * In any order, from any thread. -EOVERFLOW, with all released, if a card that
 * takes no credit has written over one of them: discard what was read from it.
 */
int riovc_gather_release(struct riovc_gather *gather,
			 const struct riovc_gather_frame *frames,
			 unsigned int count);

/* With RIOVC_GATHER_POLLED: give credit. Call it at least once a period. */
int riovc_gather_tend(struct riovc_gather *gather);

int riovc_gather_stat(struct riovc_gather *gather, int card,
		      struct riovc_gather_stats *stats);

/*
 * Sending
 *
 * A software source, for an mport with DMA. Threads may share it.
 */
struct riovc_gather_sender;

struct riovc_gather_sending {
	const struct riovc_gather_source *source;
	uint32_t sequence; /* of the first frame */
	uint32_t flags;
	/* With RIOVC_GATHER_FPGA: its id. The ring's mport only feeds it. */
	int32_t fpga;
	uint32_t reserved[5];
};

/* Have the simulator's `fpga` part send the frames, as a card would. */
#define RIOVC_GATHER_FPGA 0x4U

int riovc_gather_sender_open(const struct riovc_gather_sending *sending,
			     struct riovc_gather_sender **sender);
/* What has not been flushed may be lost. */
void riovc_gather_sender_close(struct riovc_gather_sender *sender);

/* Another frame follows at once, so this one may wait for it, up to a period. */
#define RIOVC_GATHER_MORE 0x1U

/* Copy a frame's type, destination and payload, once there is credit. */
int riovc_gather_send(struct riovc_gather_sender *sender,
		      const struct riovc_gather_frame *frame,
		      unsigned int flags, int timeout_ms);

/* Wait until the host knows of every frame, but for those of a failed link. */
int riovc_gather_flush(struct riovc_gather_sender *sender, int timeout_ms);

/* With RIOVC_GATHER_POLLED: call it whenever a transfer may have ended. */
int riovc_gather_sender_tend(struct riovc_gather_sender *sender);

struct riovc_gather_sender_stats {
	uint64_t frames;
	uint64_t bytes;
	uint64_t in_doubt; /* frames whose write was not acknowledged */
	uint64_t updates; /* of credit */
	uint64_t requests; /* for credit */
	uint64_t moves; /* changes of @rings, after the first frame */
	uint32_t rings; /* a bit for each that is in use */
	uint32_t reserved[7];
};

void riovc_gather_sender_stat(struct riovc_gather_sender *sender,
			      struct riovc_gather_sender_stats *stats);

#ifdef __cplusplus
}
#endif

#endif
