/* SPDX-License-Identifier: MIT */
/*
 * libriovc: looking at mports and setting them up. Errors and threads are as
 * in <riovc/riovc.h>; one thread at a time may use a handle. None of this
 * opens the mailbox.
 */
#ifndef RIOVC_MPORT_H
#define RIOVC_MPORT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct riovc_mport;

/* @name is as for riovc_context_new(). */
int riovc_mport_open(const char *name, struct riovc_mport **mport);
void riovc_mport_close(struct riovc_mport *mport);

/* The N of /dev/riovcN. */
unsigned int riovc_mport_index(const struct riovc_mport *mport);

/* As the @destid below: the mport's own registers. */
#define RIOVC_LOCAL (-1)

/* One register. These need CAP_SYS_RAWIO. @hops is 0xff for an endpoint. */
int riovc_reg_read(struct riovc_mport *mport, int destid, uint8_t hops,
		   uint32_t offset, uint32_t *value);
int riovc_reg_write(struct riovc_mport *mport, int destid, uint8_t hops,
		    uint32_t offset, uint32_t value);

/* Give the mport its id and enable its port. Needs CAP_SYS_RAWIO. */
int riovc_mport_set_id(struct riovc_mport *mport, unsigned int id);

/* Choose the mailbox, the same on every node. Needs CAP_SYS_RAWIO. */
int riovc_mport_set_mailbox(struct riovc_mport *mport, unsigned int mailbox);

/*
 * Let a user's channels take the direct path, or no longer begin to. The user
 * can then write to the memory of those channels' peers. Needs CAP_SYS_RAWIO.
 */
int riovc_mport_grant(struct riovc_mport *mport, uint32_t uid);
int riovc_mport_revoke(struct riovc_mport *mport, uint32_t uid);

/* What only some mports have. All have messages, doorbells and maintenance. */
#define RIOVC_SERVICE_DMA 0x1U
#define RIOVC_SERVICE_INBOUND 0x2U /* windows */
#define RIOVC_SERVICE_OUTBOUND 0x4U

/*
 * Listings
 *
 * The library owns these structures, and later versions add to their ends.
 * One is valid only during the callback. A callback that returns other than 0
 * ends the listing, which returns that value.
 */

#define RIOVC_ALL_MPORTS (-1)

/* Why the driver dropped frames; NULL past the last reason. */
const char *riovc_drop_name(unsigned int reason);

struct riovc_mport_info {
	const char *name;
	const uint64_t *drops; /* by reason */
	uint64_t tx_messages;
	uint64_t tx_frames;
	uint64_t rx_messages;
	uint64_t rx_frames;
	uint64_t nudges;
	uint64_t reopens;
	uint32_t index;
	uint32_t identity; /* register 0x00 */
	int32_t id; /* or -1 */
	uint32_t id_bits;
	uint32_t mailbox;
	uint32_t mailbox_open;
	uint32_t link_up;
	uint32_t endpoints;
	uint32_t services; /* RIOVC_SERVICE_* */
	uint32_t grant_count;
	const uint32_t *grants; /* user ids */
	uint64_t rx_interrupts;
	uint64_t rx_idle_interrupts; /* that found no message */
	uint64_t rx_polled; /* messages that the tick found, for want of one */
	uint64_t port_writes;
	uint64_t events; /* the sequence number of the last */
	uint64_t events_dropped;
	uint32_t mailbox_taken; /* by another driver, or whole by a program */
};

/* An endpoint is one port of one context. */
struct riovc_endpoint_info {
	const uint64_t *drops; /* by reason */
	uint32_t mport;
	uint32_t endpoint;
	uint32_t pid;
	uint32_t uid;
	uint32_t pool_size;
	uint32_t channels;
};

struct riovc_channel_info {
	const char *name;
	uint64_t tx_frames;
	uint64_t tx_bytes;
	uint64_t rx_frames;
	uint64_t rx_bytes;
	uint32_t mport;
	uint32_t endpoint;
	uint32_t pid;
	int32_t peer; /* or -1 */
	uint32_t state; /* enum riovc_state */
	uint32_t path; /* enum riovc_path */
	uint32_t window;
	uint32_t credit;
	uint32_t retransmits;
	uint32_t path_reason; /* enum riovc_path_reason */
	uint32_t receive_path; /* enum riovc_path */
	uint32_t stored; /* changes with each frame stored through a window */
};

/* @index is an mport's, or RIOVC_ALL_MPORTS. */
int riovc_list_mports(int index,
		      int (*visit)(const struct riovc_mport_info *info,
				   void *user),
		      void *user);
int riovc_list_endpoints(int index,
			 int (*visit)(const struct riovc_endpoint_info *info,
				      void *user),
			 void *user);
int riovc_list_channels(int index,
			int (*visit)(const struct riovc_channel_info *info,
				     void *user),
			void *user);

#ifdef __cplusplus
}
#endif

#endif
