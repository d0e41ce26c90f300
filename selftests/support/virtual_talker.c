// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "lib/channel/channel.h"
#include "selftests/support/virtual_talker.h"

#define BATCH 16
#define OFFSETS (1U << 16)

/* Every message is a slice of this. */
static u8 noise[OFFSETS + TALKER_LONGEST];

struct slice {
	const u8 *data;
	u32 length;
};

u32 talker_random(u64 *state)
{
	u64 x = *state += 0x9e3779b97f4a7c15ULL;

	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL;
	x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
	return x >> 32;
}

static void make_noise(u32 longest)
{
	static size_t made;
	static u64 state;

	for (; made < OFFSETS + longest; made += sizeof(u32)) {
		const u32 word = talker_random(&state);

		memcpy(noise + made, &word, sizeof(word));
	}
}

static u32 length_of(const struct script *script, u64 *state)
{
	const u32 spread = script->longest - script->shortest;
	const u32 bits = talker_random(state) % (fls(spread) + 1);
	u32 length = script->shortest + talker_random(state) % BIT(bits);

	/* Often just where a message gains a frame, or loses room for an ACK. */
	if (length > RIOVC_PAYLOAD_MAX && !(talker_random(state) % 4))
		length -= length % RIOVC_PAYLOAD_MAX +
			  talker_random(state) % (RIOVC_ACK_SIZE + 3) - 1;
	return max_t(u32, script->shortest,
		     min_t(u32, length, script->longest));
}

static struct slice message_of(const struct script *script, u64 number)
{
	u64 state = (u64)script->key << 32 ^ number;
	const u32 offset = talker_random(&state) % OFFSETS;

	if (number == script->first)
		return (struct slice){ (const u8 *)script, sizeof(*script) };
	return (struct slice){ noise + offset, length_of(script, &state) };
}

static void complain(const struct talker *talker, const char *what)
{
	virtual_fail(talker->rig, "channel %s: message %" PRIu64 " %s",
		     talker->channel->name, talker->next, what);
}

static void note_reset(struct talker *talker)
{
	talker->resets++;
	talker->reset_at = virtual_now(talker->rig);
	talker->greeted = false;
	talker->knows_script = false;
	talker->peer_closed = false;
	riovc_in_doubt(talker->channel, &talker->doubt_first,
		       &talker->doubt_count);
	talker->doubted += talker->doubt_count;
}

/* Returns whether the call succeeded. */
static bool note_result(struct talker *talker, long result, bool *closed)
{
	if (result == -ECONNRESET)
		note_reset(talker);
	else if (result == -EPIPE)
		*closed = true;
	else if (result < 0 && result != -EAGAIN)
		virtual_fail(talker->rig, "%s", riovc_last_error());
	return result >= 0;
}

static void read_script(struct talker *talker, const void *data, size_t length)
{
	struct script script;

	if (length != sizeof(script))
		complain(talker, "is not a connection's first");
	memcpy(&script, data, length);
	if (talker->received && before(script.key, talker->heard.key))
		complain(talker, "is from an earlier peer");
	if (script.key == talker->heard.key && script.first < talker->next)
		complain(talker, "is followed by one that has come before");

	talker->heard = script;
	talker->next = script.first;
	talker->knows_script = true;
}

/* What the message that starts with @data must be. */
static struct slice expect(struct talker *talker, const void *data,
			   size_t length)
{
	struct slice message;

	if (!talker->knows_script)
		read_script(talker, data, length);
	message = message_of(&talker->heard, talker->next);
	if (length != message.length)
		complain(talker, "has the wrong length");
	return message;
}

static void note_message(struct talker *talker, size_t length)
{
	talker->next++;
	talker->received++;
	talker->received_bytes += length;
	talker->received_at = virtual_now(talker->rig);
}

