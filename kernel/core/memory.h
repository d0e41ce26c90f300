/* SPDX-License-Identifier: MIT */
/* What a host does for the driver core with memory, windows and DMA. */
#ifndef RIOVC_CORE_MEMORY_H
#define RIOVC_CORE_MEMORY_H

#include <common/base.h>
#include <uapi/riovc_raw.h>

enum riovc_memory_kind {
	RIOVC_MEMORY_PLAIN, /* zeroed; no device sees it */
	RIOVC_MEMORY_BUFFER, /* zeroed, and contiguous on the bus */
	RIOVC_MEMORY_WINDOW, /* likewise, and aligned there to its size */
	RIOVC_MEMORY_RESERVED, /* at the physical address @origin */
	RIOVC_MEMORY_PINNED, /* the caller's, at its address @origin */
	RIOVC_MEMORY_OUTBOUND, /* @destid's, at the fabric's address @origin */
};

/* It does not move between acquire() and release(). */
struct riovc_memory {
	enum riovc_memory_kind kind;
	u32 size;
	u64 origin;
	u16 destid;
	bool read_only;

	/* From the host. @cpu is set for the first three kinds. */
	void *cpu;
	void *host_data;
};

/* All may sleep. On failure *@why is left alone, or set to a static text. */
struct riovc_memory_ops {
	/* @file is the caller's, or NULL for memory that is the mport's. */
	int (*acquire)(void *host, void *file, struct riovc_memory *memory,
		       const char **why);
	/* Also after stop, and after that file has been retired. */
	void (*release)(void *host, struct riovc_memory *memory);
	int (*map_inbound)(void *host, struct riovc_memory *memory,
			   u64 address);
	void (*unmap_inbound)(void *host, struct riovc_memory *memory);
	/* Between these two, @memory of kind OUTBOUND leads to its peer. */
	int (*map_outbound)(void *host, struct riovc_memory *memory);
	void (*unmap_outbound)(void *host, struct riovc_memory *memory);
	/*
	 * Let the process map a part of @memory, in whole pages, as the region
	 * @handle at riovc_region_offset(). After conceal(), which also comes
	 * after stop, its accesses there reach nothing and do not fault.
	 */
	int (*expose)(void *file, u32 handle, struct riovc_memory *memory,
		      u32 offset, u32 size);
	void (*conceal)(void *file, u32 handle);
};

/* A handle is an index and a count of its reuses, like a binding's. */
static inline u32 riovc_region_index(u32 handle)
{
	return handle % RIOVC_REGIONS_MAX;
}

#define RIOVC_REGION_SHIFT 31

static inline u64 riovc_region_offset(u32 handle)
{
	return (u64)(riovc_region_index(handle) + 1) << RIOVC_REGION_SHIFT;
}

/* Bytes of @memory, or if that is NULL of a pool, within one page at @cpu. */
struct riovc_piece {
	const struct riovc_memory *memory;
	void *cpu;
	u32 offset;
	u32 length;
};

#define RIOVC_DMA_CHANNELS_MAX 7
/* Bounds what a host must set aside for one transfer. */
#define RIOVC_TRANSFER_MAX 0x40000U
#define RIOVC_PIECES_MAX 32
/* A channel's transfers are an array that lives as long as the core. */
#define RIOVC_TRANSFERS_PER_CHANNEL 8

/* One transaction of a DMA channel. */
struct riovc_transfer {
	const struct riovc_piece *pieces;
	u32 count;
	u32 length;
	u64 address;
	u16 destid;
	bool read;
	enum riovc_write_type write_type; /* never the default */
	u32 channel;
	u32 index; /* in that array */
};

struct riovc_dma_ops {
	/*
	 * These two may sleep. Opening gives -EBUSY when the mport has no free
	 * channel. A channel is @busy at closing only if the mport is being
	 * removed or its engine is stuck, and must then not be terminated.
	 */
	int (*open)(void *host, u32 channel);
	void (*close)(void *host, u32 channel, bool busy);

	/*
	 * These three run without the core's lock and with interrupts on, one
	 * at a time, and must not sleep. A transfer that succeeds is answered
	 * with riovc_core_dma_done(), maybe before start() returns. One that
	 * fails is only ever is_over(). Either way finish() then follows.
	 */
	int (*start)(void *host, struct riovc_transfer *transfer);
	bool (*is_over)(void *host, const struct riovc_transfer *transfer);
	void (*finish)(void *host, struct riovc_transfer *transfer);

	/* Under the core's lock. Call riovc_core_pump() soon. */
	void (*request_pump)(void *host);
};

#endif
