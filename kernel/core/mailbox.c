// SPDX-License-Identifier: MIT
/*
 * Claiming and giving up the mailbox, and the settings that it depends on. It
 * opens late, when there is an id and a user, and then stays open.
 */
#include <common/regs.h>

#include "kernel/core/internal.h"
#include "kernel/core/tsi721.h"

/* How long the peers get to answer, and their last messages to land. */
#define LEAVE_TICKS_MAX 500
#define LEAVE_GRACE_MS 50

bool riovc_is_freescale(const struct riovc_core *core)
{
	return (core->identity & REG_IDENTITY_VENDOR) ==
	       REG_IDENTITY_VENDOR_FREESCALE;
}

int riovc_check_mailbox(const struct riovc_core *core, u32 mailbox,
			const char **why)
{
	if (mailbox >= MAILBOX_COUNT)
		return riovc_refuse(why, -EINVAL, "a mailbox is 0 to 3");
	if (mailbox && riovc_is_freescale(core))
		return riovc_refuse(why, -EINVAL,
				    "a Freescale mport has only mailbox 0");
	return 0;
}

int riovc_refuse_mailbox(u32 mailbox, int error, const char **why)
{
	static const char *const holders[MAILBOX_COUNT] = {
		"mailbox 0 is taken: rionet holds it while its interface is up. Take that down, or on Tsi721 choose mailbox 2 or 3 on every node",
		"mailbox 1 is taken or absent: rio_cm holds it while it is loaded. Choose another mailbox on every node",
		"mailbox 2 is taken, or this mport has none",
		"mailbox 3 is taken, or this mport has none",
	};

	if (error != -EBUSY)
		return riovc_refuse(
			why, error,
			"the mport driver could not open the mailbox");
	return riovc_refuse(why, error, holders[mailbox % MAILBOX_COUNT]);
}

/* A host may have renumbered us since we last looked. */
int riovc_adopt_id(struct riovc_core *core, const char **why)
{
	unsigned long flags;
	u16 id;
	const int error = riovc_read_id(core, &id);

	if (error)
		return error;
	if (id == RIOVC_ID_NONE)
		return riovc_refuse(
			why, -EADDRNOTAVAIL,
			"the mport has no id yet; give it one with `rioctl mport set --id N`, or enumerate the fabric");

	core->ops->set_id(core->host, id);
	env_lock(&core->lock, flags);
	core->id = id;
	env_unlock(&core->lock, flags);
	return 0;
}

/*
 * The mport driver copies into a posted buffer only when asked, and we ask under
 * the lock. So one serves every slot of every mailbox. Posting all of them
 * spares the driver a search.
 */
void riovc_post_buffers(struct riovc_core *core, u32 mailbox)
{
	unsigned int i;

	for (i = 0; i < INBOUND_ENTRIES; i++)
		core->ops->post(core->host, mailbox, core->rx_message);
}

static void start(struct riovc_core *core, bool posted)
{
	unsigned long flags;

	env_lock(&core->lock, flags);
	if (!posted)
		riovc_post_buffers(core, core->config.mailbox);
	core->slots.open = true;
	core->state = MAILBOX_OPEN;
	core->backlog = BACKLOG_NONE;
	core->ever_opened = true;
	/* The first tick finds whatever came while we ignored callbacks. */
	core->idle_ticks = 0;
	core->ops->request_tick(core->host, TICK_MS);
	env_unlock(&core->lock, flags);
}

/*
 * Linux leaks a little at each release, and any user can make us try again, so
 * the doorbells are ours until the core stops.
 */
static int claim_doorbells(struct riovc_core *core, const char **why)
{
	const u32 last = core->config.doorbell + RIOVC_DOORBELL_COUNT - 1;
	int error;

	if (last > U16_MAX)
		return riovc_refuse(
			why, -EINVAL,
			"our 64 doorbells run past 0xffff; see the module's doorbell parameter");
	error = core->ops->claim_doorbells(core->host, core->config.doorbell,
					   last);
	core->doorbell_claimed = !error;
	if (error != -EBUSY)
		return error;
	return riovc_refuse(
		why, error,
		"another driver has one of our doorbells; see the module's doorbell parameter");
}

static int claim(struct riovc_core *core, const char **why)
{
	const struct riovc_core_ops *ops = core->ops;
	const u32 mailbox = core->config.mailbox;
	int error = riovc_box_yield(core, mailbox, why);
	bool inherited;

	if (error)
		return error;
	error = ops->open_outbound(core->host, mailbox, OUTBOUND_ENTRIES);
	if (error)
		return riovc_refuse_mailbox(mailbox, error, why);

	/* Last, since it cannot be undone safely. */
	inherited = riovc_box_hand_over(core, mailbox);
	if (!inherited)
		error = ops->open_inbound(core->host, mailbox, INBOUND_ENTRIES);
	if (error) {
		ops->close_outbound(core->host, mailbox);
		return riovc_refuse_mailbox(mailbox, error, why);
	}
	start(core, inherited);
	return 0;
}

