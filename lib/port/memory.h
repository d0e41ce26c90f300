/* SPDX-License-Identifier: MIT */
/* What the files of the in-memory fabric's port share. */
#ifndef RIOVC_LIB_PORT_MEMORY_H
#define RIOVC_LIB_PORT_MEMORY_H

#include "lib/port/memory_control.h"
#include "lib/port/memory_socket.h"
#include "lib/port/port.h"

struct memory_port {
	struct port port;
	struct memory_control *control; /* once anything is mapped */
	struct riovc_shared *shared;
	size_t map_size;
	int socket;
	int fds[MEMORY_FDS];
	int waiter; /* an epoll set, as is port.fd */
	u32 queues[RIOVC_QUEUE_KINDS]; /* handles of the raw ones, or 0 */
	bool paced; /* the receive ring is */
	bool readable; /* arm() has made port.fd so */
	bool gone; /* the fabric is */
};

static inline struct memory_port *to_memory(struct port *port)
{
	return container_of(port, struct memory_port, port);
}

/* memory.c: the first as memory_exchange(). The fabric takes all stores first. */
int memory_port_exchange(struct memory_port *memory,
			 struct memory_message *message, int *fds);
int memory_attach(struct memory_port *memory);
/* Map a part of @fd, and close it. -1 means that we had no room for it. */
int memory_map_fd(int fd, u32 offset, size_t size, void **mapping);
int memory_want(struct memory_port *memory, u32 what);

/* memory_region.c, for struct port_ops */
int memory_map_region(struct port *port, const struct riovc_region *region,
		      struct port_region *mapped);
void memory_unmap_region(struct port *port, struct port_region *mapped);
u8 *memory_begin_stores(struct port *port, struct port_region *mapped);
void memory_flush(struct port *port, struct port_region *mapped,
		  const struct port_span *spans, unsigned int count);
void memory_refresh(struct port *port, struct port_region *mapped,
		    const struct port_span *span);

#endif
