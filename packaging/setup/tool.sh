#!/bin/sh
# Installs a pinned tool as .tools/NAME/bin/NAME.
# Usage: tool.sh actionlint|golangci-lint|nfpm|uv
set -eu
cd "$(dirname "$0")/../.."
. packaging/setup/conda.sh

name=${1:?usage: tool.sh actionlint|golangci-lint|nfpm|uv}
case $name in
actionlint) version=1.7.12 source=github.com/rhysd/actionlint/cmd/actionlint ;;
golangci-lint) version=2.12.2 source=github.com/golangci/golangci-lint/v2/cmd/golangci-lint ;;
nfpm) version=2.48.0 source=github.com/goreleaser/nfpm/v2/cmd/nfpm conda= ;; # built from source everywhere
uv) version=0.12.21 source=pip ;; # the tests give it the system's Python
esac
folder=.tools/$name

[ "$(cat "$folder/version" 2>/dev/null)" = "$version" ] && exit
echo "Installing $name $version in $folder."
rm -rf "$folder"
if [ -n "$conda" ]; then
	from_conda_forge "$folder" "$name=$version"
elif [ "$source" = pip ]; then
	packaging/setup/system-packages.sh pip
	python3 -m pip install --quiet --target "$folder" "$name==$version"
else
	GOBIN=$PWD/$folder/bin go install "$source@v$version"
fi
echo "$version" >"$folder/version"
