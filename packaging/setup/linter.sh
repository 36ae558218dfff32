#!/bin/sh
# Installs golangci-lint in .tools/lint.
set -eu
cd "$(dirname "$0")/../.."
. packaging/setup/conda.sh

version=2.12.2
folder=.tools/lint

[ "$(cat $folder/version 2>/dev/null)" = $version ] && exit
echo "Installing golangci-lint $version in $folder."
rm -rf $folder
if [ -n "$conda" ]; then
	from_conda_forge $folder golangci-lint=$version
else
	GOBIN=$PWD/$folder/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version
fi
echo $version >$folder/version
