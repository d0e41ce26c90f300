/* SPDX-License-Identifier: MIT */
#ifndef RIOVC_LIB_OPTIONS_H
#define RIOVC_LIB_OPTIONS_H

#include "lib/channel/channel.h"

#define PORTS_MAX 8

struct riovc_options {
	struct endpoint_config endpoint;
	struct channel_config channel;
	u32 peer_timeout_ms;
	u32 port;
	bool thread;
};

const struct riovc_options *options_or_defaults(
	const struct riovc_options *options);

#endif
