/* SPDX-License-Identifier: MIT */
/* Functions declared here need the model's lock, unless they say otherwise. */
#ifndef RIOVC_MODEL_INTERNAL_H
#define RIOVC_MODEL_INTERNAL_H

#ifndef __KERNEL__
#include <stdio.h>
#endif

#include <common/env.h>
#include <common/list.h>

#include "sim/model/bridge.h"
#include "sim/model/transport.h"

#define DOORBELL_QUEUE 512
#define JUNK 0xa5
#define PACKET_MAX 256
#define INBOUND_WINDOWS_MAX 8
#define WINDOW_SHARERS_MAX 16
#define SCRATCH_SIZE 4096
#define PORT_WRITE_QUEUE 32
#define HOPS_TO_ENDPOINT 0xff

/* How the two mport drivers differ, where a number can say it. */
struct model_personality {
	u32 mailboxes;
	u32 entries_min;
	u32 entries_max;
	u32 inbound_windows;
	u32 doorbells; /* that wait to be delivered */
	u32 local_size; /* of the registers that the driver maps */
	int read_error;
	int write_error;
	enum model_line doorbell_line;
};

enum model_cargo {
	CARGO_MESSAGE,
	CARGO_DOORBELL,
	CARGO_WRITE,
	CARGO_READ,
};

/* On its way: a struct model_outbound's message, or a struct model_packet. */
struct model_flight {
	struct model_node *target; /* NULL if it was lost or has no way there */
	struct model_port *entry; /* of the target */
	u64 departure; /* when it is across the first link */
	u64 arrival;
	enum model_cargo cargo;
	u32 copies; /* 0 if it was lost */
	u32 length; /* of its payload on the wire */
	u16 destid;
	u16 source;
	u8 port; /* of the sender */
	bool narrow; /* its ids have 8 bits, even if the sender's have 16 */
	bool forks; /* copies of it go on from @entry */
};

/* Where a destid leads at present. */
struct model_way {
	struct model_port *entry; /* of the target; NULL at a dead end */
	bool faulty; /* it takes packets to find out what becomes of them */
};

/* What the sender of a packet, or of a transfer, comes to know. */
enum model_outcome {
	OUTCOME_DONE,
	OUTCOME_SILENCE,
	OUTCOME_ERROR,
	OUTCOME_RETRY,
	OUTCOME_LOCAL, /* its own memory failed it */
};

struct model_packet {
	struct model_packet *older;
	struct list_head link;
	struct model_flight flight;
	u64 address;
	u32 length;
	u32 resets; /* of both ends, when it left */
	enum model_outcome outcome;
	bool awaited; /* its mover's job waits for the response */
	u16 info;
	u8 data[PACKET_MAX];
};

/* A place in a transfer's local memory. */
struct model_cursor {
	const struct model_extent *extent;
	u32 offset;
};

/* A transfer under way, or a device's doorbell. */
struct model_job {
	enum model_cargo cargo;
	enum model_transfer_kind kind;
	struct model_cursor cursor;
	u64 address;
	u64 left; /* bytes to send or ask for; 1 for a doorbell */
	u64 due; /* it neither goes on nor ends before this */
	u16 destid;
	u16 info;
	u8 port;
	bool narrow; /* as a flight's */

	/* The rest starts as zero. */
	enum model_outcome outcome;
	bool begun;
	u32 awaited;
	u32 asked; /* bytes past @cursor that a read has asked for */
	struct model_device *holder; /* of its responses */
	u32 held;
};

/* An engine whose packets arrive in the order in which it sent them. */
struct model_mover {
	struct model_node *node;
	struct model_timer timer;
	struct list_head outward;
	struct list_head returning;
	u32 packets; /* on both lists */
	bool busy; /* with @job */
	struct model_job job;
	/* The job is over. This may begin another. */
	void (*end)(struct model_mover *mover, u64 now);
};

struct model_descriptor {
	struct model_transfer transfer;
	u64 ready;
	bool failed;
};

/* Its indexes run free: retired <= completed <= submitted. */
struct model_channel {
	struct model_mover mover;
	struct model_descriptor descriptors[MODEL_DMA_DEPTH];
	u32 submitted;
	u32 completed;
	u32 retired;
};

struct model_inbound_window {
	u64 address;
	u64 bus;
	u64 size;
	/* The bus addresses that it was mapped by; none while it is closed. */
	u64 sharers[WINDOW_SHARERS_MAX];
	u32 sharer_count;
	bool identity;
};

