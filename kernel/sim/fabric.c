// SPDX-License-Identifier: GPL-2.0-only
/* The one fabric of this module: its model, its clock and its mports. */
#include "kernel/sim/sim.h"

#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/moduleparam.h>
#include <linux/mutex.h>

static bool harsh;
module_param(harsh, bool, 0444);
MODULE_PARM_DESC(harsh, "Add the faults that rio_cm and rionet do not survive");

static unsigned int seed = 1;
module_param(seed, uint, 0444);
MODULE_PARM_DESC(seed, "Seed of the mports' misbehaviour (default 1)");

static DEFINE_MUTEX(fabric_lock);
static struct model *model;
static struct sim_port *ports[RIO_MAX_MPORTS];
static struct hrtimer timer;

static u64 now(void *host)
{
	return ktime_get_ns();
}

static enum hrtimer_restart timer_expired(struct hrtimer *expired)
{
	model_run_timers(model);
	return HRTIMER_NORESTART;
}

static void request_timer(void *host, u64 deadline)
{
	if (deadline == MODEL_NEVER)
		hrtimer_try_to_cancel(&timer);
	else
		hrtimer_start(&timer, ns_to_ktime(deadline), HRTIMER_MODE_ABS);
}

/* The guest rig fails a run in which these words appear. */
static void log_violation(void *host, const char *text)
{
	static char last[MODEL_TEXT_SIZE];

	/* A flood of one must not hide the others. */
	if (!strcmp(last, text))
		return;
	strscpy(last, text, sizeof(last));
	pr_err_ratelimited("contract violation: %s\n", text);
}

static void spin(void *host, u32 microseconds)
{
	mdelay(microseconds / USEC_PER_MSEC);
	udelay(microseconds % USEC_PER_MSEC);
}

static const struct model_ops model_ops = {
	.raise = sim_interrupts_raise,
	.now = now,
	.request_timer = request_timer,
	.read_bus = sim_bus_read,
	.write_bus = sim_bus_write,
	.copy_bus = sim_bus_copy,
	.violation = log_violation,
	.spin = spin,
	.staged_removal = true,
};

static unsigned int mport_number(struct model_node *node)
{
	struct model_node_state state;

	model_describe(node, &state);
	return state.mport;
}

static int control(struct model_request *request)
{
	const int error = model_control(model, request);
	unsigned int number;

	if (error || request->command != MODEL_REMOVE)
		return error;

	number = mport_number(model_node(model, request->index));
	/* In a fabric that could not be created, it may never have come. */
	if (number < ARRAY_SIZE(ports) && ports[number]) {
		if (ports[number]->bridge)
			sim_bridge_remove(ports[number]);
		else
			sim_port_remove(ports[number]);
		ports[number] = NULL;
	}
	return 0;
}

static void destroy(void)
{
	u32 index;

	/* The model refuses the nodes that are no mports, or already gone. */
	for (index = 0; model_node(model, index); index++) {
		struct model_request request = { .command = MODEL_REMOVE,
						 .index = index };

		control(&request);
	}
	hrtimer_cancel(&timer);
	model_destroy(model);
	sim_holds_exit();
	model = NULL;
}

static int add_port(unsigned int number)
{
	struct model_node *node = model_mport(model, number);
	struct sim_port *port = sim_bridge_add(node) ?:
					sim_port_create(node, harsh);
	int error;

	if (IS_ERR(port))
		return PTR_ERR(port);
	error = port->bridge ? 0 : sim_port_announce(port);
	if (!error)
		ports[number] = port;
	return error;
}

static int add_ports(const char **why)
{
	unsigned int number;
	int error = 0;

	*why = "a kernel gives out 8 mport ids, and never reuses one";
	if (model_mport(model, RIO_MAX_MPORTS))
		return -ENOSPC;

	for (number = 0; !error && model_mport(model, number); number++)
		error = add_port(number);
	if (error != -ENOSPC)
		*why = "the RapidIO core did not take an mport";
	return error;
}

static int create(const void *image, size_t size, const char **why)
{
	const struct model_config config = { .seed = seed, .harsh = harsh };
	int error;

	*why = "there is one already";
	if (model)
		return -EBUSY;

	hrtimer_init(&timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
	timer.function = timer_expired;
	error = model_create(image, size, &config, &model_ops, NULL, &model,
			     why);
	if (error) {
		model = NULL;
		return error;
	}
	error = add_ports(why);
	if (error)
		destroy();
	return error;
}

int sim_fabric_create(const void *image, size_t size)
{
	const char *why;
	int error;

	mutex_lock(&fabric_lock);
	error = create(image, size, &why);
	mutex_unlock(&fabric_lock);
	if (error)
		pr_err("cannot create the fabric: %s\n", why);
	return error;
}

int sim_fabric_control(struct model_request *request)
{
	int error = -ENODEV;

	mutex_lock(&fabric_lock);
	if (model)
		error = control(request);
	else
		strscpy(request->why,
			"there is no fabric yet; write an image to /dev/riovc_sim",
			sizeof(request->why));
	mutex_unlock(&fabric_lock);
	return error;
}

void sim_fabric_destroy(void)
{
	mutex_lock(&fabric_lock);
	if (model)
		destroy();
	mutex_unlock(&fabric_lock);
}
