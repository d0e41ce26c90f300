/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RIOVC_SIM_TEST_DMA_H
#define RIOVC_SIM_TEST_DMA_H

#include <linux/rio.h>

void client_check_dma(struct rio_mport *from, struct rio_mport *to);
void client_violate_dma(struct rio_mport *from, struct rio_mport *to);

#endif
