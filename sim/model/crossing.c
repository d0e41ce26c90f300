// SPDX-License-Identifier: MIT
/*
 * A link that is not clear, packet by packet. One that is damaged or turned
 * away is sent again at once. One that has to wait counts as waiting, but the
 * model does not keep it: to its sender it has met a dead end.
 */
#include "sim/model/internal.h"

#define TIME_TO_LIVE_COUNT_NS 1526ULL /* all ones make 100 ms */
#define LIFETIME_COUNT_NS 252ULL

/* A rate of errors makes up for a pause in the traffic, if it is this short. */
#define CRC_BACKLOG_NS (100 * NSEC_PER_MSEC)

/* The refusal, the request to restart and its answer. */
#define RESTART_SYMBOLS 3

/* Words of up to this many bytes are seen to count. */
#define PATTERN_STRIDE 8
#define PATTERN_MIN 32

/* One packet's tries. */
struct crossing {
	struct model_port *port;
	const struct model_header *header;
	u32 index;
	u32 bytes; /* on the wire */
	u32 retries; /* in a row */
	bool exposed; /* to the CRC faults */
};

static u64 lifetime(const struct model_port *port)
{
	return REG_GET(REG_TIME_TO_LIVE_VALUE,
		       port->node->registers.time_to_live) *
		       TIME_TO_LIVE_COUNT_NS +
	       REG_GET(REG_FSL_LOPTTLCR_VALUE, port->freescale.lifetime) *
		       LIFETIME_COUNT_NS;
}

void model_lifetime_expire(struct model_timer *timer)
{
	struct model_port *port = container_of(timer, struct model_port,
					       lifetime);

	if (!lifetime(port))
		return;
	port->unacknowledged = 0;
	port->status |= REG_PORT_STATUS_OUTPUT_DROPPED;
	if (port->node->routes)
		model_notify_port(port);
	else
		port->freescale.configuration |= REG_FSL_PCR_DRAIN;
	model_link_review(port);
}

static void hold(struct model_port *port, u32 packets)
{
	struct model *model = port->node->model;

	if (port->status & REG_PORT_STATUS_OUTPUT_ERROR_STOPPED)
		port->unacknowledged = min_t(u32, port->link->ackid_mask,
					     port->unacknowledged + packets);
	if (lifetime(port) && !port->lifetime.position)
		model_timer_set(model, &port->lifetime,
				model_clock(model) + lifetime(port));
}

static u32 on_failed(const struct model_port *port)
{
	return port->control & (REG_PORT_CONTROL_STOP_ON_FAILED |
				REG_PORT_CONTROL_DROP_ON_FAILED);
}

static bool drops_all(const struct model_port *port)
{
	return port->freescale.configuration & REG_FSL_PCR_DRAIN ||
	       (port->status & REG_PORT_STATUS_FAILED &&
		on_failed(port) == (REG_PORT_CONTROL_STOP_ON_FAILED |
				    REG_PORT_CONTROL_DROP_ON_FAILED));
}

static bool drops_refused(struct model_port *port)
{
	return port->node->routes &&
	       on_failed(port) == REG_PORT_CONTROL_DROP_ON_FAILED &&
	       model_above_failed(port);
}

/* By how each byte differs from that of the word before. */
static enum model_pattern classify(const u8 *data, u32 length)
{
	u32 steady = 0, moving = 0, i;

	if (length < PATTERN_MIN)
		return MODEL_PATTERN_ANY;
	length -= 2 * PATTERN_STRIDE;
	for (i = 0; i < length; i++) {
		const u8 step = data[i + PATTERN_STRIDE] - data[i];
		const u8 next = data[i + 2 * PATTERN_STRIDE] -
				data[i + PATTERN_STRIDE];

		steady += step == next;
		moving += step == next && step;
	}
	/* A header or a carry spoils a few. */
	if (2 * steady < length)
		return MODEL_PATTERN_RANDOM;
	return 2 * PATTERN_STRIDE * moving >= length ? MODEL_PATTERN_COUNTING :
						       MODEL_PATTERN_FIXED;
}

static bool is_exposed(const struct model_fault *fault,
		       const struct model_header *header, u32 index)
{
	const u8 *data;
	u32 length;

	if (fault->crc_source != MODEL_NONE &&
	    fault->crc_source != header->source)
		return false;
	data = model_packet_data(header, index, &length);
	return fault->crc_pattern == MODEL_PATTERN_ANY ||
	       fault->crc_pattern == classify(data, length);
}

/* Use up at most @most of the CRC errors that @port has coming. */
static u32 take_crc_errors(struct model_port *port, u32 most)
{
	const u32 counted = min_t(u32, most, port->fault.crc_errors);
	u32 period, due;
	u64 now;

	port->fault.crc_errors -= counted;
	if (!port->fault.crc_rate)
		return counted;

	now = model_clock(port->node->model);
	if (now < port->next_crc_error)
		return counted;
	if (now - port->next_crc_error > CRC_BACKLOG_NS)
		port->next_crc_error = now - CRC_BACKLOG_NS;
	period = (u32)NSEC_PER_SEC / port->fault.crc_rate;
	due = min_t(u32, most - counted,
		    1 + (u32)(now - port->next_crc_error) / period);
	port->next_crc_error += (u64)due * period;
	return counted + due;
}

