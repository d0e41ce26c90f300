// SPDX-License-Identifier: MIT
/*
 * rioctl vc send. Only the end of the input leads to a shutdown. Every other
 * way out drops the channel, so the receiver cannot take a part for the whole.
 */
#include <inttypes.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/common/signals.h"
#include "tools/rioctl/command.h"
#include "tools/rioctl/pump.h"
#include "tools/rioctl/vc_bond.h"

static const char *peer;

static const struct setting send_settings[] = {
	{ "to", "PEER", "the receiving node, by name or id", VALUE_TEXT,
	  .value = &peer },
	VC_BOND_SETTING,
	VC_SPARE_SETTING,
	PUMP_SIZE_SETTING,
	{}
};

/* An end that the HOST takes away still delivers what it has accepted. */
static int broken(struct transfer *transfer, int error)
{
	if (error == -EPIPE && vc_fate(transfer)) {
		while (riovc_flush(transfer->end.channel, TICK_MS) ==
		       -ETIMEDOUT) {
			const int status = transfer_tick(transfer);

			if (status)
				return status;
		}
	}
	return vc_broken(transfer, error);
}

static int after_wait(struct transfer *transfer, int result)
{
	if (result < 0 && result != -ETIMEDOUT && result != -EAGAIN)
		return broken(transfer, result);
	/* Two senders would acknowledge each other's data, and then drop it. */
	if (riovc_stat(transfer->end.channel, RIOVC_STAT_NEXT_LENGTH) >= 0)
		return complain(
			STATUS_FAILED,
			"'%s': %s is sending too; one end must run 'rioctl vc recv'",
			transfer->end.name, transfer->end.peer_label);
	return transfer_tick(transfer) ?: vc_check_successor(transfer);
}

static int wait_for(struct transfer *transfer,
		    int (*call)(struct riovc_channel *channel, int timeout_ms))
{
	int result, status;

	do {
		result = call(transfer->end.channel, TICK_MS);
		status = after_wait(transfer, result);
	} while (result && !status);
	return status;
}

/* While the input is idle, nothing else would notice that the peer is gone. */
static int check_peer(struct transfer *transfer)
{
	struct riovc_channel *channel = transfer->end.channel;

	if (channel_stat(&transfer->end, RIOVC_STAT_STATE) == RIOVC_DEL)
		return broken(transfer, -EPIPE);
	return after_wait(transfer,
			  riovc_wait_connected(channel, RIOVC_NOWAIT));
}

static int allocate(struct transfer *transfer, size_t size,
		    struct riovc_buf **bufs, unsigned int count)
{
	return riovc_alloc_batch(transfer->end.channel, size, bufs, count,
				 TICK_MS);
}

static int send_batch(struct transfer *transfer, struct riovc_buf *const *bufs,
		      unsigned int count)
{
	return riovc_send_batch(transfer->end.channel, bufs, count, TICK_MS);
}

static const struct outlet outlet = {
	.allocate = allocate,
	.send = send_batch,
	.after_wait = after_wait,
	.check_idle = check_peer,
};

/*
 * A close that finds no peer is heard by nobody, and would leave the new end of
 * a move waiting. All has arrived, so it is no failure if that never comes.
 */
static int await_successor(struct transfer *transfer)
{
	struct channel_end *end = &transfer->end;
	const s64 limit_ms = min_t(u64, channel_timeout(),
				   channel_peer_timeout());
	int status = STATUS_DONE;
	bool said = false;

	for (s64 alone_ms; !status && (alone_ms = channel_alone_ms(end)) >= 0 &&
			   alone_ms < limit_ms;) {
		const int error = riovc_wait_connected(end->channel, TICK_MS);

		if (error != -ETIMEDOUT)
			break;
		if (!said)
			message_print(
				"'%s': all has arrived; waiting for %s, the new end, to tell it so",
				end->name, end->peer_label);
		said = true;
		status = transfer_tick(transfer);
	}
	return status;
}

/* The HOST can neither move nor suspend what is queued behind a close. */
static int finish(struct transfer *transfer)
{
	int status = STATUS_DONE;

	if (transfer->end.steered)
		status = wait_for(transfer, riovc_flush) ?:
				 await_successor(transfer);
	return status ?: wait_for(transfer, riovc_shutdown);
}

static int send_input(struct transfer *transfer)
{
	int status = wait_for(transfer, riovc_wait_connected);
	const s64 longest = riovc_stat(transfer->end.channel,
				       RIOVC_STAT_MESSAGE_MAX);

	if (!status && longest >= 0 && pump_message_size() > (u64)longest)
		return complain(STATUS_FAILED,
				"'%s': %s takes messages of up to %" PRId64
				" bytes; lower --size",
				transfer->end.name, transfer->end.peer_label,
				longest);
	if (!status)
		status = pump_input(transfer, &outlet);
	return status ?: finish(transfer);
}

/* Reading runs ahead, and the next sender may have the same open file. */
static int send_or_hand_over(struct transfer *transfer)
{
	const off_t start = lseek(STDIN_FILENO, 0, SEEK_CUR);
	const int status = send_input(transfer);

	if (status && start >= 0 && vc_fate(transfer) && !transfer->in_doubt)
		lseek(STDIN_FILENO, start + (off_t)transfer->bytes, SEEK_SET);
	return status;
}

static int run(char **operands)
{
	struct transfer transfer = { .carrier = vc_choose_carrier(),
				     .sending = true };
	const int status = channel_check_name(operands[0]) ?:
							     pump_check_input();

	return status ?:
			transfer_run(&transfer, operands[0], peer,
				     send_or_hand_over);
}

const struct verb vc_send_verb = {
	.name = "send",
	.operands = "NAME",
	.summary = "Send standard input down a channel",
	.details =
		"It exits 0 once the peer has acknowledged everything. Without --to, the HOST\n"
		"decides the peer, and may suspend or move the channel. Until it does, the peer\n"
		"is the plan's for this channel, or else whoever names this node. If this end is\n"
		"moved away or deleted, it says how much was delivered and exits 2. Without\n"
		"--size, input leaves as it comes, in messages of up to 4088 bytes.",
	.settings = { send_settings, channel_settings, transfer_settings },
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
