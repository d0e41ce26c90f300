# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests of the man pages.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

unset RIOVC_PLAN RIOVC_RUNDIR RIOVC_MPORT
top=$PWD
pages=$top/man

# split_examples PAGE: each block under EXAMPLES goes to N.block, and its marks to N.marks.
split_examples() {
	awk '
		/^# / && !inside { examples = $0 == "# EXAMPLES" }
		!examples { next }
		/^```$/ {
			inside = !inside
			if (inside) {
				print marks >(++count ".marks")
				marks = ""
			}
			next
		}
		inside {
			gsub(/\\\\/, "\001")
			gsub(/\001/, "\\")
			print >(count ".block")
		}
		sub(/^; test: /, "") { marks = $0 }' "$pages/$1.scd"
}

# Write box.yaml, the plan on which the examples run.
save_plan() {
	split_examples riovc-plan.5
	mv 1.block box.yaml
	rm ./*.block ./*.marks
}
