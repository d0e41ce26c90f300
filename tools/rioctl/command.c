// SPDX-License-Identifier: MIT
/* From the words of a command line to a verb, its options and its operands. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include <riovc/riovc.h>

#include "tools/common/message.h"
#include "tools/rioctl/command.h"

#define OPTIONS_MAX 40
/* What getopt_long() returns for a word that is not an option. */
#define WORD 1
/* Plus its index, what it returns for a long option. */
#define LONG_OPTION 0x100

const struct setting global_settings[] = {
	{ "json", NULL, "print JSON", VALUE_FLAG, .value = &globals.json,
	  .letter = 'j' },
	{ "node", "NODE", "the local mport, by number or name", VALUE_TEXT,
	  .value = &globals.node, .letter = 'n' },
	{ "plan", "PLAN", "the fabric's plan (default: $RIOVC_PLAN)",
	  VALUE_TEXT, .value = &globals.plan },
	{ "help", NULL, "describe the command", VALUE_FLAG,
	  .value = &globals.help, .letter = 'h' },
	{ "version", NULL, "print the version", VALUE_FLAG,
	  .value = &globals.version, .letter = 'V' },
	{}
};

struct parser {
	const struct object *const *objects;
	const struct object *object;
	const struct verb *verb;
	char **operands;
	unsigned int operand_count;
	/* The options that are known at this point of the line. */
	const struct setting *settings[OPTIONS_MAX];
	struct option options[OPTIONS_MAX + 1];
	char letters[2UL * OPTIONS_MAX + sizeof("-:")];
	unsigned int option_count;
};

static __printf(2, 3) int misuse(const struct parser *parser,
				 const char *format, ...)
{
	const bool verb = parser->verb && !parser->object->verbless;
	va_list arguments;

	va_start(arguments, format);
	message_print_list(format, arguments);
	va_end(arguments);
	fprintf(stderr, "Try 'rioctl%s%s%s%s --help'.\n",
		parser->object ? " " : "",
		parser->object ? parser->object->name : "", verb ? " " : "",
		verb ? parser->verb->name : "");
	return STATUS_USAGE;
}

static void learn_options(struct parser *parser, const struct setting *setting)
{
	for (; setting && setting->name; setting++) {
		const unsigned int index = parser->option_count++;
		char *letter = strchr(parser->letters, '\0');

		if (index == OPTIONS_MAX)
			abort();
		parser->settings[index] = setting;
		parser->options[index] = (struct option){
			.name = setting->name,
			.has_arg = setting->kind != VALUE_FLAG,
			.val = LONG_OPTION + index,
		};
		letter[0] = setting->letter;
		if (setting->letter && setting->kind != VALUE_FLAG)
			letter[1] = ':';
	}
}

const struct object *command_find_object(const struct object *const *objects,
					 const char *name)
{
	while (*objects && strcmp((*objects)->name, name) != 0)
		objects++;
	return *objects;
}

const struct verb *command_find_verb(const struct object *object,
				     const char *name)
{
	const struct verb *const *verb = object->verbs;

	while (*verb && strcmp((*verb)->name, name) != 0)
		verb++;
	return *verb;
}

static bool choose_verb(struct parser *parser, const char *name)
{
	const struct verb *verb = command_find_verb(parser->object, name);

	parser->verb = verb;
	for (size_t i = 0; verb && i < ARRAY_SIZE(verb->settings); i++)
		learn_options(parser, verb->settings[i]);
	return verb;
}

static bool choose_object(struct parser *parser, const char *name)
{
	parser->object = command_find_object(parser->objects, name);
	if (parser->object && parser->object->verbless)
		choose_verb(parser, VERB_DEFAULT);
	return parser->object;
}

static int take_word(struct parser *parser, char *word)
{
	if (parser->verb) {
		parser->operands[parser->operand_count++] = word;
	} else if (!strcmp(word, "help")) {
		globals.help = true;
	} else if (!parser->object) {
		if (!choose_object(parser, word))
			return misuse(parser, "unknown object '%s'", word);
	} else if (!choose_verb(parser, word)) {
		return misuse(parser, "%s has no verb '%s'",
			      parser->object->name, word);
	}
	return STATUS_DONE;
}

/* getopt_long() takes prefixes, which would change meaning as options come. */
static const struct setting *find_setting(const struct parser *parser, int code,
					  const char *word)
{
	const bool is_long = !strncmp(word, "--", 2);

	for (unsigned int i = 0; i < parser->option_count; i++) {
		const struct setting *setting = parser->settings[i];
		const size_t length = strlen(setting->name);

		if (is_long ?
			    strcspn(word + 2, "=") == length &&
				    !strncmp(word + 2, setting->name, length) :
			    setting->letter == code)
			return setting;
	}
	return NULL;
}

static int take_option(struct parser *parser, int code, const char *word)
{
	const bool refused = code == '?' || code == ':';
	const struct setting *setting =
		find_setting(parser, refused ? optopt : code, word);
	char label[32];

	if (!setting)
		return misuse(parser, "unknown option '%s'", word);
	snprintf(label, sizeof(label), "--%s", setting->name);
	if (code == ':')
		return misuse(parser, "%s needs a value: %s", label,
			      setting->placeholder);
	if (code == '?')
		return misuse(parser, "%s takes no value", label);
	return value_parse(setting, label, optarg);
}

static bool at_command(const struct parser *parser)
{
	return parser->verb && parser->verb->takes_command &&
	       parser->operand_count >= parser->verb->min_operands;
}

static int parse(struct parser *parser, int argc, char **argv)
{
	int status = STATUS_DONE;

	learn_options(parser, global_settings);
	while (!status && optind < argc && !at_command(parser)) {
		const char *word = argv[optind];
		const int code = getopt_long(argc, argv, parser->letters,
					     parser->options, NULL);

		if (code < 0)
			break;
		status = code == WORD ? take_word(parser, optarg) :
					take_option(parser, code, word);
	}
	while (!status && optind < argc)
		status = take_word(parser, argv[optind++]);
	return status;
}

static int dispatch(struct parser *parser)
{
	const struct verb *verb;

	if (globals.version) {
		printf("rioctl %s (libriovc %s)\n", RIOVC_VERSION,
		       riovc_version());
		return STATUS_DONE;
	}
	if (globals.help) {
		help_print(parser->objects, parser->object, parser->verb);
		return STATUS_DONE;
	}
	if (!parser->object)
		return misuse(parser, "an object and a verb are needed");
	if (!parser->verb && !choose_verb(parser, VERB_DEFAULT))
		return misuse(parser, "%s needs a verb", parser->object->name);

	verb = parser->verb;
	if (parser->operand_count < verb->min_operands)
		return misuse(parser, "%s %s needs %s", parser->object->name,
			      verb->name, verb->operands);
	if (!verb->takes_command && parser->operand_count > verb->max_operands)
		return misuse(parser, "unexpected argument '%s'",
			      parser->operands[verb->max_operands]);
	return verb->run(parser->operands);
}

int command_run(const struct object *const *objects, int argc, char **argv)
{
	struct parser parser = {
		.objects = objects,
		.operands = must(calloc(argc + 1, sizeof(char *))),
		/* Words come in order, since they decide what options exist. */
		.letters = "-:",
	};
	int status = parse(&parser, argc, argv);

	if (!status)
		status = dispatch(&parser);
	free(parser.operands);
	return status;
}
