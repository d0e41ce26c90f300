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
	"channel-scale-time": {kind: "native"},
	"control-scale": {kind: "native", most: 1.2},
	"control-scale-open": {kind: "native"},
	"dma-cost": {kind: "emulated", most: 0.8},
	"dma-cost-single": {kind: "emulated"},
	"dma-cost-user": {kind: "emulated"},
	"direct-goodput": {kind: "modelled", least: 0.98},
	"group-fairness": {kind: "modelled", least: 0.95},
	"group-fairness-total": {kind: "modelled", least: 0.9},
	"group-fairness-uneven": {kind: "modelled"},
	"group-fairness-uneven-total": {kind: "modelled"},
	"group-fanout": {kind: "modelled", least: 0.9},
	"group-fanout-unicast": {kind: "modelled"},
	"gather-parse": {kind: "native", least: 0.8},
	"gather-goodput": {kind: "modelled", least: 0.98},
	"bond-scale": {kind: "modelled", least: 3.8},
	"bond-scale-long": {kind: "modelled"},
	"bond-scale-freescale": {kind: "modelled"},
	"bond-scale-mailbox": {kind: "modelled"},
	"bond-uneven": {kind: "modelled"},
	"scan-scale": {kind: "modelled", most: 1.2},
	"apply-transactions": {kind: "modelled"},
	"apply-time": {kind: "native"},
	"apply-memory": {kind: "native"},
	"direct-lat": {kind: "native", most: 1},
	"direct-rate": {kind: "native", least: 2},
	"direct-rate-window-64": {kind: "native"},
	"direct-bw": {kind: "native", least: 1.3},
	"direct-lat-libfabric": {kind: "native"},
	"direct-lat-sleeping": {kind: "native"}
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
	.["channel-scale"],
	compare("dma-cost"; .["riovc-dma"];
		[.["cdev-dma", "cdev-dma-async", "cdev-dma-blind"]] | min_by(.instructions);
		"instructions/write"),
	compare("dma-cost-single"; .["riovc-dma-single"]; .["cdev-dma"]; "instructions/write"),
	compare("dma-cost-user"; .["riovc-dma-user"]; .["cdev-dma-user"]; "instructions/write");

# The distance between two virtual processors changes both sides' figures, so a
# run is compared only with its neighbour in time. The median pair is reported.
def median_pair($name; $ours; $peer; value; $unit):
	[$ours, $peer] | transpose |
	map({name: $name, ours: (.[0] | value), peer: (.[1] | value), unit: $unit} +
		(.[0] | if .p99 then {p99, p999} else {} end) |
		.ratio = .ours / .peer) |
	sort_by(.ratio) |
	.[length / 2 | floor] + {range: [first.ratio, last.ratio]};

# From the list of all native runs, in their order.
def native_rows:
	group_by(.name) | INDEX(.[0].name) |
	median_pair("direct-lat"; .lat; .["ucx-lat"]; .p50; "ns"),
	median_pair("direct-rate"; .rate; .["ucx-rate"]; .rate; "messages/s"),
	median_pair("direct-rate-window-64"; .["rate-window-64"]; .["ucx-rate"]; .rate;
		"messages/s"),
	median_pair("direct-bw"; .bw; .["ucx-bw"]; .rate * 4088 / 1e6; "MB/s"),
	median_pair("direct-lat-libfabric"; .lat; .["libfabric-lat"]; .mean; "ns, mean"),
	median_pair("direct-lat-sleeping"; .["lat-sleeping"]; .["lat-socket"]; .p50; "ns");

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
	[.range | if . then map(rounded(100)) | join(" to ") else "" end] +
	[.simulator | if . then "\(.ours * 100 | round)% / \(.peer * 100 | round)%" else "" end] +
	[if .p99 then "\(.p99 | figure) / \(.p999 | figure)" else "" end];

def table:
	[["NAME", "KIND", "OURS", "PEER", "UNIT", "RATIO", "TARGET", "", "RANGE", "SIMULATOR",
		"P99 / P99.9"], (.[] | cells)] |
	(transpose | map(map(length) | max)) as $widths |
	.[] | [., $widths] | transpose | map(.[0] + " " * (.[1] - (.[0] | length) + 2)) |
	add | sub(" +$"; "");
