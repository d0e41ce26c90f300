// SPDX-License-Identifier: MIT
/* One end at a time: its application, its inputs and its outputs. */
#include <stdio.h>

#include "kernel/core/internal.h"
#include "lib/api/context.h"
#include "selftests/support/virtual_search.h"

#define FROZEN NSEC_PER_SEC
/* Of a frame's bytes. The rest of a longer one is zero. */
#define FRAME_HEAD 96
#define HISTORY_MAX 1024

struct frame {
	u8 head[FRAME_HEAD];
	u32 length;
};

struct state {
	XXH128_hash_t hash;
	struct view view;
	u32 side;
	u32 parent;
	u32 input;
};

struct edge {
	u32 key[2]; /* a state and an input */
	struct step step;
};

static struct {
	const struct scenario *scenario;
	struct virtual_rig *rig;
	struct riovc_options *options;
	struct riovc_core_ops core_ops;
	struct port_ops port_ops;
	struct end ends[2];
	struct end *end; /* that is being run */
	struct step step;
	u32 output_count;
	struct index frames, states, edges;
} lab = {
	.frames = INDEX_OF(struct frame, struct frame),
	.states = INDEX_OF(XXH128_hash_t, struct state),
	.edges = INDEX_OF(u32[2], struct edge),
};

static void require(bool condition, const char *wrong)
{
	if (!condition && !lab.step.wrong)
		lab.step.wrong = wrong;
}

static u64 frozen_clock(struct port *port)
{
	return FROZEN;
}

static u32 next_token(void *host)
{
	return (2 * ++lab.end->tokens + lab.end->side) * 0x00010001;
}

/* Each frame of a message meets a fate of its own. */
static bool capture(void *user, const struct model_message *message)
{
	const u8 *bytes = message->data;
	u16 flags;

	do {
		struct frame frame = {};

		flags = bytes[0] << 8 | bytes[1];
		frame.length = sizeof(struct wire_header) +
			       ALIGN(flags & WIRE_LENGTH, WIRE_ALIGN) +
			       (flags & WIRE_ACK ? RIOVC_ACK_SIZE : 0);
		memcpy(frame.head, bytes, min_t(u32, frame.length, FRAME_HEAD));
		frame.head[0] &= ~(WIRE_CHAIN >> 8);
		bytes += frame.length;
		/* The drivers stay aware of each other. */
		if (flags & WIRE_CONTROL &&
		    (frame.head[2] == RIOVC_FRAME_HELLO ||
		     frame.head[2] == RIOVC_FRAME_NUDGE))
			return true;
		require(lab.output_count < OUTPUTS_MAX, "a flood of frames");
		if (lab.output_count < OUTPUTS_MAX)
			lab.step.outputs[lab.output_count++] =
				INPUT_FRAME + index_find(&lab.frames, &frame);
	} while (flags & WIRE_CHAIN);
	return false;
}

static void inject(struct end *end, u32 input)
{
	const struct frame *frame = index_at(&lab.frames, input - INPUT_FRAME);
	static struct virtual_copy copy;

	copy.message = end->envelope;
	copy.message.length = frame->length;
	memcpy(copy.bytes, frame->head, FRAME_HEAD);
	require(!virtual_deliver(lab.rig, &copy), "a mailbox that is shut");
	virtual_run(lab.rig, 1);
}

static u8 numbers(u32 first, u32 end)
{
	return BIT(end) - BIT(first);
}

static void open_channel(struct end *end)
{
	const u32 side = end->side;
	const int peer = side && lab.scenario->any_peer ? RIOVC_PEER_ANY :
							  (int)!side;

	require(!riovc_open(end->process->context, "s", peer, lab.options,
			    &end->channel),
		"an open that failed");
	end->view.born_at = end->view.sent;
	end->view.reported = end->view.sent;
	end->view.fresh = true;
}

