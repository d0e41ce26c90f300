/* SPDX-License-Identifier: MIT */
/* The two functions that a control symbol carries. */
#ifndef RIOVC_DECODE_SYMBOL_H
#define RIOVC_DECODE_SYMBOL_H

#include <common/base.h>
#include <riovc/decode.h>

enum stype0 {
	STYPE0_ACCEPTED,
	STYPE0_RETRY,
	STYPE0_NOT_ACCEPTED,
	STYPE0_TIMESTAMP,
	STYPE0_STATUS,
	STYPE0_VC_STATUS,
	STYPE0_LINK_RESPONSE,
	STYPE0_VENDOR,
};

enum stype1 {
	STYPE1_START,
	STYPE1_STOMP,
	STYPE1_END,
	STYPE1_RESTART,
	STYPE1_LINK_REQUEST,
	STYPE1_MULTICAST_EVENT,
	STYPE1_NO_OP = 7,
};

#endif
