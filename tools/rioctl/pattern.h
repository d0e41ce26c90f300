/* SPDX-License-Identifier: MIT */
/* Test data that depends on a message's number and on each byte's place. */
#ifndef RIOCTL_PATTERN_H
#define RIOCTL_PATTERN_H

#include <common/base.h>
#include <riovc/riovc.h>

void pattern_fill(struct riovc_buf *buf, u64 number);
bool pattern_matches(const struct riovc_buf *buf, u64 number, size_t length);

#endif
