/* SPDX-License-Identifier: MIT */
/* The options by which `vc send` and `vc recv` bond a channel. */
#ifndef RIOCTL_VC_BOND_H
#define RIOCTL_VC_BOND_H

#include "tools/rioctl/transfer.h"

extern bool vc_bonded;
extern const char *vc_spares;

#define VC_BOND_SETTING                                                \
	{                                                              \
		"bond", NULL, "use every link between the two boards", \
			VALUE_FLAG, .value = &vc_bonded                \
	}

#define VC_SPARE_SETTING                                                       \
	{                                                                      \
		"spare", "A,B", "with --bond: keep these mports' links spare", \
			VALUE_TEXT, .value = &vc_spares                        \
	}

/* That which the options ask for. */
const struct carrier *vc_choose_carrier(void);

#endif
