// SPDX-License-Identifier: MIT
/*
 * Unattended repair. It polls, since a port that stops sends no port-write.
 *
 * Each repair costs the link's packets and its evidence. So a link that cannot be
 * repaired, or that soon breaks again, waits twice as long each time.
 */
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <common/clock.h>

#include "tools/common/message.h"
#include "tools/common/signals.h"
#include "tools/doctor/bundle.h"
#include "tools/rioctl/channel.h"
#include "tools/rioctl/raw.h"
#include "tools/rioctl/repair.h"

#define PAUSE_FIRST_NS NSEC_PER_SEC
#define PAUSE_MAX_NS (64 * NSEC_PER_SEC)
/* A link that has held this long is forgiven. */
#define STABLE_NS (60 * NSEC_PER_SEC)
/* The first bundles show how it began, and the latest how it is. */
#define BUNDLES_FIRST 16
#define BUNDLES_LATEST 48

struct patient {
	u64 tried_at;
	u64 pause; /* from then to the next try; 0 before the first */
	bool told; /* that it must wait */
};

struct ward {
	struct survey *survey;
	const struct repair_watch *watch;
	struct patient *patients; /* by place */
	u32 room;
	char *latest[BUNDLES_LATEST];
	u64 tries;
	u64 repairs;
};

static struct json_object *new_report(const char *event, const char *reason)
{
	struct json_object *record = new_record();

	put_number(record, "time", time(NULL));
	put_text(record, "event", event);
	put_text(record, "reason", reason);
	return record;
}

/* A full disk must not keep a link down, so a failure is only reported. */
static void save_evidence(struct ward *ward, struct json_object *record)
{
	char *path = format_text("%s/link-%lld-%d-%llu.json",
				 ward->watch->directory, (long long)time(NULL),
				 getpid(), (unsigned long long)ward->tries);
	char **slot = &ward->latest[ward->tries % BUNDLES_LATEST];

	put_text(record, "evidence",
		 bundle_capture(ward->survey, path) ? NULL : path);
	if (ward->tries++ < BUNDLES_FIRST) {
		free(path);
		return;
	}
	if (*slot)
		unlink(*slot);
	free(*slot);
	*slot = path;
}

static struct patient *patient_at(struct ward *ward, const struct place *place)
{
	if (place->index >= ward->room) {
		ward->patients = must(reallocarray(ward->patients,
						   ward->survey->count,
						   sizeof(*ward->patients)));
		memset(ward->patients + ward->room, 0,
		       (ward->survey->count - ward->room) *
			       sizeof(*ward->patients));
		ward->room = ward->survey->count;
	}
	return &ward->patients[place->index];
}

static bool must_wait(struct patient *patient, const struct place *place,
		      const char *reason)
{
	const u64 since = clock_ns() - patient->tried_at;
	struct json_object *record;

	if (since >= patient->pause + STABLE_NS)
		patient->pause = 0;
	if (since >= patient->pause)
		return false;
	if (patient->told)
		return true;

	patient->told = true;
	record = new_report("backoff", reason);
	put_text(record, "port", place->name);
	put_number(record, "pause_seconds", patient->pause / NSEC_PER_SEC);
	print_line(stdout, record);
	return true;
}

static void tend(struct ward *ward, struct place *place)
{
	const char *reason = repair_reason(ward->survey, place, false);
	struct patient *patient = patient_at(ward, place);
	struct repair_order order = ward->watch->order;
	struct json_object *record;

	/* An operator or the kernel has meant a lockout. */
	if (!reason ||
	    !strcmp(reason, riovc_link_state_name(RIOVC_LINK_LOCKED_OUT)) ||
	    must_wait(patient, place, reason))
		return;

	record = new_report("repair", reason);
	save_evidence(ward, record);
	order.place = place;
	ward->repairs += repair_link(ward->survey, &order, record);
	print_line(stdout, record);
	*patient = (struct patient){
		.tried_at = clock_ns(),
		.pause = patient->pause ?
				 min_t(u64, 2 * patient->pause, PAUSE_MAX_NS) :
				 PAUSE_FIRST_NS,
	};
}

static void make_round(struct ward *ward)
{
	struct survey *survey = ward->survey;

	survey_forget(survey);
	if (ward->watch->order.place) {
		tend(ward, ward->watch->order.place);
		return;
	}
	for (u32 i = 0; i < survey->count && ward->repairs < ward->watch->count;
	     i++)
		if (survey->places[i]->partner &&
		    survey_leads(survey->places[i]))
			tend(ward, survey->places[i]);
}

/* Returns false when it is time to stop. */
static bool rest(const struct repair_watch *watch, u64 began)
{
	const u64 from = clock_ns();
	int patience;

	while ((patience = min_t(int,
				 listener_patience(began, watch->seconds_ms),
				 listener_patience(from, watch->interval_ms))))
		poll(NULL, 0, patience);
	return listener_patience(began, watch->seconds_ms);
}

int repair_unattended(struct survey *survey, const struct repair_watch *watch)
{
	struct ward ward = { .survey = survey, .watch = watch };
	const u64 began = clock_ns();
	int status;

	if ((mkdir(watch->directory, 0755) && errno != EEXIST) ||
	    access(watch->directory, W_OK | X_OK))
		return complain(
			STATUS_USAGE,
			"cannot save evidence in %s: %m; choose a directory with --evidence",
			watch->directory);
	listener_ready();
	do {
		make_round(&ward);
		/* As when the mport has been removed. */
		status = survey_need(survey, survey->places[0]);
	} while (!status && ward.repairs < watch->count && rest(watch, began));

	for (size_t i = 0; i < ARRAY_SIZE(ward.latest); i++)
		free(ward.latest[i]);
	free(ward.patients);
	return status;
}
