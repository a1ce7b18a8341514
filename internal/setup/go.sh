#!/bin/sh
# The go command as GoNB sees it. Two of GoNB's calls are changed, so that cells
# import the library from $GPUNB_SOURCE and need no network; the rest pass through.
library=github.com/gpunb/toolkit

case "$*" in
"mod init gonb_"*)
	# The cells' module starts with the library's own requirements and checksums.
	# GoNB would watch every file under a one-line replace, and open each in gopls.
	cat "$GPUNB_SOURCE/go.mod" >go.mod && cat "$GPUNB_SOURCE/go.sum" >go.sum &&
		"$GPUNB_GO" mod edit -module "$3" -require "$library@v0.0.0" -replace "$library=$GPUNB_SOURCE" &&
		sed -i 's/^replace \(.*=>.*\)/replace (\n\t\1\n)/' go.mod
	exit
	;;
get | "get -t")
	# This precedes every cell and asks the network about each dependency.
	# It is needed only when the cell imports a module that is new.
	if unknown=$("$GPUNB_GO" list -e -deps -test -f '{{if .Error}}{{.ImportPath}}{{end}}' . 2>/dev/null); then
		printf '%s' "$unknown" | grep -qv "^$library" || exit 0
	fi
	;;
esac
exec "$GPUNB_GO" "$@"
