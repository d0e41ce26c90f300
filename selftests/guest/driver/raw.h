/* SPDX-License-Identifier: MIT */
/*
 * /dev/riovcN with no library in between. Calls return 0 or a negative errno,
 * unless they say otherwise.
 */
#ifndef SELFTESTS_GUEST_DRIVER_RAW_H
#define SELFTESTS_GUEST_DRIVER_RAW_H

#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <common/base.h>
#include <uapi/riovc.h>

/* In selftests/plans/mixed.yaml, each mport's number is also its id. */
#define TSI721 0
#define TSI721_B 1
#define FREESCALE 2
#define FREESCALE_B 3
#define MPORTS 4
#define NOBODY_ID 0x77
#define NOBODY_UID 65534

#define RAW_ENTRIES 64
#define RAW_POOL (8UL * RIOVC_SEGMENT_SIZE)
#define RAW_POOL_LIMIT (4 * RAW_POOL)
#define RAW_CLUSTER 4096
#define RAW_LARGEST_CLASS (RIOVC_CLUSTER_CLASSES - 1)
/* Payloads to send lie below this, and raw_fill_all()'s clusters from it on. */
#define RAW_RECEIVE_AREA (RAW_POOL / 2)

/* For what should happen at once, in the slowest guest on a busy host. */
#define PATIENCE_MS 60000
#define RETRY_MS 50
/* For a frame that should need no repeat, which would only be in the way. */
#define RARE_RETRY_MS 3000
#define TEST_SECONDS 240

struct raw {
	struct riovc_setup setup;
	struct riovc_shared *shared;
	struct riovc_desc *tx;
	struct riovc_desc *rx;
	u32 *fill;
	u8 *pool;
	u32 binding; /* the latest */
	int fd;
};

static inline s64 now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

/* Whether @condition comes true in time. */
#define eventually(condition)                                            \
	({                                                               \
		const s64 give_up = now_ms() + PATIENCE_MS;              \
		bool came_true;                                          \
		while (!(came_true = (condition)) && now_ms() < give_up) \
			usleep(2000);                                    \
		came_true;                                               \
	})

