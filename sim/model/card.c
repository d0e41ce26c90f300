// SPDX-License-Identifier: MIT
/*
 * The gateware of docs/gather-card.md, behind its framer: it moves whole frames
 * from a queue to the host's ring, as credit allows. It shares no code with the
 * library, and uses only writes and doorbells.
 */
#include "sim/model/card.h"

#define START_NS NSEC_PER_USEC
#define PERIOD_MIN_US 10
#define PERIODS_TO_ASK 10
#define REQUEST_IN_STATUS 32
#define LENGTH_IN_FRAME 16 /* the word that holds it, a byte in */
#define FRAME_OVERHEAD 28
#define UPDATE_SIZE 8
#define UPDATE_START 2

/* Where its transfers read from. The FPGA's counting words lie below. */
#define BUS_RAM (1ULL << 60)
#define BUS_REQUESTS (2ULL << 60)
#define BUS_MARK (3ULL << 60)

static u64 address_in(const struct model_card *card, enum card_register high)
{
	return (u64)card->registers[high] << 32 | card->registers[high + 1];
}

static bool takes_credit(const struct model_card *card)
{
	return card->registers[CARD_CONTROL] & CARD_CONTROL_CREDIT;
}

static bool runs(const struct model_card *card)
{
	return card->registers[CARD_CONTROL] & CARD_CONTROL_RUN &&
	       is_power_of_2(card->registers[CARD_RING_SIZE]);
}

static void begin(struct model_card *card, enum model_cargo cargo, u64 bus,
		  u64 address, u32 length, u64 due)
{
	const struct model_job job = {
		.cargo = cargo,
		.kind = bus == BUS_MARK ? MODEL_NWRITE_R : MODEL_NWRITE,
		.cursor.extent = &card->extent,
		.address = address,
		.left = length,
		.due = due,
		.destid = card->registers[CARD_DESTID] &
			  model_id_mask(card->mover.node),
		.info = card->registers[CARD_DOORBELL],
	};

	card->extent = (struct model_extent){ bus, length };
	model_mover_begin(&card->mover, &job);
}

/* The whole frames that the queue has, up to a quarter ring and to the limit. */
static u32 next_burst(struct model_card *card)
{
	struct card_state *state = &card->state;
	u32 most = min_t(u32, card->registers[CARD_FILLED] - state->claimed,
			 card->registers[CARD_RING_SIZE] / 4);
	u32 burst = 0;

	most = min_t(u32, most, FPGA_RAM_SIZE);
	if (takes_credit(card))
		most = min_t(u32, most, state->limit - state->position);
	while (burst < most) {
		const u32 at = state->claimed + burst + LENGTH_IN_FRAME;
		u8 word[4] = {};
		u32 size;

		model_ram_read(card->mover.node->device,
			       FPGA_RAM_ADDRESS + at % FPGA_RAM_SIZE, word,
			       sizeof(word));
		size = ALIGN((word[1] << 8 | word[2]) + FRAME_OVERHEAD, 8);
		if (size > most - burst)
			break;
		burst += size;
		state->untold++;
	}
	return burst;
}

static void write_frames(struct model_card *card, u64 due)
{
	struct card_state *state = &card->state;
	const u32 size = card->registers[CARD_RING_SIZE];
	const u32 to = state->position & (size - 1);
	const u32 from = state->claimed % FPGA_RAM_SIZE;
	const u32 length = min_t(u32, state->burst,
				 min_t(u32, size - to, FPGA_RAM_SIZE - from));

	begin(card, CARGO_WRITE, BUS_RAM + from,
	      address_in(card, CARD_RING_HIGH) + to, length, due);
	state->burst -= length;
	state->position += length;
	state->claimed += length;
	state->started = true;
	state->must_tell = true;
}

/* The mover is idle. Give it the next thing to do, if there is any. */
static void step(struct model_card *card, u64 due)
{
	const u64 status = address_in(card, CARD_STATUS_HIGH);
	struct card_state *state = &card->state;

	if (!runs(card))
		return;
	state->reports[CARD_TAKEN] = state->claimed;
	if (!state->burst && !state->must_tell && !state->must_ask &&
	    !state->must_ring)
		state->burst = next_burst(card);

	if (state->burst) {
		write_frames(card, due);
	} else if (state->must_tell) {
		state->must_tell = false;
		state->must_ring = true;
		card->mark[0] = cpu_to_be32(state->position);
		card->mark[1] = cpu_to_be32(~state->position);
		begin(card, CARGO_WRITE, BUS_MARK, status, sizeof(card->mark),
		      due);
	} else if (state->must_ask) {
		state->must_ask = false;
		state->must_ring = true;
		state->reports[CARD_REQUESTS]++;
		begin(card, CARGO_WRITE,
		      BUS_REQUESTS + (state->started ? CARD_REQUEST_SIZE : 0),
		      status + REQUEST_IN_STATUS, CARD_REQUEST_SIZE, due);
	} else if (state->must_ring) {
		state->must_ring = false;
		begin(card, CARGO_DOORBELL, 0, 0, 1, due);
	}
}

