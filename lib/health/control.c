// SPDX-License-Identifier: MIT
/* Turning a port on and off, and choosing its width and rate. */
#include <unistd.h>

#include "lib/error.h"
#include "lib/health/access.h"

/* Longer than the silence from which a partner concludes that the link is gone. */
#define SILENCE_US 1000
/* Training takes some tens of milliseconds for each rate that is tried. */
#define TRAINING_POLLS 100
#define TRAINING_POLL_US 10000

int access_await_link(struct access *access)
{
	const u32 offset = in_serial_port(access, REG_PORT_STATUS);
	unsigned int polls = 0;

	while (!(access_read(access, offset) & REG_PORT_STATUS_OK) &&
	       !access->error && ++polls < TRAINING_POLLS)
		usleep(TRAINING_POLL_US);
	if (access_refresh(access) ||
	    snap(access, RIOVC_SNAP_STATUS) & REG_PORT_STATUS_OK)
		return access->error;
	return fail(-ENETDOWN, "the link does not come up");
}

static void change_control(struct access *access, u32 mask, u32 bits)
{
	access_change(access, in_serial_port(access, REG_PORT_CONTROL), mask,
		      bits);
}

static bool is_disabled(const struct access *access)
{
	return snap(access, RIOVC_SNAP_CONTROL) & REG_PORT_CONTROL_DISABLE;
}

int access_retrain(struct access *access)
{
	if (!access->error && is_disabled(access))
		return fail(-EINVAL, "the port is disabled");
	change_control(access, REG_PORT_CONTROL_DISABLE,
		       REG_PORT_CONTROL_DISABLE);
	usleep(SILENCE_US);
	change_control(access, REG_PORT_CONTROL_DISABLE, 0);
	return access_await_link(access);
}

int riovc_link_retrain(struct riovc_mport *mport, const struct riovc_site *site)
{
	struct access access;

	return access_open(&access, mport, site) ?: access_retrain(&access);
}

int riovc_link_enable(struct riovc_mport *mport, const struct riovc_site *site,
		      int enabled)
{
	struct access access;

	access_open(&access, mport, site);
	if (!enabled) {
		change_control(&access, REG_PORT_CONTROL_DISABLE,
			       REG_PORT_CONTROL_DISABLE);
		return access.error;
	}
	change_control(&access,
		       REG_PORT_CONTROL_DISABLE | REG_PORT_CONTROL_LOCKOUT |
			       REG_PORT_CONTROL_ENABLES,
		       REG_PORT_CONTROL_ENABLES);
	return access_await_link(&access);
}

/* The port trains anew by itself, unless it is disabled. */
static int settle(struct access *access)
{
	if (is_disabled(access))
		return access->error;
	usleep(SILENCE_US);
	return access_await_link(access);
}

int riovc_link_force_lanes(struct riovc_mport *mport,
			   const struct riovc_site *site, int lanes)
{
	u32 override, needs = 0;
	struct access access;

	switch (lanes) {
	case RIOVC_LANES_ANY:
		override = 0;
		break;
	case RIOVC_LANES_REDUNDANT:
		override = REG_PORT_CONTROL_OVERRIDE_1X_REDUNDANT;
		needs = REG_PORT_CONTROL_SUPPORTS_2X |
			REG_PORT_CONTROL_SUPPORTS_4X;
		break;
	case 1:
		override = REG_PORT_CONTROL_OVERRIDE_1X;
		break;
	case 2:
		override = REG_PORT_CONTROL_OVERRIDE_2X;
		needs = REG_PORT_CONTROL_SUPPORTS_2X;
		break;
	case 4:
		override = REG_PORT_CONTROL_OVERRIDE_4X;
		needs = REG_PORT_CONTROL_SUPPORTS_4X;
		break;
	default:
		return fail(-EINVAL,
			    "a port can be held to 1, 2 or 4 lanes, not %d",
			    lanes);
	}
	if (access_open(&access, mport, site))
		return access.error;
	if (needs && !(snap(&access, RIOVC_SNAP_CONTROL) & needs))
		return fail(-EOPNOTSUPP,
			    "the port does not support that width");
	/* Before revision 2, which added 2x, that code is reserved. */
	if (lanes == 4 &&
	    !(snap(&access, RIOVC_SNAP_CONTROL) & REG_PORT_CONTROL_SUPPORTS_2X))
		override = 0;
	change_control(&access, REG_PORT_CONTROL_OVERRIDE, override);
	return settle(&access);
}

/* Its two bits in control 2, or 0. */
static u32 rate_bits(double gbaud)
{
	u32 code;

	for (code = 1; rate_gbaud(code) > 0; code++)
		if (rate_gbaud(code) == gbaud)
			return REG_PORT_CONTROL2_1250 >> 2 * (code - 1);
	return 0;
}

int riovc_link_allows_gbaud(const struct riovc_snapshot *snapshot, double gbaud)
{
	const u32 bits = rate_bits(gbaud);

	return bits && (snapshot->regs[RIOVC_SNAP_CONTROL2] & bits) == bits;
}

int riovc_link_force_gbaud(struct riovc_mport *mport,
			   const struct riovc_site *site, double gbaud)
{
	const u32 wanted = gbaud == 0 ? U32_MAX : rate_bits(gbaud);
	struct access access;
	u32 supported;

	if (!wanted)
		return fail(
			-EINVAL,
			"a rate is 1.25, 2.5, 3.125, 5, 6.25, 10.3125 or 12.5 Gbaud, not %g",
			gbaud);
	if (access_open(&access, mport, site))
		return access.error;
	supported = snap(&access, RIOVC_SNAP_CONTROL2) &
		    REG_PORT_CONTROL2_SUPPORTED;
	if (!supported)
		return fail(
			-EOPNOTSUPP,
			"the port's rate is not set by the standard register");
	if (!(supported & wanted))
		return fail(-EOPNOTSUPP, "the port does not support %g Gbaud",
			    gbaud);
	access_change(&access, in_serial_port(&access, REG_PORT_CONTROL2),
		      REG_PORT_CONTROL2_ENABLED, (supported & wanted) >> 1);
	return settle(&access);
}
