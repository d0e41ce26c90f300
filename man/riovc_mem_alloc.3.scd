riovc_mem_alloc(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_mem_alloc, riovc_mem_register, riovc_mem_inbound,
riovc_mem_inbound_reserved, riovc_mem_outbound, riovc_mem_free, riovc_mem_data,
riovc_mem_size, riovc_mem_flush, riovc_mem_refresh - memory for DMA, and RapidIO
windows

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/raw.h>

int riovc_mem_alloc(struct riovc_raw *raw, size_t size,
    struct riovc_mem **mem);
int riovc_mem_register(struct riovc_raw *raw, void *data,
    size_t size, unsigned int flags, struct riovc_mem **mem);
int riovc_mem_inbound(struct riovc_raw *raw, uint64_t address,
    size_t size, struct riovc_mem **mem);
int riovc_mem_inbound_reserved(struct riovc_raw *raw,
    uint64_t address, size_t size, uint64_t physical,
    struct riovc_mem **mem);
int riovc_mem_outbound(struct riovc_raw *raw, int peer,
    uint64_t address, size_t size, struct riovc_mem **mem);
void riovc_mem_free(struct riovc_mem *mem);
void *riovc_mem_data(const struct riovc_mem *mem);
size_t riovc_mem_size(const struct riovc_mem *mem);
int riovc_mem_flush(struct riovc_mem *mem, size_t offset,
    size_t length);
int riovc_mem_refresh(struct riovc_mem *mem, size_t offset,
    size_t length);
```

# DESCRIPTION

Each piece of memory has up to 1 GiB, and belongs to a handle of
*riovc_raw_open*(3). All but an outbound window can be the local end of that
handle's transfers.

*riovc_mem_alloc*() makes a zeroed, contiguous buffer.

*riovc_mem_register*() pins the caller's own memory, at any alignment.
*RIOVC_MEM_READ_ONLY* says that it is only ever written to a peer.

*riovc_mem_inbound*() makes zeroed memory that every device on the fabric can
read and write, at _address_ of this mport. _size_ is a power of two from 4 KiB,
and _address_ a multiple of it. *riovc_mem_inbound_reserved*() does the same
over memory at _physical_ that Linux was told not to use, which is aligned
likewise and is not zeroed.

*riovc_mem_outbound*() maps a peer's memory. _size_ is a power of two from 32
KiB, and _address_ a multiple of it. Nothing acknowledges a store, and a load
that fails gives all ones.

*riovc_mem_data*() and *riovc_mem_size*() give the bytes.

End stores to a window with *riovc_mem_flush*(), and begin loads from one with
*riovc_mem_refresh*(). On a board these are barriers. In a simulator, they are
when an outbound window's bytes cross the fabric. No other call here waits for
the fabric.

# RETURN VALUE

The calls of type _int_ return 0, or a negative errno.

# ERRORS

*-EADDRNOTAVAIL*
	The mport has no id yet.

*-EADDRINUSE*
	The window would overlap another, or one to that peer starts at that
	address.

*-EFAULT*
	The memory to register is not all mapped.

*-EINVAL*
	A size or an address breaks a rule, or a range passes the memory's end.

*-EMFILE*
	The handle has 4096 pieces.

*-ENOMEM*
	There is no such contiguous memory, or pinning would take the user's
	processes together past *RLIMIT_MEMLOCK*.

*-ENOSPC*
	The mport's windows are used up.

*-EOPNOTSUPP*
	The mport has no DMA engine, or no such windows.

# NOTES

The bytes stay valid until *riovc_mem_free*() or *riovc_raw_close*(3), during
which no other call may be using them. Registered memory must stay mapped until
then, and a transfer in flight may still reach it afterwards.

What the driver maps gives *EFAULT* with *O_DIRECT* and on 9p, so copy it first.

# EXAMPLES

; test: file=poke.c
```
#include <err.h>
#include <string.h>
#include <riovc/raw.h>

int main(void)
{
    struct riovc_raw *raw;
    struct riovc_mem *mem;

    if (riovc_raw_open(NULL, &raw) ||
        riovc_mem_outbound(raw, 0x10, 0x10800000, 0x8000, &mem))
        errx(1, "%s", riovc_last_error());
    memcpy(riovc_mem_data(mem), "a store.", 8);
    if (riovc_mem_flush(mem, 0, 8))
        errx(1, "%s", riovc_last_error());
    riovc_raw_close(raw);
    return 0;
}
```

; test: shows=a.store
```
./poke
rioctl dma read dsp0 0x10800000 8
```

# SEE ALSO

*riovc_raw_open*(3), *riovc_raw_submit*(3), *riovc*(7), *rioctl-window*(8)
