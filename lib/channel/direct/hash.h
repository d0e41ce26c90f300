/* SPDX-License-Identifier: MIT */
/* XXH3, which gives the same on every machine. */
#ifndef RIOVC_LIB_HASH_H
#define RIOVC_LIB_HASH_H

#include <common/base.h>

u64 hash_payload(const void *data, size_t length);
u64 hash_long(const void *data, size_t length);

#endif
