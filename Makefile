# SPDX-License-Identifier: MIT

VERSION := 0.1.0
BUILD ?= build
PREFIX ?= /usr/local

export BUILD
MAKEFLAGS += --no-print-directory

.PHONY: all demo test test-all fuzz lint coverage bench modules manual install clean these
# Each goal runs a parallel make of its own, and two would race for one object.
.NOTPARALLEL:

# Packages come first and in a make of their own, since the flags of the real
# build are read from them.
define submake
+@$(MAKE) -f scripts/build.mk VERSION=$(VERSION) \
	$(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
endef

all:
	@scripts/install-deps build
	$(submake) all

demo: all
	@examples/demo

test:
	@scripts/install-deps build test vm
	@selftests/run unit memory threads stock

test-all:
	@scripts/install-deps build test vm cross fuzz
	@selftests/run $(or $(RIGS),unit memory threads compat fuzz stock i386 debug ppc)

FUZZERS ?= $(basename $(notdir $(wildcard selftests/fuzz/*.c)))
FUZZ_SECONDS ?= 600

fuzz:
	@scripts/install-deps fuzz
	$(submake) $(FUZZERS:%=$(BUILD)/fuzz/selftests/fuzz/%)
	@selftests/fuzz/run --for $(FUZZ_SECONDS) $(FUZZERS:%=selftests/fuzz/%.c)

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
	@scripts/install-deps build vm
	@scripts/build-modules stock

manual:
	@scripts/install-deps build
	$(submake) manual

install: all
	$(submake) install PREFIX=$(PREFIX)

clean:
	rm -rf $(BUILD)

# One output, such as build/asan/selftests/unit/plan.
$(BUILD)/%: FORCE
	$(submake) $@

FORCE:

# Several outputs in one parallel make, for selftests/run.
these:
	$(submake) $(TARGETS)
