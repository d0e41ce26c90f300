// SPDX-License-Identifier: MIT
/*
 * riovc-test: fuzz -runs=500 -max_len=256
 * Frames, through the driver core's receive and on into the library. Two real ends
 * talk, so that there is a connection to reach, and a recipe meddles: it edits,
 * loses and replays their messages, and forges frames with their tokens, slots
 * with good checksums, a group's notes and a bond's markers.
 */
#include "kernel/core/wire.h"
#include "lib/api/context.h"
#include "lib/channel/direct/slot.h"
#include "lib/group/group.h"
#include "selftests/fuzz/support/scene.h"

#define HISTORY 8
#define DESCS_CHECKED 32
#define STEPS_MAX 64
#define BODY_WORDS_MAX 24
/* Enough for a handshake, or a message and its ACK. */
#define MOMENT (200 * NSEC_PER_USEC)

struct control_head {
	struct wire_header header;
	struct wire_origin origin;
};

struct meddler {
	struct recipe *recipe;
	struct virtual_copy history[HISTORY];
	/* By the node that they went to, the last that had both tokens. */
	struct virtual_copy templates[1 + SCENE_ENDS * SCENE_LANES];
	struct virtual_copy forged;
	u32 seen;
	u32 hold_at; /* that message is lost, and kept for editing */
	u32 lose_until;
	bool holding;
};

static struct meddler meddler;
static struct scene scene;

static bool has_tokens(const struct model_message *message)
{
	struct control_head head;

	if (message->length < sizeof(head))
		return false;
	memcpy(&head, message->data, sizeof(head));
	return be16_to_cpu(head.header.flags_length) & WIRE_CONTROL &&
	       head.header.token && head.origin.token;
}

static bool tap(void *user, const struct model_message *message)
{
	virtual_copy(&meddler.history[meddler.seen++ % HISTORY], message);
	if (has_tokens(message))
		virtual_copy(&meddler.templates[message->to], message);
	if (meddler.seen != meddler.hold_at)
		return meddler.seen > meddler.lose_until;
	virtual_copy(&meddler.forged, message);
	meddler.holding = true;
	return false;
}

/* Most fields that matter are near the first sequence, or are small. */
static u32 read_word(struct recipe *recipe)
{
	const u32 code = recipe_number(recipe, 1), value = code / 4;

	switch (code % 4) {
	case 0:
		return value;
	case 1:
		return SEQUENCE_FIRST + value - 2;
	case 2:
		return value << (value % 2 ? 16 : 22) |
		       recipe_number(recipe, 1);
	default:
		return recipe_number(recipe, 4);
	}
}

static void read_words(struct recipe *recipe, u8 *bytes, u32 count)
{
	for (; count; count--) {
		const __be32 word = cpu_to_be32(read_word(recipe));

		bytes = mempcpy(bytes, &word, sizeof(word));
	}
}

static u32 read_length(struct recipe *recipe)
{
	static const u32 lengths[] = { 0,    9,	   40,	 104,  105,  504,
				       1000, 4087, 4088, 4089, 9000, 70000 };

	return lengths[recipe_choice(recipe, ARRAY_SIZE(lengths))];
}

/*
 * A driver answers at whatever id a frame claims, and cannot know which ids the
 * switches copy. The violation would be the forger's.
 */
static bool may_claim_multicast_id(const struct virtual_copy *copy)
{
	const __be16 id = cpu_to_be16(SCENE_MULTICAST_ID);

	for (u32 at = 0;
	     at + sizeof(struct control_head) <= copy->message.length;
	     at += WIRE_ALIGN) {
		struct control_head head;

		memcpy(&head, copy->bytes + at, sizeof(head));
		if (head.origin.id == id &&
		    be16_to_cpu(head.header.flags_length) & WIRE_CONTROL)
			return true;
	}
	return false;
}

static void deliver(void)
{
	if (meddler.forged.message.length &&
	    !may_claim_multicast_id(&meddler.forged))
		virtual_deliver(scene.rig, &meddler.forged);
}

static void edit(struct recipe *recipe)
{
	struct virtual_copy *copy = &meddler.forged;

	for (u32 count = recipe_choice(recipe, 4); count; count--) {
		const u32 at = recipe_choice(recipe, 128);

		if (at >= 124)
			copy->message.length = MODEL_MESSAGE_MIN << at % 4 * 3;
		else if (at % 4)
			copy->bytes[at] += recipe_number(recipe, 1);
		else if (recipe_choice(recipe, 2))
			copy->bytes[at] ^= recipe_number(recipe, 1);
		else
			read_words(recipe, copy->bytes + at, 1);
	}
	deliver();
}

