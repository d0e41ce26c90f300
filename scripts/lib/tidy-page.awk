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

# Escapes make lines longer than mandoc likes. None may start as a request does.
function fold(text,    cut) {
	while (length(text) > 78) {
		for (cut = 78; cut > 1 && substr(text, cut, 2) !~ /^ [^ .']/; cut--)
			;
		if (cut == 1)
			break
		print substr(text, 1, cut - 1)
		text = substr(text, cut + 1)
	}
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
	$0 = verbatim ? literal($0) : fold($0)
}

{ print }

# The title undoes these, and names are not to be hyphenated.
/^\.TH / { print ".nh\n.ad l" }
