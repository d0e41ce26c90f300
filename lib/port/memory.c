// SPDX-License-Identifier: MIT
/* A port on the in-memory fabric. */
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

#include "lib/error.h"
#include "lib/port/memory.h"

int memory_port_exchange(struct memory_port *memory,
			 struct memory_message *message, int *fds)
{
	const int error = memory_exchange(memory->socket, message, fds);

	if (error == -ENODEV && !message->status)
		WRITE_ONCE(memory->gone, true);
	return error;
}

/* Of the calls that change what makes the endpoint ready. */
static void take_note(struct memory_port *memory, u32 command, const void *data)
{
	const struct riovc_region *region = data;
	const struct riovc_queue *queue = data;
	const struct riovc_pace *pace = data;
	int kind;

	switch (_IOC_NR(command)) {
	case _IOC_NR(RIOVC_IOC_PACE):
		if (pace->kind == RIOVC_QUEUE_FRAMES)
			WRITE_ONCE(memory->paced, pace->events != 1);
		break;
	case _IOC_NR(RIOVC_IOC_QUEUE):
		WRITE_ONCE(memory->queues[queue->kind % RIOVC_QUEUE_KINDS],
			   queue->region.handle);
		break;
	case _IOC_NR(RIOVC_IOC_RELEASE):
		for (kind = 0; kind < RIOVC_QUEUE_KINDS; kind++)
			if (memory->queues[kind] == region->handle)
				WRITE_ONCE(memory->queues[kind], 0);
		break;
	}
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
	error = memory_port_exchange(to_memory(port), &message, NULL);
	if (error)
		return error;
	if (_IOC_DIR(command) & _IOC_READ)
		memcpy(argument, message.data, size);
	take_note(to_memory(port), command, message.data);
	return 0;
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

int memory_map_fd(int fd, u32 offset, size_t size, void **mapping)
{
	void *start;
	int error;

	if (fd < 0)
		return -EMFILE;
	start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
		     offset);
	error = start == MAP_FAILED ? -errno : 0;
	close(fd);
	if (!error)
		*mapping = start;
	return error;
}

int memory_attach(struct memory_port *memory)
{
	struct memory_message message = { .type = MEMORY_ATTACH };
	void *control = NULL;
	int error;

	if (memory->control)
		return 0;
	error = memory_port_exchange(memory, &message, memory->fds);
	if (!error && memory->fds[MEMORY_FDS - 1] < 0)
		error = -EMFILE;
	/* Each write is an edge, so wait() need never read its eventfd. */
	if (!error)
		error = watch(memory, MEMORY_FD_WAIT, EPOLLIN | EPOLLET,
			      &memory->waiter);
	if (!error)
		error = watch(memory, MEMORY_FD_POLL, EPOLLIN,
			      &memory->port.fd);
	if (!error) {
		error = memory_map_fd(memory->fds[MEMORY_FD_CONTROL], 0,
				      sizeof(*memory->control), &control);
		memory->fds[MEMORY_FD_CONTROL] = -1;
	}
	if (error)
		close_mapping_fds(memory);
	/* A wait() on another thread then finds the descriptors. */
	smp_store_release(&memory->control, control);
	return error;
}

static int memory_map(struct port *port, size_t size, void **mapping)
{
	struct memory_message message = { .type = MEMORY_MAP };
	struct memory_port *memory = to_memory(port);
	int fds[MEMORY_FDS] = { -1 };
	int error = memory->shared ? -EBUSY : memory_attach(memory);

	if (!error)
		error = memory_port_exchange(memory, &message, fds);
	if (!error)
		error = memory_map_fd(fds[0], 0, size, mapping);
	if (error)
		return error;
	WRITE_ONCE(memory->shared, *mapping);
	memory->map_size = size;
	return 0;
}

static bool has_queues(const struct memory_port *memory)
{
	int kind;

	for (kind = 0; kind < RIOVC_QUEUE_KINDS; kind++)
		if (READ_ONCE(memory->queues[kind]))
			return true;
	return false;
}

/* @possible says that the file has what the call would look at. */
static int check(const struct memory_port *memory, bool possible)
{
	const struct memory_control *control;

	/* Pairs with the release in memory_attach(). */
	control = smp_load_acquire(&memory->control);

	if (READ_ONCE(memory->gone) || (control && READ_ONCE(control->removed)))
		return -ENODEV;
	return control && possible ? 0 : -EINVAL;
}

static int check_sleep(const struct memory_port *memory)
{
	return check(memory, READ_ONCE(memory->shared) || has_queues(memory));
}

int memory_want(struct memory_port *memory, u32 what)
{
	/* The fabric takes the bits, and only then looks at what they mean. */
	if (__atomic_fetch_or(&memory->control->wanted, what, __ATOMIC_ACQ_REL))
		return 0;
	return eventfd_write(memory->fds[MEMORY_FD_KICK], 1) ? -errno : 0;
}

