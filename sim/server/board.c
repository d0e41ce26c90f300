// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "sim/server/board.h"

/* Events for each line in one run, so that no board starves the others. */
#define EVENT_BUDGET 64

struct board {
	struct riovc_core_ops core_ops;
	const struct board_ops *ops;
	void *host;
	struct model_node *node;
	struct riovc_core *core;
	u64 random;
	int host_id; /* Linux's host_deviceid */
	/* The RapidIO core calls back only for what a client holds. */
	u32 inbound; /* a bit for each mailbox */
	u32 outbound;
	int doorbell; /* or -1 */
	bool raised[MODEL_LINES];
	bool run_requested;
	bool receiving;
	bool service_wanted;
	bool asleep; /* within a call that riovc.ko makes under its mutex */
	bool removed;
};

static void request_run(struct board *board)
{
	if (board->run_requested)
		return;
	board->run_requested = true;
	board->ops->request_run(board->host);
}

static struct model_node *node_of(void *host)
{
	return ((struct board *)host)->node;
}

static int local_read(void *host, u32 offset, u32 *value)
{
	return model_local_read(node_of(host), offset, sizeof(*value), value);
}

static int local_write(void *host, u32 offset, u32 value)
{
	return model_local_write(node_of(host), offset, sizeof(value), value);
}

static int remote_read(void *host, u16 destid, u8 hops, u32 offset, u32 *value)
{
	return model_remote_read(node_of(host), destid, hops, offset,
				 sizeof(*value), value);
}

static int remote_write(void *host, u16 destid, u8 hops, u32 offset, u32 value)
{
	return model_remote_write(node_of(host), destid, hops, offset,
				  sizeof(value), value);
}

static void set_id(void *host, u16 id)
{
	struct board *board = host;

	board->host_id = id;
}

static int open_inbound(void *host, u32 mailbox, u32 entries)
{
	struct board *board = host;
	const int error = model_open_inbound(board->node, mailbox, entries,
					     board->host_id);

	if (!error)
		board->inbound |= BIT(mailbox);
	return error;
}

static void close_inbound(void *host, u32 mailbox)
{
	struct board *board = host;

	model_close_inbound(board->node, mailbox);
	board->inbound &= ~BIT(mailbox);
}

static int open_outbound(void *host, u32 mailbox, u32 entries)
{
	struct board *board = host;
	const int error = model_open_outbound(board->node, mailbox, entries);

	if (!error)
		board->outbound |= BIT(mailbox);
	return error;
}

static void close_outbound(void *host, u32 mailbox)
{
	struct board *board = host;

	model_close_outbound(board->node, mailbox);
	board->outbound &= ~BIT(mailbox);
}

static int claim_doorbell(void *host, u16 info)
{
	struct board *board = host;

	if (board->doorbell >= 0)
		return -EBUSY;
	board->doorbell = info;
	return 0;
}

static void release_doorbell(void *host, u16 info)
{
	struct board *board = host;

	board->doorbell = -1;
}

static void sleep_ms(void *host, u32 ms)
{
	struct board *board = host;

	board->asleep = true;
	board->ops->sleep(board->host, ms);
	board->asleep = false;
	if (board->service_wanted)
		request_run(board);
}

static int send_message(void *host, u16 destid, u32 mailbox, void *message,
			u32 length)
{
	return model_send(node_of(host), destid, mailbox, message, length);
}

static int post_buffer(void *host, u32 mailbox, void *buffer)
{
	return model_post(node_of(host), mailbox, buffer);
}

static void *get_message(void *host, u32 mailbox)
{
	return model_get(node_of(host), mailbox);
}

static void ring_doorbell(void *host, u16 destid, u16 info)
{
	model_ring(node_of(host), destid, info);
}

static void request_tick(void *host, u32 ms)
{
	struct board *board = host;

	board->ops->request_tick(board->host, ms);
}

static void request_service(void *host)
{
	struct board *board = host;

	board->service_wanted = true;
	request_run(board);
}

/* Knuth's 64-bit congruential generator, whose high half is the good one. */
static u32 next_random(void *host)
{
	struct board *board = host;

	board->random = board->random * 6364136223846793005ULL +
			1442695040888963407ULL;
	return board->random >> 32;
}

