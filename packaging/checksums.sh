#!/bin/sh
# Writes dist/SHA256SUMS for every package in dist.
set -eu
cd "$(dirname "$0")/../dist"

if command -v sha256sum >/dev/null; then
	sha256sum perch* >SHA256SUMS
else
	shasum -a 256 perch* >SHA256SUMS
fi