/* To the driver, this is the same as the death of its process. */
static void drop_channel(struct end *end)
{
	struct riovc_context *context = end->process->context;

	context_enter(context, RIOVC_NOWAIT);
	if (end->channel)
		channel_close(end->channel);
	links_free(context->endpoints[0]);
	context_leave(context);
	end->channel = NULL;
	end->view.next = 0;
	end->view.mark_due = false;
	end->view.drained = false;
	end->view.shutting = false;
}

static void note_report(struct end *end, bool in_doubt)
{
	struct view *view = &end->view;
	uint64_t first = view->sent - view->born_at, count = 0;

	if (in_doubt)
		riovc_in_doubt(end->channel, &first, &count);
	first += view->born_at;
	require(first >= view->reported && first + count == view->sent,
		"a wrong range in doubt");
	view->confirmed |= numbers(view->reported, first);
	view->reported = view->sent;
}

static void note_reset(struct end *end)
{
	note_report(end, true);
	end->view.resets++;
	end->view.fresh = true;
}

static u32 length_of(u32 number)
{
	return !number && lab.scenario->long_first ? RIOVC_PAYLOAD_MAX + 1 : 2;
}

static void send_one(struct end *end)
{
	static u8 message[RIOVC_PAYLOAD_MAX + 1];
	struct view *view = &end->view;
	int error;

	message[0] = view->sent;
	message[1] = view->fresh;
	error = riovc_send(end->channel, message, length_of(view->sent),
			   RIOVC_NOWAIT);
	if (!error) {
		view->sent++;
		view->fresh = false;
	} else if (error == -ECONNRESET) {
		note_reset(end);
		view->mark_due = !list_empty(&end->channel->receiver.ready);
		view->next = view->mark_due ? view->next : 0;
	}
}

static void receive_one(struct end *end)
{
	static u8 message[RIOVC_PAYLOAD_MAX + 1];
	struct view *view = &end->view;
	const ssize_t length = riovc_recv(end->channel, message,
					  sizeof(message), RIOVC_NOWAIT);

	if (length >= 0) {
		require(length == (ssize_t)length_of(message[0]),
			"a damaged message");
		require(BIT(message[0]) > view->read, "a message read twice");
		require(message[1] ? !view->next : message[0] == view->next,
			"a message out of order");
		view->read |= BIT(message[0]);
		view->next = message[0] + 1;
	} else if (length == -ECONNRESET) {
		if (!view->mark_due)
			note_reset(end);
		view->mark_due = false;
		view->next = 0;
	} else if (length == -EPIPE) {
		view->drained = true;
	}
}

static void close_channel(struct end *end)
{
	const int result = riovc_shutdown(end->channel, RIOVC_NOWAIT);

	end->view.shutting = true;
	if (result == -EAGAIN)
		return;
	note_report(end, result);
	drop_channel(end);
	end->view.done = true;
}

static void fire(struct end *end, struct timer *timer, u64 *deadline)
{
	if (*deadline == PORT_NEVER)
		return;
	require(timer->due <= *deadline, "a deadline with no timer");
	if (deadline != &timer->due)
		*deadline = FROZEN;
	timer_by(&end->channel->engine->timers, timer, FROZEN);
}

static void apply_to_channel(struct end *end, u32 input)
{
	struct riovc_channel *channel = end->channel;
	struct link *link = channel->flow.link;

	switch (input) {
	case INPUT_SEND:
		send_one(end);
		break;
	case INPUT_RECEIVE:
		receive_one(end);
		break;
	case INPUT_CLOSE:
		close_channel(end);
		break;
	case INPUT_RETRY_TIMER:
		fire(end, &channel->timer, &channel->retry_at);
		break;
	case INPUT_POLL_TIMER:
		fire(end, &channel->timer, &channel->sender.poll_at);
		break;
	case INPUT_ACK_TIMER:
		fire(end, &channel->timer, &channel->acker.ack_at);
		break;
	case INPUT_SILENCE:
		link->silence = channel->engine->peer_timeout;
		fallthrough;
	case INPUT_PROBE_TIMER:
		fire(end, &link->timer, &link->timer.due);
		break;
	case INPUT_RESTART:
		drop_channel(end);
		break;
	}
}

