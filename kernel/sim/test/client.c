// SPDX-License-Identifier: GPL-2.0-only
/*
 * riovc_sim_test.ko: a RapidIO client that watches how the simulator treats
 * it, or breaks the rules on purpose. It expects mport 0 to be a Tsi721 and
 * mport 1 a Freescale, on one cable. An unmet expectation is a warning.
 */
#include <linux/completion.h>
#include <linux/module.h>
#include <linux/rio.h>
#include <linux/rio_drv.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "kernel/driver/compat.h"
#include "kernel/sim/test/dma.h"

#define ENTRIES 32
#define DOORBELL 0x1234
#define TIMEOUT (10 * HZ)
#define RACE_ROUNDS 200000

static char *scenario = "";
module_param(scenario, charp, 0);
MODULE_PARM_DESC(scenario, "callbacks, dma, violations or lifetime");

static unsigned int deaf;
module_param(deaf, uint, 0444);
MODULE_PARM_DESC(deaf, "How many mports came or went with no interrupts");

/* The latest callback of one kind. */
struct sighting {
	struct completion seen;
	bool hard_interrupt;
	bool task;
	int cpu;
	int arguments[2];
};

struct client {
	struct rio_mport *mport;
	struct rio_dev address; /* for others to send to it */
	struct sighting sent, received, rung;
	u8 buffer[RIO_MAX_MSG_SIZE];
};

static struct client tsi721, freescale;

static void note(struct sighting *sighting, int first, int second)
{
	sighting->hard_interrupt = in_hardirq();
	sighting->task = in_task();
	sighting->cpu = raw_smp_processor_id();
	sighting->arguments[0] = first;
	sighting->arguments[1] = second;
	complete(&sighting->seen);
}

static void on_mailbox(struct rio_mport *mport, void *id, int mailbox, int slot)
{
	note(id, mailbox, slot);
}

static void on_doorbell(struct rio_mport *mport, void *id, u16 source,
			u16 target, u16 info)
{
	note(id, source, info);
}

static void expect(struct sighting *sighting, bool hard_interrupt, int first,
		   int second)
{
	WARN_ON(!wait_for_completion_timeout(&sighting->seen, TIMEOUT));
	WARN_ON(hard_interrupt ? !sighting->hard_interrupt : !sighting->task);
	WARN_ON(sighting->arguments[0] != first);
	WARN_ON(sighting->arguments[1] != second);
}

/* Returns whether a callback came before the open returned. */
static bool open_inbound(struct rio_mport *mport, struct sighting *received)
{
	init_completion(&received->seen);
	WARN_ON(rio_request_inb_mbox(mport, received, 0, ENTRIES, on_mailbox));
	return try_wait_for_completion(&received->seen);
}

static int find_mport(struct device *device, void *unused)
{
	struct rio_mport *mport = to_rio_mport(device);

	if (mport->id <= 1)
		(mport->id ? &freescale : &tsi721)->mport = mport;
	return 0;
}

/* Returns as open_inbound() does. */
static bool attach(struct client *client)
{
	struct rio_mport *mport = client->mport;

	client->address.destid = rio_local_get_device_id(mport);
	mport->host_deviceid = client->address.destid;
	init_completion(&client->sent.seen);
	WARN_ON(rio_request_outb_mbox(mport, &client->sent, 0, ENTRIES,
				      on_mailbox));
	return open_inbound(mport, &client->received);
}

static void detach(struct client *client)
{
	rio_release_outb_mbox(client->mport, 0);
	rio_release_inb_mbox(client->mport, 0);
}

static void send(struct client *from, struct client *to)
{
	char text[] = "a short message";

	WARN_ON(rio_add_outb_message(from->mport, &to->address, 0, text,
				     sizeof(text)));
}

static void check_message(struct client *from, struct client *to)
{
	int cpu;

	WARN_ON(rio_add_inb_buffer(to->mport, 0, to->buffer));
	cpu = get_cpu();
	send(from, to);
	put_cpu();

	expect(&from->sent, true, from == &tsi721 ? 0 : -1, 1);
	expect(&to->received, true, to == &tsi721 ? 0 : -1, -1);
	/* A Tsi721 has a second vector, which may be the quicker. */
	WARN_ON(to == &freescale && num_online_cpus() > 1 &&
		to->received.cpu == cpu);
	WARN_ON(rio_get_inb_message(to->mport, 0) != to->buffer);
	WARN_ON(strcmp(to->buffer, "a short message"));
}

