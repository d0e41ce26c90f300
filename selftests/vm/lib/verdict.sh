# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets the options
# Judge a finished run.

# A bare "Call Trace" is not among these, since fault injection prints one.
kernel_reports='WARNING: |BUG: |kernel BUG|Oops|Kernel panic|general protection fault'
kernel_reports+='|INFO: (task|rcu|trying)|ODEBUG: |UBSAN: |DMA-API: .*(device driver|disabling)'
kernel_reports+='|unreferenced object|contract violation'

# Exits with the command's status, 124 after a time-out, or 125 if the guest failed.
give_verdict() {
	local console=$work/console.txt reported=

	tr -d '\r' <"$work/console" >"$console"
	[[ ! $log ]] || cp -- "$console" "$log"

	if grep -aqE "$kernel_reports" "$console"; then
		reported=1
		say "the $flavour kernel reported a problem:"
		sed -nE "/$kernel_reports/,\$p" "$console" | sed -n 1,400p >&2
	fi
	if [[ -s $work/status ]]; then
		[[ ! $reported ]] || exit 125
		exit "$(<"$work/status")"
	fi

	[[ $reported ]] || tail -n 40 "$console" >&2
	if ((qemu_status == 124)); then
		say "timed out after $timeout seconds"
		exit 124
	fi
	cat "$work/qemu" >&2
	say "the guest stopped before it gave the command's status"
	exit 125
}
