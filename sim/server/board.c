// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <unistd.h>

#include "sim/server/board_internal.h"

/* Events for each line in one run, so that no board starves the others. */
#define EVENT_BUDGET 64
/* An mport loses a doorbell that is rung while the last is pending. */
#define DOORBELL_GAP (5 * NSEC_PER_USEC)
#define OUTBOUND_MIN 0x8000

void board_request_run(struct board *board)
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

static bool mailbox_claimed(void *host, u32 mailbox)
{
	const struct board *board = host;

	return (board->inbound | board->outbound) & BIT(mailbox);
}

static void sleep_ms(void *host, u32 ms)
{
	struct board *board = host;

	board->asleep = true;
	board->ops->sleep(board->host, ms);
	board->asleep = false;
	if (board->service_wanted)
		board_request_run(board);
}

static int send_message(void *host, u16 destid, u32 mailbox, void *message,
			u32 length)
{
	board_send_stores(host);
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

static void request_tick(void *host, u32 ms)
{
	struct board *board = host;

	board->ops->request_tick(board->host, ms);
}

static void request_service(void *host)
{
	struct board *board = host;

	board->service_wanted = true;
	board_request_run(board);
}

/* Knuth's 64-bit congruential generator, whose high half is the good one. */
static u32 next_random(void *host)
{
	struct board *board = host;

	board->random = board->random * 6364136223846793005ULL +
			1442695040888963407ULL;
	return board->random >> 32;
}

void board_alarm_by(struct board *board, u64 deadline)
{
	if (deadline >= board->alarm_at)
		return;
	board->alarm_at = deadline;
	board->ops->request_alarm(board->host, deadline);
}

static void request_pace(void *opened, enum riovc_queue_kind kind,
			 u32 microseconds)
{
	struct board_file *file = opened;
	struct board *board = file->board;

	file->pace_at[kind] = board->ops->now(board->host) +
			      microseconds * NSEC_PER_USEC;
	list_move_tail(&file->pacing, &board->pacing);
	board_alarm_by(board, file->pace_at[kind]);
}

static void retire(void *opened)
{
	struct board_file *file = opened;

	list_del_init(&file->pacing);
	file->endpoint = NULL;
	file->board->ops->retire(file);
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
	.claim_doorbells = board_claim_doorbells,
	.release_doorbells = board_release_doorbells,
	.sleep = sleep_ms,
	.mailbox_claimed = mailbox_claimed,
	.hold_handler = board_hold_handler,
	.announce = board_announce,
	.request_watch = board_request_watch,
	.uptime = board_uptime,
	.send = send_message,
	.post = post_buffer,
	.get = get_message,
	.ring = board_ring,
	.request_tick = request_tick,
	.request_service = request_service,
	.random = next_random,
	.now = board_date,
	.request_pace = request_pace,
	.retire = retire,
	.dma = &board_dma_ops,
};

/* As riovc.ko finds them: only a trial shows that the windows have a BAR. */
static u32 features_of(struct model_node *node)
{
	u32 features = RIOVC_FEATURE_INBOUND, window;

	if (model_services(node) & MODEL_HAS_DMA)
		features |= RIOVC_FEATURE_DMA;
	if (!model_map_outbound(node, 0, 0, OUTBOUND_MIN, &window)) {
		model_unmap_outbound(node, 0, 0);
		features |= RIOVC_FEATURE_OUTBOUND;
	}
	return features;
}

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
		.features = features_of(board->node),
		.page_size = getpagesize(),
		.arena_size = RIOVC_ARENA_DEFAULT,
	};

	board->memory_ops = board_memory_ops;
	board->memory_ops.expose = board->ops->expose;
	board->memory_ops.conceal = board->ops->conceal;
	board->core_ops = core_ops;
	board->core_ops.memory = &board->memory_ops;
	board->core_ops.share = board->ops->share;
	board->core_ops.unshare = board->ops->unshare;
	board->core_ops.notify = board->ops->notify;
	return riovc_core_create(&config, &board->core_ops, board);
}

struct board *board_create(struct model_node *node,
			   const struct model_config *config,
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
	board->random = (u64)config->seed << 32 | state.mport;
	board->host_id = -1;
	board->alarm_at = MODEL_NEVER;
	board->doorbells.gap = config->timed ? DOORBELL_GAP : 0;
	INIT_LIST_HEAD(&board->doorbells.claims);
	INIT_LIST_HEAD(&board->pacing);

	board->core = create_core(board, &state);
	if (!board->core) {
		free(board);
		return NULL;
	}
	model_start(node, board);
	model_enable_port_writes(node, true);
	board_request_watch(board, board_uptime(board));
	return board;
}

