// SPDX-License-Identifier: MIT
/* rioctl vc recv. */
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "tools/rioctl/message.h"
#include "tools/rioctl/transfer.h"

static const char *peer;

static const struct setting recv_settings[] = {
	{ "from", "PEER", "the sending node, by name or id", VALUE_TEXT,
	  .value = &peer },
	{}
};

static int output_failed(struct transfer *transfer)
{
	return transfer_fail(transfer, STATUS_FAILED,
			     "cannot write to standard output: %m");
}

/* Buffers go back as soon as they are written, since that returns credit. */
static int write_batch(struct transfer *transfer)
{
	struct segments *output = &transfer->segments;

	segments_advance(output, 0);
	for (;;) {
		const int status = transfer_tick(transfer);
		ssize_t bytes;

		if (output->done) {
			transfer->messages += output->done;
			riovc_release_batch(output->bufs, output->done);
			segments_shift(output, output->done);
		}
		if (status || !output->count)
			return status;

		bytes = segments_write(output, STDOUT_FILENO);
		if (bytes >= 0)
			transfer->bytes += bytes;
		else if (!transfer_may_retry(STDOUT_FILENO, POLLOUT))
			return output_failed(transfer);
	}
}

static int finish(struct transfer *transfer)
{
	/* A network file system may report a full disk only at a close. */
	if (close(dup(STDOUT_FILENO)) && errno != EINTR)
		return output_failed(transfer);

	/* The output is whole, even if the sender never hears our answer. */
	riovc_shutdown(transfer->end.channel, channel_peer_timeout());
	return STATUS_DONE;
}

static int receive_output(struct transfer *transfer)
{
	struct segments *output = &transfer->segments;
	int status = STATUS_DONE;

	while (!status) {
		const int count =
			riovc_recv_batch(transfer->end.channel, output->bufs,
					 CHANNEL_BATCH_MAX, CHANNEL_TICK_MS);

		if (count == -EPIPE)
			return finish(transfer);
		if (count < 0 && count != -ETIMEDOUT)
			return transfer_broken(transfer, count);
		output->count = max_t(int, count, 0);
		status = write_batch(transfer);
	}
	return status;
}

static int run(char **operands)
{
	struct transfer transfer = { .sending = false };
	const int status = channel_check_name(operands[0]);

	if (status)
		return status;
	/* Better said now than after a sender has been told of its arrival. */
	if ((fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) == O_RDONLY)
		return complain(STATUS_FAILED,
				"standard output is not open for writing");
	return transfer_run(&transfer, operands[0], peer, receive_output);
}

const struct verb vc_recv_verb = {
	.name = "recv",
	.operands = "NAME",
	.summary = "Copy a channel to standard output",
	.details =
		"It exits 0 once the sender has closed the channel, and 2 if the sender vanishes.\n"
		"Without --from, the peer is the plan's for this channel, or else whoever names\n"
		"this node.",
	.settings = { recv_settings, channel_settings, transfer_settings },
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
