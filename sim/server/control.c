// SPDX-License-Identifier: MIT
/* Steering the fabric from a program that runs under it. */
#include "lib/port/memory_socket.h"
#include "sim/server/server.h"

bool server_present(void)
{
	char path[PATH_MAX];

	return memory_locate(path, sizeof(path));
}

int server_control(struct model_request *request)
{
	struct memory_message message = { .type = MEMORY_CONTROL };
	int error;

	memcpy(message.data, request, sizeof(*request));
	error = memory_ask(&message);
	memcpy(request, message.data, sizeof(*request));
	snprintf(request->why, sizeof(request->why), "%.*s",
		 (int)sizeof(request->why) - 1, message.why);
	return error;
}
