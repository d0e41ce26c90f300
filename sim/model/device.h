/* SPDX-License-Identifier: MIT */
/* DSPs and FPGAs, as the fabric sees them. */
#ifndef RIOVC_MODEL_DEVICE_H
#define RIOVC_MODEL_DEVICE_H

#include "sim/model/transport.h"

/* A part that has memory and does not run Linux. Each embeds one, first. */
struct model_device {
	const struct model_device_type *type;
	struct model_node *node;
	u8 **pages; /* of its RAM */
	u32 held; /* responses */
	u32 starts;
	u32 checksum;
	bool swapped; /* its registers are little-endian to reads and writes */
};

struct model_device_type {
	const char *part;
	size_t size;
	u32 ram_address;
	u32 ram_size;
	u32 register_address;
	u32 register_size;
	u32 responses; /* that it can hold; 0 for any number */
	void (*init)(struct model_device *device);
	/* Stop its engines, and give its registers their power-on values. */
	void (*reset)(struct model_device *device);
	/* NULL if no read is answered, even of RAM. */
	u32 (*read)(struct model_device *device, struct model_port *entry,
		    u32 offset);
	void (*write)(struct model_device *device, u32 offset, u32 value,
		      u64 now);
	/* Optional. False draws an error response. */
	bool (*ring)(struct model_device *device, u16 info);
	/* Optional. What its transfers send, if that is not its RAM. */
	void (*generate)(struct model_device *device, u64 position, u8 *data,
			 u32 length);
	/* Optional. It sees each write first, and returns whether it took it. */
	bool (*claim)(struct model_device *device, u64 address, const u8 *data,
		      u32 length, u64 now);
	/* Optional. Registers of its own, for maintenance reads. */
	bool (*report)(const struct model_device *device, u32 offset,
		       u32 *value);
};

extern const struct model_device_type model_c6472;
extern const struct model_device_type model_c6678;
extern const struct model_device_type model_fpga;

static inline bool model_within(u64 address, u32 length, u32 start, u32 size)
{
	return address >= start && length <= size &&
	       address - start <= size - length;
}

#endif
