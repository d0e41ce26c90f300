# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Things that are slow to make and the same for every checkout.

cache=$(realpath -m "${RIOVC_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/riovc}")

# cached KEY COMMAND...: print KEY's directory, first running COMMAND in it
# unless an earlier call got to the end.
#
# Kernel builds record their own path, so an entry is made in place and marked
# complete afterwards, instead of being renamed.
cached() {
	local dir=$cache/${1//[^[:alnum:].-]/_}

	shift
	if [[ ! -e $dir/.complete ]]; then
		mkdir -p "$cache"
		(
			if ! flock -n 9; then
				say "waiting for another process to make $dir"
				flock 9
			fi
			[[ ! -e $dir/.complete ]] || exit 0
			rm -rf "$dir"
			mkdir "$dir"
			cd "$dir" || exit
			"$@" >&2
			touch "$dir/.complete"
		) 9>"$dir.lock"
	fi
	echo "$dir"
}
