// SPDX-License-Identifier: MIT
/* A port on riovc.ko. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/error.h"
#include "lib/port/port.h"

/* A kernel gives out no more mport ids. */
#define MPORTS_MAX 8

struct kernel_port {
	struct port port;
	void *mapping;
	size_t map_size;
};

static struct kernel_port *to_kernel(struct port *port)
{
	return container_of(port, struct kernel_port, port);
}

static int kernel_call(struct port *port, u32 command, void *argument)
{
	return TEMP_FAILURE_RETRY(ioctl(port->fd, command, argument)) ? -errno :
									0;
}

static int kernel_map(struct port *port, size_t size, void **mapping)
{
	*mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED,
			port->fd, 0);
	if (*mapping == MAP_FAILED)
		return -errno;
	to_kernel(port)->mapping = *mapping;
	to_kernel(port)->map_size = size;
	return 0;
}

_Static_assert(sizeof(off_t) == sizeof(u64), "regions lie beyond 2 GiB");

static int kernel_map_region(struct port *port,
			     const struct riovc_region *region,
			     struct port_region *mapped)
{
	void *base;

	if (region->size > RIOVC_REGION_SIZE_MAX)
		return -EINVAL;
	base = mmap(NULL, region->size, PROT_READ | PROT_WRITE, MAP_SHARED,
		    port->fd, (off_t)region->map_offset);
	if (base == MAP_FAILED)
		return -errno;
	*mapped = (struct port_region){ .base = base,
					.size = region->size,
					.handle = region->handle };
	return 0;
}

static void kernel_unmap_region(struct port *port, struct port_region *mapped)
{
	munmap(mapped->base, mapped->size);
	*mapped = (struct port_region){};
}

/*
 * Barriers for a device's memory, which those between processors do not cover.
 * The first also empties the write-combining buffers. PowerPC's eieio and lwsync
 * would not order such memory against ordinary memory.
 */
#if defined(__x86_64__)
#define STORE_BARRIER "sfence"
#define FULL_BARRIER "mfence; lfence"
#elif defined(__powerpc__)
#define STORE_BARRIER "sync"
#define FULL_BARRIER "sync"
#elif defined(__aarch64__) || (defined(__arm__) && __ARM_ARCH >= 7)
#define STORE_BARRIER "dsb st"
#define FULL_BARRIER "dsb sy"
#elif defined(__riscv)
#define STORE_BARRIER "fence ow, ow"
#define FULL_BARRIER "fence iorw, iorw"
#endif

static void device_barrier(bool loads_too)
{
#ifdef FULL_BARRIER
	if (loads_too)
		asm volatile(FULL_BARRIER : : : "memory");
	else
		asm volatile(STORE_BARRIER : : : "memory");
#else
	/* On 32-bit x86 a locked instruction, which empties those buffers. */
	smp_mb();
#endif
}

static u8 *kernel_begin_stores(struct port *port, struct port_region *mapped)
{
	return mapped->base;
}

static void kernel_flush(struct port *port, struct port_region *mapped,
			 const struct port_span *spans, unsigned int count)
{
	device_barrier(false);
}

static void kernel_refresh(struct port *port, struct port_region *mapped,
			   const struct port_span *span)
{
	device_barrier(true);
}

static int kernel_kick(struct port *port)
{
	return ioctl(port->fd, RIOVC_IOC_KICK) ? -errno : 0;
}

static int kernel_submit(struct port *port)
{
	return ioctl(port->fd, RIOVC_IOC_SUBMIT) ? -errno : 0;
}

static int kernel_wait(struct port *port, u64 timeout_ns)
{
	const unsigned long timeout_ms = DIV_ROUND_UP(
		min_t(u64, timeout_ns, INT_MAX * NSEC_PER_MSEC), NSEC_PER_MSEC);

	if (ioctl(port->fd, RIOVC_IOC_WAIT, timeout_ms) >= 0 || errno == EINTR)
		return 0;
	return -errno;
}

static void kernel_wake(struct port *port)
{
	ioctl(port->fd, RIOVC_IOC_WAKE);
}

/* The driver's poll() looks at the rings themselves. */
static int kernel_arm(struct port *port)
{
	return 0;
}

static void kernel_close(struct port *port)
{
	struct kernel_port *kernel = to_kernel(port);

	if (kernel->mapping)
		munmap(kernel->mapping, kernel->map_size);
	close(port->fd);
	free(kernel);
}

static const struct port_ops kernel_ops = {
	.call = kernel_call,
	.map = kernel_map,
	.map_region = kernel_map_region,
	.unmap_region = kernel_unmap_region,
	.begin_stores = kernel_begin_stores,
	.flush = kernel_flush,
	.refresh = kernel_refresh,
	.kick = kernel_kick,
	.submit = kernel_submit,
	.wait = kernel_wait,
	.wake = kernel_wake,
	.arm = kernel_arm,
	.now = port_monotonic_now,
	.open_sibling = port_open_by_number,
	.close = kernel_close,
};

static int open_device(unsigned long index)
{
	char path[32];
	int fd, error;

	snprintf(path, sizeof(path), "/dev/riovc%lu", index);
	fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd >= 0)
		return fd;

	error = errno;
	if (error == ENOENT || error == ENXIO || error == ENODEV)
		return fail(-ENODEV, "there is no mport %lu: %s is missing",
			    index, path);
	return fail(-error, "cannot open %s: %s%s", path, strerror(error),
		    error == EACCES ? "; join the group riovc" : "");
}

static bool has_name(int fd, const char *name)
{
	struct riovc_info info;

	return !ioctl(fd, RIOVC_IOC_INFO, &info) &&
	       !strncasecmp(info.name, name, sizeof(info.name));
}

/* The first mport, or the first with @name. */
static int find_device(const char *name)
{
	int refusal = 0;
	bool any = false;
	unsigned int index;

	for (index = 0; index < MPORTS_MAX; index++) {
		const int fd = open_device(index);

		if (fd < 0) {
			if (fd != -ENODEV && !refusal)
				refusal = index + 1;
			continue;
		}
		if (!name || has_name(fd, name))
			return fd;
		any = true;
		close(fd);
	}

	if (any)
		return fail(-ENODEV, "no mport is named \"%s\"", name);
	if (refusal)
		return open_device(refusal - 1);
	return fail(
		-ENODEV,
		"there is no RapidIO mport: load riovc.ko and an mport driver, or run under `rioctl sim run`");
}

static bool parse_index(const char *text, unsigned long *index)
{
	char *end;

	if (!text || *text < '0' || *text > '9')
		return false;
	*index = strtoul(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return !*end;
}

int port_kernel_open(const char *mport, struct port **port)
{
	struct kernel_port *kernel;
	unsigned long index;
	const int fd = parse_index(mport, &index) ? open_device(index) :
						    find_device(mport);

	if (fd < 0)
		return fd;
	kernel = calloc(1, sizeof(*kernel));
	if (!kernel) {
		close(fd);
		return fail_memory();
	}
	kernel->port = (struct port){ .ops = &kernel_ops, .fd = fd };
	*port = &kernel->port;
	return 0;
}
