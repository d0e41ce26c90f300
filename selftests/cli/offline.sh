#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: unit
# rioctl fabric check --offline and fabric header, which need only a plan.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

unset RIOVC_PLAN RIOVC_RUNDIR RIOVC_MPORT
plans=$PWD/selftests/plans

# chain NAME ID [KEYS]: a plan whose first DSP has these.
chain() {
	cat <<-END
		version: 1
		nodes:
		- {name: host, part: tsi721, id: 0, role: host}
		- {name: '$1', part: c6472, id: $2${3-}}
		- {name: last, part: c6678, id: 0x11, accept-all: true}
		links:
		- ends: [host/0, $2/0]
		- ends: [$2/1, last/0]
		multicast:
		- {name: m, id: 0x80, from: host, members: [$2, last], address: 0, size: 8}
	END
}

sound_plans() {
	rioctl fabric check --offline "$plans/ring.yaml" >stdout
	says '^No findings.$' stdout
	json '. == {findings: []}' fabric check --offline <(chain a 0x10)
	RIOVC_PLAN=$plans/example.yaml json '.findings == []' fabric check --offline
}

findings() {
	sed 's/id: 2}/id: 1}/; s/id: 0x80/id: 0x10/' "$plans/example.yaml" >plan.yaml
	expect 2 '^$' rioctl -j fabric check --offline plan.yaml >document
	jq -e '.findings | map([.id, .where]) == [["duplicate-id", "pe2"], ["multicast-id-clash", "dsp0"]]
		and all(.evidence != "" and .next != "")' document
	expect 2 '^$' rioctl fabric check --offline plan.yaml >stdout
	says '^pe2 \[duplicate-id\].*pe1 and pe2 both have the id 0x01.*Next: .*2 findings.$' stdout
	expect 2 '2 faults' rioctl fabric header plan.yaml >stdout
	has_size 0 stdout
}

unreadable_plans() {
	expect 1 'No such file' rioctl fabric check --offline missing.yaml
	expect 1 ':4: unknown key' rioctl fabric header <(chain a 0x10 ', colour: red')
	{
		printf 'version: 1\nid-bits: 16\nnodes:\n'
		seq 8193 | sed 's/.*/- {name: n&, part: fpga, id: &}/'
	} >plan.yaml
	expect 1 'plan.yaml:8196: .* at most 8192 nodes' rioctl fabric check --offline plan.yaml
}

saved_otherwise() {
	chain a 0x10 ', routes: [{first: 0x11, last: 0x80, port: 1}, {first: 0, port: 0}]' >plan.yaml
	rioctl fabric header plan.yaml >expected
	sed '1s/^/\xef\xbb\xbf/; s/$/\r/; s/accept-all: true/Accept_All: Yes/
		s/routes\|first\|port\|c6472\|0x80/\U&/g' plan.yaml >other.yaml
	rioctl fabric header other.yaml | cmp - expected
}

# The program stands in for a DSP, with memory where its registers are.
firmware() {
	local name='"*; ??= ??) %s é1 <b>&\n \"'

	chain "$name" 0x10 >plan.yaml
	rioctl fabric header plan.yaml >dsps.h
	cat >main.c <<-'END'
		#include "dsps.h"
		#include <stdio.h>
		#include <sys/mman.h>

		int main(void)
		{
			uint32_t *regs = mmap((void *)0x02900000, 0x401000, PROT_READ | PROT_WRITE,
				MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
			uint32_t *c6472 = regs + 0x400000 / 4;

			if (regs == MAP_FAILED)
				return 1;
			regs[0x14 / 4] = c6472[0x20 / 4] = 0x09000000;
			if (riovc_dsp_configure(0x10) || riovc_dsp_configure(0x11) || !riovc_dsp_configure(0))
				return 1;
			printf("%s\n%x %x %x %x\n", riovc_dsps[0].name, regs[0x14 / 4],
				c6472[0x20 / 4], c6472[0x84 / 4], c6472[0x94 / 4]);
			return 0;
		}
	END
	gcc -std=c99 -D_GNU_SOURCE -fPIE -pie -Wall -Wextra -pedantic -Werror main.c -o main
	./main | cmp - <(printf '%s\n9000000 1000000 800080 18011\n' "$name")
	name=$name json '.dsps[0] | .name == env.name and .registers[5].value == 98321' fabric header plan.yaml

	rioctl fabric header "$plans/cable.yaml" | gcc -Wall -Werror -fsyntax-only -x c -
}

check 'sound plans have no findings' sound_plans
check 'ids that clash are findings, and get no header' findings
check 'plans that cannot be read' unreadable_plans
check 'a plan saved otherwise gives the same header' saved_otherwise
check 'the header compiles, keeps names, and sets the registers' firmware
finish
