// SPDX-License-Identifier: MIT
/* rioctl link test: patterns to a peer and back, and the errors on the way. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include <common/clock.h>

#include "tools/common/message.h"
#include "tools/rioctl/link.h"
#include "tools/rioctl/link_test.h"

#define HOPS_ENDPOINT 0xff

#define STEPS_MAX 32
#define SPACINGS_DEFAULT "1M,256K,64K,16K,4K,2K"

/* The bytes between two looks at the counters keep their rise within these. */
#define BURST_MIN 1024U
#define BURST_MAX (1U << 20)
#define RISE_LOW 24
#define RISE_HIGH 96

enum pattern {
	PATTERN_COUNTING,
	PATTERN_FIXED,
	PATTERN_RANDOM,
	PATTERN_ALL,
};

static const char *const pattern_names[] = { "counting", "fixed", "random" };

static const char *const method_names[] = { "dma", "window", "channel" };

static const char *address_text, *inject_at, *spacings_text;
static u64 size = 64 << 10;
static u64 bytes = UNSET;
static u64 duration_ms = UNSET;
static u64 only_pattern = PATTERN_ALL;
/* D21.5, which changes with every bit on the wire, as its complement does. */
static u64 fixed_word = 0xb5b5b5b5;
static u64 method = METHOD_AUTO;
static bool no_verify, sweep, serve;

struct trial {
	struct survey survey;
	struct tally tally;
	struct remote remote;
	struct json_object *results;
	__be32 *sent;
	u8 *received;
	u64 spacings[STEPS_MAX];
	u32 step_count;
	u32 next_word;
	u32 random;
	u32 transfers;
	bool verify;
	bool faulty;
};

struct run {
	enum pattern pattern;
	u64 bytes;
	u64 mismatches;
	u64 moving_ns;
};

/* No transfer repeats the last, or data that never arrived would read back well. */
static void fill(struct trial *trial, enum pattern pattern, size_t length)
{
	const u32 fixed = trial->transfers++ % 2 ? ~fixed_word : fixed_word;

	for (size_t i = 0; i < length / sizeof(u32); i++) {
		u32 word = fixed;

		if (pattern == PATTERN_COUNTING) {
			word = trial->next_word++;
		} else if (pattern == PATTERN_RANDOM) {
			trial->random ^= trial->random << 13;
			trial->random ^= trial->random >> 17;
			trial->random ^= trial->random << 5;
			word = trial->random;
		}
		trial->sent[i] = cpu_to_be32(word);
	}
}

static int transfer(struct trial *trial, struct run *run, size_t length)
{
	const u8 *sent = (const u8 *)trial->sent;
	const char *verb = "write to";
	u64 start_ns;
	int error;

	fill(trial, run->pattern, length);
	start_ns = clock_ns();
	error = remote_write(&trial->remote, sent, length);
	if (!error && trial->verify) {
		verb = "read back from";
		error = remote_read(&trial->remote, trial->received, length);
	}
	if (error && interrupted())
		return STATUS_DONE;
	if (error)
		return complain(STATUS_FAILED,
				"cannot %s %s, after %" PRIu64
				" bytes of %s data: %s",
				verb, trial->remote.peer.name, run->bytes,
				pattern_names[run->pattern],
				riovc_last_error());
	run->moving_ns += clock_ns() - start_ns;
	run->bytes += length;
	for (size_t i = 0; trial->verify && i < length; i++)
		run->mismatches += sent[i] != trial->received[i];
	return STATUS_DONE;
}

static int send_burst(struct trial *trial, struct run *run, u64 burst)
{
	const u64 end = min_t(u64, run->bytes + burst, bytes);
	const struct place *lost;
	int status = STATUS_DONE;

	while (!status && !interrupted() && run->bytes < end)
		status = transfer(trial, run,
				  min_t(u64, size, end - run->bytes));
	lost = tally_collect(&trial->tally);
	if (lost)
		return complain(STATUS_FAILED,
				"lost sight of %s during %s data: %s",
				lost->name, pattern_names[run->pattern],
				lost->why);
	return status;
}

