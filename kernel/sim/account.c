// SPDX-License-Identifier: GPL-2.0-only
#include <linux/atomic.h>
#include <linux/irqflags.h>
#include <linux/moduleparam.h>
#include <linux/sysfs.h>

#include "kernel/sim/account.h"

bool sim_accounting;
static atomic64_t sim_cycles;

/* An interrupt before the stop would count a client's time too. */
void sim_stopwatch_start(struct sim_stopwatch *watch)
{
	local_irq_save(watch->flags);
	watch->start = get_cycles();
}

void sim_stopwatch_stop(const struct sim_stopwatch *watch)
{
	atomic64_add(get_cycles() - watch->start, &sim_cycles);
	local_irq_restore(watch->flags);
}

static int get_total(char *buffer, const struct kernel_param *parameter)
{
	return sysfs_emit(buffer, "%lld\n", atomic64_read(&sim_cycles));
}

static int refuse_total(const char *text, const struct kernel_param *parameter)
{
	return -EPERM;
}

static const struct kernel_param_ops total_ops = { .get = get_total,
						   .set = refuse_total };

module_param_named(account, sim_accounting, bool, 0644);
MODULE_PARM_DESC(account, "Count the cycles that the model spends on messages");
module_param_cb(cycles, &total_ops, NULL, 0444);
MODULE_PARM_DESC(cycles, "The cycles counted so far (read-only)");
