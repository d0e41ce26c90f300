// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <common/clock.h>
#include <common/regs.h>
#include <common/snapshot.h>
#include <riovc/decode.h>

#include "tools/common/explain.h"
#include "tools/common/globals.h"
#include "tools/common/message.h"
#include "tools/monitor/show.h"

/*
 * The view leaves no mode of the terminal changed between two frames. So no way
 * of ending can spoil it, and a last message stays in sight.
 */
#define ERASE_SCREEN "\033[H\033[J"
#define CUT_LINES "\033[?7l"
#define WRAP_LINES "\033[?7h"
/* A title that may wrap, the headings, what is left out, and the cursor's. */
#define FRAME_OTHER_LINES 5
#define FRAME_SIZE_MAX 0x10000
#define DEFAULT_ROWS 24

static void put_owned(struct json_object *record, const char *key, char *text)
{
	if (text)
		put_text(record, key, text);
	free(text);
}

static char *time_text(u64 nanoseconds)
{
	const time_t seconds = (time_t)(nanoseconds / NSEC_PER_SEC);
	char text[sizeof("2000-01-01T00:00:00")];
	struct tm fields;

	strftime(text, sizeof(text), "%FT%T", gmtime_r(&seconds, &fields));
	return format_text("%s.%06uZ", text,
			   (u32)(nanoseconds % NSEC_PER_SEC / NSEC_PER_USEC));
}

static void add_name(struct json_object *list, const char *name)
{
	if (json_object_array_add(list, must(json_object_new_string(name))))
		must(NULL);
}

/* Takes the list. */
static void attach(struct json_object *record, const char *key,
		   struct json_object *list)
{
	if (json_object_object_add(record, key, list))
		must(NULL);
}

/* Takes @names: a list in JSON, and one word in text. */
static void put_errors(struct json_object *record, const char *key,
		       struct json_object *names)
{
	char *text = NULL;

	if (globals.json) {
		attach(record, key, names);
		return;
	}
	for (size_t i = 0; i < json_object_array_length(names); i++)
		append(&text, "%s%s", i ? "," : "",
		       json_object_get_string(
			       json_object_array_get_idx(names, i)));
	put_text(record, key, text);
	free(text);
	json_object_put(names);
}

/* An error that has several bits is named once. */
static u32 add_error(struct json_object *names,
		     const struct riovc_error_type *type)
{
	add_name(names, type ? type->name : "reserved");
	return type ? type->mask : 0;
}

static struct json_object *error_names(u32 identity, u32 detect, u32 logical)
{
	struct json_object *names = new_list();

	for (u32 bit = BIT(31); bit; bit >>= 1)
		if (detect & bit)
			detect &= ~add_error(names, riovc_port_error(bit));
	for (u32 bit = BIT(31); bit; bit >>= 1)
		if (logical & bit)
			logical &= ~add_error(
				names, riovc_logical_error(identity, bit));
	return names;
}

/* @snapshot may be NULL. */
static struct json_object *detected(const struct riovc_snapshot *snapshot)
{
	if (!snapshot)
		return new_list();
	return error_names(snapshot->regs[RIOVC_SNAP_IDENTITY],
			   snapshot_errors(snapshot),
			   snapshot->regs[RIOVC_SNAP_LOGICAL_DETECT]);
}

static void put_value(struct json_object *record, const char *key,
		      const struct riovc_snapshot *snapshot,
		      enum riovc_link_value which)
{
	put_known(record, key,
		  snapshot ? riovc_link_value(snapshot, which) : -1);
}

static void put_port_write(struct json_object *record,
			   const struct riovc_link_event *event)
{
	const u32 *words = event->port_write;

	if (globals.json)
		record = put_record(record, "port_write");
	put_hex(record, "tag", words[REG_PORT_WRITE_TAG]);
	put_number(record, "port_number",
		   words[REG_PORT_WRITE_PORT] & REG_PORT_WRITE_PORT_NUMBER);
	put_errors(record, "reported",
		   error_names(event->snapshot.regs[RIOVC_SNAP_IDENTITY],
			       words[REG_PORT_WRITE_DETECT],
			       words[REG_PORT_WRITE_LOGICAL]));
}

static void put_details(struct json_object *record,
			const struct riovc_link_event *event, bool history)
{
	const struct riovc_snapshot *snapshot = &event->snapshot;

	put_value(record, "peak", snapshot, RIOVC_LINK_PEAK);
	put_number(record, "time_ns", snapshot->time);
	put_number(record, "mport", event->mport);
	put_flag(record, "history", history);
	put_flag(record, "cleared", event->flags & RIOVC_EVENT_CLEARED);
	explain_errors(put_list(record, "errors"), snapshot);
	explain_captures(put_list(record, "captures"), snapshot);
}

