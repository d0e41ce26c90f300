#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory selftests/plans/mixed.yaml
# rioctl monitor: events, the live view, metrics and captures.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh
# shellcheck source=selftests/cli/tshark.sh
. selftests/cli/tshark.sh

export RIOVC_DIRECT=0

# start ARGUMENT...: a monitor, which writes to "out" and "log".
start() {
	rm -f log
	rioctl monitor "$@" >out 2>log &
	monitor=$!
	await grep -qx ready log
}

stop() {
	kill -TERM "$monitor"
	ends 0 "$monitor"
}

# holds FILTER FILE: it is true of the list of the file's JSON lines.
holds() {
	jq -es "$1" "$2" >/dev/null || fail "not $1: $(tail -n 5 "$2")"
}

# arm NODE/PORT: afresh, with a counter that does not leak within a test.
arm() {
	rioctl err set "$1" --preset bringup --tolerate 0.0001 --degraded 3 --failed 200 >/dev/null
	rioctl err clear "$1" >/dev/null
}

# strike NODE/PORT N: errors in a doorbell from pe1 to the host.
strike() {
	rioctl sim fault "$1" --crc-errors "$2" --crc-source 1
	rioctl -n pe1 db send host 0x1234
}

refusals() {
	expect 1 'name them, or give --all' rioctl monitor --poll
	expect 1 'not both' rioctl monitor --all sw0/0
	expect 1 nowhere rioctl monitor nowhere/0
	expect 1 'need --capture' rioctl monitor --snap 64
	expect 1 'standard output' rioctl monitor --live --capture -
	expect 1 'a file each' rioctl monitor --capture x --prometheus x
	expect 1 'needs --history' rioctl monitor --once
	expect 1 'power of two' rioctl monitor --capture x --depth 100
	expect 1 '64 MiB' rioctl monitor --capture x --depth 16384
	[[ ! -e x ]]
	expect 2 'cannot write to /dev/full: No space' rioctl monitor --capture /dev/full
	expect 2 'beside no/x.prom: No such' rioctl monitor --prometheus no/x.prom
	mkfifo pipe
	expect 1 'not a plain file' rioctl monitor --once --prometheus pipe
	expect 1 '' script -qec 'rioctl monitor --capture -' typed >/dev/null
	says 'is a terminal' typed
}

events() {
	arm host/0
	rioctl monitor >text 2>text.log &
	await grep -qx ready text.log
	start -j
	strike host/0 4
	await grep -q degraded out
	await grep -q degraded text
	stop
	holds 'all(.type == "event" and .port == "host/0" and (.history | not)) and
		map(.sequence) == [range(.[0].sequence; .[0].sequence + length)] and
		all(.time_ns / 1e9 - now | fabs < 3600) and
		all((.time[:19] + "Z" | fromdate) - .time_ns / 1e9 | fabs < 2) and
		any(.state == "degraded" and .counter >= 3 and any(.errors[]; .error == "packet-crc")) and
		any(.captures[0].packet | .ftype == 10 and .srcid == 1 and .info == 4660)' out
	says '^event 20[-0-9]+T[:.0-9]+Z  sequence [0-9]+  port host/0  causes [a-z,]*capture.* errors packet-crc  capture .*doorbell' text
	says "\"events\":$(wc -l <out),\"missed\":0,\"dropped\":0" log
}

history_first() {
	rioctl -j monitor host/0 --history --once >old
	holds 'all(.history) and any(.captures[0].packet.info == 4660)' old
	rioctl -j monitor host/0 --history --count 1 2>log | cmp - <(head -n 1 old)

	arm host/0
	start -j host/0 --history
	strike host/0 1
	await holds 'any((.history | not) and .captures != [])' out
	stop
	holds '.[0].history and .[0].cleared and (map(.sequence) | . == unique)' out
}

idle() {
	rioctl -n pe3 monitor --idle 0.1 >out 2>log
	says $'^ready\nevents 0  missed 0  dropped 0$' log
	has_size 0 out
}

# Only a poll finds this error, which is below the threshold for a port-write.
polling() {
	arm sw1/1
	strike sw1/1 1
	rioctl monitor sw1/1 --interval 0.01 --idle 0.3 >out 2>log
	has_size 0 out

	start -j sw1/1 --poll --interval 0.01
	await holds 'any(.port == "sw1/1" and .captures[0].packet.srcid == 1)' out
	stop
	arm sw1/1
	strike sw1/1 1
	rioctl monitor --idle 0.3 >out 2>log
	expect 1 '' grep sw1/1 out
}

polling_behind_a_dead_link() {
	arm pe3/0
	rioctl sim link pe3/0 down
	expect 2 pe3/0 rioctl monitor pe3/0 --poll
	start -j --all --poll --interval 0.02
	says 'pe3/0 is not polled until' log
	rioctl sim link pe3/0 up
	await rioctl link recover sw1/2 >/dev/null
	rioctl sim fault pe3/0 --symbol-errors 1
	# The capture goes to whichever driver looks first, and pe3 has its own.
	await holds 'any(.port == "pe3/0" and any(.errors[]; .error == "corrupt-symbol"))' out
	stop
}

