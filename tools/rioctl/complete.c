// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <common/parts.h>

#include "tools/common/message.h"
#include "tools/plan/plan.h"
#include "tools/rioctl/complete.h"

/* What has been typed. Unlike the parser's, it may be unfinished or wrong. */
struct line {
	const struct object *const *objects;
	const struct object *object;
	const struct verb *verb;
	const struct setting *awaited; /* the option whose value comes next */
	const char *plan;
	unsigned int operand_count;
	bool options_ended;
	bool lost;
	/* The last word. Its first @kept bytes are earlier items of a list. */
	const char *partial;
	int kept;
};

/* Whether @word is among those that bars part in @list. */
static bool among(const char *word, const char *list)
{
	const size_t length = strlen(word);

	for (; list; list = strchr(list, '|') ? strchr(list, '|') + 1 : NULL)
		if (strcspn(list, "|") == length &&
		    !strncmp(list, word, length))
			return true;
	return false;
}

static __printf(2, 3) void offer(const struct line *line, const char *format,
				 ...)
{
	const char *typed = line->partial + line->kept;
	va_list arguments;
	char *word;

	va_start(arguments, format);
	word = format_list(format, arguments);
	va_end(arguments);
	if (!strncmp(word, typed, strlen(typed)) && !strchr(word, '\n'))
		printf("%.*s%s\n", line->kept, line->partial, word);
	free(word);
}

/* Option number @index of those that are known so far, or NULL. */
static const struct setting *known_option(const struct line *line,
					  unsigned int index)
{
	const size_t lists = line->verb ? ARRAY_SIZE(line->verb->settings) : 0;

	for (size_t i = 0; i <= lists; i++) {
		const struct setting *setting =
			i < lists ? line->verb->settings[i] : global_settings;

		for (; setting && setting->name; setting++)
			if (!index--)
				return setting;
	}
	return NULL;
}

/* By its letter, or if that is 0, by the name that @text starts with. */
static const struct setting *find_option(const struct line *line, char letter,
					 const char *text)
{
	const size_t length = strcspn(text, "=");

	for (unsigned int i = 0; known_option(line, i); i++) {
		const struct setting *setting = known_option(line, i);

		if (letter ? setting->letter == letter :
			     strlen(setting->name) == length &&
				     !strncmp(setting->name, text, length))
			return setting;
	}
	return NULL;
}

/* Returns the value if @word holds it too, as "--plan=x" and "-jn2" do. */
static const char *take_option(struct line *line, const char *word)
{
	const struct setting *setting;
	const char *value;

	if (word[1] == '-') {
		setting = find_option(line, 0, word + 2);
		value = strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
	} else {
		do {
			setting = find_option(line, *++word, "");
		} while (setting && setting->kind == VALUE_FLAG && word[1]);
		value = word[1] ? word + 1 : NULL;
	}
	if (!setting || setting->kind == VALUE_FLAG)
		return NULL;
	line->awaited = setting;
	return value;
}

static void take_value(struct line *line, const char *value)
{
	if (line->awaited->value == &globals.plan)
		line->plan = value;
	line->awaited = NULL;
}

static void take_word(struct line *line, const char *word)
{
	if (line->verb) {
		line->operand_count++;
	} else if (!strcmp(word, "help")) {
		return;
	} else if (line->object) {
		line->verb = command_find_verb(line->object, word);
		line->lost = !line->verb;
	} else {
		line->object = command_find_object(line->objects, word);
		line->lost = !line->object;
		if (line->object && line->object->verbless)
			line->verb = line->object->verbs[0];
	}
}

static bool is_option(const struct line *line, const char *word)
{
	return !line->awaited && !line->options_ended && word[0] == '-';
}

static void take(struct line *line, const char *word)
{
	if (line->awaited) {
		take_value(line, word);
	} else if (!is_option(line, word) || !word[1]) {
		take_word(line, word);
	} else if (!strcmp(word, "--")) {
		line->options_ended = true;
	} else {
		word = take_option(line, word);
		if (word)
			take_value(line, word);
	}
}

static bool starts_command(const struct line *line, const char *word)
{
	return line->verb && line->verb->takes_command && !line->awaited &&
	       !is_option(line, word) &&
	       line->operand_count + 1 >= line->verb->min_operands;
}

/* The placeholder of the next operand, without brackets or dots. Free it. */
static char *next_operand(const struct line *line)
{
	const char *text = line->verb->operands ?: "";

	for (unsigned int i = 0; i < line->operand_count; i++) {
		const size_t length = strcspn(text, " ");

		if (!memmem(text, length, "...", 3))
			text += length + !!text[length];
	}
	text += *text == '[';
	return must(strndup(text, strcspn(text, " .]")));
}

