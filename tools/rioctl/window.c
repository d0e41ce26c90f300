// SPDX-License-Identifier: MIT
/* rioctl window: memory of ours on the fabric, and a peer's in our own. */
#include <stdlib.h>
#include <unistd.h>

#include <uapi/riovc_raw.h>

#include "tools/common/message.h"
#include "tools/common/target.h"
#include "tools/rioctl/data.h"
#include "tools/rioctl/raw.h"

/* A longer access moves an outbound window of this size along. */
#define OUTBOUND_SIZE (256U << 10)

static const char *fill;
static u64 physical = UNSET;

static const struct setting inbound_settings[] = {
	{ "fill", "FILE", "start with these bytes, and then zeros", VALUE_TEXT,
	  .value = &fill },
	{ "physical", "ADDRESS", "use reserved memory, which is not zeroed",
	  VALUE_NUMBER, .value = &physical, .max = UNSET - 1 },
	{}
};

struct inbound {
	struct riovc_raw *raw;
	struct riovc_mem *mem;
	struct raw_hold hold;
	struct data start;
	u64 address;
	u64 size;
};

static int parse_inbound(struct inbound *window, char **operands)
{
	int status = raw_parse_address(operands[0], &window->address);

	status = status ?:
			  raw_parse_length("SIZE", operands[1],
					   RIOVC_REGION_SIZE_MAX, &window->size);
	status = status ?: raw_hold_parse(&window->hold);
	if (!status && fill)
		status = data_load(&window->start, fill, window->size);
	return status ?: target_choose_mport();
}

/* Returns 0 or a negative errno. */
static int open_inbound(struct inbound *window)
{
	int error = riovc_raw_open(target.local->number, &window->raw);

	error = error ?: raw_hold_open(&window->hold);
	if (error)
		return error;

	if (physical == UNSET)
		error = riovc_mem_inbound(window->raw, window->address,
					  window->size, &window->mem);
	else
		error = riovc_mem_inbound_reserved(window->raw, window->address,
						   window->size, physical,
						   &window->mem);
	if (error || !window->start.bytes)
		return error;
	memcpy(riovc_mem_data(window->mem), window->start.bytes,
	       window->start.length);
	return riovc_mem_flush(window->mem, 0, window->start.length);
}

static int run_inbound(char **operands, bool dump)
{
	struct inbound window = {};
	int status = parse_inbound(&window, operands) ?:
			     rule_status(open_inbound(&window));

	if (!status) {
		status = raw_hold_wait(&window.hold);
		/* What came is worth seeing even if its doorbell did not. */
		riovc_mem_refresh(window.mem, 0, window.size);
		if (dump && data_print(window.address,
				       riovc_mem_data(window.mem), window.size))
			status = STATUS_FAILED;
	}
	riovc_db_close(window.hold.db);
	riovc_raw_close(window.raw);
	free(window.start.bytes);
	return status;
}

static int serve(char **operands)
{
	return run_inbound(operands, false);
}

static int dump(char **operands)
{
	return run_inbound(operands, true);
}

static int access_outbound(struct raw_peer *peer, u64 address,
			   const struct data *data, bool write)
{
	int status = raw_check_span(address, data->length) ?: raw_open(peer);

	for (size_t done = 0, length; !status && done < data->length;
	     done += length) {
		const size_t offset = (address + done) % OUTBOUND_SIZE;
		struct riovc_mem *mem;
		u8 *mapped;

		length = min_t(size_t, data->length - done,
			       OUTBOUND_SIZE - offset);
		status = rule_status(riovc_mem_outbound(peer->raw, peer->id,
							address + done - offset,
							OUTBOUND_SIZE, &mem));
		if (status)
			break;
		mapped = (u8 *)riovc_mem_data(mem) + offset;
		if (write) {
			memcpy(mapped, data->bytes + done, length);
			riovc_mem_flush(mem, offset, length);
		} else {
			riovc_mem_refresh(mem, offset, length);
			memcpy(data->bytes + done, mapped, length);
		}
		riovc_mem_free(mem);
	}
	riovc_raw_close(peer->raw);
	return status;
}

static int read_through(char **operands)
{
	struct raw_peer peer;
	struct data data;
	u64 address, length;
	int status = raw_parse_address(operands[1], &address);

	status = status ?:
			  raw_parse_length("LENGTH", operands[2], RAW_DATA_MAX,
					   &length);
	status = status ?: raw_find_peer(&peer, operands[0]);
	status = status ?: raw_check_readable(&peer, "");
	if (status)
		return status;
	data = (struct data){ must(malloc(length)), length };
	status = access_outbound(&peer, address, &data, false) ?:
			 data_print(address, data.bytes, length);
	free(data.bytes);
	return status;
}

static int write_through(char **operands)
{
	struct data data = {};
	struct raw_peer peer;
	u64 address;
	int status = raw_parse_address(operands[1], &address);

	status = status ?: raw_find_posted_peer(&peer, operands[0]);
	status = status ?: data_load(&data, operands[2], RAW_DATA_MAX);
	status = status ?: access_outbound(&peer, address, &data, true);
	free(data.bytes);
	return status;
}

static const char inbound_details[] =
	"SIZE is a power of two from 4K, and ADDRESS a multiple of it. It prints 'ready'\n"
	"on standard error, and every device on the fabric can then read and write the\n"
	"window until a signal, --until or --for ends it. It needs CAP_SYS_RAWIO.";

static const char outbound_details[] =
	"Nothing acknowledges a store, and a load that fails gives all ones; 'rioctl dma'\n"
	"reports both. It needs CAP_SYS_RAWIO.";

static const struct verb serve_verb = {
	.name = "serve",
	.operands = "ADDRESS SIZE",
	.summary = "Hold an inbound window open",
	.details = inbound_details,
	.settings = { inbound_settings, raw_hold_settings },
	.min_operands = 2,
	.max_operands = 2,
	.run = serve,
};

static const struct verb dump_verb = {
	.name = "dump",
	.operands = "ADDRESS SIZE",
	.summary = "Hold an inbound window open, and then print what it holds",
	.details = inbound_details,
	.settings = { inbound_settings, raw_hold_settings, data_settings },
	.min_operands = 2,
	.max_operands = 2,
	.run = dump,
};

static const struct verb read_verb = {
	.name = "read",
	.operands = "PEER ADDRESS LENGTH",
	.summary = "Print a peer's memory, through an outbound window",
	.details = outbound_details,
	.settings = { data_settings },
	.min_operands = 3,
	.max_operands = 3,
	.run = read_through,
};

static const struct verb write_verb = {
	.name = "write",
	.operands = "PEER ADDRESS [FILE]",
	.summary = "Store a file or standard input through an outbound window",
	.details = outbound_details,
	.min_operands = 2,
	.max_operands = 3,
	.run = write_through,
};

const struct object window_object = {
	.name = "window",
	.summary = "Inbound and outbound windows",
	.verbs = (const struct verb *const[]){ &serve_verb, &dump_verb,
					       &read_verb, &write_verb, NULL },
};
