// SPDX-License-Identifier: MIT
/* The error management block. */
#include "sim/model/internal.h"

#define BLOCK_FREESCALE 0x600
#define BLOCK_USUAL 0x1000

#define COUNTER_MAX 255
#define CAP_NONE 3

#define CAPABILITY_HOT_SWAP 0x40000000

#define RATE_BITS \
	(REG_RATE_BIAS | REG_RATE_CAP | REG_RATE_PEAK | REG_RATE_COUNTER)
#define ATTRIBUTES_BITS                                                      \
	(REG_ATTRIBUTES_INFO | REG_ATTRIBUTES_TYPE | REG_ATTRIBUTES_VENDOR | \
	 REG_ATTRIBUTES_VALID)

u32 model_errors_block(const struct model_node *node)
{
	const u32 serial_end = MODEL_SERIAL_BLOCK + REG_PORT_FIRST +
			       node->part->ports * model_serial_stride(node);

	return model_is_freescale(node) ? BLOCK_FREESCALE :
					  ALIGN(serial_end, BLOCK_USUAL);
}

static u32 port_errors(const struct model_node *node)
{
	return REG_DETECT_SERIAL |
	       (model_is_revision_3(node) ? REG_DETECT_HOT_SWAP : 0);
}

static u32 logical_errors(const struct model_node *node)
{
	if (model_vendor(node) != REG_IDENTITY_VENDOR_TI)
		return REG_LOGICAL_COMMON | REG_LOGICAL_VENDOR;
	return (REG_LOGICAL_COMMON & ~REG_LOGICAL_SHARED_ERROR_RESPONSE &
		~REG_LOGICAL_WRONG_ID) |
	       REG_LOGICAL_TI_CPPI_SECURITY | REG_LOGICAL_TI_DMA_ACCESS;
}

/* In milliseconds; 0 for never, which a reserved bias gives too. */
static u32 leak_period(u32 rate)
{
	u32 bias = REG_GET(REG_RATE_BIAS, rate), period = 1;

	if (!is_power_of_2(bias))
		return 0;
	while (bias >>= 1)
		period *= 10;
	return period;
}

/* The counter, once it has leaked for the time since anyone looked. */
static u32 counter(struct model_port *port)
{
	struct model_port_errors *errors = &port->errors;
	const u32 period = leak_period(errors->rate);
	const u64 elapsed = model_clock(port->node->model) - errors->leaked;

	if (period) {
		const u64 leaks = div_u64(div_u64(elapsed, NSEC_PER_MSEC),
					  period);

		errors->leaked += leaks * period * NSEC_PER_MSEC;
		errors->rate -= min_t(u64, leaks,
				      errors->rate & REG_RATE_COUNTER);
	}
	return errors->rate & REG_RATE_COUNTER;
}

static u32 failed_threshold(const struct model_port_errors *errors)
{
	return REG_GET(REG_THRESHOLDS_FAILED, errors->thresholds);
}

bool model_above_failed(struct model_port *port)
{
	const u32 failed = failed_threshold(&port->errors);

	return failed && counter(port) >= failed;
}

static u32 ceiling(const struct model_port_errors *errors)
{
	static const u8 margins[] = { 2, 4, 16 };
	const u32 cap = REG_GET(REG_RATE_CAP, errors->rate);

	if (cap == CAP_NONE || !failed_threshold(errors))
		return COUNTER_MAX;
	return min_t(u32, failed_threshold(errors) + margins[cap], COUNTER_MAX);
}

/* A threshold acts only as the counter rises to it. */
static void count(struct model_port *port)
{
	struct model_port_errors *errors = &port->errors;
	const u32 value = counter(port) + 1;
	u32 reached = 0;

	if (value > ceiling(errors))
		return;
	errors->rate++;
	if (value > REG_GET(REG_RATE_PEAK, errors->rate))
		errors->rate = (errors->rate & ~REG_RATE_PEAK) |
			       REG_PUT(REG_RATE_PEAK, value);

	if (value == REG_GET(REG_THRESHOLDS_DEGRADED, errors->thresholds))
		reached |= REG_PORT_STATUS_DEGRADED;
	if (value == failed_threshold(errors))
		reached |= REG_PORT_STATUS_FAILED;
	if (!reached)
		return;
	port->status |= reached;
	model_notify_port(port);
	model_freescale_interrupt(port);
}

