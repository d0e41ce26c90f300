/* SPDX-License-Identifier: MIT */
/* This node as a member of one of the plan's groups. */
#ifndef RIOCTL_GROUP_H
#define RIOCTL_GROUP_H

#include <riovc/group.h>

#include "tools/plan/plan.h"
#include "tools/rioctl/pump.h"

struct membership {
	struct transfer transfer;
	const struct plan_group *entry;
	struct riovc_group *group;
	u64 others; /* every member but this one */
	u64 named; /* by --to or --from */
	u64 peers; /* with which data is passing, or has passed */
	u64 lost; /* those of them that went too soon */
	u64 ended; /* as receiving has reported */
};

extern const struct verb group_send_verb;
extern const struct verb group_recv_verb;

#define membership_of(pointer) \
	container_of(pointer, struct membership, transfer)

static inline u64 group_addressed(const struct membership *membership)
{
	return membership->named ?: membership->others;
}

/* The parts of a carrier that sending and receiving share. */
int group_open(struct transfer *transfer, const char *name, const char *named);
void group_update(struct transfer *transfer);
void group_describe(const struct transfer *transfer,
		    struct json_object *record);

/* The names of @set, which last until the next call. */
const char *group_label(struct membership *membership, u64 set);
/* Fail if --timeout has passed. With none @missing, any member would do. */
int group_check_wait(struct membership *membership, u64 missing);

#endif
