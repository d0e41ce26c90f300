// SPDX-License-Identifier: MIT
/*
 * Placing: frames go by DMA from the sender's pool to the slots of the peer's
 * bulk landing. Once the last packet has been acknowledged, a PLACED frame
 * through the mailbox says so. That is done here, since the sender may have
 * left its library by then.
 */
#include "kernel/core/dma.h"
#include "kernel/core/landing.h"

#define JOBS 4
#define JOB_FRAMES RIOVC_PIECES_MAX
/* No window is larger. */
#define QUEUE_MAX 4096

struct placed_frame {
	u32 offset;
	u32 checksum;
	u16 length;
	u16 sequence;
	u8 flags;
};

struct place_job {
	struct dma_job dma;
	struct placer *placer;
	bool failed;
	struct riovc_piece pieces[JOB_FRAMES];
};

/* Counts run freely: frames and jobs each pass through them in order. */
struct placer {
	struct attachment *attachment;
	struct riovc_core *core;
	struct dma_lane *lane;
	struct list_head node; /* in direct.placing */
	u64 address;
	u32 slots;
	u32 entries;
	u32 frames_queued;
	u32 frames_started;
	u32 frames_told;
	u32 jobs_started;
	u32 jobs_ended;
	u32 jobs_told;
	struct place_job jobs[JOBS];
	struct placed_frame frames[];
};

static struct placed_frame *frame_at(struct placer *placer, u32 count)
{
	return &placer->frames[count & (placer->entries - 1)];
}

static void schedule_placer(struct placer *placer)
{
	if (list_empty(&placer->node))
		list_add_tail(&placer->node, &placer->core->direct.placing);
}

bool riovc_place(struct riovc_binding *binding, const struct riovc_desc *desc)
{
	const struct attachment *attachment =
		binding->direct.attachments[RIOVC_LANDING_BULK];
	struct placer *placer = attachment ? attachment->placer : NULL;

	if (!placer || !desc->length || desc->flags & RIOVC_DESC_ACK ||
	    (desc->flags & RIOVC_DESC_MORE &&
	     desc->length != RIOVC_PAYLOAD_MAX) ||
	    placer->frames_queued - placer->frames_told == placer->entries)
		return false;

	*frame_at(placer, placer->frames_queued++) = (struct placed_frame){
		.offset = desc->offset,
		.checksum = desc->token,
		.length = desc->length,
		.sequence = desc->sequence,
		.flags = desc->flags & RIOVC_DESC_MORE,
	};
	binding->tx_frames++;
	binding->tx_bytes += desc->length;
	schedule_placer(placer);
	return true;
}

/* As many frames of one message as lie side by side in the landing. */
static void start_job(struct placer *placer)
{
	struct place_job *job = &placer->jobs[placer->jobs_started++ % JOBS];
	u16 sequence = frame_at(placer, placer->frames_started)->sequence;
	const u32 slot = sequence & (placer->slots - 1);
	const u32 most = min_t(u32, JOB_FRAMES, placer->slots - slot);
	struct dma_job *dma = &job->dma;
	const struct placed_frame *frame;

	dma->address = placer->address + (u64)slot * RIOVC_PAYLOAD_MAX;
	dma->count = 0;
	dma->length = 0;
	do {
		frame = frame_at(placer, placer->frames_started++);
		job->pieces[dma->count++] = (struct riovc_piece){
			.cpu = riovc_pool_at(dma->endpoint, frame->offset),
			.length = frame->length,
		};
		dma->length += frame->length;
	} while (frame->flags && dma->count < most &&
		 placer->frames_started != placer->frames_queued &&
		 frame_at(placer, placer->frames_started)->sequence ==
			 ++sequence);
	riovc_dma_queue(placer->core, placer->lane, dma);
}

static void end_job(struct dma_job *dma, enum riovc_dma_fault fault)
{
	struct place_job *job = container_of(dma, struct place_job, dma);
	struct placer *placer = job->placer;
	struct riovc_core *core = placer->core;

	job->failed = fault != RIOVC_DMA_OK;
	placer->jobs_ended++;
	if (placer->attachment->binding)
		schedule_placer(placer);
	else if (riovc_placer_idle(placer))
		riovc_request_service(core);
}

