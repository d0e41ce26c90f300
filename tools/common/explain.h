/* SPDX-License-Identifier: MIT */
/* Errors and captures as results, for every command that shows them. */
#ifndef TOOLS_EXPLAIN_H
#define TOOLS_EXPLAIN_H

#include <riovc/decode.h>
#include <riovc/watch.h>

#include "tools/common/output.h"

/* Add a record to @list for each error that the port has detected. */
void explain_errors(struct json_object *list,
		    const struct riovc_snapshot *snapshot);
/* Add one for its link capture and one for its logical capture, where valid. */
void explain_captures(struct json_object *list,
		      const struct riovc_snapshot *snapshot);
/* The same in a few words, for the caller to free; NULL if it is not valid. */
char *explain_link_capture(const struct riovc_snapshot *snapshot);
char *explain_logical_capture(const struct riovc_snapshot *snapshot);

/* As put_hex(), with at least @digits. */
void explain_put_hex(struct json_object *record, const char *key, u64 value,
		     int digits);
/* Add a field to @record for each that the packet or symbol has. */
void explain_packet(struct json_object *record,
		    const struct riovc_packet *packet);
void explain_symbol(struct json_object *record,
		    const struct riovc_symbol *symbol);

#endif
