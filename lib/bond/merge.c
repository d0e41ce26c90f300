// SPDX-License-Identifier: MIT
/*
 * From the lanes to the trunk. A lane is always emptied, whether or not the
 * application reads, so none can hold up another. The trunk's credit bounds what
 * waits here.
 */
#include <endian.h>

#include "lib/bond/bond.h"

void merge_purge(struct bond *bond)
{
	u32 i;

	for (i = 0; i <= bond->early_mask; i++) {
		mblk_put(bond->early[i]);
		bond->early[i] = NULL;
	}
}

static void read_marker(struct lane *lane, struct riovc_buf *message)
{
	struct bond_marker marker;
	u64 number;

	memcpy(&marker, message->cluster->data, sizeof(marker));
	memcpy(&number, marker.sequence, sizeof(number));
	mblk_put(message);
	if (marker.flags & MARKER_END)
		channel_owe(lane->channel, OWE_BOND);
	if (marker.flags & MARKER_HEAD) {
		lane->session.marker = marker.flags;
		lane->session.receive_next = be64toh(number);
	}
}

/* Takes over @frame. Returns false if no sender could have sent it. */
static bool take_frame(struct lane *lane, struct riovc_buf *frame, u64 sequence)
{
	struct bond *bond = lane->bond;
	struct riovc_channel *trunk = &bond->trunk;
	struct riovc_buf **slot = &bond->early[sequence & bond->early_mask];
	const u32 limit = trunk->peer_closed && before(trunk->peer_final,
						       trunk->acker.limit) ?
				  trunk->peer_final :
				  trunk->acker.limit;
	const bool valid =
		sequence >= SEQUENCE_FIRST &&
		sequence < bond->total + (u32)(limit - trunk->receiver.total) &&
		(!(frame->flags & MBLK_MORE) ||
		 frame->size == RIOVC_PAYLOAD_MAX);

	if (valid && !trunk->closing && sequence >= bond->total && !*slot) {
		*slot = frame;
		lane->bytes_received += frame->size;
		return true;
	}
	trunk->stats[!valid	    ? RIOVC_STAT_DROPS_INVALID :
		     trunk->closing ? RIOVC_STAT_DROPS_STATE :
				      RIOVC_STAT_DROPS_DUPLICATE]++;
	mblk_put(frame);
	return valid;
}

static bool take_piece(struct lane *lane, struct riovc_buf *frame)
{
	struct lane_session *session = &lane->session;
	const bool more = session->marker & MARKER_MORE;
	struct riovc_buf *next;
	bool valid = true;

	session->marker = 0;
	session->received += piece_work(frame->length);
	for (; frame; frame = next) {
		next = frame->next;
		frame->next = NULL;
		frame->flags = next || more ? MBLK_MORE : 0;
		valid &= take_frame(lane, frame, session->receive_next++);
	}
	return valid;
}

static bool advance(struct bond *bond)
{
	struct riovc_channel *trunk = &bond->trunk;

	while (!trunk->closing) {
		struct riovc_buf **slot =
			&bond->early[bond->total & bond->early_mask];
		struct riovc_buf *frame = *slot;

		if (!frame)
			break;
		*slot = NULL;
		bond->total++;
		if (!receiver_adopt(trunk, frame)) {
			trunk->stats[RIOVC_STAT_DROPS_INVALID]++;
			return false;
		}
	}
	acker_update(trunk);
	return true;
}

void merge_lane(struct lane *lane)
{
	struct riovc_channel *channel = lane->channel;
	bool valid = true;

	if (!lane->session.joined || list_empty(&channel->receiver.ready))
		return;
	while (valid && !list_empty(&channel->receiver.ready)) {
		struct riovc_buf *message = message_detach(channel);

		if (!lane->session.marker &&
		    message->length == sizeof(struct bond_marker))
			read_marker(lane, message);
		else
			valid = take_piece(lane, message);
	}
	/* The lane has acknowledged it, so it would never be sent again. */
	if (!valid || !advance(lane->bond))
		connection_lost(&lane->bond->trunk, -ECONNRESET);
}
