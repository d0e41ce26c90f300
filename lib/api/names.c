// SPDX-License-Identifier: MIT
/* Words for states, paths and the reasons for them. */
#include <riovc/riovc.h>

#include <common/base.h>

const char *riovc_state_name(enum riovc_state state)
{
	static const char *const names[] = {
		[RIOVC_UC] = "UC",   [RIOVC_URP] = "URP",   [RIOVC_UBB] = "UBB",
		[RIOVC_NM] = "NM",   [RIOVC_CGST] = "CGST", [RIOVC_HG] = "HG",
		[RIOVC_DEL] = "DEL",
	};

	return (unsigned int)state < ARRAY_SIZE(names) ? names[state] :
							 "unknown";
}

const char *riovc_path_name(enum riovc_path path)
{
	if (path == RIOVC_PATH_DIRECT)
		return "direct";
	return path == RIOVC_PATH_MAILBOX ? "mailbox" : "unknown";
}

const char *riovc_path_reason_text(enum riovc_path_reason reason)
{
	static const char *const texts[] = {
		[RIOVC_REASON_IDLE] =
			"no data has called for the direct path yet",
		[RIOVC_REASON_BEST] = "both ends have the direct path",
		[RIOVC_REASON_CHOSEN] =
			"this end has turned the direct path off",
		[RIOVC_REASON_NO_SERVICE] =
			"this mport's driver has no DMA or no outbound windows",
		[RIOVC_REASON_NO_GRANT] =
			"this user has no grant for the direct path; see `rioctl mport set --grant`",
		[RIOVC_REASON_NO_WINDOW] =
			"this mport has no free outbound window, so only long messages go directly, by DMA",
		[RIOVC_REASON_NO_ROOM] =
			"this mport has no free DMA channel, or no memory",
		[RIOVC_REASON_PEER_DECLINES] =
			"the other end has turned the direct path off, or has none",
		[RIOVC_REASON_PEER_NO_SERVICE] =
			"the other end's mport has no inbound windows for channels",
		[RIOVC_REASON_PEER_NO_GRANT] =
			"the other end's user has no grant for the direct path",
		[RIOVC_REASON_PEER_NO_ROOM] =
			"the other end's inbound windows have no room for this channel's window",
		[RIOVC_REASON_FAILING] =
			"direct writes did not arrive; they will be tried again",
	};

	return (unsigned int)reason < ARRAY_SIZE(texts) ? texts[reason] :
							  "unknown";
}