struct model_outbound_window {
	u64 address;
	u32 size; /* 0 while it is closed */
	u16 destid;
};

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

struct model_slot {
	u64 ready; /* when it could have left */
	u16 length; /* on the wire; 0 if the slot was never used */
	u16 destid;
	u8 mailbox;
};

enum model_engine {
	ENGINE_IDLE,
	ENGINE_SENDING,
	ENGINE_RETRYING, /* the receiver is full */
	ENGINE_HALTED,
};

/* The memory of an open mailbox. Its indexes run free. */
struct mailbox_ring {
	u8 *data;
	struct model_slot *slots;
	void **posted; /* inbound only */
	u32 entries; /* 0 while closed */
	u32 head;
	u32 tail;
};

/* See model_enter(). */
struct model_gate {
	bool entered;
};

struct model_outbound {
	struct model_node *node;
	struct mailbox_ring ring;
	struct model_flight flight; /* of the message at the ring's head */
	u32 flying; /* that message's position, which a replay changes */
	struct model_timer timer;
	struct list_head retrying;
	enum model_engine engine;
	u64 stalled_until;
	u32 reported; /* the head, as the latest interrupt tells it */
	u32 stale; /* and as the one before it did */
	/* In a Tsi721's status FIFO: the next place, and one left unread or 0. */
	u32 fifo;
	u32 debris;
	struct model_gate gate;
};

struct model_inbound {
	struct mailbox_ring ring;
	struct list_head retrying; /* outbound mailboxes that wait for room */
	u32 next_post;
	u32 next_get;
	struct model_gate gate;
	bool was_open;
};

struct model_doorbell {
	u16 source;
	u16 target;
	u16 info;
};

struct model_port_write {
	u32 words[REG_PORT_WRITE_WORDS];
};

/* Its indexes run free. */
struct model_port_writes {
	struct model_port_write writes[PORT_WRITE_QUEUE];
	u32 head;
	u32 tail;
};

/* The port-writes that a device has yet to send. */
struct model_notifier {
	struct model_timer timer;
	struct model_port_writes queue;
	struct model_port *storm_port;
	u32 storm;
};

/* Interrupt causes. Shift each of the first three by its mailbox. */
#define CAUSE_SENT 0x0001U
#define CAUSE_RECEIVED 0x0010U
#define CAUSE_STALE 0x0100U
#define CAUSE_DOORBELL 0x1000U
#define CAUSE_DMA 0x10000U
#define CAUSE_PORT_WRITE 0x100000U

/* What only a node that runs Linux has. */
struct model_mport {
	const struct model_personality *personality;
	struct model_node *node;
	void *handle;
	const struct model_bridge *bridge; /* or NULL */
	u32 number;
	struct model_outbound outbound[MODEL_MAILBOXES];
	struct model_inbound inbound[MODEL_MAILBOXES];
	struct model_quirks quirks;

	u32 causes[MODEL_LINES];
	u32 masked;
	bool raised[MODEL_LINES];
	bool started;
	bool stopped; /* it was removed, and its engines have stopped too */
	bool id_latched;
	bool silent; /* a message raises no interrupt */
	struct model_timer storm; /* of interrupts with no message */

	struct model_inbound_window inbound_windows[INBOUND_WINDOWS_MAX];
	struct model_outbound_window outbound_windows[MODEL_OUTBOUND_WINDOWS];
	struct model_mover stores;
	bool stores_watched; /* the epoch changes once they have landed */
	struct model_channel channels[MODEL_DMA_CHANNELS];
	u32 last_channel; /* to give an event */

	struct model_mover bells;
	u64 pending_until; /* when our latest doorbell's response is back */
	u32 doorbell_head;
	u32 doorbell_tail;
	struct model_doorbell doorbells[DOORBELL_QUEUE];

	bool takes_port_writes;
	struct model_port_writes port_writes;
};

struct model_registers {
	u32 base_id;
	u32 host_lock;
	u32 component_tag;
	u32 route_select;
	u32 default_route;
	u32 mask_port;
	u32 associate_select;
	u32 associate;
	u32 link_timeout;
	u32 response_timeout;
	bool response_timeout_set;
	u32 general_control;
	u32 inbound_id; /* these two are a Tsi721's */
	u32 port_filter;
	u32 port_write_target;
	bool port_write_target_set;
	u32 port_write_control;
	u32 time_to_live;
	u32 retry_limit; /* these two are Freescale's */
	u32 logical_retry_limit;
};

