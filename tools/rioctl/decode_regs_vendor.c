// SPDX-License-Identifier: MIT
/* Freescale's own registers, and those of TI's peripheral. */
#include <stdio.h>
#include <stdlib.h>

#include "lib/decode/packet.h"
#include "tools/common/message.h"
#include "tools/rioctl/decode_reg.h"

/* Of an MSC8251 whose OCN runs at 333 MHz, with RPTE at 41. */
#define LIFETIME_TICK 252.25e-9
#define LSU_COUNT_MAX 4096

#define DOUBTFUL(bits, ...) FIELD(bits, __VA_ARGS__, .unconfirmed = true)

const struct lsu_code lsu_codes[LSU_CODES] = {
	{ "done", "the transfer completed", NULL, REG_TI_LSU_ICSR_DONE, false },
	{ "response-timeout", "a response did not come in time",
	  "no route either way, no device with that id, or a stopped link",
	  REG_TI_LSU_ICSR_TIMEOUT, false },
	{ "xoff", "the flow is paused",
	  "a congested device sent XOFF, and no XON since",
	  REG_TI_LSU_ICSR_XOFF, true },
	{ "error-response", "the peer answered ERROR",
	  "it has no window at that address, or refuses the request",
	  REG_TI_LSU_ICSR_ERROR, true },
	{ "invalid-request", "the request is unsupported or invalid",
	  "a bad packet type, size of id or alignment in the LSU's registers",
	  REG_TI_LSU_ICSR_INVALID, true },
	{ "dma-error", "the DSP's own memory could not be reached",
	  "a bad address in REG2", REG_TI_LSU_ICSR_DMA, false },
	{ "retry", "a doorbell got RETRY, or an atomic was refused",
	  "the peer is busy; send it again", REG_TI_LSU_ICSR_RETRY, false },
	{ "no-credit",
	  "there was no outbound credit; on KeyStone, it was cancelled",
	  "the port is down, stopped or congested", REG_TI_LSU_ICSR_NO_CREDIT,
	  false },
};

static char *limit_meaning(u32 field, u32 word)
{
	return field ? format_text("%u retries in a row", field) :
		       format_text("off");
}

static char *lifetime_meaning(u32 field, u32 word)
{
	char *time, *text;

	if (!field)
		return format_text("off");
	time = reg_duration(field * LIFETIME_TICK);
	text = format_text("%s, with an MSC8251's usual tick", time);
	free(time);
	return text;
}

static char *lanes_meaning(u32 field, u32 word)
{
	char lanes[sizeof(" 0 1 2 3")] = "";

	if (!field)
		return format_text("off");
	if (word & REG_FSL_SLEICR_TOGETHER)
		return format_text("all lanes together");
	for (int lane = 0; lane < 4; lane++)
		if (word & (REG_FSL_SLEICR_LANE0 >> lane))
			sprintf(strchr(lanes, '\0'), " %d", lane);
	return format_text("errors go into lane%s%s",
			   is_power_of_2(field) ? "" : "s", lanes);
}

static char *range_meaning(u32 field, u32 word)
{
	return format_text("up to %u characters between errors",
			   field * REG_FSL_SLEICR_CHARACTERS);
}

static char *count_meaning(u32 field, u32 word)
{
	return format_text("%u bytes", field ?: LSU_COUNT_MAX);
}

static char *command_meaning(u32 field, u32 word)
{
	struct riovc_packet packet = {};

	packet_set(&packet, RIOVC_PACKET_FTYPE, field);
	packet_set(&packet, RIOVC_PACKET_TTYPE, word & REG_TI_LSU_TTYPE);
	return format_text("%s", riovc_packet_name(&packet));
}

static char *code_meaning(u32 field, u32 word)
{
	if (word & REG_TI_LSU_BUSY)
		return format_text("none yet");
	if (field >= LSU_CODES)
		return format_text("reserved");
	return format_text("%s: %s", lsu_codes[field].name,
			   lsu_codes[field].text);
}

static char *doorbell_meaning(u32 field, u32 word)
{
	return format_text("of DOORBELL%u_ICSR",
			   REG_GET(REG_TI_INFO_REGISTER, word));
}

