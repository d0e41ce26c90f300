/* SPDX-License-Identifier: MIT */
/* What any test may need outside the harness's own cases. */
#ifndef RIOVC_SELFTESTS_REQUIRE_H
#define RIOVC_SELFTESTS_REQUIRE_H

#include <stdio.h>
#include <stdlib.h>

#include <common/base.h>
#include <riovc/riovc.h>

/* An assertion for helpers, threads and children, which the harness has not. */
#define REQUIRE(condition)                                                    \
	do {                                                                  \
		if (!(condition)) {                                           \
			fprintf(stderr, "# %s:%d: not %s (last error: %s)\n", \
				__FILE__, __LINE__, #condition,               \
				riovc_last_error());                          \
			abort();                                              \
		}                                                             \
	} while (0)

static inline u32 test_seed(void)
{
	const char *seed = getenv("RIOVC_SEED");

	return seed ? strtoul(seed, NULL, 0) : 1;
}

#endif
