#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory selftests/plans/cable.yaml
# Each fault is planted in a fabric of its own. The doctor must name it, at the
# right place, and nothing else; and say the same from its bundle.

# Each row's words name a function that plants a fault.
# shellcheck disable=SC2317
# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh
# shellcheck source=selftests/cli/doctor_rig.sh
. selftests/cli/doctor_rig.sh

# With "mend", the finding's next step is run too, and must leave none.
faults() {
	cat <<-EOF
		id-unset             pe1           mend  reg -n pe1 0x60 0x00ffffff
		id-differs           pe2           mend  reg -n pe2 0x60 0x00070007
		id-stale             pe1           mend  stale_latch
		master-off           pe2           mend  reg -n pe2 0x13c 0x20000000
		port-not-enabled     sw0/1         mend  reg --hops 0 0x17c 0x00400000
		port-locked-out      sw0/3         mend  reg --hops 0 0x1bc 0x00600002
		port-disabled        sw0/1         mend  reg --hops 0 0x17c 0x00e00000
		port-disabled        pe1/0         mend  reg -n pe1 0x15c 0x00e00000
		checking-off         sw0/3         mend  reg --hops 0 0x1bc 0x00700000
		injection-on         dsp0/0        -     injection
		mailbox-mismatch     pe1           mend  rioctl -n pe1 mport set --mailbox 2
		link-down            sw0/3         -     rioctl sim link sw1/0 down
		link-down            host/0        -     rioctl sim link host/0 down
		ackid-mismatch       sw1/1         mend  reset_after_traffic
		link-stopped         sw0/1         mend  lost_link_request
		output-draining      pe2/0         mend  reg -n pe2 0x10140 4
		link-flapping        host/0        -     flap
		crc-errors           sw1/0         mend  rioctl sim fault sw1/0 --crc-errors 3
		symbol-errors        pe2/0         mend  rioctl sim fault pe2/0 --symbol-errors 2
		packets-refused      sw1/2         mend  unseen_errors
		link-degraded        sw0/1         mend  errors_against_thresholds 6
		link-failed          sw0/1         mend  errors_against_thresholds 12
		output-dropped       sw0/1         -     expiry
		retry-limit          dsp0/0        mend  retry_limit
		wrong-part           sw1/0         -     other_switch_in_plan
		no-route             pe1           -     route 1 0xff
		no-route             pe2           -     route 2 0xff
		device-silent        dsp0          -     unrouted_dsp
		same-source          pe1           -     one_source_of_two
		crc-errors           pe2/0         -     only_source
		same-address         pe1/0         -     one_address
		wrong-id             dsp0          -     misrouted_doorbell
		unsolicited-response pe1           mend  rioctl sim fault pe1/0 --unsolicited 2
		response-timeout     host          mend  unanswered
		logical-errors       host          mend  refused_read
		retransmissions      host:host-pe1 -     silent_loss
		interrupts-silent    pe1           -     silent_interrupts
		interrupt-storm      pe1           -     interrupt_storm
		port-write-storm     sw0/2         mend  rioctl sim fault sw0/2 --port-writes 2000
		link-narrow          sw0/3         -     rioctl sim fault sw0/3 --lanes-lost 1
		link-narrow          sw0/1         mend  reg --hops 0 0x17c 0x02600000
		link-slow            sw0/3         mend  reg --hops 0 0x1b4 0x01400000
		link-retries         sw0/1         -     rioctl sim fault pe2/0 --retries 1
		credit-starved       host:stuck    -     stopped_reader
	EOF
}

reg() {
	rioctl reg write "$@"
}

# route ID PORT: in the first switch.
route() {
	reg --hops 0 0x70 "$1"
	reg --hops 0 0x74 "$2"
}

# listen NODE: it opens its mailbox.
listen() {
	rioctl -n "$1" vc recv idle >/dev/null &
	await in_state "$1" idle UC
}

stale_latch() {
	listen pe1
	reg -n pe1 0x60020 0xffff
}

injection() {
	reg --peer dsp0 0x10160 0x80000010
	doctor_options=(dsp0)
}

reset_after_traffic() {
	rioctl reg read 0 --peer pe1 >/dev/null
	rioctl sim reset pe1
}

lost_link_request() {
	rioctl sim fault pe2/0 --lose-link-requests 1 --symbol-errors 1
}

