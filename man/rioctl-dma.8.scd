rioctl-dma(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

rioctl-dma - read, write and load a peer's memory by DMA

# SYNOPSIS

*rioctl dma read* [_OPTION_...] _PEER_ _ADDRESS_ _LENGTH_

*rioctl dma write* [_OPTION_...] _PEER_ _ADDRESS_ [_FILE_]

*rioctl dma load* [_OPTION_...] _PEER_ _ADDRESS_ [_FILE_]

*rioctl dma limits* [_OPTION_...] _PEER_

# DESCRIPTION

These reach peers that do not run riovc, such as DSPs and FPGAs. They need
*CAP_SYS_RAWIO*, and an mport with a DMA engine.

_FILE_ is standard input if it is absent or *-*. All of it is read before any is
sent. A command moves 1 byte to 256 MiB.

# COMMANDS

## read

Print the peer's memory, or nothing if any of it fails.

*--hex*
	Print a hex dump, as on a terminal.

## write

Write it. Any bytes are sent as they are.

## load

Write an image, read it back, and ring. A step that fails stops the later ones.
The image is bare bytes: ELF, TI COFF, Intel HEX and S-record files are refused,
so convert them with *objcopy -O binary*.

*--no-verify*
	Do not read back. A peer that the plan calls an *fpga* is never read, so
	loading one needs this.

## limits

Print what a peer can take, after setting what is given. The limits hold for
every user of the mport.

*--in-flight* _BYTES_
	Send no more at a time; 0 for no limit.

*--align* _BYTES_
	Of addresses and lengths: a power of two up to 256, or 0 for any.

# OPTIONS

*--type* *auto*|*posted*|*last*|*all*
	For *write*, *load* and *limits*: which packets the peer acknowledges,
	and so which are proved to have arrived. With *last*, a command can
	succeed and ring although earlier packets were lost.

	The default, *auto*, is the type that *limits* has set. If that is
	*auto* too, it is *all* for *write --ring* and *load --no-verify*, and
	otherwise *last*.

*--ring* _INFO_
	For *write* and *load*: ring this doorbell once all else has succeeded.

*--split*
	For *read*, *write* and *load*: use several DMA channels at once.

*--timeout* _SECONDS_
	For the same three: give up then. By default only the driver's time-outs
	apply.

# OUTPUT

With *-j*, *write* prints *peer*, *address* and *length*. *load* adds its steps,
*written*, *verified* and *doorbell_issued*, and *bytes_written* and
*bytes_verified*; see *riovc_raw_load*(3). *limits* prints *peer*, *type*,
*in_flight* and *align*.

# EXIT STATUS

As for *rioctl*(8). A broken rule, such as a misaligned address or a refused
image, gives 1.

# EXAMPLES

Load a DSP and start it, and read the image's start again:

```
head -c 4096 /dev/zero >image.bin
rioctl dma load dsp0 0x10800000 image.bin --ring ti:0.0
rioctl dma read dsp0 0x10800000 16 --hex
```

Spare an FPGA core that holds only 32 responses:

; test: shows=8192
```
rioctl dma limits fpga0 --type all --in-flight 8K
```

# SEE ALSO

*riovc_raw_read*(3), *riovc_raw_submit*(3), *rioctl*(8), *rioctl-db*(8),
*rioctl-window*(8)