static int send_pattern(struct trial *trial, struct run *run)
{
	const bool progress = isatty(STDERR_FILENO) && !globals.json;
	const u64 start_ns = clock_ns();
	u64 burst = BURST_MIN;
	int status;

	do {
		char line[64];

		status = send_burst(trial, run, burst);
		if (trial->tally.steepest < RISE_LOW)
			burst = min_t(u64, 2 * burst, BURST_MAX);
		else if (trial->tally.steepest > RISE_HIGH)
			burst = max_t(u64, burst / 2, BURST_MIN);
		snprintf(line, sizeof(line), "%s: %" PRIu64 " KiB",
			 pattern_names[run->pattern], run->bytes >> 10);
		message_set_transient(progress ? line : NULL);
	} while (!status && !interrupted() && run->bytes < bytes &&
		 (clock_ns() - start_ns) / NSEC_PER_MSEC < duration_ms);
	message_set_transient(NULL);
	if (!status && interrupted())
		return complain(STATUS_FAILED, "interrupted during %s data",
				pattern_names[run->pattern]);
	return status;
}

/* Errors that were @injected are no fault of the link's. */
static int measure(struct trial *trial, enum pattern pattern,
		   struct json_object *record, bool injected)
{
	struct run run = { .pattern = pattern };
	const int status = send_pattern(trial, &run);
	const u64 moved = trial->verify ? 2 * run.bytes : run.bytes;

	put_text(record, "pattern", pattern_names[pattern]);
	put_text(record, "method", method_names[trial->remote.method]);
	put_flag(record, "complete", !status);
	put_number(record, "bytes", run.bytes);
	put_real(record, "mb_per_s",
		 (double)moved * 1000 / (double)(run.moving_ns ?: 1));
	put_optional(record, "mismatches",
		     trial->verify ? (s64)run.mismatches : -1);
	trial->faulty |= (tally_report(&trial->tally, record) && !injected) ||
			 run.mismatches;
	return status;
}

static int test_patterns(struct trial *trial)
{
	int status = STATUS_DONE;

	for (enum pattern pattern = 0; !status && pattern < PATTERN_ALL;
	     pattern++)
		if (only_pattern == PATTERN_ALL || only_pattern == pattern)
			status = measure(trial, pattern,
					 add_record(trial->results), false);
	return status;
}

static int find_injector(struct trial *trial, struct place **place)
{
	struct place *named = NULL;
	const int status = inject_at ? survey_find(&trial->survey, inject_at,
						   &named) :
				       STATUS_DONE;

	if (status)
		return status;
	for (u32 i = 0; i < trial->tally.count; i++) {
		*place = trial->tally.ports[i].place;
		if (named ? *place == named : inject_is_possible(*place))
			return STATUS_DONE;
	}
	if (named)
		return complain(STATUS_USAGE, "%s is not on the way to %s",
				named->name, trial->remote.peer.name);
	return complain(
		STATUS_USAGE,
		"--sweep needs a Freescale port to inject errors, and none is on the way to %s",
		trial->remote.peer.name);
}

static int sweep_step(struct trial *trial, const struct place *place, u32 value)
{
	struct riovc_mport *mport = trial->survey.mport;
	struct json_object *record;
	int status;

	if (value &&
	    riovc_port_inject(mport, &place->site, value, RIOVC_INJECT_MS_MAX))
		return complain(STATUS_FAILED, "cannot inject at %s: %s",
				place->name, riovc_last_error());
	record = add_record(trial->results);
	put_optional(record, "spacing",
		     value ? (s64)inject_spacing(value) : -1);
	put_text(record, "injector", value ? place->name : NULL);
	status = measure(trial,
			 only_pattern == PATTERN_ALL ? PATTERN_RANDOM :
						       only_pattern,
			 record, value);
	if (value && riovc_port_inject(mport, &place->site, 0, 0))
		return complain(STATUS_FAILED, "%s may still be injecting: %s",
				place->name, riovc_last_error());
	return status;
}

static int test_sweep(struct trial *trial)
{
	u32 values[1 + STEPS_MAX] = {};
	struct place *place;
	int status = find_injector(trial, &place);

	for (u32 i = 0; !status && i < trial->step_count; i++)
		status = inject_value(place, trial->spacings[i],
				      &values[1 + i]);
	for (u32 i = 0; !status && i <= trial->step_count; i++)
		status = sweep_step(trial, place, values[i]);
	return status;
}