static void check_room(struct end *end)
{
	const struct riovc_channel *channel = end->channel;
	const struct riovc_buf *buf;
	u32 waiting = 0;

	list_for_each_entry(buf, &channel->receiver.ready, node) {
		end->view.arrived |= BIT(buf->cluster->data[0]);
		waiting++;
	}
	list_for_each_entry(buf, &channel->receiver.early, node)
		waiting++;
	require(waiting <= lab.scenario->window,
		"an overrun: more than a window waits");
	require(!channel->stats[RIOVC_STAT_DROPS_INVALID],
		"an overrun: a frame without credit, or that makes no sense");
}

static void apply(struct end *end, u32 input)
{
	struct riovc_event event;

	lab.step = (struct step){};
	lab.output_count = 0;
	if (input >= INPUT_FRAME)
		inject(end, input);
	else if (input == INPUT_OPEN)
		open_channel(end);
	else
		apply_to_channel(end, input);
	riovc_poll(end->process->context, &event, 0, RIOVC_NOWAIT);
	virtual_run(lab.rig, 1);

	end->view.open = end->channel;
	end->view.connected = end->channel && end->channel->connected;
	if (!end->channel)
		return;
	check_room(end);
	end_forget_time(end);
}

static u32 identify(const struct end *end, u32 parent, u32 input)
{
	const u32 known = lab.states.count;
	const XXH128_hash_t hash = end_fingerprint(end);
	const u32 number = index_find(&lab.states, &hash);

	if (number == known)
		*(struct state *)index_at(&lab.states, number) = (struct state){
			hash, end->view, end->side, parent, input
		};
	return number;
}

static void rewind_end(struct end *end)
{
	drop_channel(end);
	virtual_run(lab.rig, 1);
	end->view = (struct view){};
	end->tokens = 0;
	end->state = end->side;
	riovc_peer_get(end->core, !end->side)->generation = 0;
}

static void replay(struct end *end, u32 number)
{
	u32 inputs[HISTORY_MAX], count = 0, at = number;

	while (at != end->state && at != end->side) {
		const struct state *state = index_at(&lab.states, at);

		if (count == HISTORY_MAX)
			virtual_fail(lab.rig, "an end's states have no end");
		inputs[count++] = state->input;
		at = state->parent;
	}
	if (at != end->state)
		rewind_end(end);
	while (count--)
		apply(end, inputs[count]);
	end->state = number;
}

static bool can_take(const struct state *state, u32 input)
{
	const struct view *view = &state->view;
	const bool sent_all = view->sent == lab.scenario->messages[state->side];

	switch (input) {
	case INPUT_OPEN:
		return !view->open && !view->done;
	case INPUT_SEND:
		return view->open && !view->shutting && !sent_all;
	case INPUT_RECEIVE:
		return view->open && !view->shutting && !view->drained;
	case INPUT_CLOSE:
		return view->shutting || view->drained ||
		       (lab.scenario->closes[state->side] && sent_all &&
			view->connected);
	case INPUT_SILENCE:
	case INPUT_PROBE_TIMER:
		return view->connected;
	default:
		return view->open || input >= INPUT_FRAME;
	}
}

static struct step try_step(u32 number, u32 input)
{
	const struct state *state = index_at(&lab.states, number);
	struct end *end = &lab.ends[state->side];

	lab.end = end;
	if (end->state != number) {
		replay(end, number);
		if (identify(end, 0, 0) != number)
			virtual_fail(lab.rig, "a replay went astray");
	}
	apply(end, input);
	end->state = identify(end, number, input);
	lab.step.state = end->state;
	return lab.step;
}

struct step end_step(u32 state, u32 input)
{
	const u32 key[] = { state, input }, known = lab.edges.count;
	struct edge *edge;
	u32 number;

