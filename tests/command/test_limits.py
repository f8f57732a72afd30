"""Past each limit that the docs state, the refusal names the file and the limit, within 1 GB."""

import resource
import struct
from pathlib import Path

import pytest
import soundfile as sf
from tools import ROOT, ctm, fails, leeward

MODEL = ROOT / "tests/fixtures/version-1.model"
MIB = 2**20


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))


def zeros(name, size, start=b""):
    with Path(name).open("wb") as file:
        file.write(start)
        file.truncate(size)


def silence(name, seconds, rate=16000, channels=1):
    size = 2 * channels * rate * seconds
    fields = (16, 1, channels, rate, 2 * channels * rate, 2 * channels, 16)
    zeros(name, 44 + size, struct.pack("<4sI8sIHHIIHH4sI", b"RIFF", 36 + size, b"WAVEfmt ", *fields, b"data", size))


def text(name, content):
    Path(name).write_text(content)


CASES = {
    "channels": (lambda: silence("x", 1, channels=65), "clean x", "1 to 64"),
    "rate": (lambda: silence("x", 1, rate=768000), "clean x", "8000 to 500000 Hz"),
    "dictionary": (lambda: zeros("x", 4000 * MIB), "clean c/a.wav --dictionary x", "32 MiB"),
    "model": (lambda: zeros("x", 2001 * MIB), "recognize x c", "2000 MiB"),
    "text": (lambda: zeros("x", 257 * MIB), "score x x", "256 MiB"),
    "line": (lambda: text("x", "a " * 100 * MIB), "score x x", "16 MiB"),
    "lexicon line": (lambda: text("x", "a " * 9 * MIB), "train c --lexicon x -o m", "16 MiB"),
    "ARPA line": (lambda: text("x", "a " * 9 * MIB), "recognize model c --lm x", "16 MiB"),
    "words in a line": (lambda: text("x", "a " * 7 * MIB), "rover x x", "200000 words"),
    "words in a CTM": (lambda: text("x", "a 1 0 1.0 b\n" * 200001), "score x x", "200000 words"),
    "phones": (lambda: text("x", "".join(f"one p{i}\n" for i in range(300))), "train c --lexicon x -o m", "of 200"),
    "training": (lambda: silence("c/a.wav", 36000), "train c --lexicon lexicon -o m", "30 minutes"),
    "aligning": (lambda: silence("c/a.wav", 36000), "align model c", "30 minutes"),
}


@pytest.mark.parametrize("case", CASES)
def test_past_a_limit(case):
    Path("c").mkdir()
    Path("model").symlink_to(MODEL)
    silence("c/a.wav", 1)
    text("c/text", "a one\n")
    text("lexicon", "one w ah n\n")
    make, command, limit = CASES[case]
    make()
    message = fails(*command.split(), "--threads", 2, preexec_fn=cap)
    Path("x").unlink(missing_ok=True)
    assert message.startswith(("leeward: x: ", "leeward: c/a.wav: "))
    assert limit in message


def test_deep_json_is_refused():
    text("x.json", '{"a":' + "[" * 10**6 + "]" * 10**6 + ',"b":0,"c":0}')
    assert "x.json: is not Whisper" in fails("score", "x.json", "x.json", preexec_fn=cap)
    assert "x.json: this is not a Leeward" in fails("clean", "a.wav", "--dictionary", "x.json", preexec_fn=cap)


def test_two_hours_are_recognised_and_voted_on(spoken):
    audio, rate = sf.read(spoken / "test/awb/awb-1001.wav", dtype="int16")
    said = [
        word[2] for word in ctm(leeward("recognize", spoken / "plain", spoken / "test").stdout.decode())["awb-1001"]
    ]
    repeats = 7200 * rate // len(audio) + 1
    with sf.SoundFile("talk.wav", "w", rate, 1) as talk:
        for _ in range(repeats):
            talk.write(audio)
    leeward("recognize", spoken / "plain", "talk.wav", "-o", "heard.ctm", "--threads", 2, preexec_fn=cap)
    Path("talk.wav").unlink()
    words = ctm(leeward("rover", *["heard.ctm"] * 3, "--align", "time", preexec_fn=cap).stdout.decode())["talk"]
    assert [word[2] for word in words[-len(said) :]] == said
    assert len(words) == pytest.approx(repeats * len(said), rel=0.01)
    assert words[-1][1] > 7199
