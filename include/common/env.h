/* SPDX-License-Identifier: MIT */
/* Memory and locks for code that runs both in the kernel and in a program. */
#ifndef RIOVC_COMMON_ENV_H
#define RIOVC_COMMON_ENV_H

#include <common/base.h>

#ifdef __KERNEL__

#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/nospec.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

/* May sleep. */
static inline void *env_zalloc(size_t size)
{
	return kvzalloc(size, GFP_KERNEL_ACCOUNT);
}

static inline void *env_zalloc_atomic(size_t size)
{
	return kzalloc(size, GFP_ATOMIC | __GFP_NOWARN);
}

/* May sleep. */
static inline void env_free(const void *memory)
{
	kvfree(memory);
}

struct env_lock {
	spinlock_t spin; /* guards whatever embeds it */
};

#define env_lock_init(lock) spin_lock_init(&(lock)->spin)
#define env_lock(lock, flags) spin_lock_irqsave(&(lock)->spin, flags)
#define env_unlock(lock, flags) spin_unlock_irqrestore(&(lock)->spin, flags)

struct env_mutex {
	struct mutex mutex; /* likewise, for code that may sleep */
};

#define env_mutex_init(lock) mutex_init(&(lock)->mutex)
#define env_mutex_lock(lock) mutex_lock(&(lock)->mutex)
#define env_mutex_unlock(lock) mutex_unlock(&(lock)->mutex)

#else

#include <stdlib.h>

#define array_index_nospec(index, size) ((void)(size), (index))

static inline void *env_zalloc(size_t size)
{
	return calloc(1, size);
}

static inline void *env_zalloc_atomic(size_t size)
{
	return calloc(1, size);
}

static inline void env_free(const void *memory)
{
	free((void *)memory);
}

/*
 * A program hosts this code on one thread, so the lock only has to catch the
 * recursion that would hang a kernel.
 */
struct env_lock {
	bool held;
};

static inline unsigned long env_lock_set(struct env_lock *lock, bool held)
{
	if (lock->held == held)
		abort();
	lock->held = held;
	return 0;
}

#define env_lock_init(lock) ((lock)->held = false)
#define env_lock(lock, flags) ((flags) = env_lock_set(lock, true))
#define env_unlock(lock, flags) ((void)(flags), env_lock_set(lock, false))

struct env_mutex {
	struct env_lock lock;
};

#define env_mutex_init(mutex) env_lock_init(&(mutex)->lock)
#define env_mutex_lock(mutex) env_lock_set(&(mutex)->lock, true)
#define env_mutex_unlock(mutex) env_lock_set(&(mutex)->lock, false)

#endif
#endif
