/* SPDX-License-Identifier: MIT */
/*
 * The fault campaign. A seed makes a fabric, applications that talk over it, a
 * HOST that steers some of their channels, and a series of faults. An oracle
 * that sees every end follows each message, and ends the run through
 * virtual_fail() if the promise is broken, or anything stalls or leaks.
 */
#ifndef RIOVC_VIRTUAL_CAMPAIGN_H
#define RIOVC_VIRTUAL_CAMPAIGN_H

#include "lib/api/context.h"
#include "selftests/support/virtual_nodes.h"
#include "selftests/support/virtual_talker.h"

#define CAMPAIGN_NODES 5
#define CAMPAIGN_CIRCUITS 6
#define CAMPAIGN_HANDLES 1024
#define CAMPAIGN_LONGEST (MIB / 4)
#define CAMPAIGN_TIMEOUT_MS 10000
#define SEATS_MAX 4
#define KEPT_BUFS_MAX 8
#define LATE_MAX 32

/* These count only if they strike a channel with messages under way. */
enum blow {
	BLOW_FLAP,
	BLOW_PORT_RESET,
	BLOW_OUTAGE,
	BLOW_RESTART,
	BLOW_REBOOT,
	BLOW_STOP,
	BLOW_SUSPEND,
	BLOW_HOST_SUSPEND,
	BLOW_MOVE,
	BLOW_CLOSE,
	BLOWS
};

#define PATHS 2

enum count {
	COUNT_MESSAGES,
	COUNT_BYTES,
	COUNT_FRAMES,
	COUNT_STORED,
	COUNT_PLACED,
	COUNT_RESENT,
	COUNT_NEEDLESS,
	COUNT_DAMAGED,
	COUNT_POOL_DROPS,
	COUNT_LOST,
	COUNT_DUPLICATED,
	COUNT_OVERTAKEN,
	COUNT_CORRUPTED,
	COUNT_MOVES,
	COUNT_CLOSES_IN_MOVES,
	COUNT_RESETS,
	COUNT_DOUBTED,
	COUNT_DOUBTED_ARRIVED,
	COUNTS
};

struct tally {
	u64 counts[COUNTS];
	u64 blows[BLOWS][PATHS]; /* by enum riovc_path */
	u64 digest; /* of what each application saw, and when */
};

/* What is known of a message. */
#define FATE_READ 0x01
#define FATE_UNREAD 0x02 /* it arrived, and its reader closed or died */
#define FATE_DOUBTED 0x04 /* its sender was told so, or died before any ACK */
#define FATE_EXCUSED 0x08 /* a close that had to wait may have discarded it */
#define FATE_FIRST 0x10 /* that was accepted after the open or a reset */

/* The oracle's record of one handle, which outlasts it. */
struct ledger {
	struct circuit *circuit;
	const struct seat *seat;
	u8 *fates; /* of the messages that it accepted */
	u32 room;
	u32 sent;
	u32 doubted;
	u32 resets;
	u32 deaths_before; /* the circuit's, that cannot touch this handle */
	u32 turns; /* from one writer to another, with no reset */
	bool fresh; /* it has sent nothing since the open or the last reset */
	bool blind; /* its close had to wait, and discards what comes meanwhile */
	bool bereaved; /* its peer was killed, and it has yet to be told */

	struct ledger *writer; /* on this connection, or NULL */
	u32 next; /* of that writer's messages */
};

enum style {
	STYLE_COPY,
	STYLE_BUFFERS,
	STYLE_HOARD, /* keeps some buffers until the next fault */
	STYLES
};

struct kept_buf {
	struct riovc_buf *buf;
	const struct ledger *writer;
	u32 number;
};

/* An application's part in a circuit. It opens a new handle when one ends. */
struct seat {
	struct campaign *campaign;
	struct circuit *circuit;
	u32 node;
	int peer;
	u32 longest;
	u32 window;
	enum riovc_ack_policy policy;
	enum style style;
	bool direct;

	struct riovc_channel *channel; /* or NULL */
	struct ledger *ledger;
	u32 backlog; /* messages that it has yet to send */
	bool stalled; /* it does not read */
	bool pool_dry;
	bool mark_due; /* a send has reported a reset, and a receive will too */
	bool refused; /* a send has given -EPIPE */
	bool closes; /* in its next turn */
	bool shutting;
	u32 kept_count;
	struct kept_buf kept[KEPT_BUFS_MAX];

	struct steer_order order; /* the HOST's latest */
	u64 order_at; /* when that reaches the node */
};

/* A channel's name, with two seats, or with spares if the HOST steers it. */
struct circuit {
	char name[RIOVC_NAME_SIZE];
	struct seat seats[SEATS_MAX];
	u32 seat_count;
	struct seat *ends[2];
	struct seat *leaving; /* during a move, in which ends[0] stays */
	bool steered;
	bool suspended;
	u32 deaths; /* events that may cost each handle one reset */
	u64 death_felt_until;
};

