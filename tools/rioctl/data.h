/* SPDX-License-Identifier: MIT */
/* The bytes that raw commands take from a file, and give on standard output. */
#ifndef RIOCTL_DATA_H
#define RIOCTL_DATA_H

#include "tools/rioctl/command.h"

struct input {
	const char *name; /* for messages */
	int fd;
};

/* NULL and "-" are standard input. */
int input_open(struct input *input, const char *path);
void input_close(struct input *input);
/* *@got is less than @size only at the end. */
int input_read(const struct input *input, u8 *data, size_t size, size_t *got);

struct data {
	u8 *bytes; /* for the caller to free, also after a failure */
	size_t length;
};

/* All of a file, which must have from 1 to @max bytes. */
int data_load(struct data *data, const char *path, size_t max);

extern const struct setting data_settings[];

/* As they are; or as text on a terminal, with --hex and with -j. */
int data_print(u64 address, const u8 *bytes, size_t length);

#endif
