/* SPDX-License-Identifier: MIT */
/*
 * Every ioctl and netlink command, and who may use it. driver_isolation.c fails
 * if the driver has one that is missing here, and driver_stress.c if one that is
 * here never succeeds.
 */
#ifndef SELFTESTS_GUEST_DRIVER_CATALOGUE_H
#define SELFTESTS_GUEST_DRIVER_CATALOGUE_H

#include <common/base.h>
#include <uapi/riovc_link.h>
#include <uapi/riovc_netlink.h>
#include <uapi/riovc_raw.h>

enum right {
	ANYONE,
	GRANTED,
	PRIVILEGED,
};

struct operation {
	const char *name;
	u32 number;
	enum right needs;
};

/* clang-format off */
#define IOCTL(name, needs) { "RIOVC_IOC_" #name, RIOVC_IOC_##name, needs }
#define COMMAND(name, needs) { "RIOVC_CMD_" #name, RIOVC_CMD_##name, needs }

static const struct operation ioctls[] = {
	IOCTL(INFO, ANYONE),
	IOCTL(REASON, ANYONE),
	IOCTL(SETUP, ANYONE),
	IOCTL(GROW, ANYONE),
	IOCTL(BIND, ANYONE),
	IOCTL(REBIND, ANYONE),
	IOCTL(REDIRECT, ANYONE),
	IOCTL(UNBIND, ANYONE),
	IOCTL(RELEASE, ANYONE),
	IOCTL(PACE, ANYONE),
	IOCTL(KICK, ANYONE),
	IOCTL(WAIT, ANYONE),
	IOCTL(WAKE, ANYONE),
	IOCTL(SUBMIT, ANYONE), /* but only QUEUE gives it anything to do */
	IOCTL(LANDING, GRANTED),
	IOCTL(ATTACH, GRANTED),
	IOCTL(MAINT, PRIVILEGED),
	IOCTL(BUFFER, PRIVILEGED),
	IOCTL(REGISTER, PRIVILEGED),
	IOCTL(WINDOW, PRIVILEGED),
	IOCTL(QUEUE, PRIVILEGED),
	IOCTL(SUBSCRIBE, PRIVILEGED),
	IOCTL(LIMITS, PRIVILEGED),
	IOCTL(DOORBELL, PRIVILEGED),
	IOCTL(CLAIMS, PRIVILEGED),
	IOCTL(SNAPSHOT, PRIVILEGED),
	IOCTL(RATES, PRIVILEGED),
	IOCTL(WATCH, PRIVILEGED),
	IOCTL(EVENT, PRIVILEGED),
	IOCTL(FORGET, PRIVILEGED),
	IOCTL(HOLD, PRIVILEGED),
	IOCTL(INJECT, PRIVILEGED),
};

static const struct operation commands[] = {
	COMMAND(MPORT_GET, ANYONE),
	COMMAND(ENDPOINT_GET, ANYONE),
	COMMAND(CHANNEL_GET, ANYONE),
	COMMAND(MPORT_SET, PRIVILEGED),
	COMMAND(SNAPSHOT_GET, PRIVILEGED),
	COMMAND(RATES_SET, PRIVILEGED),
	COMMAND(WATCH_SET, PRIVILEGED),
	COMMAND(WATCH_DEL, PRIVILEGED),
	COMMAND(EVENT_GET, PRIVILEGED),
};

/* clang-format on */

#endif
