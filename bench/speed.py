"""The whole command's speed on one AVX2 core, beside FFmpeg's afftdn in the same run.

No registry has an RNNoise with vector code. Built with AVX2 and its 8-bit weights, it took 3.0 times afftdn's processor
time on Zen 2 and 2.85 times on Zen 5, so afftdn stands in for it, by the lower of the two.
"""

import resource
from pathlib import Path

import numpy as np
import soundfile as sf

from bench.common import LEEWARD, run, table

AVX2 = LEEWARD.parent / "avx2/leeward"  # a build with no wider vectors
SECONDS, RATE, REPEATS = 300, 48000, 5
RNNOISE_OVER_AFFTDN = 2.85
# The input, the options, and the target as a multiple of that RNNoise.
ROWS = {
    "default, mono in wind": ("windy-1", (), 3),
    "default, stereo in wind": ("windy-2", (), 3),
    "default, calm": ("calm-1", (), 6),
    "`--live`, mono in wind": ("windy-1", ("--live",), 5),
    "`--method nnsc`, mono in wind": ("windy-1", ("--method", "nnsc"), None),
}


def processor_seconds(*command: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(data: Path, work: Path) -> None:
    """On full-band speech in synthetic wind."""
    speech = np.concatenate([sf.read(path)[0] for path in sorted((data / "fullband").iterdir())])
    left = np.resize(speech, SECONDS * RATE) / 8
    for channels in (1, 2):
        calm = work / f"calm-{channels}.wav"
        sf.write(calm, np.stack([left, np.roll(left, 9)][:channels], 1), RATE, "PCM_16")
        run(LEEWARD, "mix", calm, "--noise", "wind", "--snr", 0, "--seed", 6, "-fo", work / f"windy-{channels}.wav")

    rows = []
    for name, (stem, options, target) in ROWS.items():
        source, output = work / f"{stem}.wav", work / "out.wav"
        commands = (
            *((build, "clean", source, "-fo", output, "--threads", 1, *options) for build in (AVX2, LEEWARD)),
            ("ffmpeg", "-y", "-filter_threads", 1, "-i", source, "-af", "afftdn", output),
        )
        times = np.min([[processor_seconds(*command) for command in commands] for _ in range(REPEATS)], 0)
        ours, widest, afftdn = SECONDS * sf.info(source).channels / times
        lead, widest_lead = (RNNOISE_OVER_AFFTDN * speed / afftdn for speed in (ours, widest))
        verdict = f"{target}, {'met' if lead >= target else 'missed'}" if target else ""
        rows.append([name, f"{ours:.0f}", f"{afftdn:.0f}", f"{lead:.1f}", verdict, f"{widest_lead:.1f}"])
    print(table(["", "times real time", "afftdn", "times RNNoise", "target", "with all vectors"], rows), flush=True)
