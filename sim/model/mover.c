// SPDX-License-Identifier: MIT
/*
 * Engines that send single packets: DMA channels, window stores, doorbells and
 * the devices' own. A transfer keeps only a few on the wire, so whatever else
 * wants a link soon has its turn.
 *
 * A mover that its timer wakes takes the deadline for the present, so a host
 * that is late costs the links nothing. Where links take no time, what is due
 * at once is due at 0.
 */
#include "sim/model/internal.h"

#define JOB_PACKETS 8
#define STOCK_PACKETS 64
/* Nothing can stall a processor's stores, so past this many they land early. */
#define BACKLOG_MAX 16384

/* Where links take no time, the lock is given up after this many bytes. */
#define SPELL_BYTES 0x40000U
#define PAUSE_NS (50 * NSEC_PER_USEC)

static bool add_packet(struct model *model, struct model_packet *packet)
{
	if (!packet)
		return false;
	packet->older = model->packets;
	model->packets = packet;
	list_add(&packet->link, &model->spare_packets);
	return true;
}

int model_stock_packets(struct model *model)
{
	u32 i;

	for (i = 0; i < STOCK_PACKETS; i++)
		if (!add_packet(model, env_zalloc(sizeof(struct model_packet))))
			return -ENOMEM;
	return 0;
}

void model_free_packets(struct model *model)
{
	while (model->packets) {
		const struct model_packet *packet = model->packets;

		model->packets = packet->older;
		env_free(packet);
	}
}

static struct model_packet *first(const struct list_head *list)
{
	return list_first_entry(list, struct model_packet, link);
}

static void discard(struct model_mover *mover, struct model_packet *packet)
{
	struct model_node *node = mover->node;
	struct model_mport *mport = node->mport;

	list_del(&packet->link);
	list_add(&packet->link, &node->model->spare_packets);
	mover->packets--;
	if (mport && mport->stores_watched && !mport->stores.packets) {
		mport->stores_watched = false;
		model_changed(node->model);
	}
}

static u32 resets(const struct model_mover *mover,
		  const struct model_flight *flight)
{
	return mover->node->resets +
	       (flight->target ? flight->target->resets : 0);
}

/* The first failure counts. The job sends no more, and ends once it is due. */
static void fail(struct model_mover *mover, enum model_outcome outcome, u64 now)
{
	const struct model_node *node = mover->node;
	struct model_job *job = &mover->job;

	if (job->outcome)
		return;
	job->outcome = outcome;
	job->left = 0;
	if (outcome == OUTCOME_SILENCE)
		job->due = model_after(node->model, now,
				       model_response_timeout(node));
}

/* The next stretch of local memory, of at most @most bytes. */
static u32 stretch(struct model_cursor *cursor, u32 most, u64 *bus)
{
	while (cursor->offset == cursor->extent->length) {
		cursor->extent++;
		cursor->offset = 0;
	}
	*bus = cursor->extent->bus + cursor->offset;
	return min_t(u32, most, cursor->extent->length - cursor->offset);
}

/*
 * How many of the next @most bytes to send or ask for lie side by side in local
 * memory. A gap there starts a new descriptor, and so a new packet.
 */
static u32 unbroken(const struct model_job *job, u32 most)
{
	struct model_cursor cursor = job->cursor;
	u32 skip, some, length;
	u64 bus, start;

	for (skip = job->asked; skip; skip -= some) {
		some = stretch(&cursor, skip, &bus);
		cursor.offset += some;
	}
	stretch(&cursor, most, &start);
	for (length = 0; length < most; length += some) {
		some = stretch(&cursor, most - length, &bus);
		if (bus != start + length)
			break;
		cursor.offset += some;
	}
	return length;
}

static u32 packet_length(const struct model_job *job)
{
	const u32 most = model_cut(job->address, job->left);

	return job->cargo == CARGO_DOORBELL ? most : unbroken(job, most);
}

