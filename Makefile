# SPDX-License-Identifier: MIT

# Also in dkms.conf and debian/changelog.
VERSION := 1.0.0
BUILD ?= build

# apt has nothing for a build that is for another machine, or that brings its own libraries.
ifeq ($(CROSS_COMPILE)$(SYSROOT)$(PKG_CONFIG)$(PKG_CONFIG_SYSROOT_DIR),)
INSTALL_DEPS ?= scripts/install-deps
else
INSTALL_DEPS ?= :
endif

export BUILD
MAKEFLAGS += --no-print-directory

.PHONY: all demo test test-all fuzz lint coverage bench modules modules_install manual
.PHONY: campaign search installable install install-dkms uninstall deb clean these
# Each goal runs a parallel make of its own, and two would race for one object.
.NOTPARALLEL:

# Packages come first and in a make of their own, since the flags of the real
# build are read from them.
define submake
+@$(MAKE) -f scripts/build.mk VERSION=$(VERSION) \
	$(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
endef

all manual installable install:
	@$(INSTALL_DEPS) build
	$(submake) $@

demo: all
	@examples/demo

test:
	@scripts/install-deps build test vm
	@selftests/run unit memory threads stock

test-all:
	@scripts/install-deps build test vm cross fuzz package
	@selftests/run $(or $(RIGS),unit memory threads compat fuzz stock i386 debug tsi721 ppc package)

FUZZERS ?= $(basename $(notdir $(wildcard selftests/fuzz/*.c)))
FUZZ_SECONDS ?= 600

fuzz:
	@scripts/install-deps fuzz
	$(submake) $(FUZZERS:%=$(BUILD)/fuzz/selftests/fuzz/%)
	@selftests/fuzz/run --for $(FUZZ_SECONDS) $(FUZZERS:%=selftests/fuzz/%.c)

# glibc counts a chunk in its cache as in use, and is slow to get memory back.
CAMPAIGN_MALLOC := tcache_count=0 trim_threshold=268435456 mmap_threshold=33554432

campaign:
	@scripts/install-deps build test vm
	$(submake) $(BUILD)/selftests/unit/virtual_campaign
	@GLIBC_TUNABLES=$$(printf 'glibc.malloc.%s:' $(CAMPAIGN_MALLOC)) \
		RIOVC_ROUNDS=$(or $(RIOVC_ROUNDS),10000) $(BUILD)/selftests/unit/virtual_campaign

search:
	@scripts/install-deps build test vm
	$(submake) $(BUILD)/selftests/unit/search
	@RIOVC_FAULTS=2 $(BUILD)/selftests/unit/search -V both_close

lint:
	@scripts/install-deps build test vm lint
	@scripts/lint

coverage:
	@scripts/coverage

bench:
	@scripts/install-deps build vm bench
	$(submake) all benchmarks
	@bench/run

modules:
ifdef KDIR
	+@scripts/build-modules KDIR=$(KDIR) $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
else
	@scripts/install-deps build vm
	@scripts/build-modules stock
endif

modules_install:
	$(if $(KDIR),,$(error modules_install needs the KDIR that modules was given))
	$(MAKE) -C $(KDIR) M=$(abspath $(BUILD))/modules/target modules_install

install-dkms:
	@$(MAKE) -f scripts/install.mk VERSION=$(VERSION) $@

uninstall:
	$(submake) $@

deb:
	@$(INSTALL_DEPS) deb
	@scripts/build-debs

clean:
	rm -rf $(BUILD)

# One output, such as build/asan/selftests/unit/plan.
$(BUILD)/%: FORCE
	$(submake) $@

FORCE:

# Several outputs in one parallel make, for selftests/run.
these:
	$(submake) $(TARGETS)
