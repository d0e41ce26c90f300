// SPDX-License-Identifier: MIT
/* What a snapshot says, in words and human units. */
#include <common/snapshot.h>

#include "lib/health/access.h"

#define UNKNOWN (-1.0)

enum riovc_link_state riovc_link_state(const struct riovc_snapshot *snapshot)
{
	const u32 status = snapshot_status(snapshot);
	const u32 control = snapshot->regs[RIOVC_SNAP_CONTROL];

	if (control & REG_PORT_CONTROL_DISABLE)
		return RIOVC_LINK_DISABLED;
	if (!(status & REG_PORT_STATUS_OK))
		return RIOVC_LINK_DOWN;
	if (control & REG_PORT_CONTROL_LOCKOUT)
		return RIOVC_LINK_LOCKED_OUT;
	if (status & REG_PORT_STATUS_STOPPED)
		return RIOVC_LINK_STOPPED;
	if (snapshot->regs[RIOVC_SNAP_PCR] & REG_FSL_PCR_DRAIN)
		return RIOVC_LINK_DRAINING;
	if (status & REG_PORT_STATUS_FAILED)
		return RIOVC_LINK_FAILED;
	if ((control & REG_PORT_CONTROL_ENABLES) != REG_PORT_CONTROL_ENABLES)
		return RIOVC_LINK_MAINTENANCE_ONLY;
	return status & REG_PORT_STATUS_DEGRADED ? RIOVC_LINK_DEGRADED :
						   RIOVC_LINK_OK;
}

const char *riovc_link_state_name(enum riovc_link_state state)
{
	static const char *const names[] = {
		[RIOVC_LINK_DISABLED] = "disabled",
		[RIOVC_LINK_DOWN] = "down",
		[RIOVC_LINK_LOCKED_OUT] = "locked-out",
		[RIOVC_LINK_STOPPED] = "stopped",
		[RIOVC_LINK_DRAINING] = "draining",
		[RIOVC_LINK_FAILED] = "failed",
		[RIOVC_LINK_MAINTENANCE_ONLY] = "maintenance-only",
		[RIOVC_LINK_DEGRADED] = "degraded",
		[RIOVC_LINK_OK] = "ok",
	};

	return (unsigned int)state < ARRAY_SIZE(names) ? names[state] : NULL;
}

int riovc_link_passes(const struct riovc_snapshot *snapshot)
{
	const enum riovc_link_state state = riovc_link_state(snapshot);

	if (state == RIOVC_LINK_FAILED)
		return !(snapshot->regs[RIOVC_SNAP_STATUS] &
				 REG_PORT_STATUS_FAILED &&
			 snapshot->regs[RIOVC_SNAP_CONTROL] &
				 REG_PORT_CONTROL_STOP_ON_FAILED);
	return state > RIOVC_LINK_FAILED;
}

double rate_gbaud(u32 code)
{
	static const double rates[] = { 0, 1.25, 2.5,	  3.125,
					5, 6.25, 10.3125, 12.5 };

	return code < ARRAY_SIZE(rates) ? rates[code] : 0;
}

static double field(const struct riovc_snapshot *snapshot, enum riovc_snap reg,
		    u32 mask)
{
	return riovc_snapshot_has(snapshot, reg) ?
		       REG_GET(mask, snapshot->regs[reg]) :
		       UNKNOWN;
}

static double lanes(const struct riovc_snapshot *snapshot)
{
	static const double by_code[] = { 1, 1, 4, 2, 8, 16, UNKNOWN, UNKNOWN };

	if (!(snapshot->regs[RIOVC_SNAP_STATUS] & REG_PORT_STATUS_OK))
		return UNKNOWN;
	return by_code[REG_GET(REG_PORT_CONTROL_TRAINED,
			       snapshot->regs[RIOVC_SNAP_CONTROL])];
}

static double lanes_supported(const struct riovc_snapshot *snapshot)
{
	const u32 control = snapshot->regs[RIOVC_SNAP_CONTROL];

	if (!riovc_snapshot_has(snapshot, RIOVC_SNAP_CONTROL))
		return UNKNOWN;
	if (control & REG_PORT_CONTROL_SUPPORTS_4X)
		return 4;
	return control & REG_PORT_CONTROL_SUPPORTS_2X ? 2 : 1;
}

static double gbaud(const struct riovc_snapshot *snapshot)
{
	const double rate = rate_gbaud(REG_GET(
		REG_PORT_CONTROL2_RATE, snapshot->regs[RIOVC_SNAP_CONTROL2]));

	return rate > 0 ? rate : UNKNOWN;
}

static double ackid_count(const struct riovc_snapshot *snapshot)
{
	const u32 idle = snapshot->regs[RIOVC_SNAP_STATUS] &
			 REG_PORT_STATUS_IDLE;

	if (idle == REG_PORT_STATUS_IDLE3)
		return 4096;
	return idle == REG_PORT_STATUS_IDLE2 ? 64 : 32;
}

static double ackid(const struct riovc_snapshot *snapshot, u32 mask,
		    enum riovc_snap reg2, u32 mask2)
{
	return uses_map2(snapshot) ? field(snapshot, reg2, mask2) :
				     field(snapshot, RIOVC_SNAP_ACKIDS, mask);
}

