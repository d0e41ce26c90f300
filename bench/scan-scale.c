// SPDX-License-Identifier: MIT
/* What a scan and an apply cost at 400 endpoints, and at 4,000. */
#include <err.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <riovc/fabric.h>

#include "lib/mport/handle.h"
#include "sim/virtual/virtual.h"
#include "tools/plan/plan.h"

#define FEW 400
#define MANY 4000
#define FAN_OUT 16
/* Asking for the heap's size takes longer than a transaction. */
#define HEAP_PERIOD 1024

struct cost {
	double scan; /* transactions for each device */
	double transactions; /* these three of an apply */
	double seconds;
	double mebibytes;
};

struct meter {
	u64 transactions;
	size_t heap_peak;
};

/* Each leaf has a link to both planes, so all but the first of them closes a loop. */
static void print_plan(FILE *text, u32 endpoints)
{
	const u32 leaves = DIV_ROUND_UP(endpoints, FAN_OUT);
	const u32 groups = DIV_ROUND_UP(leaves, FAN_OUT);

	fputs("version: 1\nid-bits: 16\nnodes:\n", text);
	fputs("- {name: e0, part: mpc8548, id: 0, role: host}\n", text);
	for (u32 i = 1; i < endpoints; i++)
		fprintf(text, "- {name: e%u, part: p2020, id: %u}\n", i, i);
	for (u32 i = 0; i < leaves; i++)
		fprintf(text, "- {name: leaf%u, part: cps1848}\n", i);
	for (u32 i = 0; i < 2 * groups; i++)
		fprintf(text, "- {name: mid%u, part: cps1848}\n", i);
	fputs("- {name: top0, part: cps1848}\n- {name: top1, part: cps1848}\nlinks:\n",
	      text);
	for (u32 i = 0; i < endpoints; i++)
		fprintf(text, "- {ends: [e%u/0, leaf%u/%u]}\n", i, i / FAN_OUT,
			i % FAN_OUT);
	for (u32 i = 0; i < 2 * leaves; i++)
		fprintf(text, "- {ends: [leaf%u/%u, mid%u/%u]}\n", i / 2,
			FAN_OUT + i % 2, i / 2 / FAN_OUT * 2 + i % 2,
			i / 2 % FAN_OUT);
	for (u32 i = 0; i < 2 * groups; i++)
		fprintf(text, "- {ends: [mid%u/%u, top%u/%u]}\n", i, FAN_OUT,
			i % 2, i / 2);
}

static struct virtual_rig *start_cold(u32 endpoints,
				      struct riovc_layout **layout)
{
	const struct model_config config = { .seed = virtual_seed() };
	struct plan_error error;
	struct virtual_rig *rig;
	struct plan *plan;
	char *source;
	void *image;
	size_t size;
	FILE *text = open_memstream(&source, &size);

	if (!text)
		err(1, "open_memstream");
	print_plan(text, endpoints);
	if (fclose(text))
		err(1, "fclose");
	if (plan_parse("scan-scale", source, size, &plan, &error) ||
	    plan_layout(plan, layout, &error) ||
	    plan_compile(plan, true, &image, &size, &error))
		errx(1, "%s", error.text);
	rig = virtual_load(image, size, &config);
	free(image);
	plan_free(plan);
	free(source);
	return rig;
}

static size_t heap_size(void)
{
	const struct mallinfo2 info = mallinfo2();

	return info.uordblks + info.hblkhd;
}

static int count(uint64_t transactions, void *user)
{
	struct meter *meter = user;

	meter->transactions = transactions;
	if (transactions % HEAP_PERIOD == 0)
		meter->heap_peak = max_t(size_t, meter->heap_peak, heap_size());
	return true;
}

/* A call that leaves a fault has not done the work that is to be measured. */
static struct meter measure(struct riovc_mport *mport,
			    const struct riovc_layout *layout,
			    int (*call)(struct riovc_fabric *fabric),
			    u32 *devices)
{
	struct riovc_fabric *fabric;
	struct meter meter = {};
	int result = riovc_fabric_open(mport, layout, 0, &fabric);

	if (result)
		errx(1, "%s", riovc_last_error());
	riovc_fabric_observe(fabric, NULL, count, &meter);
	result = call(fabric);
	if (result)
		errx(1, "%s",
		     result < 0 ? riovc_last_error() : "faults remain");
	for (*devices = 0; riovc_fabric_device(fabric, *devices);)
		++*devices;
	riovc_fabric_close(fabric);
	return meter;
}

static struct cost cost_of(u32 endpoints)
{
	struct riovc_layout *layout;
	struct virtual_rig *rig = start_cold(endpoints, &layout);
	struct riovc_mport mport = { .port = virtual_port(rig, "e0") };
	const size_t heap_before = heap_size();
	const clock_t start = clock();
	struct meter meter;
	struct cost cost;
	u32 planned, found;

	meter = measure(&mport, layout, riovc_fabric_apply, &planned);
	cost.seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
	cost.transactions = (double)meter.transactions;
	cost.mebibytes = (double)(meter.heap_peak - heap_before) / (1 << 20);

	meter = measure(&mport, NULL, riovc_fabric_scan, &found);
	if (found != planned)
		errx(1, "the scan finds %u devices of %u", found, planned);
	cost.scan = (double)meter.transactions / found;
	mport.port->ops->close(mport.port);
	virtual_destroy(rig);
	riovc_layout_free(layout);
	return cost;
}

static void print_row(const char *name, double many, double few,
		      const char *unit)
{
	printf("{\"name\": \"%s\", \"ours\": %.4f, \"peer\": %.4f, \"ratio\": %.4f, \"unit\": \"%s\"}\n",
	       name, many, few, many / few, unit);
}

int main(void)
{
	const struct cost few = cost_of(FEW), many = cost_of(MANY);

	print_row("scan-scale", many.scan, few.scan, "transactions/device");
	print_row("apply-transactions", many.transactions, few.transactions,
		  "transactions");
	print_row("apply-time", many.seconds, few.seconds, "s");
	print_row("apply-memory", many.mebibytes, few.mebibytes, "MiB");
	return 0;
}
