/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Forced on the kernel's tsi721.c and tsi721_dma.c. The headers come first, so
 * that only the driver's own calls change. Its interrupts are real ones of the
 * kernel, and its memory comes from the real DMA API.
 */
#ifndef RIOVC_TSI721_REDIRECT_H
#define RIOVC_TSI721_REDIRECT_H

#include <linux/dma-mapping.h>
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/kfifo.h>
#include <linux/module.h>
#include <linux/rio_drv.h>

#include "selftests/tsi721/slot.h"

/* No other device competes for the BARs, and PCIe's settings change nothing. */
static inline int slot_agree(struct pci_dev *pci, ...)
{
	return 0;
}

#undef ioread32
#undef iowrite32
#undef iowrite16be
#undef iounmap
#undef pci_register_driver

#define ioread32 slot_read
#define iowrite32 slot_write
#define iowrite16be slot_ring
#define pci_ioremap_bar slot_map
#define iounmap slot_unmap

#define pci_register_driver(driver) slot_register_driver(driver, THIS_MODULE)
#define pci_unregister_driver slot_unregister_driver
#define pci_set_master(pci) slot_set_master(pci, true)
#define pci_clear_master(pci) slot_set_master(pci, false)
#define pci_disable_device(pci) slot_set_master(pci, false)
#define pci_enable_msix_exact slot_enable_msix
#define pci_enable_msi slot_enable_msi
#define pci_disable_msix slot_disable_messages
#define pci_disable_msi slot_disable_messages
#define dma_free_coherent slot_free_coherent

#define pci_enable_device slot_agree
#define pci_request_regions slot_agree
#define pci_release_regions slot_agree
#define pci_write_config_dword slot_agree
#define pcie_capability_clear_and_set_word slot_agree

#endif
