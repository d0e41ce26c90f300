/* SPDX-License-Identifier: MIT */
/* Messages for people, on standard error. */
#ifndef TOOLS_MESSAGE_H
#define TOOLS_MESSAGE_H

#include <stdarg.h>

#include <common/base.h>

/*
 * Unless it says otherwise, a function of the tools that returns int returns
 * one of these, and has already told the user about a failure.
 */
enum status {
	STATUS_DONE,
	STATUS_USAGE, /* or unreadable input */
	STATUS_FAILED,
};

/* One line. Whatever the arguments hold, it cannot steer a terminal. */
__printf(1, 2) void message_print(const char *format, ...);
__printf(1, 0) void message_print_list(const char *format, va_list arguments);

/* The same, with the value of @status. */
#define complain(status, ...) (message_print(__VA_ARGS__), (status))

/* Pass on why a call of libriovc failed, if @result says that it did. */
int library_status(int result);
/* The same, but a broken rule is bad usage. */
int rule_status(int result);

/* A line that the next one overwrites. NULL wipes it, as does any message. */
void message_set_transient(const char *line);

/*
 * A copy of @text, for the caller to free, with \xNN for each byte that is not
 * UTF-8 and, if @controls, for each byte of a control character.
 */
char *escape_text(const char *text, bool controls);

/* Returns @pointer, or exits if it is NULL for want of memory. */
void *must(void *pointer);
__printf(1, 2) char *format_text(const char *format, ...);
__printf(1, 0) char *format_list(const char *format, va_list arguments);

/* *@text may be NULL. */
__printf(2, 3) void append(char **text, const char *format, ...);
/* The same with all of @piece, which it frees. */
void append_owned(char **text, char *piece);

#endif
