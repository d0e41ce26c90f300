// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <common/clock.h>
#include <common/parts.h>
#include <riovc/mport.h>

#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/common/signals.h"
#include "tools/common/target.h"
#include "tools/rioctl/channel.h"
#include "tools/riovcd/request.h"

#define DAY_MS 86400000ULL
#define PATIENCE_MS 1000
#define AGENT_PATIENCE_MS 5000
#define WINDOW_MAX 4096
#define WAKE_FRAMES_MAX 2048
#define PATH_AUTO 0
#define BATCH_BYTES (256U << 10)

static u64 timeout_ms = UNSET;
static u64 peer_timeout_ms = 10000;
static u64 window = UNSET;
static u64 ack_policy = RIOVC_ACK_ADAPTIVE;
static u64 path = UNSET;
static u64 spin_us = UNSET;
static u64 wake_frames = UNSET;
static u64 wake_delay_us = UNSET;

const struct setting channel_settings[] = {
	{ "timeout", "SECONDS", "wait this long for the peer to open its end",
	  VALUE_SECONDS, .value = &timeout_ms, .min = 1, .max = 10 * DAY_MS },
	{ "peer-timeout", "SECONDS", "a node this silent is dead (default 10)",
	  VALUE_SECONDS, .value = &peer_timeout_ms, .min = 1000,
	  .max = DAY_MS },
	{ "window", "FRAMES", "room at this end (default: the plan's, or 64)",
	  VALUE_NUMBER, .value = &window, .min = 1, .max = WINDOW_MAX },
	/* In the order of enum riovc_ack_policy. */
	{ "ack", "adaptive|half-queue", "when this end acknowledges",
	  VALUE_CHOICE, .value = &ack_policy },
	{ "path", "auto|mailbox", "auto takes the direct path where it can",
	  VALUE_CHOICE, .value = &path },
	{ "spin", "MICROSECONDS", "poll this long before sleeping (default 0)",
	  VALUE_NUMBER, .value = &spin_us, .max = U32_MAX },
	{ "wake-after", "FRAMES", "wake once this many wait (default 1)",
	  VALUE_NUMBER, .value = &wake_frames, .min = 1,
	  .max = WAKE_FRAMES_MAX },
	{ "wake-delay", "MICROSECONDS",
	  "or this long after the first (default 100)", VALUE_NUMBER,
	  .value = &wake_delay_us, .max = RIOVC_PACE_MICROSECONDS_MAX },
	{}
};

int channel_check_name(const char *name)
{
	const size_t length = strlen(name);

	if (!strncmp(name, RIOVC_NAME_RESERVED, strlen(RIOVC_NAME_RESERVED)))
		return complain(STATUS_USAGE,
				"names that start with '%s' are reserved",
				RIOVC_NAME_RESERVED);
	if (length && length < RIOVC_NAME_SIZE)
		return STATUS_DONE;
	return complain(STATUS_USAGE,
			"a channel's name has 1 to %d bytes, not %zu",
			RIOVC_NAME_SIZE - 1, length);
}

static int refuse_outsider(const struct plan_channel *entry, const char *more)
{
	return complain(
		STATUS_USAGE,
		"%s:%u puts '%s' between %s and %s, but this is %s; choose an end with -n%s",
		target.plan->source, entry->line, entry->name,
		entry->ends[0]->name, entry->ends[1]->name, target.local->name,
		more);
}

int channel_refuse_spelling(const struct plan_channel *entry)
{
	return complain(
		STATUS_USAGE,
		"%s:%u spells this channel '%s'; use that, or name the peer",
		target.plan->source, entry->line, entry->name);
}

static int follow_plan(struct channel_end *end, bool need_peer)
{
	const struct plan_channel *entry = NULL;
	const struct plan_node *peer;

	if (target.plan)
		entry = plan_channel_by_name(target.plan, end->name);
	/* A plan ignores letter case, but on the wire a name is its bytes. */
	if (!entry || strcmp(entry->name, end->name) != 0)
		return entry && need_peer ? channel_refuse_spelling(entry) :
					    STATUS_DONE;

	if (window == UNSET && entry->window)
		window = entry->window;
	if (!need_peer)
		return STATUS_DONE;
	peer = plan_channel_peer(entry, target_local_node());
	if (peer)
		end->peer = (int)peer->id;
	else if (end->steered)
		end->spare_for = entry;
	else
		return refuse_outsider(entry, "");
	return STATUS_DONE;
}

