// SPDX-License-Identifier: MIT
/* Finding a port's registers, and reading them without changing any. */
#include <common/snapshot.h>

#include "kernel/core/internal.h"

#define FREESCALE_PORTS 2
/* Of a capture, until two in a row agree. */
#define CAPTURE_READS_MAX 4

#define BLOCK_OFFSET 0xffff0000

enum base {
	NOWHERE,
	DEVICE,
	SERIAL,
	SERIAL_PORT,
	ERRORS,
	ERRORS_PORT,
	FREESCALE_PORT,
};

/* What a device must have for a register to be there. */
#define ENDPOINT BIT(0)
#define SWITCH BIT(1)
#define RECOVERY_MAP1 BIT(2)
#define MAP2 BIT(3)
#define COUNTER BIT(4) /* more of the error block than hot swap */
#define FREESCALE BIT(5)
#define OWN_TSI721 BIT(6)

struct place {
	u32 offset;
	u8 base;
	u8 needs;
};

#define PLACE(name, base, offset, needs) \
	[RIOVC_SNAP_##name] = { offset, base, needs }

/* The link response register is not here, since reading clears it. */
static const struct place places[] = {
	PLACE(IDENTITY, DEVICE, REG_DEVICE_IDENTITY, 0),
	PLACE(FEATURES, DEVICE, REG_FEATURES, 0),
	PLACE(PORT_INFO, DEVICE, REG_PORT_INFO, 0),
	PLACE(BASE_ID, DEVICE, REG_BASE_ID, ENDPOINT),
	PLACE(TAG, DEVICE, REG_COMPONENT_TAG, 0),
	PLACE(LINK_TIMEOUT, SERIAL, REG_LINK_TIMEOUT, 0),
	PLACE(RESPONSE_TIMEOUT, SERIAL, REG_RESPONSE_TIMEOUT, ENDPOINT),
	PLACE(GENERAL_CONTROL, SERIAL, REG_GENERAL_CONTROL, 0),
	PLACE(ACKIDS, SERIAL_PORT, REG_ACKIDS, RECOVERY_MAP1),
	PLACE(ACKIDS_OUT, SERIAL_PORT, REG_ACKIDS_OUT, MAP2),
	PLACE(ACKIDS_IN, SERIAL_PORT, REG_ACKIDS_IN, MAP2),
	PLACE(CONTROL2, SERIAL_PORT, REG_PORT_CONTROL2, 0),
	PLACE(STATUS, SERIAL_PORT, REG_PORT_STATUS, 0),
	PLACE(CONTROL, SERIAL_PORT, REG_PORT_CONTROL, 0),
	PLACE(DETECT, ERRORS_PORT, REG_DETECT, 0),
	PLACE(RATE_ENABLE, ERRORS_PORT, REG_RATE_ENABLE, 0),
	PLACE(ATTRIBUTES, ERRORS_PORT, REG_ATTRIBUTES, COUNTER),
	PLACE(CAPTURE0, ERRORS_PORT, REG_CAPTURE, COUNTER),
	PLACE(CAPTURE1, ERRORS_PORT, REG_CAPTURE + 4, COUNTER),
	PLACE(CAPTURE2, ERRORS_PORT, REG_CAPTURE + 8, COUNTER),
	PLACE(CAPTURE3, ERRORS_PORT, REG_CAPTURE + 12, COUNTER),
	PLACE(RATE, ERRORS_PORT, REG_RATE, COUNTER),
	PLACE(THRESHOLDS, ERRORS_PORT, REG_THRESHOLDS, COUNTER),
	PLACE(LOGICAL_DETECT, ERRORS, REG_LOGICAL_DETECT, COUNTER),
	PLACE(LOGICAL_ENABLE, ERRORS, REG_LOGICAL_ENABLE, COUNTER),
	PLACE(LOGICAL_ADDRESS_HIGH, ERRORS, REG_LOGICAL_ADDRESS_HIGH, COUNTER),
	PLACE(LOGICAL_ADDRESS, ERRORS, REG_LOGICAL_ADDRESS, COUNTER),
	PLACE(LOGICAL_IDS, ERRORS, REG_LOGICAL_IDS, COUNTER),
	PLACE(LOGICAL_HEADER, ERRORS, REG_LOGICAL_HEADER, COUNTER),
	PLACE(PORT_WRITE_TARGET, ERRORS, REG_PORT_WRITE_TARGET, 0),
	PLACE(TIME_TO_LIVE, ERRORS, REG_TIME_TO_LIVE, COUNTER | SWITCH),
	PLACE(EPWISR, DEVICE, REG_FSL_EPWISR, FREESCALE),
	PLACE(LRETCR, DEVICE, REG_FSL_LRETCR, FREESCALE),
	PLACE(PRETCR, DEVICE, REG_FSL_PRETCR, FREESCALE),
	PLACE(AACR, FREESCALE_PORT, REG_FSL_AACR, FREESCALE),
	PLACE(LOPTTLCR, FREESCALE_PORT, REG_FSL_LOPTTLCR, FREESCALE),
	PLACE(IECSR, FREESCALE_PORT, REG_FSL_IECSR, FREESCALE),
	PLACE(PCR, FREESCALE_PORT, REG_FSL_PCR, FREESCALE),
	PLACE(SLCSR, FREESCALE_PORT, REG_FSL_SLCSR, FREESCALE),
	PLACE(SLEICR, FREESCALE_PORT, REG_FSL_SLEICR, FREESCALE),
	PLACE(INBOUND_ID, DEVICE, REG_TSI721_INBOUND_ID, OWN_TSI721),
};

/* A register that says whether those after it hold a capture. */
struct capture {
	enum riovc_snap first;
	enum riovc_snap data;
	enum riovc_snap last;
};

static const struct capture link_capture = {
	RIOVC_SNAP_ATTRIBUTES,
	RIOVC_SNAP_CAPTURE0,
	RIOVC_SNAP_CAPTURE3,
};

static const struct capture logical_capture = {
	RIOVC_SNAP_LOGICAL_DETECT,
	RIOVC_SNAP_LOGICAL_ADDRESS_HIGH,
	RIOVC_SNAP_LOGICAL_HEADER,
};

static u32 traits_of(const struct riovc_snapshot *snapshot)
{
	const u32 *regs = snapshot->regs;
	const u32 identity = regs[RIOVC_SNAP_IDENTITY];
	const u32 serial = regs[RIOVC_SNAP_SERIAL_BLOCK] & REG_BLOCK_ID;
	u32 traits = 0;

	if (regs[RIOVC_SNAP_FEATURES] & REG_FEATURES_SWITCH)
		traits |= SWITCH;
	/* A switch may have an endpoint too. */
	if (!traits || regs[RIOVC_SNAP_FEATURES] &
			       (REG_FEATURES_BRIDGE | REG_FEATURES_MEMORY |
				REG_FEATURES_PROCESSOR))
		traits |= ENDPOINT;
	if (serial & REG_BLOCK_MAP2)
		traits |= MAP2;
	if (serial == REG_BLOCK_SERIAL_ENDPOINT_RECOVERY ||
	    serial == REG_BLOCK_SERIAL_OLD + 1 ||
	    serial == REG_BLOCK_SERIAL_SWITCH_RECOVERY)
		traits |= RECOVERY_MAP1;
	if ((regs[RIOVC_SNAP_ERROR_BLOCK] & REG_BLOCK_ID) == REG_BLOCK_ERRORS)
		traits |= COUNTER;
	if ((identity & REG_IDENTITY_VENDOR) == REG_IDENTITY_VENDOR_FREESCALE &&
	    snapshot->site.port < FREESCALE_PORTS)
		traits |= FREESCALE;
	if (identity == REG_IDENTITY_TSI721 && !site_is_remote(&snapshot->site))
		traits |= OWN_TSI721;
	return traits;
}

/* False if the port does not have @reg. */
static bool find(const struct riovc_snapshot *snapshot, enum riovc_snap reg,
		 u32 *offset)
{
	const u32 serial = REG_GET(BLOCK_OFFSET,
				   snapshot->regs[RIOVC_SNAP_SERIAL_BLOCK]);
	const u32 errors = REG_GET(BLOCK_OFFSET,
				   snapshot->regs[RIOVC_SNAP_ERROR_BLOCK]);
	const struct place *place = &places[reg];
	const u32 traits = traits_of(snapshot);
	const u32 port = snapshot->site.port;

	*offset = place->offset;
	if (place->needs & ~traits)
		return false;

	switch (place->base) {
	case DEVICE:
		return true;
	case SERIAL_PORT:
		*offset += port * (traits & MAP2 ? REG_PORT_STRIDE_MAP2 :
						   REG_PORT_STRIDE_MAP1);
		fallthrough;
	case SERIAL:
		*offset += serial;
		return serial;
	case ERRORS_PORT:
		*offset += port * REG_ERRORS_STRIDE;
		fallthrough;
	case ERRORS:
		*offset += errors;
		return errors;
	case FREESCALE_PORT:
		*offset += port * REG_FSL_STRIDE;
		return true;
	}
	return false;
}

static void put(struct riovc_snapshot *snapshot, enum riovc_snap reg, u32 value)
{
	snapshot->regs[reg] = value;
	snapshot->present |= 1ULL << reg;
}

static void forget(struct riovc_snapshot *snapshot, enum riovc_snap first,
		   enum riovc_snap last)
{
	for (; first <= last; first++) {
		snapshot->regs[first] = 0;
		snapshot->present &= ~(1ULL << first);
	}
}

static int read_range(struct riovc_core *core, struct riovc_snapshot *snapshot,
		      enum riovc_snap first, enum riovc_snap last,
		      const char **why)
{
	u32 offset, value;
	int error;

	for (; first <= last; first++) {
		if (!find(snapshot, first, &offset))
			continue;
		error = riovc_site_read(core, &snapshot->site, offset, &value,
					why);
		if (error)
			return error;
		put(snapshot, first, value);
	}
	return 0;
}

static bool is_valid(const struct riovc_snapshot *snapshot,
		     const struct capture *capture)
{
	return capture == &link_capture ? has_link_capture(snapshot) :
					  has_logical_capture(snapshot);
}

/*
 * The device's own software, or another host, may unlock a capture while we
 * read it, and the next error may have the same attributes. So read it until
 * it repeats. One that never does is left out.
 */
static int read_capture(struct riovc_core *core,
			struct riovc_snapshot *snapshot,
			const struct capture *capture, const char **why)
{
	const size_t size = (capture->last - capture->first + 1) * sizeof(u32);
	u32 before[RIOVC_SNAP_LOGICAL_HEADER - RIOVC_SNAP_LOGICAL_DETECT + 1];
	const u32 *now = &snapshot->regs[capture->first];
	unsigned int reads;
	int error;

	for (reads = 0; reads < CAPTURE_READS_MAX; reads++) {
		forget(snapshot, capture->first, capture->last);
		error = read_range(core, snapshot, capture->first,
				   capture->data - 1, why);
		if (error || !is_valid(snapshot, capture))
			return error;
		error = read_range(core, snapshot, capture->data, capture->last,
				   why);
		if (error || (reads && !memcmp(before, now, size)))
			return error;
		memcpy(before, now, size);
	}
	forget(snapshot, capture->first, capture->last);
	return 0;
}

/* In the order of the enum, so the status is never newer than the capture. */
int riovc_snapshot_read(struct riovc_core *core,
			struct riovc_snapshot *snapshot, u64 wanted,
			const char **why)
{
	enum riovc_snap reg;
	int error = 0;

	snapshot->time = core->ops->now(core->host);
	for (reg = RIOVC_SNAP_BASE_ID; !error && reg < ARRAY_SIZE(places);
	     reg++) {
		const struct capture *capture = reg < logical_capture.first ?
							&link_capture :
							&logical_capture;

		if (!(wanted >> reg & 1))
			continue;
		if (reg == capture->first && wanted >> capture->data & 1) {
			error = read_capture(core, snapshot, capture, why);
			reg = capture->last;
		} else {
			error = read_range(core, snapshot, reg, reg, why);
		}
	}
	return error;
}

int riovc_snapshot_write(struct riovc_core *core,
			 const struct riovc_snapshot *snapshot,
			 enum riovc_snap reg, u32 value, const char **why)
{
	u32 offset;

	if (!find(snapshot, reg, &offset))
		return riovc_refuse(why, -EOPNOTSUPP,
				    "the port does not have that register");
	return riovc_site_write(core, &snapshot->site, offset, value, why);
}

static int note_block(struct riovc_core *core, struct riovc_snapshot *snapshot,
		      u32 offset, u32 id, const char **why)
{
	const u32 block = REG_PUT(BLOCK_OFFSET, offset);
	u32 capabilities = REG_ERRORS_CAPABILITIES_ABSENT;
	int error = 0;

	if (is_serial_block(id) && !(snapshot->present & SNAP(SERIAL_BLOCK)))
		put(snapshot, RIOVC_SNAP_SERIAL_BLOCK, block | id);
	if ((id != REG_BLOCK_ERRORS && id != REG_BLOCK_HOT_SWAP) ||
	    snapshot->present & SNAP(ERROR_BLOCK))
		return 0;

	if (id == REG_BLOCK_ERRORS)
		error = riovc_site_read(core, &snapshot->site,
					offset + REG_ERRORS_CAPABILITIES,
					&capabilities, why);
	/* Revision 3 has a second way to say that there is only hot swap. */
	if (capabilities & REG_ERRORS_CAPABILITIES_ABSENT)
		id = REG_BLOCK_HOT_SWAP;
	put(snapshot, RIOVC_SNAP_ERROR_BLOCK, block | id);
	return error;
}

/* A chain that loops or leads astray is taken to end there. */
static int walk_chain(struct riovc_core *core, struct riovc_snapshot *snapshot,
		      const char **why)
{
	const u64 both = SNAP(SERIAL_BLOCK) | SNAP(ERROR_BLOCK);
	unsigned int blocks;
	u32 offset, header;
	int error;

	if (!(snapshot->regs[RIOVC_SNAP_FEATURES] & REG_FEATURES_CHAIN))
		return 0;
	error = riovc_site_read(core, &snapshot->site, REG_ASSEMBLY_INFO,
				&header, why);
	if (error)
		return error;

	offset = header & REG_ASSEMBLY_INFO_FIRST_BLOCK;
	for (blocks = 0; blocks < CHAIN_BLOCKS_MAX; blocks++) {
		if (offset < CHAIN_START || offset % sizeof(u32) ||
		    (snapshot->present & both) == both)
			break;
		error = riovc_site_read(core, &snapshot->site, offset, &header,
					why);
		if (!error)
			error = note_block(core, snapshot, offset,
					   header & REG_BLOCK_ID, why);
		if (error)
			return error;
		offset = REG_GET(REG_BLOCK_NEXT, header);
	}
	return 0;
}

u8 riovc_entry_port(const struct riovc_core *core,
		    const struct riovc_snapshot *snapshot)
{
	const u32 info = snapshot->regs[RIOVC_SNAP_PORT_INFO];

	if (!site_is_remote(&snapshot->site))
		return core->config.port;
	return info & REG_PORT_INFO_COUNT ? info & REG_PORT_INFO_ENTRY : 0;
}

static int choose_port(const struct riovc_core *core,
		       struct riovc_snapshot *snapshot, const char **why)
{
	struct riovc_site *site = &snapshot->site;
	/* An endpoint with one port need not say so. */
	u32 count = max_t(u32, 1,
			  REG_GET(REG_PORT_INFO_COUNT,
				  snapshot->regs[RIOVC_SNAP_PORT_INFO]));

	if (!site_is_remote(site))
		count = max_t(u32, count, core->config.port + 1);
	if (site->port == RIOVC_PORT_ENTRY)
		site->port = riovc_entry_port(core, snapshot);
	if (site->port >= count)
		return riovc_refuse(why, -ERANGE,
				    "the device has no port of that number");
	return 0;
}

/* Also zeroes what is unused, so that two sites can be compared. */
int riovc_site_check(struct riovc_site *site, const char **why)
{
	if (site->flags & ~RIOVC_SITE_REMOTE)
		return riovc_refuse_reserved(why);
	if (!site_is_remote(site))
		*site = (struct riovc_site){ .port = site->port };
	return 0;
}

int riovc_snapshot_locate(struct riovc_core *core, struct riovc_site site,
			  struct riovc_snapshot *snapshot, const char **why)
{
	int error = riovc_site_check(&site, why);

	memset(snapshot, 0, sizeof(*snapshot));
	snapshot->site = site;
	if (!error)
		error = read_range(core, snapshot, RIOVC_SNAP_IDENTITY,
				   RIOVC_SNAP_PORT_INFO, why);
	if (!error)
		error = choose_port(core, snapshot, why);
	if (!error)
		error = walk_chain(core, snapshot, why);
	return error;
}

int riovc_snapshot_take_at(struct riovc_core *core, struct riovc_site site,
			   struct riovc_snapshot *snapshot, const char **why)
{
	return riovc_snapshot_locate(core, site, snapshot, why) ?:
		       riovc_snapshot_read(core, snapshot, U64_MAX, why);
}

int riovc_core_snapshot(struct riovc_core *core,
			struct riovc_snapshot *snapshot, const char **why)
{
	int error;

	if (core->stopped)
		return riovc_refuse_gone(why);
	env_mutex_lock(&core->watcher.mutex);
	error = riovc_snapshot_take_at(core, snapshot->site, snapshot, why);
	env_mutex_unlock(&core->watcher.mutex);
	return riovc_pause_if_silent(core, error);
}

/* The enables come last, so that no error counts against the old thresholds. */
static int write_rates(struct riovc_core *core,
		       const struct riovc_snapshot *snapshot,
		       const struct riovc_rates *rates, const char **why)
{
	int error = 0;
	u32 offset;

	if (!find(snapshot, RIOVC_SNAP_RATE, &offset))
		return riovc_refuse(why, -EOPNOTSUPP,
				    "the port has no error counter");
	if (rates->mask & RIOVC_RATES_RATE)
		error = riovc_snapshot_write(core, snapshot, RIOVC_SNAP_RATE,
					     rates->rate, why);
	if (!error && rates->mask & RIOVC_RATES_THRESHOLDS)
		error = riovc_snapshot_write(core, snapshot,
					     RIOVC_SNAP_THRESHOLDS,
					     rates->thresholds, why);
	if (!error && rates->mask & RIOVC_RATES_ENABLE)
		error = riovc_snapshot_write(core, snapshot,
					     RIOVC_SNAP_RATE_ENABLE,
					     rates->enable, why);
	return error;
}

int riovc_core_rates(struct riovc_core *core, struct riovc_rates *rates,
		     const char **why)
{
	struct riovc_snapshot snapshot;
	int error;

	if (core->stopped)
		return riovc_refuse_gone(why);
	if (rates->mask &
	    ~(RIOVC_RATES_ENABLE | RIOVC_RATES_RATE | RIOVC_RATES_THRESHOLDS))
		return riovc_refuse_reserved(why);

	error = riovc_snapshot_locate(core, rates->site, &snapshot, why);
	if (!error)
		error = write_rates(core, &snapshot, rates, why);
	if (!error)
		error = riovc_snapshot_read(
			core, &snapshot,
			SNAP(RATE_ENABLE) | SNAP(RATE) | SNAP(THRESHOLDS), why);
	if (error)
		return riovc_pause_if_silent(core, error);

	rates->site = snapshot.site;
	rates->enable = snapshot.regs[RIOVC_SNAP_RATE_ENABLE];
	rates->rate = snapshot.regs[RIOVC_SNAP_RATE];
	rates->thresholds = snapshot.regs[RIOVC_SNAP_THRESHOLDS];
	return 0;
}
