#!/usr/bin/env bash
# Builds the static libraries of a release from Debian's source packages, each only once.
# Usage: libraries.sh [PACKAGE...]
set -euo pipefail
. "$(dirname "$0")/manylinux.sh"
jobs=$CMAKE_BUILD_PARALLEL_LEVEL

with_cmake() {
    cmake -S "$source" -B . -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O2 -DNDEBUG" -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "$@"
    cmake --build . --target install
}

with_configure() {
    CC="ccache $CC" CFLAGS="$CFLAGS -O2" "$source/configure" --prefix="$prefix" --disable-shared \
        --disable-maintainer-mode --disable-dependency-tracking "$@"
    make -j"$jobs" install
}

build_zlib() {
    CFLAGS="$CFLAGS -O2" "$source/configure" --prefix="$prefix" --static
    make install
}
build_libogg() { with_cmake -DINSTALL_DOCS=OFF; }
build_libvorbis() { with_cmake; }
build_opus() { with_cmake; }
build_flac() {
    with_cmake -D{BUILD_{CXXLIBS,PROGRAMS,EXAMPLES,DOCS},INSTALL_MANPAGES,WITH_OGG,ENABLE_MULTITHREADING}=OFF
}
build_lame() { with_configure --disable-frontend --disable-decoder; }
build_speex() { with_configure --disable-binaries; }
build_libgsm() {
    # Its Makefile installs nothing where it is told to. WAV49 is the variant in WAV files.
    # shellcheck disable=SC2046,SC2086
    $CC $CFLAGS -O2 -c -DNeedFunctionPrototypes=1 -DSASR -DWAV49 -I"$source/inc" \
        $(find "$source/src" -name '*.c' ! -name 'toast*')
    $AR rcs "$prefix/lib/libgsm.a" ./*.o
    cp "$source/inc/gsm.h" "$prefix/include"
}
build_highway() { with_cmake -DHWY_ENABLE_{CONTRIB,EXAMPLES,TESTS}=OFF && cp -r "$source/hwy/contrib" "$prefix/include/hwy"; }
build_fmtlib() { with_cmake -DFMT_{DOC,TEST}=OFF; }
build_onetbb() { with_cmake -DTBB{_TEST,_STRICT,MALLOC_BUILD,_ENABLE_IPO}=OFF -DTBB_DISABLE_HWLOC_AUTOMATIC_SEARCH=ON; }

# Only the common library, and of its 30 MB of data only what describes characters.
build_icu() {
    "$root/scripts/need" icu-devtools
    local all name
    all=$(echo "$source"/source/data/in/icudt*l.dat)
    name=$(basename "$all" l.dat)
    icupkg --list "$all" | grep -vxE '[a-z_]*\.nrm|(cnvalias|uemoji|ulayout)\.icu' >unwanted.txt
    icupkg --ignore-deps --remove unwanted.txt "$all" "${name}l.dat"
    genccode --assembly gcc --entrypoint "$name" --filename data "${name}l.dat"
    $CC -c data.[sS] -o data.o
    # shellcheck disable=SC2086
    printf '%s\0' "$source"/source/common/*.cpp | xargs -0 -n1 -P"$jobs" ccache "$CXX" $CXXFLAGS -O1 -c \
        -DU_COMMON_IMPLEMENTATION -DU_STATIC_IMPLEMENTATION -DU_ENABLE_DYLOAD=0 -DUCONFIG_NO_FILE_IO=1 \
        -I"$source/source/common"
    $AR rcs "$prefix/lib/libicuuc.a" ./*.o
    cp -r "$source/source/common/unicode" "$prefix/include"
}

# Every container and audio codec. Pictures are only copied, but a muxer must know their size and
# order, which some containers leave to the decoder.
build_ffmpeg() {
    audio() {  # a few more are listed among the video codecs, and named below
        sed -n "/^\/\* audio codecs/,/^\/\* subtitles/s/.* ff_\(.*\)_$1;/\1/p" "$source/libavcodec/allcodecs.c" |
            grep -v -e '_at$' -e '_mf$' | paste -sd,
    }
    SUITE=$suite JOBS=$jobs "$root/packaging/ffmpeg.sh" "$prefix" \
        --cc="ccache $CC" --ar="$AR" --ranlib="$RANLIB" --nm="${tools}nm" --strip="${tools}strip" --host-cc="$CC" \
        --enable-pic --optflags=-O2 --pkg-config-flags=--static \
        --extra-cflags="-I$prefix/include" --extra-ldflags="-L$prefix/lib" --extra-libs=-lm \
        --enable-{zlib,iconv,libmp3lame,libopus,libvorbis,libspeex,libgsm} \
        --enable-protocol=file,pipe --enable-{demuxers,muxers,parsers} \
        --enable-bsf=extract_extradata \
        --enable-decoder="$(audio decoder),libgsm*,speex,s302m,dvaudio,rka,comfortnoise,eightsvx_*" \
        --enable-decoder=h264,hevc,mpeg1video,mpeg2video,mpeg4,h263,flv,vp8,vp9,dvvideo,mjpeg,png,bmp,gif,webp \
        --enable-encoder="$(audio encoder),libmp3lame,libopus,libvorbis,libspeex,libgsm*,s302m,comfortnoise"
}

# Packages of headers alone are copied as Debian installs them, away from the rest of /usr/include.
copy_headers() {
    "$root/scripts/need" "$@"
    dpkg --listfiles "$@" | sed -nE 's,^/usr/((include|lib/lv2|share/(cmake|eigen3))/.+),\1,p' |
        tar -C /usr --create --no-recursion --files-from - | tar -C "$prefix" --extract
    printf '%s\n' 'Name: kissfft' 'Description: Its C++ header' 'Version: 0' "Cflags: -I$prefix/include/kissfft" \
        >"$prefix/lib/pkgconfig/kissfft-float.pc"
}

mkdir -p "$prefix"/{built,include,lib/pkgconfig}
# shellcheck disable=SC2046
copy_headers $(awk '$2 == "headers" { print $1 }' "$root/packaging/contents.txt")
# shellcheck disable=SC2046
[ $# -gt 0 ] || set -- $(awk '$2 == "source" { print $1 }' "$root/packaging/contents.txt")
for package in "$@"; do
    source=$("$root/packaging/source.sh" "$package" $suite)
    recipe=$(head -1 "$source/debian/changelog" && declare -f "build_$package" && echo "$CFLAGS")
    [ "$recipe" != "$(cat "$prefix/built/$package" 2>/dev/null)" ] || continue
    echo "Building $package" >&2
    work=$release/work/$package
    rm -rf "$work"
    mkdir -p "$work"
    (
        cd "$work"
        trap 'tail -30 "$work.log" >&3' ERR
        set -E
        "build_$package"
    ) 3>&2 >"$work.log" 2>&1
    echo "$recipe" >"$prefix/built/$package"
done
