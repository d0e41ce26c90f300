// SPDX-License-Identifier: MIT
/* rioctl dma: a peer's memory, by the mport's DMA engine. */
#include <stdlib.h>

#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/rioctl/data.h"
#include "tools/rioctl/raw.h"

#define ALIGNMENT_MAX 256
/* In the order of their values. */
#define WRITE_TYPES "auto|posted|last|all"

static u64 timeout_ms = UNSET;
static u64 write_type = UNSET;
static u64 in_flight = UNSET;
static u64 alignment = UNSET;
static const char *ring;
static bool split, no_verify;

static const struct setting transfer_settings[] = {
	{ "split", NULL, "use several DMA channels at once", VALUE_FLAG,
	  .value = &split },
	{ "timeout", "SECONDS", "give up after this long", VALUE_SECONDS,
	  .value = &timeout_ms, .min = 1, .max = RAW_SECONDS_MAX_MS },
	{}
};

static const struct setting write_settings[] = {
	{ "ring", "INFO", "then ring this doorbell; also ti:REGISTER.BIT",
	  VALUE_TEXT, .value = &ring },
	{ "type", WRITE_TYPES, "which packets the peer acknowledges",
	  VALUE_CHOICE, .value = &write_type },
	{}
};

static const struct setting load_settings[] = {
	{ "no-verify", NULL, "do not read it back, as for an FPGA", VALUE_FLAG,
	  .value = &no_verify },
	{}
};

static const struct setting limits_settings[] = {
	{ "type", WRITE_TYPES, "which packets the peer acknowledges",
	  VALUE_CHOICE, .value = &write_type },
	{ "in-flight", "BYTES", "send no more at a time; 0 for no limit",
	  VALUE_BYTES, .value = &in_flight, .max = 1U << 30 },
	{ "align", "BYTES", "of addresses and lengths; 0 for any", VALUE_BYTES,
	  .value = &alignment, .max = ALIGNMENT_MAX },
	{}
};

static int timeout(void)
{
	return timeout_ms == UNSET ? RIOVC_FOREVER : (int)timeout_ms;
}

static unsigned int flags(void)
{
	return (write_type == UNSET ? 0 : write_type) |
	       (split ? RIOVC_RAW_SPLIT : 0);
}

static int read_memory(char **operands)
{
	struct raw_peer peer;
	u64 address, length;
	u8 *bytes;
	int status = raw_parse_address(operands[1], &address);

	status = status ?:
			  raw_parse_length("LENGTH", operands[2], RAW_DATA_MAX,
					   &length);
	status = status ?: raw_check_span(address, length);
	status = status ?: raw_find_peer(&peer, operands[0]);
	status = status ?: raw_check_readable(&peer, "");
	status = status ?: raw_open(&peer);
	if (status)
		return status;

	bytes = must(malloc(length));
	status = rule_status(riovc_raw_read(peer.raw, peer.id, address, bytes,
					    length, flags(), timeout()));
	status = status ?: data_print(address, bytes, length);
	free(bytes);
	riovc_raw_close(peer.raw);
	return status;
}

struct job {
	struct raw_peer peer;
	struct data data;
	u64 address;
	u64 info;
};

/* Nothing is sent until all of the input has been read. */
static int run_job(char **operands, bool posted, bool reads_back,
		   int (*run)(const struct job *job))
{
	struct job job = {};
	int status = raw_parse_address(operands[1], &job.address);

	if (!status)
		status = posted ? raw_find_posted_peer(&job.peer, operands[0]) :
				  raw_find_peer(&job.peer, operands[0]);
	if (!status && ring)
		status = raw_parse_info(&job.peer, ring, &job.info);
	if (!status && reads_back)
		status = raw_check_readable(&job.peer,
					    " back; use --no-verify");
	status = status ?: data_load(&job.data, operands[2], RAW_DATA_MAX);
	status = status ?: raw_check_span(job.address, job.data.length);
	status = status ?: raw_open(&job.peer);
	status = status ?: run(&job);
	riovc_raw_close(job.peer.raw);
	free(job.data.bytes);
	return status;
}

static struct json_object *describe(const struct job *job)
{
	struct json_object *record = new_record();

	put_number(record, "peer", job->peer.id);
	put_hex(record, "address", job->address);
	put_number(record, "length", job->data.length);
	return record;
}

static int write_job(const struct job *job)
{
	const struct raw_peer *peer = &job->peer;
	const struct data *data = &job->data;
	const int status = rule_status(
		ring ? riovc_raw_write_ring(peer->raw, peer->id, job->address,
					    data->bytes, data->length, flags(),
					    job->info, timeout()) :
		       riovc_raw_write(peer->raw, peer->id, job->address,
				       data->bytes, data->length, flags(),
				       timeout()));

	if (!status && globals.json)
		print_record(describe(job));
	return status;
}

