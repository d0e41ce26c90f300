// SPDX-License-Identifier: GPL-2.0-only
/* What the fabric sends: messages, doorbells and port-writes. */
#include "selftests/tsi721/chip.h"

#include <linux/bitfield.h>

#define DOORBELL_VALID 0x8000

static u32 after(const struct host_ring *ring, u32 position)
{
	return (position + 1) % ring_entries(ring->size);
}

static bool is_full(const struct host_ring *ring)
{
	return after(ring, ring->write) == ring->read;
}

/* The word that hands a descriptor to the driver goes last. */
static bool store(struct inbound_mailbox *box,
		  const struct model_message *message, u16 source)
{
	const u64 bus = box->descriptors.base +
			box->descriptors.write *
				sizeof(struct tsi721_imsg_desc);
	const __le32 info = cpu_to_le32(
		TSI721_IMD_HO | FIELD_PREP(TSI721_IMD_MBOX, message->mailbox) |
		(message->length & TSI721_IMD_BCOUNT));
	const __le32 type = cpu_to_le32(FIELD_PREP(TSI721_IMD_DTYPE, DTYPE6) |
					source);
	__le64 buffer;

	return sim_bus_read(NULL,
			    box->buffers.base +
				    box->buffers.read * sizeof(buffer),
			    &buffer, sizeof(buffer)) &&
	       sim_bus_write(NULL, le64_to_cpu(buffer), message->data,
			     message->length) &&
	       sim_bus_write(NULL, bus, &type, sizeof(type)) &&
	       sim_bus_write(NULL,
			     bus + offsetof(struct tsi721_imsg_desc, bufptr_lo),
			     &buffer, sizeof(buffer)) &&
	       sim_bus_write(NULL,
			     bus + offsetof(struct tsi721_imsg_desc, msg_info),
			     &info, sizeof(info));
}

static int receive(struct inbound_mailbox *box,
		   const struct model_message *message, u16 source)
{
	if (!box->started)
		return -ENXIO;
	if (box->freed)
		return -EFAULT;
	if (box->buffers.read == box->buffers.write ||
	    is_full(&box->descriptors)) {
		box->refused = true;
		return -ENOSPC;
	}
	if (!store(box, message, source))
		return -EFAULT;
	box->buffers.read = after(&box->buffers, box->buffers.read);
	box->descriptors.write = after(&box->descriptors,
				       box->descriptors.write);
	return 0;
}

int inbound_receive(void *mport, const struct model_message *message,
		    u16 source)
{
	struct chip *chip = chip_of(mport);
	int error = -ENXIO;

	spin_lock(&chip->queues.lock);
	if (chip->master)
		error = receive(&chip->queues.mailboxes[message->mailbox],
				message, source);
	spin_unlock(&chip->queues.lock);
	return error;
}

bool inbound_is_open(void *mport, u32 mailbox)
{
	struct chip_queues *queues = &chip_of(mport)->queues;
	bool open;

	spin_lock(&queues->lock);
	open = queues->mailboxes[mailbox].started &&
	       !queues->mailboxes[mailbox].freed;
	spin_unlock(&queues->lock);
	return open;
}

static void start(struct inbound_mailbox *box)
{
	box->buffers.read = 0;
	box->buffers.write = 0;
	box->descriptors.read = 0;
	box->descriptors.write = 0;
	box->started = true;
	box->freed = false;
}

static void access_queues(struct inbound_mailbox *box, struct access *access)
{
	switch (access->offset) {
	case TSI721_IBDMAC_FQBL(0):
	case TSI721_IBDMAC_FQBH(0):
		access_half(access, &box->buffers.base,
			    access->offset == TSI721_IBDMAC_FQBH(0));
		break;
	case TSI721_IBDMAC_FQSZ(0):
		access_plain(access, &box->buffers.size);
		break;
	case TSI721_IBDMAC_FQRP(0):
		access_read_only(access, box->buffers.read);
		break;
	case TSI721_IBDMAC_FQWP(0):
		access_plain(access, &box->buffers.write);
		break;
	case TSI721_IBDMAC_DQBL(0):
	case TSI721_IBDMAC_DQBH(0):
		access_half(access, &box->descriptors.base,
			    access->offset == TSI721_IBDMAC_DQBH(0));
		break;
	case TSI721_IBDMAC_DQSZ(0):
		access_plain(access, &box->descriptors.size);
		break;
	case TSI721_IBDMAC_DQRP(0):
		access_plain(access, &box->descriptors.read);
		break;
	case TSI721_IBDMAC_DQWR(0):
		access_read_only(access, box->descriptors.write);
		break;
	case TSI721_IBDMAC_CTL(0):
		if (access->write && access->value & TSI721_IBDMAC_CTL_INIT)
			start(box);
		break;
	}
}

/* The offset is that of channel 0. */
void inbound_access(struct chip *chip, u32 mailbox, struct access *access)
{
	struct inbound_mailbox *box = &chip->queues.mailboxes[mailbox];
	bool room;

	if (access->offset == TSI721_IBDMAC_INT(0)) {
		access_clearing(access, &chip->inbound[mailbox].raised);
		return;
	}
	if (access->offset == TSI721_IBDMAC_INTE(0)) {
		access_plain(access, &chip->inbound[mailbox].enabled);
		return;
	}

	spin_lock(&chip->queues.lock);
	access_queues(box, access);
	room = box->refused && box->buffers.read != box->buffers.write &&
	       !is_full(&box->descriptors);
	box->refused &= !room;
	spin_unlock(&chip->queues.lock);
	if (room)
		model_bridge_has_room(chip->node, mailbox);
}

