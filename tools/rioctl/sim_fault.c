// SPDX-License-Identifier: MIT
/* rioctl sim fault: what can be made to go wrong on a simulated link. */
#include <math.h>
#include <strings.h>

#include "tools/common/message.h"
#include "tools/rioctl/sim.h"

static double drop = -1;
static double duplicate = -1;
static double drop_doorbells = -1;
static double retries = -1;
static u64 seed = UNSET;
static u64 crc_errors = UNSET;
static u64 crc_rate = UNSET;
static u64 crc_pattern = UNSET;
static const char *crc_source;
static u64 symbol_errors = UNSET;
static u64 lanes_lost = UNSET;
static u64 lose_link_requests = UNSET;
static u64 unsolicited = UNSET;
static u64 port_writes = UNSET;
static u64 interrupts = UNSET;
static u64 answers = UNSET;
static u64 byte_order = UNSET;

/* These give @bit if the option was given, and else 0. */
static u32 take_number(u64 option, u32 *field, u32 bit)
{
	if (option == UNSET)
		return 0;
	*field = option;
	return bit;
}

static u32 take_odds(double option, u32 *field, u32 bit)
{
	return option < 0 ?
		       0 :
		       take_number(lround(option * MODEL_CERTAIN), field, bit);
}

static int parse_source(u64 *id)
{
	*id = crc_source ? MODEL_NONE : UNSET;
	if (!crc_source || !strcasecmp(crc_source, "any") ||
	    (value_is_number(crc_source, id) && *id <= U16_MAX))
		return STATUS_DONE;
	return complain(
		STATUS_USAGE,
		"--crc-source is an id of up to 16 bits or 'any', not '%s'",
		crc_source);
}

static int set_fault(char **operands)
{
	struct model_request request = { .command = MODEL_FAULT };
	struct model_fault *fault = &request.fault;
	u64 source;

	if (parse_source(&source))
		return STATUS_USAGE;
	fault->mask =
		take_odds(drop, &fault->drop, MODEL_FAULT_DROP) |
		take_odds(duplicate, &fault->dup, MODEL_FAULT_DUP) |
		take_odds(drop_doorbells, &fault->drop_doorbells,
			  MODEL_FAULT_DROP_DOORBELLS) |
		take_odds(retries, &fault->retries, MODEL_FAULT_RETRIES) |
		take_number(seed, &fault->seed, MODEL_FAULT_SEED) |
		take_number(crc_errors, &fault->crc_errors,
			    MODEL_FAULT_CRC_ERRORS) |
		take_number(crc_rate, &fault->crc_rate, MODEL_FAULT_CRC_RATE) |
		take_number(crc_pattern, &fault->crc_pattern,
			    MODEL_FAULT_CRC_PATTERN) |
		take_number(source, &fault->crc_source,
			    MODEL_FAULT_CRC_SOURCE) |
		take_number(symbol_errors, &fault->symbol_errors,
			    MODEL_FAULT_SYMBOL_ERRORS) |
		take_number(lanes_lost, &fault->lanes_lost,
			    MODEL_FAULT_LANES_LOST) |
		take_number(lose_link_requests, &fault->lose_link_requests,
			    MODEL_FAULT_LOSE_LINK_REQUESTS) |
		take_number(unsolicited, &fault->unsolicited,
			    MODEL_FAULT_UNSOLICITED) |
		take_number(port_writes, &fault->port_writes,
			    MODEL_FAULT_PORT_WRITES) |
		take_number(interrupts, &fault->interrupts,
			    MODEL_FAULT_INTERRUPTS) |
		take_number(answers, &fault->answers, MODEL_FAULT_ANSWERS) |
		take_number(byte_order, &fault->byte_order,
			    MODEL_FAULT_BYTE_ORDER);
	if (!fault->mask)
		return complain(
			STATUS_USAGE,
			"sim fault needs --drop, --dup, --crc-errors or another fault; see its --help");
	return sim_control_port(operands[0], &request);
}

static const struct setting settings[] = {
	{ "drop", "P", "lose this fraction, from 0 to 1", VALUE_FRACTION,
	  .value = &drop },
	{ "dup", "P", "deliver this fraction twice", VALUE_FRACTION,
	  .value = &duplicate },
	{ "drop-doorbells", "P", "lose this fraction of doorbells alone",
	  VALUE_FRACTION, .value = &drop_doorbells },
	{ "crc-errors", "N", "corrupt the next N packets, resent ones too",
	  VALUE_NUMBER, .value = &crc_errors, .max = MODEL_FAULTS_MAX },
	{ "crc-rate", "R", "corrupt R packets a second, while they flow",
	  VALUE_NUMBER, .value = &crc_rate, .max = MODEL_FAULTS_MAX },
	/* In the order of enum model_pattern. */
	{ "crc-pattern", "any|counting|fixed|random",
	  "corrupt only such payloads", VALUE_CHOICE, .value = &crc_pattern },
	{ "crc-source", "ID|any", "corrupt only packets from this id",
	  VALUE_TEXT, .value = &crc_source },
	{ "symbol-errors", "N", "corrupt N control symbols now", VALUE_NUMBER,
	  .value = &symbol_errors, .max = MODEL_FAULTS_MAX },
	{ "lanes-lost", "N", "break N lanes", VALUE_NUMBER,
	  .value = &lanes_lost, .max = 4 },
	{ "retries", "P", "answer this fraction of packets with a retry",
	  VALUE_FRACTION, .value = &retries },
	{ "lose-link-requests", "N", "lose N link-requests or link-responses",
	  VALUE_NUMBER, .value = &lose_link_requests, .max = MODEL_FAULTS_MAX },
	{ "unsolicited", "N", "send this endpoint N stray responses",
	  VALUE_NUMBER, .value = &unsolicited, .max = MODEL_FAULTS_MAX },
	{ "port-writes", "N", "make the device send N port-writes",
	  VALUE_NUMBER, .value = &port_writes, .max = MODEL_FAULTS_MAX },
	/* In the order of enum model_interrupts. */
	{ "interrupts", "normal|silent|storm", "an mport's receive interrupts",
	  VALUE_CHOICE, .value = &interrupts },
	/* In the order of enum model_answers. */
	{ "answers", "any|own-id|none", "which maintenance the device answers",
	  VALUE_CHOICE, .value = &answers },
	/* In the order of enum model_byte_order. */
	{ "byte-order", "big|little",
	  "of a DSP's registers, to reads and writes", VALUE_CHOICE,
	  .value = &byte_order },
	{ "seed", "N", "start the random choices from this", VALUE_NUMBER,
	  .value = &seed, .max = U32_MAX },
	{}
};

const struct verb sim_fault_verb = {
	.name = "fault",
	.operands = "NODE/PORT",
	.summary = "Make a link lose, repeat or damage traffic",
	.details =
		"Drops and duplicates strike each message, doorbell and packet, both ways,\n"
		"without a report. Errors strike what arrives at the port and show in the error\n"
		"registers, and the link then sends it again.\n"
		"What is not given stays as it was; 0 ends a fault.",
	.settings = { settings },
	.min_operands = 1,
	.max_operands = 1,
	.run = set_fault,
};
