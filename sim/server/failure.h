/* SPDX-License-Identifier: MIT */
#ifndef RIOVC_SERVER_FAILURE_H
#define RIOVC_SERVER_FAILURE_H

#include <stdio.h>

#include "tools/plan/plan.h"

/* Explain errno, and return it. Never -EINVAL, which would blame the plan. */
static inline int server_failure(struct plan_error *error, const char *verb,
				 const char *object)
{
	const int cause = errno;

	snprintf(error->text, sizeof(error->text), "cannot %s %.800s: %s", verb,
		 object, strerror(cause));
	return cause > 0 && cause != EINVAL ? -cause : -EIO;
}

#endif
