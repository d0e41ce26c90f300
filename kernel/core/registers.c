// SPDX-License-Identifier: MIT
/* The registers that the driver itself needs, and maintenance for others. */
#include <common/regs.h>

#include "kernel/core/internal.h"

/*
 * The mport drivers do not check a local offset. This is all that a Freescale
 * unit maps ahead of its message unit, and on a Tsi721 it stops short of the
 * DMA engines, which can reach any memory.
 */
#define LOCAL_LIMIT 0x11000
#define LOCAL_LIMIT_TSI721 0x20000
/* Hardware passes through the stopped states whenever it retries a packet. */
#define STOPPED_READS 3

static int read_local(struct riovc_core *core, u32 offset, u32 *value)
{
	return core->ops->local_read(core->host, offset, value);
}

static int set_register_bits(struct riovc_core *core, u32 offset, u32 bits)
{
	u32 value;
	const int error = read_local(core, offset, &value);

	if (error || (value & bits) == bits)
		return error;
	return core->ops->local_write(core->host, offset, value | bits);
}

static u32 port_register(const struct riovc_core *core, u32 offset)
{
	return core->config.serial_block + core->config.port_offset + offset;
}

/* The watcher calls this too, and stores the same value. */
static int learn_identity(struct riovc_core *core)
{
	u32 identity;
	int error;

	if (READ_ONCE(core->identity))
		return 0;
	error = read_local(core, REG_DEVICE_IDENTITY, &identity);
	if (!error)
		WRITE_ONCE(core->identity, identity);
	return error;
}

/* Gives RIOVC_ID_NONE for an id that is unset. Also learns the identity. */
int riovc_read_id(struct riovc_core *core, u16 *id)
{
	int error = learn_identity(core);
	u32 value;

	if (!error)
		error = read_local(core, REG_BASE_ID, &value);
	if (error)
		return error;

	if (core->config.id_bits == 16)
		*id = value & REG_BASE_ID_16;
	else if ((value & REG_BASE_ID_8) == REG_BASE_ID_8)
		*id = RIOVC_ID_NONE;
	else
		*id = (value & REG_BASE_ID_8) >> REG_BASE_ID_8_SHIFT;
	return 0;
}

/* What an enumerating host would have done for this mport. */
int riovc_write_id(struct riovc_core *core, u16 id)
{
	int error = core->ops->local_write(
		core->host, REG_BASE_ID,
		((u32)id << REG_BASE_ID_8_SHIFT & REG_BASE_ID_8) | id);

	if (!error)
		error = set_register_bits(
			core, port_register(core, REG_PORT_CONTROL),
			REG_PORT_CONTROL_INPUT_ENABLE |
				REG_PORT_CONTROL_OUTPUT_ENABLE);
	if (!error)
		error = set_register_bits(
			core, core->config.serial_block + REG_GENERAL_CONTROL,
			REG_GENERAL_CONTROL_MASTER);
	return error;
}

/*
 * The Tsi721 driver sets the id for which messages are accepted once, at the
 * first open of any mailbox. rio_cm opens one before there is an id.
 */
int riovc_latch_id(struct riovc_core *core, u16 id)
{
	u32 value;
	int error;

	if (core->identity != REG_IDENTITY_TSI721)
		return 0;
	error = read_local(core, REG_TSI721_INBOUND_ID, &value);
	if (error || value == id)
		return error;
	return core->ops->local_write(core->host, REG_TSI721_INBOUND_ID, id);
}

int riovc_read_link(struct riovc_core *core, bool *up)
{
	u32 value = 0;
	const int error = read_local(core, port_register(core, REG_PORT_STATUS),
				     &value);

	*up = value & REG_PORT_STATUS_OK;
	return error;
}

static int check_local(struct riovc_core *core, u32 offset, const char **why)
{
	const bool tsi721 = core->identity == REG_IDENTITY_TSI721;

	if (offset < (tsi721 ? LOCAL_LIMIT_TSI721 : LOCAL_LIMIT) ||
	    (tsi721 && offset == REG_TSI721_INBOUND_ID))
		return 0;
	return riovc_refuse(
		why, -ERANGE,
		"a local offset is below 0x11000, or 0x20000 on a Tsi721");
}

