/* SPDX-License-Identifier: MIT */
/* The command table: objects have verbs, and verbs have options. */
#ifndef RIOCTL_COMMAND_H
#define RIOCTL_COMMAND_H

#include "tools/common/globals.h"
#include "tools/common/value.h"

struct verb {
	const char *name;
	const char *operands;
	const char *summary;
	const char *details;
	const struct setting *settings[3];
	unsigned int min_operands;
	unsigned int max_operands;
	/* The operands end with NULL. */
	int (*run)(char **operands);
	/* Options end at the first word of a command that is to be run. */
	bool takes_command;
};

struct object {
	const char *name;
	const char *summary;
	/* Ends with NULL. A bare object runs the one named "show". */
	const struct verb *const *verbs;
	/* It has one verb, which is not typed. */
	bool verbless;
};

/* What a bare object does. */
#define VERB_DEFAULT "show"

extern const struct setting global_settings[];

extern const struct object db_object;
extern const struct object decode_object;
extern const struct object dma_object;
extern const struct object doctor_object;
extern const struct object err_object;
extern const struct object fabric_object;
extern const struct object gather_object;
extern const struct object group_object;
extern const struct object link_object;
extern const struct object mbox_object;
extern const struct object mcast_object;
extern const struct object monitor_object;
extern const struct object mport_object;
extern const struct object perf_object;
extern const struct object reg_object;
extern const struct object route_object;
extern const struct object sim_object;
extern const struct object vc_object;
extern const struct object window_object;

/* @objects ends with NULL. */
int command_run(const struct object *const *objects, int argc, char **argv);

/* NULL if there is none. */
const struct object *command_find_object(const struct object *const *objects,
					 const char *name);
const struct verb *command_find_verb(const struct object *object,
				     const char *name);

/* Help for @verb, or else for @object, or else for the whole program. */
void help_print(const struct object *const *objects,
		const struct object *object, const struct verb *verb);

#endif
