/* SPDX-License-Identifier: MIT */
/*
 * Memory that a client shares with the in-memory fabric, in place of the system
 * calls that never wait and of the hardware behind an outbound window.
 */
#ifndef RIOVC_LIB_MEMORY_CONTROL_H
#define RIOVC_LIB_MEMORY_CONTROL_H

#include <common/base.h>
#include <uapi/riovc.h>

/* Bits of @wanted. Whoever sets the first of them writes MEMORY_FD_KICK. */
#define MEMORY_WANTS_KICK (1U << 0)
#define MEMORY_WANTS_SUBMIT (1U << 1)
#define MEMORY_WANTS_LOOK (1U << 2) /* at the stores, and whether it is ready */

/*
 * Bits of @sleeping. The client sets one, then looks at the rings; the fabric
 * changes the rings, then takes the bits and writes those eventfds. With a full
 * barrier in the middle on both sides, no wake-up is missed, and a client that
 * keeps up costs none.
 */
#define MEMORY_SLEEPS_IN_WAIT (1U << 0)
#define MEMORY_SLEEPS_IN_POLL (1U << 1)

#define MEMORY_STORES_SIZE 0x80000U
/* A store is cut where its offset is a multiple of this. */
#define MEMORY_STORE_MAX 0x4000U

/* Its bytes follow, padded to a multiple of its own size. */
struct memory_store {
	u32 handle;
	u32 offset;
	u32 length;
	u32 reserved;
};

/**
 * struct memory_control - one client's
 * @wanted: MEMORY_WANTS_*
 * @sleeping: MEMORY_SLEEPS_*
 * @reserved1: zero
 * @removed: from the fabric: the mport is gone
 * @reserved2: zero
 * @stored: the indices of @stores, in bytes
 * @ways: from the fabric, by a region's index: 0 if stores to that peer must
 *	cross the model, else a number for the memory that they may go straight
 *	to. The fabric renews these whenever the model's epoch changes, and
 *	before it answers the request that changed it.
 * @stores: a ring of struct memory_store. One that starts near the end runs on
 *	past it.
 */
struct memory_control {
	u32 wanted;
	u32 sleeping;
	u32 reserved1[14];
	u32 removed;
	u32 reserved2[15];
	struct riovc_ring stored;
	u32 ways[RIOVC_REGIONS_MAX];
	u8 stores[MEMORY_STORES_SIZE + MEMORY_STORE_MAX];
};

static inline u32 memory_store_size(u32 length)
{
	return sizeof(struct memory_store) +
	       ALIGN(length, sizeof(struct memory_store));
}

#endif
