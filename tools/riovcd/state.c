// SPDX-License-Identifier: MIT
/*
 * A header line, and then a line of JSON for each change; a channel's last line
 * is the one that counts. A change is appended and synced, and only then does the
 * header take it in, by one write within a sector. So a crash leaves the old state
 * or the new, and a file that is short or altered is known to be damaged.
 */
#include <fcntl.h>
#include <json.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "tools/riovcd/index.h"
#include "tools/riovcd/request.h"
#include "tools/riovcd/state.h"

#define MAGIC "riovc-state "
#define HEADER MAGIC "%u %08x %08x\n"
#define HEADER_SIZE (sizeof(MAGIC "1 12345678 12345678\n") - 1)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define DRAFT STATE_FILE ".new"
/* So that a small file is not rewritten all the time. */
#define COMPACT_SLACK 65536
#define LOCK_TRIES 20
#define LOCK_RETRY_US 50000

static void add(struct json_object *record, const char *key,
		struct json_object *value)
{
	if (key ? json_object_object_add(record, key, must(value)) :
		  json_object_array_add(record, must(value)))
		must(NULL);
}

static void add_node(struct json_object *record, const char *key,
		     const struct node *node)
{
	if (node)
		add(record, key, json_object_new_string(node->plan->name));
}

static void add_flag(struct json_object *record, const char *key, bool value)
{
	if (value)
		add(record, key, json_object_new_boolean(true));
}

static bool has_planned_ends(const struct vc *vc)
{
	const struct intent *intent = &vc->intent;

	return vc->planned && !intent->created && !intent->leaving &&
	       intent->ends[0]->plan == vc->planned->ends[0] &&
	       intent->ends[1]->plan == vc->planned->ends[1];
}

static bool is_former(const struct seat *seat)
{
	const struct intent *intent = &seat->vc->intent;

	return seat->node != intent->ends[0] && seat->node != intent->ends[1] &&
	       seat->node != intent->leaving;
}

static void describe(struct json_object *record, const struct vc *vc)
{
	const struct intent *intent = &vc->intent;
	struct json_object *ends, *former = NULL;
	const struct seat *seat;

	add_flag(record, "created", intent->created);
	if (!has_planned_ends(vc)) {
		add(record, "ends", ends = json_object_new_array());
		add_node(ends, NULL, intent->ends[0]);
		add_node(ends, NULL, intent->ends[1]);
	}
	if (intent->created && intent->window)
		add(record, "window", json_object_new_int(intent->window));
	add_node(record, "leaving", intent->leaving);
	if (intent->leaving)
		add_node(record, "staying", intent->ends[intent->staying]);
	list_for_each_entry(seat, &vc->seats, of_vc) {
		if (!is_former(seat))
			continue;
		if (!former)
			add(record, "former", former = json_object_new_array());
		add_node(former, NULL, seat->node);
	}
	add_flag(record, "suspended", intent->suspended);
	add_flag(record, "deleted", intent->deleted);
	add_flag(record, "gone", intent->gone);
}

/* A name alone is as the plan has it; that is only said if @always. */
static void print_vc(FILE *stream, const struct vc *vc, bool always)
{
	struct json_object *record = must(json_object_new_object());

	add(record, "name", json_object_new_string(vc->name));
	if (vc->planned || !vc->intent.gone)
		describe(record, vc);
	if (always || json_object_object_length(record) > 1)
		fprintf(stream, "%s\n",
			(char *)must((char *)json_object_to_json_string_ext(
				record, JSON_C_TO_STRING_NOSLASHESCAPE)));
	json_object_put(record);
}

/* The line of @only, or else those of all. */
static char *print(const struct state *state, const struct vc *only,
		   size_t *size)
{
	char *text = NULL;
	FILE *stream = must(open_memstream(&text, size));
	const struct vc *vc;

	if (only)
		print_vc(stream, only, true);
	else
		list_for_each_entry(vc, &state->controller->vcs, node)
			print_vc(stream, vc, false);
	return must(fclose(stream) ? NULL : text);
}

/* Each line's hash is seeded with that of the line before it. */
static u32 chain(u32 check, const char *text, size_t size)
{
	for (const char *end = text + size; text < end; text += size) {
		const char *newline = memchr(text, '\n', end - text);

		size = (newline ? newline + 1 : end) - text;
		check = XXH32(text, size, check);
	}
	return check;
}

static int write_at(int file, const char *text, size_t size, size_t offset)
{
	while (size) {
		const ssize_t done = pwrite(file, text, size, (off_t)offset);

		if (done < 0)
			return -errno;
		text += done;
		offset += done;
		size -= done;
	}
	return fdatasync(file) ? -errno : 0;
}

