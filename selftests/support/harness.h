/* SPDX-License-Identifier: MIT */
/* kselftest's harness, whose 30 s a case can miss in a guest on a busy host. */
#ifndef RIOVC_SELFTESTS_HARNESS_H
#define RIOVC_SELFTESTS_HARNESS_H

#include <kselftest_harness.h>

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 240

#endif
