// SPDX-License-Identifier: MIT
/* A port on the in-memory fabric. */
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

#include "lib/error.h"
#include "lib/port/memory_socket.h"
#include "lib/port/port.h"

struct memory_port {
	struct port port;
	struct riovc_shared *shared;
	size_t map_size;
	int socket;
	int fds[MEMORY_FDS];
	int waiter; /* an epoll set, as is port.fd */
	bool readable; /* arm() has made port.fd so */
	bool gone; /* the fabric is */
};

static struct memory_port *to_memory(struct port *port)
{
	return container_of(port, struct memory_port, port);
}

static int exchange(struct memory_port *memory, struct memory_message *message,
		    int *fds)
{
	const int error = memory_exchange(memory->socket, message, fds);

	if (error == -ENODEV && !message->status)
		WRITE_ONCE(memory->gone, true);
	return error;
}

static int memory_call(struct port *port, u32 command, void *argument)
{
	struct memory_message message = { .type = MEMORY_CALL,
					  .code = command };
	const size_t size = _IOC_SIZE(command);
	int error;

	if (size > sizeof(message.data))
		return -E2BIG;
	if (_IOC_DIR(command) & _IOC_WRITE)
		memcpy(message.data, argument, size);
	error = exchange(to_memory(port), &message, NULL);
	if (!error && _IOC_DIR(command) & _IOC_READ)
		memcpy(argument, message.data, size);
	return error;
}

static void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static void close_mapping_fds(struct memory_port *memory)
{
	int i;

	for (i = 0; i < MEMORY_FDS; i++)
		close_fd(&memory->fds[i]);
	close_fd(&memory->waiter);
	close_fd(&memory->port.fd);
}

/* A set that also fires when the fabric dies, which closes the socket. */
static int watch(const struct memory_port *memory, enum memory_fd which,
		 u32 events, int *set)
{
	struct epoll_event wake = { .events = events };
	struct epoll_event hangup = { .events = EPOLLRDHUP };

	*set = epoll_create1(EPOLL_CLOEXEC);
	if (*set < 0 ||
	    epoll_ctl(*set, EPOLL_CTL_ADD, memory->fds[which], &wake) ||
	    epoll_ctl(*set, EPOLL_CTL_ADD, memory->socket, &hangup))
		return -errno;
	return 0;
}

static int attach(struct memory_port *memory, size_t size)
{
	struct memory_message message = { .type = MEMORY_MAP };
	int error = exchange(memory, &message, memory->fds);
	void *mapping;

	if (!error && memory->fds[MEMORY_FDS - 1] < 0)
		error = -EMFILE;
	/* Each write is an edge, so wait() need never read its eventfd. */
	if (!error)
		error = watch(memory, MEMORY_FD_WAIT, EPOLLIN | EPOLLET,
			      &memory->waiter);
	if (!error)
		error = watch(memory, MEMORY_FD_POLL, EPOLLIN,
			      &memory->port.fd);
	if (error)
		return error;

	mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED,
		       memory->fds[MEMORY_FD_RINGS], 0);
	if (mapping == MAP_FAILED)
		return -errno;
	close_fd(&memory->fds[MEMORY_FD_RINGS]);
	memory->shared = mapping;
	memory->map_size = size;
	return 0;
}

static int memory_map(struct port *port, size_t size, void **mapping)
{
	struct memory_port *memory = to_memory(port);
	int error;

	if (memory->shared)
		return -EBUSY;
	error = attach(memory, size);
	if (error)
		close_mapping_fds(memory);
	*mapping = memory->shared;
	return error;
}

static int check(const struct memory_port *memory)
{
	if (!memory->shared)
		return -EINVAL;
	return READ_ONCE(memory->gone) || READ_ONCE(memory->shared->removed) ?
		       -ENODEV :
		       0;
}

/* As riovc_endpoint_ready(), and true for a removed mport. */
static bool is_ready(const struct riovc_shared *shared)
{
	return READ_ONCE(shared->rx.producer) !=
		       READ_ONCE(shared->rx.consumer) ||
	       READ_ONCE(shared->tx.producer) - READ_ONCE(shared->tx.consumer) <
		       READ_ONCE(shared->tx_wanted) ||
	       READ_ONCE(shared->removed);
}

