# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The checks that only send traffic, and change no setting.
# shellcheck disable=SC2034,SC2154 # The variables are those of riovc-board-check.

readonly safe_checks=(link mailbox doorbells dma direct latency)
readonly test_doorbell=0xf700 burst=256 bursts=8

test_link() {
	local state lanes gbaud link_us response_us seen

	read -r state lanes gbaud < <(query '.links[0].ends[0] | [.state, .lanes, .gbaud]' link show)
	read -r link_us response_us < <(query '.ports[0].limits | [.link_timeout_us, .response_timeout_us | . // 0 | round]' err show)
	if [[ $state != ok ]]; then
		failed "the port is ${state:-unreadable}"
	elif ! seen=$(query '[.registers[0].value]' reg read 0 --peer "$peer") || ((seen != peer_identity)); then
		failed "maintenance does not give the other board's identity"
	else
		result ok "$lanes lanes at ${gbaud/null/an unknown} Gbaud; time-outs $link_us us (link), $response_us us (response)" \
			"The port's registers decode, and maintenance reaches the other board."
	fi
}

serve_link() {
	:
}

counters() {
	query '.mports[0] | [.traffic | .tx_messages, .rx_messages, .nudges, .reopens] + [.interrupts.rx_polled,
		(.drops | .rx_ring_full + .rx_no_cluster + .rx_unknown_token + .rx_wrong_peer)]' mport show
}

# Both at once, since it is congestion that may trip a response time-out.
flood() {
	local before after server rate resent status=0 i
	local sent=0 received=1 nudges=2 reopens=3 polled=4 dropped=5

	read -ra before < <(counters)
	serve_measurement &
	server=$!
	measure '[.mb_per_s, .retransmits]' bw --path mailbox --count "$count" >"$work/flood" || status=$?
	wait "$server" || status=$?
	read -r rate resent <"$work/flood"
	read -ra after < <(counters)
	for i in "${!after[@]}"; do
		((after[i] -= before[i]))
	done
	meet "${after[dropped]-0}"

	if ((status)); then
		failed "the two-way stream broke, or had wrong data"
		return
	elif ((resent > theirs || after[reopens])); then
		result FAILED "$resent of $count frames sent again, $theirs dropped by the peer's driver, ${after[reopens]} reopens" \
			"Messages were lost on the way, though the channel repaired that. If the doctor below finds no fault, congestion trips the response time-out: raise it with 'rioctl err set --response-timeout', and run this again."
	else
		result ok "$count messages of 4088 bytes at $rate MB/s, against as many; none lost" \
			"Congestion does not trip the response time-out here."
	fi
	subject="completions, at $id"
	result "$( ((after[nudges] * 10 > after[sent])) && echo differs || echo ok)" \
		"${after[nudges]} nudges in ${after[sent]} messages" \
		"Each is a completion that had not come after 8 ms. More than 1 in 10 is worse than the model, and costs speed."
	subject="interrupts, at $id"
	result "$( ((after[polled] * 2 > after[received])) && echo differs || echo ok)" \
		"the timer found ${after[polled]} of ${after[received]} messages" \
		"If it finds most, receive interrupts are not arriving, and each message waits up to 4 ms."
}

# Bursts fit the receiver's queue of 512, so a loss is the sender's or the link's.
test_doorbells() {
	local i status=0

	meet
	for ((i = 0; i < bursts; i++)); do
		rio db send "$peer" "$test_doorbell" --count "$burst" --rate 0 || status=$?
	done
	meet "$status"
}

serve_doorbells() {
	local status=0 received

	start rung db listen --first "$test_doorbell" --last "$test_doorbell" --count $((burst * bursts)) --quiet || status=$?
	meet
	meet
	limit=3 await has_ended "$started"
	stop "$started"
	received=$(jq .received "$work/rung")
	if ((status || theirs)); then
		failed "they could not be sent or received"
	elif ((received == burst * bursts)); then
		result ok "all $received arrived, in bursts of $burst" "The driver's 5 us between doorbells is enough."
	else
		result differs "$received of $((burst * bursts)) arrived, in bursts of $burst" \
			"Unless the link loses packets, 5 us between doorbells is too little. Channels lose 16 ms for each; raw senders must go slower."
	fi
}

