/* SPDX-License-Identifier: MIT */
/* A port's registers, found by way of its snapshot. */
#ifndef RIOVC_LIB_HEALTH_ACCESS_H
#define RIOVC_LIB_HEALTH_ACCESS_H

#include <common/base.h>
#include <common/regs.h>
#include <riovc/link.h>

/* Nominal. The standard allows a third more or less. */
#define TIMEOUT_COUNT_SECONDS 268e-9
#define TSI721_TIMEOUT_COUNT_SECONDS 188e-9
#define TIME_TO_LIVE_COUNT_SECONDS (0.1 / 0xffff)
/* Unconfirmed, and it varies with a clock's divider. */
#define LIFETIME_COUNT_SECONDS 252.25e-9

/* After a failure the calls below do nothing, so a sequence is checked once. */
struct access {
	struct riovc_mport *mport;
	struct riovc_snapshot snapshot;
	int error;
};

/* Returns access->error, which it first forgets. */
int access_open(struct access *access, struct riovc_mport *mport,
		const struct riovc_site *site);
int access_refresh(struct access *access);
u32 access_read(struct access *access, u32 offset);
void access_write(struct access *access, u32 offset, u32 value);
/* Give the bits of @mask the values that they have in @bits. */
void access_change(struct access *access, u32 offset, u32 mask, u32 bits);

/* clear.c */
void access_clear_status(struct access *access, u32 bits);
void access_clear_errors(struct access *access);

/* control.c. These leave a fresh snapshot. */
int access_await_link(struct access *access);
int access_retrain(struct access *access);

/* probe.c */
int access_probe(struct access *access, struct riovc_link_answer *answer);

static inline u32 snap(const struct access *access, enum riovc_snap reg)
{
	return access->snapshot.regs[reg];
}

static inline bool has(const struct access *access, enum riovc_snap reg)
{
	return riovc_snapshot_has(&access->snapshot, reg);
}

static inline bool is_switch(const struct riovc_snapshot *snapshot)
{
	return snapshot->regs[RIOVC_SNAP_FEATURES] & REG_FEATURES_SWITCH;
}

static inline bool uses_map2(const struct riovc_snapshot *snapshot)
{
	return snapshot->regs[RIOVC_SNAP_SERIAL_BLOCK] & REG_BLOCK_MAP2;
}

/* Where the device's register @reg is, and where the port's. */
static inline u32 in_serial_block(const struct access *access, u32 reg)
{
	return REG_GET(REG_BLOCK_NEXT, snap(access, RIOVC_SNAP_SERIAL_BLOCK)) +
	       reg;
}

static inline u32 in_serial_port(const struct access *access, u32 reg)
{
	const u32 stride = uses_map2(&access->snapshot) ? REG_PORT_STRIDE_MAP2 :
							  REG_PORT_STRIDE_MAP1;

	return in_serial_block(access, reg) +
	       access->snapshot.site.port * stride;
}

static inline u32 in_error_block(const struct access *access, u32 reg)
{
	return REG_GET(REG_BLOCK_NEXT, snap(access, RIOVC_SNAP_ERROR_BLOCK)) +
	       reg;
}

static inline u32 in_error_port(const struct access *access, u32 reg)
{
	return in_error_block(access, reg) +
	       access->snapshot.site.port * REG_ERRORS_STRIDE;
}

static inline u32 in_freescale_port(const struct access *access, u32 reg)
{
	return reg + access->snapshot.site.port * REG_FSL_STRIDE;
}

/* The rate with this code of control 2, or 0. */
double rate_gbaud(u32 code);

#endif
