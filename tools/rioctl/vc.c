// SPDX-License-Identifier: MIT
/* rioctl vc: virtual channels. */
#include <riovc/mport.h>

#include "tools/rioctl/message.h"
#include "tools/rioctl/output.h"
#include "tools/rioctl/target.h"
#include "tools/rioctl/transfer.h"

struct listing {
	struct json_object *channels;
	const char *only; /* a name, or NULL */
};

static int add_channel(const struct riovc_channel_info *info, void *user)
{
	const struct local_mport *mport = target_mport_by_index(info->mport);
	const struct listing *listing = user;
	struct json_object *channel, *traffic;

	if (listing->only && strcmp(listing->only, info->name) != 0)
		return 0;
	channel = add_record(listing->channels);
	put_text(channel, "name", info->name);
	put_text(channel, "node", mport ? mport->name : NULL);
	put_optional(channel, "peer", info->peer);
	put_text(channel, "peer_name", target_peer_name(info->peer));
	put_text(channel, "state", riovc_state_name(info->state));
	put_text(channel, "path", riovc_path_name(info->path));
	put_text(channel, "receive_path", riovc_path_name(info->receive_path));
	put_number(channel, "window", info->window);
	put_number(channel, "credit", info->credit);
	put_number(channel, "retransmits", info->retransmits);
	put_number(channel, "pid", info->pid);
	put_text(channel, "path_reason",
		 riovc_path_reason_text(info->path_reason));

	traffic = put_record(channel, "traffic");
	put_number(traffic, "mport", info->mport);
	put_number(traffic, "endpoint", info->endpoint);
	put_number(traffic, "tx_frames", info->tx_frames);
	put_number(traffic, "tx_bytes", info->tx_bytes);
	put_number(traffic, "rx_frames", info->rx_frames);
	put_number(traffic, "rx_bytes", info->rx_bytes);
	return 0;
}

static int show(char **operands)
{
	struct listing listing = { .only = operands[0] };
	int index;
	int status = target_choose_listing(&index);

	if (status)
		return status;
	listing.channels = new_list();
	status = library_status(
		riovc_list_channels(index, add_channel, &listing));
	if (status)
		json_object_put(listing.channels);
	else
		print_list("channels", listing.channels);
	return status;
}

static const struct verb show_verb = {
	.name = "show",
	.operands = "[NAME]",
	.summary = "List the open ends of channels",
	.details =
		"Without -n it covers every mport. States: UC, URP and UBB while connecting,\n"
		"NM normal, CGST out of credit, HG suspended, DEL closed. PATH is for sending.",
	.max_operands = 1,
	.run = show,
};

const struct object vc_object = {
	.name = "vc",
	.summary = "Named, lossless channels",
	.verbs = (const struct verb *const[]){ &show_verb, &vc_send_verb,
					       &vc_recv_verb, NULL },
};
