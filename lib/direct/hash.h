/* SPDX-License-Identifier: MIT */
#ifndef RIOVC_LIB_HASH_H
#define RIOVC_LIB_HASH_H

#include <common/base.h>

u64 hash_long(const void *data, size_t length);

#endif
