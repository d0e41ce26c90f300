/* SPDX-License-Identifier: MIT */
/* A fabric in virtual time, with a manager on its node "n0". */
#ifndef RIOVC_VIRTUAL_FABRIC_H
#define RIOVC_VIRTUAL_FABRIC_H

#include <stdarg.h>

#include <common/parts.h>
#include <riovc/fabric.h>

#include "lib/mport/handle.h"
#include "selftests/support/check.h"
#include "sim/model/internal.h"
#include "sim/virtual/internal.h"
#include "tools/plan/plan.h"

#define MPORTS_MAX 64
#define FABRIC_TEST(name) TEST_F_TIMEOUT(managed, name, 600)

struct managed {
	struct virtual_rig *rig;
	struct plan *plan; /* of the fabric that is there */
	struct riovc_mport mports[MPORTS_MAX];
	struct riovc_layout *layout;
	struct riovc_fabric *fabric;
	char findings[1 << 16]; /* "ID WHERE: EVIDENCE", a line each */
	u32 fixed;
	u64 transactions;
	u64 stop_at; /* or 0 */
	void (*meanwhile)(struct managed *managed); /* before each access */
	void *user;
};

static inline struct plan *plan_of(const char *text)
{
	struct plan_error error;
	struct plan *plan;

	if (plan_parse("test", text, strlen(text), &plan, &error)) {
		fprintf(stderr, "# %s\n%s", error.text, text);
		abort();
	}
	return plan;
}

static inline void note_finding(const struct riovc_finding *finding, void *user)
{
	struct managed *managed = user;
	const size_t used = strlen(managed->findings);

	managed->fixed += !!(finding->flags & RIOVC_FINDING_FIXED);
	snprintf(managed->findings + used, sizeof(managed->findings) - used,
		 "%s %s: %s\n", finding->id, finding->where, finding->evidence);
}

static inline int note_access(uint64_t transactions, void *user)
{
	struct managed *managed = user;

	managed->transactions = transactions;
	if (managed->meanwhile)
		managed->meanwhile(managed);
	return !managed->stop_at || transactions < managed->stop_at;
}

static inline struct riovc_mport *mport_of(struct managed *managed,
					   const char *name)
{
	const struct plan_node *node = plan_node_by_name(managed->plan, name);
	struct riovc_mport *mport = &managed->mports[node->mport];

	if (!mport->port)
		mport->port = virtual_port(managed->rig, name);
	return mport;
}

/* Manage it by the plan @text, which may be NULL, or differ from what is there. */
static inline void intend(struct managed *managed, const char *text)
{
	struct plan *plan = text ? plan_of(text) : NULL;
	struct plan_error error;

	riovc_fabric_close(managed->fabric);
	riovc_layout_free(managed->layout);
	managed->layout = NULL;
	REQUIRE(!plan || !plan_layout(plan, &managed->layout, &error));
	REQUIRE(!riovc_fabric_open(mport_of(managed, "n0"), managed->layout,
				   plan ? plan_node_by_name(plan, "n0")->index :
					  0,
				   &managed->fabric));
	riovc_fabric_observe(managed->fabric, note_finding, note_access,
			     managed);
	riovc_fabric_set(managed->fabric, RIOVC_FABRIC_PATIENCE_MS, 20);
	managed->transactions = 0;
	plan_free(plan);
}

static inline void managed_start(struct managed *managed, const char *text,
				 bool cold)
{
	const struct model_config config = { .seed = virtual_seed(),
					     .timed = true };
	struct plan_error error;
	void *image;
	size_t size;

	memset(managed, 0, sizeof(*managed));
	managed->plan = plan_of(text);
	REQUIRE(!plan_compile(managed->plan, cold, &image, &size, &error));
	managed->rig = virtual_load(image, size, &config);
	free(image);
	intend(managed, text);
}

static inline void managed_stop(struct managed *managed)
{
	riovc_fabric_close(managed->fabric);
	riovc_layout_free(managed->layout);
	for (u32 i = 0; i < MPORTS_MAX; i++)
		if (managed->mports[i].port)
			managed->mports[i].port->ops->close(
				managed->mports[i].port);
	if (managed->rig)
		virtual_destroy(managed->rig);
	plan_free(managed->plan);
	memset(managed, 0, sizeof(*managed));
}

/* Make one of the calls that report findings, and keep only its own. */
static inline int run(struct managed *managed,
		      int (*call)(struct riovc_fabric *fabric))
{
	*managed->findings = '\0';
	managed->fixed = 0;
	return call(managed->fabric);
}

static inline void show_findings(const struct managed *managed)
{
	for (const char *line = managed->findings; *line;
	     line = strchrnul(line, '\n') + 1)
		fprintf(stderr, "# %.*s\n", (int)strcspn(line, "\n"), line);
}

static inline bool gives(struct managed *managed,
			 int (*call)(struct riovc_fabric *fabric), int expected)
{
	const int result = run(managed, call);

	if (result == expected)
		return true;
	fprintf(stderr, "# %d, not %d (%s)\n", result, expected,
		result < 0 ? riovc_last_error() : "faults");
	show_findings(managed);
	return false;
}

static inline bool found(const struct managed *managed, const char *text)
{
	if (!strstr(managed->findings, text))
		show_findings(managed);
	return strstr(managed->findings, text);
}

static inline struct model_request ask_model(struct managed *managed,
					     const char *name, u32 port,
					     u32 command)
{
	struct model_request request = { .command = command,
					 .port_number = port };

	virtual_control(managed->rig, name, &request);
	return request;
}

