# Shortens the output of "go test -v" to each package's result, every test that
# failed or was skipped with what it logged, and the totals.
function flush(name) {
	printf "%s", logged[name]
	delete logged[name]
}
/^=== (RUN|PAUSE|CONT|NAME)/ { test = $3; next }
/^ *--- PASS/ { passed++; delete logged[$3]; test = ""; next }
/^ *--- (FAIL|SKIP)/ {
	if ($2 == "FAIL:") failed++; else skipped++
	print
	flush($3)
	test = ""
	next
}
/^(PASS|FAIL)$/ || /^\? .*\[no test files\]$/ { next }
/^(ok  |FAIL)\t/ {
	# A test that crashed or timed out has no result line.
	for (name in logged) flush(name)
	test = ""
}
test != "" { logged[test] = logged[test] $0 "\n"; next }
{ print; fflush() }
END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped }
