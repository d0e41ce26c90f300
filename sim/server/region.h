/* SPDX-License-Identifier: MIT */
/* The regions of the in-memory fabric's clients. */
#ifndef RIOVC_SERVER_REGION_H
#define RIOVC_SERVER_REGION_H

#include "sim/server/client.h"

/* A new memfd of @size bytes, mapped for @map_size. NULL, and errno, if not. */
void *memfd_map(size_t size, size_t map_size, int *fd);

/* For struct board_ops. */
void *regions_allocate(size_t size);
bool regions_copy_user(const struct board_file *file, u64 address, void *data,
		       u32 length, bool store);
int regions_expose(void *file, u32 handle, struct riovc_memory *memory,
		   u32 offset, u32 size);
void regions_conceal(void *file, u32 handle);
void regions_send_mport_stores(void *host);

/* Hand queued stores to the model. */
void regions_send_stores(struct client *client);
void regions_send_all_stores(struct fabric *fabric);
/* Bring the clients' memory_control.ways up to date. */
void regions_publish(struct fabric *fabric);

/* MEMORY_REGION, MEMORY_ALIAS or MEMORY_FETCH. On failure *@why is set. */
int regions_answer(struct client *client, struct memory_message *message,
		   const char **why);

#endif
