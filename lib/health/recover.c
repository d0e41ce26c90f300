// SPDX-License-Identifier: MIT
/*
 * Repairing a link whose ends disagree about ackIDs, as after a reset of one.
 *
 * The near end learns by link-request what the partner expects, and starts to
 * send that. Packets then go one way, so the partner can be written to but not
 * read. One blind write gives it the ackID that the near end expects. That write
 * is itself a packet, so it must count itself, and no other may cross meanwhile.
 * We stop data and the driver's own maintenance, but not another host's, so a
 * pass can fail, and is then repeated.
 */
#include "lib/error.h"
#include "lib/health/access.h"

#define PASSES_MAX 4
#define USUAL_SERIAL_BLOCK 0x100
#define KNOWN_FLAGS \
	(RIOVC_RECOVER_DETOUR | RIOVC_RECOVER_MAP2 | RIOVC_RECOVER_PCR)

struct repair {
	struct riovc_recovery *recovery;
	struct access near;
	struct access partner; /* until it is read, its snapshot is a guess */
	u32 ackid_mask;
};

static u32 ackid_of(const struct access *access, enum riovc_link_value which)
{
	return (u32)riovc_link_value(&access->snapshot, which);
}

static bool crosses(const struct repair *repair)
{
	return !(repair->recovery->flags & RIOVC_RECOVER_DETOUR);
}

static bool knows_port(const struct repair *repair)
{
	return repair->partner.snapshot.site.port != RIOVC_PORT_ENTRY;
}

static int refuse_unknown_port(void)
{
	return fail(
		-EDESTADDRREQ,
		"the partner cannot be read, and its port number is not known");
}

static void lift_blocks(struct repair *repair, struct access *end)
{
	u32 *repaired = &repair->recovery->repaired;

	if (snap(end, RIOVC_SNAP_CONTROL) & REG_PORT_CONTROL_LOCKOUT) {
		access_change(end, in_serial_port(end, REG_PORT_CONTROL),
			      REG_PORT_CONTROL_LOCKOUT, 0);
		*repaired |= RIOVC_REPAIRED_LOCKOUT;
	}
	if (snap(end, RIOVC_SNAP_PCR) & REG_FSL_PCR_DRAIN) {
		access_change(end, in_freescale_port(end, REG_FSL_PCR),
			      REG_FSL_PCR_DRAIN, 0);
		*repaired |= RIOVC_REPAIRED_DRAIN;
	}
	if (snap(end, RIOVC_SNAP_STATUS) & REG_PORT_STATUS_FAILED) {
		access_clear_status(end, REG_PORT_STATUS_FAILED);
		*repaired |= RIOVC_REPAIRED_FAILED;
	}
}

/* Drops what the port holds unacknowledged. Map II leaves @inbound as it is. */
static void write_ackids(struct access *end, u32 inbound, u32 outbound)
{
	if (uses_map2(&end->snapshot))
		access_write(
			end, in_serial_port(end, REG_ACKIDS_OUT),
			REG_ACKIDS_DISCARD |
				REG_PUT(REG_ACKIDS_OUT_OUTSTANDING, outbound) |
				REG_PUT(REG_ACKIDS_OUT_OUTBOUND, outbound));
	else
		access_write(end, in_serial_port(end, REG_ACKIDS),
			     REG_ACKIDS_DISCARD |
				     REG_PUT(REG_ACKIDS_INBOUND, inbound) |
				     REG_PUT(REG_ACKIDS_OUTSTANDING, outbound) |
				     REG_PUT(REG_ACKIDS_OUTBOUND, outbound));
}

static int probe(struct repair *repair, struct access *end,
		 struct riovc_link_answer *answer)
{
	const int error = access_probe(end, answer);

	repair->recovery->requests += answer->requests;
	return error;
}

