// SPDX-License-Identifier: MIT
/* rioctl db: doorbells. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include <common/clock.h>

#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/common/signals.h"
#include "tools/common/target.h"
#include "tools/rioctl/channel.h"
#include "tools/rioctl/data.h"
#include "tools/rioctl/raw.h"

/* A small part of the 512 that the receiving mport can hold. */
#define BURST 32
#define BURSTS_PER_SECOND 1000
#define BATCH 1024
#define DEPTH_MAX (1U << 20)

static u64 count = UNSET;
static u64 rate = 50000;
static u64 idle_ms = UNSET;
static const char *first_text, *last_text;
static u64 depth = 65536;
static bool quiet;

static const struct setting send_settings[] = {
	{ "count", "N", "ring this many times (default 1)", VALUE_NUMBER,
	  .value = &count, .min = 1, .max = U32_MAX },
	{ "rate", "N", "at most a second (default 50000; 0 for no limit)",
	  VALUE_NUMBER, .value = &rate, .max = U32_MAX },
	{}
};

static const struct setting listen_settings[] = {
	{ "idle", "SECONDS", "end once none has come for this long",
	  VALUE_SECONDS, .value = &idle_ms, .max = RAW_SECONDS_MAX_MS },
	{ "count", "N", "end once this many are received or dropped",
	  VALUE_NUMBER, .value = &count, .min = 1, .max = UNSET - 1 },
	{ "first", "INFO", "take only the values from this one", VALUE_TEXT,
	  .value = &first_text },
	{ "last", "INFO", "take only the values up to this one", VALUE_TEXT,
	  .value = &last_text },
	{ "depth", "N", "of the queue: a power of two (default 65536)",
	  VALUE_NUMBER, .value = &depth, .min = 2, .max = DEPTH_MAX },
	{ "quiet", NULL, "print only the counts", VALUE_FLAG, .value = &quiet,
	  .letter = 'q' },
	{}
};

/*
 * A pause is never cut short to make up for lost time: a sender that was held
 * up has a receiver that probably was too.
 */
static void pause_after(u64 burst)
{
	struct timespec left = to_timespec(burst * NSEC_PER_SEC / rate);

	TEMP_FAILURE_RETRY(nanosleep(&left, &left));
}

static int send_doorbells(char **operands)
{
	const u64 burst = min_t(u64, DIV_ROUND_UP(rate, BURSTS_PER_SECOND),
				BURST);
	struct json_object *record;
	struct raw_peer peer;
	u64 info, sent;
	int status = raw_find_peer(&peer, operands[0]);

	status = status ?: raw_parse_info(&peer, operands[1], &info);
	status = status ?: raw_open(&peer);
	if (status)
		return status;
	if (count == UNSET)
		count = 1;
	for (sent = 0; !status && sent < count; sent += !status) {
		if (burst && sent && sent % burst == 0)
			pause_after(burst);
		status = rule_status(riovc_raw_ring(peer.raw, peer.id, info));
	}
	riovc_raw_close(peer.raw);

	if (globals.json && sent) {
		record = new_record();
		put_number(record, "peer", peer.id);
		put_number(record, "info", info);
		put_number(record, "sent", sent);
		print_record(record);
	}
	return status;
}

/* Without the detour of a record, which would be slower than the doorbells. */
static void print_doorbell(const struct riovc_db_event *event)
{
	printf(globals.json ? "{\"source\":%u,\"destid\":%u,\"info\":%u}\n" :
			      "source %u  destid %u  info 0x%04x\n",
	       event->source, event->destid, event->info);
}

static int take_doorbells(struct riovc_db *db, u64 *received)
{
	struct riovc_db_event events[BATCH];
	u64 last_ns = clock_ns();
	/* After the end, what is queued is taken, but not an endless flood. */
	u64 leftover = depth;

	while (leftover && *received < count) {
		const bool enough = *received + riovc_db_overruns(db) >= count;
		const int result = riovc_db_recv(
			db, events, min_t(u64, BATCH, count - *received),
			enough ? RIOVC_NOWAIT :
				 listener_patience(last_ns, idle_ms));

		if (result == -EAGAIN)
			break;
		if (result == -ETIMEDOUT)
			continue;
		if (result < 0)
			return library_status(result);
		*received += result;
		for (int i = 0; !quiet && i < result; i++)
			print_doorbell(&events[i]);
		if (print_flush())
			return STATUS_FAILED;
		last_ns = clock_ns();
		if (!listener_patience(last_ns, UNSET))
			leftover -= min_t(u64, leftover, result);
	}
	return STATUS_DONE;
}

static int parse_range(u64 *first, u64 *last)
{
	int status = STATUS_DONE;

	*first = 0;
	*last = U16_MAX;
	if (first_text)
		status = raw_parse_info(NULL, first_text, first);
	if (!status && last_text)
		status = raw_parse_info(NULL, last_text, last);
	if (!status && *first > *last)
		return complain(STATUS_USAGE, "--first is above --last");
	return status;
}

static int subscribe(struct riovc_db *db, u64 first, u64 last)
{
	/* An open end may well cover the values that the driver keeps. */
	const unsigned int flags = first_text && last_text ? 0 :
							     RIOVC_DB_UNCLAIMED;
	const int error = riovc_db_pace(db, raw_pacing.events,
					raw_pacing.microseconds);

	return error ?: riovc_db_subscribe(db, first, last, flags);
}

static int listen_to_doorbells(char **operands)
{
	struct riovc_db *db;
	u64 first, last, received = 0;
	int status = parse_range(&first, &last);

	status = status ?: target_choose_mport();
	status = status ?:
			  rule_status(riovc_db_open(target.local->number, depth,
						    &db));
	if (status)
		return status;
	status = rule_status(subscribe(db, first, last));
	if (!status) {
		listener_ready();
		status = take_doorbells(db, &received);
		printf("{\"received\":%" PRIu64 ",\"dropped\":%" PRIu64 "}\n",
		       received, riovc_db_overruns(db));
	}
	riovc_db_close(db);
	return status;
}

static const struct verb send_verb = {
	.name = "send",
	.operands = "PEER INFO",
	.summary = "Ring a peer",
	.details =
		"INFO has 16 bits; for a TI DSP it can be ti:REGISTER.BIT. Nothing says whether a\n"
		"doorbell arrived. An mport holds 512 and loses the rest uncounted, hence --rate.\n"
		"It needs CAP_SYS_RAWIO.",
	.settings = { send_settings },
	.min_operands = 2,
	.max_operands = 2,
	.run = send_doorbells,
};

static const struct verb listen_verb = {
	.name = "listen",
	.summary = "Print the doorbells that come",
	.details =
		"It takes every unclaimed value, and prints 'ready' on standard error. It ends,\n"
		"also at a signal, with {\"received\":N,\"dropped\":N}. INFO can be ti:REGISTER.BIT.\n"
		"With both --first and --last, it fails if any value between them is taken.\n"
		"It needs CAP_SYS_RAWIO.",
	.settings = { listen_settings, raw_pacing_settings },
	.run = listen_to_doorbells,
};

const struct object db_object = {
	.name = "db",
	.summary = "Doorbells",
	.verbs = (const struct verb *const[]){ &send_verb, &listen_verb, NULL },
};