static int append_lines(struct state *state, const struct vc *only)
{
	size_t size;
	char *text = print(state, only, &size), header[HEADER_SIZE + 1];
	int error = size > STATE_BYTES_MAX - state->length ?
			    -EFBIG :
			    write_at(state->file, text, size,
				     HEADER_SIZE + state->length);

	state->length += size;
	state->check = chain(state->check, text, size);
	free(text);
	snprintf(header, sizeof(header), HEADER, STATE_VERSION, state->length,
		 state->check);
	return error ?: write_at(state->file, header, HEADER_SIZE, 0);
}

static void close_file(struct state *state)
{
	if (state->file >= 0)
		close(state->file);
	state->file = -1;
}

static int rewrite(struct state *state)
{
	int error;

	close_file(state);
	state->length = 0;
	state->check = 0;
	state->file = openat(
		state->directory, DRAFT,
		O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0644);
	error = state->file < 0 ? -errno : append_lines(state, NULL);
	if (!error &&
	    (renameat(state->directory, DRAFT, state->directory, STATE_FILE) ||
	     fsync(state->directory)))
		error = -errno;
	state->compact_at = 2 * state->length + COMPACT_SLACK;
	return error;
}

static bool is_unlinked(int file)
{
	struct stat about;

	return fstat(file, &about) || !about.st_nlink;
}

int state_save(struct state *state, const struct vc *vc)
{
	const bool whole = state->file < 0 || is_unlinked(state->file) ||
			   state->length >= state->compact_at;
	const int error = whole ? rewrite(state) : append_lines(state, vc);

	if (error) {
		close_file(state);
		message_print("cannot write %s: %s", state->path,
			      strerror(-error));
	}
	return error;
}

static int refuse_file(const struct state *state, const char *how)
{
	return complain(
		STATUS_USAGE,
		"%s is damaged: %s; restore it, or remove it to start from the plan alone",
		state->path, how);
}

static const char *text_of(struct json_object *value)
{
	return json_object_is_type(value, json_type_string) ?
		       json_object_get_string(value) :
		       "";
}

static size_t length_of(struct json_object *list)
{
	return json_object_is_type(list, json_type_array) ?
		       json_object_array_length(list) :
		       0;
}

static bool flag_of(struct json_object *record, const char *key)
{
	return json_object_get_boolean(json_object_object_get(record, key));
}

/* NULL if the plan has no such endpoint. */
static struct node *node_of(const struct controller *controller,
			    struct json_object *name)
{
	const struct plan_node *node = plan_node_by_name(controller->plan,
							 text_of(name));

	return node && node->id != RIOVC_ID_NONE ?
		       controller_node(controller, node) :
		       NULL;
}

static int read_ends(const struct state *state, const char *name,
		     struct json_object *record, struct intent *intent)
{
	struct json_object *ends = json_object_object_get(record, "ends");
	const struct controller *controller = state->controller;

	if (!ends && !intent->created)
		return STATUS_DONE;
	if (length_of(ends) != 2)
		return refuse_file(state, "a channel does not have two ends");
	for (unsigned int i = 0; i < 2; i++) {
		struct json_object *end = json_object_array_get_idx(ends, i);

		intent->ends[i] = node_of(controller, end);
		if (!intent->ends[i])
			return complain(
				STATUS_USAGE,
				"%s has an end of '%s' on '%s', which the plan lacks; put that node back, and move or delete the channel first",
				state->path, name, text_of(end));
	}
	intent->leaving = node_of(controller,
				  json_object_object_get(record, "leaving"));
	intent->staying = intent->ends[1] ==
			  node_of(controller,
				  json_object_object_get(record, "staying"));
	if (intent->ends[0] == intent->ends[1] ||
	    intent->leaving == intent->ends[0] ||
	    intent->leaving == intent->ends[1])
		return refuse_file(state, "a channel has one node twice");
	return STATUS_DONE;
}

static int restore(const struct state *state, struct controller *controller,
		   const char *name, struct json_object *record)
{
	struct json_object *former = json_object_object_get(record, "former");
	const s64 window =
		json_object_get_int64(json_object_object_get(record, "window"));
	const struct plan_channel *planned =
		plan_channel_by_name(controller->plan, name);
	const bool created = flag_of(record, "created");
	struct intent intent;
	struct vc *vc;
	int status = STATUS_DONE;

	/* A channel that is taken out of the plan takes its changes along. */
	if (!created && !planned)
		return STATUS_DONE;
	if (window < 0 || window > REQUEST_WINDOW_MAX)
		return refuse_file(state, "a window is out of range");
	vc = vc_get(controller, created ? name : planned->name);
	intent = vc_planned_intent(controller, vc);
	intent.created = created;
	intent.window = created ? window : intent.window;
	intent.suspended = flag_of(record, "suspended");
	intent.gone = flag_of(record, "gone");
	intent.deleted = intent.gone || flag_of(record, "deleted");
	/* Of one that is gone, only the plan's ends still need to hear. */
	if (!intent.gone)
		status = read_ends(state, name, record, &intent);
	if (status)
		return status;
	for (size_t i = 0; i < length_of(former); i++)
		vc_add_seat(vc, node_of(controller,
					json_object_array_get_idx(former, i)));
	vc_restore(controller, vc, &intent);
	return STATUS_DONE;
}