/* The port by which packets for the peer enter it. */
static int find_far_end(struct trial *trial, struct place **far)
{
	struct survey *survey = &trial->survey;
	const struct raw_peer *peer = &trial->remote.peer;

	if (!survey->places[0]->node) {
		*far = survey->places[0]->partner;
		if (!survey_read(survey, *far) ||
		    !((*far)->snapshot.regs[RIOVC_SNAP_FEATURES] &
		      REG_FEATURES_SWITCH))
			return STATUS_DONE;
		return survey_find(survey, peer->name, far);
	}
	for (u32 i = 0; i < survey->count; i++) {
		*far = survey->places[i];
		if ((*far)->site.hops == HOPS_ENDPOINT &&
		    (*far)->site.destid == peer->id && (*far)->via &&
		    (*far)->via == (*far)->partner)
			return STATUS_DONE;
	}
	return complain(STATUS_USAGE,
			"by the plan, no route leads from %s to %s",
			target.local->name, peer->name);
}

/* Both ends of each link, nearest first. */
static void add_way(struct tally *tally, struct place *far)
{
	struct place *reached = NULL;

	do {
		struct place *exit = far->via;

		while (exit->via != reached)
			exit = exit->via;
		tally_add(tally, exit);
		tally_add(tally, exit->partner);
		reached = exit;
	} while (reached != far->via);
	/* With no plan, what lies between the first switch and the peer is unknown. */
	if (reached->partner != far)
		tally_add(tally, far);
}

static int check_port(struct survey *survey, struct place *place, bool last)
{
	enum riovc_link_state state;

	/* A small endpoint may take data, and yet answer no maintenance. */
	if (last && !survey_read(survey, place) &&
	    place->sight == SIGHT_SILENT) {
		message_print("errors at %s go uncounted: %s", place->name,
			      place->why);
		return STATUS_DONE;
	}
	if (survey_need(survey, place))
		return STATUS_FAILED;
	state = riovc_link_state(&place->snapshot);
	if (state != RIOVC_LINK_MAINTENANCE_ONLY &&
	    riovc_link_passes(&place->snapshot))
		return STATUS_DONE;
	return complain(
		STATUS_FAILED,
		"%s is %s, so no data can cross it; see 'rioctl doctor'",
		place->name, riovc_link_state_name(state));
}

static int find_way(struct trial *trial)
{
	struct tally *tally = &trial->tally;
	struct place *far;
	int status = find_far_end(trial, &far);

	if (status)
		return status;
	far->shy = false;
	add_way(tally, far);
	for (u32 i = 0; !status && i < tally->count; i++)
		status = check_port(&trial->survey, tally->ports[i].place,
				    i + 1 == tally->count);
	return status;
}

static int arm_way(struct trial *trial)
{
	struct tally *tally = &trial->tally;
	int status = STATUS_DONE;

	for (u32 i = 0; !status && i < tally->count; i++)
		status = tally_arm(tally, &tally->ports[i]);
	return status;
}

static int parse_spacings(struct trial *trial)
{
	struct setting setting = { .kind = VALUE_BYTES,
				   .min = REG_FSL_SLEICR_CHARACTERS,
				   .max = INJECT_SPACING_MAX };
	char *copy = must(strdup(spacings_text ?: SPACINGS_DEFAULT));
	char *rest = copy, *word;
	int status = STATUS_DONE;

	while (!status && (word = strsep(&rest, ","))) {
		setting.value = &trial->spacings[trial->step_count];
		status = trial->step_count++ < STEPS_MAX ?
				 value_parse(&setting, "each of --spacings",
					     word + strspn(word, " ")) :
				 complain(STATUS_USAGE,
					  "--spacings takes at most %d",
					  STEPS_MAX);
	}
	free(copy);
	return status;
}

static int check_options(struct trial *trial)
{
	if (size % sizeof(u64) || (bytes != UNSET && bytes % sizeof(u64)))
		return complain(STATUS_USAGE,
				"--size and --bytes are multiples of 8");
	if (bytes == UNSET && duration_ms == UNSET)
		duration_ms = 1000;
	if (!sweep && (inject_at || spacings_text))
		return complain(STATUS_USAGE,
				"--at and --spacings need --sweep");
	if (address_text &&
	    raw_parse_address(address_text, &trial->remote.address))
		return STATUS_USAGE;
	return sweep ? parse_spacings(trial) ?: inject_check_options() :
		       STATUS_DONE;
}

