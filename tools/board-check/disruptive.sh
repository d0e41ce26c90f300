# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The checks that change error settings, provoke errors or cut the link.
# shellcheck disable=SC2034,SC2154 # The variables are those of riovc-board-check.

readonly disruptive_checks=(patterns failed-dma failed-send outage ackids)
readonly done_doorbell=0xf701 batch=24

test_patterns() {
	local errors

	meet
	if errors=$(query '.patterns | map("\(.pattern) \(.errors + .mismatches)")' \
		link test "$peer" --method channel --bytes $((count * 1024))); then
		result ok "errors by kind of data: $errors" "The ports count no error, with every kind armed."
	elif [[ $errors ]]; then
		result FAILED "errors by kind of data: $errors" "The link is marginal. 'rioctl link test' names the port."
	else
		failed "the test could not run"
	fi
}

is_serving() {
	[[ $(query '.channels | map(.name)' vc show link-test) ]] || has_ended "$1"
}

# It must be open first, or a tester on the same machine would serve itself.
serve_patterns() {
	local server

	rio link test "$peer" --serve >/dev/null &
	server=$!
	await is_serving "$server"
	meet
	wait "$server"
}

# A read, since a Freescale part gives any address to its default window.
test_failed-dma() {
	local began

	if peer_has_window; then
		began=$SECONDS
		rio dma read "$peer" $((address + 0x10000)) 8 >/dev/null
		case $? in
		0) result differs "a read beside the window succeeded" "The other board answers there, so no failure was seen." ;;
		2) survives_failed_dma $((SECONDS - began)) ;;
		*) failed "a read beside the window neither succeeded nor failed" ;;
		esac
	fi
	meet
	rio err clear >/dev/null
}

survives_failed_dma() {
	if rio dma read "$peer" "$address" 8 >/dev/null; then
		result ok "a read beside the window failed within $(($1 + 1)) s, and the next read succeeded" \
			"The driver notices a failure that the mport does not report, and the engine goes on."
	else
		failed "after one failed read, a good one failed too"
	fi
}

serve_failed-dma() {
	offer_window
	meet
	stop "$started"
	rio err clear >/dev/null
}

cut_link() {
	: >"$work/cut"
	rio link set --disable --force >/dev/null
}

link_is_up() {
	[[ $(query '[.mports[0].link]' mport show) == up ]]
}

mend_link() {
	rio link set --enable >/dev/null && await link_is_up &&
		rio link recover --partner-port "$partner_port" >/dev/null && rm "$work/cut"
}

# numbered PREFIX: more messages than a pipe holds, so some are sent before it returns.
numbered() {
	local i

	for ((i = 0; i < batch; i++)); do
		printf '%s%06d\n%4088s' "$1" "$i" ''
	done
}

messages_across_a_cut() {
	numbered a
	cut_link
	numbered b
	sleep 1
	mend_link
	sleep 1
	numbered c
}

# Bare messages are never sent again, so a repeat is the hardware's. They need a
# mailbox beside the channels', which only a Tsi721 has.
test_failed-send() {
	meet
	if ((identity != tsi721 || peer_identity != tsi721)); then
		result skipped "it takes a Tsi721 at both ends"
		meet
	elif [[ $theirs != open ]]; then
		meet
	elif messages_across_a_cut | rio mbox send "$peer" $((mailbox == 3 ? 2 : 3)); then
		meet silent
	else
		meet "$(tail -n 1 "$work/errors")"
	fi
}

serve_failed-send() {
	local arrived repeats last observed

	if ((identity != tsi721 || peer_identity != tsi721)); then
		meet
		meet
		return
	elif ! start messages mbox recv $((mailbox == 3 ? 2 : 3)) --size 8; then
		failed "there is no free mailbox"
		meet
		meet
		return
	fi
	meet open
	meet
	stop "$started"

	arrived=$(sort -u "$work/messages" | wc -l)
	repeats=$(sort "$work/messages" | uniq -d | wc -l)
	last=$(sort -u "$work/messages" | grep -ac ^c)
	observed="$arrived of $((3 * batch)) bare messages crossed a link that was cut, $repeats of them twice"
	if ((!last)); then
		result FAILED "$observed" "None arrived once the link was back."
	elif [[ $theirs != silent ]]; then
		result differs "$observed" "The mport did not report them as sent, as is assumed. $theirs"
	elif ((arrived == 3 * batch)); then
		result differs "$observed" "The mport kept its queue through the outage, so no send failed."
	else
		result ok "$observed" \
			"The mport reports lost messages as sent, as is assumed. A repeat is an old slot that it sent again."
	fi
}

messages_sent() {
	query '[.mports[0].traffic.tx_messages]' mport show
}

has_sent_since() {
	[[ $(messages_sent) != "$1" ]]
}

mend_after_a_failed_send() {
	limit=5 await has_sent_since "$1"
	sleep 1
	mend_link
}

text_across_a_cut() {
	local sent

	seq 1 200000
	cut_link
	sent=$(messages_sent)
	mend_after_a_failed_send "$sent" >/dev/null &
	seq 200001 400000
	wait $!
}

send_across_a_cut() {
	text_across_a_cut | rio vc send "board-check.$1" --to "$peer" --path "$1" --peer-timeout "$limit" --quiet ||
		failed "the sender did not get through the outage"
}

test_outage() {
	local before after halts

	before=$(query '[.mports[0].traffic.reopens]' mport show)
	send_across_a_cut mailbox
	after=$(query '[.mports[0].traffic.reopens]' mport show)
	halts=$((after > before))
	result "$( ((halts == ((identity & 0xffff) == freescale))) && echo ok || echo differs)" \
		"the mailbox had to be reopened $((after - before)) times" \
		"It is assumed that a failed send halts a Freescale mailbox, and no other."
	[[ $dma != true ]] || send_across_a_cut auto
}

receive_across_a_cut() {
	if rio vc recv "board-check.$1" --from "$peer" --peer-timeout "$limit" --quiet | cmp -s - <(seq 1 400000); then
		result ok "a stream $2 arrived whole across an outage"
	else
		failed "a stream $2 did not arrive whole"
	fi
}

serve_outage() {
	receive_across_a_cut mailbox "by mailbox"
	[[ $peer_dma != true ]] || receive_across_a_cut auto "by the best path"
}

# Both of this end's ackIDs jump, as at a reset. Linux needs the serial block to come first.
test_ackids() {
	local register ackids repaired

	meet
	register=$((($(query '[.registers[0].value]' reg read 0xc) & 0xffff) + 0x48))
	if ((identity != tsi721 && (identity & 0xffff) != freescale)); then
		result skipped "this part's ackID register is not known"
	elif ackids=$(query '[.registers[0].value]' reg read "$register") &&
		rio reg write "$register" $((ackids ^ 0x08000808)) &&
		repaired=$(query '.links[0].repaired // []' link recover --partner-port "$partner_port") &&
		rio reg read 0 --peer "$peer" >/dev/null; then
		result ok "'link recover' mended ackIDs that disagreed: ${repaired:-the hardware had done so}" \
			"A board that is reset can rejoin without a restart of its neighbour."
	else
		failed "the link stays broken; reset both boards"
	fi
	rio db send "$peer" "$done_doorbell" --count 3 --rate 100
}

# The link must be quiet meanwhile, so this waits for a doorbell and not for a channel.
serve_ackids() {
	start finished db listen --first "$done_doorbell" --last "$done_doorbell" --count 1 --quiet
	meet
	wait "$started"
}
