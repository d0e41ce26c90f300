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

/* Gives RIOVC_ID_NONE for an id that is unset. Also learns the identity. */
int riovc_read_id(struct riovc_core *core, u16 *id)
{
	int error = 0;
	u32 value;

	if (!core->identity)
		error = read_local(core, REG_DEVICE_IDENTITY, &core->identity);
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

static int maintain_local(struct riovc_endpoint *endpoint,
			  struct riovc_maint *maint)
{
	struct riovc_core *core = endpoint->core;
	bool tsi721;
	u16 id;
	const int error = riovc_read_id(core, &id);

	if (error)
		return error;
	tsi721 = core->identity == REG_IDENTITY_TSI721;
	if (maint->offset >= (tsi721 ? LOCAL_LIMIT_TSI721 : LOCAL_LIMIT) &&
	    !(tsi721 && maint->offset == REG_TSI721_INBOUND_ID))
		return riovc_refuse(
			&endpoint->why, -ERANGE,
			"a local offset is below 0x11000, or 0x20000 on a Tsi721");

	if (maint->flags & RIOVC_MAINT_WRITE)
		return core->ops->local_write(core->host, maint->offset,
					      maint->value);
	return read_local(core, maint->offset, &maint->value);
}

static int maintain_remote(struct riovc_endpoint *endpoint,
			   struct riovc_maint *maint)
{
	struct riovc_core *core = endpoint->core;
	const char **why = &endpoint->why;
	bool up;
	int error;

	if (maint->offset >= REG_SPACE_SIZE)
		return riovc_refuse(why, -ERANGE,
				    "a remote offset is below 0x1000000");
	error = riovc_check_destid(core, maint->destid, why);
	if (error)
		return error;
	/* It would wait for the time-out, with interrupts off. */
	error = riovc_read_link(core, &up);
	if (error)
		return error;
	if (!up)
		return riovc_refuse(why, -ENETDOWN, "the mport's link is down");

	if (maint->flags & RIOVC_MAINT_WRITE)
		error = core->ops->remote_write(core->host, maint->destid,
						maint->hops, maint->offset,
						maint->value);
	else
		error = core->ops->remote_read(core->host, maint->destid,
					       maint->hops, maint->offset,
					       &maint->value);
	if (!error)
		return 0;

	/* Leave the processor to others between one time-out and the next. */
	core->ops->sleep(core->host, TICK_MS);
	return riovc_refuse(
		why, -EIO,
		"no response; check the id, the hop count, and the routes there and back");
}

int riovc_maintain(struct riovc_endpoint *endpoint, struct riovc_maint *maint)
{
	const char **why = &endpoint->why;

	if (!endpoint->caller.privileged)
		return riovc_refuse(why, -EPERM,
				    "register access needs CAP_SYS_RAWIO");
	if (maint->flags & ~(RIOVC_MAINT_WRITE | RIOVC_MAINT_REMOTE) ||
	    maint->reserved)
		return riovc_refuse_reserved(why);
	if (maint->offset % sizeof(u32))
		return riovc_refuse(why, -EINVAL,
				    "a register's offset is a multiple of 4");

	return maint->flags & RIOVC_MAINT_REMOTE ?
		       maintain_remote(endpoint, maint) :
		       maintain_local(endpoint, maint);
}
