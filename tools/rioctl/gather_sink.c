// SPDX-License-Identifier: MIT
/* Where gathered frames go: records, payloads, damaged bytes and counts. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/rioctl/gather.h"

#define BUFFER_SIZE 0x40000

static const char *record_path, *output_path, *split_path, *errors_path;
static u64 errors_max = 100;
static bool list;

const struct setting gather_sink_settings[] = {
	{ "record", "FILE", "write the good frames here, for `gather decode`",
	  VALUE_TEXT, .value = &record_path },
	{ "output", "FILE", "write the data frames' payloads here", VALUE_TEXT,
	  .value = &output_path, .letter = 'o' },
	{ "split", "DIR", "the same, in DIR/card-N for each source", VALUE_TEXT,
	  .value = &split_path },
	{ "errors", "DIR", "save the raw bytes around each CRC error here",
	  VALUE_TEXT, .value = &errors_path },
	{ "errors-max", "N", "save no more than this many (default 100)",
	  VALUE_NUMBER, .value = &errors_max, .min = 1, .max = U32_MAX },
	{ "list", NULL, "print a line for each frame", VALUE_FLAG,
	  .value = &list },
	{}
};

static struct {
	struct gather_file record, output, cards[RIOVC_GATHER_CARDS];
	FILE *report; /* standard error, if data goes to standard output */
	struct stat input;
	u64 errors_saved;
	int status;
} sink;

static int unwritable(const struct gather_file *file)
{
	return complain(STATUS_FAILED, "cannot write to %s: %m", file->name);
}

static bool is_file(const char *path, const struct stat *known)
{
	struct stat file;

	return S_ISREG(known->st_mode) && !stat(path, &file) &&
	       file.st_dev == known->st_dev && file.st_ino == known->st_ino;
}

static bool is_record(const char *path)
{
	struct stat record;

	return sink.record.stream &&
	       !fstat(fileno(sink.record.stream), &record) &&
	       is_file(path, &record);
}

void gather_file_spare(int fd)
{
	fstat(fd, &sink.input);
}

int gather_file_open(struct gather_file *file, const char *path)
{
	const bool standard = !strcmp(path, "-");

	if (!standard && (is_file(path, &sink.input) || is_record(path)))
		return complain(
			STATUS_USAGE,
			"%s is already in use, and would be written over",
			path);
	file->name = must(strdup(standard ? "standard output" : path));
	file->stream = standard ? stdout : fopen(path, "we");
	if (!file->stream)
		return unwritable(file);
	return STATUS_DONE;
}

int gather_file_write(struct gather_file *file, const void *data, size_t length)
{
	if (fwrite(data, 1, length, file->stream) == length)
		return STATUS_DONE;
	return unwritable(file);
}

static int flush_file(struct gather_file *file)
{
	return file->stream && fflush(file->stream) ? unwritable(file) :
						      STATUS_DONE;
}

int gather_file_close(struct gather_file *file)
{
	int status = STATUS_DONE;

	if (file->stream) {
		const bool reported = ferror(file->stream);

		if (file->stream == stdout ? fflush(stdout) :
					     fclose(file->stream))
			status = reported ? STATUS_FAILED : unwritable(file);
	}
	free(file->name);
	*file = (struct gather_file){};
	return status;
}

static int make_directory(const char *path)
{
	struct stat file;

	if (!path || !mkdir(path, 0777) ||
	    (!stat(path, &file) && S_ISDIR(file.st_mode)))
		return STATUS_DONE;
	return complain(STATUS_FAILED, "cannot make the directory %s: %m",
			path);
}

static int open_buffered(struct gather_file *file, const char *path,
			 char *buffer)
{
	const int status = path ? gather_file_open(file, path) : STATUS_DONE;

	if (file->stream)
		setvbuf(file->stream, buffer, _IOFBF, BUFFER_SIZE);
	if (file->stream == stdout)
		sink.report = stderr;
	return status;
}

int gather_sink_open(void)
{
	static char buffers[2][BUFFER_SIZE];

	sink.report = stdout;
	if (record_path && output_path && !strcmp(record_path, output_path))
		return complain(STATUS_USAGE,
				"--record and --output need different files");
	sink.status = make_directory(split_path) ?: make_directory(errors_path);
	if (!sink.status)
		sink.status = open_buffered(&sink.record, record_path,
					    buffers[0]);
	if (!sink.status)
		sink.status = open_buffered(&sink.output, output_path,
					    buffers[1]);
	return sink.status;
}

bool gather_sink_wants_payloads(void)
{
	return record_path || output_path || split_path;
}

static int record_frame(const struct riovc_gather_frame *frame)
{
	u8 bytes[RIOVC_GATHER_FRAME_SIZE(RIOVC_GATHER_PAYLOAD_MAX)];
	const int size = riovc_gather_encode(frame, bytes, sizeof(bytes));

	return size < 0 ? library_status(size) :
			  gather_file_write(&sink.record, bytes, size);
}