/* Have an end that can be read send what its partner expects. */
static int align(struct repair *repair, struct access *end,
		 struct riovc_link_answer *answer)
{
	const u32 stuck = REG_PORT_STATUS_PORT_ERROR |
			  REG_PORT_STATUS_OUTPUT_ERROR_STOPPED;
	const bool near = end == &repair->near;
	int error = probe(repair, end, answer);
	u32 inbound;

	if (error ||
	    (answer->aligned && !(snap(end, RIOVC_SNAP_STATUS) & stuck)))
		return error;

	if (near)
		repair->recovery->discarded +=
			(ackid_of(end, RIOVC_LINK_ACKID_OUTBOUND) -
			 ackid_of(end, RIOVC_LINK_ACKID_OUTSTANDING)) &
			repair->ackid_mask;
	repair->recovery->repaired |= near ? RIOVC_REPAIRED_ACKIDS :
					     RIOVC_REPAIRED_PARTNER_ACKIDS;
	inbound = ackid_of(end, RIOVC_LINK_ACKID_INBOUND);
	write_ackids(end, inbound, answer->ackid);
	/* StarCore takes an outbound ackID only once it holds no packet. */
	if (!access_refresh(end) &&
	    ackid_of(end, RIOVC_LINK_ACKID_OUTBOUND) != answer->ackid)
		write_ackids(end, inbound, answer->ackid);
	access_clear_status(end, REG_PORT_STATUS_PORT_ERROR);
	/* An output leaves its stopped state on a response that it can accept. */
	return end->error ?: probe(repair, end, answer);
}

static bool input_is_stopped(const struct access *end)
{
	return snap(end, RIOVC_SNAP_STATUS) &
	       REG_PORT_STATUS_INPUT_ERROR_STOPPED;
}

/* Whether these writes are answered proves nothing, so their errors are dropped. */
static int align_blind(struct repair *repair, u32 expected)
{
	struct access *partner = &repair->partner;

	if (!knows_port(repair))
		return refuse_unknown_port();

	partner->error = 0;
	write_ackids(partner, (expected + 1) & repair->ackid_mask,
		     ackid_of(&repair->near, RIOVC_LINK_ACKID_INBOUND));
	repair->recovery->repaired |= RIOVC_REPAIRED_PARTNER_ACKIDS;
	if (access_refresh(&repair->near) || !input_is_stopped(&repair->near))
		return repair->near.error;

	partner->error = 0;
	access_write(partner, in_serial_port(partner, REG_LINK_REQUEST),
		     REG_LINK_REQUEST_STATUS);
	repair->recovery->repaired |= RIOVC_REPAIRED_INPUT;
	return access_refresh(&repair->near);
}

/*
 * A partner that drains or has stopped on failure takes a write, and answers
 * nothing. The two ends agree on IDLE2, whose enable this write must carry.
 */
static void lift_blocks_blind(struct repair *repair)
{
	const struct riovc_recovery *recovery = repair->recovery;
	struct access *partner = &repair->partner;

	partner->error = 0;
	if (recovery->flags & RIOVC_RECOVER_PCR)
		access_write(partner, in_freescale_port(partner, REG_FSL_PCR),
			     recovery->partner_pcr & ~REG_FSL_PCR_DRAIN);
	partner->error = 0;
	access_write(partner, in_serial_port(partner, REG_PORT_STATUS),
		     REG_PORT_STATUS_FAILED |
			     (snap(&repair->near, RIOVC_SNAP_STATUS) &
			      REG_PORT_STATUS_IDLE2_ENABLED));
}

static int read_partner(struct repair *repair)
{
	repair->partner.error = 0;
	return access_refresh(&repair->partner);
}

static int check_end(struct access *end, const char *which)
{
	if (access_refresh(end) || riovc_link_passes(&end->snapshot))
		return end->error;
	return fail(-EIO, "the %s end is still %s", which,
		    riovc_link_state_name(riovc_link_state(&end->snapshot)));
}