/* A message that the fabric holds back. */
struct late {
	struct virtual_copy copy;
	u64 due;
	u64 frames; /* COUNT_FRAMES, when it was held */
	bool overtaken;
};

struct campaign {
	struct virtual_rig *rig;
	struct tally *tally;
	u64 random;
	u32 nodes;
	u32 first_index; /* of node 0, among the devices of the model */
	bool deadly; /* processes may die, and outages outlast the time-out */
	bool calm; /* nothing more is disturbed */
	bool ending; /* no handle is opened again */
	struct virtual_process *processes[CAMPAIGN_NODES];
	struct circuit circuits[CAMPAIGN_CIRCUITS];
	u32 circuit_count;
	struct ledger ledgers[CAMPAIGN_HANDLES];
	u32 ledger_count;
	u32 lateness[CAMPAIGN_NODES]; /* the chance, for a message to each */
	struct late lates[LATE_MAX];
	u32 late_count;
};

#define for_each_circuit(pos, campaign)                  \
	for (struct circuit *pos = (campaign)->circuits; \
	     pos < (campaign)->circuits + (campaign)->circuit_count; pos++)

#define for_each_seat_of(pos, of)            \
	for (struct seat *pos = (of)->seats; \
	     pos < (of)->seats + (of)->seat_count; pos++)

#define for_each_seat(pos, campaign)                                    \
	for (u32 index = 0; index < (campaign)->circuit_count; index++) \
		for_each_seat_of(pos, &(campaign)->circuits[index])

static inline u32 below(struct campaign *campaign, u32 limit)
{
	return talker_random(&campaign->random) % limit;
}

#define ONE_OF(campaign, ...)                                \
	({                                                   \
		static const u32 values[] = { __VA_ARGS__ }; \
		values[below(campaign, ARRAY_SIZE(values))]; \
	})

/* From 10 us to 0.66 s. */
static inline u64 some_time(struct campaign *campaign)
{
	return 10 * NSEC_PER_USEC << below(campaign, 17);
}

/* Apart, since the order of two draws in one expression is the compiler's. */
static inline u64 some_delay(struct campaign *campaign)
{
	const u64 time = some_time(campaign);

	return time / ONE_OF(campaign, 1, 100, 1000, 10000);
}

/* virtual_campaign.c. Adds to @tally, and depends on nothing but @seed. */
void campaign_run(u32 seed, struct tally *tally);
void campaign_pass(struct campaign *campaign, u64 duration);
void campaign_start_process(struct campaign *campaign, u32 id);

/* virtual_campaign_faults.c */
void faults_start(struct campaign *campaign);
void faults_strike(struct campaign *campaign);
/* Deliver the late messages that are due. Returns when the next one is. */
u64 faults_release(struct campaign *campaign);
void faults_count(struct campaign *campaign);

/* virtual_campaign_seat.c */
void seat_open(struct seat *seat);
void seat_flush(struct seat *seat);
void seat_release(struct seat *seat);
/* Its process is about to be killed. */
void seat_die(struct seat *seat);
/* After a change to any of its fields. */
void seat_poke(struct seat *seat);
void seats_turn(struct virtual_process *process);

/* virtual_campaign_host.c */
void host_issue(struct circuit *circuit);
/* False if the HOST would have to wait. */
bool host_move(struct circuit *circuit);
/* In the turn of the seat's process. */
void host_visit(struct seat *seat);

/* virtual_campaign_oracle.c */
__printf(2, 3) _Noreturn void oracle_fail(const struct seat *seat,
					  const char *format, ...);
void oracle_opened(struct seat *seat);
/* The length of the message that is @ahead of the next to be sent. */
u32 oracle_length(const struct seat *seat, u32 ahead);
void oracle_compose(const struct seat *seat, u32 ahead, u32 offset, u8 *data,
		    u32 size);
void oracle_sent(struct seat *seat);
/* A message has been read, whose first @size bytes are at @data. */
void oracle_read(struct seat *seat, const u8 *data, u32 size, u32 length);
void oracle_check_buf(const struct seat *seat, const struct kept_buf *kept);
/* The first report of a reset, and the end of the old peer's messages. */
void oracle_reset(struct seat *seat);
void oracle_reset_mark(struct seat *seat);
void oracle_drained(struct seat *seat);
void oracle_shutting(struct seat *seat);
void oracle_closed(struct seat *seat, int result);
void oracle_killed(struct seat *seat);
void oracle_death(struct circuit *circuit, u64 duration);
/* Has all that the handle accepted been read, or been accounted for? */
bool oracle_is_settled(const struct ledger *ledger);
void oracle_finish(struct campaign *campaign);

#endif
