#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: stock selftests/plans/cable.yaml --gentle --cpus 1
# rioctl doctor on what only a kernel has: other drivers, users and modules.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh
# shellcheck source=selftests/cli/doctor_rig.sh
. selftests/cli/doctor_rig.sh

doctor_options=(-n a)

# Without CAP_SYS_RAWIO the device opens, and its registers stay closed.
unprivileged() {
	rioctl sim link a/0 down
	expect 2 '^$' setpriv --bounding-set -sys_rawio rioctl -j -n a doctor >verdict
	rioctl sim link a/0 up
	jq -e '.findings[0].id == "link-down" and .findings[0].where == "a/0" and
		(.advice[0] | .id == "not-seen" and (.evidence | test("CAP_SYS_RAWIO")))' verdict
}

taken() {
	insmod "$RIOVC_MODULES/rio_cm.ko" cmbox=0
	finds 'mailbox-taken a' 'mailbox-taken b'
	rmmod rio_cm
	finds
}

# unloaded ID MODULE...
unloaded() {
	rmmod "${@:2}"
	finds "$1 this machine"
}

# The core cannot be unloaded, so this hides it.
no_core() {
	mount -t tmpfs none /sys/bus
	finds 'no-core this machine'
}

check 'without privilege it says so, and checks the rest' unprivileged
check 'a mailbox that rio_cm holds is named' taken
check 'so is the lack of riovc.ko' unloaded no-driver riovc
check 'and of an mport' unloaded no-mport riovc_sim
check 'and of the RapidIO core' no_core
finish
