#!/usr/bin/env bash
# Learns models/wind.dictionary from recorded wind and twelve synthetic microphones.
# Usage: training/dictionary.sh WIND_FOLDER
set -euo pipefail
synthetic=$(mktemp -d)
trap 'rm -r "$synthetic"' EXIT
for seed in $(seq 100 111); do
    build/render_wind --rate 16000 --samples 160000 --clips 1 --first-seed "$seed" |
        ffmpeg -v error -f f32le -ar 16000 -i - -c copy "$synthetic/$seed.wav"
done
build/leeward learn "$1" "$synthetic" -o models/wind.dictionary --force
