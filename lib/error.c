// SPDX-License-Identifier: MIT
/* Each thread's last error, as text. */
#include <stdarg.h>
#include <stdio.h>

#include <riovc/riovc.h>

#include "lib/error.h"

#define ERROR_SIZE 512

static __thread char last_error[ERROR_SIZE];

void error_set(const char *format, ...)
{
	/* Apart, so that an argument may be the last error itself. */
	char text[ERROR_SIZE];
	va_list arguments;
	size_t i;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);

	/* A user's name must not end the line, or steer a terminal. */
	for (i = 0; text[i]; i++)
		last_error[i] = (u8)text[i] < ' ' || text[i] == 0x7f ? '?' :
								       text[i];
	last_error[i] = 0;
}

const char *riovc_last_error(void)
{
	return last_error;
}
