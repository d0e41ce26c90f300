// SPDX-License-Identifier: MIT
/* Help, generated from the command table. */
#include <stdio.h>
#include <string.h>

#include "tools/rioctl/command.h"

#define OPTION_WIDTH 30
#define OBJECT_WIDTH 11
#define LINE_WIDTH 80

static void print_settings(const struct setting *setting)
{
	for (; setting && setting->name; setting++) {
		int width = setting->letter ?
				    printf("  -%c, ", setting->letter) :
				    printf("      ");

		width += printf("--%s %s", setting->name,
				setting->placeholder ?: "");
		if (width >= OPTION_WIDTH) {
			putchar('\n');
			width = 0;
		}
		printf("%*s%s\n", OPTION_WIDTH - width, "", setting->help);
	}
}

static void print_verb(const struct object *object, const struct verb *verb)
{
	printf("Usage: rioctl %s ", object->name);
	if (!object->verbless)
		printf("%s ", verb->name);
	printf("[OPTION...]%s%s\n\n%s.\n", verb->operands ? " " : "",
	       verb->operands ?: "", verb->summary);
	if (verb->details)
		printf("\n%s\n", verb->details);
	if (verb->settings[0])
		puts("\nOptions:");
	for (size_t i = 0; i < ARRAY_SIZE(verb->settings); i++)
		print_settings(verb->settings[i]);
}

static void print_object(const struct object *object)
{
	printf("Usage: rioctl %s VERB [OPTION...] [ARGUMENT...]\n\n%s.\n\nVerbs:\n",
	       object->name, object->summary);
	for (const struct verb *const *verb = object->verbs; *verb; verb++)
		printf("  %-11s%s\n", (*verb)->name, (*verb)->summary);
	printf("\n'rioctl %s VERB --help' says more.\n", object->name);
}

static void print_summary(const struct object *object)
{
	const struct verb *const *verbs = object->verbs;
	size_t column = printf("  %-9s%s", object->name, object->summary);

	for (int i = 0; !object->verbless && verbs[i]; i++) {
		column += printf(i ? "," : ":");
		if (column + strlen(verbs[i]->name) + 2 > LINE_WIDTH)
			column = printf("\n%*s", OBJECT_WIDTH - 1, "") - 1;
		column += printf(" %s", verbs[i]->name);
	}
	putchar('\n');
}

static void print_program(const struct object *const *objects)
{
	puts("Usage: rioctl [-j] [-n NODE] [--plan PLAN] OBJECT VERB [ARGUMENT...]\n\nObjects:");
	for (; *objects; objects++)
		print_summary(*objects);
	puts("\n'rioctl OBJECT --help' and 'rioctl OBJECT VERB --help' say more.\n"
	     "Exit status: 0 done, 1 bad usage or unreadable input, 2 failed, or findings.");
}

void help_print(const struct object *const *objects,
		const struct object *object, const struct verb *verb)
{
	if (verb)
		print_verb(object, verb);
	else if (object)
		print_object(object);
	else
		print_program(objects);
	puts("\nOptions of every command:");
	print_settings(global_settings);
	printf("\nThe manual is rioctl%s%s(8).\n", object ? "-" : "",
	       object ? object->name : "");
}
