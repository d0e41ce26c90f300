// SPDX-License-Identifier: MIT
/* rioctl gather send: a software source. */
#include <inttypes.h>
#include <unistd.h>

#include <common/clock.h>
#include <common/parts.h>

#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/rioctl/channel.h"
#include "tools/rioctl/data.h"
#include "tools/rioctl/gather.h"
#include "tools/rioctl/raw.h"

#define PAYLOAD_MIN RIOVC_GATHER_PAYLOAD_MIN
#define PAYLOAD_MAX RIOVC_GATHER_PAYLOAD_MAX

static u64 size = PAYLOAD_MAX;
static u64 count = UNSET;
static u64 first, rate;
static u64 destination = UNSET;
static u64 card = UNSET;
static u64 timeout_ms = UNSET;
static const char *path;
static bool control, stats;

static const struct setting settings[] = {
	{ "size", "BYTES", "of each payload: 64 to 4096 (default 4096)",
	  VALUE_BYTES, .value = &size, .min = PAYLOAD_MIN, .max = PAYLOAD_MAX },
	{ "count", "N", "send this many frames of counting words instead",
	  VALUE_NUMBER, .value = &count, .min = 1, .max = UNSET - 1 },
	{ "first", "N", "the first sequence number (default 0)", VALUE_NUMBER,
	  .value = &first, .max = U32_MAX },
	{ "to-card", "N", "the destination (default: the host; 0xff for all)",
	  VALUE_NUMBER, .value = &destination, .max = RIOVC_GATHER_TO_ALL },
	{ "control", NULL, "send control frames", VALUE_FLAG,
	  .value = &control },
	{ "rate", "N", "at most this many frames a second", VALUE_NUMBER,
	  .value = &rate, .min = 1, .max = NSEC_PER_SEC },
	{ "timeout", "SECONDS", "fail if the host takes nothing for this long",
	  VALUE_SECONDS, .value = &timeout_ms, .min = 1,
	  .max = RAW_SECONDS_MAX_MS },
	{ "stats", NULL, "report on standard error", VALUE_FLAG,
	  .value = &stats },
	{ "file", "FILE", "write the frames here, and use no fabric",
	  VALUE_TEXT, .value = &path },
	{ "card", "N", "with --file, the source card (default 0)", VALUE_NUMBER,
	  .value = &card, .max = RIOVC_GATHER_CARDS - 1 },
	{}
};

struct emitter {
	struct riovc_gather_sender *sender; /* or NULL, for the file */
	struct gather_file file;
	struct riovc_gather_frame frame;
	u64 due_ns;
};

static int sender_status(int result)
{
	if (result == -ETIMEDOUT)
		return complain(
			STATUS_FAILED,
			"the host has taken nothing for %g seconds; is `rioctl gather recv` running there?",
			(double)timeout_ms / 1000);
	return rule_status(result);
}

static int patience(void)
{
	return timeout_ms == UNSET ? RIOVC_FOREVER : (int)timeout_ms;
}

/* A sender that was held up makes up for a millisecond at most. */
static void keep_rate(struct emitter *emitter)
{
	const u64 now = clock_ns();

	if (now < emitter->due_ns) {
		const struct timespec left = to_timespec(emitter->due_ns - now);

		nanosleep(&left, NULL);
	}
	emitter->due_ns = max_t(u64, emitter->due_ns, now - NSEC_PER_MSEC) +
			  NSEC_PER_SEC / rate;
}

static int emit(struct emitter *emitter, const void *payload, size_t length)
{
	u8 bytes[RIOVC_GATHER_FRAME_SIZE(PAYLOAD_MAX)];
	struct riovc_gather_frame frame = emitter->frame;
	int result;

	frame.payload = payload;
	frame.length = length;
	emitter->frame.sequence++;
	if (rate)
		keep_rate(emitter);
	if (emitter->sender)
		return sender_status(riovc_gather_send(
			emitter->sender, &frame, rate ? 0 : RIOVC_GATHER_MORE,
			patience()));
	result = riovc_gather_encode(&frame, bytes, sizeof(bytes));
	return rule_status(result) ?:
		       gather_file_write(&emitter->file, bytes, result);
}

static int emit_counting(struct emitter *emitter)
{
	__be32 words[PAYLOAD_MAX / sizeof(__be32)];
	int status = STATUS_DONE;
	u32 next = 0;

	for (u64 sent = 0; !status && sent < count; sent++) {
		for (u32 i = 0; i < DIV_ROUND_UP(size, sizeof(*words)); i++)
			words[i] = cpu_to_be32(next++);
		status = emit(emitter, words, size);
	}
	return status;
}

/* A frame goes only once it is clear that what follows can make one too. */
static int emit_input(struct emitter *emitter)
{
	u8 bytes[PAYLOAD_MAX + PAYLOAD_MIN];
	size_t held = 0, got, some;
	struct input input;
	int status = input_open(&input, NULL);

	while (!status) {
		status = input_read(&input, bytes + held,
				    size + PAYLOAD_MIN - held, &got);
		held += got;
		if (status || held < size + PAYLOAD_MIN)
			break;
		status = emit(emitter, bytes, size);
		held = PAYLOAD_MIN;
		memmove(bytes, bytes + size, held);
	}
	if (status || !held)
		return status;
	if (held < PAYLOAD_MIN)
		return complain(
			STATUS_USAGE,
			"standard input has %zu bytes, and a payload has at least %d",
			held, PAYLOAD_MIN);
	some = held > PAYLOAD_MAX ? held - PAYLOAD_MIN : held;
	status = emit(emitter, bytes, some);
	return status || some == held ?
		       status :
		       emit(emitter, bytes + some, held - some);
}

