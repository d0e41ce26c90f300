// SPDX-License-Identifier: MIT
/* Control symbols, short and long. */
#include "lib/decode/symbol.h"

#define DELIMITER_OF_PACKET 0x7c
#define DELIMITER_OF_SYMBOL 0x1c

struct format {
	u32 bytes;
	u32 parameter_bits;
	u32 crc_bits;
	u32 polynomial;
	u32 initial;
	u32 appended_zeros; /* that the CRC covers after the symbol's own bits */
};

static const struct format short_format = { 3, 5, 5, 0x15, 0x1f, 1 };
static const struct format long_format = { 6, 6, 13, 0x0525, 0, 0 };

static u32 crc_of(const struct format *format, u64 word)
{
	const u64 covered = word >> format->crc_bits << format->appended_zeros;
	u32 bits = 8 * format->bytes - format->crc_bits +
		   format->appended_zeros;
	u32 crc = format->initial;

	while (bits--) {
		const bool feedback =
			(crc >> (format->crc_bits - 1) ^ covered >> bits) & 1;

		crc = crc << 1 ^ (feedback ? format->polynomial : 0);
	}
	return crc & (BIT(format->crc_bits) - 1);
}

static u32 take(u64 word, u32 *left, u32 bits)
{
	*left -= bits;
	return word >> *left & (BIT(bits) - 1);
}

static bool delimiter_suits(u8 delimiter, enum stype1 stype1)
{
	/* These two end a packet only if one is under way. */
	const bool either = stype1 == STYPE1_RESTART ||
			    stype1 == STYPE1_LINK_REQUEST;

	if (delimiter == DELIMITER_OF_PACKET)
		return either || stype1 <= STYPE1_END;
	return delimiter == DELIMITER_OF_SYMBOL && stype1 > STYPE1_END;
}

int riovc_symbol_decode(const void *bytes, size_t length,
			struct riovc_symbol *symbol)
{
	const struct format *format = length < long_format.bytes ?
					      &short_format :
					      &long_format;
	const bool delimited = length == 4 || length == 8;
	const u8 *given = bytes;
	u32 left = 8 * format->bytes;
	u64 word = 0;

	*symbol = (struct riovc_symbol){ .bits = left, .delimiter = -1 };
	if (!delimited && length != format->bytes)
		return -EINVAL;
	for (u32 i = 0; i < format->bytes; i++)
		word = word << 8 | given[delimited + i];

	symbol->stype0 = take(word, &left, 3);
	symbol->parameter0 = take(word, &left, format->parameter_bits);
	symbol->parameter1 = take(word, &left, format->parameter_bits);
	symbol->stype1 = take(word, &left, 3);
	symbol->cmd = take(word, &left, 3);
	symbol->crc = word & (BIT(format->crc_bits) - 1);
	symbol->crc_expected = crc_of(format, word);
	symbol->delimiter_ok = true;
	if (delimited) {
		symbol->delimiter = given[0];
		symbol->delimiter_ok = delimiter_suits(given[0],
						       symbol->stype1) &&
				       (format == &short_format ||
					given[length - 1] == given[0]);
	}
	return 0;
}
