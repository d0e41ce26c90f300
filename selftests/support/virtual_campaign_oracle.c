// SPDX-License-Identifier: MIT
/*
 * The promise, message by message. Each follows from its handle and its number,
 * and names them unless it is too short. In the end each has been read once, or
 * had reached a reader that gave it up, or was reported as in doubt.
 */
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

#include "kernel/core/internal.h"
#include "selftests/support/virtual_campaign.h"

#define OFFSETS (1U << 16)

struct label {
	u32 handle;
	u32 number;
};

struct content {
	struct label label;
	u32 label_size;
	u32 length;
	const u8 *noise;
};

static void show(const struct seat *seat)
{
	const struct riovc_channel *channel = seat->channel;

	if (!channel)
		return;
	fprintf(stderr,
		"# node %u: %s to %d by %s, order %u; sent %u, settled %" PRIu64
		", read %" PRIu64 ", to send %u, resets %u%s%s%s\n",
		seat->node, riovc_state_name(channel_state(channel)),
		channel->peer, riovc_path_name(channel->direct.path),
		seat->order.kind, seat->ledger->sent,
		(uint64_t)channel->sender.settled,
		(uint64_t)channel->stats[RIOVC_STAT_MESSAGES_RECEIVED],
		seat->backlog, seat->ledger->resets,
		seat->shutting ? ", closing" : "",
		seat->stalled ? ", not reading" : "",
		seat->ledger->bereaved ? ", owed a reset" : "");
}

