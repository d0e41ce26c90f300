// SPDX-License-Identifier: MIT
/* rioctl mbox: a whole mailbox, with no header and no promise. */
#include <inttypes.h>

#include <common/clock.h>

#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/common/signals.h"
#include "tools/common/target.h"
#include "tools/rioctl/channel.h"
#include "tools/rioctl/data.h"
#include "tools/rioctl/raw.h"

#define MAILBOX_MAX 3
#define LENGTH_UNIT 8
#define DEPTH_MAX 4096
#define SEND_DEPTH 64

static u64 size = RIOVC_MBOX_MESSAGE_MAX;
static u64 own_mailbox = UNSET;
static u64 timeout_ms = 10000;
static u64 idle_ms = UNSET;
static u64 count = UNSET;
static u64 depth = 256;

static const struct setting send_settings[] = {
	{ "size", "BYTES", "of each message: a multiple of 8 (default 4096)",
	  VALUE_BYTES, .value = &size, .min = LENGTH_UNIT,
	  .max = RIOVC_MBOX_MESSAGE_MAX },
	{ "from-mailbox", "N", "the one to take here (default: MAILBOX)",
	  VALUE_NUMBER, .value = &own_mailbox, .max = MAILBOX_MAX },
	{ "timeout", "SECONDS", "wait this long for the mport (default 10)",
	  VALUE_SECONDS, .value = &timeout_ms, .min = 1,
	  .max = RAW_SECONDS_MAX_MS },
	{}
};

static const struct setting recv_settings[] = {
	{ "size", "BYTES", "print this much of each message (default 4096)",
	  VALUE_BYTES, .value = &size, .min = 1,
	  .max = RIOVC_MBOX_MESSAGE_MAX },
	{ "idle", "SECONDS", "end once none has come for this long",
	  VALUE_SECONDS, .value = &idle_ms, .max = RAW_SECONDS_MAX_MS },
	{ "count", "N", "end once this many are received or dropped",
	  VALUE_NUMBER, .value = &count, .min = 1, .max = UNSET - 1 },
	{ "depth", "N", "of the queue: a power of two (default 256)",
	  VALUE_NUMBER, .value = &depth, .min = 2, .max = DEPTH_MAX },
	{}
};

static int send_status(int result)
{
	if (result != -ETIMEDOUT)
		return rule_status(result);
	return complain(
		STATUS_FAILED,
		"the mport did not send within %g s; does the peer have the mailbox open?",
		(double)timeout_ms / 1000);
}

static int send_input(struct riovc_mbox *mbox, const struct input *input,
		      int peer, u64 mailbox)
{
	u8 message[RIOVC_MBOX_MESSAGE_MAX];
	struct json_object *record;
	int status = STATUS_DONE;
	size_t got = size;
	u64 sent = 0;

	while (!status && got == size) {
		memset(message, 0, size);
		status = input_read(input, message, size, &got);
		if (status || !got)
			break;
		status = send_status(riovc_mbox_send(
			mbox, peer, mailbox, message, ALIGN(got, LENGTH_UNIT),
			(int)timeout_ms));
		sent++;
	}
	if (!status && !sent)
		return complain(STATUS_USAGE, "%s is empty", input->name);
	status = status ?: send_status(riovc_mbox_flush(mbox, (int)timeout_ms));
	if (!status && globals.json) {
		record = new_record();
		put_number(record, "peer", peer);
		put_number(record, "mailbox", mailbox);
		put_number(record, "sent", sent);
		print_record(record);
	}
	return status;
}

