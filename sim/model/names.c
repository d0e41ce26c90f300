// SPDX-License-Identifier: MIT
/* Nodes by name, in any letter case: a hash table that is at most half full. */
#include "sim/model/internal.h"

#define CASE_BIT 0x20

/* Sleeps. */
int model_add_names(struct model *model, u32 nodes)
{
	model->name_slots = BIT(fls(nodes) + 1);
	model->by_name =
		env_zalloc(model->name_slots * sizeof(struct model_node *));
	return model->by_name ? 0 : -ENOMEM;
}

/* Where the node of this name is, or else belongs. */
struct model_node **model_name_slot(const struct model *model, const char *name)
{
	struct model_node **slot;
	const char *at;
	u32 hash = 0;

	for (at = name; *at; at++) {
		hash += (u8)*at | CASE_BIT;
		hash = model_random(&hash);
	}
	do {
		slot = &model->by_name[hash++ & (model->name_slots - 1)];
	} while (*slot && strcasecmp((*slot)->name, name) != 0);
	return slot;
}