/* The errors of the logical and transport layers, and their capture. */
struct model_logical {
	u32 detect;
	u32 enable;
	u32 address;
	u32 ids;
	u32 header;
};

struct model_node {
	struct model *model;
	const struct part *part;
	struct model_port *ports;
	struct model_mport *mport; /* or NULL */
	struct model_device *device; /* or NULL */
	u8 *routes; /* NULL but in a switch; see model_route_entry() */
	struct model_forwarding *forwarding; /* NULL but in a DSP */
	struct model_multicast multicast;
	struct model_registers registers;
	struct model_node_counters counters;
	char name[IMAGE_NAME_SIZE];
	u32 index;
	u32 part_number;
	u32 planned_id;
	u32 id_bits;
	u32 board;
	u32 flags;
	u32 random;
	u32 resets;
	struct model_logical logical;
	struct model_notifier notifier;
};

struct model {
	struct env_lock lock; /* guards all of the model */
	const struct model_ops *ops;
	void *host;
	struct model_config config;
	struct model_fabric_state fabric;
	struct model_node *nodes;
	struct model_link *links;
	struct model_node **by_name;
	u32 name_slots;

	struct model_timer **heap; /* from index 1, the earliest first */
	u32 timers;
	u64 requested;

	u32 epoch;
	struct model_packet *packets; /* all that there are */
	struct list_head spare_packets;
	u8 scratch[SCRATCH_SIZE];

	struct model_violation violations[MODEL_VIOLATIONS_KEPT];
};

static inline bool model_is_tsi721(const struct model_node *node)
{
	return node->part->kind == PART_TSI721;
}

static inline u32 model_vendor(const struct model_node *node)
{
	return node->part->identity & REG_IDENTITY_VENDOR;
}

static inline bool model_is_freescale(const struct model_node *node)
{
	return model_vendor(node) == REG_IDENTITY_VENDOR_FREESCALE;
}

/* Such parts have register map II, and hot-swap events. */
static inline bool model_is_revision_3(const struct model_node *node)
{
	return !strncmp(node->part->name, "rxs", 3);
}

static inline u32 model_serial_stride(const struct model_node *node)
{
	return model_is_revision_3(node) ? REG_PORT_STRIDE_MAP2 :
					   REG_PORT_STRIDE_MAP1;
}

static inline bool model_logical_locked(const struct model_logical *logical)
{
	return logical->detect & logical->enable;
}

/* The port that has *@offset, which becomes that of port 0; or NULL. */
static inline struct model_port *model_port_at(const struct model_node *node,
					       u32 *offset, u32 first,
					       u32 stride)
{
	const u32 number = (*offset - first) / stride;

	if (*offset < first || number >= node->part->ports)
		return NULL;
	*offset -= number * stride;
	return &node->ports[number];
}

static inline u16 model_id_mask(const struct model_node *node)
{
	return BIT(node->id_bits) - 1;
}

static inline bool model_is_wide(const struct model_node *node)
{
	return node->id_bits == 16;
}

static inline bool model_flies_wide(const struct model_node *sender,
				    const struct model_flight *flight)
{
	return model_is_wide(sender) && !flight->narrow;
}

static inline u16 model_own_id(const struct model_node *node)
{
	return model_id_in(node->registers.base_id, model_is_wide(node));
}

static inline u32 model_base_id(u16 id)
{
	return REG_PUT(REG_BASE_ID_8, id) | id;
}

/* A table is kept so that 0 is unset, and unused pages are never touched. */
static inline u8 model_route_entry(const struct model_node *node, u16 id)
{
	return node->routes[id] ^ REG_ROUTE_UNSET;
}

static inline void model_set_route(struct model_node *node, u16 id, u8 port)
{
	node->routes[id] = port ^ REG_ROUTE_UNSET;
}

/* A packet and its copies that cross more links than this are in a loop. */
static inline u32 model_crossings_max(const struct model *model)
{
	return 2 * model->fabric.links;
}

/* Any value is a good seed: this hashes a counter. */
static inline u32 model_random(u32 *state)
{
	u32 x = *state += 0x9e3779b9;

	x = (x ^ x >> 16) * 0x85ebca6b;
	x = (x ^ x >> 13) * 0xc2b2ae35;
	return x ^ x >> 16;
}

static inline bool model_chance(u32 *state, u32 probability)
{
	return probability &&
	       ((u64)model_random(state) * MODEL_CERTAIN) >> 32 < probability;
}

static inline u64 model_clock(const struct model *model)
{
	return model->ops->now(model->host);
}

