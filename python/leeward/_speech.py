"""Recognition, voting and scoring."""

import json
import os
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from leeward import _core
from leeward._calls import Audio, PathLike, Saved, arguments, as_file, as_floats, checked, like, run, scratch


class Word(NamedTuple):
    """A word or a phone. Times are in seconds."""

    text: str
    start: float
    end: float
    confidence: float | None = None


Transcript = dict[str, list[Word]]
AnyTranscript = PathLike | Mapping[str, str | Sequence[Word]]


class Model(Saved):
    """A trained recogniser, with its masks and its lexicon."""

    _largest = _core.largest_model

    def __init__(self, data: bytes) -> None:
        _core.check_model(data)
        super().__init__(data)
        self._ready: tuple[object, _core.Transcriber] | None = None

    def _transcriber(self, options: Mapping[str, object]) -> _core.Transcriber:
        """The last one serves again, unless the options or their files have changed."""
        flags = arguments("recognize", ["the model", "-"], options)
        files = [Path(str(options[name])) for name in ("lm", "lexicon") if options.get(name)]
        key, ready = (flags, [file.stat().st_mtime_ns for file in files]), self._ready
        if ready is None or ready[0] != key:
            ready = self._ready = key, _core.Transcriber(self.data, flags)
        return ready[1]


def _parse_ctm(text: str) -> Transcript:
    transcript: Transcript = {}
    for id, _, start, duration, word, *confidence in (line.split(" ") for line in text.split("\n") if line):
        end = round(float(start) + float(duration), 3)
        transcript.setdefault(id, []).append(Word(word, float(start), end, *map(float, confidence)))
    return transcript


def _as_file(transcript: AnyTranscript, stem: Path) -> Path:
    if not isinstance(transcript, Mapping):
        return Path(transcript)
    timed, lines = not any(isinstance(words, str) for words in transcript.values()), []
    for id, words in transcript.items():
        if id.split() != [id]:
            raise ValueError(f"an ID is one word, and not {id!r}")
        if isinstance(words, str) or not timed:
            lines.append(" ".join([*(words.split() if isinstance(words, str) else (w.text for w in words)), f"({id})"]))
        else:
            lines.append(f"{id} 1 0 0 @")
            lines += [
                f"{id} 1 {w.start} {w.end - w.start} {w.text} {-1 if w.confidence is None else w.confidence}"
                for w in words
            ]
    path = stem.with_suffix(".ctm" if timed else ".trn")
    path.write_text("\n".join(lines), "utf-8")
    return path


def _model(model: Model | PathLike) -> Model:
    return model if isinstance(model, Model) else Model.load(model)


def train(
    corpus: PathLike, lexicon: PathLike | None = None, *, output: PathLike | None = None, **options: object
) -> Model:
    """Trains on a folder of recordings and their text. `mask` is a list such as ["none", "babble@15"].

    The working data goes beside `output`, or without one in the temporary folder.
    """
    with scratch() as folder:
        run("train", corpus, lexicon=lexicon, output=output or folder / "model", **options)
        return Model.load(output or folder / "model")


def recognize(
    model: Model | PathLike,
    audio: Audio | PathLike,
    rate: int | None = None,
    *,
    part: tuple[int, int] = (0, 1),
    **options: object,
) -> Transcript:
    """The words, or with `phones=True` the phones, of each utterance in which any were heard.

    `audio` is a file, a corpus, or an array, whose ID is "audio". `part=(i, n)` takes every nth recording from i.
    """
    with scratch() as folder:
        source = os.fsencode(as_file(audio, rate, folder))
        return _parse_ctm(checked(*_model(model)._transcriber(options).transcribe(source, *part)))


def align(model: Model | PathLike, corpus: PathLike, **options: object) -> Transcript:
    """The times of a corpus's words, or with `phones=True` of their phones."""
    with scratch() as folder:
        _model(model).save(folder / "model")
        run("align", folder / "model", corpus, output=folder / "out.ctm", **options)
        return _parse_ctm((folder / "out.ctm").read_text("utf-8"))


def rover(hypotheses: Sequence[AnyTranscript], **options: object) -> Transcript:
    """Votes. A hypothesis is a file, or a mapping from each ID to its text or its words."""
    with scratch() as folder:
        files = [_as_file(hypothesis, folder / str(i)) for i, hypothesis in enumerate(hypotheses)]
        run("rover", *files, output=folder / "out.ctm", **options)
        return _parse_ctm((folder / "out.ctm").read_text("utf-8"))


def score(reference: AnyTranscript, hypothesis: AnyTranscript, **options: object) -> dict[str, Any]:
    """The `words`, `substitutions`, `deletions`, `insertions` and `accuracy`. The reference may be a corpus."""
    with scratch() as folder:
        files = _as_file(reference, folder / "reference"), _as_file(hypothesis, folder / "hypothesis")
        return dict(json.loads(run("score", *files, json=True, **options)))


class Mask:
    """Adds a masking noise at a level that follows the speech's, for your own recogniser's training and use.

    `noise` is one channel at `rate`, which is looped; by default it is white.
    """

    def __init__(self, snr: float, rate: int = 16000, noise: Audio | None = None, seed: int = 0) -> None:
        self.snr, self.rate, self.seed = snr, rate, seed
        self.noise = as_floats(np.random.default_rng(seed).standard_normal(20 * rate) if noise is None else noise)[:, 0]
        self.power = _core.powers(as_floats(self.noise), rate)[1]
        if not self.power > 0:
            raise ValueError("the noise is silent or too short")

    def __call__(self, samples: Audio, draw: int = 0) -> Audio:
        """The stretch of noise depends on the samples, the seed and `draw`, so pass the epoch for a new one."""
        floats = as_floats(samples)
        speech = _core.powers(as_floats(floats.mean(1)), self.rate)[0]
        start = np.random.default_rng([self.seed, draw, zlib.crc32(floats.data)]).integers(len(self.noise))
        noise = np.resize(np.roll(self.noise, -start), len(floats))
        floats += np.sqrt(speech / self.power) * 10 ** (-self.snr / 20) * noise[:, None]
        return like(samples, floats)
