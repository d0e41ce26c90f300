# SPDX-License-Identifier: MIT
# Print how many results of one test's TAP output passed, failed and were
# skipped. A test that ends badly, early or with a sanitizer's report has
# failed, whatever its results say.

/^ok [0-9]+.*# SKIP/ { skipped++; next }
/^ok [0-9]+/ { passed++ }
/^not ok [0-9]+/ { failed++ }
/^1\.\.[0-9]+/ { planned = substr($1, 4) + 0 }
/(ERROR|WARNING): [A-Za-z]+Sanitizer|: runtime error: |contract violation/ { reported = 1 }

END {
	complete = planned && planned == passed + failed + skipped
	if (!failed && (status || reported || !complete))
		failed = 1
	print passed + 0, failed + 0, skipped + 0
}
