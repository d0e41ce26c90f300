/* SPDX-License-Identifier: MIT */
/* A port's registers, wherever it is. All of this sleeps, and needs no lock. */
#ifndef RIOVC_CORE_SNAPSHOT_H
#define RIOVC_CORE_SNAPSHOT_H

#include <common/regs.h>

#include "kernel/core/core.h"

#define SNAP(name) (1ULL << RIOVC_SNAP_##name)
#define SNAP_CAPTURE                                                           \
	(SNAP(ATTRIBUTES) | SNAP(CAPTURE0) | SNAP(CAPTURE1) | SNAP(CAPTURE2) | \
	 SNAP(CAPTURE3))

static inline bool site_is_remote(const struct riovc_site *site)
{
	return site->flags & RIOVC_SITE_REMOTE;
}

static inline bool has_link_capture(const struct riovc_snapshot *snapshot)
{
	return snapshot->regs[RIOVC_SNAP_ATTRIBUTES] & REG_ATTRIBUTES_VALID;
}

static inline bool has_logical_capture(const struct riovc_snapshot *snapshot)
{
	return snapshot->regs[RIOVC_SNAP_LOGICAL_DETECT] &
	       snapshot->regs[RIOVC_SNAP_LOGICAL_ENABLE];
}

/* registers.c. Only -EIO means that a packet has gone unanswered. */
int riovc_site_read(struct riovc_core *core, const struct riovc_site *site,
		    u32 offset, u32 *value, const char **why);
int riovc_site_write(struct riovc_core *core, const struct riovc_site *site,
		     u32 offset, u32 value, const char **why);
/* Gives @error, after a pause if it is -EIO. Not under the watcher's mutex. */
int riovc_pause_if_silent(struct riovc_core *core, int error);

/* snapshot.c */
int riovc_site_check(struct riovc_site *site, const char **why);
/* Begin @snapshot afresh, with what says where the port's registers are. */
int riovc_snapshot_locate(struct riovc_core *core, struct riovc_site site,
			  struct riovc_snapshot *snapshot, const char **why);
/* After that, read those of the registers in @wanted that the port has. */
int riovc_snapshot_read(struct riovc_core *core,
			struct riovc_snapshot *snapshot, u64 wanted,
			const char **why);
/* Both, for every register. */
int riovc_snapshot_take_at(struct riovc_core *core, struct riovc_site site,
			   struct riovc_snapshot *snapshot, const char **why);
/* -EOPNOTSUPP if the port does not have @reg. */
int riovc_snapshot_write(struct riovc_core *core,
			 const struct riovc_snapshot *snapshot,
			 enum riovc_snap reg, u32 value, const char **why);
/* The port by which an access enters the device of @snapshot. */
u8 riovc_entry_port(const struct riovc_core *core,
		    const struct riovc_snapshot *snapshot);

#endif
