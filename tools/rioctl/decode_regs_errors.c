// SPDX-License-Identifier: MIT
/* The registers of the error management block. */
#include <math.h>

#include "lib/decode/packet.h"
#include "tools/common/message.h"
#include "tools/rioctl/decode_reg.h"

#define TOLERANCE 0.34
#define TIME_TO_LIVE_MAX 0.1
#define DISCARD_COUNTS 0xffffff

static char *type_meaning(u32 field, u32 word)
{
	const struct riovc_error_type *type = riovc_port_error(BIT(31) >>
							       field);

	if (!(word & REG_ATTRIBUTES_VALID))
		return format_text("%s, but the capture is not valid",
				   type ? type->name : "reserved");
	return type ? format_text("%s: %s", type->name, type->text) :
		      format_text("reserved");
}

static char *bias_meaning(u32 field, u32 word)
{
	if (!field)
		return format_text("the counter never leaks");
	if (!is_power_of_2(field))
		return format_text("reserved");
	return format_text("tolerates %g errors a second, within %.0f%%",
			   1000 / pow(10, fls(field) - 1), 100 * TOLERANCE);
}

static char *threshold_meaning(u32 field, u32 word)
{
	return field ? format_text("once the counter reaches %u", field) :
		       format_text("never");
}

static char *degraded_meaning(u32 field, u32 word)
{
	const u32 failed = REG_GET(REG_THRESHOLDS_FAILED, word);

	if (failed && field >= failed && word != REG_THRESHOLDS_RESET)
		return format_text("at %u, which must be below failed", field);
	return threshold_meaning(field, word);
}

static char *time_to_live_meaning(u32 field, u32 word)
{
	const double seconds = TIME_TO_LIVE_MAX * field / U16_MAX;

	return field ? reg_duration_range(seconds * (1 - TOLERANCE),
					  seconds * (1 + TOLERANCE)) :
		       format_text("off");
}

static char *discard_meaning(u32 field, u32 word)
{
	return field ? reg_duration_range(6.0 * field / DISCARD_COUNTS,
					  12.0 * field / DISCARD_COUNTS) :
		       format_text("off");
}

static char *transaction_meaning(u32 field, u32 word)
{
	struct riovc_packet packet = {};

	packet_set(&packet, RIOVC_PACKET_FTYPE, field);
	packet_set(&packet, RIOVC_PACKET_TTYPE,
		   REG_GET(REG_LOGICAL_HEADER_TTYPE, word));
	return format_text("%s", riovc_packet_name(&packet));
}

static char *message_meaning(u32 field, u32 word)
{
	if (REG_GET(REG_LOGICAL_HEADER_FTYPE, word) != FTYPE_MESSAGE)
		return NULL;
	return format_text("letter %u, mailbox %u, segment %u",
			   REG_GET(MESSAGE_LETTER, field),
			   REG_GET(MESSAGE_MAILBOX, field),
			   field & MESSAGE_SEGMENT);
}

static const struct reg_bits capture_word[] = {
	FIELD(U32_MAX, "word",
	      .text = "give the attributes and all four to 'rioctl decode capture'"),
	{}
};

static const struct reg_bits id32[] = { FIELD(U32_MAX, "id32"), {} };

