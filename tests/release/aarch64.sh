#!/usr/bin/env bash
# Builds the core and the library for 64-bit Arm, against Debian's packages, and runs their tests under QEMU.
# Usage: aarch64.sh [CTEST_ARGUMENT...]
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$PWD/build/aarch64
libraries=$work/libraries/usr
scripts/need cmake ninja-build pkg-config ccache g++-aarch64-linux-gnu qemu-user

if [ ! -d "$libraries" ]; then
    mkdir -p "$work/packages"
    (cd "$work/packages" && "$OLDPWD/packaging/apt.sh" "$work/apt" arm64 bookworm download \
        lib{hwy,fmt,tbb,kissfft,gtest,gmock}-dev nlohmann-json3-dev libhwy1 libfmt9 libtbb12 libtbbmalloc2 libtbbbind-2-5)
    for package in "$work"/packages/*.deb; do dpkg-deb --extract "$package" "$work/unpacking"; done
    mv "$work/unpacking" "$work/libraries"
fi

export PKG_CONFIG_SYSROOT_DIR=$work/libraries PKG_CONFIG_LIBDIR=$libraries/lib/aarch64-linux-gnu/pkgconfig
cmake -S . -B "$work/build" -G Ninja --log-level=WARNING -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_PREFIX_PATH="$libraries" \
    -DCMAKE_CROSSCOMPILING_EMULATOR='qemu-aarch64;-L;/usr/aarch64-linux-gnu;-cpu;cortex-a72' \
    -DLEEWARD_FILES=OFF -DLEEWARD_PLUGINS=OFF -DLEEWARD_TESTS=ON
cmake --build "$work/build" --parallel "$(nproc)"
ctest --test-dir "$work/build" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
