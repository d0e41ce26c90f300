// SPDX-License-Identifier: MIT
#include <riovc/riovc.h>

#include "tools/riovcd/agent.h"
#include "tools/riovcd/index.h"

/* It lasts while it has an order, a claim or a binding in the driver. */
struct name {
	char text[RIOVC_NAME_SIZE];
	struct list_head node;
	struct list_head untold;
	struct list_head claims; /* oldest first */
	struct order order;
	struct end_details details;
	u32 connection; /* that brought the order */
	u32 listing; /* that last had it */
	u16 listed_peer;
	u8 listed_state;
	bool bound;
};

struct claim {
	u32 handle;
	struct agent_client *client;
	struct name *name;
	struct list_head of_client;
	struct list_head of_name;
	struct list_head untold;
	struct list_head contested;
	struct steer_report report;
	struct steer_order order; /* its version is 0 until there is one */
	u64 contested_until;
};

static bool is_managed(const struct name *name)
{
	return name->order.kind != STEER_NONE;
}

static bool is_open(const struct claim *claim)
{
	return !(claim->report.flags & STEER_CLOSED);
}

static bool is_refused(const struct claim *claim)
{
	return claim->order.kind == STEER_REFUSED;
}

static struct name *name_get(struct agent *agent, const char *text)
{
	struct name *name = index_find(&agent->index, text, by_name);

	if (name)
		return name;
	name = must(calloc(1, sizeof(*name)));
	memcpy(name->text, text, strnlen(text, RIOVC_NAME_SIZE - 1));
	INIT_LIST_HEAD(&name->untold);
	INIT_LIST_HEAD(&name->claims);
	list_add_tail(&name->node, &agent->names);
	index_add(&agent->index, name, by_name);
	return name;
}

/* This may free it. */
static void name_changed(struct agent *agent, struct name *name)
{
	if (is_managed(name)) {
		if (name->connection == agent->connection)
			enqueue_once(&name->untold, &agent->untold);
		return;
	}
	list_del_init(&name->untold);
	if (name->bound || !list_empty(&name->claims))
		return;
	tdelete(name, &agent->index, by_name);
	list_del(&name->node);
	free(name);
}

static void tell(struct agent *agent, struct claim *claim,
		 const struct order *order, u8 error)
{
	const struct steer_order next = {
		.version = STEER_VERSION,
		.kind = order->kind,
		.flags = order->flags,
		.error = error,
		.handle = claim->handle,
		.serial = order->serial,
		.peer = order->peer,
		.window = order->window,
	};

	list_del_init(&claim->contested);
	if (!memcmp(&next, &claim->order, sizeof(next)))
		return;
	claim->order = next;
	enqueue_once(&claim->untold, &claim->client->untold);
	enqueue_once(&claim->client->waiting, &agent->waiting);
}

static void refuse(struct agent *agent, struct claim *claim, u8 error)
{
	tell(agent, claim, &(struct order){ .kind = STEER_REFUSED }, error);
}

/* Give the order to the oldest claim that may have it. This may free @name. */
static void allot(struct agent *agent, struct name *name, u64 now)
{
	struct claim *claim;
	bool taken = false;

	list_for_each_entry(claim, &name->claims, of_name) {
		if (!is_open(claim) || is_refused(claim))
			continue;
		if (is_managed(name) && !claim->client->permitted) {
			refuse(agent, claim, EACCES);
		} else if (!taken) {
			tell(agent, claim, &name->order, 0);
			taken = is_managed(name);
		} else if (list_empty(&claim->contested)) {
			claim->contested_until = now + AGENT_CONTEST_MS;
			list_add_tail(&claim->contested, &agent->contested);
		}
	}
	name_changed(agent, name);
}

u64 agent_tick(struct agent *agent, u64 now)
{
	struct claim *claim, *next;

	list_for_each_entry_safe(claim, next, &agent->contested, contested) {
		if (claim->contested_until > now)
			return claim->contested_until;
		refuse(agent, claim, EADDRINUSE);
	}
	return NEVER;
}

/* A binding with no claim may be an application that has yet to dial again. */
static bool is_unclaimed(const struct name *name)
{
	const struct claim *claim;

	list_for_each_entry(claim, &name->claims, of_name)
		if (is_open(claim))
			return false;
	return true;
}

static struct end_status status_of(const struct name *name)
{
	struct end_status status = { .serial = name->order.serial,
				     .peer = RIOVC_ID_NONE };
	const struct claim *claim, *owner = NULL;

