// SPDX-License-Identifier: MIT
/*
 * The files that are mistaken for a bare image. Code can begin with any magic
 * number, so each test takes in enough fields that no code passes it by chance.
 */
#include <elf.h>

#include "lib/error.h"
#include "lib/raw/image.h"

/* Offsets in the file header of TI's COFF, and what they may hold. */
#define COFF_VERSION 0
#define COFF_SECTIONS 2
#define COFF_OPTIONAL_SIZE 16
#define COFF_TARGET 20
#define COFF_HEADER_SIZE 22
#define COFF_VERSION_1 0xc1
#define COFF_VERSION_2 0xc2
#define COFF_OPTIONAL_HEADER_SIZE 28
#define COFF_TARGET_FIRST 0x97 /* TMS470; the C6000 is 0x99 */
#define COFF_TARGET_LAST 0xa1 /* C55x+ */

/* The bytes of a record that its count leaves out. */
#define INTEL_HEX_UNCOUNTED 5
#define S_RECORD_UNCOUNTED 1
/* An address and a checksum. */
#define S_RECORD_COUNT_MIN 3

#define TEXT_END (-1)

struct text {
	const u8 *at;
	size_t left;
	size_t width; /* of a character */
	bool big_endian;
};

static u32 number_at(const u8 *bytes, size_t size, bool big_endian)
{
	u32 value = 0;

	for (size_t i = 0; i < size; i++)
		value = value << 8 | bytes[big_endian ? i : size - 1 - i];
	return value;
}

static bool is_elf(const u8 *image, size_t length)
{
	if (length < sizeof(Elf32_Ehdr) || memcmp(image, ELFMAG, SELFMAG) != 0)
		return false;
	return (image[EI_CLASS] == ELFCLASS32 ||
		image[EI_CLASS] == ELFCLASS64) &&
	       (image[EI_DATA] == ELFDATA2LSB ||
		image[EI_DATA] == ELFDATA2MSB) &&
	       image[EI_VERSION] == EV_CURRENT;
}

static bool is_ti_coff(const u8 *image, size_t length, bool big_endian)
{
	u32 version, optional, target;

	if (length < COFF_HEADER_SIZE)
		return false;
	version = number_at(image + COFF_VERSION, 2, big_endian);
	optional = number_at(image + COFF_OPTIONAL_SIZE, 2, big_endian);
	target = number_at(image + COFF_TARGET, 2, big_endian);
	return (version == COFF_VERSION_1 || version == COFF_VERSION_2) &&
	       number_at(image + COFF_SECTIONS, 2, big_endian) &&
	       (!optional || optional == COFF_OPTIONAL_HEADER_SIZE) &&
	       target >= COFF_TARGET_FIRST && target <= COFF_TARGET_LAST;
}

static int peek(const struct text *text)
{
	if (text->left < text->width)
		return TEXT_END;
	return (int)number_at(text->at, text->width, text->big_endian);
}

static void skip(struct text *text, size_t bytes)
{
	text->at += bytes;
	text->left -= bytes;
}

/* Pass the next character if it is one of @set, and give its index; or -1. */
static int take(struct text *text, const char *set)
{
	const int next = peek(text);

	for (int i = 0; set[i]; i++) {
		if (set[i] == next) {
			skip(text, text->width);
			return i;
		}
	}
	return -1;
}

static bool take_mark(struct text *text, const char *mark)
{
	const size_t length = strlen(mark);

	if (text->left < length || memcmp(text->at, mark, length) != 0)
		return false;
	skip(text, length);
	return true;
}

static void skip_any(struct text *text, const char *set)
{
	while (take(text, set) >= 0)
		continue;
}

/* What follows a byte order mark and blank lines. */
static struct text first_line(const u8 *image, size_t length)
{
	struct text text = { image, length, .width = 1 };

	if (!take_mark(&text, "\xef\xbb\xbf")) {
		text.big_endian = take_mark(&text, "\xfe\xff");
		if (text.big_endian || take_mark(&text, "\xff\xfe"))
			text.width = 2;
	}
	skip_any(&text, " \t\r\n");
	return text;
}

static int take_digit(struct text *text)
{
	const int index = take(text, "0123456789abcdefABCDEF");

	return index < 16 ? index : index - 6;
}

static int take_byte(struct text *text)
{
	const int high = take_digit(text);
	const int low = take_digit(text);

	return high < 0 || low < 0 ? -1 : high << 4 | low;
}

/*
 * Whether the rest of the line is a count and as many bytes as it promises. The
 * checksum may be wrong, since a damaged record is no bare image either.
 */
static bool is_record(struct text *text, int count_min, int uncounted)
{
	const int count = take_byte(text);

	if (count < count_min)
		return false;
	for (int i = 1; i < count + uncounted; i++)
		if (take_byte(text) < 0)
			return false;
	skip_any(text, " \t");
	return peek(text) == TEXT_END || take(text, "\r\n") >= 0;
}

static const char *format_of(const u8 *image, size_t length)
{
	struct text text = first_line(image, length);

	if (is_elf(image, length))
		return "an ELF";
	if (is_ti_coff(image, length, false) || is_ti_coff(image, length, true))
		return "a TI COFF";
	if (take(&text, ":") >= 0)
		return is_record(&text, 0, INTEL_HEX_UNCOUNTED) ?
			       "an Intel HEX" :
			       NULL;
	if (take(&text, "S") >= 0 && take(&text, "012356789") >= 0 &&
	    is_record(&text, S_RECORD_COUNT_MIN, S_RECORD_UNCOUNTED))
		return "an S-record";
	return NULL;
}

int raw_check_image(const u8 *image, size_t length)
{
	const char *format = format_of(image, length);

	if (!format)
		return 0;
	return fail(
		-EINVAL,
		"the image is %s file, but a load takes bare bytes; convert it with `objcopy -O binary`, or use `rioctl dma write`, which sends such bytes as they are",
		format);
}
