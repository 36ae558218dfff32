#!/bin/sh
# Puts a node and npm that can run the test peers in .tools/node/bin.
set -eu
cd "$(dirname "$0")/../.."
. packaging/setup/conda.sh

# The oldest that the Inspector runs on. node.sha256 has its archives' checksums.
minimum=22.19.0
folder=.tools/node

new_enough() {
	"$1" -e "process.exit(process.versions.node.localeCompare('$minimum', 'en', {numeric: true}) < 0 ? 1 : 0)" 2>/dev/null
}

from_system() {
	mkdir -p $folder/bin
	# Not the command on PATH: a version manager's shim fails under a test's scratch HOME.
	ln -s "$(node -p process.execPath)" "$(command -v npm)" $folder/bin/
}

from_nodejs_org() {
	archive=node-v$minimum-$(go env GOHOSTOS)-$(go env GOHOSTARCH | sed s/amd64/x64/).tar.gz
	if ! checksum=$(grep -F "$archive" packaging/setup/node.sha256); then
		echo "No Node archive is known for this system. Install Node $minimum or later, then try again." >&2
		exit 1
	fi
	packaging/setup/system-packages.sh download
	mkdir -p $folder
	cd $folder
	curl --fail --location --silent --show-error --remote-name "https://nodejs.org/dist/v$minimum/$archive"
	if [ "$( (sha256sum "$archive" || shasum -a 256 "$archive") 2>/dev/null)" != "$checksum" ]; then
		echo "$archive does not have the expected checksum. Try again, or install Node $minimum or later." >&2
		exit 1
	fi
	tar -xzf "$archive" --strip-components=1 --no-same-owner
	rm "$archive"
}

new_enough $folder/bin/node && [ -x $folder/bin/npm ] && exit
rm -rf $folder
if new_enough node && command -v npm >/dev/null; then
	from_system
elif [ -n "$conda" ]; then
	echo "The tests need Node $minimum or later. Installing conda-forge's in $folder."
	from_conda_forge $folder nodejs=24
else
	echo "The tests need Node $minimum or later. Downloading it from nodejs.org to $folder."
	from_nodejs_org
fi
