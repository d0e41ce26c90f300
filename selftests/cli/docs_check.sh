#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: unit
# The checker of the manual notices each kind of mistake.
# shellcheck disable=SC2016 # The backquotes are Markdown's.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

checker=$PWD/selftests/docs/check

# refuses PATTERN LINE...: a page of these lines fails, for that reason.
refuses() {
	printf '%s\n' "${@:2}" >page.md
	expect 1 '^$' "$checker" page.md >verdict
	says "$1" verdict
}

blocks_without_a_reason() {
	refuses 'gives no reason.*gives no reason.*gives no reason' '```' a '```' '```python' b '```' '' '    c'
	refuses 'make is not run here' '```sh' 'true && V=1 make --version' '```'
	refuses 'looks like a command' '```text' 'rioctl link' '```'
	refuses 'can need.*no test selftests/none.*unknown mark skip' '```sh needs=luck' '```' \
		'```sh tested-by=selftests/none' '```' '```sh skip' '```'
}

failing_commands() {
	refuses 'status 1, not 0' '```sh' false true '```'
	refuses 'a command failed' '```sh on=examples/demo.yaml' 'rioctl -n pe9 mport show & wait' '```'
	refuses 'prints something else' '```console' '$ echo one two' 'one ... three' '```'
	refuses 'status 1, not 0' '```sh' 'echo a >file' '```' '<!-- then: grep b file -->'
	refuses 'vc send` has no option --fast' '```sh needs=board' 'rioctl -n 0 vc send x --fast' '```'
}

bad_examples() {
	refuses 'too few arguments' '```c' 'riovc_context_free();' '```'
	refuses 'rioctl refuses it.*pe9' '```yaml into=examples/demo.yaml' 'channels: [{name: x, ends: [pe1, pe9]}]' '```'
}

bad_references() {
	echo 'TEST(one_case)' >test.c
	refuses 'gone.md leads nowhere.*no heading #b.*test.c has no other_case.*no selftests/gone.c.*no `rioctl vc fly`' \
		'# A' '[x](gone.md) [y](#b) [`other_case`](test.c) `selftests/gone.c` `rioctl vc fly`'
}

a_sound_page() {
	printf '%s\n' '# A `b`' '[y](#a-b) `rioctl link recover --auto`' '' '<!-- given: echo one two >file -->' \
		'```console status=1' '$ cat file; false' 'one ...' '```' >page.md
	"$checker" page.md
}

check 'a block that is not checked needs a reason' blocks_without_a_reason
check 'a command that fails, or prints something else, is noticed' failing_commands
check 'so are wrong C and a wrong plan' bad_examples
check 'and a name that leads nowhere' bad_references
check 'a sound page passes' a_sound_page
finish