/* Between a packet and the job's memory, whichever way the job goes. */
static bool exchange(struct model_mover *mover, u8 *data, u32 length)
{
	struct model_job *job = &mover->job;

	while (length) {
		u64 bus;
		const u32 some = stretch(&job->cursor, length, &bus);

		if (job->cargo == CARGO_READ ?
			    !model_bus_write(mover->node, bus, data, some) :
			    !model_bus_read(mover->node, bus, data, some))
			return false;
		job->cursor.offset += some;
		data += some;
		length -= some;
	}
	return true;
}

/* A device with few responses has them back only when the transfer is over. */
static bool reserve_response(struct model_job *job, struct model_node *target)
{
	struct model_device *device = target->device;

	if (!device || !device->type->responses ||
	    (job->holder && job->holder != device))
		return true;
	if (device->held == device->type->responses) {
		target->counters.stalls++;
		return false;
	}
	device->held++;
	job->held++;
	job->holder = device;
	return true;
}

static enum model_outcome serve(struct model_mover *mover,
				struct model_packet *packet, u64 now)
{
	const struct model_flight *flight = &packet->flight;
	enum model_outcome outcome = OUTCOME_SILENCE;
	u32 i;

	if (!flight->target || packet->resets != resets(mover, flight))
		return OUTCOME_SILENCE;
	if (flight->cargo == CARGO_READ)
		return model_serve_read(flight->entry, packet->address,
					packet->data, packet->length);
	if (flight->cargo == CARGO_WRITE && packet->awaited &&
	    !reserve_response(&mover->job, flight->target))
		return OUTCOME_SILENCE;

	for (i = 0; i < flight->copies; i++)
		outcome = flight->cargo == CARGO_DOORBELL ?
				  model_doorbell_land(flight, packet->info) :
				  model_serve_write(flight->target,
						    packet->address,
						    packet->data,
						    packet->length, now);
	return outcome;
}

static void land(struct model_mover *mover, struct model_packet *packet,
		 u64 now)
{
	struct model_flight *flight = &packet->flight;
	u64 back = MODEL_NEVER;

	packet->outcome = serve(mover, packet, now);
	if (unlikely(packet->outcome))
		model_not_taken(mover->node, packet);
	if (!packet->awaited) {
		discard(mover, packet);
		return;
	}

	if (packet->outcome != OUTCOME_SILENCE)
		back = model_reply(mover->node, flight, packet->outcome, now);
	if (back == MODEL_NEVER)
		packet->outcome = OUTCOME_SILENCE;
	else
		flight->arrival = back;
	list_move_tail(&packet->link, &mover->returning);
}

static void take_response(struct model_mover *mover,
			  struct model_packet *packet, u64 now)
{
	struct model_job *job = &mover->job;

	if (packet->outcome) {
		model_sender_learns(mover->node, &packet->flight,
				    packet->outcome);
		fail(mover, packet->outcome, now);
	} else if (job->cargo == CARGO_READ && !job->outcome &&
		   !exchange(mover, packet->data, packet->length)) {
		fail(mover, OUTCOME_LOCAL, now);
	}
	if (job->cargo == CARGO_READ)
		job->asked -= packet->length;
	job->awaited--;
	discard(mover, packet);
}

/* A new one, behind the mover's others; or NULL. */
static struct model_packet *append(struct model_mover *mover,
				   const struct model_flight *flight)
{
	struct model *model = mover->node->model;
	struct model_packet *packet;

	if (list_empty(&model->spare_packets) &&
	    !add_packet(model, env_zalloc_atomic(sizeof(*packet))))
		return NULL;

	packet = first(&model->spare_packets);
	list_move_tail(&packet->link, &mover->outward);
	mover->packets++;
	packet->flight = *flight;
	packet->awaited = false;
	return packet;
}

/*
 * A packet like @flight, for the caller to fill in and send before the mover
 * next runs. NULL if there is no memory for it.
 */
struct model_packet *model_mover_pack(struct model_mover *mover,
				      const struct model_flight *flight,
				      u64 now)
{
	while (mover->packets >= BACKLOG_MAX)
		land(mover, first(&mover->outward), now);
	return append(mover, flight);
}

