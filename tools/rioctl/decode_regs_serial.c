// SPDX-License-Identifier: MIT
/* The registers of the LP-Serial block. */
#include <riovc/decode.h>

#include "tools/common/message.h"
#include "tools/rioctl/decode_reg.h"

#define TIMEOUT_COUNTS 0xffffff
#define TSI721_TICK 188e-9

/* The standard says only that all ones make 3 to 6 seconds. */
static char *timeout_meaning(u32 field, u32 word)
{
	return reg_duration_range(3.0 * field / TIMEOUT_COUNTS,
				  6.0 * field / TIMEOUT_COUNTS);
}

static char *tsi721_timeout_meaning(u32 field, u32 word)
{
	return reg_duration(field * TSI721_TICK);
}

static char *command_meaning(u32 field, u32 word)
{
	return format_text("%s",
			   riovc_symbol_name(RIOVC_SYMBOL_COMMAND, field));
}

static char *status_meaning(u32 field, u32 word)
{
	return format_text("%s",
			   riovc_symbol_name(RIOVC_SYMBOL_PORT_STATUS, field));
}

#define RESPONSE_TIMEOUT                      \
	"Port Response Time-out Control CSR", \
		"PRTOCCSR PORT_RSPTO_CTL_CSR SR_RSP_TO", "SP_RT_CTL"

#define DISCARD                             \
	FLAG(REG_ACKIDS_DISCARD, "discard", \
	     "writing it drops unacknowledged packets")
#define OUTSTANDING(mask)          \
	FIELD(mask, "outstanding", \
	      .text = "the oldest packet that is not acknowledged")
#define OUTBOUND(mask) \
	FIELD(mask, "outbound", .text = "the next packet to send")
#define INBOUND(mask) FIELD(mask, "inbound", .text = "the next packet expected")

#define RATE_BITS(code) (REG_PORT_CONTROL2_1250 >> 2 * ((code)-1))
#define RATE(code, gbaud)                                                     \
	LIST(FLAG(RATE_BITS(code) & REG_PORT_CONTROL2_SUPPORTED,              \
		  gbaud "-supported", "the port can run at " gbaud " Gbaud"), \
	     FLAG(RATE_BITS(code) & REG_PORT_CONTROL2_ENABLED,                \
		  gbaud "-enabled", "the port may run at " gbaud " Gbaud"))

#define STICKY "; write 1 to clear"

static const struct reg_bits port_status[] = {
	FLAG(REG_PORT_STATUS_IDLE2_SUPPORTED, "idle2-supported",
	     "the port can use IDLE2"),
	FLAG(REG_PORT_STATUS_IDLE2_ENABLED, "idle2-enabled",
	     "the port may use IDLE2"),
	FIELD(REG_PORT_STATUS_IDLE, "idle",
	      .choices = "0 IDLE1|2 IDLE2|3 IDLE3"),
	FLAG(REG_PORT_STATUS_FLOW_CONTROL, "flow-control",
	     "the transmitter controls the flow"),
	FLAG(REG_PORT_STATUS_OUTPUT_DROPPED, "output-dropped",
	     "the port discarded a packet" STICKY),
	FLAG(REG_PORT_STATUS_FAILED, "failed",
	     "errors reached the failed threshold" STICKY),
	FLAG(REG_PORT_STATUS_DEGRADED, "degraded",
	     "errors reached the degraded threshold" STICKY),
	FLAG(REG_PORT_STATUS_OUTPUT_RETRY_SEEN, "output-retry-seen",
	     "the partner had no room for a packet" STICKY),
	FLAG(REG_PORT_STATUS_OUTPUT_RETRIED, "output-retried",
	     "the partner asked for a retry, and has taken nothing since"),
	FLAG(REG_PORT_STATUS_OUTPUT_RETRY_STOPPED, "output-retry-stopped",
	     "output has stopped for a retry"),
	FLAG(REG_PORT_STATUS_OUTPUT_ERROR_SEEN, "output-error-seen",
	     "output met an error" STICKY),
	FLAG(REG_PORT_STATUS_OUTPUT_ERROR_STOPPED, "output-error-stopped",
	     "output has stopped for an error; if it stays so, the link needs recovery"),
	FLAG(REG_PORT_STATUS_INPUT_RETRY_STOPPED, "input-retry-stopped",
	     "input has stopped for want of room"),
	FLAG(REG_PORT_STATUS_INPUT_ERROR_SEEN, "input-error-seen",
	     "input met an error" STICKY),
	FLAG(REG_PORT_STATUS_INPUT_ERROR_STOPPED, "input-error-stopped",
	     "input has stopped until the partner sends a link-request"),
	FLAG(REG_PORT_STATUS_PORT_WRITES_OFF, "port-writes-off",
	     "the port sends no port-writes"),
	FLAG(REG_PORT_STATUS_PORT_WRITE_PENDING, "port-write-pending",
	     "the port had cause for a port-write" STICKY),
	FLAG(REG_PORT_STATUS_UNAVAILABLE, "unavailable",
	     "another port has its lanes"),
	FLAG(REG_PORT_STATUS_PORT_ERROR, "port-error",
	     "hardware could not recover, most often from ackIDs that disagree" STICKY),
	FLAG(REG_PORT_STATUS_OK, "port-ok",
	     "the link has trained, and symbols cross it"),
	FLAG(REG_PORT_STATUS_UNINITIALISED, "uninitialised",
	     "the link has not trained"),
	{}
};

