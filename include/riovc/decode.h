/* SPDX-License-Identifier: MIT */
/* libriovc: what registers, packets and symbols mean. It needs no hardware. */
#ifndef RIOVC_DECODE_H
#define RIOVC_DECODE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The library owns these, and later versions add to their end. */
struct riovc_error_type {
	const char *name; /* such as "packet-crc" */
	const char *text; /* what happened */
	const char *cause; /* the likely one */
	const char *unit; /* of a TI part that reports it, or NULL */
	uint32_t mask;
};

/*
 * The bit @mask of PnEDCSR, and of LTLEDCSR on a device with this @identity,
 * which may be 0. NULL for a reserved bit.
 */
const struct riovc_error_type *riovc_port_error(uint32_t mask);
const struct riovc_error_type *riovc_logical_error(uint32_t identity,
						   uint32_t mask);

#ifdef __cplusplus
}
#endif

#endif