static void end(struct model_mover *mover, u64 now)
{
	struct model_card *card = container_of(mover, struct model_card, mover);
	struct card_state *state = &card->state;

	if (card->extent.bus == BUS_MARK) {
		if (mover->job.outcome)
			state->reports[CARD_IN_DOUBT] += state->untold;
		else
			state->reports[CARD_SETTLED] = state->claimed;
		state->untold = 0;
	}
	step(card, now);
}

static void wake(struct model_card *card, u64 now)
{
	if (card->mover.busy)
		return;
	step(card, model_after(card->mover.node->model, now, START_NS));
	model_mover_arm(&card->mover);
}

static void set_tick(struct model_card *card)
{
	struct model *model = card->mover.node->model;
	const u32 period = max_t(u32, card->registers[CARD_PERIOD_US],
				 PERIOD_MIN_US);

	if (runs(card))
		model_timer_set(model, &card->tick,
				model_clock(model) + period * NSEC_PER_USEC);
	else
		model_timer_cancel(model, &card->tick);
}

static void tick(struct model_timer *timer)
{
	struct model_card *card = container_of(timer, struct model_card, tick);
	struct card_state *state = &card->state;

	if (takes_credit(card) && ++state->quiet >= PERIODS_TO_ASK) {
		state->quiet = 0;
		state->must_ask = true;
		state->must_tell |= state->placed;
	}
	/* The latest position may have been lost. Frames do not wait for that. */
	if (!card->mover.busy && state->reports[CARD_SETTLED] != state->claimed)
		state->must_tell = true;
	wake(card, timer->deadline);
	set_tick(card);
}

static u32 word_at(const u8 *data)
{
	__be32 word;

	memcpy(&word, data, sizeof(word));
	return be32_to_cpu(word);
}

static void take_update(struct model_card *card, const u8 *data)
{
	const u32 lose = min_t(u32, card->registers[CARD_LOSE_PERCENT], 100);
	const u32 limit = word_at(data + sizeof(u32));
	struct card_state *state = &card->state;

	if (model_chance(&card->mover.node->random, lose * MODEL_PERCENT)) {
		state->reports[CARD_UPDATES_LOST]++;
		return;
	}
	if (!state->placed && !(word_at(data) & UPDATE_START))
		return;
	state->reports[CARD_UPDATES]++;
	state->quiet = 0;
	if (!state->placed) {
		state->placed = true;
		state->position = word_at(data) & ~7U;
		state->limit = state->position;
	}
	if ((s32)(limit - state->limit) > 0 &&
	    limit - state->position <= card->registers[CARD_RING_SIZE])
		state->limit = limit;
}

static void write_register(struct model_card *card, u32 index, u32 value)
{
	card->registers[index] = value;
	if (index != CARD_CONTROL)
		return;
	card->registers[CARD_FILLED] = 0;
	card->state = (struct card_state){ .placed = !takes_credit(card),
					   .must_tell = !takes_credit(card),
					   .must_ask = true };
	set_tick(card);
}

bool model_card_write(struct model_card *card, u64 address, const u8 *data,
		      u32 length, u64 now)
{
	u32 i;

	if (takes_credit(card) && length == UPDATE_SIZE &&
	    address == address_in(card, CARD_CREDIT_HIGH)) {
		take_update(card, data);
	} else if (model_within(address, length, CARD_REQUEST_ADDRESS,
				sizeof(card->requests))) {
		memcpy(card->requests + (address - CARD_REQUEST_ADDRESS), data,
		       length);
	} else if (!((address | length) & 3) &&
		   model_within(address, length, CARD_REGISTER_ADDRESS,
				sizeof(card->registers))) {
		for (i = 0; i < length; i += sizeof(u32))
			write_register(card,
				       ((u32)address - CARD_REGISTER_ADDRESS +
					i) / sizeof(u32),
				       word_at(data + i));
	} else {
		return false;
	}
	wake(card, now);
	return true;
}

bool model_card_report(const struct model_card *card, u32 offset, u32 *value)
{
	const u32 index = (offset - CARD_REPORT_OFFSET) / sizeof(u32);

	if (index >= CARD_REPORTS)
		return false;
	*value = card->state.reports[index];
	return true;
}

bool model_card_fetch(const struct model_card *card, u64 bus, u8 *data,
		      u32 length)
{
	if (bus >= BUS_MARK)
		memcpy(data, (const u8 *)card->mark + (bus - BUS_MARK), length);
	else if (bus >= BUS_REQUESTS)
		memcpy(data, card->requests + (bus - BUS_REQUESTS), length);
	else if (bus >= BUS_RAM)
		model_ram_read(card->mover.node->device,
			       FPGA_RAM_ADDRESS + (bus - BUS_RAM), data,
			       length);
	return bus >= BUS_RAM;
}

void model_card_init(struct model_card *card, struct model_node *node)
{
	model_mover_init(&card->mover, node, end);
	card->tick.expire = tick;
}

void model_card_reset(struct model_card *card)
{
	model_mover_abort(&card->mover);
	memset(card->registers, 0, sizeof(card->registers));
	write_register(card, CARD_CONTROL, 0);
}
