"""A small corpus of spoken digits from Flite's voices, in which every word's and phone's time is known."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import soundfile as sf
from scipy import signal
from tools import run

RATE = 16000
VOICES = ("kal16", "awb", "rms", "slt")
DIGITS = ("one", "two", "three", "four", "five", "six", "seven", "nine")


@cache
def said(word, voice):
    """The word's samples, and each phone with the sample that it ends at."""
    with tempfile.NamedTemporaryFile(suffix=".wav") as file:
        printed = run("flite", "-voice", voice, "-psdur", "-t", word, "-o", file.name).stdout.decode()
        audio = sf.read(file.name)[0]
    (_, start), *phones, _ = [(name, int(float(end) * RATE)) for name, end in (x.split(":") for x in printed.split())]
    return audio[start : phones[-1][1]], [(name, end - start) for name, end in phones]


def lexicon():
    return "".join(f"{word} {' '.join(name for name, _ in said(word, 'awb')[1])}\n" for word in DIGITS)


class Utterance:
    """`words` and `phones` are lists of (first sample, last sample, name)."""

    def __init__(self, number):
        rng = np.random.default_rng(number)
        self.voice, stretch = VOICES[number % len(VOICES)], rng.integers(18, 23)
        self.id, self.words, self.phones, parts = f"{self.voice}-{number}", [], [], []
        for word in rng.choice(DIGITS, rng.integers(3, 7)):
            parts.append(np.zeros(rng.integers(3000, 5000) if not parts or rng.random() < 0.3 else 0))
            audio, phones = said(word, self.voice)
            edges = [sum(map(len, parts)) + end * stretch // 20 for end in (0, *(end for _, end in phones))]
            self.words.append((edges[0], edges[-1], word))
            self.phones += [(a, b, name) for a, b, (name, _) in zip(edges, edges[1:], phones, strict=False)]
            parts.append(signal.resample_poly(audio, stretch, 20))
        audio = np.concatenate([*parts, np.zeros(4000)])
        self.audio = audio * 0.3 / abs(audio).max() + rng.normal(0, 3e-4, len(audio))
        self.text = " ".join(word for *_, word in self.words)


def write_corpus(folder, numbers):
    """Audio files, with one `text`."""
    folder, utterances = Path(folder), [Utterance(number) for number in numbers]
    for utterance in utterances:
        (folder / utterance.voice).mkdir(parents=True, exist_ok=True)
        sf.write(folder / utterance.voice / f"{utterance.id}.wav", utterance.audio, RATE)
    (folder / "text").write_text("".join(f"{u.id} {u.text.upper()}\n" for u in utterances))
    return utterances
