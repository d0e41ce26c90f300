#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: unit
# The man pages are well formed, and say what the program and the headers have.

# shellcheck source=selftests/support/manual.sh
. selftests/support/manual.sh

installed=$tap_dir/root/usr/share

# mentions FILE WORD...: each is there, and not just within a longer word.
mentions() {
	local missing

	(($# > 1)) || fail "nothing to look for in $1"
	missing=$(printf '%s\n' "${@:2}" | grep -vxFf <(grep -oE '[[:alnum:]_-]+' "$1")) || true
	[[ ! $missing ]] || fail "$1 lacks: ${missing//$'\n'/ }"
}

# section PAGE HEADING: its text, with that of the headings under it.
section() {
	awk -v heading="$2" '
		/^##? / && length($1) <= depth { depth = 0 }
		depth
		$0 == heading { depth = length($1) }' "$pages/$1.scd"
}

plain() {
	sed -E 's/[*]//g; s/\b_|_\b//g' "$@"
}

# Each option of a text of help, as "--name" or as "--name a|b".
options_in() {
	sed -nE 's/^ {2}(-., | {4})(--[a-z0-9-]+)( [^ ]*[|][^ ]*)?.*/\2\3/p'
}

# The options that a page's text defines, on lines of their own.
defined_in() {
	awk '/^\t/ && term ~ /^\*-/ { print term } /^(\t|$)/ { term = ""; next } { term = term $0 " " }' |
		{ grep -oE -- '--[a-z0-9-]+' || true; }
}

installs() {
	make -s -C "$top" -f scripts/build.mk BUILD="$tap_dir/build" CC=false \
		DESTDIR="$tap_dir/root" PREFIX=/usr install-manual >/dev/null
	cmp "$top/tools/rioctl/rioctl.bash" "$installed/bash-completion/completions/rioctl"
}

well_formed() {
	local page

	mandoc -Tlint "$tap_dir"/build/man/*
	for page in "$tap_dir"/build/man/*; do
		MANWIDTH=80 MANROFFSEQ='' man --warnings -E UTF-8 -l -Tutf8 -Z "$page" >/dev/null
		lexgrog "$page" >/dev/null
	done 2>warnings
	[[ ! -s warnings ]] || fail "$(<warnings)"
	mandoc -Tascii -Owidth=80 "$tap_dir"/build/man/* | sed 's/.\x08//g' >text
	expect 1 '' grep '.\{81\}' text
}

# A call is in section 3, and so is whatever else starts as a call does.
references_lead_somewhere() {
	local name number

	grep -ohE '[*]rio(vc|ctl)[a-z_-]*[*][(][0-9][)]' "$pages"/*.scd | tr '*()' ' ' | sort -u >references
	(($(wc -l <references) > 50))
	while read -r name number; do
		[[ -e $installed/man/man$number/$name.$number ]] || fail "there is no page $name($number)"
	done <references
	plain "$pages"/*.scd | grep -oE '[a-z-]+[.]md' | sort -u >guides
	while read -r name; do
		[[ -e $top/docs/$name ]] || fail "there is no guide $name"
	done <guides
}

# verb_is_described OBJECT VERB: and its options are, under it or under OPTIONS.
verb_is_described() {
	local page=rioctl-$1.8 option choices

	rioctl "$1" ${2:+"$2"} --help | sed '/^Options of every command/,$d' | options_in >options
	[[ ! $2 ]] || grep -qx "## $2" "$pages/$page.scd" || fail "$page lacks the verb $2"
	{ section "$page" "## $2" && section "$page" '# OPTIONS'; } | plain >text
	while read -r option choices; do
		mentions text "$option"
		[[ ! $choices ]] || ! grep -q -- "^$option [^ ]*|" text ||
			grep -qxF -- "$option $choices" text || fail "$option is $choices"
	done <options
	cut -d ' ' -f 1 options | tee -a all-options >names
	section "$page" "## $2" | defined_in | expect 1 '' grep -vxFf names
}

object_is_described() {
	local verbs verb

	mapfile -t verbs < <(rioctl "$1" --help | sed -nE '/^Verbs:/,/^$/s/^  ([a-z-]+) .*/\1/p')
	for verb in "${verbs[@]:-}"; do
		echo "rioctl $1 $verb"
		verb_is_described "$1" "$verb"
	done
	section "rioctl-$1.8" '# OPTIONS' | defined_in | expect 1 '' grep -vxFf all-options
	sed -n 's/^## \([a-z-]*\)$/\1/p' "$pages/rioctl-$1.8.scd" | sort |
		diff - <(printf '%s\n' "${verbs[@]}" | grep . | sort)
	grep -q '^# EXIT STATUS' "$pages/rioctl-$1.8.scd"
	grep -q '^# EXAMPLES' "$pages/rioctl-$1.8.scd"
}

programs_are_described() {
	((${#objects[@]} >= 19))
	section rioctl.8 '# OBJECTS' | sed -n 's/^[*]\([a-z]*\)[*]$/\1/p' |
		diff - <(printf '%s\n' "${objects[@]}")
	diff <(section rioctl.8 '# OPTIONS' | defined_in | sort) \
		<({ rioctl --help | options_in && echo --complete; } | sort)
	diff <(section riovcd.8 '# OPTIONS' | defined_in) <(riovcd --help | options_in)
	diff <(section riovc-board-check.8 '# OPTIONS' | defined_in) \
		<("$top/tools/board-check/riovc-board-check" --help | options_in && echo --help)
}

# A page may leave some keys to the pages that it names. Some keys are data.
keys_are_described() {
	local output object cited keys

	save_plan
	cat >commands <<-'EOF'
		show() { rioctl -j "$@" >>"$1.json" || (($? == 2)); }
		show err apply
		rioctl sim fault pe1/0 --crc-errors 2
		show link test pe1 --bytes 4K --pattern fixed
		show link show
		show err show pe1/0
		show monitor --history --once
		show monitor --live --once
		show doctor --interval 0.01
		show link recover pe1/0
		show mport show
		show reg read 0
		show group show
		show mcast show
		show route show
		show fabric scan
		show fabric trace pe1 dsp0
		show fabric header
		show perf lat --to pe1 --local --count 1
		show perf bw --to pe1 --local --count 1
		show dma load dsp0 0x10800000 <<<1234567
		show dma limits dsp0
		show db send pe1 1
		show gather send --count 1 --file frames
		show gather decode frames --list
		show decode reg PnCCSR 50600001
		show decode lsu 1
		show sim show
		echo | rioctl -n pe1 vc send range-data &
		rioctl -j -n pe2 vc recv range-data --stats 2>vc.json
		wait
	EOF
	rioctl sim run box.yaml -- bash -e commands >/dev/null
	for output in *.json; do
		object=${output%.json}
		mapfile -t cited < <(section "rioctl-$object.8" '# OUTPUT' | grep -oE 'rioctl-[a-z]+')
		[[ $object != monitor ]] || cited+=(rioctl-link)
		cited=("${cited[@]/%/.8.scd}")
		(cd "$pages" && plain "rioctl-$object.8.scd" "${cited[@]}") >"$object"
		mapfile -t keys < <(jq -r 'del(.. | objects | (.drops, .fields, .packet, .symbol)[]?) |
			paths[] | strings' "$output" | sort -u)
		mentions "$object" "${keys[@]}"
	done
}

plan_is_described() {
	local words

	plain "$pages/riovc-plan.5.scd" >page
	section riovc-plan.5 '# KEYS' | grep -oE '[*][a-z-]+[*]' | plain >keys
	mapfile -t words < <(cat "$top"/tools/plan/*.c | tr -d '\n' |
		grep -oE '[.]keys = [{][^}]*' | grep -oE '"[a-z-]+"' | tr -d '"')
	((${#words[@]} > 50))
	mentions keys "${words[@]}"

	echo '{version: 1, health: {x: 1}, nodes: [{name: a, part: fpga, id: 1}]}' >health.yaml
	expect 1 'tolerate' rioctl sim image health.yaml
	IFS=', ' read -ra words < <(grep -oE '([a-z-]+, )+[a-z-]+' stderr | tail -n 1)
	((${#words[@]} > 10))
	mentions keys "${words[@]}"

	mapfile -t words < <(rioctl --complete decode reg --part '' | tail -n +2)
	mentions page "${words[@]}"
}

functions_have_pages() {
	local name

	{
		sed -nE 's/^\t(riovc_\w+);/\1/p' "$top/lib/libriovc.map"
		sed -nE 's/^static inline .*\b(riovc_\w+)[(].*/\1/p' "$top"/include/riovc/*.h
	} | sort >functions
	find "$installed/man/man3" -name '*.3' -printf '%f\n' | sed 's/[.]3$//' | sort | diff functions -
	while read -r name; do
		grep -q "\b$name(" "$installed/man/man3/$name.3" || fail "no synopsis has $name"
		grep -qF "\\fB$name\\fR()" "$installed/man/man3/$name.3" || fail "no text is about $name"
	done <functions
}

# The compiler refuses a declaration that differs from the header's. Taking each
# function's address first shows that the page's own headers declare it.
synopses_compile() {
	local page heading

	for page in "$pages"/*.3.scd; do
		page=$(basename "$page" .scd)
		section "$page" '# SYNOPSIS' | grep -v '^```' >synopsis
		{
			grep '^#include' synopsis
			section "$page" '# NAME' | grep -oE 'riovc_\w+' | sed 's/.*/enum { has_& = sizeof(\&&) };/'
			cat synopsis
		} >"$page.c"
		for heading in DESCRIPTION 'RETURN VALUE' NOTES; do
			grep -qx "# $heading" "$pages/$page.scd" || fail "$page lacks $heading"
		done
	done
	gcc -std=c11 -Wall -Werror -fsyntax-only -I "$top/include" ./*.c
}

# One line for each structure or enumeration, with no comment or space.
types_in() {
	cat "$@" | tr '\n' ' ' | sed -E 's,/[*]([^*]|[*]+[^*/])*[*]+/,,g' |
		grep -oE '(struct|enum) riovc_\w+ [{][^}]*[}]' | tr -d ' \t' | sort
}

types_are_the_headers() {
	types_in "$pages"/*.3.scd >shown
	(($(wc -l <shown) > 40))
	types_in "$top"/include/riovc/*.h >declared
	expect 1 '' grep -vxFf declared shown
}

# riovc_link.h is the kernel's, and a packet's fields are named as in the standard.
constants_are_described() {
	local names

	plain "$pages"/*.[37].scd >text
	mapfile -t names < <(grep -ohE '^(#define |\s)RIOVC_\w+' --exclude=riovc_link.h "$top"/include/riovc/*.h |
		grep -oE 'RIOVC_\w+' | grep -vE '_H$|^RIOVC_PACKET_')
	mentions text "${names[@]}"
}

mapfile -t objects < <(rioctl --help | sed -nE '/^Objects:/,/^$/s/^  ([a-z]+) .*/\1/p')

check "the pages and the completion install, with no compiler" installs
check "mandoc, man and whatis find no fault, and 80 columns are enough" well_formed
check "each page and guide that is named exists" references_lead_somewhere
check "the programs' pages have just the objects and options that exist" programs_are_described
for object in "${objects[@]}"; do
	check "rioctl-$object(8) has just the verbs and options that exist" object_is_described "$object"
done
check "the keys that commands print are in their pages" keys_are_described
check "riovc-plan(5) has every key and part" plan_is_described
check "each function has a page, and each page a function" functions_have_pages
check "the synopses agree with the headers" synopses_compile
check "the types that are shown are those of the headers" types_are_the_headers
check "the headers' constants are described" constants_are_described
finish
