// SPDX-License-Identifier: MIT
/*
 * Guest instructions for 64-byte messages between mports 0 and 1, through
 * libriovc or through the kernel's rio_cm. Run in a guest with --icount, where
 * a nanosecond is an instruction. One process plays each end.
 */
#include <err.h>
#include <inttypes.h>
#include <riovc/riovc.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <common/base.h>

#include "bench/icount.h"
#include "selftests/guest/intree_cm.h"

#define WORDS 8
#define BATCH 32
#define CM_NUMBER 100
#define CM_CREDIT (CM_QUEUE / 2)
#define CONNECT_MS 10000

/* Multiples of BATCH and CM_CREDIT. */
#define ROUND_TRIPS 4096
#define STREAMED 32768
#define WARM_UP 1024

enum side {
	NEAR,
	FAR
};

struct payload {
	uint64_t words[WORDS];
} __attribute__((packed));

struct cm_message {
	uint8_t header[CM_HEADER_SIZE];
	struct payload payload;
};

struct end {
	enum side side;
	struct cm_channel cm;
	struct riovc_context *context;
	struct riovc_channel *channel;
};

struct stack {
	void (*prepare)(struct end *end);
	void (*connect)(struct end *end);
	void (*send)(struct end *end, uint64_t number);
	void (*receive)(struct end *end, uint64_t number);
};

struct workload {
	const char *name;
	const struct stack *stack;
	unsigned int count;
	/* The near side returns once the far side has checked everything. */
	void (*run[2])(const struct stack *stack, struct end *end,
		       unsigned int count);
};

static void fill(struct payload *payload, uint64_t number)
{
	for (unsigned int i = 0; i < WORDS; i++)
		payload->words[i] = number * WORDS + i;
}

static void check(const struct payload *payload, size_t length, uint64_t number)
{
	uint64_t wrong = length ^ sizeof(*payload);

	for (unsigned int i = 0; i < WORDS; i++)
		wrong |= payload->words[i] ^ (number * WORDS + i);
	if (wrong)
		errx(2, "message %" PRIu64 " is lost or damaged", number);
}

static long must(long result)
{
	if (result < 0)
		errx(2, "%s: %s", strerror(-result), riovc_last_error());
	return result;
}

static void ours_prepare(struct end *end)
{
	must(riovc_context_new(&end->context, end->side == NEAR ? "0" : "1",
			       NULL));
}

/* rio-scan numbers the two nodes as their mports. */
static void ours_connect(struct end *end)
{
	must(riovc_open(end->context, "bench", !end->side, NULL,
			&end->channel));
	must(riovc_wait_connected(end->channel, CONNECT_MS));
}

static void ours_send(struct end *end, uint64_t number)
{
	struct payload payload;

	fill(&payload, number);
	must(riovc_send(end->channel, &payload, sizeof(payload),
			RIOVC_FOREVER));
}

static void ours_receive(struct end *end, uint64_t number)
{
	struct payload payload;
	const size_t length = must(riovc_recv(end->channel, &payload,
					      sizeof(payload), RIOVC_FOREVER));

	check(&payload, length, number);
}

static void cm_must(int error)
{
	if (error)
		errx(2, "rio_cm: %s", strerror(-error));
}

static void peer_prepare(struct end *end)
{
	cm_must(cm_create(&end->cm, end->side == FAR ? CM_NUMBER : 0));
	if (end->side == FAR)
		cm_must(cm_listen(&end->cm, FAR));
}

static void peer_connect(struct end *end)
{
	cm_must(end->side == FAR ? cm_accept(&end->cm, CONNECT_MS) :
				   cm_connect(&end->cm, NEAR, FAR, CM_NUMBER));
}

static void peer_send(struct end *end, uint64_t number)
{
	struct cm_message message;
	int error;

	fill(&message.payload, number);
	while ((error = cm_send(&end->cm, &message, sizeof(message))) == -EBUSY)
		sched_yield();
	cm_must(error);
}

/* With no time-out, which would cost it a timer for each wait. */
static void peer_receive(struct end *end, uint64_t number)
{
	struct cm_message message;

	cm_must(cm_receive(&end->cm, &message, sizeof(message), 0));
	check(&message.payload, sizeof(message.payload), number);
}

static void request(const struct stack *stack, struct end *end,
		    unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		stack->send(end, i);
		stack->receive(end, ~i);
	}
}

static void reply(const struct stack *stack, struct end *end,
		  unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		stack->receive(end, i);
		stack->send(end, ~i);
	}
}

