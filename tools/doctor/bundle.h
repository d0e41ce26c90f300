/* SPDX-License-Identifier: MIT */
/* All that the doctor goes by, as a file that it can read again elsewhere. */
#ifndef RIOVC_DOCTOR_BUNDLE_H
#define RIOVC_DOCTOR_BUNDLE_H

#include "tools/rioctl/survey.h"

/* Read what @survey has not tried yet, and save it all. Returns a status. */
int bundle_capture(struct survey *survey, const char *path);

#endif
