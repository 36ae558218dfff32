#!/bin/sh
# Makes $WINEPREFIX able to run Go programs, on Debian or Ubuntu.
set -eu
cd "$(dirname "$0")/../.."

if ! command -v wine >/dev/null || ! command -v xvfb-run >/dev/null || ! command -v x86_64-w64-mingw32-gcc >/dev/null; then
	sudo=
	[ "$(id -u)" = 0 ] || sudo=sudo
	$sudo apt-get update -qq
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
		gcc-mingw-w64-x86-64-win32 wine wine64 xvfb xauth
fi

prng="$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
if [ ! -e "$prng" ]; then
	mkdir -p "$WINEPREFIX"
	wineboot --init
	[ -e "$prng" ] || x86_64-w64-mingw32-gcc -shared -o "$prng" tests/wine/prng.c -ladvapi32
fi