static double tolerated(const struct riovc_snapshot *snapshot)
{
	static const double by_bit[] = { 1000, 100,  10,    1,
					 0.1,  0.01, 0.001, 0.0001 };
	const u32 bias = REG_GET(REG_RATE_BIAS,
				 snapshot->regs[RIOVC_SNAP_RATE]);

	if (!riovc_snapshot_has(snapshot, RIOVC_SNAP_RATE))
		return UNKNOWN;
	if (!bias)
		return 0;
	return is_power_of_2(bias) ? by_bit[__builtin_ctz(bias)] : UNKNOWN;
}

static double cap(const struct riovc_snapshot *snapshot)
{
	static const double by_code[] = { 2, 4, 16, 0 };

	if (!riovc_snapshot_has(snapshot, RIOVC_SNAP_RATE))
		return UNKNOWN;
	return by_code[REG_GET(REG_RATE_CAP, snapshot->regs[RIOVC_SNAP_RATE])];
}

static double duration(const struct riovc_snapshot *snapshot,
		       enum riovc_snap reg, u32 mask, double count_seconds)
{
	const double counts = field(snapshot, reg, mask);

	return counts < 0 ? UNKNOWN : counts * count_seconds;
}

static double response_timeout(const struct riovc_snapshot *snapshot)
{
	if (is_switch(snapshot))
		return UNKNOWN;
	if (snapshot->regs[RIOVC_SNAP_IDENTITY] == REG_IDENTITY_TSI721)
		return duration(snapshot, RIOVC_SNAP_RESPONSE_TIMEOUT,
				REG_RESPONSE_TIMEOUT_TSI721,
				TSI721_TIMEOUT_COUNT_SECONDS);
	return duration(snapshot, RIOVC_SNAP_RESPONSE_TIMEOUT,
			REG_TIMEOUT_VALUE, TIMEOUT_COUNT_SECONDS);
}

static double time_to_live(const struct riovc_snapshot *snapshot)
{
	if (is_switch(snapshot))
		return duration(snapshot, RIOVC_SNAP_TIME_TO_LIVE,
				REG_TIME_TO_LIVE_VALUE,
				TIME_TO_LIVE_COUNT_SECONDS);
	return duration(snapshot, RIOVC_SNAP_LOPTTLCR, REG_FSL_LOPTTLCR_VALUE,
			LIFETIME_COUNT_SECONDS);
}

double riovc_link_value(const struct riovc_snapshot *snapshot,
			enum riovc_link_value which)
{
	switch (which) {
	case RIOVC_LINK_LANES:
		return lanes(snapshot);
	case RIOVC_LINK_LANES_SUPPORTED:
		return lanes_supported(snapshot);
	case RIOVC_LINK_GBAUD:
		return gbaud(snapshot);
	case RIOVC_LINK_ACKID_COUNT:
		return ackid_count(snapshot);
	case RIOVC_LINK_ACKID_INBOUND:
		return ackid(snapshot, REG_ACKIDS_INBOUND, RIOVC_SNAP_ACKIDS_IN,
			     REG_ACKIDS_IN_INBOUND);
	case RIOVC_LINK_ACKID_OUTSTANDING:
		return ackid(snapshot, REG_ACKIDS_OUTSTANDING,
			     RIOVC_SNAP_ACKIDS_OUT, REG_ACKIDS_OUT_OUTSTANDING);
	case RIOVC_LINK_ACKID_OUTBOUND:
		return ackid(snapshot, REG_ACKIDS_OUTBOUND,
			     RIOVC_SNAP_ACKIDS_OUT, REG_ACKIDS_OUT_OUTBOUND);
	case RIOVC_LINK_COUNTER:
		return field(snapshot, RIOVC_SNAP_RATE, REG_RATE_COUNTER);
	case RIOVC_LINK_PEAK:
		return field(snapshot, RIOVC_SNAP_RATE, REG_RATE_PEAK);
	case RIOVC_LINK_TOLERATED:
		return tolerated(snapshot);
	case RIOVC_LINK_DEGRADED_AT:
		return field(snapshot, RIOVC_SNAP_THRESHOLDS,
			     REG_THRESHOLDS_DEGRADED);
	case RIOVC_LINK_FAILED_AT:
		return field(snapshot, RIOVC_SNAP_THRESHOLDS,
			     REG_THRESHOLDS_FAILED);
	case RIOVC_LINK_CAP:
		return cap(snapshot);
	case RIOVC_LINK_TIMEOUT:
		return duration(snapshot, RIOVC_SNAP_LINK_TIMEOUT,
				REG_TIMEOUT_VALUE, TIMEOUT_COUNT_SECONDS);
	case RIOVC_LINK_RESPONSE_TIMEOUT:
		return response_timeout(snapshot);
	case RIOVC_LINK_TIME_TO_LIVE:
		return time_to_live(snapshot);
	case RIOVC_LINK_RETRY_LIMIT:
		return field(snapshot, RIOVC_SNAP_PRETCR, REG_FSL_PRETCR_LIMIT);
	case RIOVC_LINK_LOGICAL_RETRY_LIMIT:
		return field(snapshot, RIOVC_SNAP_LRETCR, REG_FSL_LRETCR_LIMIT);
	}
	return UNKNOWN;
}