	if (!can_take(index_at(&lab.states, state), input))
		return (struct step){ .state = state };
	number = index_find(&lab.edges, key);
	edge = index_at(&lab.edges, number);
	if (number == known)
		edge->step = try_step(state, input);
	return edge->step;
}

struct view end_view(u32 state)
{
	return ((const struct state *)index_at(&lab.states, state))->view;
}

u32 ends_state_count(void)
{
	return lab.states.count;
}

bool input_is_reply(u32 input)
{
	const struct frame *frame = index_at(&lab.frames, input - INPUT_FRAME);

	return frame->head[0] & (WIRE_CONTROL >> 8) &&
	       frame->head[2] == RIOVC_FRAME_REPLY;
}

const char *input_name(u32 input)
{
	static const char *const names[] = {
		"open",	       "send",	     "receive",	  "close",
		"retry timer", "poll timer", "ACK timer", "probe timer",
		"restart",     "silence",
	};
	static char text[2 * FRAME_HEAD + 1];
	const struct frame *frame;

	if (input < INPUT_FRAME)
		return names[input];
	frame = index_at(&lab.frames, input - INPUT_FRAME);
	for (size_t i = 0; i < min_t(u32, frame->length, 32); i++)
		sprintf(text + 2 * i, "%02x", frame->head[i]);
	return text;
}

static bool note_envelope(void *user, const struct model_message *message)
{
	lab.ends[message->to].envelope = *message;
	return true;
}

/* So that the drivers know of each other. */
static void introduce(void)
{
	virtual_tap(lab.rig, note_envelope, NULL);
	for (u32 side = 0; side < 2; side++)
		open_channel(&lab.ends[side]);
	if (riovc_wait_connected(lab.ends[0].channel, 1000))
		virtual_fail(lab.rig, "%s", riovc_last_error());
	virtual_run(lab.rig, NSEC_PER_MSEC);
	virtual_tap(lab.rig, capture, NULL);
}

static void take_over(struct end *end)
{
	struct port *port = end->process->context->endpoints[0]->port;

	end->process->stopped = true;
	lab.port_ops = *port->ops;
	lab.port_ops.now = frozen_clock;
	port->ops = &lab.port_ops;
	lab.core_ops = *end->core->ops;
	lab.core_ops.random = next_token;
	end->core->ops = &lab.core_ops;
	rewind_end(end);
	identify(end, 0, 0);
}

void ends_create(const struct scenario *scenario)
{
	static const char *const names[] = { "a", "b" };
	const struct model_config config = { .seed = 1 };

	lab.scenario = scenario;
	lab.rig = virtual_create("version: 1\n"
				 "nodes:\n"
				 "- {name: a, id: 0, part: tsi721}\n"
				 "- {name: b, id: 1, part: tsi721}\n"
				 "links:\n"
				 "- {ends: [a/0, b/0]}\n",
				 &config);
	if (riovc_options_new(&lab.options) ||
	    riovc_options_set(lab.options, RIOVC_OPT_DIRECT, 0) ||
	    riovc_options_set(lab.options, RIOVC_OPT_WINDOW,
			      scenario->window) ||
	    riovc_options_set(lab.options, RIOVC_OPT_ACK_POLICY,
			      scenario->policy))
		virtual_fail(lab.rig, "%s", riovc_last_error());
	for (u32 side = 0; side < 2; side++) {
		struct model_request no_quirks = { .command = MODEL_QUIRKS };

		virtual_control(lab.rig, names[side], &no_quirks);
		lab.ends[side] = (struct end){
			.process = virtual_spawn(lab.rig, names[side], NULL),
			.side = side,
			.core = virtual_core(lab.rig, names[side]),
		};
	}
	introduce();
	for (u32 side = 0; side < 2; side++)
		take_over(&lab.ends[side]);
}

void ends_destroy(void)
{
	virtual_destroy(lab.rig);
	riovc_options_free(lab.options);
	index_free(&lab.frames);
	index_free(&lab.states);
	index_free(&lab.edges);
}
