// SPDX-License-Identifier: MIT
/* A device's RAM. A page takes memory only once it has been written. */
#include "sim/model/internal.h"

#define RAM_PAGE 4096

static u32 ram_pages(const struct model_device *device)
{
	return DIV_ROUND_UP(device->type->ram_size, RAM_PAGE);
}

/* These two sleep, and need no lock. */
int model_ram_add(struct model_device *device)
{
	device->pages = env_zalloc(ram_pages(device) * sizeof(u8 *));
	return device->pages ? 0 : -ENOMEM;
}

void model_ram_free(struct model_device *device)
{
	u32 i;

	for (i = 0; device->pages && i < ram_pages(device); i++)
		env_free(device->pages[i]);
	env_free(device->pages);
}

void model_ram_clear(struct model_device *device)
{
	u32 i;

	for (i = 0; i < ram_pages(device); i++)
		if (device->pages[i])
			memset(device->pages[i], 0, RAM_PAGE);
}

static bool is_ram(const struct model_device *device, u64 address, u32 length)
{
	return model_within(address, length, device->type->ram_address,
			    device->type->ram_size);
}

/* False unless it is all RAM. */
bool model_ram_read(const struct model_device *device, u64 address, void *data,
		    u32 length)
{
	u32 at = address - device->type->ram_address, some;
	u8 *to = data;

	if (!is_ram(device, address, length))
		return false;
	for (; length; at += some, to += some, length -= some) {
		const u8 *page = device->pages[at / RAM_PAGE];

		some = min_t(u32, length, RAM_PAGE - at % RAM_PAGE);
		if (page)
			memcpy(to, page + at % RAM_PAGE, some);
		else
			memset(to, 0, some);
	}
	return true;
}

/* Likewise, or if the host has no memory for a page. */
bool model_ram_write(struct model_device *device, u64 address, const void *data,
		     u32 length)
{
	u32 at = address - device->type->ram_address, some;
	const u8 *from = data;

	if (!is_ram(device, address, length))
		return false;
	for (; length; at += some, from += some, length -= some) {
		u8 **page = &device->pages[at / RAM_PAGE];

		if (!*page)
			*page = env_zalloc_atomic(RAM_PAGE);
		if (!*page)
			return false;
		some = min_t(u32, length, RAM_PAGE - at % RAM_PAGE);
		memcpy(*page + at % RAM_PAGE, from, some);
	}
	return true;
}

/* zlib's CRC-32 of all of it, half a byte at a time. */
u32 model_ram_checksum(const struct model_device *device)
{
	u32 table[16], crc, i, bit;

	for (i = 0; i < ARRAY_SIZE(table); i++)
		for (table[i] = i, bit = 0; bit < 4; bit++)
			table[i] = table[i] >> 1 ^
				   (table[i] & 1 ? 0xedb88320 : 0);

	for (crc = U32_MAX, i = 0; i < device->type->ram_size; i++) {
		const u8 *page = device->pages[i / RAM_PAGE];

		crc ^= page ? page[i % RAM_PAGE] : 0;
		crc = crc >> 4 ^ table[crc & 15];
		crc = crc >> 4 ^ table[crc & 15];
	}
	return ~crc;
}
