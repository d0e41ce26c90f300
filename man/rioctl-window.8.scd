rioctl-window(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

rioctl-window - use inbound and outbound RapidIO windows

# SYNOPSIS

*rioctl window serve* [_OPTION_...] _ADDRESS_ _SIZE_

*rioctl window dump* [_OPTION_...] _ADDRESS_ _SIZE_

*rioctl window read* [*--hex*] _PEER_ _ADDRESS_ _LENGTH_

*rioctl window write* _PEER_ _ADDRESS_ [_FILE_]

# DESCRIPTION

An inbound window is memory that every device on the fabric can read and write.
Its _SIZE_ is a power of two from 4 KiB, and its _ADDRESS_ a multiple of that.

An outbound window maps a peer's memory. *read* and *write* take any address,
and 1 byte to 256 MiB. Two at once cannot use the same 256 KiB of a peer.

All four need *CAP_SYS_RAWIO*.

# COMMANDS

## serve

Hold an inbound window open, and print *ready* on standard error. It ends at
*SIGINT*, *SIGTERM* or *SIGHUP*.

## dump

The same, and print what the window holds when it ends.

## read

Print a peer's memory, with all ones where that fails.

## write

Store _FILE_, or standard input, with no proof of arrival. All of it is read
before any is sent.

# OPTIONS

*--hex*
	For *dump* and *read*: print a hex dump, as on a terminal.

*serve* and *dump* take these:

*--fill* _FILE_
	Start with these bytes, and then zeros.

*--physical* _ADDRESS_
	Put it on reserved memory, which is not zeroed.

*--until* _INFO_
	End when this doorbell comes.

*--for* _SECONDS_
	End after this long.

# EXIT STATUS

As for *rioctl*(8). It is 2 if the doorbell of *--until* has not come, and 1 for
a broken rule.

# EXAMPLES

; test: shows=hello
```
printf hello >greeting
rioctl -n pe1 window serve 0x100000 4K --fill greeting \\
    --until 7 2>log &
until grep -qs ready log; do sleep 0.1; done
rioctl window read pe1 0x100000 5
rioctl db send pe1 7
```

# SEE ALSO

*riovc_mem_inbound*(3), *rioctl*(8), *rioctl-db*(8), *rioctl-dma*(8)
