/* SPDX-License-Identifier: MIT */
/* What only its registers tell about an outbound mailbox of a Tsi721. */
#ifndef RIOVC_CORE_TSI721_H
#define RIOVC_CORE_TSI721_H

#include "kernel/core/core.h"

/* Both sleep, and suit any mport. */
bool riovc_ring_is_derailed(struct riovc_core *core, u32 mailbox);
void riovc_ring_close(struct riovc_core *core, u32 mailbox);

#endif