static void check_doorbell(struct client *from, struct client *to)
{
	struct resource *range;

	init_completion(&to->rung.seen);
	if (WARN_ON(rio_request_inb_dbell(to->mport, &to->rung, DOORBELL,
					  DOORBELL, on_doorbell)))
		return;
	rio_mport_send_doorbell(from->mport, to->address.destid, DOORBELL);
	expect(&to->rung, to == &freescale, from->address.destid, DOORBELL);

	/* The core leaks it. */
	range = to->mport->riores[RIO_DOORBELL_RESOURCE].child;
	rio_release_inb_dbell(to->mport, DOORBELL, DOORBELL);
	kfree(range);
}

static void check_callbacks(void)
{
	struct rio_mport_attr attributes;

	WARN_ON(!attach(&tsi721));
	WARN_ON(!attach(&freescale));
	check_message(&tsi721, &freescale);
	check_message(&freescale, &tsi721);
	check_doorbell(&tsi721, &freescale);
	check_doorbell(&freescale, &tsi721);

	WARN_ON(rio_request_inb_mbox(freescale.mport, NULL, 1, ENTRIES, NULL) !=
		-EBUSY);
	WARN_ON(rio_query_mport(freescale.mport, &attributes) != -ENODATA);
	WARN_ON(rio_query_mport(tsi721.mport, &attributes) ||
		attributes.link_speed == RIO_LINK_DOWN);
	detach(&tsi721);
	detach(&freescale);
}

/* Each side goes on until both have had their rounds, so they must overlap. */
static void poll_unlocked(struct work_struct *work)
{
	static atomic_t finished;
	unsigned int rounds = 0;

	while (atomic_read(&finished) < 2) {
		rio_get_inb_message(freescale.mport, 0);
		if (++rounds == RACE_ROUNDS)
			atomic_inc(&finished);
	}
}

static void violate(void)
{
	static DECLARE_WORK(rival, poll_unlocked);
	unsigned int i;
	u32 value;

	attach(&tsi721);
	attach(&freescale);
	/* One ring's worth waits at each end, and the last has no slot. */
	for (i = 0; i < 2 * ENTRIES; i++)
		send(&freescale, &tsi721);
	rio_get_inb_message(tsi721.mport, 0);
	rio_local_read_config_32(tsi721.mport, 0x800000, &value);
	rio_release_outb_mbox(freescale.mport, 0);

	migrate_disable();
	schedule_work_on(!smp_processor_id(), &rival);
	poll_unlocked(NULL);
	migrate_enable();
	flush_work(&rival);

	rio_release_inb_mbox(freescale.mport, 0);
	detach(&tsi721);
	client_violate_dma(tsi721.mport, freescale.mport);
}

/* A harsh mport calls back from within an open, if its interrupts work. */
static void probe_interrupts(struct device *device)
{
	struct rio_mport *mport = to_rio_mport(device);
	static struct sighting received;

	deaf += !open_inbound(mport, &received);
	rio_release_inb_mbox(mport, 0);
}

static int mport_added(CLASS_INTERFACE_PARAMETERS)
{
	probe_interrupts(dev);
	return 0;
}

static void mport_removed(CLASS_INTERFACE_PARAMETERS)
{
	probe_interrupts(dev);
}

static struct class_interface watcher = {
	.add_dev = mport_added,
	.remove_dev = mport_removed,
};

static int __init client_init(void)
{
	if (!strcmp(scenario, "lifetime")) {
		watcher.class = &rio_mport_class;
		return class_interface_register(&watcher);
	}

	class_for_each_device(&rio_mport_class, NULL, NULL, find_mport);
	if (!tsi721.mport || !freescale.mport)
		return -ENODEV;
	if (!strcmp(scenario, "callbacks"))
		check_callbacks();
	else if (!strcmp(scenario, "dma"))
		client_check_dma(tsi721.mport, freescale.mport);
	else if (!strcmp(scenario, "violations") && num_online_cpus() > 1)
		violate();
	else
		return -EINVAL;
	return 0;
}

static void __exit client_exit(void)
{
	if (watcher.class)
		class_interface_unregister(&watcher);
}

module_init(client_init);
module_exit(client_exit);

MODULE_DESCRIPTION("A client that tests the simulated RapidIO fabric");
MODULE_LICENSE("GPL");
