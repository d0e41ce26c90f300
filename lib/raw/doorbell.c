// SPDX-License-Identifier: MIT
/* Listening for doorbells, and what their values mean to a TI DSP. */
#include <stdlib.h>

#include "lib/error.h"
#include "lib/raw/handle.h"

#define DEFAULT_DEPTH 65536

#define TI_REGISTERS 4
#define TI_BITS 16
#define TI_REGISTER_SHIFT 5
#define TI_RESERVED 0xff90

struct riovc_db {
	struct raw_queue queue;
};

int riovc_ti_doorbell(unsigned int reg, unsigned int bit)
{
	if (reg >= TI_REGISTERS || bit >= TI_BITS)
		return fail(
			-EINVAL,
			"a TI DSP has doorbell registers 0 to %d with bits 0 to %d, not register %u bit %u",
			TI_REGISTERS - 1, TI_BITS - 1, reg, bit);
	return (int)(reg << TI_REGISTER_SHIFT | bit);
}

int riovc_ti_doorbell_decode(unsigned int info, unsigned int *reg,
			     unsigned int *bit)
{
	const int error = raw_check_info(info);

	if (error)
		return error;
	if (info & TI_RESERVED)
		return fail(
			-EINVAL,
			"a TI DSP reserves the bits 0x%04x of a doorbell's info, and so refuses 0x%04x",
			TI_RESERVED, info);
	*reg = info >> TI_REGISTER_SHIFT;
	*bit = info % TI_BITS;
	return 0;
}

int db_open_on(struct port *port, unsigned int depth, struct riovc_db **result)
{
	struct riovc_db *db = calloc(1, sizeof(*db));
	int error;

	if (!db) {
		port->ops->close(port);
		return fail_memory();
	}
	error = raw_queue_open_on(&db->queue, port);
	if (error) {
		free(db);
		return error;
	}
	error = raw_queue_start(&db->queue, RIOVC_QUEUE_DOORBELLS,
				depth ?: DEFAULT_DEPTH, 0);
	if (error)
		riovc_db_close(db);
	else
		*result = db;
	return error;
}

int riovc_db_open(const char *mport, unsigned int depth, struct riovc_db **db)
{
	struct port *port;

	return port_open(mport, &port) ?: db_open_on(port, depth, db);
}

void riovc_db_close(struct riovc_db *db)
{
	if (db)
		raw_queue_close(&db->queue);
	free(db);
}

int riovc_db_subscribe(struct riovc_db *db, unsigned int first,
		       unsigned int last, unsigned int flags)
{
	struct riovc_subscribe range = {
		.first = first,
		.last = last,
		.flags = flags ? RIOVC_SUBSCRIBE_UNCLAIMED : 0,
	};
	int error = raw_check_flags(flags, RIOVC_DB_UNCLAIMED);

	error = error ?: raw_check_info(first);
	error = error ?: raw_check_info(last);
	return error ?: raw_queue_call(&db->queue, RIOVC_IOC_SUBSCRIBE, &range);
}

int riovc_db_recv(struct riovc_db *db, struct riovc_db_event *events,
		  unsigned int count, int timeout_ms)
{
	struct raw_queue *queue = &db->queue;
	const struct raw_wait wait = raw_queue_enter(queue, timeout_ms);
	struct riovc_ring *ring = &queue->head->done;
	int error = 0;

	while (count && !error && !raw_ring_count(queue, ring))
		error = raw_queue_sleep(queue, &wait);

	count = min_t(u32, count, raw_ring_count(queue, ring));
	for (u32 i = 0; i < count; i++) {
		const struct riovc_doorbell *doorbell =
			raw_ring_entry(queue, queue->layout.done_offset,
				       ring->consumer + i, sizeof(*doorbell));

		events[i] = (struct riovc_db_event){ .source = doorbell->source,
						     .destid = doorbell->destid,
						     .info = doorbell->info };
	}
	/* The driver may reuse an entry only once it has been read. */
	smp_store_release(&ring->consumer, ring->consumer + count);
	raw_queue_leave(queue);
	return count ? (int)count : error;
}

uint64_t riovc_db_overruns(struct riovc_db *db)
{
	return raw_queue_overruns(&db->queue);
}

int riovc_db_pace(struct riovc_db *db, unsigned int events,
		  unsigned int microseconds)
{
	return raw_queue_pace(&db->queue, events, microseconds);
}

int riovc_db_fd(struct riovc_db *db)
{
	return raw_queue_fd(&db->queue);
}