static void fork_packet(struct model_mover *mover,
			const struct model_packet *packet, u32 *crossings)
{
	const struct model_node *node = packet->flight.entry->node;
	u32 i;

	for (i = 0; i < node->part->ports; i++) {
		struct model_port *port = &node->ports[i];
		struct model_packet *copy;

		if (!port->link ||
		    !model_forks_by(mover->node, &packet->flight, port))
			continue;
		copy = append(mover, &packet->flight);
		if (!copy)
			return;
		copy->address = packet->address;
		copy->length = packet->length;
		memcpy(copy->data, packet->data, packet->length);
		model_branch(mover->node, &copy->flight, port, crossings);
		copy->resets = resets(mover, &copy->flight);
	}
}

/* Copies queue behind @packet, which is the last, and may fork in their turn. */
static noinline void replicate(struct model_mover *mover,
			       const struct model_packet *packet)
{
	u32 crossings = model_crossings_max(mover->node->model);
	const struct list_head *link;

	for (link = &packet->link; link != &mover->outward; link = link->next) {
		packet = container_of(link, const struct model_packet, link);
		if (packet->flight.forks)
			fork_packet(mover, packet, &crossings);
	}
}

void model_mover_send(struct model_mover *mover, struct model_packet *packet,
		      u64 now)
{
	model_launch(mover->node, &packet->flight, now);
	packet->resets = resets(mover, &packet->flight);
	if (unlikely(packet->flight.forks))
		replicate(mover, packet);
}

/* Returns how many bytes it was for, or 0 if there is no memory. */
static u32 send_packet(struct model_mover *mover, u64 now)
{
	struct model_job *job = &mover->job;
	const u32 length = packet_length(job);
	const bool write = job->cargo == CARGO_WRITE;
	const struct model_flight flight = {
		.cargo = job->cargo,
		.length = write ? model_payload(job->address, length) : 0,
		.destid = job->destid,
		.port = job->port,
		.narrow = job->narrow,
	};
	struct model_packet *packet = model_mover_pack(mover, &flight, now);

	if (!packet)
		return 0;
	if (write && !exchange(mover, packet->data, length)) {
		discard(mover, packet);
		fail(mover, OUTCOME_LOCAL, now);
		return length;
	}

	packet->address = job->address;
	packet->length = length;
	packet->info = job->info;
	job->address += length;
	job->left -= length;
	if (job->cargo == CARGO_READ)
		job->asked += length;
	packet->awaited = job->kind == MODEL_NWRITE_LAST_R ?
				  !job->left :
				  job->kind != MODEL_NWRITE;
	job->awaited += packet->awaited;
	model_mover_send(mover, packet, now);
	if (!job->left)
		job->due = packet->flight.departure;
	if (!job->begun)
		model_linger(mover->node, &packet->flight);
	job->begun = true;
	return length;
}

/* How many of the @packets just moved draw a response. */
static u32 responses(const struct model_job *job, u32 packets)
{
	if (job->kind == MODEL_NWRITE_LAST_R)
		return !job->left;
	return job->kind == MODEL_NWRITE ? 0 : packets;
}

/*
 * Between two mports, where no packet could take time or come to harm, none is
 * made. Returns how many bytes it moved, and leaves any trouble to packets.
 */
static u32 send_bulk(struct model_mover *mover, u32 most)
{
	struct model_job *job = &mover->job;
	struct model_node *node = mover->node;
	const struct model_way way = model_survey(node, job->destid);
	struct model_node *target;
	u32 moved = 0, some, packets;
	u64 local, remote;

	if (!way.entry || way.faulty || !model_clear_back(node, way.entry))
		return 0;
	target = way.entry->node;
	most = min_t(u64, min_t(u64, most, job->left),
		     model_translate(target, job->address, &remote));
	most = unbroken(job, most);

	for (; moved < most; moved += some) {
		some = stretch(&job->cursor, most - moved, &local);
		some = job->cargo == CARGO_READ ?
			       model_bus_copy(target, remote + moved, node,
					      local, some) :
			       model_bus_copy(node, local, target,
					      remote + moved, some);
		if (!some)
			break;
		job->cursor.offset += some;
	}
	if (!moved)
		return 0;

	if (job->cargo == CARGO_READ)
		target->counters.read_bytes += moved;
	else
		target->counters.written_bytes += moved;
	packets = model_tally(node, job->destid, job->address, moved);
	job->address += moved;
	job->left -= moved;
	model_tally_back(node, way.entry, responses(job, packets));
	return moved;
}

