// SPDX-License-Identifier: MIT
/* One of the HOST's channels, as rioctl vc show gives it. */
#include <riovc/riovc.h>

#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/rioctl/vc_control.h"

static bool has_application(const struct end_row *end)
{
	return end->status.presence != APPLICATION_NONE;
}

/* Why this end keeps its channel from running, or NULL. */
static char *trouble_of(const struct channel_row *row,
			const struct end_row *end)
{
	const struct end_status *status = &end->status;

	if (!end->reachable)
		return format_text("%s is unreachable", end->node);
	if (row->state == RIOVC_DEL)
		return status->flags & STEER_HOLDING ?
			       format_text("%s holds messages", end->node) :
			       NULL;
	if (!has_application(end))
		return format_text("no application on %s", end->node);
	if (status->presence == APPLICATION_SILENT)
		return format_text("no answer from the application on %s",
				   end->node);
	if (status->flags & STEER_STRANDED)
		return format_text("%s has messages waiting", end->node);
	if (status->state == RIOVC_DEL)
		return format_text("the handle on %s has ended", end->node);
	return NULL;
}

static void put_note(struct json_object *channel, const struct channel_row *row)
{
	char *note = *row->moving_from ?
			     format_text("moving from %s", row->moving_from) :
			     NULL;

	for (size_t i = 0; i < ARRAY_SIZE(row->ends); i++) {
		char *trouble = trouble_of(row, &row->ends[i]);

		if (trouble)
			append(&note, "%s%s", note ? "; " : "", trouble);
		free(trouble);
	}
	put_text(channel, "note", note);
	free(note);
}

static void add_end(struct json_object *ends, const struct end_row *row)
{
	const struct end_details *details = &row->status.details;
	const bool present = has_application(row);
	struct json_object *end = add_record(ends);

	put_text(end, "node", row->node);
	put_number(end, "id", row->id);
	put_flag(end, "reachable", row->reachable);
	put_flag(end, "application", present);
	put_text(end, "state",
		 present ? riovc_state_name(row->status.state) : NULL);
	put_text(end, "path", present ? riovc_path_name(details->path) : NULL);
	put_text(end, "receive_path",
		 present ? riovc_path_name(details->receive_path) : NULL);
	put_number(end, "window", details->window);
	put_number(end, "credit", details->credit);
	put_number(end, "retransmits", details->retransmits);
	put_optional(end, "pid", details->pid ? (s64)details->pid : -1);
	put_number(end, "tx_frames", details->tx_frames);
	put_number(end, "tx_bytes", details->tx_bytes);
	put_number(end, "rx_frames", details->rx_frames);
	put_number(end, "rx_bytes", details->rx_bytes);
}

void add_host_row(struct json_object *channels, const struct channel_row *row)
{
	const struct end_details *a = &row->ends[0].status.details;
	const struct end_details *b = &row->ends[1].status.details;
	/* Most channels are used one way, and the other way says little. */
	const struct end_details *busier =
		b->tx_bytes > a->tx_bytes || !a->pid ? b : a;
	struct json_object *channel = add_record(channels), *ends;

	put_text(channel, "name", row->name);
	put_text(channel, "state", riovc_state_name(row->state));
	put_text(channel, "path", riovc_path_name(busier->path));
	put_optional(channel, "window",
		     (s64)(busier->window ?: row->window) ?: -1);
	put_number(channel, "credit", busier->credit);
	put_number(channel, "retransmits",
		   (u64)a->retransmits + b->retransmits);
	put_number(channel, "frames", a->tx_frames + b->tx_frames);
	put_number(channel, "bytes", a->tx_bytes + b->tx_bytes);
	put_note(channel, row);
	ends = put_list(channel, "ends");
	add_end(ends, &row->ends[0]);
	add_end(ends, &row->ends[1]);
}
