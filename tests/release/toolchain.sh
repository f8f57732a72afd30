#!/usr/bin/env bash
# Builds with conda-forge's newest GCC and libraries and the given FFmpeg, and runs the unit tests
# and the tests of files. Usage: toolchain.sh FFMPEG_VERSION [PYTEST_ARGUMENT...]
set -euo pipefail
cd "$(dirname "$0")/../.."
version=$1
shift
compiler=$PWD/build/toolchains/compiler
work=$PWD/build/toolchains/ffmpeg$version
libraries=$work/libraries

scripts/need cmake ninja-build pkg-config ccache libkissfft-dev
packaging/conda.sh "$compiler" gxx_impl_linux-64 sysroot_linux-64=2.34
packaging/conda.sh "$libraries" "ffmpeg=$version" fmt libhwy tbb-devel cli11 eigen icu nlohmann_json libflac libogg \
    gtest zlib expat python=3.13 pybind11 numpy scipy pysoundfile pytest pytest-xdist

# conda-forge has no KISS FFT. Its header has a folder to itself in Debian.
export PKG_CONFIG_PATH=$libraries/lib/pkgconfig:$libraries/share/pkgconfig CCACHE_BASEDIR=$PWD
cmake -S . -B "$work/build" -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH="$libraries" \
    -DCMAKE_CXX_COMPILER="$compiler/bin/x86_64-conda-linux-gnu-g++" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
    -DCMAKE_CXX_FLAGS_RELEASE=-O1 -DCMAKE_{EXE,MODULE,SHARED}_LINKER_FLAGS="-Wl,-rpath,$libraries/lib,--allow-shlib-undefined" \
    -DLEEWARD_PLUGINS=OFF -DLEEWARD_PYTHON=ON -DPython_EXECUTABLE="$libraries/bin/python"
cmake --build "$work/build" --parallel "$(nproc)" --target leeward _core leeward_tests
"$work/build/leeward_tests" --gtest_brief=1

rm -rf "$work/python"
mkdir "$work/python"
cp -r adapters/python/leeward "$work/python"
cp "$work"/build/_core.*.so "$work/python/leeward"
# shellcheck disable=SC2046
[ $# -gt 0 ] || set -- $(cat tests/release/media_tests.txt)
LEEWARD=$work/build/leeward PYTHONPATH=$work/python OPENBLAS_NUM_THREADS=1 "$libraries/bin/python" -m pytest --numprocesses 2 "$@"
