riovc_packet_decode(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_packet_decode, riovc_packet_has, riovc_packet_name,
riovc_packet_status_name, riovc_packet_describe, riovc_symbol_decode,
riovc_symbol_name, riovc_symbol_describe, riovc_capture_packet,
riovc_capture_symbol, riovc_capture_logical, riovc_port_error,
riovc_logical_error - say what RapidIO packets, symbols and errors mean

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/decode.h>

int riovc_packet_decode(const void *bytes, size_t length,
    unsigned int flags, struct riovc_packet *packet);
int riovc_packet_has(const struct riovc_packet *packet,
    enum riovc_packet_field field);
const char *riovc_packet_name(const struct riovc_packet *packet);
const char *riovc_packet_status_name(unsigned int status);
char *riovc_packet_describe(const struct riovc_packet *packet,
    char *text, size_t size);
int riovc_symbol_decode(const void *bytes, size_t length,
    struct riovc_symbol *symbol);
const char *riovc_symbol_name(enum riovc_symbol_part part,
    unsigned int value);
char *riovc_symbol_describe(const struct riovc_symbol *symbol,
    char *text, size_t size);
int riovc_capture_packet(const struct riovc_snapshot *snapshot,
    struct riovc_packet *packet);
int riovc_capture_symbol(const struct riovc_snapshot *snapshot,
    struct riovc_symbol *symbol);
int riovc_capture_logical(const struct riovc_snapshot *snapshot,
    struct riovc_packet *packet);
const struct riovc_error_type *riovc_port_error(uint32_t mask);
const struct riovc_error_type *riovc_logical_error(
    uint32_t identity, uint32_t mask);
```

# DESCRIPTION

These calls need no hardware, and never wait.

## Packets

*riovc_packet_decode*() decodes as many fields as _length_ bytes hold. Bytes
past the end that the header gives are ignored. The _flags_ say what a packet
does not:

*RIOVC_DECODE_ACKID_5*, *RIOVC_DECODE_ACKID_6*
	The bits of an ackID. With neither, 6 if the sixth is set.

*RIOVC_DECODE_ADDRESS_50*, *RIOVC_DECODE_ADDRESS_66*
	The bits of an address. With neither, 34.

*RIOVC_DECODE_WHOLE*, *RIOVC_DECODE_CUT*
	The bytes are known to end where the packet does, or known not to.

```
struct riovc_packet {
    uint64_t present; /* a bit for each field; the others are 0 */
    uint64_t fields[RIOVC_PACKET_FIELDS_MAX];
    uint32_t flags;
    uint32_t data_length;
    /* as much of it as was given */
    uint8_t data[RIOVC_PACKET_DATA_MAX];
};
```

_fields_ is indexed by the values of _enum riovc_packet_field_ in the header,
such as *RIOVC_PACKET_DESTID*, and *riovc_packet_has*() says whether one is
there. _flags_ has *RIOVC_PACKET_AMBIGUOUS* if 16 bytes may be a whole, damaged
packet or the start of a longer one.

*riovc_packet_name*() gives the type, such as "doorbell", and
*riovc_packet_status_name*() a response's status, such as "DONE".
*riovc_packet_describe*() writes one line, for which *RIOVC_DESCRIPTION_SIZE*
bytes are enough. One that does not fit is cut short.

## Control symbols

*riovc_symbol_decode*() takes a short symbol of 3 bytes, or 4 with its
delimiter; or a long one of 6, or 8 with both.

```
struct riovc_symbol {
    uint32_t bits; /* 24 or 48 */
    uint32_t stype0;
    uint32_t parameter0;
    uint32_t parameter1;
    uint32_t stype1;
    uint32_t cmd;
    uint32_t crc;
    uint32_t crc_expected;
    int32_t delimiter; /* or -1 if none was given */
    uint32_t delimiter_ok; /* each given one suits stype1 */
    uint32_t reserved[6];
};

enum riovc_symbol_part {
    RIOVC_SYMBOL_STYPE0,
    RIOVC_SYMBOL_STYPE1,
    RIOVC_SYMBOL_CAUSE, /* of a packet-not-accepted */
    RIOVC_SYMBOL_PORT_STATUS, /* of a link-response */
    RIOVC_SYMBOL_COMMAND, /* of a link-request */
};
```

*riovc_symbol_name*() names the value of a part, or gives "reserved".
*riovc_symbol_describe*() writes one line.

## Captures and errors

*riovc_capture_packet*() and *riovc_capture_symbol*() decode the link capture of
a snapshot. *riovc_capture_logical*() decodes its logical capture, which has
only the type, the ids, and an address or a mailbox.

*riovc_port_error*() describes the bit _mask_ of PnEDCSR.
*riovc_logical_error*() describes one of LTLEDCSR, on a device with this
_identity_, which may be 0. Both give NULL for a reserved bit.

```
struct riovc_error_type {
    const char *name; /* such as "packet-crc" */
    const char *text; /* what happened */
    const char *cause; /* the likely one */
    const char *unit; /* of a TI part that reports it, or NULL */
    uint32_t mask; /* one bit, or all that share a name */
};
```

# RETURN VALUE

The calls that decode return 0, or a negative errno, for which
*riovc_last_error*(3) has no text. Those that describe return _text_.

# ERRORS

*-EBADMSG*
	The packet has a reserved size of id.

*-EINVAL*
	A packet has under two bytes, the flags contradict each other, or no
	symbol has that length.

*-ENODATA*
	The snapshot has no valid capture of that kind.

# NOTES

Any thread may call these. The library owns the names and the error types, which
stay valid.

# EXAMPLES

; test: file=explain.c
```
#include <stdio.h>
#include <riovc/decode.h>

int main(void)
{
    static const uint8_t bytes[] = {
        0x28, 0x02, 0x02, 0x01, 0x4f, 0x2a,
        0x80, 0x00, 0x10, 0x04, 0x6f, 0x5f,
    };
    char text[RIOVC_DESCRIPTION_SIZE];
    struct riovc_packet packet;

    if (riovc_packet_decode(bytes, sizeof(bytes), 0, &packet))
        return 1;
    puts(riovc_packet_describe(&packet, text, sizeof(text)));
    return 0;
}
```

; test: bare shows=NREAD.from.0x01
```
./explain
```

# SEE ALSO

*riovc_snapshot_take*(3), *riovc*(7), *rioctl-decode*(8)