/* @capture is NULL for an error that has nothing to show. */
void model_detect(struct model_port *port, u32 error,
		  const struct model_capture *capture)
{
	static const struct model_capture nothing = {
		.info = REG_ATTRIBUTES_INFO_UNDEFINED,
	};
	struct model_port_errors *errors = &port->errors;

	errors->detect |= error;
	if (!(errors->enable & error))
		return;
	if (error & REG_DETECT_HOT_SWAP) {
		model_notify_port(port);
		return;
	}

	if (!(errors->attributes & REG_ATTRIBUTES_VALID)) {
		capture = capture ?: &nothing;
		errors->attributes =
			REG_PUT(REG_ATTRIBUTES_INFO, capture->info) |
			REG_PUT(REG_ATTRIBUTES_TYPE, 32 - fls(error)) |
			REG_ATTRIBUTES_VALID;
		memcpy(errors->capture, capture->words,
		       sizeof(errors->capture));
	}
	count(port);
}

static void capture_logical(struct model_logical *logical,
			    const struct model_header *header)
{
	logical->address = ((u32)header->address & REG_LOGICAL_ADDRESS_LOW) |
			   REG_PUT(REG_LOGICAL_ADDRESS_XAMSBS,
				   header->address >> 32);
	logical->ids = REG_PUT(REG_LOGICAL_IDS_DESTINATION, header->destid) |
		       header->source;
	logical->header = REG_PUT(REG_LOGICAL_HEADER_FTYPE, header->ftype) |
			  REG_PUT(REG_LOGICAL_HEADER_TTYPE, header->ttype) |
			  REG_PUT(REG_LOGICAL_HEADER_MESSAGE,
				  header->mailbox << 4);
}

/* Of the node that has @port, by which the packet came or went. */
void model_detect_logical(struct model_port *port, u32 error,
			  const struct model_header *header)
{
	struct model_logical *logical = &port->node->logical;

	if (model_logical_locked(logical))
		return;
	logical->detect |= error & logical_errors(port->node);
	if (!model_logical_locked(logical))
		return;
	capture_logical(logical, header);
	model_notify(port);
	model_freescale_interrupt(port);
}

/* What a reset takes: all but the settings. */
void model_errors_forget(struct model_port *port)
{
	struct model_port_errors *errors = &port->errors;

	errors->detect = 0;
	errors->attributes = 0;
	memset(errors->capture, 0, sizeof(errors->capture));
	errors->rate &= REG_RATE_BIAS | REG_RATE_CAP;
}

static u32 *capture_at(struct model_port_errors *errors, u32 offset)
{
	const u32 word = (offset - REG_CAPTURE) / sizeof(u32);

	return word < REG_CAPTURE_WORDS ? &errors->capture[word] : NULL;
}

static u32 read_port(struct model_port *port, u32 offset)
{
	struct model_port_errors *errors = &port->errors;
	const u32 *capture = capture_at(errors, offset);

	switch (offset) {
	case REG_DETECT:
		return errors->detect;
	case REG_RATE_ENABLE:
		return errors->enable;
	case REG_ATTRIBUTES:
		return errors->attributes;
	case REG_RATE:
		counter(port);
		return errors->rate;
	case REG_THRESHOLDS:
		return errors->thresholds;
	default:
		return capture ? *capture : 0;
	}
}

