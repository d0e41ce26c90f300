riovc_raw_read(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_raw_read, riovc_raw_write, riovc_raw_write_ring, riovc_raw_load,
riovc_step_name - read, write and load a peer's memory, and wait

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/raw.h>

int riovc_raw_read(struct riovc_raw *raw, int peer,
    uint64_t address, void *data, size_t length,
    unsigned int flags, int timeout_ms);
int riovc_raw_write(struct riovc_raw *raw, int peer,
    uint64_t address, const void *data, size_t length,
    unsigned int flags, int timeout_ms);
int riovc_raw_write_ring(struct riovc_raw *raw, int peer,
    uint64_t address, const void *data, size_t length,
    unsigned int flags, unsigned int info, int timeout_ms);
int riovc_raw_load(struct riovc_raw *raw, int peer,
    uint64_t address, const void *image, size_t length,
    unsigned int flags, int info,
    struct riovc_load_report *report, int timeout_ms);
const char *riovc_step_name(enum riovc_step step);
```

# DESCRIPTION

These calls move data by DMA, and wait until that has ended. They copy, so any
memory will do, and make no completion. _flags_ may have *RIOVC_RAW_SPLIT*, and
for a write one of the types of *riovc_raw_submit*(3).

*riovc_raw_read*() and *riovc_raw_write*() move _length_ bytes from or to
_address_ of the peer.

*riovc_raw_write_ring*() writes, and rings the doorbell _info_ once the peer has
acknowledged every packet. They go 32 at a time, unless its limits give the
bytes in flight. *RIOVC_RAW_ACK_LAST*, in _flags_ or in the limits, is faster,
but may ring over data with gaps.

*riovc_raw_load*() writes an image of bare bytes, reads it back, and rings
_info_, unless that is *RIOVC_NO_DOORBELL*. A step that fails stops the later
ones. *RIOVC_LOAD_NO_VERIFY* is for a peer that cannot be read; the writes are
then acknowledged as for *riovc_raw_write_ring*(). _report_ is filled in
whatever happens, and *riovc_step_name*() names its steps.

```
struct riovc_load_report {
    uint64_t bytes_written; /* from the start, and acknowledged */
    /* from the start, and read back the same */
    uint64_t bytes_verified;
    uint32_t written; /* enum riovc_step, as are the next two */
    uint32_t verified;
    /* nothing says whether it arrived */
    uint32_t doorbell_issued;
    uint32_t reserved[5];
};

enum riovc_step {
    RIOVC_STEP_NOT_REACHED, /* an earlier one failed */
    RIOVC_STEP_SKIPPED, /* at the caller's wish */
    RIOVC_STEP_DONE,
    RIOVC_STEP_FAILED,
};
```

# RETURN VALUE

0, or a negative errno. After a failure, part of the data may have been moved.

# ERRORS

*-EBADMSG*
	The image reads back otherwise.

*-EINVAL*
	The time-out is *RIOVC_NOWAIT*, the range is empty or misaligned, or a
	load or a write that rings is posted. Or the image is an ELF, TI COFF,
	Intel HEX or S-record file, of which nothing is sent.

*-EIO*
	The transfer failed, as when the peer refused it.

*-EOPNOTSUPP*
	The mport has no DMA engine.

*-ETIMEDOUT*
	The time-out has passed. The write, and then its doorbell, may yet
	happen.

# NOTES

_data_ is not touched after the call has returned, even at a time-out. Threads
may share a handle, and their calls take turns.

# EXAMPLES

; test: file=boot.c
```
#include <err.h>
#include <stdio.h>
#include <riovc/raw.h>

int main(void)
{
    static const char image[4096];
    struct riovc_load_report report;
    struct riovc_raw *raw;

    if (riovc_raw_open(NULL, &raw) ||
        riovc_raw_load(raw, 0x10, 0x10800000, image, sizeof(image),
                       0, riovc_ti_doorbell(0, 0), &report,
                       RIOVC_FOREVER))
        errx(1, "%s", riovc_last_error());
    printf("verified: %s\\n", riovc_step_name(report.verified));
    riovc_raw_close(raw);
    return 0;
}
```

; test: shows=verified:.done
```
./boot
```

# SEE ALSO

*riovc_raw_open*(3), *riovc_raw_submit*(3), *riovc*(7), *rioctl-dma*(8)
