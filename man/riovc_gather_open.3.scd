riovc_gather_open(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_gather_open, riovc_gather_close, riovc_gather_recv, riovc_gather_release,
riovc_gather_tend, riovc_gather_stat - merge framed streams from acquisition
cards

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/gather.h>

int riovc_gather_open(const struct riovc_gather_config *config,
    struct riovc_gather **gather);
void riovc_gather_close(struct riovc_gather *gather);
int riovc_gather_recv(struct riovc_gather *gather,
    unsigned int cards, struct riovc_gather_frame *frames,
    unsigned int count, int timeout_ms);
int riovc_gather_release(struct riovc_gather *gather,
    const struct riovc_gather_frame *frames, unsigned int count);
int riovc_gather_tend(struct riovc_gather *gather);
int riovc_gather_stat(struct riovc_gather *gather, int card,
    struct riovc_gather_stats *stats);
```

# DESCRIPTION

Each of up to *RIOVC_GATHER_CARDS* cards, which is 16, writes frames into a ring
in this machine's memory. Nothing is sent twice: credit keeps a card from
overrunning its ring, and sequence numbers show what was lost. A receiver needs
*CAP_SYS_RAWIO*.

*riovc_gather_open*() opens the rings, and does not wait. A card is sent nothing
until it has written to its own. Zero each structure before filling it in.

```
struct riovc_gather_config {
    const struct riovc_gather_source *sources;
    /*
     * Or NULL. It runs within a receive, and must not use the
     * handle.
     */
    void (*damage)(const struct riovc_gather_damage *damage,
        void *user);
    void *user;
    uint32_t source_count;
    uint32_t flags;
    uint32_t reserved[4];
};

struct riovc_gather_source {
    /* several make a bond */
    const struct riovc_gather_ring *rings;
    uint32_t ring_count;
    uint32_t card;
    /* or RIOVC_GATHER_TO_ALL to take every frame */
    uint32_t host_card;
    uint32_t period_us; /* of credit updates; 0 for the default */
    uint32_t reserved[4];
};

struct riovc_gather_ring {
    /* the local end, as for riovc_context_new() */
    const char *mport;
    uint64_t address; /* at the host; a multiple of size */
    uint64_t status; /* at the host; a multiple of its size */
    /* at the card; a multiple of 8, or ..._NO_CREDIT */
    uint64_t credit;
    uint32_t size; /* a power of two */
    int32_t peer; /* the id of the other end */
    uint32_t doorbell;
    /* it is used only in place of one that has failed */
    uint32_t spare;
    uint32_t reserved[4];
};
```

A source has up to *RIOVC_GATHER_RINGS_MAX* rings, which is 8. A ring has
*RIOVC_GATHER_RING_MIN* to *RIOVC_GATHER_RING_MAX* bytes, 32 KiB to 256 MiB, and
its status block *RIOVC_GATHER_STATUS_SIZE*, 128. _credit_ is
*RIOVC_GATHER_NO_CREDIT* for a card that takes none. _period_us_ is from
*RIOVC_GATHER_PERIOD_MIN_US* to *RIOVC_GATHER_PERIOD_MAX_US*, 10 microseconds to
10 seconds, and by default *RIOVC_GATHER_PERIOD_US*, 10 milliseconds. The
_flags_ are:

*RIOVC_GATHER_FOREIGN*
	Also hand over the frames for other cards, marked, so as to record them.

*RIOVC_GATHER_POLLED*
	Start no thread. No call can then wait, and the caller gives credit with
	*riovc_gather_tend*(), at least once a period.

*riovc_gather_recv*() waits for a frame from one of the _cards_, a bit for each
or *RIOVC_GATHER_ANY*, and gives up to _count_. Each source's come in order, and
busy sources get equal bytes. *riovc_gather_encode*(3) describes a frame.

*riovc_gather_release*() gives frames back, in any order.

*riovc_gather_stat*() gives the counts of one card, or with *RIOVC_GATHER_TOTAL*
their sum.

```
struct riovc_gather_stats {
    uint64_t frames; /* delivered */
    uint64_t bytes; /* of their payloads */
    uint64_t crc_errors;
    /* sequence numbers that good frames have passed over */
    uint64_t lost;
    uint64_t repeats;
    uint64_t restarts;
    uint64_t foreign; /* for another card */
    uint64_t misplaced; /* in the ring of another source */
    uint64_t skipped; /* bytes that belong to no good frame */
    uint64_t sync_losses;
    uint64_t overruns;
    uint64_t updates; /* of credit */
    uint64_t requests; /* for credit */
    uint32_t locked; /* else searching */
    uint32_t reserved[9];
};
```

# RETURN VALUE

*riovc_gather_recv*() returns how many frames it gave, and the others 0. On
failure each returns a negative errno.

# ERRORS

Those of *riovc_mem_inbound*(3) and *riovc_db_subscribe*(3), and:

*-EAGAIN*, *-ETIMEDOUT*
	The time-out has passed.

*-EINVAL*
	A ring breaks a rule, rings overlap or need more than four windows, no
	such card is a source, a frame is not held, or a polled handle was asked
	to wait.

*-EOPNOTSUPP*
	The mport has no DMA engine, and so cannot give credit.

*-EOVERFLOW*
	A card that takes no credit has written over one of the frames. All are
	released; discard what was read from them.

# NOTES

_config_ and what it points to are copied. A payload stays in its ring, and
takes room there, until it is released or *riovc_gather_close*() is called. Any
number of threads may receive and release at once, and any may release a frame
that another received.

# EXAMPLES

; test: file=count.c
```
#include <err.h>
#include <stdio.h>
#include <riovc/gather.h>

int main(void)
{
    const struct riovc_gather_ring ring = {
        .address = 0x20000000, .size = 0x40000,
        .status = 0x20040000, .credit = 0x2000,
        .doorbell = 0x2001, .peer = 0x20,
    };
    const struct riovc_gather_source source = {
        .rings = &ring, .ring_count = 1, .card = 1,
    };
    const struct riovc_gather_config config = {
        .sources = &source, .source_count = 1,
    };
    struct riovc_gather_frame frame;
    struct riovc_gather *gather;

    if (riovc_gather_open(&config, &gather))
        errx(1, "%s", riovc_last_error());
    for (int i = 0; i < 10; i++) {
        if (riovc_gather_recv(gather, RIOVC_GATHER_ANY, &frame, 1,
                              RIOVC_FOREVER) < 0)
            errx(1, "%s", riovc_last_error());
        printf("frame %u\\n", frame.sequence);
        riovc_gather_release(gather, &frame, 1);
    }
    riovc_gather_close(gather);
    return 0;
}
```

; test: shows=frame.9
```
rioctl gather send adc0 --count 10 &
./count
```

# SEE ALSO

*riovc_gather_encode*(3), *riovc_gather_sender_open*(3), *riovc*(7),
*rioctl-gather*(8)

The guides _gather.md_ and _gather-card.md_.
