/* SPDX-License-Identifier: MIT */
/* What the driver, the library and the tools must all read from a snapshot alike. */
#ifndef RIOVC_COMMON_SNAPSHOT_H
#define RIOVC_COMMON_SNAPSHOT_H

#include <common/base.h>
#include <common/regs.h>
#include <uapi/riovc_link.h>

/* Of the chain of feature blocks. */
#define CHAIN_START 0x100
#define CHAIN_BLOCKS_MAX 32

static inline bool is_serial_block(u32 id)
{
	const u32 kind = id & ~REG_BLOCK_MAP2;

	if (id >= REG_BLOCK_SERIAL_OLD && id < REG_BLOCK_ERRORS)
		return true;
	return (kind >= REG_BLOCK_SERIAL_ENDPOINT &&
		kind <= REG_BLOCK_SERIAL_SWITCH) ||
	       kind == REG_BLOCK_SERIAL_SWITCH_RECOVERY;
}

static inline bool snapshot_is_freescale(const struct riovc_snapshot *snapshot)
{
	return (snapshot->present >> RIOVC_SNAP_EPWISR) & 1;
}

/*
 * PnESCSR, with the thresholds that have been reached. On a Freescale mport Linux
 * clears their bits as soon as they are set, but it leaves the counter's peak.
 */
static inline u32 snapshot_status(const struct riovc_snapshot *snapshot)
{
	const u32 thresholds = snapshot->regs[RIOVC_SNAP_THRESHOLDS];
	const u32 degraded = REG_GET(REG_THRESHOLDS_DEGRADED, thresholds);
	const u32 failed = REG_GET(REG_THRESHOLDS_FAILED, thresholds);
	const u32 peak = REG_GET(REG_RATE_PEAK,
				 snapshot->regs[RIOVC_SNAP_RATE]);
	u32 status = snapshot->regs[RIOVC_SNAP_STATUS];

	if (!snapshot_is_freescale(snapshot))
		return status;
	if (degraded && peak >= degraded)
		status |= REG_PORT_STATUS_DEGRADED;
	if (failed && peak >= failed)
		status |= REG_PORT_STATUS_FAILED;
	return status;
}

/* PnEDCSR, which Linux clears then too, with the error that was captured. */
static inline u32 snapshot_errors(const struct riovc_snapshot *snapshot)
{
	const u32 attributes = snapshot->regs[RIOVC_SNAP_ATTRIBUTES];
	u32 errors = snapshot->regs[RIOVC_SNAP_DETECT];

	if (snapshot_is_freescale(snapshot) &&
	    attributes & REG_ATTRIBUTES_VALID)
		errors |= 0x80000000 >>
			  REG_GET(REG_ATTRIBUTES_TYPE, attributes);
	return errors;
}

/*
 * A Freescale port that nothing has crossed since its reset. If only this end was
 * reset it looks well, and the first remote read hangs the processor.
 */
static inline bool snapshot_is_unproved(const struct riovc_snapshot *snapshot)
{
	return snapshot_is_freescale(snapshot) &&
	       (snapshot->present >> RIOVC_SNAP_ACKIDS) & 1 &&
	       !snapshot->regs[RIOVC_SNAP_ACKIDS];
}

#endif
