// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <riovc/riovc.h>

#include "tools/common/message.h"

#define ERASE_TO_END "\033[K"

void *must(void *pointer)
{
	if (!pointer) {
		fprintf(stderr, "%s: out of memory\n",
			program_invocation_short_name);
		exit(STATUS_FAILED);
	}
	return pointer;
}

char *format_list(const char *format, va_list arguments)
{
	char *text;

	return must(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *format_text(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = format_list(format, arguments);
	va_end(arguments);
	return text;
}

/* Returns the length of the UTF-8 character at @text, or 0 if it is invalid. */
static size_t decode_character(const u8 *text, u32 *code)
{
	static const u32 smallest[] = { [2] = 0x80, 0x800, 0x10000 };
	const size_t length = 8 - fls((u8)~text[0]);

	*code = text[0] & 0x7f >> length;
	if (!length)
		return 1;
	if (length == 1 || length > 4)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	if (*code < smallest[length] || *code > 0x10ffff ||
	    (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

static bool is_control(u32 code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0);
}

char *escape_text(const char *text, bool controls)
{
	char *escaped = must(calloc(strlen(text) + 1, strlen("\\xNN")));
	char *end = escaped;

	while (*text) {
		u32 code;
		const size_t length = decode_character((const u8 *)text, &code);

		if (!length || (controls && is_control(code))) {
			end += sprintf(end, "\\x%02x", (u8)*text++);
		} else {
			end = mempcpy(end, text, length);
			text += length;
		}
	}
	return escaped;
}

void message_set_transient(const char *line)
{
	static bool showing;
	struct winsize size;

	if (line) {
		/* A line that wrapped could not be overwritten. */
		if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) || !size.ws_col)
			size.ws_col = 80;
		fprintf(stderr, "\r%.*s" ERASE_TO_END, size.ws_col - 1, line);
	} else if (showing) {
		fputs("\r" ERASE_TO_END, stderr);
	}
	showing = line;
}

void append_owned(char **text, char *piece)
{
	char *before = *text;

	*text = format_text("%s%s", before ?: "", piece);
	free(before);
	free(piece);
}

void append(char **text, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	append_owned(text, format_list(format, arguments));
	va_end(arguments);
}

void message_print_list(const char *format, va_list arguments)
{
	char *text = format_list(format, arguments);
	char *escaped = escape_text(text, true);

	message_set_transient(NULL);
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, escaped);
	free(escaped);
	free(text);
}

void message_print(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	message_print_list(format, arguments);
	va_end(arguments);
}

int library_status(int result)
{
	if (result >= 0)
		return STATUS_DONE;
	return complain(STATUS_FAILED, "%s", riovc_last_error());
}

int rule_status(int result)
{
	if (result == -EINVAL)
		return complain(STATUS_USAGE, "%s", riovc_last_error());
	return library_status(result);
}
