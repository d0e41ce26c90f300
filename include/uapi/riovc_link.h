/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * Link health: what the driver, the library and programs all speak of. It is
 * installed as <riovc/riovc_link.h>. Values are only ever added, and these
 * structures keep their sizes.
 */
#ifndef _UAPI_RIOVC_LINK_H
#define _UAPI_RIOVC_LINK_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define RIOVC_SITE_REMOTE (1U << 0) /* else @destid and @hops are unused */

/* As a @port: the mport's own, or that by which the access enters the device. */
#define RIOVC_PORT_ENTRY 0xff

/* A port, as one mport reaches it. */
struct riovc_site {
	__u32 flags;
	__u16 destid;
	__u8 hops;
	__u8 port;
};

/* The registers of a snapshot, with Freescale's names for them. */
enum riovc_snap {
	RIOVC_SNAP_IDENTITY,
	RIOVC_SNAP_FEATURES,
	RIOVC_SNAP_PORT_INFO,
	RIOVC_SNAP_BASE_ID,
	RIOVC_SNAP_TAG,

	/* No registers: a feature block's offset << 16 | its id. */
	RIOVC_SNAP_SERIAL_BLOCK,
	RIOVC_SNAP_ERROR_BLOCK,

	RIOVC_SNAP_LINK_TIMEOUT, /* PLTOCCSR */
	RIOVC_SNAP_RESPONSE_TIMEOUT, /* PRTOCCSR */
	RIOVC_SNAP_GENERAL_CONTROL, /* GCCSR */
	RIOVC_SNAP_ACKIDS, /* PnLASCSR, in register map I */
	RIOVC_SNAP_ACKIDS_OUT, /* these two in map II */
	RIOVC_SNAP_ACKIDS_IN,
	RIOVC_SNAP_CONTROL2,
	RIOVC_SNAP_STATUS, /* PnESCSR */
	RIOVC_SNAP_CONTROL, /* PnCCSR */

	RIOVC_SNAP_DETECT, /* PnEDCSR */
	RIOVC_SNAP_RATE_ENABLE, /* PnERECSR */
	RIOVC_SNAP_ATTRIBUTES, /* PnECACSR */
	RIOVC_SNAP_CAPTURE0, /* these four only while the capture is valid */
	RIOVC_SNAP_CAPTURE1,
	RIOVC_SNAP_CAPTURE2,
	RIOVC_SNAP_CAPTURE3,
	RIOVC_SNAP_RATE, /* PnERCSR */
	RIOVC_SNAP_THRESHOLDS, /* PnERTCSR */

	RIOVC_SNAP_LOGICAL_DETECT, /* LTLEDCSR */
	RIOVC_SNAP_LOGICAL_ENABLE, /* LTLEECSR */
	RIOVC_SNAP_LOGICAL_ADDRESS_HIGH, /* these four likewise */
	RIOVC_SNAP_LOGICAL_ADDRESS, /* LTLACCSR */
	RIOVC_SNAP_LOGICAL_IDS, /* LTLDIDCCSR */
	RIOVC_SNAP_LOGICAL_HEADER, /* LTLCCCSR */
	RIOVC_SNAP_PORT_WRITE_TARGET,
	RIOVC_SNAP_TIME_TO_LIVE, /* of a switch */

	/* Only Freescale has these. */
	RIOVC_SNAP_EPWISR,
	RIOVC_SNAP_LRETCR,
	RIOVC_SNAP_PRETCR,
	RIOVC_SNAP_AACR,
	RIOVC_SNAP_LOPTTLCR,
	RIOVC_SNAP_IECSR,
	RIOVC_SNAP_PCR,
	RIOVC_SNAP_SLCSR,
	RIOVC_SNAP_SLEICR,

	RIOVC_SNAP_INBOUND_ID, /* of a local Tsi721 */
};

#define RIOVC_SNAP_MAX 64

/* One port's registers. To take one changes none, and unlocks no capture. */
struct riovc_snapshot {
	__aligned_u64 time; /* nanoseconds since the epoch */
	__aligned_u64 present; /* a bit for each register; the others are 0 */
	struct riovc_site site; /* never with RIOVC_PORT_ENTRY */
	__u32 regs[RIOVC_SNAP_MAX];
};

#define RIOVC_RATES_ENABLE (1U << 0)
#define RIOVC_RATES_RATE (1U << 1)
#define RIOVC_RATES_THRESHOLDS (1U << 2)