enum readiness {
	NOT_READY,
	READY,
	ASK_THE_FABRIC, /* which alone has the pace timers */
};

/* As riovc_endpoint_ready(), and ready for a removed mport. */
static enum readiness readiness(const struct memory_port *memory)
{
	const struct riovc_shared *shared = READ_ONCE(memory->shared);

	if (READ_ONCE(memory->control->removed))
		return READY;
	if (shared &&
	    READ_ONCE(shared->tx.producer) - READ_ONCE(shared->tx.consumer) <
		    READ_ONCE(shared->tx_wanted))
		return READY;
	if (shared &&
	    READ_ONCE(shared->rx.producer) != READ_ONCE(shared->rx.consumer))
		return READ_ONCE(memory->paced) ? ASK_THE_FABRIC : READY;
	return has_queues(memory) ? ASK_THE_FABRIC : NOT_READY;
}

static enum readiness ask_for_wake_up(struct memory_port *memory, u32 sleeper)
{
	__atomic_fetch_or(&memory->control->sleeping, sleeper,
			  __ATOMIC_RELAXED);
	/* Pairs with the fabric's, between the rings and these bits. */
	smp_mb();
	return readiness(memory);
}

static void decline_wake_up(struct memory_port *memory, u32 sleeper)
{
	__atomic_fetch_and(&memory->control->sleeping, ~sleeper,
			   __ATOMIC_RELAXED);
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
	const int error = check(memory, memory->shared);

	if (error)
		return error;
	/* Frames sent while the fabric wakes up need no kick of their own. */
	WRITE_ONCE(memory->shared->tx_idle, 0);
	return memory_want(memory, MEMORY_WANTS_KICK);
}

static int memory_submit(struct port *port)
{
	struct memory_port *memory = to_memory(port);

	return check(memory, has_queues(memory)) ?:
		       memory_want(memory, MEMORY_WANTS_SUBMIT);
}

static int memory_wait(struct port *port, u64 timeout_ns)
{
	struct memory_port *memory = to_memory(port);
	const int error = check_sleep(memory);
	enum readiness ready;

	if (error)
		return error;
	ready = ask_for_wake_up(memory, MEMORY_SLEEPS_IN_WAIT);
	/* Not on the socket, which another thread may be using. */
	if (ready == ASK_THE_FABRIC)
		memory_want(memory, MEMORY_WANTS_LOOK);
	if (ready != READY)
		sleep_on(memory, memory->waiter,
			 DIV_ROUND_UP(min_t(u64, timeout_ns,
					    INT_MAX * NSEC_PER_MSEC),
				      NSEC_PER_MSEC));
	decline_wake_up(memory, MEMORY_SLEEPS_IN_WAIT);
	return check_sleep(memory);
}

static void memory_wake(struct port *port)
{
	eventfd_write(to_memory(port)->fds[MEMORY_FD_WAIT], 1);
}

/* A failure counts, since the process must come and see it. */
static bool fabric_says_ready(struct memory_port *memory)
{
	struct memory_message message = { .type = MEMORY_READY };

	return memory_port_exchange(memory, &message, NULL);
}

static int memory_arm(struct port *port)
{
	struct memory_port *memory = to_memory(port);
	const int fd = memory->fds[MEMORY_FD_POLL];
	enum readiness ready;
	eventfd_t count;

	if (!memory->control ||
	    (memory->readable && readiness(memory) == READY))
		return check_sleep(memory);

	if (sleep_on(memory, port->fd, 0))
		eventfd_read(fd, &count);
	ready = ask_for_wake_up(memory, MEMORY_SLEEPS_IN_POLL);
	memory->readable = ready == ASK_THE_FABRIC ? fabric_says_ready(memory) :
						     ready == READY;
	if (memory->readable) {
		decline_wake_up(memory, MEMORY_SLEEPS_IN_POLL);
		eventfd_write(fd, 1);
	}
	return check_sleep(memory);
}

static void memory_close(struct port *port)
{
	struct memory_port *memory = to_memory(port);

	if (memory->shared)
		munmap(memory->shared, memory->map_size);
	if (memory->control)
		munmap(memory->control, sizeof(*memory->control));
	close_mapping_fds(memory);
	close_fd(&memory->socket);
	free(memory);
}

static const struct port_ops memory_ops = {
	.call = memory_call,
	.map = memory_map,
	.map_region = memory_map_region,
	.unmap_region = memory_unmap_region,
	.begin_stores = memory_begin_stores,
	.flush = memory_flush,
	.refresh = memory_refresh,
	.kick = memory_kick,
	.submit = memory_submit,
	.wait = memory_wait,
	.wake = memory_wake,
	.arm = memory_arm,
	.now = port_monotonic_now,
	.open_sibling = port_open_by_number,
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
	error = memory->socket < 0 ?
			memory->socket :
			memory_port_exchange(memory, &message, NULL);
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