static int load_job(const struct job *job)
{
	struct json_object *record = describe(job);
	struct riovc_load_report report;
	const int error = riovc_raw_load(
		job->peer.raw, job->peer.id, job->address, job->data.bytes,
		job->data.length,
		flags() | (no_verify ? RIOVC_LOAD_NO_VERIFY : 0),
		ring ? (int)job->info : RIOVC_NO_DOORBELL, &report, timeout());

	put_text(record, "written", riovc_step_name(report.written));
	put_text(record, "verified", riovc_step_name(report.verified));
	put_text(record, "doorbell_issued",
		 riovc_step_name(report.doorbell_issued));
	put_number(record, "bytes_written", report.bytes_written);
	put_number(record, "bytes_verified", report.bytes_verified);
	print_record(record);
	fflush(stdout);
	return rule_status(error);
}

static int write_memory(char **operands)
{
	return run_job(operands, write_type == RIOVC_RAW_POSTED && !ring, false,
		       write_job);
}

static int load(char **operands)
{
	return run_job(operands, false, !no_verify, load_job);
}

static int change_limits(const struct raw_peer *peer,
			 struct riovc_peer_limits *limits)
{
	if (write_type == UNSET && in_flight == UNSET && alignment == UNSET)
		return STATUS_DONE;
	if (write_type != UNSET)
		limits->write_type = write_type;
	if (in_flight != UNSET)
		limits->in_flight = in_flight;
	if (alignment != UNSET)
		limits->alignment = alignment;
	return rule_status(riovc_raw_set_limits(peer->raw, peer->id, limits));
}

static int limits(char **operands)
{
	static const char *const types[] = { "auto", "posted", "last", "all" };
	struct riovc_peer_limits limits;
	struct json_object *record;
	struct raw_peer peer;
	int status = raw_find_posted_peer(&peer, operands[0]) ?:
								raw_open(&peer);

	if (status)
		return status;
	status = rule_status(riovc_raw_get_limits(peer.raw, peer.id, &limits));
	status = status ?: change_limits(&peer, &limits);
	riovc_raw_close(peer.raw);
	if (status)
		return status;

	record = new_record();
	put_number(record, "peer", peer.id);
	put_text(record, "type",
		 types[limits.write_type & RIOVC_RAW_WRITE_TYPE]);
	put_number(record, "in_flight", limits.in_flight);
	put_number(record, "align", limits.alignment);
	print_record(record);
	return STATUS_DONE;
}

static const struct verb read_verb = {
	.name = "read",
	.operands = "PEER ADDRESS LENGTH",
	.summary = "Copy a peer's memory to standard output",
	.details =
		"It prints nothing unless all has been read. It needs CAP_SYS_RAWIO.",
	.settings = { data_settings, transfer_settings },
	.min_operands = 3,
	.max_operands = 3,
	.run = read_memory,
};

static const struct verb write_verb = {
	.name = "write",
	.operands = "PEER ADDRESS [FILE]",
	.summary = "Copy a file or standard input to a peer's memory",
	.details =
		"Success proves that all packets arrived, only the last, or none, by --type or\n"
		"else by 'dma limits'. If neither chooses, it is all with --ring, and otherwise\n"
		"last. The doorbell leaves only after success. It needs CAP_SYS_RAWIO.",
	.settings = { write_settings, transfer_settings },
	.min_operands = 2,
	.max_operands = 3,
	.run = write_memory,
};

static const struct verb load_verb = {
	.name = "load",
	.operands = "PEER ADDRESS [FILE]",
	.summary = "Write an image, read it back, and ring",
	.details =
		"It reports each step, and one that fails stops the later ones. The image is bare\n"
		"bytes: convert an ELF, TI COFF, Intel HEX or S-record file, which is refused,\n"
		"with 'objcopy -O binary'. 'dma write' sends any bytes as they are.\n"
		"With --no-verify every packet is acknowledged, unless --type or\n"
		"'dma limits' says last, which proves no other packet. Nothing says whether the\n"
		"doorbell arrived. It needs CAP_SYS_RAWIO.",
	.settings = { write_settings, load_settings, transfer_settings },
	.min_operands = 2,
	.max_operands = 3,
	.run = load,
};

static const struct verb limits_verb = {
	.name = "limits",
	.operands = "PEER",
	.summary = "Show or set what a peer can take",
	.details =
		"The limits hold for every user of this mport. The type auto is all for\n"
		"'write --ring' and 'load --no-verify', and else last. It needs CAP_SYS_RAWIO.",
	.settings = { limits_settings },
	.min_operands = 1,
	.max_operands = 1,
	.run = limits,
};

const struct object dma_object = {
	.name = "dma",
	.summary = "A peer's memory, by DMA",
	.verbs = (const struct verb *const[]){ &read_verb, &write_verb,
					       &load_verb, &limits_verb, NULL },
};
