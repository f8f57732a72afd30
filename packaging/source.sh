#!/usr/bin/env bash
# Prints the folder of a Debian source package, with Debian's patches applied. The first call fetches
# it into build/sources, where its archives stay beside the folder. It needs no root.
# Usage: source.sh PACKAGE [SUITE]
set -euo pipefail
package=$1 suite=${2:-bookworm}
root=$(cd "$(dirname "$0")/.." && pwd)
store=${LEEWARD_SOURCES:-$root/build/sources}/$suite
folder=$store/$package

if [ ! -d "$folder/tree" ]; then
    "$root/scripts/need" dpkg-dev >&2
    mkdir -p "$folder"
    cd "$folder"
    # The .dsc comes last, so it means that the archives are whole.
    if ! compgen -G '*.dsc' >/dev/null; then
        mkdir -p fetching
        (cd fetching && "$root/packaging/apt.sh" "$store/apt" deb-src "$suite" source --only-source --download-only "$package") >&2
        mv fetching/*.tar.* . && mv fetching/* . && rmdir fetching
    fi
    rm -rf unpacking
    # apt has checked the archives against Debian's signed index.
    dpkg-source --no-check --no-copy -x ./*.dsc unpacking >/dev/null
    mv unpacking tree
fi
echo "$folder/tree"
