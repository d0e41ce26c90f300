// SPDX-License-Identifier: MIT
/* From a snapshot's capture registers to the packet or symbol that they hold. */
#include <common/regs.h>
#include <riovc/watch.h>

#include "lib/decode/packet.h"

/* Returns the capture's info type. */
static int link_capture(const struct riovc_snapshot *snapshot, __be32 *words)
{
	const u32 attributes = snapshot->regs[RIOVC_SNAP_ATTRIBUTES];

	if (!(attributes & REG_ATTRIBUTES_VALID) ||
	    !riovc_snapshot_has(snapshot, RIOVC_SNAP_CAPTURE0))
		return -ENODATA;
	for (int i = 0; i < REG_CAPTURE_WORDS; i++)
		words[i] = cpu_to_be32(snapshot->regs[RIOVC_SNAP_CAPTURE0 + i]);
	return REG_GET(REG_ATTRIBUTES_INFO, attributes);
}

int riovc_capture_packet(const struct riovc_snapshot *snapshot,
			 struct riovc_packet *packet)
{
	__be32 words[REG_CAPTURE_WORDS];
	unsigned int flags = 0;

	if (link_capture(snapshot, words) != REG_ATTRIBUTES_INFO_PACKET)
		return -ENODATA;
	if (riovc_snapshot_has(snapshot, RIOVC_SNAP_STATUS))
		flags = snapshot->regs[RIOVC_SNAP_STATUS] &
					REG_PORT_STATUS_IDLE2 ?
				RIOVC_DECODE_ACKID_6 :
				RIOVC_DECODE_ACKID_5;
	return riovc_packet_decode(words, sizeof(words), flags, packet);
}

int riovc_capture_symbol(const struct riovc_snapshot *snapshot,
			 struct riovc_symbol *symbol)
{
	__be32 words[REG_CAPTURE_WORDS];

	switch (link_capture(snapshot, words)) {
	case REG_ATTRIBUTES_INFO_SHORT_SYMBOL:
		return riovc_symbol_decode(words, sizeof(words[0]), symbol);
	case REG_ATTRIBUTES_INFO_LONG_SYMBOL:
		return riovc_symbol_decode(words, 2 * sizeof(words[0]), symbol);
	default:
		return -ENODATA;
	}
}

static void read_logical_header(struct riovc_packet *packet, u32 header,
				u32 high, u32 word)
{
	const u32 ftype = REG_GET(REG_LOGICAL_HEADER_FTYPE, header);
	const u32 ttype = REG_GET(REG_LOGICAL_HEADER_TTYPE, header);
	const u32 place = REG_GET(REG_LOGICAL_HEADER_MESSAGE, header);

	packet_set(packet, RIOVC_PACKET_FTYPE, ftype);
	if (ftype == FTYPE_REQUEST || ftype == FTYPE_WRITE ||
	    ftype == FTYPE_MAINTENANCE || ftype == FTYPE_RESPONSE)
		packet_set(packet, RIOVC_PACKET_TTYPE, ttype);

	if (ftype == FTYPE_REQUEST || ftype == FTYPE_WRITE ||
	    ftype == FTYPE_SWRITE) {
		/* The high word is 0 unless addresses have over 34 bits. */
		packet_set(packet, RIOVC_PACKET_ADDRESS,
			   (u64)(high ?: word & ADDRESS_XAMSBS) << 32 |
				   (word & ADDRESS_LOW));
	} else if (ftype == FTYPE_MAINTENANCE && ttype <= MAINTENANCE_WRITE) {
		packet_set(packet, RIOVC_PACKET_ADDRESS, word & ADDRESS_OFFSET);
	} else if (ftype == FTYPE_MESSAGE ||
		   (ftype == FTYPE_RESPONSE && ttype == RESPONSE_MESSAGE)) {
		packet_set_segment(packet, place, false);
	}
}

int riovc_capture_logical(const struct riovc_snapshot *snapshot,
			  struct riovc_packet *packet)
{
	const u32 *regs = snapshot->regs;
	const u32 ids = regs[RIOVC_SNAP_LOGICAL_IDS];

	*packet = (struct riovc_packet){};
	if (!(regs[RIOVC_SNAP_LOGICAL_DETECT] &
	      regs[RIOVC_SNAP_LOGICAL_ENABLE]) ||
	    !riovc_snapshot_has(snapshot, RIOVC_SNAP_LOGICAL_HEADER))
		return -ENODATA;
	packet_set(packet, RIOVC_PACKET_DESTID,
		   REG_GET(REG_LOGICAL_IDS_DESTINATION, ids));
	packet_set(packet, RIOVC_PACKET_SRCID,
		   REG_GET(REG_LOGICAL_IDS_SOURCE, ids));
	read_logical_header(packet, regs[RIOVC_SNAP_LOGICAL_HEADER],
			    regs[RIOVC_SNAP_LOGICAL_ADDRESS_HIGH],
			    regs[RIOVC_SNAP_LOGICAL_ADDRESS]);
	return 0;
}