# mport_count NAME
mport_count() {
	rioctl monitor --once --prometheus - | sed -n "s/^riovc_mport_$1_total.* //p"
}

# storm UNTIL: port-writes, until the driver has sent that many events. Each port
# has a low limit of its own.
storm() {
	local port

	for port in sw0/{0,2,4} sw1/{0,1,2}; do
		rioctl sim fault "$port" --port-writes 20
	done
	(($(mport_count events) >= $1))
}

calm() {
	local before

	before=$(mport_count port_writes)
	sleep 1
	((before == $(mport_count port_writes)))
}

# Whatever the driver counts is either printed or reported as lost.
losses() {
	local sent dropped

	sent=$(mport_count events)
	dropped=$(mport_count events_dropped)
	start -j --interval 0.05
	kill -STOP "$monitor"
	await storm $((sent + 400))
	kill -CONT "$monitor"
	await storm $((sent + 420))
	await holds 'any(.missed > 0) and any(.dropped > 0)' out
	await calm
	stop
	holds "(map(.missed // 1) | add == $(mport_count events) - $sent) and
		(map(.dropped // 0) | add == $(mport_count events_dropped) - $dropped) and
		any(.port_write.port_number == 0)" out
}

without_a_plan() {
	RIOVC_PLAN='' rioctl -j -n host monitor --all --live --once >out
	holds '.[0].ports | map(.port) == ["host/0", "partner/0", "partner/2", "partner/4"]' out
}

live_in_a_pipe() {
	arm host/0
	start -j --live --all --interval 0.05
	strike host/0 20
	await holds 'any(.ports[0] | .per_second > 0) and
		(last.ports[0] | .per_second == 0 and .counter == 20 and .events > 0)' out
	stop
	holds 'first.ports | length == 10 and (.[0] | .port == "host/0" and .per_second == null)' out
	holds 'last.ports[0] | .state == "degraded" and .events > 0 and .errors == ["packet-crc"]' out
	holds 'last.ports[] | select(.port == "pe2/0") | (.armed | not) and .per_second == null' out

	rioctl monitor --live --once >text
	says $'\n''host/0 +degraded +4 +[.0-9]+ +yes +- +20 +20 +0 +packet-crc' text
	expect 1 '' grep $'\e' text
}

# Two ports fit, and SIGKILL leaves no chance to tidy up.
live_on_a_terminal() {
	arm host/0
	arm sw1/1
	strike sw1/1 2
	# shellcheck disable=SC2016
	script -qfec 'stty rows 7; stty -g >before; rioctl monitor host/0 pe1/0 pe2/0 sw1/1 --live --interval 0.02 &
		echo $! >pid; wait; stty -g >after' typed >/dev/null &
	await awk '/and 2 more/ { n++ } END { exit n < 3 }' typed
	kill -KILL "$(<pid)"
	ends 0 $!
	cmp before after
	says $'\e''\[H'$'\e''\[Jrates .*host/0 +ok.*sw1/1 +ok' typed
	grep -o $'\e''\[?[0-9]*[hl]' typed | cut -c 3- | paste -d '' - - | sort -u >modes
	says '^\?7l\?7h$' modes
}

# The grammar of the text format, with each metric in one piece and each series once.
well_formed() {
	local label='[a-z_]+="([^"\\]|\\[\\"n])*"'

	expect 1 '' grep -Ev "^# (HELP riovc_[a-z_]+ .+|TYPE riovc_[a-z_]+ (gauge|counter))$|^riovc_[a-z_]+\{$label(,$label)*\} [0-9.e+-]+$" "$1"
	awk '/^# TYPE/ { if (seen[name = $3]++) exit 1 }
		/^riovc/ { sub(/ [^ ]*$/, ""); if (index($0, name "{") != 1 || seen[$0]++) exit 1 }' "$1"
	iconv -f UTF-8 -t UTF-16 "$1" >/dev/null
}

# metric LINE: the file has it, after the common prefix.
metric() {
	grep -qxF "riovc_$1" metrics/riovc.prom || fail "no $1"
}

metrics() {
	local name

	mkdir metrics
	arm host/0
	for name in $'a"b\\c\nd' $'\xff' '\xff'; do
		rioctl vc recv "$name" --from pe1 --window 9 >/dev/null &
		await in_state host "$name" UC
	done
	umask 022
	start --all -q --interval 0.02 --prometheus metrics/riovc.prom
	metric 'port_state{mport="host",port="host/0",state="ok"} 1'
	ln metrics/riovc.prom first
	strike host/0 5
	await metric 'port_events_total{mport="host",port="host/0",cause="degraded"} 1'
	await metric 'port_error_counter{mport="host",port="host/0"} 5'
	rioctl sim link pe2/0 down
	stop
	rioctl sim link pe2/0 up

	has_size 0 out
	says '^riovc.prom 644$' <(find metrics -type f -printf '%f %m\n')
	grep -qxF 'riovc_port_error_counter{mport="host",port="host/0"} 0' first
	well_formed metrics/riovc.prom
	metric 'port_state{mport="host",port="host/0",state="ok"} 0'
	metric 'port_state{mport="host",port="host/0",state="degraded"} 1'
	metric 'port_error_peak{mport="host",port="host/0"} 5'
	metric 'port_degraded_threshold{mport="host",port="host/0"} 3'
	metric 'port_error_detected{mport="host",port="host/0",error="packet-crc"} 1'
	metric 'port_lanes{mport="host",port="sw1/1"} 4'
	metric 'port_lane_baud{mport="host",port="sw1/1"} 5000000000'
	metric 'port_readable{mport="host",port="pe2/0"} 0'
	metric 'mport_endpoints{mport="host"} 4'
	metric 'mport_drops_total{mport="host",reason="rx_malformed"} 0'
	metric 'channel_window_frames{mport="host",channel="a\"b\\c\nd",peer="1"} 9'
	metric 'channel_tx_bytes_total{mport="host",channel="\\xff",peer="1"} 0'
	metric 'channel_tx_bytes_total{mport="host",channel="\\xff",channel_hex="ff",peer="1"} 0'
}

# payload FILTER: the bytes of those data frames, each frame once.
payload() {
	dissect -Y "riovc_frame.payload && $1" -T fields -e riovc_frame.sequence -e riovc_frame.payload <frames.pcap |
		sort -un | cut -f 2 | tr -d '\n' | tr a-f A-F | basenc -d --base16
}

capture_of_frames() {
	head -c 30000 /dev/urandom >there
	head -c 9000 /dev/urandom >back
	start -n pe1 --capture frames.pcap
	cross pe1 pe3 there --size 3000
	cross pe3 pe1 back --size 3000
	stop
	says ' overruns 0$' log
	says '^600$' <(stat -c %a frames.pcap)
	payload 'riovc.sent == 1 && riovc.id == 1 && riovc.peer == 3 && riovc_frame.channel == "file"' | cmp - there
	payload 'riovc.sent == 0 && riovc.peer == 3 && riovc_frame.channel == "file"' | cmp - back
	records frames.pcap >lines
	holds 'all(.["riovc.version"] == "1" and .["riovc.mport"] == "1" and (has("_ws.expert.message") | not)) and
		(map(.["frame.time_epoch"] | tonumber) | . == sort and (.[0] - now | fabs < 3600)) and
		["0x01", "0x02", "0x04", "0x06"] - map(.["riovc_frame.type"] | split(",")[]) == []' lines
}

capture_through_a_pipe() {
	head -c 100000 /dev/urandom >data
	start -n pe1 --capture - --snap 24 --depth 4
	kill -STOP "$monitor"
	cross pe1 pe3 data --size 4088
	kill -CONT "$monitor"
	await dissect_finds frame.number==4
	cross pe1 pe3 data --size 4088
	await dissect_finds 'riovc.missed >= 25 && riovc.loss'
	stop
	says ' overruns [1-9]' log
	records out >lines
	holds 'all(.["frame.cap_len"] | tonumber <= 40) and any(.["frame.len"] != .["frame.cap_len"])' lines
}

dissect_finds() {
	[[ $(dissect -Y "$1" <out) ]]
}

capture_of_errors() {
	arm host/0
	arm sw0/2
	start --capture -
	strike host/0 1
	await dissect_finds 'riovc.port == "host/0" && riovc.error == 13 && rapidio.srcid == 1 && rapidio.info == 0x1234'
	rioctl sim fault host/0 --symbol-errors 1
	await dissect_finds 'riovc.kind == 3 && riovc.error == 9 && rapidio.crc_ok == 0'
	rioctl sim fault sw0/2 --port-writes 1
	await dissect_finds 'riovc.kind == 4 && riovc.port == "sw0/2" && rapidio.port == 2'
	rioctl sim fault host/0 --unsolicited 1
	await dissect_finds 'riovc.kind == 5 && rapidio.logical == 0x00800000 && rapidio.ftype == 13'
	stop

	rioctl monitor --history --once --capture - >out
	dissect_finds 'rapidio.info == 0x1234'
}

check "options that contradict, and files that cannot be written" refusals
check "an event has its time, port, causes and capture, as JSON and as text" events
check "the history comes first, and no event twice" history_first
check "silence ends it" idle
check "a remote port is polled only while that is asked for" polling
check "a port that cannot be reached is polled once it can" polling_behind_a_dead_link
check "the live view in a pipe" live_in_a_pipe
check "without a plan, --all is the partner's ports" without_a_plan
check "the live view on a terminal" live_on_a_terminal
check "a capture has what a channel carried, both ways" capture_of_frames
check "a capture is read as it grows, and tells of overruns" capture_through_a_pipe
check "a capture has packets, symbols, port-writes and logical errors" capture_of_errors
check "metrics" metrics
check "lost events are all counted" losses
finish
