# SPDX-License-Identifier: MIT
# From lcov's trace file: a table of directories, and in the file "list" the lines that
# never ran. "top" is the checkout, with a final slash.

function row(name) {
	return sprintf("%-14s %6d %9d %7.1f%%", name, lines[name], lines[name] - run[name],
		100 * run[name] / lines[name])
}

function tally(name, ran) {
	lines[name]++
	run[name] += ran
}

function end_gap() {
	if (first)
		gaps = gaps " " first (last > first ? "-" last : "")
	first = 0
}

BEGIN { FS = "[:,]" }

$1 == "SF" {
	file = index($0, "SF:" top) == 1 ? substr($0, length("SF:" top) + 1) : ""
	depth = split(file, parts, "/")
	counted = file ~ /^(lib|sim|kernel)\// && file !~ /\/test\//
	gaps = ""
}

$1 == "DA" && counted {
	tally(parts[1], $3 > 0)
	if (depth > 2)
		tally(parts[1] "/" parts[2], $3 > 0)
	if ($3 > 0) {
		end_gap()
	} else {
		first = first ? first : $2 + 0
		last = $2 + 0
	}
}

$1 == "end_of_record" {
	end_gap()
	if (gaps)
		print file ":" gaps >list
}

END {
	printf "" >list
	printf "%-14s %6s %9s %8s\n", "Directory", "Lines", "Never run", "Run"
	fflush()
	for (name in lines)
		print row(name) | "LC_ALL=C sort"
}
