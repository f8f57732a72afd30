"""Cleaning, and the tools around it."""

from collections.abc import Hashable
from functools import lru_cache
from typing import Any

import numpy as np

from leeward import _core
from leeward._options import (
    CleanFileOptions,
    CleanOptions,
    Controls,
    DetectOptions,
    LearnOptions,
    MixOptions,
    PathLike,
    Threads,
    Unpack,
)
from leeward._values import Audio, Saved, as_floats, integer_bits, like, name_and_array

# `clean` loads a dictionary that is given as a path for every clip.
_parsed = lru_cache(maxsize=8)(_core.Dictionary)
_FOR_FILES = CleanFileOptions.__annotations__.keys() - CleanOptions.__annotations__.keys() | {"output"}


class Dictionary(Saved):
    """What `learn` makes of a noise."""

    _largest = _core.largest_dictionary

    def __init__(self, data: bytes) -> None:
        self._parsed = _parsed(data)
        super().__init__(data)


@lru_cache(maxsize=8)
def _cleaner(options: tuple[tuple[str, Hashable], ...], dictionary: _core.Dictionary | None) -> _core.Cleaner:
    """Some settings of sparse coding learn a dictionary first, which many clips can share."""
    return _core.Cleaner(dict(options), dictionary)


def clean(
    samples: Audio, rate: int, *, dictionary: Dictionary | PathLike | None = None, **options: Unpack[CleanOptions]
) -> Audio:
    """The samples without their wind, in the same shape and dtype, as the command would give them.

    The usual options are `limit` (dB), `strength` and `sensitivity` (0 to 1), `only` and `keep` (times), `channels`,
    `for_` ("listening" or "asr") and `live`.
    """
    if unfit := options.keys() & _FOR_FILES:
        raise ValueError(f"{', '.join(unfit)} is for clean_file")
    if dictionary is not None and not isinstance(dictionary, Dictionary):
        dictionary = Dictionary.load(dictionary)
    make = _cleaner.__wrapped__ if options.keys() & {"only", "keep"} else _cleaner  # a file of labels may change
    cleaner = make(tuple(options.items()), dictionary._parsed if dictionary else None)
    samples = np.asarray(samples)
    floats = as_floats(samples)
    cleaned = np.empty_like(floats)
    cleaner.clean(floats, rate, integer_bits(samples), cleaned)
    result = like(samples, cleaned)
    if samples.dtype.itemsize > 2 and samples.dtype != np.float32:  # keep the bits that a float32 lacks
        np.copyto(result, samples, where=(cleaned == floats).reshape(samples.shape))
    return result


def clean_file(
    source: PathLike | list[PathLike],
    output: PathLike | None = None,
    *,
    dictionary: Dictionary | PathLike | None = None,
    **options: Unpack[CleanFileOptions],
) -> list[dict[str, Any]]:
    """Cleans audio or video files, or folders. Without `output`, it is NAME.clean.EXT beside each.

    Returns what was done to each file, as `leeward clean --json` prints it.
    """
    parsed, path = (dictionary._parsed, None) if isinstance(dictionary, Dictionary) else (None, dictionary)
    return list(_core.clean_files({"IN": source, "output": output, "dictionary": path, **options}, parsed)["files"])


class Stream:
    """Cleans live audio, a block of any size at a time. The output is `latency` frames late."""

    def __init__(self, rate: int, channels: int = 1, **controls: Unpack[Controls]) -> None:
        self._stream = _core.Stream(rate, channels)
        self.latency: int = self._stream.latency()
        self.set(**controls)

    @property
    def hears_wind(self) -> bool:
        """Whether the gate is open at the end of the output so far."""
        return self._stream.hears_wind()

    def set(self, **controls: Unpack[Controls]) -> None:
        """Glides to a new `strength` or `sensitivity` (0 to 1), `limit` (0 to 100 dB) or `listen_to_removed`."""
        for symbol, value in controls.items():
            self._stream.set(symbol, value)

    def reset(self) -> None:
        """Forgets the audio so far, and keeps the controls."""
        self._stream.reset()

    def process(self, samples: Audio) -> Audio:
        """The next block of output, in the shape and dtype of this block of input."""
        floats = as_floats(samples)
        cleaned = np.empty_like(floats)
        self._stream.process(floats, cleaned)
        return like(samples, cleaned)


def learn(
    noise: Audio | PathLike | list[PathLike], rate: int | None = None, **options: Unpack[LearnOptions]
) -> Dictionary:
    """A dictionary of any noise, from an array, a file, a folder or a list of paths."""
    sources, array = (noise, None) if isinstance(noise, list) else name_and_array(noise, rate)
    return Dictionary(_core.learn({"WIND": sources, **options}, array))


def detect(audio: Audio | PathLike, rate: int | None = None, **options: Unpack[DetectOptions]) -> list[dict[str, Any]]:
    """For the array, or for each file: its `name`, `seconds`, `windy_seconds`, `level_db` and `gusts`."""
    name, array = name_and_array(audio, rate)
    return list(_core.detect({"IN": name, **options}, array)["files"])


def mix(
    audio: Audio | PathLike,
    rate: int | None = None,
    *,
    noise: PathLike,
    snr: float,
    output: PathLike | None = None,
    **options: Unpack[MixOptions],
) -> Audio | None:
    """Adds `white`, `wind`, `talker:FOLDER`, `babble:FOLDER` or a file's noise.

    An array comes back as an array; a file or folder goes to `output`.
    """
    name, array = name_and_array(audio, rate)
    every_option = {"IN": name, "noise": noise, "snr": snr, "output": output, **options}
    if isinstance(audio, np.ndarray) and array:
        mixed = np.empty_like(array[0])
        _core.mix_array(every_option, array, integer_bits(audio) > 0, mixed)
        return like(audio, mixed)
    if output is None:
        raise ValueError("a file or a folder needs an output")
    _core.mix_files(every_option)
    return None


def compare(clean: PathLike, processed: PathLike, **options: Unpack[Threads]) -> dict[str, Any]:
    """The `snr`, `segmental_snr` and `si_sdr` of a file or folder, in dB."""
    return _core.compare({"CLEAN": clean, "PROCESSED": processed, **options})
