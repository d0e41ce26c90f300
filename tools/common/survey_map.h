/* SPDX-License-Identifier: MIT */
/* Which places a survey has, as against what has been read there. */
#ifndef TOOLS_SURVEY_MAP_H
#define TOOLS_SURVEY_MAP_H

#include "tools/common/survey.h"

/* Without a plan: the partner has been read, and may prove to be a switch. */
void survey_meet_partner(struct survey *survey);

#endif