void channel_take_planned_window(struct channel_end *end)
{
	follow_plan(end, false);
}

/* Opening a channel rings the peer, and a doorbell may start a DSP or FPGA. */
static int check_part(int peer)
{
	const struct plan_node *node = NULL;

	if (target.plan && peer != RIOVC_PEER_ANY)
		node = plan_node_by_id(target.plan, peer);
	if (!node || node->mport >= 0)
		return STATUS_DONE;
	return complain(
		STATUS_USAGE,
		"%s is a %s, and only nodes that run Linux have channels",
		node->name, node->part->name);
}

static void label_peer(struct channel_end *end)
{
	const char *name = target_peer_name(end->peer);

	if (name || end->peer == RIOVC_PEER_ANY)
		snprintf(end->peer_label, sizeof(end->peer_label), "%s",
			 name ?: "any peer");
	else
		snprintf(end->peer_label, sizeof(end->peer_label), "id %d",
			 end->peer);
}

struct strays {
	u64 count;
	u32 mailbox; /* ours */
};

static int note_strays(const struct riovc_mport_info *info, void *strays)
{
	*(struct strays *)strays = (struct strays){
		info->drops[RIOVC_DROP_RX_WRONG_MAILBOX], info->mailbox
	};
	return 0;
}

/* Doorbells from nodes that use another mailbox. */
static struct strays count_strays(void)
{
	struct strays strays = {};

	riovc_list_mports((int)target.local->index, note_strays, &strays);
	return strays;
}

/* Returns 0 or a negative errno. */
static int new_context(struct channel_end *end, struct riovc_options *options)
{
	const struct {
		enum riovc_option option;
		u64 value;
	} choices[] = {
		{ RIOVC_OPT_POOL_LIMIT, CHANNEL_POOL_LIMIT },
		{ RIOVC_OPT_PEER_TIMEOUT, peer_timeout_ms },
		{ RIOVC_OPT_WINDOW, window },
		{ RIOVC_OPT_ACK_POLICY, ack_policy },
		{ RIOVC_OPT_DIRECT, path == UNSET ? UNSET : path == PATH_AUTO },
		{ RIOVC_OPT_SPIN, spin_us },
		{ RIOVC_OPT_WAKE_FRAMES, wake_frames },
		{ RIOVC_OPT_WAKE_DELAY, wake_delay_us },
	};
	int error = 0;

	for (size_t i = 0; !error && i < ARRAY_SIZE(choices); i++)
		if (choices[i].value != UNSET)
			error = riovc_options_set(options, choices[i].option,
						  choices[i].value);
	return error ?:
		       riovc_context_new(&end->context, target.local->number,
					 options);
}

void channel_end_init(struct channel_end *end, const char *name,
		      const char *counterpart)
{
	*end = (struct channel_end){
		.name = name,
		.counterpart = counterpart,
		.peer = RIOVC_PEER_ANY,
		.say_waiting = isatty(STDERR_FILENO) && !globals.json,
	};
}

int channel_end_start(struct channel_end *end,
		      int (*attach)(struct channel_end *end,
				    struct riovc_options *options))
{
	struct riovc_options *options;
	int error = riovc_options_new(&options);

	if (error)
		return library_status(error);
	label_peer(end);
	end->strays = count_strays().count;

	error = new_context(end, options);
	if (!error) {
		error = attach(end, options);
		if (error)
			riovc_context_free(end->context);
	}
	if (error)
		message_print("cannot open '%s' on %s: %s", end->name,
			      target.local->name, riovc_last_error());
	riovc_options_free(options);
	end->opened_ns = clock_ns();
	return error ? STATUS_FAILED : STATUS_DONE;
}

