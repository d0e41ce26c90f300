/* SPDX-License-Identifier: MIT */
/* Hex as people paste it, from a command's operands or standard input. */
#ifndef RIOCTL_DECODE_HEX_H
#define RIOCTL_DECODE_HEX_H

#include "tools/rioctl/command.h"

#define HEX_ADDRESS_DIGITS_MIN 4
#define HEX_TEXT_MAX (64U << 10)
/* More than any packet has. */
#define HEX_BYTES_MAX 320UL
#define HEX_TOO_LONG \
	"there are over 320 bytes, and no packet is so long; give one at a time"

struct hex {
	u8 bytes[HEX_BYTES_MAX];
	size_t length;
	bool elided; /* it ended with an ellipsis */
};

/*
 * With no operand, or "-", it reads standard input. If there are just @words
 * numbers, each is a 32-bit word however few its digits.
 */
int hex_read(struct hex *hex, char **operands, size_t words);

/* Exactly @count words. @what names them in a complaint. */
int hex_read_words(u32 *words, size_t count, char **operands, const char *what);

u32 hex_word(const u8 *bytes);

/* A run of digits, without its prefix, suffix and underscores. */
struct hex_group {
	const char *digits; /* not terminated */
	size_t count;
	unsigned int line;
	bool marked; /* with 0x or the like, as a number is */
};

struct hex_groups {
	struct hex_group *all;
	size_t count;
	char *store; /* of the digits */
	bool elided;
	bool has_lines; /* more than one */
	bool addressed; /* the first line with data had an address as its label */
};

/*
 * Split @text, leaving out labels, comments and a dump's ASCII column. The
 * caller frees @all and @store, also after a failure.
 */
int hex_scan(struct hex_groups *groups, const char *text);

/* The byte that ends @end digits into the group. */
u8 hex_group_byte(const struct hex_group *group, size_t end);

#endif
