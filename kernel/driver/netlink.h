/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RIOVC_DRIVER_NETLINK_H
#define RIOVC_DRIVER_NETLINK_H

int riovc_netlink_init(void);
void riovc_netlink_exit(void);

#endif
