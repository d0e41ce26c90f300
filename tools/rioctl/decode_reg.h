/* SPDX-License-Identifier: MIT */
/* The registers that `rioctl decode` knows. */
#ifndef RIOCTL_DECODE_REG_H
#define RIOCTL_DECODE_REG_H

#include "lib/decode/masks.h"
#include "tools/rioctl/command.h"

/* A flag if @mask has one bit, and else a field. Lists end with no mask. */
struct reg_bits {
	const char *name;
	const char *text;
	/* What a field means, for the caller to free; or NULL. */
	char *(*meaning)(u32 field, u32 word);
	/* Or "0 this|2 that", where other values are reserved. */
	const char *choices;
	u32 mask;
	bool in_place; /* it is an address, and so is not shifted */
	bool unconfirmed; /* by any primary source */
};

enum reg_errors {
	ERRORS_NONE,
	ERRORS_PORT,
	ERRORS_LOGICAL,
};

/*
 * Names are parted by blanks. An n by itself in one, or in the title, stands for
 * a number. Lists end with no title.
 */
struct reg {
	const char *title;
	const char *names;
	const char *ti_names; /* these say that the part is TI's */
	const struct reg_bits *bits;
	enum reg_errors errors; /* which name its bits instead */
	u32 identity; /* if only this part has it so; that entry comes first */
};

#define BITS(...) ((const struct reg_bits[]){ __VA_ARGS__, {} })
#define FLAG(bit, flag, what)                                 \
	{                                                     \
		.mask = (bit), .name = (flag), .text = (what) \
	}
#define FIELD(bits, field, ...)                              \
	{                                                    \
		.mask = (bits), .name = (field), __VA_ARGS__ \
	}

extern const struct reg common_regs[];
extern const struct reg serial_regs[];
extern const struct reg error_regs[];
extern const struct reg vendor_regs[];

/* For the caller to free. */
char *reg_duration(double seconds);
char *reg_duration_range(double least, double most);

/* *@identity is the part's or 0, and becomes TI's for one of its names. */
int reg_find(const char *name, u32 *identity, const struct reg **reg);
/* The name that leads the others, for the caller to free. */
char *reg_name(const struct reg *reg);

void reg_print(const struct reg *reg, u32 identity, u32 value);
void reg_print_names(void);

#define LSU_CODES 8

struct lsu_code {
	const char *name;
	const char *text;
	const char *cause;
	u8 icsr; /* its bit in an LSU's byte of LSU_ICSR */
	bool icsr_unconfirmed;
};

extern const struct lsu_code lsu_codes[LSU_CODES];

#endif
