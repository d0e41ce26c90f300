// SPDX-License-Identifier: MIT
/*
 * Clearing errors, each register in its own way. What was read from a detect
 * register is never written back, since that would count as the error again.
 */
#include "lib/health/access.h"

void access_clear_status(struct access *access, u32 bits)
{
	const u32 offset = in_serial_port(access, REG_PORT_STATUS);

	access_write(access, offset,
		     (access_read(access, offset) & REG_PORT_STATUS_WRITABLE) |
			     bits);
}

void access_clear_errors(struct access *access)
{
	if (has(access, RIOVC_SNAP_DETECT))
		access_write(access, in_error_port(access, REG_DETECT), 0);
	if (has(access, RIOVC_SNAP_LOGICAL_DETECT))
		access_write(access, in_error_block(access, REG_LOGICAL_DETECT),
			     0);
	if (has(access, RIOVC_SNAP_ATTRIBUTES))
		access_write(access, in_error_port(access, REG_ATTRIBUTES), 0);
	if (has(access, RIOVC_SNAP_RATE))
		access_change(access, in_error_port(access, REG_RATE),
			      REG_RATE_PEAK | REG_RATE_COUNTER, 0);
	if (snap(access, RIOVC_SNAP_IECSR))
		access_write(access, in_freescale_port(access, REG_FSL_IECSR),
			     REG_FSL_IECSR_RETRY_LIMIT);
	if (has(access, RIOVC_SNAP_SLCSR))
		access_write(access, in_freescale_port(access, REG_FSL_SLCSR),
			     U32_MAX);
	/* After the counter, or the next error would not cross a threshold. */
	access_clear_status(access, REG_PORT_STATUS_STICKY);
	if (!access->error)
		access->error = riovc_port_forget(access->mport,
						  &access->snapshot);
}

int riovc_errors_clear(struct riovc_mport *mport, const struct riovc_site *site)
{
	struct access access;

	access_open(&access, mport, site);
	access_clear_errors(&access);
	return access.error;
}
