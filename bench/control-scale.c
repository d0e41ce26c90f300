// SPDX-License-Identifier: MIT
/*
 * Time per channel to bring up 1,000 channels between two PEs, and 100, with real
 * daemons on the in-memory fabric. The daemons' start is not counted, as it would
 * weigh more on the few. The few are brought up ten times over, by new daemons
 * each time: one short run would often fall between the machine's disturbances.
 *
 * control-scale: both ends open the names, and the HOST is asked to create each,
 * which it syncs to its state file. control-scale-open: the HOST already has the
 * channels, and two new applications open them.
 */
#include <time.h>

#include "selftests/support/control_daemons.h"

#define FEW 100
#define MANY 1000
#define REPEATS 3

enum phase {
	CREATE,
	OPEN,
	PHASES
};

static const char *const nodes[] = { "pe1", "pe3", "host" };

static void must(long result)
{
	if (result < 0)
		errx(2, "%s", riovc_last_error());
}

static double now_us(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

static struct riovc_channel *ends[MANY][2];

static void check_and_close(unsigned int count)
{
	unsigned int got = count;

	for (unsigned int i = 0; i < count; i++)
		must(riovc_send(ends[i][0], &i, sizeof(i),
				CONTROL_PATIENCE_MS));
	for (unsigned int i = 0; i < count; i++) {
		must(riovc_recv(ends[i][1], &got, sizeof(got),
				CONTROL_PATIENCE_MS));
		if (got != i)
			errx(2, "channel %u is joined to number %u", i, got);
		riovc_shutdown(ends[i][0], RIOVC_NOWAIT);
		riovc_shutdown(ends[i][1], RIOVC_NOWAIT);
	}
	for (unsigned int i = 0; i < 2 * count; i++)
		riovc_close(ends[i / 2][i % 2], CONTROL_PATIENCE_MS);
}

static double bring_up(unsigned int count, enum phase phase)
{
	struct riovc_context *contexts[2];
	double start, elapsed;
	char name[16];

	for (unsigned int side = 0; side < 2; side++)
		must(riovc_context_new(&contexts[side], nodes[side], NULL));

	start = now_us();
	for (unsigned int i = 0; i < count; i++) {
		snprintf(name, sizeof(name), "c%u", i);
		for (unsigned int side = 0; side < 2; side++)
			must(riovc_open(contexts[side], name, RIOVC_PEER_ANY,
					NULL, &ends[i][side]));
		if (phase == CREATE)
			host_must(REQUEST_CREATE, name, nodes[0], nodes[1]);
	}
	for (unsigned int i = 0; i < 2 * count; i++)
		must(riovc_wait_connected(ends[i / 2][i % 2],
					  CONTROL_PATIENCE_MS));
	elapsed = now_us() - start;

	check_and_close(count);
	for (unsigned int side = 0; side < 2; side++)
		riovc_context_free(contexts[side]);
	return elapsed;
}

/* Adds its share of the time per channel. */
static void run(unsigned int count, double *create, double *open)
{
	pid_t daemons[ARRAY_SIZE(nodes)];
	char state[4096];

	snprintf(state, sizeof(state), "%s/state.XXXXXX", run_directory());
	if (!mkdtemp(state))
		err(2, "cannot make %s", state);
	for (size_t i = 0; i < ARRAY_SIZE(nodes); i++)
		daemons[i] = daemon_spawn(nodes[i], state, NULL);
	/* The control channels, the route and the state file's first write. */
	host_must(REQUEST_CREATE, "first", nodes[0], nodes[1]);

	*create += bring_up(count, CREATE) / MANY;
	*open += bring_up(count, OPEN) / MANY;
	for (size_t i = 0; i < ARRAY_SIZE(nodes); i++)
		if (!daemon_stop(daemons[i], SIGTERM))
			errx(2, "the daemon of %s failed", nodes[i]);
}

static int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median(double *values)
{
	qsort(values, REPEATS, sizeof(*values), ascending);
	return values[REPEATS / 2];
}

int main(void)
{
	static const char *const names[] = { "control-scale",
					     "control-scale-open" };
	double few[PHASES][REPEATS] = {}, many[PHASES][REPEATS] = {};

	if (!getenv("RIOVC_FABRIC"))
		errx(1,
		     "usage: rioctl sim run selftests/plans/control.yaml -- control-scale");
	for (unsigned int i = 0; i < REPEATS; i++) {
		for (unsigned int round = 0; round < MANY / FEW; round++) {
			if (round == MANY / FEW / 2)
				run(MANY, &many[CREATE][i], &many[OPEN][i]);
			run(FEW, &few[CREATE][i], &few[OPEN][i]);
		}
	}
	for (unsigned int i = 0; i < PHASES; i++)
		printf("{\"name\": \"%s\", \"ours\": %.1f, \"peer\": %.1f, \"ratio\": %.4f, \"unit\": \"us/channel\"}\n",
		       names[i], median(many[i]), median(few[i]),
		       median(many[i]) / median(few[i]));
	return 0;
}
