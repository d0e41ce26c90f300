/* SPDX-License-Identifier: MIT */
/*
 * A host whose DMA engines move only when a test says so, and end each transfer
 * as it says. It aborts when the core breaks the rules of memory.h.
 */
#ifndef RIOVC_SELFTESTS_CORE_HOST_H
#define RIOVC_SELFTESTS_CORE_HOST_H

#include <common/regs.h>

#include "selftests/unit/core_port.h"

#define HOST_DEPTH 16

struct host_engine {
	struct riovc_transfer *queue[HOST_DEPTH];
	u32 started;
	u32 over;
	u32 numbers[RIOVC_TRANSFERS_PER_CHANNEL];
	const struct riovc_memory *uses[RIOVC_TRANSFERS_PER_CHANNEL];
	bool open;
};

static struct {
	struct riovc_core *core;
	struct host_engine engines[RIOVC_DMA_CHANNELS_MAX];
	u32 free_channels;
	u32 refusals; /* of the next starts */
	bool instant; /* a transfer succeeds within its start */
	u32 memories;
	u32 files;
	u32 rings;
	u32 closed_busy;
	u32 now; /* in milliseconds */
	u32 tick_at; /* or 0 */
	bool pump_wanted;
	bool service_wanted;
	bool stopping;
	bool stopped;
} host;

struct host_file {
	struct port port;
	struct riovc_endpoint *endpoint;
	void *regions[RIOVC_REGIONS_MAX];
};

static inline void host_settle(void)
{
	while (host.pump_wanted || (host.service_wanted && !host.stopping)) {
		if (host.pump_wanted) {
			host.pump_wanted = false;
			riovc_core_pump(host.core);
		} else {
			host.service_wanted = false;
			riovc_core_service(host.core);
		}
	}
}

static inline void host_run(u32 ms)
{
	for (host_settle(); ms--; host_settle()) {
		if (++host.now != host.tick_at)
			continue;
		host.tick_at = 0;
		riovc_core_tick(host.core);
	}
}

static inline u32 host_load(u32 channel)
{
	return host.engines[channel].started - host.engines[channel].over;
}

static inline u32 host_open_channels(void)
{
	u32 count = 0;

	for (u32 i = 0; i < RIOVC_DMA_CHANNELS_MAX; i++)
		count += host.engines[i].open;
	return count;
}

static inline struct riovc_transfer *host_running(u32 channel)
{
	const struct host_engine *engine = &host.engines[channel];

	return host_load(channel) ? engine->queue[engine->over % HOST_DEPTH] :
				    NULL;
}

/* It reads as complete, and there is no callback. */
static inline struct riovc_transfer *host_fail(u32 channel)
{
	struct riovc_transfer *transfer = host_running(channel);

	REQUIRE(transfer);
	host.engines[channel].over++;
	return transfer;
}

static inline void host_succeed(u32 channel)
{
	riovc_core_dma_done(host.core, host_fail(channel));
	host_settle();
}

static int host_dma_open(void *unused, u32 channel)
{
	REQUIRE(!host.engines[channel].open && !host.stopped);
	if (!host.free_channels)
		return -EBUSY;
	host.free_channels--;
	host.engines[channel].open = true;
	return 0;
}

static void host_dma_close(void *unused, u32 channel, bool busy)
{
	REQUIRE(host.engines[channel].open && !host.stopped);
	REQUIRE(busy ? host.stopping : !host_load(channel));
	host.engines[channel].open = false;
	host.closed_busy += busy;
	host.free_channels++;
}

static int host_dma_start(void *unused, struct riovc_transfer *transfer)
{
	struct host_engine *engine = &host.engines[transfer->channel];
	static const struct riovc_memory pool;

	REQUIRE(engine->open && !engine->uses[transfer->index]);
	REQUIRE(transfer->length && transfer->length <= RIOVC_TRANSFER_MAX);
	REQUIRE(transfer->write_type != RIOVC_WRITE_DEFAULT);
	if (host.refusals) {
		host.refusals--;
		return -EINVAL;
	}
	engine->uses[transfer->index] = transfer->pieces[0].memory ?: &pool;
	engine->queue[engine->started++ % HOST_DEPTH] = transfer;
	engine->numbers[transfer->index] = engine->started;
	if (host.instant)
		riovc_core_dma_done(host.core, host_fail(transfer->channel));
	return 0;
}

static bool host_dma_is_over(void *unused,
			     const struct riovc_transfer *transfer)
{
	const struct host_engine *engine = &host.engines[transfer->channel];

	REQUIRE(engine->uses[transfer->index]);
	return engine->over >= engine->numbers[transfer->index];
}

static void host_dma_finish(void *unused, struct riovc_transfer *transfer)
{
	struct host_engine *engine = &host.engines[transfer->channel];

	REQUIRE(host_dma_is_over(unused, transfer) || !engine->open);
	engine->uses[transfer->index] = NULL;
}

