// SPDX-License-Identifier: MIT
/* In an object of its own, so that a static link without gather needs no libdeflate. */
#include <libdeflate.h>

#include "lib/gather/wire.h"

u32 gather_crc(const void *data, size_t length)
{
	return libdeflate_crc32(0, data, length);
}
