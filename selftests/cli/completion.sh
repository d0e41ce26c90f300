#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: unit
# Bash completes rioctl's command lines.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

unset RIOVC_RUNDIR RIOVC_MPORT
export RIOVC_PLAN=$PWD/selftests/plans/example.yaml
gather=$PWD/examples/gather.yaml

# Ctrl-T prints the line as it stands, and drops it.
cat >"$tap_dir/bashrc" <<EOF
. /usr/share/bash-completion/bash_completion
. ${PWD@Q}/tools/rioctl/rioctl.bash
bind -x '"\\C-t": echo "\$READLINE_LINE|" >>completed; READLINE_LINE='
EOF

# completes TYPED COMPLETED...: in an interactive shell, Tab turns each of these
# lines into the one after it. Readline needs no terminal for that.
completes() {
	rm -f completed expected
	while (($#)); do
		printf '%s\t\x14' "$1"
		echo "$2|" >>expected
		shift 2
	done >keys
	HOME=$PWD INPUTRC=/dev/null TERM=dumb \
		timeout 240 bash --noprofile --rcfile "$tap_dir/bashrc" -i <keys >/dev/null 2>&1 || true
	diff expected completed
}

# offers ANSWER WORD...
offers() {
	local answer

	answer=$(rioctl --complete "${@:2}")
	[[ ${answer//$'\n'/ } == "$1" ]] || fail "for ${*:2}: $answer"
}

syntax() {
	completes \
		'rioctl doc' 'rioctl doctor ' \
		'rioctl -jn pe1 vc sus' 'rioctl -jn pe1 vc suspend ' \
		'rioctl help fabric tr' 'rioctl help fabric trace ' \
		'rioctl vc send x --peer-' 'rioctl vc send x --peer-timeout ' \
		'rioctl doctor --pr' 'rioctl doctor --probe ' \
		'rioctl vc send --ack h' 'rioctl vc send --ack half-queue ' \
		'rioctl vc send --ack=h' 'rioctl vc send --ack=half-queue ' \
		'rioctl sim link pe1/0 d' 'rioctl sim link pe1/0 down ' \
		'rioctl vc send --fr' 'rioctl vc send --fr' \
		'rioctl nothing s' 'rioctl nothing s'
}

names() {
	cp "$gather" other.yaml
	completes \
		'rioctl vc send r' 'rioctl vc send range-data ' \
		'rioctl dma read d' 'rioctl dma read dsp0 ' \
		'rioctl err show ds' 'rioctl err show dsp0/0 ' \
		'rioctl vc create x --ends pe1,h' 'rioctl vc create x --ends pe1,host ' \
		'rioctl --plan other.yaml gather send b' 'rioctl --plan other.yaml gather send beams ' \
		'rioctl --plan ~/other.yaml gather recv adc0 b' 'rioctl --plan ~/other.yaml gather recv adc0 beams ' \
		'rioctl mport set --grant roo' 'rioctl mport set --grant root '
}

paths() {
	mkdir 'some place'
	touch box.yaml something
	completes \
		'rioctl --plan b' 'rioctl --plan box.yaml ' \
		'rioctl --plan=b' 'rioctl --plan=box.yaml ' \
		'rioctl dma write dsp0 0 somet' 'rioctl dma write dsp0 0 something ' \
		'rioctl gather recv --split so' 'rioctl gather recv --split some\ place/' \
		'rioctl dma write dsp0 b' 'rioctl dma write dsp0 b'
}

inner_command() {
	completes \
		'rioctl sim run --seed=1 x.yaml -- rioct' 'rioctl sim run --seed=1 x.yaml -- rioctl ' \
		'rioctl sim run x.yaml -- rioctl fab' 'rioctl sim run x.yaml -- rioctl fabric '
}

# shellcheck disable=SC2016
odd_name() {
	echo '{version: 1, nodes: [{name: "a $(touch ran)", part: fpga, id: 1}]}' >odd.yaml
	RIOVC_PLAN=odd.yaml completes 'rioctl db send a' 'rioctl db send a\ \$\(touch\ ran\) '
	[[ ! -e ran ]]
}

kinds_of_node() {
	offers 'words host pe1 pe2' -n ''
	offers 'words host pe1 pe2 dsp0' reg read --peer ''
	offers 'words sw0' route set ''
	offers 'words host pe1 pe2 dsp0 sw0' sim pull ''
	offers 'words sync' fabric trace host s
	offers 'words nav' group send ''
	offers 'words sync' mcast read ''
	offers 'words here keep' err set --port-writes ''
	offers 'words' vc send x ''
	offers 'words' vc send -- --t
}

unusable_plans() {
	local plan

	mkfifo pipe
	echo nonsense >bad.yaml
	for plan in pipe bad.yaml absent.yaml . ''; do
		offers words --plan "$plan" db send '' 2>stderr
		[[ ! -s stderr ]]
	done
}

unfinished_lines() {
	local words

	for words in '' - -- --= --plan -n -jx '- -' 'vc --to=' 'sim run' 'doctor a b c' 'vc send --ack= -'; do
		# shellcheck disable=SC2086 # they are several
		rioctl --complete $words >answer
		says '^(words|files)' answer
	done
}

check "objects, verbs, options and choices" syntax
check "names of the plan, and users" names
check "files and directories, only where one is taken" paths
check "the command of sim run completes by its own rules" inner_command
check "a name is quoted, and never expanded" odd_name
check "each place gets its kind of name" kinds_of_node
check "a plan that is bad, or a pipe, offers nothing and says nothing" unusable_plans
check "any unfinished line gets an answer" unfinished_lines
finish
