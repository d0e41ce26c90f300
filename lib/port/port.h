/* SPDX-License-Identifier: MIT */
/*
 * The port: the library's one seam. Below it is the driver core, in the
 * kernel, in the in-memory fabric or in the same process. Above it nothing
 * knows which.
 */
#ifndef RIOVC_LIB_PORT_H
#define RIOVC_LIB_PORT_H

#include <common/base.h>
#include <uapi/riovc_raw.h>

#define PORT_NEVER U64_MAX

struct port;

/* A mapped region. The port fills it in, and it must not move afterwards. */
struct port_region {
	u8 *base;
	size_t size;
	u32 handle;
	void *private;
};

struct port_span {
	u32 offset;
	u32 length;
};

/*
 * Errors are negative errnos, and -ENODEV once the mport or its host is gone.
 * The caller serialises all but wait(), which one thread at a time may be in
 * while others use the rest.
 */
struct port_ops {
	/* Any ioctl that takes a structure. */
	int (*call)(struct port *port, u32 command, void *argument);
	/* After RIOVC_IOC_SETUP. The mapping lasts until close(). */
	int (*map)(struct port *port, size_t size, void **mapping);
	/* The caller unmaps each before it releases it, or closes the port. */
	int (*map_region)(struct port *port, const struct riovc_region *region,
			  struct port_region *mapped);
	void (*unmap_region)(struct port *port, struct port_region *mapped);
	/*
	 * For a peer's memory. Stores end with a flush of what they wrote, and
	 * loads begin with a refresh: barriers on a board, and in a model the
	 * moment at which the bytes cross the fabric. Stores may go to the
	 * region's base. Those that are flushed at once do better to ask
	 * begin_stores() for the address each time; the next flush, which must
	 * follow, then covers only what was written there.
	 */
	u8 *(*begin_stores)(struct port *port, struct port_region *mapped);
	void (*flush)(struct port *port, struct port_region *mapped,
		      const struct port_span *spans, unsigned int count);
	void (*refresh)(struct port *port, struct port_region *mapped,
			const struct port_span *span);
	int (*kick)(struct port *port);
	int (*submit)(struct port *port);
	/* As RIOVC_IOC_WAIT, and may return early. A signal gives 0. */
	int (*wait)(struct port *port, u64 timeout_ns);
	void (*wake)(struct port *port);
	/*
	 * Make @fd tell the truth: readable now if the endpoint is ready, else
	 * not until it is. Good until the endpoint has next been ready.
	 */
	int (*arm)(struct port *port);
	/* Monotonic, in nanoseconds. */
	u64 (*now)(struct port *port);
	/* A second port on the same mport. It sets the last error. */
	int (*open_sibling)(struct port *port, struct port **sibling);
	void (*close)(struct port *port);
};

struct port {
	const struct port_ops *ops;
	int fd; /* for poll(), after map() or map_region(); -1 in virtual time */
};

/*
 * @mport is a number or a name, in any letter case; NULL means $RIOVC_MPORT,
 * or else the first. On failure riovc_last_error() says why.
 */
int port_open(const char *mport, struct port **port);
/* ops->call(), with the driver's reason for a failure as the last error. */
int port_call(struct port *port, u32 command, void *argument);

/* For the kinds of port. */
int port_kernel_open(const char *mport, struct port **port);
int port_memory_open(const char *socket_path, const char *mport,
		     struct port **port);
int port_open_by_number(struct port *port, struct port **sibling);
u64 port_monotonic_now(struct port *port);

/* Is there an in-memory fabric, at $RIOVC_RUNDIR/fabric? If so, its path. */
bool port_memory_socket(char *path, size_t size);

#endif
