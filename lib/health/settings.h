/* SPDX-License-Identifier: MIT */
#ifndef RIOVC_LIB_HEALTH_SETTINGS_H
#define RIOVC_LIB_HEALTH_SETTINGS_H

#include <common/base.h>
#include <riovc/errors.h>

enum err_key {
	KEY_PRESET,
	KEY_ERRORS,
	KEY_TOLERATE,
	KEY_DEGRADED,
	KEY_FAILED,
	KEY_CAP,
	KEY_ON_FAILED,
	KEY_LINK_TIMEOUT,
	KEY_RESPONSE_TIMEOUT,
	KEY_TTL,
	KEY_RETRY_LIMIT,
	KEY_LOGICAL_RETRY_LIMIT,
	KEY_PORT_WRITES,
	KEY_POLL,
	KEY_UNCONFIRMED,
	KEYS
};

enum err_preset {
	PRESET_OFF,
	PRESET_BRINGUP,
	PRESET_PRODUCTION,
};

enum err_reaction {
	ON_FAILED_RETRY,
	ON_FAILED_STOP,
	ON_FAILED_DROP,
	ON_FAILED_DROP_REFUSED,
};

/* Values of KEY_PORT_WRITES, besides an id. */
#define PORT_WRITES_HERE (-1)
#define PORT_WRITES_KEEP (-2)

/* What a register of enables is to gain and to lose. */
struct err_change {
	u32 add;
	u32 remove;
};

struct riovc_err_settings {
	u32 given; /* a bit for each key */
	double values[KEYS]; /* seconds for a time, and a choice by its index */
	struct err_change port;
	struct err_change logical;
	bool replaces; /* the errors that are not named are disabled */
};

static inline bool is_given(const struct riovc_err_settings *settings,
			    enum err_key key)
{
	return settings->given & BIT(key);
}

/* The same settings with their preset spelled out. Checks them. */
int err_resolve(const struct riovc_err_settings *settings,
		struct riovc_err_settings *whole);

#endif
