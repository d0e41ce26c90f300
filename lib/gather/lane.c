// SPDX-License-Identifier: MIT
#include "lib/error.h"
#include "lib/gather/lane.h"

#define STAGE_MAX 0x100000U
/* Two for the data, one for the position, and one for a request. */
#define BURST_TRANSFERS 4
/* No limit is odd, so this in its place says that no update has come since. */
#define TAKEN 1

int gather_lane_open(struct gather_lane *lane)
{
	const u64 page = lane->ring.credit & ~(u64)(GATHER_WINDOW_MIN - 1);
	struct riovc_raw *raw = lane->mport->raw;
	struct riovc_mem *window;
	int error;

	if (!(riovc_raw_services(raw) & RIOVC_SERVICE_DMA))
		return fail(
			-EOPNOTSUPP,
			"this mport has no DMA engine, so it cannot be a source");
	lane->stage_size = min_t(u32, lane->ring.size, STAGE_MAX);
	lane->placed = lane->ring.credit == RIOVC_GATHER_NO_CREDIT;
	error = riovc_mem_alloc(
		raw,
		lane->stage_size + GATHER_BURSTS * sizeof(struct gather_status),
		&lane->stage);
	if (error || lane->placed)
		return error;
	error = riovc_mem_inbound(raw, page, GATHER_WINDOW_MIN, &window);
	if (error == -EADDRINUSE)
		return fail(
			error,
			"the credit address 0x%llx is in a window that is open; is this source already being sent?",
			(unsigned long long)lane->ring.credit);
	if (error)
		return error;
	lane->update = (void *)((u8 *)riovc_mem_data(window) +
				(lane->ring.credit - page));
	gather_swap(&lane->update->limit, TAKEN);
	return 0;
}

bool gather_lane_listen(struct gather_lane *lane)
{
	u32 received, limit;

	if (!lane->update || gather_load(&lane->update->limit) == TAKEN)
		return false;
	limit = gather_swap(&lane->update->limit, TAKEN);
	received = gather_load(&lane->update->received);
	/* The host would take our frames for repeats of those before the reset. */
	if (!lane->placed && !(received & GATHER_RECEIVED_START))
		return false;
	lane->far_degraded = received & GATHER_RECEIVED_DEGRADED;
	received &= ~GATHER_FLAG_BITS;

	if (!lane->placed) {
		lane->placed = true;
		lane->failed = false;
		lane->written = received;
		lane->submitted = received;
		lane->retired = received;
		lane->confirmed = received;
		lane->limit = received;
		for (u32 i = 0; i < GATHER_BURSTS; i++)
			lane->bursts[i].end = received;
	}
	if ((s32)(limit - lane->limit) > 0 &&
	    limit - lane->written <= lane->ring.size)
		lane->limit = limit;
	return true;
}

bool gather_lane_retire(struct gather_lane *lane, u64 *in_doubt)
{
	bool succeeded = false;

	for (; lane->burst_count; lane->burst_count--, lane->first_burst++) {
		const struct gather_burst *burst =
			&lane->bursts[lane->first_burst % GATHER_BURSTS];

		if (burst->transfers)
			break;
		lane->retired = burst->end;
		lane->failed = burst->failed;
		if (burst->failed) {
			*in_doubt += burst->frames;
		} else {
			lane->confirmed = burst->end;
			succeeded = true;
		}
	}
	return succeeded;
}

bool gather_lane_has_room(const struct gather_lane *lane, u32 size)
{
	return lane->written + size - lane->retired <= lane->stage_size &&
	       (!lane->update || lane->limit - lane->written >= size);
}

void gather_lane_stage(struct gather_lane *lane,
		       const struct riovc_gather_frame *frame)
{
	const u32 size = RIOVC_GATHER_FRAME_SIZE(frame->length);
	const u32 at = lane->written & (lane->stage_size - 1);
	const u32 room = lane->stage_size - at;
	u8 *stage = riovc_mem_data(lane->stage);
	u8 whole[GATHER_FRAME_MAX];

	if (likely(size <= room)) {
		gather_write_frame(frame, stage + at);
	} else {
		gather_write_frame(frame, whole);
		memcpy(stage + at, whole, room);
		memcpy(stage, whole + room, size - room);
	}
	lane->written += size;
	lane->staged_frames++;
}

static void add(const struct gather_lane *lane, struct gather_burst *burst,
		struct riovc_raw_transfer *transfers, u64 address, u32 offset,
		u32 length)
{
	transfers[burst->transfers++] = (struct riovc_raw_transfer){
		.address = address,
		.mem = lane->stage,
		.offset = offset,
		.length = length,
		.user = burst,
		.peer = lane->ring.peer,
		.flags = RIOVC_RAW_POSTED,
	};
}

void gather_lane_submit(struct gather_lane *lane, u32 in_flight,
			const u8 *request)
{
	const u32 index = (lane->first_burst + lane->burst_count++) %
			  GATHER_BURSTS;
	const u32 slot = lane->stage_size + index * RIOVC_GATHER_STATUS_SIZE;
	struct gather_status *status =
		(void *)((u8 *)riovc_mem_data(lane->stage) + slot);
	const u32 request_at = offsetof(struct gather_status, request);
	struct riovc_raw_transfer transfers[BURST_TRANSFERS];
	struct gather_burst *burst = &lane->bursts[index];
	int taken;

	*burst = (struct gather_burst){ .end = lane->written,
					.frames = lane->staged_frames };
	lane->staged_frames = 0;
	while (lane->submitted != lane->written) {
		const u32 at = lane->submitted & (lane->stage_size - 1);
		const u32 length = min_t(u32, lane->written - lane->submitted,
					 lane->stage_size - at);

		add(lane, burst, transfers,
		    lane->ring.address +
			    (lane->submitted & (lane->ring.size - 1)),
		    at, length);
		lane->submitted += length;
	}
	if (lane->placed) {
		status->mark.position = cpu_to_be32(lane->written);
		status->mark.check = cpu_to_be32(~lane->written ^ in_flight);
		add(lane, burst, transfers, lane->ring.status, slot,
		    sizeof(status->mark));
	}
	if (request) {
		memcpy(status->request, request, sizeof(status->request));
		add(lane, burst, transfers, lane->ring.status + request_at,
		    slot + request_at, sizeof(status->request));
	}
	transfers[burst->transfers - 1].flags = RIOVC_RAW_ACK_LAST |
						RIOVC_RAW_RING;
	transfers[burst->transfers - 1].info = lane->ring.doorbell;

	taken = riovc_raw_submit(lane->mport->raw, transfers, burst->transfers);
	burst->failed = taken != (int)burst->transfers;
	burst->transfers = max_t(int, taken, 0);
}