	list_for_each_entry(claim, &name->claims, of_name) {
		if (!is_open(claim))
			status.flags |= STEER_HOLDING;
		else if (!owner && !is_refused(claim))
			owner = claim;
	}
	if (owner) {
		status.presence = owner->report.serial == name->order.serial ?
					  APPLICATION_ANSWERED :
					  APPLICATION_SILENT;
		status.flags |= owner->report.flags;
		status.peer = owner->report.peer;
		status.state = owner->report.state;
		if (status.state == RIOVC_NM && name->bound &&
		    name->listed_state == RIOVC_CGST)
			status.state = RIOVC_CGST;
	} else if (name->bound && is_unclaimed(name)) {
		status.presence = APPLICATION_SILENT;
		status.peer = name->listed_peer;
		status.state = name->listed_state;
	}
	if (status.presence != APPLICATION_NONE && name->bound)
		status.details = name->details;
	return status;
}

static void set_order(struct agent *agent, struct name *name,
		      const struct order *order, u64 now)
{
	agent->order_count -= is_managed(name);
	name->order = order->kind == STEER_NONE ? (struct order){} : *order;
	name->connection = agent->connection;
	agent->order_count += is_managed(name);
	agent->listing_wanted |= is_managed(name) && is_unclaimed(name);
	allot(agent, name, now);
}

static int take_order(struct agent *agent, const struct control_record *record,
		      u64 now)
{
	struct name *name = name_get(agent, record->name);

	if (record->order.kind != STEER_NONE && !is_managed(name) &&
	    agent->order_count == AGENT_ORDERS_MAX) {
		name_changed(agent, name);
		return -ENOSPC;
	}
	set_order(agent, name, &record->order, now);
	return 0;
}

static void drop_old_orders(struct agent *agent, u64 now)
{
	struct name *name, *next;

	list_for_each_entry_safe(name, next, &agent->names, node)
		if (is_managed(name) && name->connection != agent->connection)
			set_order(agent, name, &(struct order){}, now);
}

int agent_receive(struct agent *agent, const struct control_message *message,
		  u64 now)
{
	struct control_record record;
	size_t offset = 0;
	int result, error = 0;

	while ((result = control_get(message, &offset, &record)) > 0) {
		if (record.type == CONTROL_ORDER) {
			error = take_order(agent, &record, now) ?: error;
		} else if (record.type == CONTROL_SYNCED) {
			drop_old_orders(agent, now);
		} else if (record.type == CONTROL_PING) {
			agent->ping = record.ping;
			agent->pong_due = true;
			agent->listing_needed |= record.ping.details;
		}
	}
	return result ?: error;
}

void agent_transmit(struct agent *agent, struct control_message *message)
{
	struct name *name, *next;

	if (agent->listing_needed)
		return;
	list_for_each_entry_safe(name, next, &agent->untold, untold) {
		struct control_record record = { .type = CONTROL_STATUS,
						 .status = status_of(name) };

		memcpy(record.name, name->text, sizeof(record.name));
		if (!control_put(message, &record))
			return;
		list_del_init(&name->untold);
	}
	if (agent->pong_due)
		agent->pong_due = !control_put(
			message,
			&(struct control_record){ .type = CONTROL_PONG,
						  .ping = agent->ping });
}

void agent_host_lost(struct agent *agent)
{
	agent->connection++;
	agent->pong_due = false;
	while (!list_empty(&agent->untold))
		list_del_init(agent->untold.next);
}

void agent_listing_begin(struct agent *agent)
{
	agent->listing++;
}

void agent_listing_add(struct agent *agent,
		       const struct riovc_channel_info *info)
{
	struct name *name = name_get(agent, info->name);
	const bool first = name->listing != agent->listing;
	const bool appeared = !name->bound;

	/* Programs that name their peers may have one name open to several. */
	if (!first && info->peer != name->order.peer)
		return;
	name->bound = true;
	name->listing = agent->listing;
	name->listed_peer = info->peer < 0 ? RIOVC_ID_NONE : (u32)info->peer;
	name->listed_state = min_t(u32, info->state, RIOVC_DEL);
	name->details = (struct end_details){
		.tx_frames = info->tx_frames,
		.tx_bytes = info->tx_bytes,
		.rx_frames = info->rx_frames,
		.rx_bytes = info->rx_bytes,
		.pid = info->pid,
		.window = info->window,
		.credit = info->credit,
		.retransmits = info->retransmits,
		.path = info->path,
		.receive_path = info->receive_path,
	};
	if (agent->listing_needed || (appeared && is_unclaimed(name)))
		name_changed(agent, name);
}

