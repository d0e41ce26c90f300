/* SPDX-License-Identifier: MIT */
/*
 * A test bench for the model alone, with no driver core:
 *
 *   tsi_a --+                 +-- tsi_b
 *   fsl_a --+-- near -- far --+-- fsl_b
 *                             +-- dsp
 *
 * A node's id is its index plus 1. Quirks are off until a test asks.
 */
#ifndef RIOVC_SELFTESTS_MODEL_BENCH_H
#define RIOVC_SELFTESTS_MODEL_BENCH_H

#include "selftests/support/harness.h"
#include "sim/model/model.h"

enum {
	TSI_A,
	FSL_A,
	TSI_B,
	FSL_B,
	DSP,
	NEAR,
	FAR,
	NODES
};
#define ID(index) ((index) + 1)
#define LINKS 6
#define TRUNK 4 /* the port of each switch that leads to the other */
#define ENTRIES 32

struct bench_image {
	struct image_header header;
	struct image_node nodes[NODES];
	struct image_link links[LINKS];
};

static struct bench {
	struct model *model;
	u64 now;
	u64 deadline;
	u32 spun_us;
	u32 raised[NODES][MODEL_LINES];
	u8 buffers[NODES][MODEL_MESSAGE_MAX];
} bench;

/* For a step that prepares a test, and is not what it is about. */
#define MUST(call)                                                     \
	do {                                                           \
		if (call) {                                            \
			fprintf(stderr, "# %s:%d: failed\n", __FILE__, \
				__LINE__);                             \
			abort();                                       \
		}                                                      \
	} while (0)

static inline struct image_end end_at(u16 node, u16 port)
{
	return (struct image_end){ cpu_to_be16(node), cpu_to_be16(port) };
}

static inline struct bench_image bench_image(u16 lanes, u16 mbaud)
{
	static const char *const nodes[NODES][2] = {
		{ "tsi_a", "tsi721" }, { "fsl_a", "mpc8548" },
		{ "tsi_b", "tsi721" }, { "fsl_b", "mpc8548" },
		{ "dsp", "c6472" },    { "near", "tsi578" },
		{ "far", "cps1848" },
	};
	static const u16 links[LINKS][4] = {
		{ TSI_A, 0, NEAR, 0 }, { FSL_A, 0, NEAR, 1 },
		{ TSI_B, 0, FAR, 0 },  { FSL_B, 0, FAR, 1 },
		{ DSP, 0, FAR, 2 },    { NEAR, TRUNK, FAR, TRUNK },
	};
	struct bench_image image = {
		.header = { .magic = cpu_to_be32(IMAGE_MAGIC),
			    .version = cpu_to_be16(IMAGE_VERSION),
			    .id_bits = cpu_to_be16(8),
			    .nodes = cpu_to_be16(NODES),
			    .links = cpu_to_be16(LINKS) },
	};
	int i;

	for (i = 0; i < NODES; i++) {
		snprintf(image.nodes[i].name, IMAGE_NAME_SIZE, "%s",
			 nodes[i][0]);
		image.nodes[i].part = cpu_to_be16(part_find(nodes[i][1]));
		image.nodes[i].id = cpu_to_be16(i < NEAR ? ID(i) : IMAGE_NO_ID);
	}
	image.nodes[TSI_A].flags = cpu_to_be16(IMAGE_NODE_HOST);
	for (i = 0; i < LINKS; i++)
		image.links[i] = (struct image_link){
			{ end_at(links[i][0], links[i][1]),
			  end_at(links[i][2], links[i][3]) },
			cpu_to_be16(lanes),
			cpu_to_be16(mbaud),
		};
	return image;
}

static inline void bench_raise(void *mport, enum model_line line)
{
	((u32 *)mport)[line]++;
}

static inline u64 bench_now(void *host)
{
	return bench.now;
}

static inline void bench_request_timer(void *host, u64 deadline)
{
	bench.deadline = deadline;
}

static inline void bench_spin(void *host, u32 microseconds)
{
	bench.spun_us += microseconds;
}

static struct model_ops bench_ops = {
	.raise = bench_raise,
	.now = bench_now,
	.request_timer = bench_request_timer,
	.spin = bench_spin,
};

static inline struct model_node *node(u32 index)
{
	return model_node(bench.model, index);
}

static inline struct model_request ask(struct model_request request)
{
	MUST(model_control(bench.model, &request));
	return request;
}

#define ASK(what, node, ...)        \
	ask((struct model_request){ \
		.command = what, .index = node, __VA_ARGS__ })
#define QUIRKS(node, ...) ASK(MODEL_QUIRKS, node, .quirks = { __VA_ARGS__ })
#define COUNTER(index, name) (ASK(MODEL_SHOW_NODE, index).node.counters.name)

