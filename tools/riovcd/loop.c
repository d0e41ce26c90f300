// SPDX-License-Identifier: MIT

#include <common/clock.h>

#include "tools/common/message.h"
#include "tools/riovcd/loop.h"

#define EVENTS_MAX 64

static int epoll_fd;

int loop_init(void)
{
	epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (epoll_fd < 0)
		return complain(STATUS_FAILED,
				"cannot make an epoll descriptor: %m");
	return STATUS_DONE;
}

static int control(struct source *source, int operation, u32 events)
{
	struct epoll_event event = { .events = events, .data.ptr = source };

	if (epoll_ctl(epoll_fd, operation, source->fd, &event))
		return -errno;
	source->events = events;
	return 0;
}

int loop_add(struct source *source, u32 events)
{
	return control(source, EPOLL_CTL_ADD, events);
}

void loop_change(struct source *source, u32 events)
{
	if (events != source->events)
		control(source, EPOLL_CTL_MOD, events);
}

void loop_wait(u64 deadline)
{
	struct epoll_event events[EVENTS_MAX];
	const u64 left = deadline - min_t(u64, deadline, clock_ms());
	const int count = epoll_wait(epoll_fd, events, EVENTS_MAX,
				     left > INT32_MAX ? -1 : (int)left);

	for (int i = 0; i < count; i++) {
		struct source *source = events[i].data.ptr;

		if (source->ready)
			source->ready(source);
	}
}

u64 clock_ms(void)
{
	return clock_ns() / NSEC_PER_MSEC;
}
