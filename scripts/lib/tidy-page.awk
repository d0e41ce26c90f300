# SPDX-License-Identifier: MIT
#
# Mend what scdoc writes. It starts paragraphs that hold nothing, and leaves
# characters that groff would print as typography, which no shell takes.

function literal(text) {
	gsub(/'/, "\\(aq", text)
	gsub(/`/, "\\(ga", text)
	gsub(/\^/, "\\(ha", text)
	gsub(/~/, "\\(ti", text)
	return text
}

BEGIN { print "'\\\" t" }

/^\.PP?$/ || (/^$/ && !verbatim) {
	paragraph = !heading
	next
}

/^\.(SH|SS|TH) / { paragraph = 0 }
/^\.TH / { $2 = toupper($2) }
/^\.nf$/ { verbatim = 1 }
/^\.fi$/ { verbatim = 0 }

paragraph && !/^\.RE$/ {
	print ".PP"
	paragraph = 0
}

{ heading = /^\.(SH|SS|TH) / }

!/^(\.|\\h')/ {
	gsub(/\\-/, "-")
	gsub(/-/, "\\-")
	if (verbatim)
		$0 = literal($0)
}

{ print }
