// SPDX-License-Identifier: MIT
#include <json.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "selftests/fuzz/support/fuzz.h"
#include "tools/common/globals.h"
#include "tools/common/message.h"

/* Not stderr, which a command may have been lent. */
void fuzz_fail(const char *file, int line, const char *condition)
{
	dprintf(STDERR_FILENO, "%s:%d: broken invariant: %s\n", file, line,
		condition);
	abort();
}

void recipe_bytes(struct recipe *recipe, void *bytes, size_t size)
{
	const size_t some = min_t(size_t, size, recipe->left);

	memset(mempcpy(bytes, recipe->at, some), 0, size - some);
	recipe->at += some;
	recipe->left -= some;
}

u64 recipe_number(struct recipe *recipe, size_t size)
{
	u8 bytes[sizeof(u64)];
	u64 number = 0;

	recipe_bytes(recipe, bytes, size);
	for (size_t i = 0; i < size; i++)
		number = number << 8 | bytes[i];
	return number;
}

int recipe_step(struct recipe *recipe)
{
	return (int)(recipe_number(recipe, 1) ^ 0x80) - 0x80;
}

u32 recipe_choice(struct recipe *recipe, u32 count)
{
	return recipe_number(recipe, 1) % count;
}

u32 fuzz_random(unsigned int *seed, size_t count)
{
	return rand_r(seed) % count;
}

void *fuzz_copy(const void *data, size_t size)
{
	return memcpy(must(malloc(size)), data, size);
}

static bool is_plain(const char *text, char allowed)
{
	for (; *text; text++)
		if (((u8)*text < ' ' || *text == 0x7f) && *text != allowed)
			return false;
	return true;
}

bool is_one_line(const char *text)
{
	return *text && is_plain(text, 0);
}

const char *fuzz_file(const void *data, size_t size)
{
	static char path[sizeof("/proc/self/fd/2147483647")];
	static int fd = -1;

	if (fd < 0) {
		fd = memfd_create("input", MFD_CLOEXEC);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}
	INVARIANT(!ftruncate(fd, size));
	INVARIANT(pwrite(fd, data, size, 0) == (ssize_t)size);
	return path;
}

static FILE *real_out, *real_err;
static struct printed printed;

void printing_begin(bool json)
{
	static size_t out_size, err_size;

	free(printed.out);
	free(printed.err);
	real_out = stdout;
	real_err = stderr;
	stdout = must(open_memstream(&printed.out, &out_size));
	stderr = must(open_memstream(&printed.err, &err_size));
	globals.json = json;
}

static bool is_document(const char *text)
{
	struct json_tokener *tokener = must(json_tokener_new());
	struct json_object *document;
	bool valid;

	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT |
						JSON_TOKENER_VALIDATE_UTF8);
	document = json_tokener_parse_ex(tokener, text, (int)strlen(text) + 1);
	valid = json_object_is_type(document, json_type_object);
	json_object_put(document);
	json_tokener_free(tokener);
	return valid;
}

struct printed printing_end(int status)
{
	fclose(stdout);
	fclose(stderr);
	stdout = real_out;
	stderr = real_err;

	INVARIANT(status >= STATUS_DONE && status <= STATUS_FAILED);
	INVARIANT(is_plain(printed.err, '\n'));
	if (status == STATUS_USAGE)
		INVARIANT(*printed.err && !*printed.out);
	if (status == STATUS_FAILED)
		INVARIANT(*printed.err || *printed.out);
	if (globals.json && *printed.out)
		INVARIANT(is_document(printed.out));
	else
		INVARIANT(is_plain(printed.out, '\n'));
	return printed;
}
