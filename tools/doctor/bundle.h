/* SPDX-License-Identifier: MIT */
/* All that the doctor goes by, as a file that it can read again elsewhere. */
#ifndef RIOVC_DOCTOR_BUNDLE_H
#define RIOVC_DOCTOR_BUNDLE_H

#include "tools/common/survey.h"

#define BUNDLE_FORMAT "riovc-doctor-bundle"
#define BUNDLE_VERSION 1

#define BUNDLE_MIB_MAX 32
#define BUNDLE_DEPTH_MAX 16
/* These two bound the memory that parsing takes. */
#define BUNDLE_COMMAS_MAX 2000000
#define BUNDLE_OPENERS_MAX 250000
#define BUNDLE_TEXT_MAX 4096

struct evidence;

/* Read what @survey has not tried yet, and save it all. Returns a status. */
int bundle_capture(struct survey *survey, const char *path);

/* "-" is standard output, or input. */
int bundle_save(const struct evidence *evidence, const char *path);
/* @evidence starts empty, and is to be freed whatever the status. */
int bundle_load(struct evidence *evidence, const char *path);
/* The same from @text, which ends with a NUL that @size does not count. */
int bundle_parse(struct evidence *evidence, const char *text, size_t size,
		 const char *path);

/* Whether @text is within the limits. If not it complains with @status. */
int bundle_check_size(const char *text, size_t size, const char *path,
		      int status);

#endif