int riovc_mailbox_open(struct riovc_core *core, const char **why)
{
	int error = riovc_adopt_id(core, why);

	if (!error)
		error = riovc_latch_id(core, core->id);
	if (!error && !core->doorbell_claimed)
		error = claim_doorbells(core, why);
	if (!error && core->state == MAILBOX_CLOSED)
		error = claim(core, why);
	return error;
}

/*
 * A closed Tsi721 mailbox still takes messages, into memory that is freed. So
 * ring each peer, and answer its HELLO with BYE. Asking first keeps a dead
 * peer from costing the living ones their BYE.
 */
static void quiet_peers(struct riovc_core *core)
{
	unsigned long flags;
	unsigned int ticks;
	bool waiting = true;

	env_lock(&core->lock, flags);
	core->state = MAILBOX_LEAVING;
	riovc_peers_call(core);
	env_unlock(&core->lock, flags);

	for (ticks = 0; waiting && ticks < LEAVE_TICKS_MAX; ticks++) {
		core->ops->sleep(core->host, TICK_MS);
		env_lock(&core->lock, flags);
		waiting = !list_empty(&core->watched);
		env_unlock(&core->lock, flags);
	}
	core->ops->sleep(core->host, LEAVE_GRACE_MS);
}

void riovc_mailbox_close(struct riovc_core *core, bool removed)
{
	const struct riovc_core_ops *ops = core->ops;
	unsigned long flags;
	bool outbound_open;

	if (core->state == MAILBOX_CLOSED)
		return;
	if (!removed)
		quiet_peers(core);

	env_lock(&core->lock, flags);
	core->state = MAILBOX_CLOSED;
	riovc_notices_discard(core);
	outbound_open = core->slots.open;
	riovc_slots_reset(core);
	riovc_peers_forget(core);
	env_unlock(&core->lock, flags);

	ops->close_inbound(core->host, core->config.mailbox);
	if (outbound_open)
		riovc_ring_close(core, core->config.mailbox);
}

static int check_id(const struct riovc_core *core, u32 id, u16 old,
		    const char **why)
{
	if (id >= BIT(core->config.id_bits) - 1)
		return riovc_refuse(
			why, -EINVAL,
			"an id is at most 0xfe, or 0xfffe on a fabric with 16-bit ids");
	if (id == old)
		return 0;
	if (core->ever_opened && core->identity == REG_IDENTITY_TSI721)
		return riovc_refuse(
			why, -EBUSY,
			"a Tsi721 keeps the id with which its mailbox was first opened; reload its driver to change it");
	if (riovc_endpoints_in_use(core, true))
		return riovc_refuse(
			why, -EBUSY,
			"the id cannot change while programs use the mport");
	return 0;
}

static int check_mailbox(const struct riovc_core *core, u32 mailbox,
			 const char **why)
{
	const int error = riovc_check_mailbox(core, mailbox, why);

	if (error || mailbox == core->config.mailbox)
		return error;
	if (core->raw.boxes[mailbox].queue)
		return riovc_refuse(
			why, -EBUSY,
			"a program has taken that mailbox whole, for a raw peer");
	if (riovc_endpoints_in_use(core, false))
		return riovc_refuse(
			why, -EBUSY,
			"the mailbox cannot change while programs use the mport");
	return 0;
}

int riovc_core_change(struct riovc_core *core,
		      const struct riovc_mport_change *change, const char **why)
{
	const bool id = change->mask & RIOVC_CHANGE_ID;
	const bool mailbox = change->mask & RIOVC_CHANGE_MAILBOX;
	int error;
	u16 old;

	*why = "the mport's registers cannot be reached";
	if (core->stopped)
		return riovc_refuse_gone(why);

	error = riovc_read_id(core, &old);
	if (!error && id)
		error = check_id(core, change->id, old, why);
	if (!error && mailbox)
		error = check_mailbox(core, change->mailbox, why);
	if (!error)
		error = riovc_grants_check(core, change, why);
	if (error)
		return error;

	riovc_grants_change(core, change);
	if ((id && change->id != old) ||
	    (mailbox && change->mailbox != core->config.mailbox))
		riovc_mailbox_close(core, false);
	if (mailbox)
		WRITE_ONCE(core->config.mailbox, change->mailbox);
	if (!id)
		return 0;
	error = riovc_write_id(core, change->id);
	return error ? error : riovc_adopt_id(core, why);
}
