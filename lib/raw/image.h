/* SPDX-License-Identifier: MIT */
#ifndef RIOVC_LIB_RAW_IMAGE_H
#define RIOVC_LIB_RAW_IMAGE_H

#include <common/base.h>

/* -EINVAL, with the last error set, for an object file or a hex file. */
int raw_check_image(const u8 *image, size_t length);

#endif