static void offer_nodes(const struct line *line, const struct plan *plan,
			const char *placeholder)
{
	const bool mports = line->awaited &&
			    line->awaited->value == &globals.node;

	for (u32 i = 0; i < plan->node_count; i++) {
		const struct plan_node *node = &plan->nodes[i];
		const bool is_switch = node->part->kind == PART_SWITCH;

		if (!strcmp(placeholder, "NODE/PORT")) {
			for (u32 port = 0; port < node->ports; port++)
				if (node->links[port])
					offer(line, "%s/%u", node->name, port);
		} else if (!strcmp(placeholder, "NODE")) {
			if (!mports || node->mport >= 0)
				offer(line, "%s", node->name);
		} else if (is_switch == !strcmp(placeholder, "SWITCH")) {
			offer(line, "%s", node->name);
		}
	}
}

static void offer_planned(const struct line *line, const struct plan *plan,
			  const char *placeholder)
{
	const bool name = !strcmp(placeholder, "NAME");

	if (among(placeholder, "NODE|NODE/PORT|PEER|SWITCH|FROM|TO|A,B"))
		offer_nodes(line, plan, placeholder);
	if (name && line->object == &vc_object)
		for (u32 i = 0; i < plan->channel_count; i++)
			offer(line, "%s", plan->channels[i].name);
	if (name && line->object == &group_object)
		for (u32 i = 0; i < plan->group_count; i++)
			offer(line, "%s", plan->groups[i].name);
	if ((name && line->object == &mcast_object) ||
	    !strcmp(placeholder, "TO"))
		for (u32 i = 0; i < plan->multicast_count; i++)
			offer(line, "%s", plan->multicasts[i].name);
	if (!strcmp(placeholder, "SOURCE"))
		for (u32 i = 0; i < plan->source_count; i++)
			offer(line, "%s", plan->sources[i].name);
}

/* A pipe or a terminal would hang the shell, and lose what it held. */
static struct plan *load_plan(const char *path)
{
	struct plan_error error;
	struct stat status;
	struct plan *plan;

	if (!path || stat(path, &status) || !S_ISREG(status.st_mode) ||
	    plan_load(path, &plan, &error))
		return NULL;
	return plan;
}

/* In "here|keep|ID", capitals stand for a value and are no choice. */
static void offer_choices(const struct line *line, const char *choices)
{
	while (*choices) {
		const int length = strcspn(choices, "|");

		if (*choices < 'A' || *choices > 'Z')
			offer(line, "%.*s", length, choices);
		choices += length + !!choices[length];
	}
}

static const char *kind_of(const char *placeholder)
{
	if (among(placeholder, "FILE|PLAN"))
		return "files";
	if (!strcmp(placeholder, "DIR"))
		return "directories";
	return strcmp(placeholder, "USER") ? "words" : "users";
}

static void offer_values(struct line *line, const char *placeholder)
{
	const char *comma = strrchr(line->partial, ',');
	struct plan *plan = load_plan(line->plan);

	puts(kind_of(placeholder));
	if (comma && strchr(placeholder, ','))
		line->kept = comma + 1 - line->partial;
	if (strchr(placeholder, '|'))
		offer_choices(line, placeholder);
	for (u32 i = 0; !strcmp(placeholder, "PART") && part_get(i); i++)
		offer(line, "%s", part_get(i)->name);
	if (plan)
		offer_planned(line, plan, placeholder);
	plan_free(plan);
}

static void offer_syntax(const struct line *line)
{
	puts("words");
	if (line->lost)
		return;
	if (is_option(line, line->partial)) {
		for (unsigned int i = 0; known_option(line, i); i++)
			offer(line, "--%s", known_option(line, i)->name);
	} else if (line->object) {
		for (size_t i = 0; line->object->verbs[i]; i++)
			offer(line, "%s", line->object->verbs[i]->name);
	} else {
		for (size_t i = 0; line->objects[i]; i++)
			offer(line, "%s", line->objects[i]->name);
	}
}

int complete_print(const struct object *const *objects, char **words)
{
	struct line line = { .objects = objects, .plan = getenv("RIOVC_PLAN") };
	const char *word = "";

	for (int i = 0; words[i] && !line.lost; i++) {
		word = words[i];
		if (starts_command(&line, word)) {
			printf("command %d\n", i);
			return STATUS_DONE;
		}
		if (words[i + 1])
			take(&line, word);
	}
	line.partial = word;
	if (is_option(&line, word) && word[1] == '-' && strchr(word, '='))
		line.partial = take_option(&line, word) ?: word;

	if (line.awaited) {
		offer_values(&line, line.awaited->placeholder);
	} else if (line.verb && !is_option(&line, word)) {
		char *placeholder = next_operand(&line);

		offer_values(&line, placeholder);
		free(placeholder);
	} else {
		offer_syntax(&line);
	}
	return STATUS_DONE;
}
