// SPDX-License-Identifier: MIT
/*
 * rioctl group send. As with a channel, only the end of the input leads to a
 * shutdown. A member that goes is sent no more, even if it comes back: it would
 * take the rest for the whole.
 */
#include <inttypes.h>

#include "tools/common/message.h"
#include "tools/common/signals.h"
#include "tools/rioctl/group.h"

static const char *to;

static const struct setting send_settings[] = {
	{ "to", "A,B", "these members only, by name or id", VALUE_TEXT,
	  .value = &to },
	PUMP_SIZE_SETTING,
	{}
};

static u64 remaining(const struct membership *membership)
{
	return membership->peers & ~membership->lost;
}

static int check_peers(struct transfer *transfer)
{
	struct membership *membership = membership_of(transfer);
	const u64 missing = group_addressed(membership) &
			    riovc_group_members(membership->group,
						RIOVC_GROUP_AWAITED);

	transfer->end.connected = !missing;
	return missing ? group_check_wait(membership, missing) : STATUS_DONE;
}

static int drop_departed(struct membership *membership)
{
	const u64 gone = remaining(membership) &
			 ~riovc_group_members(membership->group,
					      RIOVC_GROUP_RECEIVING);

	if (!gone)
		return STATUS_DONE;
	membership->lost |= gone;
	if (!remaining(membership))
		return transfer_fail(&membership->transfer, STATUS_FAILED,
				     "%s died or left early",
				     group_label(membership, membership->lost));
	message_print("'%s': %s died or left early; sending on to the rest",
		      membership->entry->name, group_label(membership, gone));
	return STATUS_DONE;
}

static int after_wait(struct transfer *transfer, int result)
{
	const int status = drop_departed(membership_of(transfer));

	if (status)
		return status;
	if (result < 0 && result != -ETIMEDOUT && result != -EAGAIN &&
	    result != -ECONNRESET)
		return transfer_broken(transfer, result);
	return transfer_tick(transfer);
}

static int check_idle(struct transfer *transfer)
{
	return after_wait(transfer, 0);
}

static int allocate(struct transfer *transfer, size_t size,
		    struct riovc_buf **bufs, unsigned int count)
{
	struct riovc_group *group = membership_of(transfer)->group;
	const int error = riovc_group_alloc(group, size, bufs, TICK_MS);
	unsigned int done = 1;

	if (error)
		return error;
	while (done < count &&
	       !riovc_group_alloc(group, size, &bufs[done], RIOVC_NOWAIT))
		done++;
	return (int)done;
}

static int send_one(struct transfer *transfer, struct riovc_buf *const *bufs,
		    unsigned int count)
{
	const struct membership *membership = membership_of(transfer);
	const int error = riovc_group_send_buf(membership->group,
					       group_addressed(membership),
					       bufs[0], TICK_MS);

	return error ?: 1;
}

static const struct outlet outlet = {
	.allocate = allocate,
	.send = send_one,
	.after_wait = after_wait,
	.check_idle = check_idle,
};

/* In this order, so that one that goes between the looks is not among them. */
static u64 only_sending(struct riovc_group *group)
{
	const u64 receiving = riovc_group_members(group, RIOVC_GROUP_RECEIVING);

	return riovc_group_members(group, RIOVC_GROUP_PRESENT) & ~receiving;
}

static int check_receivers(struct membership *membership)
{
	struct riovc_group *group = membership->group;
	const u64 strangers = group_addressed(membership) &
			      riovc_group_members(group,
						  RIOVC_GROUP_MISMATCHED);
	const u64 senders = only_sending(group);
	const s64 longest = riovc_group_stat(group,
					     RIOVC_GROUP_STAT_MESSAGE_MAX);
	const char *name = membership->entry->name;

	if (strangers)
		return complain(
			STATUS_FAILED,
			"'%s' has other members on %s; give all the same plan",
			name, group_label(membership, strangers));
	membership->peers = group_addressed(membership) & ~senders;
	if (senders & membership->named || !membership->peers)
		return complain(STATUS_FAILED,
				"'%s': the program on %s only sends", name,
				group_label(membership, senders));
	if (longest > 0 && pump_message_size() > (u64)longest)
		return complain(
			STATUS_FAILED,
			"'%s': a member takes messages of up to %" PRId64
			" bytes; lower --size",
			name, longest);
	return drop_departed(membership);
}

static int gather(struct membership *membership)
{
	struct transfer *transfer = &membership->transfer;
	int status = STATUS_DONE;

	while (!status && !transfer->end.connected) {
		const int error = riovc_group_wait(membership->group,
						   group_addressed(membership),
						   TICK_MS);

		if (error && error != -ETIMEDOUT)
			return transfer_broken(transfer, error);
		status = transfer_tick(transfer);
	}
	return status ?: check_receivers(membership);
}

/* A receiver ends only for a sender that it has heard from. */
static int send_something(struct membership *membership)
{
	int status = STATUS_DONE;

	while (!status && !riovc_group_stat(membership->group,
					    RIOVC_GROUP_STAT_MESSAGES_SENT))
		status =
			after_wait(&membership->transfer,
				   riovc_group_send(membership->group,
						    group_addressed(membership),
						    "", 0, TICK_MS));
	return status;
}

/* The rest get their whole stream, and its end, whoever fails meanwhile. */
static int finish(struct membership *membership)
{
	struct transfer *transfer = &membership->transfer;
	bool failed = false;
	int error;

	do {
		const int status = transfer_tick(transfer);

		if (status)
			return status;
		error = riovc_group_shutdown(membership->group, TICK_MS);
		if (!failed && (error == -ECONNRESET || error == -EPIPE)) {
			failed = true;
			if (!membership->lost)
				transfer_broken(transfer, error);
			error = -ETIMEDOUT;
		}
	} while (error == -ETIMEDOUT);

	if (membership->lost)
		return complain(STATUS_FAILED, "'%s': %s did not get it all",
				membership->entry->name,
				group_label(membership, membership->lost));
	if (failed)
		return STATUS_FAILED;
	return error ? transfer_broken(transfer, error) : STATUS_DONE;
}

static int send_input(struct transfer *transfer)
{
	struct membership *membership = membership_of(transfer);
	int status = gather(membership);

	if (!status)
		status = pump_input(transfer, &outlet);
	if (!status)
		status = send_something(membership);
	return status ?: finish(membership);
}

static const struct carrier carrier = {
	.open = group_open,
	.check_peers = check_peers,
	.update = group_update,
	.describe = group_describe,
};

static int run(char **operands)
{
	struct membership membership = {
		.transfer = { .carrier = &carrier, .sending = true },
	};

	return pump_check_input() ?:
		       transfer_run(&membership.transfer, operands[0], to,
				    send_input);
}

const struct verb group_send_verb = {
	.name = "send",
	.operands = "NAME",
	.summary = "Send standard input to the members of a group",
	.details =
		"It waits for each member that it addresses, by default all, and exits 0 once\n"
		"they have acknowledged everything. If one dies or leaves, the rest still get it\n"
		"all, and it exits 2. Without --size, input leaves as it comes, in messages of\n"
		"up to 4088 bytes.",
	.settings = { send_settings, channel_settings, transfer_settings },
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
