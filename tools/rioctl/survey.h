/* SPDX-License-Identifier: MIT */
#include "tools/common/survey.h"
