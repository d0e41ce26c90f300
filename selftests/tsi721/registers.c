// SPDX-License-Identifier: GPL-2.0-only
/*
 * The two BARs that the driver maps. Their addresses are not canonical, so an
 * access that was not redirected faults. They say which chip and BAR is meant.
 */
#include "selftests/tsi721/chip.h"

#include <linux/bitfield.h>

#define ADDRESS_MARK 0x7210000000000000UL
#define ADDRESS_SLOT GENMASK(39, 36)
#define ADDRESS_BAR GENMASK(35, 33)
#define ADDRESS_OFFSET GENMASK(32, 0)

#define DOORBELL_DESTID GENMASK(17, 2)

static struct chip *chips[RIO_MAX_MPORTS];

void registers_attach(struct chip *chip)
{
	chip->pci.resource[BAR_0] =
		(struct resource)DEFINE_RES_MEM(SZ_2G, TSI721_REG_SPACE_SIZE);
	chip->pci.resource[BAR_1] = (struct resource)DEFINE_RES_MEM(
		SZ_2G + SZ_1G, TSI721_DB_WIN_SIZE);
	chips[chip->slot] = chip;
}

void registers_detach(struct chip *chip)
{
	chips[chip->slot] = NULL;
}

void __iomem *slot_map(struct pci_dev *pci, int bar)
{
	struct chip *chip = to_chip(pci);

	set_bit(bar, &chip->mapped);
	return (void __iomem __force *)(ADDRESS_MARK |
					FIELD_PREP(ADDRESS_SLOT, chip->slot) |
					FIELD_PREP(ADDRESS_BAR, bar));
}
EXPORT_SYMBOL_GPL(slot_map);

static unsigned long bits_of(const void __iomem *address)
{
	return (unsigned long __force)address;
}

/* NULL, where hardware would fault, unless it lies in that BAR. */
static struct chip *chip_at(const void __iomem *address, u32 bar)
{
	const unsigned long bits = bits_of(address);
	const unsigned long slot = FIELD_GET(ADDRESS_SLOT, bits);
	struct chip *chip = slot < ARRAY_SIZE(chips) ? chips[slot] : NULL;

	if (WARN((bits & ~(ADDRESS_SLOT | ADDRESS_OFFSET)) !=
				 (ADDRESS_MARK | FIELD_PREP(ADDRESS_BAR, bar)) ||
			 !chip || !test_bit(bar, &chip->mapped),
		 "the driver uses %#lx, which is not mapped\n", bits))
		return NULL;
	return chip;
}

void slot_unmap(void __iomem *address)
{
	const u32 bar = FIELD_GET(ADDRESS_BAR, bits_of(address));
	struct chip *chip = chip_at(address, bar);

	if (chip)
		clear_bit(bar, &chip->mapped);
}
EXPORT_SYMBOL_GPL(slot_unmap);

/* If it is of @count channels from @first on, makes it that of the first. */
static bool in_channels(struct access *access, u32 first, u32 count,
			u32 *channel)
{
	*channel = (access->offset - first) / CHANNEL_STRIDE;
	if (*channel >= count)
		return false;
	access->offset -= *channel * CHANNEL_STRIDE;
	return true;
}

static void access_engine(struct engine *engine, struct access *access)
{
	access->offset %= CHANNEL_STRIDE;
	/* What processes have stored goes ahead of what this starts. */
	if (access->write && access->offset == TSI721_DMAC_DWRCNT &&
	    engine != &engine->chip->dma[TSI721_DMACH_MAINT])
		sim_shadows_sweep(engine->chip->port);
	engine_access(engine, access);
}

/* Each channel has an outbound half, and then an inbound one. */
static void access_messaging(struct chip *chip, u32 channel,
			     struct access *access)
{
	if (access->offset < TSI721_IBDMAC_FQBL(0)) {
		if (channel < MODEL_MAILBOXES)
			access_engine(&chip->outbound[channel], access);
	} else if (channel >= FIRST_INBOUND_CHANNEL) {
		inbound_access(chip, channel - FIRST_INBOUND_CHANNEL, access);
	}
}

/* The model has configuration space, and knows what lies beyond the BAR. */
static void access_model(struct chip *chip, struct access *access)
{
	if (access->write)
		model_local_write(chip->node, access->offset, sizeof(u32),
				  access->value);
	else
		model_local_read(chip->node, access->offset, sizeof(u32),
				 &access->value);
}

static void dispatch(struct chip *chip, struct access *access)
{
	u32 channel;

	if (in_channels(access, TSI721_OBDMAC_DWRCNT(0), TSI721_IMSG_CHNUM,
			&channel))
		access_messaging(chip, channel, access);
	else if (in_channels(access, TSI721_DMAC_BASE(0), TSI721_DMA_CHNUM,
			     &channel))
		access_engine(&chip->dma[channel], access);
	else if (in_channels(access, TSI721_IDQ_CTL(IDB_QUEUE), 1, &channel))
		doorbell_access(chip, access);
	else if (access->offset >= TSI721_RIO_EM_INT_STAT &&
		 access->offset <= TSI721_RIO_PW_RX_CAPT(3))
		port_write_access(chip, access);
	else if (!interrupts_access(chip, access) &&
		 !windows_access(chip, access))
		access_model(chip, access);
}

static u32 perform(const void __iomem *address, u32 value, bool write)
{
	struct chip *chip = chip_at(address, BAR_0);
	struct access access = { lower_32_bits(bits_of(address)), value,
				 write };
	unsigned long flags;

	if (!chip)
		return U32_MAX;
	spin_lock_irqsave(&chip->lock, flags);
	dispatch(chip, &access);
	if (write)
		interrupts_review(chip);
	spin_unlock_irqrestore(&chip->lock, flags);
	return access.value;
}

u32 slot_read(const void __iomem *address)
{
	return perform(address, 0, false);
}
EXPORT_SYMBOL_GPL(slot_read);

void slot_write(u32 value, void __iomem *address)
{
	perform(address, value, true);
}
EXPORT_SYMBOL_GPL(slot_write);

void slot_ring(u16 info, void __iomem *address)
{
	struct chip *chip = chip_at(address, BAR_1);

	if (!chip)
		return;
	sim_shadows_sweep(chip->port);
	model_ring(chip->node, FIELD_GET(DOORBELL_DESTID, bits_of(address)),
		   info);
}
EXPORT_SYMBOL_GPL(slot_ring);
