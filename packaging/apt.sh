#!/usr/bin/env bash
# Runs apt-get with lists of its own, so that the machine's stay as they are. It needs no root.
# Usage: apt.sh FOLDER_FOR_LISTS deb-src|ARCHITECTURE SUITE ARGUMENT...
set -euo pipefail
lists=$1 kind=$2 suite=$3
shift 3
"$(dirname "$0")/../scripts/need" debian-archive-keyring
apt=(apt-get -qq -o "Dir::Etc::SourceList=$lists/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::Cache=$lists"
    -o "Dir::State::Lists=$lists/lists" -o Dir::State::status=/dev/null -o "APT::Sandbox::User=$(id -un)")
if [ "$kind" != deb-src ]; then
    apt+=(-o "APT::Architecture=$kind" -o "APT::Architectures=$kind")
    kind=deb
fi
if [ -z "$(find "$lists/updated" -mmin -600 2>/dev/null)" ]; then
    mkdir -p "$lists/lists/partial"
    entry="$kind [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org"
    printf '%s\n' "$entry/debian $suite main" "$entry/debian-security $suite-security main" >"$lists/sources.list"
    "${apt[@]}" update --error-on=any
    touch "$lists/updated"
fi
exec "${apt[@]}" "$@"