# The driver polls, so each change must last until it has looked.
flap() {
	local falls

	for falls in 1 2 3; do
		rioctl sim link host/0 down
		await history_has "$falls" 1
		rioctl sim link host/0 up
		await history_has "$falls" 2
	done
}

# history_has COUNT CAUSE
history_has() {
	rioctl doctor --interval 0.01 --save - |
		jq -e "[.events[] | select(.causes / $2 % 2 == 1)] | length >= $1" >/dev/null
}

unseen_errors() {
	rioctl sim fault dsp1/0 --crc-errors 2
	rioctl reg read 0 --peer dsp1 >/dev/null
}

# Degraded at 4 and failed at 8, with no leak.
errors_against_thresholds() {
	reg --hops 0 0x10a8 0
	reg --hops 0 0x10ac 0x08040000
	reg --hops 0 0x1084 0x00040000
	rioctl sim fault sw0/1 --crc-errors "$1"
	rioctl reg read 0 --peer pe2 >/dev/null
}

has_bits() {
	(($(rioctl -j reg read "${@:2}" | jq '.registers[0].value') & $1))
}

expiry() {
	reg --hops 0 0x102c 0x00100000
	rioctl sim fault pe2/0 --retries 1
	rioctl db send pe2 1
	await has_bits 0x04000000 --hops 0 0x178
	rioctl sim fault pe2/0 --retries 0
}

retry_limit() {
	reg --peer dsp0 0x10080 2
	rioctl sim fault sw0/2 --retries 0.8 --seed 1
	rioctl reg read 0 --count 16 --peer dsp0 >/dev/null
	rioctl sim fault sw0/2 --retries 0
	doctor_options=(dsp0)
}

other_switch_in_plan() {
	sed 's/sw1, part: cps1848/sw1, part: tsi578/' "$doctor_plan" >plan.yaml
	doctor_options=(--plan plan.yaml)
}

unrouted_dsp() {
	route 0x10 0xff
	doctor_options=(--devices)
}

only_source() {
	reg -n pe2 0x644 0x00040000
	rioctl sim fault pe2/0 --crc-rate 50 --crc-source 1
	stream pe1 pe2
	await is_said 'All [0-9]+ captured packets come from pe1, but nothing else'
}

is_said() {
	rioctl -j doctor --interval 0.1 >said || grep -qE "$1" said
}

one_source_of_two() {
	reg -n pe2 0x644 0x00040000
	rioctl sim fault pe2/0 --crc-rate 50 --crc-source 1
	stream pe1 pe2
	stream host pe2
}

is_unlocked() {
	! has_bits 1 -n pe1 0x1048
}

one_address() {
	local word

	reg -n pe1 0x1044 0x00040000
	rioctl -n pe1 window serve 0x40000 4096 2>ready &
	await grep -q ready ready
	for word in first... second.. third...; do
		rioctl sim fault pe1/0 --crc-errors 1
		printf %s "$word" | rioctl dma write pe1 0x40100
		await is_unlocked
	done
}

misrouted_doorbell() {
	route 0x33 2
	rioctl db send 0x33 1
	doctor_options=(dsp0)
}

unanswered() {
	rioctl err set host/0 --response-timeout 5ms >/dev/null
	expect 2 'no response' rioctl reg read 0 --peer 0x33
}

refused_read() {
	expect 2 '' rioctl dma read pe1 0x40000 8
}

silent_loss() {
	rioctl sim fault sw0/3 --drop 0.1
	stream host pe1 --path mailbox
}

silent_interrupts() {
	rioctl sim fault pe1/0 --interrupts silent
	stream host pe1 --path mailbox
}

interrupt_storm() {
	listen pe1
	rioctl sim fault pe1/0 --interrupts storm
}

stopped_reader() {
	mkfifo unread
	exec 3<>unread
	rioctl -n pe1 vc recv stuck --from host >unread &
	rioctl vc send stuck --to pe1 </dev/zero &
	await in_state host stuck CGST
}

# names ID WHERE mend|- COMMAND...
names() {
	"${@:4}"
	await finds "$1 $2"
	replays
	[[ $3 == mend ]] || return 0
	follow_advice
	# shellcheck disable=SC2119
	finds
}

serve_case "$@"
while read -ra row; do
	check "${row[0]} at ${row[1]}: ${row[*]:3}" on_own_fabric names "${row[@]}"
done < <(faults)
finish
