// SPDX-License-Identifier: MIT
/* rioctl gather: merging framed streams, and decoding them from a file. */
#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

#include <common/clock.h>

#include "tools/common/message.h"
#include "tools/common/signals.h"
#include "tools/rioctl/channel.h"
#include "tools/rioctl/data.h"
#include "tools/rioctl/gather.h"
#include "tools/rioctl/raw.h"

#define BATCH 64
#define READ_SIZE 0x20000
/* After a signal, what the rings hold is taken, but not an endless flood. */
#define LEFTOVER_NS NSEC_PER_SEC

static u64 count = UNSET;
static u64 idle_ms = UNSET;
static u64 own_card = RIOVC_GATHER_TO_ALL;

static const struct setting recv_settings[] = {
	{ "count", "N", "end once this many frames are delivered or lost",
	  VALUE_NUMBER, .value = &count, .min = 1, .max = UNSET - 1 },
	{ "idle", "SECONDS", "end once no frame has come for this long",
	  VALUE_SECONDS, .value = &idle_ms, .max = RAW_SECONDS_MAX_MS },
	{}
};

static const struct setting decode_settings[] = {
	{ "card", "N", "drop frames for other cards, as this host would",
	  VALUE_NUMBER, .value = &own_card, .max = RIOVC_GATHER_CARDS - 1 },
	{}
};

struct reception {
	struct riovc_gather *gather;
	const struct plan_source *sources[RIOVC_GATHER_CARDS]; /* by card */
	/* Frames that were written over while we held them. */
	struct riovc_gather_stats spoiled[RIOVC_GATHER_CARDS];
};

static bool comes_here(const struct plan_source *source)
{
	const struct plan_node *local = target_local_node();

	return local && plan_same_computer(source->rings->to, local);
}

static int choose_sources(struct reception *reception, char **names)
{
	const struct plan_source *source;
	bool any = *names;

	for (u32 i = 0; !*names && i < target.plan->source_count; i++) {
		source = &target.plan->sources[i];
		if (comes_here(source)) {
			reception->sources[source->card] = source;
			any = true;
		}
	}
	for (; *names; names++) {
		const int status = gather_find_source(*names, &source);

		if (status)
			return status;
		if (!comes_here(source))
			return complain(STATUS_USAGE,
					"'%s' goes to %s, and not to %s",
					source->name, source->rings->to->name,
					target.local->name);
		reception->sources[source->card] = source;
	}
	return any ? STATUS_DONE :
		     complain(STATUS_USAGE, "no source of the plan goes to %s",
			      target.local->name);
}

static int open_reception(struct reception *reception)
{
	struct riovc_gather_source sources[RIOVC_GATHER_CARDS];
	struct gather_end ends[RIOVC_GATHER_CARDS];
	/* With the foreign frames, a record has no gaps that the wire had not. */
	struct riovc_gather_config config = { .sources = sources,
					      .damage = gather_sink_damage,
					      .flags = RIOVC_GATHER_FOREIGN };

	for (u32 card = 0; card < RIOVC_GATHER_CARDS; card++) {
		int status;

		if (!reception->sources[card])
			continue;
		status = gather_describe(reception->sources[card], true,
					 &ends[card]);
		if (status)
			return status;
		sources[config.source_count++] = ends[card].source;
	}
	return rule_status(riovc_gather_open(&config, &reception->gather));
}

/* Nothing is written until the release has shown that the copy is good. */
static void consume(struct reception *reception,
		    const struct riovc_gather_frame *frame)
{
	struct riovc_gather_frame copy = *frame;
	u8 payload[RIOVC_GATHER_PAYLOAD_MAX];

	if (gather_sink_wants_payloads())
		copy.payload = memcpy(payload, frame->payload, frame->length);
	if (!riovc_gather_release(reception->gather, frame, 1)) {
		gather_sink_frame(&copy, NULL);
	} else if (!frame->foreign) {
		reception->spoiled[frame->source].frames++;
		reception->spoiled[frame->source].bytes += frame->length;
	}
}

static struct riovc_gather_stats stats_of(const struct reception *reception,
					  int card)
{
	struct riovc_gather_stats stats = {};

	riovc_gather_stat(reception->gather, card, &stats);
	for (int each = 0; each < RIOVC_GATHER_CARDS; each++) {
		if (card != RIOVC_GATHER_TOTAL && card != each)
			continue;
		stats.frames -= reception->spoiled[each].frames;
		stats.bytes -= reception->spoiled[each].bytes;
		stats.lost += reception->spoiled[each].frames;
	}
	return stats;
}

static u64 still_wanted(const struct reception *reception)
{
	struct riovc_gather_stats total;

	if (count == UNSET)
		return UNSET;
	total = stats_of(reception, RIOVC_GATHER_TOTAL);
	return count - min_t(u64, count, total.frames + total.lost);
}

