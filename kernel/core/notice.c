// SPDX-License-Identifier: MIT
/*
 * Frames of the driver's own, which go ahead of the processes'.
 *
 * A process can cause them at will, here or on another node, and one message of
 * questions asks for hundreds of answers. So a party may have only as many
 * waiting as there is room left, and together they leave the processes most of
 * the slots.
 */
#include "kernel/core/internal.h"

/* Of the outbound slots, while a process waits for one. */
#define NOTICE_SHARE 8

static struct riovc_notice *notice_at(struct riovc_core *core, u32 count)
{
	return &core->notices[count % NOTICE_ENTRIES];
}

/* Queue one; riovc_transmit() sends it. @charge is its party's count, or NULL. */
void riovc_notify_peer(struct riovc_core *core, struct riovc_peer *peer,
		       u8 type, u32 token, u32 source_token, u16 *charge)
{
	const u32 room = NOTICE_ENTRIES -
			 (core->notice_tail - core->notice_head);

	if (room <= (charge ? *charge : 0)) {
		riovc_drop(core, NULL, RIOVC_DROP_TX_NOTICE_OVERFLOW);
		return;
	}
	if (charge)
		++*charge;
	*notice_at(core, core->notice_tail++) =
		(struct riovc_notice){ .peer = peer,
				       .charge = charge,
				       .type = type,
				       .token = token,
				       .source_token = source_token,
				       .generation = peer->generation };
}

static const struct riovc_notice *take_notice(struct riovc_core *core)
{
	const struct riovc_notice *notice = notice_at(core,
						      core->notice_head++);

	if (notice->charge)
		--*notice->charge;
	return notice;
}

static bool has_had_share(const struct riovc_core *core)
{
	return core->slots.notices >= NOTICE_SHARE && !core->stopped &&
	       (!list_empty(&core->senders) || !list_empty(&core->blocked) ||
		!list_empty(&core->direct.placing));
}

void riovc_notices_send(struct riovc_core *core)
{
	while (core->notice_head != core->notice_tail &&
	       riovc_slots_free(core) && !has_had_share(core)) {
		const struct riovc_notice *notice = take_notice(core);

		if (notice->peer->present)
			riovc_slots_submit_notice(core, notice);
		else
			riovc_drop(core, NULL, RIOVC_DROP_TX_PEER_ABSENT);
	}
}

void riovc_notices_discard(struct riovc_core *core)
{
	while (core->notice_head != core->notice_tail)
		take_notice(core);
}

/* @charge is about to be freed. Its notices still go. */
void riovc_notices_disown(struct riovc_core *core, const u16 *charge)
{
	u32 at;

	for (at = core->notice_head; at != core->notice_tail; at++)
		if (notice_at(core, at)->charge == charge)
			notice_at(core, at)->charge = NULL;
}