static int emit_all(struct emitter *emitter)
{
	return count == UNSET ? emit_input(emitter) : emit_counting(emitter);
}

static int choose_source(const char *name, const struct plan_source **source)
{
	const struct plan_node *local = target_local_node();
	const struct plan *plan = target.plan;
	u32 found = 0;

	if (name)
		return gather_find_source(name, source);
	*source = plan->sources;
	for (u32 i = 0; local && i < plan->source_count; i++) {
		if (plan_same_computer(plan->sources[i].rings->from, local)) {
			*source = &plan->sources[i];
			found++;
		}
	}
	if (found == 1 || plan->source_count == 1)
		return STATUS_DONE;
	return complain(STATUS_USAGE,
			"%u of the plan's sources are on %s, so name one",
			found, target.local->name);
}

static int open_sender(struct emitter *emitter, const char *name)
{
	struct riovc_gather_sending sending = { .sequence = first };
	const struct plan_source *source;
	const struct plan_node *from;
	struct gather_end end;
	int status = gather_choose_mport();

	status = status ?: choose_source(name, &source);
	status = status ?: gather_describe(source, false, &end);
	if (status)
		return status;
	from = source->rings->from;
	if (from->mport < 0 && strcmp(from->part->name, "fpga") != 0)
		return complain(
			STATUS_USAGE,
			"%s is a %s, and only an mport or a simulated fpga can be made to send",
			from->name, from->part->name);
	if (from->mport < 0) {
		sending.flags = RIOVC_GATHER_FPGA;
		sending.fpga = (s32)from->id;
	}
	sending.source = &end.source;
	if (destination == UNSET)
		emitter->frame.destination = source->host_card;
	return rule_status(
		riovc_gather_sender_open(&sending, &emitter->sender));
}

static int report(struct riovc_gather_sender *sender)
{
	struct riovc_gather_sender_stats counts;

	riovc_gather_sender_stat(sender, &counts);
	if (stats) {
		struct json_object *record = new_record();

		put_number(record, "frames", counts.frames);
		put_number(record, "bytes", counts.bytes);
		put_number(record, "in_doubt", counts.in_doubt);
		put_number(record, "updates", counts.updates);
		put_number(record, "requests", counts.requests);
		put_number(record, "moves", counts.moves);
		print_line(stderr, record);
	}
	if (!counts.in_doubt)
		return STATUS_DONE;
	return complain(STATUS_FAILED,
			"%" PRIu64
			" frames were not acknowledged, and may be lost",
			counts.in_doubt);
}

static int write_file(struct emitter *emitter)
{
	int status, closed;

	if (!strcmp(path, "-") && isatty(STDOUT_FILENO))
		return complain(STATUS_USAGE, "frames are not for a terminal");
	if (count == UNSET)
		gather_file_spare(STDIN_FILENO);
	emitter->frame.source = card == UNSET ? 0 : card;
	emitter->frame.sequence = first;
	status = gather_file_open(&emitter->file, path) ?: emit_all(emitter);
	closed = gather_file_close(&emitter->file);
	return status ?: closed;
}

static int send_frames(char **operands)
{
	struct emitter emitter = {
		.frame.type = control ? RIOVC_GATHER_CONTROL :
					RIOVC_GATHER_DATA,
		.frame.destination = destination == UNSET ?
					     RIOVC_GATHER_TO_ALL :
					     destination,
	};
	int status, doubt;

	if (emitter.frame.destination >= RIOVC_GATHER_CARDS &&
	    emitter.frame.destination != RIOVC_GATHER_TO_ALL)
		return complain(STATUS_USAGE,
				"--to-card is 0 to 15, or 0xff for all");
	if (path && operands[0])
		return complain(STATUS_USAGE,
				"--file takes --card, and no SOURCE");
	if (!path && card != UNSET)
		return complain(
			STATUS_USAGE,
			"--card is for --file; the plan gives a source's card");
	if (path)
		return write_file(&emitter);

	status = open_sender(&emitter, operands[0]);
	if (status)
		return status;
	status = emit_all(&emitter) ?:
			 sender_status(riovc_gather_flush(emitter.sender,
							  patience()));
	doubt = report(emitter.sender);
	riovc_gather_sender_close(emitter.sender);
	return status ?: doubt;
}

const struct verb gather_send_verb = {
	.name = "send",
	.operands = "[SOURCE]",
	.summary = "Send standard input as a source of the plan",
	.details =
		"A source on a simulated fpga is fed from this mport, and sends by itself. The\n"
		"last frames are sized so that none is under 64 bytes. It exits 0 once the\n"
		"host's memory has the end of the stream. It needs CAP_SYS_RAWIO.",
	.settings = { settings },
	.max_operands = 1,
	.run = send_frames,
};
