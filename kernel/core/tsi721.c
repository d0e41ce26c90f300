// SPDX-License-Identifier: MIT
/* Two states of an outbound mailbox that the Tsi721's driver overlooks. */
#include "kernel/core/tsi721.h"

#include <common/regs.h>

#include "kernel/core/internal.h"

/* The driver gives the status FIFO twice as many places as the ring. */
#define FIFO_ENTRIES (2 * OUTBOUND_ENTRIES)
#define SETTLE_TICKS_MAX (2000 / TICK_MS)

/* One that was unplugged reads as all ones, and then there is nothing to do. */
static u32 read_channel(struct riovc_core *core, u32 mailbox, u32 offset)
{
	u32 value;

	if (core->identity != REG_IDENTITY_TSI721 ||
	    core->ops->local_read(core->host,
				  offset + mailbox * REG_TSI721_SEND_STRIDE,
				  &value) ||
	    value == U32_MAX)
		return 0;
	return value;
}

static u32 fifo_unread(struct riovc_core *core, u32 mailbox)
{
	const u32 read = read_channel(core, mailbox, REG_TSI721_SEND_FIFO_READ);
	const u32 written = read_channel(core, mailbox,
					 REG_TSI721_SEND_FIFO_WRITE);

	return (written - read) % FIFO_ENTRIES;
}

/*
 * After a failed send the driver rewinds the status FIFO, and leaves in it what
 * it had yet to read. When it comes there again it reads past the hardware,
 * which takes the FIFO for full and stops for good. Only a new ring helps.
 *
 * The pointers of a sound ring can move between the two reads, and then seem to
 * have crossed. Those of a stopped one look the same again.
 */
bool riovc_ring_is_derailed(struct riovc_core *core, u32 mailbox)
{
	const u32 unread = fifo_unread(core, mailbox);

	return unread > OUTBOUND_ENTRIES &&
	       unread == fifo_unread(core, mailbox);
}

/* The handler clears the causes last, when it has finished with the FIFO. */
static bool is_settled(struct riovc_core *core, u32 mailbox)
{
	if (read_channel(core, mailbox, REG_TSI721_SEND_STATUS) &
		    REG_TSI721_DMA_STATUS_RUNNING &&
	    !riovc_ring_is_derailed(core, mailbox))
		return false;
	return !(read_channel(core, mailbox, REG_TSI721_SEND_CAUSES) &
		 read_channel(core, mailbox, REG_TSI721_SEND_ENABLES));
}

/*
 * The driver frees the ring without stopping the engine, and without MSI-X it
 * does not wait for its interrupt handler either. Nothing more is being sent.
 */
void riovc_ring_close(struct riovc_core *core, u32 mailbox)
{
	u32 ticks;

	for (ticks = 0; ticks < SETTLE_TICKS_MAX && !is_settled(core, mailbox);
	     ticks++)
		core->ops->sleep(core->host, TICK_MS);
	core->ops->close_outbound(core->host, mailbox);
}
