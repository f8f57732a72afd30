#!/usr/bin/env bash
# Tries what `make release` left: in a bare Debian root, and by the tests of files. It needs root.
# Usage: released.sh [PYTEST_ARGUMENT...]
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$PWD/build/release/check
python=${TEST_PYTHON:-build/venv/test/bin/python}

scripts/need debootstrap binutils
if [ ! -d "$work/root" ]; then
    rm -rf "$work/unfinished"
    mkdir -p "$work"
    PATH=$PATH:/usr/sbin debootstrap --variant=minbase --include=python3-venv bookworm "$work/unfinished" >"$work/debootstrap.log"
    mv "$work/unfinished" "$work/root"
fi

rm -rf "$work/archive" "$work/wheel"
mkdir "$work/archive"
tar --extract --strip-components=1 -C "$work/archive" --file build/dist/leeward-*-linux-x86_64.tar.gz
"$python" -m pip install -q --no-deps --target "$work/wheel" build/dist/leeward-*-cp311-manylinux*.whl
# shellcheck disable=SC2046
[ $# -gt 0 ] || set -- tests/release $(cat tests/release/media_tests.txt)
LEEWARD=$work/archive/bin/leeward PYTHONPATH=$work/wheel OPENBLAS_NUM_THREADS=1 "$python" -m pytest --numprocesses 2 --dist loadfile "$@"
