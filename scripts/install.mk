# SPDX-License-Identifier: MIT
#
# Installing and removing; see docs/install.md. scripts/build.mk includes this.
# install-dkms needs nothing else, and so no library.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
DOCDIR ?= $(DATADIR)/doc/riovc
SYSCONFDIR ?= /etc
UNITDIR ?= $(PREFIX)/lib/systemd/system
UDEVDIR ?= $(PREFIX)/lib/udev/rules.d
SYSUSERSDIR ?= $(PREFIX)/lib/sysusers.d
DKMSDIR ?= /usr/src/riovc-$(VERSION)

SYSTEM_PREFIX := $(filter /usr /usr/local,$(PREFIX:/=))
# Set if the files go to this machine's own system.
LIVE := $(if $(DESTDIR),,$(and $(SYSTEM_PREFIX),$(filter 0,$(shell id -u))))

# Wireshark looks under no prefix but its own.
WIRESHARKDIR ?= $(or $(and $(LIVE),$(shell tshark -G folders 2>/dev/null | \
	sed -n 's/^Global Lua Plugins:\s*//p')),$(LIBDIR)/wireshark/plugins)

# The programs in bin/ find the library in ../lib, since not every loader searches
# even /usr/local. A distribution gets ones with no rpath.
PROGRAMS := $(addprefix $(BUILD)/$(if $(filter /usr,$(SYSTEM_PREFIX)),obj,bin)/,rioctl riovcd)

DRIVER_SOURCES := Kbuild dkms.conf \
	$(wildcard $(patsubst %,%/*.[ch],kernel/core kernel/driver kernel/driver/probes \
		include/common include/trace/events include/uapi))

# directory, files
install_files = install -D -m 644 -t $(DESTDIR)$(1) $(2)
# directory, template
install_filled = sed $(foreach name,PREFIX BINDIR LIBDIR INCLUDEDIR SYSCONFDIR VERSION, \
	-e 's|@$(name)@|$($(name))|g') $(2) | \
	install -D -m 644 /dev/stdin $(DESTDIR)$(1)/$(notdir $(2:.in=))

.PHONY: installable install install-data install-dkms uninstall

installable: $(PROGRAMS) $(BUILD)/lib/$(SONAME) manual

install: installable install-data
	install -D -m 755 -t $(DESTDIR)$(BINDIR) $(PROGRAMS)
	$(call install_files,$(LIBDIR),$(BUILD)/lib/$(SONAME))
ifneq ($(LIVE),)
	/sbin/ldconfig
	getent group riovc >/dev/null || /usr/sbin/groupadd --system riovc
endif

# All that needs no compiler.
install-data: install-manual
	$(call install_files,$(INCLUDEDIR)/riovc,include/riovc/*.h)
	$(call install_files,$(INCLUDEDIR)/riovc/uapi,include/uapi/*.h)
	$(call install_filled,$(LIBDIR)/pkgconfig,lib/riovc.pc.in)
	ln -sf $(SONAME) $(DESTDIR)$(LIBDIR)/libriovc.so
	$(call install_filled,$(UNITDIR),tools/rioctl/riovc-health@.service.in)
	$(call install_filled,$(UNITDIR),tools/riovcd/riovcd@.service.in)
	$(call install_files,$(UDEVDIR),kernel/driver/60-riovc.rules)
	install -D -m 644 kernel/driver/riovc.sysusers $(DESTDIR)$(SYSUSERSDIR)/riovc.conf
	$(call install_files,$(DATADIR)/riovc,tools/monitor/riovc.lua)
	$(call install_files,$(WIRESHARKDIR),tools/monitor/riovc.lua)
	$(call install_files,$(DATADIR)/riovc/board-check,tools/board-check/*.sh)
	install -m 755 -t $(DESTDIR)$(DATADIR)/riovc/board-check tools/board-check/riovc-board-check
	install -d $(DESTDIR)$(BINDIR)
	ln -sfr $(DESTDIR)$(DATADIR)/riovc/board-check/riovc-board-check $(DESTDIR)$(BINDIR)
	$(call install_files,$(DOCDIR),README.md)
	$(call install_files,$(DOCDIR)/docs,docs/*.md docs/*.svg)
	$(call install_files,$(DOCDIR)/docs/netlink,docs/netlink/*.yaml)
	$(call install_files,$(DOCDIR)/examples,examples/*.c examples/*.yaml)

install-dkms:
	install -D -m 755 -t $(DESTDIR)$(DKMSDIR)/scripts scripts/add-rapidio
	@for file in $(DRIVER_SOURCES); do \
		install -D -m 644 $$file $(DESTDIR)$(DKMSDIR)/$$file || exit; \
	done

# A trial installation gives the names, so that there is no second list to keep.
uninstall:
	@set -e; trial=$$(mktemp -d); trap 'rm -r $$trial' EXIT; \
	$(MAKE) -s -f scripts/build.mk install-data BUILD=$$trial/build \
		DESTDIR=$$trial/root WIRESHARKDIR=$(WIRESHARKDIR) >/dev/null; \
	find $$trial/root ! -type d -printf '$(DESTDIR)/%P\0' | xargs -0 rm -f; \
	find $$trial/root -depth -type d -regex "$$trial/root.*/riovc\(/.*\)?" \
		-printf '$(DESTDIR)/%P\0' | xargs -0 rmdir 2>/dev/null || true
	rm -f $(addprefix $(DESTDIR),$(BINDIR)/rioctl $(BINDIR)/riovcd $(LIBDIR)/$(SONAME))
ifneq ($(LIVE),)
	/sbin/ldconfig
endif
