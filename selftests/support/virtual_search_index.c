// SPDX-License-Identifier: MIT
/* A hash table with open addressing, at most half full. */
#include <stdlib.h>

#include "selftests/support/virtual_search.h"

/* A slot has its record's number plus 1. */
static u32 *slot_for(const struct index *index, const void *key)
{
	for (u32 at = XXH3_64bits(key, index->key_size);; at++) {
		u32 *slot = &index->slots[at & (index->slot_count - 1)];

		if (!*slot ||
		    !memcmp(index_at(index, *slot - 1), key, index->key_size))
			return slot;
	}
}

static void grow(struct index *index)
{
	index->slot_count = 2 * index->slot_count ?: 64;
	free(index->slots);
	index->slots = calloc(index->slot_count, sizeof(*index->slots));
	index->records = reallocarray(index->records, index->slot_count / 2,
				      index->record_size);
	if (!index->slots || !index->records)
		abort();
	for (u32 i = 0; i < index->count; i++)
		*slot_for(index, index_at(index, i)) = i + 1;
}

u32 index_find(struct index *index, const void *key)
{
	u32 *slot;

	if (index->count == index->slot_count / 2)
		grow(index);
	slot = slot_for(index, key);
	if (!*slot) {
		void *record = index_at(index, index->count);

		memset(record, 0, index->record_size);
		memcpy(record, key, index->key_size);
		*slot = ++index->count;
	}
	return *slot - 1;
}

void index_free(struct index *index)
{
	free(index->slots);
	free(index->records);
	*index = (struct index){ .key_size = index->key_size,
				 .record_size = index->record_size };
}