void oracle_fail(const struct seat *seat, const char *format, ...)
{
	char text[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	for_each_seat_of(other, seat->circuit)
		show(other);
	virtual_fail(seat->campaign->rig, "%s on node %u: %s",
		     seat->circuit->name, seat->node, text);
}

static void digest(const struct seat *seat, u64 value)
{
	u64 *sum = &seat->campaign->tally->digest;

	*sum = (*sum + value + virtual_now(seat->campaign->rig)) *
		       0x9e3779b185ebca87ULL +
	       seat->node;
}

static const u8 *noise(void)
{
	static u32 words[(OFFSETS + CAMPAIGN_LONGEST) / sizeof(u32)];
	static u64 state;

	if (!state)
		for (u32 i = 0; i < ARRAY_SIZE(words); i++)
			words[i] = talker_random(&state);
	return (const u8 *)words;
}

/* Over all powers of two, and often where a frame is full or has no ACK. */
static u32 draw_length(u32 longest, u64 *state)
{
	const u32 bits = talker_random(state) % (fls(longest) + 1);
	const u32 draw = talker_random(state);
	u32 length = draw % BIT(bits);

	if (length > RIOVC_PAYLOAD_MAX && draw >> 30 == 0)
		length -= length % RIOVC_PAYLOAD_MAX +
			  (draw >> 20) % (RIOVC_ACK_SIZE + 3) - 1;
	return min_t(u32, length, longest);
}

static struct content content_of(const struct ledger *writer, u32 number,
				 bool first)
{
	const u32 handle = writer - writer->seat->campaign->ledgers;
	u64 state = (u64)handle << 32 | number;
	struct content content = { .label = { handle, number } };

	content.noise = noise() + talker_random(&state) % OFFSETS;
	content.length = draw_length(writer->seat->longest, &state);
	/* After a move, any message may be its reader's first. */
	if (first || writer->circuit->steered)
		content.length = max_t(u32, content.length,
				       sizeof(content.label));
	if (content.length >= sizeof(content.label))
		content.label_size = sizeof(content.label);
	return content;
}

static struct content content_sent(const struct ledger *writer, u32 number)
{
	return content_of(writer, number, writer->fates[number] & FATE_FIRST);
}

static struct content content_ahead(const struct ledger *writer, u32 ahead)
{
	return content_of(writer, writer->sent + ahead,
			  writer->fresh && !ahead);
}

static bool matches(const struct content *content, u32 offset, const u8 *data,
		    u32 size)
{
	const u32 skip = offset ? 0 : content->label_size;

	return size >= skip && offset + size <= content->length &&
	       !memcmp(data, &content->label, skip) &&
	       !memcmp(data + skip, content->noise + offset + skip,
		       size - skip);
}

u32 oracle_length(const struct seat *seat, u32 ahead)
{
	return content_ahead(seat->ledger, ahead).length;
}

void oracle_compose(const struct seat *seat, u32 ahead, u32 offset, u8 *data,
		    u32 size)
{
	const struct content content = content_ahead(seat->ledger, ahead);

	memcpy(data, content.noise + offset, size);
	if (!offset)
		memcpy(data, &content.label, content.label_size);
}

void oracle_opened(struct seat *seat)
{
	struct campaign *campaign = seat->campaign;
	struct circuit *circuit = seat->circuit;

	if (campaign->ledger_count == CAMPAIGN_HANDLES)
		oracle_fail(seat, "handles end as fast as they are opened");
	seat->ledger = &campaign->ledgers[campaign->ledger_count++];
	*seat->ledger = (struct ledger){
		.circuit = circuit,
		.seat = seat,
		.deaths_before = circuit->deaths - (virtual_now(campaign->rig) <
						    circuit->death_felt_until),
		.fresh = true,
	};
}

void oracle_sent(struct seat *seat)
{
	struct ledger *ledger = seat->ledger;

	if (ledger->sent == ledger->room) {
		ledger->room = 2 * ledger->room + 256;
		ledger->fates = realloc(ledger->fates, ledger->room);
		if (!ledger->fates)
			oracle_fail(seat, "no memory");
	}
	ledger->fates[ledger->sent++] = ledger->fresh ? FATE_FIRST : 0;
	ledger->fresh = false;
}

/* Only a move joins two writers' messages, or splits one's between readers. */
static void change_writer(const struct seat *seat, struct ledger *reader,
			  struct ledger *writer, u32 number)
{
	if (writer->circuit != seat->circuit || writer->seat == seat)
		oracle_fail(seat, "a message came from a stranger");
	if (reader->writer &&
	    ++reader->turns > seat->channel->stats[RIOVC_STAT_MOVES])
		oracle_fail(seat, "the peer changed, with no reset or move");
	if (!seat->circuit->steered && !(writer->fates[number] & FATE_FIRST))
		oracle_fail(seat, "a connection began with message %u", number);
	reader->writer = writer;
	reader->next = number;
}

/* Note the next message of @reader, which @data names unless it is short. */
static void follow(const struct seat *seat, struct ledger *reader,
		   const u8 *data, u32 length, u8 fate)
{
	struct campaign *campaign = seat->campaign;
	struct ledger *writer = reader->writer;
	struct label label = { .number = reader->next };

	if (length >= sizeof(label)) {
		memcpy(&label, data, sizeof(label));
		writer = label.handle < campaign->ledger_count ?
				 &campaign->ledgers[label.handle] :
				 NULL;
	}
	if (!writer || label.number >= writer->sent)
		oracle_fail(seat, "a message came that was never sent");
	if (writer->fates[label.number] & (FATE_READ | FATE_UNREAD))
		oracle_fail(seat, "message %u came twice", label.number);

	if (writer != reader->writer)
		change_writer(seat, reader, writer, label.number);
	else if (label.number != reader->next)
		oracle_fail(seat, "message %u came in place of %u",
			    label.number, reader->next);
	else if (writer->fates[label.number] & FATE_FIRST)
		oracle_fail(seat, "message %u crossed a reset", label.number);
	writer->fates[reader->next++] |= fate;
}

void oracle_read(struct seat *seat, const u8 *data, u32 size, u32 length)
{
	u64 *counts = seat->campaign->tally->counts;
	struct ledger *reader = seat->ledger;
	struct content content;

	follow(seat, reader, data, length, FATE_READ);
	content = content_sent(reader->writer, reader->next - 1);
	if (length != content.length || !matches(&content, 0, data, size))
		oracle_fail(seat, "message %u is damaged", reader->next - 1);
	counts[COUNT_MESSAGES]++;
	counts[COUNT_BYTES] += length;
	counts[COUNT_FRAMES] += DIV_ROUND_UP(length ?: 1, RIOVC_PAYLOAD_MAX);
	digest(seat, reader->next);
}

void oracle_check_buf(const struct seat *seat, const struct kept_buf *kept)
{
	const struct content content = content_sent(kept->writer, kept->number);
	const struct riovc_buf *buf = kept->buf;
	u32 offset = 0;

	while (buf && matches(&content, offset, riovc_buf_data(buf),
			      riovc_buf_size(buf))) {
		offset += riovc_buf_size(buf);
		buf = riovc_buf_next(buf);
	}
	if (buf || offset != content.length)
		oracle_fail(seat, "the buffer of message %u is damaged",
			    kept->number);
}

/* The range must be all that has no ACK, and no more. */
static void note_doubt(struct seat *seat)
{
	const u64 acked = seat->channel->stats[RIOVC_STAT_MESSAGES_ACKED];
	struct ledger *ledger = seat->ledger;
	uint64_t first, count;

	riovc_in_doubt(seat->channel, &first, &count);
	if (first + count != ledger->sent || first != acked + ledger->doubted)
		oracle_fail(seat,
			    "%" PRIu64 " in doubt from %" PRIu64
			    ", with %u sent and %" PRIu64 " settled",
			    count, first, ledger->sent,
			    (uint64_t)acked + ledger->doubted);
	ledger->doubted += count;
	seat->campaign->tally->counts[COUNT_DOUBTED] += count;
	digest(seat, count);
	while (count--)
		ledger->fates[first++] |= FATE_DOUBTED;
}

void oracle_reset(struct seat *seat)
{
	struct ledger *ledger = seat->ledger;

	if (++ledger->resets > seat->circuit->deaths - ledger->deaths_before)
		oracle_fail(seat, "reset %u has no death to account for it",
			    ledger->resets);
	note_doubt(seat);
	ledger->fresh = true;
	ledger->bereaved = false;
	seat->campaign->tally->counts[COUNT_RESETS]++;
}

void oracle_reset_mark(struct seat *seat)
{
	seat->ledger->writer = NULL;
}

/* A move may leave the rest of the writer's messages to another reader. */
void oracle_drained(struct seat *seat)
{
	const struct ledger *reader = seat->ledger;

	if (seat->channel->peer_closed && reader->writer &&
	    !seat->circuit->steered && reader->next != reader->writer->sent)
		oracle_fail(seat, "the end came after %u messages of %u",
			    reader->next, reader->writer->sent);
}

void oracle_death(struct circuit *circuit, u64 duration)
{
	const struct campaign *campaign = circuit->seats->campaign;

	circuit->deaths++;
	circuit->death_felt_until = virtual_now(campaign->rig) + duration +
				    2 * MS(CAMPAIGN_TIMEOUT_MS);
}

static void note_unread(struct seat *seat)
{
	const struct riovc_buf *buf;

	list_for_each_entry(buf, &seat->channel->receiver.ready, node)
		follow(seat, seat->ledger, riovc_buf_data(buf),
		       riovc_buf_length(buf), FATE_UNREAD);
}

void oracle_shutting(struct seat *seat)
{
	const struct riovc_channel *channel = seat->channel;

	note_unread(seat);
	/* The other end may be connected, and to it this is a death. */
	if (!channel->ended && !channel->connected)
		oracle_death(seat->circuit, 0);
	if (channel->cut.begun ? !channel->stats[RIOVC_STAT_FATE] :
				 !channel->connected && !channel->ended &&
					 channel->stats[RIOVC_STAT_MOVES])
		seat->campaign->tally->counts[COUNT_CLOSES_IN_MOVES]++;
}

static void excuse_writers(const struct seat *seat)
{
	struct campaign *campaign = seat->campaign;

	for (u32 i = 0; i < campaign->ledger_count; i++) {
		struct ledger *writer = &campaign->ledgers[i];

		if (writer->circuit != seat->circuit || writer->seat == seat)
			continue;
		for (u32 number = 0; number < writer->sent; number++)
			writer->fates[number] |= FATE_EXCUSED;
	}
}

static void note_end(struct seat *seat)
{
	const u64 *stats = seat->channel->stats;
	u64 *counts = seat->campaign->tally->counts;

	if (seat->ledger->blind)
		excuse_writers(seat);
	if (stats[RIOVC_STAT_DROPS_INVALID])
		oracle_fail(seat, "a frame was taken for invalid");
	counts[COUNT_STORED] += stats[RIOVC_STAT_FRAMES_STORED];
	counts[COUNT_PLACED] += stats[RIOVC_STAT_FRAMES_PLACED];
	counts[COUNT_RESENT] += stats[RIOVC_STAT_RETRANSMITS];
	counts[COUNT_NEEDLESS] += stats[RIOVC_STAT_DROPS_DUPLICATE];
	counts[COUNT_DAMAGED] += stats[RIOVC_STAT_DROPS_CHECKSUM];
	counts[COUNT_POOL_DROPS] += stats[RIOVC_STAT_DROPS_POOL];
	counts[COUNT_MOVES] += stats[RIOVC_STAT_MOVES];
}

static u32 settled(const struct seat *seat)
{
	return seat->channel->stats[RIOVC_STAT_MESSAGES_ACKED] +
	       seat->ledger->doubted;
}

void oracle_closed(struct seat *seat, int result)
{
	if (result && settled(seat) == seat->ledger->sent)
		oracle_fail(seat, "the close failed with nothing in doubt: %s",
			    riovc_last_error());
	if (result)
		note_doubt(seat);
	else if (settled(seat) != seat->ledger->sent)
		oracle_fail(seat, "the close kept quiet about a loss");
	note_end(seat);
}

static const struct riovc_binding *binding_of(const struct seat *seat)
{
	const struct riovc_core *core = virtual_core(seat->campaign->rig,
						     node(seat->node));
	const struct riovc_endpoint *endpoint =
		list_last_entry(&core->endpoints, struct riovc_endpoint, node);

	return endpoint
		->bindings[RIOVC_BINDING_INDEX(seat->channel->flow.handle)];
}

/* One that was closing, or was closed on, may hear of that instead. */
static bool must_be_told(const struct seat *seat, const struct seat *dead)
{
	const struct riovc_channel *channel = seat->channel;

	return channel && channel->connected && !seat->shutting &&
	       !dead->shutting && !dead->channel->cut.begun &&
	       channel->peer == (int)dead->node &&
	       channel->reply_token == binding_of(dead)->token;
}

void oracle_killed(struct seat *seat)
{
	struct ledger *ledger = seat->ledger;

	if (!seat->shutting)
		note_unread(seat);
	for (u32 i = settled(seat); i < ledger->sent; i++)
		ledger->fates[i] |= FATE_DOUBTED;
	note_end(seat);
	oracle_death(seat->circuit, 0);
	for_each_seat_of(other, seat->circuit)
		if (other != seat && must_be_told(other, seat))
			other->ledger->bereaved = true;
}

static u32 first_missing(const struct ledger *ledger)
{
	u32 number = 0;

	while (number < ledger->sent && ledger->fates[number] & ~FATE_FIRST)
		number++;
	return number;
}

bool oracle_is_settled(const struct ledger *ledger)
{
	return !ledger->bereaved &&
	       (!ledger->sent || ledger->fates[ledger->sent - 1] & ~FATE_FIRST);
}

void oracle_finish(struct campaign *campaign)
{
	for (u32 i = 0; i < campaign->ledger_count; i++) {
		const struct ledger *ledger = &campaign->ledgers[i];
		const u32 missing = first_missing(ledger);

		if (missing < ledger->sent)
			oracle_fail(ledger->seat,
				    "message %u was lost, and never in doubt",
				    missing);
		for (u32 number = 0; number < ledger->sent; number++)
			campaign->tally->counts[COUNT_DOUBTED_ARRIVED] +=
				ledger->fates[number] & FATE_DOUBTED &&
				ledger->fates[number] & FATE_READ;
		free(ledger->fates);
	}
}
