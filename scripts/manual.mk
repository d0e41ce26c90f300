# SPDX-License-Identifier: MIT
#
# The man pages and the shell's completion. Nothing that was compiled is run
# here, so it works in a cross build.

SCDOC ?= scdoc
MANDIR ?= $(PREFIX)/share/man
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions

PAGE_SOURCES := $(wildcard man/*.scd)
PAGES := $(PAGE_SOURCES:%.scd=$(BUILD)/%)

.PHONY: manual install-manual

manual: $(PAGES)

$(PAGES): $(BUILD)/%: %.scd scripts/lib/tidy-page.awk
	$(call say,MAN)
	@mkdir -p $(@D)
	$(Q)$(SCDOC) <$< >$@.raw
	$(Q)awk -f scripts/lib/tidy-page.awk $@.raw >$@
	@rm $@.raw

# Each further name under a page's NAME becomes a link to it.
install-manual: manual
	$(Q)set -e; for page in $(notdir $(PAGES)); do \
		section=$${page##*.}; \
		directory=$(DESTDIR)$(MANDIR)/man$$section; \
		install -D -m 644 $(BUILD)/man/$$page $$directory/$$page; \
		for name in $$(sed '1,/^# NAME/d; s/,//g; / -/{s/ -.*//; q;}' \
				man/$$page.scd); do \
			[ $$name.$$section = $$page ] || \
				ln -sf $$page $$directory/$$name.$$section; \
		done; \
	done
	install -D -m 644 tools/rioctl/rioctl.bash $(DESTDIR)$(COMPLETIONDIR)/rioctl