/* The time, where links take any. */
static inline u64 model_link_time(const struct model *model)
{
	return model->config.timed ? model_clock(model) : 0;
}

/* A wait that takes time even where links take none. */
static inline u64 model_after(const struct model *model, u64 now, u64 delay)
{
	return (model->config.timed ? now : model_clock(model)) + delay;
}

static inline void model_changed(struct model *model)
{
	WRITE_ONCE(model->epoch, model->epoch + 1);
}

static inline bool model_within(u64 address, u32 length, u32 start, u32 size)
{
	return address >= start && length <= size &&
	       address - start <= size - length;
}

/* How much of @length fits the packet that starts at @address. */
static inline u32 model_cut(u64 address, u64 length)
{
	return min_t(u64, length, PACKET_MAX - (u32)address % PACKET_MAX);
}

/* Data travels in whole double-words. */
static inline u32 model_payload(u64 address, u32 length)
{
	return ALIGN((u32)address % 8 + length, 8);
}

static inline struct model_slot *ring_slot(const struct mailbox_ring *ring,
					   u32 position)
{
	return &ring->slots[position & (ring->entries - 1)];
}

static inline u8 *ring_data(const struct mailbox_ring *ring, u32 position)
{
	return ring->data +
	       (size_t)(position & (ring->entries - 1)) * MODEL_MESSAGE_MAX;
}

/*
 * Bracket a call that the real driver does not lock, outside the model's lock.
 * Entering returns whether another caller is inside.
 */
static inline bool model_enter(struct model_gate *gate)
{
	const bool racing = READ_ONCE(gate->entered);

	WRITE_ONCE(gate->entered, true);
	return racing;
}

static inline void model_leave(struct model_gate *gate)
{
	WRITE_ONCE(gate->entered, false);
}

/* Gives @error, and says why in a struct model_request. */
#define model_deny(request, error, ...) \
	(snprintf((request)->why, sizeof((request)->why), __VA_ARGS__), (error))

static inline int model_deny_probability(struct model_request *request)
{
	return model_deny(request, -EINVAL, "a probability is from 0 to 1");
}

/* model.c */
void model_violate(struct model_node *node, enum model_violation_kind kind,
		   u64 detail);

/* image.c, load.c and routes.c: these sleep, and need no lock. */
const char *model_check_image(const void *image, size_t size);
int model_load(struct model *model, const void *image, const char **why);
int model_load_tables(struct model *model, const struct image_tables *tables,
		      const char **why);
int model_compute_routes(struct model *model);

/* names.c */
int model_add_names(struct model *model, u32 nodes);
struct model_node **model_name_slot(const struct model *model,
				    const char *name);

/* power.c */
void model_reset(struct model_node *node);
int model_pull(struct model_node *node, struct model_request *request);
int model_insert(struct model_node *node, struct model_request *request);

/* ring.c: these sleep, and take no lock. */
int model_alloc_ring(struct mailbox_ring *ring, const struct model_node *node,
		     u32 entries, bool inbound);
void model_free_ring(const struct mailbox_ring *ring);

/* timer.c */
void model_timer_set(struct model *model, struct model_timer *timer,
		     u64 deadline);
void model_timer_cancel(struct model *model, struct model_timer *timer);

/* fabric.c */
struct model_port *model_route(const struct model_node *node, u16 id);
void model_launch(struct model_node *sender, struct model_flight *flight,
		  u64 ready);
bool model_forks_by(const struct model_node *sender,
		    const struct model_flight *flight,
		    const struct model_port *port);
void model_branch(struct model_node *sender, struct model_flight *flight,
		  struct model_port *port, u32 *crossings);
bool model_respond(const struct model_node *sender,
		   const struct model_flight *flight,
		   enum model_outcome outcome);
u64 model_reply(const struct model_node *sender,
		const struct model_flight *flight, enum model_outcome outcome,
		u64 ready);
struct model_way model_survey(struct model_node *sender, u16 destid);
bool model_clear_back(const struct model_node *sender,
		      struct model_port *entry);
u32 model_tally(struct model_node *sender, u16 destid, u64 address, u32 length);
void model_tally_back(const struct model_node *sender, struct model_port *entry,
		      u32 responses);
void model_linger(struct model_node *sender, struct model_flight *flight);
struct model_port *model_travel(struct model_port *port,
				struct model_header header);

/* logical.c */
struct model_header model_request_header(const struct model_node *sender,
					 const struct model_flight *flight);