static inline void set_answers(struct managed *managed, const char *name,
			       u32 answers)
{
	struct model_request request = {
		.command = MODEL_FAULT,
		.fault = { .mask = MODEL_FAULT_ANSWERS, .answers = answers },
	};

	virtual_control(managed->rig, name, &request);
}

static inline void insert_strapped(struct managed *managed, const char *name,
				   u32 id)
{
	struct model_request request = { .command = MODEL_INSERT,
					 .straps = { true, id } };

	virtual_control(managed->rig, name, &request);
}

/* The model's own state, which no scan can colour. */
static inline struct model_node *inside(struct managed *managed,
					const char *name)
{
	return &managed->rig->model
			->nodes[plan_node_by_name(managed->plan, name)->index];
}

/* Of every id, lock, route and default port. */
static inline u64 digest(struct managed *managed)
{
	u64 sum = 0;

	for (u32 i = 0; i < managed->plan->node_count; i++) {
		const struct model_node *node = &managed->rig->model->nodes[i];

		sum = sum * 1000003 + node->registers.base_id;
		sum = sum * 1000003 + node->registers.host_lock;
		sum = sum * 1000003 + node->registers.default_route;
		for (u32 id = 0; node->routes && id < BIT(node->id_bits); id++)
			sum = sum * 31 + model_route_entry(node, id);
	}
	return sum;
}

static inline bool all_unlocked(struct managed *managed)
{
	for (u32 i = 0; i < managed->plan->node_count; i++)
		if (managed->rig->model->nodes[i].registers.host_lock != 0xffff)
			return false;
	return true;
}

static inline const struct riovc_device *device_named(struct managed *managed,
						      const char *name)
{
	const struct riovc_device *device;

	for (u32 i = 0; (device = riovc_fabric_device(managed->fabric, i)); i++)
		if (!strcmp(device->name, name))
			break;
	return device;
}

static inline u32 device_count(const struct managed *managed)
{
	u32 count = 0;

	while (riovc_fabric_device(managed->fabric, count))
		count++;
	return count;
}

/* Whether a real doorbell gets there. */
static inline bool rings(struct managed *managed, const char *from,
			 const char *to)
{
	struct port *port = mport_of(managed, from)->port;
	const struct model_node_state before =
		ask_model(managed, to, 0, MODEL_SHOW_NODE).node;
	struct riovc_doorbell doorbell = {
		.destid = plan_node_by_name(managed->plan, to)->id,
		.info = 1,
	};

	port_call(port, RIOVC_IOC_DOORBELL, &doorbell);
	virtual_run(managed->rig, 5 * NSEC_PER_MSEC);
	return ask_model(managed, to, 0, MODEL_SHOW_NODE)
		       .node.counters.rx_doorbells ==
	       before.counters.rx_doorbells + 1;
}

/* Whether a real request gets there, and its response back. */
static inline bool answers(struct managed *managed, const char *from,
			   const char *to)
{
	const u32 id = plan_node_by_name(managed->plan, to)->id;
	u32 value;

	return !riovc_reg_read(mport_of(managed, from), (int)id, 0xff,
			       REG_BASE_ID, &value) &&
	       (value & REG_BASE_ID_16) == id;
}

static inline bool talks(struct managed *managed, const char *from,
			 const char *to)
{
	if (answers(managed, from, to) && rings(managed, from, to))
		return true;
	fprintf(stderr, "# %s does not reach %s\n", from, to);
	return false;
}

/* Of the mports, but for @absent, which may be NULL. */
static inline bool all_talk(struct managed *managed, const char *absent)
{
	const struct plan *plan = managed->plan;

	for (u32 i = 0; i < plan->mport_count * plan->mport_count; i++) {
		const char *from =
			plan_node_by_mport(plan, i / plan->mport_count)->name;
		const char *to =
			plan_node_by_mport(plan, i % plan->mport_count)->name;

		if (from == to ||
		    (absent && (!strcmp(from, absent) || !strcmp(to, absent))))
			continue;
		if (!talks(managed, from, to))
			return false;
	}
	return true;
}

/* Four switches in a ring, with a node on each, and a fifth node with two ports. */
#define SQUARE_WITH(id_bits, id_of_n2, part_of_n3, more)             \
	"version: 1\nid-bits: " #id_bits "\nnodes:\n"                \
	"- {name: n0, part: tsi721, id: 0, role: host}\n"            \
	"- {name: n1, part: mpc8548, id: 1}\n"                       \
	"- {name: n2, part: tsi721, id: " #id_of_n2 "}\n"            \
	"- {name: n3, part: " #part_of_n3 ", id: 3}\n"               \
	"- {name: both, part: p4080, id: 9}\n"                       \
	"- {name: s0, part: cps1848}\n- {name: s1, part: tsi578}\n"  \
	"- {name: s2, part: cps1848}\n- {name: s3, part: rxs1632}\n" \
	"links:\n"                                                   \
	"- {ends: [n0/0, s0/0]}\n- {ends: [n1/0, s1/0]}\n"           \
	"- {ends: [n2/0, s2/0]}\n- {ends: [n3/0, s3/0]}\n"           \
	"- {ends: [s0/1, s1/2]}\n- {ends: [s1/1, s2/2]}\n"           \
	"- {ends: [s2/1, s3/2]}\n- {ends: [s3/1, s0/2]}\n"           \
	"- {ends: [both/0, s0/4]}\n- {ends: [both/1, s2/4]}\n" more
#define SQUARE SQUARE_WITH(8, 2, tsi721, "")
#define SQUARE_DEVICES 9

FIXTURE(managed)
{
	struct managed it;
};

FIXTURE_SETUP(managed)
{
}

FIXTURE_TEARDOWN(managed)
{
	managed_stop(&self->it);
	EXPECT_FALSE(leaked());
}

#endif
