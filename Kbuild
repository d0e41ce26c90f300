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

# Without its Linux glue, the portable half of a module is not a module.
riovc_available := $(if $(call riovc_objects,kernel/driver),riovc.o)
riovc_available += riovc_sim.o riovc_sim_test.o

riovc_modules ?= riovc riovc_sim riovc_sim_test
obj-m := $(filter $(riovc_modules:=.o),$(riovc_available))