static const struct riovc_core_ops core_ops = {
	.local_read = local_read,
	.local_write = local_write,
	.remote_read = remote_read,
	.remote_write = remote_write,
	.set_id = set_id,
	.open_inbound = open_inbound,
	.close_inbound = close_inbound,
	.open_outbound = open_outbound,
	.close_outbound = close_outbound,
	.claim_doorbell = claim_doorbell,
	.release_doorbell = release_doorbell,
	.sleep = sleep_ms,
	.send = send_message,
	.post = post_buffer,
	.get = get_message,
	.ring = ring_doorbell,
	.request_tick = request_tick,
	.request_service = request_service,
	.random = next_random,
};

static struct riovc_core *create_core(struct board *board,
				      const struct model_node_state *state)
{
	const struct riovc_core_config config = {
		.name = state->name,
		.index = state->mport,
		.id_bits = state->id_bits,
		.serial_block = MODEL_SERIAL_BLOCK,
		.mailbox = RIOVC_MAILBOX_DEFAULT,
		.doorbell = RIOVC_DOORBELL_DEFAULT,
		.quota = RIOVC_QUOTA_DEFAULT,
	};

	board->core_ops = core_ops;
	board->core_ops.share = board->ops->share;
	board->core_ops.unshare = board->ops->unshare;
	board->core_ops.notify = board->ops->notify;
	return riovc_core_create(&config, &board->core_ops, board);
}

struct board *board_create(struct model_node *node, u32 seed,
			   const struct board_ops *ops, void *host)
{
	struct board *board = calloc(1, sizeof(*board));
	struct model_node_state state;

	if (!board)
		return NULL;
	model_describe(node, &state);
	board->ops = ops;
	board->host = host;
	board->node = node;
	board->random = (u64)seed << 32 | state.mport;
	board->host_id = -1;
	board->doorbell = -1;

	board->core = create_core(board, &state);
	if (!board->core) {
		free(board);
		return NULL;
	}
	model_start(node, board);
	return board;
}

void board_destroy(struct board *board)
{
	board_remove(board);
	riovc_core_destroy(board->core);
	free(board);
}

struct riovc_core *board_core(const struct board *board)
{
	return board->core;
}

void board_remove(struct board *board)
{
	if (board->removed)
		return;
	board->removed = true;
	riovc_core_stop(board->core, true);
}

bool board_removed(const struct board *board)
{
	return board->removed;
}

void board_raise(void *mport, enum model_line line)
{
	struct board *board = mport;

	board->raised[line] = true;
	request_run(board);
}

static void call_back(struct board *board, const struct model_event *event)
{
	switch (event->kind) {
	case MODEL_EVENT_SENT:
		if (board->outbound & BIT(event->mailbox))
			riovc_core_sent(board->core, event->slot);
		break;
	case MODEL_EVENT_RECEIVED:
		if (board->inbound & BIT(event->mailbox))
			board->receiving = true;
		break;
	case MODEL_EVENT_DOORBELL:
		if (board->doorbell >= 0 && event->info >= board->doorbell &&
		    event->info < board->doorbell + RIOVC_DOORBELLS)
			riovc_core_doorbell(board->core, event->source,
					    event->info);
		break;
	}
}

static void collect(struct board *board, enum model_line line)
{
	struct model_event event;
	int budget;

	for (budget = EVENT_BUDGET; board->raised[line]; budget--) {
		if (!budget) {
			request_run(board);
			return;
		}
		board->raised[line] = model_next_event(board->node, line,
						       &event);
		if (board->raised[line])
			call_back(board, &event);
	}
}

static void go_on_receiving(struct board *board)
{
	board->receiving = true;
	request_run(board);
}

void board_run(struct board *board)
{
	board->run_requested = false;
	if (board->removed)
		return;

	collect(board, MODEL_LINE_IRQ);
	collect(board, MODEL_LINE_WORK);
	if (board->receiving) {
		board->receiving = false;
		if (riovc_core_receive(board->core))
			go_on_receiving(board);
	}
	if (board->service_wanted && !board->asleep) {
		board->service_wanted = false;
		riovc_core_service(board->core);
	}
}

void board_tick(struct board *board)
{
	if (!board->removed && riovc_core_tick(board->core))
		go_on_receiving(board);
}
