/* SPDX-License-Identifier: MIT */
/*
 * A handle that was opened without a peer has a claim on its name, by which the
 * HOST steers it. Orders go in and reports come out; the caller carries them.
 */
#ifndef RIOVC_LIB_CLAIM_H
#define RIOVC_LIB_CLAIM_H

#include <common/steer.h>

#include "lib/channel/channel.h"

/* Those of one port. */
struct claims {
	struct list_head all;
	struct list_head changed; /* since their last report */
	struct channel_set *set;
	struct endpoint *endpoint;
	u16 opened;
	bool heeded; /* an agent will answer each new claim */
};

struct claim {
	struct riovc_channel *channel; /* NULL once that is freed */
	struct claims *claims;
	struct list_head node;
	struct list_head changed;
	u32 handle;
	u32 serial;
	int target; /* the peer that it should have, or RIOVC_PEER_ANY */
	u16 window; /* that it should have, or 0 */
	u8 kind; /* of the last order, but for STEER_NONE */
	bool answered;
	bool joined; /* the HOST has made it an end */
	bool suspended;
	bool own_window; /* the application's */
	char name[RIOVC_NAME_SIZE];
};

void claims_init(struct claims *claims, struct channel_set *set,
		 struct endpoint *endpoint);
/* After their channels. */
void claims_destroy(struct claims *claims);
/* An agent has come, and needs every report; or it has gone. */
void claims_heed(struct claims *claims, bool heeded);
void claims_obey(struct claims *claims, const struct steer_order *order);
/* The next reports, which stay due until claims_reported() has their count. */
u32 claims_report(const struct claims *claims, struct steer_report *reports,
		  u32 count);
void claims_reported(struct claims *claims, u32 count);

/* For a channel that is bound, and has yet to start. */
int claim_open(struct claims *claims, struct riovc_channel *channel,
	       bool own_window);

/* The rest take any channel, and do nothing for one without a claim. */
void claim_changed(const struct riovc_channel *channel);
void claim_forget(const struct riovc_channel *channel);
/* Take the next step towards the last order. */
void claim_pursue(struct riovc_channel *channel);
/* Does the order call for a step that a handshake under way holds up? */
bool claim_is_pending(const struct riovc_channel *channel);
/* Between connections. Returns false if the channel has ended instead. */
bool claim_aim(struct riovc_channel *channel);
/* Must it keep from starting a handshake? */
bool claim_mutes(const struct riovc_channel *channel);

static inline bool claim_suspends(const struct riovc_channel *channel)
{
	return channel->claim && channel->claim->suspended;
}

#endif
