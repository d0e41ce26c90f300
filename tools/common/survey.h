/* SPDX-License-Identifier: MIT */
/*
 * The ports that the local mport can see, and the way to each. A plan supplies
 * them. Without one they are the mport's own, its partner, and if that is a
 * switch, those of its ports that are up.
 *
 * Nothing is sent through a port before that has been read and found to pass
 * it, since a read that gets no answer can hang a PowerPC host.
 */
#ifndef TOOLS_SURVEY_H
#define TOOLS_SURVEY_H

#include <common/regs.h>
#include <riovc/link.h>

#include "tools/common/target.h"

enum sight {
	SIGHT_UNTRIED,
	SIGHT_READ,
	SIGHT_UNASKED, /* a DSP or FPGA that nobody has named */
	SIGHT_BLOCKED, /* by @obstacle */
	SIGHT_NO_ROUTE, /* no id leads there */
	SIGHT_SILENT, /* it did not answer */
	SIGHT_WRONG_PART, /* another answered, and @snapshot is that one's */
};

struct place {
	char *name; /* NODE/PORT */
	const struct plan_node *node; /* these two are NULL without a plan */
	const struct plan_link *link;
	struct place *partner; /* or NULL */
	/* The last port that an access leaves by; NULL if local, or with no route. */
	struct place *via;
	const struct place *obstacle;
	char *why; /* it has no snapshot, as a sentence */
	struct riovc_site site;
	struct riovc_snapshot snapshot;
	u32 index; /* in the survey */
	u32 pcr; /* as it last was: a port that drains cannot be asked */
	enum sight sight;
	bool has_pcr;
	bool shy; /* it is read only once this is cleared */
};

#define SURVEY_NODES_MAX 4096

struct survey {
	struct riovc_mport *mport;
	struct place **places; /* nearest first; the first is the mport's own */
	u32 count; /* without a plan, reading the partner may add to it */
	struct approach *approaches; /* private; by the plan's node */
	bool never_probes; /* so an unproved link blocks the way */
};

/*
 * Chooses the mport, as target_choose_mport(). With @devices no place is shy;
 * else a DSP or FPGA is, unless the plan gives it error settings.
 */
int survey_open(struct survey *survey, bool devices);
void survey_close(struct survey *survey);

/*
 * NODE/PORT, or a NODE that has one link; NULL is the mport's own port. Without
 * a plan NODE is the mport's name, "partner" or an id. The place is no longer shy.
 */
int survey_find(struct survey *survey, const char *text, struct place **place);

/*
 * Read the place, after those on the way to it, unless that has been tried.
 * Returns whether it has a snapshot, and does not complain.
 */
bool survey_read(struct survey *survey, struct place *place);
/* The same, but it fails with the reason. */
int survey_need(struct survey *survey, struct place *place);
/* Make every place untried again. */
void survey_forget(struct survey *survey);

/* Hot-swap events may be enabled too, and count nothing. */
static inline bool survey_is_armed(const struct riovc_snapshot *snapshot)
{
	return snapshot->regs[RIOVC_SNAP_RATE_ENABLE] & ~REG_DETECT_HOT_SWAP;
}

/* True of one end of each link: the nearer. */
static inline bool survey_leads(const struct place *place)
{
	return !place->partner || place->index < place->partner->index;
}

/* In one word, for JSON. */
const char *sight_name(enum sight sight);
/* The place that an event's or a snapshot's site stands for, or NULL. */
struct place *survey_place_at(const struct survey *survey,
			      const struct riovc_snapshot *snapshot);

#endif