static void replay(struct recipe *recipe)
{
	meddler.forged = meddler.history[(meddler.seen - 1 -
					  recipe_choice(recipe, HISTORY)) %
					 HISTORY];
	edit(recipe);
}

/* Returns its padded size. The high half of @code has its flags. */
static u32 forge_frame(struct recipe *recipe, struct control_head head,
		       u32 code, u8 *bytes)
{
	const u32 flags = code / 16 << WIRE_FLAGS_SHIFT;
	u32 length, size;

	if (flags & WIRE_CONTROL) {
		const u32 words = recipe_choice(recipe, BODY_WORDS_MAX);
		const u32 type = recipe_number(recipe, 1) & 0x8f;

		head.header.sequence = cpu_to_be16(type << 8 | WIRE_VERSION);
		read_words(recipe, bytes + sizeof(head), words);
		length = sizeof(head.origin) + words * sizeof(u32);
		size = sizeof(head.header) + length;
	} else {
		head.header.token = cpu_to_be32(
			wire_data_token(be32_to_cpu(head.header.token),
					be32_to_cpu(head.origin.token)));
		head.header.sequence =
			cpu_to_be16(SEQUENCE_FIRST + recipe_step(recipe));
		length = min_t(u32, read_length(recipe), WIRE_LENGTH);
		read_words(recipe, (u8 *)&head.origin,
			   flags & WIRE_ACK ? 2 : 0);
		size = sizeof(head.header) + length +
		       (flags & WIRE_ACK ? RIOVC_ACK_SIZE : 0);
	}
	head.header.flags_length = cpu_to_be16(flags | length);
	memcpy(bytes, &head, sizeof(head));
	return ALIGN(size, WIRE_ALIGN);
}

static void forge_message(struct recipe *recipe, const struct end *end)
{
	const u32 last = WIRE_MESSAGE_MAX - sizeof(struct control_head) -
			 BODY_WORDS_MAX * sizeof(u32);
	struct virtual_copy *copy = &meddler.forged;
	u32 code = recipe_number(recipe, 1), size = 0;
	struct control_head head;

	*copy = meddler.templates[1 + (end - scene.ends) +
				  (size_t)SCENE_ENDS * (code % scene.lanes)];
	memcpy(&head, copy->bytes, sizeof(head));
	for (;;) {
		size += forge_frame(recipe, head, code, copy->bytes + size);
		if (!(code / 16 << WIRE_FLAGS_SHIFT & WIRE_CHAIN) ||
		    size > last)
			break;
		code = recipe_number(recipe, 1);
	}
	if (copy->message.length)
		copy->message.length = min_t(u32, size, WIRE_MESSAGE_MAX);
	deliver();
}

/* As a peer's stores would arrive, with a checksum that holds. */
static void forge_slot(struct recipe *recipe, struct riovc_channel *channel)
{
	const bool is_ack = recipe_choice(recipe, 2);
	const u32 ahead = recipe_step(recipe);
	const u16 length = is_ack ? 0 : read_length(recipe);
	const u16 flags = recipe_number(recipe, 1);
	const u64 total = read_word(recipe),
		  ack = total << 32 | read_word(recipe);
	const u32 sequence = channel->receiver.total + ahead;
	const struct landing *landing =
		channel->direct
			.inlets[is_ack ? RIOVC_LANDING_ACKS :
					 RIOVC_LANDING_FRAMES]
			.landing;
	u8 *slot;

	if (!landing)
		return;
	slot = landing->region.base +
	       (is_ack ? 0 : slot_offset(landing->slots, sequence));
	slot_write(slot, slot_frame(sequence, length, flags), ack,
		   is_ack ?
			   0 :
			   hash_payload(slot + slot_payload_offset(length),
					min_t(u32, length, RIOVC_PAYLOAD_MAX)));
}

