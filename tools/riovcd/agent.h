/* SPDX-License-Identifier: MIT */
/*
 * A node's agent: it passes the HOST's orders to the applications that claim
 * their names, and their reports back. It does no I/O and reads no clock.
 */
#ifndef RIOVCD_AGENT_H
#define RIOVCD_AGENT_H

#include <common/list.h>
#include <riovc/mport.h>

#include "tools/riovcd/wire.h"

/* As the driver's limits on channels. */
#define AGENT_CLAIMS_MAX 32768
#define AGENT_USER_CLAIMS_MAX 8192
#define AGENT_ORDERS_MAX 32768
/* A name's last owner may have gone, and the news be on its way. */
#define AGENT_CONTEST_MS 500

struct agent {
	void *index;
	struct list_head names;
	struct list_head untold; /* names whose status the HOST lacks */
	struct list_head contested; /* claims, oldest first */
	struct list_head waiting; /* clients that have orders to take */
	u32 order_count;
	u32 claim_count;
	u32 connection; /* counts those of the HOST */
	u32 listing; /* counts the driver's */
	struct ping ping;
	bool pong_due;
	/* The driver's channels are to be listed: at once, or when convenient. */
	bool listing_needed;
	bool listing_wanted;
};

/* One socket of an application. */
struct agent_client {
	void *index;
	struct list_head claims;
	struct list_head untold; /* claims whose order it lacks */
	struct list_head waiting;
	u32 *user_claims; /* shared by its user's clients */
	u32 user_claims_max;
	bool permitted; /* to claim the HOST's names */
};

void agent_init(struct agent *agent);
/* Its clients must have left. */
void agent_uninit(struct agent *agent);
/* Returns when it is next to be called. */
u64 agent_tick(struct agent *agent, u64 now);

/* Returns 0, an error of control_get(), or -ENOSPC. */
int agent_receive(struct agent *agent, const struct control_message *message,
		  u64 now);
/* Add to @message what is due to the HOST, and fits. */
void agent_transmit(struct agent *agent, struct control_message *message);
/* Its orders stay in force. */
void agent_host_lost(struct agent *agent);

void agent_listing_begin(struct agent *agent);
void agent_listing_add(struct agent *agent,
		       const struct riovc_channel_info *info);
void agent_listing_end(struct agent *agent);

/* The caller has set the last three fields. */
void agent_client_join(struct agent_client *client);
void agent_client_leave(struct agent *agent, struct agent_client *client,
			u64 now);
/* Returns 0, or -EPROTONOSUPPORT, -EBADMSG or -EDQUOT: the client must go. */
int agent_client_report(struct agent *agent, struct agent_client *client,
			const struct steer_report *report, u64 now);
/* Take up to STEER_BATCH orders. With none left, it is no longer waiting. */
unsigned int agent_client_orders(struct agent_client *client,
				 struct steer_order *orders);

#endif
