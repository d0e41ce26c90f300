/* SPDX-License-Identifier: MIT */
/* Every frame that crosses a virtual fabric, to hold against literal samples. */
#ifndef RIOVC_SELFTESTS_WIRETAP_H
#define RIOVC_SELFTESTS_WIRETAP_H

#include "selftests/support/check.h"
#include "sim/virtual/virtual.h"

#define WIRETAP_FRAMES 4096
#define WIRETAP_BYTES 96

/* A control frame's type and then its body; or 0, and a data frame's payload. */
static char wiretap_frames[WIRETAP_FRAMES][2 * WIRETAP_BYTES + 1];
static u32 wiretap_count;

static inline void to_hex(char *text, const u8 *bytes, size_t length)
{
	*text = 0;
	for (size_t i = 0; i < length; i++)
		sprintf(text + 2 * i, "%02x", bytes[i]);
}

/* @sample is hex, with spaces at will, and a dot for each random digit. */
static inline bool hex_matches(const char *text, const char *sample)
{
	for (; *sample; sample++) {
		if (*sample == ' ')
			continue;
		if (!*text || (*sample != '.' && *sample != *text))
			return false;
		text++;
	}
	return !*text;
}

static inline bool bytes_are(const void *bytes, size_t length,
			     const char *sample)
{
	char text[2 * WIRETAP_BYTES + 1];

	REQUIRE(length <= WIRETAP_BYTES);
	to_hex(text, bytes, length);
	if (hex_matches(text, sample))
		return true;
	printf("# the bytes are %s\n", text);
	return false;
}

static inline bool wiretap_note(void *user, const struct model_message *message)
{
	for (const u8 *frame = message->data;;) {
		const u32 length = (frame[0] & 0x0f) << 8 | frame[1];
		const u32 rider = frame[0] & 0x40 ? 8 : 0;
		const u32 origin = frame[0] & 0x80 ? 8 : 0;
		const u8 type = origin ? frame[2] : 0;

		if (length < WIRETAP_BYTES && wiretap_count < WIRETAP_FRAMES) {
			char *text = wiretap_frames[wiretap_count++];

			to_hex(text, &type, 1);
			to_hex(text + 2, frame + 8 + rider + origin,
			       length - origin);
		}
		if (!(frame[0] & 0x10))
			return true;
		frame += 8 + rider + ALIGN(length, 8);
	}
}

static inline bool wiretap_saw(const char *sample)
{
	for (u32 i = 0; i < wiretap_count; i++)
		if (hex_matches(wiretap_frames[i], sample))
			return true;
	for (u32 i = 0; i < wiretap_count; i++)
		if (!strncmp(wiretap_frames[i], sample, 2))
			printf("# saw %s\n", wiretap_frames[i]);
	return false;
}

#endif
