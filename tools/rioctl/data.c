// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/rioctl/data.h"

#define LINE_BYTES 16
#define BLOCK_BYTES (64U << 10)

static bool hex;

const struct setting data_settings[] = { { "hex", NULL,
					   "print a hex dump, as on a terminal",
					   VALUE_FLAG, .value = &hex },
					 {} };

static int unreadable(const struct input *input)
{
	return complain(STATUS_USAGE, "cannot read %s: %m", input->name);
}

int input_open(struct input *input, const char *path)
{
	struct stat file;

	*input = (struct input){ "standard input", STDIN_FILENO };
	if (path && !*path)
		return complain(STATUS_USAGE, "the file's path is empty");
	if (path && strcmp(path, "-") != 0)
		*input = (struct input){ path,
					 open(path, O_RDONLY | O_CLOEXEC) };
	if (input->fd < 0)
		return unreadable(input);
	if (fstat(input->fd, &file) || !S_ISDIR(file.st_mode))
		return STATUS_DONE;
	input_close(input);
	errno = EISDIR;
	return unreadable(input);
}

void input_close(struct input *input)
{
	if (input->fd != STDIN_FILENO)
		close(input->fd);
}

int input_read(const struct input *input, u8 *data, size_t size, size_t *got)
{
	for (*got = 0; *got < size;) {
		const ssize_t bytes = read(input->fd, data + *got, size - *got);

		if (!bytes)
			break;
		if (bytes > 0)
			*got += bytes;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ input->fd, POLLIN, 0 }, 1, -1);
		else if (errno != EINTR)
			return unreadable(input);
	}
	return STATUS_DONE;
}

int data_load(struct data *data, const char *path, size_t max)
{
	struct input input;
	size_t room = 0, got;
	int status = input_open(&input, path);

	*data = (struct data){};
	if (status)
		return status;
	while (!status && data->length == room && room <= max) {
		room = min_t(size_t, room * 2 ?: BLOCK_BYTES, max + 1);
		data->bytes = must(realloc(data->bytes, room));
		status = input_read(&input, data->bytes + data->length,
				    room - data->length, &got);
		data->length += got;
	}
	input_close(&input);

	if (!status && !data->length)
		return complain(STATUS_USAGE, "%s is empty", input.name);
	if (!status && data->length > max)
		return complain(
			STATUS_USAGE,
			"%s has more than %zu bytes, which is the limit",
			input.name, max);
	return status;
}

static void print_digits(u8 byte)
{
	static const char digits[] = "0123456789abcdef";

	putchar_unlocked(digits[byte >> 4]);
	putchar_unlocked(digits[byte & 15]);
}

static void print_dump(u64 address, const u8 *bytes, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (i % LINE_BYTES == 0)
			printf("%s0x%09" PRIx64 ":", i ? "\n" : "",
			       address + i);
		putchar_unlocked(' ');
		print_digits(bytes[i]);
	}
	putchar('\n');
}

/* Some file systems cannot write() straight from a window. */
static void print_bytes(const u8 *bytes, size_t length)
{
	static u8 copy[BLOCK_BYTES];

	for (size_t part; length; bytes += part, length -= part) {
		part = min_t(size_t, length, sizeof(copy));
		fwrite(memcpy(copy, bytes, part), 1, part, stdout);
	}
}

int data_print(u64 address, const u8 *bytes, size_t length)
{
	if (globals.json) {
		printf("{\"address\":%" PRIu64 ",\"length\":%zu,\"data\":\"",
		       address, length);
		for (size_t i = 0; i < length; i++)
			print_digits(bytes[i]);
		puts("\"}");
	} else if (hex || isatty(STDOUT_FILENO)) {
		print_dump(address, bytes, length);
	} else {
		print_bytes(bytes, length);
	}
	return print_flush();
}
