#!/usr/bin/env bash
# Leaves in build/dist an archive of the command, the library and the plugins, a wheel for each
# Python that is named, and the sources that the LGPL asks for. Usage: release.sh [3.11...]
set -euo pipefail
. "$(dirname "$0")/manylinux.sh"
cd "$root"
version=$(sed -n 's/^project(leeward VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt)
name=leeward-$version-linux-x86_64
sources=leeward-$version-sources
notices=$release/NOTICES.txt
pack=(tar --create --owner=0 --group=0 --sort=name)

packaging/libraries.sh
mkdir -p build/dist/sources
packaging/notices.sh "$sources.tar" >"$notices"

cmake -S . -B "$release/archive" --log-level=WARNING -DLEEWARD_TESTS=OFF
cmake --build "$release/archive"
rm -rf "${release:?}/$name"
cmake --install "$release/archive" --prefix "$release/$name" --strip >/dev/null
cp "$notices" "$release/$name/share/doc/leeward"
"${pack[@]}" --gzip --file "build/dist/$name.tar.gz" -C "$release" "$name"

# All but the module's own objects come from the compiler's cache.
for python in "$@"; do
    packaging/conda.sh "$release/python$python" "python=$python" pip
    bin=$release/python$python/bin
    [ -x "$bin/auditwheel" ] || "$bin/python" -m pip install -q --root-user-action=ignore scikit-build-core pybind11 patchelf auditwheel
    rm -rf "$release/untagged"
    "$bin/python" -m pip wheel -q --no-deps --no-build-isolation -w "$release/untagged" . \
        -C "build-dir=$release/wheel$python" -C "cmake.define.LEEWARD_NOTICES=$notices"
    PATH=$bin:$PATH auditwheel repair --plat manylinux_2_28_x86_64 --only-plat -w build/dist "$release"/untagged/*.whl
done

mapfile -t lgpl < <(awk '$2 == "source" && $3 ~ /GPL/ { print $1 }' packaging/contents.txt)
rm -rf "${release:?}/$sources"
mkdir "$release/$sources"
tar --create --exclude=./build --exclude=.git --exclude=__pycache__ --exclude='.*_cache' . | tar --extract -C "$release/$sources"
for package in "${lgpl[@]}"; do
    folder=$(dirname "$(packaging/source.sh "$package" $suite)")
    find "$folder" -maxdepth 1 -type f -exec install -D -m 644 -t "$release/$sources/build/sources/$suite/$package" {} +
done
"${pack[@]}" --file "build/dist/sources/$sources.tar" -C "$release" "$sources"