static int split_frame(const struct riovc_gather_frame *frame)
{
	struct gather_file *file = &sink.cards[frame->source];
	int status = STATUS_DONE;

	if (!file->stream) {
		char *path = format_text("%s/card-%u", split_path,
					 frame->source);

		status = gather_file_open(file, path);
		free(path);
	}
	return status ?: gather_file_write(file, frame->payload, frame->length);
}

/* Without the detour of a record, which would be slower than the frames. */
static void list_frame(const struct riovc_gather_frame *frame)
{
	fprintf(sink.report,
		globals.json ?
			"{\"offset\":%" PRIu64
			",\"type\":\"%s\",\"source\":%u,\"destination\":%u,\"sequence\":%u,\"length\":%u}\n" :
			"offset %" PRIu64
			"  type %s  source %u  destination %u  sequence %u  length %u\n",
		frame->offset,
		frame->type == RIOVC_GATHER_DATA ? "data" : "control",
		frame->source, frame->destination, frame->sequence,
		frame->length);
}

void gather_sink_frame(const struct riovc_gather_frame *frame, void *unused)
{
	if (!sink.status && record_path)
		sink.status = record_frame(frame);
	if (sink.status || frame->foreign)
		return;
	if (list)
		list_frame(frame);
	if (frame->type != RIOVC_GATHER_DATA)
		return;
	if (output_path)
		sink.status = gather_file_write(&sink.output, frame->payload,
						frame->length);
	if (!sink.status && split_path)
		sink.status = split_frame(frame);
}

void gather_sink_damage(const struct riovc_gather_damage *damage, void *unused)
{
	struct gather_file file = {};
	struct json_object *record;
	char *path;

	if (sink.status || !errors_path || sink.errors_saved == errors_max)
		return;
	path = format_text("%s/crc-%04" PRIu64 ".bin", errors_path,
			   ++sink.errors_saved);
	sink.status = gather_file_open(&file, path);
	if (!sink.status)
		sink.status = gather_file_write(&file, damage->bytes,
						damage->length);
	if (gather_file_close(&file))
		sink.status = STATUS_FAILED;
	if (!sink.status) {
		record = new_record();
		put_text(record, "saved", path);
		put_optional(record, "source", damage->source);
		put_number(record, "offset", damage->offset);
		put_number(record, "before", damage->before);
		print_line(sink.report, record);
	}
	free(path);
}

int gather_sink_flush(void)
{
	sink.status = sink.status ?: flush_file(&sink.record);
	sink.status = sink.status ?: flush_file(&sink.output);
	for (u32 card = 0; card < RIOVC_GATHER_CARDS; card++)
		sink.status = sink.status ?: flush_file(&sink.cards[card]);
	if (list)
		fflush(sink.report);
	return sink.status;
}

int gather_sink_close(void)
{
	int failed = gather_file_close(&sink.record);

	failed |= gather_file_close(&sink.output);
	for (u32 card = 0; card < RIOVC_GATHER_CARDS; card++)
		failed |= gather_file_close(&sink.cards[card]);
	return sink.status ?: failed;
}

static void put_sync(struct json_object *record,
		     const struct riovc_gather_stats *stats)
{
	put_text(record, "sync", stats->locked ? "locked" : "searching");
	put_number(record, "sync_losses", stats->sync_losses);
	put_number(record, "skipped", stats->skipped);
}

void gather_print_card(const char *name, int card,
		       const struct riovc_gather_stats *stats, bool live)
{
	struct json_object *record = new_record();

	if (name)
		put_text(record, "name", name);
	put_number(record, "card", card);
	put_number(record, "frames", stats->frames);
	put_number(record, "bytes", stats->bytes);
	put_number(record, "crc_errors", stats->crc_errors);
	put_number(record, "lost", stats->lost);
	put_number(record, "repeats", stats->repeats);
	put_number(record, "restarts", stats->restarts);
	put_number(record, "foreign", stats->foreign);
	if (live) {
		put_number(record, "misplaced", stats->misplaced);
		put_number(record, "overruns", stats->overruns);
		put_number(record, "updates", stats->updates);
		put_number(record, "requests", stats->requests);
		put_sync(record, stats);
	}
	print_line(sink.report, record);
}

void gather_print_stream(const struct riovc_gather_stats *total)
{
	struct json_object *record = new_record();

	put_sync(record, total);
	print_line(sink.report, record);
}

void gather_print_total(const struct riovc_gather_stats *total)
{
	fprintf(sink.report,
		"{\"frames\":%" PRIu64 ",\"bytes\":%" PRIu64
		",\"crc_errors\":%" PRIu64 ",\"lost\":%" PRIu64 "}\n",
		total->frames, total->bytes, total->crc_errors, total->lost);
}
