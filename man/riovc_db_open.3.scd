riovc_db_open(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_db_open, riovc_db_close, riovc_db_subscribe, riovc_db_recv,
riovc_db_overruns, riovc_db_pace, riovc_db_fd, riovc_raw_ring,
riovc_ti_doorbell, riovc_ti_doorbell_decode - ring and hear RapidIO doorbells

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/raw.h>

int riovc_db_open(const char *mport, unsigned int depth,
    struct riovc_db **db);
void riovc_db_close(struct riovc_db *db);
int riovc_db_subscribe(struct riovc_db *db, unsigned int first,
    unsigned int last, unsigned int flags);
int riovc_db_recv(struct riovc_db *db,
    struct riovc_db_event *events, unsigned int count,
    int timeout_ms);
uint64_t riovc_db_overruns(struct riovc_db *db);
int riovc_db_pace(struct riovc_db *db, unsigned int events,
    unsigned int microseconds);
int riovc_db_fd(struct riovc_db *db);
int riovc_raw_ring(struct riovc_raw *raw, int peer,
    unsigned int info);
int riovc_ti_doorbell(unsigned int reg, unsigned int bit);
int riovc_ti_doorbell_decode(unsigned int info, unsigned int *reg,
    unsigned int *bit);
```

# DESCRIPTION

A doorbell carries an _info_ of 16 bits. The fabric can lose one, and an mport
that falls 512 behind loses the rest uncounted. So take a doorbell as a hint to
look, and look on a timer too. Ringing and hearing need *CAP_SYS_RAWIO*.

*riovc_raw_ring*() rings a peer. Success does not say that it arrived.

*riovc_db_open*() makes a queue for _depth_ doorbells: a power of two up to
1048576, or 0 for 65536.

*riovc_db_subscribe*() adds the values from _first_ to _last_, until
*riovc_db_close*(). A value has one subscriber, and the driver keeps 64 for
channels. *RIOVC_DB_UNCLAIMED* passes over those that are taken.

*riovc_db_recv*() waits for a doorbell, and gives up to _count_.

```
struct riovc_db_event {
    uint16_t source;
    uint16_t destid;
    uint16_t info;
    uint16_t reserved;
};
```

*riovc_db_overruns*() counts those that found the queue full. *riovc_db_pace*()
and *riovc_db_fd*() are as *riovc_raw_pace*(3) and *riovc_raw_fd*(3).

*riovc_ti_doorbell*() gives the info that sets _bit_, 0 to 15, of a TI DSP's
DOORBELL register _reg_, 0 to 3. *riovc_ti_doorbell_decode*() is the reverse.

# RETURN VALUE

*riovc_db_recv*() returns how many it gave, *riovc_db_fd*() the descriptor,
*riovc_ti_doorbell*() the info, and the other calls of type _int_ 0. On failure
they return a negative errno.

# ERRORS

*-EADDRNOTAVAIL*
	The mport has no id yet.

*-EAGAIN*, *-ETIMEDOUT*
	The time-out has passed.

*-EBUSY*
	One of the values is taken, or with *RIOVC_DB_UNCLAIMED* all are.

*-EINVAL*
	A depth or a value is out of range, or TI reserves it.

*-ENOSPC*
	The mport has 1024 ranges.

# NOTES

Threads may share a queue, and each doorbell goes to one of them.

# EXAMPLES

; test: file=bell.c
```
#include <err.h>
#include <stdio.h>
#include <riovc/raw.h>

int main(void)
{
    struct riovc_db_event event;
    struct riovc_raw *raw;
    struct riovc_db *db;

    if (riovc_db_open("pe1", 0, &db) ||
        riovc_db_subscribe(db, 0x10, 0x1f, 0) ||
        riovc_raw_open("host", &raw) ||
        riovc_raw_ring(raw, 1, 0x12) ||
        riovc_db_recv(db, &event, 1, RIOVC_FOREVER) < 0)
        errx(1, "%s", riovc_last_error());
    printf("%#x from %d\\n", event.info, event.source);
    riovc_raw_close(raw);
    riovc_db_close(db);
    return 0;
}
```

; test: shows=0x12.from.0
```
./bell
```

# SEE ALSO

*riovc_raw_open*(3), *riovc_raw_write_ring*(3), *riovc*(7), *rioctl-db*(8)
