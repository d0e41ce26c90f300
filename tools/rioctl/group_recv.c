// SPDX-License-Identifier: MIT
/* rioctl group recv. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <common/clock.h>

#include "tools/common/message.h"
#include "tools/common/signals.h"
#include "tools/rioctl/group.h"

/* Senders that were started together may come this far apart. */
#define STRAGGLER_NS NSEC_PER_SEC

static const char *from, *directory;
static u64 newcomer_ns; /* when the latest sender was first heard */
static int directory_fd = -1;
static int files[RIOVC_GROUP_MEMBERS_MAX]; /* 0 until it is opened */

static const struct setting recv_settings[] = {
	{ "from", "A,B", "stay until each of these has come and finished",
	  VALUE_TEXT, .value = &from },
	{ "split", "DIR", "write a file for each sender, named after it",
	  VALUE_TEXT, .value = &directory },
	{}
};

/* A sender that is present may be idle, which is never a time-out. */
static int check_peers(struct transfer *transfer)
{
	struct membership *membership = membership_of(transfer);
	const u64 missing = membership->named &
			    riovc_group_members(membership->group,
						RIOVC_GROUP_AWAITED);

	transfer->end.connected = membership->named ? !missing :
						      membership->peers;
	if (transfer->end.connected ||
	    riovc_group_members(membership->group, RIOVC_GROUP_SENDING))
		return STATUS_DONE;
	return group_check_wait(membership, missing);
}

static void note_end(struct membership *membership, u64 member, int error)
{
	membership->ended |= member;
	if (error == -EPIPE)
		return;
	message_print("'%s': %s %s", membership->entry->name,
		      group_label(membership, member),
		      error == -EPROTO ?
			      "has other members; give all the same plan" :
			      "died, restarted or fell silent");
	/* One that died before its first message may have had some for us. */
	if (error == -ECONNRESET)
		membership->peers |= member;
	membership->lost |= member & (membership->peers | membership->named);
}

/* Returns 0 or a negative errno. With --split, a batch is one message. */
static int receive_batch(struct membership *membership, unsigned int *source)
{
	struct segments *output = &membership->transfer.segments;
	const unsigned int limit = directory ? 1 : CHANNEL_BATCH_MAX;
	int error = 0;

	while (!error && output->count < limit) {
		error = riovc_group_recv_buf(
			membership->group, source, &output->bufs[output->count],
			output->count ? RIOVC_NOWAIT : TICK_MS);
		if (!error) {
			if (!(membership->peers & RIOVC_GROUP_MEMBER(*source)))
				newcomer_ns = clock_ns();
			membership->peers |= RIOVC_GROUP_MEMBER(*source);
			output->count++;
		}
	}
	if (error == -EPIPE || error == -ECONNRESET || error == -EPROTO)
		note_end(membership, RIOVC_GROUP_MEMBER(*source), error);
	else if (error != -ETIMEDOUT && error != -EAGAIN)
		return error;
	return 0;
}

static int write_batch(struct membership *membership, unsigned int source)
{
	struct transfer *transfer = &membership->transfer;
	const char *name;

	if (!directory || !transfer->segments.count)
		return pump_output(transfer, STDOUT_FILENO);

	name = membership->entry->members.nodes[source]->name;
	if (!files[source])
		files[source] = openat(directory_fd, name,
				       O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
				       0666);
	if (files[source] < 0)
		return transfer_fail(transfer, STATUS_FAILED,
				     "cannot write %s/%s: %m", directory, name);
	return pump_output(transfer, files[source]);
}

static bool expects_stragglers(const struct membership *membership)
{
	return !membership->named && membership->others & ~membership->ended &&
	       clock_ns() - newcomer_ns < STRAGGLER_NS;
}

static bool all_have_ended(const struct membership *membership)
{
	const u64 awaited = membership->peers | membership->named;

	return awaited && !(awaited & ~membership->ended) &&
	       !expects_stragglers(membership) &&
	       !riovc_group_members(membership->group, RIOVC_GROUP_SENDING);
}

static int conclude(struct membership *membership)
{
	struct transfer *transfer = &membership->transfer;
	int status = directory ? STATUS_DONE :
				 pump_sync_output(transfer, STDOUT_FILENO);

	for (size_t i = 0; !status && i < ARRAY_SIZE(files); i++)
		if (files[i])
			status = pump_sync_output(transfer, files[i]);
	if (status)
		return status;
	riovc_group_shutdown(membership->group, channel_peer_timeout());
	if (membership->lost)
		return transfer_fail(transfer, STATUS_FAILED,
				     "%s did not finish",
				     group_label(membership, membership->lost));
	return STATUS_DONE;
}

static int receive_output(struct transfer *transfer)
{
	struct membership *membership = membership_of(transfer);
	int status = STATUS_DONE;

	while (!status && !all_have_ended(membership)) {
		unsigned int source = 0;
		const int error = receive_batch(membership, &source);

		status = write_batch(membership, source);
		if (!status && error)
			status = transfer_broken(transfer, error);
	}
	return status ?: conclude(membership);
}

static const struct carrier carrier = {
	.open = group_open,
	.check_peers = check_peers,
	.update = group_update,
	.describe = group_describe,
};

static int open_directory(void)
{
	if (!mkdir(directory, 0777) || errno == EEXIST)
		directory_fd = open(directory,
				    O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (directory_fd < 0 || access(directory, W_OK | X_OK))
		return complain(STATUS_FAILED, "cannot write in %s: %m",
				directory);
	return STATUS_DONE;
}

static int run(char **operands)
{
	struct membership membership = { .transfer.carrier = &carrier };
	const int status = directory ? open_directory() : pump_check_output();

	return status ?:
			transfer_run(&membership.transfer, operands[0], from,
				     receive_output);
}

const struct verb group_recv_verb = {
	.name = "recv",
	.operands = "NAME",
	.summary = "Copy what a group sends here to standard output",
	.details =
		"It exits 0 once a member has sent to it and all senders that it has met have\n"
		"finished, and 2 if one of its senders vanishes. Name senders that may start\n"
		"over a second apart with --from. Senders take turns, a whole message each;\n"
		"--split keeps them apart.",
	.settings = { recv_settings, channel_settings, transfer_settings },
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
