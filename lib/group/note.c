// SPDX-License-Identifier: MIT
/* Notes: the library's own messages, among those of the application. */
#include "lib/group/group.h"

struct riovc_buf *group_get_message(struct riovc_group *group, u32 length)
{
	struct mblk_cache *cache = &group->context->engine.mblks;

	return mblk_get_message(cache, &group->endpoint->pool, length) ?:
		       mblk_get_message(cache, NULL, length);
}

bool looks_like_note(const struct riovc_buf *message)
{
	const u64 magic = htobe64(NOTE_MAGIC);

	return message->length == sizeof(struct note) &&
	       !memcmp(message->cluster->data, &magic, sizeof(magic));
}

/* To the wire's byte order, or from it. */
static void swap(struct note *note)
{
	note->magic = htobe64(note->magic);
	note->flags = htobe16(note->flags);
	for (size_t i = 0; i < ARRAY_SIZE(note->words); i++)
		note->words[i] = htobe64(note->words[i]);
}

bool note_read(const struct riovc_buf *message, struct note *note)
{
	if (likely(!looks_like_note(message)))
		return false;
	memcpy(note, message->cluster->data, sizeof(*note));
	swap(note);
	return true;
}

void note_send(struct session *session, struct riovc_channel *channel,
	       struct note note)
{
	struct riovc_buf *message;

	if (!channel_can_queue(channel) || session->broken)
		return;
	message = group_get_message(session->member->group, sizeof(note));
	if (!message) {
		session->broken = true;
		member_defer(session->member, 0);
		return;
	}
	note.magic = NOTE_MAGIC;
	note.version = GROUP_VERSION;
	swap(&note);
	memcpy(message->cluster->data, &note, sizeof(note));

	/* An mport has few windows, and they are for members that talk. */
	channel->incidental = true;
	message_send(channel, message);
	channel->incidental = false;
	sender_push(channel);
}
