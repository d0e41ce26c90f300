// SPDX-License-Identifier: MIT
/* A board's doorbells: who has claimed which, and the gap between two sends. */
#include <stdlib.h>

#include "sim/server/board_internal.h"

#define QUEUE_AT_FIRST 64

struct claim {
	struct list_head node;
	u16 first;
	u16 last;
};

static struct claim *overlap(const struct board *board, u16 first, u16 last)
{
	struct claim *claim;

	list_for_each_entry(claim, &board->doorbells.claims, node)
		if (claim->first <= last && first <= claim->last)
			return claim;
	return NULL;
}

int board_claim_doorbells(void *host, u16 first, u16 last)
{
	struct board *board = host;
	struct claim *claim;

	if (first > last || overlap(board, first, last))
		return -EBUSY;
	claim = malloc(sizeof(*claim));
	if (!claim)
		return -ENOMEM;
	claim->first = first;
	claim->last = last;
	list_add_tail(&claim->node, &board->doorbells.claims);
	return 0;
}

/* As in Linux, only a range that was claimed as such is released. */
void board_release_doorbells(void *host, u16 first, u16 last)
{
	struct claim *claim = overlap(host, first, last);

	if (!claim || claim->first != first || claim->last != last)
		return;
	list_del(&claim->node);
	free(claim);
}

bool board_claims(const struct board *board, u16 info)
{
	return overlap(board, info, info);
}

static bool make_room(struct board_doorbells *doorbells)
{
	const u32 room = doorbells->room ? 2 * doorbells->room : QUEUE_AT_FIRST;
	struct board_doorbell *queue = reallocarray(doorbells->queue, room,
						    sizeof(*queue));

	if (!queue)
		return false;
	memcpy(queue + doorbells->room, queue,
	       doorbells->head * sizeof(*queue));
	doorbells->queue = queue;
	doorbells->room = room;
	return true;
}

/* riovc.ko spins through the gap. Here that would stop every other board. */
void board_ring(void *host, u16 destid, u16 info)
{
	struct board *board = host;
	struct board_doorbells *doorbells = &board->doorbells;

	board_send_stores(board);
	if (!doorbells->gap) {
		model_ring(board->node, destid, info);
		return;
	}
	if (doorbells->count == doorbells->room && !make_room(doorbells))
		return;
	doorbells->queue[(doorbells->head + doorbells->count++) %
			 doorbells->room] = (struct board_doorbell){ destid,
								     info };
	board_ring_due(board, board->ops->now(board->host));
}

void board_ring_due(struct board *board, u64 now)
{
	struct board_doorbells *doorbells = &board->doorbells;

	if (doorbells->count && now >= doorbells->next_at) {
		const struct board_doorbell *next =
			&doorbells->queue[doorbells->head];

		model_ring(board->node, next->destid, next->info);
		doorbells->head = (doorbells->head + 1) % doorbells->room;
		doorbells->count--;
		doorbells->next_at = board->ops->now(board->host) +
				     doorbells->gap;
	}
	if (doorbells->count)
		board_alarm_by(board, doorbells->next_at);
}