void board_destroy(struct board *board)
{
	board_remove(board);
	riovc_core_destroy(board->core);
	free(board->doorbells.queue);
	free(board->bus.ranges);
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

int board_open(struct board *board, struct board_file *file,
	       const struct riovc_caller *caller)
{
	int kind;

	file->board = board;
	INIT_LIST_HEAD(&file->pacing);
	for (kind = 0; kind < RIOVC_QUEUE_KINDS; kind++)
		file->pace_at[kind] = MODEL_NEVER;
	return riovc_endpoint_open(board->core, file, caller, &file->endpoint);
}

void board_close(struct board_file *file)
{
	file->closed = true;
	riovc_endpoint_close(file->endpoint);
}

void board_raise(void *mport, enum model_line line)
{
	struct board *board = mport;

	board->raised[line] = true;
	board_request_run(board);
}

static void call_back(struct board *board, const struct model_event *event)
{
	switch (event->kind) {
	case MODEL_EVENT_SENT:
		if (board->outbound & BIT(event->mailbox))
			riovc_core_raw_sent(board->core, event->mailbox,
					    event->slot);
		break;
	case MODEL_EVENT_RECEIVED:
		board->receiving |= board->inbound & BIT(event->mailbox);
		break;
	case MODEL_EVENT_DOORBELL:
		if (board_claims(board, event->info))
			riovc_core_doorbell(board->core, event->source,
					    event->target, event->info);
		break;
	case MODEL_EVENT_PORT_WRITE:
		riovc_core_port_write(board->core, event->words,
				      &(struct riovc_sender){});
		break;
	case MODEL_EVENT_DMA:
		riovc_core_dma_done(board->core, event->argument);
		break;
	}
}

static void collect(struct board *board, enum model_line line)
{
	struct model_event event;
	int budget;

	for (budget = EVENT_BUDGET; board->raised[line]; budget--) {
		if (!budget) {
			board_request_run(board);
			return;
		}
		board->raised[line] = model_next_event(board->node, line,
						       &event);
		if (board->raised[line])
			call_back(board, &event);
	}
}

static void go_on_receiving(struct board *board, u32 mailboxes)
{
	board->receiving |= mailboxes;
	board_request_run(board);
}

static void receive(struct board *board)
{
	const u32 wanted = board->receiving & board->inbound;
	u32 mailbox;

	board->receiving = 0;
	for (mailbox = 0; wanted >> mailbox; mailbox++)
		if (wanted & BIT(mailbox) &&
		    riovc_core_raw_receive(board->core, mailbox))
			go_on_receiving(board, BIT(mailbox));
}

void board_run(struct board *board)
{
	board->run_requested = false;
	if (!board->removed) {
		collect(board, MODEL_LINE_IRQ);
		collect(board, MODEL_LINE_TASKLET);
		collect(board, MODEL_LINE_WORK);
		receive(board);
	}
	if (board->pump_wanted) {
		board->pump_wanted = false;
		riovc_core_pump(board->core);
	}
	if (board->service_wanted && !board->asleep) {
		board->service_wanted = false;
		riovc_core_service(board->core);
	}
}

void board_tick(struct board *board)
{
	if (!board->removed && riovc_core_tick(board->core))
		go_on_receiving(board, board->inbound);
}

static void end_paces(struct board_file *file, u64 now)
{
	u64 next = MODEL_NEVER;
	int kind;

	for (kind = 0; kind < RIOVC_QUEUE_KINDS; kind++) {
		if (file->pace_at[kind] <= now) {
			file->pace_at[kind] = MODEL_NEVER;
			riovc_endpoint_pace_over(file->endpoint, kind);
		}
		next = min_t(u64, next, file->pace_at[kind]);
	}
	if (next == MODEL_NEVER)
		list_del_init(&file->pacing);
	board_alarm_by(file->board, next);
}

void board_alarm(struct board *board)
{
	const u64 now = board->ops->now(board->host);
	struct board_file *file, *next;

	board->alarm_at = MODEL_NEVER;
	if (board->removed)
		return;
	board_ring_due(board, now);
	board_watch_due(board, now);
	list_for_each_entry_safe(file, next, &board->pacing, pacing)
		end_paces(file, now);
}
