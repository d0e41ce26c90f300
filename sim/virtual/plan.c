// SPDX-License-Identifier: MIT
/* A rig from a plan's text. */
#include <stdio.h>
#include <stdlib.h>

#include "sim/virtual/virtual.h"
#include "tools/plan/plan.h"

struct virtual_rig *virtual_create(const char *text,
				   const struct model_config *config)
{
	struct virtual_rig *rig;
	struct plan_error error;
	struct plan *plan;
	void *image;
	size_t size;

	if (plan_parse("plan", text, strlen(text), &plan, &error) ||
	    plan_compile(plan, false, &image, &size, &error)) {
		fprintf(stderr, "# %s\n", error.text);
		abort();
	}
	rig = virtual_load(image, size, config);
	free(image);
	plan_free(plan);
	return rig;
}
