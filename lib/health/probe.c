// SPDX-License-Identifier: MIT
/* Asking a port's partner, by a control symbol, which packet it expects. */
#include <unistd.h>

#include "lib/error.h"
#include "lib/health/access.h"

/* The request or its response may be lost, and nothing resends either. */
#define REQUESTS_MAX 8
#define POLLS_MAX 3
#define POLL_US 50

static u32 request_status(struct access *access)
{
	const u32 offset = in_serial_port(access, REG_LINK_RESPONSE);
	unsigned int poll;
	u32 response = 0;

	/* To drop a stale valid bit. */
	access_read(access, offset);
	access_write(access, in_serial_port(access, REG_LINK_REQUEST),
		     REG_LINK_REQUEST_STATUS);
	for (poll = 0;
	     poll < POLLS_MAX && !(response & REG_LINK_RESPONSE_VALID);
	     poll++) {
		usleep(POLL_US);
		response = access_read(access, offset);
	}
	return response;
}

static u32 ackid_of(const struct access *access, enum riovc_link_value which)
{
	return (u32)riovc_link_value(&access->snapshot, which);
}

/* Leaves a fresh snapshot. */
int access_probe(struct access *access, struct riovc_link_answer *answer)
{
	const u32 mask = ackid_of(access, RIOVC_LINK_ACKID_COUNT) - 1;
	u32 response = 0, oldest;

	*answer = (struct riovc_link_answer){};
	if (!has(access, RIOVC_SNAP_ACKIDS) &&
	    !has(access, RIOVC_SNAP_ACKIDS_OUT))
		return fail(-EOPNOTSUPP,
			    "the port has no registers for link-requests");
	if (!(snap(access, RIOVC_SNAP_STATUS) & REG_PORT_STATUS_OK))
		return fail(-ENETDOWN, "the link is down");

	while (!access->error && !(response & REG_LINK_RESPONSE_VALID)) {
		if (answer->requests == REQUESTS_MAX)
			return fail(
				-ETIMEDOUT,
				"the partner answered none of %d link-requests",
				REQUESTS_MAX);
		answer->requests++;
		response = request_status(access);
	}
	/* On a busy link, what was outstanding before the request is no guide. */
	if (access_refresh(access))
		return access->error;

	answer->ackid = REG_GET(REG_LINK_RESPONSE_ACKID, response) & mask;
	answer->status = response & REG_LINK_RESPONSE_STATUS;
	oldest = ackid_of(access, RIOVC_LINK_ACKID_OUTSTANDING);
	answer->aligned =
		((answer->ackid - oldest) & mask) <=
		((ackid_of(access, RIOVC_LINK_ACKID_OUTBOUND) - oldest) & mask);
	return 0;
}

/* Packets that were acknowledged after the answer prove the ackIDs as well. */
static bool has_moved(const struct access *access, u32 before)
{
	return ackid_of(access, RIOVC_LINK_ACKID_OUTSTANDING) != before &&
	       riovc_link_passes(&access->snapshot);
}

int riovc_link_probe(struct riovc_mport *mport, const struct riovc_site *site,
		     struct riovc_link_answer *answer)
{
	struct access access;
	int error = access_open(&access, mport, site);
	u32 before;

	if (error)
		return error;
	before = ackid_of(&access, RIOVC_LINK_ACKID_OUTSTANDING);
	error = access_probe(&access, answer);
	/* Traffic may have brought the count full circle, but not twice alike. */
	if (!error && !answer->aligned && !has_moved(&access, before)) {
		const struct riovc_link_answer first = *answer;

		error = access_probe(&access, answer);
		answer->requests += first.requests;
		answer->aligned |= !error && answer->ackid != first.ackid;
	}
	answer->aligned |= !error && has_moved(&access, before);
	return error;
}
