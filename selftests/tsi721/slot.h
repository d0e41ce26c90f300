/* SPDX-License-Identifier: GPL-2.0-only */
/* What riovc_tsi721.ko offers the driver, in place of PCI and of MMIO. */
#ifndef RIOVC_TSI721_SLOT_H
#define RIOVC_TSI721_SLOT_H

#include <linux/pci.h>

/* pci.c */
int slot_register_driver(struct pci_driver *driver, struct module *owner);
void slot_unregister_driver(struct pci_driver *driver);
void slot_set_master(struct pci_dev *pci, bool master);
int slot_enable_msix(struct pci_dev *pci, struct msix_entry *entries,
		     int count);
int slot_enable_msi(struct pci_dev *pci);
void slot_disable_messages(struct pci_dev *pci);
void slot_free_coherent(struct device *device, size_t size, void *memory,
			dma_addr_t bus);

/* registers.c */
void __iomem *slot_map(struct pci_dev *pci, int bar);
void slot_unmap(void __iomem *address);
u32 slot_read(const void __iomem *address);
void slot_write(u32 value, void __iomem *address);
void slot_ring(u16 info, void __iomem *address);

#endif
