/* SPDX-License-Identifier: MIT */
/* A connection to the fabric: what an open file is to riovc.ko. */
#ifndef RIOVC_SERVER_CLIENT_H
#define RIOVC_SERVER_CLIENT_H

#include "lib/port/memory_control.h"
#include "lib/port/memory_socket.h"
#include "sim/server/fabric.h"

/* What an epoll event points to. */
enum source {
	SOURCE_LISTENER,
	SOURCE_SIGNALS,
	SOURCE_TIMER,
	SOURCE_SOCKET,
	SOURCE_KICK,
};

struct client {
	struct fabric *fabric;
	struct list_head node;
	struct list_head waking;
	struct list_head
		storing; /* in its mport's, once it has a peer's memory */
	struct board_file file; /* has an endpoint after MEMORY_OPEN */
	struct fabric_mport *mport;
	struct memory_control *control; /* after MEMORY_ATTACH */
	struct exposure **exposures; /* by index, once there is one */
	u32 stores_taken;
	struct riovc_shared *shared; /* after RIOVC_IOC_SETUP */
	size_t map_size;
	u32 pool_limit; /* that the RIOVC_IOC_SETUP under way asks for */
	enum source on_socket;
	enum source on_kick;
	int epoll;
	int socket;
	int fds[MEMORY_FDS];
	int rings;
	int answer_fd; /* to go with the answer under way, or -1 */
	bool monitor; /* after MEMORY_MONITOR */
};

static inline struct client *client_of(void *file)
{
	return container_of(file, struct client, file);
}

/* Takes over @socket, and adds it to @epoll. */
void client_create(struct fabric *fabric, int epoll, int socket);
/* Make its control memory and eventfds, unless it has them. */
int client_attach(struct client *client);
/* Do what its control memory asks for. */
void client_attend(struct client *client);
/* Answer one request. Returns false if the client is to be closed. */
bool client_serve(struct client *client);
/* No event of the client may still be waiting to be handled. */
void client_close(struct client *client);

void clients_close(struct fabric *fabric);
void clients_kick(struct fabric *fabric);
void clients_announce(struct fabric *fabric,
		      const struct riovc_link_event *event);
/* Wake those that were notified, if they sleep. */
void clients_wake(struct fabric *fabric);

/* For struct board_ops. */
void *client_share(void *file, u32 offset, u32 size);
void client_unshare(void *file, void *memory, u32 size);
void client_notify(void *file);
void client_retire(void *file);

/* Why a descriptor or shared memory could not be had, by errno. */
const char *client_shortage(void);

/* Turn a request, of any content, into its answer. Returns the status. */
int request_answer(struct client *client, struct memory_message *message);

#endif
