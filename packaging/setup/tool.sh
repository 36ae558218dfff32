#!/bin/sh
# Installs a pinned tool as .tools/NAME/bin/NAME.
# Usage: tool.sh actionlint|nfpm
set -eu
cd "$(dirname "$0")/../.."
. packaging/setup/conda.sh

name=${1:?usage: tool.sh actionlint|nfpm}
case $name in
actionlint) version=1.7.12 source=github.com/rhysd/actionlint/cmd/actionlint ;;
nfpm) version=2.48.0 source=github.com/goreleaser/nfpm/v2/cmd/nfpm conda= ;; # built from source everywhere
esac
folder=.tools/$name

[ "$(cat "$folder/version" 2>/dev/null)" = "$version" ] && exit
echo "Installing $name $version in $folder."
rm -rf "$folder"
if [ -n "$conda" ]; then
	from_conda_forge "$folder" "$name=$version"
else
	GOBIN=$PWD/$folder/bin go install "$source@v$version"
fi
echo "$version" >"$folder/version"