static void reject(const struct crossing *crossing, u32 error,
		   enum model_refusal cause)
{
	struct model_port *port = crossing->port;
	const struct model_capture capture =
		model_encode_packet(port, crossing->header, crossing->index,
				    cause == REFUSAL_PACKET_CRC);

	model_detect(port->peer, error, &capture);
	model_refuse(port, cause);
}

static void retry(struct crossing *crossing)
{
	struct model_port *port = crossing->port;

	port->counters.retried++;
	port->status |= REG_PORT_STATUS_OUTPUT_RETRY_SEEN;
	if (++crossing->retries != port->node->registers.retry_limit)
		return;
	port->freescale.errors |= REG_FSL_IECSR_RETRY_LIMIT;
	model_freescale_interrupt(port);
}

/* Send it once. Returns whether the partner accepts it. */
static bool attempt(struct crossing *crossing)
{
	struct model_port *port = crossing->port, *peer = port->peer;

	if (peer->status & REG_PORT_STATUS_INPUT_ERROR_STOPPED) {
		model_detect(port, REG_DETECT_LINK_TIMEOUT, NULL);
		model_resynchronise(port);
	} else if (model_next_ackid(port) != model_expected_ackid(peer)) {
		reject(crossing, REG_DETECT_PACKET_ACKID, REFUSAL_ACKID);
	} else if (model_injects(port, crossing->bytes) ||
		   (crossing->exposed && take_crc_errors(peer, 1))) {
		port->counters.corrupted++;
		crossing->retries = 0;
		reject(crossing, REG_DETECT_PACKET_CRC, REFUSAL_PACKET_CRC);
	} else if (model_chance(&peer->random, peer->fault.retries)) {
		retry(crossing);
	} else {
		return true;
	}
	return false;
}

/*
 * More tries would show nothing new. Returns how many more the packet needs, or
 * -EAGAIN if the cause is one that lasts.
 */
static int persist(const struct crossing *crossing)
{
	struct model_port *port = crossing->port;
	u32 errors = 0;

	if (port->peer->fault.retries == MODEL_CERTAIN) {
		port->status |= REG_PORT_STATUS_OUTPUT_RETRIED |
				REG_PORT_STATUS_OUTPUT_RETRY_STOPPED;
		return -EAGAIN;
	}
	if (crossing->exposed)
		errors = take_crc_errors(port->peer, U32_MAX);
	port->counters.corrupted += errors;
	return !errors && model_injecting_lanes(port) ? -EAGAIN : (int)errors;
}

/* How many tries failed before one did not; or -EAGAIN, or -EPIPE if dropped. */
static int transmit(struct crossing *crossing)
{
	const bool maintenance = crossing->header->ftype == FTYPE_MAINTENANCE;
	struct model_port *port = crossing->port;
	int failures, more;

	for (failures = 0; failures < ERRORS_TO_SATURATE; failures++) {
		if (drops_all(port))
			return -EPIPE;
		if (!model_port_passes(port, maintenance))
			return -EAGAIN;
		if (attempt(crossing))
			return failures;
		if (!crossing->retries && drops_refused(port))
			return -EPIPE;
	}
	more = persist(crossing);
	return more < 0 ? more : failures + more;
}

/* Returns the time that failed tries took, or MODEL_NEVER if it is not across. */
u64 model_cross(struct model_port *port, const struct model_header *header)
{
	const struct model_link *link = port->link;
	int result = 0;
	u64 delay = 0;
	u32 i;

	if (!link)
		return MODEL_NEVER;

	for (i = 0; i < header->packets; i++) {
		struct crossing crossing = {
			.port = port,
			.header = header,
			.index = i,
			.bytes = model_packet_bytes(
				link, model_packet_size(header, i)),
			.exposed = is_exposed(&port->peer->fault, header, i),
		};
		const u32 waste = crossing.bytes +
				  RESTART_SYMBOLS * link->symbol_bytes;

		result = transmit(&crossing);
		if (result < 0)
			break;
		delay += result * model_duration(link, waste);
		port->outstanding += port->unacknowledged;
		port->unacknowledged = 0;
		model_port_carry(port, 1);
	}

	if (result == -EAGAIN)
		hold(port, header->packets - i);
	else if (result == -EPIPE)
		port->status |= REG_PORT_STATUS_OUTPUT_DROPPED;
	model_link_review(port);
	/* A silent device's port acknowledges what nothing behind it sees. */
	if (result < 0 || port->peer->fault.answers == MODEL_ANSWERS_NONE)
		return MODEL_NEVER;
	return delay;
}