/* Why the mport's port would not carry an access, or NULL. */
static const char *obstacle(u32 status, u32 control, u32 pcr, bool write)
{
	if (control & REG_PORT_CONTROL_LOCKOUT)
		return "the mport's port is locked out; try `rioctl link recover`";
	if (status &
	    (REG_PORT_STATUS_OUTPUT_ERROR_STOPPED | REG_PORT_STATUS_PORT_ERROR))
		return "the mport's output has stopped on an error; try `rioctl link recover`";
	if (pcr & REG_FSL_PCR_DRAIN)
		return "the mport discards its output; try `rioctl link recover`";
	if (status & REG_PORT_STATUS_FAILED &&
	    control & REG_PORT_CONTROL_STOP_ON_FAILED)
		return "the mport's output has stopped at the failed threshold; try `rioctl err clear`";
	/* A repair needs writes, which act although their answer is lost. */
	if (status & REG_PORT_STATUS_INPUT_ERROR_STOPPED && !write)
		return "the mport's input has stopped on an error; try `rioctl link recover`";
	return NULL;
}

/*
 * An access that cannot be answered waits for the time-out with interrupts off,
 * and on Freescale ends in a machine check.
 */
static int check_link(struct riovc_core *core, bool write, const char **why)
{
	const char *text = NULL;
	u32 status, control, pcr = 0;
	unsigned int reads;
	int error = read_local(core, port_register(core, REG_PORT_CONTROL),
			       &control);

	if (!error && riovc_is_freescale(core))
		error = read_local(
			core, REG_FSL_PCR + core->config.port * REG_FSL_STRIDE,
			&pcr);
	for (reads = 0; !error && reads < STOPPED_READS; reads++) {
		error = read_local(core, port_register(core, REG_PORT_STATUS),
				   &status);
		if (error)
			break;
		if (!(status & REG_PORT_STATUS_OK))
			return riovc_refuse(why, -ENETDOWN,
					    "the mport's link is down");
		text = obstacle(status, control, pcr, write);
		if (!text)
			return 0;
	}
	return error ? error : riovc_refuse(why, -ENOLINK, text);
}

static int check_access(struct riovc_core *core, const struct riovc_site *site,
			u32 offset, bool write, const char **why)
{
	int error = learn_identity(core);

	if (error)
		return error;
	if (!site_is_remote(site))
		return check_local(core, offset, why);
	if (offset >= REG_SPACE_SIZE)
		return riovc_refuse(why, -ERANGE,
				    "a remote offset is below 0x1000000");
	error = riovc_check_destid(core, site->destid, why);
	return error ? error : check_link(core, write, why);
}

static int remote_result(int error, const char **why)
{
	if (!error)
		return 0;
	return riovc_refuse(
		why, -EIO,
		"no response; check the id, the hop count, and the routes there and back");
}

int riovc_site_read(struct riovc_core *core, const struct riovc_site *site,
		    u32 offset, u32 *value, const char **why)
{
	const int error = check_access(core, site, offset, false, why);

	if (error)
		return error;
	if (!site_is_remote(site))
		return read_local(core, offset, value);
	return remote_result(core->ops->remote_read(core->host, site->destid,
						    site->hops, offset, value),
			     why);
}

int riovc_site_write(struct riovc_core *core, const struct riovc_site *site,
		     u32 offset, u32 value, const char **why)
{
	const int error = check_access(core, site, offset, true, why);

	if (error)
		return error;
	if (!site_is_remote(site))
		return core->ops->local_write(core->host, offset, value);
	return remote_result(core->ops->remote_write(core->host, site->destid,
						     site->hops, offset, value),
			     why);
}

/* Leave the processor to others between one time-out and the next. */
int riovc_pause_if_silent(struct riovc_core *core, int error)
{
	if (error == -EIO)
		core->ops->sleep(core->host, TICK_MS);
	return error;
}

int riovc_maintain(struct riovc_endpoint *endpoint, struct riovc_maint *maint)
{
	const struct riovc_site site = {
		.flags = maint->flags & RIOVC_MAINT_REMOTE ? RIOVC_SITE_REMOTE :
							     0,
		.destid = maint->destid,
		.hops = maint->hops,
	};
	struct riovc_core *core = endpoint->core;
	const char **why = &endpoint->why;
	int error;

	if (!endpoint->caller.privileged)
		return riovc_refuse(why, -EPERM,
				    "register access needs CAP_SYS_RAWIO");
	if (maint->flags & ~(RIOVC_MAINT_WRITE | RIOVC_MAINT_REMOTE) ||
	    maint->reserved)
		return riovc_refuse_reserved(why);
	if (maint->offset % sizeof(u32))
		return riovc_refuse(why, -EINVAL,
				    "a register's offset is a multiple of 4");

	if (maint->flags & RIOVC_MAINT_WRITE)
		error = riovc_site_write(core, &site, maint->offset,
					 maint->value, why);
	else
		error = riovc_site_read(core, &site, maint->offset,
					&maint->value, why);
	return riovc_pause_if_silent(core, error);
}