#define SYNC(lane)                                       \
	DOUBTFUL(BIT(31 - (lane)), "lane" #lane "-sync", \
		 .text = "lane " #lane " has been in step")

#define LSU_BIT(unit, bit) ((u32)(bit) << 8 * ((unit)-1))
#define LSU_CAUSE(unit, bit, cause, doubt) \
	FIELD(LSU_BIT(unit, bit), "lsu" #unit "-" cause, .unconfirmed = (doubt))
#define LSU_CAUSES(unit)                                                     \
	LIST(LSU_CAUSE(unit, REG_TI_LSU_ICSR_DONE, "done", false),           \
	     LSU_CAUSE(unit, REG_TI_LSU_ICSR_ERROR, "error-response", true), \
	     LSU_CAUSE(unit, REG_TI_LSU_ICSR_XOFF, "xoff", true),            \
	     LSU_CAUSE(unit, REG_TI_LSU_ICSR_INVALID, "invalid-request",     \
		       true),                                                \
	     LSU_CAUSE(unit, REG_TI_LSU_ICSR_TIMEOUT, "response-timeout",    \
		       false),                                               \
	     LSU_CAUSE(unit, REG_TI_LSU_ICSR_DMA, "dma-error", false),       \
	     LSU_CAUSE(unit, REG_TI_LSU_ICSR_RETRY, "retry", false),         \
	     LSU_CAUSE(unit, REG_TI_LSU_ICSR_NO_CREDIT, "no-credit", false))

#define NUMBERED(what, n) FLAG(BIT(n), what #n, NULL)
#define SIXTEEN(what)                                                    \
	LIST(NUMBERED(what, 0), NUMBERED(what, 1), NUMBERED(what, 2),    \
	     NUMBERED(what, 3), NUMBERED(what, 4), NUMBERED(what, 5),    \
	     NUMBERED(what, 6), NUMBERED(what, 7), NUMBERED(what, 8),    \
	     NUMBERED(what, 9), NUMBERED(what, 10), NUMBERED(what, 11),  \
	     NUMBERED(what, 12), NUMBERED(what, 13), NUMBERED(what, 14), \
	     NUMBERED(what, 15))

#define ROUTE(n) \
	FIELD(0xfU << 4 * (n), "source" #n, .text = "its interrupt line")
#define PORT_ERROR(n)                                            \
	FLAG(REG_TI_ERROR_ICSR_PORT0 << (n), "port" #n "-error", \
	     "port " #n " has an error")

const struct reg vendor_regs[] = {
	{ "Error/Port-Write Interrupt Status Register", "EPWISR",
	  .bits = BITS(FLAG(REG_FSL_EPWISR_PORT0, "port0",
			    "the first port has an error"),
		       FLAG(REG_FSL_EPWISR_PORT1, "port1",
			    "the second port has an error"),
		       FLAG(REG_FSL_EPWISR_MESSAGE_UNIT, "message-unit",
			    "the message unit has an error"),
		       FLAG(REG_FSL_EPWISR_PORT_WRITE, "port-write",
			    "a port-write has come")) },
	{ "Logical Retry Error Threshold Configuration Register", "LRETCR",
	  .bits = BITS(DOUBTFUL(REG_FSL_LRETCR_LIMIT, "limit",
				.text = "of RETRY responses in a row")) },
	{ "Physical Retry Error Threshold Configuration Register", "PRETCR",
	  .bits = BITS(FIELD(REG_FSL_PRETCR_LIMIT, "limit",
			     .meaning = limit_meaning)) },
	{ "Port n Alternate Device ID CSR", "PnADIDCSR",
	  .bits = BITS(FLAG(REG_FSL_ADIDCSR_ENABLE, "enabled",
			    "the port answers to this id too"),
		       FIELD(REG_FSL_ADIDCSR_ID, "id8")) },
	{ "Port n Accept-All Configuration Register", "PnAACR PnPTAACR",
	  .bits = BITS(FLAG(REG_FSL_AACR_ACCEPT_ALL, "accept-all",
			    "packets for any id are accepted")) },
	{ "Port n Logical Outbound Packet Time-to-Live Configuration Register",
	  "PnLOPTTLCR",
	  .bits = BITS(DOUBTFUL(REG_FSL_LOPTTLCR_VALUE, "time_to_live",
				.meaning = lifetime_meaning)) },
	{ "Port n Implementation Error CSR", "PnIECSR",
	  .bits = BITS(FLAG(REG_FSL_IECSR_RETRY_LIMIT, "retry-limit",
			    "link retries reached PRETCR; write 1 to clear")) },
	{ "Port n Physical Configuration Register", "PnPCR",
	  .bits = BITS(FLAG(
		  REG_FSL_PCR_DRAIN, "output-drain",
		  "OBDEN: output is discarded until software clears this")) },
	{ "Port n Serial Link CSR", "PnSLCSR",
	  .bits = BITS(SYNC(0), SYNC(1), SYNC(2), SYNC(3),
		       DOUBTFUL(REG_FSL_SLCSR_ALIGNED, "aligned",
				.text = "the lanes have been aligned")) },
	{ "Port n Serial Link Error Injection Configuration Register",
	  "PnSLEICR",
	  .bits = BITS(DOUBTFUL(REG_FSL_SLEICR_LANES, "lanes",
				.meaning = lanes_meaning),
		       DOUBTFUL(REG_FSL_SLEICR_RANGE, "range",
				.meaning = range_meaning)) },

	{ "Peripheral Settings Control Register", .ti_names = "PER_SET_CNTL",
	  .bits = BITS(FLAG(REG_TI_SETTINGS_ANY_ID, "log-tgt-id-dis",
			    "the logical layer accepts any id"),
		       FLAG(REG_TI_SETTINGS_BOOT_COMPLETE, "boot-complete",
			    "firmware has set the peripheral up")) },
	{ "RapidIO DEVICEIDn Register", .ti_names = "DEVICEID_REGn",
	  .bits = BITS(FIELD(REG_BASE_ID_8, "id8"),
		       FIELD(REG_BASE_ID_16, "id16")) },
	{ "Packet Forwarding Register n for 16-bit Device IDs",
	  .ti_names = "PF_16B_CNTLn",
	  .bits = BITS(FIELD(REG_TI_FORWARD_16_UPPER, "upper"),
		       FIELD(REG_TI_FORWARD_16_LOWER, "lower")) },
	{ "Packet Forwarding Register n for 8-bit Device IDs",
	  .ti_names = "PF_8B_CNTLn",
	  .bits = BITS(FIELD(REG_TI_FORWARD_PORT, "port",
			     .text = "for ids of both sizes"),
		       FIELD(REG_TI_FORWARD_8_UPPER, "upper"),
		       FIELD(REG_TI_FORWARD_8_LOWER, "lower")) },
	{ "DOORBELLn Interrupt Condition Status Register",
	  .ti_names = "DOORBELLn_ICSR DOORBELLn_ICCR",
	  .bits = BITS(SIXTEEN("doorbell")) },
	{ "Doorbell Info", .ti_names = "DRBLL_INFO",
	  .bits = BITS(FIELD(REG_TI_INFO_REGISTER, "register"),
		       FIELD(REG_TI_INFO_BIT, "bit",
			     .meaning = doorbell_meaning)) },
	{ "CPPI Interrupt Condition Status Register",
	  .ti_names = "RX_CPPI_ICSR RX_CPPI_ICCR TX_CPPI_ICSR TX_CPPI_ICCR",
	  .bits = BITS(SIXTEEN("queue")) },
	{ "LSU Interrupt Condition Status Register",
	  .ti_names = "LSU_ICSR LSU_ICCR",
	  .bits = BITS(LSU_CAUSES(1), LSU_CAUSES(2), LSU_CAUSES(3),
		       LSU_CAUSES(4)) },
	{ "Error, Reset and Special Event Interrupt Condition Status Register",
	  .ti_names = "ERR_RST_EVNT_ICSR ERR_RST_EVNT_ICCR",
	  .bits = BITS(FLAG(REG_TI_ERROR_ICSR_RESET, "reset",
			    "a partner asked for a reset"),
		       PORT_ERROR(0), PORT_ERROR(1), PORT_ERROR(2),
		       PORT_ERROR(3),
		       FLAG(REG_TI_ERROR_ICSR_LOGICAL, "logical-capture",
			    "ERR_DET has captured an error"),
		       FLAG(REG_TI_ERROR_ICSR_PORT_WRITE, "port-write",
			    "a port-write has come"),
		       FLAG(REG_TI_ERROR_ICSR_MULTICAST, "multicast-event",
			    "a multicast event has come")) },
	{ "Interrupt Condition Routing Register",
	  .ti_names =
		  "DOORBELLn_ICRRn RX_CPPI_ICRRn TX_CPPI_ICRRn LSU_ICRRn ERR_RST_EVNT_ICRRn",
	  .bits = BITS(ROUTE(7), ROUTE(6), ROUTE(5), ROUTE(4), ROUTE(3),
		       ROUTE(2), ROUTE(1), ROUTE(0)) },
	{ "Interrupt Rate Control Register", .ti_names = "INTDSTn_RATE_CNTL",
	  .bits = BITS(FIELD(
		  U32_MAX, "count",
		  .text = "it counts down, and writing it arms the line again")) },
	{ "LSUn Control Register 0", .ti_names = "LSUn_REG0",
	  .bits = BITS(FIELD(U32_MAX, "address_high")) },
	{ "LSUn Control Register 1", .ti_names = "LSUn_REG1",
	  .bits = BITS(FIELD(U32_MAX, "address", .text = "on the fabric")) },
	{ "LSUn Control Register 2", .ti_names = "LSUn_REG2",
	  .bits = BITS(FIELD(U32_MAX, "dsp_address")) },
	{ "LSUn Control Register 3", .ti_names = "LSUn_REG3",
	  .bits = BITS(
		  FIELD(REG_TI_LSU_COUNT, "count", .meaning = count_meaning)) },
	{ "LSUn Control Register 4", .ti_names = "LSUn_REG4",
	  .bits = BITS(FIELD(REG_TI_LSU_PORT, "port"),
		       FIELD(REG_TI_LSU_PRIO, "prio"),
		       FIELD(REG_TI_LSU_XAMSBS, "xamsbs",
			     .text = "the address's top two bits"),
		       FIELD(REG_TI_LSU_ID_SIZE, "id_size",
			     .choices = "0 8 bits|1 16 bits"),
		       FIELD(REG_TI_LSU_DESTID, "destid"),
		       FLAG(REG_TI_LSU_INTERRUPT, "interrupt",
			    "completion sets LSU_ICSR")) },
	{ "LSUn Control Register 5", .ti_names = "LSUn_REG5",
	  .bits = BITS(FIELD(REG_TI_LSU_INFO, "info", .text = "of a doorbell"),
		       FIELD(REG_TI_LSU_HOPS, "hops"),
		       FIELD(REG_TI_LSU_FTYPE, "ftype",
			     .meaning = command_meaning),
		       FIELD(REG_TI_LSU_TTYPE, "ttype")) },
	{ "LSUn Control Register 6", .ti_names = "LSUn_REG6",
	  .bits = BITS(FIELD(REG_TI_LSU_CODE, "code", .meaning = code_meaning),
		       FLAG(REG_TI_LSU_BUSY, "busy",
			    "the transfer is under way")) },
	{ "Port IP Mode CSR", .ti_names = "SP_IP_MODE",
	  .bits = BITS(
		  FLAG(REG_TI_IP_MODE_PORTS, "port-mode",
		       "the mode of the ports"),
		  DOUBTFUL(
			  REG_TI_IP_MODE_FILTERS, "disables",
			  .text = "PW_DIS, SRC_TGT_ID_DIS and F8_TGT_ID_DIS, in an order that is not known")) },
	{ "KeyStone Port n Transport Layer Control Register",
	  .ti_names = "TLM_SPn_CONTROL",
	  .bits = BITS(FLAG(REG_TI_KEYSTONE_ANY_ID, "tgt-id-dis",
			    "packets for any id are accepted"),
		       FLAG(REG_TI_KEYSTONE_MAINTENANCE_ANY_ID, "mtc-tgt-id-dis",
			    "maintenance for any id is accepted")) },
	{}
};
