# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Reading captures with tshark and our dissector. It is sourced after tap.sh.

# A home and a plugin directory of its own keep an installed copy of the dissector out of the way.
tshark_home=${tap_dir:?}/tshark
install -D -m 644 -t "$tshark_home" tools/monitor/riovc.lua
chmod 711 "$tap_dir"
chmod 755 "$tshark_home"

# dissect OPTION... <CAPTURE. Some builds run no script for root.
dissect() {
	local command=(env -u XDG_CONFIG_HOME -C "$tshark_home" HOME="$tshark_home"
		WIRESHARK_PLUGIN_DIR="$tshark_home/none" tshark -n -X lua_script:riovc.lua -r -)

	((EUID)) || command=(setpriv --reuid 65534 --regid 65534 --clear-groups "${command[@]}")
	"${command[@]}" "$@"
}

# records CAPTURE: a JSON line for each record, with the values of each field as one text.
records() {
	dissect -T json --no-duplicate-keys <"$1" | jq -c '.[]._source.layers |
		[.. | objects | to_entries[] | select(.value | [.. | objects] == []) | .key as $key |
			.value | if type == "array" then .[] else . end | {key: $key, value: .}] |
		group_by(.key) | map({key: .[0].key, value: map(.value) | join(",")}) | from_entries'
}