u32 model_errors_read(struct model_node *node, u32 offset)
{
	struct model_port *port = model_port_at(node, &offset, REG_DETECT,
						REG_ERRORS_STRIDE);

	if (port)
		return read_port(port, offset);
	switch (offset) {
	case 0:
		return REG_BLOCK_ERRORS;
	case REG_ERRORS_CAPABILITIES:
		return model_is_revision_3(node) ? CAPABILITY_HOT_SWAP : 0;
	case REG_LOGICAL_DETECT:
		return node->logical.detect;
	case REG_LOGICAL_ENABLE:
		return node->logical.enable;
	case REG_LOGICAL_ADDRESS:
		return node->logical.address;
	case REG_LOGICAL_IDS:
		return node->logical.ids;
	case REG_LOGICAL_HEADER:
		return node->logical.header;
	case REG_PORT_WRITE_TARGET:
		return node->registers.port_write_target;
	case REG_TIME_TO_LIVE:
		return node->registers.time_to_live;
	case REG_PORT_WRITE_CONTROL:
		return node->registers.port_write_control;
	default:
		return 0;
	}
}

/* The standard lets software set a bit, to test with. Tundra's parts do not. */
static void write_detect(struct model_port *port, u32 value)
{
	struct model_port_errors *errors = &port->errors;

	if (model_vendor(port->node) == REG_IDENTITY_VENDOR_TUNDRA) {
		errors->detect &= value;
		return;
	}
	errors->detect = value & port_errors(port->node);
	if (errors->detect & errors->enable & ~REG_DETECT_HOT_SWAP)
		count(port);
}

static void write_port(struct model_port *port, u32 offset, u32 value)
{
	struct model_port_errors *errors = &port->errors;
	u32 *capture = capture_at(errors, offset);

	switch (offset) {
	case REG_DETECT:
		write_detect(port, value);
		model_link_review(port);
		break;
	case REG_RATE_ENABLE:
		errors->enable = value & port_errors(port->node);
		break;
	case REG_ATTRIBUTES:
		errors->attributes = value & ATTRIBUTES_BITS;
		break;
	case REG_RATE:
		errors->rate = value & RATE_BITS;
		errors->leaked = model_clock(port->node->model);
		break;
	case REG_THRESHOLDS:
		errors->thresholds = value & (REG_THRESHOLDS_FAILED |
					      REG_THRESHOLDS_DEGRADED);
		break;
	default:
		if (capture)
			*capture = value;
	}
}

static void write_logical_detect(struct model_node *node, u32 value)
{
	node->logical.detect = value & logical_errors(node);
	if (!model_logical_locked(&node->logical))
		return;
	model_notify(node->ports);
	model_freescale_interrupt(node->ports);
}

void model_errors_write(struct model_node *node, u32 offset, u32 value)
{
	struct model_registers *registers = &node->registers;
	struct model_port *port = model_port_at(node, &offset, REG_DETECT,
						REG_ERRORS_STRIDE);

	if (port) {
		write_port(port, offset, value);
		return;
	}
	switch (offset) {
	case REG_LOGICAL_DETECT:
		write_logical_detect(node, value);
		break;
	case REG_LOGICAL_ENABLE:
		node->logical.enable = value & logical_errors(node);
		break;
	case REG_LOGICAL_ADDRESS:
		node->logical.address = value;
		break;
	case REG_LOGICAL_IDS:
		node->logical.ids = value;
		break;
	case REG_LOGICAL_HEADER:
		node->logical.header = value;
		break;
	case REG_PORT_WRITE_TARGET:
		registers->port_write_target = value &
					       (REG_PORT_WRITE_TARGET_ID |
						REG_PORT_WRITE_TARGET_DEV16);
		registers->port_write_target_set = true;
		break;
	case REG_TIME_TO_LIVE:
		if (node->routes)
			registers->time_to_live = value &
						  REG_TIME_TO_LIVE_VALUE;
		break;
	case REG_PORT_WRITE_CONTROL:
		registers->port_write_control = value &
						REG_PORT_WRITE_CONTROL_OFF;
		break;
	default:
		break;
	}
}