static void host_request_pump(void *unused)
{
	REQUIRE(!host.stopped);
	host.pump_wanted = true;
}

static int host_acquire(void *unused, void *file, struct riovc_memory *memory,
			const char **why)
{
	memory->cpu = calloc(1, memory->size);
	host.memories++;
	return 0;
}

static void host_release(void *unused, struct riovc_memory *memory)
{
	for (u32 i = 0; i < RIOVC_DMA_CHANNELS_MAX; i++)
		for (u32 j = 0; j < RIOVC_TRANSFERS_PER_CHANNEL; j++)
			REQUIRE(host.engines[i].uses[j] != memory);
	free(memory->cpu);
	host.memories--;
}

static int host_expose(void *file, u32 handle, struct riovc_memory *memory,
		       u32 offset, u32 size)
{
	((struct host_file *)file)->regions[riovc_region_index(handle)] =
		memory->cpu;
	return 0;
}

static void host_conceal(void *file, u32 handle)
{
	((struct host_file *)file)->regions[riovc_region_index(handle)] = NULL;
}

/* Every register reads as that of id 1. */
static int host_read(void *unused, u32 offset, u32 *value)
{
	*value = 1 << REG_BASE_ID_8_SHIFT;
	return 0;
}

static void host_set_id(void *unused, u16 id)
{
}

static void host_sleep(void *unused, u32 ms)
{
	host_run(ms);
}

static void host_ring(void *unused, u16 destid, u16 info)
{
	host.rings++;
}

static void host_request_tick(void *unused, u32 ms)
{
	REQUIRE(!host.stopped);
	host.tick_at = host.now + ms;
}

static void host_request_service(void *unused)
{
	REQUIRE(!host.stopped);
	host.service_wanted = true;
}

static void host_notify(void *file)
{
}

static void host_retire(void *file)
{
	free(file);
	host.files--;
}

static inline void host_create(u32 channels)
{
	static const struct riovc_memory_ops memory = {
		.acquire = host_acquire,
		.release = host_release,
		.expose = host_expose,
		.conceal = host_conceal,
	};
	static const struct riovc_dma_ops dma = {
		.open = host_dma_open,
		.close = host_dma_close,
		.start = host_dma_start,
		.is_over = host_dma_is_over,
		.finish = host_dma_finish,
		.request_pump = host_request_pump,
	};
	static const struct riovc_core_ops ops = {
		.local_read = host_read,
		.set_id = host_set_id,
		.sleep = host_sleep,
		.ring = host_ring,
		.request_tick = host_request_tick,
		.request_service = host_request_service,
		.notify = host_notify,
		.retire = host_retire,
		.memory = &memory,
		.dma = &dma,
	};
	const struct riovc_core_config config = {
		.name = "scripted",
		.id_bits = 8,
		.features = RIOVC_FEATURE_DMA,
		.page_size = 4 * KIB,
		.quota = MIB,
	};

	memset(&host, 0, sizeof(host));
	host.free_channels = channels;
	host.core = riovc_core_create(&config, &ops, NULL);
}

static inline void host_stop(bool removed)
{
	host.stopping = true;
	riovc_core_stop(host.core, removed);
	host.stopped = true;
}

static inline struct riovc_endpoint *host_endpoint(struct port *port)
{
	return container_of(port, struct host_file, port)->endpoint;
}

static int host_call(struct port *port, u32 command, void *argument)
{
	union riovc_call call;
	int error;

	memcpy(&call, argument, _IOC_SIZE(command));
	error = riovc_endpoint_call(host_endpoint(port), command, &call);
	memcpy(argument, &call, _IOC_SIZE(command));
	return error;
}

static int host_map(struct port *port, const struct riovc_region *region,
		    struct port_region *mapped)
{
	const struct host_file *file = container_of(port, struct host_file,
						    port);

	mapped->base = file->regions[riovc_region_index(region->handle)];
	mapped->size = region->size;
	mapped->handle = region->handle;
	return 0;
}

static void host_unmap(struct port *port, struct port_region *mapped)
{
}

static int host_submit(struct port *port)
{
	const int error = riovc_endpoint_submit(host_endpoint(port));

	host_settle();
	return error;
}

static inline struct port *host_port(u32 uid)
{
	static const struct port_ops ops = {
		.call = host_call,
		.map_region = host_map,
		.unmap_region = host_unmap,
		.submit = host_submit,
	};
	const struct riovc_caller caller = { .uid = uid, .privileged = !uid };
	struct host_file *file = calloc(1, sizeof(*file));

	file->port.ops = &ops;
	REQUIRE(!riovc_endpoint_open(host.core, file, &caller,
				     &file->endpoint));
	host.files++;
	return &file->port;
}

#endif
