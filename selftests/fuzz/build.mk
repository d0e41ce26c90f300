# SPDX-License-Identifier: MIT
#
# $(BUILD)/fuzz/, for scripts/build.mk. Only the parsers, and the code that acts
# on what they read, guide a fuzzer. The rest comes from $(BUILD)/asan/: it is
# checked all the same, runs faster, and is already built.

FUZZED := $(addprefix kernel/core/,receive.c peer.c binding.c landing.c direct.c) \
	$(wildcard lib/bond/*.c lib/channel/*.c lib/decode/*.c \
		lib/group/*.c tools/plan/*.c tools/doctor/rules_*.c) \
	$(addprefix lib/channel/direct/,doze.c inlet.c negotiate.c outlet.c) \
	$(addprefix lib/gather/,decoder.c frame.c ring.c scan.c stream.c tally.c) \
	$(addprefix lib/layout/,audit.c audit_multicast.c layout.c multicast.c routes.c) \
	lib/health/option.c lib/link/endpoint.c lib/link/link.c lib/raw/image.c \
	$(addprefix tools/doctor/,bundle_load.c evidence.c words.c) \
	$(addprefix tools/rioctl/,decode.c decode_hex.c decode_scan.c) \
	$(addprefix tools/riovcd/,agent.c commands.c controller.c show.c state.c wire.c) \
	$(wildcard selftests/fuzz/support/*.c)
# rioctl's channel.c has names that the library's has too.
UNGUIDING := $(filter-out $(FUZZED) tools/rioctl/main.c tools/rioctl/channel.c, \
	$(LIBRARY) $(FABRIC) $(RIOCTL) $(wildcard sim/virtual/*.c))
# The depth of the stack varies with its address, and a run would not repeat.
FUZZING := -O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined \
	-fno-sanitize-recover=all -fno-omit-frame-pointer \
	-fno-sanitize-coverage=stack-depth -Wno-missing-field-initializers

$(eval $(call flavour,$(BUILD)/fuzz,clang,$(FUZZING),$(FUZZED),\
	-fsanitize=fuzzer -no-pie -Xlinker --wrap=arena_alloc $(ALL_LIBS)))
$(BUILD)/fuzz/obj/internal.a: $(call objects,$(BUILD)/asan,$(UNGUIDING))
