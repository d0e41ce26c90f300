/* SPDX-License-Identifier: MIT */
/* What `link test` and `err inject` are made of. */
#ifndef RIOCTL_LINK_TEST_H
#define RIOCTL_LINK_TEST_H

#include <pthread.h>

#include <common/regs.h>

#include "tools/common/output.h"
#include "tools/common/signals.h"
#include "tools/common/survey.h"
#include "tools/rioctl/channel.h"
#include "tools/rioctl/raw.h"

/* From now on a signal only asks for an end, so that settings are put back. */
void interruption_catch(void);

/*
 * Counting errors, which ports do only in 8 bits and only if armed
 */

struct tally_port {
	struct place *place;
	struct riovc_rates saved;
	u64 errors;
	u32 counter; /* when it was last read */
	bool armed;
	bool at_least; /* some errors may have gone uncounted */
};

struct tally {
	struct survey *survey;
	struct tally_port *ports;
	u32 count;
	u32 steepest; /* the most that a counter rose by in the last collection */
};

void tally_add(struct tally *tally, struct place *place);
/* Have a port that has been read count every error, with no leak or threshold. */
int tally_arm(struct tally *tally, struct tally_port *port);
/* Read the armed ports. Returns one that could not be, and does not complain. */
const struct place *tally_collect(struct tally *tally);
/* Give @record the total and a list of ports, and start again from 0. */
u64 tally_report(struct tally *tally, struct json_object *record);
/* Add the port's count and the kinds of error that it has detected. */
void tally_put_port(const struct tally_port *port, struct json_object *record);
/* Put the ports' settings back, and free the tally. */
int tally_end(struct tally *tally);

/*
 * Freescale's error injection
 */

#define INJECT_SPACING_MAX \
	((u64)REG_FSL_SLEICR_RANGE * REG_FSL_SLEICR_CHARACTERS)

extern const struct setting inject_settings[];

/* Refuse unless --unconfirmed was given, and --lanes is well formed. */
int inject_check_options(void);
bool inject_is_possible(const struct place *place);
/* PnSLEICR, for a place that has been read, and @spacing characters. */
int inject_value(const struct place *place, u64 spacing, u32 *value);
u32 inject_spacing(u32 value);

/*
 * Getting data to the peer and back
 */

#define REMOTE_SIZE_MAX (1U << 20)

enum method {
	METHOD_DMA,
	METHOD_WINDOW,
	METHOD_CHANNEL,
	METHOD_AUTO,
};

struct remote {
	struct raw_peer peer;
	enum method method;
	u64 address; /* of the peer's memory, or UNSET */
	size_t size;

	struct riovc_mem *window;
	size_t window_offset;
	struct channel_end end;
	/* If the peer is another mport here, these do its part. */
	struct riovc_raw *server;
	struct channel_end far_end;
	pthread_t echoer;
	bool echoing;
};

/* The caller has set the first four, and closes it in any case. */
int remote_open(struct remote *remote);
void remote_close(struct remote *remote);
/* These return 0 or a negative errno. */
int remote_write(const struct remote *remote, const u8 *data, size_t length);
int remote_read(const struct remote *remote, u8 *data, size_t length);

/* Echo one test's channel, on the chosen mport. @peer may be NULL. */
int remote_serve(const char *peer);

#endif
