/* SPDX-License-Identifier: MIT */
/* What the fuzzers share. */
#ifndef RIOVC_FUZZ_H
#define RIOVC_FUZZ_H

#include <common/base.h>

/* libFuzzer calls the first two, and provides the last. */
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t room,
			       unsigned int seed);
size_t LLVMFuzzerMutate(u8 *data, size_t size, size_t room);

_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

#define INVARIANT(condition) \
	((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

/* An input that is read as a recipe. Past its end come zeros. */
struct recipe {
	const u8 *at;
	size_t left;
};

/* A number of @size bytes, at most 8, the high byte first. */
u64 recipe_number(struct recipe *recipe, size_t size);
void recipe_bytes(struct recipe *recipe, void *bytes, size_t size);
/* From -128 to 127. */
int recipe_step(struct recipe *recipe);
/* An index into @count things, at most 256. */
u32 recipe_choice(struct recipe *recipe, u32 count);

/* For mutators: a number below @count, which moves *@seed on. */
u32 fuzz_random(unsigned int *seed, size_t count);

/* On the heap with no slack, so that ASan sees a read past its end. */
void *fuzz_copy(const void *data, size_t size);

/* Whether @text has something to say, and cannot steer a terminal. */
bool is_one_line(const char *text);

/* The path of a file in memory with this content, until the next call. */
const char *fuzz_file(const void *data, size_t size);

/* What a command printed. It lasts until the next begins. */
struct printed {
	char *out;
	char *err;
};

void printing_begin(bool json);
/*
 * Check what rioctl promises of any command. STATUS_USAGE comes with a message
 * and no result; JSON is one valid document; nothing steers a terminal.
 */
struct printed printing_end(int status);

#endif
