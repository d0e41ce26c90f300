// SPDX-License-Identifier: MIT
/* rioctl vc: virtual channels. */
#include <riovc/mport.h>
#include <riovc/riovc.h>

#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/common/target.h"
#include "tools/rioctl/transfer.h"
#include "tools/rioctl/vc_control.h"

struct listing {
	struct json_object *channels;
	const char *only; /* a name, or NULL */
	struct host_rows managed; /* sorted by name */
};

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct channel_row *)a)->name,
		      ((const struct channel_row *)b)->name);
}

static bool is_wanted(const struct listing *listing, const char *name)
{
	struct channel_row key;

	if (listing->only ? strcmp(listing->only, name) != 0 :
			    !strcmp(name, CONTROL_CHANNEL))
		return false;
	snprintf(key.name, sizeof(key.name), "%s", name);
	return !listing->managed.rows ||
	       !bsearch(&key, listing->managed.rows, listing->managed.count,
			sizeof(key), by_name);
}

static int add_channel(const struct riovc_channel_info *info, void *user)
{
	const struct local_mport *mport = target_mport_by_index(info->mport);
	const struct listing *listing = user;
	struct json_object *channel, *traffic;

	if (!is_wanted(listing, info->name))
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
	struct host_rows *managed = &listing.managed;
	struct json_object *document;
	int index;
	int status = target_choose_listing(&index);

	if (status)
		return status;
	document = new_record();
	listing.channels = put_list(document, "channels");
	*managed = host_list(listing.only);
	for (u32 i = 0; i < managed->count; i++)
		add_host_row(listing.channels, &managed->rows[i]);
	if (managed->rows)
		qsort(managed->rows, managed->count, sizeof(*managed->rows),
		      by_name);
	/* The two kinds have different columns. */
	if (!globals.json)
		listing.channels = put_list(document, "local");

	status = library_status(
		riovc_list_channels(index, add_channel, &listing));
	if (status)
		json_object_put(document);
	else
		print_lists(document);
	free(managed->rows);
	return status;
}

static const struct verb show_verb = {
	.name = "show",
	.operands = "[NAME]",
	.summary = "List the HOST's channels, and the open ends of others",
	.details =
		"Without -n it covers every mport. On the HOST, its channels come first,\n"
		"fabric-wide. States: UC, URP and UBB while connecting,\n"
		"NM normal, CGST out of credit, HG suspended, DEL closed. PATH is for sending.",
	.max_operands = 1,
	.run = show,
};

const struct object vc_object = {
	.name = "vc",
	.summary = "Named, lossless channels",
	.verbs = (const struct verb *const[]){ &show_verb, &vc_send_verb,
					       &vc_recv_verb, &vc_create_verb,
					       &vc_suspend_verb,
					       &vc_resume_verb, &vc_move_verb,
					       &vc_delete_verb, NULL },
};