static void write_singly(const struct stack *stack, struct end *end,
			 unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		stack->send(end, i);
	stack->receive(end, count);
}

static void read_singly(const struct stack *stack, struct end *end,
			unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		stack->receive(end, i);
	stack->send(end, count);
}

static void write_batches(const struct stack *stack, struct end *end,
			  unsigned int count)
{
	struct riovc_buf *bufs[BATCH];

	for (unsigned int done = 0; done < count;) {
		const int batch = must(riovc_alloc_batch(
			end->channel, sizeof(struct payload), bufs,
			min_t(unsigned int, BATCH, count - done),
			RIOVC_FOREVER));

		for (int i = 0; i < batch; i++)
			fill(riovc_buf_data(bufs[i]), done++);
		for (int sent = 0; sent < batch;)
			sent += must(riovc_send_batch(end->channel, bufs + sent,
						      batch - sent,
						      RIOVC_FOREVER));
	}
	stack->receive(end, count);
}

static void read_batches(const struct stack *stack, struct end *end,
			 unsigned int count)
{
	struct riovc_buf *bufs[BATCH];

	for (unsigned int done = 0; done < count;) {
		const int batch = must(riovc_recv_batch(end->channel, bufs,
							BATCH, RIOVC_FOREVER));

		for (int i = 0; i < batch; i++)
			check(riovc_buf_data(bufs[i]),
			      riovc_buf_length(bufs[i]), done++);
		riovc_release_batch(bufs, batch);
	}
	stack->send(end, count);
}

/* rio_cm has no flow control, so the reader reports each half of its queue. */
static void write_paced(const struct stack *stack, struct end *end,
			unsigned int count)
{
	unsigned int sent = 0, read = 0;

	while (read < count) {
		while (sent < count && sent - read < CM_QUEUE)
			stack->send(end, sent++);
		read += CM_CREDIT;
		stack->receive(end, read);
	}
}

static void read_paced(const struct stack *stack, struct end *end,
		       unsigned int count)
{
	for (unsigned int read = 0; read < count;) {
		stack->receive(end, read++);
		if (read % CM_CREDIT == 0)
			stack->send(end, read);
	}
}

static const struct stack ours = { ours_prepare, ours_connect, ours_send,
				   ours_receive };
static const struct stack peer = { peer_prepare, peer_connect, peer_send,
				   peer_receive };

static const struct workload workloads[] = {
	{ "riovc-rtt", &ours, ROUND_TRIPS, { request, reply } },
	{ "riovc-stream", &ours, STREAMED, { write_batches, read_batches } },
	{ "riovc-stream-copy", &ours, STREAMED, { write_singly, read_singly } },
	{ "rio_cm-rtt", &peer, ROUND_TRIPS, { request, reply } },
	{ "rio_cm-stream", &peer, STREAMED, { write_paced, read_paced } },
};

struct pass {
	const struct workload *workload;
	struct end end;
	unsigned int count;
};

static void run(void *context)
{
	struct pass *pass = context;
	const struct workload *workload = pass->workload;

	workload->run[pass->end.side](workload->stack, &pass->end, pass->count);
}

static void play(const struct workload *workload, enum side side, int partner)
{
	struct pass pass = { workload, { .side = side }, WARM_UP };
	char token = 0;

	workload->stack->prepare(&pass.end);
	if (write(partner, &token, 1) != 1 || read(partner, &token, 1) != 1)
		errx(2, "the other end did not start");
	workload->stack->connect(&pass.end);

	run(&pass);
	pass.count = workload->count;
	if (side == NEAR) {
		icount_report(workload->name, run, &pass, pass.count);
		return;
	}
	run(&pass);
	run(&pass);
	/* Our last message may still be on its way. */
	if (read(partner, &token, 1) < 0)
		err(2, "read");
}

static const struct workload *find_workload(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(workloads); i++)
		if (!strcmp(name, workloads[i].name))
			return &workloads[i];
	errx(1, "there is no workload '%s'", name);
}

int main(int argc, char **argv)
{
	const struct workload *workload;
	int pair[2], status;
	enum side side;
	pid_t far;

	if (argc != 2)
		errx(1, "usage: mbox WORKLOAD");
	workload = find_workload(argv[1]);
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair))
		err(2, "socketpair");
	far = fork();
	if (far < 0)
		err(2, "fork");

	side = far ? NEAR : FAR;
	close(pair[!side]);
	play(workload, side, pair[side]);
	close(pair[side]);
	if (far && (waitpid(far, &status, 0) != far || status))
		errx(2, "the far end failed");
	return 0;
}
