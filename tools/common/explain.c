// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include <common/snapshot.h>

#include "tools/common/explain.h"
#include "tools/common/globals.h"
#include "tools/common/message.h"

#define TOP_BIT 0x80000000

static const struct riovc_error_type *known(const struct riovc_error_type *type)
{
	static const struct riovc_error_type reserved = {
		.name = "reserved",
		.text = "a reserved bit is set",
		.cause =
			"the part has its own use for it, or software wrote it",
	};

	return type ?: &reserved;
}

static const struct riovc_error_type *logical_error(
	const struct riovc_snapshot *snapshot, u32 mask)
{
	return known(
		riovc_logical_error(snapshot->regs[RIOVC_SNAP_IDENTITY], mask));
}

static void add_error(struct json_object *list, const char *layer, u32 mask,
		      const struct riovc_error_type *type)
{
	struct json_object *record = add_record(list);

	put_text(record, "error", type->name);
	put_text(record, "layer", layer);
	put_hex(record, "mask", mask);
	put_text(record, "unit", type->unit);
	put_text(record, "text", type->text);
	put_text(record, "cause", type->cause);
}

void explain_errors(struct json_object *list,
		    const struct riovc_snapshot *snapshot)
{
	const u32 errors = snapshot_errors(snapshot);

	for (u32 mask = TOP_BIT; mask; mask >>= 1)
		if (errors & mask)
			add_error(list, "link", mask,
				  known(riovc_port_error(mask)));
	for (u32 mask = TOP_BIT; mask; mask >>= 1)
		if (snapshot->regs[RIOVC_SNAP_LOGICAL_DETECT] & mask)
			add_error(list, "logical", mask,
				  logical_error(snapshot, mask));
}

struct capture {
	const char *layer;
	const struct riovc_error_type *error;
	const u32 *words;
	struct riovc_packet packet;
	struct riovc_symbol symbol;
	bool has_packet;
	bool has_symbol;
	char summary[RIOVC_DESCRIPTION_SIZE];
};

static const char *undecoded(u32 attributes)
{
	switch (REG_GET(REG_ATTRIBUTES_INFO, attributes)) {
	case REG_ATTRIBUTES_INFO_PACKET:
		return "a packet with a reserved size of id";
	case REG_ATTRIBUTES_INFO_VENDOR:
		return "data of the vendor's own";
	case REG_ATTRIBUTES_INFO_SYMBOL_64:
		return "a 64-bit control symbol";
	default:
		return "no packet or symbol";
	}
}

static bool read_link_capture(struct capture *capture,
			      const struct riovc_snapshot *snapshot)
{
	const u32 attributes = snapshot->regs[RIOVC_SNAP_ATTRIBUTES];
	char *summary = capture->summary;

	if (!(attributes & REG_ATTRIBUTES_VALID) ||
	    !riovc_snapshot_has(snapshot, RIOVC_SNAP_CAPTURE0))
		return false;
	capture->layer = "link";
	capture->error = known(riovc_port_error(
		TOP_BIT >> REG_GET(REG_ATTRIBUTES_TYPE, attributes)));
	capture->words = &snapshot->regs[RIOVC_SNAP_CAPTURE0];
	capture->has_packet = !riovc_capture_packet(snapshot, &capture->packet);
	capture->has_symbol = !riovc_capture_symbol(snapshot, &capture->symbol);
	if (capture->has_packet)
		riovc_packet_describe(&capture->packet, summary,
				      RIOVC_DESCRIPTION_SIZE);
	else if (capture->has_symbol)
		riovc_symbol_describe(&capture->symbol, summary,
				      RIOVC_DESCRIPTION_SIZE);
	else
		snprintf(summary, RIOVC_DESCRIPTION_SIZE, "%s",
			 undecoded(attributes));
	return true;
}

static bool read_logical_capture(struct capture *capture,
				 const struct riovc_snapshot *snapshot)
{
	const u32 locking = snapshot->regs[RIOVC_SNAP_LOGICAL_DETECT] &
			    snapshot->regs[RIOVC_SNAP_LOGICAL_ENABLE];

	if (!locking || riovc_capture_logical(snapshot, &capture->packet))
		return false;
	capture->layer = "logical";
	capture->error = logical_error(snapshot,
				       TOP_BIT >> __builtin_clz(locking));
	capture->words = &snapshot->regs[RIOVC_SNAP_LOGICAL_ADDRESS_HIGH];
	capture->has_packet = true;
	capture->has_symbol = false;
	riovc_packet_describe(&capture->packet, capture->summary,
			      sizeof(capture->summary));
	return true;
}

static void add_capture(struct json_object *list, const struct capture *capture)
{
	struct json_object *record = add_record(list);
	const u32 *words = capture->words;
	char *hex = format_text("%08x %08x %08x %08x", words[0], words[1],
				words[2], words[3]);

	put_text(record, "error", capture->error->name);
	put_text(record, "layer", capture->layer);
	put_text(record, "words", hex);
	put_text(record, "summary", capture->summary);
	free(hex);

	/* Their fields differ from one to the next, and so make no table. */
	if (globals.json && capture->has_packet)
		explain_packet(put_record(record, "packet"), &capture->packet);
	if (globals.json && capture->has_symbol)
		explain_symbol(put_record(record, "symbol"), &capture->symbol);
}

void explain_captures(struct json_object *list,
		      const struct riovc_snapshot *snapshot)
{
	struct capture capture;

	if (read_link_capture(&capture, snapshot))
		add_capture(list, &capture);
	if (read_logical_capture(&capture, snapshot))
		add_capture(list, &capture);
}

static char *in_few_words(const struct capture *capture)
{
	return format_text("%s: %s", capture->error->name, capture->summary);
}

char *explain_link_capture(const struct riovc_snapshot *snapshot)
{
	struct capture capture;

	return read_link_capture(&capture, snapshot) ? in_few_words(&capture) :
						       NULL;
}

char *explain_logical_capture(const struct riovc_snapshot *snapshot)
{
	struct capture capture;

	return read_logical_capture(&capture, snapshot) ?
		       in_few_words(&capture) :
		       NULL;
}
