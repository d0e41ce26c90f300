// SPDX-License-Identifier: MIT
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

#include "sim/server/region.h"

/*
 * A socket is watched for one request at a time. So epoll reports kicks,
 * requests and closes in the order in which they happened, and a name that one
 * process has given up is free for the next.
 */
static int watch_socket(struct client *client, int operation)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLONESHOT,
				     .data.ptr = &client->on_socket };

	return epoll_ctl(client->epoll, operation, client->socket, &event);
}

void client_create(struct fabric *fabric, int epoll, int socket)
{
	struct client *client = calloc(1, sizeof(*client));
	int i;

	if (!client) {
		close(socket);
		return;
	}
	client->fabric = fabric;
	client->epoll = epoll;
	client->socket = socket;
	client->on_socket = SOURCE_SOCKET;
	client->on_kick = SOURCE_KICK;
	for (i = 0; i < MEMORY_FDS; i++)
		client->fds[i] = -1;
	client->rings = -1;
	INIT_LIST_HEAD(&client->waking);
	INIT_LIST_HEAD(&client->storing);
	list_add_tail(&client->node, &fabric->clients);
	if (watch_socket(client, EPOLL_CTL_ADD))
		client_close(client);
}

static void release_rings(struct client *client)
{
	if (client->shared)
		munmap(client->shared, client->map_size);
	client->shared = NULL;
	if (client->rings >= 0)
		close(client->rings);
	client->rings = -1;
}

static void detach(struct client *client)
{
	int i;

	if (client->control)
		munmap(client->control, sizeof(*client->control));
	client->control = NULL;
	/* Closing would not do it while the client still has a copy. */
	if (client->fds[MEMORY_FD_KICK] >= 0)
		epoll_ctl(client->epoll, EPOLL_CTL_DEL,
			  client->fds[MEMORY_FD_KICK], NULL);
	for (i = 0; i < MEMORY_FDS; i++) {
		if (client->fds[i] >= 0)
			close(client->fds[i]);
		client->fds[i] = -1;
	}
}

void client_retire(void *file)
{
	struct client *client = client_of(file);

	release_rings(client);
	free(client->exposures);
	free(client);
}

void client_close(struct client *client)
{
	detach(client);
	close(client->socket);
	list_del(&client->storing);
	list_del(&client->waking);
	list_del(&client->node);
	if (client->file.endpoint)
		board_close(&client->file);
	else
		client_retire(&client->file);
}

void clients_close(struct fabric *fabric)
{
	struct client *client, *next;

	list_for_each_entry_safe(client, next, &fabric->clients, node)
		client_close(client);
}

/* A client that has left answers unread is not waited for. */
static bool send_answer(const struct client *client,
			struct memory_message *message)
{
	struct iovec vector = { message, sizeof(*message) };
	struct msghdr header = { .msg_iov = &vector, .msg_iovlen = 1 };
	const bool attach = message->type == MEMORY_ATTACH;
	const size_t size = attach ? sizeof(client->fds) : sizeof(int);
	union memory_rights rights = { .header = {
					       .cmsg_len = CMSG_LEN(size),
					       .cmsg_level = SOL_SOCKET,
					       .cmsg_type = SCM_RIGHTS,
				       } };

	if (!message->status && (attach || client->answer_fd >= 0)) {
		memcpy(CMSG_DATA(&rights.header),
		       attach ? client->fds : &client->answer_fd, size);
		header.msg_control = &rights;
		header.msg_controllen = CMSG_SPACE(size);
	}
	return sendmsg(client->socket, &header, MSG_NOSIGNAL) > 0;
}

bool client_serve(struct client *client)
{
	struct memory_message message = {};
	const ssize_t length = recv(client->socket, &message, sizeof(message),
				    MSG_TRUNC);

	/* In the kernel, a kick has done its work when the next call comes. */
	client_attend(client);
	regions_send_all_stores(client->fabric);
	fabric_run(client->fabric);
	if (length <= 0)
		return false;

	client->answer_fd = -1;
	memset(message.why, 0, sizeof(message.why));
	if (length == sizeof(message) && message.version == MEMORY_VERSION) {
		message.status = request_answer(client, &message);
	} else {
		message.status = -EPROTO;
		strcpy(message.why,
		       "the in-memory fabric is of another version than this program's libriovc");
	}
	/* Whatever the request changed has taken effect once it is answered. */
	client_notify(&client->file);
	clients_wake(client->fabric);
	/* In this order, or a close right after the answer could lose its turn. */
	return !watch_socket(client, EPOLL_CTL_MOD) &&
	       send_answer(client, &message);
}