static int take_frames(struct reception *reception)
{
	struct riovc_gather_frame frames[BATCH];
	u64 last_ns = clock_ns(), end_ns = U64_MAX, wanted;

	while ((wanted = still_wanted(reception)) && last_ns < end_ns) {
		const int result =
			riovc_gather_recv(reception->gather, RIOVC_GATHER_ANY,
					  frames, min_t(u64, wanted, BATCH),
					  listener_patience(last_ns, idle_ms));

		for (int i = 0; i < result; i++)
			consume(reception, &frames[i]);
		if (gather_sink_flush())
			return STATUS_FAILED;
		if (result == -EAGAIN)
			break;
		if (result == -ETIMEDOUT)
			continue;
		if (result < 0)
			return library_status(result);
		last_ns = clock_ns();
		if (!listener_patience(last_ns, UNSET))
			end_ns = min_t(u64, end_ns, last_ns + LEFTOVER_NS);
	}
	if (count == UNSET || !wanted)
		return STATUS_DONE;
	return complain(STATUS_FAILED,
			"%" PRIu64 " of the %" PRIu64 " frames did not come",
			wanted, count);
}

static void print_reception(const struct reception *reception)
{
	struct riovc_gather_stats stats;

	for (int card = 0; card < RIOVC_GATHER_CARDS; card++) {
		if (!reception->sources[card])
			continue;
		stats = stats_of(reception, card);
		gather_print_card(reception->sources[card]->name, card, &stats,
				  true);
	}
	stats = stats_of(reception, RIOVC_GATHER_TOTAL);
	gather_print_total(&stats);
}

static int receive(char **operands)
{
	struct reception reception = {};
	int status = gather_choose_mport(), closed;

	status = status ?: choose_sources(&reception, operands);
	/* First, so that a second receiver leaves the files of the first alone. */
	status = status ?: open_reception(&reception);
	if (status)
		return status;
	status = gather_sink_open();
	if (!status) {
		listener_ready();
		status = take_frames(&reception);
		print_reception(&reception);
	}
	closed = gather_sink_close();
	riovc_gather_close(reception.gather);
	return status ?: closed;
}

/* It takes whatever has come, so that a pipe's frames are not held back. */
static int decode_input(const struct input *input,
			struct riovc_gather_decoder *decoder)
{
	static u8 buffer[READ_SIZE];
	int status = STATUS_DONE;

	while (!status) {
		const ssize_t length = read(input->fd, buffer, sizeof(buffer));

		if (length > 0)
			riovc_gather_decode(decoder, buffer, length);
		else if (!length)
			break;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ input->fd, POLLIN, 0 }, 1, -1);
		else if (errno != EINTR)
			return complain(STATUS_USAGE, "cannot read %s: %m",
					input->name);
		status = gather_sink_flush();
	}
	riovc_gather_decode_end(decoder);
	return gather_sink_flush();
}

static void print_decoding(const struct riovc_gather_decoder *decoder)
{
	struct riovc_gather_stats stats;

	for (int card = 0; card < RIOVC_GATHER_CARDS; card++) {
		riovc_gather_decoder_stat(decoder, card, &stats);
		if (stats.frames || stats.foreign || stats.crc_errors)
			gather_print_card(NULL, card, &stats, false);
	}
	riovc_gather_decoder_stat(decoder, RIOVC_GATHER_TOTAL, &stats);
	gather_print_stream(&stats);
	gather_print_total(&stats);
}

static int decode(char **operands)
{
	const struct riovc_gather_decoding decoding = {
		.frame = gather_sink_frame,
		.damage = gather_sink_damage,
		.card = own_card,
	};
	struct riovc_gather_decoder *decoder = NULL;
	struct input input;
	int status = input_open(&input, operands[0]), closed;

	if (status)
		return status;
	gather_file_spare(input.fd);
	status = library_status(riovc_gather_decoder_new(&decoding, &decoder));
	status = status ?: gather_sink_open();
	status = status ?: decode_input(&input, decoder);
	if (!status)
		print_decoding(decoder);
	closed = gather_sink_close();
	riovc_gather_decoder_free(decoder);
	input_close(&input);
	return status ?: closed;
}

static const struct verb recv_verb = {
	.name = "recv",
	.operands = "[SOURCE...]",
	.summary = "Merge the streams of the plan's sources",
	.details =
		"It takes every source that goes to this computer, unless some are named, and\n"
		"prints 'ready' on standard error. It ends, also at a signal, with a line for\n"
		"each source and {\"frames\":N,\"bytes\":N,\"crc_errors\":N,\"lost\":N}. Those go to\n"
		"standard error if a FILE is -. It needs CAP_SYS_RAWIO.",
	.settings = { recv_settings, gather_sink_settings },
	.max_operands = RIOVC_GATHER_CARDS,
	.run = receive,
};

static const struct verb decode_verb = {
	.name = "decode",
	.operands = "FILE",
	.summary = "Check and count the frames in a file",
	.details =
		"FILE is bare frames, or - for standard input. It ends with a line for each\n"
		"source and {\"frames\":N,\"bytes\":N,\"crc_errors\":N,\"lost\":N}, and exits 0 whatever\n"
		"the file holds. It needs no mport and no plan.",
	.settings = { decode_settings, gather_sink_settings },
	.min_operands = 1,
	.max_operands = 1,
	.run = decode,
};

const struct object gather_object = {
	.name = "gather",
	.summary = "Framed streams from acquisition cards",
	.verbs = (const struct verb *const[]){ &recv_verb, &gather_send_verb,
					       &decode_verb, NULL },
};
