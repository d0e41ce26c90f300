/* SPDX-License-Identifier: MIT */
/* The command table: objects have verbs, and verbs have options. */
#ifndef RIOCTL_COMMAND_H
#define RIOCTL_COMMAND_H

#include <common/base.h>

/* For a macro that stands for several arguments, or entries of a table. */
#define LIST(...) __VA_ARGS__

/*
 * Unless it says otherwise, a function of rioctl that returns int returns one
 * of these, and has already told the user about a failure.
 */
enum status {
	STATUS_DONE,
	STATUS_USAGE, /* or unreadable input */
	STATUS_FAILED,
};

/* The value of a numeric option that was not given. */
#define UNSET U64_MAX

enum value_kind {
	VALUE_FLAG, /* bool */
	VALUE_TEXT, /* const char * */
	VALUE_NUMBER, /* u64, from min to max */
	VALUE_BYTES, /* the same, and may end in K, M or G */
	VALUE_SECONDS, /* u64, in milliseconds from min to max */
	VALUE_FRACTION, /* double, from 0 to 1 */
	VALUE_CHOICE, /* u64: which of the placeholder's "a|b" */
};

/* Lists of these end with an entry that has no name. */
struct setting {
	const char *name;
	const char *placeholder;
	const char *help;
	enum value_kind kind;
	char letter;
	void *value;
	u64 min;
	u64 max;
};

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

/* The options that every command takes. */
struct globals {
	const char *node;
	const char *plan;
	bool json;
	bool help;
	bool version;
};

extern struct globals globals;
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

/* Store @text in the setting's value. @label names it in a complaint. */
int value_parse(const struct setting *setting, const char *label,
		const char *text);
int value_parse_number(const char *label, const char *text, u64 max,
		       u64 *value);
/* Whether @text is a decimal or 0x number. It does not complain. */
bool value_is_number(const char *text, u64 *value);

#endif
