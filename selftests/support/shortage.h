/* SPDX-License-Identifier: MIT */
/*
 * Allocations that fail on cue. This puts its own malloc() before the
 * sanitizer's, so only one file of a program includes it.
 */
#ifndef RIOVC_SELFTESTS_SHORTAGE_H
#define RIOVC_SELFTESTS_SHORTAGE_H

#include "selftests/support/check.h"

/* NOLINTNEXTLINE(readability-redundant-declaration) */
size_t __sanitizer_get_current_allocated_bytes(void);

/* A new thread allocates within the sanitizer, which cannot bear a failure. */
static __thread struct {
	u32 first; /* the number of the first allocation that fails */
	u32 length;
	u32 seen;
	bool counting;
} shortage;

/* The loader allocates before the sanitizer has started. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

UNCHECKED static inline bool shortage_strikes(void)
{
	if (!shortage.counting ||
	    shortage.seen++ - shortage.first >= shortage.length)
		return false;
	errno = ENOMEM;
	return true;
}

void *__interceptor_malloc(size_t size);
void *__interceptor_calloc(size_t count, size_t size);
void *__interceptor_realloc(void *old, size_t size);
void *__interceptor_reallocarray(void *old, size_t count, size_t size);
void *__interceptor_aligned_alloc(size_t alignment, size_t size);
char *__interceptor_strdup(const char *text);

#define MAY_FAIL(call) (shortage_strikes() ? NULL : __interceptor_##call)

UNCHECKED void *malloc(size_t size)
{
	return MAY_FAIL(malloc(size));
}

UNCHECKED void *calloc(size_t count, size_t size)
{
	return MAY_FAIL(calloc(count, size));
}

UNCHECKED void *realloc(void *old, size_t size)
{
	return MAY_FAIL(realloc(old, size));
}

UNCHECKED void *reallocarray(void *old, size_t count, size_t size)
{
	return MAY_FAIL(reallocarray(old, count, size));
}

UNCHECKED void *aligned_alloc(size_t alignment, size_t size)
{
	return MAY_FAIL(aligned_alloc(alignment, size));
}

UNCHECKED char *strdup(const char *text)
{
	return MAY_FAIL(strdup(text));
}

/* A scene calls these around the part in which memory may run short. */
static inline void shortage_begin(void)
{
	shortage.seen = 0;
	shortage.counting = true;
}

static inline void shortage_end(void)
{
	shortage.counting = false;
}

static inline void shortage_say_where(int number)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler): abort() called it */
	fprintf(stderr, "# with %u allocations failing from number %u\n",
		shortage.length, shortage.first);
}

/*
 * Play @scene once for each allocation that it makes, with @length of them
 * failing from that one on. It must give back all that it takes. Returns how
 * many it makes.
 */
static inline u32 shortage_sweep(void (*scene)(void), u32 length)
{
	size_t heap;
	u32 count;

	/* What libc allocates once and keeps is no leak. */
	shortage.length = 0;
	signal(SIGABRT, shortage_say_where);
	scene();
	heap = __sanitizer_get_current_allocated_bytes();

	count = shortage.seen;
	shortage.length = length;
	for (shortage.first = 0; shortage.first < count; shortage.first++) {
		scene();
		REQUIRE(__sanitizer_get_current_allocated_bytes() == heap);
	}
	return count;
}

/* Repeat @call for as long as it fails for want of memory, and says so. */
#define INSIST(call)                                   \
	({                                             \
		typeof(call) outcome;                  \
		while ((outcome = (call)) == -ENOMEM)  \
			REQUIRE(error_says("memory")); \
		outcome;                               \
	})

#endif
