# shellcheck shell=bash
# Sourced by the release's scripts. It sets up conda-forge's GCC with the system root of glibc 2.28,
# so that nothing comes from the machine that builds.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
release=$root/build/release
prefix=$release/libraries
tools=$release/compiler/bin/x86_64-conda-linux-gnu-
suite=trixie

"$root/scripts/need" cmake ninja-build make pkg-config ccache
"$root/packaging/conda.sh" "$release/compiler" gxx_impl_linux-64=14 sysroot_linux-64=2.28 nasm
# Otherwise each program would look for libraries in the compiler's folder.
sed -i 's/-rpath [^ }]*//' "$release"/compiler/lib/gcc/*/*/specs

export PATH=$release/compiler/bin:$PATH:/usr/sbin
export CC=${tools}gcc CXX=${tools}g++ AR=${tools}ar RANLIB=${tools}ranlib
export CFLAGS="-fPIC -ffunction-sections -fdata-sections -fstack-protector-strong"
export CXXFLAGS=$CFLAGS
export LDFLAGS="-static-libstdc++ -static-libgcc -pthread -Wl,--gc-sections,--as-needed,--exclude-libs,ALL,-Bsymbolic,-z,relro,-z,now"
export PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig PKG_CONFIG_PATH=
export CMAKE_GENERATOR=Ninja CMAKE_TOOLCHAIN_FILE=$root/packaging/manylinux.cmake
export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
export CCACHE_BASEDIR=$root LEEWARD_STATIC_LIBRARIES=$prefix
export CMAKE_BUILD_PARALLEL_LEVEL=${JOBS:-$(nproc)}
