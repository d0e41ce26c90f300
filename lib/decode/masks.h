/* SPDX-License-Identifier: MIT */
/* Fields that only the decoder knows, beside those of common/regs.h. */
#ifndef RIOVC_DECODE_MASKS_H
#define RIOVC_DECODE_MASKS_H

#include <common/regs.h>

#define REG_IDENTITY_C6472 0x00920030
/* KeyStone has its stream errors here in ERR_DET. */
#define REG_TI_KEYSTONE_STREAM 0x00007c00

#endif
