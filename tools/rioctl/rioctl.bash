# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Bash completion for rioctl, which is asked and so cannot be out of step.

_rioctl() {
	# shellcheck disable=SC2034 # _init_completion sets them all
	local cur prev words cword line answer word start=0

	_init_completion -n =: || return
	line=("${words[@]:0:cword}")
	line=("${line[@]/#\~\//$HOME/}")
	mapfile -t answer < <("${line[0]}" --complete "${line[@]:1}" "$cur" 2>/dev/null)
	[[ $cur != --*=* ]] || cur=${cur#*=}

	case ${answer[0]-} in
	files) _filedir ;;
	directories) _filedir -d ;;
	users) mapfile -t COMPREPLY < <(compgen -u -- "$cur") ;;
	command*)
		# COMP_WORDS is also split at = and :, so it counts otherwise.
		printf -v word %s "${words[@]:0:${answer[0]#* } + 1}"
		while ((start < COMP_CWORD)) && [[ $word ]]; do
			word=${word#"${COMP_WORDS[start++]}"}
		done
		_command_offset "$start"
		;;
	words)
		# A plan's names may hold anything, so they are never expanded.
		for word in "${answer[@]:1}"; do
			printf -v word %q "$word"
			COMPREPLY+=("${word//\\,/,}")
		done
		__ltrim_colon_completions "$cur"
		;;
	esac
}

complete -F _rioctl rioctl