static void announce(struct placer *placer, u32 count)
{
	struct riovc_placed runs[DIV_ROUND_UP(JOB_FRAMES, RIOVC_PLACED_MAX)];
	u32 i;

	memset(runs, 0, sizeof(runs));
	for (i = 0; i < count; i++) {
		const struct placed_frame *frame =
			frame_at(placer, placer->frames_told + i);
		struct riovc_placed *run = &runs[i / RIOVC_PLACED_MAX];

		if (!run->count)
			run->sequence = cpu_to_be16(frame->sequence);
		run->checksums[run->count++] = cpu_to_be32(frame->checksum);
		run->last_length = cpu_to_be16(frame->length);
		run->last_flags = frame->flags;
	}
	riovc_send_placed(placer->attachment->binding, runs,
			  DIV_ROUND_UP(count, RIOVC_PLACED_MAX));
}

/* Returns false if it must wait for the mailbox. */
static bool tell(struct placer *placer)
{
	const struct place_job *job = &placer->jobs[placer->jobs_told % JOBS];
	const struct riovc_binding *binding = placer->attachment->binding;

	if (!job->failed && binding->peer->present) {
		if (!riovc_slots_free(placer->core) ||
		    !riovc_slots_free_for(binding->peer))
			return false;
		announce(placer, job->dma.count);
	}
	placer->jobs_told++;
	placer->frames_told += job->dma.count;
	/* Whatever the process sends once it has seen this comes after. */
	WRITE_ONCE(riovc_binding_status(binding)->placed,
		   frame_at(placer, placer->frames_told - 1)->sequence + 1);
	return true;
}

void riovc_place_run(struct riovc_core *core)
{
	struct placer *placer, *next;

	list_for_each_entry_safe(placer, next, &core->direct.placing, node) {
		while (placer->jobs_told != placer->jobs_ended && tell(placer))
			;
		while (placer->frames_started != placer->frames_queued &&
		       placer->jobs_started - placer->jobs_told < JOBS)
			start_job(placer);
		if (placer->jobs_told == placer->jobs_ended)
			list_del_init(&placer->node);
	}
}

/* Nobody is charged for it any more, so only what an engine has goes on. */
void riovc_placer_stop(struct placer *placer)
{
	struct place_job *job;

	list_del_init(&placer->node);
	for (job = placer->jobs; job < placer->jobs + JOBS; job++)
		if (!list_empty(&job->dma.node))
			riovc_lane_cancel(placer->core, &job->dma,
					  RIOVC_DMA_GONE);
}

bool riovc_placer_idle(const struct placer *placer)
{
	return placer->jobs_ended == placer->jobs_started;
}

int riovc_placer_create(struct attachment *attachment, u32 slots,
			const struct direct_offer *offer, u16 destid)
{
	struct riovc_endpoint *endpoint = attachment->region.endpoint;
	const u32 entries = min_t(u32, slots, QUEUE_MAX);
	struct dma_lane *lane;
	struct placer *placer;
	unsigned long flags;
	unsigned int i;
	int error;

	if (!is_power_of_2(slots) || slots > RIOVC_BULK_SLOTS_MAX ||
	    slots * RIOVC_PAYLOAD_MAX > offer->size)
		return riovc_refuse(
			&endpoint->why, -EINVAL,
			"the slots are a power of two up to 16384 that fits the landing");

	/* Now, since a job that could not be queued would end out of turn. */
	env_lock(&endpoint->core->lock, flags);
	lane = riovc_lane_get(endpoint->core, destid);
	env_unlock(&endpoint->core->lock, flags);
	if (!lane)
		return -ENOMEM;
	attachment->region.overhead = sizeof(*placer) +
				      entries * sizeof(placer->frames[0]);
	placer = env_zalloc(attachment->region.overhead);
	if (!placer)
		return -ENOMEM;
	error = riovc_dma_get(endpoint->core, &endpoint->why);
	if (error) {
		env_free(placer);
		return error;
	}

	placer->attachment = attachment;
	placer->core = endpoint->core;
	placer->lane = lane;
	placer->address = offer->arena + offer->offset;
	placer->slots = slots;
	placer->entries = entries;
	INIT_LIST_HEAD(&placer->node);
	for (i = 0; i < JOBS; i++) {
		struct place_job *job = &placer->jobs[i];

		job->placer = placer;
		INIT_LIST_HEAD(&job->dma.node);
		job->dma.endpoint = endpoint;
		job->dma.pieces = job->pieces;
		job->dma.destid = destid;
		job->dma.write_type = RIOVC_WRITE_LAST;
		job->dma.end = end_job;
	}
	attachment->placer = placer;
	return 0;
}

void riovc_placer_free(struct riovc_core *core, struct placer *placer)
{
	riovc_dma_put(core);
	env_free(placer);
}
