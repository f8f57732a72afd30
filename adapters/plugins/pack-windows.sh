#!/usr/bin/env bash
# Zips the Windows plugins with the notices of all that they contain. Usage: pack-windows.sh BUILD DIST
set -euo pipefail
build=$(realpath "$1") dist=$(realpath -m "$2")
name=leeward-$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$build/CMakeCache.txt")-plugins-windows-x86_64
rm -rf "${build:?}/$name"
mkdir -p "$build/$name/notices" "$dist"
cp -r "$build"/vst3/*.vst3 "$build"/clap/*.clap LICENSE docs/plugins.md models/CREDITS.md models/credits.tsv "$build/$name"
cp /usr/share/dpf/LICENSE "$build/$name/notices/dpf.txt"
cp packaging/clap-notice.txt "$build/$name/notices/clap.txt"
for package in libhwy-dev libkissfft-dev nlohmann-json3-dev mingw-w64-common gcc-mingw-w64-base; do
    cp "/usr/share/doc/$package/copyright" "$build/$name/notices/$package.txt"
done
cd "$build"
cmake -E tar cf "$dist/$name.zip" --format=zip "$name"
