/* SPDX-License-Identifier: MIT */
/* What the library's tests share. */
#ifndef RIOVC_SELFTESTS_CHECK_H
#define RIOVC_SELFTESTS_CHECK_H

#include <common/base.h>
#include <riovc/riovc.h>

#include "selftests/support/harness.h"
#include "selftests/support/require.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
/* The harness ends a test with _exit(), which skips the search for leaks. */
#define leaked() __lsan_do_recoverable_leak_check()
#else
#define leaked() 0
#endif

static inline bool error_says(const char *text)
{
	if (strstr(riovc_last_error(), text))
		return true;
	fprintf(stderr, "# the error is: %s\n", riovc_last_error());
	return false;
}

static inline u32 next_random(u32 *state)
{
	*state = *state * 1664525 + 1013904223;
	return *state >> 8;
}

/* Bytes that differ with the message's number and with their place in it. */
static inline void pattern_fill(u8 *data, size_t length, u32 number)
{
	while (length--)
		*data++ = next_random(&number) >> 8;
}

static inline bool pattern_holds(const u8 *data, size_t length, u32 number)
{
	while (length--)
		if (*data++ != (u8)(next_random(&number) >> 8))
			return false;
	return true;
}

struct setting {
	enum riovc_option option;
	u64 value;
};

static inline struct riovc_options *options_of(const struct setting *settings,
					       size_t count)
{
	static __thread struct riovc_options *options;

	riovc_options_free(options);
	REQUIRE(!riovc_options_new(&options));
	for (size_t i = 0; i < count; i++)
		REQUIRE(!riovc_options_set(options, settings[i].option,
					   settings[i].value));
	return options;
}

/* OPTIONS({ RIOVC_OPT_WINDOW, 8 }, ...): valid until the thread's next use. */
#define OPTIONS(...)                                  \
	options_of((struct setting[]){ __VA_ARGS__ }, \
		   ARRAY_SIZE(((struct setting[]){ __VA_ARGS__ })))

#endif
