// SPDX-License-Identifier: MIT
/* Multicast. A membership is a window that the driver knows to be one. */
#include <unistd.h>

#include <riovc/mcast.h>

#include "lib/error.h"
#include "lib/raw/handle.h"

struct riovc_mcast {
	struct riovc_mem mem;
};

/* The size of the smallest window that holds @first and @last. */
static u64 cover(u64 first, u64 last)
{
	u64 size = sysconf(_SC_PAGESIZE);

	while (first / size != last / size)
		size *= 2;
	return size;
}

int riovc_mcast_join(struct riovc_raw *raw, int id, uint64_t address,
		     size_t size, struct riovc_mcast **mcast)
{
	struct riovc_window window = { .flags = RIOVC_WINDOW_MULTICAST,
				       .destid = id };
	struct riovc_mem *mem, like = { .kind = MEM_INBOUND };
	u64 covered;
	int error = raw_check_peer(&raw->queue, id);

	if (!error && !size)
		error = fail(-EINVAL, "a multicast has at least one byte");
	error = error ?: raw_check_range(address, size);
	if (error)
		return error;

	covered = cover(address, address + size - 1);
	if (covered > RIOVC_REGION_SIZE_MAX)
		return fail(
			-EINVAL,
			"a window is aligned to its size, and none of up to 1 GiB covers %zu bytes at 0x%llx",
			size, (unsigned long long)address);
	like.size = covered;
	like.skipped = address % covered;
	window.address = address - like.skipped;
	error = raw_mem_make(raw, RIOVC_IOC_WINDOW, &window, &like, &mem);
	if (error)
		return error;
	mem->size = size;
	*mcast = container_of(mem, struct riovc_mcast, mem);
	return 0;
}

void riovc_mcast_leave(struct riovc_mcast *mcast)
{
	if (mcast)
		riovc_mem_free(&mcast->mem);
}

struct riovc_mem *riovc_mcast_mem(struct riovc_mcast *mcast)
{
	return &mcast->mem;
}

int riovc_mcast_write(struct riovc_raw *raw, int id, uint64_t address,
		      const void *data, size_t length, int timeout_ms)
{
	return riovc_raw_write(raw, id, address, data, length, RIOVC_RAW_POSTED,
			       timeout_ms);
}
