// SPDX-License-Identifier: MIT
/* The far side of `rioctl perf`. */
#include "tools/common/message.h"
#include "tools/rioctl/pattern.h"
#include "tools/rioctl/perf.h"

/* Each of these returns the number of wrong messages, or a negative errno. */

static s64 echo(struct riovc_channel *channel, u32 count)
{
	for (u32 number = 0; number < count; number++) {
		struct riovc_buf *buf;
		int error = riovc_recv_buf(channel, &buf, RIOVC_FOREVER);

		if (!error)
			error = riovc_send_buf(channel, buf, RIOVC_FOREVER);
		if (error)
			return error;
	}
	/* The client checks the echoes, outside the time that it measures. */
	return 0;
}

static s64 absorb(struct riovc_channel *channel, u32 size, u32 count)
{
	struct riovc_buf *bufs[CHANNEL_BATCH_MAX];
	s64 wrong = 0;

	for (u32 number = 0; number < count;) {
		const int received = riovc_recv_batch(channel, bufs,
						      min_t(u32, count - number,
							    ARRAY_SIZE(bufs)),
						      RIOVC_FOREVER);

		if (received < 0)
			return received;
		for (int i = 0; i < received; i++)
			wrong += !pattern_matches(bufs[i], number++, size);
		riovc_release_batch(bufs, received);
	}
	return wrong;
}

static int read_request(struct channel_end *end, struct perf_request *request)
{
	const ssize_t length = riovc_recv(end->channel, request,
					  sizeof(*request), RIOVC_FOREVER);

	if (length < 0 && length != -EMSGSIZE)
		return library_status((int)length);
	if (length == sizeof(*request) &&
	    be32_to_cpu(request->magic) == PERF_MAGIC &&
	    (be32_to_cpu(request->test) == PERF_LATENCY ||
	     be32_to_cpu(request->test) == PERF_BANDWIDTH))
		return STATUS_DONE;
	return complain(STATUS_FAILED,
			"'%s': %s is not running 'rioctl perf lat' or 'bw'",
			end->name, end->peer_label);
}

static int serve(struct channel_end *end)
{
	struct perf_request request;
	struct perf_verdict verdict;
	int status = channel_wait(end) ?: read_request(end, &request);
	s64 wrong;

	if (status)
		return status;
	if (be32_to_cpu(request.test) == PERF_LATENCY)
		wrong = echo(end->channel, be32_to_cpu(request.count));
	else
		wrong = absorb(end->channel, be32_to_cpu(request.size),
			       be32_to_cpu(request.count));
	if (wrong < 0)
		return library_status((int)wrong);

	verdict.wrong_messages = cpu_to_be32(wrong);
	status = library_status(riovc_send(end->channel, &verdict,
					   sizeof(verdict), RIOVC_FOREVER));
	if (!status)
		status = library_status(
			riovc_shutdown(end->channel, RIOVC_FOREVER));
	if (!status && wrong)
		return complain(STATUS_FAILED, "%u messages had wrong data",
				(u32)wrong);
	return status;
}

int perf_serve(const char *name, const char *peer)
{
	struct channel_end end;
	int status = channel_end_open(&end, name, peer, "perf lat|bw");

	if (status)
		return status;
	status = serve(&end);
	channel_end_free(&end);
	return status;
}
