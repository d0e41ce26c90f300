// SPDX-License-Identifier: MIT
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

#include "sim/server/client.h"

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
	INIT_LIST_HEAD(&client->waking);
	list_add_tail(&client->node, &fabric->clients);
	if (watch_socket(client, EPOLL_CTL_ADD))
		client_close(client);
}

static void release_rings(struct client *client)
{
	int i;

	if (client->shared)
		munmap(client->shared, client->map_size);
	client->shared = NULL;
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

void client_close(struct client *client)
{
	if (client->endpoint)
		riovc_endpoint_close(client->endpoint);
	release_rings(client);
	close(client->socket);
	list_del(&client->waking);
	list_del(&client->node);
	free(client);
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
	union memory_rights rights = { .header = {
					       .cmsg_len = CMSG_LEN(
						       sizeof(client->fds)),
					       .cmsg_level = SOL_SOCKET,
					       .cmsg_type = SCM_RIGHTS,
				       } };

	if (message->type == MEMORY_MAP && !message->status) {
		memcpy(CMSG_DATA(&rights.header), client->fds,
		       sizeof(client->fds));
		header.msg_control = &rights;
		header.msg_controllen = sizeof(rights);
	}
	return sendmsg(client->socket, &header, MSG_NOSIGNAL) > 0;
}

bool client_serve(struct client *client)
{
	struct memory_message message = {};
	const ssize_t length = recv(client->socket, &message, sizeof(message),
				    MSG_TRUNC);

	if (length <= 0)
		return false;

	memset(message.why, 0, sizeof(message.why));
	if (length == sizeof(message) && message.version == MEMORY_VERSION) {
		message.status = request_answer(client, &message);
	} else {
		message.status = -EPROTO;
		strcpy(message.why,
		       "the in-memory fabric is of another version than this program's libriovc");
	}
	return send_answer(client, &message) &&
	       !watch_socket(client, EPOLL_CTL_MOD);
}

/*
 * The whole of the address range is mapped at once, and the file grows into it.
 * It is sealed against shrinking, which would kill us with SIGBUS.
 */
static bool make_rings(struct client *client, size_t map_size)
{
	/* Each write is an edge, so we need never read the eventfd. */
	struct epoll_event kick = { .events = EPOLLIN | EPOLLET,
				    .data.ptr = &client->on_kick };
	int *fds = client->fds, i;
	void *mapping;

	for (i = 0; i < MEMORY_FDS; i++) {
		fds[i] = i == MEMORY_FD_RINGS ?
				 memfd_create("riovc",
					      MFD_CLOEXEC | MFD_ALLOW_SEALING) :
				 eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
		if (fds[i] < 0)
			return false;
	}
	if (fcntl(fds[MEMORY_FD_RINGS], F_ADD_SEALS,
		  F_SEAL_SHRINK | F_SEAL_SEAL) ||
	    epoll_ctl(client->epoll, EPOLL_CTL_ADD, fds[MEMORY_FD_KICK], &kick))
		return false;

	mapping = mmap(NULL, map_size, PROT_READ | PROT_WRITE, MAP_SHARED,
		       fds[MEMORY_FD_RINGS], 0);
	if (mapping == MAP_FAILED)
		return false;
	client->shared = mapping;
	client->map_size = map_size;
	return true;
}

void *client_share(void *file, u32 offset, u32 size)
{
	struct client *client = file;

	if ((offset || make_rings(client, (size_t)size + client->pool_limit)) &&
	    !TEMP_FAILURE_RETRY(
		    fallocate(client->fds[MEMORY_FD_RINGS], 0, offset, size)))
		return (u8 *)client->shared + offset;

	riovc_endpoint_explain(
		client->endpoint,
		errno == EMFILE ?
			"the in-memory fabric is out of descriptors; see ulimit -Hn" :
			"the in-memory fabric cannot get more shared memory");
	if (!offset)
		release_rings(client);
	return NULL;
}

/* It all goes at once, in client_close(). */
void client_unshare(void *file, void *memory, u32 size)
{
}

void clients_kick(struct fabric *fabric)
{
	struct client *client;

	list_for_each_entry(client, &fabric->clients, node)
		if (client->shared && !READ_ONCE(client->shared->tx_idle))
			riovc_endpoint_kick(client->endpoint);
}

void client_notify(void *file)
{
	struct client *client = file;

	if (client->shared && list_empty(&client->waking))
		list_add_tail(&client->waking, &client->fabric->waking);
}

static void wake(const struct client *client)
{
	u32 *sleeping = &client->shared->sleeping;
	u32 sleepers;

	/* Read the rings after the bits, which a sleeper sets last. */
	if (!smp_load_acquire(sleeping) ||
	    !riovc_endpoint_ready(client->endpoint))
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

	/* Pairs with the client's, between its bit and the rings. */
	smp_mb();
	list_for_each_entry_safe(client, next, &fabric->waking, waking) {
		list_del_init(&client->waking);
		wake(client);
	}
}
