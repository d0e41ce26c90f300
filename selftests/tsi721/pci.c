// SPDX-License-Identifier: GPL-2.0-only
/*
 * The slots that the chips sit in: a bus of our own, whose devices are struct
 * pci_dev. The driver core binds and unbinds them as it does any other.
 */
#include "selftests/tsi721/chip.h"

#include <linux/dma-mapping.h>
#include <linux/module.h>

#define EXPRESS_CAPABILITY 0x40
#define GENERAL_CONTROL (MODEL_SERIAL_BLOCK + RIO_PORT_GEN_CTL_CSR)

static const char *const signallings[] = {
	[SIGNAL_INTX] = "intx",
	[SIGNAL_MSI] = "msi",
	[SIGNAL_MSIX] = "msix",
};

static char *interrupts[RIO_MAX_MPORTS] = { "msix" };
static unsigned int interrupts_count = 1;
module_param_array(interrupts, charp, &interrupts_count, 0444);
MODULE_PARM_DESC(interrupts,
		 "The best that each slot in turn allows: msix, msi or intx");

static unsigned int slots;

static int best_signalling(unsigned int slot)
{
	return match_string(signallings, ARRAY_SIZE(signallings),
			    interrupts[slot % interrupts_count]);
}

static int probe(struct device *device)
{
	const struct pci_driver *driver = to_pci_driver(device->driver);

	return driver->probe(to_pci_dev(device), driver->id_table);
}

static void unbind(struct device *device)
{
	to_pci_driver(device->driver)->remove(to_pci_dev(device));
}

/* Constant in the kernels that allow it. */
static typeof(pci_bus_type) bus = {
	.name = KBUILD_MODNAME,
	.probe = probe,
	.remove = unbind,
};

int slot_register_driver(struct pci_driver *driver, struct module *owner)
{
	driver->driver.name = driver->name;
	driver->driver.bus = &bus;
	driver->driver.owner = owner;
	driver->driver.probe_type = PROBE_FORCE_SYNCHRONOUS;
	return driver_register(&driver->driver);
}
EXPORT_SYMBOL_GPL(slot_register_driver);

void slot_unregister_driver(struct pci_driver *driver)
{
	driver_unregister(&driver->driver);
}
EXPORT_SYMBOL_GPL(slot_unregister_driver);

void slot_set_master(struct pci_dev *pci, bool master)
{
	chip_set_master(to_chip(pci), master);
}
EXPORT_SYMBOL_GPL(slot_set_master);

static int signal_by(struct chip *chip, enum chip_signalling signalling)
{
	if (signalling > chip->interrupts.best)
		return -EINVAL;
	spin_lock_irq(&chip->lock);
	chip->interrupts.signalling = signalling;
	spin_unlock_irq(&chip->lock);
	return 0;
}

/* The driver counts on numbers that follow each other, as Linux gives them. */
int slot_enable_msix(struct pci_dev *pci, struct msix_entry *entries, int count)
{
	struct chip *chip = to_chip(pci);
	int i;

	for (i = 0; i < count; i++) {
		if (i == CHIP_VECTORS || entries[i].entry >= CHIP_VECTORS)
			return -EINVAL;
		entries[i].vector = chip->interrupts.first_irq + i;
		chip->interrupts.irqs[entries[i].entry] = entries[i].vector;
	}
	return signal_by(chip, SIGNAL_MSIX);
}
EXPORT_SYMBOL_GPL(slot_enable_msix);

int slot_enable_msi(struct pci_dev *pci)
{
	return signal_by(to_chip(pci), SIGNAL_MSI);
}
EXPORT_SYMBOL_GPL(slot_enable_msi);

/* PCI's own code warns likewise. */
void slot_disable_messages(struct pci_dev *pci)
{
	struct chip *chip = to_chip(pci);
	int i;

	for (i = 0; i <= CHIP_VECTORS; i++)
		WARN(irq_has_action(chip->interrupts.first_irq + i),
		     "vector %d still has a handler\n", i);
	signal_by(chip, SIGNAL_INTX);
}
EXPORT_SYMBOL_GPL(slot_disable_messages);

void slot_free_coherent(struct device *device, size_t size, void *memory,
			dma_addr_t address)
{
	chip_forget(to_chip(to_pci_dev(device)), address);
	dma_free_coherent(device, size, memory, address);
}
EXPORT_SYMBOL_GPL(slot_free_coherent);

static void release(struct device *device)
{
	kfree(to_chip(to_pci_dev(device)));
}

static int plug(struct chip *chip)
{
	struct pci_dev *pci = &chip->pci;
	struct device *device = &pci->dev;

	pci->pcie_cap = EXPRESS_CAPABILITY;
	pci->dma_mask = DMA_BIT_MASK(32);
	device_initialize(device);
	device->bus = &bus;
	device->release = release;
	device->dma_mask = &pci->dma_mask;
	device->coherent_dma_mask = pci->dma_mask;
	device->dma_parms = &pci->dma_parms;
	dma_set_max_seg_size(device, SZ_64K);
	return dev_set_name(device, "0000:%02x:00.0", chip->slot + 1) ?:
		       device_add(device);
}

static void remove_chip(struct sim_port *port)
{
	struct chip *chip = port->bridge;

	if (device_is_registered(&chip->pci.dev))
		device_del(&chip->pci.dev);
	chip_stop(chip);
	put_device(&chip->pci.dev);
}

static int add_chip(struct sim_port *port)
{
	u32 planned, probed;
	struct chip *chip;
	int error;

	if (slots == RIO_MAX_MPORTS)
		return -ENOSPC;
	chip = chip_create(port, slots, best_signalling(slots));
	if (IS_ERR(chip))
		return PTR_ERR(chip);
	slots++;

	model_local_read(port->node, GENERAL_CONTROL, sizeof(u32), &planned);
	error = plug(chip);
	if (!error && !chip->pci.dev.driver) {
		pr_err("no driver took %s; load tsi721_mport.ko before the fabric\n",
		       pci_name(&chip->pci));
		error = -ENODEV;
	}
	if (error) {
		remove_chip(port);
		return error;
	}

	/* A warm fabric is as if it was applied after the driver had cleared this. */
	model_local_read(port->node, GENERAL_CONTROL, sizeof(u32), &probed);
	return model_local_write(port->node, GENERAL_CONTROL, sizeof(u32),
				 planned | probed);
}

static void on_port_write(struct sim_port *port)
{
	chip_tell(port->bridge, NEWS_PORT_WRITE);
}

static const struct sim_bridge_driver bridge_driver = {
	.owner = THIS_MODULE,
	.add = add_chip,
	.remove = remove_chip,
	.raise = on_port_write,
};

static int __init slots_init(void)
{
	unsigned int i;
	int error;

	for (i = 0; i < interrupts_count; i++) {
		if (best_signalling(i) < 0) {
			pr_err("interrupts are msix, msi or intx, not '%s'\n",
			       interrupts[i]);
			return -EINVAL;
		}
	}
	error = bus_register(&bus);
	if (error)
		return error;
	error = sim_bridge_register(&bridge_driver);
	if (error)
		bus_unregister(&bus);
	return error;
}

static void __exit slots_exit(void)
{
	sim_bridge_unregister();
	bus_unregister(&bus);
}

module_init(slots_init);
module_exit(slots_exit);

MODULE_DESCRIPTION("The registers of a Tsi721, on a simulated RapidIO fabric");
MODULE_LICENSE("GPL");
