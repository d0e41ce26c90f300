#!/bin/bash
# SPDX-License-Identifier: MIT
# The netlink family as the kernel's own client sees it, going by nothing but
# docs/netlink/riovc.yaml. Python is slow in a guest, so one process does all.
#
# riovc-test: host -

set -eu
tools=$(scripts/kernel-tools)
cli=$tools/tools/net/ynl/cli.py
spec=docs/netlink/riovc.yaml
# Debian's, which has the modules that cli.py needs. -B spares the shared cache.
python=(/usr/bin/python3 -B)

# Loading the spec checks it against the schema, which is quicker out here.
PYTHONPATH=${cli%/*} "${python[@]}" -c 'import lib, sys; lib.SpecFamily(*sys.argv[1:])' \
	"$spec" "$tools/Documentation/netlink/genetlink.yaml"

exec selftests/vm/run --no-build --cold --gentle selftests/plans/cable.yaml -- \
	"${python[@]}" selftests/guest/driver/ynl.py "$cli" "$spec"
