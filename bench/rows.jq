# SPDX-License-Identifier: MIT
# The rows of `make bench`: their targets, and how they are shown.

def rows: {
	"mbox-rtt": {kind: "emulated", most: 0.8},
	"mbox-stream": {kind: "emulated", most: 0.5},
	"mbox-stream-copy": {kind: "emulated"},
	"wire-goodput": {kind: "modelled", least: 0.99},
	"loss-goodput": {kind: "modelled", least: 0.85},
	"acks-rpc": {kind: "modelled", most: 0.1},
	"acks-stream": {kind: "modelled", most: 0.7},
	"acks-stream-goodput": {kind: "modelled", least: 1},
	"channel-scale": {kind: "emulated", most: 1.1},
	"channel-scale-time": {kind: "native"}
};

def compare($name; $ours; $peer; $unit): {
	name: $name,
	ours: $ours.instructions,
	peer: $peer.instructions,
	ratio: ($ours.instructions / $peer.instructions),
	unit: $unit,
	simulator: {ours: $ours.simulator, peer: $peer.simulator}
};

# From the list of what the guest printed.
def guest_rows:
	INDEX(.name) |
	compare("mbox-rtt"; .["riovc-rtt"]; .["rio_cm-rtt"]; "instructions/round trip"),
	compare("mbox-stream"; .["riovc-stream"]; .["rio_cm-stream"]; "instructions/message"),
	compare("mbox-stream-copy"; .["riovc-stream-copy"]; .["rio_cm-stream"];
		"instructions/message"),
	.["channel-scale"];

def rounded($scale): . * $scale | round / $scale | tostring;

def figure: rounded(if . < 10 then 10000 elif . < 1000 then 10 else 1 end);

def verdict($ratio):
	if .most then ["<= \(.most)", if $ratio <= .most then "met" else "MISSED" end]
	elif .least then [">= \(.least)", if $ratio >= .least then "met" else "MISSED" end]
	else ["-", "-"]
	end;

def cells:
	. as $row | rows[.name] as $about |
	[.name, $about.kind, (.ours | figure), (.peer | figure), .unit, (.ratio | rounded(1000))] +
	($about | verdict($row.ratio)) +
	[.simulator | if . then "\(.ours * 100 | round)% / \(.peer * 100 | round)%" else "" end];

def table:
	[["NAME", "KIND", "OURS", "PEER", "UNIT", "RATIO", "TARGET", "", "SIMULATOR"], (.[] | cells)] |
	(transpose | map(map(length) | max)) as $widths |
	.[] | [., $widths] | transpose | map(.[0] + " " * (.[1] - (.[0] | length) + 2)) |
	add | sub(" +$"; "");