/* Half a repair would look whole from here, and invite reads that hang. */
static int check_finishable(struct repair *repair)
{
	struct riovc_link_answer answer;
	int error;

	if (knows_port(repair))
		return 0;
	error = probe(repair, &repair->near, &answer);
	return error || answer.aligned ? error : refuse_unknown_port();
}

/* A write that went astray would stop another link, or change another device. */
static int check_route(struct repair *repair)
{
	struct access *near = &repair->near;
	const u32 ports = REG_GET(REG_PORT_INFO_COUNT,
				  snap(near, RIOVC_SNAP_PORT_INFO));
	const u32 destid = repair->recovery->partner.destid;
	u32 port;

	if (!is_switch(&near->snapshot) ||
	    !(snap(near, RIOVC_SNAP_FEATURES) & REG_FEATURES_STANDARD_ROUTES))
		return 0;
	access_write(near, REG_ROUTE_SELECT, destid);
	port = (u8)access_read(near, REG_ROUTE_PORT);
	if (port >= ports)
		port = (u8)access_read(near, REG_ROUTE_DEFAULT);
	if (near->error || port == near->snapshot.site.port)
		return near->error;
	return fail(
		-EHOSTUNREACH,
		"the switch does not send id %#x by port %u; mend its route first",
		destid, near->snapshot.site.port);
}

static int pass_across(struct repair *repair)
{
	struct access *near = &repair->near;
	const bool was_stopped = !riovc_link_passes(&near->snapshot);
	struct riovc_link_answer answer;
	int error = check_route(repair) ?: check_finishable(repair);
	bool blind;

	error = error ?: align(repair, near, &answer);
	if (error)
		return error;
	/* A link that shows no fault is tried first, to spare what it carries. */
	blind = repair->recovery->passes > 1 ||
		(knows_port(repair) &&
		 (was_stopped ||
		  repair->recovery->repaired & RIOVC_REPAIRED_ACKIDS));
	error = blind ? align_blind(repair, answer.ackid) : 0;
	error = error ?: check_end(near, "near");
	if (error)
		return error;
	if (repair->recovery->passes > 2)
		lift_blocks_blind(repair);
	/* A read that is answered proves both directions. */
	return read_partner(repair);
}

static int pass_around(struct repair *repair)
{
	struct riovc_link_answer answer;
	int error = read_partner(repair);

	if (error)
		return error;
	lift_blocks(repair, &repair->partner);
	error = align(repair, &repair->near, &answer);
	return error ?: align(repair, &repair->partner, &answer);
}

static int finish(struct repair *repair)
{
	lift_blocks(repair, &repair->partner);
	access_clear_errors(&repair->partner);
	access_clear_errors(&repair->near);
	return check_end(&repair->near, "near") ?:
		       check_end(&repair->partner, "far");
}

static int realign(struct repair *repair)
{
	int error;

	do {
		repair->recovery->passes++;
		error = access_refresh(&repair->near);
		if (error)
			return error;
		lift_blocks(repair, &repair->near);
		access_refresh(&repair->near);
		repair->ackid_mask =
			ackid_of(&repair->near, RIOVC_LINK_ACKID_COUNT) - 1;
		error = crosses(repair) ? pass_across(repair) :
					  pass_around(repair);
		error = error ?: finish(repair);
	} while ((error == -EIO || error == -ENOLINK) &&
		 repair->recovery->passes < PASSES_MAX);
	return error == -ENOLINK ? -EIO : error;
}

static int reset_partner(struct repair *repair)
{
	struct access *near = &repair->near;
	/* Revision 3 can spare the rest of the device. */
	const u32 command =
		uses_map2(&near->snapshot) &&
				uses_map2(&repair->partner.snapshot) ?
			REG_LINK_REQUEST_RESET_PORT :
			REG_LINK_REQUEST_RESET_DEVICE;
	unsigned int i;

	for (i = 0; i < REG_LINK_REQUEST_RESETS; i++)
		access_write(near, in_serial_port(near, REG_LINK_REQUEST),
			     command);
	repair->recovery->requests += REG_LINK_REQUEST_RESETS;
	return access_await_link(near);
}

