/* SPDX-License-Identifier: MIT */
/*
 * Whatever fails on the direct path goes by the mailbox instead, so a test that
 * checks only delivery would pass with no direct path at all.
 */
#ifndef RIOVC_VIRTUAL_WRITTEN_H
#define RIOVC_VIRTUAL_WRITTEN_H

#include "selftests/support/virtual_test.h"

/* Frames that went straight into a peer's memory. */
struct written {
	u64 stored;
	u64 placed;
};

static inline struct written written_by(const struct talker *writer)
{
	return (struct written){ talker_count(writer, RIOVC_STAT_FRAMES_STORED),
				 talker_count(writer,
					      RIOVC_STAT_FRAMES_PLACED) };
}

static inline struct written written_since(const struct talker *writer,
					   struct written before)
{
	const struct written now = written_by(writer);

	return (struct written){ now.stored - before.stored,
				 now.placed - before.placed };
}

static inline void written_add(struct written *sum, const struct talker *writer)
{
	const struct written more = written_by(writer);

	sum->stored += more.stored;
	sum->placed += more.placed;
}

/* Some of each kind if @direct, and otherwise none. */
static inline void expect_written(struct __test_metadata *_metadata,
				  bool direct, struct written written)
{
	if (direct) {
		EXPECT_GT(written.stored, 0);
		EXPECT_GT(written.placed, 0);
	} else {
		EXPECT_EQ(0, written.stored + written.placed);
	}
}

#endif
