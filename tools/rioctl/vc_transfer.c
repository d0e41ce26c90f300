// SPDX-License-Identifier: MIT
/* A channel as the carrier of a transfer. */
#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/rioctl/transfer.h"

static int open_end(struct transfer *transfer, const char *name,
		    const char *peer)
{
	return channel_end_open_steered(&transfer->end, name, peer,
					transfer->sending ? "vc recv" :
							    "vc send");
}

static int check_peer(struct transfer *transfer)
{
	return channel_check_peer(&transfer->end);
}

static void update(struct transfer *transfer)
{
	struct channel_end *end = &transfer->end;

	channel_learn_peer(end);
	transfer->state = riovc_state_name(channel_stat(end, RIOVC_STAT_STATE));
	if (!transfer->sending) {
		transfer->repeats = channel_stat(end,
						 RIOVC_STAT_DROPS_DUPLICATE);
		return;
	}
	transfer->repeats = channel_stat(end, RIOVC_STAT_RETRANSMITS);
	transfer->bytes = channel_stat(end, RIOVC_STAT_BYTES_ACKED);
	transfer->messages = channel_stat(end, RIOVC_STAT_MESSAGES_ACKED);
	transfer->in_doubt = channel_stat(end, RIOVC_STAT_BYTES_SENT) -
			     transfer->bytes;
}

static void describe(const struct transfer *transfer,
		     struct json_object *record)
{
	const struct channel_end *end = &transfer->end;

	put_number(record, "retransmits",
		   channel_stat(end, RIOVC_STAT_RETRANSMITS));
	put_number(record, "congestions",
		   channel_stat(end, RIOVC_STAT_CONGESTIONS));
	put_number(record, "duplicates",
		   channel_stat(end, RIOVC_STAT_DROPS_DUPLICATE));
	put_number(record, "acks", channel_stat(end, RIOVC_STAT_ACKS));
	channel_put_path(end, record);
}

const struct carrier vc_carrier = {
	.open = open_end,
	.check_peers = check_peer,
	.update = update,
	.describe = describe,
};

int vc_check_successor(struct transfer *transfer)
{
	const u64 limit_ms = channel_timeout();

	if (limit_ms == UNSET ||
	    channel_alone_ms(&transfer->end) < (s64)limit_ms)
		return STATUS_DONE;
	return transfer_fail(
		transfer, STATUS_FAILED,
		"the HOST has moved the other end to %s, which did not open it within %g s",
		transfer->end.peer_label, (double)limit_ms / 1000);
}

const char *vc_fate(const struct transfer *transfer)
{
	switch (channel_stat(&transfer->end, RIOVC_STAT_FATE)) {
	case RIOVC_FATE_MOVED:
		return "the HOST has moved this end to another node";
	case RIOVC_FATE_DELETED:
		return "the HOST has deleted the channel";
	default:
		return NULL;
	}
}

int vc_broken(struct transfer *transfer, int error)
{
	const char *peer = transfer->end.peer_label;

	if (error == -EPROTO)
		return transfer_fail(
			transfer, STATUS_FAILED,
			"the end on %s is not bonded; give both ends --bond",
			peer);
	/* Before any other call, as that may replace the library's text. */
	if (error != -EPIPE && error != -ECONNRESET)
		return transfer_broken(transfer, error);

	channel_learn_peer(&transfer->end);
	if (error == -EPIPE && vc_fate(transfer))
		return transfer_fail(transfer, STATUS_FAILED, "%s",
				     vc_fate(transfer));
	if (error == -EPIPE)
		return transfer_fail(transfer, STATUS_FAILED,
				     "%s closed its end early", peer);
	return transfer_fail(transfer, STATUS_FAILED,
			     "the end on %s died, restarted or fell silent",
			     peer);
}