/* Keep the last record of each name. The text ends with a newline. */
static int collect(const struct state *state, char *text,
		   struct json_object *latest)
{
	for (char *end; (end = strchr(text, '\n')); text = end + 1) {
		struct json_object *record;
		const char *name;

		*end = '\0';
		record = json_tokener_parse(text);
		name = text_of(json_object_object_get(record, "name"));
		if (!*name || strlen(name) >= RIOVC_NAME_SIZE) {
			json_object_put(record);
			return refuse_file(state, "a line names no channel");
		}
		add(latest, name, record);
	}
	return *text ? refuse_file(state, "its last line has no end") :
		       STATUS_DONE;
}

static int replay(const struct state *state, struct controller *controller,
		  char *text)
{
	struct json_object *latest = must(json_object_new_object());
	int status = collect(state, text, latest);

	json_object_object_foreach(latest, name, record)
		status = status ?: restore(state, controller, name, record);
	json_object_put(latest);
	return status;
}

/*
 * From the start of a line, as it was written: an editor may have changed line
 * ends or added blank lines, and no record has a carriage return of its own.
 */
static size_t read_lines(char *text, size_t size, FILE *stream)
{
	size_t length = 0;

	while (length < size) {
		const bool in_line = length && text[length - 1] != '\n';
		const int byte = getc_unlocked(stream);

		if (byte == EOF && !in_line)
			break;
		if (byte != '\r' && (byte != '\n' || in_line))
			text[length++] = (char)(byte == EOF ? '\n' : byte);
	}
	return length;
}

static int read_header(struct state *state, FILE *stream)
{
	char header[HEADER_SIZE + 1] = "", expected[sizeof(header)], *at;
	unsigned long version;

	if (fscanf(stream, BYTE_ORDER_MARK) != EOF)
		read_lines(header, HEADER_SIZE, stream);
	if (ferror(stream))
		return complain(STATUS_USAGE, "cannot read %s: %m",
				state->path);
	if (strncmp(header, MAGIC, strlen(MAGIC)) != 0)
		return refuse_file(state, "it does not begin as a state file");
	version = strtoul(header + strlen(MAGIC), &at, 10);
	if (version > STATE_VERSION)
		return complain(
			STATUS_USAGE,
			"%s has version %lu, and this riovcd reads only version %u; use a later riovcd",
			state->path, version, STATE_VERSION);
	state->length = strtoul(at, &at, 16);
	state->check = strtoul(at, &at, 16);
	snprintf(expected, sizeof(expected), HEADER, STATE_VERSION,
		 state->length, state->check);
	if (strcmp(header, expected) != 0 || state->length > STATE_BYTES_MAX)
		return refuse_file(state, "its first line is malformed");
	return STATUS_DONE;
}

static int load(struct state *state, struct controller *controller,
		FILE *stream)
{
	int status = read_header(state, stream);
	char *text;

	if (status)
		return status;
	text = must(calloc(1, state->length + 1));
	if (read_lines(text, state->length, stream) != state->length)
		status = refuse_file(state, "it is cut short");
	else if (chain(0, text, state->length) != state->check)
		status = refuse_file(state, "its checksum is wrong");
	else
		status = replay(state, controller, text);
	free(text);
	return status;
}

/* As mkdir -p. Whatever fails here shows when the directory is opened. */
static void make_directories(const char *directory)
{
	char *path = format_text("%s/", directory);

	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0755);
		*slash = '/';
	}
	free(path);
}

/* A predecessor that was killed a moment ago may still have it. */
static bool is_taken(int directory)
{
	for (unsigned int i = 0; i < LOCK_TRIES; i++) {
		if (!flock(directory, LOCK_EX | LOCK_NB) ||
		    errno != EWOULDBLOCK)
			return false;
		usleep(LOCK_RETRY_US);
	}
	return true;
}

int state_open(struct state *state, const char *directory,
	       struct controller *controller)
{
	FILE *stream;
	int status;

	make_directories(directory);
	*state = (struct state){
		.controller = controller,
		.path = format_text("%s/" STATE_FILE, directory),
		.file = -1,
	};
	state->directory = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (state->directory < 0)
		return complain(STATUS_FAILED,
				"cannot open the state directory %s: %m",
				directory);
	if (is_taken(state->directory))
		return complain(STATUS_FAILED,
				"another riovcd keeps its state in %s",
				directory);

	stream = fopen(state->path, "re");
	if (!stream)
		return errno == ENOENT ?
			       STATUS_DONE :
			       complain(STATUS_USAGE, "cannot read %s: %m",
					state->path);
	status = load(state, controller, stream);
	fclose(stream);
	return status;
}

void state_close(struct state *state)
{
	close_file(state);
	if (state->directory >= 0)
		close(state->directory);
	free(state->path);
}
