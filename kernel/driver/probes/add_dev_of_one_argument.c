// SPDX-License-Identifier: GPL-2.0-only
#include <linux/device.h>

static_assert(__same_type(((struct class_interface *)NULL)->add_dev,
			  int (*)(struct device *)));