static const struct reg_bits port_control[] = {
	FLAG(REG_PORT_CONTROL_SUPPORTS_2X, "supports-2x",
	     "the port can use 2 lanes"),
	FLAG(REG_PORT_CONTROL_SUPPORTS_4X, "supports-4x",
	     "the port can use 4 lanes"),
	FIELD(REG_PORT_CONTROL_TRAINED, "trained_width",
	      .choices = "0 1x|1 1x on the redundant lane|2 4x|3 2x|4 8x|5 16x"),
	FIELD(REG_PORT_CONTROL_OVERRIDE, "width_override",
	      .choices =
		      "0 none|2 1x|3 1x on the redundant lane|5 2x but not 4x|6 4x but not 2x"),
	FLAG(REG_PORT_CONTROL_DISABLE, "disabled",
	     "the port's drivers are off"),
	FLAG(REG_PORT_CONTROL_OUTPUT_ENABLE, "output-enabled",
	     "it sends more than maintenance"),
	FLAG(REG_PORT_CONTROL_INPUT_ENABLE, "input-enabled",
	     "it accepts more than maintenance"),
	FLAG(REG_PORT_CONTROL_CHECKING_OFF, "checking-off",
	     "it looks for no errors"),
	FLAG(REG_PORT_CONTROL_MULTICAST_EVENTS, "multicast-events",
	     "it passes multicast events on"),
	FLAG(REG_PORT_CONTROL_FLOW_CONTROL, "flow-control",
	     "it takes part in flow control"),
	FLAG(REG_PORT_CONTROL_BOUNDARY, "enumeration-boundary",
	     "enumeration stops here"),
	FLAG(REG_PORT_CONTROL_FLOW_ARBITRATION, "flow-arbitration",
	     "it takes part in flow arbitration"),
	FIELD(REG_PORT_CONTROL_WIDE_OVERRIDE, "wide_override",
	      .text = "for 8x and 16x"),
	FIELD(REG_PORT_CONTROL_WIDE_SUPPORT, "wide_support",
	      .text = "for 8x and 16x"),
	FLAG(REG_PORT_CONTROL_STOP_ON_FAILED, "stop-on-failed",
	     "output stops at the failed threshold"),
	FLAG(REG_PORT_CONTROL_DROP_ON_FAILED, "drop-on-failed",
	     "packets are dropped at the failed threshold"),
	FLAG(REG_PORT_CONTROL_LOCKOUT, "lockout",
	     "no packet passes, not even maintenance"),
	FLAG(REG_PORT_CONTROL_SERIAL, "serial", "it is a serial port"),
	{}
};

