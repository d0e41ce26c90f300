riovc_mport_open(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_mport_open, riovc_mport_close, riovc_mport_index, riovc_mport_set_id,
riovc_mport_set_mailbox, riovc_mport_grant, riovc_mport_revoke, riovc_reg_read,
riovc_reg_write - set up an mport, and access RapidIO registers

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/mport.h>

int riovc_mport_open(const char *name,
    struct riovc_mport **mport);
void riovc_mport_close(struct riovc_mport *mport);
unsigned int riovc_mport_index(const struct riovc_mport *mport);
int riovc_mport_set_id(struct riovc_mport *mport,
    unsigned int id);
int riovc_mport_set_mailbox(struct riovc_mport *mport,
    unsigned int mailbox);
int riovc_mport_grant(struct riovc_mport *mport, uint32_t uid);
int riovc_mport_revoke(struct riovc_mport *mport, uint32_t uid);
int riovc_reg_read(struct riovc_mport *mport, int destid,
    uint8_t hops, uint32_t offset, uint32_t *value);
int riovc_reg_write(struct riovc_mport *mport, int destid,
    uint8_t hops, uint32_t offset, uint32_t value);
```

# DESCRIPTION

*riovc_mport_open*() takes _name_ as *riovc_context_new*(3) takes its mport, and
does not open the mailbox. *riovc_mport_index*() gives the _N_ of _/dev/riovcN_.
The other calls need *CAP_SYS_RAWIO*.

*riovc_mport_set_id*() gives the mport its id, and enables its port.
*riovc_mport_set_mailbox*() chooses the mailbox of channels, which must be the
same on every node.

*riovc_mport_grant*() lets a user's channels take the direct path, and so write
to the memory of their peers. After *riovc_mport_revoke*() they no longer begin
to.

*riovc_reg_read*() and *riovc_reg_write*() access one register of 32 bits. With
*RIOVC_LOCAL* as _destid_ it is the mport's own. Otherwise _hops_ is 0xff for
the endpoint, or the number of switches that precede the wanted one on the way
there. A remote access waits for its response, or for the port's response
time-out.

# RETURN VALUE

The calls of type _int_ return 0, or a negative errno.

# ERRORS

*-EBUSY*
	The id or the mailbox cannot change while programs use the mport, or a
	Tsi721 has opened its mailbox with another id.

*-EINVAL*
	The id or the mailbox is out of range, or the offset is no multiple of
	4.

*-EIO*
	No response came.

*-ENETDOWN*, *-ENOLINK*
	The mport's link is down, or its output has stopped. Nothing was sent.

*-ENOENT*
	That user has no grant.

*-ENOSPC*
	The mport has 64 grants.

*-ERANGE*
	The offset lies beyond the registers.

# NOTES

One thread at a time may use a handle. What is set outlasts
*riovc_mport_close*().

# EXAMPLES

; test: file=identify.c
```
#include <err.h>
#include <stdio.h>
#include <riovc/mport.h>
#include <riovc/riovc.h>

int main(void)
{
    struct riovc_mport *mport;
    uint32_t identity;

    if (riovc_mport_open(NULL, &mport) ||
        riovc_reg_read(mport, 0x10, 0xff, 0, &identity))
        errx(1, "%s", riovc_last_error());
    printf("%08x\\n", identity);
    riovc_mport_close(mport);
    return 0;
}
```

; test: shows=00920030
```
./identify
```

# SEE ALSO

*riovc_list_mports*(3), *riovc_snapshot_take*(3), *riovc*(7), *rioctl-mport*(8),
*rioctl-reg*(8)
