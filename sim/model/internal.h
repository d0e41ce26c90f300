/* SPDX-License-Identifier: MIT */
/* Functions declared here need the model's lock, unless they say otherwise. */
#ifndef RIOVC_MODEL_INTERNAL_H
#define RIOVC_MODEL_INTERNAL_H

#ifndef __KERNEL__
#include <stdio.h>
#endif

#include "sim/model/bridge.h"
#include "sim/model/node.h"

#define JUNK 0xa5
#define HOPS_TO_ENDPOINT 0xff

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
