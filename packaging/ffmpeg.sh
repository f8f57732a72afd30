#!/usr/bin/env bash
# Builds a small static FFmpeg under the LGPL from Debian's source package, and installs libavformat,
# libavcodec, libavutil and libswresample in PREFIX. It has only the components that the arguments
# enable, and is built again only when they change.
#
# Usage: [SUITE=bookworm] [WRAPPER=emconfigure] [JOBS=N] ffmpeg.sh PREFIX [CONFIGURE_ARGUMENT...]
# Example: ffmpeg.sh build/ffmpeg --enable-demuxer=mov,wav --enable-decoder=aac,'pcm_*'
set -euo pipefail
mkdir -p "$1"
prefix=$(cd "$1" && pwd)
shift
source=$("$(dirname "$0")/source.sh" ffmpeg "${SUITE:-bookworm}")
arguments=(--enable-static --disable-shared --disable-autodetect --disable-everything
    --disable-programs --disable-doc --disable-debug --disable-network
    --disable-avdevice --disable-avfilter --disable-swscale --disable-postproc "$@")

# The record of how it was built, which the LGPL asks for, also tells whether it is up to date.
record=$prefix/share/ffmpeg/configured.txt
wanted=$(head -1 "$source/debian/changelog" && printf '%s\n' "${arguments[@]}")
[ "$wanted" != "$(cat "$record" 2>/dev/null)" ] || exit 0

work=$prefix/work/ffmpeg
mkdir -p "$work"
cd "$work"
read -ra wrapper <<<"${WRAPPER:-}"
if ! "${wrapper[@]}" "$source/configure" --prefix="$prefix" "${arguments[@]}" >configure.log 2>&1; then
    tail configure.log >&2
    echo "FFmpeg could not be configured; see $work/ffbuild/config.log" >&2
    exit 1
fi
grep WARNING configure.log >&2 || true
if ! grep -q '^License: LGPL version 2.1' configure.log; then
    echo "These arguments take FFmpeg out of the LGPL 2.1" >&2
    exit 1
fi
make -j"${JOBS:-$(nproc)}" install-libs install-headers >make.log 2>&1 || { tail -30 make.log >&2 && exit 1; }
mkdir -p "$(dirname "$record")"
echo "$wanted" >"$record"
