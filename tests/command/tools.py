"""Runs the command as a user would, and looks at its results with FFmpeg."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy import signal

ROOT = Path(__file__).parents[2]
LEEWARD = Path(os.environ.get("LEEWARD", ROOT / "build/leeward")).resolve()
SHARED = ROOT.parent / "shared"
READINGS = Path("/usr/share/pocketsphinx/test/data/librivox")
SPEECH = READINGS / "sense_and_sensibility_01_austen_64kb-0870.wav"
METHODS = {
    "net": [],
    "live": ["--live"],
    "nnsc": ["--method", "nnsc"],
    "paper": ["--method", "paper", "--iterations", 60],
    "subtract": ["--method", "subtract"],
    "wiener": ["--method", "wiener"],
}

needs_shared = pytest.mark.skipif(not SHARED.exists(), reason="../shared is not here")
every_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)


def run(*command, status=0, **options):
    result = subprocess.run([str(part) for part in command], capture_output=True, check=False, **options)
    assert result.returncode == status, result.stderr.decode(errors="replace")
    return result


def leeward(*arguments, **options):
    return run(LEEWARD, *arguments, **options)


def fails(*arguments, status=1, **options):
    """The message of a call that must fail."""
    return leeward(*arguments, status=status, **options).stderr.decode()


def ffmpeg(*arguments, **options):
    return run("ffmpeg", "-v", "error", "-nostdin", "-y", *arguments, **options).stdout


def probe(path, *arguments):
    show = arguments or ("-show_format", "-show_streams", "-show_chapters")
    return json.loads(run("ffprobe", "-v", "error", "-of", "json", *show, f"file:{path}").stdout)


def decode(path, track=0):
    """The first channel, as FFmpeg's command decodes it."""
    raw = ffmpeg("-i", f"file:{path}", "-map", f"0:a:{track}", "-af", "pan=mono|c0=c0", "-f", "f32le", "-")
    return np.frombuffer(raw, np.float32).astype(float)


def snr(wanted, got):
    return 10 * np.log10(np.sum(wanted**2) / (np.sum((wanted - got) ** 2) + 1e-30))


def lag(first, second):
    """In samples, by the part above the wind."""
    return int(signal.correlate(np.diff(second), np.diff(first)).argmax()) - (len(first) - 2)


def files_here():
    return sorted(str(path) for path in Path().rglob("*") if path.is_file())


def score(reference, hypothesis, *options):
    return json.loads(leeward("score", reference, hypothesis, "--json", *options).stdout)


def ctm(text):
    """Each ID's (start, end, word, confidence)."""
    utterances = {}
    for id, _, start, duration, word, *rest in map(str.split, text.splitlines()):
        utterances.setdefault(id, []).append((float(start), float(start) + float(duration), word, *map(float, rest)))
    return utterances
