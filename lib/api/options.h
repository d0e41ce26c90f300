/* SPDX-License-Identifier: MIT */
#ifndef RIOVC_LIB_OPTIONS_H
#define RIOVC_LIB_OPTIONS_H

#include "lib/channel/channel.h"

#define PORTS_MAX 8

struct riovc_options {
	struct endpoint_config endpoint;
	struct channel_config channel;
	u32 peer_timeout_ms;
	int default_peer;
	u32 port;
	u32 spin_us;
	u32 wake_frames;
	u32 wake_delay_us;
	bool thread;
	bool direct_chosen; /* or else the environment decides */
};

const struct riovc_options *options_or_defaults(
	const struct riovc_options *options);
int options_for_channel(const struct riovc_options *options,
			struct channel_config *config);

#endif
