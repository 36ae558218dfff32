#!/bin/sh
# Runs the process package's Windows tests under Wine, on Debian or Ubuntu.
# Arguments go to the test program: tests/wine/run.sh -test.v -test.run Batch
set -eu
cd "$(dirname "$0")/../.."

if ! command -v wine >/dev/null || ! command -v xvfb-run >/dev/null || ! command -v x86_64-w64-mingw32-gcc >/dev/null; then
	sudo=
	[ "$(id -u)" = 0 ] || sudo=sudo
	$sudo apt-get update -qq
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
		gcc-mingw-w64-x86-64-win32 wine wine64 xvfb xauth
fi

export WINEPREFIX="$PWD/.tools/wine" WINEDEBUG=-all LC_ALL=C.UTF-8
export WINEDLLOVERRIDES='mscoree=;mshtml=;winemenubuilder.exe='
prng="$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
if [ ! -e "$prng" ]; then
	mkdir -p "$WINEPREFIX"
	wineboot --init
	[ -e "$prng" ] || x86_64-w64-mingw32-gcc -shared -o "$prng" tests/wine/prng.c -ladvapi32
fi

program="$WINEPREFIX/drive_c/process.test.exe"
GOOS=windows GOARCH=amd64 CGO_ENABLED=0 go test -c -o "$program" ./supervisor/internal/process
# Without a display no child could open a console window, and the test of that could not fail.
xvfb-run -a wine "$program" -test.timeout 5m "$@"
