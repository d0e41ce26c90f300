# SPDX-License-Identifier: MIT
#
# User space, in five flavours:
#
#   $(BUILD)/        optimised: what users run, and what guests test
#   $(BUILD)/asan/   under ASan and UBSan
#   $(BUILD)/tsan/   tests of the library, under ThreadSanitizer
#   $(BUILD)/i386/   static 32-bit x86 tests
#   $(BUILD)/ppc/    static 32-bit big-endian PowerPC tests

BUILD ?= build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O3 -g -flto=auto -fno-plt
ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
# Another compiler has other warnings, which must not stop a user's build.
ifeq ($(shell $(CC) -dumpversion),12)
WERROR ?= -Werror
endif
ifdef SYSROOT
override CC += --sysroot=$(SYSROOT)
override PKG_CONFIG := PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) PKG_CONFIG_LIBDIR=$(subst $() ,:,$(strip \
	$(patsubst %,$(SYSROOT)/usr/%/pkgconfig,lib/$(shell $(CC) -print-multiarch) lib lib64 share))) \
	$(PKG_CONFIG)
endif

LIBRARY_NEEDS := libdeflate libmnl libxxhash
TOOL_NEEDS := json-c libpcap smartcols yaml-0.1
MISSING := $(shell for name in $(LIBRARY_NEEDS) $(TOOL_NEEDS); do \
	$(PKG_CONFIG) --exists $$name || echo $$name; done)
ifneq ($(MISSING),)
$(error pkg-config cannot find $(MISSING)$(if $(SYSROOT), in $(SYSROOT)); see docs/install.md)
endif
# A sysroot's own /usr/include must keep its place, or two C libraries' headers mix.
NEEDED_FLAGS := $(filter-out -I%/usr/include, \
	$(shell $(PKG_CONFIG) --cflags $(LIBRARY_NEEDS) $(TOOL_NEEDS)))

SONAME := libriovc.so.1
WARNINGS := -Wall -Wextra $(WERROR) -Wno-unused-parameter -Wmissing-prototypes \
	-Wstrict-prototypes -Wformat=2 -Wvla
SOURCE_FLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. -Iinclude \
	-DRIOVC_VERSION=\"$(VERSION)\" \
	$(patsubst -I%,-isystem %,$(NEEDED_FLAGS))
LIBRARY_LIBS := $(shell $(PKG_CONFIG) --libs $(LIBRARY_NEEDS)) -pthread
TOOL_LIBS := $(shell $(PKG_CONFIG) --libs $(TOOL_NEEDS)) -lm
SANITIZE := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all \
	-fno-omit-frame-pointer

# Expanded only for tests and benchmarks, so a plain build fetches neither.
HARNESS = $(eval HARNESS := \
	-isystem $(shell scripts/kernel-tools)/kselftest)$(HARNESS)
RIO_UAPI = $(eval RIO_UAPI := \
	-isystem $(shell scripts/kernel-tree stock)/include)$(RIO_UAPI)

