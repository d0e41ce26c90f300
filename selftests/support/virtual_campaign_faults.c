// SPDX-License-Identifier: MIT
/* What the campaign does to the fabric, the processes and the channels. */
#include "kernel/core/internal.h"
#include "selftests/support/virtual_campaign.h"

/* A frame carries 16 bits of its sequence, so none may be 2^15 frames late. */
#define LATE_FRAMES_MAX 8192

/* No route reorders, but the promise should not rest on that. */
static bool hold_back(void *user, const struct model_message *message)
{
	struct campaign *campaign = user;
	const u32 chance =
		campaign->lateness[message->to - campaign->first_index];
	struct late *late;

	for (u32 i = 0; i < campaign->late_count; i++) {
		late = &campaign->lates[i];
		late->overtaken |= late->copy.message.from == message->from &&
				   late->copy.message.to == message->to;
	}
	if (!chance || campaign->late_count == LATE_MAX ||
	    below(campaign, 100) >= chance)
		return true;

	late = &campaign->lates[campaign->late_count++];
	virtual_copy(&late->copy, message);
	late->due = virtual_now(campaign->rig) + some_delay(campaign);
	late->frames = campaign->tally->counts[COUNT_FRAMES];
	late->overtaken = false;
	/* Some come on time, and then again. */
	return !below(campaign, 4);
}

u64 faults_release(struct campaign *campaign)
{
	u64 *counts = campaign->tally->counts, next = U64_MAX;

	for (u32 i = campaign->late_count; i--;) {
		struct late *late = &campaign->lates[i];

		if (late->due > virtual_now(campaign->rig) &&
		    counts[COUNT_FRAMES] - late->frames < LATE_FRAMES_MAX) {
			next = min_t(u64, next, late->due);
			continue;
		}
		if (!virtual_deliver(campaign->rig, &late->copy))
			counts[COUNT_OVERTAKEN] += late->overtaken;
		if (i != --campaign->late_count)
			*late = campaign->lates[campaign->late_count];
	}
	return next;
}

static struct model_port_state count_port(struct campaign *campaign,
					  const char *name, u32 port)
{
	struct model_request request = { .command = MODEL_SHOW_PORT,
					 .port_number = port };
	u64 *counts = campaign->tally->counts;

	virtual_control(campaign->rig, name, &request);
	counts[COUNT_LOST] += request.port.counters.dropped;
	counts[COUNT_DUPLICATED] += request.port.counters.duplicated;
	counts[COUNT_CORRUPTED] += request.port.counters.corrupted;
	return request.port;
}

void faults_count(struct campaign *campaign)
{
	for (u32 id = 0; id < campaign->nodes; id++) {
		const struct model_port_state own = count_port(campaign,
							       node(id), 0);

		count_port(campaign, own.peer_name, own.peer_port);
	}
}

static void count_blow(const struct seat *seat, enum blow blow)
{
	const struct riovc_channel *channel = seat->channel;

	if (channel && channel->connected && !sender_idle(&channel->sender))
		seat->campaign->tally->blows[blow][channel->direct.path]++;
}

static void count_on_circuit(struct circuit *circuit, enum blow blow)
{
	for_each_seat_of(seat, circuit)
		count_blow(seat, blow);
}

static void count_on_node(struct campaign *campaign, u32 id, enum blow blow)
{
	for_each_seat(seat, campaign)
		if (seat->channel &&
		    (seat->node == id || seat->channel->peer == (int)id))
			count_blow(seat, blow);
}

/* CRC errors and retries cost only time, since the link sends again. */
static void set_noise(struct campaign *campaign, u32 id)
{
	struct model_request request = { .command = MODEL_FAULT };
	struct model_fault *fault = &request.fault;

	fault->mask = MODEL_FAULT_DROP | MODEL_FAULT_DUP |
		      MODEL_FAULT_CRC_ERRORS | MODEL_FAULT_CRC_RATE |
		      MODEL_FAULT_RETRIES;
	fault->drop = ONE_OF(campaign, 0, 0, 1, 2, 10) * PERCENT;
	fault->dup = ONE_OF(campaign, 0, 1, 20) * PERCENT;
	fault->crc_errors = ONE_OF(campaign, 0, 0, 1, 100);
	fault->crc_rate = ONE_OF(campaign, 0, 0, 0, 1000);
	fault->retries = ONE_OF(campaign, 0, 0, 0, 20) * PERCENT;
	virtual_control(campaign->rig, node(id), &request);
	campaign->lateness[id] = ONE_OF(campaign, 0, 0, 1, 5, 30);
}

static void set_quirks(struct campaign *campaign, u32 id)
{
	struct model_request request = { .command = MODEL_QUIRKS };
	struct model_quirks *quirks = &request.quirks;

	quirks->withhold_completion = ONE_OF(campaign, 0, 2, 50) * PERCENT;
	quirks->stale_completion = ONE_OF(campaign, 0, 2, 50) * PERCENT;
	quirks->lose_receive_interrupt = ONE_OF(campaign, 0, 1, 20) * PERCENT;
	quirks->lose_doorbell = ONE_OF(campaign, 50, 100) * PERCENT;
	quirks->false_failure = ONE_OF(campaign, 0, 0, PERCENT / 10);
	quirks->replay = ONE_OF(campaign, 50, 100) * PERCENT;
	quirks->linger = ONE_OF(campaign, 0, 2, 30) * PERCENT;
	virtual_control(campaign->rig, node(id), &request);
}