static int apply_remedy(struct repair *repair)
{
	const u32 remedy = repair->recovery->remedy;
	int error = 0;

	if (remedy >= RIOVC_REMEDY_RETRAIN)
		error = access_retrain(&repair->near);
	if (!error && remedy == RIOVC_REMEDY_RESET)
		error = reset_partner(repair);
	return error ?: realign(repair);
}

static void guess_partner(struct repair *repair)
{
	const struct riovc_recovery *recovery = repair->recovery;
	struct riovc_snapshot *guess = &repair->partner.snapshot;

	repair->partner.mport = repair->near.mport;
	guess->site = recovery->partner;
	guess->regs[RIOVC_SNAP_SERIAL_BLOCK] =
		REG_PUT(REG_BLOCK_NEXT,
			recovery->partner_block ?: USUAL_SERIAL_BLOCK) |
		(recovery->flags & RIOVC_RECOVER_MAP2 ? REG_BLOCK_MAP2 : 0);
}

/* With its output disabled a port still passes maintenance. */
static int recover_held(struct repair *repair)
{
	struct access *near = &repair->near;
	const u32 control = in_serial_port(near, REG_PORT_CONTROL);
	const u32 enabled = snap(near, RIOVC_SNAP_CONTROL) &
			    REG_PORT_CONTROL_OUTPUT_ENABLE;
	int error;

	if (snap(near, RIOVC_SNAP_CONTROL) & REG_PORT_CONTROL_DISABLE)
		return fail(-ENETDOWN, "the port is disabled");
	access_change(near, control, REG_PORT_CONTROL_OUTPUT_ENABLE, 0);
	guess_partner(repair);
	error = near->error ?: apply_remedy(repair);

	near->error = 0;
	access_change(near, control, REG_PORT_CONTROL_OUTPUT_ENABLE, enabled);
	return near->error ?: error;
}

/* Our blind writes time out by design, which is no fault of the mport's. */
static int recover_quietly(struct repair *repair, struct riovc_mport *mport)
{
	const struct riovc_site own_port = { .port = RIOVC_PORT_ENTRY };
	struct access own;
	int error = access_open(&own, mport, &own_port) ?:
			    access_open(&repair->near, mport,
					&repair->recovery->near);

	if (error)
		return error;
	error = recover_held(repair);
	if (has(&own, RIOVC_SNAP_LOGICAL_DETECT) &&
	    !snap(&own, RIOVC_SNAP_LOGICAL_DETECT) &&
	    access_read(&own, in_error_block(&own, REG_LOGICAL_DETECT)) ==
		    REG_LOGICAL_RESPONSE_TIMEOUT)
		access_write(&own, in_error_block(&own, REG_LOGICAL_DETECT), 0);
	return error;
}

int riovc_link_recover(struct riovc_mport *mport,
		       struct riovc_recovery *recovery)
{
	static const u32 zeroes[ARRAY_SIZE(recovery->reserved)];
	struct repair repair = { .recovery = recovery };
	int error;

	if (recovery->flags & ~KNOWN_FLAGS ||
	    recovery->remedy > RIOVC_REMEDY_RESET ||
	    memcmp(recovery->reserved, zeroes, sizeof(zeroes)) != 0)
		return fail(-EINVAL,
			    "libriovc %s has no such flag, remedy or field",
			    RIOVC_VERSION);
	recovery->repaired = 0;
	recovery->discarded = 0;
	recovery->requests = 0;
	recovery->passes = 0;

	error = riovc_mport_hold(mport, true);
	if (error)
		return error;
	error = recover_quietly(&repair, mport);
	riovc_mport_hold(mport, false);
	return error;
}