# Offsets and lengths around the sizes of a word, a packet and a page.
readonly pieces=(1:1 16:8 35:13 256:256 777:257 4095:4098 12288:4096 20001:40003)

make_window_images() {
	local piece

	yes guard | head -c 65536 >"$work/guard"
	cp "$work/guard" "$work/expected"
	for piece in "${pieces[@]}"; do
		seq "${piece%:*}" 99999 | head -c "${piece#*:}" >"$work/piece-$piece"
		dd if="$work/piece-$piece" of="$work/expected" bs="${piece%:*}" seek=1 conv=notrunc 2>/dev/null
	done
}

write_pieces() {
	local piece

	for piece in "${pieces[@]}"; do
		rio dma write "$peer" $((address + ${piece%:*})) "$work/piece-$piece" --type all || return
	done
}

# peer_has_window: and if not, why this board sends nothing to that address.
peer_has_window() {
	meet
	if [[ $dma != true ]]; then
		result skipped "this mport has no DMA engine"
	elif [[ $theirs != open ]]; then
		result skipped "the other board has no window"
	fi
	[[ $dma == true && $theirs == open ]]
}

offer_window() {
	make_window_images
	if start window window dump "$address" 64K --fill "$work/guard"; then
		meet open
	else
		failed "no window at $address; choose another --address"
		meet
	fi
}

test_dma() {
	make_window_images
	if ! peer_has_window; then
		meet
	elif ! write_pieces || ! rio dma read "$peer" "$address" 64K >"$work/read"; then
		failed "a transfer failed"
		meet
	else
		cmp -s "$work/read" "$work/expected" || result FAILED "it reads back other bytes than it wrote"
		meet written
	fi
}

serve_dma() {
	offer_window
	meet
	stop "$started"
	[[ $theirs == written ]] || return
	if cmp -s "$work/window" "$work/expected"; then
		result ok "${#pieces[@]} writes of 1 to 40003 bytes are in place, and no byte beside them has changed" \
			"The engine takes the driver's lists as meant, and the window is coherent for the processor."
	else
		result FAILED "the window holds other bytes than were written" "$(cmp "$work/window" "$work/expected" 2>&1)"
	fi
}

# direct_stream SIZE COUNT MEANING
direct_stream() {
	local path rate resent reason

	if ! measure '[.path, .mb_per_s, .retransmits, .path_reason]' bw --size "$1" --count "$2" >"$work/stream"; then
		failed "the stream of $1-byte messages broke, or had wrong data"
		return
	fi
	read -r path rate resent reason <"$work/stream"
	if [[ $path != direct ]]; then
		result skipped "$1-byte messages took the mailbox, at $rate MB/s: $reason"
	elif ((resent)); then
		result differs "$2 messages of $1 bytes at $rate MB/s; $resent frames sent again" \
			"All arrived, but direct writes were lost, late or damaged."
	else
		result ok "$2 messages of $1 bytes at $rate MB/s; $reason" "$3"
	fi
}

test_direct() {
	direct_stream 64 "$count" "Short messages arrive whole and in order, with these BARs and barriers."
	direct_stream 262144 $((count / 64 + 8)) "So do long ones, by DMA from scattered pages."
}

serve_direct() {
	serve_measurement
	serve_measurement
}

test_latency() {
	local option times path median tail

	for option in mailbox auto; do
		if times=$(measure '[.path, .p50_us, .p99_us]' lat --path "$option" --count $((count / 20))); then
			read -r path median tail <<<"$times"
			result ok "half a round trip takes $median us, and $tail us at the 99th percentile ($path, sleeping)"
		else
			failed "a round trip failed, or had wrong data"
		fi
	done
}

serve_latency() {
	serve_direct
}
