/* SPDX-License-Identifier: MIT */
/* Two nodes of mixed.yaml, where an mport's number is also its id. */
#ifndef RIOVC_SELFTESTS_PAIR_H
#define RIOVC_SELFTESTS_PAIR_H

#include <dirent.h>
#include <pthread.h>
#include <sys/ioctl.h>

#include "lib/port/memory_socket.h"
#include "selftests/support/check.h"
#include "sim/model/control.h"

#define TSI721_A 0
#define TSI721_B 1
#define FREESCALE_A 2
#define FREESCALE_B 3

/* Only a failing test waits this long. */
#define PATIENCE 120000
#define TEST_SECONDS 400
#define CASE(fixture, name) TEST_F_TIMEOUT(fixture, name, TEST_SECONDS)

#define EVENTUALLY(condition)                  \
	({                                     \
		int left = PATIENCE;           \
		while (!(condition) && --left) \
			usleep(1000);          \
		left > 0;                      \
	})

/* The debug and ppc guests are several times slower than the stock one. */
static inline size_t load_of(size_t usual)
{
	const char *kernel = getenv("RIOVC_KERNEL");

	return kernel && strcmp(kernel, "stock") != 0 ? usual / 8 : usual;
}

static inline void steer(int node, struct model_request *request)
{
	static const char *const names[] = { "host", "pe1", "pe2", "pe3",
					     "sw0" };
	struct memory_message message = { .type = MEMORY_CONTROL };
	int fd;

	snprintf(request->name, sizeof(request->name), "%s", names[node]);
	if (!getenv("RIOVC_KERNEL")) {
		memcpy(message.data, request, sizeof(*request));
		REQUIRE(!memory_ask(&message));
		return;
	}
	fd = open("/dev/riovc_sim", O_RDWR);
	REQUIRE(!ioctl(fd, MODEL_IOC_CONTROL, request));
	close(fd);
}

static inline void set_faults(int node, u32 drop_percent, u32 dup_percent)
{
	struct model_request request = {
		.command = MODEL_FAULT,
		.fault = { MODEL_FAULT_DROP | MODEL_FAULT_DUP |
				   MODEL_FAULT_SEED,
			   drop_percent * MODEL_PERCENT,
			   dup_percent * MODEL_PERCENT, test_seed() },
	};

	if (drop_percent)
		printf("# seed %u\n", test_seed());
	steer(node, &request);
}

static inline void set_link(int node, bool up)
{
	struct model_request request = { .command = up ? MODEL_LINK_UP :
							 MODEL_LINK_DOWN };

	steer(node, &request);
}

static inline struct riovc_context *context_on(
	int node, const struct riovc_options *options)
{
	const char name[] = { '0' + node, '\0' };
	struct riovc_context *context;

	REQUIRE(!riovc_context_new(&context, name, options));
	return context;
}

static inline struct riovc_channel *channel_to(
	struct riovc_context *context, const char *name, int peer,
	const struct riovc_options *options)
{
	struct riovc_channel *channel;

	REQUIRE(!riovc_open(context, name, peer, options, &channel));
	return channel;
}

static inline int send_numbered(struct riovc_channel *channel, u32 number,
				size_t length, int timeout_ms)
{
	u8 *data = malloc(length + 1);
	int error;

	pattern_fill(data, length, number);
	error = riovc_send(channel, data, length, timeout_ms);
	free(data);
	return error;
}

static inline bool receives_numbered(struct riovc_channel *channel, u32 number,
				     size_t length)
{
	u8 *data = malloc(length + 1);
	const ssize_t got = riovc_recv(channel, data, length + 1, PATIENCE);
	const bool right = got == (ssize_t)length &&
			   pattern_holds(data, length, number);

	if (!right)
		fprintf(stderr, "# message %u of %zu bytes: got %zd\n", number,
			length, got);
	free(data);
	return right;
}

static inline int count_descriptors(void)
{
	DIR *directory = opendir("/proc/self/fd");
	int count = 0;

	REQUIRE(directory);
	while (readdir(directory))
		count++;
	closedir(directory);
	return count;
}

/* A context on each of two nodes, and a connected channel between them. */
struct pair {
	struct riovc_context *near, *far;
	struct riovc_channel *out, *in;
	int from, to;
	int descriptors;
};

/* Another channel between the same contexts. */
static inline struct pair pair_add(const struct pair *pair, const char *name,
				   const struct riovc_options *options)
{
	struct pair other = *pair;

	other.out = channel_to(pair->near, name, pair->to, options);
	other.in = channel_to(pair->far, name, pair->from, options);
	REQUIRE(!riovc_wait_connected(other.out, PATIENCE));
	REQUIRE(!riovc_wait_connected(other.in, PATIENCE));
	return other;
}

static inline struct pair pair_start(int from, int to,
				     const struct riovc_options *options)
{
	struct pair pair = { .from = from,
			     .to = to,
			     .descriptors = count_descriptors() };

	set_faults(from, 0, 0);
	set_faults(to, 0, 0);
	set_link(to, true);
	pair.near = context_on(from, options);
	pair.far = context_on(to, options);
	return pair_add(&pair, "pair", options);
}

/* Returns whether all that the pair took has been given back. */
static inline bool pair_end(struct pair *pair)
{
	const int descriptors = pair->descriptors;

	riovc_context_free(pair->near);
	riovc_context_free(pair->far);
	*pair = (struct pair){};
	return count_descriptors() == descriptors && !leaked();
}

static inline pthread_t start_thread(void *(*run)(void *), void *argument)
{
	pthread_t thread;

	REQUIRE(!pthread_create(&thread, NULL, run, argument));
	return thread;
}

#endif