void agent_listing_end(struct agent *agent)
{
	struct name *name, *next;

	agent->listing_needed = false;
	agent->listing_wanted = false;
	list_for_each_entry_safe(name, next, &agent->names, node) {
		if (!name->bound)
			continue;
		if (name->listing == agent->listing) {
			/* Only a listing will tell when this one goes. */
			agent->listing_wanted |= is_managed(name) &&
						 is_unclaimed(name);
		} else {
			name->bound = false;
			name_changed(agent, name);
		}
	}
}

void agent_client_join(struct agent_client *client)
{
	client->index = NULL;
	INIT_LIST_HEAD(&client->claims);
	INIT_LIST_HEAD(&client->untold);
	INIT_LIST_HEAD(&client->waiting);
}

static struct claim *claim_new(struct agent *agent, struct agent_client *client,
			       const struct steer_report *report)
{
	struct claim *claim = must(calloc(1, sizeof(*claim)));

	claim->handle = report->handle;
	claim->client = client;
	claim->name = name_get(agent, report->name);
	INIT_LIST_HEAD(&claim->untold);
	INIT_LIST_HEAD(&claim->contested);
	list_add_tail(&claim->of_client, &client->claims);
	list_add_tail(&claim->of_name, &claim->name->claims);
	index_add(&client->index, claim, by_number);
	agent->claim_count++;
	++*client->user_claims;
	return claim;
}

static void claim_free(struct agent *agent, struct claim *claim)
{
	agent->claim_count--;
	--*claim->client->user_claims;
	tdelete(claim, &claim->client->index, by_number);
	list_del(&claim->of_client);
	list_del(&claim->of_name);
	list_del(&claim->untold);
	list_del(&claim->contested);
	free(claim);
}

void agent_client_leave(struct agent *agent, struct agent_client *client,
			u64 now)
{
	struct claim *claim, *next;

	list_for_each_entry_safe(claim, next, &client->claims, of_client) {
		struct name *name = claim->name;

		/* Only the driver knows whether it has died, or just hung up. */
		if (is_open(claim) && !is_refused(claim)) {
			name->bound = true;
			name->listed_state = RIOVC_UC;
			agent->listing_wanted = true;
		}
		claim_free(agent, claim);
		allot(agent, name, now);
	}
	list_del_init(&client->waiting);
}

int agent_client_report(struct agent *agent, struct agent_client *client,
			const struct steer_report *report, u64 now)
{
	struct claim *claim = index_find(&client->index, &report->handle,
					 by_number);
	struct name *name;

	if (report->version != STEER_VERSION)
		return -EPROTONOSUPPORT;
	if (!*report->name || !memchr(report->name, 0, sizeof(report->name)) ||
	    report->state > RIOVC_DEL || report->peer > RIOVC_ID_NONE ||
	    (claim && strcmp(claim->name->text, report->name) != 0))
		return -EBADMSG;
	if (!claim && (agent->claim_count == AGENT_CLAIMS_MAX ||
		       *client->user_claims >= client->user_claims_max))
		return -EDQUOT;

	claim = claim ?: claim_new(agent, client, report);
	name = claim->name;
	if (report->flags & STEER_CLOSED) {
		list_del_init(&claim->contested);
		/* The last listing is outdated, if this was what it showed. */
		if (claim->order.version && is_open(claim))
			name->bound = false;
	}
	claim->report = *report;
	/* A stranger's buffers must not hold up a deletion. */
	if (!is_open(claim) &&
	    !(report->flags & STEER_HOLDING && client->permitted))
		claim_free(agent, claim);
	allot(agent, name, now);
	return 0;
}

unsigned int agent_client_orders(struct agent_client *client,
				 struct steer_order *orders)
{
	unsigned int count = 0;

	while (count < STEER_BATCH && !list_empty(&client->untold)) {
		struct claim *claim = list_first_entry(&client->untold,
						       struct claim, untold);

		orders[count++] = claim->order;
		list_del_init(&claim->untold);
	}
	if (list_empty(&client->untold))
		list_del_init(&client->waiting);
	return count;
}

void agent_init(struct agent *agent)
{
	/* Nothing is said to be missing before the driver has been asked. */
	*agent = (struct agent){ .listing_needed = true };
	INIT_LIST_HEAD(&agent->names);
	INIT_LIST_HEAD(&agent->untold);
	INIT_LIST_HEAD(&agent->contested);
	INIT_LIST_HEAD(&agent->waiting);
}

void agent_uninit(struct agent *agent)
{
	tdestroy(agent->index, free);
}
