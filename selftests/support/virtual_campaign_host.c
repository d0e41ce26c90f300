// SPDX-License-Identifier: MIT
/*
 * The campaign's HOST. It gives the orders that riovcd would, and waits where
 * that does. Each order takes its own time to reach its node.
 */
#include "selftests/support/virtual_campaign.h"

static struct steer_order order_for(const struct seat *seat)
{
	const struct circuit *circuit = seat->circuit;

	if (seat == circuit->leaving)
		return (struct steer_order){ .kind = STEER_LEAVING };
	if (seat != circuit->ends[0] && seat != circuit->ends[1])
		return (struct steer_order){ .kind = STEER_AWAY };
	return (struct steer_order){
		.kind = STEER_JOIN,
		.flags = circuit->suspended ? STEER_SUSPENDED : 0,
		.peer = circuit->ends[seat == circuit->ends[0]]->node,
	};
}

void host_issue(struct circuit *circuit)
{
	for_each_seat_of(seat, circuit) {
		struct campaign *campaign = seat->campaign;
		const u32 serial = seat->order.serial + 1;

		seat->order = order_for(seat);
		seat->order.version = STEER_VERSION;
		seat->order.serial = serial;
		seat->order_at = virtual_now(campaign->rig) +
				 some_delay(campaign);
		seat_poke(seat);
	}
}

static bool has_obeyed(const struct seat *seat)
{
	return seat->channel &&
	       seat->channel->claim->serial == seat->order.serial;
}

/* As its agent would hear them. */
static u16 flags_of(const struct seat *seat)
{
	const struct claim *claim = seat->channel->claim;
	struct steer_report report;
	u16 flags = 0;

	claim_changed(seat->channel);
	while (claims_report(claim->claims, &report, 1)) {
		if (report.handle == claim->handle)
			flags = report.flags;
		claims_reported(claim->claims, 1);
	}
	return flags;
}

bool host_move(struct circuit *circuit)
{
	struct campaign *campaign = circuit->seats->campaign;
	const u32 side = below(campaign, 2);
	struct seat *old = circuit->ends[side], *stays = circuit->ends[!side];
	struct seat *new = old;

	while (new == old || new == stays)
		new = &circuit->seats[below(campaign, circuit->seat_count)];
	if (circuit->leaving || !has_obeyed(old) || !has_obeyed(new) ||
	    flags_of(old) & STEER_STRANDED)
		return false;

	circuit->ends[0] = stays;
	circuit->ends[1] = new;
	circuit->leaving = old;
	host_issue(circuit);
	return true;
}

static void deliver(struct seat *seat)
{
	struct riovc_context *context = context_of(seat->channel);
	const struct claim *claim = seat->channel->claim;

	seat->order.handle = claim->handle;
	context_enter(context, RIOVC_NOWAIT);
	claims_obey(claim->claims, &seat->order);
	context_leave(context);
}

void host_visit(struct seat *seat)
{
	struct campaign *campaign = seat->campaign;
	struct circuit *circuit = seat->circuit;

	if (!seat->channel)
		return;
	if (virtual_now(campaign->rig) < seat->order_at) {
		virtual_wake_at(campaign->processes[seat->node],
				seat->order_at);
		return;
	}
	if (!has_obeyed(seat))
		deliver(seat);
	if (circuit->leaving && seat == circuit->ends[0] &&
	    !(flags_of(seat) & STEER_CUTTING)) {
		circuit->leaving = NULL;
		host_issue(circuit);
	}
}
