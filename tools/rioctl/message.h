/* SPDX-License-Identifier: MIT */
#include "tools/common/message.h"
