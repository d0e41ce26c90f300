/* SPDX-License-Identifier: MIT */
/* A call of the library that must fail, and name the cause. */
#ifndef RIOVC_SELFTESTS_REFUSAL_H
#define RIOVC_SELFTESTS_REFUSAL_H

#include "selftests/support/check.h"

#define EXPECT_FAILS(error, text, call)        \
	do {                                   \
		EXPECT_EQ(error, call);        \
		EXPECT_TRUE(error_says(text)); \
	} while (0)

#define EXPECT_INVALID(text, call) EXPECT_FAILS(-EINVAL, text, call)

#endif
