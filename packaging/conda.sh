#!/usr/bin/env bash
# Makes a folder of conda-forge's packages, unless it is there. Usage: conda.sh PREFIX PACKAGE...
set -euo pipefail
prefix=$1
shift
[ "$*" != "$(cat "$prefix/.packages" 2>/dev/null)" ] || exit 0
if ! command -v micromamba >/dev/null; then
    echo "This needs micromamba: see https://mamba.readthedocs.io" >&2
    exit 1
fi
rm -rf "$prefix"
micromamba create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge "$@" >&2
echo "$*" >"$prefix/.packages"