static void put_in_short(struct json_object *record,
			 const struct riovc_link_event *event)
{
	const struct riovc_snapshot *snapshot = &event->snapshot;

	put_errors(record, "errors", detected(snapshot));
	if (event->flags & RIOVC_EVENT_CLEARED)
		put_flag(record, "cleared", true);
	put_owned(record, "capture", explain_link_capture(snapshot));
	put_owned(record, "logical", explain_logical_capture(snapshot));
}

static struct json_object *new_line(const char *type, u64 time)
{
	struct json_object *record = new_record();

	if (globals.json)
		put_text(record, "type", type);
	put_owned(record, globals.json ? "time" : type, time_text(time));
	return record;
}

void show_event(const struct riovc_link_event *event, const char *port,
		bool history)
{
	const struct riovc_snapshot *snapshot = &event->snapshot;
	struct json_object *record = new_line("event", snapshot->time);

	put_number(record, "sequence", event->sequence);
	put_text(record, "port", port);
	put_names(record, "causes", event->causes, riovc_cause_name);
	put_text(record, "state",
		 riovc_snapshot_has(snapshot, RIOVC_SNAP_STATUS) ?
			 riovc_link_state_name(riovc_link_state(snapshot)) :
			 NULL);
	put_value(record, "counter", snapshot, RIOVC_LINK_COUNTER);
	if (event->causes & RIOVC_CAUSE_PORT_WRITE)
		put_port_write(record, event);
	if (globals.json)
		put_details(record, event, history);
	else
		put_in_short(record, event);
	print_line(stdout, record);
}

void show_loss(u64 missed, u64 dropped)
{
	struct json_object *record = new_line("loss", wall_ns());

	put_number(record, "missed", missed);
	put_number(record, "dropped", dropped);
	print_line(stdout, record);
}

static void add_rates(struct json_object *list, const struct followed *port)
{
	const struct riovc_snapshot *snapshot = followed_snapshot(port);
	struct json_object *record = add_record(list);

	put_text(record, "port", port->place->name);
	put_text(record, "state", followed_state(port));
	put_value(record, "lanes", snapshot, RIOVC_LINK_LANES);
	put_value(record, "gbaud", snapshot, RIOVC_LINK_GBAUD);
	put_flag(record, "armed", port->counter >= 0);
	if (port->errors_per_second < 0)
		put_text(record, "per_second", NULL);
	else
		put_real(record, "per_second", port->errors_per_second);
	put_value(record, "counter", snapshot, RIOVC_LINK_COUNTER);
	put_value(record, "peak", snapshot, RIOVC_LINK_PEAK);
	put_number(record, "events", port->events);
	put_errors(record, "errors", detected(snapshot));
}

static bool is_troubled(const struct followed *port)
{
	const struct riovc_snapshot *snapshot = followed_snapshot(port);

	return !snapshot || riovc_link_state(snapshot) != RIOVC_LINK_OK ||
	       port->counter > 0 || port->events;
}

/* If there is not @room for all, the troubled ones have the first claim. */
static struct json_object *list_rates(const struct ports *ports, u32 room)
{
	struct json_object *list = new_list();
	u32 room_for_calm = room;

	for (u32 i = 0; i < ports->count && room_for_calm; i++)
		room_for_calm -= is_troubled(&ports->list[i]);
	for (u32 i = 0; i < ports->count && room; i++) {
		if (!is_troubled(&ports->list[i])) {
			if (!room_for_calm)
				continue;
			room_for_calm--;
		}
		add_rates(list, &ports->list[i]);
		room--;
	}
	return list;
}

/* Returns how many ports there is room for. */
static u32 start_frame(void)
{
	static char buffer[FRAME_SIZE_MAX];
	static bool started;
	struct winsize size;

	if (!started)
		setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) || !size.ws_row)
		size.ws_row = DEFAULT_ROWS;
	/* Scroll away what is there, rather than erase it. */
	for (u32 i = 0; !started && i < size.ws_row; i++)
		putchar('\n');
	started = true;
	fputs(ERASE_SCREEN, stdout);
	return max_t(int, size.ws_row - FRAME_OTHER_LINES, 1);
}

void show_rates(const struct ports *ports, const struct losses *losses,
		bool in_place)
{
	const u32 room = in_place ? start_frame() : ports->count;
	struct json_object *title = new_line("rates", wall_ns());
	struct json_object *list = list_rates(ports, room);

	put_number(title, "missed", losses->missed);
	put_number(title, "dropped", losses->dropped);
	put_number(title, "overruns", losses->overruns);
	if (globals.json)
		attach(title, "ports", list);
	print_line(stdout, title);
	if (globals.json)
		return;

	/* These leave in one write, so no signal comes between the two codes. */
	fputs(in_place ? CUT_LINES : "", stdout);
	print_list("ports", list);
	if (room < ports->count)
		printf("and %u more\n", ports->count - room);
	fputs(in_place ? WRAP_LINES : "\n", stdout);
}