static int attach_channel(struct channel_end *end,
			  struct riovc_options *options)
{
	int error = 0;

	if (end->steered && end->peer != RIOVC_PEER_ANY)
		error = riovc_options_set(options, RIOVC_OPT_DEFAULT_PEER,
					  end->peer);
	return error ?:
		       riovc_open(end->context, end->name,
				  end->steered ? RIOVC_PEER_ANY : end->peer,
				  options, &end->channel);
}

static int open_towards(struct channel_end *end, const char *peer)
{
	int status = STATUS_DONE;

	if (peer)
		status = target_refuse_multicast(peer) ?:
				 target_parse_peer(peer, &end->peer);
	if (!status)
		status = follow_plan(end, !peer);
	if (!status)
		status = check_part(end->peer);
	if (status)
		return status;
	if (end->peer != RIOVC_PEER_ANY && end->peer == target.local->id)
		return complain(
			STATUS_USAGE,
			"the peer is this mport, %s; choose the local end with -n",
			target.local->name);
	return channel_end_start(end, attach_channel);
}

int channel_end_open(struct channel_end *end, const char *name,
		     const char *peer, const char *counterpart)
{
	channel_end_init(end, name, counterpart);
	return open_towards(end, peer);
}

int channel_end_open_steered(struct channel_end *end, const char *name,
			     const char *peer, const char *counterpart)
{
	channel_end_init(end, name, counterpart);
	end->steered = !peer;
	return open_towards(end, peer);
}

void channel_end_free(struct channel_end *end)
{
	riovc_context_free(end->context);
}

static int link_is_up(const struct riovc_mport_info *info, void *unused)
{
	return !!info->link_up;
}

static bool has_agent(void)
{
	char *socket = format_text(STEER_SOCKET, run_directory(),
				   target.local->id);
	const bool found = !access(socket, F_OK);

	free(socket);
	return found;
}

/* The HOST may have changed what the plan says. */
static char *advise_steered(const struct channel_end *end)
{
	if (end->peer == RIOVC_PEER_ANY)
		return format_text(
			"the HOST has not made %s an end of a channel by that name; see 'rioctl vc show' on the HOST, and 'vc create' or 'vc move'",
			target.local->name);
	return format_text(
		"is 'rioctl %s' running there, and does 'rioctl vc show' on the HOST give these two as the ends?",
		end->counterpart);
}

/* The likeliest reason why the peer has not come, for the caller to free. */
static char *advise(const struct channel_end *end)
{
	const struct strays strays = count_strays();

	if (!riovc_list_mports((int)target.local->index, link_is_up, NULL))
		return format_text("the link of %s is down",
				   target.local->name);
	if (strays.count > end->strays)
		return format_text(
			"a node that called uses another mailbox than %u; 'rioctl mport set --mailbox' must give all the same",
			strays.mailbox);
	if (end->steered && has_agent())
		return advise_steered(end);
	if (end->spare_for && end->peer == RIOVC_PEER_ANY)
		return format_text(
			"the plan puts it between %s and %s, so this is a spare until 'rioctl vc move' brings an end here",
			end->spare_for->ends[0]->name,
			end->spare_for->ends[1]->name);
	if (end->peer == RIOVC_PEER_ANY)
		return format_text("its 'rioctl %s' must name this node",
				   end->counterpart);
	return format_text(
		"is 'rioctl %s' running there, on this channel and mailbox %u?",
		end->counterpart, strays.mailbox);
}

static int explain_wait(const struct channel_end *end, bool timed_out)
{
	const double seconds = (double)timeout_ms / 1000;
	char *advice = advise(end);

	if (!timed_out)
		message_print("'%s': waiting for %s; %s", end->name,
			      end->peer_label, advice);
	else if (end->peer == RIOVC_PEER_ANY)
		message_print("'%s': no peer came within %g s; %s", end->name,
			      seconds, advice);
	else
		message_print("'%s': %s did not %s within %g s; %s", end->name,
			      end->peer_label,
			      end->channel ? "open its end" : "join", seconds,
			      advice);
	free(advice);
	return timed_out ? STATUS_FAILED : STATUS_DONE;
}