struct model_header model_response_header(const struct model_node *sender,
					  const struct model_flight *flight,
					  enum model_outcome outcome);
void model_turn_around(struct model_header *header);
bool model_takes_id(const struct model_port *entry, u16 destid);
bool model_admit(const struct model_node *sender,
		 const struct model_flight *flight, struct model_port *entry);
void model_stray(struct model_port *entry, const struct model_header *header);
void model_target_objects(const struct model_node *sender,
			  const struct model_flight *flight, u32 error);
void model_sender_learns(struct model_node *sender,
			 const struct model_flight *flight,
			 enum model_outcome outcome);
void model_not_taken(struct model_node *sender,
		     const struct model_packet *packet);

/* port_write.c */
bool model_notify(struct model_port *port);
void model_notifier_stop(struct model_node *node);
void model_notify_port(struct model_port *port);
void model_port_write_storm(struct model_port *port, u32 count);
bool model_port_write_take(struct model_mport *mport,
			   struct model_event *event);

/* registers.c */
void model_registers_reset(struct model_node *node);
void model_registers_configure(struct model_node *node);
u32 model_register_read(struct model_port *entry, u32 offset);
void model_register_write(struct model_node *node, u32 offset, u32 value);
u64 model_response_timeout(const struct model_node *node);

/* interrupt.c */
void model_interrupt(struct model_mport *mport, u32 cause);
void model_interrupt_mask(struct model_mport *mport, u32 causes);
void model_interrupt_unmask(struct model_mport *mport, u32 causes);
void model_interrupt_fault(struct model_mport *mport,
			   enum model_interrupts fault);

/* outbound.c */
void model_outbound_init(struct model_outbound *box, struct model_node *node);
void model_outbound_retry(struct model_outbound *box);
void model_outbound_abort(struct model_outbound *box);
bool model_outbound_read(const struct model_node *node, u32 offset, u32 *value);
void model_outbound_forget(struct model_outbound *box);

/* inbound.c */
struct model_inbound *model_inbound_for(struct model_node *node, u32 mailbox);
bool model_inbound_is_open(struct model_node *node, u32 mailbox);
void model_inbound_announce(struct model_mport *mport, u32 mailbox);
int model_deliver(struct model_node *node, u16 destid,
		  const struct model_message *message);

/* doorbell.c */
enum model_outcome model_doorbell_land(const struct model_flight *flight,
				       u16 info);
bool model_doorbell_take(struct model_mport *mport, struct model_event *event);

/* mover.c. The first sleeps, and the first two need no lock. */
int model_stock_packets(struct model *model);
void model_free_packets(struct model *model);
void model_mover_init(struct model_mover *mover, struct model_node *node,
		      void (*end)(struct model_mover *mover, u64 now));
struct model_packet *model_mover_pack(struct model_mover *mover,
				      const struct model_flight *flight,
				      u64 now);
void model_mover_send(struct model_mover *mover, struct model_packet *packet,
		      u64 now);
void model_mover_begin(struct model_mover *mover, const struct model_job *job);
void model_mover_arm(struct model_mover *mover);
void model_mover_run(struct model_mover *mover, u64 now);
void model_mover_abort(struct model_mover *mover);

/* ram.c */
int model_ram_add(struct model_device *device);
void model_ram_free(struct model_device *device);
void model_ram_clear(struct model_device *device);
bool model_ram_read(const struct model_device *device, u64 address, void *data,
		    u32 length);
bool model_ram_write(struct model_device *device, u64 address, const void *data,
		     u32 length);
u32 model_ram_checksum(const struct model_device *device);

/* memory.c */
bool model_bus_read(struct model_node *node, u64 bus, void *data, u32 length);
bool model_bus_write(struct model_node *node, u64 bus, const void *data,
		     u32 length);
u32 model_bus_copy(struct model_node *from, u64 source, struct model_node *to,
		   u64 destination, u32 length);
enum model_outcome model_serve_read(struct model_port *entry, u64 address,
				    u8 *data, u32 length);
enum model_outcome model_serve_write(struct model_node *node, u64 address,
				     const u8 *data, u32 length, u64 now);

/* window.c */
u64 model_translate(const struct model_node *node, u64 address, u64 *bus);
void model_windows_close(struct model_mport *mport);
void model_windows_count(const struct model_mport *mport,
			 struct model_node_state *state);

/* dma.c */
void model_dma_init(struct model_mport *mport);
bool model_dma_take(struct model_mport *mport, struct model_event *event);
void model_engines_stop(struct model_mport *mport);

#endif