static int run_trial(struct trial *trial)
{
	int status;

	trial->sent = must(malloc(size));
	trial->received = must(malloc(size));
	trial->results = new_list();
	status = find_way(trial) ?: remote_open(&trial->remote);
	trial->verify = trial->remote.method == METHOD_CHANNEL ||
			(!no_verify &&
			 strcmp(trial->remote.peer.part, "fpga") != 0);
	if (!status)
		interruption_catch();

	status = status ?: arm_way(trial);
	status = status ?: sweep ? test_sweep(trial) : test_patterns(trial);
	status = tally_end(&trial->tally) ?: status;

	if (json_object_array_length(trial->results))
		print_list(sweep ? "steps" : "patterns", trial->results);
	else
		json_object_put(trial->results);
	free(trial->sent);
	free(trial->received);
	return status ?: trial->faulty ? STATUS_FAILED : STATUS_DONE;
}

static int run(char **operands)
{
	struct trial trial = {
		.tally.survey = &trial.survey,
		.remote = { .method = method, .address = UNSET, .size = size },
		.random = 1,
	};
	int status;

	if (serve)
		return target_choose_mport() ?: remote_serve(operands[0]);
	if (!operands[0])
		return complain(STATUS_USAGE,
				"link test needs PEER, or --serve");
	status = check_options(&trial);

	status = status ?: raw_find_peer(&trial.remote.peer, operands[0]);
	status = status ?: survey_open(&trial.survey, false);
	if (status)
		return status;
	status = run_trial(&trial);
	remote_close(&trial.remote);
	survey_close(&trial.survey);
	return status;
}

static const struct setting test_settings[] = {
	{ "address", "ADDRESS", "of the peer's memory, which is overwritten",
	  VALUE_TEXT, .value = &address_text },
	{ "size", "BYTES", "of that memory (default 64K)", VALUE_BYTES,
	  .value = &size, .min = sizeof(u64), .max = REMOTE_SIZE_MAX },
	{ "seconds", "SECONDS", "for each pattern or step (default 1)",
	  VALUE_SECONDS, .value = &duration_ms, .min = 1,
	  .max = RAW_SECONDS_MAX_MS },
	{ "bytes", "BYTES", "or until so many have been sent", VALUE_BYTES,
	  .value = &bytes, .min = sizeof(u64), .max = 1ULL << 50 },
	/* In the order of enum pattern. */
	{ "pattern", "counting|fixed|random|all", "what to send (default all)",
	  VALUE_CHOICE, .value = &only_pattern },
	{ "word", "N", "of the fixed pattern (default 0xb5b5b5b5)",
	  VALUE_NUMBER, .value = &fixed_word, .max = U32_MAX },
	{ "no-verify", NULL, "do not read it back, as for an FPGA", VALUE_FLAG,
	  .value = &no_verify },
	/* In the order of enum method. */
	{ "method", "dma|window|channel|auto",
	  "how the data moves (default auto)", VALUE_CHOICE, .value = &method },
	{ "serve", NULL, "be the far end of one test by a channel", VALUE_FLAG,
	  .value = &serve },
	{ "sweep", NULL, "measure goodput as injected errors come closer",
	  VALUE_FLAG, .value = &sweep },
	{ "at", "NODE/PORT", "inject there (default: the first that can)",
	  VALUE_TEXT, .value = &inject_at },
	{ "spacings", "LIST", "in characters (default " SPACINGS_DEFAULT ")",
	  VALUE_TEXT, .value = &spacings_text },
	{}
};

const struct verb link_test_verb = {
	.name = "test",
	.operands = "PEER",
	.summary = "Send patterns to a peer, and count the errors for each",
	.details =
		"It writes to the peer's memory and reads that back. Another mport of this\n"
		"machine needs no --address, and any other Linux node may run --serve instead.\n"
		"The ports on the way count every error meanwhile, and then get their settings\n"
		"back. It exits with 2 if any came.",
	.settings = { test_settings, inject_settings, channel_settings },
	.max_operands = 1,
	.run = run,
};
