# SPDX-License-Identifier: MIT

# scripts/build-modules builds in a tree of links; headers come from the real one.
riovc_top := $(dir $(realpath $(src)/Kbuild))
ccflags-y := -I$(riovc_top) -I$(riovc_top)include

# For sparse: the kernel's own linux/rio.h has one.
CHECKFLAGS += -Wno-flexible-array-array

riovc_objects = $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(1:%=$(src)/%/*.c))))

riovc-y := $(call riovc_objects,kernel/core kernel/driver)
riovc_sim-y := $(call riovc_objects,sim/model kernel/sim)
riovc_sim_test-y := $(call riovc_objects,kernel/sim/test)
riovc_tap-y := $(call riovc_objects,kernel/driver/test)

# A board needs only the driver. The rest are for the guests.
riovc_modules ?= riovc
obj-m := $(riovc_modules:=.o)