/* A mailbox's buffers are one block, which its list of free ones points into. */
static bool holds(const struct inbound_mailbox *box, u64 bus)
{
	__le64 buffer;

	if (box->buffers.base == bus || box->descriptors.base == bus)
		return true;
	return sim_bus_read(NULL, box->buffers.base, &buffer, sizeof(buffer)) &&
	       round_down(le64_to_cpu(buffer),
			  (u64)ring_entries(box->buffers.size) *
				  MODEL_MESSAGE_MAX) == bus;
}

void inbound_forget(struct chip *chip, u64 bus)
{
	struct chip_queues *queues = &chip->queues;
	struct inbound_mailbox *box = queues->mailboxes;

	spin_lock(&queues->lock);
	for (; box < queues->mailboxes + MODEL_MAILBOXES; box++)
		if (box->started && !box->freed)
			box->freed = holds(box, bus);
	/* Only as it leaves, when a doorbell could still be written there. */
	if (queues->doorbells.base == bus)
		queues->doorbells_started = false;
	spin_unlock(&queues->lock);
}

bool inbound_ring(void *mport, u16 source, u16 target, u16 info)
{
	const __be16 entry[] = { cpu_to_be16(info), cpu_to_be16(source),
				 cpu_to_be16(target),
				 cpu_to_be16(DOORBELL_VALID) };
	struct chip *chip = chip_of(mport);
	struct host_ring *ring = &chip->queues.doorbells;
	bool taken;

	spin_lock(&chip->queues.lock);
	taken = chip->master && chip->queues.doorbells_started &&
		!is_full(ring) &&
		sim_bus_write(NULL,
			      ring->base + ring->write * TSI721_IDB_ENTRY_SIZE,
			      entry, sizeof(entry));
	if (taken)
		ring->write = after(ring, ring->write);
	spin_unlock(&chip->queues.lock);
	if (taken)
		chip_tell(chip, NEWS_DOORBELL);
	return taken;
}

void doorbell_access(struct chip *chip, struct access *access)
{
	struct host_ring *ring = &chip->queues.doorbells;

	spin_lock(&chip->queues.lock);
	switch (access->offset) {
	case TSI721_IDQ_CTL(IDB_QUEUE):
		if (!access->write || !(access->value & TSI721_IDQ_INIT))
			break;
		ring->read = 0;
		ring->write = 0;
		chip->queues.doorbells_started = true;
		break;
	case TSI721_IDQ_RP(IDB_QUEUE):
		access_plain(access, &ring->read);
		break;
	case TSI721_IDQ_WP(IDB_QUEUE):
		access_read_only(access, ring->write);
		break;
	case TSI721_IDQ_BASEL(IDB_QUEUE):
	case TSI721_IDQ_BASEU(IDB_QUEUE):
		access_half(access, &ring->base,
			    access->offset == TSI721_IDQ_BASEU(IDB_QUEUE));
		break;
	case TSI721_IDQ_SIZE(IDB_QUEUE):
		access_plain(access, &ring->size);
		break;
	case TSI721_SR_CHINT(IDB_QUEUE):
		access_clearing(access, &chip->doorbell.raised);
		break;
	case TSI721_SR_CHINTE(IDB_QUEUE):
		access_plain(access, &chip->doorbell.enabled);
		break;
	}
	spin_unlock(&chip->queues.lock);
}

/* Capture is reliable: the next waits in the fabric until this one is cleared. */
void port_write_capture(struct chip *chip)
{
	struct port_write_unit *unit = &chip->port_write;
	struct model_event event;

	if (unit->status & TSI721_RIO_PW_RX_STAT_PW_VAL ||
	    !model_next_event(chip->node, MODEL_LINE_WORK, &event))
		return;
	memcpy(unit->words, event.words, sizeof(unit->words));
	unit->status |= TSI721_RIO_PW_RX_STAT_PW_VAL;
}

void port_write_access(struct chip *chip, struct access *access)
{
	struct port_write_unit *unit = &chip->port_write;
	const u32 word = (access->offset - TSI721_RIO_PW_RX_CAPT(0)) /
			 sizeof(u32);

	switch (access->offset) {
	case TSI721_RIO_EM_INT_STAT:
		access_read_only(access,
				 unit->status & TSI721_RIO_PW_RX_STAT_PW_VAL ?
					 TSI721_RIO_EM_INT_STAT_PW_RX :
					 0);
		break;
	case TSI721_RIO_EM_INT_ENABLE:
		access_plain(access, &unit->enabled);
		model_enable_port_writes(
			chip->node,
			unit->enabled & TSI721_RIO_EM_INT_ENABLE_PW_RX);
		break;
	case TSI721_RIO_EM_DEV_INT_EN:
		access_plain(access, &chip->interrupts.mac_enabled);
		break;
	case TSI721_RIO_PW_RX_STAT:
		access_clearing(access, &unit->status);
		if (access->write)
			chip_tell(chip, NEWS_PORT_WRITE);
		break;
	default:
		if (word < ARRAY_SIZE(unit->words))
			access_read_only(access, unit->words[word]);
	}
}
