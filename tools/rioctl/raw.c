// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include <common/clock.h>
#include <common/parts.h>
#include <uapi/riovc_raw.h>

#include "tools/common/message.h"
#include "tools/common/signals.h"
#include "tools/common/target.h"
#include "tools/rioctl/channel.h"
#include "tools/rioctl/raw.h"

#define ADDRESS_END (1ULL << RIOVC_ADDRESS_BITS)
#define TI_PREFIX "ti:"
/* Nothing wakes a process for a write to its window. */
#define MARKER_POLL_MS 5

struct raw_pacing raw_pacing = { .events = 1, .microseconds = 100 };

const struct setting raw_pacing_settings[] = {
	{ "wake-after", "N", "wake once this many wait (default 1; 0 polls)",
	  VALUE_NUMBER, .value = &raw_pacing.events, .max = 1 << 20 },
	{ "wake-delay", "MICROSECONDS",
	  "or this long after the first (default 100)", VALUE_NUMBER,
	  .value = &raw_pacing.microseconds,
	  .max = RIOVC_PACE_MICROSECONDS_MAX },
	{}
};

static const char *until;
static u64 duration_ms = UNSET;

const struct setting raw_hold_settings[] = {
	{ "until", "INFO", "end when this doorbell comes", VALUE_TEXT,
	  .value = &until },
	{ "for", "SECONDS", "end after this long", VALUE_SECONDS,
	  .value = &duration_ms, .min = 1, .max = RAW_SECONDS_MAX_MS },
	{}
};

static int find_peer(struct raw_peer *peer, const char *name, bool posted)
{
	const struct plan_multicast *multicast;
	const struct plan_node *node;
	int status = target_choose_mport();

	*peer = (struct raw_peer){ .name = name, .part = "" };
	if (status)
		return status;
	multicast = target_multicast_peer(name);
	if (multicast && posted) {
		peer->id = (int)multicast->id;
		return STATUS_DONE;
	}
	status = target_refuse_multicast(name) ?:
			 target_parse_peer(name, &peer->id);
	if (status)
		return status;
	if (peer->id == target.local->id)
		return complain(
			STATUS_USAGE,
			"the peer is this mport, %s; choose the local end with -n",
			target.local->name);
	node = target.plan ? plan_node_by_id(target.plan, peer->id) : NULL;
	peer->part = node ? node->part->name : "";
	return STATUS_DONE;
}

int raw_find_peer(struct raw_peer *peer, const char *name)
{
	return find_peer(peer, name, false);
}

int raw_find_posted_peer(struct raw_peer *peer, const char *name)
{
	return find_peer(peer, name, true);
}

int raw_open(struct raw_peer *peer)
{
	return library_status(riovc_raw_open(target.local->number, &peer->raw));
}

int raw_check_readable(const struct raw_peer *peer, const char *advice)
{
	if (strcmp(peer->part, "fpga") != 0)
		return STATUS_DONE;
	return complain(
		STATUS_USAGE,
		"%s is an fpga, which takes only writes and doorbells and cannot be read%s",
		peer->name, advice);
}

int raw_parse_address(const char *text, u64 *address)
{
	if (value_is_number(text, address) && *address < ADDRESS_END)
		return STATUS_DONE;
	return complain(
		STATUS_USAGE,
		"ADDRESS is a number of %d bits, up to 0x%llx (decimal or 0x), not '%s'",
		RIOVC_ADDRESS_BITS, ADDRESS_END - 1, text);
}

int raw_parse_length(const char *label, const char *text, u64 max, u64 *length)
{
	struct setting setting = { .kind = VALUE_BYTES, .min = 1, .max = max };

	setting.value = length;
	return value_parse(&setting, label, text);
}

int raw_check_span(u64 address, u64 length)
{
	if (length <= ADDRESS_END - address)
		return STATUS_DONE;
	return complain(STATUS_USAGE,
			"addresses have %d bits, and %" PRIu64
			" bytes at 0x%" PRIx64 " pass them",
			RIOVC_ADDRESS_BITS, length, address);
}

static int parse_ti_doorbell(const char *text, u64 *info)
{
	char *reg_text = must(strdup(text + strlen(TI_PREFIX)));
	char *dot = strchr(reg_text, '.');
	bool well_formed = false;
	u64 reg, bit;
	int result;

	if (dot) {
		*dot = '\0';
		well_formed = value_is_number(reg_text, &reg) &&
			      value_is_number(dot + 1, &bit) &&
			      (reg | bit) <= U32_MAX;
	}
	free(reg_text);
	if (!well_formed)
		return complain(
			STATUS_USAGE,
			"a TI doorbell is ti:REGISTER.BIT, such as ti:1.7, not '%s'",
			text);
	result = riovc_ti_doorbell(reg, bit);
	*info = result;
	return rule_status(result);
}

int raw_parse_info(const struct raw_peer *peer, const char *text, u64 *info)
{
	unsigned int reg, bit;

	if (!strncasecmp(text, TI_PREFIX, strlen(TI_PREFIX)))
		return parse_ti_doorbell(text, info);
	if (!value_is_number(text, info) || *info > U16_MAX)
		return complain(
			STATUS_USAGE,
			"a doorbell's INFO is a number from 0 to 0xffff (decimal or 0x) or ti:REGISTER.BIT, not '%s'",
			text);
	if (peer &&
	    (!strcmp(peer->part, "c6472") || !strcmp(peer->part, "c6474")) &&
	    riovc_ti_doorbell_decode(*info, &reg, &bit))
		return complain(STATUS_USAGE,
				"%s is a %s: %s; use ti:REGISTER.BIT",
				peer->name, peer->part, riovc_last_error());
	return STATUS_DONE;
}

int raw_hold_parse(struct raw_hold *hold)
{
	return until ? raw_parse_info(NULL, until, &hold->info) : STATUS_DONE;
}

/* With no --until, the queue stays empty. */
int raw_hold_open(struct raw_hold *hold)
{
	const int error = riovc_db_open(target.local->number, 2, &hold->db);

	if (error || !until)
		return error;
	return riovc_db_subscribe(hold->db, hold->info, hold->info, 0);
}

int raw_hold_wait(const struct raw_hold *hold)
{
	const u64 start_ns = clock_ns();
	struct riovc_db_event event;
	int patience, result;

	listener_ready();
	do {
		patience = listener_patience(start_ns, duration_ms);
		if (hold->marker) {
			if (READ_ONCE(*hold->marker))
				return STATUS_DONE;
			patience = min_t(int, patience, MARKER_POLL_MS);
		}
		result = riovc_db_recv(hold->db, &event, 1, patience);
	} while (result == -ETIMEDOUT);

	if (result != -EAGAIN)
		return library_status(result);
	if (until)
		return complain(STATUS_FAILED, "the doorbell %s did not come",
				until);
	if (hold->marker)
		return complain(STATUS_FAILED,
				"the byte of --until-set was not set");
	return STATUS_DONE;
}