static void cut_link(struct campaign *campaign, u32 id, u64 duration)
{
	virtual_link(campaign->rig, node(id), false);
	campaign_pass(campaign, duration);
	virtual_link(campaign->rig, node(id), true);
}

static void flap(struct campaign *campaign, u32 id)
{
	count_on_node(campaign, id, BLOW_FLAP);
	cut_link(campaign, id, some_time(campaign));
}

/* About as long as the time-out, so that one end may give up and not both. */
static void black_out(struct campaign *campaign, u32 id)
{
	const u64 duration =
		MS(CAMPAIGN_TIMEOUT_MS - 1000 + below(campaign, 3000));

	count_on_node(campaign, id, BLOW_OUTAGE);
	for_each_seat(seat, campaign)
		if (seat->node == id)
			oracle_death(seat->circuit, duration);
	cut_link(campaign, id, duration);
}

/* Its link stays stopped until it has reset the switch's port too. */
static void reset_port(struct campaign *campaign, u32 id)
{
	const struct riovc_core *core = virtual_core(campaign->rig, node(id));
	struct model_request reset = { .command = MODEL_RESET };

	count_on_node(campaign, id, BLOW_PORT_RESET);
	virtual_control(campaign->rig, node(id), &reset);
	campaign_pass(campaign, some_time(campaign));
	/* One direction may have been aligned by luck, and gone on. */
	core->ops->local_write(core->host, MODEL_SERIAL_BLOCK + REG_ACKIDS,
			       REG_ACKIDS_DISCARD);
	for (u32 i = 0; i < REG_LINK_REQUEST_RESETS; i++)
		core->ops->local_write(core->host,
				       MODEL_SERIAL_BLOCK + REG_LINK_REQUEST,
				       REG_LINK_REQUEST_RESET_DEVICE);
}

static void restart(struct campaign *campaign, u32 id)
{
	const bool reboots = below(campaign, 2);

	count_on_node(campaign, id, reboots ? BLOW_REBOOT : BLOW_RESTART);
	for_each_seat(seat, campaign)
		if (seat->node == id)
			seat_die(seat);
	virtual_kill(campaign->processes[id]);
	campaign->processes[id] = NULL;
	if (reboots)
		virtual_reboot(campaign->rig, node(id));
	else
		campaign_pass(campaign, some_time(campaign));
	campaign_start_process(campaign, id);
}

static void stop(struct campaign *campaign, u32 id)
{
	count_on_node(campaign, id, BLOW_STOP);
	campaign->processes[id]->stopped = true;
	campaign_pass(campaign, 32 * some_time(campaign));
	campaign->processes[id]->stopped = false;
}

static void suspend(struct seat *seat)
{
	const struct ledger *ledger = seat->ledger;

	count_blow(seat, BLOW_SUSPEND);
	riovc_suspend(seat->channel);
	campaign_pass(seat->campaign, some_time(seat->campaign));
	if (seat->ledger == ledger)
		riovc_resume(seat->channel);
}

static void close_seat(struct seat *seat)
{
	count_on_circuit(seat->circuit, BLOW_CLOSE);
	seat->closes = true;
	seat_poke(seat);
}

static void steer(struct circuit *circuit)
{
	struct campaign *campaign = circuit->seats->campaign;

	if (below(campaign, circuit->suspended ? 2 : 5)) {
		if (!host_move(circuit))
			return;
		count_on_circuit(circuit, BLOW_MOVE);
		if (!below(campaign, 3)) {
			campaign_pass(campaign, some_time(campaign) / 100);
			close_seat(
				below(campaign, 2) ?
					circuit->ends[0] :
					&circuit->seats[below(
						campaign, circuit->seat_count)]);
		}
		return;
	}
	circuit->suspended = !circuit->suspended;
	if (circuit->suspended)
		count_on_circuit(circuit, BLOW_HOST_SUSPEND);
	host_issue(circuit);
}

static void strike_seat(struct seat *seat)
{
	switch (below(seat->campaign, seat->circuit->steered ? 10 : 4)) {
	case 0:
		seat->stalled = !seat->stalled;
		break;
	case 1:
		suspend(seat);
		break;
	case 2:
		if (!seat->shutting)
			seat_flush(seat);
		break;
	case 3:
		close_seat(seat);
		break;
	default:
		steer(seat->circuit);
	}
	seat_poke(seat);
}

void faults_strike(struct campaign *campaign)
{
	/* The last three are deadly. */
	static typeof(flap) *const faults[] = {
		set_noise, set_quirks, flap,	reset_port,
		stop,	   black_out,  restart, restart,
	};
	const u32 choices = ARRAY_SIZE(faults) - (campaign->deadly ? 0 : 3);
	const u32 id = below(campaign, campaign->nodes);
	struct circuit *circuit =
		&campaign->circuits[below(campaign, campaign->circuit_count)];

	if (below(campaign, 2))
		faults[below(campaign, choices)](campaign, id);
	else
		strike_seat(circuit->ends[below(campaign, 2)]);
}

void faults_start(struct campaign *campaign)
{
	struct model_request first = { .command = MODEL_SHOW_NODE };

	virtual_control(campaign->rig, node(0), &first);
	campaign->first_index = first.index;
	virtual_tap(campaign->rig, hold_back, campaign);
	for (u32 id = 0; id < campaign->nodes; id++)
		set_noise(campaign, id);
}
