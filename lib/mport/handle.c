// SPDX-License-Identifier: MIT
/* A handle on an mport, and register access through it. */
#include <stdlib.h>

#include <common/report.h>

#include "lib/error.h"
#include "lib/mport/handle.h"

int riovc_mport_open(const char *name, struct riovc_mport **result)
{
	struct riovc_mport *mport = calloc(1, sizeof(*mport));
	struct riovc_info info = {};
	int error;

	if (!mport)
		return fail_memory();
	error = port_open(name, &mport->port);
	if (!error)
		error = port_call(mport->port, RIOVC_IOC_INFO, &info);
	if (error) {
		riovc_mport_close(mport);
		return error;
	}
	mport->index = info.mport;
	*result = mport;
	return 0;
}

void riovc_mport_close(struct riovc_mport *mport)
{
	if (mport && mport->port)
		mport->port->ops->close(mport->port);
	free(mport);
}

unsigned int riovc_mport_index(const struct riovc_mport *mport)
{
	return mport->index;
}

static int maintain(struct riovc_mport *mport, int destid, uint8_t hops,
		    struct riovc_maint *maint)
{
	if (destid < RIOVC_LOCAL || destid > U16_MAX)
		return fail(-EINVAL, "an id is 0 to 0xffff, not %d", destid);
	if (destid != RIOVC_LOCAL) {
		maint->flags |= RIOVC_MAINT_REMOTE;
		maint->destid = destid;
		maint->hops = hops;
	}
	return port_call(mport->port, RIOVC_IOC_MAINT, maint);
}

int riovc_reg_read(struct riovc_mport *mport, int destid, uint8_t hops,
		   uint32_t offset, uint32_t *value)
{
	struct riovc_maint maint = { .offset = offset };
	const int error = maintain(mport, destid, hops, &maint);

	if (!error)
		*value = maint.value;
	return error;
}

int riovc_reg_write(struct riovc_mport *mport, int destid, uint8_t hops,
		    uint32_t offset, uint32_t value)
{
	struct riovc_maint maint = { .flags = RIOVC_MAINT_WRITE,
				     .offset = offset,
				     .value = value };

	return maintain(mport, destid, hops, &maint);
}

const char *riovc_drop_name(unsigned int reason)
{
	return reason < RIOVC_DROP_COUNT ? riovc_drop_label(reason) : NULL;
}
