// SPDX-License-Identifier: MIT
/* What the kernel has taken note of, fetched in batches. */
#include <stdlib.h>

#include "lib/error.h"
#include "lib/mport/claims.h"

#define ATTEMPTS 8

static struct claim unpack(const struct riovc_claim *claim)
{
	return (struct claim){ .identity = claim->identity,
			       .tag = claim->tag,
			       .destid = claim->destid,
			       .hops = claim->hops,
			       .is_switch = claim->flags & RIOVC_CLAIM_SWITCH,
			       .ours = claim->flags & RIOVC_CLAIM_OURS };
}

/* @batch is the first. A device that comes or goes shifts the later ones. */
static int fetch_devices(struct riovc_mport *mport, struct riovc_claims *batch,
			 struct claims *claims)
{
	for (u32 i = 0; i < claims->count; i++) {
		if (i == batch->first + RIOVC_CLAIMS_BATCH) {
			int error;

			batch->first = i;
			error = port_call(mport->port, RIOVC_IOC_CLAIMS, batch);
			if (error)
				return error;
		}
		if (batch->total != claims->count)
			return fail(
				-EAGAIN,
				"the kernel is adding or removing RapidIO devices; let its scan finish");
		claims->devices[i] = unpack(&batch->devices[i - batch->first]);
	}
	return 0;
}

static int fetch(struct riovc_mport *mport, struct claims *claims)
{
	struct riovc_claims batch = {};
	int error = port_call(mport->port, RIOVC_IOC_CLAIMS, &batch);

	if (error)
		return error;
	claims->enumerated = batch.flags & RIOVC_CLAIMS_ENUMERATED;
	claims->mailbox_opened = batch.flags & RIOVC_CLAIMS_MAILBOX_OPENED;
	if (!batch.total)
		return 0;

	claims->devices = calloc(batch.total, sizeof(*claims->devices));
	if (!claims->devices)
		return fail_memory();
	claims->count = batch.total;
	return fetch_devices(mport, &batch, claims);
}

int mport_claims(struct riovc_mport *mport, struct claims *claims)
{
	int error = -EAGAIN;

	*claims = (struct claims){};
	for (int attempt = 0; error == -EAGAIN && attempt < ATTEMPTS;
	     attempt++) {
		error = fetch(mport, claims);
		if (!error)
			break;
		free(claims->devices);
		*claims = (struct claims){};
	}
	return error;
}