static bool may_skip_packets(const struct model_mover *mover)
{
	const struct model_node *node = mover->node;

	/* It is the first packet that lingers. */
	return !node->model->config.timed && node->mport && !mover->packets &&
	       (mover->job.begun || !node->mport->quirks.linger);
}

static void send_some(struct model_mover *mover, u64 now, u32 *spell)
{
	const struct model *model = mover->node->model;
	u32 sent = 0;

	if (*spell && may_skip_packets(mover))
		sent = send_bulk(mover, *spell);
	if (*spell && !sent)
		sent = send_packet(mover, now);

	if (!sent)
		mover->job.due = model_after(model, now, PAUSE_NS);
	else if (!model->config.timed)
		*spell -= min_t(u32, sent, *spell);
}

static void close_job(struct model_mover *mover)
{
	struct model_job *job = &mover->job;
	struct model_node_counters *counters = &mover->node->counters;

	if (job->holder)
		job->holder->held -= job->held;
	if (job->cargo == CARGO_DOORBELL) {
		counters->tx_doorbells++;
	} else {
		counters->transfers++;
		counters->failed_transfers += job->outcome != OUTCOME_DONE;
	}
	mover->busy = false;
}

/* When the job can next send or end, unless it waits for its packets. */
static u64 job_due(const struct model_mover *mover)
{
	const struct model_job *job = &mover->job;

	if (!mover->busy ||
	    (job->left ? mover->packets >= JOB_PACKETS : job->awaited))
		return MODEL_NEVER;
	return job->due;
}

static u64 list_due(const struct list_head *list)
{
	return list_empty(list) ? MODEL_NEVER : first(list)->flight.arrival;
}

/* Leave what there is to do to the timer. */
void model_mover_arm(struct model_mover *mover)
{
	const u64 packet_due = min_t(u64, list_due(&mover->outward),
				     list_due(&mover->returning));
	const u64 due = min_t(u64, packet_due, job_due(mover));

	if (due == MODEL_NEVER)
		model_timer_cancel(mover->node->model, &mover->timer);
	else
		model_timer_set(mover->node->model, &mover->timer, due);
}

/* Do all that is due by @now. Nothing that a packet reaches may call this. */
void model_mover_run(struct model_mover *mover, u64 now)
{
	u32 spell = SPELL_BYTES;

	for (;;) {
		if (list_due(&mover->returning) <= now) {
			take_response(mover, first(&mover->returning), now);
		} else if (list_due(&mover->outward) <= now) {
			land(mover, first(&mover->outward), now);
		} else if (job_due(mover) > now) {
			break;
		} else if (mover->job.left) {
			send_some(mover, now, &spell);
		} else {
			close_job(mover);
			mover->end(mover, now);
		}
	}
	model_mover_arm(mover);
}

/* The mover is not busy. Run or arm it next, unless this is from its end(). */
void model_mover_begin(struct model_mover *mover, const struct model_job *job)
{
	mover->job = *job;
	mover->busy = true;
}

/* Lose its packets and fail its job, with no call to end(). */
void model_mover_abort(struct model_mover *mover)
{
	while (!list_empty(&mover->outward))
		discard(mover, first(&mover->outward));
	while (!list_empty(&mover->returning))
		discard(mover, first(&mover->returning));
	if (mover->busy) {
		mover->job.outcome = OUTCOME_LOCAL;
		close_job(mover);
	}
	model_mover_arm(mover);
}

static void expire(struct model_timer *timer)
{
	model_mover_run(container_of(timer, struct model_mover, timer),
			timer->deadline);
}

void model_mover_init(struct model_mover *mover, struct model_node *node,
		      void (*end)(struct model_mover *mover, u64 now))
{
	mover->node = node;
	mover->end = end;
	mover->timer.expire = expire;
	INIT_LIST_HEAD(&mover->outward);
	INIT_LIST_HEAD(&mover->returning);
}
