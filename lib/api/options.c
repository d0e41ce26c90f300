// SPDX-License-Identifier: MIT
/* Options, and their limits. */
#include <inttypes.h>
#include <stdlib.h>

#include "lib/api/options.h"
#include "lib/error.h"

#define MIB (1U << 20)

static const struct riovc_options defaults = {
	.endpoint.pool_limit = 128 * MIB,
	.channel = { .window = 64, .policy = RIOVC_ACK_ADAPTIVE },
	.peer_timeout_ms = 10000,
	.default_peer = RIOVC_PEER_ANY,
	.wake_frames = 1,
	.wake_delay_us = 100,
	.thread = true,
};

static const struct {
	const char *name;
	u32 least;
	u32 most;
} ranges[] = {
	[RIOVC_OPT_THREAD] = { "the thread option", 0, 1 },
	[RIOVC_OPT_POOL_LIMIT] = { "a pool's limit in bytes", MIB,
				   RIOVC_POOL_MAX },
	/* A dead third node can silence a healthy Freescale for 600 ms. */
	[RIOVC_OPT_PEER_TIMEOUT] = { "a peer time-out in milliseconds", 1000,
				     86400000 },
	[RIOVC_OPT_WINDOW] = { "a window", 1, WINDOW_MAX },
	[RIOVC_OPT_ACK_POLICY] = { "an ACK policy", 0, RIOVC_ACK_HALF_QUEUE },
	[RIOVC_OPT_PORT] = { "a port's number", 0, PORTS_MAX - 1 },
	[RIOVC_OPT_DIRECT] = { "the direct option", 0, 1 },
	[RIOVC_OPT_SPIN] = { "a spin in microseconds", 0, U32_MAX },
	[RIOVC_OPT_WAKE_FRAMES] = { "a count of frames to wake for", 1,
				    RECEIVE_ENTRIES / 2 },
	[RIOVC_OPT_WAKE_DELAY] = { "a wake-up's delay in microseconds", 0,
				   RIOVC_PACE_MICROSECONDS_MAX },
	[RIOVC_OPT_DEFAULT_PEER] = { "a peer's id", 0, RIOVC_ID_NONE - 1 },
};

const struct riovc_options *options_or_defaults(
	const struct riovc_options *options)
{
	return options ? options : &defaults;
}

int options_for_channel(const struct riovc_options *options,
			struct channel_config *config)
{
	const char *direct = secure_getenv("RIOVC_DIRECT");

	*config = options->channel;
	if (options->direct_chosen)
		return 0;
	if (direct && *direct && strcmp(direct, "0") != 0 &&
	    strcmp(direct, "1") != 0)
		return fail(-EINVAL, "RIOVC_DIRECT is 0 or 1, not \"%s\"",
			    direct);
	config->direct = !direct || *direct != '0';
	return 0;
}

int riovc_options_new(struct riovc_options **options)
{
	*options = malloc(sizeof(**options));
	if (!*options)
		return fail_memory();
	**options = defaults;
	return 0;
}

void riovc_options_free(struct riovc_options *options)
{
	free(options);
}

int riovc_options_set(struct riovc_options *options, enum riovc_option option,
		      uint64_t value)
{
	if ((unsigned int)option >= ARRAY_SIZE(ranges))
		return fail(-EINVAL, "libriovc %s has no option %u",
			    RIOVC_VERSION, option);
	if (value < ranges[option].least || value > ranges[option].most)
		return fail(-EINVAL, "%s is %u to %u, not %" PRIu64,
			    ranges[option].name, ranges[option].least,
			    ranges[option].most, value);

	switch (option) {
	case RIOVC_OPT_THREAD:
		options->thread = value;
		break;
	case RIOVC_OPT_POOL_LIMIT:
		options->endpoint.pool_limit = ALIGN(value, RIOVC_SEGMENT_SIZE);
		break;
	case RIOVC_OPT_PEER_TIMEOUT:
		options->peer_timeout_ms = value;
		break;
	case RIOVC_OPT_WINDOW:
		options->channel.window = value;
		options->channel.own_window = true;
		break;
	case RIOVC_OPT_ACK_POLICY:
		options->channel.policy = value;
		break;
	case RIOVC_OPT_PORT:
		options->port = value;
		break;
	case RIOVC_OPT_DIRECT:
		options->channel.direct = value;
		options->direct_chosen = true;
		break;
	case RIOVC_OPT_SPIN:
		options->spin_us = value;
		break;
	case RIOVC_OPT_WAKE_FRAMES:
		options->wake_frames = value;
		break;
	case RIOVC_OPT_WAKE_DELAY:
		options->wake_delay_us = value;
		break;
	case RIOVC_OPT_DEFAULT_PEER:
		options->default_peer = (int)value;
		break;
	}
	return 0;
}

int riovc_options_set_clusters(struct riovc_options *options, size_t size,
			       size_t count)
{
	if (size < cluster_size(0) || size > cluster_size(CLUSTER_LARGEST) ||
	    !is_power_of_2(size))
		return fail(
			-EINVAL,
			"a cluster's size is a power of two from 32 to 4096, not %zu",
			size);
	if (count > FILL_ENTRIES)
		return fail(
			-EINVAL,
			"at most %u clusters of a size are kept ready, not %zu",
			FILL_ENTRIES, count);
	options->endpoint.clusters[cluster_class(size)] = count;
	return 0;
}