/* Returns false if there is no need to sleep after all. */
static bool ask_for_wake_up(struct riovc_shared *shared, u32 sleeper)
{
	__atomic_fetch_or(&shared->sleeping, sleeper, __ATOMIC_RELAXED);
	/* Pairs with the fabric's, between the rings and these bits. */
	smp_mb();
	return !is_ready(shared);
}

static void decline_wake_up(struct riovc_shared *shared, u32 sleeper)
{
	__atomic_fetch_and(&shared->sleeping, ~sleeper, __ATOMIC_RELAXED);
}

/* Returns whether the set's eventfd has been written. */
static bool sleep_on(struct memory_port *memory, int set, int timeout_ms)
{
	struct epoll_event events[2];
	int count = epoll_wait(set, events, ARRAY_SIZE(events), timeout_ms);
	bool written = false;

	while (count-- > 0) {
		if (events[count].events & EPOLLIN)
			written = true;
		else
			WRITE_ONCE(memory->gone, true);
	}
	return written;
}

static int memory_kick(struct port *port)
{
	struct memory_port *memory = to_memory(port);
	const int error = check(memory);

	if (error)
		return error;
	/* Frames sent while the fabric wakes up need no kick of their own. */
	WRITE_ONCE(memory->shared->tx_idle, 0);
	return eventfd_write(memory->fds[MEMORY_FD_KICK], 1) ? -errno : 0;
}

static int memory_wait(struct port *port, u64 timeout_ns)
{
	struct memory_port *memory = to_memory(port);
	const int error = check(memory);

	if (error)
		return error;
	if (ask_for_wake_up(memory->shared, MEMORY_SLEEPS_IN_WAIT))
		sleep_on(memory, memory->waiter,
			 DIV_ROUND_UP(min_t(u64, timeout_ns,
					    INT_MAX * NSEC_PER_MSEC),
				      NSEC_PER_MSEC));
	decline_wake_up(memory->shared, MEMORY_SLEEPS_IN_WAIT);
	return check(memory);
}

static void memory_wake(struct port *port)
{
	eventfd_write(to_memory(port)->fds[MEMORY_FD_WAIT], 1);
}

static int memory_arm(struct port *port)
{
	struct memory_port *memory = to_memory(port);
	const int fd = memory->fds[MEMORY_FD_POLL];
	const int error = check(memory);
	eventfd_t count;

	if (!memory->shared || (memory->readable && is_ready(memory->shared)))
		return error;

	if (sleep_on(memory, port->fd, 0))
		eventfd_read(fd, &count);
	memory->readable = !ask_for_wake_up(memory->shared,
					    MEMORY_SLEEPS_IN_POLL);
	if (memory->readable) {
		decline_wake_up(memory->shared, MEMORY_SLEEPS_IN_POLL);
		eventfd_write(fd, 1);
	}
	return check(memory);
}

static void memory_close(struct port *port)
{
	struct memory_port *memory = to_memory(port);

	if (memory->shared)
		munmap(memory->shared, memory->map_size);
	close_mapping_fds(memory);
	close_fd(&memory->socket);
	free(memory);
}

static const struct port_ops memory_ops = {
	.call = memory_call,
	.map = memory_map,
	.kick = memory_kick,
	.wait = memory_wait,
	.wake = memory_wake,
	.arm = memory_arm,
	.now = port_monotonic_now,
	.close = memory_close,
};

int port_memory_open(const char *socket_path, const char *mport,
		     struct port **port)
{
	struct memory_message message = { .type = MEMORY_OPEN };
	struct memory_port *memory = calloc(1, sizeof(*memory));
	int i, error;

	if (!memory)
		return fail_memory();
	memory->port = (struct port){ .ops = &memory_ops, .fd = -1 };
	memory->waiter = -1;
	for (i = 0; i < MEMORY_FDS; i++)
		memory->fds[i] = -1;

	snprintf((char *)message.data, sizeof(message.data), "%s",
		 mport ? mport : "");
	memory->socket = memory_connect(socket_path, &message);
	error = memory->socket < 0 ? memory->socket :
				     exchange(memory, &message, NULL);
	if (error) {
		memory_close(&memory->port);
		return fail(error, "%s", message.why);
	}
	*port = &memory->port;
	return 0;
}

bool port_memory_socket(char *path, size_t size)
{
	return memory_locate(path, size);
}
