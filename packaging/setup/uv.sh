#!/bin/sh
# Puts uv and uvx in .tools/uv/bin. The tests give them the system's Python.
set -eu
cd "$(dirname "$0")/../.."
. packaging/setup/conda.sh

version=0.12.21
folder=.tools/uv

[ "$(cat $folder/version 2>/dev/null)" = $version ] && exit
echo "Installing uv $version in $folder."
rm -rf $folder
if [ -n "$conda" ]; then
	from_conda_forge $folder uv=$version
else
	packaging/setup/system-packages.sh pip
	python3 -m pip install --quiet --target $folder uv==$version
fi
echo $version >$folder/version
