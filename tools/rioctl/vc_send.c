// SPDX-License-Identifier: MIT
/*
 * rioctl vc send. Only the end of the input leads to a shutdown. Every other
 * way out drops the channel, so the receiver cannot take a part for the whole.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/rioctl/message.h"
#include "tools/rioctl/transfer.h"

static const char *peer;
static u64 exact_size = UNSET;

static const struct setting send_settings[] = {
	{ "to", "PEER", "the receiving node, by name or id", VALUE_TEXT,
	  .value = &peer },
	{ "size", "BYTES", "make every message but the last this long",
	  VALUE_BYTES, .value = &exact_size, .min = 1,
	  .max = CHANNEL_MESSAGE_MAX },
	{}
};

static size_t message_size(void)
{
	return exact_size == UNSET ? RIOVC_SEGMENT_MIN : exact_size;
}

/* The outcome of a call that waited for one tick at most. */
static int after_wait(struct transfer *transfer, int result)
{
	if (result < 0 && result != -ETIMEDOUT && result != -EAGAIN)
		return transfer_broken(transfer, result);
	/* Two senders would acknowledge each other's data, and then drop it. */
	if (riovc_stat(transfer->end.channel, RIOVC_STAT_NEXT_LENGTH) >= 0)
		return complain(
			STATUS_FAILED,
			"'%s': %s is sending too; one end must run 'rioctl vc recv'",
			transfer->end.name, transfer->end.peer_label);
	return transfer_tick(transfer);
}

static int wait_for(struct transfer *transfer,
		    int (*call)(struct riovc_channel *channel, int timeout_ms))
{
	int result, status;

	do {
		result = call(transfer->end.channel, CHANNEL_TICK_MS);
		status = after_wait(transfer, result);
	} while (result && !status);
	return status;
}

static int allocate(struct transfer *transfer)
{
	struct segments *input = &transfer->segments;
	int status = STATUS_DONE;

	while (!status && !input->count) {
		const int count = riovc_alloc_batch(
			transfer->end.channel, message_size(), input->bufs,
			channel_batch(message_size()), CHANNEL_TICK_MS);

		input->count = max_t(int, count, 0);
		status = after_wait(transfer, count);
	}
	return status;
}

/* While the input is idle, nothing else would notice that the peer is gone. */
static int check_peer(struct transfer *transfer)
{
	struct riovc_channel *channel = transfer->end.channel;

	if (channel_stat(&transfer->end, RIOVC_STAT_STATE) == RIOVC_DEL)
		return transfer_broken(transfer, -EPIPE);
	return after_wait(transfer,
			  riovc_wait_connected(channel, RIOVC_NOWAIT));
}

static int read_input(struct transfer *transfer, bool *ended)
{
	const ssize_t bytes = segments_read(&transfer->segments, STDIN_FILENO);

	if (bytes < 0 && transfer_may_retry(STDIN_FILENO, POLLIN))
		return check_peer(transfer);
	if (bytes < 0)
		return transfer_fail(transfer, STATUS_USAGE,
				     "cannot read standard input: %m");
	*ended = !bytes;
	if (*ended || exact_size == UNSET)
		segments_cut(&transfer->segments);
	return transfer_tick(transfer);
}

static int send_filled(struct transfer *transfer)
{
	struct segments *input = &transfer->segments;
	int status = STATUS_DONE;

	while (!status && input->done) {
		const int count = riovc_send_batch(transfer->end.channel,
						   input->bufs, input->done,
						   CHANNEL_TICK_MS);

		if (count > 0)
			segments_shift(input, count);
		status = after_wait(transfer, count);
	}
	return status;
}

static int send_input(struct transfer *transfer)
{
	int status = wait_for(transfer, riovc_wait_connected);
	const s64 longest = riovc_stat(transfer->end.channel,
				       RIOVC_STAT_MESSAGE_MAX);
	bool ended = false;

	if (!status && longest >= 0 && message_size() > (u64)longest)
		return complain(STATUS_FAILED,
				"'%s': %s takes messages of up to %" PRId64
				" bytes; lower --size",
				transfer->end.name, transfer->end.peer_label,
				longest);
	while (!status && !ended) {
		status = allocate(transfer);
		if (!status)
			status = read_input(transfer, &ended);
		if (!status)
			status = send_filled(transfer);
	}
	return status ?: wait_for(transfer, riovc_shutdown);
}

/* Better said now than after a receiver has come and been let down. */
static int check_input(void)
{
	struct stat input;

	if ((fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_WRONLY)
		return complain(STATUS_USAGE,
				"standard input is not open for reading");
	if (!fstat(STDIN_FILENO, &input) && S_ISDIR(input.st_mode))
		return complain(STATUS_USAGE, "standard input is a directory");
	return STATUS_DONE;
}

static int run(char **operands)
{
	struct transfer transfer = { .sending = true };
	const int status = channel_check_name(operands[0]) ?: check_input();

	return status ?: transfer_run(&transfer, operands[0], peer, send_input);
}

const struct verb vc_send_verb = {
	.name = "send",
	.operands = "NAME",
	.summary = "Send standard input down a channel",
	.details =
		"It exits 0 once the peer has acknowledged everything. Without --to, the peer is\n"
		"the plan's for this channel, or else whoever names this node. Without --size,\n"
		"input leaves as it comes, in messages of up to 4088 bytes.",
	.settings = { send_settings, channel_settings, transfer_settings },
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
