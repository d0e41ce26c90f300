/* SPDX-License-Identifier: MIT */
/* The pieces of a finding's text. The caller frees what these return. */
#ifndef RIOVC_DOCTOR_WORDS_H
#define RIOVC_DOCTOR_WORDS_H

#include "tools/doctor/evidence.h"

/* Up to a few names, and a count of the rest. */
struct roll {
	char *text;
	u32 count;
};

void roll_add(struct roll *roll, const char *name);
/* Ends it. The roll's text is NULL if it has no name. */
void roll_close(struct roll *roll);

/* The names of the bits of PnEDCSR, or of LTLEDCSR, with commas. */
char *port_error_names(u32 errors);
char *logical_error_names(const struct seen_port *port, u32 errors);
/* The device with this id, by name if it has one. */
char *peer_name(const struct evidence *evidence, s32 id);

/* NODE:CHANNEL, if its mport has a port. */
char *channel_where(const struct evidence *evidence,
		    const struct seen_channel *channel);

/*
 * Commands to paste. @verb is such as "link set". @operand is quoted, and may
 * be NULL. The options are not, and start with a space.
 */
__printf(5, 6) char *command_on(const struct evidence *evidence,
				const struct seen_mport *mport,
				const char *verb, const char *operand,
				const char *options, ...);
/* With the port as the operand, on an mport that can reach it. */
char *port_command(const struct evidence *evidence,
		   const struct seen_port *port, const char *verb,
		   const char *options);
char *write_command(const struct evidence *evidence,
		    const struct seen_port *port, u32 offset, u32 value);
/* The same, from the start of the LP-Serial block. */
char *serial_write_command(const struct evidence *evidence,
			   const struct seen_port *port, u32 offset, u32 value);

#endif
