rioctl-reg(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

rioctl-reg - read and write RapidIO registers

# SYNOPSIS

*rioctl reg read* [*--peer* _PEER_] [*--hops* _N_] [*--count* _N_] _OFFSET_

*rioctl reg write* [*--peer* _PEER_] [*--hops* _N_] _OFFSET_ _VALUE_

# DESCRIPTION

Registers have 32 bits, and _OFFSET_ is a multiple of 4. With neither *--peer*
nor *--hops*, the register is the local mport's. Both commands need
*CAP_SYS_RAWIO*.

# COMMANDS

## read

Print *registers*, each with its *offset* and *value*.

*--count* _N_
	Read this many in a row, up to 16384. The default is 1.

## write

Write one register, and print nothing.

# OPTIONS

*--peer* _PEER_
	The register is that endpoint's.

*--hops* _N_
	It is that of the switch which _N_ others precede on the route to
	_PEER_. A switch has no id, and the first one, at 0 hops, needs no
	*--peer*.

# EXIT STATUS

As for *rioctl*(8). A device that does not answer gives 2.

# EXAMPLES

Read the identity of a DSP and of the first switch, and set a component tag:

; test: shows=0x00920030
```
rioctl reg read 0 --peer dsp0
rioctl reg read 0 --hops 0
rioctl reg write 0x6c 0x1234 --peer pe1
```

# SEE ALSO

*riovc_reg_read*(3), *rioctl*(8), *rioctl-decode*(8)
