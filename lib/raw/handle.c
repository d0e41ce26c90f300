// SPDX-License-Identifier: MIT
/* A raw handle, and the calls on it that move no data. */
#include <stdlib.h>

#include "lib/error.h"
#include "lib/mport/handle.h"
#include "lib/raw/handle.h"

/* Write types go to the driver as they are. */
_Static_assert(RIOVC_RAW_POSTED == RIOVC_WRITE_POSTED, "one value");
_Static_assert(RIOVC_RAW_ACK_LAST == RIOVC_WRITE_LAST, "one value");
_Static_assert(RIOVC_RAW_ACK_ALL == RIOVC_WRITE_ALL, "one value");

int raw_open_on(struct port *port, struct riovc_raw **result)
{
	struct riovc_raw *raw = calloc(1, sizeof(*raw));
	int error;

	if (!raw) {
		port->ops->close(port);
		return fail_memory();
	}
	error = raw_queue_open_on(&raw->queue, port);
	if (error) {
		free(raw);
		return error;
	}
	INIT_LIST_HEAD(&raw->mems);
	pthread_mutex_init(&raw->copy_lock, NULL);
	*result = raw;
	return 0;
}

int riovc_raw_open(const char *mport, struct riovc_raw **raw)
{
	struct port *port;

	return port_open(mport, &port) ?: raw_open_on(port, raw);
}

void riovc_raw_close(struct riovc_raw *raw)
{
	while (raw) {
		struct riovc_raw *copier = raw->copier;
		struct riovc_mem *mem, *next;

		list_for_each_entry_safe(mem, next, &raw->mems, node)
			riovc_mem_free(mem);
		raw_queue_close(&raw->queue);
		pthread_mutex_destroy(&raw->copy_lock);
		free(raw);
		raw = copier;
	}
}

int riovc_raw_id(struct riovc_raw *raw)
{
	struct riovc_info info = {};
	const int error = raw_queue_call(&raw->queue, RIOVC_IOC_INFO, &info);

	if (error)
		return error;
	if (info.id == RIOVC_ID_NONE)
		return fail(-EADDRNOTAVAIL,
			    "the mport has no id; use `rioctl mport set --id`");
	return (int)info.id;
}

unsigned int riovc_raw_services(const struct riovc_raw *raw)
{
	return mport_services(raw->queue.info.features);
}

int riovc_raw_ring(struct riovc_raw *raw, int peer, unsigned int info)
{
	struct riovc_doorbell doorbell = { .destid = peer, .info = info };
	const int error = raw_check_peer(&raw->queue, peer) ?:
				  raw_check_info(info);

	return error ?:
		       raw_queue_call(&raw->queue, RIOVC_IOC_DOORBELL,
				      &doorbell);
}

int riovc_raw_get_limits(struct riovc_raw *raw, int peer,
			 struct riovc_peer_limits *limits)
{
	struct riovc_limits call = { .destid = peer };
	int error = raw_check_peer(&raw->queue, peer);

	if (!error)
		error = raw_queue_call(&raw->queue, RIOVC_IOC_LIMITS, &call);
	if (error)
		return error;
	*limits = (struct riovc_peer_limits){ .write_type = call.write_type,
					      .in_flight = call.in_flight,
					      .alignment = call.alignment };
	return 0;
}

int riovc_raw_set_limits(struct riovc_raw *raw, int peer,
			 const struct riovc_peer_limits *limits)
{
	struct riovc_limits call = { .flags = RIOVC_LIMITS_SET,
				     .destid = peer,
				     .write_type = limits->write_type,
				     .in_flight = limits->in_flight,
				     .alignment = limits->alignment };
	const int error = raw_check_peer(&raw->queue, peer);

	if (error)
		return error;
	if (limits->write_type > RIOVC_RAW_ACK_ALL)
		return fail(-EINVAL, "a write type is 0 to %u, not %u",
			    RIOVC_RAW_ACK_ALL, limits->write_type);
	if (!raw_is_zero(limits->reserved, ARRAY_SIZE(limits->reserved)))
		return fail(-EINVAL, "reserved fields must be zero");
	return raw_queue_call(&raw->queue, RIOVC_IOC_LIMITS, &call);
}

int raw_check_range(u64 address, u64 length)
{
	const u64 end = 1ULL << RIOVC_ADDRESS_BITS;

	if (!length)
		return fail(-EINVAL, "a transfer has at least one byte");
	if (address < end && length <= end - address)
		return 0;
	return fail(
		-EINVAL,
		"addresses have %d bits, and %llu bytes at 0x%llx pass them",
		RIOVC_ADDRESS_BITS, (unsigned long long)length,
		(unsigned long long)address);
}

bool raw_is_zero(const u32 *words, size_t count)
{
	while (count)
		if (words[--count])
			return false;
	return true;
}