const struct reg serial_regs[] = {
	{ "Port Link Time-out Control CSR", "PLTOCCSR PORT_LINKTO_CTL_CSR",
	  "SP_LT_CTL",
	  .bits = BITS(FIELD(REG_TIMEOUT_VALUE, "timeout",
			     .meaning = timeout_meaning)) },
	{ RESPONSE_TIMEOUT, .identity = REG_IDENTITY_TSI721,
	  .bits = BITS(FIELD(REG_RESPONSE_TIMEOUT_TSI721, "timeout",
			     .meaning = tsi721_timeout_meaning)) },
	{ RESPONSE_TIMEOUT, .bits = BITS(FIELD(REG_TIMEOUT_VALUE, "timeout",
					       .meaning = timeout_meaning)) },
	{ "Port General Control CSR", "GCCSR PGCCSR PORT_GEN_CTL_CSR",
	  "SP_GEN_CTL",
	  .bits = BITS(FLAG(REG_GENERAL_CONTROL_HOST, "host",
			    "it enumerates the fabric"),
		       FLAG(REG_GENERAL_CONTROL_MASTER, "master-enabled",
			    "it may send requests"),
		       FLAG(REG_GENERAL_CONTROL_DISCOVERED, "discovered",
			    "a host has found it")) },
	{ "Port n Link Maintenance Request CSR",
	  "PnLMREQCSR PORT_n_MNT_REQ_CSR", "SPn_LM_REQ",
	  .bits = BITS(FIELD(REG_LINK_REQUEST_COMMAND, "command",
			     .meaning = command_meaning)) },
	{ "Port n Link Maintenance Response CSR",
	  "PnLMRESPCSR PORT_n_MNT_RSP_CSR", "SPn_LM_RESP",
	  .bits = BITS(FLAG(REG_LINK_RESPONSE_VALID, "valid",
			    "the partner has answered; reading clears this"),
		       FIELD(REG_LINK_RESPONSE_IDLE3_STATUS, "idle3_status"),
		       FIELD(REG_LINK_RESPONSE_ACKID, "ackid",
			     .text = "that the partner expects next"),
		       FIELD(REG_LINK_RESPONSE_STATUS, "status",
			     .meaning = status_meaning)) },
	{ "Port n Local ackID CSR", "PnLASCSR PORT_n_ACK_STS_CSR",
	  "SPn_ACKID_STAT",
	  .bits = BITS(DISCARD, INBOUND(REG_ACKIDS_INBOUND),
		       OUTSTANDING(REG_ACKIDS_OUTSTANDING),
		       OUTBOUND(REG_ACKIDS_OUTBOUND)) },
	{ "Port n Control 2 CSR", "PnCCSR2 PORT_n_CTL2_CSR", "SPn_CTL2",
	  .bits = BITS(
		  FIELD(REG_PORT_CONTROL2_RATE, "rate",
			.choices =
				"0 none|1 1.25 Gbaud|2 2.5 Gbaud|3 3.125 Gbaud|4 5 Gbaud|5 6.25 Gbaud|6 10.3125 Gbaud|7 12.5 Gbaud"),
		  FLAG(REG_PORT_CONTROL2_AUTO_SUPPORTED, "auto-supported",
		       "the port can find its partner's rate"),
		  FLAG(REG_PORT_CONTROL2_AUTO_ENABLED, "auto-enabled",
		       "the port finds its partner's rate"),
		  RATE(1, "1.25"), RATE(2, "2.5"), RATE(3, "3.125"),
		  RATE(4, "5"), RATE(5, "6.25"), RATE(6, "10.3125"),
		  RATE(7, "12.5")) },
	{ "Port n Error and Status CSR", "PnESCSR PORT_n_ERR_STS_CSR",
	  "SPn_ERR_STAT", .bits = port_status },
	{ "Port n Control CSR", "PnCCSR PORT_n_CTL_CSR", "SPn_CTL",
	  .bits = port_control },
	{ "Port n Outbound ackID CSR", "PORT_n_OB_ACK_CSR",
	  .bits = BITS(DISCARD, OUTSTANDING(REG_ACKIDS_OUT_OUTSTANDING),
		       OUTBOUND(REG_ACKIDS_OUT_OUTBOUND)) },
	{ "Port n Inbound ackID CSR", "PORT_n_IB_ACK_CSR",
	  .bits = BITS(INBOUND(REG_ACKIDS_IN_INBOUND)) },
	{}
};
