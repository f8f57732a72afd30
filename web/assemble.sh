#!/usr/bin/env bash
# Puts the page's static files together. Usage: assemble.sh WASM_BUILD_FOLDER PAGE_FOLDER
set -euo pipefail
cd "$(dirname "$0")/.."
built=$1 page=$2
mkdir -p "$page"
cp web/page/* "$built/cleaner.wasm" "$page"
cat "$built/cleaner.js" adapters/web/{files,worker}.js >"$page/cleaner.js"

viewer() { sed -n "/^<$1 data-name=\"viewer\">/,/^<\/$1>/p" src/report/page.html | sed '1d;$d'; }
viewer style >"$page/viewer.css"
viewer script >"$page/viewer.js"

notice() { printf '\n\n======== %s ========\n\n' "$1" && cat "${@:2}"; }
built_version() { dpkg-parsechangelog -l "$(packaging/source.sh "$1")/debian/changelog" -S Version; }
installed_version() { dpkg-query -W -f '${Version}' "$1"; }
emscripten=$(em-config EMSCRIPTEN_ROOT)
{
    cat <<END
Leeward is under the Apache License 2.0. This page's cleaner.wasm and cleaner.js also contain these
works. The last column names the package of Debian (https://sources.debian.org) that has the source,
with all changes made to it.

  FFmpeg               LGPL-2.1-or-later  ffmpeg $(built_version ffmpeg)
  LAME                 LGPL-2.0-or-later  lame $(built_version lame)
  libFLAC              BSD-3-Clause       flac $(built_version flac)
  libogg               BSD-3-Clause       libogg $(built_version libogg)
  Highway              Apache-2.0         libhwy-dev $(installed_version libhwy-dev)
  KISS FFT             BSD-3-Clause       libkissfft-dev $(installed_version libkissfft-dev)
  fmt                  MIT                libfmt-dev $(installed_version libfmt-dev)
  JSON for Modern C++  MIT                nlohmann-json3-dev $(installed_version nlohmann-json3-dev)
  Emscripten's runtime, with musl and LLVM's libraries, under the licences below

You may change FFmpeg (https://ffmpeg.org) and LAME (https://lame.sourceforge.io), link Leeward with
your versions, and reverse engineer it to debug your changes. leeward-web-source.tar.gz, which whoever
serves this page must offer beside it, holds their exact source, Leeward's, and the scripts that
build and link them; its docs/web.md says how.

FFmpeg is in part the work of the Independent JPEG Group. It was configured so, with no part that is
only under the GPL:

END
    tail -n +2 "$built/libraries/share/ffmpeg/configured.txt" | sed "s,$PWD/,,g; s/^/  /"
    notice "Leeward and Highway" LICENSE
    notice "The network's training data" models/CREDITS.md models/credits.tsv
    notice FFmpeg "$(packaging/source.sh ffmpeg)"/{LICENSE.md,COPYING.LGPLv2.1,debian/copyright}
    notice LAME "$(packaging/source.sh lame)"/{debian/copyright,COPYING}
    notice libFLAC "$(packaging/source.sh flac)/COPYING.Xiph"
    notice libogg "$(packaging/source.sh libogg)/COPYING"
    for package in libhwy-dev libkissfft-dev libfmt-dev nlohmann-json3-dev; do
        notice $package /usr/share/doc/$package/copyright
    done
    notice Emscripten "$emscripten/LICENSE"
    notice musl "$emscripten/system/lib/libc/musl/COPYRIGHT"
    notice "LLVM's libc++, libc++abi, libunwind and compiler-rt" "$emscripten/system/lib/libcxx/LICENSE.TXT"
} | (printf '\xef\xbb\xbf' && cat) >"$page/notices.txt" # the mark tells a browser that it is UTF-8
