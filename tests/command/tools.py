"""Runs the command as a user would, and looks at its results with FFmpeg."""

import json
import os
import subprocess
import warnings
from pathlib import Path

import leeward as package
import numpy as np
import pytest
from scipy import signal

ROOT = Path(__file__).parents[2]
LEEWARD = Path(os.environ.get("LEEWARD", ROOT / "build/leeward")).resolve()
SHARED = ROOT.parent / "shared"
READINGS = Path("/usr/share/pocketsphinx/test/data/librivox")
SPEECH = READINGS / "sense_and_sensibility_01_austen_64kb-0870.wav"
METHODS = {
    "net": {},
    "live": {"live": True},
    "nnsc": {"method": "nnsc"},
    "paper": {"method": "paper", "iterations": 30},
    "subtract": {"method": "subtract"},
    "wiener": {"method": "wiener"},
}

needs_shared = pytest.mark.skipif(not SHARED.exists(), reason="../shared is not here")
every_method = pytest.mark.parametrize("method", METHODS)
# The least change to the network's input draws its 8-bit rounding errors anew. Results then agree to this many dB.
ROUNDING_DB = 35


def run(*command, status=0, **options):
    result = subprocess.run([str(part) for part in command], capture_output=True, check=False, **options)
    assert result.returncode == status, result.stderr.decode(errors="replace")
    return result


def leeward(*arguments, **options):
    return run(LEEWARD, *arguments, **options)


def fails(*arguments, status=1, **options):
    """The message of a call that must fail."""
    return leeward(*arguments, status=status, **options).stderr.decode()


def flags(options):
    return [f"--{name}" + f"={value}" * (value is not True) for name, value in options.items()]


def clean(source, output, method, **options):
    """Cleans with the command, checks that Python writes and says the same, and returns the messages."""
    options |= METHODS[method] | {"force": True}
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        package.clean_file(source, output, **options)
    from_python = Path(output).read_bytes()
    Path(output).unlink()
    messages = leeward("clean", f"--output={output}", *flags(options), "--", source).stderr.decode()
    assert Path(output).read_bytes() == from_python
    assert messages == "".join(f"leeward: {warning.message}\n" for warning in said)
    return messages


def cleaned_every_way(source):
    """The output of each method in turn, none of which has anything to say."""
    for method in METHODS:
        output = f"{method}{Path(source).suffix}"
        assert clean(source, output, method) == ""
        yield output


def refused_every_way(source, output="out.wav", **options):
    """The one message that every method gives, through the command and Python. No file comes or goes."""
    before, messages = files_here(), set()
    for method in METHODS.values():
        with pytest.raises(RuntimeError) as refusal:
            package.clean_file(source, output, **method, **options)
        messages |= {f"leeward: {refusal.value}\n", fails("clean", source, "-o", output, *flags(method | options))}
    assert files_here() == before
    (message,) = messages
    return message


def ffmpeg(*arguments, **options):
    return run("ffmpeg", "-v", "error", "-nostdin", "-y", *arguments, **options).stdout


def probe(path, *arguments):
    show = arguments or ("-show_format", "-show_streams", "-show_chapters")
    return json.loads(run("ffprobe", "-v", "error", "-of", "json", *show, f"file:{path}").stdout)


def decode(path, track=0, channel=0):
    """One channel, as FFmpeg's command decodes it."""
    raw = ffmpeg("-i", f"file:{path}", "-map", f"0:a:{track}", "-af", f"pan=mono|c0=c{channel}", "-f", "f32le", "-")
    return np.frombuffer(raw, np.float32).astype(float)


def snr(wanted, got):
    return 10 * np.log10(np.sum(wanted**2) / (np.sum((wanted - got) ** 2) + 1e-30))


def assert_cleaned(before, after, name):
    """The samples are as many, and less loud. Returns their lag. An output's name starts with its method."""
    most = 0.95 if name.startswith(("nnsc", "paper", "subtract", "wiener")) else 0.8
    assert len(after) == len(before)
    assert 0.01 * before.var() < after.var() < most * before.var()
    return lag(before, after)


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