const struct reg error_regs[] = {
	{ "Error Management/Hot Swap Extensions Block CAR", "EM_EMHS_CAR",
	  .bits = BITS(FLAG(REG_ERRORS_CAPABILITIES_ABSENT,
			    "no-error-management",
			    "the block has no counters and no captures"),
		       FLAG(REG_ERRORS_CAPABILITIES_HOT_SWAP, "hot-swap",
			    "it reports links that come and go"),
		       FLAG(REG_ERRORS_CAPABILITIES_PORT_FIFO, "port-fifo",
			    "ports queue their captures"),
		       FLAG(REG_ERRORS_CAPABILITIES_LOGICAL_FIFO,
			    "logical-fifo", "logical captures are queued")) },
	{ "Logical/Transport Layer Error Detect CSR",
	  "LTLEDCSR EM_LTL_ERR_DETECT", "ERR_DET", .errors = ERRORS_LOGICAL },
	{ "Logical/Transport Layer Error Enable CSR", "LTLEECSR EM_LTL_ERR_EN",
	  "ERR_EN", .errors = ERRORS_LOGICAL },
	{ "Logical/Transport Layer High Address Capture CSR",
	  "LTLHACCSR EM_LTL_HIADDR_CAP", "H_ADDR_CAPT",
	  .bits = BITS(FIELD(U32_MAX, "address_high",
			     .text = "with 50-bit and 66-bit addresses")) },
	{ "Logical/Transport Layer Address Capture CSR",
	  "LTLACCSR EM_LTL_ADDR_CAP", "ADDR_CAPT",
	  .bits = BITS(
		  FIELD(REG_LOGICAL_ADDRESS_LOW, "address", .in_place = true,
			.text = "or a register's offset, in the low 24 bits"),
		  FIELD(REG_LOGICAL_ADDRESS_XAMSBS, "xamsbs",
			.text = "the address's top two bits")) },
	{ "Logical/Transport Layer Device ID Capture CSR",
	  "LTLDIDCCSR EM_LTL_DEVID_CAP", "ID_CAPT",
	  .bits = BITS(FIELD(REG_LOGICAL_IDS_DESTINATION, "destid"),
		       FIELD(REG_LOGICAL_IDS_SOURCE, "srcid")) },
	{ "Logical/Transport Layer Control Capture CSR",
	  "LTLCCCSR EM_LTL_CTRL_CAP", "CTRL_CAPT",
	  .bits = BITS(FIELD(REG_LOGICAL_HEADER_FTYPE, "ftype",
			     .meaning = transaction_meaning),
		       FIELD(REG_LOGICAL_HEADER_TTYPE, "ttype"),
		       FIELD(REG_LOGICAL_HEADER_MESSAGE, "message",
			     .meaning = message_meaning),
		       FIELD(REG_LOGICAL_HEADER_VENDOR, "vendor")) },
	{ "Logical/Transport Layer Dev32 Destination ID Capture CSR",
	  "EM_LTL_DID32_CAP", .bits = id32 },
	{ "Logical/Transport Layer Dev32 Source ID Capture CSR",
	  "EM_LTL_SID32_CAP", .bits = id32 },
	{ "Port-write Target deviceID CSR", "PWTDIDCSR EM_PW_TGT_DEVID",
	  "PW_TGT_ID",
	  .bits = BITS(FIELD(REG_PORT_WRITE_TARGET_ID, "id"),
		       FLAG(REG_PORT_WRITE_TARGET_DEV16, "dev16",
			    "the id has 16 bits"),
		       FLAG(REG_PORT_WRITE_TARGET_DEV32, "dev32",
			    "the Dev32 target is used")) },
	{ "Packet Time-to-live CSR", "PTTLCSR EM_PKT_TTL",
	  .bits = BITS(FIELD(REG_TIME_TO_LIVE_VALUE, "time_to_live",
			     .meaning = time_to_live_meaning)) },
	{ "Port-write Dev32 Target deviceID CSR", "EM_PW_TGT32_DEVID",
	  .bits = id32 },
	{ "Port-write Transmission Control CSR", "EM_PW_TX_CTRL",
	  .bits = BITS(FLAG(REG_PORT_WRITE_CONTROL_OFF, "port-writes-off",
			    "the device sends no port-writes")) },
	{ "Port n Error Detect CSR", "PnEDCSR EM_Pn_ERR_DETECT", "SPn_ERR_DET",
	  .errors = ERRORS_PORT },
	{ "Port n Error Rate Enable CSR", "PnERECSR EM_Pn_ERRRATE_EN",
	  "SPn_RATE_EN", .errors = ERRORS_PORT },
	{ "Port n Attributes Capture CSR", "PnECACSR EM_Pn_ATTRIB_CAP",
	  "SPn_ERR_ATTR_CAPT SPn_ERR_ATTR_CAPT_DBG0",
	  .bits = BITS(
		  FIELD(REG_ATTRIBUTES_INFO, "info_type",
			.choices =
				"0 packet|2 short control symbol|3 long control symbol|4 the vendor's own|5 64-bit control symbol|6 undefined"),
		  FIELD(REG_ATTRIBUTES_TYPE, "error_type",
			.meaning = type_meaning),
		  FIELD(REG_ATTRIBUTES_VENDOR, "vendor",
			.text = "often a bit for each byte that was a K character"),
		  FLAG(REG_ATTRIBUTES_VALID, "valid",
		       "the capture is locked; write 0 to unlock it")) },
	{ "Port n Capture n CSR", "PnPCSECCSR0 PnPECCSRn EM_Pn_PKT_CAP_n",
	  "SPn_ERR_CAPT_n SPn_ERR_CAPT_DBGn", .bits = capture_word },
	{ "Port n Error Rate CSR", "PnERCSR EM_Pn_ERRRATE", "SPn_ERR_RATE",
	  .bits = BITS(
		  FIELD(REG_RATE_BIAS, "bias", .meaning = bias_meaning),
		  FIELD(REG_RATE_CAP, "cap",
			.choices =
				"0 2 above the failed threshold|1 4 above the failed threshold|2 16 above the failed threshold|3 none"),
		  FIELD(REG_RATE_PEAK, "peak",
			.text = "the most that the counter has held"),
		  FIELD(REG_RATE_COUNTER, "counter",
			.text = "enabled errors, less the leak")) },
	{ "Port n Error Rate Threshold CSR", "PnERTCSR EM_Pn_ERRRATE_TR",
	  "SPn_ERR_THRESH",
	  .bits = BITS(FIELD(REG_THRESHOLDS_FAILED, "failed",
			     .meaning = threshold_meaning),
		       FIELD(REG_THRESHOLDS_DEGRADED, "degraded",
			     .meaning = degraded_meaning)) },
	{ "Port n Link Uninit Discard Timer CSR", "EM_Pn_LINK_UDT",
	  .bits = BITS(FIELD(REG_TIMEOUT_VALUE, "timeout",
			     .meaning = discard_meaning)) },
	{ "Port n FIFO Error Detect CSR", "EM_Pn_FIFO_ERR_DETECT",
	  .errors = ERRORS_PORT },
	{}
};
