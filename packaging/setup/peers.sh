#!/bin/sh
# Installs the npm packages of tests/package-lock.json, a Node to run them, and uv.
set -eu
cd "$(dirname "$0")/../.."

packaging/setup/node.sh
packaging/setup/tool.sh uv

installed=tests/node_modules/.installed-from
cmp -s tests/package-lock.json $installed && exit
echo "Installing the MCP servers and clients that the tests use."
(PATH=$PWD/.tools/node/bin:$PATH && cd tests && npm ci)
cp tests/package-lock.json $installed
