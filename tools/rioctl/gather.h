/* SPDX-License-Identifier: MIT */
/* What the verbs of `gather` share. */
#ifndef RIOCTL_GATHER_H
#define RIOCTL_GATHER_H

#include <stdio.h>

#include <riovc/gather.h>

#include "tools/common/target.h"
#include "tools/rioctl/command.h"

extern const struct verb gather_send_verb;

/* A source of the plan, as one of its ends describes it to the library. */
struct gather_end {
	struct riovc_gather_source source;
	struct riovc_gather_ring rings[RIOVC_GATHER_RINGS_MAX];
};

/* Load the plan, which must have sources, and choose the mport. */
int gather_choose_mport(void);
int gather_find_source(const char *name, const struct plan_source **source);
/* A node that does not run Linux is driven from the chosen mport. */
int gather_describe(const struct plan_source *source, bool host,
		    struct gather_end *end);

/* A file that is written. */
struct gather_file {
	FILE *stream;
	char *name;
};

/* From now on, refuse to open the file that @fd reads. */
void gather_file_spare(int fd);
/* "-" is standard output. */
int gather_file_open(struct gather_file *file, const char *path);
int gather_file_write(struct gather_file *file, const void *data,
		      size_t length);
int gather_file_close(struct gather_file *file);

/*
 * The sink: where the frames of `recv` and `decode` go. After its first failure
 * it writes nothing more, and its calls give that status.
 */
extern const struct setting gather_sink_settings[];

int gather_sink_open(void);
bool gather_sink_wants_payloads(void);
void gather_sink_frame(const struct riovc_gather_frame *frame, void *unused);
void gather_sink_damage(const struct riovc_gather_damage *damage, void *unused);
int gather_sink_flush(void);
int gather_sink_close(void);

/* @name may be NULL. */
void gather_print_card(const char *name, int card,
		       const struct riovc_gather_stats *stats, bool live);
void gather_print_stream(const struct riovc_gather_stats *total);
void gather_print_total(const struct riovc_gather_stats *total);

#endif
