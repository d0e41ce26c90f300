// SPDX-License-Identifier: MIT
/* rioctl reg: configuration space, local or by maintenance packets. */
#include <inttypes.h>

#include <common/regs.h>
#include <riovc/mport.h>
#include <riovc/riovc.h>

#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/common/target.h"
#include "tools/rioctl/command.h"

/* No switch takes a packet with this hop count for itself. */
#define ENDPOINT_HOPS 0xff
#define COUNT_MAX 16384

struct device {
	struct riovc_mport *mport;
	int destid;
	u8 hops;
};

static const char *peer;
static u64 hops = UNSET;
static u64 count = 1;

static const struct setting device_settings[] = {
	{ "peer", "PEER", "a remote endpoint, by name or id", VALUE_TEXT,
	  .value = &peer },
	{ "hops", "N", "the switch that N others precede on the way",
	  VALUE_NUMBER, .value = &hops, .max = ENDPOINT_HOPS },
	{}
};

static const struct setting read_settings[] = {
	{ "count", "N", "read this many in a row (default 1)", VALUE_NUMBER,
	  .value = &count, .min = 1, .max = COUNT_MAX },
	{}
};

static int parse_offset(const char *text, u64 *offset)
{
	const int status = value_parse_number(
		"OFFSET", text, REG_SPACE_SIZE - count * sizeof(u32), offset);

	if (status || *offset % sizeof(u32) == 0)
		return status;
	return complain(STATUS_USAGE, "OFFSET is a multiple of 4, not '%s'",
			text);
}

static int open_device(struct device *device)
{
	int status = target_choose_mport();

	if (status)
		return status;
	device->hops = hops == UNSET ? ENDPOINT_HOPS : hops;
	if (peer)
		status = target_parse_peer(peer, &device->destid);
	else if (hops != UNSET)
		device->destid = (int)BIT(target.local->id_bits) - 1;
	else
		device->destid = RIOVC_LOCAL;
	if (status)
		return status;
	return library_status(
		riovc_mport_open(target.local->number, &device->mport));
}

static int access_failed(const char *verb, u64 offset)
{
	return complain(STATUS_FAILED, "cannot %s 0x%" PRIx64 "%s%s: %s", verb,
			offset, peer ? " of " : "", peer ?: "",
			riovc_last_error());
}

static int read_registers(char **operands)
{
	struct json_object *list;
	struct device device;
	u64 offset;
	int status = parse_offset(operands[0], &offset) ?: open_device(&device);

	if (status)
		return status;
	list = new_list();
	for (u64 i = 0; i < count; i++, offset += sizeof(u32)) {
		struct json_object *record;
		u32 value;

		if (riovc_reg_read(device.mport, device.destid, device.hops,
				   offset, &value)) {
			status = access_failed("read", offset);
			break;
		}
		record = add_record(list);
		put_hex(record, "offset", offset);
		put_hex(record, "value", value);
	}
	riovc_mport_close(device.mport);

	/* A read can clear a register, so show those before a failure too. */
	if (json_object_array_length(list))
		print_list("registers", list);
	else
		json_object_put(list);
	return status;
}

static int write_register(char **operands)
{
	struct device device;
	u64 offset, value;
	int status = parse_offset(operands[0], &offset);

	if (!status)
		status = value_parse_number("VALUE", operands[1], U32_MAX,
					    &value);
	if (!status)
		status = open_device(&device);
	if (status)
		return status;
	if (riovc_reg_write(device.mport, device.destid, device.hops, offset,
			    value))
		status = access_failed("write", offset);
	riovc_mport_close(device.mport);
	return status;
}

static const char details[] =
	"With neither --peer nor --hops, the register is the mport's own. A switch has\n"
	"no id: give its hop count and, past the first, a peer whose route crosses it.\n"
	"It needs CAP_SYS_RAWIO.";

static const struct verb read_verb = {
	.name = "read",
	.operands = "OFFSET",
	.summary = "Read 32-bit registers",
	.details = details,
	.settings = { device_settings, read_settings },
	.min_operands = 1,
	.max_operands = 1,
	.run = read_registers,
};

static const struct verb write_verb = {
	.name = "write",
	.operands = "OFFSET VALUE",
	.summary = "Write a 32-bit register",
	.details = details,
	.settings = { device_settings },
	.min_operands = 2,
	.max_operands = 2,
	.run = write_register,
};

const struct object reg_object = {
	.name = "reg",
	.summary = "Registers of an mport, a peer or a switch",
	.verbs = (const struct verb *const[]){ &read_verb, &write_verb, NULL },
};