/* A group or a bond reads the messages of its channels, as notes or markers. */
static void forge_inner(struct recipe *recipe, struct riovc_channel *channel)
{
	const u32 code = recipe_number(recipe, 1);
	const u64 magic = htobe64(NOTE_MAGIC);
	u8 bytes[sizeof(struct note)] = {};
	u32 length = sizeof(bytes);
	struct riovc_buf *message;

	if (code >= 0xe0) {
		length = code % 32;
		recipe_bytes(recipe, bytes, length);
	} else if (scene.kind == SCENE_GROUP) {
		memcpy(bytes, &magic, sizeof(magic));
		bytes[offsetof(struct note, type)] = code % 8;
		bytes[offsetof(struct note, version)] = GROUP_VERSION;
		recipe_bytes(recipe, bytes + offsetof(struct note, flags), 2);
		read_words(recipe, bytes + offsetof(struct note, words), 6);
	} else {
		length = 1 + sizeof(u64);
		bytes[0] = code;
		read_words(recipe, bytes + 1, 2);
	}
	if (!channel_can_queue(channel) || !sender_has_room(&channel->sender))
		return;
	message = mblk_get_message(&channel->engine->mblks,
				   &channel->flow.endpoint->pool, length);
	if (!message)
		return;
	memcpy(message->cluster->data, bytes, length);
	message_send(channel, message);
	sender_push(channel);
}

static void meddle_within(struct recipe *recipe, struct end *end, bool slot)
{
	struct riovc_channel *channel = end_channel(end,
						    recipe_choice(recipe, 2));

	if (channel && slot)
		forge_slot(recipe, channel);
	else if (channel)
		forge_inner(recipe, channel);
	virtual_wake_at(end->ports[0], 0);
}

/* Any device can write to a multicast's range. */
static void scribble(struct recipe *recipe, const struct riovc_group *group)
{
	if (group && group->ring.raw)
		read_words(recipe,
			   group->ring.base +
				   recipe_number(recipe, 1) * sizeof(u32),
			   1);
}

/* ASan sees no bounds within shared memory, so look at the latest descriptors. */
static void check_ring(const struct riovc_channel *channel)
{
	const struct endpoint *endpoint = channel ? channel->flow.endpoint :
						    NULL;

	for (u32 back = 1; endpoint && back <= DESCS_CHECKED; back++) {
		const u32 index = endpoint->shared->rx.producer - back;
		const struct riovc_desc *desc =
			&endpoint->receive_ring[index % RECEIVE_ENTRIES];

		INVARIANT(desc->length <= (desc->type == RIOVC_FRAME_DATA ?
						   RIOVC_PAYLOAD_MAX :
						   RIOVC_BODY_MAX));
	}
}

static void run(u64 duration)
{
	const u64 until = virtual_now(scene.rig) + duration;

	while (virtual_run_turn(scene.rig, until) || meddler.holding) {
		if (meddler.holding)
			edit(meddler.recipe);
		meddler.holding = false;
	}
	for (u32 i = 0; i < SCENE_ENDS; i++)
		for (u32 lane = 0; lane < scene.lanes; lane++)
			check_ring(end_channel(&scene.ends[i], lane));
}

static void step(struct recipe *recipe)
{
	const u32 code = recipe_number(recipe, 1);
	struct end *end = &scene.ends[code / 16 % SCENE_ENDS];

	switch (code % 16) {
	case 0:
		run(NSEC_PER_MSEC << recipe_choice(recipe, 12));
		break;
	case 1 ... 3:
		end_send(end, read_length(recipe));
		break;
	case 4:
		end_hold(end);
		break;
	case 5:
		end_call(end, recipe_number(recipe, 1));
		break;
	case 6:
		end_reopen(&scene, end);
		break;
	case 7:
		meddler.hold_at = meddler.seen + 1 + recipe_choice(recipe, 16);
		break;
	case 8:
		meddler.lose_until = meddler.seen + recipe_choice(recipe, 16);
		break;
	case 9:
		replay(recipe);
		break;
	case 10 ... 12:
		forge_message(recipe, end);
		break;
	case 13 ... 14:
		meddle_within(recipe, end, code % 16 == 13);
		break;
	default:
		scribble(recipe, end->group);
	}
	if (code < 0xc0)
		run(MOMENT);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct recipe recipe = { data, size };

	meddler = (struct meddler){ .recipe = &recipe };
	scene_create(&scene, &recipe);
	virtual_tap(scene.rig, tap, NULL);
	for (u32 i = 0; i < STEPS_MAX && recipe.left; i++)
		step(&recipe);
	run(MOMENT);
	virtual_tap(scene.rig, NULL, NULL);
	scene_destroy(&scene);
	return 0;
}