static bool read_copy(struct talker *talker)
{
	static u8 data[TALKER_LONGEST];
	const ssize_t length = riovc_recv(talker->channel, data, sizeof(data),
					  RIOVC_NOWAIT);

	if (!note_result(talker, length, &talker->drained))
		return false;
	if (memcmp(data, expect(talker, data, length).data, length) != 0)
		complain(talker, "has the wrong bytes");
	note_message(talker, length);
	return true;
}

static void check_buf(struct talker *talker, const struct riovc_buf *buf)
{
	const struct slice message = expect(talker, riovc_buf_data(buf),
					    riovc_buf_length(buf));
	size_t done = 0;

	for (; buf; buf = riovc_buf_next(buf)) {
		if (memcmp(riovc_buf_data(buf), message.data + done,
			   riovc_buf_size(buf)) != 0)
			complain(talker, "has the wrong bytes");
		done += riovc_buf_size(buf);
	}
	if (done != message.length)
		complain(talker, "has segments of another length");
	note_message(talker, done);
}

static bool read_batch(struct talker *talker)
{
	struct riovc_buf *bufs[BATCH];
	const int count = riovc_recv_batch(talker->channel, bufs, BATCH,
					   RIOVC_NOWAIT);

	if (!note_result(talker, count, &talker->drained))
		return false;
	for (int i = 0; i < count; i++)
		check_buf(talker, bufs[i]);
	riovc_release_batch(bufs, count);
	return true;
}

static void read_all(struct talker *talker)
{
	while (talker->zero_copy ? read_batch(talker) : read_copy(talker))
		;
}

/* A reset that overtakes unread messages is reported again after them. */
static bool note_writing(struct talker *talker, int error)
{
	if (error == -ECONNRESET &&
	    !list_empty(&talker->channel->receiver.ready)) {
		read_all(talker);
		return false;
	}
	return note_result(talker, error, &talker->peer_closed);
}

static int send_buf(struct riovc_channel *channel, struct slice message)
{
	struct riovc_buf *buf;
	int error = riovc_alloc(channel, message.length, &buf, RIOVC_NOWAIT);

	if (error)
		return error;
	for (struct riovc_buf *at = buf; at; at = riovc_buf_next(at)) {
		memcpy(riovc_buf_data(at), message.data, riovc_buf_size(at));
		message.data += riovc_buf_size(at);
	}
	error = riovc_send_buf(channel, buf, RIOVC_NOWAIT);
	if (error)
		riovc_release(buf);
	return error;
}

static bool has_to_write(const struct talker *talker)
{
	if (talker->sent >= talker->quota || talker->peer_closed)
		return false;
	return talker->pace == PACE_STREAM ||
	       talker->sent < talker->received + (talker->pace == PACE_REQUEST);
}

/* The channel is writable, so only the pool can make this wait. */
static void write_one(struct talker *talker)
{
	const struct script script = {
		.first = talker->greeted ? TALKER_ENDLESS : talker->sent,
		.key = talker->key,
		.shortest = talker->shortest,
		.longest = talker->longest,
	};
	const struct slice message = message_of(&script, talker->sent);
	const int error = talker->zero_copy ?
				  send_buf(talker->channel, message) :
				  riovc_send(talker->channel, message.data,
					     message.length, RIOVC_NOWAIT);

	talker->pool_dry = error == -EAGAIN;
	if (!note_writing(talker, error))
		return;
	talker->greeted = true;
	talker->sent++;
}

static bool has_to_shut(const struct talker *talker)
{
	return talker->closes && !talker->shut &&
	       (talker->sent >= talker->quota || talker->peer_closed);
}

static void shut(struct talker *talker)
{
	talker->shutdown_result = riovc_shutdown(talker->channel, RIOVC_NOWAIT);
	talker->shut = talker->shutdown_result != -EAGAIN;
	riovc_in_doubt(talker->channel, &talker->doubt_first,
		       &talker->doubt_count);
}