LIBRARY := $(wildcard lib/*.c lib/*/*.c lib/*/*/*.c)
FABRIC := $(wildcard kernel/core/*.c sim/model/*.c sim/server/*.c tools/plan/*.c)
RIOCTL := $(wildcard $(patsubst %,tools/%/*.c,rioctl doctor monitor common))
RIOVCD := $(wildcard tools/riovcd/*.c) tools/common/message.c
SUPPORT := $(wildcard sim/virtual/*.c selftests/support/*.c)
EXAMPLES := $(wildcard examples/*.c)
BENCHMARKS := $(wildcard bench/*.c)

# Debian has no libdeflate, libmnl or libyaml for the cross compilers.
NATIVE_ONLY := lib/gather/crc.c \
	lib/mport/netlink% lib/mport/manage.c sim/server/% tools/plan/% \
	sim/virtual/plan.c selftests/support/virtual%
PORTABLE := $(filter-out $(NATIVE_ONLY),$(LIBRARY) $(FABRIC) $(SUPPORT)) \
	$(wildcard sim/server/board*.c)

objects = $(patsubst %.c,$(1)/obj/%.o,$(2))

.PHONY: all benchmarks flags
.SECONDARY:
.DELETE_ON_ERROR:

# With the manual, or `sudo make install` would leave a directory of root's here.
all: $(BUILD)/bin/rioctl $(BUILD)/bin/riovcd $(BUILD)/lib/libriovc.so manual \
	$(EXAMPLES:%.c=$(BUILD)/%)

benchmarks: $(BENCHMARKS:%.c=$(BUILD)/%)

flags:
	@echo $(SOURCE_FLAGS) $(HARNESS) $(RIO_UAPI)

ifeq ($(V),1)
say = @:
else
say = @printf '  %-4s%s\n' $(1) $@
Q := @
endif

# directory, compiler, flags, sources for the archive, libraries
define flavour
# Cases run in the order of their constructors, which LTO would change.
$(1)/obj/selftests/%.o: EXTRA = $$(HARNESS) -Wno-missing-prototypes -fno-lto
$(1)/obj/selftests/guest/%.o $(1)/obj/bench/%.o: IN_TREE = $$(RIO_UAPI)

$(1)/obj/%.o: %.c scripts/build.mk
	$$(call say,CC)
	@mkdir -p $$(@D)
	$(Q)$(2) $(SOURCE_FLAGS) $(WARNINGS) $(3) $$(EXTRA) $$(IN_TREE) \
		-fPIC -fno-semantic-interposition -MMD -MP -c -o $$@ $$<

$(1)/obj/internal.a: $(call objects,$(1),$(4))
	$$(call say,AR)
	$(Q)rm -f $$@ && $(AR) qcs $$@ $$^

$(1)/selftests/%: $(1)/obj/selftests/%.o $(1)/obj/internal.a
	$$(call say,LD)
	@mkdir -p $$(@D)
	$(Q)$(2) $(3) -o $$@ $$^ $(5)

-include $$(shell find $(1)/obj -name '*.d' 2>/dev/null)
endef

# directory, flags
define product
$(1)/lib/$(SONAME): $(call objects,$(1),$(LIBRARY)) lib/libriovc.map
	$$(call say,LD)
	@mkdir -p $$(@D)
	$(Q)$(CC) $(2) $(LDFLAGS) -shared -o $$@ $$(filter %.o,$$^) \
		-Wl,-soname,$(SONAME),--version-script,lib/libriovc.map \
		-Wl,-z,defs,-Bsymbolic-functions $(LIBRARY_LIBS)

$(1)/lib/libriovc.so: $(1)/lib/$(SONAME)
	$(Q)ln -sf $(SONAME) $$@

# Those in obj/ are for installing; see scripts/install.mk.
$(1)/bin/% $(1)/examples/%: RPATH = -Wl,-rpath,'$$$$ORIGIN/../lib'

$(1)/bin/rioctl $(1)/obj/rioctl: $(call objects,$(1),$(RIOCTL) $(FABRIC)) \
		$(1)/lib/libriovc.so
	$$(call say,LD)
	@mkdir -p $$(@D)
	$(Q)$(CC) $(2) $(LDFLAGS) -o $$@ $$(filter %.o,$$^) -L$(1)/lib -lriovc \
		$$(RPATH) $(TOOL_LIBS) -pthread

$(1)/bin/riovcd $(1)/obj/riovcd: $(call objects,$(1),$(RIOVCD) $(FABRIC) \
		$(patsubst %,tools/common/%.c,globals target value)) \
		$(1)/lib/libriovc.so
	$$(call say,LD)
	@mkdir -p $$(@D)
	$(Q)$(CC) $(2) $(LDFLAGS) -o $$@ $$(filter %.o,$$^) -L$(1)/lib -lriovc \
		$$(RPATH) $(TOOL_LIBS) $(LIBRARY_LIBS)

$(1)/examples/%: $(1)/obj/examples/%.o $(1)/lib/libriovc.so
	$$(call say,LD)
	@mkdir -p $$(@D)
	$(Q)$(CC) $(2) $(LDFLAGS) -o $$@ $$< -L$(1)/lib -lriovc $$(RPATH)
endef

EVERYTHING := $(LIBRARY) $(FABRIC) $(SUPPORT) $(filter-out %/main.c,$(RIOVCD))
ALL_LIBS := $(LIBRARY_LIBS) $(TOOL_LIBS)
RELEASE := $(CPPFLAGS) $(CFLAGS)
CHECKED := -g $(SANITIZE)
# Fences order only the rings, whose other side is another process.
# At -O1, gcc warns falsely of unset variables; the other builds do check.
RACING := -g -O1 -fsanitize=thread -Wno-tsan -Wno-maybe-uninitialized

$(eval $(call flavour,$(BUILD),$(CC),$(RELEASE),$(EVERYTHING),$(ALL_LIBS)))
$(eval $(call flavour,$(BUILD)/asan,$(CC),$(CHECKED),$(EVERYTHING),$(ALL_LIBS)))
$(eval $(call flavour,$(BUILD)/tsan,$(CC),$(RACING),$(LIBRARY),$(LIBRARY_LIBS)))
$(eval $(call flavour,$(BUILD)/i386,i686-linux-gnu-gcc,-O2 -g,$(PORTABLE),-static))
$(eval $(call flavour,$(BUILD)/ppc,powerpc-linux-gnu-gcc,-O2 -g,$(PORTABLE),-static))
$(eval $(call product,$(BUILD),$(RELEASE)))
$(eval $(call product,$(BUILD)/asan,$(CHECKED)))

$(BUILD)/bench/%: $(BUILD)/obj/bench/%.o $(BUILD)/obj/internal.a
	$(call say,LD)
	@mkdir -p $(@D)
	$(Q)$(CC) $(RELEASE) -o $@ $^ $(ALL_LIBS)

include scripts/install.mk
include scripts/manual.mk
include selftests/fuzz/build.mk
