# SPDX-License-Identifier: MIT

# scripts/build-modules builds in a tree of links; headers come from the real one.
riovc_top := $(dir $(realpath $(src)/Kbuild))
ccflags-y := -I$(riovc_top) -I$(riovc_top)include -I$(obj)

# Linux was C89 until 5.18.
ccflags-y += -std=gnu11 -Wno-declaration-after-statement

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

# What this kernel has; see kernel/driver/compat.h.
riovc_probes := $(patsubst %.c,have_%.h,$(notdir $(wildcard $(riovc_top)kernel/driver/probes/*.c)))
targets += $(riovc_probes)

quiet_cmd_riovc_probe = PROBE   $*
      cmd_riovc_probe = have=1; $(CC) $(c_flags) -w -fsyntax-only $< 2>/dev/null || have=0; \
	echo "$(pound)define HAVE_$$(echo $* | tr a-z A-Z) $$have" >$@

$(addprefix $(obj)/,$(riovc_probes)): $(obj)/have_%.h: $(riovc_top)kernel/driver/probes/%.c FORCE
	$(call if_changed_dep,riovc_probe)

$(addprefix $(obj)/,$(foreach module,$(riovc_modules),$($(module)-y))): | \
	$(addprefix $(obj)/,$(riovc_probes))

# A kernel without RapidIO gets the core that scripts/add-rapidio left in linux/,
# unless the caller has built one and names its symbols.
ifeq ($(CONFIG_RAPIDIO)$(KBUILD_EXTRA_SYMBOLS),)
ifneq ($(wildcard $(src)/linux/drivers/rapidio),)
obj-m += linux/drivers/rapidio/

# CONFIG_RAPIDIO_DMA_ENGINE changes struct rio_mport, so the driver must see it too.
riovc_core_options := RAPIDIO=m RAPIDIO_TSI721=m RAPIDIO_ENUM_BASIC=m \
	RAPIDIO_CPS_XX=m RAPIDIO_CPS_GEN2=m RAPIDIO_RXS_GEN3=m \
	RAPIDIO_DISC_TIMEOUT=30 RAPIDIO_ENABLE_RX_TX_PORTS=y \
	$(if $(CONFIG_DMA_ENGINE),RAPIDIO_DMA_ENGINE=y)
$(foreach option,$(riovc_core_options),$(eval export CONFIG_$(option)))
subdir-ccflags-y := $(addprefix -DCONFIG_,$(subst =m,_MODULE,$(subst =y,,$(riovc_core_options))))
else
# In a recipe, since `make clean` reads no configuration.
PHONY += riovc_no_core
$(addprefix $(obj)/,$(riovc_probes)): | riovc_no_core
riovc_no_core:
	$(error Linux $(KERNELRELEASE) has no RapidIO core, so install \
		linux-source-$(VERSION).$(PATCHLEVEL), from which DKMS or \
		'make modules KDIR=...' builds one)
endif
endif
