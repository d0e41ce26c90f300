// SPDX-License-Identifier: MIT
#include "tools/common/globals.h"

struct globals globals;
