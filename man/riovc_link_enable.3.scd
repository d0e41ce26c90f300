riovc_link_enable(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_link_enable, riovc_link_retrain, riovc_link_force_lanes,
riovc_link_force_gbaud, riovc_link_probe, riovc_link_recover, riovc_mport_hold -
set and repair a RapidIO link

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/link.h>

int riovc_link_enable(struct riovc_mport *mport,
    const struct riovc_site *site, int enabled);
int riovc_link_retrain(struct riovc_mport *mport,
    const struct riovc_site *site);
int riovc_link_force_lanes(struct riovc_mport *mport,
    const struct riovc_site *site, int lanes);
int riovc_link_force_gbaud(struct riovc_mport *mport,
    const struct riovc_site *site, double gbaud);
int riovc_link_probe(struct riovc_mport *mport,
    const struct riovc_site *site,
    struct riovc_link_answer *answer);
int riovc_link_recover(struct riovc_mport *mport,
    struct riovc_recovery *recovery);
int riovc_mport_hold(struct riovc_mport *mport, int held);
```

# DESCRIPTION

These calls need *CAP_SYS_RAWIO*, and take a _site_ as *riovc_snapshot_take*(3)
does. A change to a link that maintenance to the site itself crosses may cut
that off for good. Each waits for its accesses, and those that retrain wait a
moment for the link.

*riovc_link_enable*() turns a port on or off. Enabling also lifts a lockout, and
lets more than maintenance pass. *riovc_link_retrain*() takes the link down and
up again.

*riovc_link_force_lanes*() allows no more than 1, 2 or 4 lanes; or
*RIOVC_LANES_ANY*; or with *RIOVC_LANES_REDUNDANT* one lane, and not the first.
*riovc_link_force_gbaud*() allows one rate, or with 0 all that the port
supports.

*riovc_link_probe*() sends a link-request, and no packet across the link.

```
struct riovc_link_answer {
    uint32_t ackid; /* of the packet that it expects */
    uint32_t status; /* of its input: 16 is OK */
    uint32_t requests; /* that it took */
    /* the port has sent that packet, or sends it next */
    uint32_t aligned;
};
```

*riovc_link_recover*() brings both ends' ackIDs into step, has them leave the
stopped states, proves the link, and clears both ends' errors. It holds the
mport meanwhile, and stops data at the near end. Zero _recovery_, and fill in
the fields up to _remedy_. Each remedy ends with those before it.

```
struct riovc_recovery {
    struct riovc_site near; /* the end that can be reached */
    /*
     * A partner that has stopped cannot be read, so its port
     * must be known by then, or that gives -EDESTADDRREQ.
     */
    struct riovc_site partner;
    /* its LP-Serial block; 0 for the usual 0x100 */
    uint32_t partner_block;
    /* its PnPCR, whose other bits must be kept */
    uint32_t partner_pcr;
    uint32_t flags;
    uint32_t remedy;

    uint32_t repaired; /* RIOVC_REPAIRED_* */
    /* packets that the near end had not got across */
    uint32_t discarded;
    uint32_t requests; /* link-requests */
    uint32_t passes;
    uint32_t reserved[4];
};

enum riovc_remedy {
    RIOVC_REMEDY_REALIGN,
    RIOVC_REMEDY_RETRAIN,
    /* the partner, which may be its whole device */
    RIOVC_REMEDY_RESET,
};
```

Its _flags_ are:

*RIOVC_RECOVER_DETOUR*
	Maintenance to the partner comes by another link than this one.

*RIOVC_RECOVER_MAP2*
	The partner has register map II.

*RIOVC_RECOVER_PCR*
	_partner_pcr_ is known, so a Freescale partner's drain can be ended
	unread.

_repaired_ gets any of *RIOVC_REPAIRED_LOCKOUT*, *RIOVC_REPAIRED_DRAIN*,
*RIOVC_REPAIRED_ACKIDS*, *RIOVC_REPAIRED_PARTNER_ACKIDS*, *RIOVC_REPAIRED_INPUT*
and *RIOVC_REPAIRED_FAILED*.

*riovc_mport_hold*() is for a repair of the caller's own. Until it is let go or
the handle is closed, neither the kernel's port-write handler nor the driver's
watcher sends anything through this mport, or writes a register.

# RETURN VALUE

0, or a negative errno.

# ERRORS

Those of *riovc_snapshot_take*(3), and:

*-EBUSY*
	Another handle holds the mport.

*-EDESTADDRREQ*
	The partner cannot be read, and its port number is not known.

*-EHOSTUNREACH*
	The near end is a switch that routes the partner's id elsewhere.

*-EINVAL*
	There is no such width or rate, or a disabled port was to retrain.

*-EIO*
	The link is no better after a few passes.

*-ENETDOWN*
	The link stays down.

*-EOPNOTSUPP*
	The port lacks that width, rate or register.

*-ETIMEDOUT*
	The partner answered no link-request.

# NOTES

One thread at a time may use _mport_.

# SEE ALSO

*riovc_err_new*(3), *riovc_snapshot_take*(3), *riovc*(7), *rioctl-link*(8)

The guide _links.md_.
