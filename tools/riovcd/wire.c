// SPDX-License-Identifier: MIT
#include <riovc/riovc.h>

#include "tools/riovcd/wire.h"

#define PING_DETAILS 0x01

struct head {
	u8 type;
	u8 body_size;
	u8 name_size;
};

/* Later versions may make a body longer. */
static const u8 body_sizes[] = {
	[CONTROL_ORDER] = 10,  [CONTROL_SYNCED] = 0, [CONTROL_PING] = 5,
	[CONTROL_STATUS] = 60, [CONTROL_PONG] = 5,
};

static bool has_name(enum control_type type)
{
	return type == CONTROL_ORDER || type == CONTROL_STATUS;
}

/* One description of each body serves both ways, so they cannot differ. */
struct cursor {
	u8 *at;
	bool writing;
};

static u64 pass_number(struct cursor *cursor, u64 value, size_t size)
{
	u64 result = 0;

	while (size--) {
		if (cursor->writing)
			*cursor->at = (u8)(value >> 8 * size);
		result = result << 8 | *cursor->at++;
	}
	return result;
}

#define PASS(cursor, field) \
	((field) = pass_number(cursor, field, sizeof(field)))

static void pass_status(struct cursor *cursor, struct end_status *status)
{
	struct end_details *details = &status->details;

	PASS(cursor, status->serial);
	PASS(cursor, status->peer);
	PASS(cursor, status->flags);
	PASS(cursor, status->presence);
	PASS(cursor, status->state);
	PASS(cursor, details->path);
	PASS(cursor, details->receive_path);
	PASS(cursor, details->pid);
	PASS(cursor, details->window);
	PASS(cursor, details->credit);
	PASS(cursor, details->retransmits);
	PASS(cursor, details->tx_frames);
	PASS(cursor, details->tx_bytes);
	PASS(cursor, details->rx_frames);
	PASS(cursor, details->rx_bytes);
}

static void pass_body(struct cursor *cursor, struct control_record *record)
{
	switch (record->type) {
	case CONTROL_ORDER:
		PASS(cursor, record->order.serial);
		PASS(cursor, record->order.peer);
		PASS(cursor, record->order.window);
		PASS(cursor, record->order.kind);
		PASS(cursor, record->order.flags);
		break;
	case CONTROL_STATUS:
		pass_status(cursor, &record->status);
		break;
	case CONTROL_PING:
	case CONTROL_PONG:
		PASS(cursor, record->ping.token);
		record->ping.details = pass_number(cursor, record->ping.details,
						   1) &
				       PING_DETAILS;
		break;
	case CONTROL_SYNCED:
		break;
	}
}

bool control_put(struct control_message *message,
		 const struct control_record *record)
{
	const struct head head = { record->type, body_sizes[record->type],
				   strlen(record->name) };
	const size_t start = message->size ?: 1;
	const size_t end = start + sizeof(head) + head.body_size +
			   head.name_size;
	struct control_record copy = *record;
	struct cursor cursor = { .writing = true };

	if (end > sizeof(message->bytes))
		return false;
	message->bytes[0] = CONTROL_VERSION;
	cursor.at = mempcpy(message->bytes + start, &head, sizeof(head));
	pass_body(&cursor, &copy);
	memcpy(cursor.at, record->name, head.name_size);
	message->size = end;
	return true;
}

static bool is_sound(const struct control_record *record)
{
	if (record->type == CONTROL_ORDER)
		return record->order.kind <= STEER_DELETE;
	return record->type != CONTROL_STATUS ||
	       (record->status.presence <= APPLICATION_ANSWERED &&
		record->status.state <= RIOVC_DEL);
}

static int read_record(const struct head *head, const u8 *body,
		       struct control_record *record)
{
	struct cursor cursor = { .at = (u8 *)body };

	if (head->body_size < body_sizes[head->type] ||
	    head->name_size >= RIOVC_NAME_SIZE ||
	    has_name(head->type) != !!head->name_size)
		return -EBADMSG;
	memset(record, 0, sizeof(*record));
	record->type = head->type;
	pass_body(&cursor, record);
	memcpy(record->name, body + head->body_size, head->name_size);
	return strlen(record->name) == head->name_size && is_sound(record) ?
		       1 :
		       -EBADMSG;
}

int control_get(const struct control_message *message, size_t *offset,
		struct control_record *record)
{
	if (!message->size)
		return -EBADMSG;
	if (message->bytes[0] != CONTROL_VERSION)
		return -EPROTONOSUPPORT;

	for (*offset = *offset ?: 1; *offset < message->size;) {
		const u8 *start = message->bytes + *offset;
		struct head head;

		if (message->size - *offset < sizeof(head))
			return -EBADMSG;
		memcpy(&head, start, sizeof(head));
		*offset += sizeof(head) + head.body_size + head.name_size;
		if (*offset > message->size)
			return -EBADMSG;
		if (head.type && head.type < ARRAY_SIZE(body_sizes))
			return read_record(&head, start + sizeof(head), record);
	}
	return 0;
}
