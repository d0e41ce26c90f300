/* SPDX-License-Identifier: MIT */
/*
 * The harness, for clang-tidy only. Each assertion ends in a loop that may have
 * no body. bugprone-suspicious-semicolon takes that for a slip if the next line
 * starts to the right of where the `for` was written, as in any nested block.
 * This is the same loop, written further right.
 */
#include_next <kselftest_harness.h>

#define FAILED_CHECK (_metadata->trigger)
#define BAIL_OUT(fatal) (FAILED_CHECK = __bail(fatal, _metadata))

#undef OPTIONAL_HANDLER
#define OPTIONAL_HANDLER(fatal) for (; FAILED_CHECK; BAIL_OUT(fatal))
