// SPDX-License-Identifier: MIT
/* The far end of a link test: its memory, or else a program that echoes. */
#include <stdlib.h>

#include "tools/common/message.h"
#include "tools/common/signals.h"
#include "tools/rioctl/link_test.h"

#define CHANNEL "link-test"
#define TIMEOUT_MS 30000
#define OUTBOUND_SIZE_MIN (32U << 10)
/* Memory that this sets up lies here, or else a few steps further on. */
#define SERVED_FIRST 0xe0000000ULL
#define SERVED_STEP 0x1000000
#define SERVED_TRIES 8

static u64 window_around(u64 address, u64 length)
{
	u64 size = OUTBOUND_SIZE_MIN;

	while (address % size + length > size)
		size *= 2;
	return size;
}

static int offer_memory(struct remote *remote, const struct local_mport *far)
{
	struct riovc_mem *mem;
	int error = riovc_raw_open(far->number, &remote->server);

	for (u64 i = 0; remote->server && i < SERVED_TRIES; i++) {
		remote->address = SERVED_FIRST + i * SERVED_STEP;
		error = riovc_mem_inbound(remote->server, remote->address,
					  window_around(0, remote->size), &mem);
		if (error != -EBUSY && error != -EADDRINUSE)
			break;
	}
	if (error)
		return complain(STATUS_FAILED, "cannot set up memory on %s: %s",
				far->name, riovc_last_error());
	return STATUS_DONE;
}

static int open_window(struct remote *remote)
{
	const u64 size = window_around(remote->address, remote->size);

	remote->window_offset = remote->address % size;
	if (size > SERVED_STEP)
		return complain(
			STATUS_USAGE,
			"no window spans that memory; make --address a multiple of --size");
	return rule_status(
		riovc_mem_outbound(remote->peer.raw, remote->peer.id,
				   remote->address - remote->window_offset,
				   size, &remote->window));
}

static bool stop_echo;

/* Returns 0 once the peer has finished, or a negative errno. */
static int echo(struct riovc_channel *channel)
{
	int error = 0;

	while (!error && !READ_ONCE(stop_echo)) {
		struct riovc_buf *buf;

		error = riovc_recv_buf(channel, &buf, TICK_MS);
		if (error == -ETIMEDOUT)
			error = 0;
		else if (!error)
			error = riovc_send_buf(channel, buf, TIMEOUT_MS);
	}
	return error == -EPIPE ? 0 : error;
}

static void *echo_thread(void *channel)
{
	echo(channel);
	return NULL;
}

int remote_serve(const char *peer)
{
	struct channel_end end;
	int status = channel_end_open(&end, CHANNEL, peer, "link test");

	if (status)
		return status;
	status = channel_wait(&end) ?: library_status(echo(end.channel));
	channel_end_free(&end);
	return status;
}

static int start_echo(struct remote *remote, const struct local_mport *far)
{
	const struct local_mport *near = target.local;
	char *id = format_text("%d", near->id);
	int status;

	target.local = far;
	status = channel_end_open(&remote->far_end, CHANNEL, id, "link test");
	target.local = near;
	free(id);
	if (status)
		return status;
	remote->echoing = !pthread_create(&remote->echoer, NULL, echo_thread,
					  remote->far_end.channel);
	if (remote->echoing)
		return STATUS_DONE;
	channel_end_free(&remote->far_end);
	return complain(STATUS_FAILED, "cannot start a thread for %s",
			far->name);
}

static int is_served(const struct riovc_channel_info *info, void *unused)
{
	return !strcmp(info->name, CHANNEL);
}

static int open_channel(struct remote *remote, const struct local_mport *far)
{
	int status;

	if (target.local->id < 0)
		return complain(STATUS_FAILED,
				"%s has no id; use 'rioctl mport set --id'",
				target.local->name);
	status = channel_end_open(&remote->end, CHANNEL, remote->peer.name,
				  "link test --serve");
	if (status) {
		remote->end.context = NULL;
		return status;
	}
	if (far && !riovc_list_channels((int)far->index, is_served, NULL))
		status = start_echo(remote, far);
	return status ?: channel_wait(&remote->end);
}

static enum method best_method(const struct remote *remote, bool has_memory)
{
	const unsigned int services = riovc_raw_services(remote->peer.raw);

	if (has_memory && services & RIOVC_SERVICE_DMA)
		return METHOD_DMA;
	if (has_memory && services & RIOVC_SERVICE_OUTBOUND)
		return METHOD_WINDOW;
	return METHOD_CHANNEL;
}

int remote_open(struct remote *remote)
{
	const struct local_mport *far = target_mport_by_id(remote->peer.id);
	const struct plan_node *node =
		target.plan ? plan_node_by_id(target.plan, remote->peer.id) :
			      NULL;
	const bool given = remote->address != UNSET;
	int status = raw_open(&remote->peer);

	if (status)
		return status;
	if (remote->method == METHOD_AUTO)
		remote->method = best_method(remote, given || far);
	if (given && remote->method == METHOD_CHANNEL)
		return complain(
			STATUS_USAGE,
			"--address needs DMA or an outbound window; by a channel, %s can test only the way to a node that runs Linux",
			target.local->name);
	if (remote->method == METHOD_CHANNEL && (!node || node->mport >= 0))
		return open_channel(remote, far);
	if (!given && !far)
		return complain(
			STATUS_USAGE,
			"give the --address of memory that %s can spare, which is overwritten",
			remote->peer.name);

	status = given ? raw_check_span(remote->address, remote->size) :
			 offer_memory(remote, far);
	if (!status && remote->method == METHOD_WINDOW)
		status = open_window(remote);
	return status;
}

void remote_close(struct remote *remote)
{
	if (remote->end.context) {
		if (remote->end.connected)
			riovc_shutdown(remote->end.channel,
				       channel_peer_timeout());
		channel_end_free(&remote->end);
	}
	if (remote->echoing) {
		/* Over a broken link, it has not heard of the end. */
		WRITE_ONCE(stop_echo, true);
		pthread_join(remote->echoer, NULL);
		channel_end_free(&remote->far_end);
	}
	riovc_raw_close(remote->peer.raw);
	riovc_raw_close(remote->server);
}

static u8 *mapped(const struct remote *remote)
{
	return (u8 *)riovc_mem_data(remote->window) + remote->window_offset;
}

int remote_write(const struct remote *remote, const u8 *data, size_t length)
{
	if (remote->method == METHOD_DMA)
		return riovc_raw_write(remote->peer.raw, remote->peer.id,
				       remote->address, data, length, 0,
				       TIMEOUT_MS);
	if (remote->method == METHOD_CHANNEL)
		return riovc_send(remote->end.channel, data, length,
				  TIMEOUT_MS);
	memcpy(mapped(remote), data, length);
	return riovc_mem_flush(remote->window, remote->window_offset, length);
}

int remote_read(const struct remote *remote, u8 *data, size_t length)
{
	ssize_t result;

	if (remote->method == METHOD_DMA)
		return riovc_raw_read(remote->peer.raw, remote->peer.id,
				      remote->address, data, length, 0,
				      TIMEOUT_MS);
	if (remote->method == METHOD_CHANNEL) {
		result = riovc_recv(remote->end.channel, data, length,
				    TIMEOUT_MS);
		return (int)min_t(ssize_t, result, 0);
	}
	result = riovc_mem_refresh(remote->window, remote->window_offset,
				   length);
	if (!result)
		memcpy(data, mapped(remote), length);
	return (int)result;
}