/* A child's exit status, or 128 plus its signal. */
static inline int reap(pid_t child)
{
	int status;

	if (waitpid(child, &status, 0) != child)
		return -errno;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static inline int raw_call(const struct raw *raw, unsigned long command,
			   void *argument)
{
	return ioctl(raw->fd, command, argument) ? -errno : 0;
}

static inline int raw_kick(const struct raw *raw)
{
	return raw_call(raw, RIOVC_IOC_KICK, NULL);
}

static inline int raw_wait(const struct raw *raw, unsigned long timeout_ms)
{
	return ioctl(raw->fd, RIOVC_IOC_WAIT, timeout_ms) ? -errno : 0;
}

/* Whether the reason for the last failure contains @text. */
static inline bool raw_blames(const struct raw *raw, const char *text)
{
	struct riovc_reason reason;

	if (raw_call(raw, RIOVC_IOC_REASON, &reason))
		return false;
	if (strstr(reason.text, text))
		return true;
	fprintf(stderr, "# the reason is \"%s\"\n", reason.text);
	return false;
}

static inline int raw_open(struct raw *raw, unsigned int mport)
{
	char path[32];

	snprintf(path, sizeof(path), "/dev/riovc%u", mport);
	*raw = (struct raw){
		.fd = open(path, O_RDWR),
		.setup = { .tx_entries = RAW_ENTRIES,
			   .rx_entries = RAW_ENTRIES,
			   .fill_entries = RAW_ENTRIES,
			   .pool_limit = RAW_POOL_LIMIT },
	};
	return raw->fd < 0 ? -errno : 0;
}

static inline void raw_adopt(struct raw *raw, u8 *map)
{
	const struct riovc_setup *setup = &raw->setup;

	raw->shared = (void *)map;
	raw->tx = (void *)(map + setup->tx_offset);
	raw->rx = (void *)(map + setup->rx_offset);
	raw->fill = (void *)(map + setup->fill_offset);
	raw->pool = map + setup->pool_offset;
}

static inline int raw_set_up(struct raw *raw)
{
	const struct riovc_setup *setup = &raw->setup;
	const int error = raw_call(raw, RIOVC_IOC_SETUP, &raw->setup);
	u8 *map;

	if (error)
		return error;
	map = mmap(NULL, setup->map_size, PROT_READ | PROT_WRITE, MAP_SHARED,
		   raw->fd, 0);
	if (map == MAP_FAILED)
		return -errno;
	raw_adopt(raw, map);
	return 0;
}

static inline int raw_grow(const struct raw *raw, u32 size)
{
	return raw_call(raw, RIOVC_IOC_GROW,
			&(struct riovc_grow){ .size = size });
}

/* Open, set up, map, and back RAW_POOL bytes. */
static inline int raw_start(struct raw *raw, unsigned int mport)
{
	int error = raw_open(raw, mport);

	if (!error)
		error = raw_set_up(raw);
	return error ? error : raw_grow(raw, RAW_POOL);
}

static inline void raw_close(struct raw *raw)
{
	if (raw->shared)
		munmap(raw->shared, raw->setup.map_size);
	close(raw->fd);
	*raw = (struct raw){ .fd = -1 };
}

static inline int raw_bind(struct raw *raw, const char *name, u32 peer)
{
	struct riovc_bind bind = { .peer = peer };
	int error;

	snprintf(bind.name, sizeof(bind.name), "%s", name);
	error = raw_call(raw, RIOVC_IOC_BIND, &bind);
	if (!error)
		raw->binding = bind.binding;
	return error;
}

static inline void raw_fill(struct raw *raw, unsigned int size_class,
			    u32 offset)
{
	struct riovc_ring *ring = &raw->shared->fill[size_class];
	const u32 entries = raw->setup.fill_entries;

	raw->fill[size_class * entries + ring->producer % entries] = offset;
	/* Publishes the entry. */
	smp_store_release(&ring->producer, ring->producer + 1);
}

static inline void raw_fill_all(struct raw *raw)
{
	for (u32 i = 0; i < RAW_ENTRIES; i++)
		raw_fill(raw, RAW_LARGEST_CLASS,
			 RAW_RECEIVE_AREA + (size_t)i * RAW_CLUSTER);
}

/* Frames in the send ring that the driver has yet to take. */
static inline u32 raw_queued(const struct raw *raw)
{
	const struct riovc_ring *ring = &raw->shared->tx;

	/* Pairs with the driver's release, after it read the entries. */
	return ring->producer - smp_load_acquire(&ring->consumer);
}

/* Queue a frame, by default for the latest binding. There must be room. */
static inline void raw_queue(struct raw *raw, struct riovc_desc desc)
{
	struct riovc_ring *ring = &raw->shared->tx;

	if (!desc.binding)
		desc.binding = raw->binding;
	raw->tx[ring->producer % raw->setup.tx_entries] = desc;
	/* Publishes the entry. */
	smp_store_release(&ring->producer, ring->producer + 1);
}

static inline int raw_send(struct raw *raw, struct riovc_desc desc)
{
	raw_queue(raw, desc);
	return raw_kick(raw);
}

/* The next frame for a binding, or -ETIMEDOUT. */
static inline int raw_take(struct raw *raw, struct riovc_desc *desc,
			   int timeout_ms)
{
	struct riovc_ring *ring = &raw->shared->rx;
	const s64 deadline = now_ms() + timeout_ms;
	int error = 0;

	while (!error) {
		s64 left;

		/* Pairs with the driver's release, after it wrote the entry. */
		while (smp_load_acquire(&ring->producer) != ring->consumer) {
			*desc = raw->rx[ring->consumer % raw->setup.rx_entries];
			/* We have our copy. */
			smp_store_release(&ring->consumer, ring->consumer + 1);
			if (desc->type != RIOVC_FRAME_HELLO)
				return 0;
		}
		left = deadline - now_ms();
		error = left > 0 ? raw_wait(raw, left) : -ETIMEDOUT;
	}
	return error;
}

/* The next frame of @type, passing over others. */
static inline int raw_expect(struct raw *raw, u8 type, struct riovc_desc *desc,
			     int timeout_ms)
{
	int error;

	do
		error = raw_take(raw, desc, timeout_ms);
	while (!error && desc->type != type);
	return error;
}

/* Send @desc until one arrives, since frames to an absent peer are dropped. */
static inline int raw_pass(struct raw *from, struct raw *to,
			   struct riovc_desc desc, struct riovc_desc *arrived)
{
	const int retry_ms = desc.type == RIOVC_FRAME_POLL ? RARE_RETRY_MS :
							     RETRY_MS;
	int error = -ETIMEDOUT;

	for (int i = 0; i < PATIENCE_MS / retry_ms && error == -ETIMEDOUT;
	     i++) {
		error = raw_queued(from) ? raw_kick(from) :
					   raw_send(from, desc);
		if (!error)
			error = raw_expect(to, desc.type, arrived, retry_ms);
	}
	return error;
}

/* Connect the latest bindings of two endpoints. */
static inline int raw_shake_hands(struct raw *a, struct raw *b)
{
	struct riovc_desc desc = { .type = RIOVC_FRAME_REQUEST }, arrived = {};
	int error = raw_pass(a, b, desc, &arrived);

	desc.type = RIOVC_FRAME_REPLY;
	desc.token = arrived.token;
	if (!error)
		error = raw_pass(b, a, desc, &arrived);
	desc.token = arrived.token;
	if (!error)
		error = raw_pass(a, b, desc, &arrived);

	/* Messages keep their order, so this flushes out any repeats. */
	desc.type = RIOVC_FRAME_POLL;
	if (!error)
		error = raw_pass(b, a, desc, &arrived);
	return error ? error : raw_pass(a, b, desc, &arrived);
}

static inline int raw_connect(struct raw *a, struct raw *b, const char *name)
{
	int error = raw_bind(a, name, b->setup.id);

	if (!error)
		error = raw_bind(b, name, a->setup.id);
	return error ? error : raw_shake_hands(a, b);
}

/* Start an endpoint on each of two mports, with a channel between them. */
static inline int raw_start_pair(struct raw *a, unsigned int a_mport,
				 struct raw *b, unsigned int b_mport,
				 const char *name)
{
	int error = raw_start(a, a_mport);

	if (!error)
		error = raw_start(b, b_mport);
	return error ? error : raw_connect(a, b, name);
}

/* The next data frame. Slow guests may still have repeats of the handshake. */
static inline int raw_receive(struct raw *raw, struct riovc_desc *desc)
{
	return raw_expect(raw, RIOVC_FRAME_DATA, desc, PATIENCE_MS);
}

/* No byte of a pattern is zero. */
static inline u8 pattern_byte(u32 seed, u32 index)
{
	return 1 + (seed * 131 + index * 7 + (index >> 8)) % 255;
}

static inline void pattern_write(u8 *data, u32 length, u32 seed)
{
	for (u32 i = 0; i < length; i++)
		data[i] = pattern_byte(seed, i);
}

static inline bool pattern_holds(const u8 *data, u32 length, u32 seed)
{
	for (u32 i = 0; i < length; i++)
		if (data[i] != pattern_byte(seed, i))
			return false;
	return true;
}

static inline bool all_bytes_are(const void *data, size_t length, u8 value)
{
	const u8 *bytes = data;

	return !length ||
	       (bytes[0] == value && !memcmp(bytes, bytes + 1, length - 1));
}

/* Whether one whole frame gets from @from to @to, which gives the cluster. */
static inline bool raw_works(struct raw *from, struct raw *to)
{
	static u16 sequence = 0x4000;
	const struct riovc_desc desc = { .length = RIOVC_PAYLOAD_MAX,
					 .sequence = ++sequence };
	struct riovc_desc arrived;

	pattern_write(from->pool, desc.length, desc.sequence);
	do {
		if (to->shared->fill[RAW_LARGEST_CLASS].producer ==
		    READ_ONCE(to->shared->fill[RAW_LARGEST_CLASS].consumer))
			raw_fill(to, RAW_LARGEST_CLASS, RAW_RECEIVE_AREA);
		if (raw_pass(from, to, desc, &arrived))
			return false;
	} while (arrived.sequence != desc.sequence);

	return arrived.length == desc.length &&
	       pattern_holds(to->pool + arrived.offset, desc.length,
			     desc.sequence);
}

static inline bool channel_works(unsigned int from, unsigned int to)
{
	struct raw a = { .fd = -1 }, b = { .fd = -1 };
	const bool works = !raw_start_pair(&a, from, &b, to, "check") &&
			   raw_works(&a, &b) && raw_works(&b, &a);

	raw_close(&a);
	raw_close(&b);
	return works;
}

#endif
