// SPDX-License-Identifier: MIT
/* rioctl vc recv. */
#include <inttypes.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/common/signals.h"
#include "tools/rioctl/command.h"
#include "tools/rioctl/pump.h"
#include "tools/rioctl/vc_bond.h"

static const char *peer;

static const struct setting recv_settings[] = {
	{ "from", "PEER", "the sending node, by name or id", VALUE_TEXT,
	  .value = &peer },
	VC_BOND_SETTING,
	VC_SPARE_SETTING,
	{}
};

static int finish(struct transfer *transfer)
{
	const int status = pump_sync_output(transfer, STDOUT_FILENO);

	if (status)
		return status;
	if (vc_fate(transfer))
		message_print("'%s': %s; all %" PRIu64
			      " bytes that came here are written",
			      transfer->end.name, vc_fate(transfer),
			      transfer->bytes);

	/* The output is whole, even if the sender never hears our answer. */
	riovc_shutdown(transfer->end.channel, channel_peer_timeout());
	return STATUS_DONE;
}

static int receive_output(struct transfer *transfer)
{
	struct segments *output = &transfer->segments;
	int status = STATUS_DONE;

	while (!status) {
		const int count = riovc_recv_batch(transfer->end.channel,
						   output->bufs,
						   CHANNEL_BATCH_MAX, TICK_MS);

		if (count == -EPIPE)
			return finish(transfer);
		if (count < 0 && count != -ETIMEDOUT)
			return vc_broken(transfer, count);
		output->count = max_t(int, count, 0);
		status = pump_output(transfer, STDOUT_FILENO);
		/* Only with nothing unread, as giving up would lose that. */
		if (!status && count < 0)
			status = vc_check_successor(transfer);
		else
			transfer->end.alone_ns = 0;
	}
	return status;
}

static int run(char **operands)
{
	struct transfer transfer = { .carrier = vc_choose_carrier() };
	const int status = channel_check_name(operands[0]) ?:
							     pump_check_output();

	return status ?:
			transfer_run(&transfer, operands[0], peer,
				     receive_output);
}

const struct verb vc_recv_verb = {
	.name = "recv",
	.operands = "NAME",
	.summary = "Copy a channel to standard output",
	.details =
		"It exits 0 once the sender has closed the channel, or this end is moved away or\n"
		"deleted, and 2 if the sender vanishes. Without --from, the HOST decides the\n"
		"peer. Until it does, the peer is the plan's for this channel, or else whoever\n"
		"names this node. On a node that is no end, it waits as a spare.",
	.settings = { recv_settings, channel_settings, transfer_settings },
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