void channel_learn_peer(struct channel_end *end)
{
	const s64 peer = riovc_stat(end->channel, RIOVC_STAT_PEER);
	const u64 moves = channel_stat(end, RIOVC_STAT_MOVES);

	/* A peer that died in a move is to be named, and not its successor. */
	if (end->connected && moves == end->moves &&
	    channel_stat(end, RIOVC_STAT_RESETS))
		return;
	end->moves = moves;
	if (peer >= 0 && peer != end->peer) {
		end->peer = (int)peer;
		label_peer(end);
	}
}

/* The state does not tell, as the HOST may suspend an end that is alone. */
bool channel_has_peer(const struct channel_end *end)
{
	return riovc_stat(end->channel, RIOVC_STAT_MESSAGE_MAX) >= 0 ||
	       channel_stat(end, RIOVC_STAT_STATE) == RIOVC_DEL;
}

s64 channel_alone_ms(struct channel_end *end)
{
	if (!end->connected || !channel_stat(end, RIOVC_STAT_MOVES) ||
	    channel_has_peer(end)) {
		end->alone_ns = 0;
		return -1;
	}
	channel_learn_peer(end);
	end->alone_ns = end->alone_ns ?: clock_ns();
	return (s64)((clock_ns() - end->alone_ns) / NSEC_PER_MSEC);
}

int channel_check_wait(struct channel_end *end)
{
	const u64 waited_ms = (clock_ns() - end->opened_ns) / NSEC_PER_MSEC;

	/* With no daemon this is the wrong node, and would wait for ever. */
	if (end->spare_for && timeout_ms == UNSET && !end->had_agent) {
		end->had_agent = has_agent();
		if (!end->had_agent && waited_ms >= AGENT_PATIENCE_MS)
			return refuse_outsider(
				end->spare_for,
				", or run riovcd here to wait as a spare");
	}
	if (waited_ms < timeout_ms &&
	    (!end->say_waiting || waited_ms < PATIENCE_MS))
		return STATUS_DONE;
	end->say_waiting = false;
	return explain_wait(end, waited_ms >= timeout_ms);
}

int channel_check_peer(struct channel_end *end)
{
	if (end->connected)
		return STATUS_DONE;
	channel_learn_peer(end);
	end->connected = channel_has_peer(end) ||
			 channel_stat(end, RIOVC_STAT_MESSAGES_RECEIVED) ||
			 channel_stat(end, RIOVC_STAT_MOVES) ||
			 channel_stat(end, RIOVC_STAT_RESETS);
	return end->connected ? STATUS_DONE : channel_check_wait(end);
}

int channel_wait(struct channel_end *end)
{
	int status = STATUS_DONE;

	while (!status && !end->connected) {
		const int error = riovc_wait_connected(end->channel, TICK_MS);

		if (error && error != -ETIMEDOUT)
			return library_status(error);
		status = channel_check_peer(end);
	}
	return status;
}

u64 channel_timeout(void)
{
	return timeout_ms;
}

int channel_peer_timeout(void)
{
	return (int)peer_timeout_ms;
}

unsigned int channel_batch(u64 size)
{
	return min_t(u64, DIV_ROUND_UP(BATCH_BYTES, size ?: 1),
		     CHANNEL_BATCH_MAX);
}

u64 channel_stat(const struct channel_end *end, enum riovc_stat stat)
{
	return max_t(s64, riovc_stat(end->channel, stat), 0);
}

void channel_put_path(const struct channel_end *end, struct json_object *record)
{
	put_text(record, "path",
		 riovc_path_name(channel_stat(end, RIOVC_STAT_PATH)));
	put_text(record, "receive_path",
		 riovc_path_name(channel_stat(end, RIOVC_STAT_RECEIVE_PATH)));
	put_text(record, "path_reason",
		 riovc_path_reason_text(
			 channel_stat(end, RIOVC_STAT_PATH_REASON)));
}
