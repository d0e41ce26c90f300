/* SPDX-License-Identifier: MIT */
#ifndef RIOVC_LIB_ERROR_H
#define RIOVC_LIB_ERROR_H

#include <common/base.h>

/* Set what riovc_last_error() gives this thread. */
__printf(1, 2) void error_set(const char *format, ...);

/* The same, with the value of @code, a negative errno. */
#define fail(code, ...) (error_set(__VA_ARGS__), (code))
#define fail_memory() fail(-ENOMEM, "out of memory")

/* The same for a system call that has just failed to do @what. */
static inline int fail_errno(const char *what)
{
	const int error = errno;

	return fail(error > 0 ? -error : -EIO, "%s: %s", what, strerror(error));
}

#endif
