// SPDX-License-Identifier: MIT
/*
 * Some best set of ranges nests like brackets, with the inner ones winning. So
 * the first span either is content with the range around it, or starts a new one
 * that ends at some later span; and what is inside and after are smaller cases.
 */
#include "lib/layout/ranges.h"

void spans_add(struct spans *spans, u32 first, u32 last, u32 outcomes)
{
	if (outcomes == OUTCOMES_ANY || spans->overflowed)
		return;
	/* Of two neighbours, the less choosy can share the other's outcome. */
	while (spans->count) {
		const struct span *before = &spans->spans[spans->count - 1];
		const u32 both = before->outcomes & outcomes;

		if (both != outcomes && both != before->outcomes)
			break;
		first = before->first;
		outcomes = both;
		spans->count--;
	}
	if (spans->count == SPANS_MAX)
		spans->overflowed = true;
	else
		spans->spans[spans->count++] = (struct span){ first, last,
							      outcomes };
}

struct opening {
	u32 cost;
	u32 port; /* OUTCOME_NONE if no range starts here */
	u32 end;
};

static struct opening best_opening(const struct spans *spans, u32 first,
				   u32 end, u32 around)
{
	const u32 outcomes = spans->spans[first].outcomes;
	struct opening best = { UINT8_MAX, OUTCOME_NONE, first + 1 };

	if (outcomes & BIT(around))
		best.cost = spans->fewest[first + 1][end][around];
	for (u32 port = 0; port < OUTCOME_NONE; port++) {
		if (!(outcomes & BIT(port)))
			continue;
		for (u32 stop = first + 1; stop <= end; stop++) {
			const u32 cost = 1 +
					 spans->fewest[first + 1][stop][port] +
					 spans->fewest[stop][end][around];

			if (cost < best.cost)
				best = (struct opening){ cost, port, stop };
		}
	}
	return best;
}

u32 spans_cover(struct spans *spans, struct layout_range *ranges)
{
	struct opening open[SPANS_MAX + 1] = { { 0, OUTCOME_NONE,
						 spans->count } };
	u32 depth = 0, count, left;

	for (u32 first = spans->count + 1; first--;) {
		memset(spans->fewest[first][first], 0, OUTCOMES);
		for (u32 end = first + 1; end <= spans->count; end++)
			for (u32 around = 0; around < OUTCOMES; around++)
				spans->fewest[first][end][around] =
					best_opening(spans, first, end, around)
						.cost;
	}

	count = spans->fewest[0][spans->count][OUTCOME_NONE];
	left = count;
	for (u32 first = 0; first < spans->count; first++) {
		struct opening next;

		while (open[depth].end == first)
			depth--;
		next = best_opening(spans, first, open[depth].end,
				    open[depth].port);
		if (next.port == OUTCOME_NONE)
			continue;
		open[++depth] = next;
		ranges[--left] =
			(struct layout_range){ spans->spans[first].first,
					       spans->spans[next.end - 1].last,
					       next.port };
	}
	return count;
}