/* Write the registers in @mask. Then all three hold what reads back. */
struct riovc_rates {
	struct riovc_site site;
	__u32 mask;
	__u32 enable; /* PnERECSR */
	__u32 rate; /* PnERCSR */
	__u32 thresholds; /* PnERTCSR */
};

/* What an event is about. It may have several of these. */
#define RIOVC_CAUSE_LINK_DOWN (1U << 0)
#define RIOVC_CAUSE_LINK_UP (1U << 1)
#define RIOVC_CAUSE_DEGRADED (1U << 2)
#define RIOVC_CAUSE_FAILED (1U << 3)
#define RIOVC_CAUSE_STOPPED (1U << 4) /* error-stopped, or a port error */
#define RIOVC_CAUSE_RESUMED (1U << 5) /* no longer */
#define RIOVC_CAUSE_DROPPED (1U << 6) /* output packets */
#define RIOVC_CAUSE_ERRORS (1U << 7) /* PnEDCSR has a new bit */
#define RIOVC_CAUSE_CAPTURE (1U << 8)
#define RIOVC_CAUSE_LOGICAL (1U << 9) /* a logical or transport error */
#define RIOVC_CAUSE_RETRY_LIMIT (1U << 10)
#define RIOVC_CAUSE_PORT_WRITE (1U << 11) /* @port_write holds it */
#define RIOVC_CAUSE_SILENT (1U << 12) /* a watched port does not answer */
#define RIOVC_CAUSE_ANSWERS (1U << 13) /* it does again */

/* The port's errors have been cleared since. */
#define RIOVC_EVENT_CLEARED (1U << 0)
/* A port-write came from a device that the driver cannot reach. */
#define RIOVC_EVENT_NO_SITE (1U << 1)

struct riovc_link_event {
	__aligned_u64 sequence; /* counts each mport's events from 1 */
	/* By the rate limit, so far. They have no number. */
	__aligned_u64 dropped;
	__u32 mport;
	__u32 causes;
	__u32 flags;
	__u32 reserved;
	__u32 port_write[4];
	struct riovc_snapshot snapshot; /* has a time, even with no register */
};

#define RIOVC_POLL_NEVER 0 /* only its port-writes lead to a snapshot */
#define RIOVC_POLL_MS_MIN 10
#define RIOVC_POLL_MS_DEFAULT 100
#define RIOVC_POLL_MS_MAX 3600000

#define RIOVC_WATCH_WHILE_OPEN (1U << 0) /* else it outlasts the file */
/* Take back this file's request or, if it has made none, the lasting one. */
#define RIOVC_WATCH_END (1U << 1)

/* A port is polled at the shortest interval that its requests ask for. */
struct riovc_watch {
	struct riovc_site site;
	__u32 interval_ms;
	__u32 flags;
};

struct riovc_hold {
	__u32 held; /* 0 or 1 */
	__u32 reserved;
};

#define RIOVC_INJECT_MS_MAX 3600000

struct riovc_inject {
	struct riovc_site site;
	__u32 value; /* for PnSLEICR */
	__u32 ms;
};

/* On /dev/riovcN, by the rules of its other ioctls. All need CAP_SYS_RAWIO. */
#define RIOVC_IOC_LINK(direction, number, type) direction(0xb9, number, type)

/* Takes the site. */
#define RIOVC_IOC_SNAPSHOT RIOVC_IOC_LINK(_IOWR, 0x70, struct riovc_snapshot)
#define RIOVC_IOC_RATES RIOVC_IOC_LINK(_IOWR, 0x71, struct riovc_rates)
#define RIOVC_IOC_WATCH RIOVC_IOC_LINK(_IOW, 0x72, struct riovc_watch)
/* Gives the oldest event after @sequence that the history has, or ENOENT. */
#define RIOVC_IOC_EVENT RIOVC_IOC_LINK(_IOWR, 0x73, struct riovc_link_event)
#define RIOVC_IOC_FORGET RIOVC_IOC_LINK(_IOW, 0x74, struct riovc_snapshot)
#define RIOVC_IOC_HOLD RIOVC_IOC_LINK(_IOW, 0x75, struct riovc_hold)
#define RIOVC_IOC_INJECT RIOVC_IOC_LINK(_IOW, 0x76, struct riovc_inject)

#endif
