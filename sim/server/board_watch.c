// SPDX-License-Identifier: MIT
/* What a board gives the core's watcher: clocks, a timer, and a listener. */
#include "sim/server/board_internal.h"

/* A board enumerates nothing, so it has no handler of its own to hold off. */
int board_hold_handler(void *host, bool held)
{
	return 0;
}

void board_announce(void *host, const struct riovc_link_event *event)
{
	const struct board *board = host;

	if (board->ops->announce)
		board->ops->announce(board->host, event);
}

void board_request_watch(void *host, u64 deadline)
{
	struct board *board = host;

	board->watch_at = deadline;
	board_alarm_by(board, deadline);
}

u64 board_uptime(void *host)
{
	const struct board *board = host;

	return board->ops->now(board->host);
}

u64 board_date(void *host)
{
	const struct board *board = host;

	return (board->ops->date ?: board->ops->now)(board->host);
}

void board_watch_due(struct board *board, u64 now)
{
	if (board->watch_at > now) {
		board_alarm_by(board, board->watch_at);
		return;
	}
	board->watch_at = MODEL_NEVER;
	riovc_core_watch(board->core);
}
