// SPDX-License-Identifier: GPL-2.0-only
/*
 * Windows, which take effect when they are enabled. Processes map the BARs of
 * the outbound ones, so those are RAM, and serve the simulator as shadows.
 */
#include "selftests/tsi721/chip.h"

#include <linux/bitfield.h>
#include <linux/io.h>

#define INBOUND_SIZE_MIN SZ_4K
#define OUTBOUND_SIZE_MIN SZ_32K

/* Both kinds start alike. */
enum window_word {
	BASE_LOW,
	BASE_HIGH,
	SIZE,
	TRANSLATED_LOW,
	TRANSLATED_HIGH,
};

enum zone_word {
	ZONE_LOW,
	ZONE_HIGH,
	ZONE_DESTID,
};

static u64 address_in(const u32 *words)
{
	return (u64)words[1] << 32 | (words[0] & TSI721_IBWIN_LB_BA);
}

static u64 size_of(const u32 *words, u64 least)
{
	return least << FIELD_GET(TSI721_IBWIN_SZ_SIZE, words[SIZE]);
}

static void switch_inbound(struct chip *chip, u32 number, bool on)
{
	const u32 *words = chip->windows.inbound[number];
	u64 *bus = &chip->windows.inbound_bus[number];

	if (!on) {
		model_unmap_inbound(chip->node, *bus);
		return;
	}
	*bus = address_in(words + TRANSLATED_LOW);
	/* The driver has made the same checks. */
	WARN_ON(model_map_inbound(chip->node, *bus, address_in(words),
				  size_of(words, INBOUND_SIZE_MIN)));
}

static void *bar_memory(const struct chip_windows *windows, u64 base, u64 size)
{
	u32 i;

	for (i = 0; i < CHIP_WINDOW_BARS && windows->bars[i]; i++) {
		const u64 offset = base - virt_to_phys(windows->bars[i]);

		if (offset < CHIP_BAR_SIZE && size <= CHIP_BAR_SIZE - offset)
			return windows->bars[i] + offset;
	}
	return NULL;
}

/* The driver has a window's zones follow each other, so the first tells all. */
static void switch_outbound(struct chip *chip, u32 number, bool on)
{
	struct chip_windows *windows = &chip->windows;
	const u32 *words = windows->outbound[number];
	const u32 *zone = windows->zones[number][0];
	const u64 size = size_of(words, OUTBOUND_SIZE_MIN);
	int *opened = &windows->outbound_number[number];
	void *memory;

	if (!on) {
		if (*opened >= 0)
			sim_window_close(chip->port, *opened);
		return;
	}
	memory = bar_memory(windows,
			    address_in(words) & ~(u64)(OUTBOUND_SIZE_MIN - 1),
			    size);
	*opened = WARN_ON(!memory) ?
			  -EINVAL :
			  sim_window_open(chip->port,
					  FIELD_GET(TSI721_LUT_DATA2_DSTID,
						    zone[ZONE_DESTID]),
					  address_in(zone), size, memory);
	if (*opened < 0)
		dev_err(&chip->pci.dev,
			"outbound window %u leads nowhere: %pe\n", number,
			ERR_PTR(*opened));
}

static void access_window(struct chip *chip, struct access *access, u32 offset,
			  u32 (*windows)[WINDOW_WORDS],
			  void (*toggle)(struct chip *chip, u32 number,
					 bool on))
{
	const u32 number = offset / WINDOW_STRIDE;
	u32 *words = windows[number];
	const u32 before = words[BASE_LOW];

	access_plain(access, &words[offset % WINDOW_STRIDE / sizeof(u32)]);
	if ((before ^ words[BASE_LOW]) & TSI721_IBWIN_LB_WEN)
		toggle(chip, number, words[BASE_LOW] & TSI721_IBWIN_LB_WEN);
}

static void select_zone(struct chip_windows *windows, u32 value)
{
	u32 *zone = windows->zones[FIELD_GET(TSI721_ZONE_SEL_WIN, value)]
				  [FIELD_GET(TSI721_ZONE_SEL_ZONE, value)];

	if (value & TSI721_ZONE_SEL_GO && !(value & TSI721_ZONE_SEL_RD_WRB))
		memcpy(zone, windows->zone, sizeof(windows->zone));
}

/* Returns whether the register is one of theirs. */
bool windows_access(struct chip *chip, struct access *access)
{
	const u32 inbound = access->offset - TSI721_IBWIN_LB(0);
	const u32 outbound = access->offset - TSI721_OBWINLB(0);
	const u32 zone = access->offset - TSI721_LUT_DATA0;
	struct chip_windows *windows = &chip->windows;

	if (inbound < sizeof(windows->inbound))
		access_window(chip, access, inbound, windows->inbound,
			      switch_inbound);
	else if (outbound < sizeof(windows->outbound))
		access_window(chip, access, outbound, windows->outbound,
			      switch_outbound);
	else if (zone < sizeof(windows->zone))
		access_plain(access, &windows->zone[zone / sizeof(u32)]);
	else if (access->offset == TSI721_ZONE_SEL && access->write)
		select_zone(windows, access->value);
	else
		return false;
	return true;
}

static void free_bars(struct chip_windows *windows)
{
	u32 i;

	for (i = 0; i < CHIP_WINDOW_BARS; i++)
		free_pages((unsigned long)windows->bars[i],
			   get_order(CHIP_BAR_SIZE));
}

int windows_init(struct chip *chip)
{
	struct chip_windows *windows = &chip->windows;
	struct model_node_state state;
	u32 i;

	model_describe(chip->node, &state);
	if (state.flags & MODEL_NODE_NO_BAR)
		return 0;
	for (i = 0; i < CHIP_WINDOW_BARS; i++) {
		windows->bars[i] = (void *)__get_free_pages(
			GFP_KERNEL | __GFP_COMP, get_order(CHIP_BAR_SIZE));
		if (!windows->bars[i]) {
			free_bars(windows);
			return -ENOMEM;
		}
		chip->pci.resource[BAR_2 + 2 * i] = (struct resource){
			.start = virt_to_phys(windows->bars[i]),
			.end = virt_to_phys(windows->bars[i]) + CHIP_BAR_SIZE -
			       1,
			.flags = IORESOURCE_MEM | IORESOURCE_MEM_64,
		};
	}
	return 0;
}

/* The driver leaves the outbound ones open. */
void windows_exit(struct chip *chip)
{
	u32 number;

	spin_lock_irq(&chip->lock);
	for (number = 0; number < TSI721_OBWIN_NUM; number++)
		if (chip->windows.outbound[number][BASE_LOW] &
		    TSI721_OBWINLB_WEN)
			switch_outbound(chip, number, false);
	spin_unlock_irq(&chip->lock);
	free_bars(&chip->windows);
}