static void watch(struct talker *talker)
{
	u32 events = 0;

	if (!talker->stalled && !talker->drained)
		events |= RIOVC_READABLE;
	if (has_to_write(talker))
		events |= talker->pool_dry ? RIOVC_FLUSHED : RIOVC_WRITABLE;
	if (has_to_shut(talker))
		events |= RIOVC_FLUSHED;
	if (events != talker->channel->watched)
		riovc_watch(talker->channel, events, talker);
}

static void serve(struct talker *talker, u32 events)
{
	const u32 resets = talker->resets;

	if (events & RIOVC_READABLE)
		read_all(talker);
	if (events & RIOVC_FLUSHED)
		talker->pool_dry = false;
	if (events & RIOVC_WRITABLE && talker->resets == resets)
		write_one(talker);
	if (has_to_shut(talker))
		shut(talker);
	watch(talker);
}

static void run_loop(struct virtual_process *process)
{
	struct riovc_event events[BATCH];
	int count;

	while ((count = riovc_poll(process->context, events, BATCH,
				   RIOVC_NOWAIT)) > 0)
		for (int i = 0; i < count; i++)
			serve(events[i].user, events[i].events);
}

static struct riovc_options *new_options(const struct virtual_rig *rig)
{
	struct riovc_options *options;

	if (riovc_options_new(&options))
		virtual_fail(rig, "%s", riovc_last_error());
	return options;
}

static void set_unless_zero(const struct virtual_rig *rig,
			    struct riovc_options *options,
			    enum riovc_option option, u32 value)
{
	if (value && riovc_options_set(options, option, value))
		virtual_fail(rig, "%s", riovc_last_error());
}

struct virtual_process *talker_process(struct virtual_rig *rig,
				       const char *node, u32 pool_limit,
				       u32 peer_timeout_ms)
{
	struct riovc_options *options = new_options(rig);
	struct virtual_process *process;

	set_unless_zero(rig, options, RIOVC_OPT_POOL_LIMIT, pool_limit);
	set_unless_zero(rig, options, RIOVC_OPT_PEER_TIMEOUT, peer_timeout_ms);
	process = virtual_spawn(rig, node, options);
	riovc_options_free(options);
	process->application = run_loop;
	return process;
}

void talker_open(struct talker *talker, struct virtual_rig *rig,
		 struct virtual_process *process, const char *name, int peer)
{
	static u32 opened;
	struct riovc_options *options = new_options(rig);

	make_noise(talker->longest);
	set_unless_zero(rig, options, RIOVC_OPT_WINDOW, talker->window);
	set_unless_zero(rig, options, RIOVC_OPT_ACK_POLICY, talker->policy);
	if (riovc_open(process->context, name, peer, options, &talker->channel))
		virtual_fail(rig, "%s", riovc_last_error());
	riovc_options_free(options);

	talker->rig = rig;
	talker->process = process;
	talker->key = talker->key ?: virtual_seed() * 0x10001 + ++opened;
	talker_poke(talker);
}

void talker_poke(struct talker *talker)
{
	watch(talker);
	virtual_wake_at(talker->process, virtual_now(talker->rig));
}

void talker_flush(struct talker *talker)
{
	note_writing(talker, riovc_flush(talker->channel, RIOVC_NOWAIT));
	talker_poke(talker);
}

static bool run_turn(const struct talker *reader, u64 began, u64 patience)
{
	return virtual_run_turn(
		reader->rig, max_t(u64, began, reader->received_at) + patience);
}

bool talker_reach(const struct talker *reader, u64 count, u64 patience)
{
	const u64 began = virtual_now(reader->rig);

	while (reader->received < count)
		if (!run_turn(reader, began, patience))
			return false;
	return true;
}

bool talker_await(const struct talker *reader, const struct talker *writer,
		  u64 patience)
{
	const u64 began = virtual_now(reader->rig);

	while (reader->heard.key != writer->key || reader->next < writer->quota)
		if (!run_turn(reader, began, patience))
			return false;
	return true;
}

u64 talker_count(const struct talker *talker, enum riovc_stat stat)
{
	return talker->channel->stats[stat];
}
