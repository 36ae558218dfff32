#!/bin/sh
# Runs the process package's Windows tests under Wine, on Debian or Ubuntu.
# Arguments go to the test program: tests/wine/run.sh -test.v -test.run Batch
set -eu
cd "$(dirname "$0")/../.."

export WINEPREFIX="$PWD/.tools/wine" WINEDEBUG=-all LC_ALL=C.UTF-8
export WINEDLLOVERRIDES='mscoree=;mshtml=;winemenubuilder.exe='
tests/wine/prefix.sh

program="$WINEPREFIX/drive_c/process.test.exe"
GOOS=windows GOARCH=amd64 CGO_ENABLED=0 go test -c -o "$program" ./supervisor/internal/process
# Without a display no child could open a console window, and the test of that could not fail.
xvfb-run -a wine "$program" -test.timeout 5m "$@"
