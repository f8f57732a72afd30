"""Recognition, voting and scoring."""

import functools
import os
import tempfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from leeward import _core
from leeward._options import AlignOptions, PathLike, RecognizeOptions, RoverOptions, ScoreOptions, TrainOptions, Unpack
from leeward._values import Audio, Saved, as_floats, like, name_and_array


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
        self._parsed = _core.Model(data)
        super().__init__(data)
        self._ready: tuple[object, _core.Transcriber] | None = None

    @staticmethod
    @functools.cache
    def english() -> "Model":
        """The built-in model. The string "english" stands for it in `align` and `recognize`."""
        return Model(_core.english())

    def _transcriber(self, options: Mapping[str, object]) -> _core.Transcriber:
        """The last one serves again, unless the options or their files have changed."""
        files = [Path(str(options[name])) for name in ("lm", "lexicon") if options.get(name)]
        key, ready = (options, [file.stat().st_mtime_ns for file in files]), self._ready
        if ready is None or ready[0] != key:
            ready = self._ready = key, _core.Transcriber(self._parsed, {"MODEL": "the model", **options})
        return ready[1]


def _transcript(words: "_core.Words") -> Transcript:
    """To the millisecond, as the command prints it."""
    return {
        id: [Word(text, round(start, 3), round(end, 3), sure and round(sure, 3)) for text, start, end, sure in heard]
        for id, heard in words.items()
    }


def _text(transcript: AnyTranscript) -> "_core.Text":
    if not isinstance(transcript, Mapping):
        return os.fsencode(transcript)
    for id in transcript:
        if id.split() != [id]:
            raise ValueError(f"an ID is one word, and not {id!r}")
    return dict(transcript)


def _without_output(options: Mapping[str, object]) -> dict[str, object]:
    if "output" in options:
        raise ValueError("there is no option output: the transcript is returned")
    return dict(options)


def _model(model: Model | PathLike) -> Model:
    if model == "english":
        return Model.english()
    return model if isinstance(model, Model) else Model.load(model)


def train(
    corpus: PathLike,
    lexicon: PathLike | None = None,
    *,
    output: PathLike | None = None,
    **options: Unpack[TrainOptions],
) -> Model:
    """Trains on a folder of recordings and their text. `mask` is a list such as ["none", "babble@15"].

    The working data goes beside `output`, or without one in the temporary folder.
    """
    with tempfile.TemporaryDirectory(prefix="leeward-") as folder:
        output = output or Path(folder, "model")
        _core.train({"CORPUS": corpus, "lexicon": lexicon, "output": output, **options})
        return Model.load(output)


def recognize(
    model: Model | PathLike,
    audio: Audio | PathLike,
    rate: int | None = None,
    *,
    part: tuple[int, int] = (0, 1),
    **options: Unpack[RecognizeOptions],
) -> Transcript:
    """The words, or with `phones=True` the phones, of each utterance in which any were heard.

    `audio` is a file, a corpus, or an array, whose ID is "audio". `part=(i, n)` takes every nth recording from i.
    """
    transcriber = _model(model)._transcriber(_without_output(options))
    return _transcript(transcriber.transcribe(*name_and_array(audio, rate), *part))


def align(
    model: Model | PathLike,
    corpus: Audio | PathLike,
    rate: int | None = None,
    *,
    script: str | None = None,
    **options: Unpack[AlignOptions],
) -> Transcript:
    """The times of known words, or with `phones=True` of their phones. Each mismatch is a warning.

    `corpus` is a folder with its text. Or it is one file, or an array whose ID is "audio"; then its words are in the
    file `text`, or in the string `script`. `output` also saves the result, in any of the command's formats.
    """
    if isinstance(corpus, np.ndarray) and script is None and options.get("text") is None:
        raise ValueError("an array needs its script, or its text")
    if script is not None and options.get("text") is not None:
        raise ValueError("give script or text, and not both")
    name, array = name_and_array(corpus, rate)
    source = "the model" if isinstance(model, Model) else model
    return _transcript(_core.align(_model(model)._parsed, {"MODEL": source, "IN": name, **options}, array, script))


def rover(hypotheses: Sequence[AnyTranscript], **options: Unpack[RoverOptions]) -> Transcript:
    """Votes. A hypothesis is a file, or a mapping from each ID to its text or its words."""
    return _transcript(_core.rover([_text(hypothesis) for hypothesis in hypotheses], _without_output(options)))


def score(reference: AnyTranscript, hypothesis: AnyTranscript, **options: Unpack[ScoreOptions]) -> dict[str, Any]:
    """The `words`, `substitutions`, `deletions`, `insertions` and `accuracy`. The reference may be a corpus."""
    return _core.score(_text(reference), _text(hypothesis), options)


class Mask:
    """Adds a masking noise at a level that follows the speech's, for your own recogniser's training and use.

    `noise` is one channel at `rate`, which is looped; by default it is white.
    """

    def __init__(self, snr: float, rate: int = 16000, noise: Audio | None = None, seed: int = 0) -> None:
        noise = np.random.default_rng(seed).standard_normal(20 * rate) if noise is None else noise
        self.__setstate__({"snr": snr, "rate": rate, "seed": seed, "noise": as_floats(noise)[:, 0].copy()})

    def __getstate__(self) -> dict[str, Any]:
        return {"snr": self.snr, "rate": self.rate, "seed": self.seed, "noise": self.noise}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.snr, self.rate, self.seed, self.noise = (state[name] for name in ("snr", "rate", "seed", "noise"))
        self._mask = _core.Mask(as_floats(self.noise), self.rate, self.snr)

    def __call__(self, samples: Audio, draw: int = 0) -> Audio:
        """The stretch of noise depends on the samples, the seed and `draw`, so pass the epoch for a new one."""
        floats = as_floats(samples)
        masked = np.empty_like(floats)
        seed = np.random.default_rng([self.seed, draw, zlib.crc32(floats.data)]).integers(2**63)
        self._mask.add(floats, self.rate, int(seed), masked)
        return like(samples, masked)