const char *client_shortage(void)
{
	return errno == EMFILE ?
		       "the in-memory fabric is out of descriptors; see ulimit -Hn" :
		       "the in-memory fabric cannot get more shared memory";
}

int client_attach(struct client *client)
{
	/* Each write is an edge, so we need never read the eventfd. */
	struct epoll_event kick = { .events = EPOLLIN | EPOLLET,
				    .data.ptr = &client->on_kick };
	int *fds = client->fds, i, cause;

	if (client->control)
		return 0;
	for (i = 0; i < MEMORY_FD_CONTROL; i++) {
		fds[i] = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
		if (fds[i] < 0)
			break;
	}
	if (i == MEMORY_FD_CONTROL && !epoll_ctl(client->epoll, EPOLL_CTL_ADD,
						 fds[MEMORY_FD_KICK], &kick))
		client->control = memfd_map(sizeof(*client->control),
					    sizeof(*client->control),
					    &fds[MEMORY_FD_CONTROL]);
	if (client->control) {
		client->fabric->ways_stale = true;
		return 0;
	}
	cause = errno;
	detach(client);
	errno = cause;
	return -cause;
}

/* The whole of the address range is mapped at once, and the file grows into it. */
void *client_share(void *file, u32 offset, u32 size)
{
	struct client *client = client_of(file);

	if (!offset) {
		client->map_size = (size_t)size + client->pool_limit;
		client->shared = memfd_map(0, client->map_size, &client->rings);
	}
	if (client->shared &&
	    !TEMP_FAILURE_RETRY(fallocate(client->rings, 0, offset, size)))
		return (u8 *)client->shared + offset;

	riovc_endpoint_explain(client->file.endpoint, client_shortage());
	if (!offset)
		release_rings(client);
	return NULL;
}

/* It all goes at once, in client_retire(). */
void client_unshare(void *file, void *memory, u32 size)
{
}

void client_attend(struct client *client)
{
	u32 wanted;

	if (!client->control)
		return;
	/* Pairs with the client's, after it has queued what it wants done. */
	wanted = __atomic_exchange_n(&client->control->wanted, 0,
				     __ATOMIC_ACQ_REL);
	regions_send_stores(client);
	if (wanted & MEMORY_WANTS_KICK)
		riovc_endpoint_kick(client->file.endpoint);
	if (wanted & MEMORY_WANTS_SUBMIT)
		riovc_endpoint_submit(client->file.endpoint);
	if (wanted & MEMORY_WANTS_LOOK)
		client_notify(&client->file);
}

void clients_kick(struct fabric *fabric)
{
	struct client *client;

	list_for_each_entry(client, &fabric->clients, node)
		client_attend(client);
}

/* As on netlink, a monitor that has no room misses the event. */
void clients_announce(struct fabric *fabric,
		      const struct riovc_link_event *event)
{
	const struct client *client;

	list_for_each_entry(client, &fabric->clients, node)
		if (client->monitor)
			send(client->socket, event, sizeof(*event),
			     MSG_NOSIGNAL);
}

void client_notify(void *file)
{
	struct client *client = client_of(file);

	if (client->control && list_empty(&client->waking))
		list_add_tail(&client->waking, &client->fabric->waking);
}

static void wake(const struct client *client)
{
	u32 *sleeping = &client->control->sleeping;
	u32 sleepers;

	if (board_removed(client->file.board)) {
		WRITE_ONCE(client->control->removed, 1);
		/* As in clients_wake(). */
		smp_mb();
	}
	/* Read the rings after the bits, which a sleeper sets last. */
	if (!smp_load_acquire(sleeping) ||
	    !riovc_endpoint_ready(client->file.endpoint))
		return;
	sleepers = __atomic_exchange_n(sleeping, 0, __ATOMIC_RELAXED);
	if (sleepers & MEMORY_SLEEPS_IN_WAIT)
		eventfd_write(client->fds[MEMORY_FD_WAIT], 1);
	if (sleepers & MEMORY_SLEEPS_IN_POLL)
		eventfd_write(client->fds[MEMORY_FD_POLL], 1);
}

void clients_wake(struct fabric *fabric)
{
	struct client *client, *next;

	regions_publish(fabric);
	/* Pairs with the client's, between its bit and the rings. */
	smp_mb();
	list_for_each_entry_safe(client, next, &fabric->waking, waking) {
		list_del_init(&client->waking);
		wake(client);
	}
}
