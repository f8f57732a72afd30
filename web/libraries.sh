#!/usr/bin/env bash
# Builds the page's C libraries as WebAssembly from Debian's source packages, and installs them in
# PREFIX. Emscripten must be on the PATH.
# Usage: libraries.sh PREFIX
set -euo pipefail
packaging=$(cd "$(dirname "$0")/../packaging" && pwd)
mkdir -p "$1"/{include,lib}
prefix=$(cd "$1" && pwd)

# Emscripten's own Clang, called directly: for these small files, starting emcc takes most of the time.
cc="$(em-config LLVM_ROOT)/clang $(emcc --cflags -msimd128 -mbulk-memory -mnontrapping-fptoint) -w"

# Usage: archive NAME FOLDER FLAGS FILE...
archive() {
    local name=$1 folder=$2 flags=$3 objects=$prefix/work/$1
    shift 3
    mkdir -p "$objects"
    # shellcheck disable=SC2086
    printf '%s\n' "$@" | xargs -P "$(nproc)" -I{} $cc -O2 -DNDEBUG $flags -c "$folder/{}.c" -o "$objects/{}.o"
    llvm-ar rcs "$prefix/lib/lib$name.a" "$objects"/*.o
}

lame=$("$packaging/source.sh" lame)
mkdir -p "$prefix/include/lame"
cp "$lame/include/lame.h" "$prefix/include/lame"
archive mp3lame "$lame/libmp3lame" \
    "-I$lame/include -include stdint.h -DSTDC_HEADERS -DHAVE_STDINT_H -Dieee754_float32_t=float -DUSE_FAST_LOG" \
    VbrTag bitstream encoder fft gain_analysis id3tag lame newmdct presets psymodel quantize quantize_pvt \
    reservoir set_get tables takehiro util vbrquantize version

flac=$("$packaging/source.sh" flac)
cp -r "$flac/include/FLAC" "$prefix/include"
version=$(dpkg-parsechangelog -l "$flac/debian/changelog" -S Version | grep -o '^[0-9.]*')
archive FLAC "$flac/src/libFLAC" \
    "-I$flac/include -I$flac/src/libFLAC/include -DHAVE_LROUND -DHAVE_FSEEKO -DFLAC__HAS_OGG=0 -DFLAC__NO_ASM
     -DPACKAGE_VERSION=\"$version\"" \
    bitmath bitreader bitwriter cpu crc fixed format lpc md5 memory stream_decoder stream_encoder \
    stream_encoder_framing window

ogg=$("$packaging/source.sh" libogg)
cp -r /usr/include/ogg "$prefix/include"
archive ogg "$ogg/src" "-I$prefix/include" bitwise framing

# Of these, only headers are used. The rest of /usr/include is for this machine, and must stay unseen.
ln -sf /usr/include/{fmt,hwy,nlohmann,kissfft/kissfft.hh} "$prefix/include"

# The page splices new sound into the old file, and so needs no muxer and no picture codec.
pcm=$(echo pcm_{u8,s8,alaw,mulaw} pcm_{s16,s24,s32,f32,f64}{le,be} | tr ' ' ,)
# configure links only to learn which functions there are. With -O in $cc, Clang would pass the
# probes to wasm-opt, which fails on some and never ends on others.
system="-L$(em-config CACHE)/sysroot/lib/wasm32-emscripten -lc-debug -lcompiler_rt -ldlmalloc"
"$packaging/ffmpeg.sh" "$prefix" \
    --enable-cross-compile --target-os=none --arch=wasm32 --disable-asm --disable-pthreads \
    --disable-runtime-cpudetect --cc="$cc" --host-cc=cc --ar=llvm-ar --ranlib=llvm-ranlib --nm=llvm-nm \
    --disable-stripping --optflags=-O2 --extra-cflags="-I$prefix/include" \
    --extra-ldflags="-L$prefix/lib -nostdlib -Wl,--no-entry,--export-if-defined=main $system" \
    --enable-libmp3lame \
    --enable-demuxer=mov,wav,w64,aiff,caf,flac,mp3,aac --enable-parser=aac,flac,mpegaudio \
    --enable-decoder="aac,alac,flac,mp3float,$pcm" --enable-encoder="aac,alac,flac,libmp3lame,$pcm"
