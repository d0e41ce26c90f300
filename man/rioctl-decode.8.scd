rioctl-decode(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

rioctl-decode - say what RapidIO registers, packets and symbols mean

# SYNOPSIS

*rioctl decode reg* [*--part* _PART_] _NAME_ _VALUE_

*rioctl decode packet* [_OPTION_...] _HEX_...

*rioctl decode symbol* _HEX_...

*rioctl decode port-write* [*--part* _PART_] _HEX_...

*rioctl decode capture* [_OPTION_...] _ATTRIBUTES_ _WORD0_ _WORD1_ _WORD2_
_WORD3_

*rioctl decode lsu* [*--reg6*|*--icsr*] _CODE_

# DESCRIPTION

Decoding needs no hardware, driver or privilege.

Input is always hex, and big-endian. It comes from the arguments, or else from
standard input. It may be words, bytes, a C array, or a dump of hexdump, xxd,
od, gdb, U-Boot or Wireshark. What can be read in two ways is refused with the
reason. The limits are 64 KiB of text, and 320 bytes.

# COMMANDS

## reg

A register, by its standard, Freescale, TI or Linux name, in any letter case and
with any port number.

*--list*
	List the registers and their names instead.

## packet

A packet of any ftype with 8-bit or 16-bit ids, and its CRC if it is whole.

*--ackid-bits* *5*|*6*
	6 on IDLE2 links; by default 6 if the sixth is set.

*--address-bits* *34*|*50*|*66*
	A packet does not say; 34 by default.

*--whole*, *--cut*
	The bytes end where the packet does; or they are only its start, as
	three closing dots also say.

## symbol

A short or long control symbol, with or without delimiters, and its CRC.

## port-write

A port-write's four words, or its whole packet.

## capture

PnECACSR and the four words after it.

*--logical*
	The words are LTLEDCSR, high address, address, ids and control.

## lsu

The completion code of a TI load/store unit.

*--reg6*, *--icsr*
	The value is that whole register.

# OPTIONS

*--part* _PART_
	For *reg*, *port-write* and *capture*: a part of *riovc-plan*(5), where
	its bits differ from the standard's. A TI name implies TI's.

# OUTPUT

A register
	*register*, *title*, *value*; *flags*, each with *mask*, *name*, *text*
	and *unconfirmed*; *fields*, by name; and *field_details*, each with
	*field*, *mask*, *value*, *meaning* and *unconfirmed*. What no manual
	confirms is *unconfirmed*.

The list
	*registers*, each with *register*, *title*, *ti_names* and *names*.

A packet
	*summary*, *type*, *ftype*, *prio*, *crf*, *vc*, *ackid*, *ackid_bits*,
	*id_bits*, *destid*, *srcid*, and the fields of its type, such as
	*ttype*, *tid*, *address*, *size* and *data*. A whole one adds *length*,
	*payload*, *padding*, *crc*, *crc_expected* and *crc_ok*.

A symbol
	*summary*, *format*, *stype0*, *stype0_name*, *parameter0*,
	*parameter1*, what those mean for its type, *stype1*, *stype1_name*,
	*cmd*, *delimiter*, *delimiter_ok*, *crc*, *crc_expected* and *crc_ok*.

A port-write
	*tag*, *port*, *detect*, *logical_detect*, *vendor*, and *errors*, which
	are as *detected* in *rioctl-link*(8).

A capture
	*valid*, *errors*, and the keys of its packet or symbol.

A completion code
	*code*, *name*, *text*, *cause*, *reg6*, *icsr_bit* and
	*icsr_unconfirmed*.

# EXIT STATUS

As for *rioctl*(8). A wrong CRC is a result, and leaves it 0.

# EXAMPLES

; test: bare shows=NREAD
```
rioctl decode reg PnESCSR 0x00010306
rioctl decode packet 28020201 4F2A8000 10046F5F
```

# SEE ALSO

*riovc_packet_decode*(3), *rioctl*(8), *rioctl-err*(8), *rioctl-reg*(8)