/* Loads a fabric whose mports have not started. */
static inline void bench_load(const struct bench_image *image,
			      struct model_config config)
{
	const char *why;
	u32 i;

	if (bench.model)
		model_destroy(bench.model);
	bench = (struct bench){ .deadline = MODEL_NEVER };
	MUST(model_create(image, sizeof(*image), &config, &bench_ops, NULL,
			  &bench.model, &why));
	for (i = 0; i < DSP; i++)
		QUIRKS(i, 0);
}

static inline void bench_start(const struct bench_image *image,
			       struct model_config config)
{
	u32 i;

	bench_load(image, config);
	for (i = 0; i < DSP; i++)
		model_start(node(i), bench.raised[i]);
}

/* Mailbox 0, both ways, with the node's one buffer in every slot. */
static inline void open_mailbox(u32 index)
{
	u32 i;

	MUST(model_open_outbound(node(index), 0, ENTRIES));
	MUST(model_open_inbound(node(index), 0, ENTRIES, ID(index)));
	for (i = 0; i < ENTRIES; i++)
		MUST(model_post(node(index), 0, bench.buffers[index]));
}

static inline void bench_open(const struct bench_image *image,
			      struct model_config config)
{
	u32 i;

	bench_start(image, config);
	for (i = 0; i < DSP; i++)
		open_mailbox(i);
}

/* The usual fabric with its mailboxes open; takes fields of model_config. */
#define BENCH_OPEN(...)                                                   \
	do {                                                              \
		const struct bench_image usual = bench_image(1, 1250);    \
		bench_open(&usual, (struct model_config){ __VA_ARGS__ }); \
	} while (0)
#define BENCH_START(...)                                                   \
	do {                                                               \
		const struct bench_image usual = bench_image(1, 1250);     \
		bench_start(&usual, (struct model_config){ __VA_ARGS__ }); \
	} while (0)

/* Go to the model's next deadline, if it has one. */
static inline bool bench_step(void)
{
	if (bench.deadline == MODEL_NEVER)
		return false;
	bench.now = max_t(u64, bench.now, bench.deadline);
	model_run_timers(bench.model);
	return true;
}

static inline void bench_settle(void)
{
	while (bench_step())
		;
}

/* A message of @length bytes that all have the value @mark. */
static inline int send_marked(u32 from, u16 destid, u8 mark, size_t length)
{
	static u8 message[MODEL_MESSAGE_MAX + 1];

	memset(message, mark, sizeof(message));
	return model_send(node(from), destid, 0, message, length);
}

static inline void send_mark(u32 from, u32 to, u8 mark)
{
	MUST(send_marked(from, ID(to), mark, 8));
}

/* The next message's first byte, or -1. */
static inline int receive_mark(u32 index)
{
	u8 *buffer = model_get(node(index), 0);

	if (!buffer)
		return -1;
	MUST(model_post(node(index), 0, buffer));
	return buffer[0];
}

static inline int receive_all(u32 index)
{
	int count = 0;

	while (receive_mark(index) >= 0)
		count++;
	return count;
}

/* Collects a line's events. Returns how many were of @kind, and the last. */
static inline int collect(u32 index, enum model_line line,
			  enum model_event_kind kind, struct model_event *last)
{
	struct model_event event;
	int count = 0;

	while (model_next_event(node(index), line, &event)) {
		if (event.kind != kind)
			continue;
		count++;
		if (last)
			*last = event;
	}
	return count;
}

/* The slot of the last completion that is pending, or -1. */
static inline int completed_slot(u32 index)
{
	struct model_event event = { .slot = -1 };

	collect(index, MODEL_LINE_IRQ, MODEL_EVENT_SENT, &event);
	return event.slot;
}

/* The kind of the only violation; 0 if there is none, and -1 if several. */
static inline int violation(void)
{
	const u32 count = model_violations(bench.model);

	if (count != 1)
		return count ? -1 : 0;
	return ASK(MODEL_SHOW_VIOLATION, 0).violation.kind;
}

static inline u32 read_local(u32 index, u32 offset)
{
	u32 value;

	MUST(model_local_read(node(index), offset, 4, &value));
	return value;
}

static inline void write_local(u32 index, u32 offset, u32 value)
{
	MUST(model_local_write(node(index), offset, 4, value));
}

/* These go from tsi_a. A read that fails gives all ones. */
static inline u32 read_remote(u16 destid, u8 hops, u32 offset)
{
	u32 value;

	model_remote_read(node(TSI_A), destid, hops, offset, 4, &value);
	return value;
}

static inline void write_remote(u16 destid, u8 hops, u32 offset, u32 value)
{
	MUST(model_remote_write(node(TSI_A), destid, hops, offset, 4, value));
}

#endif
