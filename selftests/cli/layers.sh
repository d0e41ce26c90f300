#!/bin/bash
# SPDX-License-Identifier: MIT
# Each layer includes and calls only those below it in docs/architecture.md.
#
# riovc-test: unit

# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/tap.sh"

top=$PWD
objects=$(dirname "$(command -v rioctl)")/../obj

sources() {
	(cd "$top" && find include kernel lib sim tools -name "$1")
}

# Each line of input is a file, one that it uses, and what of it.
all_point_down() {
	awk '
		function rank(path, folder) {
			for (folder = path; sub("/[^/]*$", "", folder);)
				if (folder in ranks)
					return ranks[folder]
			print path " is in no layer"
			wrong = 1
		}
		NR == FNR {
			if (/^## /)
				listing = $2 == "Layers"
			if (listing && gsub(/`/, "", $2) && $1 == "|")
				ranks[$2] = FNR
			next
		}
		rank($1) > rank($2) { print $1 " reaches up to " $2 " " $3; wrong = 1 }
		{ uses++ }
		END { exit wrong || !uses }' "$top/docs/architecture.md" -
}

includes() {
	sources '*.[ch]' | (cd "$top" && xargs grep -H '^#include ".*/') |
		sed 's/:#include "\(.*\)"/ \1/' | all_point_down
}

# A public function needs no private header, so only the objects show its callers.
calls() {
	local built=() source

	for source in $(sources '*.c'); do
		[[ ! -e $objects/${source%.c}.o ]] || built+=("${source%.c}.o")
	done
	(cd "$objects" && nm --print-file-name --extern-only --portability "${built[@]}") | tr -d : |
		awk '$3 == "U" { uses[$1 " " $2]; next } { home[$2] = $1 }
			END { for (use in uses) { split(use, part, " ")
				if (part[2] in home) print part[1], home[part[2]], part[2] } }' |
		all_point_down
}

check "includes point down" includes
check "calls point down" calls
finish