static int send_messages(char **operands)
{
	struct riovc_mbox *mbox = NULL;
	struct raw_peer peer;
	struct input input;
	u64 mailbox;
	int status = value_parse_number("MAILBOX", operands[1], MAILBOX_MAX,
					&mailbox);

	if (!status && size % LENGTH_UNIT)
		return complain(STATUS_USAGE,
				"--size is a multiple of %d, not %" PRIu64,
				LENGTH_UNIT, size);
	status = status ?: raw_find_peer(&peer, operands[0]);
	status = status ?: input_open(&input, operands[2]);
	if (status)
		return status;
	status = rule_status(
		riovc_mbox_open(target.local->number,
				own_mailbox == UNSET ? mailbox : own_mailbox,
				SEND_DEPTH, &mbox));
	status = status ?: send_input(mbox, &input, peer.id, mailbox);
	riovc_mbox_close(mbox);
	input_close(&input);
	return status;
}

static int take_messages(struct riovc_mbox *mbox, u64 *received)
{
	u8 message[RIOVC_MBOX_MESSAGE_MAX];
	u64 last_ns = clock_ns();
	/* After a signal, what is queued is taken, but not an endless flood. */
	u64 leftover = depth;

	while (leftover && *received < count) {
		const bool enough = *received + riovc_mbox_overruns(mbox) >=
				    count;
		const int error = riovc_mbox_recv(
			mbox, message, size,
			enough ? RIOVC_NOWAIT :
				 listener_patience(last_ns, idle_ms));

		if (error == -EAGAIN)
			break;
		if (error == -ETIMEDOUT)
			continue;
		if (library_status(error) ||
		    data_print(*received * size, message, size))
			return STATUS_FAILED;
		++*received;
		last_ns = clock_ns();
		leftover -= !listener_patience(last_ns, UNSET);
	}
	return STATUS_DONE;
}

static int sum_up(u64 received, u64 dropped)
{
	struct json_object *record = new_record();

	put_number(record, "received", received);
	put_number(record, "dropped", dropped);
	print_line(globals.json ? stdout : stderr, record);
	if (!dropped)
		return STATUS_DONE;
	return complain(
		STATUS_FAILED,
		"the queue was full, so the output has gaps; raise --depth");
}

static int receive_messages(char **operands)
{
	struct riovc_mbox *mbox;
	u64 mailbox, received = 0;
	int status = value_parse_number("MAILBOX", operands[0], MAILBOX_MAX,
					&mailbox);

	status = status ?: target_choose_mport();
	status = status ?:
			  rule_status(riovc_mbox_open(target.local->number,
						      mailbox, depth, &mbox));
	if (status)
		return status;
	status = rule_status(riovc_mbox_pace(mbox, raw_pacing.events,
					     raw_pacing.microseconds));
	if (!status) {
		listener_ready();
		status = take_messages(mbox, &received);
		status = sum_up(received, riovc_mbox_overruns(mbox)) ?: status;
	}
	riovc_mbox_close(mbox);
	return status;
}

static const struct verb send_verb = {
	.name = "send",
	.operands = "PEER MAILBOX [FILE]",
	.summary = "Send a file or standard input as bare messages",
	.details =
		"Zeros pad the last to a multiple of 8 bytes. Success proves no arrival, and\n"
		"nothing slows down for the receiver. A Tsi721 sends only to the mailbox with its\n"
		"own number, so --from-mailbox is for a Freescale unit, which has only mailbox 0.\n"
		"It needs CAP_SYS_RAWIO.",
	.settings = { send_settings },
	.min_operands = 2,
	.max_operands = 3,
	.run = send_messages,
};

static const struct verb recv_verb = {
	.name = "recv",
	.operands = "MAILBOX",
	.summary = "Copy a mailbox's messages to standard output",
	.details =
		"Mports report neither sender nor length, so give --size. It prints 'ready' on\n"
		"standard error, and ends at a signal too. It needs CAP_SYS_RAWIO.",
	.settings = { recv_settings, data_settings, raw_pacing_settings },
	.min_operands = 1,
	.max_operands = 1,
	.run = receive_messages,
};

const struct object mbox_object = {
	.name = "mbox",
	.summary = "Whole mailboxes, with no header",
	.verbs = (const struct verb *const[]){ &send_verb, &recv_verb, NULL },
};
