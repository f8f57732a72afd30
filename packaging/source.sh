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
    "$root/scripts/need" dpkg-dev debian-archive-keyring >&2
    # A private apt, so that the machine's own lists stay as they are.
    apt=(apt-get -qq -o "Dir::Etc::SourceList=$store/apt/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$store/apt/lists" -o "Dir::Cache=$store/apt" -o "APT::Sandbox::User=$(id -un)")
    if [ -z "$(find "$store/apt/updated" -mmin -600 2>/dev/null)" ]; then
        mkdir -p "$store/apt/lists/partial"
        entry="deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org"
        printf '%s\n' "$entry/debian $suite main" "$entry/debian-security $suite-security main" \
            >"$store/apt/sources.list"
        "${apt[@]}" update --error-on=any >&2
        touch "$store/apt/updated"
    fi
    rm -rf "$folder"
    mkdir -p "$folder"
    cd "$folder"
    "${apt[@]}" source --only-source --download-only "$package" >&2
    # apt has checked the archives against Debian's signed index.
    dpkg-source --no-check --no-copy -x ./*.dsc unpacking >/dev/null
    mv unpacking tree
fi
echo "$folder/tree"
